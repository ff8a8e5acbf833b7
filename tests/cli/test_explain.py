"""respread explain, on snapshots."""

from support import program
from support.objects import (
    HOST,
    ZONE,
    apart,
    deployment,
    node,
    pod,
    spread,
    stateful_set,
    zones,
)

THREE = zones(a=1, b=1, c=1)
DRIFTED = deployment("web", "a1 a1 a1 b1", spread=spread())


def run(cluster, name, *flags, **options):
    return program.run("explain", name, "--snapshot", program.snapshot(cluster), *flags, **options)


def explain(cluster, name, *flags):
    return run(cluster, name, "-o", "json", *flags).json


def filters(explanation):
    return {each["name"]: each.get("filter") for each in explanation["nodes"]}


class BoundPod(program.TestCase):
    def test_says_what_is_wrong_with_a_node_that_the_scheduler_would_take(self):
        systems = {"a1": "linux", "b1": "windows"}
        nodes = [
            node(name, name[0], labels={"kubernetes.io/os": os}) for name, os in systems.items()
        ]
        cluster = [nodes, deployment("web", "a1")]
        unfit = {each["name"]: each.get("unfit", "") for each in explain(cluster, "web-0")["nodes"]}
        self.assertEqual(unfit["a1"], "")
        self.assertIn("running windows", unfit["b1"])
        self.assertIn("not fit for it\n  b1: running windows", run(cluster, "web-0").out)

    def test_moves(self):
        web = explain([THREE, DRIFTED], "default/web-0")
        self.assertEqual((web["verdict"]["outcome"], web["verdict"]["to"]), ("moves", ["c1"]))
        [constraint] = web["constraints"]
        self.assertEqual(constraint["counts"], {"a": 3, "b": 1, "c": 0})
        self.assertEqual((constraint["skew"], constraint["domain"]), (3, "a"))
        spread_out = "PodTopologySpread"
        self.assertEqual(filters(web), {"c1": None, "a1": spread_out, "b1": spread_out})
        self.assertEqual(web["nodes"][0]["total"], sum(web["nodes"][0]["scores"].values()))
        self.assertEqual(len(web["violations"]), 1)

    def test_is_held(self):
        web = explain([zones(a=1, b=1), node("c1", "c", cordoned=True), DRIFTED], "web-0")
        self.assertEqual(web["verdict"]["outcome"], "held")
        self.assertIn("cordoned", web["verdict"]["message"])
        self.assertIn({"remedy": "uncordon the node", "nodes": ["c1"]}, web["remedies"])

    def test_is_protected(self):
        pinned = {"karpenter.sh/do-not-disrupt": "true"}
        cluster = [THREE, deployment("web", "a1 a1 a1", spread=spread(), annotations=pinned)]
        web = explain(cluster, "pod/web-0")
        self.assertEqual(web["verdict"]["reason"], "protected")
        self.assertIn("karpenter.sh/do-not-disrupt", web["protections"][0])

    def test_stays(self):
        web = explain([THREE, deployment("web", "a1 b1 c1", spread=spread())], "web-0")
        self.assertEqual((web["verdict"]["outcome"], web["violations"]), ("stays", []))

    def test_names_the_namespace_policy(self):
        head = "apiVersion: descheduler/v1alpha2\nkind: DeschedulerPolicy\n"
        path = program.write("default.yaml", head + "respread: {mode: report}\n")
        web = explain([THREE, DRIFTED], "web-0", "--namespace-policy-dir", path.parent)
        self.assertEqual(web["policy"], {"file": str(path), "mode": "report"})

    def test_only_a_stateful_pod_frees_its_node_first(self):
        for build, own_node in [(deployment, "InterPodAffinity"), (stateful_set, None)]:
            with self.subTest(build.__name__):
                web = explain([THREE, build("web", "a1 b1", affinity=apart("web"))], "web-0")
                self.assertEqual(filters(web)["a1"], own_node)


class PendingPod(program.TestCase):
    def test_fits(self):
        web = explain([THREE, pod("other", "a1"), pod("web", cpu="1")], "web")
        self.assertEqual((web["verdict"]["outcome"], web["best"]), ("fits", ["b1", "c1"]))

    def test_is_gated(self):
        web = explain([THREE, pod("web", schedulingGates=[{"name": "quota"}])], "web")
        self.assertEqual(web["verdict"]["outcome"], "gated")

    def test_preempts(self):
        web = explain([node("a1"), pod("batch", "a1", cpu="4"), pod("web", priority=9)], "web")
        self.assertEqual(web["verdict"]["outcome"], "preempts")
        self.assertEqual(web["preemption"]["victims"], [{"pod": "default/batch", "priority": 0}])

    def test_remedies_are_for_the_nodes_nearest_to_fitting(self):
        nodes = [
            node("cordoned", cordoned=True),
            node("small", cpu="1"),
            node("both", cpu="1", taints=["gpu"]),
        ]
        web = explain([nodes, pod("web", cpu="2")], "web")
        self.assertEqual(web["verdict"]["outcome"], "unschedulable")
        self.assertEqual(
            [(each["nodes"], each["remedy"]) for each in web["remedies"]],
            [
                (["cordoned"], "uncordon the node"),
                (["small"], "make room, or request less"),
            ],
        )

    def test_a_remedy_may_take_two_steps(self):
        out = run([node("a1", cpu="1", taints=["gpu"]), pod("web", cpu="2")], "web").out
        self.assertIn("remove the taint, and make room, or request less (not enough cpu)", out)

    def test_a_cluster_without_nodes(self):
        self.assertIn("the cluster has no nodes", run([pod("web")], "web").out)


class Output(program.TestCase):
    def test_a_thousand_nodes_fit_a_screen_and_are_all_in_the_json(self):
        odd = [node(f"d{i}", "a", taints=[f"team={i}"]) for i in range(100)]
        nodes = [zones(a=300, b=300), zones({"cordoned": True}, c=300), odd]
        rules = [spread(ZONE, hard=False), spread(HOST)]
        snapshot = program.snapshot(nodes, deployment("web", "a1 a1 a2 b1", spread=rules))
        text = program.run("explain", "web-0", "--snapshot", snapshot).out
        self.assertIn("c1, c10, c100 and 297 more: cordoned", text)
        self.assertLess(len(text.splitlines()), 60)
        self.assertLessEqual(max(map(len, text.splitlines())), 100)
        whole = program.run("explain", "web-0", "--snapshot", snapshot, "-o", "json").json
        self.assertEqual((len(whole["nodes"]), whole["sampleSize"]), (1000, 420))

    def test_a_wrong_name_gets_one_line(self):
        cluster = [THREE, deployment("web", "a1", namespace="shop")]
        for name, cause in [
            ("web-0", "there is no pod default/web-0; did you mean shop/web-0?"),
            ("shop/web", "did you mean shop/web-0?"),
            ("shop/wbe-0", "did you mean shop/web-0?"),
            ("shop/database", "there is no pod shop/database"),
            ("shop/pod/web-0", "write NAMESPACE/POD"),
            ("shop/", "write NAMESPACE/POD"),
        ]:
            with self.subTest(name):
                result = run(cluster, name, code=2)
                self.assertEqual(result.out, "")
                self.assertIn(cause, result.err.splitlines()[-1])
