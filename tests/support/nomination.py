"""Installs steering by nomination in the lab, and watches what its gate does."""

from __future__ import annotations

import time
from datetime import datetime, timedelta, timezone

from . import objects
from .api import url
from .control_plane import skip_before
from .installation import HOME, helm
from .lab import Lab

GATE = "respread/nomination"
MAP = "respread-nominations"
SERVED = "--api-versions=admissionregistration.k8s.io/v1beta1/MutatingAdmissionPolicy"
FLAGS = [f"--own-namespace={HOME}"]


def gates(pod: dict) -> list[str]:
    return [gate["name"] for gate in pod["spec"].get("schedulingGates", ())]


def deadline(seconds: float) -> str:
    return f"{datetime.now(timezone.utc) + timedelta(seconds=seconds):%Y-%m-%dT%H:%M:%SZ}"


def set_entry(lab: Lab, owner: str, value: str | None) -> None:
    lab.api.patch("ConfigMap", MAP, {"data": {owner: value}}, HOME)


def entries(lab: Lab) -> dict:
    return lab.api.get("ConfigMap", MAP, HOME).get("data", {})


def admitted(lab: Lab, owner: str | None, controller: bool = True, **options) -> dict:
    """A pod whose owner has that UID, as a dry run creates it."""
    reference = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "any", "uid": owner}
    owners = [{**reference, "controller": controller}] if owner else []
    pod = {**objects.pod("any", **options), "metadata": {"name": "any", "ownerReferences": owners}}
    return lab.api.request("POST", url("Pod") + "?dryRun=All", pod)


def await_policy(lab: Lab) -> None:
    def in_force() -> bool:
        set_entry(lab, "probe", deadline(10))
        return GATE in gates(admitted(lab, "probe"))

    lab.plane.wait(in_force, "the MutatingAdmissionPolicy to be in force", 30)
    set_entry(lab, "probe", None)


def install(lab: Lab, **rights: bool) -> None:
    """The chart's objects, with those rights besides. Load the cluster afterwards."""
    skip_before((1, 34), "MutatingAdmissionPolicy")
    lab.load(objects.namespace(HOME))
    values = {"rbac": {"nomination": True, **rights}}
    lab.kubectl(
        "apply", "-f", "-", stdin=helm("template", SERVED, "--no-hooks", values=values).stdout
    )
    await_policy(lab)


class GateWatch:
    """How the pods that were created at respread's gate fared, by their UIDs."""

    def __init__(self, lab: Lab):
        self._since, self.seconds, self.nominated, self.landed = {}, {}, {}, {}
        lab.listen(self._notice)

    def _notice(self, before: dict | None, pod: dict | None) -> None:
        uid = pod["metadata"]["uid"] if pod else None
        if pod and GATE in gates(pod):
            self._since.setdefault(uid, time.monotonic())
        elif uid in self._since:
            self.seconds.setdefault(uid, time.monotonic() - self._since[uid])
            self.nominated.setdefault(uid, pod["status"].get("nominatedNodeName"))
            self.landed[uid] = pod["spec"].get("nodeName")
