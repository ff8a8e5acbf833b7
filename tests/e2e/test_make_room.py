"""Room for a Pending pod or a cure, with the real scheduler deciding who gets it."""

from support.lab import LabTest
from support.objects import HOST, SPREAD, deployment, node, policy, spread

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


class FullZone(LabTest):
    """Both replicas of web are in zone a, and a filler has zone b's only node."""

    def load(self):
        self.lab.load(
            [node("a1", "a", cpu="8"), node("b1", "b", cpu="2")],
            deployment("web", "a1 a1", cpu="1", spread=spread()),
            deployment("filler", "b1", cpu="1500m"),
        )

    def test_a_pod_that_could_be_anywhere_gives_way_to_a_cure(self):
        self.load()
        settings = {"makeRoomFor": ["Cures"], "minReadyTime": "0s"}
        result = self.lab.run(policy=policy(SPREAD, respread=settings))
        self.assertEqual([each.pod for each in self.lab.record.evictions()], ["filler-0", "web-0"])
        outcomes = [(move.get("makesRoomFor"), move["outcome"]) for move in result.moves]
        self.assertEqual(outcomes, [("default/web-0", "landed"), (None, "landed")])
        self.assertEqual(self.lab.counts("web", HOST), {"a1": 1, "b1": 1})
        self.assertEqual(self.lab.counts("filler", HOST).get("a1"), 1)

    def test_a_replica_waits_for_the_node_that_an_autoscaler_adds(self):
        self.load()
        rules = policy(SPREAD, respread={"evictForAutoscaler": True, "minReadyTime": "0s"})
        process = self.start(*self.lab.flags(rules), "-o", "json")
        process.wait_until(
            lambda: any(not pod["spec"].get("nodeName") for pod in self.lab.pods("web")),
            "a replacement to be Pending",
        )
        self.lab.load([node("b2", "b")])
        (move,) = process.wait().moves
        self.assertEqual((move["forAutoscaler"], move["outcome"]), (True, "landed"))
        self.assertEqual(move["pod"], "web-0")
        self.assertEqual(self.lab.counts("web", HOST), {"a1": 1, "b2": 1})
