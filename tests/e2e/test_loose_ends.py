"""Surges that are cut off in the middle of a write, and the odder things that a dead run leaves."""

import signal
import time

from support import program
from support.children import eventually
from support.lab import LabTest
from support.objects import deployment, is_ready, node, policy
from support.proxies import ApiProxy

NODES = [node("a1", "a", taints=["old:NoSchedule"]), node("b1", "b")]
SURGING = policy("RemovePodsViolatingNodeTaints", respread={"surge": "always", "preflight": False})
RELEASE = {"metadata": {"labels": {"pod-template-hash": None, "respread/released": "5d8f7c"}}}
COST = "controller.kubernetes.io/pod-deletion-cost"


class LooseEnds(LabTest):
    def names(self):
        return sorted(pod["metadata"]["name"] for pod in self.lab.pods("web"))

    def released(self):
        return [pod for pod in self.lab.pods() if "respread/released" in pod["metadata"]["labels"]]

    def release(self, *names):
        count = len(self.names()) + len(names)
        for name in names:
            self.lab.api.patch("Pod", name, RELEASE)
        eventually(lambda: sum(map(is_ready, self.lab.pods("web"))) == count, "the new pods")

    def stop_during(self, request: str):
        """The signal comes while the request is on its way. Gives the move's outcome."""
        self.lab.load(NODES, deployment("web", "a1"))
        proxy = ApiProxy(self.lab.plane)
        self.addCleanup(proxy.close)
        started, arrived = [], []

        def dawdle(exchange):
            eventually(lambda: started, "respread")[0].signal(signal.SIGTERM)
            time.sleep(1)
            answer = exchange.proper_answer()
            arrived.append(request)
            exchange.send(answer)

        proxy.inject(dawdle, request)
        kubeconfig = proxy.kubeconfig({"token": self.lab.plane.tokens["tester"]})
        started.append(self.start(*self.lab.flags(SURGING, kubeconfig), "-o", "json"))
        result = started[0].wait(code=None)
        self.assertEqual((arrived, self.released()), ([request], []), result)
        return result.moves[0]["outcome"]

    def test_a_release_that_a_signal_overtakes_is_undone(self):
        self.assertEqual(self.stop_during("patch pods"), "undone")
        eventually(lambda: self.names() == ["web-0"], "the old pod alone")

    def test_an_eviction_that_a_signal_overtakes_is_seen_through(self):
        self.stop_during("create pods/eviction")
        self.assertEqual(self.lab.counts("web"), {"b": 1})

    def test_two_released_pods_cost_the_two_new_ones(self):
        # The ReplicaSet would rather delete pods that share a node.
        self.lab.load(NODES, deployment("web", "a1 a1 a1 a1"))
        time.sleep(1)  # creation times are whole seconds
        self.release("web-0", "web-1")
        program.run("cleanup", "--kubeconfig", self.lab.kubeconfig)
        eventually(lambda: len(self.names()) == 4, "two pods to go")
        self.assertEqual(self.names(), ["web-0", "web-1", "web-2", "web-3"])

    def test_an_undo_that_was_begun_is_completed(self):
        self.lab.load(NODES, deployment("web", "a1"))
        self.release("web-0")
        (new,) = set(self.names()) - {"web-0"}
        self.lab.api.patch("Pod", new, {"metadata": {"annotations": {COST: str(-(2**31))}}})
        self.lab.run(policy=SURGING)
        eventually(lambda: new not in self.names(), "the new pod to go")

    def test_a_run_for_one_namespace_evicts_no_orphan_in_another(self):
        self.lab.load(NODES, deployment("web", "a1"))
        self.release("web-0")
        self.lab.api.delete("Deployment", "web", propagationPolicy="Background")
        eventually(lambda: self.names() == ["web-0"], "the ReplicaSet and its pod to go")
        result = self.lab.run("-n", "kube-public", policy=SURGING)
        self.assertIn("kubectl delete pod -n default web-0", result.err)
        self.assertEqual(self.lab.record.evictions(), [])
