"""drain, move, apply and assistDrains on a real control plane."""

import contextlib
import os
import pty
import signal
import subprocess

from support import children, nomination, program
from support.children import eventually
from support.installation import HOME, helm
from support.marks import MarkTest
from support.moves import outcomes
from support.objects import (
    HOST,
    SPREAD,
    ZONE,
    apart,
    budget,
    daemon_set,
    deployment,
    namespace,
    node,
    own,
    pod,
    policy,
    spread,
    stateful_set,
    zones,
)

THREE = zones(a=1, b=1, c=1)
NOT_DONE = 3


class OrderTest(MarkTest):
    def order(self, *args):
        return self.start(*args, "--kubeconfig", self.lab.kubeconfig, "-o", "json")

    def cordoned(self):
        nodes = self.lab.api.list("Node")
        return [each["metadata"]["name"] for each in nodes if each["spec"].get("unschedulable")]

    def apps_on(self, name):
        pods = [each for each in self.lab.api.list("Pod") if each["spec"].get("nodeName") == name]
        return sorted(each["metadata"]["labels"]["app"] for each in pods)

    def changes(self):
        writes = self.lab.record.writes()
        return [each for each in writes if each.resource != "selfsubjectaccessreviews"]


class Drain(OrderTest):
    def test_it_is_refused_whole_or_keeps_every_workload_up(self):
        self.load(
            THREE,
            [deployment(name, "a1") for name in ("web", "api")],
            budget("web", min_available=1),
            stateful_set("db", "a1"),
            daemon_set("agent", "a1 b1 c1"),
            pod("done", "a1", phase="Succeeded"),
        )
        self.assertIn("--allow-downtime", self.order("drain", "a1").wait(NOT_DONE).held[0]["next"])
        self.assertEqual(self.changes(), [])

        self.lab.kubelet.stop_delay = 1
        running = self.order("drain", "a1", "--allow-downtime")
        running.wait_until(lambda: len(self.released()) == 2, "both surges at once")
        self.assertEqual(sorted(outcomes(running.wait())), ["landed"] * 3 + ["removed"])
        self.assertEqual((self.apps_on("a1"), self.cordoned()), (["agent"], ["a1"]))
        self.assertEqual([self.lab.record.lowest_ready(app) for app in ("web", "api")], [1, 1])
        self.assertNotIn("warning", running.err)

    def test_nodes_are_cordoned_first_and_an_operator_is_waited_for(self):
        guard = budget("db", min_available=2)
        own(
            {"apiVersion": "example.com/v1", "kind": "Pg", "metadata": {"name": "db", "uid": "1"}},
            guard,
        )
        self.load(zones(a=2, b=1), stateful_set("db", "a1 b1"), guard, deployment("web", "a1 a2"))
        running = self.order("drain", "-l", f"{ZONE}=a")
        running.wait_until(lambda: self.apps_on("a1") == ["db"], "web to leave a1")
        self.assertEqual(self.cordoned(), ["a1", "a2"])
        self.lab.api.patch("PodDisruptionBudget", "db", {"spec": {"minAvailable": 1}})
        self.assertEqual(outcomes(running.wait()), ["landed"] * 3)
        self.assertEqual(self.apps_on("b1"), ["db", "db", "web", "web"])

    def test_a_replacement_waits_for_its_own_zone(self):
        self.load(zones(a=2, b=1), deployment("web", "a1 b1", affinity=apart("web", ZONE)))
        self.lab.kubelet.stop_delay = 1
        self.assertEqual(outcomes(self.order("drain", "a1").wait()), ["landed"])
        self.assert_clean(["a2", "b1"])


class UnfinishedDrain(OrderTest):
    def test_it_undoes_its_surges_and_goes_on_when_run_again(self):
        self.load(zones(a=1, b=1), deployment("web", "a1"))
        self.lab.kubelet.turns_ready = lambda pod: False
        result = self.order("drain", "a1", "--timeout=3s").wait(NOT_DONE)
        self.assertEqual((outcomes(result), result.json["ended"]), (["undone"], "--timeout passed"))
        self.assertEqual((len(result.held), self.cordoned()), (1, ["a1"]))
        self.assert_clean(["a1"])

        running = self.order("drain", "a1")
        running.wait_until(self.released, "the surge")
        running.signal(signal.SIGINT)
        running.wait(NOT_DONE)
        self.assert_clean(["a1"])

    def test_it_waits_for_a_node_and_shows_that_on_a_terminal(self):
        full = deployment("full", "b1", cpu=4, nodeSelector={HOST: "b1"})
        self.load(zones(a=1, b=1), deployment("web", "a1"), full)
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        os.set_blocking(ours, False)
        command = ["drain", "a1", "--wait-for-nodes", "--kubeconfig", self.lab.kubeconfig]
        process = children.spawn(
            [program.BINARY, *command],
            stdin=subprocess.DEVNULL,
            stdout=theirs,
            stderr=theirs,
            env=program.environment({"NO_COLOR": "1"}),
        )
        self.addCleanup(children.end, process)
        self.addCleanup(os.close, theirs)
        shown = bytearray()

        def shows(text):
            with contextlib.suppress(BlockingIOError):
                shown.extend(os.read(ours, 65536))
            return text.encode() in shown

        eventually(lambda: shows("its replacement waits for a new node"), "the wait to show")
        self.assertIn(b"0 of 1 pod done, 1 under way, after ", shown)
        self.lab.load(node("c1", "c"))
        eventually(lambda: shows("cordoned.\r\n"), "the verdict", 90)
        self.assertEqual(process.wait(30), 0)
        last = shown.decode().rpartition("\033[J")[2].splitlines()
        self.assertEqual(last[0], "Done. 1 pod moved, 1 by surge. That leaves node a1 cordoned.")
        self.assertEqual(len(last), 2)
        self.assert_clean(["c1"])


class MoveAndApply(OrderTest):
    def test_a_move_is_steered_to_its_node(self):
        self.load(THREE, stateful_set("web", "a1 b1"), deployment("big", "c1", cpu=3))
        self.order("move", "default/web-0", "--to", "c1").wait()
        self.assert_clean(["b1", "c1"])

    def test_a_plan_moves_its_pods_and_no_others_and_only_once(self):
        self.load(THREE, deployment("web", "a1 a1 a1", spread=spread()))
        plan = self.lab.run("--dry-run", policy=policy(SPREAD))
        self.lab.load(deployment("late", "b1 b1 b1", spread=spread()))
        path = program.write("plan.json", plan.out)
        self.assertEqual(outcomes(self.order("apply", path).wait()), ["landed"] * 2)
        self.assertEqual(self.order("apply", path).wait().moves, [])
        evicted = sorted(each.pod for each in self.lab.record.evictions())
        self.assertEqual(evicted, sorted(move["pod"] for move in plan.moves))
        self.assert_clean(["a1", "b1", "c1"])

    def test_a_cordon_starts_the_help_that_lets_kubectl_drain_finish(self):
        self.load(zones(a=1, b=1), deployment("web", "a1"), budget("web", min_available=1))
        settings = policy(respread={"surge": "whenNeeded", "assistDrains": True})
        running = self.begin(settings, "--descheduling-interval=1h")
        running.wait_until(lambda: running.out, "the first cycle")
        self.lab.kubectl("drain", "a1", "--timeout=60s")
        self.assertIn("node a1 is being drained", running.err)
        self.assertEqual(self.lab.record.lowest_ready("web"), 1)
        self.assert_clean(["b1"])


class Rights(OrderTest):
    def test_the_installation_is_found_and_its_nomination_used(self):
        nomination.install(self.lab)
        self.load(THREE, stateful_set("web", "a1 b1"), deployment("big", "c1", cpu=3))
        (move,) = self.order("move", "web-0", "--to", "c1").wait().moves
        self.assertEqual((move["steeredTo"], move["steeredFrom"]), ("c1", []))
        self.assert_clean(["b1", "c1"])

    def test_without_the_right_to_surge_it_asks_for_consent(self):
        self.lab.load(namespace(HOME))
        self.lab.kubectl("apply", "-f", "-", stdin=helm("template", "--no-hooks", values={}).stdout)
        self.load(zones(a=1, b=1), deployment("web", "a1"))
        name = self.lab.pods("web")[0]["metadata"]["name"]
        flags = ["--kubeconfig", self.lab.kubeconfig_of("respread", HOME), "-o", "json"]
        (held,) = program.run("move", f"default/{name}", *flags, code=NOT_DONE).held
        self.assertIn("the rights to patch pods", held["message"])
        (move,) = program.run("move", f"default/{name}", *flags, "--allow-downtime").moves
        self.assertEqual((move["method"], move["outcome"]), ("evict", "landed"))
