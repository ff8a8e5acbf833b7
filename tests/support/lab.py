"""A cluster for tests: a real control plane, a stand-in kubelet and a recorder.

class Spread(LabTest):
    def test_zone_returns(self):
        web = deployment("web", {"a1": 3, "b1": 3}, spread=spread())
        self.lab.load(zones(a=1, b=1, c=1), web)
        self.lab.run(policy=policy(SPREAD))
        self.assertEqual(self.lab.counts("web"), {"a": 2, "b": 2, "c": 2})
"""

from __future__ import annotations

import atexit
import functools
import json
import subprocess
import time
from collections import Counter
from pathlib import Path

from . import objects, program
from .api import url
from .control_plane import ControlPlane, release
from .kubelet import Kubelet
from .loader import Loader
from .objects import KINDS, ZONE
from .pod_feed import PodFeed
from .recorder import Recorder
from .tools import execute, tool

POLICY_LAG = 1.5  # seconds; the API server reloads its admission policies once a second


def _swept_kinds() -> list[str]:
    absent = () if release() >= (1, 34) else ("MutatingAdmission",)
    return [kind for kind in KINDS if kind != "Namespace" and not kind.startswith(absent)]


class Lab:
    """`api` is an administrator's client, and `kubeconfig` is another's, for respread."""

    def __init__(self):
        self.plane = ControlPlane()
        self.api = self.plane.api
        self.kubeconfig = self.plane.kubeconfig({"token": self.plane.tokens["tester"]})
        self.plane.start_etcd()
        self.plane.start_api_server()
        self.plane.start_controllers()
        self._feed = PodFeed(self.api)
        self.kubelet = Kubelet(self.api, self._feed)
        self._loader = Loader(self.plane, self.kubelet)
        self.restart_scheduler()
        self._loader.await_controllers()
        self.record = Recorder(self.plane, self._feed)
        if release() >= (1, 34):
            self._keep_parameters_watched()
        self._own_listeners = len(self._feed.listeners)
        self._built_in = {
            (kind, item["metadata"]["name"])
            for kind in _swept_kinds()
            if kind not in ("Pod", "ReplicaSet", "Event")
            for item in self.api.list(kind)
        }

    def _keep_parameters_watched(self) -> None:
        """Once no bound policy takes a ConfigMap, the API server stops watching them for good."""
        rule = {"apiGroups": ["none.example.com"], "apiVersions": ["v1"], "resources": ["none"]}
        policy = {
            "paramKind": {"apiVersion": "v1", "kind": "ConfigMap"},
            "matchConstraints": {"resourceRules": [{**rule, "operations": ["CREATE"]}]},
            "reinvocationPolicy": "Never",
            "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{}]"}}],
        }
        unused = {"name": "none", "namespace": "default", "parameterNotFoundAction": "Allow"}
        binding = {"policyName": "idle", "paramRef": unused}
        self.api.create(objects.make("MutatingAdmissionPolicy", "idle", spec=policy))
        self.api.create(objects.make("MutatingAdmissionPolicyBinding", "idle", spec=binding))

    @staticmethod
    @functools.cache
    def shared() -> Lab:
        """The one lab of this process."""
        lab = Lab()
        atexit.register(lab.close)
        return lab

    def close(self) -> None:
        self._feed.close()
        self.plane.close()

    def reset(self) -> None:
        """Empties the cluster and restores the defaults. Namespaces stay, without their labels."""
        if not self.plane.is_running("kube-apiserver"):
            self.restart_api_server()
        self.plane.stop("endpoint-controller")
        self.kubelet.reset()
        with self._feed.lock:
            del self._feed.listeners[self._own_listeners :]
        if sum(self._sweep(kind) for kind in _swept_kinds() if "Admission" in kind):
            time.sleep(POLICY_LAG)
        self.plane.wait(
            lambda: not sum(map(self._sweep, _swept_kinds())), "the cluster to be empty"
        )
        for each in self.api.list("Namespace"):
            meta = each["metadata"]
            if meta.get("annotations") or len(meta["labels"]) > 1:
                bare = {"metadata": {"labels": None, "annotations": None}}
                self.api.patch("Namespace", meta["name"], bare)
        if self._scheduler_changed:
            self.restart_scheduler()
        self.record.restart()

    def _sweep(self, kind: str) -> int:
        """Deletes what tests made of one kind, and says how much of that must be checked again."""
        items = [item["metadata"] for item in self.api.list(kind)]
        made = [meta for meta in items if (kind, meta["name"]) not in self._built_in]
        now = {"gracePeriodSeconds": 0, "propagationPolicy": "Background"}
        for meta in made:
            if meta.get("finalizers"):
                self.api.patch(
                    kind, meta["name"], {"metadata": {"finalizers": None}}, meta.get("namespace")
                )
        if len(made) == len(items):
            for namespace in {meta.get("namespace") for meta in made}:
                self.api.delete(kind, "", namespace, **now)
        else:
            for meta in made:
                self.api.delete(kind, meta["name"], meta.get("namespace"), **now)
        return 0 if kind == "Event" else len(made)

    def load(self, *parts) -> None:
        """Creates objects, or lists of them, and restarts the record once the cluster is quiet.

        Pods stay where they are put, even against their constraints. Replicas beyond those are
        left to the scheduler.
        """
        self._loader.load(parts)
        self.settle()
        self.record.restart()

    def listen(self, listener) -> None:
        """Has it called with (before, after) for each change to a pod, until the next `reset`."""
        with self._feed.lock:
            self._feed.listeners.append(listener)

    def settle(self) -> None:
        """Waits until the scheduler has tried every pod and the kubelet has done its part."""
        self.plane.wait(self._is_quiet, "the cluster to be quiet", 60)

    def _is_quiet(self) -> bool:
        if not self.kubelet.is_idle() or not all(map(self._has_its_pods, self._owners())):
            return False
        self._feed.catch_up()
        with self._feed.lock:
            pods = self._feed.pods.values()
            return self.kubelet.is_idle() and all(map(self._has_been_tried, pods))

    def _owners(self) -> list:
        kinds = ("Deployment", "ReplicaSet", "ReplicationController", "StatefulSet")
        return [owner for kind in kinds for owner in self.api.list(kind)]

    @staticmethod
    def _has_its_pods(owner: dict) -> bool:
        spec, status = owner["spec"], owner["status"]
        if status.get("observedGeneration") != owner["metadata"]["generation"]:
            return False
        blocked = any(each["type"] == "ReplicaFailure" for each in status.get("conditions", ()))
        may_wait = (
            blocked or spec.get("paused") or spec.get("podManagementPolicy") == "OrderedReady"
        )
        return bool(may_wait) or status.get("replicas", 0) >= spec["replicas"]

    def _has_been_tried(self, pod: dict) -> bool:
        if pod["spec"].get("nodeName") or pod["spec"]["schedulerName"] not in self._profiles:
            return True
        return bool(pod["status"].get("conditions")) and not pod["status"].get("nominatedNodeName")

    def restart_scheduler(
        self, config: dict | Path | None = None, verbosity: int = 0, gates: str = ""
    ) -> None:
        """`config` is a KubeSchedulerConfiguration: its fields, or its file. `reset` undoes it.

        The log is at `plane.log("kube-scheduler")`.
        """
        if isinstance(config, Path):
            config = json.loads(
                self.kubectl(
                    "patch", "--local", "--type=merge", "-p={}", "-o=json", "-f", config
                ).stdout
            )
        self._scheduler_changed = bool(config or verbosity or gates)
        self.plane.start_scheduler(config or {}, verbosity, gates)
        profiles = (config or {}).get("profiles") or [{}]
        self._profiles = [each.get("schedulerName", "default-scheduler") for each in profiles]
        unplaceable = {"nodeSelector": {"absent": "label"}, "schedulerName": self._profiles[0]}
        self.api.create(objects.pod("canary", namespace="kube-public", **unplaceable))
        self.plane.wait(
            lambda: self.api.get("Pod", "canary", "kube-public")["status"].get("conditions"),
            "kube-scheduler to try a pod",
        )
        self.api.delete("Pod", "canary", "kube-public")

    def stop_scheduler(self) -> None:
        self.plane.stop("kube-scheduler")
        self._scheduler_changed, self._profiles = True, []

    def stop_api_server(self) -> None:
        self.plane.stop("kube-apiserver")

    def restart_api_server(self) -> None:
        """Kills it if it runs, and starts it on the same port with the same data.

        The other components would back off for up to a minute, so they start afresh too.
        """
        self.plane.start_api_server()
        self.plane.restart_clients()
        self._loader.await_controllers()

    def pods(self, app: str | None = None, namespace: str | None = "default") -> list:
        """The pods that are not terminating."""
        return [
            pod
            for pod in self.api.list("Pod", namespace)
            if app in (None, pod["metadata"].get("labels", {}).get("app"))
            and not pod["metadata"].get("deletionTimestamp")
        ]

    def counts(self, app: str, key: str = ZONE, namespace: str = "default") -> dict:
        """The app's pods by their node's label `key`. Unplaced ones count under "Pending"."""
        domains = {
            node["metadata"]["name"]: node["metadata"]["labels"].get(key)
            for node in self.api.list("Node")
        }
        nodes = [pod["spec"].get("nodeName") for pod in self.pods(app, namespace)]
        return dict(Counter(domains.get(node) if node else "Pending" for node in nodes))

    def update_node(self, name: str, zone: str | None = None, **options) -> None:
        """Makes an existing node what `objects.node` builds from these arguments."""
        wanted = objects.node(name, zone, **options)
        meta = self.api.get("Node", name)["metadata"]
        labels = {key: None for key in meta["labels"] if zone or key != ZONE}
        labels.update(wanted["metadata"]["labels"])
        spec = {"unschedulable": None, **wanted["spec"]}
        self.api.patch("Node", name, {"metadata": {"labels": labels}, "spec": spec})
        self.api.patch("Node", f"{name}/status", {"status": wanted["status"]})

    def token(self, account: str, namespace: str = "default") -> str:
        """A token of an existing ServiceAccount, which RBAC applies to."""
        path = url("ServiceAccount", f"{account}/token", namespace)
        return self.api.request("POST", path, {"spec": {}})["status"]["token"]

    def kubeconfig_of(self, account: str, namespace: str = "default") -> Path:
        return self.plane.kubeconfig({"token": self.token(account, namespace)}, namespace)

    def kubectl(self, *args, stdin: str = "") -> subprocess.CompletedProcess:
        """Runs kubectl as an administrator whom the record leaves out. It must succeed."""
        command = [tool("kubectl"), "--kubeconfig", self.plane.own_kubeconfig, *args]
        return execute(*command, stdin=stdin, env=program.environment())

    def flags(self, policy=None, kubeconfig: Path | None = None) -> list:
        """The flags of a run against this cluster. It serves nothing unless given a port."""
        serving = ["--bind-address=127.0.0.1", "--secure-port=0"]
        cluster = ["--kubeconfig", kubeconfig or self.kubeconfig]
        return [*cluster, *serving, *program.policy_flags(objects.hurried(policy))]

    def run(self, *args, policy=None, kubeconfig=None, **options) -> program.Result:
        """One run of the default command, with a JSON report."""
        return program.run(*self.flags(policy, kubeconfig), "-o", "json", *args, **options)


class LabTest(program.TestCase):
    """Each test finds an empty cluster in `self.lab`."""

    def setUp(self):
        self.lab = Lab.shared()
        self.lab.reset()
