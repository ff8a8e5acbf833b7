"""A small API server that answers JSON, for tests that need no real control plane."""

from __future__ import annotations

import copy
import json
import threading
import time

from . import objects, program
from .faulty_server import Answer, FaultyServer, Request, document, status

TOKEN = "secret-token-of-the-mock"
_KINDS = {resource: kind for kind, (_, resource, _) in objects.KINDS.items()}


def _key(item: dict) -> tuple:
    return item["kind"], item["metadata"].get("namespace"), item["metadata"]["name"]


def _merged(value, patch):
    """A JSON merge patch."""
    if not isinstance(patch, dict):
        return patch
    value = value if isinstance(value, dict) else {}
    both = {**value, **{key: _merged(value.get(key), inner) for key, inner in patch.items()}}
    return {key: inner for key, inner in both.items() if inner is not None}


class MockApi(FaultyServer):
    """Lists, watches, gets, creates, updates and patches objects, and evicts pods.

    An evicted pod is replaced at once by a Ready one on the node `landing`. `admits` decides which
    requests are authenticated.
    """

    def __init__(self, *parts, landing: str | None = None, **options):
        self.landing, self.evicted = landing, []
        self.version = "v1.34.1"
        self.grants_more = False  # the rights that the chart grants only on request
        self.admits = lambda request: request.headers["Authorization"] == f"Bearer {TOKEN}"
        self._objects, self._events = {}, []
        self._changed = threading.Condition()
        for item in objects.cluster(*parts):
            self.put(item)
        super().__init__(**options)

    def put(self, item: dict, change: str = "MODIFIED") -> dict:
        item = copy.deepcopy(item)
        with self._changed:
            item["metadata"]["resourceVersion"] = str(len(self._events) + 1)
            self._objects[_key(item)] = item
            if change == "DELETED":
                del self._objects[_key(item)]
            self._events.append({"type": change, "object": item})
            self._changed.notify_all()
        return item

    def find(self, kind: str, name: str, namespace: str | None = None) -> dict | None:
        with self._changed:
            return self._objects.get((kind, namespace, name))

    def written(self, name: str) -> list:
        """Each version of that ConfigMap that was sent, whether or not it was taken."""
        sent = (json.loads(each.body) for each in self.seen("configmaps") if each.body)
        return [each for each in sent if each["metadata"]["name"] == name]

    def answer(self, request: Request) -> Answer:
        if not self.admits(request):
            return status(401, "Unauthorized")
        if request.path.endswith("/version") and self.version:
            return document({"gitVersion": self.version})
        if request.resource == "selfsubjectaccessreviews":
            return document({"metadata": {}, "status": {"allowed": self.grants_more}}, 201)
        kind = _KINDS.get(request.resource.partition("/")[0])
        if not kind or "/metrics.k8s.io/" in request.path:
            return status(404, "the server could not find the requested resource")
        if request.verb == "watch":
            return Answer(200, self._watch(kind, request), {"Content-Type": "application/json"})
        with self._changed:
            if request.verb == "list":
                return self._list(kind)
            if request.verb == "create" and not request.name:
                return self._write(request, 201)
            found = self.find(kind, request.name, request.namespace)
            if not found:
                return status(404, f'{request.resource} "{request.name}" not found')
            if request.resource == "pods/eviction":
                return self._evict(found, json.loads(request.body))
            if request.verb == "patch":
                patched = _merged(found, json.loads(request.body))
                return document(patched if "dryRun" in request.query else self.put(patched))
            return self._write(request, 200) if request.verb == "update" else document(found)

    def _list(self, kind: str) -> Answer:
        items = [item for key, item in self._objects.items() if key[0] == kind]
        head = {"kind": f"{kind}List", "apiVersion": objects.KINDS[kind][0]}
        metadata = {"resourceVersion": str(len(self._events))}
        return document({**head, "metadata": metadata, "items": items})

    def _watch(self, kind: str, request: Request):
        at = int(request.query["resourceVersion"])
        end = time.monotonic() + int(request.query["timeoutSeconds"])
        while (left := end - time.monotonic()) > 0:
            with self._changed:
                if at == len(self._events):
                    self._changed.wait(left)
                news, at = self._events[at:], len(self._events)
            for event in news:
                if event["object"]["kind"] == kind:
                    yield json.dumps(event).encode() + b"\n"

    def _write(self, request: Request, code: int) -> Answer:
        item = json.loads(request.body)
        item["metadata"]["namespace"] = request.namespace
        stored = self._objects.get(_key(item), {"metadata": {}})
        if stored["metadata"].get("resourceVersion") != item["metadata"].get("resourceVersion"):
            return status(409, "the object has been modified")
        return document(self.put(item), code)

    def _evict(self, pod: dict, eviction: dict) -> Answer:
        if eviction["deleteOptions"]["preconditions"]["uid"] != pod["metadata"]["uid"]:
            return status(409, "Precondition failed")
        self.evicted.append(pod["metadata"]["name"])
        self.put(pod, "DELETED")
        if self.landing:
            twin = copy.deepcopy(pod)
            twin["metadata"]["name"] += "-new"
            twin["metadata"]["uid"] += "-new"
            twin["metadata"]["creationTimestamp"] = time.strftime("%FT%TZ", time.gmtime())
            twin["spec"]["nodeName"] = self.landing
            self.put(twin, "ADDED")
        return document({"kind": "Status", "status": "Success", "code": 201}, 201)


class MockTest(program.TestCase):
    """Its cluster needs one move: a pod of web, from a1 to b1."""

    def serve(self, *more, **options) -> MockApi:
        web = objects.deployment("web", "a1 a1", spread=objects.spread())
        api = MockApi(objects.zones(a=1, b=1), web, *more, landing="b1", **options)
        self.addCleanup(api.close)
        return api

    def flags(self, api: MockApi, policy=None) -> list:
        """For a run that may evict."""
        return [
            *("--kubeconfig", api.kubeconfig({"token": TOKEN})),
            *("--bind-address=127.0.0.1", "--secure-port=0", "-o", "json"),
            *program.policy_flags(objects.hurried(policy or objects.policy(objects.SPREAD))),
        ]

    def assert_one_line(self, result: program.Result, pattern: str) -> None:
        self.assertEqual(len(result.err.splitlines()), 1, result)
        self.assertRegex(result.err, pattern)
