"""Child processes and scratch folders that cannot outlive the test run.

A normal exit cleans up by itself. For a run that is killed, a janitor process is told of every
child and folder through a pipe, and removes what is left when that pipe closes.
"""

from __future__ import annotations

import atexit
import contextlib
import functools
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path


@functools.cache
def _janitor() -> subprocess.Popen:
    janitor = subprocess.Popen(
        [sys.executable, "-I", __file__],
        stdin=subprocess.PIPE,
        text=True,
        bufsize=1,
        start_new_session=True,
    )
    atexit.register(janitor.communicate)
    return janitor


def _tell(verb: str, subject: object) -> None:
    print(verb, subject, file=_janitor().stdin)


def spawn(command: list, **options) -> subprocess.Popen:
    """Starts a process, which the caller must pass to `end`."""
    _janitor()
    process = subprocess.Popen([str(word) for word in command], **options)
    _tell("started", process.pid)
    return process


def end(process: subprocess.Popen) -> None:
    """Kills the process if it still runs."""
    process.kill()
    process.wait()
    _tell("ended", process.pid)


def scratch_folder() -> Path:
    """A new folder that lasts until the end of the run."""
    folder = tempfile.mkdtemp(prefix="respread-test-")
    _tell("folder", folder)
    return Path(folder)


def unused_port() -> int:
    """A loopback port below the ephemeral range, where no outgoing connection can take it."""
    for port in random.SystemRandom().sample(range(12000, 32000), 200):
        with socket.socket() as listener, contextlib.suppress(OSError):
            listener.bind(("127.0.0.1", port))
            return port
    raise OSError("found no unused port on 127.0.0.1")


def eventually(condition, what: str, timeout: float = 60):
    """Returns the first true value of `condition()`. `what` names it in the failure."""
    give_up, pause = time.monotonic() + timeout, 0.01
    while not (value := condition()):
        if time.monotonic() > give_up:
            raise AssertionError(f"waited {timeout:g} s for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)
    return value


def _sweep() -> None:
    running, folders = set(), []
    for line in sys.stdin:
        verb, subject = line.rstrip("\n").split(" ", 1)
        if verb == "started":
            running.add(int(subject))
        elif verb == "ended":
            running.discard(int(subject))
        else:
            folders.append(subject)
    for pid in running:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    if running:
        time.sleep(0.2)  # a process that is still dying may write to its folder
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _sweep()
