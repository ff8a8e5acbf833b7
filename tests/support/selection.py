"""Table tests of which pods a policy selects, on a snapshot and under a fixed clock."""

from __future__ import annotations

import datetime

from . import program
from .objects import replica_set, stateful_set

_NOW = datetime.datetime(2024, 6, 1, 12)


def ago(seconds: int) -> str:
    return (_NOW - datetime.timedelta(seconds=seconds)).isoformat() + "Z"


def single(name, on="a1", *, make=replica_set, meta=None, status=None, **options) -> list:
    """A workload of one pod, which is named `name` too. `meta` and `status` change that pod."""
    *owners, pod = make(name.removesuffix("-0") if make is stateful_set else name, [on], **options)
    pod["metadata"] |= {"name": name, **(meta or {})}
    pod["status"] |= status or {}
    return [*owners, pod]


def plan(cluster, policy, *args) -> program.Result:
    return program.plan(cluster, "--now", ago(0), *args, policy=policy)


class SelectionTest(program.TestCase):
    def check(self, cluster, policy, expected: str, *args) -> program.Result:
        """`expected` names exactly the pods that move, each as `pod` or as `pod>node,node`."""
        with self.subTest(expected, policy=policy.get("profiles"), own=policy.get("respread")):
            result = plan(cluster, policy, *args)
            wanted = expected.split()
            placed = {each.partition(">")[0] for each in wanted if ">" in each}
            moves = [
                move["pod"] + (">" + ",".join(sorted(move["to"])) if move["pod"] in placed else "")
                for move in result.moves
            ]
            self.assertCountEqual(moves, wanted, result.held)
            return result

    def assert_held(self, result, pod: str, reason: str, words: str = "") -> None:
        held = [each for each in result.held if pod in each["pods"]]
        self.assertEqual([each["reason"] for each in held], [reason], result.held)
        self.assertIn(words, held[0]["message"])
