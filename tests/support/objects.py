"""Kubernetes objects as plain dicts, complete enough for a snapshot file and for `Lab.load`.

    zones(a=1, b=1, c=1), deployment("web", on="a1 a1 b1", spread=spread()), budget("web")

A workload's pods are labelled `app: NAME` and named NAME-0, NAME-1 and so on. Options in
snake_case are shorthands; one in camelCase sets that field of the object's spec.
"""

from __future__ import annotations

import copy
import json
import math
import uuid

ZONE = "topology.kubernetes.io/zone"
HOST = "kubernetes.io/hostname"
LONG_AGO = "2024-01-01T00:00:00Z"
DRIVER = "disk.csi.example.com"

# kind: (apiVersion, resource, namespaced), owners before what they own.
KINDS = {
    "HorizontalPodAutoscaler": ("autoscaling/v2", "horizontalpodautoscalers", True),
    "CronJob": ("batch/v1", "cronjobs", True),
    "Deployment": ("apps/v1", "deployments", True),
    "ReplicaSet": ("apps/v1", "replicasets", True),
    "ReplicationController": ("v1", "replicationcontrollers", True),
    "StatefulSet": ("apps/v1", "statefulsets", True),
    "DaemonSet": ("apps/v1", "daemonsets", True),
    "Job": ("batch/v1", "jobs", True),
    "ControllerRevision": ("apps/v1", "controllerrevisions", True),
    "PodDisruptionBudget": ("policy/v1", "poddisruptionbudgets", True),
    "ResourceQuota": ("v1", "resourcequotas", True),
    "Pod": ("v1", "pods", True),
    "LimitRange": ("v1", "limitranges", True),
    "Service": ("v1", "services", True),
    "EndpointSlice": ("discovery.k8s.io/v1", "endpointslices", True),
    "PersistentVolumeClaim": ("v1", "persistentvolumeclaims", True),
    "PersistentVolume": ("v1", "persistentvolumes", False),
    "StorageClass": ("storage.k8s.io/v1", "storageclasses", False),
    "CSINode": ("storage.k8s.io/v1", "csinodes", False),
    "CSIDriver": ("storage.k8s.io/v1", "csidrivers", False),
    "CSIStorageCapacity": ("storage.k8s.io/v1", "csistoragecapacities", True),
    "VolumeAttachment": ("storage.k8s.io/v1", "volumeattachments", False),
    "PriorityClass": ("scheduling.k8s.io/v1", "priorityclasses", False),
    "RuntimeClass": ("node.k8s.io/v1", "runtimeclasses", False),
    "Node": ("v1", "nodes", False),
    "ConfigMap": ("v1", "configmaps", True),
    "Secret": ("v1", "secrets", True),
    "ServiceAccount": ("v1", "serviceaccounts", True),
    "Lease": ("coordination.k8s.io/v1", "leases", True),
    "Role": ("rbac.authorization.k8s.io/v1", "roles", True),
    "RoleBinding": ("rbac.authorization.k8s.io/v1", "rolebindings", True),
    "ClusterRole": ("rbac.authorization.k8s.io/v1", "clusterroles", False),
    "ClusterRoleBinding": ("rbac.authorization.k8s.io/v1", "clusterrolebindings", False),
    "ValidatingWebhookConfiguration": (
        "admissionregistration.k8s.io/v1",
        "validatingwebhookconfigurations",
        False,
    ),
    "ValidatingAdmissionPolicyBinding": (
        "admissionregistration.k8s.io/v1",
        "validatingadmissionpolicybindings",
        False,
    ),
    "ValidatingAdmissionPolicy": (
        "admissionregistration.k8s.io/v1",
        "validatingadmissionpolicies",
        False,
    ),
    "MutatingAdmissionPolicyBinding": (
        "admissionregistration.k8s.io/v1beta1",
        "mutatingadmissionpolicybindings",
        False,
    ),
    "MutatingAdmissionPolicy": (
        "admissionregistration.k8s.io/v1beta1",
        "mutatingadmissionpolicies",
        False,
    ),
    "Event": ("v1", "events", True),
    "Namespace": ("v1", "namespaces", False),
}

SPREAD = "RemovePodsViolatingTopologySpreadConstraint"
_BALANCE = (SPREAD, "RemoveDuplicates", "LowNodeUtilization", "HighNodeUtilization")


def make(kind, name, namespace="default", labels=None, annotations=None, **fields) -> dict:
    """An object of any kind in KINDS. `fields` are its top-level ones, such as spec."""
    api_version, _, namespaced = KINDS[kind]
    metadata = {
        "name": name,
        "uid": str(uuid.uuid5(uuid.NAMESPACE_URL, f"{kind}/{namespace}/{name}")),
        "generation": 1,
        "creationTimestamp": LONG_AGO,
    }
    optional = {"namespace": namespaced and namespace, "labels": labels, "annotations": annotations}
    metadata.update({key: value for key, value in optional.items() if value})
    return copy.deepcopy({"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields})


def namespace(name, labels=None, annotations=None) -> dict:
    labels = {"kubernetes.io/metadata.name": name, **(labels or {})}
    return make("Namespace", name, labels=labels, annotations=annotations)


def priority_class(name, value, **fields) -> dict:
    return make("PriorityClass", name, value=value, **fields)


def condition(kind, holds, since=LONG_AGO) -> dict:
    """`holds` is True, False or "Unknown"."""
    return {"type": kind, "status": str(holds), "lastTransitionTime": since}


def taint(text) -> dict:
    """From kubectl's notation: "key=value:Effect", where value and effect may be left out."""
    pair, _, effect = text.partition(":")
    key, _, value = pair.partition("=")
    return {"key": key, "effect": effect or "NoSchedule", **({"value": value} if value else {})}


def node(
    name,
    zone=None,
    *,
    cpu="4",
    memory="16Gi",
    pods=110,
    resources=None,
    labels=None,
    annotations=None,
    taints=(),
    cordoned=False,
    ready=True,
    since=LONG_AGO,
) -> dict:
    """A cordoned or unready node also has the taint that the node controller would give it."""
    taints = [taint(each) if isinstance(each, str) else each for each in taints]
    spec = {"taints": taints}
    if cordoned:
        spec["unschedulable"] = True
        taints.append(taint("node.kubernetes.io/unschedulable"))
    if ready is not True:
        taints.append(taint(f"node.kubernetes.io/{'unreachable' if ready else 'not-ready'}"))
    room = {"cpu": str(cpu), "memory": memory, "pods": str(pods), **(resources or {})}
    status = {
        "capacity": room,
        "allocatable": room,
        "conditions": [condition("Ready", ready, since)],
    }
    labels = {HOST: name, **({ZONE: zone} if zone else {}), **(labels or {})}
    return make("Node", name, labels=labels, annotations=annotations, spec=spec, status=status)


def zones(options=None, /, **counts) -> list:
    """zones(a=2, b=1) is the nodes a1, a2 and b1. A leading dict holds options of `node`."""
    return [
        node(f"{zone}{number}", zone, **(options or {}))
        for zone, count in counts.items()
        for number in range(1, count + 1)
    ]


def selector(app) -> dict:
    return {"matchLabels": {"app": app}}


def spread(key=ZONE, skew=1, hard=True, **fields) -> dict:
    """A topology spread constraint. Without a labelSelector it selects its own workload."""
    when = "DoNotSchedule" if hard else "ScheduleAnyway"
    return {"topologyKey": key, "maxSkew": skew, "whenUnsatisfiable": when, **fields}


def _affinity(field, term, weight) -> dict:
    if weight is None:
        return {field: {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
    weighted = {"weight": weight, "podAffinityTerm": term}
    return {field: {"preferredDuringSchedulingIgnoredDuringExecution": [weighted]}}


def near(app, key=HOST, weight=None) -> dict:
    """Pod affinity for `affinity=`: required, or preferred if it has a weight. Join with |."""
    return _affinity("podAffinity", {"labelSelector": selector(app), "topologyKey": key}, weight)


def apart(app, key=HOST, weight=None) -> dict:
    """Pod anti-affinity, as `near`."""
    term = {"labelSelector": selector(app), "topologyKey": key}
    return _affinity("podAntiAffinity", term, weight)


def _node_term(key, values) -> dict:
    return {"matchExpressions": [{"key": key, "operator": "In", "values": list(values)}]}


def on_nodes(key, *values, weight=None) -> dict:
    """Node affinity, as `near`."""
    term = _node_term(key, values)
    if weight is None:
        rule = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}
    else:
        weighted = {"weight": weight, "preference": term}
        rule = {"preferredDuringSchedulingIgnoredDuringExecution": [weighted]}
    return {"nodeAffinity": rule}


def pod_status(spec, phase="Running", ready=True, restarts=0, since=LONG_AGO) -> dict:
    """What a kubelet reports for a pod that it has started."""
    ready = ready and phase == "Running"
    state = {
        "Pending": {"waiting": {"reason": "ContainerCreating"}},
        "Running": {"running": {"startedAt": since}},
        "Succeeded": {"terminated": {"exitCode": 0, "reason": "Completed", "finishedAt": since}},
        "Failed": {"terminated": {"exitCode": 1, "reason": "Error", "finishedAt": since}},
    }[phase]
    common = {"imageID": "", "ready": ready, "restartCount": restarts, "state": state}
    holds = {"PodScheduled": True, "Initialized": True, "ContainersReady": ready, "Ready": ready}
    return {
        "phase": phase,
        "startTime": since,
        "conditions": [condition(kind, value, since) for kind, value in holds.items()],
        "containerStatuses": [
            {"name": each["name"], "image": each["image"], **common} for each in spec["containers"]
        ],
    }


def pod(
    name,
    on=None,
    *,
    namespace="default",
    app=None,
    labels=None,
    annotations=None,
    cpu="100m",
    memory="128Mi",
    spread=(),
    priority=None,
    claims=(),
    phase="Running",
    ready=True,
    restarts=0,
    **fields,
) -> dict:
    """A pod without an owner, on the node `on` or else Pending. `spread` is one or a list."""
    app = app or name
    requests = {key: str(value) for key, value in (("cpu", cpu), ("memory", memory)) if value}
    spec = {
        "containers": [{"name": "main", "image": "app:1", "resources": {"requests": requests}}],
        "schedulerName": "default-scheduler",
        **fields,
    }
    if spread:
        spec["topologySpreadConstraints"] = [
            {"labelSelector": selector(app), **each}
            for each in ([spread] if isinstance(spread, dict) else spread)
        ]
    if priority is not None:
        spec.update({"priorityClassName": f"priority-{priority}", **spec, "priority": priority})
    for each in claims:
        mount = {"name": each, "persistentVolumeClaim": {"claimName": each}}
        spec["volumes"] = [*spec.get("volumes", []), mount]
    tried = {**condition("PodScheduled", False), "reason": "Unschedulable"}
    status = {"phase": "Pending", "conditions": [tried]}
    if on:
        spec["nodeName"] = on
        status = pod_status(spec, phase, ready, restarts)
    labels = {"app": app, **(labels or {})}
    return make("Pod", name, namespace, labels, annotations, spec=spec, status=status)


def is_ready(pod) -> bool:
    """Ready and not terminating."""
    if pod["metadata"].get("deletionTimestamp"):
        return False
    return ("Ready", "True") in (
        (each["type"], each["status"]) for each in pod["status"].get("conditions") or ()
    )


def own(owner, *dependents) -> None:
    reference = {key: owner[key] for key in ("apiVersion", "kind")}
    reference.update({key: owner["metadata"][key] for key in ("name", "uid")}, controller=True)
    for dependent in dependents:
        dependent["metadata"]["ownerReferences"] = [dict(reference)]


def _places(on) -> list:
    """Node names from "a1 a1 -", from a list or from {"a1": 2}. "-" and None mean Pending."""
    if isinstance(on, dict):
        on = [name for name, count in on.items() for _ in range(count)]
    return [None if name == "-" else name for name in (on.split() if isinstance(on, str) else on)]


def _workload(kind, name, on, replicas, options) -> list:
    """An owner that counts replicas, then its pods."""
    options = {"app": name, **options}
    pods = [pod(f"{name}-{i}", place, **options) for i, place in enumerate(_places(on))]
    model = pod(name, **options)
    model["spec"].pop("priority", None)
    metadata = {k: v for k, v in model["metadata"].items() if k in ("labels", "annotations")}
    spec = {
        "replicas": len(pods) if replicas is None else replicas,
        "selector": selector(options["app"]),
        "template": {"metadata": metadata, "spec": model["spec"]},
    }
    ready = sum(map(is_ready, pods))
    status = {"observedGeneration": 1, "replicas": len(pods)}
    status.update(readyReplicas=ready, availableReplicas=ready)
    where = model["metadata"]["namespace"]
    owner = make(kind, name, where, metadata["labels"], spec=spec, status=status)
    own(owner, *pods)
    return [owner, *pods]


def replica_set(name, on=(), *, replicas=None, **options) -> list:
    """A ReplicaSet, then a pod for each node in `on`. `options` are those of `pod`."""
    return _workload("ReplicaSet", name, on, replicas, options)


def replication_controller(name, on=(), *, replicas=None, **options) -> list:
    owner, *pods = _workload("ReplicationController", name, on, replicas, options)
    owner["spec"]["selector"] = owner["spec"]["selector"]["matchLabels"]
    return [owner, *pods]


def deployment(name, on=(), *, replicas=None, revision="5d8f7c", **options) -> list:
    """A Deployment, its ReplicaSet, then the pods, as `replica_set`."""
    top, *pods = _workload("Deployment", name, on, replicas, options)
    meta = top["metadata"]
    fields = {"spec": top["spec"], "status": top["status"]}
    middle = make("ReplicaSet", f"{name}-{revision}", meta["namespace"], meta["labels"], **fields)
    top["status"]["updatedReplicas"] = len(pods)
    middle["spec"]["selector"]["matchLabels"]["pod-template-hash"] = revision
    for each in (middle, middle["spec"]["template"], *pods):
        each["metadata"]["labels"]["pod-template-hash"] = revision
    own(top, middle)
    own(middle, *pods)
    return [top, middle, *pods]


def stateful_set(name, on=(), *, replicas=None, volumes=(), **options) -> list:
    """A StatefulSet and its pods. `volumes="a a b"` gives each pod a volume in that zone."""
    owner, *pods = _workload("StatefulSet", name, on, replicas, options)
    revision, where, storage = f"{name}-7b9c4d", owner["metadata"]["namespace"], []
    owner["spec"].update(serviceName=name, podManagementPolicy="Parallel")
    owner["status"].update(currentRevision=revision, updateRevision=revision)
    owner["status"].update(currentReplicas=len(pods), updatedReplicas=len(pods))
    for index, each in enumerate(pods):
        each["spec"].update(hostname=f"{name}-{index}", subdomain=name)
        each["metadata"]["labels"] |= {
            "controller-revision-hash": revision,
            "statefulset.kubernetes.io/pod-name": f"{name}-{index}",
            "apps.kubernetes.io/pod-index": str(index),
        }
    for index, zone in enumerate(_places(volumes)):
        storage += volume(f"data-{name}-{index}", zone, namespace=where)
        if index < len(pods):
            mount = {"name": "data", "persistentVolumeClaim": {"claimName": f"data-{name}-{index}"}}
            pods[index]["spec"].setdefault("volumes", []).insert(0, mount)
    if storage:
        wanted = {k: v for k, v in storage[0]["spec"].items() if k != "volumeName"}
        owner["spec"]["volumeClaimTemplates"] = [{"metadata": {"name": "data"}, "spec": wanted}]
    return [owner, *pods, *storage]


def daemon_set(name, on=(), **options) -> list:
    owner, *pods = _workload("DaemonSet", name, on, None, options)
    del owner["spec"]["replicas"]
    owner["spec"]["updateStrategy"] = {"type": "OnDelete"}
    owner["status"] = {"observedGeneration": 1, "desiredNumberScheduled": len(pods)}
    owner["status"]["updatedNumberScheduled"] = len(pods)
    return [owner, *pods]


def job(name, on=(), *, backoff_limit=6, **options) -> list:
    owner, *pods = _workload("Job", name, on, None, {"restartPolicy": "Never", **options})
    count = owner["spec"].pop("replicas")
    owner["spec"].update(parallelism=count, completions=count, backoffLimit=backoff_limit)
    owner["spec"]["manualSelector"] = True
    owner["status"] = {"active": sum(each["status"]["phase"] == "Running" for each in pods)}
    return [owner, *pods]


def volume(name, zone=None, *, namespace="default", mode="ReadWriteOnce", key=ZONE) -> list:
    """A claim, then the volume it is bound to, which only nodes of `zone` can reach."""
    size, volume_name = {"storage": "1Gi"}, f"pv-{namespace}-{name}"
    both = {"accessModes": [mode], "storageClassName": ""}
    wanted = {**both, "resources": {"requests": size}, "volumeName": volume_name}
    offered = {**both, "capacity": size, "claimRef": {"namespace": namespace, "name": name}}
    offered["csi"] = {"driver": DRIVER, "volumeHandle": volume_name}
    if zone:
        offered["nodeAffinity"] = {"required": {"nodeSelectorTerms": [_node_term(key, [zone])]}}
    done, bound = {"pv.kubernetes.io/bind-completed": "yes"}, {"phase": "Bound"}
    return [
        make("PersistentVolumeClaim", name, namespace, None, done, spec=wanted, status=bound),
        make("PersistentVolume", volume_name, spec=offered, status=bound),
    ]


def budget(app, *, name=None, namespace="default", min_available=None, max_unavailable=1) -> dict:
    """A PodDisruptionBudget. `cluster` works out its status, unless you set one."""
    spec = {"maxUnavailable": max_unavailable}
    if min_available is not None:
        spec = {"minAvailable": min_available}
    spec["selector"] = selector(app)
    return make("PodDisruptionBudget", name or app, namespace, spec=spec)


def service(app, namespace="default") -> dict:
    spec = {"selector": {"app": app}, "clusterIP": "None", "ports": [{"port": 80}]}
    return make("Service", app, namespace, spec=spec)


def _budget_status(budget, pods) -> dict:
    spec, where = budget["spec"], budget["metadata"]["namespace"]
    wanted = spec["selector"].get("matchLabels", {}).items()
    selected = [
        each
        for each in pods
        if each["metadata"]["namespace"] == where
        and wanted <= each["metadata"].get("labels", {}).items()
    ]
    amount = spec.get("minAvailable", spec.get("maxUnavailable"))
    if isinstance(amount, str):
        amount = math.ceil(int(amount.rstrip("%")) * len(selected) / 100)
    desired = amount if "minAvailable" in spec else max(0, len(selected) - amount)
    healthy = sum(map(is_ready, selected))
    return {
        "observedGeneration": 1,
        "expectedPods": len(selected),
        "currentHealthy": healthy,
        "desiredHealthy": desired,
        "disruptionsAllowed": max(0, healthy - desired),
    }


def _flatten(parts):
    for part in parts:
        if isinstance(part, dict):
            yield part
        else:
            yield from _flatten(part)


def cluster(*parts) -> list:
    """One flat list, with the namespaces, priority classes and budget statuses that it implies."""
    items = copy.deepcopy(list(_flatten(parts)))
    present = {(each["kind"], each["metadata"]["name"]) for each in items}
    pods = [each for each in items if each["kind"] == "Pod"]
    implied = {}
    for each in items:
        if where := each["metadata"].get("namespace"):
            implied["Namespace", where] = namespace(where)
        spec = each.get("spec", {})
        name = spec.get("template", each).get("spec", {}).get("priorityClassName", "")
        if name.startswith("priority-"):
            implied["PriorityClass", name] = priority_class(name, int(name.partition("-")[2]))
        if each["kind"] == "PodDisruptionBudget" and "status" not in each:
            each["status"] = _budget_status(each, pods)
    return [each for key, each in implied.items() if key not in present] + items


def policy(*strategies, evictor=None, **fields) -> dict:
    """policy(SPREAD, PodLifeTime={...}, evictor={...}, respread={...}, maxNoOfPodsToEvictTotal=1)

    A keyword with a capital is a strategy and its args; any other is a top-level key.
    """
    args = {name: {} for name in strategies}
    args |= {name: fields.pop(name) for name in list(fields) if name[0].isupper()}
    plugins = {}
    for name in args:
        point = "balance" if name in _BALANCE else "deschedule"
        plugins.setdefault(point, {"enabled": []})["enabled"].append(name)
    args["DefaultEvictor"] = evictor or {}
    config = [{"name": name, "args": value} for name, value in args.items()]
    profiles = [{"name": "default", "pluginConfig": config, "plugins": plugins}]
    head = {"apiVersion": "descheduler/v1alpha2", "kind": "DeschedulerPolicy"}
    return {**head, "profiles": profiles, **fields}


def tenant_policy(namespace, settings) -> dict:
    """A team's own ConfigMap, for a policy given as text or as a dict."""
    text = settings if isinstance(settings, str) else json.dumps(settings)
    return make("ConfigMap", "respread-policy", namespace, data={"policy.yaml": text})


def hurried(settings):
    """A policy that does not wait for minReadyTime, unless it says otherwise or is a file."""
    if not isinstance(settings, dict):
        return settings
    return {**settings, "respread": {"minReadyTime": "0s", **settings.get("respread", {})}}
