"""Admission policies that refuse what a test wants refused."""

from __future__ import annotations

from .api import Refused, url
from .lab import Lab
from .objects import make, pod


def refuses_pods(lab: Lab, namespace: str, dry_run: bool) -> bool:
    probe = {**pod("probe", namespace=namespace), "metadata": {"name": "probe"}}
    try:
        lab.api.request("POST", url("Pod", "", namespace) + "?dryRun=All" * dry_run, probe)
    except Refused:
        return True
    if not dry_run:
        lab.api.delete("Pod", "probe", namespace, gracePeriodSeconds=0)
    return False


def close_namespace(lab: Lab, namespace: str, to_dry_runs: bool) -> None:
    """No pod can be created there, until `open_namespace` ."""
    rule = {
        "apiGroups": [""],
        "apiVersions": ["v1"],
        "operations": ["CREATE"],
        "resources": ["pods"],
    }
    allowed = f"request.namespace != '{namespace}'" + " || request.dryRun" * (not to_dry_runs)
    check = {"expression": allowed, "message": "closed for stocktaking"}
    spec = {"matchConstraints": {"resourceRules": [rule]}, "validations": [check]}
    lab.api.create(make("ValidatingAdmissionPolicy", "closed", spec=spec))
    binding = {"policyName": "closed", "validationActions": ["Deny"]}
    lab.api.create(make("ValidatingAdmissionPolicyBinding", "closed", spec=binding))
    lab.plane.wait(lambda: refuses_pods(lab, namespace, to_dry_runs), "pods to be refused")


def open_namespace(lab: Lab, namespace: str) -> None:
    lab.api.delete("ValidatingAdmissionPolicyBinding", "closed")
    lab.plane.wait(lambda: not refuses_pods(lab, namespace, False), "pods to be admitted")
