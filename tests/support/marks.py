"""For tests of the marks that surge and steering leave."""

from __future__ import annotations

from . import program
from .children import eventually
from .moves import TAINTS, MoveTest
from .objects import policy

PAUSE = {"metadata": {"annotations": {"respread/paused": "true"}}}


def surging(min_ready="0s", **more):
    return policy(TAINTS, respread={"surge": "whenNeeded", "minReadyTime": min_ready, **more})


class MarkTest(MoveTest):
    def tainted(self):
        return [
            each["metadata"]["name"]
            for each in self.lab.api.list("Node")
            if any(t["key"] == "respread/steering" for t in each["spec"].get("taints", ()))
        ]

    def released(self):
        return [
            p["metadata"]["name"]
            for p in self.lab.pods()
            if "respread/released" in p["metadata"]["labels"]
        ]

    def assert_clean(self, places):
        """No mark is left, and web's pods are where `places` says, with their owner."""
        self.assertEqual((self.tainted(), self.released()), ([], []))

        def settled():
            pods = self.lab.pods("web")
            owned = all(each["metadata"].get("ownerReferences") for each in pods)
            return owned and sorted(each["spec"].get("nodeName", "") for each in pods) == places

        eventually(settled, f"web's pods to be on {places}")

    def cleanup(self, *flags, code=0):
        return program.run("cleanup", "--kubeconfig", self.lab.kubeconfig, *flags, code=code)

    def kill_in_mid_surge(self, *flags):
        running = self.begin(surging("1h"), *flags)
        new = self.await_ready()
        running.kill()
        return new
