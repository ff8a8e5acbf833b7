"""What happened overnight: the history that an installation keeps, and the Events beside it."""

from support import objects, program
from support.installation import EVEN, HOME, Container, InstallationTest, edited_overlay, kustomize

ENFORCE = {"mode": "enforce", "minReadyTime": "0s"}


class History(InstallationTest):
    def history(self, *args):
        return program.run("history", "--kubeconfig", self.lab.kubeconfig, *args)

    def test_a_person_finds_what_the_chart_has_done(self):
        self.install_chart({"nameOverride": "balancer", "deschedulerPolicy": {"respread": ENFORCE}})
        program.run(*Container(self.lab, "CronJob").arguments_outside())
        evicted = [(each.pod, each.node, "c1", "landed") for each in self.lab.record.evictions()]
        self.assertEqual(len(evicted), 2)

        (found,) = self.history("-o", "json").json["installations"]
        (cycle,) = found["cycles"]
        moves = [
            (each["pod"], each["from"], each["to"], each["outcome"]) for each in cycle["moves"]
        ]
        self.assertEqual(moves, evicted)
        self.assertEqual(cycle["violations"][0], {"before": 1, "after": 0})
        self.assertIn("Not paused, and not braked.\n  Last ran at", self.history().out)
        self.assertIn("No move is recorded in other", self.history("-n", "other").out)

        events = self.lab.api.list("Event", "default")
        notes = [each["message"] for each in events if each["reason"] == "ReplacementLanded"]
        self.assertEqual(["Ready on c1" in note for note in notes], [True, True])

        moved = self.lab.pods("web")[0]["metadata"]["name"]
        self.lab.load(objects.zones(a=2, b=2, c=2)[1::2])
        program.run("move", moved, "--kubeconfig", self.lab.kubeconfig)
        (later,) = self.history("-o", "json").json["installations"]
        order = later["cycles"][1]
        self.assertEqual((order["command"], order["moves"][0]["pod"]), ("move", moved))
        self.assertEqual(later["lastRun"], found["lastRun"])

        self.lab.kubectl("annotate", "namespace", HOME, "respread/paused=true")
        self.assertIn("Paused", self.history().out.splitlines()[1])

    def test_under_the_rights_of_0_2_0_it_only_warns(self):
        manifests = kustomize(edited_overlay("cronjob"))
        older = manifests.replace("  - respread-history\n", "")
        self.assertNotEqual(older, manifests)
        self.apply(older.replace("mode: enforce", "mode: enforce\n      minReadyTime: 0s"))
        result = program.run(*Container(self.lab, "CronJob").arguments_outside())
        self.assertEqual(self.lab.counts("web"), EVEN)
        self.assertEqual(result.err.count("respread history will not show this run"), 1)
        self.assertIn("No run is recorded", self.history().out)

    def test_a_killed_run_leaves_its_move_on_record(self):
        self.lab.kubelet.turns_ready = lambda pod: False
        running = self.start(*self.lab.flags(objects.policy(objects.SPREAD)))
        running.wait_until(lambda: self.lab.api.get("ConfigMap", "respread-history"), "the history")
        running.kill()
        (evicted,) = self.lab.record.evictions()
        self.assertRegex(self.history().out, f"(?s)evicted  default/{evicted.pod}.*or it died")
