"""The overlays and the chart: accepted as they are, and enough for respread to do its job."""

import re
import textwrap

from support import program
from support.installation import (
    CHART,
    EVEN,
    HOME,
    OVERLAYS,
    Container,
    InstallationTest,
    edited_overlay,
    helm,
    kustomize,
)
from support.objects import deployment, spread
from support.tools import ROOT
from support.validation import validate_each

ENFORCE = {"deschedulerPolicy": {"respread": {"mode": "enforce"}}}


class Installed(InstallationTest):
    def may(self, verb, resource, name="", namespace=HOME):
        """Whether the shipped ServiceAccount may do that to "resource[.group][/subresource]"."""
        resource, _, subresource = resource.partition("/")
        resource, _, group = resource.partition(".")
        what = {"verb": verb, "group": group, "resource": resource, "subresource": subresource}
        spec = {
            "user": f"system:serviceaccount:{HOME}:respread",
            "resourceAttributes": {**what, "name": name, "namespace": namespace},
        }
        path = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
        return self.lab.api.request("POST", path, {"spec": spec})["status"]["allowed"]

    def assert_least_privilege(self):
        self.assertTrue(self.may("create", "pods/eviction", "web-0", "default"))
        for request in [
            ("delete", "pods", "web-0", "default"),
            ("create", "pods", "", "default"),
            ("patch", "pods", "web-0", "default"),
            ("patch", "nodes", "a1", ""),
            ("list", "horizontalpodautoscalers.autoscaling", "", ""),
            ("get", "secrets", "any"),
            ("list", "configmaps"),
            ("update", "configmaps", "respread"),
            ("create", "configmaps", "", "default"),
            ("update", "leases.coordination.k8s.io", "kube-scheduler", "kube-system"),
            ("list", "nodes.metrics.k8s.io", "", ""),
        ]:
            self.assertFalse(self.may(*request), request)

    def assert_only_reports(self):
        args = Container(self.lab, "CronJob").arguments_outside()
        moves = program.run(*args, "-o", "json").moves
        self.assertEqual(sorted(move["from"] for move in moves), ["a1", "b1"])
        self.assertEqual(self.lab.record.evictions(), [])

    def assert_cronjob_works(self):
        (cronjob,) = self.lab.api.list("CronJob", HOME)
        self.assertEqual(cronjob["spec"]["concurrencyPolicy"], "Forbid")
        self.lab.kubectl("-n", HOME, "create", "job", "now", "--from=cronjob/respread")
        self.lab.plane.wait(lambda: self.lab.pods(namespace=HOME), "its pod to be admitted", 30)
        program.run(*Container(self.lab, "CronJob").arguments_outside())
        self.assert_rebalanced()
        self.assertIsNotNone(self.lab.api.get("ConfigMap", "respread-state", HOME))
        self.assertFalse(self.may("create", "leases.coordination.k8s.io"))

    def assert_deployment_works(self):
        self.lab.plane.wait(lambda: self.lab.pods(namespace=HOME), "its pods to be admitted", 30)
        container = Container(self.lab, "Deployment")
        running = self.start(*container.arguments_outside())
        running.wait_until(lambda: self.lab.counts("web") == EVEN, "web to be even")
        self.assert_rebalanced()
        self.assertEqual(container.probe("livenessProbe"), 200)
        self.assertEqual(container.probe("readinessProbe"), 200)
        self.assertTrue(self.lab.api.get("Lease", "respread", HOME)["spec"]["holderIdentity"])
        running.stop()
        self.assertFalse(self.lab.api.get("Lease", "respread", HOME)["spec"].get("holderIdentity"))


class Overlays(Installed):
    def test_cronjob_reports_until_told_to_enforce(self):
        self.apply(kustomize(OVERLAYS / "cronjob"))
        self.assert_least_privilege()
        self.assert_only_reports()
        self.apply(kustomize(edited_overlay("cronjob")))
        self.assert_cronjob_works()

    def test_deployment(self):
        self.apply(kustomize(edited_overlay("deployment")))
        self.assert_least_privilege()
        self.assert_deployment_works()

    def test_components_grant_what_measured_utilization_reads(self):
        self.apply(kustomize(edited_overlay("cronjob", "kubernetes-metrics", "prometheus-token")))
        self.assertTrue(self.may("list", "nodes.metrics.k8s.io", namespace=""))
        self.assertTrue(self.may("get", "secrets", "respread-prometheus"))
        self.assertFalse(self.may("get", "secrets", "other"))

    def assert_follows_resource_claims(self, allowed):
        for verb in ("list", "watch"):
            self.assertEqual(
                self.may(verb, "resourceclaims.resource.k8s.io", namespace=""), allowed
            )

    def test_a_component_grants_resource_claims(self):
        self.apply(kustomize(OVERLAYS / "cronjob"))
        self.assert_follows_resource_claims(False)
        self.apply(kustomize(edited_overlay("cronjob", "resource-claims")))
        self.lab.plane.wait(
            lambda: self.may("list", "resourceclaims.resource.k8s.io", namespace=""), "the right"
        )
        self.assert_follows_resource_claims(True)

    def test_the_chart_grants_resource_claims_on_request(self):
        self.assertNotIn("resourceclaims", helm("template", values={}).stdout)
        asked = {"rbac": {"resourceClaims": True}}
        self.assertIn("resourceclaims", helm("template", values=asked).stdout)

    def test_an_overlay_can_share_another_namespace(self):
        overlay = edited_overlay("deployment")
        patch = "{apiVersion: v1, kind: Namespace, metadata: {name: respread}, $patch: delete}"
        own = {"namespace": "ops", "resources": ["../deployment"], "patches": [{"patch": patch}]}
        manifests = kustomize(program.write("ops/kustomization.yaml", own, overlay.parent).parent)
        self.assertEqual(set(re.findall(r"(?m)^ +namespace: (\S+)", manifests)), {"ops"})
        self.assertNotIn("kind: Namespace", manifests)

    def test_the_policy_is_the_shipped_one_in_mode_report(self):
        def settings(path):
            return re.findall(r"(?m)^ *[^#\s].*", path.read_text())

        ours = settings(OVERLAYS / "base/policy.yaml")
        ours.remove("  mode: report")
        ours.remove("  enforceNamespaces: []")
        self.assertEqual(ours, settings(ROOT / "policies/cluster.yaml"))
        values = (ROOT / "deploy/helm/respread/values.yaml").read_text()
        self.assertIn("\n  ".join(ours[2:]), re.sub(r"(?m)^ *(#.*|mode: report)\n", "", values))


class Chart(Installed):
    def test_cronjob_reports_until_told_to_enforce(self):
        notes = self.install_chart({})
        self.assertIn("--set deschedulerPolicy.respread.mode=enforce", notes)
        self.assert_least_privilege()
        self.assert_only_reports()
        self.assertIn("it evicts pods", self.install_chart(ENFORCE))
        self.assert_cronjob_works()

    def test_deployment_with_deschedulers_values_and_a_namespace_policy(self):
        self.lab.load(deployment("till", {"a1": 3}, namespace="shop", spread=spread()))
        election = {"leaseDuration": "30s", "renewDeadline": "20s", "retryPeriod": "2s"}
        values = {
            **ENFORCE,
            "kind": "Deployment",
            "replicas": 2,
            "deschedulingInterval": "1m",
            "leaderElection": {"enabled": True, **election},
            "cmdOptions": {"v": 3, "logging_format": "json", "dry-run": False},
            "namespacePolicies": {"shop": {"respread": {"mode": "off"}}},
            "service": {"enabled": True},
        }
        self.install_chart(values)
        self.assert_least_privilege()
        self.assert_deployment_works()
        self.assertEqual(self.lab.counts("till", namespace="shop"), {"a": 3})

    def test_rights_follow_the_policy_and_the_flags(self):
        secret = {"secretReference": {"namespace": "default", "name": "token"}}
        providers = [
            {"source": "KubernetesMetrics"},
            {
                "source": "Prometheus",
                "prometheus": {"url": "https://127.0.0.1", "authToken": secret},
            },
        ]
        policy, flags = {"metricsProviders": providers}, {"state-configmap": "memory"}
        self.install_chart({"deschedulerPolicy": policy, "cmdOptions": flags})
        self.assertTrue(self.may("list", "pods.metrics.k8s.io", namespace=""))
        self.assertTrue(self.may("get", "secrets", "token", "default"))
        self.assertFalse(self.may("get", "secrets", "other", "default"))
        self.assertTrue(self.may("update", "configmaps", "memory"))
        self.assertFalse(self.may("update", "configmaps", "respread-state"))


class ChartValues(program.TestCase):
    def test_refused(self):
        unelected = {"kind": "Deployment", "replicas": 2, "leaderElection": {"enabled": False}}
        for values, cause in [
            (unelected, "more than one replica needs leaderElection.enabled"),
            ({"kind": "Job"}, "kind"),
            ({"kind": "Deployment", "deschedulingInterval": "0s"}, "deschedulingInterval"),
            ({"namespacePolicies": {"Shop.yaml": {}}}, "Shop.yaml"),
            ({"serviceAccount": {"create": False}}, "serviceAccount.name is needed"),
            ({"deschedulerPolicy": {"respread": {"mode": "enforced"}}}, 'cannot be "enforced"'),
            ({"deschedulerPolicy": {"respread": {"surge": True}}}, "surge cannot be"),
            ({"namespacePolicies": {"shop": "respread: {mode: on}"}}, "shop.respread.mode"),
            ({"deschedulerPolicy": {"strategies": {"RemoveDuplicates": {}}}}, "strategies is"),
            ({"deschedulerPolicyAPIVersion": "descheduler/v1alpha1"}, "must be descheduler/"),
            ({"serviceMonitor": {"enabled": True}}, "needs kind: Deployment"),
            ({"kind": "Deployment", "leaderElection": {"name": "a"}}, "has no key name"),
        ]:
            with self.subTest(cause):
                done = helm("template", values=values, check=False)
                self.assertNotEqual(done.returncode, 0)
                self.assertIn(cause, done.stderr)

    def test_rendered(self):
        alone = {"kind": "Deployment", "leaderElection": {"enabled": False}}
        for values, line in [
            ({"cmdOptions": {"dry-run": None}}, '- "--dry-run=true"'),
            ({"cmdOptions": {"client-connection-burst": 2000000}}, "burst=2000000"),
            ({"cmdOptions": {"secure-port": 8443}}, "containerPort: 8443"),
            ({"schedule": "0 3 * * *"}, 'schedule: "0 3 * * *"'),
            ({"schedulerConfig": {"profiles": []}}, "kind: KubeSchedulerConfiguration"),
            ({"namespacePolicies": {"shop": "# as written\n"}}, "shop.yaml: |\n    # as written"),
            ({"prometheusRule": {"enabled": True}}, "alert: RespreadAbsent"),
            ({"deschedulerPolicy": {"respread": None}}, "mode: report"),
            ({"deschedulerPolicy": None}, "mode: report"),
            ({"deschedulerPolicy": {"metricsCollector": None}}, "mode: report"),
            ({"deschedulerPolicy": {"respread": {"mode": False}}}, "mode: false"),
            ({"deschedulerPolicy": {"gracePeriodSeconds": 2000000}}, "Seconds: 2000000"),
            ({"cmdOptions": {"dry_run": ""}}, '- "--dry-run=true"'),
            ({"cmdOptions": {"state-configmap": ""}}, '- "--state-configmap="'),
            ({"kind": "Deployment", "leaderElection": {"resourceNamescape": "a"}}, "namespace=a"),
            ({"kind": "Deployment", "serviceMonitor": {"enabled": True}}, "kind: ServiceMonitor"),
            ({"recommended": True, **ENFORCE}, "mode: enforce"),
            (alone, "type: Recreate"),
        ]:
            with self.subTest(line):
                self.assertIn(line, helm("template", values=values).stdout)

    def test_recommended_is_the_shipped_policy_in_mode_report(self):
        shipped = (ROOT / "policies/recommended.yaml").read_text()
        self.assertEqual((CHART / "files/recommended.yaml").read_text(), shipped)
        manifests = helm("template", values={"recommended": True}).stdout
        rendered = re.search(r"policy.yaml: \|\n((?:    .*\n)+)", manifests)[1]
        reporting = shipped.replace("respread:\n", "respread:\n  mode: report\n")
        ours, theirs = validate_each([textwrap.dedent(rendered), reporting])
        self.assertEqual(ours, theirs)
        self.assertEqual(ours[1]["settings"]["surge"], "whenNeeded")

    def test_each_right_comes_only_on_request_and_confined(self):
        def asking(**settings):
            return {"deschedulerPolicy": {"respread": settings}}

        surge = {"surge", "cleanup-surge"}
        steering = {"steering", "cleanup-steering"}
        for values, confined in [
            ({}, set()),
            (asking(surge="never", steering=False), set()),
            ({"rbac": {"preflight": True}}, {"preflight"}),
            ({"rbac": {"steering": True}}, steering),
            (asking(surge="always"), surge),
            ({"recommended": True}, {"preflight"} | surge | steering),
            ({"recommended": True, **asking(steering=False)}, {"preflight"} | surge),
            ({"recommended": True, "rbac": {"create": False}}, set()),
        ]:
            with self.subTest(values):
                manifests = helm("template", values=values).stdout
                self.assertEqual(
                    set(re.findall(r'policyName: "respread-(.*)"', manifests)), confined
                )
                marks = confined - {"preflight"}
                self.assertEqual(manifests.count("- patch\n"), len(marks))
                self.assertEqual("\nkind: Job\n" in manifests, bool(marks))
