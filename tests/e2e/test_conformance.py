"""A slice of `make conformance`, and simulate's answers against the real controllers."""

from conformance import steering
from conformance.generator import FEATURES, Case
from conformance.placements import Bench
from support import program
from support.control_plane import skip_before
from support.lab import LabTest
from support.objects import (
    HOST,
    SPREAD,
    ZONE,
    deployment,
    node,
    on_nodes,
    pod,
    policy,
    spread,
    stateful_set,
    zones,
)

# One with preemption, one with other scheduler profiles, one steered, and some of many features.
SEEDS = [*map(FEATURES.index, ["priorities", "configured", "steered"]), 34, 37, 39, 41, 44]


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


class Moves(LabTest):
    def test_steered_moves_land_where_planned(self):
        tally = steering.Tally()
        steering.run(self.lab, 0, 2, tally)
        self.assertEqual(tally.faults(), [])

    def test_a_shared_resource_claim_keeps_the_replacement_within_its_reach(self):
        skip_before((1, 34), "ResourceClaims")
        claims = "/apis/resource.k8s.io/v1/namespaces/default/resourceclaims"
        uses = [{"name": "fabric", "resourceClaimName": "fabric"}]
        web = deployment("web", "a1 a1", spread=spread(), resourceClaims=uses)
        self.lab.load(zones(a=1, b=1), node("b2", "b", cpu="500m"), web)
        self.lab.api.request("POST", claims, {"metadata": {"name": "fabric"}, "spec": {}})
        self.addCleanup(self.lab.api.request, "DELETE", f"{claims}/fabric")
        (reach,) = on_nodes(HOST, "a1", "b2")["nodeAffinity"].values()
        users = [
            {"resource": "pods", "name": each["metadata"]["name"], "uid": each["metadata"]["uid"]}
            for each in self.lab.pods("web")
        ]
        status = {"status": {"allocation": {"nodeSelector": reach}, "reservedFor": users}}
        merge = "application/merge-patch+json"
        self.lab.api.request("PATCH", f"{claims}/fabric/status", status, merge)

        (move,) = self.lab.run(policy=policy(SPREAD)).moves
        self.assertEqual(move["to"], ["b2"])
        self.assertEqual(self.lab.counts("web", HOST), {"a1": 1, "b2": 1})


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
        main["livenessProbe"] = {"tcpSocket": {"port": 80}}
        self.check(nodes, ZONE, deployment, 3, containers=[main], hostNetwork=True)
