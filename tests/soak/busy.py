"""A long-lived respread cures drift while others scale, roll out, run Jobs and drain.

Every pod can start, so any miss is a false one. The first half of the time is spent evicting, and
the second with surge and steering on. The verdict rests on the API server's record alone.
"""

from __future__ import annotations

import argparse
import random
import sys
import time
from collections import Counter

from availability import Availability, is_released
from traffic import BALLAST, NAMESPACES, NODES, Traffic

from support import objects, program, service
from support.lab import Lab
from support.pod_feed import PodFeed

MOST_DOWN = 2
SECONDS_PER_ACT = 0.6
# The least that a half must do in each minute, for its silence to mean anything.
HALVES = [
    ({}, {"evictions": 10}),
    ({"surge": "always", "steering": True}, {"evictions": 6, "surges": 3, "node patches": 1}),
]


def policy(methods: dict) -> dict:
    both = {"constraints": ["DoNotSchedule", "ScheduleAnyway"]}
    settings = {
        "maxUnavailablePerWorkload": MOST_DOWN,
        "minReadyTime": "2s",
        "quietTime": "1s",
        "replacementTimeout": "45s",
    }
    return objects.policy(**{objects.SPREAD: both}, respread={**settings, **methods})


def count_writes(lab: Lab) -> Counter:
    made = [each for each in lab.record.writes() if each.code < 300 and not each.is_dry_run()]
    return Counter(
        {
            "evictions": sum(each.resource == "pods/eviction" for each in made),
            "surges": len(events(lab, "SurgeStarted", "Pod")),
            "node patches": sum(each.resource == "nodes" for each in made),
        }
    )


def events(lab: Lab, reason: str, kind: str | None = None) -> list[str]:
    return [
        each["message"]
        for each in lab.api.list("Event")
        if each["reason"] == reason and kind in (None, each["involvedObject"]["kind"])
    ]


def marks_left(lab: Lab) -> list[str]:
    pods = [pod for pod in lab.pods(namespace=None) if is_released(pod)]
    nodes = [node for node in lab.api.list("Node") if node["spec"].get("taints")]
    return [f"{each['kind']} {each['metadata']['name']} keeps a mark" for each in pods + nodes]


def run_half(lab: Lab, traffic: Traffic, seconds: float, methods: dict, least: dict) -> list[str]:
    """Gives its faults."""
    lab.record.restart()
    acts: Counter = Counter()
    flags = [*lab.flags(policy(methods)), "--descheduling-interval=1s", "--logging-format=json"]
    with program.Running(*flags) as running:
        end = time.monotonic() + seconds
        while time.monotonic() < end and running.process.poll() is None:
            acts[traffic.act()] += 1
            time.sleep(random.uniform(0, 2 * SECONDS_PER_ACT))
        log = running.stop().err
    done = count_writes(lab)
    outcomes = Counter(each["outcome"] for each in service.eviction_records(log))
    print(f"{methods or 'evicting'}\n  others: {dict(acts)}\n  respread: {dict(done)}")
    print(f"  by its own account: {dict(outcomes)}", flush=True)
    if marks := marks_left(lab):
        print(*log.splitlines()[-10:], sep="\n")
    return marks + [
        f"too few {what} to mean anything: {done[what]}"
        for what, rate in least.items()
        if done[what] < rate * seconds / 60
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    random.seed(options.seed)

    lab = Lab.shared()
    lab.load(NODES, BALLAST, map(objects.namespace, NAMESPACES))
    feed = PodFeed(lab.api)
    availability = Availability(feed, MOST_DOWN)
    traffic = Traffic(lab, options.seed, availability.scale)
    faults = []
    for methods, least in HALVES:
        faults += run_half(lab, traffic, options.minutes * 60 / len(HALVES), methods, least)
    feed.catch_up()
    feed.close()
    misses = events(lab, "ReplacementMissed")
    print(
        f"{availability.judged} evictions of Ready pods: {len(availability.breaches)} breaches of "
        f"maxUnavailablePerWorkload, {len(misses)} misses"
    )
    faults += availability.breaches + misses
    if not availability.judged:
        faults.append("the watch on pods showed no eviction")
    for fault in faults:
        print("FAILED:", fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
