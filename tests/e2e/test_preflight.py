"""What the API server says of a move before it is made, and the rights that it takes."""

from support import admission
from support.children import eventually
from support.installation import HOME, OVERLAYS, InstallationTest, edited_overlay, kustomize
from support.moves import RETIRING, TAINTS, MoveTest, outcomes, reasons
from support.objects import SPREAD, deployment, make, node, policy, stateful_set


class Preflight(MoveTest):
    def test_a_refusal_holds_the_workload_with_the_servers_words(self):
        self.load(RETIRING, deployment("web", "a1 a1"))
        self.close_namespace("default", to_dry_runs=True)
        result = self.lab.run(policy=policy(TAINTS))
        (held,) = result.held
        self.assertEqual(
            (result.moves, held["reason"], held["pods"]), ([], "refused", ["web-0", "web-1"])
        )
        self.assertIn("closed for stocktaking", held["message"])
        self.assertEqual(
            [each.resource for each in self.lab.record.writes() if each.is_dry_run()], ["pods"]
        )

    def test_it_predicts_again_with_what_admission_adds(self):
        self.lab.api.create(make("RuntimeClass", "sandbox", handler="sandbox"))
        self.load(RETIRING, deployment("web", "a1 b1", runtimeClassName="sandbox"))
        self.lab.api.patch("RuntimeClass", "sandbox", {"overhead": {"podFixed": {"cpu": "4"}}})
        self.assertEqual(outcomes(self.lab.run("--dry-run", policy=policy(TAINTS))), ["planned"])
        self.assertEqual(self.lab.record.writes(), [])
        result = self.lab.run(policy=policy(TAINTS))
        self.assertEqual((result.moves, reasons(result)), ([], {"no-room"}))

    def test_a_quota_that_the_old_pod_frees_is_no_refusal(self):
        self.load(RETIRING, stateful_set("db", "a1 b1"))
        self.lab.api.create(make("ResourceQuota", "full", spec={"hard": {"pods": "2"}}))
        eventually(lambda: self.lab.api.get("ResourceQuota", "full")["status"], "the quota")
        self.assertEqual(outcomes(self.lab.run(policy=policy(TAINTS))), ["landed"])
        tried = [each.code for each in self.lab.record.writes() if each.resource == "pods"]
        self.assertEqual(tried, [403])

    def test_but_one_that_admission_makes_the_replacement_outgrow_is(self):
        self.lab.api.create(make("RuntimeClass", "sandbox", handler="sandbox"))
        self.load(RETIRING, stateful_set("db", "a1 b1", cpu="500m", runtimeClassName="sandbox"))
        self.lab.api.patch("RuntimeClass", "sandbox", {"overhead": {"podFixed": {"cpu": "200m"}}})
        self.lab.api.create(make("ResourceQuota", "full", spec={"hard": {"pods": "2"}}))
        for cpu, moved, held in (("1100m", [], {"refused"}), ("1200m", ["landed"], set())):
            self.lab.api.patch("ResourceQuota", "full", {"spec": {"hard": {"requests.cpu": cpu}}})
            eventually(
                lambda cpu=cpu: cpu in str(self.lab.api.get("ResourceQuota", "full")["status"]),
                "the quota",
            )
            result = self.lab.run(policy=policy(TAINTS))
            self.assertEqual((outcomes(result), reasons(result)), (moved, held))


class LaterSteps(MoveTest):
    """Emptying a1 takes two steps. The first is a plain eviction, and the second is refused."""

    WORDS = "not on this cluster"

    def deny_updates(self, kind, name):
        mark = {"metadata": {"labels": {"probe": "yes"}}}
        admission.deny_updates(self.lab, kind, name, mark, self.WORDS)

    def load_nodes(self):
        """The scheduler would send large to b1, and small back to a1."""
        self.load(
            [node("a1", "a", cpu="2"), node("b1", "b", cpu="8")],
            deployment("large", "a1 b1", cpu="1100m"),
            deployment("small", "a1", cpu="100m"),
            deployment("filler", "b1", cpu="4500m"),
        )

    def pack(self, **settings):
        high = {"thresholds": {"cpu": 65}}
        rules = policy(HighNodeUtilization=high, respread={"steering": True, **settings})
        plan = self.lab.run("--dry-run", policy=rules)
        steps = [(each["pod"], each["method"], each["steeredFrom"]) for each in plan.moves]
        self.assertEqual(steps[0], ("large-0", "evict", []))
        self.assertEqual((steps[1][0], steps[1][2]), ("small-0", ["a1"]))
        return self.lab.run(policy=rules)

    def assert_nothing_moved(self, result):
        self.assertEqual((result.moves, self.lab.record.evictions()), ([], []))
        self.assertEqual(reasons(result), {"refused", "node-not-emptied"})
        for held in result.held:
            self.assertIn(self.WORDS, held["message"])

    def test_its_taint(self):
        self.load_nodes()
        self.deny_updates("Node", "a1")
        self.assert_nothing_moved(self.pack())

    def test_its_release(self):
        self.load_nodes()
        self.deny_updates("Pod", "small-0")
        self.assert_nothing_moved(self.pack(surge="whenNeeded"))

    def test_its_eviction(self):
        self.load_nodes()
        admission.deny_evictions(self.lab, "small-0", self.WORDS, "request.name != 'small-0'")
        self.assert_nothing_moved(self.pack())

    def test_if_nothing_is_refused_the_dry_runs_leave_no_mark(self):
        self.load_nodes()
        self.assertEqual(outcomes(self.pack(surge="whenNeeded")), ["landed"] * 2)
        writes = [each for each in self.lab.record.writes() if each.resource in ("nodes", "pods")]
        tried = [each.resource for each in writes if each.is_dry_run() and each.verb == "patch"]
        self.assertEqual(tried, ["pods", "nodes"])
        self.assertEqual(self.lab.api.get("Node", "a1")["spec"].get("taints", []), [])


class Rights(InstallationTest):
    def run_as_shipped(self, *flags, code=0, **settings):
        account = self.lab.kubeconfig_of("respread", HOME)
        return self.lab.run(
            *flags, policy=policy(SPREAD, respread=settings), kubeconfig=account, code=code
        )

    def test_without_them_it_fails_before_any_move_or_warns_or_goes_on(self):
        self.apply(kustomize(OVERLAYS / "cronjob"))
        self.lab.record.restart()
        for settings, rule in (
            ({"steering": True}, "nodes"),
            ({"surge": "always"}, "horizontalpodautoscalers"),
        ):
            self.assertRegex(self.run_as_shipped(code=1, **settings).err, f"error: .*RBAC.*{rule}")
            for quiet in (
                self.run_as_shipped("--dry-run", **settings),
                self.run_as_shipped(mode="report", **settings),
            ):
                self.assertRegex(quiet.err, f"warning: .*RBAC.*{rule}")
        self.assertEqual(
            {each.resource for each in self.lab.record.writes()},
            {"selfsubjectaccessreviews", "configmaps"},
        )

        result = self.run_as_shipped()
        self.assertEqual(
            (outcomes(result), result.err.count("without a preflight")), (["landed"] * 2, 1)
        )

    def test_with_them_its_own_writes_pass(self):
        self.apply(kustomize(edited_overlay("cronjob", "preflight", "surge", "steering")))
        result = self.run_as_shipped(surge="always", steering=True)
        self.assertEqual(
            [(m["method"], m["outcome"]) for m in result.moves], [("surge", "landed")] * 2
        )
        self.assertNotIn("preflight", result.err)
        self.assertEqual(self.lab.record.lowest_ready("web"), 6)
