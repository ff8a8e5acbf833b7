"""etcd, kube-apiserver, kube-controller-manager and kube-scheduler, on 127.0.0.1 only."""

from __future__ import annotations

import functools
import json
import re
import secrets
import shutil
import subprocess
import unittest
from pathlib import Path

from . import children, program
from .api import Client, Refused
from .tools import execute, tool

# No node or taint controller: nodes have no heartbeat here, and tests set their state by hand.
_CONTROLLERS = [
    "cronjob-controller",
    "daemonset-controller",
    "deployment-controller",
    "disruption-controller",
    "ephemeral-volume-controller",
    "garbage-collector-controller",
    "job-controller",
    "persistentvolume-binder-controller",
    "replicaset-controller",
    "replicationcontroller-controller",
    "resourcequota-controller",
    "statefulset-controller",
]
# Each of these waits for a controller that does not run here.
_UNUSED_ADMISSION = ["ServiceAccount", "StorageObjectInUseProtection", "TaintNodesByCondition"]
_AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived"],
    "rules": [{"level": "None", "users": ["lab", "system:apiserver"]}, {"level": "Metadata"}],
}
_CLIENT_RATE = {"qps": 2000, "burst": 2000}


@functools.cache
def release() -> tuple[int, int]:
    """That of the control plane's programs, such as (1, 34)."""
    said = execute(tool("kube-apiserver"), "--version").stdout
    major, minor = re.search(r"v(\d+)\.(\d+)", said).groups()
    return int(major), int(minor)


def skip_before(first: tuple[int, int], feature: str) -> None:
    """Skips the running test on a release that lacks the feature."""
    if release() < first:
        raise unittest.SkipTest(f"Kubernetes has {feature} from {first[0]}.{first[1]} on")


class ControlPlane:
    """Has two administrators: "lab" runs the cluster, and "tester" is for respread.

    The requests of everyone but "lab" go to the audit log.
    """

    def __init__(self):
        self.folder = children.scratch_folder()
        self.port = children.unused_port()
        self.server = f"https://127.0.0.1:{self.port}"
        self.authority = self.folder / "ca.crt"
        self.tokens = {user: secrets.token_hex(16) for user in ("lab", "tester")}
        self._running, self._flags = {}, {}
        self._write_files()
        self.api = Client(self.port, self.authority, self.tokens["lab"])
        self.own_kubeconfig = self.kubeconfig({"token": self.tokens["lab"]})

    def _openssl(self, arguments: str, *more) -> None:
        command = ["openssl", *arguments.split(), *more]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def certificate(self, name: str, subject: str, *extensions: str) -> tuple[Path, Path]:
        """A certificate and its key. The API server accepts "/O=group/CN=user" as that user."""
        self._openssl(f"ecparam -name prime256v1 -genkey -noout -out {name}.key")
        self._openssl(f"req -new -key {name}.key -out {name}.csr -subj", subject)
        lines = [*extensions, "subjectKeyIdentifier=hash", "authorityKeyIdentifier=keyid"]
        program.write(f"{name}.ext", "\n".join(lines), self.folder)
        signer = "-signkey ca.key" if name == "ca" else "-CA ca.crt -CAkey ca.key -CAcreateserial"
        self._openssl(
            f"x509 -req -days 7 -in {name}.csr -extfile {name}.ext -out {name}.crt {signer}"
        )
        return self.folder / f"{name}.crt", self.folder / f"{name}.key"

    def _write_files(self) -> None:
        self.certificate(
            "ca", "/CN=ca", "basicConstraints=critical,CA:TRUE", "keyUsage=keyCertSign"
        )
        names = "IP:127.0.0.1,DNS:localhost,DNS:kubernetes.default.svc"
        self.certificate("server", "/CN=kube-apiserver", f"subjectAltName={names}")
        users = [f"{token},{user},{user},system:masters\n" for user, token in self.tokens.items()]
        program.write("users.csv", "".join(users), self.folder)
        program.write("audit.json", _AUDIT_POLICY, self.folder)

    def kubeconfig(self, user: dict, namespace: str | None = None, **cluster) -> Path:
        """A kubeconfig with these credentials. `cluster` overrides keys such as server."""
        cluster = {"server": self.server, "certificate-authority": str(self.authority), **cluster}
        context = {
            "cluster": "lab",
            "user": "lab",
            **({"namespace": namespace} if namespace else {}),
        }
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "lab", "cluster": cluster}],
            "users": [{"name": "lab", "user": user}],
            "contexts": [{"name": "lab", "context": context}],
            "current-context": "lab",
        }
        return program.write("kubeconfig", config)

    def log(self, name: str) -> Path:
        """The output of a component since it was last started, or "audit"."""
        return self.folder / f"{name}.log"

    def _launch(self, name: str, flags: dict, binary: str | None = None) -> None:
        self.stop(name)
        self._flags[name] = flags
        command = [tool(binary or name), *(f"--{flag}={value}" for flag, value in flags.items())]
        with self.log(name).open("wb") as log:
            self._running[name] = children.spawn(
                command,
                cwd=self.folder,
                env=program.environment({"GOGC": 300}),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def stop(self, name: str) -> None:
        if process := self._running.pop(name, None):
            children.end(process)

    def is_running(self, name: str) -> bool:
        return name in self._running

    def close(self) -> None:
        for name in reversed(list(self._running)):
            self.stop(name)
        self.api.hang_up()

    def wait(self, condition, what: str, timeout: float = 120):
        """As `eventually`, but fails at once, with its log, if a component has died."""

        def checked():
            for name, process in list(self._running.items()):
                if process.poll() is not None:
                    raise RuntimeError(f"{name} exited:\n{self.log(name).read_text()[-3000:]}")
            return condition()

        return children.eventually(checked, what, timeout)

    def start_etcd(self) -> None:
        self._etcd = f"http://127.0.0.1:{children.unused_port()}"
        peer = f"http://127.0.0.1:{children.unused_port()}"
        flags = {
            "data-dir": "data",
            "listen-client-urls": self._etcd,
            "advertise-client-urls": self._etcd,
            "listen-peer-urls": peer,
            "initial-advertise-peer-urls": peer,
            "initial-cluster": f"default={peer}",
            "unsafe-no-fsync": "true",
            "log-level": "warn",
        }
        self._launch("etcd", flags)

    def back_up_etcd(self) -> None:
        shutil.copytree(self.folder / "data", self.folder / "backup")

    def restore_etcd(self) -> None:
        self.stop("etcd")
        shutil.rmtree(self.folder / "data")
        (self.folder / "backup").rename(self.folder / "data")
        self._launch("etcd", self._flags["etcd"])

    def start_api_server(self) -> None:
        flags = {
            "etcd-servers": self._etcd,
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "secure-port": self.port,
            "endpoint-reconciler-type": "none",
            "service-cluster-ip-range": "10.0.0.0/20",
            "tls-cert-file": "server.crt",
            "tls-private-key-file": "server.key",
            "client-ca-file": "ca.crt",
            "token-auth-file": "users.csv",
            "authorization-mode": "RBAC",
            "service-account-issuer": "https://kubernetes.default.svc",
            "service-account-key-file": "server.key",
            "service-account-signing-key-file": "server.key",
            "disable-admission-plugins": ",".join(_UNUSED_ADMISSION),
            "audit-policy-file": "audit.json",
            "audit-log-path": self.log("audit"),
            "audit-log-maxsize": 100000,
        }
        if release() >= (1, 34):
            flags["feature-gates"] = "MutatingAdmissionPolicy=true"
            flags["runtime-config"] = "admissionregistration.k8s.io/v1beta1=true"
        self._launch("kube-apiserver", flags)
        self.api.hang_up()
        self.wait(self._serves, "kube-apiserver to be ready")

    def _serves(self) -> bool:
        try:
            return bool(self.api.request("GET", "/readyz") and self.api.get("Namespace", "default"))
        except (OSError, Refused):
            return False

    def start_controllers(self) -> None:
        flags = {
            "kubeconfig": self.own_kubeconfig,
            "controllers": ",".join(_CONTROLLERS),
            "leader-elect": "false",
            "secure-port": 0,
            "pvclaimbinder-sync-period": "1s",
            **{f"kube-api-{key}": value for key, value in _CLIENT_RATE.items()},
        }
        self._launch("kube-controller-manager", flags)

    def start_endpoint_controller(self) -> None:
        """In a process of its own, since few tests need it."""
        flags = {
            **self._flags["kube-controller-manager"],
            "controllers": "endpointslice-controller",
        }
        self._launch("endpoint-controller", flags, "kube-controller-manager")

    def start_scheduler(self, config: dict, verbosity: int, gates: str = "") -> None:
        config = {
            "apiVersion": "kubescheduler.config.k8s.io/v1",
            "kind": "KubeSchedulerConfiguration",
            **config,
            "leaderElection": {"leaderElect": False},
            "clientConnection": {"kubeconfig": str(self.own_kubeconfig), **_CLIENT_RATE},
        }
        path = program.write("scheduler.json", config, self.folder)
        flags = {"config": path, "secure-port": 0, "v": verbosity, "feature-gates": gates}
        self._launch("kube-scheduler", flags)

    def restart_clients(self) -> None:
        for name in ("kube-controller-manager", "kube-scheduler"):
            if self.is_running(name):
                self._launch(name, self._flags[name])

    def audit_records(self, offset: int) -> list:
        """The whole records from that byte of the audit log on."""
        with self.log("audit").open("rb") as log:
            log.seek(offset)
            return [json.loads(line) for line in log if line.endswith(b"\n")]
