"""Plays every node's kubelet: reports bound pods as running, and lets deleted ones go."""

from __future__ import annotations

import heapq
import itertools
import threading
import time
from datetime import datetime, timezone

from .api import Client, Refused, url
from .objects import pod_status
from .pod_feed import PodFeed


def timestamp() -> str:
    """The present, as Kubernetes writes it."""
    return datetime.now(timezone.utc).isoformat(timespec="seconds").replace("+00:00", "Z")


class Kubelet:
    """Tests may set these at any time; they apply to pods bound or deleted afterwards.

    start_delay, stop_delay   seconds, or a function from the pod to seconds
    turns_ready               a function of the pod; if false, the pod runs but is not Ready
    dead_nodes                names of nodes where nothing starts or stops
    gives_addresses           whether a pod that starts gets an IP, as an endpoint needs
    """

    def __init__(self, api: Client, feed: PodFeed):
        self._api, self._feed = api, feed
        self._started = set()  # UIDs, guarded by _starting
        self._starting = threading.RLock()
        self._agenda = []  # a heap of (due, serial, action, pod), guarded by _changed
        self._busy = False  # guarded by _changed
        self._changed = threading.Condition()
        self._serial = itertools.count()
        self.reset()
        feed.listeners.append(self._notice)
        threading.Thread(target=self._run, name="kubelet", daemon=True).start()

    def reset(self) -> None:
        self.start_delay = self.stop_delay = 0.05
        self.turns_ready = lambda pod: True
        self.dead_nodes = set()
        self.gives_addresses = False
        self.preset = set()  # (namespace, name) of pods about to be created with their own status
        with self._changed:
            self._agenda.clear()

    def start_later_pods(self) -> None:
        """Ends a long start_delay, but not for the pods that are bound by now."""
        self._feed.catch_up()
        self.start_delay = 0.05

    def is_idle(self) -> bool:
        """Whether nothing is under way or due within two seconds."""
        with self._changed:
            return not self._busy and all(due > time.monotonic() + 2 for due, *_ in self._agenda)

    def start(self, pod: dict, ready: bool | None = None) -> None:
        """Reports the pod as running now. Tests call it to change a pod's readiness."""
        if self.gives_addresses:
            self.give_address(pod)
        ready = self.turns_ready(pod) if ready is None else ready
        with self._starting:
            self._report(pod, pod_status(pod["spec"], ready=ready, since=timestamp()))
            self._started.add(pod["metadata"]["uid"])

    def _start_unless_done(self, pod: dict) -> None:
        """A test may have been quicker, and what it has said stands."""
        with self._starting:
            if pod["metadata"]["uid"] not in self._started:
                self.start(pod)

    def give_address(self, pod: dict) -> None:
        """One from the range for documentation, which nothing connects to."""
        if not pod["status"].get("podIP"):
            address = f"192.0.2.{next(self._serial) % 254 + 1}"
            ips = [{"ip": address}, {"$patch": "replace"}]
            self._report(pod, {"podIP": address, "podIPs": ips})

    def _report(self, pod: dict, status: dict) -> None:
        meta = pod["metadata"]
        path = url("Pod", f"{meta['name']}/status", meta["namespace"])
        change = {"metadata": {"uid": meta["uid"]}, "status": status}
        self._api.request("PATCH", path, change, "application/strategic-merge-patch+json")

    def _finish(self, pod: dict) -> None:
        meta = pod["metadata"]
        same = {"uid": meta["uid"]}
        self._api.delete(
            "Pod", meta["name"], meta["namespace"], gracePeriodSeconds=0, preconditions=same
        )

    def _notice(self, before: dict | None, pod: dict | None) -> None:
        if not pod or pod["spec"].get("nodeName") in (None, *self.dead_nodes):
            return
        meta = pod["metadata"]
        if meta.get("deletionTimestamp"):
            if not (before and before["metadata"].get("deletionTimestamp")):
                self._schedule(self.stop_delay, self._finish, pod)
        elif not (before and before["spec"].get("nodeName")):
            if (meta["namespace"], meta["name"]) in self.preset:
                self.preset.remove((meta["namespace"], meta["name"]))
            else:
                self._schedule(self.start_delay, self._start_unless_done, pod)

    def _schedule(self, delay, action, pod: dict) -> None:
        due = time.monotonic() + (delay(pod) if callable(delay) else delay)
        with self._changed:
            heapq.heappush(self._agenda, (due, next(self._serial), action, pod))
            self._changed.notify()

    def _next(self) -> tuple:
        with self._changed:
            self._busy = False
            while (wait := self._agenda[0][0] - time.monotonic() if self._agenda else 60) > 0:
                self._changed.wait(min(wait, 60))
            self._busy = True
            return heapq.heappop(self._agenda)[2:]

    def _run(self) -> None:
        while True:
            action, pod = self._next()
            try:
                action(pod)
            except (OSError, Refused) as error:
                # These three say that the pod is gone, or that another has taken its name.
                if getattr(error, "status", None) not in (404, 409, 422):
                    self._schedule(0.1, action, pod)
