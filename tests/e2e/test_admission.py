"""Admission that has changed since the running pods were made."""

from support.api import Refused, url
from support.children import eventually
from support.lab import LabTest
from support.objects import SPREAD, deployment, make, namespace, node, policy, spread, zones

POLICY = policy(SPREAD)


def container(name="main", request=None, limit=None, **fields):
    stated = {"requests": request, "limits": limit}
    resources = {key: {"cpu": value} for key, value in stated.items() if value}
    return {"name": name, "image": "app:1", "resources": resources, **fields}


def limit_range(where, kind, **bounds):
    item = {"type": kind, **{key: {"cpu": value} for key, value in bounds.items()}}
    return make("LimitRange", "bounds", where, spec={"limits": [item]})


def one(request=None, limit=None):
    return {"containers": [container("main", request, limit)]}


PAIR = {"containers": [container("main", "20m", "40m"), container("proxy", "20m", "40m")]}
INIT = {**one("10m", "10m"), "initContainers": [container("setup", "10m", "90m")]}

# The pod, the range's type and bounds, and whether that admits the pod.
RANGES = {
    "at-max": (one("10m", "50m"), "Container", {"max": "50m"}, True),
    "over-max": (one("10m", "51m"), "Container", {"max": "50m"}, False),
    "max-as-default": (one("10m"), "Container", {"max": "50m"}, True),
    "at-min": (one("10m"), "Container", {"min": "10m"}, True),
    "under-min": (one("9m"), "Container", {"min": "10m"}, False),
    "min-as-default": (one(), "Container", {"min": "10m"}, True),
    "at-ratio": (one("10m", "20m"), "Container", {"maxLimitRequestRatio": "2"}, True),
    "over-ratio": (one("10m", "21m"), "Container", {"maxLimitRequestRatio": "2"}, False),
    "ratio-without-limit": (one("10m"), "Container", {"maxLimitRequestRatio": "2"}, False),
    "at-default": (one("50m"), "Container", {"default": "50m"}, True),
    "over-default": (one("51m"), "Container", {"default": "50m"}, False),
    "own-limit": (one("60m", "70m"), "Container", {"default": "50m"}, True),
    "init-over-max": (INIT, "Container", {"max": "50m"}, False),
    "each-within-max": (PAIR, "Container", {"max": "50m"}, True),
    "sum-over-max": (PAIR, "Pod", {"max": "79m"}, False),
    "sum-at-max": (PAIR, "Pod", {"max": "80m"}, True),
    "sum-reaches-min": (PAIR, "Pod", {"min": "40m"}, True),
    "pod-without-limit": (one("10m"), "Pod", {"max": "1"}, False),
}


class Admission(LabTest):
    def trial(self, where, spec):
        """The pod as the API server would store it, or None if it would refuse."""
        pod = {"metadata": {"name": "trial"}, "spec": spec}
        try:
            return self.lab.api.request("POST", url("Pod", "", where) + "?dryRun=All", pod)
        except Refused:
            return None

    def test_a_pod_moves_only_if_a_new_limit_range_admits_its_like(self):
        cluster = [zones(a=1, b=1)]
        for where, (spec, kind, bounds, _) in RANGES.items():
            web = deployment("web", "a1 a1", namespace=where, spread=spread(), **spec)
            cluster += [namespace(where), web, limit_range(where, kind, **bounds)]
        self.lab.load(*cluster)
        admitted = {where for where, row in RANGES.items() if row[3]}
        eventually(
            lambda: (
                {where for where, row in RANGES.items() if self.trial(where, row[0])} == admitted
            ),
            "the API server to admit just those",
        )
        result = self.lab.run("--dry-run", policy=POLICY)
        self.assertEqual({move["namespace"] for move in result.moves}, admitted)
        for each in result.held:
            self.assertIn("LimitRange bounds would refuse a replacement", each["message"])

    def test_a_new_default_request_needs_room(self):
        self.lab.load(
            [node("a1", "a"), node("b1", "b", cpu="1")],
            deployment("web", "a1 a1 a1 a1", spread=spread(), **one()),
            limit_range("default", "Container", defaultRequest="800m"),
        )
        eventually(
            lambda: self.trial("default", one())["spec"]["containers"][0]["resources"],
            "the default to apply",
        )
        result = self.lab.run(policy=POLICY)
        self.assertEqual(self.lab.counts("web"), {"a": 3, "b": 1})
        self.assertEqual([move["outcome"] for move in result.moves], ["landed"])
        self.assertEqual([each["reason"] for each in result.held], ["no-room"])

    def test_nothing_more_goes_once_the_owner_fails_to_create_pods(self):
        self.lab.load(zones(a=1, b=1), deployment("web", {"a1": 12}, spread=spread()))
        strict = {"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}}
        self.lab.api.patch("Namespace", "default", strict)
        eventually(lambda: not self.trial("default", one()), "Pod Security to refuse pods")
        self.lab.api.delete("Pod", "web-0")
        eventually(
            lambda: self.lab.api.list("ReplicaSet", "default")[0]["status"].get("conditions"),
            "the ReplicaSet to fail",
        )
        result = self.lab.run(policy=POLICY)
        self.assertEqual(self.lab.record.evictions(), [])
        self.assertIn("fails to create pods", result.held[0]["message"])
