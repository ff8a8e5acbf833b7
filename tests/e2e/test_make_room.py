"""Room for a Pending pod, with the real scheduler deciding who gets it."""

from support.lab import LabTest
from support.objects import HOST, SPREAD, deployment, node, policy

ROOM = {"makeRoomFor": ["PendingPods"], "steering": True, "minPendingTime": "0s"}


class MakeRoom(LabTest):
    def test_two_moves_place_a_pending_pod(self):
        self.lab.load(
            [node("a1"), node("a2", cpu="2"), node("a3", cpu="2")],
            deployment("x", "a1", cpu="1200m"),
            deployment("y", "a1", cpu="1200m"),
        )
        self.lab.load(deployment("big", "-", cpu="3500m"))
        self.assertEqual([pod["spec"].get("nodeName") for pod in self.lab.pods("big")], [None])
        result = self.lab.run(policy=policy(SPREAD, respread={**ROOM, "minReadyTime": "0s"}))
        self.assertEqual([each.pod for each in self.lab.record.evictions()], ["x-0", "y-0"])
        outcomes = {(move["makesRoomFor"], move["outcome"]) for move in result.moves}
        self.assertEqual(outcomes, {("default/big-0", "landed")})
        self.assertEqual([pod["spec"].get("nodeName") for pod in self.lab.pods("big")], ["a1"])
        self.assertEqual(self.lab.counts("x", HOST).get("a1", 0), 0)
