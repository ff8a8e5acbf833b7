"""The whole comparison with kube-scheduler; docs/conformance.md describes it."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from types import ModuleType

from support.control_plane import release
from support.lab import Lab

from . import nomination, sampling, steering
from .generator import FEATURES, Case
from .placements import Bench


def seeds(text: str) -> list[int]:
    """ "3,10-12" is 3, 10, 11 and 12."""
    spans = [part.split("-") for part in text.split(",") if part]
    return [seed for span in spans for seed in range(int(span[0]), int(span[-1]) + 1)]


def compare_placements(options: argparse.Namespace) -> list[str]:
    with Bench(options.evidence) as bench:
        disagreements = bench.tally.disagreements
        for seed in options.seeds:
            case, known = Case(seed, options.pods, options.features), len(disagreements)
            print(
                f"seed {seed}: {len(case.nodes)} nodes, {len(case.features)} features", flush=True
            )
            bench.run(case)
            for each in disagreements[known:]:
                print(each, flush=True)
    print(bench.tally)
    return [f"{len(disagreements)} placements differ"] if disagreements else []


def judge_moves(part: ModuleType, numbers: list[int], size: int) -> list[str]:
    """`part` is nomination, sampling or steering."""
    tally = part.Tally()
    for seed in numbers:
        print(f"seed {seed}: {part.__name__}", flush=True)
        part.run(Lab.shared(), seed, size, tally)
    print(tally)
    return tally.faults()


def main() -> int:
    parser = argparse.ArgumentParser(prog="conformance", description=__doc__)
    parser.add_argument("--seeds", type=seeds, default="0-99", help="clusters under 100 nodes")
    parser.add_argument("--features", nargs="+", choices=FEATURES, help="what all of those use")
    parser.add_argument("--pods", type=int, default=50, help="placements in each of those")
    parser.add_argument("--large-seeds", type=seeds, default="0-2", help="clusters of 300 nodes")
    parser.add_argument("--steered-seeds", type=seeds, default="0-9", help="clusters to steer in")
    parser.add_argument("--nominated-seeds", type=seeds, default="0-5", help="to nominate in")
    parser.add_argument(
        "--evidence", type=Path, help="a folder for the inputs of wrong predictions"
    )
    options = parser.parse_args()
    print("Kubernetes {}.{}".format(*release()))
    faults = compare_placements(options) if options.seeds else []
    faults += judge_moves(steering, options.steered_seeds, 4) if options.steered_seeds else []
    faults += judge_moves(sampling, options.large_seeds, 48) if options.large_seeds else []
    if options.nominated_seeds and release() >= (1, 34):
        faults += judge_moves(nomination, options.nominated_seeds, 84)
        print(nomination.measure_policy(Lab.shared()))
    print("\n".join(f"FAILED: {fault}" for fault in faults) or "passed")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
