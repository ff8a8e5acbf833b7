"""Finds and runs the programs that tests need beside respread."""

from __future__ import annotations

import functools
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# What an enclosing make passes down, and what would point git at another repository.
_NOT_INHERITED = ("MAKE", "MFLAGS", "SANITIZE", "ONLY", "GIT_", "SOURCE_DATE_EPOCH")


@functools.cache
def tool(name: str) -> str:
    """The path of etcd, kube-apiserver, helm and the like, installed on first use."""
    found = subprocess.run([ROOT / "scripts/tool", name], stdout=subprocess.PIPE, text=True)
    if found.returncode != 0:
        raise RuntimeError(f"{name} is not available: see the message above")
    return found.stdout.strip()


def execute(*command, stdin="", cwd=ROOT, env=None, check=True) -> subprocess.CompletedProcess:
    """Runs a command to its end. With `check`, the test fails unless it succeeds."""
    if env is None:
        env = {k: v for k, v in os.environ.items() if not k.startswith(_NOT_INHERITED)}
    words = [str(word) for word in command]
    done = subprocess.run(words, input=stdin, cwd=cwd, env=env, capture_output=True, text=True)
    if check and done.returncode != 0:
        raise AssertionError(f"{' '.join(words)} failed:\n{done.stdout[-4000:]}{done.stderr}")
    return done
