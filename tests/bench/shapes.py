"""The clusters that are measured: three zones and 30 pods a node, the same on every run."""

from __future__ import annotations

import itertools
import random
from collections import Counter
from dataclasses import dataclass

import messages as m

ZONES = "abc"
PODS_PER_NODE = 30
POD_CPU_MILLI = 250
POD_MEMORY_KIB = 512 * 1024
NODE_CPU_MILLI = 16_000
IMAGES_PER_NODE = 20
GPUS_PER_NODE = 8
GPU_PODS_PER_NODE = 4  # on average, rounded up
NODES_PER_PENDING_POD = 10
NODES_PER_LIGHT_NODE = 10
PODS_PER_LIGHT_POD = 4  # on the other nodes

# A workload's rules, as part of a pod's spec. Workloads take these in turn.
RULES = {
    "hard": lambda app: m.spread(app, hard=True),
    "soft": lambda app: m.spread(app, hard=False),
    "apart": lambda app: m.spread(app, hard=True) + m.hosts_apart(app),
    "preferring": lambda app: m.spread(app, hard=False) + m.preferences(app),
    "stateful": lambda app: m.spread(app, hard=True),
    "free": lambda app: b"",
}


@dataclass(frozen=True)
class Shape:
    about: str
    drift_every: int = 10  # one workload in so many has no pod in one zone; 0 for none
    rules: tuple = ("hard", "soft", "apart", "preferring", "stateful", "free", "hard")
    replicas: int = 20
    workloads_per_namespace: int = 25
    giant: bool = False  # the first workload has as many replicas as there are nodes
    own_specs: bool = False
    full: bool = False  # no node has room, and each zone is the missing one in turn
    fragmented: bool = False  # every node has a few GPUs free, and Pending pods want more
    light: bool = False  # some nodes have few pods
    policy: str | None = None  # of its own


SHAPES = {
    "mixed": Shape("a tenth of the workloads drifted"),
    "quiet": Shape("nothing to do", drift_every=0),
    "one-namespace": Shape("mixed, all in one namespace", workloads_per_namespace=10**9),
    "one-workload": Shape("mixed, with a drifted workload of one replica a node", giant=True),
    "own-specs": Shape("mixed, and no two pods have the same spec", own_specs=True),
    "zone-returns": Shape(
        "a whole zone is empty", 1, ("hard", "soft", "apart", "preferring"), replicas=30
    ),
    "full": Shape("every workload drifted, and no room anywhere", drift_every=1, full=True),
    "fragmented": Shape(
        "GPUs are free in ones and twos, and a Pending pod to ten nodes wants 4 to 8",
        drift_every=0,
        fragmented=True,
        policy="room-policy.yaml",
    ),
    "packing": Shape(
        "a tenth of the nodes are light, and can be emptied",
        drift_every=0,
        light=True,
        policy="packing-policy.yaml",
    ),
}


def image_of(index: int) -> str:
    return f"registry.example.com/image-{index % 500}:1.0"


class Generator:
    """Calls `add(resource, key, bytes)` for every object of a cluster."""

    def __init__(self, shape: Shape, node_count: int, add):
        self.shape, self.add = shape, add
        self.nodes = {f"node-{i:04}": ZONES[i % len(ZONES)] for i in range(node_count)}
        self.next_node = {zone: itertools.cycle(self.turns_in(zone)) for zone in ZONES}
        self.pods_on = Counter()
        self.pod_count = 0

    def turns_in(self, zone: str) -> list[str]:
        """The zone's nodes, in the order in which they get pods."""
        names = [name for name, its in self.nodes.items() if its == zone]
        if not self.shape.light:
            return names
        others = [name for i, name in enumerate(names) if i % NODES_PER_LIGHT_NODE]
        return names + others * (PODS_PER_LIGHT_POD - 1)

    def run(self) -> None:
        wanted = len(self.nodes) * (PODS_PER_NODE - GPU_PODS_PER_NODE * self.shape.fragmented)
        for index in itertools.count():
            replicas = len(self.nodes) if self.shape.giant and not index else self.shape.replicas
            if self.pod_count + replicas > wanted:
                break
            self.add_workload(index, replicas)
        if self.shape.fragmented:
            self.add_gpu_workloads()
        gpus = GPUS_PER_NODE * self.shape.fragmented
        for index, (name, zone) in enumerate(self.nodes.items()):
            cpu = self.pods_on[name] * POD_CPU_MILLI if self.shape.full else NODE_CPU_MILLI
            images = [image_of(index * 7 + i) for i in range(IMAGES_PER_NODE)]
            self.add("nodes", name, m.node(name, zone, cpu, images, gpus))
            self.add("csinodes", name, m.csi_node(name))
        self.add("namespaces", "default", m.metadata("Namespace", "default"))

    def add_gpu_workloads(self) -> None:
        """Each Pending pod is a workload of its own, so that no answer serves for two."""
        dice = random.Random(1)
        places = {1: [], 2: [], 4: []}  # by the GPUs that a pod has
        for node in self.nodes:
            left = GPUS_PER_NODE - dice.randint(0, 3)
            while left:
                size = dice.choice([each for each in places if each <= left])
                places[size].append(node)
                left -= size
        self.add("namespaces", "gpu", m.metadata("Namespace", "gpu"))
        for size, nodes in places.items():
            dice.shuffle(nodes)
            for first in range(0, len(nodes), self.shape.replicas):
                some = nodes[first : first + self.shape.replicas]
                self.add_gpu_workload(f"serve-{size}-{first}", size, some)
        for index in range(len(self.nodes) // NODES_PER_PENDING_POD):
            self.add_gpu_workload(f"train-{index:03}", dice.choice((4, 4, 6, 8)), [None])

    def add_gpu_workload(self, app: str, gpus: int, nodes: list) -> None:
        """A pod whose node is None is Pending."""
        sizes = (image_of(gpus), POD_CPU_MILLI * gpus, POD_MEMORY_KIB * gpus)
        labels, spec = m.pairs(11, {"app": app}), m.pod_spec(*sizes, gpus)
        meta = m.metadata("ReplicaSet", app, "gpu", m.managed_fields(1500))
        self.add("replicasets", app, m.owner("ReplicaSet", meta, app, len(nodes), labels, spec))
        shared = labels + m.owned_by("ReplicaSet", app, "gpu") + m.managed_fields(2200)
        for ordinal, node in enumerate(nodes):
            self.pod_count += 1
            name, since = f"{app}-{ordinal}", m.LONG_AGO + self.pod_count
            status = m.pod_status(*sizes, since, gpus) if node else m.unschedulable_status(since)
            meta = m.metadata("Pod", name, "gpu", shared, created=since)
            self.add("pods", name, meta + m.message(2, spec, m.text(10, node or "")) + status)

    def zones_of(self, index: int) -> str:
        every = self.shape.drift_every
        if not every or index % every:
            turn = index % len(ZONES)
            return ZONES[turn:] + ZONES[:turn]
        return ZONES.replace(ZONES[index % len(ZONES)] if self.shape.full else ZONES[-1], "")

    def add_workload(self, index: int, replicas: int) -> None:
        app, rule = f"app-{index:04}", self.shape.rules[index % len(self.shape.rules)]
        group, place = divmod(index, self.shape.workloads_per_namespace)
        namespace = f"team-{group:03}"
        if place == 0:
            self.add("namespaces", namespace, m.metadata("Namespace", namespace))
        if index % 2 == 0:
            self.add("services", app, m.service(app, namespace))
        if index % 3 == 0:
            self.add("poddisruptionbudgets", app, m.budget(app, namespace, replicas))

        labels = m.pairs(11, {"app": app, "team": namespace, "pod-template-hash": "5d8f7c"})
        image, rules = image_of(index), RULES[rule](app)
        # A template without a memory request leaves each pod the one it has.
        template = m.pod_spec(image, POD_CPU_MILLI, 0 if self.shape.own_specs else POD_MEMORY_KIB)
        kind, name = ("StatefulSet", app) if rule == "stateful" else ("ReplicaSet", f"{app}-5d8f7c")
        owners = [(kind, name, b"")]
        if kind == "ReplicaSet":
            owners = [
                ("Deployment", app, b""),
                (kind, name, m.owned_by("Deployment", app, namespace)),
            ]
        for each_kind, each_name, parent in owners:
            meta = m.metadata(each_kind, each_name, namespace, parent, m.managed_fields(1500))
            body = m.owner(each_kind, meta, app, replicas, labels, template + rules)
            self.add(each_kind.lower() + "s", each_name, body)

        shared = labels + m.owned_by(kind, name, namespace) + m.managed_fields(2200)
        for ordinal, zone in zip(range(replicas), itertools.cycle(self.zones_of(index))):
            self.add_pod(f"{name}-{ordinal}", namespace, shared, image, rules, zone, rule)

    def add_pod(self, name, namespace, shared, image, rules, zone, rule) -> None:
        node = next(self.next_node[zone])
        self.pods_on[node] += 1
        self.pod_count += 1
        memory = POD_MEMORY_KIB + (self.pod_count if self.shape.own_specs else 0)
        started = m.LONG_AGO + self.pod_count
        volumes = m.token_volume(f"{self.pod_count:05x}")
        if rule == "stateful":
            claim, volume = m.claim_and_volume(f"data-{name}", namespace, zone)
            self.add("persistentvolumeclaims", name, claim)
            self.add("persistentvolumes", name, volume)
            volumes += m.claim_volume(f"data-{name}")
            shared += m.pairs(11, {"statefulset.kubernetes.io/pod-name": name})
        spec = m.pod_spec(image, POD_CPU_MILLI, memory)
        self.add(
            "pods",
            name,
            m.metadata("Pod", name, namespace, shared, created=started)
            + m.message(2, volumes, spec, m.text(10, node), rules)
            + m.pod_status(image, POD_CPU_MILLI, memory, started),
        )
