"""What a bad day costs on a real control plane, within a run and from one to the next."""

import time

from support import admission
from support.installation import helm
from support.marks import PAUSE, MarkTest, surging
from support.moves import NEVER, RETIRING, TAINTS, outcomes, reasons
from support.objects import SPREAD, deployment, namespace, node, pod, policy, spread, zones

HURRIED = policy(TAINTS, respread={"replacementTimeout": "2s"})


class WithinARun(MarkTest):
    def test_a_crash_undoes_the_unfinished_surges_and_three_end_the_cycle(self):
        self.load(RETIRING, [deployment(f"w{i}", "a1") for i in range(6)])
        running = self.begin(surging("3s"))
        first = self.await_ready("w0")
        self.assertEqual(self.released(), ["w0-0"])
        self.await_ready("w2")
        self.lab.kubelet.start(first, ready=False)
        for app in ("w3", "w4"):
            new = self.await_ready(app)
            time.sleep(3.5)  # past minReadyTime, and short of the margin over the first crash
            self.lab.kubelet.start(new, ready=False)
        result = running.wait()
        self.assertEqual(outcomes(result), ["crashed", "undone", "undone", "crashed", "crashed"])
        self.assertEqual([self.lab.record.lowest_ready(f"w{i}") for i in range(6)], [0] + [1] * 5)
        self.assertEqual((self.released(), result.json["summary"]["cured"]), ([], 0))

    def test_proof_outlasts_the_liveness_probe(self):
        probe = {"tcpSocket": {"port": 80}, "initialDelaySeconds": 10}
        containers = [{"name": "main", "image": "app:1", "livenessProbe": probe}]
        self.load(RETIRING, deployment("web", "a1 a1 a1", containers=containers))
        running = self.begin(policy(TAINTS))
        new = self.await_ready()
        time.sleep(2.5)
        self.lab.kubelet.start(new, ready=False)
        result = running.wait()
        self.assertEqual((outcomes(result), self.lab.record.lowest_ready("web")), (["crashed"], 2))

    def test_a_node_is_not_cured_by_a_pod_that_never_turns_ready(self):
        self.load(RETIRING, deployment("web", "a1 a1", cpu="1500m"), pod("small", "b1"))
        self.lab.kubelet.turns_ready = lambda pod: False
        load = {"thresholds": {"cpu": 20}, "targetThresholds": {"cpu": 50}}
        result = self.lab.run(
            policy=policy(TAINTS, LowNodeUtilization=load, respread=HURRIED["respread"])
        )
        cured = {each["workload"]: each["cured"] for each in result.violations}
        self.assertEqual((outcomes(result), cured["Node/a1"]), (["not-ready"], False))

    def test_a_kubelets_rejection_comes_with_its_reason(self):
        self.load(RETIRING, deployment("web", "a1 b1"))
        self.lab.kubelet.start_delay = NEVER
        running = self.begin(policy(TAINTS))
        name = self.await_bound()["metadata"]["name"]
        status = {"phase": "Failed", "reason": "OutOfmemory", "message": "Node is full"}
        self.lab.api.patch("Pod", f"{name}/status", {"status": status})
        self.assertIn("rejected the replacement: OutOfmemory: Node is full", running.wait().err)


class AcrossRuns(MarkTest):
    def test_three_stuck_replacements_hold_every_run_until_one_recovers(self):
        nodes = [RETIRING[0], *(node(f"b{i}", "b", labels={"pool": f"w{i}"}) for i in range(4))]
        wishes = [{"pool": f"w{i}"} for i in range(4)]
        self.load(nodes, [deployment(f"w{i}", "a1", nodeSelector=wishes[i]) for i in range(4)])
        self.lab.kubelet.turns_ready = lambda pod: False
        self.assertEqual(outcomes(self.lab.run(policy=HURRIED)), ["not-ready"] * 3)
        self.lab.kubelet.turns_ready = lambda pod: True
        held = self.lab.run(policy=HURRIED)
        self.assertEqual((held.moves, reasons(held)), ([], {"replacements-stuck"}))
        self.lab.kubelet.start(self.new_pods("w0")[0])
        self.assertEqual(outcomes(self.lab.run(policy=HURRIED)), ["landed"])

    def test_a_node_that_starts_no_pod_gets_no_second(self):
        self.load(RETIRING, [deployment(f"w{i}", "a1") for i in range(3)])
        self.lab.kubelet.turns_ready = lambda pod: False
        first, second = (self.lab.run(policy=HURRIED) for _ in range(2))
        self.assertEqual(outcomes(first), ["not-ready"])
        self.assertEqual((second.moves, reasons(second)), ([], {"unfit-node"}))

    def test_a_surge_whose_new_pod_has_restarted_is_undone_and_not_begun_again(self):
        self.load(RETIRING, deployment("web", "a1"))
        new = self.kill_in_mid_surge()
        statuses = [{**each, "restartCount": 5} for each in new["status"]["containerStatuses"]]
        name = new["metadata"]["name"]
        self.lab.api.patch("Pod", f"{name}/status", {"status": {"containerStatuses": statuses}})
        result = self.lab.run(policy=surging())
        self.assertEqual((outcomes(result), reasons(result)), (["crashed"], {"backed-off"}))
        self.assert_clean(["a1"])


class Itself(MarkTest):
    def test_a_run_by_hand_obeys_an_installations_pause_and_no_tenants(self):
        self.load(RETIRING, deployment("web", "a1 b1"), namespace("respread"), namespace("shop"))
        values = {"nameOverride": "rebalancer"}
        self.lab.kubectl("apply", "-f", "-", stdin=helm("template", values=values).stdout)
        for name in ("respread", "shop"):
            self.lab.api.patch("Namespace", name, PAUSE)
        result = self.lab.run(policy=policy(TAINTS))
        self.assertEqual((result.moves, reasons(result)), ([], {"paused"}))
        self.lab.api.patch("Namespace", "respread", {"metadata": {"annotations": None}})
        self.assertEqual(outcomes(self.lab.run(policy=policy(TAINTS))), ["landed"])

    def test_its_own_pod_goes_once_every_other_move_has_ended(self):
        self.load(RETIRING, deployment("itself", "a1 b1"), deployment("web", "a1"))
        result = self.lab.run(policy=surging("1s"), env={"HOSTNAME": "itself-0"})
        self.assertEqual(outcomes(result), ["landed", "landed"])
        self.assertEqual([each.pod for each in self.lab.record.evictions()], ["web-0", "itself-0"])

    def test_after_a_refusal_an_operators_other_pods_are_still_asked_for(self):
        pods = [pod(f"db-{i}", "a1", app="db", spread=spread()) for i in range(3)]
        owner = {"apiVersion": "example.com/v1", "kind": "Cluster", "name": "db", "uid": "db"}
        for each in pods:
            each["metadata"]["ownerReferences"] = [{**owner, "controller": True}]
        self.load(zones(a=1, b=1), pods)
        admission.deny_evictions(self.lab, "db-0", "ask the operator")
        result = self.lab.run(policy=policy(SPREAD, respread={"trustedOwnerKinds": ["Cluster"]}))
        self.assertEqual(reasons(result), {"refused"})
