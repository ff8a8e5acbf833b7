"""What everyone but respread does to a busy cluster. None of it keeps a pod from starting."""

from __future__ import annotations

import itertools
import random
import time
from dataclasses import dataclass
from typing import Callable

from support import objects
from support.lab import Lab
from support.loader import Loader

NODES = objects.zones({"cpu": "64", "memory": "256Gi"}, a=3, b=3, c=3)
NAMES = [node["metadata"]["name"] for node in NODES]
# The scheduler would rather avoid zone c, so that the last moves into it need steering.
BALLAST = [objects.pod(f"ballast-{n}", n, cpu="52", memory="208Gi") for n in ("c1", "c2", "c3")]
NAMESPACES = ("shop", "bank", "mail")
LIVE_WORKLOADS = 6


@dataclass
class Workload:
    kind: str
    namespace: str
    name: str
    replicas: int


class Traffic:
    """Workloads arrive drifted and later retire, as respread gives up on one that keeps drifting.

    `on_scale` is told a workload's name and replicas, just before they take effect.
    """

    def __init__(self, lab: Lab, seed: int, on_scale: Callable[[str, int], None]):
        self._lab, self._api, self._on_scale = lab, lab.api, on_scale
        self._loader = Loader(lab.plane, lab.kubelet)
        self._dice = random.Random(seed)
        self._serial = itertools.count(1)
        self._workloads: list[Workload] = []
        self._cordoned: str | None = None
        delays = random.Random(seed)
        lab.kubelet.start_delay = lambda pod: delays.choice((0.1, 0.3, 0.5, 1, 2, 4))
        lab.kubelet.stop_delay = lambda pod: delays.choice((0.1, 0.3, 1, 2))

    def act(self) -> str:
        """Does one thing, and names it."""
        weights = {self.arrive: 3, self.scale: 8, self.roll_out: 1, self.run_job: 4, self.drain: 3}
        (action,) = self._dice.choices(list(weights), list(weights.values()))
        action = action if len(self._workloads) >= LIVE_WORKLOADS / 2 else self.arrive
        action()
        return action.__name__

    def arrive(self) -> None:
        dice = self._dice
        kind = dice.choice(("Deployment", "Deployment", "StatefulSet"))
        name = f"{kind[:6].lower()}{next(self._serial)}"
        workload = Workload(kind, dice.choice(NAMESPACES), name, dice.randint(4, 8))
        build = objects.deployment if kind == "Deployment" else objects.stateful_set
        parts = build(
            name,
            dice.choices(NAMES[: dice.choice((3, 6))], k=workload.replicas),
            namespace=workload.namespace,
            spread=objects.spread(hard=dice.random() < 0.5),
        )
        min_ready = dice.choice((0, 0, 2))
        for owner in (part for part in parts if part["kind"] != "Pod"):
            owner["spec"]["minReadySeconds"] = min_ready
        if kind == "StatefulSet":
            parts[0]["spec"]["podManagementPolicy"] = dice.choice(("Parallel", "OrderedReady"))
        if dice.random() < 0.3:
            parts.append(objects.budget(name, namespace=workload.namespace, max_unavailable=2))
        self._on_scale(name, workload.replicas)
        self._loader.load(parts)
        self._workloads.append(workload)
        if len(self._workloads) > LIVE_WORKLOADS:
            old = self._workloads.pop(0)
            self._on_scale(old.name, 0)
            for each in (old.kind, "PodDisruptionBudget"):
                self._api.delete(each, old.name, old.namespace, propagationPolicy="Background")

    def _pick(self) -> Workload:
        """The youngest are the ones being cured."""
        return self._dice.choices(self._workloads, [2**i for i in range(len(self._workloads))])[0]

    def _change(self, workload: Workload, spec: dict) -> None:
        self._api.patch(workload.kind, workload.name, {"spec": spec}, workload.namespace)

    def scale(self) -> None:
        workload = self._pick()
        workload.replicas = max(2, workload.replicas + self._dice.choice((-2, -1, 1, 2)))
        self._on_scale(workload.name, workload.replicas)
        self._change(workload, {"replicas": workload.replicas})

    def roll_out(self) -> None:
        restarted = {"annotations": {"restartedAt": str(time.time())}}
        self._change(self._pick(), {"template": {"metadata": restarted}})

    def run_job(self) -> None:
        """Completes the pods of earlier Jobs, and starts another."""
        for pod in self._lab.pods(namespace="default"):
            if "job-name" in pod["metadata"]["labels"] and pod["status"]["phase"] == "Running":
                done = {"status": objects.pod_status(pod["spec"], "Succeeded")}
                self._api.patch("Pod", f"{pod['metadata']['name']}/status", done)
        for job in self._api.list("Job", "default")[:-2]:
            self._api.delete("Job", job["metadata"]["name"], propagationPolicy="Background")
        name = f"job{next(self._serial):05}"
        pods = [None] * self._dice.randint(1, 4)
        self._api.create(objects.job(name, pods, cpu="1", labels={"job-name": name})[0])

    def drain(self) -> None:
        """Opens the drained node, or drains one. It deletes, so all evictions are respread's."""
        node, cordon = self._cordoned or self._dice.choice(NAMES), not self._cordoned
        self._cordoned = node if cordon else None
        self._api.patch("Node", node, {"spec": {"unschedulable": cordon}})
        for pod in self._lab.pods(namespace=None) if cordon else ():
            meta = pod["metadata"]
            if pod["spec"].get("nodeName") == node and meta["namespace"] in NAMESPACES:
                self._api.delete("Pod", meta["name"], meta["namespace"])
