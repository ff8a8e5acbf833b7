"""For tests that act while a move is in flight."""

from __future__ import annotations

from . import admission
from .children import eventually
from .lab import LabTest
from .objects import LONG_AGO, is_ready, node
from .program import Result, Running

TAINTS = "RemovePodsViolatingNodeTaints"
RETIRING = [node("a1", "a", taints=["old:NoSchedule"]), node("b1", "b")]
NEVER = 3600  # as a delay of the kubelet's


def outcomes(result: Result) -> list:
    return [move["outcome"] for move in result.moves]


def reasons(result: Result) -> set:
    return {held["reason"] for held in result.held}


class MoveTest(LabTest):
    def load(self, *parts) -> None:
        self.lab.load(*parts)
        self.originals = {pod["metadata"]["uid"] for pod in self.lab.pods(namespace=None)}

    def close_namespace(self, name: str, to_dry_runs: bool) -> None:
        admission.close_namespace(self.lab, name, to_dry_runs)
        self.addCleanup(admission.open_namespace, self.lab, name)

    def begin(self, settings, *flags) -> Running:
        return self.start(*self.lab.flags(settings), "-o", "json", *flags)

    def new_pods(self, app=None) -> list:
        pods = self.lab.pods(app, namespace=None)
        return [pod for pod in pods if pod["metadata"]["uid"] not in self.originals]

    def await_bound(self, app=None) -> dict:
        def bound():
            return next((pod for pod in self.new_pods(app) if pod["spec"].get("nodeName")), None)

        return eventually(bound, "a new pod to be bound")

    def await_ready(self, app=None) -> dict:
        return eventually(
            lambda: next(filter(is_ready, self.new_pods(app)), None), "a new pod to be Ready"
        )

    def scale(self, name: str, replicas: int, kind: str = "Deployment") -> None:
        self.lab.api.patch(kind, name, {"spec": {"replicas": replicas}})

    def roll_out(self, name: str) -> None:
        stamp = {"metadata": {"annotations": {"restartedAt": LONG_AGO}}}
        self.lab.api.patch("Deployment", name, {"spec": {"template": stamp}})
