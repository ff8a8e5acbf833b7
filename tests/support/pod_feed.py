"""One watch on all pods, shared by the stand-in kubelet and the recorder."""

from __future__ import annotations

import threading

from .api import Client, Refused, url
from .children import eventually


def _version(item: dict) -> int:
    return int(item["metadata"]["resourceVersion"])


class PodFeed:
    """Calls each listener with (before, after) for every change; either may be None.

    Listeners run on the feed's thread, with `lock` held.
    """

    def __init__(self, api: Client):
        self.lock = threading.RLock()
        self.pods = {}  # by UID, guarded by lock
        self.listeners = []
        self._api = api
        self._reached = 0
        self._closed = threading.Event()
        threading.Thread(target=self._run, name="pod feed", daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def catch_up(self) -> None:
        """Returns once the listeners have seen everything that happened before the call."""
        listing = self._api.request("GET", url("Pod", namespace=None))
        listed = {pod["metadata"]["uid"]: _version(pod) for pod in listing["items"]}
        newest = max(listed.values(), default=0)

        def caught_up() -> bool:
            with self.lock:
                return self._reached >= newest and all(
                    uid in listed or _version(pod) > _version(listing)
                    for uid, pod in self.pods.items()
                )

        eventually(caught_up, "the watch on pods to catch up")

    def _apply(self, uid: str, after: dict | None) -> None:
        before = self.pods.pop(uid, None)
        if after:
            self.pods[uid] = after
        if before != after:
            for listener in self.listeners:
                listener(before, after)

    def _relist(self) -> None:
        listing = self._api.request("GET", url("Pod", namespace=None))
        listed = {pod["metadata"]["uid"]: pod for pod in listing["items"]}
        with self.lock:
            for uid in {**self.pods, **listed}:
                self._apply(uid, listed.get(uid))
            self._reached = _version(listing)

    def _follow(self) -> None:
        for event in self._api.events("Pod", str(self._reached)):
            if event["type"] == "ERROR":
                return
            pod = event["object"]
            with self.lock:
                self._apply(pod["metadata"]["uid"], None if event["type"] == "DELETED" else pod)
                self._reached = _version(pod)

    def _run(self) -> None:
        while not self._closed.is_set():
            try:
                self._relist()
                self._follow()
            except (OSError, Refused):
                self._closed.wait(0.05)
