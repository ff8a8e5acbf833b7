"""policies/bin-packing.yaml, under the scheduler configuration that is shipped beside it."""

from support.lab import LabTest
from support.objects import HOST, deployment, zones
from support.tools import ROOT

PACKING = ROOT / "policies/schedulers/most-allocated.yaml"
# The lab's pods are seconds old.
POLICY = (ROOT / "policies/bin-packing.yaml").read_text().replace("minPodAge: 10m", "minPodAge: 0s")


class BinPacking(LabTest):
    def load(self, *more):
        """a1 and a2 are half full, and a3 holds two small pods."""
        self.lab.load(
            zones(a=3),
            deployment("big", "a1 a2", cpu="2", memory="8Gi"),
            deployment("small", "a3 a3", cpu="250m", memory="512Mi"),
            *more,
        )

    def test_a_packing_scheduler_lets_an_underused_node_be_emptied(self):
        self.lab.restart_scheduler(PACKING)
        self.load()
        result = self.lab.run("--scheduler-config", PACKING, policy=POLICY)
        evicted = [(each.pod, each.node) for each in self.lab.record.evictions()]
        self.assertEqual(evicted, [("small-0", "a3"), ("small-1", "a3")])
        self.assertEqual({move["strategy"] for move in result.moves}, {"HighNodeUtilization"})
        after = self.lab.counts("small", HOST)
        self.assertEqual(after.get("a1", 0) + after.get("a2", 0), 2, after)
        self.assertEqual(self.lab.record.lowest_ready("small"), 1)

    def test_nothing_moves_if_one_pod_would_have_to_stay(self):
        self.load(deployment("tied", "a3", nodeSelector={HOST: "a3"}))
        result = self.lab.run("--scheduler-config", PACKING, policy=POLICY)
        self.assertEqual(self.lab.record.evictions(), [])
        self.assertIn("Deployment/tied", [each["workload"] for each in result.held])

    def test_nothing_moves_under_the_default_scheduler_which_would_send_it_back(self):
        self.load()
        result = self.lab.run(policy=POLICY)
        self.assertEqual(self.lab.record.evictions(), [])
        self.assertIn("Deployment/small", [each["workload"] for each in result.held])
