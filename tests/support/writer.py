"""The client's writes one at a time, through tests/e2e/writer.c."""

from __future__ import annotations

import json
from pathlib import Path
from typing import NamedTuple

from . import program
from .tools import execute


class Written(NamedTuple):
    result: str
    error: str
    items: list


def write(kubeconfig: Path, *words: str) -> Written:
    binary = program.BINARY.parent / "tests/e2e/writer"
    output = execute(binary, kubeconfig, *words, env=program.environment()).stdout
    result, error, snapshot = output.split("\n", 2)
    return Written(result, error, json.loads(snapshot)["items"])
