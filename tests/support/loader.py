"""Puts the objects of a snapshot into a live cluster, with every pod where the snapshot has it.

The scheduler would never produce a drifted cluster, so pods are created first, already bound and
without owners. The owners follow, and the real controllers adopt the pods as their own.
"""

from __future__ import annotations

import contextlib
from concurrent.futures import ThreadPoolExecutor

from . import objects
from .api import Refused
from .control_plane import ControlPlane
from .kubelet import Kubelet

_ADOPTERS = ("ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Job")
# Kinds in one stage are created side by side. Any other kind is in the second.
_STAGES = [
    ("Namespace", "PriorityClass"),
    (),
    ("Pod",),
    _ADOPTERS,
    ("Deployment",),
    ("PodDisruptionBudget", "ResourceQuota", "LimitRange"),
]
_OBSERVED = ("ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Deployment")


def _stage(item: dict) -> int:
    return next((number for number, kinds in enumerate(_STAGES) if item["kind"] in kinds), 1)


class Loader:
    def __init__(self, plane: ControlPlane, kubelet: Kubelet):
        self._plane, self._api, self._kubelet = plane, plane.api, kubelet

    def load(self, parts) -> None:
        items = objects.cluster(parts)
        with ThreadPoolExecutor(4) as pool:
            for number, kinds in enumerate(_STAGES):
                batch = [item for item in items if _stage(item) == number]
                if batch and kinds is _ADOPTERS:
                    self.await_controllers()
                list(pool.map(self._create, batch))
                list(pool.map(self._await_status, batch))

    def await_controllers(self) -> None:
        """Returns once the controllers know every pod, lest they create the ones they miss.

        A watch keeps its order, so that is when they have removed one more, surplus pod.
        """
        owner, pod = objects.replica_set(
            "marker", "-", replicas=0, namespace="kube-public", schedulerName="none"
        )
        self._create(pod)
        self._create(owner)
        self._plane.wait(lambda: not self._current(pod), "kube-controller-manager")
        self._api.delete("ReplicaSet", "marker", "kube-public")

    def _current(self, item: dict) -> dict | None:
        meta = item["metadata"]
        return self._api.get(item["kind"], meta["name"], meta.get("namespace"))

    def _patch(self, item: dict, change: dict, subresource: str = "") -> None:
        meta = item["metadata"]
        self._api.patch(item["kind"], meta["name"] + subresource, change, meta.get("namespace"))

    def _create(self, item: dict) -> None:
        kind, meta = item["kind"], item["metadata"]
        references = meta.pop("ownerReferences", [])
        if foreign := [each for each in references if each["kind"] not in objects.KINDS]:
            meta["ownerReferences"] = foreign
        if kind == "Pod":
            self._create_pod(item)
        elif kind == "StatefulSet":
            self._create_stateful_set(item)
        elif kind == "Namespace" and self._current(item):
            self._patch(item, {"metadata": {k: meta.get(k, {}) for k in ("labels", "annotations")}})
        elif not (kind == "PriorityClass" and self._current(item)):
            self._api.create({k: v for k, v in item.items() if k != "status" or kind == "Node"})

    def _create_pod(self, pod: dict) -> None:
        preset = pod["spec"].get("nodeName") and pod.get("status")
        if preset:
            self._kubelet.preset.add((pod["metadata"]["namespace"], pod["metadata"]["name"]))

        def admitted() -> bool:
            try:
                return bool(self._api.create(pod))
            except Refused as refusal:
                if "no PriorityClass" in str(refusal) and self._api.get(
                    "PriorityClass", pod["spec"]["priorityClassName"]
                ):
                    return False  # admission reads a cache, which trails a little
                raise

        self._plane.wait(admitted, "admission to know a new PriorityClass")
        if preset:
            self._patch(pod, {"status": pod["status"]}, "/status")

    def _create_stateful_set(self, item: dict) -> None:
        """Only the controller can name the revision, and it would replace pods of any other."""
        spec = item["spec"]
        self._api.create({**item, "spec": {**spec, "updateStrategy": {"type": "OnDelete"}}})
        revision = self._plane.wait(
            lambda: self._current(item)["status"].get("updateRevision"), "a StatefulSet's revision"
        )
        for index in range(spec["replicas"]):
            name, where = f"{item['metadata']['name']}-{index}", item["metadata"]["namespace"]
            label = {"metadata": {"labels": {"controller-revision-hash": revision}}}
            with contextlib.suppress(Refused):  # a replica that is still to be created
                self._api.patch("Pod", name, label, where)

        def updated() -> bool:
            status = self._current(item)["status"]
            return status.get("updatedReplicas", 0) == status["replicas"]

        self._plane.wait(updated, "a StatefulSet to see its pods as current")
        strategy = spec.get("updateStrategy", {"type": "RollingUpdate"})
        self._patch(item, {"spec": {"updateStrategy": strategy}})

    def _await_status(self, item: dict) -> None:
        def reconciled() -> bool:
            current = self._current(item)
            status = current.get("status", {})
            if item["kind"] == "ResourceQuota":
                return "used" in status
            if item["kind"] == "Job":
                return bool(status)
            return status.get("observedGeneration") == current["metadata"]["generation"]

        if item["kind"] in (*_OBSERVED, "Job", "PodDisruptionBudget", "ResourceQuota"):
            self._plane.wait(reconciled, f"the status of {item['kind']} {item['metadata']['name']}")
