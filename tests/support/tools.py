"""Finds the programs that tests need beside respread."""

from __future__ import annotations

import functools
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@functools.cache
def tool(name: str) -> str:
    """The path of etcd, kube-apiserver, helm and the like, installed on first use."""
    found = subprocess.run([ROOT / "scripts/tool", name], stdout=subprocess.PIPE, text=True)
    if found.returncode != 0:
        raise RuntimeError(f"{name} is not available: see the message above")
    return found.stdout.strip()
