"""Runs the binary under test: $RESPREAD, or build/respread."""

from __future__ import annotations

import functools
import itertools
import json
import os
import re
import signal
import subprocess
import unittest
from dataclasses import dataclass
from pathlib import Path

from . import children, objects
from .tools import ROOT

BINARY = Path(os.environ.get("RESPREAD", ROOT / "build/respread")).resolve()

_SANITIZER_REPORT = re.compile(r"(ERROR|WARNING): \w+Sanitizer|: runtime error: ")
_CRASHES = {-signal.SIGSEGV, -signal.SIGABRT, -signal.SIGBUS, -signal.SIGFPE, -signal.SIGILL}
_INHERITED = re.compile(r"PATH|TMPDIR|LD_LIBRARY_PATH|GCOV_\w+|\w+SAN_\w+")
_serial = itertools.count(1)


@functools.cache
def _folder() -> Path:
    return children.scratch_folder()


def new_folder() -> Path:
    """An empty folder that is removed when the run ends."""
    folder = _folder() / str(next(_serial))
    folder.mkdir()
    return folder


def write(name: str, content, folder: Path | None = None) -> Path:
    """Saves text or bytes as they are, and anything else as JSON, by default in a new folder."""
    if not isinstance(content, (str, bytes)):
        content = json.dumps(content, indent=1)
    path = (folder or new_folder()) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def snapshot(*parts) -> Path:
    """Saves objects, or lists of them, as `kubectl get -o json` would."""
    items = objects.cluster(*parts)
    return write("snapshot.json", {"apiVersion": "v1", "kind": "List", "items": items})


def environment(extra: dict | None = None) -> dict:
    """The developer's kubeconfig, proxy and service account stay out of every test's reach."""
    kept = {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)}
    return {**kept, "HOME": str(_folder()), **{k: str(v) for k, v in (extra or {}).items()}}


@dataclass
class Result:
    code: int
    out: str
    err: str

    @functools.cached_property
    def json(self):
        try:
            return json.loads(self.out)
        except ValueError as error:
            raise AssertionError(f"stdout is not JSON ({error})\n{self}") from None

    @property
    def moves(self) -> list:
        return self.json["moves"]

    @property
    def held(self) -> list:
        return self.json["held"]

    @property
    def violations(self) -> list:
        return self.json["violations"]

    def expect(self, code: int | None) -> Result:
        """Fails on a crash, on a sanitizer's report and, unless `code` is None, on another code."""
        if self.code in _CRASHES or _SANITIZER_REPORT.search(self.err):
            raise AssertionError(f"respread crashed\n{self}")
        if code not in (None, self.code):
            raise AssertionError(f"expected exit code {code}\n{self}")
        return self

    def __str__(self) -> str:
        return (
            f"exit code {self.code}\n-- stdout\n{self.out[-4000:]}\n-- stderr\n{self.err[-8000:]}"
        )


def run(*args, code: int | None = 0, timeout: float = 120, **options) -> Result:
    """Runs respread to its end and checks the exit code. `options` are those of `Running`."""
    with Running(*args, **options) as process:
        return process.wait(code, timeout)


def policy_flags(policy) -> list:
    """The flags for a policy given as a path, as YAML text, as a dict, or as None."""
    if policy is None:
        return []
    path = policy if isinstance(policy, Path) else write("policy.yaml", policy)
    return ["--policy-config-file", path]


def plan(parts, *args, policy=None, **options) -> Result:
    """The JSON plan for a list of objects, with no cluster."""
    return run("--snapshot", snapshot(parts), *policy_flags(policy), "-o", "json", *args, **options)


class Running:
    """respread in the background. `out` and `err` are what it has written so far."""

    def __init__(self, *args, stdin="", env=None, cwd=None, command=(BINARY,)):
        self._files = new_folder()
        with (
            open(write("stdin", stdin, self._files), "rb") as source,
            open(self._files / "stdout", "wb") as out,
            open(self._files / "stderr", "wb") as err,
        ):
            self.process = children.spawn(
                [*command, *args],
                stdin=source,
                stdout=out,
                stderr=err,
                env=environment(env),
                cwd=cwd,
            )

    def __enter__(self) -> Running:
        return self

    def __exit__(self, *exception) -> None:
        self.kill()

    @property
    def out(self) -> str:
        return (self._files / "stdout").read_bytes().decode(errors="replace")

    @property
    def err(self) -> str:
        return (self._files / "stderr").read_bytes().decode(errors="replace")

    def wait_until(self, condition, what: str, timeout: float = 60) -> None:
        """As `eventually`, but gives up when respread exits, and fails with what it wrote."""

        def holds() -> bool:
            exited = self.process.poll() is not None
            if not (value := condition()) and exited:
                raise AssertionError(f"respread exited while the test waited for {what}")
            return value

        try:
            children.eventually(holds, what, timeout)
        except AssertionError as failure:
            raise AssertionError(f"{failure}\n{self._result()}") from None

    def wait_for_log(self, text: str, timeout: float = 60) -> None:
        self.wait_until(lambda: text in self.err, f"{text!r} in the log", timeout)

    def wait(self, code: int | None = 0, timeout: float = 120) -> Result:
        try:
            self.process.wait(timeout)
        except subprocess.TimeoutExpired:
            self.kill()
            raise AssertionError(f"still running after {timeout:g} s\n{self._result()}") from None
        children.end(self.process)
        return self._result().expect(code)

    def signal(self, number: int) -> None:
        self.process.send_signal(number)

    def stop(self, code: int | None = 0) -> Result:
        """Sends SIGTERM and waits."""
        self.signal(signal.SIGTERM)
        return self.wait(code, timeout=30)

    def kill(self) -> Result:
        children.end(self.process)
        return self._result().expect(None)

    def _result(self) -> Result:
        return Result(self.process.returncode, self.out, self.err)


class TestCase(unittest.TestCase):
    maxDiff = None

    def start(self, *args, **options) -> Running:
        """Starts respread in the background, until the test ends at the latest."""
        running = Running(*args, **options)
        self.addCleanup(running.kill)
        return running
