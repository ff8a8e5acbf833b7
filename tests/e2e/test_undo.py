"""Undoing a surge does no harm, and a released pod is safe from its neighbours meanwhile."""

import json
import signal

from support import admission
from support.api import Refused, url
from support.children import eventually
from support.marks import MarkTest, surging
from support.moves import NEVER, RETIRING, outcomes
from support.objects import LONG_AGO, budget, deployment, taint

COST = "controller.kubernetes.io/pod-deletion-cost"
SYNC_OPTIONS = "argocd.argoproj.io/sync-options"
COMPARE_OPTIONS = "argocd.argoproj.io/compare-options"


class UndoTest(MarkTest):
    def names(self):
        pods = [each["metadata"] for each in self.lab.pods("web")]
        return sorted(each["name"] for each in pods if "deletionTimestamp" not in each)

    def metadata(self, name="web-0"):
        return self.lab.api.get("Pod", name)["metadata"]

    def fall_over(self, name):
        self.lab.kubelet.start(self.lab.api.get("Pod", name), ready=False)


class Undo(UndoTest):
    def test_an_unready_sibling_survives_and_the_report_is_true(self):
        self.load(RETIRING, deployment("web", "a1 b1 b1"), budget("web", min_available=2))
        before = self.metadata()
        running = self.begin(surging("1h", surge="always"))
        self.await_ready()
        self.lab.kubelet.start_delay = NEVER
        self.fall_over("web-1")
        result = running.stop()
        eventually(lambda: self.names() == ["web-0", "web-1", "web-2"], "the pods that it had")
        for field in ("labels", "annotations"):
            self.assertEqual(self.metadata().get(field), before.get(field))
        self.assertEqual(self.metadata()["ownerReferences"][0]["kind"], "ReplicaSet")
        self.assertEqual(outcomes(result), ["undone"])
        self.assertIn("SurgeUndone", {each["reason"] for each in self.lab.api.list("Event")})
        self.assertEqual({each["workload"] for each in result.violations}, {"Deployment/web"})

    def test_both_pods_stay_while_a_budget_needs_both(self):
        self.load(RETIRING, deployment("web", "a1 b1"), budget("web", min_available=2))
        running = self.begin(surging("1h"))
        new = self.await_ready()["metadata"]["name"]
        self.fall_over("web-1")
        self.lab.settle()
        self.assertEqual(outcomes(running.stop()), ["released"])
        self.assertEqual(self.names(), sorted(["web-0", "web-1", new]))
        self.assertEqual(self.lab.record.lowest_ready("web"), 2)

        self.lab.kubelet.start(self.lab.api.get("Pod", "web-1"))
        self.lab.settle()
        self.assertEqual(outcomes(self.lab.run(policy=surging())), ["landed"])
        self.assert_clean(["b1", "b1"])

    def test_the_new_pod_stays_if_the_old_one_has_fallen_over(self):
        for live in (True, False):
            with self.subTest(live=live):
                self.lab.reset()
                self.load(RETIRING, deployment("web", "a1"))
                running = self.begin(surging("1h"))
                new = self.await_ready()["metadata"]["name"]
                self.fall_over("web-0")
                self.lab.settle()
                if live:
                    self.assertEqual(outcomes(running.stop()), ["superseded"])
                else:
                    running.kill()
                    self.cleanup()
                self.assertEqual(self.names(), [new])

    def test_and_it_loses_the_cost_that_a_killed_undo_gave_it(self):
        self.load(RETIRING, deployment("web", "a1"))
        new = self.kill_in_mid_surge()["metadata"]["name"]
        self.lab.api.patch("Pod", new, {"metadata": {"annotations": {COST: "-2147483648"}}})
        self.fall_over("web-0")
        self.lab.settle()
        self.cleanup()
        self.assertEqual(self.names(), [new])
        self.assertNotIn(COST, self.metadata(new).get("annotations", {}))

    def test_and_if_the_old_ones_node_is_lost_while_it_starts(self):
        self.load(RETIRING, deployment("web", "a1"))
        self.lab.kubelet.start_delay = NEVER
        running = self.begin(surging())
        new = self.await_bound()["metadata"]["name"]
        self.lab.update_node("a1", "a", ready=False)
        self.lab.settle()
        running.stop()
        self.assertEqual(self.names(), [new])

    def test_the_budget_holds_against_an_eviction_right_after_the_undo(self):
        self.load(RETIRING, deployment("web", "a1"), budget("web", min_available=1))
        running = self.begin(surging("1h"))
        self.await_ready()
        self.lab.kubelet.start_delay = NEVER
        running.signal(signal.SIGTERM)
        eventually(lambda: not self.released(), "the old pod to be back")
        body = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "web-0"}}
        with self.assertRaisesRegex(Refused, "disruption budget"):
            self.lab.api.request("POST", url("Pod", "web-0", "default") + "/eviction", body)
        running.wait()
        self.assertEqual(self.lab.record.lowest_ready("web"), 1)

    def test_where_no_pod_may_be_evicted_the_replica_set_takes_the_new_one(self):
        self.load(RETIRING, deployment("web", "a1 a1 a1"))
        admission.deny_evictions(self.lab, "web-0", "not today")
        result = self.lab.run(policy=surging(surge="always", preflight=False))
        self.assertEqual(outcomes(result), ["undone"])
        self.assertEqual(self.names(), ["web-0", "web-1", "web-2"])
        for name in self.names():
            self.assertNotIn(COST, self.metadata(name).get("annotations", {}))


class Released(UndoTest):
    def setUp(self):
        super().setUp()
        self.load(RETIRING, deployment("web", "a1"))

    def refuse_patches(self, but, change):
        """Those of respread's, unless the expression `but` holds. `change` is one such patch."""
        others = "!request.dryRun && request.userInfo.username != 'tester'"
        admission.deny_updates(self.lab, "Pod", "web-0", change, "not so", f"{others} || {but}")

    def test_the_new_pod_stays_while_the_old_one_cannot_be_given_back(self):
        new = self.kill_in_mid_surge()["metadata"]["name"]
        self.refuse_patches("false", {"metadata": {"labels": {"any": "thing"}}})
        self.assertIn("stays released", self.cleanup(code=1).err)
        self.assertEqual((self.names(), self.lab.record.evictions()), (sorted(["web-0", new]), []))

    def assert_released_without_owner(self, annotations):
        self.kill_in_mid_surge()
        self.assertNotIn("ownerReferences", self.metadata())
        argo = {k: v for k, v in self.metadata()["annotations"].items() if k.startswith("argocd")}
        self.assertEqual(argo, annotations)
        self.cleanup()
        self.assert_clean(["a1"])
        self.assertNotIn("annotations", self.metadata())

    def test_a_drain_takes_it(self):
        self.kill_in_mid_surge()
        self.lab.kubectl("drain", "a1", "--timeout=30s")
        self.assert_clean(["b1"])

    def test_it_goes_without_an_owner_where_admission_refuses_a_new_one(self):
        self.refuse_patches(
            "object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences",
            {"metadata": {"ownerReferences": None}},
        )
        self.assert_released_without_owner(
            {SYNC_OPTIONS: "Prune=false", COMPARE_OPTIONS: "IgnoreExtraneous"}
        )

    def test_and_with_the_fewest_annotations_where_it_refuses_others(self):
        known = json.dumps(["respread/released-at", "respread/released-by", SYNC_OPTIONS])
        self.refuse_patches(
            f"object.metadata.?annotations.orValue({{}}).all(key, key in {known})",
            {"metadata": {"annotations": {COMPARE_OPTIONS: ""}}},
        )
        self.assert_released_without_owner({SYNC_OPTIONS: "Prune=false"})

    def test_anothers_marks_are_cleared_only_past_their_deadlines(self):
        def steer(since):
            mark = {**taint("respread/steering=default.other:PreferNoSchedule"), "timeAdded": since}
            self.lab.api.patch("Node", "b1", {"spec": {"taints": [mark]}})

        self.kill_in_mid_surge("--state-configmap=other")
        steer(self.metadata()["annotations"]["respread/released-at"])
        self.lab.run(policy=surging(mode="report"))
        self.assertEqual((self.tainted(), self.released()), (["b1"], ["web-0"]))

        steer(LONG_AGO)
        lapsed = {"annotations": {"respread/released-until": LONG_AGO}}
        self.lab.api.patch("Pod", "web-0", {"metadata": lapsed})
        self.lab.run(policy=surging(mode="report"))
        self.assert_clean(["a1"])
