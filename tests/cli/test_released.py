"""What earlier releases wrote still loads whole, and their JSON reports have lost no field.

The files in tests/data/released are those releases' own output. Never edit or regenerate them.
"""

import json
import re
from datetime import datetime, timedelta, timezone

from support import program
from support.faulty_server import ALWAYS, document, say, status
from support.mock_api import TOKEN, MockApi, MockTest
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
    def test_a_snapshot_keeps_every_object_and_field(self):
        for name in ("0.1.0/snapshot.json", "0.2.0/every-field.json", "0.2.0/snapshot.json"):
            with self.subTest(name):
                old = json.loads((RELEASED / name).read_text())
                result = program.run("snapshot", "--snapshot", RELEASED / name)
                new = result.json
                self.assertNotIn("warning", result.err)
                self.assertEqual(set(leaves(old["items"])) - set(leaves(new["items"])), set())
                self.assertEqual(new["respread"]["taken"], old["respread"]["taken"])
                self.assertLessEqual(set(old["respread"]["kinds"]), set(new["respread"]["kinds"]))

    def test_a_state_is_obeyed_and_written_back_with_all_that_it_held(self):
        # Only the year is changed, so that nothing in it has expired.
        text = (RELEASED / "0.1.0/state-configmap.json").read_text().replace("2026-", "2999-")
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


class KilledInMidSurge(MockTest):
    """What 0.2.0 left on a real control plane: cluster.json, its state and its snapshot.

    A move of shop/api had missed. Then it tainted a1, released web-0 there, and was killed. The new
    pod of web is Ready on a2.
    """

    FOLDER = RELEASED / "0.2.0"
    RECENT = timedelta(minutes=3)  # the nodes have settled, and the back-off still holds
    NEW_POD = "web-5d8f7c-h87g8"
    SURGING = policy(
        SPREAD, HighNodeUtilization={"thresholds": {"cpu": 20}}, respread={"surge": "whenNeeded"}
    )

    def read(self, name, age):
        """Moves every time in the file by the same amount, so that it is of that age."""
        taken = json.loads((self.FOLDER / "snapshot.json").read_text())["respread"]["taken"]
        shift = datetime.now(timezone.utc) - age - datetime.strptime(taken, "%Y-%m-%dT%H:%M:%S%z")

        def shifted(match):
            return f"{datetime.fromisoformat(match[0]) + shift:%Y-%m-%dT%H:%M:%S}"

        text = (self.FOLDER / name).read_text()
        return json.loads(re.sub(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d", shifted, text))

    def left_behind(self, age=RECENT):
        self.state = self.read("state-configmap.json", age)
        api = MockApi(self.read("cluster.json", age)["items"], self.state)
        api.grants_more = True
        self.addCleanup(api.close)
        return api

    def cleanup(self, api, *flags, code=0):
        kubeconfig = api.kubeconfig({"token": TOKEN})
        return program.run("cleanup", "--kubeconfig", kubeconfig, *flags, code=code)

    def assert_untainted(self, api):
        self.assertFalse(api.find("Node", "a1")["spec"].get("taints"))

    def assert_given_back(self, api):
        meta = api.find("Pod", "web-0", "default")["metadata"]
        self.assertEqual(meta["labels"], {"app": "web", "pod-template-hash": "5d8f7c"})
        self.assertFalse(meta.get("annotations"))
        self.assertEqual(api.evicted, [self.NEW_POD])

    def test_the_snapshot_plans(self):
        settled = "--now=2026-12-30T01:10:00Z"
        result = program.run("--snapshot", self.FOLDER / "snapshot.json", settled, "-o", "json")
        routes = [(move["workload"], move["from"], move["to"]) for move in result.moves]
        self.assertEqual(routes, [("Deployment/api", "a2", ["b1"])])

    def test_the_back_off_is_obeyed_and_written_back_whole(self):
        api = self.left_behind()
        result = program.run(*self.flags(api, self.SURGING))
        self.assertNotIn("warning", result.err)
        held = {(each["workload"], each["reason"]) for each in result.held}
        self.assertIn(("Deployment/api", "backed-off"), held)

        written = api.written("respread-state")[-1]
        old, new = (json.loads(each["data"]["state.json"]) for each in (self.state, written))
        self.assertIn(*old["workloads"], new["workloads"])
        self.assertEqual(new["cordons"], old["cordons"])

    def test_the_namespace_waits_for_a_pod_that_was_never_created(self):
        state = self.read("state-configmap.json", self.RECENT)
        lacking = deployment("web", "a1", replicas=2)
        api = MockApi(zones(a=1, b=1), lacking, deployment("blog", "a1 a1", spread=spread()), state)
        self.addCleanup(api.close)
        (held,) = program.run(*self.flags(api)).held
        self.assertEqual((held["workload"], api.evicted), ("Deployment/blog", []))
        self.assertIn("a replacement in its namespace was not created", held["message"])

    def test_a_run_finishes_the_surge_and_lifts_the_taint(self):
        api = self.left_behind()
        (move,) = program.run(*self.flags(api, self.SURGING)).moves
        self.assertEqual((move["replacement"], move["outcome"]), (self.NEW_POD, "landed"))
        self.assertEqual(api.evicted, ["web-0"])
        self.assert_untainted(api)

    def test_cleanup_gives_the_pod_back_and_lifts_the_taint(self):
        api = self.left_behind()
        self.cleanup(api)
        self.assert_given_back(api)
        self.assert_untainted(api)

    def test_the_new_pod_stays_if_the_old_one_has_failed_since_it_was_listed(self):
        api = self.left_behind()
        old = api.find("Pod", "web-0", "default")
        api.inject(say(document({**old, "status": {"phase": "Running"}})), "get pods", ALWAYS)
        self.assertIn("web-0 is no longer Ready", self.cleanup(api, code=1).err)
        self.assertEqual(api.evicted, [])

    def test_another_installation_gives_the_pod_back_only_after_an_hour(self):
        api = self.left_behind()
        self.cleanup(api, "--state-configmap=other")
        self.assertEqual(api.seen("patch"), [])
        api = self.left_behind(timedelta(hours=2))
        self.cleanup(api, "--state-configmap=other")
        self.assert_given_back(api)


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
        lists = RELEASED.glob("*/report-fields.txt")
        released = [line for each in lists for line in each.read_text().splitlines()]
        self.assertTrue(released)
        self.assertEqual([line for line in released if line not in found], [])
