"""Admission policies that refuse what a test wants refused."""

from __future__ import annotations

from collections.abc import Callable

from .api import Client, Refused, url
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


def deny(lab: Lab, rule: dict, check: dict, denied: Callable) -> None:
    """Refuses what fails `check`, until the test ends. `denied` tries such a request."""
    spec = {"matchConstraints": {"resourceRules": [rule]}, "validations": [check]}
    lab.api.create(make("ValidatingAdmissionPolicy", "denial", spec=spec))
    binding = {"policyName": "denial", "validationActions": ["Deny"]}
    lab.api.create(make("ValidatingAdmissionPolicyBinding", "denial", spec=binding))
    lab.plane.wait(denied, "the policy to apply")


def refusal(client: Client, kind: str, name: str, change: dict) -> str:
    """Why a dry run of that patch is refused, or "" if it is not."""
    path = url(kind, name) + "?dryRun=All"
    try:
        client.request("PATCH", path, change, "application/merge-patch+json")
    except Refused as refused:
        return str(refused)
    return ""


def deny_updates(
    lab: Lab, kind: str, name: str, change: dict, words: str, but: str = "false"
) -> None:
    """Of that kind, unless the expression `but` holds. Patching `name` with `change` is one."""
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["UPDATE"]}
    rule["resources"] = [f"{kind.lower()}s"]
    check = {"expression": but, "message": words}
    deny(lab, rule, check, lambda: words in refusal(lab.api, kind, name, change))


def deny_evictions(lab: Lab, of: str, words: str, but: str = "false") -> None:
    """Of the pod `of` at least, and of any other for which the expression `but` is false."""
    rule = {
        "apiGroups": [""],
        "apiVersions": ["v1"],
        "operations": ["CREATE"],
        "resources": ["pods/eviction"],
    }
    body = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": of}}

    def denied() -> bool:
        try:
            lab.api.request("POST", url("Pod", of, "default") + "/eviction?dryRun=All", body)
        except Refused as refusal:
            return words in str(refusal)
        return False

    deny(lab, rule, {"expression": but, "message": words, "reason": "Forbidden"}, denied)
