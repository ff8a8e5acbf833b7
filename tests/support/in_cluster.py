"""What a kubelet gives a pod so that it finds the API server."""

from __future__ import annotations

from pathlib import Path

from . import program
from .installation import HOME, Container
from .lab import Lab

_API_SERVER = "kubernetes.default.svc"
HOSTS = f"127.0.0.1 {_API_SERVER}\n"


def furnish(lab: Lab, container: Container, root: Path) -> dict:
    """Writes the pod's volumes and service account files below `root`. Gives its environment."""
    container.mount(root)
    account = root / "var/run/secrets/kubernetes.io/serviceaccount"
    program.write("token", container.token, account)
    program.write("namespace", HOME, account)
    program.write("ca.crt", lab.plane.authority.read_text(), account)
    return {"KUBERNETES_SERVICE_HOST": _API_SERVER, "KUBERNETES_SERVICE_PORT": lab.plane.port}
