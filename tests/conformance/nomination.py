"""Lets respread move pods by nomination, and checks that each lands on the node that was planned.

It runs with the chart's ServiceAccount. The landings are taken from a watch on the pods.
"""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from random import Random

from support import nomination, objects
from support.installation import HOME
from support.lab import Lab
from support.tools import ROOT

PACKING = ROOT / "policies/schedulers/most-allocated.yaml"
SIZES = (12, 90, 300)
POLICY = objects.policy(
    "RemovePodsViolatingNodeTaints",
    respread={"steering": "nomination", "surge": "whenNeeded", "maxInFlight": 8},
)


@dataclass
class Tally:
    moves: Counter = field(default_factory=Counter)
    seconds_gated: list[float] = field(default_factory=list)
    disagreements: list[str] = field(default_factory=list)

    def faults(self) -> list[str]:
        return self.disagreements

    def __str__(self) -> str:
        waits = sorted(self.seconds_gated) or [0.0]
        return (
            f"{self.moves.total()} nominated moves {dict(self.moves)}: "
            f"{len(self.disagreements)} disagreements; at the gate for "
            f"{waits[len(waits) // 2]:.2f} s in the median, and {waits[-1]:.2f} s at most"
        )


def admission_ms(lab: Lab, owner: str) -> float:
    """What the policy adds to the creation of that owner's pod, by the API server's own timing.

    It is the least mean among several batches, since a busy machine can only add to it.
    """

    def spent_s() -> float:
        series = r'_duration_seconds_sum\{name="MutatingAdmissionPolicy",operation="CREATE".* (.*)'
        return sum(map(float, re.findall(series, lab.api.request("GET", "/metrics"))))

    means = []
    for _ in range(10):
        nomination.set_entry(lab, "gated", nomination.deadline(15))
        before_s = spent_s()
        for _ in range(20):
            nomination.admitted(lab, owner)
        means.append((spent_s() - before_s) * 1000 / 20)
    return min(means)


def measure_policy(lab: Lab) -> str:
    lab.reset()
    nomination.install(lab)
    passed, gated = admission_ms(lab, "other"), admission_ms(lab, "gated")
    return f"the policy adds {passed:.2f} ms to a pod's creation, and {gated:.2f} ms if it gates it"


def cluster(rng: Random, size: int, pods: int) -> list:
    """That many pods must leave three tainted nodes. Some of their workloads have spread rules."""
    names = [f"{'abc'[i % 3]}{i}" for i in range(size)]
    retiring, staying = names[:3], names[3:]
    nodes = [objects.node(name, name[0], cpu=64, taints=["old:NoSchedule"]) for name in retiring]
    nodes += [objects.node(name, name[0], cpu=rng.choice([8, 16, 32])) for name in staying]
    ballast = [
        objects.pod(f"on-{name}", name, cpu=f"{rng.randint(500, 5000)}m")
        for name in rng.sample(staying, min(60, len(staying)))
    ]
    rules = [[], [objects.spread(hard=False)], [objects.spread(objects.HOST, 2, hard=False)]]
    workloads = []
    while pods:
        replicas = min(pods, rng.randint(1, 4))
        kinds = [objects.deployment, objects.stateful_set][: 1 + (replicas > 1)]
        on, cpu = rng.choices(retiring, k=replicas), f"{rng.randint(50, 300)}m"
        name = f"app{len(workloads)}"
        workloads.append(rng.choice(kinds)(name, on, cpu=cpu, spread=rng.choice(rules)))
        pods -= replicas
    return [nodes, ballast, workloads]


def run(lab: Lab, seed: int, pods: int, tally: Tally) -> None:
    """Six seeds in a row have each size under each scheduler."""
    packs = seed % 2 == 1
    lab.reset()
    nomination.install(lab, surge=True)
    lab.load(cluster(Random(seed), SIZES[seed // 2 % len(SIZES)], pods))
    if packs:
        lab.restart_scheduler(PACKING)
    watch = nomination.GateWatch(lab)
    flags = [*nomination.FLAGS, *[f"--scheduler-config={PACKING}"] * packs]
    account = lab.kubeconfig_of("respread", HOME)
    moves = lab.run(*flags, policy=POLICY, kubeconfig=account, timeout=900).moves
    lab.settle()

    uids = {pod["metadata"]["name"]: pod["metadata"]["uid"] for pod in lab.pods()}
    for move in moves:
        uid = uids.get(move.get("replacement"))
        nodes = [move.get("steeredTo"), watch.nominated.get(uid), watch.landed.get(uid)]
        if move["certainty"] != "certain" or nodes != move["to"] * 3:
            tally.disagreements.append(
                f"seed {seed}, {move['pod']} was {move['certainty']} for {move['to']}, "
                f"but was steered to, nominated for and bound to {nodes}"
            )
    if len(moves) != pods:
        tally.disagreements.append(f"seed {seed}: {len(moves)} of {pods} pods moved")
    tally.moves.update(move["method"] for move in moves)
    tally.seconds_gated += watch.seconds.values()
