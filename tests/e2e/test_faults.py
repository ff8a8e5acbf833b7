"""respread behind a faulty proxy, and across a restart of the API server.

Each test has six replicas at 3/3/0. Whatever goes wrong, two are evicted, one at a time.
"""

from support import children
from support.faulty_server import (
    ALWAYS,
    cut_off,
    cut_off_neatly,
    lose_answer,
    reset,
    say,
    stall,
    stall_after_headers,
    status,
    throttle,
)
from support.lab import LabTest
from support.objects import SPREAD, deployment, policy, spread, zones
from support.proxies import ApiProxy

CURED = {"a": 2, "b": 2, "c": 2}


class Faults(LabTest):
    def drift(self, *more):
        web = deployment("web", {"a1": 3, "b1": 3}, spread=spread())
        self.lab.load(zones(a=1, b=1, c=1), web, *more)
        self.proxy = ApiProxy(self.lab.plane)
        self.addCleanup(self.proxy.close)

    def launch(self, *flags):
        kubeconfig = self.proxy.kubeconfig({"token": self.lab.plane.tokens["tester"]})
        return self.start(*self.lab.flags(policy(SPREAD), kubeconfig), "-o", "json", *flags)

    def assert_cured(self):
        self.lab.plane.wait(lambda: self.lab.counts("web") == CURED, "2/2/2")
        self.assertEqual(sorted(each.node for each in self.lab.record.evictions()), ["a1", "b1"])
        self.assertEqual(self.lab.record.lowest_ready("web"), 5)

    def assert_all_hit(self, injections):
        self.assertEqual([each.pattern for each in injections if each.hits < each.times], [])


class WhileReading(Faults):
    def test_every_fault_in_one_run(self):
        self.drift()
        self.proxy.page_size = 2

        def later_page(request):
            return "continue" in request.query

        injections = [
            self.proxy.inject(cut_off_neatly, "list pods"),
            self.proxy.inject(say(status(410, "too old")), "list pods", when=later_page),
            self.proxy.inject(cut_off, "list pods", when=later_page),
            self.proxy.inject(reset, "list nodes", times=2),
            self.proxy.inject(stall, "list replicasets"),
            self.proxy.inject(stall_after_headers, "list deployments"),
            self.proxy.inject(throttle, "list namespaces"),
            self.proxy.inject(say(status(500)), "list poddisruptionbudgets"),
            self.proxy.inject(cut_off, "watch pods"),
            self.proxy.inject(say(status(410, "too old")), "watch nodes"),
            self.proxy.inject(reset, "watch replicasets"),
            self.proxy.inject(reset, "get namespaces"),
        ]
        result = self.launch("--request-timeout=2s").wait()
        self.assertEqual([move["outcome"] for move in result.moves], ["landed", "landed"])
        self.assert_cured()
        self.assert_all_hit(injections)

    def test_nothing_is_evicted_while_the_pod_watch_is_held_up(self):
        """A replica goes down unseen. Acting on the old picture would take down a second."""
        self.drift()
        self.lab.update_node("c1", cordoned=True)
        held_up = self.proxy.inject(stall_after_headers, "watch pods", ALWAYS)
        running = self.launch("--descheduling-interval=1s")
        children.eventually(lambda: held_up.hits >= 2, "the stall to be noticed")
        self.lab.kubelet.start(self.lab.api.get("Pod", "web-5"), ready=False)
        self.lab.update_node("c1")
        children.eventually(lambda: held_up.hits >= 3, "another try")
        self.assertEqual(self.proxy.seen("pods/eviction"), [])

        self.lab.kubelet.start(self.lab.api.get("Pod", "web-5"))
        held_up.lift()
        self.assert_cured()
        running.stop()
        self.assertLessEqual(len(self.proxy.seen("list pods")), 2)  # once more for a long absence


class WhileEvicting(Faults):
    def test_throttling_an_error_and_lost_answers(self):
        self.drift()
        faults = (throttle, lose_answer, say(status(500, "etcd timed out")), reset, lose_answer)
        injections = [self.proxy.inject(fault, "pods/eviction") for fault in faults]
        result = self.launch().wait()
        self.assertEqual([move["outcome"] for move in result.moves], ["landed", "landed"])
        self.assert_cured()
        self.assert_all_hit(injections)

    def test_the_api_server_restarts_between_two_waves(self):
        self.drift()
        self.lab.kubelet.turns_ready = lambda pod: False
        running = self.start(*self.lab.flags(policy(SPREAD)), "-o", "json")
        self.lab.plane.wait(lambda: self.lab.counts("web").get("c"), "the first replacement")
        self.lab.settle()
        self.lab.restart_api_server()

        self.lab.kubelet.turns_ready = lambda pod: True
        (waiting,) = (pod for pod in self.lab.pods("web") if pod["spec"]["nodeName"] == "c1")
        self.lab.kubelet.start(waiting)
        result = running.wait()
        self.assertEqual([move["outcome"] for move in result.moves], ["landed", "landed"])
        self.assert_cured()
