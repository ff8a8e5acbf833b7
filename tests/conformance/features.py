"""Random pod specs. Each feature adds one thing that the scheduler looks at to a pod."""

from __future__ import annotations

from random import Random
from typing import Any, Callable

Object = dict[str, Any]

HOST = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
REGION = "topology.kubernetes.io/region"
BETA_ZONE = "failure-domain.beta.kubernetes.io/zone"
BETA_REGION = "failure-domain.beta.kubernetes.io/region"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
GPU = "example.com/gpu"

NAMESPACES = ["default", "red", "blue"]
ZONES = ["a", "b", "c", "d"]
NODE_LABELS = {"rack": ["r1", "r2", "r3", ""], "disk": ["ssd", "hdd"], "gen": ["1", "2", "10", "x"]}
POD_LABELS = {"app": ["web", "db", "cache"], "tier": ["front", "back"], "rev": ["1", "2"]}
NAMESPACE_LABELS = {"team": ["x", "y"], "env": ["prod", "test"]}
TAINT_KEYS = ["dedicated", "spot", "slow"]
EFFECTS = ["NoSchedule", "NoExecute", "PreferNoSchedule", "PreferNoSchedule"]
# As a node lists them, and as a pod may name them.
NODE_IMAGES = ["app:latest", "app:2", "host:5000/db:latest", "big@sha256:0f", "tiny:1"]
POD_IMAGES = [*NODE_IMAGES, "app", "host:5000/db", "absent:1"]


def some(rng: Random, make: Callable[[], Any], most: int = 2) -> list[Any]:
    """Between one and `most` things, fewer being likelier."""
    return [make() for _ in range(min(rng.randint(1, most), rng.randint(1, most + 1)))]


def subset(rng: Random, items: list[Any]) -> list[Any]:
    return rng.sample(items, rng.randint(1, max(1, len(items) - 1)))


def labels(rng: Random, vocabulary: dict[str, list[str]], share: float) -> dict[str, str]:
    return {key: rng.choice(values) for key, values in vocabulary.items() if rng.random() < share}


def requirement(rng: Random, vocabulary: dict[str, list[str]]) -> Object:
    key = rng.choice(list(vocabulary))
    operator = rng.choice(["In", "In", "In", "NotIn", "Exists", "DoesNotExist"])
    values = subset(rng, vocabulary[key]) if operator.endswith("In") else []
    return {"key": key, "operator": operator, "values": values}


def selector(rng: Random, vocabulary: dict[str, list[str]]) -> Object:
    roll = rng.random()
    if roll < 0.06:
        return {}
    if roll < 0.7:
        key = next(iter(vocabulary))
        return {"matchLabels": {key: rng.choice(vocabulary[key])}}
    return {"matchExpressions": some(rng, lambda: requirement(rng, vocabulary))}


def node_term(rng: Random, nodes: list[str]) -> Object:
    def expression() -> Object:
        if rng.random() < 0.2:
            operand = rng.choice(["1", "2", "9", "x"])
            return {"key": "gen", "operator": rng.choice(["Gt", "Lt"]), "values": [operand]}
        return requirement(rng, {**NODE_LABELS, ZONE: ZONES})

    roll = rng.random()
    term = {"matchExpressions": some(rng, expression)} if roll < 0.85 else {}
    if 0.75 < roll < 0.97:
        operator = rng.choice(["In", "NotIn"])
        term["matchFields"] = [
            {"key": "metadata.name", "operator": operator, "values": [rng.choice(nodes)]}
        ]
    return term


def preferred_node_terms(rng: Random, nodes: list[str]) -> list[Object]:
    def term() -> Object:
        # A preference that cannot be parsed is an error to the scheduler, not a verdict.
        while True:
            preference = node_term(rng, nodes)
            expressions = preference.get("matchExpressions", [])
            if not any(e["operator"] in ("Gt", "Lt") and e["values"] == ["x"] for e in expressions):
                return {"weight": rng.randint(1, 100), "preference": preference}

    return some(rng, term, 3)


def requests(rng: Random, scale: int = 1) -> dict[str, str]:
    choices = {
        "cpu": [f"{rng.randint(1, 900) * scale}m", f"{250 * scale}m", f"{scale}", "0"],
        "memory": [f"{rng.randint(1, 2000) * scale}Mi", f"{rng.randint(1, 10**9) * scale}", "0"],
    }
    return labels(rng, choices, 0.85)


def container(rng: Random, name: str) -> Object:
    return {"name": name, "image": "pause", "resources": {"requests": requests(rng)}}


class Draft:
    """A pod being made up, for a cluster with these nodes."""

    def __init__(self, rng: Random, name: str, nodes: list[str]) -> None:
        self.rng, self.nodes = rng, nodes
        self.labels = {**labels(rng, POD_LABELS, 0.7), "app": rng.choice(POD_LABELS["app"])}
        self.metadata: Object = {"name": name, "namespace": "default", "labels": self.labels}
        self.spec: Object = {"containers": [container(rng, "main")]}

    def pod(self) -> Object:
        return {"apiVersion": "v1", "kind": "Pod", "metadata": self.metadata, "spec": self.spec}

    def containers(self) -> list[Object]:
        return [*self.spec["containers"], *self.spec.get("initContainers", [])]

    def affinity(self, kind: str) -> Object:
        return self.spec.setdefault("affinity", {}).setdefault(kind, {})

    def namespaces(self) -> None:
        self.metadata["namespace"] = self.rng.choice(NAMESPACES)

    def cordons(self) -> None:
        if self.rng.random() < 0.4:
            toleration = {"key": "node.kubernetes.io/unschedulable", "operator": "Exists"}
            self.spec.setdefault("tolerations", []).append(toleration)

    def taints(self) -> None:
        def toleration() -> Object:
            key = self.rng.choice([*TAINT_KEYS, *TAINT_KEYS, ""])
            operator = self.rng.choice(["Exists", "Equal", ""]) if key else "Exists"
            value = "" if operator == "Exists" else self.rng.choice(["", "yes"])
            effect = self.rng.choice([*EFFECTS, "", ""])
            return {"key": key, "operator": operator, "value": value, "effect": effect}

        self.spec.setdefault("tolerations", []).extend(some(self.rng, toleration, 3))

    def node_selector(self) -> None:
        self.spec["nodeSelector"] = labels(self.rng, {**NODE_LABELS, ZONE: ZONES[:2]}, 0.25)

    def node_affinity(self) -> None:
        terms = some(self.rng, lambda: node_term(self.rng, self.nodes), 3)
        self.affinity("nodeAffinity")[REQUIRED] = {"nodeSelectorTerms": terms}

    def preferred_nodes(self) -> None:
        self.affinity("nodeAffinity")[PREFERRED] = preferred_node_terms(self.rng, self.nodes)

    def large_requests(self) -> None:
        self.spec["containers"][0]["resources"]["requests"] = requests(self.rng, 3)

    def sidecars(self) -> None:
        self.spec["containers"] += [container(self.rng, "second")] * self.rng.randint(0, 1)
        self.spec["initContainers"] = [
            {**container(self.rng, f"init{i}"), "restartPolicy": self.rng.choice(["Always", None])}
            for i in range(self.rng.randint(1, 3))
        ]

    def limits_only(self) -> None:
        self.rng.choice(self.containers())["resources"] = {"limits": requests(self.rng)}

    def other_resources(self) -> None:
        resources = self.rng.choice(self.containers())["resources"]
        choices = {GPU: ["0", "1", "2"], "hugepages-2Mi": ["64Mi"], "ephemeral-storage": ["3Gi"]}
        wanted = labels(self.rng, choices, 0.4)
        if self.spec.get("resources") or not any(resources.values()):
            wanted.pop("hugepages-2Mi", None)  # they need cpu or memory beside them
        resources.setdefault("requests", {}).update(wanted)
        resources.setdefault("limits", {}).update(wanted)

    def pod_resources(self) -> None:
        """The pod's own figures must cover its containers', so those become small."""
        for each in self.containers():
            small = labels(self.rng, {"cpu": ["50m", "0"], "memory": ["32Mi"]}, 0.4)
            each["resources"] = {"requests": small}
        wanted = labels(self.rng, {"cpu": ["300m", "1500m"], "memory": ["256Mi", "3Gi"]}, 0.7)
        self.spec["resources"] = {self.rng.choice(["requests", "requests", "limits"]): wanted}

    def overhead(self) -> None:
        self.spec["runtimeClassName"] = "sandbox"

    def ports(self) -> None:
        port = self.rng.choice([80, 443])
        self.spec["hostNetwork"] = self.rng.random() < 0.15
        self.rng.choice(self.containers())["ports"] = [
            {
                "containerPort": port,
                "hostPort": self.rng.choice([port, port, 0]),
                "protocol": self.rng.choice(["TCP", "TCP", "UDP", None]),
                "hostIP": self.rng.choice(["", "", "0.0.0.0", "127.0.0.1", "127.0.0.2", "::"]),
            }
        ]

    def images(self) -> None:
        for each in self.containers():
            each["image"] = self.rng.choice(POD_IMAGES)

    def _selecting(self, *label_keys: str) -> Object:
        """A labelSelector, often for the pod's own app, and perhaps keys to merge into it."""
        roll = self.rng.random()
        if roll < 0.04:
            return {}
        own = {"matchLabels": {"app": self.labels["app"]}}
        chosen = own if roll < 0.5 else selector(self.rng, POD_LABELS)
        fields: Object = {"labelSelector": chosen}
        used = {e["key"] for e in chosen.get("matchExpressions", [])}
        if self.rng.random() < 0.3 and "rev" not in used:
            fields[self.rng.choice(label_keys)] = ["rev"]
        return fields

    def _spread(self, when: str) -> None:
        for key in dict.fromkeys(some(self.rng, self._topology_key)):
            constraint = {
                "topologyKey": key,
                "whenUnsatisfiable": when,
                "maxSkew": self.rng.choice([1, 1, 1, 2, 4]),
                "nodeAffinityPolicy": self.rng.choice([None, "Honor", "Ignore"]),
                "nodeTaintsPolicy": self.rng.choice([None, "Honor", "Ignore"]),
                **self._selecting("matchLabelKeys"),
            }
            if when == "DoNotSchedule" and self.rng.random() < 0.2:
                constraint["minDomains"] = self.rng.randint(1, 5)
            self.spec.setdefault("topologySpreadConstraints", []).append(constraint)

    def hard_spread(self) -> None:
        self._spread("DoNotSchedule")

    def soft_spread(self) -> None:
        self._spread("ScheduleAnyway")

    def _topology_key(self) -> str:
        return self.rng.choice([HOST, HOST, ZONE, ZONE, "rack"])

    def _pod_term(self) -> Object:
        term = {"topologyKey": self._topology_key()}
        term |= self._selecting("matchLabelKeys", "mismatchLabelKeys")
        if self.rng.random() < 0.2:
            term["namespaces"] = subset(self.rng, NAMESPACES)
        if self.rng.random() < 0.25:
            term["namespaceSelector"] = selector(self.rng, NAMESPACE_LABELS)
        return term

    def pod_affinity(self) -> None:
        self.affinity("podAffinity")[REQUIRED] = some(self.rng, self._pod_term)

    def pod_anti_affinity(self) -> None:
        if self.rng.random() < 0.5:  # more of it would close every node
            self.affinity("podAntiAffinity")[REQUIRED] = some(self.rng, self._pod_term)

    def preferred_pods(self) -> None:
        for kind in subset(self.rng, ["podAffinity", "podAntiAffinity", "podAffinity"]):
            self.affinity(kind)[PREFERRED] = some(
                self.rng,
                lambda: {"weight": self.rng.randint(1, 100), "podAffinityTerm": self._pod_term()},
            )

    def priorities(self) -> None:
        self.spec["priorityClassName"] = self.rng.choice(["p-5", "p10", "p100", "p1000", "polite"])


# In the order in which they must be applied.
POD_FEATURES = [
    "namespaces",
    "cordons",
    "taints",
    "node_selector",
    "node_affinity",
    "preferred_nodes",
    "large_requests",
    "sidecars",
    "limits_only",
    "pod_resources",
    "other_resources",
    "overhead",
    "ports",
    "images",
    "hard_spread",
    "soft_spread",
    "pod_affinity",
    "pod_anti_affinity",
    "preferred_pods",
    "priorities",
]
