"""A seed becomes a cluster, a scheduler configuration, and pods to place there."""

from __future__ import annotations

from random import Random

from . import features as f
from .features import Draft, Object, labels, some, subset
from .volumes import VOLUME_FEATURES, Storage, make

CLUSTER_FEATURES = [
    "default_spread",
    "terminating",
    "resized",
    "nominated",
    "configured",
    "steered",
]
FEATURES = [*f.POD_FEATURES, *VOLUME_FEATURES, *CLUSTER_FEATURES]
# What a feature needs beside it to have any effect.
COMPANIONS = {
    "namespaces": ["hard_spread", "pod_affinity", "pod_anti_affinity", "preferred_pods"],
    "terminating": ["hard_spread", "soft_spread", "pod_anti_affinity"],
    "nominated": ["large_requests", "hard_spread", "pod_affinity", "pod_anti_affinity", "ports"],
    "steered": ["taints", "preferred_nodes", "soft_spread", "preferred_pods"],
    "priorities": ["large_requests"],
    "attach_limits": ["bound_volumes", "zone_labels", "inline_disks"],
    "configured": ["default_spread", "other_resources", "preferred_pods", "pod_affinity"],
}
OWNER_KINDS = {"ReplicaSet": "apps/v1", "StatefulSet": "apps/v1", "ReplicationController": "v1"}
SCORES = [
    "TaintToleration",
    "NodeAffinity",
    "NodeResourcesFit",
    "NodeResourcesBalancedAllocation",
    "PodTopologySpread",
    "InterPodAffinity",
    "ImageLocality",
]


def fixtures() -> list[Object]:
    """What every cluster has. "polite" never preempts, and "untouchable" is never a victim."""
    classes = {"p-5": -5, "p10": 10, "p100": 100, "p1000": 1000, "polite": 50, "untouchable": 9999}
    return [
        make(
            "node.k8s.io/v1",
            "RuntimeClass",
            "sandbox",
            handler="sandbox",
            overhead={"podFixed": {"cpu": "130m", "memory": "120Mi"}},
        ),
        *(
            make(
                "scheduling.k8s.io/v1",
                "PriorityClass",
                name,
                value=value,
                preemptionPolicy="Never" if name.isalpha() else "PreemptLowerPriority",
            )
            for name, value in classes.items()
        ),
    ]


def binds_late(pod: Object, objects: list[Object]) -> bool:
    unbound = {
        each["metadata"]["name"]
        for each in objects
        if each["kind"] == "PersistentVolumeClaim" and "volumeName" not in each["spec"]
    }
    return any(
        "ephemeral" in volume or volume.get("persistentVolumeClaim", {}).get("claimName") in unbound
        for volume in pod["spec"].get("volumes", [])
    )


class Case:
    """Unless `only` names the features, the first seeds try one each, and the rest mix them."""

    def __init__(self, seed: int, placements: int, only: list[str] | None = None) -> None:
        self.seed = seed
        self.rng = rng = Random(seed)
        if only:
            self.features = set(only)
        elif seed < len(FEATURES):
            self.features = {FEATURES[seed], *COMPANIONS.get(FEATURES[seed], [])}
        else:
            self.features = set(rng.sample(FEATURES, rng.choice([4, 6, 8, 12, 20, len(FEATURES)])))
            if seed % 4 == 0:
                self.features |= {"priorities", "large_requests"}
        self.preempts = "priorities" in self.features
        # The more features there are, the fewer pods get each, or none would fit anywhere.
        self.share = min(0.8, 4 / len(self.features))
        count = rng.randint(30, 99) if rng.random() < 0.1 else rng.randint(4, 20)
        count = min(count, rng.randint(3, 8)) if self.preempts and seed % 3 else count
        self.nodes = [f"n{i}" for i in range(count)]
        self.image_sizes = {name: rng.randint(1, 2500) << 20 for name in f.NODE_IMAGES}

        self.namespaces = {name: labels(rng, f.NAMESPACE_LABELS, 0.7) for name in f.NAMESPACES}
        self.objects = [self._node(name) for name in self.nodes]
        self.storage = Storage(rng, self.features, self.nodes, self.objects)
        self.owners = self._add_owners() if "default_spread" in self.features else []
        self.config = self._configuration() if "configured" in self.features else None
        if self.preempts:
            self._add_budgets()

        self.ports: set[tuple] = set()
        self.residents = [
            self._resident(f"old{i}") for i in range(rng.randint(3, min(60, 3 * count)))
        ]
        self.terminating = [
            pod["metadata"]["name"]
            for pod in self.residents
            if "terminating" in self.features and rng.random() < 0.3
        ]
        self.nominees = []
        if "nominated" in self.features:
            self.nominees = [self._nominee(f"nominee{i}") for i in range(rng.randint(2, 5))]
        self.arrivals = [self._arrival(f"new{i}") for i in range(placements)]
        if "attach_limits" in self.features:
            self.storage.add_attachments()

    def _node(self, name: str) -> Object:
        rng = self.rng
        zone = rng.choice(f.ZONES[: 2 + self.seed % 3])
        region = "north" if zone < "c" else "south"
        current, beta = {f.ZONE: zone, f.REGION: region}, {f.BETA_ZONE: zone, f.BETA_REGION: region}
        place = rng.choice([current] * 7 + [{**current, **beta}, beta, {}])
        if rng.random() < 0.8:
            place = {**place, "topology.ebs.csi.aws.com/zone": zone}
        # A hostname label need be neither there nor unique.
        host = rng.choice([{f.HOST: name}] * 30 + [{f.HOST: self.nodes[0]}, {}])

        room = {
            "cpu": rng.choice(["2", "3920m", "4"] if self.preempts else ["3920m", "4", "8", "16"]),
            "memory": rng.choice(["7950124Ki", "8Gi", "16Gi", "64G"]),
            "pods": rng.choice(["6", "110", "110", "110"]),
        }
        if "other_resources" in self.features:
            others = {f.GPU: ["2", "8"], "hugepages-2Mi": ["256Mi"], "ephemeral-storage": ["20Gi"]}
            room |= labels(rng, others, 0.7)
        taints = {
            (rng.choice(f.TAINT_KEYS), rng.choice(f.EFFECTS)): rng.choice(["", "yes"])
            for _ in range(rng.choice([0, 0, 1, 1, 3]) if "taints" in self.features else 0)
        }
        if "steered" in self.features and rng.random() < 0.4:
            taints["respread/steering", "PreferNoSchedule"] = "conformance"
        images = [
            {"names": [image], "sizeBytes": size}
            for image, size in self.image_sizes.items()
            if "images" in self.features and rng.random() < 0.5
        ]
        spec = {
            "unschedulable": "cordons" in self.features and rng.random() < 0.25,
            "taints": [{"key": k, "effect": e, "value": v} for (k, e), v in taints.items()],
        }
        status = {"capacity": room, "allocatable": room, "images": images}
        node = make("v1", "Node", name, spec=spec, status=status)
        node["metadata"]["labels"] = {**host, **place, **labels(rng, f.NODE_LABELS, 0.85)}
        return node

    def _add_owners(self) -> list[Object]:
        rng, owners = self.rng, []
        for i in range(rng.randint(1, 4)):
            spec = {"selector": labels(rng, f.POD_LABELS, 0.4), "ports": [{"port": 80}]}
            namespace = rng.choice(["default", "default", "red"])
            self.objects.append(make("v1", "Service", f"service{i}", namespace, spec=spec))
        for kind, api_version in OWNER_KINDS.items():
            chosen = {**labels(rng, f.POD_LABELS, 0.3), "app": rng.choice(f.POD_LABELS["app"])}
            template = {
                "metadata": {"labels": chosen},
                "spec": {"containers": [{"name": "main", "image": "pause"}]},
            }
            selector = chosen if api_version == "v1" else {"matchLabels": chosen}
            spec = {"selector": selector, "template": template}
            owners.append(make(api_version, kind, kind.lower(), "default", spec=spec))
        self.objects += owners
        return owners

    def _add_budgets(self) -> None:
        for i in range(self.rng.randint(0, 3)):
            spec = {"selector": f.selector(self.rng, f.POD_LABELS), "minAvailable": 1}
            status = {"disruptionsAllowed": self.rng.randint(0, 2)}
            self.objects.append(
                make(
                    "policy/v1", "PodDisruptionBudget", f"b{i}", "default", spec=spec, status=status
                )
            )

    def _draft(self, name: str, without: tuple[str, ...] = ()) -> Draft:
        draft = Draft(self.rng, name, self.nodes)
        for feature in [*f.POD_FEATURES, *VOLUME_FEATURES]:
            share = (
                0.8 if self.preempts and feature in ("priorities", "large_requests") else self.share
            )
            if feature not in self.features or feature in without or self.rng.random() > share:
                continue
            if feature in VOLUME_FEATURES:
                getattr(self.storage, feature)(draft)
            else:
                getattr(draft, feature)()
        if self.owners and self.rng.random() < 0.6:
            owner = self.rng.choice(self.owners)
            draft.labels |= owner["spec"]["template"]["metadata"]["labels"]
            reference = {key: owner[key] for key in ("apiVersion", "kind")}
            reference["name"] = owner["metadata"]["name"]
            draft.metadata["ownerReferences"] = [
                {**reference, "controller": self.rng.random() < 0.9}
            ]
        return draft

    def _resident(self, name: str) -> Object:
        """Bound without regard to fit, as pods are after their cluster has changed."""
        draft = self._draft(name, without=("ephemeral_volumes", "broken_claims"))
        draft.spec["nodeName"] = node = self.rng.choice(self.nodes)
        for each in draft.containers():
            for port in each.get("ports", []):
                # A kubelet would refuse a second pod on the very same port.
                address = node, port["containerPort"], port["protocol"] or "TCP"
                address += (port["hostIP"] or "0.0.0.0",)
                if address in self.ports:
                    del each["ports"]
                self.ports.add(address)
        status: Object = {}
        if "terminating" in self.features and self.rng.random() < 0.15:
            status["phase"] = self.rng.choice(["Succeeded", "Failed"])
        if "resized" in self.features and self.rng.random() < 0.7:
            for kind in ("container", "initContainer"):
                status[f"{kind}Statuses"] = [
                    self._resized(each["name"]) for each in draft.spec.get(f"{kind}s", [])
                ]
            reason = self.rng.choice(["Infeasible", "Deferred"])
            status["conditions"] = [
                {"type": "PodResizePending", "status": "True", "reason": reason}
            ]
        return {**draft.pod(), "status": status}

    def _resized(self, name: str) -> Object:
        return {
            "name": name,
            "resources": self.rng.choice([{"requests": f.requests(self.rng)}] * 4 + [{}, None]),
            "allocatedResources": f.requests(self.rng),
        }

    def _nominee(self, name: str) -> Object:
        """A pod that waits for its nominated node for good: no node has the label it wants."""
        draft = self._draft(name, without=tuple(VOLUME_FEATURES))
        draft.spec["nodeSelector"] = {"never": "ready"}
        draft.spec["priorityClassName"] = self.rng.choice(["polite", "untouchable"])
        return {**draft.pod(), "status": {"nominatedNodeName": self.rng.choice(self.nodes)}}

    def _arrival(self, name: str) -> Object:
        pod = self._draft(name).pod()
        if self.config:
            pod["spec"]["schedulerName"] = self.rng.choice(self.config["profiles"])["schedulerName"]
        if binds_late(pod, self.objects):
            # Nothing provisions its volume, so it stays half bound, and could not be preempted.
            pod["spec"]["priorityClassName"] = "untouchable"
        if "nominated" in self.features and self.rng.random() < 0.1:
            pod["status"] = {"nominatedNodeName": self.rng.choice(self.nodes)}
        return pod

    def _configuration(self) -> Object:
        names = ["default-scheduler", "second", "third", "fourth"]
        return {
            "apiVersion": "kubescheduler.config.k8s.io/v1",
            "kind": "KubeSchedulerConfiguration",
            "profiles": [self._profile(name) for name in names],
        }

    def _profile(self, name: str) -> Object:
        rng = self.rng
        plugins: Object = {}
        if rng.random() < 0.6:
            weighted = [{"name": s, "weight": rng.randint(1, 9)} for s in rng.sample(SCORES, 3)]
            disabled = rng.choice([[], [{"name": rng.choice(SCORES)}], [{"name": "*"}]])
            plugins["score"] = {"enabled": weighted, "disabled": disabled}
        if rng.random() < 0.3:
            reweighted, dropped = rng.sample(SCORES, 2)
            plugins["multiPoint"] = {"enabled": [{"name": reweighted, "weight": rng.randint(1, 9)}]}
            if "score" not in plugins:
                plugins["multiPoint"]["disabled"] = [{"name": dropped}]
        if rng.random() < 0.2:
            dropped = rng.choice(["NodePorts", "TaintToleration", "NodeUnschedulable"])
            plugins["filter"] = {"disabled": [{"name": dropped}]}
        if rng.random() < 0.2:
            plugins["postFilter"] = {"disabled": [{"name": "DefaultPreemption"}]}
        configs = [
            {"name": n, "args": a} for n, a in self._arguments().items() if rng.random() < 0.6
        ]
        return {"schedulerName": name, "plugins": plugins, "pluginConfig": configs}

    def _arguments(self) -> Object:
        rng = self.rng
        resources = ["cpu", "memory", f.GPU, "ephemeral-storage", "hugepages-2Mi"]
        kind = rng.choice(["LeastAllocated", "MostAllocated", "RequestedToCapacityRatio"])
        strategy: Object = {
            "type": kind,
            "resources": [{"name": r, "weight": rng.randint(1, 5)} for r in subset(rng, resources)],
        }
        if kind == "RequestedToCapacityRatio":
            points = sorted(rng.sample(range(0, 101, 5), rng.randint(1, 4)))
            shape = [{"utilization": u, "score": rng.randint(0, 10)} for u in points]
            strategy["requestedToCapacityRatio"] = {"shape": shape}
        ignored = rng.choice(
            [{}, {}, {"ignoredResources": [f.GPU]}, {"ignoredResourceGroups": ["example.com"]}]
        )
        spread = [
            {
                "topologyKey": key,
                "maxSkew": rng.randint(1, 3),
                "whenUnsatisfiable": rng.choice(["DoNotSchedule", "ScheduleAnyway"]),
            }
            for key in rng.sample([f.HOST, f.ZONE, "rack"], rng.randint(0, 2))
        ]
        added: Object = {f.PREFERRED: f.preferred_node_terms(rng, self.nodes)}
        if rng.random() < 0.5:
            terms = some(rng, lambda: {"matchExpressions": [f.requirement(rng, f.NODE_LABELS)]})
            added[f.REQUIRED] = {"nodeSelectorTerms": terms}
        return {
            "NodeResourcesFit": {"scoringStrategy": strategy, **ignored},
            "NodeResourcesBalancedAllocation": {
                "resources": [{"name": r, "weight": 1} for r in subset(rng, resources)]
            },
            "PodTopologySpread": {"defaultingType": "List", "defaultConstraints": spread},
            "NodeAffinity": {"addedAffinity": added},
            "InterPodAffinity": {
                "hardPodAffinityWeight": rng.choice([0, 1, 40]),
                "ignorePreferredTermsOfExistingPods": rng.random() < 0.5,
            },
        }
