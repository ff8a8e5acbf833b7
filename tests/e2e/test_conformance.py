"""A slice of `make conformance`, and simulate's answers against the real controllers."""

from conformance.generator import FEATURES, Case
from conformance.placements import Bench
from support import program
from support.lab import LabTest
from support.objects import HOST, ZONE, deployment, node, pod, spread, stateful_set, zones

# One with preemption, one with other scheduler profiles, and some that mix many features.
SEEDS = [FEATURES.index("priorities"), FEATURES.index("configured"), 33, 34, 37, 39, 41, 44]


def miscounts():
    """Two corners, too rare for a short run, where the scheduler miscounts pods for spread."""
    case = Case(0, placements=0, only=["priorities"])
    case.objects = [node("a1", "a"), node("b1", "b", cordoned=True)]
    case.residents = [
        pod("web-0", "a1", app="web", priorityClassName="p10"),
        pod("web-1", "a1", app="web"),
    ]
    case.terminating = ["web-1"]
    case.nominees = [pod("nominee", priorityClassName="polite", nodeSelector={"never": "ready"})]
    case.arrivals = [
        pod("counts-nominees", spread=spread(labelSelector={})),
        pod("preempts", app="web", spread=spread(), priorityClassName="p100"),
    ]
    for each in (*case.residents, *case.arrivals):
        each["status"] = {}
    case.nominees[0]["status"] = {"nominatedNodeName": "a1"}
    return case


class Placements(program.TestCase):
    def test_the_scheduler_does_as_predicted(self):
        with Bench() as bench:
            bench.run(miscounts())
            self.assertEqual([bench.tally.counts[key] for key in ("pending", "victims")], [1, 1])
            for seed in SEEDS:
                bench.run(Case(seed, placements=25))
        self.assertEqual(bench.tally.disagreements, [])
        for outcome in ("placed", "pending", "preempting", "scores"):
            self.assertGreater(bench.tally.counts[outcome], 0, outcome)


class Simulate(LabTest):
    def check(self, nodes, key, build, replicas, **options):
        self.lab.load(nodes)
        manifest = build("web", replicas=replicas, **options)[0]
        flags = ["--kubeconfig", self.lab.kubeconfig, "-f", program.write("web.json", manifest)]
        [predicted] = program.run("simulate", *flags, "-o", "json").json["workloads"]
        self.lab.load(manifest)
        landed = self.lab.counts("web", key)
        self.assertEqual(predicted["pending"], landed.pop("Pending", 0))
        counts = filter(None, predicted["counts"][key].values())
        self.assertEqual(sorted(counts), sorted(landed.values()))

        # The same manifest now matches what the API server has made of it.
        [again] = program.run("simulate", *flags, "-o", "json").json["workloads"]
        running = [each["pod"] for each in again["pods"] if each["outcome"] == "running"]
        bound = [p["metadata"]["name"] for p in self.lab.pods("web") if p["spec"].get("nodeName")]
        self.assertCountEqual(running, bound)

    def test_a_cordoned_zone(self):
        nodes = [zones(a=1, b=1), node("c1", "c", cordoned=True)]
        self.check(nodes, ZONE, deployment, 6, spread=spread())

    def test_min_domains(self):
        nodes = [node("w1"), node("w2"), node("master", taints=["control-plane"])]
        rule = spread(HOST, minDomains=2, nodeTaintsPolicy="Honor")
        self.check(nodes, HOST, stateful_set, 5, spread=rule)

    def test_defaults_of_admission(self):
        main = {"name": "main", "image": "app", "resources": {"limits": {"cpu": "1"}}}
        main["ports"] = [{"containerPort": 80}]
        nodes = [zones(a=2), node("b1", "b", cpu="500m")]
        self.check(nodes, ZONE, deployment, 3, containers=[main], hostNetwork=True)
