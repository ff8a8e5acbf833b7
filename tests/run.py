#!/usr/bin/env python3
"""Runs tests side by side and ends with one line: "N passed, N failed".

Each SUITE is a folder of test_*.py files or a Check program. A worker process takes one test
class at a time, and keeps its control plane, if it starts one, for the next.
"""

from __future__ import annotations

import argparse
import multiprocessing
import os
import re
import subprocess
import sys
import threading
import time
import unittest
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Tally:
    passed: int = 0
    failures: list = field(default_factory=list)  # of (test, what went wrong)
    skips: list = field(default_factory=list)  # of (test, why)


def leaves(suite):
    for test in suite:
        yield from leaves(test) if isinstance(test, unittest.TestSuite) else [test]


def discover(folder: Path) -> list:
    return list(leaves(unittest.TestLoader().discover(str(folder))))


def class_of(test) -> str:
    return test.id().rpartition(".")[0]


def run_class(folder: Path, ids: list) -> Tally:
    tests = [test for test in discover(folder) if test.id() in ids]
    result = Outcomes()
    unittest.TestSuite(tests).run(result)
    failures = [(str(test), trace) for test, trace in result.errors + result.failures]
    failures += [(str(test), "passed unexpectedly") for test in result.unexpectedSuccesses]
    return Tally(result.passed, failures, [(str(test), why) for test, why in result.skipped])


class Outcomes(unittest.TestResult):
    passed = 0

    def addSuccess(self, test):
        self.passed += 1


def run_check(program: Path) -> Tally:
    env = {"CK_TIMEOUT_MULTIPLIER": "10", **os.environ, "CK_VERBOSITY": "normal"}
    done = subprocess.run(
        [program.resolve()], env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    output = done.stdout.decode(errors="replace")
    totals = re.findall(r"Checks: (\d+), Failures: (\d+), Errors: (\d+)", output)
    failed = sum(int(failures) + int(errors) for _, failures, errors in totals)
    passed = sum(int(checks) for checks, _, _ in totals) - failed
    if not failed and (done.returncode != 0 or not totals):
        failed, output = 1, f"{output}exit code {done.returncode}"
    return Tally(passed, [(str(program), output)] * failed)


def die_with_parent() -> None:
    """A worker whose runner was killed would wait for work, and keep its control plane, forever."""

    def watch() -> None:
        multiprocessing.parent_process().join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def timed(job, *args) -> tuple:
    start = time.monotonic()
    return job(*args), time.monotonic() - start


def collect(suites: list, words: list) -> dict:
    """The jobs by title. With `words`, only tests whose name contains one of them."""

    def wanted(name: str) -> bool:
        return not words or any(word.removesuffix(".py") in name for word in words)

    jobs = {}
    for suite in suites:
        if not suite.is_dir():
            if wanted(suite.name):
                jobs[suite.name] = (run_check, suite)
            continue
        for test in discover(suite):
            # A file that cannot be imported turns up as a test of the loader's, and always counts.
            if wanted(f"{suite}/{test.id()}") or class_of(test).startswith("unittest.loader"):
                jobs.setdefault(class_of(test), (run_class, suite, []))[2].append(test.id())
    return jobs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", metavar="SUITE", nargs="+", type=Path)
    parser.add_argument("-j", "--jobs", type=int, default=2, help="workers (default: 2)")
    parser.add_argument("-k", "--only", default="", help="words; a test's name must contain one")
    options = parser.parse_args()
    jobs = collect(options.suites, options.only.split())
    if not jobs:
        parser.error(f"no test matches {options.only!r}")

    total = Tally()
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(options.jobs, context, die_with_parent) as pool:
        titles = {pool.submit(timed, *job): title for title, job in jobs.items()}
        for future in as_completed(titles):
            tally, seconds = future.result()
            verdict = "FAIL" if tally.failures else "ok" if tally.passed else "skip"
            print(f"{verdict:4} {titles[future]} ({tally.passed} in {seconds:.1f} s)", flush=True)
            total.passed += tally.passed
            total.failures += tally.failures
            total.skips += tally.skips

    for test, why in total.skips:
        print(f"skipped {test}: {why}")
    for test, trace in dict.fromkeys(total.failures):
        print(f"\n==== {test}\n{trace.rstrip()}\n")
    print(f"{total.passed} passed, {len(total.failures)} failed")
    return 1 if total.failures else 0


if __name__ == "__main__":
    sys.exit(main())
