"""respread simulate, on snapshots."""

from support import program
from support.objects import (
    HOST,
    ZONE,
    condition,
    deployment,
    make,
    near,
    node,
    pod,
    priority_class,
    replica_set,
    replication_controller,
    service,
    spread,
    stateful_set,
    volume,
    zones,
)
from support.tools import ROOT

EXAMPLES = ROOT / "examples" / "simulate"
THREE = zones(a=1, b=1, c=1)
SMALL = zones({"cpu": 1}, a=1)
CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}


def run(cluster, manifests, *flags, **options):
    path = program.write("app.json", {"apiVersion": "v1", "kind": "List", "items": manifests})
    snapshot = program.snapshot(cluster)
    return program.run("simulate", "--snapshot", snapshot, "-f", path, *flags, **options)


def simulate(cluster, manifests, *flags):
    return run(cluster, manifests, "-o", "json", *flags).json["workloads"]


def landings(workload):
    return [(each["outcome"], each.get("node")) for each in workload["pods"]]


def with_claims(owner, storage_class):
    spec = {**CLAIM, "storageClassName": storage_class}
    owner["spec"]["volumeClaimTemplates"] = [{"metadata": {"name": "data"}, "spec": spec}]
    return owner


class Answers(program.TestCase):
    def example(self, cluster, manifest, *flags):
        files = ["--snapshot", EXAMPLES / f"{cluster}.yaml", "-f", EXAMPLES / f"{manifest}.yaml"]
        return program.run("simulate", *files, *flags, "-o", "json").json["workloads"][0]

    def test_spread(self):
        without_c = ["--cordon", f"{ZONE}=zone-c"]
        for cluster, manifest, flags, counts, pending in [
            ("three-zones", "zone-hard", [], [2, 2, 2], 0),
            ("three-zones", "zone-hard", ["--replicas", "7"], [3, 2, 2], 0),
            ("three-zones", "zone-hard", without_c, [1, 1, 0], 4),
            ("three-zones", "zone-soft", without_c, [3, 3, 0], 0),
            ("three-zones", "zone-hard", ["--remove", "node-c1"], [3, 3], 0),
            ("two-workers", "host-honor", [], [0, 2, 2], 0),
            ("two-workers", "host-ignore", [], [0, 1, 1], 2),
            ("two-workers", "host-min-domains", ["--cordon", "worker-2"], [0, 1, 0], 4),
            ("two-workers", "host-min-domains", [], [0, 3, 2], 0),
        ]:
            with self.subTest(manifest, flags=flags):
                web = self.example(cluster, manifest, *flags)
                by_domain = web["counts"][ZONE if cluster == "three-zones" else HOST]
                self.assertEqual((list(by_domain.values()), web["pending"]), (counts, pending))

    def test_a_volume_in_another_zone(self):
        [ledger] = self.example("three-zones", "wrong-zone")["pods"]
        self.assertEqual(ledger["outcome"], "pending")
        self.assertIn("node-a1: volume pv-ledger of claim ledger is out of reach", ledger["reason"])

    def test_each_kind(self):
        for build in (deployment, replica_set, replication_controller, stateful_set):
            with self.subTest(build.__name__):
                [web] = simulate(THREE, build("web", replicas=3, spread=spread())[:1])
                self.assertEqual(web["counts"][ZONE], {"a": 1, "b": 1, "c": 1})

    def test_ties(self):
        [web] = simulate(THREE, [pod("web", spread=spread())], "--replicas", "3")
        self.assertEqual([each.get("ties") for each in web["pods"]], [["b1", "c1"], ["c1"], None])
        self.assertTrue(web["leftToChance"])

    def test_text_stays_short_on_many_nodes(self):
        web = deployment("web", replicas=900, cpu="3", spread=spread())[:1]
        out = run(zones(a=200, b=200, c=200), web).out
        self.assertIn("600 placed, 300 Pending", out)
        self.assertLess(len(out.splitlines()), 45)
        self.assertLessEqual(max(map(len, out.splitlines())), 100)


class Preemption(program.TestCase):
    FULL = [
        SMALL,
        pod("cheap", "a1", cpu="500m", priority=1),
        pod("dear", "a1", cpu="500m", priority=2),
    ]

    def test_names_the_victims(self):
        web = deployment("web", replicas=3, cpu="500m", priorityClassName="high")[0]
        [web] = simulate(self.FULL, [web, priority_class("high", 100)])
        victims = [[victim["pod"] for victim in each.get("victims", [])] for each in web["pods"]]
        self.assertEqual(victims, [["default/cheap"], ["default/dear"], []])
        self.assertEqual(landings(web), [("preempts", "a1"), ("preempts", "a1"), ("pending", None)])

    def test_a_pod_of_the_manifests_can_be_the_victim(self):
        web = pod("web", cpu="500m", priority=9, affinity=near("db"))
        manifests = [web, pod("db", cpu="500m", priority=9), pod("batch", cpu="500m")]
        web, _, batch = simulate([SMALL, priority_class("priority-9", 9)], manifests)
        self.assertEqual(web["pods"][0]["victims"], [{"pod": "default/batch", "priority": 0}])
        self.assertEqual(landings(batch), [("pending", None)])

    def test_a_class_that_never_preempts(self):
        polite = priority_class("high", 100, preemptionPolicy="Never")
        [web] = simulate([self.FULL, polite], [pod("web", priorityClassName="high")])
        self.assertEqual(
            web["pods"][0]["reason"], "a1: not enough cpu; its preemptionPolicy is Never"
        )


class Companions(program.TestCase):
    def test_a_service_brings_the_default_spread(self):
        nodes = [node("a1", "a", cpu=64, memory="256Gi"), node("b1", "b")]
        [alone] = simulate(nodes, [pod("web")], "--replicas", "2")
        [served] = simulate(nodes, [pod("web"), service("web")], "--replicas", "2")
        self.assertEqual(alone["counts"][ZONE], {"a": 2, "b": 0})
        self.assertEqual(served["counts"][ZONE], {"a": 1, "b": 1})

    def test_a_new_claim_binds_its_new_volume(self):
        claim, disk = volume("data", "c")
        for each in (claim, disk):
            del each["status"]
        del claim["metadata"]["annotations"], claim["spec"]["volumeName"], disk["spec"]["claimRef"]
        [db] = simulate(THREE, [pod("db", claims=["data"]), claim, disk])
        self.assertEqual(landings(db), [("placed", "c1")])

    def test_a_claim_that_exists_keeps_its_volume(self):
        claim = make("PersistentVolumeClaim", "data", spec=CLAIM)
        [db] = simulate([THREE, volume("data", "b")], [claim, pod("db", claims=["data"])])
        self.assertEqual(landings(db), [("placed", "b1")])

    def test_a_pod_waits_for_one_later_in_the_file(self):
        db = pod("db", nodeSelector={ZONE: "c"})
        web, _ = simulate(THREE, [pod("web", affinity=near("db")), db])
        self.assertEqual(landings(web), [("placed", "c1")])

    def test_an_ordered_stateful_set_stops_at_a_pending_pod(self):
        [owner] = stateful_set("db", replicas=3, cpu="1")
        del owner["spec"]["podManagementPolicy"]
        [db] = simulate(SMALL, [owner])
        self.assertEqual(landings(db), [("placed", "a1"), ("pending", None), ("not-created", None)])

    def test_a_snapshot_without_storage_classes_is_named_as_the_cause(self):
        [db] = simulate(THREE, [with_claims(stateful_set("db", replicas=1)[0], "disks")])
        self.assertIn("the snapshot lacks StorageClasses", db["pods"][0]["reason"])

    def test_immediate_provisioning_is_flagged(self):
        disks = make("StorageClass", "disks", provisioner="disk.example.com")
        [db] = simulate([THREE, disks], [with_claims(stateful_set("db", replicas=1)[0], "disks")])
        self.assertEqual(db["placed"], 1)
        self.assertIn("claim data-db-0 gets its volume before the pod is placed", db["notes"][0])


class AlreadyRunning(program.TestCase):
    WEB = deployment("web", "a1 a1 b1", spread=spread())

    def test_scaling_up_keeps_the_pods(self):
        [manifest, *_] = deployment("web", replicas=4, spread=spread())
        del manifest["spec"]["template"]["spec"]["schedulerName"]
        [web] = simulate([THREE, self.WEB], [manifest])
        stay = [("running", "a1"), ("running", "a1"), ("running", "b1")]
        self.assertEqual(landings(web), [*stay, ("placed", "c1")])

    def test_what_the_api_server_fills_in_is_no_new_template(self):
        written = {"name": "main", "image": "app:1", "livenessProbe": {"tcpSocket": {"port": 80}}}
        stored = {**written, "imagePullPolicy": "IfNotPresent"}
        stored["livenessProbe"] = {**written["livenessProbe"], "periodSeconds": 10}
        [manifest, *_] = deployment("web", replicas=1, containers=[written])
        [web] = simulate([THREE, deployment("web", "b1", containers=[stored])], [manifest])
        self.assertEqual(landings(web), [("running", "b1")])

    def test_scaling_down_takes_from_the_fullest_node(self):
        [web] = simulate([THREE, self.WEB], self.WEB[:1], "--replicas", "2")
        self.assertEqual(web["counts"][ZONE], {"a": 1, "b": 1, "c": 0})

    def test_a_manifest_without_replicas_keeps_the_count(self):
        for build in (deployment, stateful_set):
            with self.subTest(build.__name__):
                running = build("web", "a1 a1 b1")
                [manifest, *_] = build("web", replicas=1)
                self.assertEqual(simulate([THREE, running], [manifest])[0]["replicas"], 1)
                del manifest["spec"]["replicas"]
                [web] = simulate([THREE, running], [manifest])
                stay = [("running", "a1"), ("running", "a1"), ("running", "b1")]
                self.assertEqual(landings(web), stay)
                self.assertEqual(simulate(THREE, [manifest])[0]["replicas"], 1)

    def test_a_new_template_replaces_them(self):
        manifest = deployment("web", replicas=3, cpu="4", spread=spread())[:1]
        [web] = simulate([THREE, self.WEB], manifest)
        self.assertEqual(landings(web), [("placed", "a1"), ("placed", "b1"), ("placed", "c1")])

    def test_a_removed_node_strands_a_pod_with_its_volume(self):
        db = stateful_set("db", "a1 b1", volumes="a b")
        [db] = simulate([THREE, db], db[:1], "--remove", "a1")
        self.assertEqual(landings(db), [("pending", None), ("running", "b1")])
        self.assertIn("volume pv-default-data-db-0", db["pods"][0]["reason"])

    def test_other_pods_of_a_removed_node_go_first(self):
        cluster = [zones({"cpu": 1}, a=1, b=1), deployment("old", "b1 b1", cpu="1")]
        result = run(cluster, [pod("web")], "--remove", f"{ZONE}=b", "-o", "json").json
        self.assertEqual((result["servedFirst"], result["stranded"]), (1, ["default/old-1"]))
        self.assertEqual(landings(result["workloads"][0]), [("pending", None)])

    def test_a_displaced_pod_preempts_and_its_victim_is_stranded(self):
        batch = deployment("batch", "b1", cpu="3")
        for options, preempted, stranded in [
            ({}, ["default/batch-0"], ["default/batch-0"]),
            ({"preemptionPolicy": "Never"}, [], ["default/api-0"]),
        ]:
            with self.subTest(options):
                api = deployment("api", "a1", cpu="3", priority=1000, **options)
                cluster = [zones(a=1, b=1), api, batch]
                result = run(cluster, [pod("web")], "--remove", "a1", "-o", "json").json
                self.assertEqual((result["preempted"], result["stranded"]), (preempted, stranded))

    def test_a_pending_pod_preempts_and_its_victim_moves(self):
        api = deployment("api", "-", cpu="3", priority=1000, nodeSelector={ZONE: "a"})
        api[-1]["status"]["conditions"] = [condition("PodScheduled", False)]
        cluster = [zones(a=1, b=1), api, deployment("batch", "a1", cpu="3")]
        result = run(cluster, [pod("web", cpu="2")], "-o", "json").json
        self.assertEqual((result["preempted"], result["stranded"]), (["default/batch-0"], []))
        self.assertEqual(landings(result["workloads"][0]), [("pending", None)])

    def test_an_ownerless_pod_goes_with_its_node(self):
        cluster = [THREE, pod("bare", "a1"), pod("done", "a1", phase="Succeeded"), pod("far", "b1")]
        result = run(cluster, [pod("web")], "--remove", "a1", "-o", "json").json
        self.assertEqual((result["gone"], result["stranded"]), (["default/bare"], []))
        text = run(cluster, [pod("web")], "--remove", "a1").out
        self.assertIn("no controller would replace default/bare", text)


class BadInput(program.TestCase):
    def test_one_line_names_the_cause(self):
        web = pod("web")
        for manifests, flags, cause in [
            ([service("web")], [], "nothing to place"),
            ([web, web], [], "Pod default/web twice"),
            ([make("Deployment", "web", spec={})], [], "Deployment web has no containers"),
            ([pod("web", priorityClassName="hgih")], [], "names PriorityClass hgih"),
            (deployment("web", replicas=10**9)[:1], [], "the limit is 150000"),
            ([web], ["--cordon", "worker-x"], "did you mean worker-1?"),
            ([web], ["--remove", "zone=z"], "--remove zone=z: no node has"),
            ([web], ["--remove", "zone in (a"], "--remove zone in (a: "),
            ([web], ["-f", "absent.yaml"], "absent.yaml"),
        ]:
            with self.subTest(cause):
                cluster = [node("worker-1"), priority_class("high", 1)]
                result = run(cluster, manifests, *flags, code=2)
                self.assertEqual(result.out, "")
                self.assertIn(cause, result.err.splitlines()[-1])
