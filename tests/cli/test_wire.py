"""Slow links, stale connections and the environment's proxies."""

import json
import time

from support import objects, program
from support.faulty_server import ALWAYS, cut_off, cut_off_neatly, document, say, status
from support.mock_api import TOKEN, MockTest
from support.proxies import Tunnel

PODS = 250
FROM_CACHE = {"resourceVersion": "0"}


def send_page(exchange) -> None:
    """Like the API server, it ignores the limit of a list from its cache."""
    query = exchange.asked.query
    whole = json.loads(b"".join(exchange.proper_answer().chunks))
    start = int(query.get("continue", 0))
    end = start + int(query["limit"]) if "resourceVersion" not in query else len(whole["items"])
    if end < len(whole["items"]):
        whole["metadata"]["continue"] = str(end)
    exchange.send(document({**whole, "items": whole["items"][start:end]}))


def longer_than(most: int):
    return lambda request: "resourceVersion" in request.query or int(request.query["limit"]) > most


class WireTest(MockTest):
    def snapshot(self, api, *flags, code=0, env=None, **cluster) -> program.Result:
        kubeconfig = api.kubeconfig({"token": TOKEN}, **cluster)
        return program.run("snapshot", "--kubeconfig", kubeconfig, *flags, code=code, env=env)


class LongLists(WireTest):
    def serve_pages(self, fault, when):
        api = self.serve(objects.deployment("many", {"b1": PODS - 2}))
        api.inject(fault, "list pods", ALWAYS, when)
        api.inject(send_page, "list pods", ALWAYS)
        return api

    def limits(self, api) -> list:
        return [request.query.get("limit") for request in api.seen("list pods")]

    def assert_whole(self, result: program.Result) -> None:
        pods = [item for item in json.loads(result.out)["items"] if item["kind"] == "Pod"]
        self.assertEqual((len(pods), result.err), (PODS, ""))

    def test_pages_shrink_until_they_get_through(self):
        for fault in (cut_off, cut_off_neatly, say(status(504, "Timeout"))):
            with self.subTest(fault.__name__):
                api = self.serve_pages(fault, longer_than(100))
                self.assert_whole(self.snapshot(api))
                self.assertEqual(self.limits(api), [None, "500", "100", "100", "100"])
                self.assertEqual([each.query for each in api.seen("list nodes")], [FROM_CACHE])

    def test_a_run_that_evicts_falls_back_too(self):
        api = self.serve()
        api.inject(cut_off, "list pods", ALWAYS, longer_than(500))
        program.run(*self.flags(api))
        self.assertEqual((self.limits(api), len(api.evicted)), (["5000", "500"], 1))

    def test_slow_failures_do_not_use_up_the_patience_for_smaller_pages(self):
        def trickle(exchange):
            if exchange.asked.query == FROM_CACHE:
                return cut_off(exchange)
            exchange.send_head(exchange.proper_answer())
            exchange.send_chunk(b"{")
            for _ in range(21):  # longer than twice the timeout, and never silent
                time.sleep(0.2)
                exchange.send_chunk(b" ")
            exchange.close_connection = True

        api = self.serve_pages(trickle, longer_than(100))
        self.assert_whole(self.snapshot(api, "--request-timeout=2s"))

    def test_it_gives_up_when_no_page_gets_through(self):
        api = self.serve_pages(cut_off, longer_than(0))
        self.assert_one_line(self.snapshot(api, code=1), "list pods: the answer was cut off")
        self.assertEqual(self.limits(api), [None, "500", "100", "20", "20", "20"])


class StaleConnections(WireTest):
    def test_they_cost_no_try_and_are_not_blamed_for_a_later_fault(self):
        """Every other list leaves a connection behind, which is reset when it is next used."""
        api = self.serve()

        def answer_once(exchange):
            time.sleep(0.5)  # so that each has a connection of its own
            exchange.send(exchange.proper_answer())
            exchange.connection.recv(1)
            exchange.abort()

        def cut_off_late(exchange):
            time.sleep(1.5)
            cut_off(exchange)

        api.inject(cut_off_late, "list pods")
        api.inject(cut_off, "list pods")
        api.inject(answer_once, times=ALWAYS)
        lines = self.snapshot(api, "-v=10").err.splitlines()
        faults = [line for line in lines if "list pods:" in line]
        self.assertEqual(len(faults), 2, faults)
        for fault in faults:
            self.assertRegex(fault, "the answer was cut off")
            self.assertNotRegex(fault, "reset|pipe")


class EnvironmentProxies(WireTest):
    def test_which_way_a_request_goes(self):
        """api.localhost is this machine, but no name that the rules exempt by themselves."""
        api = self.serve()
        tunnel = Tunnel(api.port)
        self.addCleanup(tunnel.close)
        proxy, server = f"127.0.0.1:{tunnel.port}", f"api.localhost:{api.port}"
        rows = [
            ({"HTTPS_PROXY": proxy}, True),
            ({"https_proxy": f"socks5://{proxy}"}, True),
            ({"HTTPS_PROXY": proxy, "NO_PROXY": "*.localhost"}, False),
            ({"HTTPS_PROXY": proxy, "NO_PROXY": f"other.test, {server}"}, False),
            ({"HTTPS_PROXY": proxy, "NO_PROXY": "api.localhost:1"}, True),
            ({"HTTPS_PROXY": proxy, "NO_PROXY": "kubernetes.default.svc"}, True),
            ({"ALL_PROXY": proxy, "all_proxy": proxy, "HTTP_PROXY": proxy}, False),
        ]
        cluster = {"server": f"https://{server}", "tls-server-name": "kubernetes.default.svc"}
        for env, proxied in rows:
            with self.subTest(env):
                tunnel.targets.clear()
                self.snapshot(api, env=env, **cluster)
                self.assertEqual(tunnel.targets, {server} if proxied else set())

    def test_a_proxy_that_is_no_url_is_bad_input(self):
        api = self.serve()
        env = {"HTTPS_PROXY": "http://ann:secret@127.0.0.1:port"}
        result = self.snapshot(api, code=2, env=env, server=f"https://api.localhost:{api.port}")
        self.assert_one_line(result, r"the proxy in \$HTTPS_PROXY is not a URL$")
        self.assertEqual(api.requests, [])
