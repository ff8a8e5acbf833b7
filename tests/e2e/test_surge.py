"""Surge and steering on a real control plane, cut short in every way."""

import time
from functools import partial

from support.children import eventually
from support.endpoints import Endpoints
from support.marks import PAUSE, MarkTest, surging
from support.moves import RETIRING, TAINTS, outcomes, reasons
from support.objects import (
    budget,
    deployment,
    is_ready,
    node,
    pod,
    policy,
    service,
    stateful_set,
    taint,
)


def packing(min_ready="0s", **more):
    settings = {"surge": "whenNeeded", "steering": True, "minReadyTime": min_ready, **more}
    return policy(HighNodeUtilization={"thresholds": {"cpu": 20}}, respread=settings)


class Surge(MarkTest):
    def test_a_single_replicas_service_always_has_a_ready_endpoint(self):
        self.load(RETIRING, deployment("web", "a1"), service("web"), budget("web", min_available=1))
        endpoints = Endpoints(self.lab, "web")
        self.lab.kubelet.start_delay = 1
        (move,) = self.lab.run(policy=surging("2s")).moves
        self.assertEqual(
            (move["method"], move["outcome"], move["goesDark"]), ("surge", "landed", False)
        )
        self.assert_clean(["b1"])
        history = endpoints.history()
        self.assertEqual((min(history), max(history)), (1, 2))
        notes = {each["reason"]: each["message"] for each in self.lab.api.list("Event")}
        self.assertIn("began a surge", notes["SurgeStarted"])
        self.assertIn("by surge", notes[TAINTS])

    def test_it_is_undone_and_no_sibling_is_lost(self):
        stops = {
            "a pause": lambda running: (
                self.lab.api.patch("Namespace", "default", PAUSE) and running.wait()
            ),
            "SIGTERM": lambda running: running.stop(),
        }
        for name, stop in stops.items():
            with self.subTest(name):
                self.lab.reset()
                self.load(RETIRING, deployment("web", "a1 b1 b1"))
                running = self.begin(surging("1h", surge="always"))
                self.await_ready()
                result = stop(running)
                self.assertEqual(
                    (outcomes(result), result.json["summary"]["evictions"]), (["undone"], 0)
                )
                self.assert_clean(["a1", "b1", "b1"])
                self.assertEqual((self.new_pods(), self.lab.record.lowest_ready("web")), ([], 3))

    def test_its_deployment_changes_in_mid_surge(self):
        acts = {
            "a rollout": (lambda: self.roll_out("web"), ["b1"], 1),
            "a scale-up": (lambda: self.scale("web", 2), ["b1", "b1"], 1),
            "a scale to zero": (lambda: self.scale("web", 0), [], 0),
            "a deletion": (lambda: self.lab.api.delete("Deployment", "web"), [], 0),
        }
        for name, (act, places, lowest) in acts.items():
            with self.subTest(name):
                self.lab.reset()
                self.load(RETIRING, deployment("web", "a1"))
                running = self.begin(surging("4s"))
                self.await_ready()
                act()
                self.assertEqual(running.wait().json["summary"]["misses"], 0)
                self.assert_clean(places)
                self.assertEqual(self.lab.record.lowest_ready("web"), lowest)


class Steering(MarkTest):
    def load_light_node(self, make=deployment):
        big = pod("big", "b1", cpu=4)
        self.load(
            node("a1", "a", cpu=8), node("b1", "b", cpu=8), big, make("web", "a1", cpu="500m")
        )

    def test_a_stateful_sets_taint_outlasts_the_grace_period(self):
        self.load_light_node(stateful_set)
        self.lab.kubelet.stop_delay = 3
        (move,) = self.lab.run(policy=packing(surge="never")).moves
        self.assertEqual((move["steeredFrom"], move["outcome"]), (["a1"], "landed"))
        self.assert_clean(["b1"])

    def test_but_a_pod_whose_grace_period_could_outlast_the_taint_stays(self):
        self.load_light_node(partial(stateful_set, terminationGracePeriodSeconds=3600))
        result = self.lab.run(policy=packing(surge="never"))
        self.assertEqual(result.moves, [])
        self.assertIn("may take 1h to stop", result.held[0]["message"])

    def test_sigkill_at_every_phase_of_a_steered_surge(self):
        def unbound():
            return self.released() and self.new_pods()

        def evicted():
            return self.lab.record.evictions()

        phases = {
            "tainted": (self.tainted, "1h"),
            "released": (unbound, "1h"),
            "bound": (self.await_bound, "1h"),
            "Ready": (self.await_ready, "1h"),
            "evicted": (evicted, "0s"),
        }
        for name, (reached, min_ready) in phases.items():
            with self.subTest(name):
                self.lab.reset()
                self.load_light_node()
                if name == "released":
                    self.lab.stop_scheduler()
                self.lab.kubelet.start_delay = 3 if name == "bound" else 0.05
                running = self.begin(packing(min_ready))
                eventually(reached, name)
                running.kill()
                if name == "released":
                    self.lab.restart_scheduler()
                result = self.lab.run(policy=packing())
                self.assertEqual(result.json["summary"]["misses"], 0)
                self.assert_clean(["b1"])
                self.assertEqual((len(self.new_pods()), len(evicted())), (1, 1))
                self.assertEqual(self.lab.record.lowest_ready("web"), 1)


class Leftovers(MarkTest):
    def setUp(self):
        super().setUp()
        self.load(RETIRING, deployment("web", "a1"))

    def test_the_next_run_finishes_with_the_pod_that_is_there(self):
        new = self.kill_in_mid_surge()
        (move,) = self.lab.run(policy=surging()).moves
        self.assertEqual(
            (move["replacement"], move["outcome"]), (new["metadata"]["name"], "landed")
        )
        self.assert_clean(["b1"])

    def test_a_pod_that_was_protected_since_is_given_back(self):
        self.kill_in_mid_surge()
        protection = {"karpenter.sh/do-not-disrupt": "true"}
        self.lab.api.patch("Pod", "web-0", {"metadata": {"annotations": protection}})
        self.assertEqual(self.lab.run(policy=surging()).moves, [])
        self.assert_clean(["a1"])

    def test_a_pod_of_a_later_scale_up_does_not_stand_in_for_one_that_is_not_ready(self):
        self.lab.kubelet.turns_ready = lambda pod: False
        running = self.begin(surging())
        self.await_bound()
        running.kill()
        time.sleep(1)  # creation times are whole seconds
        self.lab.kubelet.turns_ready = lambda pod: True
        self.scale("web", 2)
        self.await_ready()
        self.lab.kubelet.turns_ready = lambda pod: False
        result = self.lab.run(policy=surging(surge="always", replacementTimeout="3s"))
        self.assertEqual(result.json["summary"]["evictions"], 0)
        self.assert_clean(["a1", "b1"])
        self.assertEqual(sum(map(is_ready, self.lab.pods("web"))), 2)

    def test_a_run_that_may_not_evict_undoes_and_a_dry_run_does_nothing(self):
        new = self.kill_in_mid_surge()
        self.assertEqual(reasons(self.lab.run("--dry-run", policy=surging())), {"protected"})
        self.assertEqual(self.released(), ["web-0"])
        self.lab.run(policy=surging(mode="report"))
        self.assert_clean(["a1"])
        self.assertEqual(
            [each.pod for each in self.lab.record.evictions()], [new["metadata"]["name"]]
        )

    def test_cleanup_clears_its_own_and_unnamed_marks_and_with_all_any(self):
        self.kill_in_mid_surge("--state-configmap=other")
        marks = {"a1": "respread/steering=default.other", "b1": "respread/steering"}
        for name, mark in marks.items():
            taints = [taint("old:NoSchedule")] * (name == "a1") + [
                taint(f"{mark}:PreferNoSchedule")
            ]
            self.lab.api.patch("Node", name, {"spec": {"taints": taints}})
        self.cleanup()
        self.assertEqual((self.tainted(), self.released()), (["a1"], ["web-0"]))
        self.cleanup("--all")
        self.assert_clean(["a1"])

    def test_a_released_pod_goes_with_its_deployment(self):
        self.kill_in_mid_surge()
        self.lab.api.delete("Deployment", "web")
        eventually(lambda: not self.lab.pods("web"), "both pods to go")

    def test_one_without_an_owner_whose_replica_set_is_gone_is_evicted_or_else_reported(self):
        self.kill_in_mid_surge()
        self.lab.api.patch("Pod", "web-0", {"metadata": {"ownerReferences": None}})
        self.lab.api.create(budget("web", min_available=5))
        self.lab.api.delete("Deployment", "web")
        eventually(lambda: not self.lab.api.list("ReplicaSet"), "the ReplicaSet to go")
        self.assertIn("kubectl delete pod -n default web-0", self.cleanup(code=1).err)
        self.lab.api.delete("PodDisruptionBudget", "web")
        self.cleanup()
        self.assert_clean([])
