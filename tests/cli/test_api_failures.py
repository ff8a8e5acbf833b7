"""A server that is away, says no or breaks off: one line, exit 1 and no eviction."""

import json

from support import children, objects, program
from support.faulty_server import (
    ALWAYS,
    Answer,
    authority,
    cut_off,
    cut_off_neatly,
    lose_answer,
    reset,
    say,
    stall,
    stall_after_headers,
    status,
    throttle,
)
from support.mock_api import TOKEN, MockTest


class BadInput(MockTest):
    def test_each_cause_gets_its_line(self):
        html = Answer(200, [b"<html>Sign in</html>"], {"Content-Type": "text/html"})
        rule = r'{apiGroups: \["policy"\], resources: \["poddisruptionbudgets"\], verbs: \["%s"\]}'
        forbidden = say(status(403, "is forbidden"))
        rows = [
            (say(status(401, "Unauthorized")), "", "401: Unauthorized; .* not accept the token"),
            (forbidden, "list poddisruptionbudgets", "403: is forbidden; add .*" + rule % "list"),
            (forbidden, "watch poddisruptionbudgets", rule % "watch"),
            (say(status(404, "not found")), "list pods", "list pods: 404: not found"),
            (say(Answer(302, [], {"Location": "/login"})), "list pods", "list pods: 302 from"),
            (say(status(500, "etcd is\ndown")), "list nodes", "list nodes: 500: etcd is"),
            (cut_off, "list pods", "list pods: the answer was cut off"),
            (cut_off_neatly, "list pods", "list pods: .*cut off"),
            (reset, "list pods", "list pods: no answer from https://127.0.0.1"),
            (say(html), "list pods", "list pods: the answer is a web page"),
            (say(Answer(200, [])), "list pods", "list pods: the answer is empty"),
        ]
        # All at once, since most take a few tries.
        runs = []
        for fault, pattern, _ in rows:
            api = self.serve()
            api.inject(fault, pattern, ALWAYS)
            runs.append((api, self.start(*self.flags(api))))
        for (api, running), (_, _, message) in zip(runs, rows):
            with self.subTest(message):
                self.assert_one_line(running.wait(1), message)
                self.assertEqual(api.seen("create"), [])


class NoServer(MockTest):
    def fail_with(self, kubeconfig, message, code=1):
        flags = ["--secure-port=0", *program.policy_flags(objects.policy(objects.SPREAD))]
        self.assert_one_line(program.run("--kubeconfig", kubeconfig, *flags, code=code), message)

    def test_an_unreachable_server(self):
        server = f"https://127.0.0.1:{children.unused_port()}"
        kubeconfig = authority().kubeconfig({"token": TOKEN}, server=server)
        self.fail_with(kubeconfig, f"cannot reach {server}: Connection refused")

    def test_a_certificate_from_another_authority_gets_no_token(self):
        api = self.serve()
        stranger, _ = authority().certificate("stranger", "/CN=stranger")
        for trusted in (str(stranger), None):
            kubeconfig = api.kubeconfig({"token": TOKEN}, **{"certificate-authority": trusted})
            self.fail_with(kubeconfig, f"cannot verify the certificate of {api.url}")
        self.assertEqual(api.requests, [])

    def test_a_bad_kubeconfig_is_bad_input(self):
        folder = program.new_folder()
        self.fail_with(folder / "missing", "missing: No such file", code=2)
        self.fail_with(program.write("broken", "clusters: [\n"), r"broken:\d+:\d+: ", code=2)
        cluster = {"certificate-authority": str(folder / "ca.crt")}
        kubeconfig = authority().kubeconfig({}, **cluster)
        self.fail_with(kubeconfig, "read the certificate authority: .*ca.crt", code=2)
        program.write("ca.crt", "no PEM", folder)
        self.fail_with(self.serve().kubeconfig({}, **cluster), "certificate authority", code=2)

    def test_a_stalled_list_times_out(self):
        api = self.serve()
        api.inject(stall_after_headers, "list", ALWAYS)
        result = program.run(*self.flags(api), "--request-timeout=100ms", code=1)
        self.assert_one_line(result, "sent nothing for 100ms")

    def test_sigterm_ends_a_wait_for_the_server(self):
        api = self.serve()
        stalled = api.inject(stall, "list pods", ALWAYS)
        running = self.start(*self.flags(api), "--request-timeout=1h")
        children.eventually(lambda: stalled.hits, "the list")
        running.stop()


class Reading(MockTest):
    def test_a_dry_run_lists_each_kind_once_and_does_nothing_else(self):
        api = self.serve()
        self.assertEqual(len(program.run(*self.flags(api), "--dry-run").moves), 1)
        lists = api.seen("list")
        self.assertEqual(len(lists), len({each.resource for each in lists}))
        self.assertEqual({each.verb for each in api.requests} - {"get"}, {"list"})

    def test_passing_faults_change_nothing(self):
        api = self.serve()
        faults = {
            "pods": cut_off_neatly,
            "nodes": cut_off,
            "replicasets": reset,
            "deployments": throttle,
            "namespaces": say(status(500)),
        }
        injections = [api.inject(fault, f"list {kind}") for kind, fault in faults.items()]
        (move,) = program.run(*self.flags(api), "--dry-run").moves
        self.assertEqual((move["pod"], move["to"]), ("web-0", ["b1"]))
        self.assertEqual([each.hits for each in injections], [1] * len(faults))

    def test_a_server_may_lack_the_kinds_that_only_refine(self):
        api = self.serve()
        api.inject(say(status(404)), "limitranges", ALWAYS)
        api.inject(say(status(404)), "csidrivers", ALWAYS)
        api.inject(say(Answer(404, [b"404 page not found"])), "csistoragecapacities", ALWAYS)
        program.run(*self.flags(api))
        self.assertEqual(api.evicted, ["web-0"])


class Evicting(MockTest):
    def test_the_request(self):
        api = self.serve()
        policy = objects.policy(objects.SPREAD, gracePeriodSeconds=7)
        (move,) = program.run(*self.flags(api, policy)).moves
        self.assertEqual((move["pod"], move["outcome"]), ("web-0", "landed"))
        (request,) = api.seen("pods/eviction")
        body = json.loads(request.body)
        self.assertEqual((body["apiVersion"], body["kind"]), ("policy/v1", "Eviction"))
        uid = objects.pod("web-0")["metadata"]["uid"]
        options = {"preconditions": {"uid": uid}, "gracePeriodSeconds": 7}
        self.assertEqual(body["deleteOptions"], options)
        self.assertNotIn("DELETE", {each.method for each in api.requests})

    def test_a_refusal_is_an_outcome_and_no_pod_is_asked_for_twice(self):
        rows = [
            status(429, "would violate the pod's disruption budget", "DisruptionBudget"),
            status(403, "the namespace is being terminated", "NamespaceTerminating"),
            status(400, 'admission webhook "guard" denied the request'),
            status(500, "This pod has more than one PodDisruptionBudget"),
        ]
        runs = []
        for answer in rows:
            api = self.serve()
            api.inject(say(answer), "pods/eviction", ALWAYS)
            runs.append((answer.code, api, self.start(*self.flags(api))))
        for code, api, running in runs:
            with self.subTest(code):
                outcomes = {move["outcome"] for move in running.wait(0).moves}
                self.assertEqual(outcomes, {"refused"})
                names = [each.name for each in api.seen("pods/eviction")]
                self.assertEqual(names[0], "web-0")
                self.assertEqual(len(names), len(set(names)))

    def test_a_pod_that_went_by_itself_is_no_move(self):
        runs = []
        for code in (404, 409):
            api = self.serve()

            def overtake(exchange, code=code):
                exchange.proper_answer()
                exchange.send(status(code, "it is another pod, or none"))

            api.inject(overtake, "pods/eviction")
            runs.append((api, self.start(*self.flags(api))))
        for api, running in runs:
            self.assertEqual(running.wait(0).moves, [])
            self.assertEqual(len(api.seen("pods/eviction")), 1)

    def test_a_missing_rule_fails_the_run(self):
        api = self.serve()
        words = 'User "u" cannot create resource "pods/eviction" in API group ""'
        api.inject(say(status(403, words)), "pods/eviction", ALWAYS)
        result = program.run(*self.flags(api), code=1)
        self.assertIn('resources: ["pods/eviction"], verbs: ["create"]', result.err)
        self.assertEqual(len(api.seen("pods/eviction")), 1)

    def test_a_throttled_eviction_is_made_later(self):
        api = self.serve()
        api.inject(throttle, "pods/eviction")
        program.run(*self.flags(api))
        self.assertEqual((api.evicted, len(api.seen("pods/eviction"))), (["web-0"], 2))

    def test_a_lost_answer_does_not_cost_a_second_pod(self):
        api = self.serve()
        api.inject(lose_answer, "pods/eviction")
        (move,) = program.run(*self.flags(api)).moves
        self.assertEqual(move["outcome"], "landed")
        self.assertEqual((api.evicted, len(api.seen("pods/eviction"))), (["web-0"], 1))
