"""Holds each eviction to maxUnavailablePerWorkload, by what the API server's watch shows."""

from __future__ import annotations

import time
from collections import defaultdict
from dataclasses import dataclass, field

from support.objects import is_ready
from support.pod_feed import PodFeed

# What others did this shortly before an eviction, respread cannot be expected to know.
UNSEEN_SECONDS = 3


def _is_evicted(pod: dict | None) -> bool:
    conditions = pod["status"].get("conditions", ()) if pod else ()
    return any(each.get("reason") == "EvictionByEvictionAPI" for each in conditions)


def _is_serving(pod: dict | None) -> bool:
    return bool(pod) and is_ready(pod) and not _is_evicted(pod)


def is_released(pod: dict | None) -> bool:
    return bool(pod) and "respread/released" in pod["metadata"].get("labels", {})


@dataclass
class _App:
    wanted: int = 0
    ready: int = 0
    # (until when, how many were down), to which respread's later evictions are added
    past: list = field(default_factory=list)

    def change(self, wanted: int = 0, ready: int = 0) -> None:
        now = time.monotonic()
        self.past = [each for each in self.past if each[0] > now - UNSEEN_SECONDS]
        self.past.append((now, self.wanted - self.ready))
        self.wanted += wanted
        self.ready += ready

    def evict(self) -> int:
        """How many are down now, leaving out what others have only just done."""
        self.change(ready=-1)
        self.past = [(until, down + 1) for until, down in self.past]
        return min(down for _, down in self.past)


class Availability:
    """Listens to the pod feed. Every eviction must be respread's."""

    def __init__(self, feed: PodFeed, most_down: int):
        self._lock, self._most_down = feed.lock, most_down
        self._apps: dict[str, _App] = defaultdict(_App)
        self._down_at_release: dict[str, int] = {}
        self.judged = 0
        self.breaches: list[str] = []
        feed.listeners.append(self._notice)

    def scale(self, name: str, replicas: int) -> None:
        with self._lock:
            app = self._apps[name]
            app.change(wanted=replicas - app.wanted)

    def _notice(self, before: dict | None, after: dict | None) -> None:
        meta = (after or before)["metadata"]
        app = self._apps[meta.get("labels", {}).get("app")]
        if is_released(after) and not is_released(before):
            app.change()
            self._down_at_release[meta["uid"]] = max(down for _, down in app.past)
        if not (_is_serving(before) and _is_evicted(after)):
            app.change(ready=_is_serving(after) - _is_serving(before))
            return
        self.judged += 1
        # A surge may begin with any number down, and must not add to them.
        allowed = max(self._most_down, self._down_at_release.get(meta["uid"], 0))
        if (down := app.evict()) > allowed:
            self.breaches.append(
                f"evicting {meta['namespace']}/{meta['name']} left {down} of {app.wanted} down"
            )
