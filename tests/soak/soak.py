"""Memory must stay flat while pods come and go, each with strings and a spec of its own."""

import collections
import itertools
import sys
import time

from support import program, service
from support.lab import Lab
from support.objects import SPREAD, deployment, pod, policy, spread, zones

WARM_CYCLES = 100
CYCLES = 1000
MOST_GROWTH = 0.05
LIVE_PODS = 40
NODES = zones({"cpu": "64"}, a=3, b=3, c=3)


def churn(lab):
    """Each step replaces one pod, and gives the number made so far."""
    alive = collections.deque()
    for serial in itertools.count():
        name = f"churn-{serial}"
        # About 10 KiB of strings a pod, so that keeping them would show many times over.
        labels = {f"{serial}-{i}".ljust(60, "k"): f"{serial}-{i}".ljust(60, "v") for i in range(64)}
        place = NODES[serial % len(NODES)]["metadata"]["name"]
        lab.api.create(pod(name, place, labels=labels, memory=f"{1000 + serial}Ki"))
        alive.append(name)
        if len(alive) > LIVE_PODS:
            lab.api.delete("Pod", alive.popleft(), gracePeriodSeconds=0)
        yield serial + 1


def main() -> int:
    lab = Lab.shared()
    drifted = [deployment(f"web{i}", {"a1": 3, "b1": 3}, spread=spread()) for i in range(5)]
    held = deployment("pinned", {"a2": 4}, spread=spread(), volumes=[{"name": "v", "emptyDir": {}}])
    lab.load(NODES, drifted, held)
    steps = churn(lab)
    for _ in range(LIVE_PODS):  # so that the cluster keeps one size
        next(steps)
    endpoint = service.Endpoint()
    flags = [*lab.flags(policy(SPREAD)), *endpoint.flags, "--descheduling-interval=100ms"]
    resident = {}
    with program.Running(*flags) as running:
        endpoint.await_cycles(after=0)
        for pods in steps:
            time.sleep(0.02)
            if pods % 10:
                continue
            metrics = service.samples(endpoint.get("/metrics")[1])
            if not metrics:
                raise AssertionError(f"respread has ended\n{running.kill()}")
            cycles = int(metrics['respread_cycles_total{result="ok"}'])
            resident[cycles] = metrics["process_resident_memory_bytes"] / 2**20
            if cycles >= CYCLES:
                break
        running.stop()

    warm = next(mib for cycle, mib in resident.items() if cycle >= WARM_CYCLES)
    peak = max(mib for cycle, mib in resident.items() if cycle >= WARM_CYCLES)
    growth = peak / warm - 1
    print(f"{cycles} cycles, {pods} pods replaced, {len(lab.record.evictions())} evictions")
    by_hundred = {cycle // 100: mib for cycle, mib in resident.items()}
    print("MiB by hundred cycles:", *(f"{mib:.2f}" for mib in by_hundred.values()))
    print(f"{warm:.2f} MiB after {WARM_CYCLES} cycles, then at most {peak:.2f} MiB: {growth:+.1%}")
    return 0 if growth < MOST_GROWTH else 1


if __name__ == "__main__":
    sys.exit(main())
