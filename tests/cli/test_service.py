"""respread with an interval, against a mock API server."""

import signal
import socket
import ssl

from support import objects, program, service
from support.children import eventually
from support.faulty_server import ALWAYS, say, stall, status
from support.mock_api import MockTest
from support.objects import SPREAD, policy

REPORT_ONLY = policy(SPREAD, respread={"mode": "report"})


class ServiceTest(MockTest):
    def begin(self, api, *args, policy=REPORT_ONLY, interval="1h"):
        endpoint = service.Endpoint()
        flags = [*self.flags(api, policy), *endpoint.flags, f"--descheduling-interval={interval}"]
        return self.start(*flags, *args), endpoint


class Durations(ServiceTest):
    def test_each_strategy_has_its_own_time(self):
        many = [
            objects.deployment(f"web{i}", {"a1": 4}, spread=objects.spread()) for i in range(25)
        ]
        idle = ("RemovePodsViolatingNodeTaints", "RemovePodsViolatingInterPodAntiAffinity")
        settings = policy(SPREAD, *idle, respread={"mode": "report"})
        running, endpoint = self.begin(self.serve(*many), policy=settings)
        endpoint.await_cycles(after=0)
        seen = service.samples(endpoint.get("/metrics")[1])
        running.stop()

        def series(name, part):
            return [
                value
                for key, value in seen.items()
                if key.startswith(f"descheduler_{name}_duration_seconds_{part}")
            ]

        self.assertEqual(series("strategy", "count"), [1, 1, 1])
        self.assertLessEqual(round(sum(series("strategy", "sum")), 3), sum(series("loop", "sum")))


class Reloading(ServiceTest):
    def test_a_changed_policy_is_used_and_a_broken_one_is_not(self):
        api, path = self.serve(), program.write("policy.yaml", REPORT_ONLY)
        running, endpoint = self.begin(api, policy=path, interval="20ms")
        endpoint.await_cycles(after=0)

        program.write("next", "profiles: [", path.parent).replace(path)
        endpoint.await_metric("respread_policy_reload_failed", 1)
        endpoint.await_cycles(2)
        self.assertEqual(api.evicted, [])

        program.write("next", policy(SPREAD), path.parent).replace(path)
        endpoint.await_metric('respread_predictions_total{result="hit"}', 1)
        self.assertEqual(endpoint.metric("respread_policy_reload_failed"), 0)
        result = running.stop()
        self.assertEqual(result.err.count("the last good one stays in use"), 1)
        self.assertEqual(len(api.seen("list pods")), 1)
        self.assertEqual(service.reports(result.out)[0]["moves"][0]["outcome"], "planned")

    def test_namespace_files_are_followed_while_the_clusters_is_broken(self):
        path, folder = program.write("policy.yaml", policy(SPREAD)), program.new_folder()
        own = program.write("default.yaml", REPORT_ONLY, folder)
        flags = ("--namespace-policy-dir", folder)
        running, endpoint = self.begin(self.serve(), *flags, policy=path, interval="20ms")
        endpoint.await_cycles(after=0)
        program.write("next", "profiles: [", path.parent).replace(path)
        endpoint.await_metric("respread_policy_reload_failed", 1)
        own.unlink()
        endpoint.await_metric('respread_predictions_total{result="hit"}', 1)
        self.assertEqual(endpoint.metric("respread_policy_reload_failed"), 1)
        running.stop()

    def test_sighup_reloads(self):
        running, endpoint = self.begin(self.serve())
        endpoint.await_cycles(after=0)
        running.signal(signal.SIGHUP)
        running.wait_for_log("reloaded the policy")
        running.stop()

    def test_a_failed_cycle_is_counted_and_the_next_one_recovers(self):
        api = self.serve()
        by_class = {"priorityThreshold": {"name": "gold"}}
        wanted = policy(SPREAD, evictor=by_class, respread={"mode": "report"})
        running, endpoint = self.begin(api, policy=wanted, interval="20ms")
        running.wait_for_log("the cycle failed")
        self.assertEqual(endpoint.cycles(), 0)
        api.put(objects.priority_class("gold", 1000), "ADDED")
        endpoint.await_cycles(after=0)
        self.assertGreater(endpoint.metric('respread_cycles_total{result="failed"}'), 0)
        running.stop()


class Probes(ServiceTest):
    def test_alive_but_not_ready_while_the_cluster_is_loading(self):
        api = self.serve()
        api.inject(stall, "list pods", ALWAYS)
        running, endpoint = self.begin(api, "--disable-metrics")
        eventually(lambda: api.seen("list pods"), "the list")
        codes = [endpoint.get(path)[0] for path in ("/healthz", "/readyz", "/metrics", "/other")]
        self.assertEqual(codes, [200, 503, 404, 404])
        self.assertEqual(running.stop().out, "")

    def test_slow_clients_keep_no_probe_waiting(self):
        running, endpoint = self.begin(self.serve())
        endpoint.await_cycles(after=0)
        slow = [socket.create_connection(("127.0.0.1", endpoint.port), 20) for _ in range(130)]
        slow[-1] = endpoint.tls.wrap_socket(slow[-1])
        slow[-1].sendall(b"GET /metrics HTTP/1.1\r\nHo")
        for each in slow:
            self.addCleanup(each.close)
        self.assertEqual(endpoint.get("/healthz"), (200, "ok"))
        self.assertEqual(slow[0].recv(1), b"", "the oldest connection makes way")
        running.stop()

    def test_a_given_certificate_is_served_and_renewed(self):
        api, folder = self.serve(), program.new_folder()

        def install(name):
            api.plane.certificate(name, f"/CN={name}")
            for end in ("crt", "key"):
                program.write(
                    f"tls.{end}", (api.plane.folder / f"{name}.{end}").read_text(), folder
                )
            return (folder / "tls.crt").read_text()

        first = install("first")
        files = [f"--tls-cert-file={folder}/tls.crt", f"--tls-private-key-file={folder}/tls.key"]
        running, endpoint = self.begin(api, *files)
        endpoint.await_cycles(after=0)
        address = ("127.0.0.1", endpoint.port)
        self.assertEqual(ssl.get_server_certificate(address), first)
        second = install("second")
        self.assertEqual(ssl.get_server_certificate(address), second)
        program.write("tls.key", "half written", folder)
        self.assertEqual(ssl.get_server_certificate(address), second)
        running.stop()
        self.assert_one_line(
            program.run(*self.flags(api), *endpoint.flags, *files, code=2), "tls.key"
        )


class Election(ServiceTest):
    def test_a_lease_that_is_forbidden_from_the_start_fails_the_run(self):
        api = self.serve()
        api.inject(say(status(403, "forbidden")), "leases", ALWAYS)
        running, _ = self.begin(api, "--leader-elect", policy=policy(SPREAD))
        self.assertRegex(running.wait(1).err, "error: .*lease")
        self.assertEqual(api.evicted, [])

    def test_a_leader_that_cannot_renew_makes_no_further_eviction(self):
        api = self.serve()

        def lose_the_lease(exchange):
            api.inject(say(status(500, "unwell")), "leases", ALWAYS)
            exchange.hang()

        api.inject(lose_the_lease, "get namespaces")
        times = {"lease-duration": "2s", "renew-deadline": "1s", "retry-period": "100ms"}
        flags = [f"--leader-elect-{name}={value}" for name, value in times.items()]
        running, endpoint = self.begin(api, "--leader-elect", *flags, policy=policy(SPREAD))
        eventually(lambda: "no longer the leader" in running.out, "the cycle to end")
        endpoint.await_metric("respread_leader", 0)
        running.stop()
        self.assertEqual(api.seen("pods/eviction"), [])
