"""LowNodeUtilization by a query to a real Prometheus, which scrapes made-up node figures."""

import contextlib
import json
import subprocess
import urllib.request

from support import children, program
from support.faulty_server import Answer, FaultyServer
from support.mock_api import MockTest
from support.objects import deployment, policy
from support.tools import tool

FIGURES = b"""busy_percent{instance="a1"} 90
busy_percent{instance="b1"} 5
"""


class Exporter(FaultyServer):
    def answer(self, request):
        return Answer(200, [FIGURES], {"Content-Type": "text/plain; version=0.0.4"})


class Prometheus(MockTest):
    @classmethod
    def setUpClass(cls):
        exporter = Exporter(certificate=None)
        cls.addClassCleanup(exporter.close)
        job = {
            "job_name": "nodes",
            "honor_labels": True,
            "scrape_interval": "1s",
            "static_configs": [{"targets": [f"127.0.0.1:{exporter.port}"]}],
        }
        config = program.write("prometheus.yml", {"scrape_configs": [job]})
        address = f"127.0.0.1:{children.unused_port()}"
        cls.url = f"http://{address}"
        flags = [f"--config.file={config}", f"--web.listen-address={address}"]
        storage = f"--storage.tsdb.path={config.parent / 'data'}"
        server = children.spawn([tool("prometheus"), *flags, storage], stderr=subprocess.DEVNULL)
        cls.addClassCleanup(children.end, server)
        children.eventually(cls.has_scraped, "Prometheus to scrape")

    @classmethod
    def has_scraped(cls):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        query = f"{cls.url}/api/v1/query?query=busy_percent"
        with contextlib.suppress(OSError), direct.open(query) as answer:
            return json.load(answer)["data"]["result"]

    def plan(self, query):
        args = {
            "thresholds": {"MetricResource": 20},
            "targetThresholds": {"MetricResource": 70},
            "metricsUtilization": {"source": "Prometheus", "prometheus": {"query": query}},
        }
        providers = [{"source": "Prometheus", "prometheus": {"url": self.url}}]
        wanted = policy(LowNodeUtilization=args, metricsProviders=providers)
        api = self.serve(deployment("batch", "a1 a1 a1"))
        return program.run(*self.flags(api, wanted), "--dry-run")

    def test_the_busy_node_gives_one_pod_to_the_idle_one(self):
        moves = self.plan('max by (instance) (busy_percent{job=~"node.+"}) / 100 + 0').moves
        found = [(move["strategy"], move["from"], move["to"]) for move in moves]
        self.assertEqual(found, [("LowNodeUtilization", "a1", ["b1"])])

    def test_the_figures_decide_and_not_the_requests(self):
        self.assertEqual(self.plan("busy_percent / 200").moves, [])

    def test_a_query_that_cannot_serve_moves_nothing_and_says_why(self):
        rows = [
            ("busy_percent", "must be from 0 to 1"),
            ("busy_percent[1m]", "gives a matrix"),
            ("no_such_metric", "no samples"),
            ("busy_percent /", "parse error"),
        ]
        for query, message in rows:
            with self.subTest(query):
                result = self.plan(query)
                self.assertEqual(result.moves, [])
                self.assertIn(message, result.err + result.out)
