"""Is this deploy safe: audit -f, --fail-on, and findings that a workload accepts."""

from support import program
from support.objects import (
    ZONE,
    budget,
    daemon_set,
    deployment,
    job,
    make,
    own,
    pod,
    replica_set,
    selector,
    service,
    spread,
    stateful_set,
    zones,
)

THREE = zones(a=2, b=1, c=1)
CARELESS = deployment("cart", "a1 a1", namespace="shop")
SOUND = spread(matchLabelKeys=["pod-template-hash"], nodeTaintsPolicy="Honor")
IGNORE = "respread/audit-ignore"


def manifest(name="web", replicas=3, **options):
    return deployment(name, replicas=replicas, **options)[0]


def custom(kind, version, **spec):
    return {"apiVersion": version, "kind": kind, "metadata": {"name": "web"}, "spec": spec}


def rollout(**options):
    spec = {**manifest(**options)["spec"], "strategy": {"canary": {"steps": [{"pause": {}}]}}}
    status = {"observedGeneration": "5d8f7c"}
    return custom("Rollout", "argoproj.io/v1alpha1", **spec) | {"status": status}


def accepting(item, names):
    return item | {"metadata": item["metadata"] | {"annotations": {IGNORE: names}}}


def run(command, cluster, manifests, *flags, **options):
    files = ["--snapshot", program.snapshot(cluster), "-f", program.write("app.json", manifests)]
    return program.run(command, *files, *flags, **options)


def audit(manifests, *flags, cluster=(THREE, CARELESS), code=3):
    return run(
        "audit", cluster, manifests, "--fail-on-findings", "-o", "json", *flags, code=code
    ).json


def names(report, key="findings"):
    return [(each["name"], each["workload"]) for each in report[key]]


class Manifests(program.TestCase):
    def test_a_sound_release_passes_in_a_careless_cluster(self):
        report = audit([manifest(spread=SOUND), budget("web"), service("web")], code=0)
        self.assertEqual(report["findings"], [])
        self.assertEqual({each["verdict"] for each in report["outages"]}, {"survives"})
        self.assertEqual(sum(each["podsLost"] for each in report["outages"]), 3)

    def test_each_mistake_fails_and_is_mended_in_the_manifest(self):
        for name, manifests in [
            ("selector-mismatch", [manifest(spread=spread(labelSelector=selector("wbe")))]),
            ("single-zone", [manifest(nodeSelector={ZONE: "a"})]),
            ("budget-blocks-eviction", [manifest(), budget("web", max_unavailable=0)]),
            ("replicas-not-placed", [manifest(cpu=64)]),
            ("no-room-after-outage", [manifest(replicas=4, cpu=3)]),
            ("preempts-others", [manifest(replicas=4, cpu=4, priority=9)]),
        ]:
            with self.subTest(name):
                manifests += [make("PriorityClass", "priority-9", value=9)]
                report = audit(manifests)
                self.assertIn((name, "Deployment/web"), names(report))
                self.assertNotIn("Deployment/cart", str(report["findings"]))
                self.assertFalse([each for each in report["findings"] if " patch " in each["fix"]])

    def test_a_running_workload_is_judged_by_its_new_template(self):
        cluster = [THREE, deployment("web", "a1 a1 a1")]
        self.assertEqual(
            names(audit([manifest()], cluster=cluster)), [("single-node", "Deployment/web")]
        )
        report = audit([manifest(spread=SOUND)], cluster=cluster, code=0)
        self.assertEqual(report["summary"]["pods"], 3)

    def test_scaling_keeps_the_pods_that_run(self):
        cluster = [THREE, deployment("web", "a1 a1")]
        report = audit([manifest(replicas=5)], cluster=cluster, code=0)
        self.assertEqual(sum(each["podsLost"] for each in report["outages"]), 5)

    def test_an_autoscalers_least_number_of_replicas_must_fit(self):
        web = manifest(cpu="3")
        del web["spec"]["replicas"]
        target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
        scaler = custom("HorizontalPodAutoscaler", "autoscaling/v2", scaleTargetRef=target)
        scaler["spec"] |= {"minReplicas": 10, "maxReplicas": 20}
        self.assertEqual(names(audit([web], cluster=THREE, code=0)), [])
        report = audit([web, scaler], cluster=THREE)
        self.assertIn(("replicas-not-placed", "Deployment/web"), names(report))

    def test_a_budget_alone_concerns_the_workloads_that_it_selects(self):
        cluster = [THREE, CARELESS, deployment("web", "a1 b1"), budget("web")]
        report = audit([budget("web", max_unavailable=0)], cluster=cluster)
        self.assertEqual(names(report), [("budget-blocks-eviction", "Deployment/web")])
        cluster[-1] = budget("web", max_unavailable=0)
        audit([budget("web")], cluster=cluster, code=0)

    def test_a_release_that_takes_the_last_spare_room_is_the_one_that_lacks_it(self):
        cluster = [zones(a=1, b=1), deployment("shop", "a1 b1", cpu=1)]
        report = audit([manifest("api", 2, cpu="1400m", spread=SOUND)], cluster=cluster)
        self.assertEqual(names(report), [("no-room-after-outage", "Deployment/api")])

    def test_new_volumes_stay_in_their_zones(self):
        db = stateful_set("db", replicas=3, spread=spread(nodeTaintsPolicy="Honor"))[0]
        claim = {"accessModes": ["ReadWriteOnce"], "storageClassName": "disk"}
        db["spec"]["volumeClaimTemplates"] = [{"metadata": {"name": "data"}, "spec": claim}]
        disk = make(
            "StorageClass", "disk", provisioner="disk", volumeBindingMode="WaitForFirstConsumer"
        )
        report = audit([db], cluster=[THREE, disk], code=0)
        reasons = [each["workloads"][0]["pendingReason"] for each in report["outages"]]
        self.assertEqual(reasons, ["volume"] * 3)

    def test_every_kind_of_workload_is_applied(self):
        running = [
            THREE,
            stateful_set("db", "a1 b1", volumes="a b"),
            job("batch", "a1"),
            pod("debug", "a1"),
        ]
        manifests = [
            stateful_set("db", replicas=2, volumes="a b", cpu="200m")[0],
            job("batch", "a1")[0],
            pod("debug"),
            replica_set("set", replicas=2)[0],
            manifest("idle", replicas=0),
        ]
        report = audit(manifests, cluster=running, code=0)
        self.assertEqual((report["summary"]["workloads"], report["summary"]["pods"]), (4, 6))
        self.assertEqual(
            report["notes"], ["Deployment/idle in default has no replicas, so it is not checked"]
        )

    def test_a_name_without_a_namespace_gets_that_of_the_flag(self):
        web = manifest(cpu=64)
        del web["metadata"]["namespace"]
        self.assertEqual(audit([web], "-n", "shop")["findings"][0]["namespace"], "shop")

    def test_manifests_with_nothing_to_judge_are_an_error(self):
        self.assertIn("nothing to place", run("audit", THREE, [service("web")], code=2).err)


class OtherKinds(program.TestCase):
    def test_a_rollout_is_placed(self):
        huge = [rollout(replicas=50, cpu=64)]
        self.assertIn(
            "Rollout/web in default: 50 Pending",
            run("simulate", THREE, huge, "--fail-on-findings", code=3).out,
        )
        self.assertEqual(names(audit(huge)), [("replicas-not-placed", "Rollout/web")])
        audit([rollout()], code=0)

    def test_a_running_rollout_keeps_its_pods_until_its_template_changes(self):
        revision, *pods = replica_set(
            "web-1", "a1 a1", app="web", labels={"rollouts-pod-template-hash": "1"}
        )
        own(rollout() | {"metadata": {"name": "web", "uid": "u"}}, revision)
        for cpu, outcomes in [("100m", ["running", "running", "placed"]), ("200m", ["placed"] * 3)]:
            (web,) = run(
                "simulate", [THREE, revision, pods], [rollout(cpu=cpu)], "-o", "json"
            ).json["workloads"]
            self.assertEqual([each["outcome"] for each in web["pods"]], outcomes)
            report = audit([rollout(cpu=cpu)], cluster=[THREE, revision, pods], code=0)
            self.assertEqual(report["summary"]["pods"], 3)

    def test_whatever_else_makes_pods_is_named_and_counts(self):
        template = manifest()["spec"]["template"]
        for item in [
            daemon_set("web")[0],
            custom("CronJob", "batch/v1", jobTemplate={"spec": {"template": template}}),
            custom("Rollout", "argoproj.io/v1alpha1", workloadRef={"name": "web"}),
            custom("CloneSet", "apps.kruise.io/v1alpha1", template=template),
            custom("Deployment", "extensions/v1beta1", template=template),
            custom("Cluster", "postgresql.cnpg.io/v1", instances=3),
            custom("HelmRelease", "helm.toolkit.fluxcd.io/v2", chart={}),
        ]:
            title = f"{item['kind']}/web"
            with self.subTest(title):
                self.assertIn(
                    title, run("simulate", THREE, [item], "--fail-on-findings", code=3).out
                )
                self.assertEqual(names(audit([item])), [("not-simulated", title)])
                accepted = [accepting(item, "not-simulated")]
                run("simulate", THREE, accepted, "--fail-on-findings")
                audit(accepted, code=0)

    def test_what_makes_none_is_passed_over(self):
        others = [
            make("ConfigMap", "web", data={"replicas": "3"}),
            custom("ScaledObject", "keda.sh/v1alpha1", fallback={"replicas": 2}),
            custom("Certificate", "cert-manager.io/v1", secretName="web"),
            custom(
                "NetworkPolicy", "networking.k8s.io/v1", podSelector={"matchLabels": {"image": "x"}}
            ),
        ]
        audit([manifest(), *others], code=0)


class Thresholds(program.TestCase):
    def test_fail_on_sets_the_least_severity_that_fails(self):
        severities = ["info", "warning", "critical"]
        clusters = [
            deployment("web", "a1 a2", nodeSelector={ZONE: "a"}),
            [deployment("web", "a1 b1"), budget("web", max_unavailable=0)],
            CARELESS,
        ]
        for found, cluster in enumerate(clusters):
            snapshot = program.snapshot(THREE, cluster)
            for least, name in enumerate(severities):
                program.run(
                    "audit",
                    "--snapshot",
                    snapshot,
                    "--fail-on",
                    name,
                    code=3 if found >= least else 0,
                )
        self.assertIn(
            "info, warning, critical", program.run("audit", "--fail-on", "high", code=2).err
        )

    def test_a_workload_accepts_the_findings_that_it_lists(self):
        pinned = manifest(nodeSelector={ZONE: "a"})
        strict = budget("web", max_unavailable=0)
        report = audit([accepting(pinned, "single-zone"), strict])
        self.assertEqual(names(report), [("budget-blocks-eviction", "Deployment/web")])
        self.assertEqual(names(report, "accepted"), [("single-zone", "Deployment/web")])
        report = audit([accepting(pinned, "single-zone, budget-blocks-eviction"), strict], code=0)
        self.assertIn("2 are accepted", report["summary"]["text"])

    def test_a_running_workload_accepts_on_itself_or_on_its_pods(self):
        top, *rest = CARELESS
        for cart in (
            [accepting(top, "single-node"), rest],
            deployment("cart", "a1 a1", annotations={IGNORE: "single-node"}),
        ):
            program.run("audit", "--snapshot", program.snapshot(THREE, cart), "--fail-on-findings")

    def test_a_mistyped_name_accepts_nothing_and_is_pointed_out(self):
        report = audit([accepting(manifest(nodeSelector={ZONE: "a"}), "singel-zone")])
        self.assertIn("did you mean single-zone?", report["notes"][0])
