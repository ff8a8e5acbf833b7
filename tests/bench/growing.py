"""Snapshots on which the work for each move, or each held pod, could grow with the cluster."""

from __future__ import annotations

import json
from pathlib import Path

import measure
import messages as m
from measure import Cost

SHAPES = {
    "shared-selector": "all workloads spread over one label, and a tenth of them miss a zone",
    "half-empty": "LowNodeUtilization, after the cluster has doubled",
}
PODS_PER_NODE = 12
REPLICAS = 6
SINCE = "2024-01-01T00:00:00Z"
READY = [{"type": "Ready", "status": "True", "lastTransitionTime": SINCE}]
ONE_CONSTRAINT = {
    "maxSkew": 1,
    "topologyKey": m.ZONE,
    "whenUnsatisfiable": "DoNotSchedule",
    "labelSelector": {"matchLabels": {"team": "shop"}},
}
STRATEGIES = {
    "shared-selector": {"name": "RemovePodsViolatingTopologySpreadConstraint"},
    "half-empty": {
        "name": "LowNodeUtilization",
        "args": {"thresholds": {"cpu": 25}, "targetThresholds": {"cpu": 60}},
    },
}


def node(index: int) -> dict:
    name = f"node-{index:04}"
    return {
        "kind": "Node",
        "metadata": {"name": name, "labels": {m.HOST: name, m.ZONE: "abc"[index % 3]}},
        "status": {
            "allocatable": {"cpu": "8", "memory": "32Gi", "pods": "110"},
            "conditions": READY,
        },
    }


def pod(shape: str, index: int, node_count: int) -> dict:
    workload = index // REPLICAS
    app = f"app-{workload}"
    spec: dict = {"containers": [{"name": "main", "resources": {"requests": {"cpu": "250m"}}}]}
    place = index % (node_count // 2)
    if shape == "shared-selector":
        spec["topologySpreadConstraints"] = [ONE_CONSTRAINT]
        place = index % node_count
        if workload % 10 == 0 and place % 3 == 2:
            place -= 1 + index % 2
    owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": app, "controller": True}
    labels = {"app": app, "team": "shop"}
    return {
        "kind": "Pod",
        "metadata": {"name": f"{app}-{index}", "labels": labels, "ownerReferences": [owner]},
        "spec": {**spec, "nodeName": f"node-{place:04}"},
        "status": {"phase": "Running", "startTime": SINCE, "conditions": READY},
    }


def dry_run(shape: str, node_count: int, folder: Path) -> Cost:
    objects = [node(index) for index in range(node_count)]
    objects += [pod(shape, index, node_count) for index in range(node_count * PODS_PER_NODE)]
    strategy = STRATEGIES[shape]
    profile = {
        "name": shape,
        "pluginConfig": [strategy],
        "plugins": {"balance": {"enabled": [strategy["name"]]}},
    }
    policy = {"apiVersion": "descheduler/v1alpha2", "kind": "DeschedulerPolicy"}
    (folder / "cluster.json").write_text(json.dumps(objects))
    (folder / "policy.json").write_text(json.dumps({**policy, "profiles": [profile]}))
    return measure.dry_run(
        folder, "--snapshot", folder / "cluster.json", policy=str(folder / "policy.json")
    )
