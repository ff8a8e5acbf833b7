"""Pages about a real control plane."""

import os

from support import program
from support.browser import PageTest
from support.children import eventually
from support.lab import LabTest
from support.objects import SPREAD, deployment, policy, spread, stateful_set, zones
from support.tools import execute, tool


class Live(PageTest, LabTest):
    def test_a_run_with_a_miss(self):
        self.lab.load(
            zones(a=1, b=1),
            stateful_set("db", "a1 a1", spread=spread(), cpu="400m"),
            deployment("web", "a1 a1", spread=spread(), cpu="800m"),
        )
        self.lab.kubelet.turns_ready = lambda pod: pod["metadata"]["labels"]["app"] != "web"
        rules = policy(SPREAD, respread={"replacementTimeout": "10s", "minReadyTime": "0s"})
        self.page.open(self.lab.run("-o", "html", policy=rules).out)

        self.expect("column('Moves', 'Outcome')", ["not-ready", "landed"])
        self.expect("column('Moves', 'To')", ["b1 predicted: b1 in b", "b1"])
        self.expect("texts('.load')", ["a1 60→30%", "b1 0→30%"])
        self.expect(
            "texts('#picture h2, #picture .bad')", ["Deployment/web in default", "not-ready"]
        )
        self.expect("['leaving', 'arriving', 'unready'].map(marks)", [[1, 0], [0, 0], [0, 1]])
        self.page.enter("boxIn('#picture')", "db")
        self.expect("['leaving', 'arriving', 'staying'].map(marks)", [[1, 0], [0, 1], [1, 1]])
        self.page.click("control('1 missed landing')")
        self.expect("column('Moves', 'Outcome')", ["not-ready"])

    def test_a_copied_fix_cures_its_finding(self):
        def findings():
            audit = program.run("audit", "--kubeconfig", self.lab.kubeconfig, "-o", "html")
            self.page.open(audit.out, width=390)
            return self.page.ask("column('Findings', 'Finding')")

        self.lab.load(zones(a=1, b=1), deployment("web", "a1 a1"))
        self.assertEqual(findings(), ["single-node"])
        self.page.click("control('Fix:')")
        self.page.click("control('Copy')")
        path = f"{os.path.dirname(tool('kubectl'))}{os.pathsep}{os.environ['PATH']}"
        env = program.environment({"PATH": path, "KUBECONFIG": self.lab.kubeconfig})
        execute("sh", "-ec", self.page.paste(), env=env)
        eventually(lambda: "single-node" not in findings(), "the rollout to cure the finding")
        spec = self.lab.api.get("Deployment", "web", "default")["spec"]["template"]["spec"]
        self.assertTrue(spec["topologySpreadConstraints"])
