"""`respread audit` as a user or a pipeline meets it. Each check has its rows in the unit tests."""

import re
import shlex

from support import program
from support.objects import (
    HOST,
    ZONE,
    budget,
    deployment,
    namespace,
    node,
    own,
    pod,
    policy,
    spread,
    stateful_set,
    zones,
)
from support.tools import ROOT

SOUND = spread(matchLabelKeys=["pod-template-hash"], nodeTaintsPolicy="Honor")
HEALTHY = [
    zones(a=1, b=1, c=1),
    deployment("web", "a1 a1 b1 b1 c1 c1", spread=SOUND),
    budget("web"),
    deployment("solo", "a1"),
]
OS = "kubernetes.io/os"
OPERATOR = {
    "apiVersion": "postgresql.cnpg.io/v1",
    "kind": "Cluster",
    "metadata": {"name": "pg", "uid": "pg"},
}
CARELESS = [*HEALTHY, deployment("cart", "b1 b1", namespace="shop")]


def audit(parts, *args, **options):
    return program.run("audit", "--snapshot", program.snapshot(parts), *args, **options)


def harms(report, domain):
    (outage,) = [each for each in report["outages"] if each["domain"] == domain]
    return [(each["workload"], each["harm"]) for each in outage["workloads"]]


class Audit(program.TestCase):
    def test_a_healthy_cluster_passes_a_pipeline(self):
        result = audit(HEALTHY, "--fail-on-findings", "-o", "json")
        self.assertEqual(result.json["findings"], [])

    def test_findings_fail_only_when_asked_to(self):
        self.assertIn("critical single-node: Deployment/cart in shop", audit(CARELESS).out)
        for output in ("text", "json", "html"):
            self.assertIn("cart", audit(CARELESS, "--fail-on-findings", "-o", output, code=3).out)

    def test_info_fails_nothing(self):
        pinned = deployment("cart", "a1 a1", nodeSelector={ZONE: "a"})
        report = audit([HEALTHY, pinned], "--fail-on-findings", "-o", "json").json
        self.assertEqual([each["severity"] for each in report["findings"]], ["info"])

    def test_one_namespace(self):
        audit(CARELESS, "-n", "default", "--fail-on-findings")
        report = audit(CARELESS, "-n", "shop", "-o", "json").json
        self.assertEqual(harms(report, "b"), [("Deployment/cart", "dark")])
        self.assertIn("namespace sohp has no pods", audit(CARELESS, "-n", "sohp").out)

    def test_json_says_what_becomes_of_a_workload(self):
        db = stateful_set("db", "a1 b1 c1", volumes="a b c")
        report = audit([zones(a=1, b=1, c=1), db, budget("db", min_available=3)], "-o", "json").json
        self.assertEqual((report["apiVersion"], report["kind"]), ("respread/v1", "Audit"))
        (impact,) = report["outages"][0]["workloads"]
        self.assertIn("pv-default-data-db-0", impact["message"])
        wanted = {
            "harm": "pending",
            "readyLeft": 2,
            "pending": 1,
            "pendingReason": "volume",
            "awaitingDeletion": 1,
            "budget": {"name": "db", "needs": 3, "left": 2},
        }
        self.assertEqual({key: impact[key] for key in wanted}, wanted)

    def test_other_topology_keys(self):
        racks = [node(name, "a", labels={"rack": name[:2]}) for name in ("r1x", "r1y", "r2x")]
        parts = [racks, deployment("web", "r1x r1y"), pod("debug", "r2x")]
        by_rack = audit(parts, "--topology-key", "rack", "-o", "json").json
        self.assertEqual(harms(by_rack, "r1"), [("Deployment/web", "dark")])
        self.assertIn("topologyKey: rack", by_rack["findings"][0]["fix"])
        by_node = audit(parts, "--topology-key", HOST, "-o", "json").json
        self.assertEqual(harms(by_node, "r1x"), [])
        self.assertEqual(harms(by_node, "r2x"), [("Pod/debug", "gone")])

    def test_says_when_there_are_no_zones(self):
        result = audit([node("n1"), node("n2"), deployment("web", "n1 n2")])
        self.assertIn("--topology-key", result.out)
        self.assertNotIn("No outage takes", result.out)

    def test_reads_zones_from_the_deprecated_label(self):
        old = [node(f"{z}1", labels={"failure-domain.beta.kubernetes.io/zone": z}) for z in "ab"]
        report = audit([old, deployment("web", "a1")], "-o", "json").json
        self.assertEqual(harms(report, "a"), [("Deployment/web", "dark")])

    def test_a_large_cluster_has_room_until_it_is_full(self):
        nodes = zones({"cpu": 2}, a=60, b=60)
        homes = [each["metadata"]["name"] for each in nodes]
        web = deployment("web", homes + homes[:70], cpu=1, priority=10)
        filler = deployment("filler", homes[100:], cpu=1)
        report = audit([nodes, web, filler], "-o", "json").json
        (outage,) = [each for each in report["outages"] if each["domain"] == "a"]
        found = {
            each["workload"]: (each["replaced"], each["pending"]) for each in outage["workloads"]
        }
        self.assertEqual(found, {"Deployment/web": (50, 70), "Deployment/filler": (0, 20)})

    def test_a_long_audit_shows_the_worst_and_counts_the_rest(self):
        apps = [deployment(f"app-{i}", "a1 a1") for i in range(60)]
        text = audit([zones(a=1, b=1), apps]).out
        self.assertIn("critical single-node: and 55 more", text)
        self.assertLess(len(text.splitlines()), 250)

    def test_single_replicas_do_not_hide_what_can_be_mended(self):
        singles = [deployment(f"app-{i}", "a1", cpu="10m") for i in range(30)]
        parts = [zones(a=2, b=1, c=1), singles, stateful_set("db", "a1 a2 b1")]
        text = audit(parts).out
        self.assertIn("30 single replicas: default/app-0, ", text)
        self.assertNotIn("Deployment/app-", text)
        self.assertIn("StatefulSet/db in default\n                Keeps 1 of 3", text)
        self.assertLess(text.index("majority-in-one-zone"), text.index("Outages by"))
        worst = audit(parts, "-o", "json").json["outages"][0]
        self.assertEqual(
            (worst["dark"], worst["darkSingles"], len(worst["workloads"])), (30, 30, 31)
        )

    def test_the_policy_that_a_finding_names_moves_a_pod(self):
        parts = [zones(a=2, b=1), deployment("web", "a1 a2")]
        (finding,) = audit(parts, "-o", "json").json["findings"]
        self.assertEqual(finding["policy"], f"respread.assumedConstraints on {ZONE}")
        assumed = {"assumedConstraints": [{"topologyKey": ZONE}]}
        cure = policy("RemovePodsViolatingTopologySpreadConstraint", respread=assumed)
        self.assertEqual([move["to"] for move in program.plan(parts, policy=cure).moves], [["b1"]])

    def test_no_policy_is_named_that_the_planner_would_refuse(self):
        paused = namespace("default", annotations={"respread/paused": "true"})
        for parts in [
            [
                zones(a=2, b=1),
                deployment("web", "a1 a2", annotations={"karpenter.sh/do-not-disrupt": "true"}),
            ],
            [zones(a=2, b=1), deployment("web", "a1 a2"), paused],
            [
                zones({"labels": {OS: "linux"}}, a=2),
                node("b1", "b", labels={OS: "windows"}),
                deployment("web", "a1 a2"),
            ],
        ]:
            (finding,) = [
                each
                for each in audit(parts, "-o", "json").json["findings"]
                if each["name"] == "single-zone"
            ]
            self.assertNotIn("policy", finding)

    def test_a_cure_is_tried_under_the_users_protections(self):
        parts = [zones(a=2, b=1), deployment("web", "a1 a2")]
        strict = program.policy_flags(policy(evictor={"minReplicas": 3}))
        self.assertNotIn("would cure it", audit(parts, *strict).out)

    def test_what_an_operator_owns_is_not_patched_or_deleted(self):
        web, theirs, other = (
            deployment("web", "a1 b1"),
            budget("web", min_available=2),
            budget("web", name="z"),
        )
        own(OPERATOR, theirs)

        def fixes(*budgets):
            report = audit([zones(a=1, b=1), web, budgets], "-o", "json").json
            return {each["name"]: (each["severity"], each["fix"]) for each in report["findings"]}

        show = "kubectl -n default get Cluster.postgresql.cnpg.io pg --output=yaml"
        self.assertEqual(fixes(theirs), {"budget-blocks-eviction": ("info", show)})
        self.assertEqual(
            fixes(theirs, other)["several-budgets"][1], "kubectl -n default delete pdb z"
        )
        own(OPERATOR, other)
        self.assertEqual(fixes(theirs, other)["several-budgets"][1], show)

    def test_max_unavailable_is_offered_only_where_the_owner_can_be_scaled(self):
        pods = [pod(f"pg-{zone}", f"{zone}1", app="pg") for zone in "abc"]
        own(OPERATOR, *pods)
        parts = [zones(a=1, b=1, c=1), pods, budget("pg", min_available=3)]
        (finding,) = audit(parts, "-o", "json").json["findings"]
        self.assertIn("minAvailable: 2, maxUnavailable: null", finding["fix"])

    def test_says_that_it_cannot_judge_another_schedulers_pods(self):
        nodes = zones({"taints": ["eks.amazonaws.com/compute-type=fargate"]}, a=1, b=1)
        api = deployment("api", "a1 b1", schedulerName="fargate-scheduler")
        report = audit([nodes, api], "--fail-on-findings", "-o", "json").json
        self.assertEqual([each["name"] for each in report["findings"]], ["scheduler-unknown"])
        self.assertEqual(harms(report, "a"), [("Deployment/api", "unknown")])

    def test_a_replacement_on_an_unfit_node_has_not_recovered(self):
        nodes = [
            zones({"labels": {OS: "linux"}}, a=1, b=1),
            node("c1", "c", labels={OS: "windows"}),
        ]
        report = audit([nodes, deployment("web", "a1 b1")], "-o", "json").json
        self.assertEqual(harms(report, "a"), [("Deployment/web", "unfit")])
        (finding,) = report["findings"]
        self.assertEqual(finding["name"], "unfit-node-after-outage")
        self.assertIn("c1 is running windows", finding["cause"])

    def test_a_fix_keeps_a_name_as_one_word(self):
        name = "it's; $(x) `y`"
        report = audit([zones(a=1, b=1), deployment(name, "a1 a1")], "-o", "json").json
        words = shlex.split(report["findings"][0]["fix"].replace("\\\n", ""))
        self.assertEqual(
            words[:-1],
            ["kubectl", "-n", "default", "patch", "deployment", name, "--type=json", "-p"],
        )
        self.assertIn(r'app: "it\u0027s; $(x) `y`"', words[-1])

    def test_every_released_name_is_documented(self):
        page = (ROOT / "docs/audit.md").read_text()
        checks = re.findall(r'\{"([a-z-]+)", EACH_', (ROOT / "src/audit/checks.c").read_text())
        others = re.findall(r'\] = "([a-z-]+)"', (ROOT / "src/audit/audit.c").read_text())
        checks += ["scheduler-unknown", "not-simulated"]
        self.assertIn("single-zone", checks)
        self.assertEqual({name for name in checks + others if f"`{name}`" not in page}, {"none"})
