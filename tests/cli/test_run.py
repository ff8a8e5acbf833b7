"""The default command, from a snapshot and against a mock API server."""

import contextlib
import json
import os
import socket
import subprocess
import time

from support import children, objects, program, service
from support.children import eventually
from support.faulty_server import (
    ALWAYS,
    Answer,
    FaultyServer,
    document,
    lose_answer,
    say,
    stall,
    status,
)
from support.mock_api import MockTest
from support.objects import SPREAD, deployment, policy, spread, zones

PAUSED = {"respread/paused": "true"}
BACKED_OFF = {"namespace": "default", "workload": "Deployment/web", "misses": 1}
BACKED_OFF["backedOffUntil"] = "2999-01-01T00:00:00Z"


def state(content) -> dict:
    text = content if isinstance(content, str) else json.dumps({"version": 1, "workloads": content})
    return objects.make("ConfigMap", "respread-state", data={"state.json": text})


def writes(api) -> list:
    return [each.resource for each in api.requests if each.method != "GET"]


class Gateway(FaultyServer):
    def answer(self, request):
        return Answer(200, [])


class Offline(program.TestCase):
    def test_fail_on_findings_counts_what_a_plan_would_only_cure(self):
        for on, code in (("a1 b1", 0), ("a1 a1", 3)):
            with self.subTest(on):
                cluster = [zones(a=1, b=1), deployment("web", on, spread=spread())]
                program.plan(cluster, "--fail-on-findings", code=code)

    def test_evicting_needs_an_explicit_policy(self):
        self.assertIn("--policy-config-file", program.run(code=2).err)

    def test_a_broken_namespace_file_is_warned_of_and_stops_only_its_own(self):
        folder = program.write("shop.yaml", "profiles: [").parent
        apps = [deployment("web", "a1 a1", spread=spread(), namespace=n) for n in ("shop", "blog")]
        result = program.plan([zones(a=1, b=1), apps], "--namespace-policy-dir", folder)
        self.assertEqual([move["namespace"] for move in result.moves], ["blog"])
        self.assertIn("warning: nothing is evicted in namespace shop", result.err)

    def test_phases_are_timed_at_debug_level(self):
        log = program.plan([zones(a=1)], "-v4", "--logging-format=json").err
        phases = [each["phase"] for each in map(json.loads, log.splitlines()) if "phase" in each]
        self.assertEqual(phases, ["load", "plan", "unlocks", "report", "cycle"])


class Gate(MockTest):
    def test_a_pause_that_no_watch_has_brought_yet_stops_the_eviction(self):
        for paused in ("default", "ops"):
            with self.subTest(paused):
                api = self.serve(objects.namespace("ops"))
                answer = say(document(objects.namespace(paused, annotations=PAUSED)))
                api.inject(answer, "get namespaces", ALWAYS, lambda r, name=paused: r.name == name)
                result = program.run(*self.flags(api), "--own-namespace=ops")
                self.assertEqual(
                    (writes(api), result.moves), (["configmaps"] * 2, [])
                )  # state, history
                self.assertEqual([held["reason"] for held in result.held], ["paused"])

    def test_a_paused_namespace_that_cannot_be_looked_into_is_warned_of(self):
        api = self.serve(objects.namespace("other", annotations=PAUSED))
        api.inject(say(status(403, "forbidden")), "list cronjobs", ALWAYS)
        result = program.run(*self.flags(api))
        self.assertRegex(result.err, "warning: namespace other is paused.* list CronJobs")
        self.assertEqual(len(result.moves), 1)

    def test_nothing_is_evicted_if_the_pause_cannot_be_checked(self):
        api = self.serve()
        refusal = 'User "u" cannot get resource "namespaces" in API group ""'
        api.inject(say(status(403, refusal)), "get namespaces", ALWAYS)
        self.assert_one_line(program.run(*self.flags(api), code=1), "namespaces")
        self.assertEqual(writes(api), ["configmaps"] * 2)

    def test_an_answer_that_says_nothing_is_settled_by_looking_at_the_pod(self):
        broken = say(status(500, "etcd is unwell"))
        for fault, times, requests, outcome in (
            (lose_answer, 1, 1, "landed"),
            (broken, 1, 2, "landed"),
            (broken, ALWAYS, 3, "refused"),
        ):
            with self.subTest(requests=requests):
                api = self.serve()
                api.inject(fault, "pods/eviction", times)
                move = program.run(*self.flags(api)).moves[0]
                asked = [each.name for each in api.seen("pods/eviction")]
                self.assertEqual((asked.count(move["pod"]), move["outcome"]), (requests, outcome))
                self.assertEqual(api.evicted, [move["pod"]] if outcome == "landed" else [])

    def test_sigterm_ends_a_stalled_eviction_with_a_report(self):
        api = self.serve()
        stalled = api.inject(stall, "pods/eviction")
        running = self.start(*self.flags(api))
        eventually(lambda: stalled.hits, "the eviction")
        result = running.stop()
        self.assertEqual([move["outcome"] for move in result.moves], ["evicted"])
        self.assertIn("may or may not be going", result.err)

    def test_sigterm_ends_a_run_whose_report_nobody_reads(self):
        api = self.serve()
        unread, output = os.pipe()
        self.addCleanup(os.close, unread)
        self.addCleanup(os.close, output)
        os.set_blocking(output, False)
        with contextlib.suppress(BlockingIOError):
            while True:
                os.write(output, bytes(4096))
        os.set_blocking(output, True)
        process = children.spawn(
            [program.BINARY, *self.flags(api)],
            stdout=output,
            stderr=subprocess.DEVNULL,
            env=program.environment(),
        )
        self.addCleanup(children.end, process)
        eventually(lambda: api.evicted, "the eviction")
        process.terminate()
        self.assertEqual(process.wait(60), 1)

    def test_a_namespace_may_only_lengthen_a_pods_own_grace_period(self):
        for asked, sent in ((0, None), (30, None), (31, 31)):
            with self.subTest(asked):
                api, folder = self.serve(), program.new_folder()
                program.write("default.yaml", policy(SPREAD, gracePeriodSeconds=asked), folder)
                program.run(*self.flags(api), "--namespace-policy-dir", folder)
                (request,) = api.seen("pods/eviction")
                options = json.loads(request.body)["deleteOptions"]
                self.assertEqual(options.get("gracePeriodSeconds"), sent)

    def test_a_refusal_is_an_event_only_if_the_policy_asks(self):
        for wanted in (False, True):
            api = self.serve()
            api.inject(say(status(429, "no", "DisruptionBudget")), "pods/eviction", ALWAYS)
            program.run(*self.flags(api, policy(SPREAD, evictionFailureEventNotification=wanted)))
            reasons = {json.loads(each.body)["reason"] for each in api.seen("create events")}
            self.assertEqual(reasons, {"EvictionFailed"} if wanted else set())


class State(MockTest):
    def test_a_dry_run_obeys_the_state_and_writes_nothing(self):
        drifting = {**BACKED_OFF, "backedOffUntil": "2020-01-01T00:00:00Z"}
        drifting["moves"] = [{"at": "2999-01-01T00:00:00Z", "count": 5}]
        for entry, reason in ((BACKED_OFF, "backed-off"), (drifting, "keeps-drifting")):
            with self.subTest(reason):
                api = self.serve(state([entry]))
                result = program.run(*self.flags(api), "--dry-run")
                self.assertEqual(([h["reason"] for h in result.held], writes(api)), ([reason], []))

    def test_a_replacement_that_outlasted_its_cycle_is_judged_by_a_later_one(self):
        for moved, age, held in ((True, 600, True), (True, 0, False), (False, 600, False)):
            with self.subTest(moved=moved, age=age):
                *wide, heir = deployment("wide", {"a1": 12}, spread=spread())
                then = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - age))
                heir["metadata"]["creationTimestamp"] = then
                heir["status"] = objects.pod_status(heir["spec"], ready=False)
                moves = [{"at": then, "count": 1}] if moved else []
                entry = {"namespace": "default", "workload": "Deployment/wide", "moves": moves}
                api = self.serve(wide, heir, state([entry]))
                result = program.run(*self.flags(api), "--dry-run")
                reasons = {each["reason"] for each in result.held}
                self.assertEqual(reasons, {"backed-off"} if held else set())

    def test_a_spell_of_errors_does_not_lose_the_back_offs(self):
        api = self.serve(state([BACKED_OFF]))
        api.inject(say(status(500)), "get configmaps", 4)
        result = program.run(*self.flags(api))
        self.assertEqual(([h["reason"] for h in result.held], api.evicted), (["backed-off"], []))

    def test_only_rebalancing_counts_as_drift(self):
        api = self.serve()
        program.run(*self.flags(api, policy(PodLifeTime={"maxPodLifeTimeSeconds": 3600})))
        stored = json.loads(api.written("respread-state")[-1]["data"]["state.json"])
        self.assertEqual((len(api.evicted), stored["workloads"][0]["moves"]), (2, []))

    def test_one_that_cannot_be_understood_is_left_alone(self):
        for text, complaint in (("{oops", "line 1"), ('{"version": 2}', "a newer respread")):
            with self.subTest(text):
                api = self.serve(state(text))
                result = program.run(*self.flags(api))
                self.assertRegex(result.err, f"warning: .*default/respread-state.*{complaint}")
                self.assertEqual(len(api.evicted), 1)
                self.assertEqual(api.written("respread-state"), [])

    def test_failing_to_write_it_the_history_or_an_event_is_one_warning_each(self):
        api = self.serve()
        for resource in ("configmaps", "events"):
            api.inject(say(status(403, "forbidden")), f"create {resource}", ALWAYS)
        result = program.run(*self.flags(api))
        self.assertEqual([move["outcome"] for move in result.moves], ["landed"])
        self.assertEqual(result.err.count("warning: "), 3, result)

    def test_what_another_process_wrote_meanwhile_is_kept(self):
        api = self.serve(state([]))

        def overtake(exchange):
            api.put(state([{**BACKED_OFF, "workload": "Deployment/other"}]))
            exchange.send(exchange.proper_answer())

        api.inject(overtake, "update configmaps")
        program.run(*self.flags(api))
        stored = json.loads(api.written("respread-state")[-1]["data"]["state.json"])
        self.assertEqual(
            [(each["workload"], len(each["moves"])) for each in stored["workloads"]],
            [("Deployment/other", 0), ("Deployment/web", 1)],
        )


class Metrics(MockTest):
    def push(self, api, code=0, policy=None) -> str:
        gateway = Gateway(certificate=None)
        self.addCleanup(gateway.close)
        program.run(*self.flags(api, policy), "--pushgateway", gateway.url, code=code)
        (request,) = gateway.requests
        self.assertEqual(request.path, "/metrics/job/respread")
        return request.body.decode()

    def test_a_run_pushes_what_it_did(self):
        metrics = service.samples(self.push(self.serve()))
        labels = f'result="success",strategy="{SPREAD}",profile="default",namespace="default"'
        self.assertEqual(metrics[f'descheduler_pods_evicted_total{{{labels},node="a1"}}'], 1)
        self.assertEqual(metrics['respread_predictions_total{result="hit"}'], 1)
        self.assertEqual(
            metrics[f'respread_violations{{strategy="{SPREAD}",namespace="default"}}'], 0
        )

    def test_a_failed_run_pushes_too(self):
        api = self.serve()
        api.inject(say(status(403, "forbidden")), "list pods", ALWAYS)
        metrics = service.samples(self.push(api, code=1))
        self.assertEqual(metrics['respread_cycles_total{result="failed"}'], 1)
        self.assertNotIn("respread_last_successful_cycle_timestamp_seconds", metrics)

    def test_so_does_one_whose_policy_is_rejected(self):
        metrics = service.samples(self.push(self.serve(), code=2, policy="profiles: ["))
        self.assertEqual(metrics["respread_policy_reload_failed"], 1)

    def test_every_metric_is_documented(self):
        page = (program.ROOT / "docs/metrics.md").read_text()
        names = [
            line.split()[2] for line in self.push(self.serve()).splitlines() if "# TYPE" in line
        ]
        self.assertIn("respread_leader", names)
        self.assertEqual([name for name in names if f"`{name}`" not in page], [])

    def test_an_occupied_port_fails_before_any_request(self):
        api = self.serve()
        with socket.create_server(("127.0.0.1", 0)) as taken:
            port = taken.getsockname()[1]
            result = program.run(*self.flags(api), f"--secure-port={port}", code=1)
        self.assert_one_line(result, f"127.0.0.1 port {port}: Address already in use")
        self.assertEqual(api.requests, [])
