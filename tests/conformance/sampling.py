"""Runs respread on 300 nodes, where the scheduler samples, and judges every move it makes.

Only a move's certainty is taken from respread. Where its pod was, where the replacement landed and
whether that is better all come from the API server.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from random import Random

from support import objects
from support.lab import Lab
from support.objects import HOST, SPREAD, ZONE

# The scheduler takes a node from each zone in turn, so a small zone is all at the start of its
# order, and some samples miss it.
LAYOUTS = [
    {"a": 100, "b": 100, "c": 100},
    {"a": 130, "b": 124, "c": 46},
    {"a": 95, "b": 90, "c": 79, "d": 36},
]
RULES = {
    "hard zone": [objects.spread(ZONE)],
    "soft zone": [objects.spread(ZONE, hard=False)],
    "soft host": [objects.spread(HOST, hard=False)],
    "soft zone and host": [objects.spread(ZONE, hard=False), objects.spread(HOST, hard=False)],
}
# With one replica down at a time, a workload's nth new pod replaces its nth evicted one.
POLICY = objects.policy(
    **{SPREAD: {"constraints": ["DoNotSchedule", "ScheduleAnyway"]}},
    respread={"maxUnavailablePerWorkload": 1},
)


def excess(nodes: list[str], topologies: list[dict[str, str]]) -> int:
    """0 where maxSkew 1 holds, and otherwise larger the further the pods are from it."""
    total = 0
    for domain_of in topologies:
        counts = Counter(domain_of[node] for node in nodes)
        least = min(counts[domain] for domain in domain_of.values())
        total += sum(max(0, count - least - 1) ** 2 for count in counts.values())
    return total


@dataclass
class Tally:
    made: Counter = field(default_factory=Counter)  # moves, by certainty
    better: Counter = field(default_factory=Counter)
    broken: Counter = field(default_factory=Counter)  # constraints, by rule
    cured: Counter = field(default_factory=Counter)
    held: Counter = field(default_factory=Counter)  # workloads, by reason

    def faults(self) -> list[str]:
        found = []
        if self.better["certain"] < self.made["certain"]:
            found.append("a certain move landed no better")
        if self.better["likely"] < 0.9 * self.made["likely"]:
            found.append("fewer than nine in ten likely moves landed better")
        return found + [
            f"more than a fifth of the {rule} constraints stayed broken"
            for rule, count in self.broken.items()
            if self.cured[rule] < 0.8 * count
        ]

    def __str__(self) -> str:
        lines = [f"{self.better[c]} of {n} {c} moves landed better" for c, n in self.made.items()]
        lines += [f"{self.cured[r]} of {n} {r} constraints cured" for r, n in self.broken.items()]
        return "\n".join([*lines, f"workloads held: {dict(self.held)}"])


def run(lab: Lab, seed: int, workloads: int, tally: Tally) -> None:
    """The last zone has just come back, so no workload has a pod there."""
    rng = Random(seed)
    layout = LAYOUTS[seed % len(LAYOUTS)]
    zone_of = {f"{zone}{i}": zone for zone, size in layout.items() for i in range(size)}
    stayed = [node for node, zone in zone_of.items() if zone != max(layout)]
    nodes = [objects.node(n, zone, cpu=rng.choice([4, 8, 16])) for n, zone in zone_of.items()]
    others = [
        objects.pod(f"other-{i}", rng.choice(list(zone_of)), cpu=f"{rng.randint(100, 1500)}m")
        for i in range(150)
    ]
    apps, deployments = {}, []
    for i in range(workloads):
        rule = list(RULES)[i % len(RULES)]
        hosts = rng.sample(stayed, 3) if "host" in rule else stayed
        on = rng.choices(hosts, k=rng.randint(4, 12))
        apps[f"app{i}"] = rule, on
        cpu = f"{rng.randint(50, 300)}m"
        deployments.append(objects.deployment(f"app{i}", on, spread=RULES[rule], cpu=cpu))
    lab.reset()
    lab.load(nodes, others, deployments)
    lab.restart_scheduler()  # so that it has listed the nodes in order of name
    originals = {pod["metadata"]["uid"] for pod in lab.pods()}

    result = lab.run(policy=POLICY, timeout=600)
    lab.settle()
    certainty = {move["pod"]: move["certainty"] for move in result.moves}
    tally.held.update(reason for _, reason in {(h["workload"], h["reason"]) for h in result.held})
    evictions = lab.record.evictions()
    fresh = [pod for pod in lab.pods() if pod["metadata"]["uid"] not in originals]
    fresh.sort(key=lambda pod: int(pod["metadata"]["resourceVersion"]))
    domains = {ZONE: zone_of, HOST: {node: node for node in zone_of}}
    for app, (rule, on) in apps.items():
        topologies = [domains[constraint["topologyKey"]] for constraint in RULES[rule]]
        gone = [each for each in evictions if each.app == app]
        landed = [p["spec"].get("nodeName") for p in fresh if p["metadata"]["labels"]["app"] == app]
        assert len(gone) == len(landed) and all(landed), f"{app}: {gone} became {landed}"
        was_broken = excess(on, topologies) > 0
        for eviction, node in zip(gone, landed):
            before = excess(on, topologies)
            on[on.index(eviction.node)] = node
            tally.made[certainty[eviction.pod]] += 1
            tally.better[certainty[eviction.pod]] += excess(on, topologies) < before
        tally.broken[rule] += was_broken
        tally.cured[rule] += was_broken and excess(on, topologies) == 0
