"""Runs respread against a replayed cluster, and reads off what it cost."""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

from replay import Replay

HERE = Path(__file__).resolve().parent
BINARY = Path(os.environ.get("RESPREAD", HERE.parents[1] / "build/respread")).resolve()
USUAL_POLICY = "policy.yaml"
TIMINGS = ["-v", "4", "--logging-format=json"]
PENDING_PODS = "MakeRoomForPendingPods"
IDLE_CYCLES = 5
PATIENCE_SECONDS = 90


@dataclass
class Cost:
    seconds: dict = field(default_factory=dict)  # by phase; also "wall" and "cpu"
    peak_mib: float = 0
    moves: int = 0
    held: int = 0
    pending: int = 0  # pods that were found waiting for room
    placed: int = 0


def unattended(policy: str = USUAL_POLICY) -> list:
    quiet = ["--secure-port=0", "--state-configmap=", "--output=json"]
    return ["--policy-config-file", HERE / policy, *quiet]


def with_nomination(folder: Path) -> str:
    """The path of a copy of the usual policy that steers by nomination."""
    usual, path = (HERE / USUAL_POLICY).read_text(), folder / "nomination.yaml"
    path.write_text(usual.replace("\nrespread:\n", "\nrespread:\n  steering: nomination\n"))
    return str(path)


def timings(log: str) -> list:
    """The phases that were logged, with their seconds."""
    records = (json.loads(line) for line in log.split("\n")[:-1] if '"timing"' in line)
    return [(each["phase"], int(each["ms"]) / 1000) for each in records]


def to_the_end(folder: Path, *arguments, output="report.json") -> Cost:
    """GNU time measures, since a child of this process would inherit its peak memory."""
    usage = folder / "usage"
    command = ["/usr/bin/time", "-o", usage, "-f", "%e %U %S %M", BINARY, *arguments, *TIMINGS]
    with (folder / output).open("wb") as out:
        done = subprocess.run(command, stdout=out, stderr=subprocess.PIPE, text=True)
    if done.returncode != 0:
        raise SystemExit(f"respread ended with {done.returncode}:\n{done.stderr[-2000:]}")
    wall, user, system, peak_kib = map(float, usage.read_text().split())
    return Cost({**dict(timings(done.stderr)), "wall": wall, "cpu": user + system}, peak_kib / 1024)


def dry_run(folder: Path, *arguments, policy: str = USUAL_POLICY) -> Cost:
    cost = to_the_end(folder, "--dry-run", *unattended(policy), *arguments)
    report = json.loads((folder / "report.json").read_text())
    cost.moves, cost.held = len(report["moves"]), sum(len(each["pods"]) for each in report["held"])
    waiting = [each for each in report["violations"] if each["strategy"] == PENDING_PODS]
    cost.pending, cost.placed = len(waiting), sum(each["cured"] for each in waiting)
    return cost


class Background:
    """respread while it runs against `server`."""

    def __init__(self, server: Replay, folder: Path, *arguments):
        self.log = folder / "log"
        command = [BINARY, "--kubeconfig", server.kubeconfig, *unattended(), *TIMINGS, *arguments]
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log)

    def __enter__(self) -> Background:
        return self

    def __exit__(self, *exception) -> None:
        self.process.kill()
        self.process.wait()

    def phases(self, name: str) -> list:
        return [seconds for phase, seconds in timings(self.log.read_text()) if phase == name]

    def until(self, condition) -> float:
        """Returns the time at which it first held."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise SystemExit(f"respread did not get there:\n{self.log.read_text()[-2000:]}")
            time.sleep(0.02)
        return time.monotonic()


def long_lived(server: Replay, folder: Path) -> tuple:
    """The seconds of the first load, the median of later cycles, and how many lists they made."""
    with Background(server, folder, "--descheduling-interval=1s") as run:
        run.until(lambda: run.phases("cycle"))
        lists_before = len(server.lists)
        run.until(lambda: len(run.phases("cycle")) > IDLE_CYCLES)
        later = statistics.median(run.phases("cycle")[1:])
        return run.phases("load")[0], later, len(server.lists) - lists_before


def seconds_to_first_eviction(server: Replay, folder: Path) -> float:
    """From the end of loading."""
    server.evictions.clear()
    with Background(server, folder) as run:
        loaded = run.until(lambda: run.phases("load"))
        return run.until(lambda: server.evictions) - loaded


def seconds_to_stop(server: Replay, folder: Path, after_seconds: float) -> float:
    """From a SIGTERM that comes so long into a dry run's plan."""
    with Background(server, folder, "--dry-run") as run:
        run.until(lambda: run.phases("load"))
        time.sleep(after_seconds)
        began = time.monotonic()
        run.process.terminate()
        run.process.wait(PATIENCE_SECONDS)
        return time.monotonic() - began
