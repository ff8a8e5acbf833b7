"""Installs deploy/ in the lab, and runs respread as the container in its pod would."""

from __future__ import annotations

import http.client
import json
import shutil
import ssl
from pathlib import Path

from . import children, objects, program
from .lab import Lab, LabTest
from .tools import ROOT, execute, tool

CHART = ROOT / "deploy/helm/respread"
OVERLAYS = ROOT / "deploy/kustomize"
HOME = "respread"
EVEN = {"a": 2, "b": 2, "c": 2}


def kustomize(folder: Path) -> str:
    return execute(tool("kustomize"), "build", folder).stdout


def edited_overlay(name: str, *components: str) -> Path:
    """A copy with evictions turned on the way the policy's comment says."""
    copy = shutil.copytree(OVERLAYS, program.new_folder() / "kustomize")
    policy = copy / "base/policy.yaml"
    policy.write_text(policy.read_text().replace("mode: report", "mode: enforce"))
    with (copy / name / "kustomization.yaml").open("a") as file:
        print(
            "components:", json.dumps([f"../components/{each}" for each in components]), file=file
        )
    return copy / name


def helm(*args, values: dict, check: bool = True):
    """Runs a command on the chart, as the release "respread"."""
    chosen = ["--namespace", HOME, "--values", program.write("values.json", values)]
    command = [tool("helm"), *args, "respread", CHART, *chosen]
    return execute(*command, env=program.environment(), check=check)


class Container:
    """The container of an installed CronJob or Deployment."""

    def __init__(self, lab: Lab, kind: str, namespace: str = HOME):
        (workload,) = lab.api.list(kind, namespace)
        self.pod = workload["spec"].get("jobTemplate", workload)["spec"]["template"]["spec"]
        (self.spec,) = self.pod["containers"]
        self.port = children.unused_port()
        self.token = lab.token(self.pod["serviceAccountName"], namespace)
        self._lab, self._namespace = lab, namespace

    def mount(self, root: Path) -> None:
        """Writes the files of the pod's ConfigMap volumes below `root`."""
        sources = {volume["name"]: volume["configMap"]["name"] for volume in self.pod["volumes"]}
        for mount in self.spec["volumeMounts"]:
            folder = root / mount["mountPath"].lstrip("/")
            folder.mkdir(parents=True)
            source = self._lab.api.get("ConfigMap", sources[mount["name"]], self._namespace)
            for name, text in source.get("data", {}).items():
                program.write(name, text, folder)

    def arguments(self) -> list:
        """As the kubelet would pass them, but serving on loopback."""
        args = self.spec["args"]
        for variable in self.spec.get("env", ()):
            assert variable["valueFrom"]["fieldRef"]["fieldPath"] == "metadata.namespace"
            args = [arg.replace(f"$({variable['name']})", self._namespace) for arg in args]
        return [*args, "--bind-address=127.0.0.1", f"--secure-port={self.port}"]

    def arguments_outside(self) -> list:
        """For a process that has neither the pod's mounts nor its service account files."""
        root = program.new_folder()
        self.mount(root)
        kubeconfig = self._lab.plane.kubeconfig({"token": self.token})
        moved = [arg.replace("=/", f"={root}/") for arg in self.arguments()]
        return [*moved, f"--kubeconfig={kubeconfig}", f"--own-namespace={self._namespace}"]

    def probe(self, name: str) -> int:
        """The status that livenessProbe or readinessProbe gets. A kubelet verifies nothing."""
        request = self.spec[name]["httpGet"]
        assert request["scheme"] == "HTTPS"
        tls = ssl.create_default_context()
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
        connection = http.client.HTTPSConnection("127.0.0.1", self.port, context=tls, timeout=30)
        try:
            connection.request("GET", request["path"])
            return connection.getresponse().status
        finally:
            connection.close()


class InstallationTest(LabTest):
    """Six replicas sit 3/3/0, and respread's namespace enforces restricted Pod Security."""

    def setUp(self):
        super().setUp()
        levels = {
            f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")
        }
        self.lab.load(
            objects.zones(a=1, b=1, c=1),
            objects.deployment("web", {"a1": 3, "b1": 3}, spread=objects.spread()),
            objects.namespace(HOME, levels),
        )

    def apply(self, manifests: str) -> None:
        """Any warning fails the test: Pod Security and deprecations speak that way."""
        flags = ["--server-side", "--force-conflicts", "--warnings-as-errors"]
        self.lab.kubectl("apply", *flags, "-f", "-", stdin=manifests)

    def install_chart(self, values: dict) -> str:
        """Gives the chart's notes."""
        admin = ["--kubeconfig", self.lab.plane.own_kubeconfig]
        done = helm("upgrade", "--install", *admin, values=values)
        self.assertNotIn("Warning", done.stderr)
        return done.stdout.partition("NOTES:")[2]

    def assert_rebalanced(self) -> None:
        """By two evictions of the shipped ServiceAccount, which was refused nothing."""
        self.assertEqual(self.lab.counts("web"), EVEN)
        account = f"system:serviceaccount:{HOME}:respread"
        evicted = sorted((each.node, each.user) for each in self.lab.record.evictions())
        self.assertEqual(evicted, [("a1", account), ("b1", account)])
        self.assertEqual([each for each in self.lab.record.requests() if each.code == 403], [])
