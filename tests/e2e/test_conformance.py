"""A slice of `make conformance`, and simulate's answers against the real controllers."""

from conformance.generator import FEATURES, Case
from conformance.placements import Bench
from support import program
from support.lab import LabTest
from support.objects import HOST, ZONE, deployment, node, spread, stateful_set, zones

# One with preemption, one with other scheduler profiles, and some that mix many features.
SEEDS = [FEATURES.index("priorities"), FEATURES.index("configured"), 33, 34, 37, 39, 41, 44]


class Placements(program.TestCase):
    def test_the_scheduler_does_as_predicted(self):
        with Bench() as bench:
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
