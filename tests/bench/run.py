#!/usr/bin/env python3
"""Measures respread on generated clusters, and sets the figures beside their targets.

A missed target is reported, and is no failure: times depend on the machine.
"""

from __future__ import annotations

import argparse
import dataclasses
import math
import statistics
import subprocess
import tempfile
from pathlib import Path

import busy
import growing
import measure
from measure import Cost
from replay import Replay
from shapes import SHAPES

QUIET_RUNS = 7  # its plan is over in milliseconds, and one run says little
RECOMMENDED = "../../policies/recommended.yaml"
MOST_PLAN_PER_LOAD = {"zone-returns": 2, "fragmented": 2, "packing": 2}  # 1 for the others
ABOUT = {
    **{name: shape.about for name, shape in SHAPES.items()},
    **growing.SHAPES,
    "busy": f"a live cycle waits, while {busy.PODS_A_SECOND} pods a second are replaced",
}
ROW = "{:<27} {:>5} {:>7} {:>7} {:>7} {:>7} {:>7} {:>8} {:>6} {:>7}"
COLUMNS = (
    "",
    "nodes",
    "load s",
    "plan s",
    "write s",
    "wall s",
    "CPU s",
    "peak MiB",
    "moves",
    "held",
)


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


class Bench:
    def __init__(self, options):
        self.options = options
        self.largest = max(options.nodes)
        self.costs = {}  # by shape and nodes
        self.targets = []  # of (what, figure, limit)

    def median_of(self, run, least_runs: int = 1) -> Cost:
        """Each phase has its own median."""
        costs = [run() for _ in range(max(self.options.runs, least_runs))]
        seconds = {
            phase: statistics.median(cost.seconds[phase] for cost in costs)
            for phase in costs[0].seconds
        }
        return dataclasses.replace(max(costs, key=lambda cost: cost.peak_mib), seconds=seconds)

    def show(self, title: str, nodes: int, cost: Cost) -> None:
        phases = (cost.seconds[name] for name in ("load", "plan", "report", "wall", "cpu"))
        figures = (*(f"{each:.2f}" for each in phases), f"{cost.peak_mib:.0f}")
        print(ROW.format(title, nodes, *figures, cost.moves, cost.held), flush=True)

    def expect(self, what: str, figure: float, limit: float) -> None:
        self.targets.append((what, figure, limit))

    def run_shape(self, name: str, nodes: int, server: Replay, folder: Path) -> None:
        flags = ["--kubeconfig", server.kubeconfig, "--cycle-timeout", self.options.cycle_timeout]
        least_runs = QUIET_RUNS if name == "quiet" else 1
        policy = SHAPES[name].policy or measure.USUAL_POLICY
        cost = self.median_of(lambda: measure.dry_run(folder, *flags, policy=policy), least_runs)
        self.costs[name, nodes] = cost
        self.show(name, nodes, cost)
        if cost.pending:
            print(f"  places {cost.placed} of {cost.pending} Pending pods", flush=True)
        extra = {
            "mixed": self.mixed,
            "quiet": self.quiet,
            "zone-returns": self.zone_returns,
        }
        if nodes != self.largest or self.options.plain:
            return
        self.expect_quick_plan(name, cost, MOST_PLAN_PER_LOAD.get(name, 1))
        if not SHAPES[name].policy:
            title = f"{name}, recommended"
            other = self.median_of(lambda: measure.dry_run(folder, *flags, policy=RECOMMENDED))
            self.show(title, nodes, other)
            self.expect_quick_plan(title, other, MOST_PLAN_PER_LOAD.get(name, 1))
        if name in extra:
            extra[name](server, folder, cost)

    def expect_quick_plan(self, title: str, cost: Cost, limit: float) -> None:
        figure = ratio(cost.seconds["plan"], cost.seconds["load"])
        self.expect(f"{title}: plan / load", figure, limit)

    def run_growing(self, name: str, nodes: int, folder: Path) -> None:
        cost = self.costs[name, nodes] = self.median_of(
            lambda: growing.dry_run(name, nodes, folder)
        )
        self.show(name, nodes, cost)
        smallest = min(self.options.nodes)
        if nodes > smallest:
            growth = nodes / smallest
            cpu = ratio(cost.seconds["cpu"], self.costs[name, smallest].seconds["cpu"])
            self.expect(f"{name}, {growth:g} times the cluster: CPU", cpu, 1.5 * growth)

    def run_busy(self, nodes: int, folder: Path) -> None:
        figures = busy.live_cycle(nodes, folder)
        idle, churned = figures.idle_cpu, figures.busy_cpu
        print(f"busy, {nodes} nodes: {churned:.2%} of a core, and {idle:.2%} idle", flush=True)

    def run_replayed(self, name: str, nodes: int, folder: Path) -> None:
        with Replay(SHAPES[name], nodes, folder) as server:
            if not self.options.exec:
                self.run_shape(name, nodes, server, folder)
                return
            shell = ["env", f"KUBECONFIG={server.kubeconfig}", "sh", "-c", self.options.exec]
            if code := subprocess.run(shell).returncode:
                raise SystemExit(code)

    def mixed(self, server: Replay, folder: Path, live: Cost) -> None:
        cluster = ["--kubeconfig", server.kubeconfig]
        audit = self.median_of(lambda: measure.to_the_end(folder, "audit", "-o", "json", *cluster))
        load = audit.seconds["load"]
        audit.seconds["plan"] = sum(
            audit.seconds[each] for each in ("index", "constraints", "outages")
        )
        self.show("mixed, audit", self.largest, audit)
        self.expect("mixed: whole audit / load", ratio(audit.seconds["wall"], load), 5)

        measure.to_the_end(folder, "snapshot", *cluster, output="snapshot.json")
        offline = measure.dry_run(folder, "--snapshot", folder / "snapshot.json")
        self.show("mixed, JSON snapshot", self.largest, offline)
        self.expect("mixed: memory from a snapshot / live", offline.peak_mib / live.peak_mib, 2)

    def quiet(self, server: Replay, folder: Path, _: Cost) -> None:
        load, cycle, lists = measure.long_lived(server, folder)
        self.expect("quiet: long-lived cycle / first load", ratio(cycle, load), 0.1)
        self.expect("quiet: lists in later cycles", lists, 0)

    def zone_returns(self, server: Replay, folder: Path, whole: Cost) -> None:
        plan = whole.seconds["plan"]
        first = measure.seconds_to_first_eviction(server, folder)
        self.expect("zone-returns: first eviction / whole plan", ratio(first, plan), 0.5)
        stop = measure.seconds_to_stop(server, folder, min(plan / 2, 10))
        self.expect("zone-returns: SIGTERM in mid-plan to exit, s", stop, 2)

        title, policy = "zone-returns, nomination", measure.with_nomination(folder)
        flags = ["--kubeconfig", server.kubeconfig, "--cycle-timeout", self.options.cycle_timeout]
        nominated = self.median_of(lambda: measure.dry_run(folder, *flags, policy=policy))
        self.show(title, self.largest, nominated)
        self.expect_quick_plan(title, nominated, MOST_PLAN_PER_LOAD["zone-returns"])

    def expect_growth(self, name: str) -> None:
        """Costs may grow a fifth faster than the cluster. A quiet plan only finds violations."""
        smallest = min(self.options.nodes)
        small, large = self.costs[name, smallest], self.costs[name, self.largest]
        growth = self.largest / smallest
        prefix = f"{name}, {growth:g} times the cluster:"
        load, plan = (ratio(large.seconds[each], small.seconds[each]) for each in ("load", "plan"))
        self.expect(f"{prefix} memory", large.peak_mib / small.peak_mib, 1.2 * growth)
        self.expect(f"{prefix} load", load, 1.2 * growth)
        if large.moves:
            self.expect(f"{prefix} plan per move", plan * small.moves / large.moves, growth)
        elif large.held:  # a hold, like a move, is decided by a pass over the nodes
            self.expect(f"{prefix} plan per held pod", plan * small.held / large.held, growth)
        else:
            self.expect(f"{prefix} finding violations", plan, 1.2 * growth)

    def show_targets(self) -> None:
        print(f"\n{'':<58} {'figure':>8} {'at most':>8}")
        for what, figure, limit in self.targets:
            verdict = (
                "met"
                if figure <= limit
                else "too quick to tell"
                if math.isnan(figure)
                else "MISSED"
            )
            print(f"{what:<58} {figure:>8.2f} {limit:>8g}  {verdict}")


def parse_options():
    shapes = "\n".join(f"  {name:<15} {about}" for name, about in ABOUT.items())
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"shapes:\n{shapes}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("shapes", nargs="*", metavar="SHAPE", help="default: all")
    add("--nodes", type=int, action="append", help="may be repeated; default: 500 and 5000")
    add("--runs", type=int, default=1, help="report the median of so many runs")
    add("--cycle-timeout", default="8m", help="for each dry run")
    add("--plain", action="store_true", help="only the dry runs")
    add("--exec", metavar="COMMAND", help="run this shell command, with $KUBECONFIG set, instead")
    options = parser.parse_args()
    if unknown := set(options.shapes) - set(ABOUT):
        parser.error(f"no such shape: {', '.join(unknown)}; there are {', '.join(ABOUT)}")
    options.shapes = options.shapes or list(SHAPES if options.exec or options.plain else ABOUT)
    if options.exec and not set(options.shapes) <= set(SHAPES):
        parser.error(f"--exec: only for {', '.join(SHAPES)}")
    options.nodes = sorted(set(options.nodes or (500, 5000)))
    if options.nodes[0] < 60:
        parser.error("--nodes: at least 60, so that a workload's replicas can be on hosts apart")
    return options


def main() -> None:
    options = parse_options()
    bench = Bench(options)
    if not options.exec:
        print(ROW.format(*COLUMNS), flush=True)
    for name in options.shapes:
        for nodes in options.nodes:
            with tempfile.TemporaryDirectory(prefix="respread-bench-") as folder:
                if name in SHAPES:
                    bench.run_replayed(name, nodes, Path(folder))
                elif name in growing.SHAPES:
                    bench.run_growing(name, nodes, Path(folder))
                else:
                    bench.run_busy(nodes, Path(folder))
        if name in SHAPES and len(options.nodes) > 1 and not options.exec:
            bench.expect_growth(name)
    if bench.targets:
        bench.show_targets()


if __name__ == "__main__":
    main()
