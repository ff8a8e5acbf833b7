"""Follows the log of kube-scheduler -v=10, which tells each verdict and each plugin's score."""

from __future__ import annotations

import re
import time
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

_RECORD = re.compile(r'^[IWE]\d{4} [^\]]*\] "([^"]*)" (.*)$', re.MULTILINE)
_FIELD = re.compile(r'(\w+)=(?:"((?:[^"\\]|\\.)*)"|(\S*))')
# Bodies of HTTP requests are most of the log.
_IGNORED = ("Request", "Response", "HTTP")


@dataclass
class Attempt:
    """The scheduler's first try at one pod."""

    node: str | None = None
    failure: str = ""  # why it found no node
    scores: dict[str, dict[str, int]] = field(default_factory=dict)  # by node and plugin
    totals: dict[str, int] = field(default_factory=dict)
    nominated: str | None = None
    victims: list[str] = field(default_factory=list)  # as NAMESPACE/NAME


class SchedulerLog:
    def __init__(self, path: Path) -> None:
        self._path, self._offset = path, 0
        self._records: dict[str, list[dict[str, str]]] = defaultdict(list)  # by message

    def _read(self) -> None:
        with self._path.open("rb") as log:
            log.seek(self._offset)
            whole_lines = log.read().rpartition(b"\n")[0]
        self._offset += len(whole_lines)
        for message, rest in _RECORD.findall(whole_lines.decode(errors="replace")):
            if not message.startswith(_IGNORED):
                fields = {key: quoted or bare for key, quoted, bare in _FIELD.findall(rest)}
                self._records[message].append(fields)

    def find(self, message: str, **wanted: str) -> list[dict[str, str]]:
        return [each for each in self._records[message] if wanted.items() <= each.items()]

    def wait(self, *messages: str, **wanted: str) -> dict[str, str]:
        """The first record that has one of the messages and all of these fields."""
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline:
            self._read()
            for message in messages:
                for record in self.find(message, **wanted):
                    return record
            time.sleep(0.002)
        raise AssertionError(f"kube-scheduler never logged {messages} for {wanted}")

    def forget(self) -> None:
        self._read()
        self._records.clear()

    def attempt(self, pod: str) -> Attempt:
        """Waits for the verdict on NAMESPACE/NAME. A pod whose volumes are still to be bound counts
        as placed once it has reserved them."""
        verdict = self.wait(
            "Successfully bound pod to node",
            "BindPodVolumes",
            "Unable to schedule pod; no fit; waiting",
            "Error scheduling pod; retrying",
            pod=pod,
        )
        attempt = Attempt(verdict.get("node"), verdict.get("err", ""))
        for each in self.find("Plugin scored node for pod", pod=pod):
            attempt.scores.setdefault(each["node"], {})[each["plugin"]] = int(each["score"])
        for each in self.find("Calculated node's final score for pod", pod=pod):
            attempt.totals[each["node"]] = int(each["score"])
        # A verdict that comes of preemption does not say that it would not help.
        if attempt.failure and self.find(
            "the target node for the preemption is determined", pod=pod
        ):
            attempt.nominated = self.wait("Async Preemption finished completely", preemptor=pod)[
                "node"
            ]
            preempted = self.find("Preemptor Pod preempted victim Pod", preemptor=pod)
            attempt.victims = sorted(each["victim"] for each in preempted)
        return attempt
