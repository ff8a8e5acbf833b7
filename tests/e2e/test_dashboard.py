"""The Grafana dashboard, held to the metrics that respread really serves."""

import json
import re
import textwrap

from support import program, service
from support.installation import CHART, helm
from support.mock_api import MockTest
from support.objects import deployment, spread
from support.tools import execute, tool

DASHBOARD = json.loads((CHART / "files/dashboard.json").read_text())
QUERIES = [target["expr"] for panel in DASHBOARD["panels"] for target in panel["targets"]]


class Dashboard(MockTest):
    def test_every_metric_and_label_in_it_is_served(self):
        held = deployment("api", "a1 a1", spread=spread(), volumes=[{"name": "t", "emptyDir": {}}])
        endpoint = service.Endpoint()
        flags = [*self.flags(self.serve(held)), *endpoint.flags, "--descheduling-interval=1h"]
        running = self.start(*flags, "--dry-run")
        endpoint.await_metric('respread_outage_dark_workloads{zone="a"}', 2)
        served = {}
        for series in service.samples(endpoint.get("/metrics")[1]):
            served.setdefault(series.split("{")[0], set()).update(re.findall(r'(\w+)="', series))
        running.stop()

        for query in QUERIES:
            with self.subTest(query):
                labels = set(re.findall(r'(\w+)(?==~?")|(?<=by \()(\w+)', query))
                names = re.findall(r"\b[a-z]+_\w+", query)
                self.assertTrue(names)
                for name in names:
                    self.assertIn(name, served)
                    self.assertLessEqual({"".join(label) for label in labels}, served[name])
        for variable in DASHBOARD["templating"]["list"][1:]:
            name, label = re.fullmatch(r"label_values\((\w+), (\w+)\)", variable["query"]).groups()
            self.assertIn(label, served[name])

    def test_promtool_accepts_its_queries(self):
        rules = [
            {"record": f"panel:query{number}", "expr": query.replace("$namespace", ".*")}
            for number, query in enumerate(QUERIES)
        ]
        path = program.write("rules.json", {"groups": [{"name": "dashboard", "rules": rules}]})
        execute(tool("promtool"), "check", "rules", path)

    def test_the_chart_offers_it(self):
        self.assertNotIn("grafana_dashboard", helm("template", values={}).stdout)
        rendered = helm("template", values={"grafanaDashboard": {"enabled": True}}).stdout
        (config_map,) = [each for each in rendered.split("\n---\n") if "respread.json" in each]
        self.assertIn('grafana_dashboard: "1"', config_map)
        content = textwrap.dedent(config_map.split("respread.json: |\n")[1])
        self.assertEqual(json.loads(content), DASHBOARD)
