"""respread with an interval, against a real control plane."""

import subprocess
from collections import Counter

from support import service
from support.children import eventually
from support.kubelet import timestamp
from support.lab import LabTest
from support.objects import SPREAD, deployment, node, policy, spread, zones
from support.tools import tool

ELECTION = [
    "--leader-elect",
    "--leader-elect-lease-duration=4s",
    "--leader-elect-renew-deadline=3s",
    "--leader-elect-retry-period=300ms",
    "--leader-elect-resource-name=respread",
    "--leader-elect-resource-namespace=default",
]


class LongLived(LabTest):
    def serve(self, *args, settings=None):
        endpoint = service.Endpoint()
        flags = self.lab.flags(policy(SPREAD, respread=settings or {}))
        return self.start(*flags, *endpoint.flags, "--descheduling-interval=1h", *args), endpoint

    def whole_lists(self):
        requests = self.lab.record.requests()
        return [each for each in requests if each.verb == "list" and not each.name]

    def test_a_zone_that_joins_is_refilled_once_it_has_settled(self):
        self.lab.load(zones(a=1, b=1), deployment("web", {"a1": 3, "b1": 3}, spread=spread()))
        running, endpoint = self.serve("-ojson", settings={"nodeSettleTime": "6s"})
        endpoint.await_cycles(after=0)
        lists = self.whole_lists()

        self.lab.api.create(node("c1", "c", since=timestamp()))
        self.lab.update_node("c1", since=timestamp())
        endpoint.await_metric('respread_predictions_total{result="hit"}', 2)
        self.assertEqual(self.lab.counts("web"), {"a": 2, "b": 2, "c": 2})
        self.assertEqual(self.whole_lists(), lists)
        check = [tool("promtool"), "check", "metrics"]
        subprocess.run(check, input=endpoint.get("/metrics")[1], text=True, check=True)
        result = running.stop()
        self.assertIn("starting a cycle early: node c1 joined", result.err)
        self.assertEqual([len(each["moves"]) for each in service.reports(result.out)][-1], 2)

    def test_a_standby_finishes_what_a_killed_leader_began(self):
        apps = {"web": {"a1": 3, "b1": 3}, "api": {"a1": 6, "b1": 6}}
        self.lab.load(
            zones(a=1, b=1, c=1), [deployment(app, on, spread=spread()) for app, on in apps.items()]
        )
        self.lab.kubelet.start_delay = 3600
        leader, leader_endpoint = self.serve(*ELECTION)
        leader.wait_for_log("wave 1: evicted")
        standby, endpoint = self.serve(*ELECTION)
        eventually(lambda: endpoint.get("/readyz")[0] == 200, "the standby to be ready")
        self.assertEqual([e.metric("respread_leader") for e in (leader_endpoint, endpoint)], [1, 0])
        self.assertEqual((endpoint.cycles(), standby.out), (0, ""))

        leader.kill()
        standby.wait_for_log("wave 1: evicted")
        self.lab.kubelet.start_later_pods()
        for each in self.lab.pods():
            if each["spec"].get("nodeName") and each["status"]["phase"] == "Pending":
                self.lab.kubelet.start(each)
        endpoint.await_cycles(after=0)

        self.assertEqual(Counter(e.app for e in self.lab.record.evictions()), {"web": 2, "api": 4})
        self.assertEqual(self.lab.counts("web"), {"a": 2, "b": 2, "c": 2})
        self.assertEqual(self.lab.counts("api"), {"a": 4, "b": 4, "c": 4})
        self.assertEqual(self.lab.record.lowest_ready("web"), 5)
        self.assertGreaterEqual(self.lab.record.lowest_ready("api"), 9)
        standby.stop()
        self.assertFalse(self.lab.api.get("Lease", "respread")["spec"].get("holderIdentity"))
