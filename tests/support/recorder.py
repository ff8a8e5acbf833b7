"""What happened in the lab, by the API server's account and not by respread's."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from .control_plane import ControlPlane
from .objects import is_ready
from .pod_feed import PodFeed


class Request(NamedTuple):
    user: str
    verb: str  # get, list, watch, create, update, patch, delete
    resource: str  # such as "pods" or "pods/eviction"
    namespace: str
    name: str
    code: int
    uri: str

    def is_dry_run(self) -> bool:
        return "dryRun=" in self.uri


class Eviction(NamedTuple):
    namespace: str
    pod: str
    app: str
    node: str
    user: str


def _app(pod: dict) -> tuple:
    return pod["metadata"]["namespace"], pod["metadata"].get("labels", {}).get("app", "")


class Recorder:
    """Covers the time since `restart`, which `Lab.load` calls when it is done."""

    def __init__(self, plane: ControlPlane, feed: PodFeed):
        self._plane, self._feed = plane, feed
        self.restart()
        feed.listeners.append(self._notice)

    def restart(self) -> None:
        self._feed.catch_up()
        self._offset = self._plane.log("audit").stat().st_size
        with self._feed.lock:
            self._ready = Counter(_app(pod) for pod in self._feed.pods.values() if is_ready(pod))
            self._lowest = Counter(self._ready)
            self._first_seen = {}  # the first bound pod of each (namespace, name)
            self._preempted = {}
            for pod in self._feed.pods.values():
                self._remember(pod)

    def _remember(self, pod: dict) -> None:
        meta = pod["metadata"]
        if pod["spec"].get("nodeName"):
            lives = self._first_seen.setdefault((meta["namespace"], meta["name"]), {})
            lives.setdefault(meta["uid"], pod)
        for condition in pod["status"].get("conditions", ()):
            if condition.get("reason") == "PreemptionByScheduler":
                self._preempted[meta["uid"]] = meta["name"]

    def _notice(self, before: dict | None, after: dict | None) -> None:
        if after:
            self._remember(after)
            self._ready[_app(after)] += is_ready(after)
        if before:
            app = _app(before)
            self._ready[app] -= is_ready(before)
            self._lowest[app] = min(self._lowest[app], self._ready[app])

    def lowest_ready(self, app: str, namespace: str = "default") -> int:
        """The fewest Ready pods that the app had at any moment."""
        self._feed.catch_up()
        return self._lowest[namespace, app]

    def preempted(self) -> list[str]:
        """The names of the scheduler's victims."""
        self._feed.catch_up()
        with self._feed.lock:
            return list(self._preempted.values())

    def requests(self) -> list[Request]:
        """Every request but the lab's own, in order. A watch counts when it starts."""
        requests = []
        for record in self._plane.audit_records(self._offset):
            if record["verb"] == "watch" and record["stage"] != "ResponseStarted":
                continue
            target = record.get("objectRef", {})
            resource = "/".join(target[key] for key in ("resource", "subresource") if key in target)
            requests.append(
                Request(
                    user=record.get("impersonatedUser", record["user"]).get("username", ""),
                    verb=record["verb"],
                    resource=resource,
                    namespace=target.get("namespace", ""),
                    name=target.get("name", ""),
                    code=record.get("responseStatus", {}).get("code", 0),
                    uri=record["requestURI"],
                )
            )
        return requests

    def writes(self) -> list[Request]:
        return [each for each in self.requests() if each.verb not in ("get", "list", "watch")]

    def evictions(self) -> list[Eviction]:
        """The evictions that the API server granted, in order."""
        self._feed.catch_up()
        evictions, earlier = [], Counter()
        for request in self.requests():
            if request.resource != "pods/eviction" or request.code >= 300 or request.is_dry_run():
                continue
            key = request.namespace, request.name
            with self._feed.lock:
                lives = list(self._first_seen.get(key, {}).values())
            # A StatefulSet's pods reuse their names, so the nth eviction is of the nth life.
            pod = lives[min(earlier[key], len(lives) - 1)] if lives else None
            earlier[key] += 1
            app, node = (_app(pod)[1], pod["spec"]["nodeName"]) if pod else ("", "")
            evictions.append(Eviction(*key, app, node, request.user))
        return evictions
