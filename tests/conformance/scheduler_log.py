"""Follows the log of kube-scheduler -v=10, which tells each verdict and each plugin's score."""

from __future__ import annotations

import re
import time
from dataclasses import dataclass, field
from pathlib import Path

from support.control_plane import release

Record = dict[str, str]  # its fields, and its "message"

# From this release on, victims are deleted after the verdict, and not before it.
PREEMPTS_APART = (1, 33)
CHOSE_TARGET = "the target node for the preemption is determined"
FINISHED = "Async Preemption finished completely"
PREEMPTED = "Preemptor Pod preempted victim Pod"
VERDICTS = (
    "Successfully bound pod to node",
    "BindPodVolumes",
    "Unable to schedule pod; no fit; waiting",
    "Error scheduling pod; retrying",
)

# HTTP requests are most of the log, and are left out.
_RECORD = re.compile(r'^[IWE]\d{4} [^\]\n]*\] "(?!Request|Response)([^"\n]*)" (.*)$', re.MULTILINE)
_FIELD = re.compile(r'(\w+)=(?:"((?:[^"\\]|\\.)*)"|(\S*))')


@dataclass
class Attempt:
    """The scheduler's first try at one pod."""

    node: str | None = None
    binds_volumes: bool = False  # so it has reserved the node, and is not bound yet
    failure: str = ""  # why it found no node
    scores: dict[str, dict[str, int]] = field(default_factory=dict)  # by node and plugin
    totals: dict[str, int] = field(default_factory=dict)
    nominated: str | None = None
    victims: list[str] = field(default_factory=list)  # as NAMESPACE/NAME


class SchedulerLog:
    def __init__(self, path: Path) -> None:
        self._path, self._offset = path, 0
        self._records: list[Record] = []

    def _read(self) -> None:
        with self._path.open("rb") as log:
            log.seek(self._offset)
            whole_lines = log.read().rpartition(b"\n")[0]
        self._offset += len(whole_lines)
        for message, rest in _RECORD.findall(whole_lines.decode(errors="replace")):
            fields = {key: quoted or bare for key, quoted, bare in _FIELD.findall(rest)}
            self._records.append({**fields, "message": message})

    def find(self, *messages: str, before: Record | None = None, **wanted: str) -> list[Record]:
        """The records that have one of the messages and all of these fields."""
        self._read()
        records = self._records[: self._records.index(before)] if before else self._records
        return [r for r in records if r["message"] in messages and wanted.items() <= r.items()]

    def wait(self, *messages: str, **wanted: str) -> Record:
        """The first such record."""
        deadline, pause = time.monotonic() + 120, 0.002
        while time.monotonic() < deadline:
            if found := self.find(*messages, **wanted):
                return found[0]
            time.sleep(pause)
            pause = min(pause * 1.5, 0.05)
        raise AssertionError(f"kube-scheduler never logged {messages} for {wanted}")

    def forget(self) -> None:
        self._read()
        self._records.clear()

    def victims(self, preemptor: str, before: Record | None = None) -> list[str]:
        found = self.find(PREEMPTED, before=before, preemptor=preemptor)
        return sorted({each["victim"] for each in found})

    def has_finished_preempting(self, pod: str) -> bool:
        if release() >= PREEMPTS_APART:
            return len(self.find(FINISHED, preemptor=pod)) == len(self.find(CHOSE_TARGET, pod=pod))
        ends = self.find(*VERDICTS, "Plugin failed", "Skip schedule deleting pod", pod=pod)
        return len(ends) >= len(self.find("Attempting to schedule pod", pod=pod))

    def attempt(self, pod: str) -> Attempt:
        """Waits for the verdict on NAMESPACE/NAME."""
        verdict = self.wait(*VERDICTS, pod=pod)
        binds_volumes = verdict["message"] == "BindPodVolumes"
        attempt = Attempt(verdict.get("node"), binds_volumes, verdict.get("err", ""))
        for each in self.find("Plugin scored node for pod", before=verdict, pod=pod):
            attempt.scores.setdefault(each["node"], {})[each["plugin"]] = int(each["score"])
        for each in self.find("Calculated node's final score for pod", before=verdict, pod=pod):
            attempt.totals[each["node"]] = int(each["score"])
        if release() >= PREEMPTS_APART and self.find(CHOSE_TARGET, before=verdict, pod=pod):
            finish = self.wait(FINISHED, preemptor=pod)
            attempt.nominated, attempt.victims = finish["node"], self.victims(pod, before=finish)
        elif preempted := self.find(PREEMPTED, before=verdict, preemptor=pod):
            attempt.nominated, attempt.victims = preempted[0]["node"], self.victims(pod, verdict)
        return attempt
