"""Carries out planned moves by hand, steering included, and checks where each replacement lands.

Only the plan is taken from respread: this file puts the taints on, and evicts.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from random import Random

from support import objects
from support.api import url
from support.lab import Lab

from .features import Object

TAINT = objects.taint("respread/steering=conformance:PreferNoSchedule")
# The default scheduler prefers the very nodes that this policy wants emptied.
POLICY = objects.policy(
    HighNodeUtilization={"thresholds": {"cpu": 30}}, respread={"steering": True}
)


@dataclass
class Tally:
    counts: Counter = field(default_factory=Counter)
    disagreements: list[str] = field(default_factory=list)

    def faults(self) -> list[str]:
        return self.disagreements + ([] if self.counts["steered"] else ["no move was steered"])

    def __str__(self) -> str:
        n = self.counts
        return (
            f"{n['moves']} planned moves, {n['steered']} of them steered by {n['taints']} taints: "
            f"{len(self.disagreements)} disagreements"
        )


def cluster(rng: Random) -> list:
    """Some nodes are light, and the others well filled. A few have a soft taint of their own."""
    light = [f"light{i}" for i in range(rng.randint(2, 4))]
    full = [f"full{i}" for i in range(rng.randint(2, 4))]
    slow = rng.sample(light + full, rng.randint(0, 2))
    nodes = [
        objects.node(
            name, rng.choice("ab"), cpu=8, taints=["slow:PreferNoSchedule"] * (name in slow)
        )
        for name in light + full
    ]
    ballast = [
        objects.pod(f"on-{name}", name, cpu=f"{rng.randint(3000, 5000)}m", memory="6Gi")
        for name in full
    ]
    workloads = [
        rng.choice([objects.deployment, objects.stateful_set])(
            f"app{i}",
            [name, *rng.choices(full, k=rng.randint(1, 2))],
            cpu=f"{rng.randint(50, 300)}m",
            spread=rng.choice([[], [objects.spread(hard=False, skew=3)]]),
        )
        for i, name in enumerate(light + rng.choices(light, k=2))
    ]
    return [nodes, ballast, workloads]


def set_steering(lab: Lab, names: list[str], on: bool) -> None:
    for name in names:
        taints = lab.api.get("Node", name)["spec"].get("taints", [])
        others = [each for each in taints if each["key"] != TAINT["key"]]
        lab.api.patch("Node", name, {"spec": {"taints": others + [TAINT] * on}})


def carry_out(lab: Lab, move: Object) -> str:
    """The node that the replacement is bound to."""
    before = {pod["metadata"]["uid"] for pod in lab.pods()}
    name, steered = move["pod"].rpartition("/")[2], move.get("steeredFrom") or []
    set_steering(lab, steered, True)
    lab.restart_scheduler()  # so that it is known to have seen the taints
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
    lab.api.request("POST", url("Pod", f"{name}/eviction"), eviction)

    def landing() -> str | None:
        fresh = [pod for pod in lab.pods() if pod["metadata"]["uid"] not in before]
        return fresh[0]["spec"].get("nodeName") if fresh else None

    node = lab.plane.wait(landing, f"the replacement of {name} to be bound")
    set_steering(lab, steered, False)
    lab.settle()
    return node


def run(lab: Lab, seed: int, most_moves: int, tally: Tally) -> None:
    """Only a plan's first move starts from the cluster as it is, so each move gets a new plan."""
    lab.reset()
    lab.load(cluster(Random(seed)))
    for _ in range(most_moves):
        moves = lab.run("--dry-run", policy=POLICY).moves
        if not moves:
            return
        move, steered = moves[0], moves[0].get("steeredFrom") or []
        node = carry_out(lab, move)
        tally.counts.update(moves=1, steered=bool(steered), taints=len(steered))
        if node not in move["to"]:
            tally.disagreements.append(
                f"seed {seed}, {move['pod']} steered from {steered}: "
                f"predicted {move['to']}, but got {node}"
            )
