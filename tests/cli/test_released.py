"""What release 0.1.0 wrote still loads whole, and its JSON reports have lost no field.

The files in tests/data/released are that release's own output. Never edit or regenerate them.
"""

import json

from support import program
from support.faulty_server import ALWAYS, say, status
from support.mock_api import MockTest
from support.objects import (
    HOST,
    SPREAD,
    apart,
    budget,
    deployment,
    node,
    pod,
    policy,
    priority_class,
    spread,
    stateful_set,
    zones,
)
from support.tools import ROOT

RELEASED = ROOT / "tests/data/released"
TYPES = {dict: "object", list: "array", str: "string", int: "integer", bool: "boolean"}


def leaves(value, path=""):
    """Each scalar with its path, such as items[0].kind."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for i, inner in enumerate(value):
            yield from leaves(inner, f"{path}[{i}]")
    else:
        yield path, value


def fields(value, path):
    """Lines such as "Plan.moves[].pod string", for a value and all within it.

    The keys under `counts` are domains, not fields.
    """
    yield f"{path} {TYPES.get(type(value), type(value).__name__)}"
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from fields(inner, f"{path}.{'*' if 'counts' in path.split('.') else key}")
    elif isinstance(value, list):
        for inner in value:
            yield from fields(inner, f"{path}[]")


class Stored(MockTest):
    def test_a_snapshot_of_every_kind_and_field(self):
        path = RELEASED / "snapshot.json"
        old, result = json.loads(path.read_text()), program.run("snapshot", "--snapshot", path)
        self.assertNotIn("warning", result.err)
        self.assertEqual(set(leaves(old["items"])) - set(leaves(result.json["items"])), set())
        self.assertEqual(result.json["respread"]["taken"], old["respread"]["taken"])
        self.assertLessEqual(set(old["respread"]["kinds"]), set(result.json["respread"]["kinds"]))

    def test_a_state_is_obeyed_and_written_back_with_all_that_it_held(self):
        # Only the year is changed, so that nothing in it has expired.
        text = (RELEASED / "state-configmap.json").read_text().replace("2026-", "2999-")
        state = json.loads(text)
        api = self.serve(state, deployment("shop", "a1 a1", spread=spread()))
        result = program.run(*self.flags(api))
        self.assertNotIn("warning", result.err)
        held = [(each["workload"], each["reason"]) for each in result.held]
        self.assertEqual(held, [("Deployment/web", "backed-off")])

        written = api.written("respread-state")[-1]
        old, new = (json.loads(each["data"]["state.json"]) for each in (state, written))
        kept = {entry["workload"]: set(leaves(entry)) for entry in new["workloads"]}
        self.assertEqual(set(kept), {"Deployment/web", "Deployment/api", "Deployment/shop"})
        for entry in old["workloads"]:
            self.assertLessEqual(set(leaves(entry)), kept[entry["workload"]])


ROOMY = [
    zones(a=1, b=1, c=1),
    deployment("web", "a1 a1 a1 b1 b1 b1", spread=spread()),
    deployment("guarded", "a1 a1", spread=spread()),
    deployment("scratch", "a1 a1", spread=spread(), volumes=[{"name": "a", "emptyDir": {}}]),
    deployment("loose", "a1 a1 a1"),
    budget("guarded", max_unavailable=0),
    pod("odd", schedulerName="other"),
]
FULL = [
    zones(a=1, b=1),
    deployment("high", "a1", cpu="3", priority=10),
    deployment("low", "b1", cpu="3"),
    deployment("lone", "a1 b1", affinity=apart("lone")),
    stateful_set("db", "a1"),
    priority_class("priority-20", 20),
    pod("bare", "a1"),
    pod("huge", cpu="9"),
    pod("urgent", cpu="3", priority=5),
]
LARGE = [zones(a=75, b=75), deployment("web", "a1 a1 a1", spread=spread(HOST))]
CRAMPED = [node("a1", "a"), node("b1", "b", cpu="10m"), deployment("web", "a1 a1", spread=spread())]


class Reports(MockTest):
    def offline(self, cluster, *words, code=0):
        snapshot = program.snapshot(cluster)
        return program.run(*words, "--snapshot", snapshot, "-o", "json", code=code).json

    def reports(self):
        """Enough reports for each field to show, the optional ones included."""
        teams = program.write("default.yaml", "profiles: [").parent
        broken = ["--namespace-policy-dir", teams]
        for_autoscaler = policy(SPREAD, respread={"evictForAutoscaler": True})
        yield self.offline(ROOMY, "run")
        yield self.offline(ROOMY, "run", *broken)
        yield self.offline(LARGE, "run")
        yield self.offline(CRAMPED, "run", *program.policy_flags(for_autoscaler))
        yield program.run(*self.flags(self.serve())).json
        refusing = self.serve()
        refusing.inject(
            say(status(403, "admission webhook denied")), "create pods/eviction", ALWAYS
        )
        yield program.run(*self.flags(refusing)).json
        unplaced = self.serve()
        unplaced.landing = None
        yield program.run(*self.flags(unplaced), "--cycle-timeout=2s").json

        yield self.offline(ROOMY, "audit", "-n", "default")
        yield self.offline(FULL, "audit")

        for name in ("web-0", "guarded-0", "scratch-0", "odd"):
            yield self.offline(ROOMY, "explain", name)
        for name in ("huge", "urgent"):
            yield self.offline(FULL, "explain", name)
        yield self.offline(ROOMY, "explain", "web-0", *broken)
        yield self.offline(LARGE, "explain", "web-0")
        nominee = pod("nominee")
        nominee["status"]["nominatedNodeName"] = "a1"
        yield self.offline([zones(a=1), nominee], "explain", "nominee")

        def manifest(**options):
            return "-f", program.write("new.json", deployment("new", replicas=3, **options)[0])

        yield self.offline(ROOMY, "simulate", *manifest(spread=spread()), "--cordon=c1")
        yield self.offline(zones(a=2), "simulate", *manifest())
        yield self.offline(FULL, "simulate", *manifest(), "--remove=a1")
        yield self.offline(FULL, "simulate", *manifest(cpu="3", priority=20))

        scheduler = ["--scheduler-config", ROOT / "policies/schedulers/most-allocated.yaml"]
        yield program.run("validate", "-o", "json", *scheduler).json
        yield program.run("validate", "-o", "json", *broken, code=2).json
        old = program.write(
            "old.yaml", "apiVersion: descheduler/v1alpha1\nkind: DeschedulerPolicy\nstrategies: {}"
        )
        yield program.run("validate", "-o", "json", old, code=2).json

    def test_every_released_field_is_there_with_its_type(self):
        found = {line for report in self.reports() for line in fields(report, report["kind"])}
        released = (RELEASED / "report-fields.txt").read_text().splitlines()
        self.assertEqual([line for line in released if line not in found], [])
