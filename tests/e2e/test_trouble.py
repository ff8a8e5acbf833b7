"""Clusters on which new pods go wrong, or that others change under a run."""

import json
import time

from support import admission, service
from support.children import eventually
from support.moves import NEVER, RETIRING, TAINTS, MoveTest, outcomes, reasons
from support.objects import (
    DRIVER,
    SPREAD,
    ZONE,
    budget,
    deployment,
    make,
    node,
    policy,
    spread,
    stateful_set,
    volume,
    zones,
)

SOFTLY = policy(**{SPREAD: {"constraints": ["DoNotSchedule", "ScheduleAnyway"]}})


class NewPodsFail(MoveTest):
    def test_one_that_crashes_soon_is_the_only_loss_and_no_cure(self):
        for own, settings in ((30, {}), (0, {"minReadyTime": "30s"})):
            with self.subTest(minReadySeconds=own):
                self.lab.reset()
                self.load(RETIRING, deployment("web", {"a1": 8}), budget("web", max_unavailable=2))
                self.lab.api.patch("Deployment", "web", {"spec": {"minReadySeconds": own}})
                self.lab.settle()
                running = self.begin(policy(TAINTS, respread=settings), "--fail-on-findings")
                pod = self.await_ready()
                time.sleep(2.5)  # so that respread has seen it Ready
                self.lab.kubelet.start(pod, ready=False)
                result = running.wait(code=3)
                self.assertEqual((outcomes(result), reasons(result)), (["crashed"], {"backed-off"}))
                self.assertEqual(self.lab.record.lowest_ready("web"), 7)

    def test_a_landed_one_that_falls_over_is_a_miss_and_takes_the_cure_back(self):
        self.load(RETIRING, deployment("api", "a1 b1"), deployment("web", "a1 b1"))
        self.lab.kubelet.turns_ready = lambda pod: pod["metadata"]["labels"]["app"] == "api"
        running = self.begin(policy(TAINTS))
        slow = self.await_bound("web")
        self.lab.kubelet.start(self.await_ready("api"), ready=False)
        running.wait_for_log("stopped being Ready")
        self.lab.kubelet.start(slow, ready=True)
        result = running.wait()
        self.assertEqual(outcomes(result), ["crashed", "landed"])
        self.assertEqual([each["cured"] for each in result.violations], [False, True])

    def test_a_closed_namespace_loses_one_pod_until_a_controller_creates_one(self):
        shop = [deployment(f"w{i}", "a1 b1", namespace="shop") for i in range(3)]
        self.load(RETIRING, [deployment(f"ok{i}", "a1 b1") for i in range(3)], shop)
        self.close_namespace("shop", to_dry_runs=False)
        first, second = (self.lab.run(policy=policy(TAINTS)) for _ in range(2))
        self.assertEqual(outcomes(first), ["landed"] * 3 + ["not-created"])
        self.assertEqual(first.json["summary"]["cured"], 3)
        self.assertEqual((second.moves, reasons(second)), ([], {"backed-off"}))

        admission.open_namespace(self.lab, "shop")
        self.lab.api.patch("Deployment", "w0", {"spec": {"replicas": 3}}, "shop")
        eventually(lambda: len(self.lab.pods("w0", "shop")) == 3, "w0's pods")
        self.assertEqual(outcomes(self.lab.run(policy=policy(TAINTS))), ["landed"] * 2)

    def test_a_run_that_is_killed_before_it_can_tell_leaves_the_next_able_to(self):
        self.load(RETIRING, [stateful_set(name, "a1 b1", namespace="shop") for name in ("x", "y")])
        self.close_namespace("shop", to_dry_runs=False)
        running = self.begin(policy(TAINTS))
        eventually(self.lab.record.evictions, "the eviction")
        running.kill()
        again = self.lab.run(policy=policy(TAINTS))
        self.assertEqual((again.moves, reasons(again)), ([], {"backed-off"}))


class OthersAct(MoveTest):
    def test_a_scale_down_a_deletion_and_a_rollout_are_no_misses(self):
        def roll_out(_):
            self.lab.kubelet.start_later_pods()
            self.roll_out("web")

        acts = {
            "scale": lambda _: self.scale("web", 3),
            "delete": lambda pod: self.lab.api.delete("Pod", pod["metadata"]["name"]),
            "roll out": roll_out,
        }
        for name, act in acts.items():
            with self.subTest(name):
                self.lab.reset()
                self.load(RETIRING, deployment("web", "a1 b1 b1 b1"))
                self.lab.kubelet.start_delay = NEVER
                running = self.begin(policy(TAINTS))
                new = self.await_bound()
                running.wait_for_log("waiting for 1 replacement")  # so it has seen that pod
                act(new)
                result = running.wait()
                self.assertEqual(
                    (outcomes(result), result.json["summary"]["misses"]), (["superseded"], 0)
                )

    def test_a_stateful_set_that_shrinks_wants_no_replacement(self):
        self.load(RETIRING, stateful_set("db", "b1 b1 a1"))
        self.lab.kubelet.stop_delay = NEVER
        running = self.begin(policy(TAINTS))
        eventually(self.lab.record.evictions, "the eviction")
        self.scale("db", 2, "StatefulSet")
        self.assertEqual(outcomes(running.wait()), ["superseded"])

    def test_a_landing_on_a_node_that_has_joined_is_no_miss(self):
        filler = deployment("filler", "b1", cpu="3")
        self.load(zones(a=1, b=1), stateful_set("db", "a1 a1", spread=spread()), filler)
        self.lab.kubelet.stop_delay = 2
        running = self.begin(policy(SPREAD))
        eventually(self.lab.record.evictions, "the eviction")
        self.lab.api.create(node("b2", "b"))
        (move,) = running.wait().moves
        self.assertEqual((move["to"], move["landedOn"]), (["b1"], "b2"))
        self.assertEqual((move["outcome"], move["miss"]), ("superseded", False))

    def test_a_nomination_for_an_ordinary_binding_is_no_preemption(self):
        if int(self.lab.api.request("GET", "/version")["minor"]) < 34:
            self.skipTest("the gate NominatedNodeNameForExpectation is new in 1.34")
        self.lab.restart_scheduler(gates="NominatedNodeNameForExpectation=true")
        wanted = {"accessModes": ["ReadWriteOnce"], "storageClassName": "late"}
        wanted["resources"] = {"requests": {"storage": "1Gi"}}
        scratch = {"name": "scratch", "ephemeral": {"volumeClaimTemplate": {"spec": wanted}}}
        late = make(
            "StorageClass", "late", provisioner=DRIVER, volumeBindingMode="WaitForFirstConsumer"
        )
        self.load(RETIRING, late, deployment("web", "a1 b1", volumes=[scratch]))
        running = self.begin(policy(TAINTS))
        pod = eventually(
            lambda: next(
                (p for p in self.new_pods() if p["status"].get("nominatedNodeName")), None
            ),
            "the nomination",
        )
        running.wait_for_log("waiting for 1 replacement")
        _, disk = volume(pod["metadata"]["name"] + "-scratch", "b")
        disk["spec"]["storageClassName"] = "late"
        self.lab.api.create(disk)
        self.assertEqual(outcomes(running.wait()), ["landed"])


class Model(MoveTest):
    def test_pods_that_a_quota_refuses_take_no_room_and_count_in_no_skew(self):
        quota = make("ResourceQuota", "none", "team", spec={"hard": {"pods": "0"}})
        self.load(zones(a=1, b=1), deployment("web", "a1 a1", spread=spread(), cpu="1"), quota)
        eventually(lambda: self.lab.api.get("ResourceQuota", "none", "team")["status"], "the quota")
        batch = deployment(
            "batch", replicas=30, namespace="team", cpu="1", nodeSelector={ZONE: "b"}
        )[0]
        self.lab.api.create(batch)
        self.lab.settle()
        self.assertEqual(outcomes(self.lab.run(policy=policy(SPREAD))), ["landed"])


class Upgrades(MoveTest):
    def drifted(self):
        soft = deployment("soft", "a1 a1", spread=spread(hard=False))
        self.load(
            node("a1", "a"),
            node("b1", "b", cordoned=True),
            soft,
            deployment("hard", "a1 a1", spread=spread()),
        )

    def test_a_cron_job_compares_with_what_it_stored(self):
        self.drifted()
        self.assertEqual(self.lab.run(policy=SOFTLY).moves, [])
        self.lab.update_node("b1", "b")
        result = self.lab.run(policy=SOFTLY)
        self.assertEqual(
            ([m["workload"] for m in result.moves], reasons(result)),
            (["Deployment/hard"], {"quiet-time"}),
        )
        self.lab.api.delete("ConfigMap", "respread-state")
        self.assertEqual(outcomes(self.lab.run(policy=SOFTLY)), ["landed"])

        state = json.loads(self.lab.api.get("ConfigMap", "respread-state")["data"]["state.json"])
        (created,) = self.new_pods("soft")
        self.assertEqual(
            [each["uid"] for each in state["workloads"][0]["created"]], [created["metadata"]["uid"]]
        )

    def test_a_long_lived_run_waits_and_then_acts_by_itself(self):
        self.drifted()
        running = self.begin(
            {**SOFTLY, "respread": {"quietTime": "8s"}}, "--descheduling-interval=1h"
        )
        running.wait_until(lambda: service.reports(running.out), "the first cycle")
        self.lab.update_node("b1", "b")
        opened = time.monotonic()
        self.await_ready("soft")
        self.assertGreaterEqual(time.monotonic() - opened, 7)
        self.assertIn("quietTime is over", running.stop().err)
