"""A long-lived run across a restore of etcd, which takes the cluster back in time."""

from support import program, service
from support.lab import Lab
from support.objects import SPREAD, deployment, node, policy, spread, zones


class Restore(program.TestCase):
    def test_a_node_that_the_backup_lacks_is_forgotten(self):
        lab = Lab()  # its own, since the controllers keep stale caches too
        self.addCleanup(lab.close)
        lab.load(zones(a=1, b=1), deployment("web", {"a1": 3, "b1": 3}, spread=spread()))
        lab.plane.back_up_etcd()
        for turn in range(300):  # so that the restored server's version stays behind
            lab.api.patch("Namespace", "default", {"metadata": {"annotations": {"n": str(turn)}}})
        lab.load(node("c1", "c"))

        endpoint = service.Endpoint()
        flags = lab.flags(policy(SPREAD, respread={"mode": "report"}))
        running = self.start(*flags, *endpoint.flags, "-o", "json", "--descheduling-interval=1s")
        endpoint.await_cycles(after=0)
        lab.stop_api_server()
        lab.plane.restore_etcd()
        lab.restart_api_server()
        endpoint.await_cycles(2)

        reports = service.reports(running.stop().out)
        self.assertEqual((len(reports[0]["moves"]), reports[-1]["moves"]), (2, []))
