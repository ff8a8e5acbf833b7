"""One run on a real control plane: what it evicts, what stops it, and what it leaves behind."""

import json
from collections import Counter

from support import service
from support.children import eventually
from support.lab import LabTest
from support.objects import (
    HOST,
    SPREAD,
    ZONE,
    budget,
    deployment,
    node,
    on_nodes,
    pod,
    policy,
    spread,
    stateful_set,
    zones,
)

EVEN = {"a": 2, "b": 2, "c": 2}
PAUSE = {"metadata": {"annotations": {"respread/paused": "true"}}}


def web(**options):
    return deployment("web", {"a1": 3, "b1": 3}, **{"spread": spread(), **options})


def outcomes(result):
    return [move["outcome"] for move in result.moves]


def reasons(result):
    return {held["reason"] for held in result.held}


class ZoneReturns(LabTest):
    def test_two_evictions_one_at_a_time_each_explained(self):
        self.lab.load(zones(a=1, b=1, c=1), web())
        result = self.lab.run("--logging-format=json", "--fail-on-findings", policy=policy(SPREAD))

        evicted = self.lab.record.evictions()
        self.assertCountEqual([each.node for each in evicted], ["a1", "b1"])
        self.assertEqual(self.lab.counts("web"), EVEN)
        self.assertEqual(self.lab.record.lowest_ready("web"), 5)
        self.assertEqual(
            [(m["pod"], m["to"], m["wave"], m["outcome"]) for m in result.moves],
            [(each.pod, ["c1"], wave, "landed") for wave, each in enumerate(evicted, 1)],
        )

        records = service.eviction_records(result.err)
        in_c = [p["metadata"]["name"] for p in self.lab.pods() if p["spec"]["nodeName"] == "c1"]
        self.assertCountEqual([each["replacement"] for each in records], in_c)
        first, last = records
        self.assertEqual((first["before"], last["after"]), ("a=3 b=3 c=0", "a=2 b=2 c=2"))
        self.assertEqual(
            [first[key] for key in ("pod", "workload", "predicted", "actual")],
            [evicted[0].pod, "Deployment/web", "c1", "c1"],
        )
        self.assertIn(ZONE, first["rule"])
        self.assertTrue(first["policy"].endswith("policy.yaml"))

        events = [each for each in self.lab.api.list("Event") if each["reason"] == SPREAD]
        self.assertCountEqual(
            [(each["involvedObject"]["kind"], each["involvedObject"]["name"]) for each in events],
            [("Deployment", "web")] * 2 + [("Pod", each.pod) for each in evicted],
        )
        for event in events:
            self.assertIn("should land on c1", event["message"])

    def test_a_zone_that_cannot_take_them_gets_nothing(self):
        self.lab.load(zones(a=1, b=1, c=1), web(), pod("hog", "c1", cpu="3950m"))
        full = self.lab.run("--fail-on-findings", policy=policy(SPREAD), code=3)
        self.assertEqual(reasons(full), {"no-room"})

        self.lab.api.delete("Pod", "hog", gracePeriodSeconds=0)
        self.lab.update_node("c1", cordoned=True)
        cordoned = self.lab.run(policy=policy(SPREAD))
        self.assertIn("cordoned", cordoned.held[0]["message"])
        self.assertEqual({each.resource for each in self.lab.record.writes()}, {"configmaps"})

    def test_the_dry_run_names_as_many_moves_as_the_real_run_makes(self):
        self.lab.load(
            zones(a=2, b=1, c=1),
            web(),
            budget("web"),
            deployment("api", {"a1": 5, "a2": 4}, spread=spread()),
            stateful_set("db", "a1 a2 a2", spread=spread()),
            deployment("calm", "a1 b1 c1", spread=spread()),
        )
        dry = self.lab.run("--dry-run", policy=policy(SPREAD))
        self.assertEqual(self.lab.record.writes(), [])
        real = self.lab.run(policy=policy(SPREAD))

        wanted = {"Deployment/web": 2, "Deployment/api": 6, "StatefulSet/db": 2}
        self.assertEqual(Counter(move["workload"] for move in dry.moves), wanted)
        self.assertEqual(Counter(move["workload"] for move in real.moves), wanted)
        self.assertEqual(set(outcomes(real)), {"landed"})
        evicted = Counter(each.app for each in self.lab.record.evictions())
        self.assertEqual(evicted, {"web": 2, "api": 6, "db": 2})

    def test_mode_report_evicts_only_in_the_enforced_namespaces(self):
        self.lab.load(zones(a=1, b=1, c=1), web(), web(namespace="shop"))
        settings = {"mode": "report", "enforceNamespaces": ["shop"]}
        result = self.lab.run(
            "--fail-on-findings", policy=policy(SPREAD, respread=settings), code=3
        )
        self.assertEqual(
            Counter((move["namespace"], move["outcome"]) for move in result.moves),
            {("shop", "landed"): 2, ("default", "planned"): 2},
        )
        self.assertEqual({each.namespace for each in self.lab.record.evictions()}, {"shop"})


class Brakes(LabTest):
    def start_held(self, *args, settings=None):
        """Starts a run, and returns it with its first replacement, which is kept from Ready."""
        self.lab.kubelet.start_delay = 3600
        before = {each["metadata"]["name"] for each in self.lab.pods(namespace=None)}
        running = self.start(
            *self.lab.flags(policy(SPREAD, respread=settings or {})), "-ojson", *args
        )

        def replacements():
            pods = [each for each in self.lab.pods(namespace=None) if each["spec"].get("nodeName")]
            return [each for each in pods if each["metadata"]["name"] not in before]

        (replacement,) = eventually(replacements, "a replacement")
        self.lab.kubelet.start_later_pods()
        return running, replacement

    def test_a_pause_in_mid_cycle_stops_the_next_eviction(self):
        for paused in ("shop", "default"):
            with self.subTest(paused=paused):
                self.lab.reset()
                self.lab.load(zones(a=1, b=1, c=1), web(namespace="shop"))
                running, replacement = self.start_held()
                self.lab.api.patch("Namespace", paused, PAUSE)
                self.lab.kubelet.start(replacement)
                result = running.wait()
                self.assertEqual((outcomes(result), reasons(result)), (["landed"], {"paused"}))
                self.assertEqual(len(self.lab.record.evictions()), 1)

    def test_a_rerun_after_sigkill_keeps_to_the_limit(self):
        self.lab.load(zones(a=1, b=1, c=1), web())
        running, replacement = self.start_held()
        running.kill()

        rerun = self.lab.run("--cycle-timeout=1s", policy=policy(SPREAD))
        self.assertEqual((rerun.moves, reasons(rerun)), ([], {"unavailable"}))
        self.lab.kubelet.start(replacement)
        self.assertEqual(outcomes(self.lab.run(policy=policy(SPREAD))), ["landed"])
        self.assertEqual(self.lab.counts("web"), EVEN)
        self.assertEqual(self.lab.record.lowest_ready("web"), 5)

    def test_sigterm_in_mid_cycle_still_writes_the_report_and_the_state(self):
        self.lab.load(zones(a=1, b=1, c=1), web())
        running, _ = self.start_held("--logging-format=json")
        running.wait_for_log("wave 1: evicted")
        result = running.stop()
        self.assertEqual(outcomes(result), ["evicted"])
        self.assertEqual([r["outcome"] for r in service.eviction_records(result.err)], ["evicted"])
        state = json.loads(self.lab.api.get("ConfigMap", "respread-state")["data"]["state.json"])
        self.assertEqual([tally["count"] for tally in state["workloads"][0]["moves"]], [1])

    def test_a_miss_backs_the_workload_off_across_runs(self):
        unweighted = {
            "score": {"disabled": [{"name": "*"}], "enabled": [{"name": "NodeResourcesFit"}]}
        }
        packing = {
            "name": "NodeResourcesFit",
            "args": {"scoringStrategy": {"type": "MostAllocated"}},
        }
        self.lab.restart_scheduler(
            {"profiles": [{"plugins": unweighted, "pluginConfig": [packing]}]}
        )
        self.lab.load(
            node("a1", "a"),
            node("b1", "b"),
            deployment("web", {"a1": 4}, spread=spread(hard=False)),
        )
        soft = policy(**{SPREAD: {"constraints": ["ScheduleAnyway"]}})

        first = self.lab.run(policy=soft)
        self.assertEqual([(m["to"], m["outcome"]) for m in first.moves], [(["b1"], "no-better")])
        (event,) = [e for e in self.lab.api.list("Event") if e["reason"] == "ReplacementMissed"]
        self.assertEqual((event["type"], event["involvedObject"]["name"]), ("Warning", "web"))
        for flags in ([], ["--dry-run"]):
            again = self.lab.run(*flags, policy=soft)
            self.assertEqual((again.moves, reasons(again)), ([], {"backed-off"}))
        self.assertEqual(len(self.lab.record.evictions()), 1)

        self.lab.api.delete("ConfigMap", "respread-state")
        self.assertTrue(self.lab.run("--dry-run", policy=soft).moves)

    def test_three_misses_in_a_row_end_the_cycle(self):
        # Each has a node of its own to go to, since a miss closes that node to the others.
        apps = [
            deployment(f"app{i}", "a1 a1", spread=spread(), affinity=on_nodes(HOST, "a1", f"b{i}"))
            for i in range(1, 7)
        ]
        self.lab.load(zones(a=1, b=6), apps)
        self.lab.kubelet.turns_ready = lambda pod: False
        settings = {"replacementTimeout": "1s", "maxInFlight": 1}
        result = self.lab.run(policy=policy(SPREAD, respread=settings))
        self.assertEqual(len(self.lab.record.evictions()), 3)
        self.assertEqual(len(outcomes(result)), 3)
        self.assertNotIn("landed", outcomes(result))
        self.assertEqual(result.json["ended"], "three replacements in a row missed")
