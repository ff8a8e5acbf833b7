"""Kubernetes objects as protobuf, padded with what real ones carry and respread skips."""

from __future__ import annotations

import functools
import hashlib
import uuid

ZONE = "topology.kubernetes.io/zone"
HOST = "kubernetes.io/hostname"
GPU = "nvidia.com/gpu"
DRIVER = "disk.csi.example.com"
LONG_AGO = 1704067200

# By resource: the API version and the kind.
KINDS = {
    "nodes": ("v1", "Node"),
    "pods": ("v1", "Pod"),
    "namespaces": ("v1", "Namespace"),
    "services": ("v1", "Service"),
    "replicationcontrollers": ("v1", "ReplicationController"),
    "resourcequotas": ("v1", "ResourceQuota"),
    "limitranges": ("v1", "LimitRange"),
    "persistentvolumeclaims": ("v1", "PersistentVolumeClaim"),
    "persistentvolumes": ("v1", "PersistentVolume"),
    "deployments": ("apps/v1", "Deployment"),
    "replicasets": ("apps/v1", "ReplicaSet"),
    "statefulsets": ("apps/v1", "StatefulSet"),
    "daemonsets": ("apps/v1", "DaemonSet"),
    "horizontalpodautoscalers": ("autoscaling/v2", "HorizontalPodAutoscaler"),
    "jobs": ("batch/v1", "Job"),
    "poddisruptionbudgets": ("policy/v1", "PodDisruptionBudget"),
    "priorityclasses": ("scheduling.k8s.io/v1", "PriorityClass"),
    "storageclasses": ("storage.k8s.io/v1", "StorageClass"),
    "csinodes": ("storage.k8s.io/v1", "CSINode"),
    "csidrivers": ("storage.k8s.io/v1", "CSIDriver"),
    "csistoragecapacities": ("storage.k8s.io/v1", "CSIStorageCapacity"),
    "volumeattachments": ("storage.k8s.io/v1", "VolumeAttachment"),
}


@functools.lru_cache(maxsize=8192)
def varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def number(field: int, value: int) -> bytes:
    return varint(field << 3) + varint(value)


def head(field: int, length: int) -> bytes:
    return varint(field << 3 | 2) + varint(length)


def message(field: int, *parts: bytes) -> bytes:
    body = b"".join(parts)
    return head(field, len(body)) + body


def text(field: int, value: str) -> bytes:
    return message(field, value.encode())


def time(field: int, seconds: int) -> bytes:
    return message(field, number(1, seconds))


def pairs(field: int, entries: dict) -> bytes:
    return b"".join(message(field, text(1, k), text(2, v)) for k, v in sorted(entries.items()))


def amounts(field: int, **entries: str) -> bytes:
    items = sorted(entries.items())
    return b"".join(message(field, text(1, k), message(2, text(1, v))) for k, v in items)


def envelope(version: str, kind: str, length: int) -> bytes:
    """What comes before an object, or a list, of that length."""
    return b"k8s\0" + message(1, text(1, version), text(2, kind)) + head(2, length)


def uid(*names: str) -> str:
    return str(uuid.UUID(bytes=hashlib.blake2b("/".join(names).encode(), digest_size=16).digest()))


@functools.cache
def managed_fields(size: int) -> bytes:
    fields = text(1, '{"f:spec":{' + '"f:field":{},' * (size // 13) + '".":{}}}')
    return message(17, text(1, "manager"), text(2, "Update"), time(4, LONG_AGO), message(7, fields))


def metadata(kind: str, name: str, namespace: str = "", *more: bytes, created=LONG_AGO) -> bytes:
    identity = text(1, name) + text(3, namespace) + text(5, uid(kind, namespace, name))
    return message(1, identity, text(6, "1"), number(7, 1), time(8, created), *more)


def owned_by(kind: str, name: str, namespace: str) -> bytes:
    identity = text(1, kind) + text(3, name) + text(4, uid(kind, namespace, name))
    return message(13, identity, text(5, "apps/v1"), number(6, 1))


def selector(field: int, app: str) -> bytes:
    return message(field, pairs(1, {"app": app}))


def node_term(field: int, key: str, value: str) -> bytes:
    return message(field, message(1, text(1, key), text(2, "In"), text(3, value)))


def condition(field: int, kind: str, status: str, since: int) -> bytes:
    return message(field, text(1, kind), text(2, status), message(3), time(4, since), text(5, ""))


def _gpus(count: int) -> dict:
    return {GPU: str(count)} if count else {}


def node(name: str, zone: str, cpu_milli: int, images: list, gpus: int = 0) -> bytes:
    labels = {HOST: name, ZONE: zone, "topology.kubernetes.io/region": "one"}
    labels.update({"kubernetes.io/arch": "amd64", "kubernetes.io/os": "linux", "pool": "general"})
    room = {"cpu": f"{cpu_milli}m", "memory": "64Gi", "pods": "110"} | _gpus(gpus)
    pressures = ("MemoryPressure", "DiskPressure", "PIDPressure")
    status = [amounts(1, **room), amounts(2, **room)]
    status += [condition(4, kind, "False", LONG_AGO) for kind in pressures]
    status += [condition(4, "Ready", "True", LONG_AGO)]
    for image in images:
        digest = f"{image.partition(':')[0]}@sha256:{hashlib.sha256(image.encode()).hexdigest()}"
        status.append(message(8, text(1, digest), text(1, image), number(2, 90_000_000)))
    meta = metadata("Node", name, "", pairs(11, labels), managed_fields(1500))
    return meta + message(2, text(1, "10.0.0.0/24")) + message(3, *status)


def spread(app: str, hard: bool) -> bytes:
    action = "DoNotSchedule" if hard else "ScheduleAnyway"
    return message(33, number(1, 1), text(2, ZONE), text(3, action), selector(4, app))


def hosts_apart(app: str) -> bytes:
    return message(18, message(3, message(1, selector(1, app), text(3, HOST))))


def preferences(app: str) -> bytes:
    """For a pool of nodes, and for hosts apart."""
    nodes = message(1, message(2, number(1, 10), node_term(2, "pool", "general")))
    apart = message(3, message(2, number(1, 100), message(2, selector(1, app), text(3, HOST))))
    return message(18, nodes, apart)


_ENV = b"".join(message(7, text(1, f"SETTING_{i}"), text(2, "a value" * 3)) for i in range(10))
_PROBE = message(1, message(2, text(1, "/healthz"), message(2, number(2, 8080)))) + number(4, 10)
_CONTAINER_REST = _ENV + message(10, _PROBE) + message(11, _PROBE) + text(13, "/dev/termination")
_PORT = message(6, text(1, "http"), number(2, 0), number(3, 8080), text(4, "TCP"))
_TOLERATIONS = b"".join(
    message(
        22,
        text(1, f"node.kubernetes.io/{key}"),
        text(2, "Exists"),
        text(4, "NoExecute"),
        number(5, 300),
    )
    for key in ("not-ready", "unreachable")
)
_SPEC_REST = (
    text(3, "Always") + number(4, 30) + text(6, "ClusterFirst") + text(8, "default")
    + text(19, "default-scheduler") + _TOLERATIONS + number(25, 0)
    + text(31, "PreemptLowerPriority")
)  # fmt: skip
_TOKEN = message(2, message(26, message(1, text(1, "token, ca.crt and namespace " * 4))))


@functools.lru_cache(maxsize=16)
def requests(field: int, cpu_milli: int, memory_kib: int, gpus: int = 0) -> bytes:
    """No memory is asked for if it is 0."""
    memory = {"memory": f"{memory_kib}Ki"} if memory_kib else {}
    return amounts(field, cpu=f"{cpu_milli}m", **memory, **_gpus(gpus))


def pod_spec(image: str, cpu_milli: int, memory_kib: int, gpus: int = 0) -> bytes:
    resources = message(8, requests(2, cpu_milli, memory_kib, gpus))
    container = message(2, text(1, "main"), text(2, image), _PORT, resources, _CONTAINER_REST)
    return container + _SPEC_REST


def token_volume(suffix: str) -> bytes:
    return message(1, text(1, f"kube-api-access-{suffix}"), _TOKEN)


def claim_volume(claim: str) -> bytes:
    return message(1, text(1, "data"), message(2, message(10, text(1, claim))))


def pod_status(image: str, cpu_milli: int, memory_kib: int, started: int, gpus: int = 0) -> bytes:
    sizes = (cpu_milli, memory_kib, gpus)
    kinds = ("PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled")
    conditions = (condition(2, kind, "True", started) for kind in kinds)
    container = message(
        8,
        text(1, "main") + message(2, message(2, time(1, started))) + number(4, 1) + number(5, 0),
        text(6, image) + text(7, "sha256:" + "0" * 64) + text(8, "containerd://" + "0" * 64),
        requests(10, *sizes) + message(11, requests(2, *sizes)),
    )
    addresses = text(5, "10.0.0.1") + text(6, "10.1.0.1")
    return message(3, text(1, "Running"), *conditions, addresses, time(7, started), container)


def unschedulable_status(since: int) -> bytes:
    tried = text(1, "PodScheduled") + text(2, "False") + time(4, since) + text(5, "Unschedulable")
    return message(3, text(1, "Pending"), message(2, tried))


def owner(kind: str, meta: bytes, app: str, replicas: int, labels: bytes, spec: bytes) -> bytes:
    template = message(3, message(1, labels), message(2, spec))
    parallel = text(6, "Parallel") if kind == "StatefulSet" else b""
    status = message(3, number(3 if kind == "ReplicaSet" else 1, 1))
    return meta + message(2, number(1, replicas), selector(2, app), template, parallel) + status


def service(app: str, namespace: str) -> bytes:
    return metadata("Service", app, namespace) + message(2, pairs(2, {"app": app}))


def budget(app: str, namespace: str, replicas: int) -> bytes:
    spec = message(2, selector(2, app), message(3, number(1, 0), number(2, 2)))
    counts = number(3, 2) + number(4, replicas) + number(5, replicas - 2) + number(6, replicas)
    return metadata("Budget", app, namespace) + spec + message(3, number(1, 1), counts)


def claim_and_volume(claim: str, namespace: str, zone: str) -> tuple:
    name = "pvc-" + uid("Claim", namespace, claim)
    mode, size = "ReadWriteOnce", {"storage": "10Gi"}
    bound = pairs(12, {"pv.kubernetes.io/bind-completed": "yes"})
    wanted = message(2, text(1, mode), message(2, amounts(2, **size)), text(3, name))
    source = message(2, message(22, text(1, DRIVER), text(2, name)))
    reference = message(4, text(2, namespace), text(3, claim), text(4, name[4:]))
    affinity = message(9, message(1, node_term(1, ZONE, zone)))
    offered = message(2, amounts(1, **size), source, text(3, mode), reference, affinity)
    status = message(3, text(1, "Bound"))
    return (
        metadata("Claim", claim, namespace, bound, managed_fields(600)) + wanted + status,
        metadata("Volume", name, "", managed_fields(600)) + offered + status,
    )


def csi_node(name: str) -> bytes:
    driver = message(1, text(1, DRIVER), text(2, name), message(4, number(1, 25)))
    return metadata("CSINode", name) + message(2, driver)
