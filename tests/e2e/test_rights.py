"""The rights that are granted on request: enough for respread's own writes, and for no more."""

from concurrent.futures import ThreadPoolExecutor

from support import objects, program
from support.api import Client, Refused, url
from support.installation import CHART, HOME, OVERLAYS, InstallationTest, edited_overlay, kustomize
from support.tools import execute, tool
from support.writer import write

RIGHTS = ("preflight", "surge", "steering")
US = f"{HOME}.respread-state"  # the installation
OTHERS = objects.taint("spot:PreferNoSchedule")


def metadata(**fields):
    return {"metadata": fields}


def taints(*written):
    return {"spec": {"taints": [OTHERS, *map(objects.taint, written)]}}


NEW_IMAGE = {"spec": {"containers": objects.pod("web")["spec"]["containers"]}}
NEW_IMAGE["spec"]["containers"][0]["image"] = "app:2"

SYNC_OPTIONS = "argocd.argoproj.io/sync-options"
COMPARE_OPTIONS = "argocd.argoproj.io/compare-options"
RELEASE = {"pod-template-hash": None, "respread/released": "5d8f7c"}


def owned_by(kind, name):
    return [{"apiVersion": "apps/v1", "kind": kind, "name": name, "uid": "any", "controller": True}]


# Each is a merge patch that the server would take from an administrator.
FORBIDDEN = [
    ("Pod", "web-1", metadata(labels={"app": "other"})),
    ("Pod", "web-1", metadata(labels={"app": None})),
    ("Pod", "web-1", metadata(labels={"new": "label"})),
    ("Pod", "web-1", metadata(labels={"pod-template-hash": "other"})),
    ("Pod", "web-1", metadata(labels={"pod-template-hash": None})),
    ("Pod", "web-1", metadata(annotations={"descheduler.alpha.kubernetes.io/evict": "true"})),
    ("Pod", "web-1", metadata(ownerReferences=None)),
    ("Pod", "web-1", metadata(ownerReferences=owned_by("Deployment", "web"))),
    ("Pod", "web-1", metadata(labels=RELEASE, ownerReferences=None)),
    ("Pod", "web-1", metadata(labels=RELEASE, ownerReferences=owned_by("Deployment", "other"))),
    ("Pod", "web-1", metadata(labels=RELEASE, ownerReferences=owned_by("StatefulSet", "web"))),
    ("Pod", "web-1", metadata(annotations={SYNC_OPTIONS: "Prune=false"})),
    ("Pod", "web-1", metadata(annotations={COMPARE_OPTIONS: "IgnoreExtraneous"})),
    ("Pod", "web-1", metadata(labels=RELEASE, annotations={SYNC_OPTIONS: "Replace=true"})),
    (
        "Pod",
        "web-1",
        metadata(labels=RELEASE, annotations={SYNC_OPTIONS: "Prune=false,Force=true"}),
    ),
    ("Pod", "web-1", metadata(annotations={"respread/released-by": "us"})),
    ("Pod", "web-1", metadata(annotations={"controller.kubernetes.io/pod-deletion-cost": "9"})),
    ("Pod", "web-1", metadata(finalizers=["example.com/keep"])),
    ("Node", "c1", {"spec": {"unschedulable": True}}),
    ("Node", "c1", taints("other:NoSchedule")),
    ("Node", "c1", taints("respread/steering=us:NoSchedule")),
    ("Node", "c1", {"spec": {"taints": None}}),
    ("Node", "c1", metadata(labels={objects.ZONE: "a"})),
    ("Node", "c1", metadata(annotations={"new": "annotation"})),
]


class Rights(InstallationTest):
    def setUp(self):
        super().setUp()
        self.lab.update_node("c1", taints=[OTHERS])

    def must(self, account, result, *words):
        written = write(self.lab.kubeconfig_of(account, HOME), *words)
        self.assertEqual(written.result, result, written.error)
        return written.error

    def client(self, account):
        plane = self.lab.plane
        client = Client(plane.port, plane.authority, self.lab.token(account, HOME))
        self.addCleanup(client.hang_up)
        return client

    @staticmethod
    def refusal(client, *request):
        try:
            client.request(*request)
        except Refused as refused:
            return str(refused)
        return ""

    def assert_marks_are_confined(self, account):
        """Dry runs, which meet admission, let it wait for the policies to take effect."""
        client = self.client(account)
        for kind, name, change in [("Pod", "web-1", NEW_IMAGE), *FORBIDDEN]:
            path = url(kind, name) + "?dryRun=All"
            request = "PATCH", path, change, "application/strategic-merge-patch+json"
            if change is not NEW_IMAGE:
                request = *request[:3], "application/merge-patch+json"
            self.lab.api.request(*request)
            self.lab.plane.wait(
                lambda request=request: "respread may" in self.refusal(client, *request),
                f"{change} to be refused",
                30,
            )

    def leave_marks(self, account):
        for node in ("a1", "c1"):
            self.must(account, "done", "steer", node, US)
        self.must(account, "done", "release", "web-0", US)
        self.assertEqual(self.owner_kinds("web-0"), ["Deployment"])

    def owner_kinds(self, pod):
        return [
            each["kind"] for each in self.lab.api.get("Pod", pod)["metadata"]["ownerReferences"]
        ]

    def clear_marks(self, account):
        self.must(account, "done", "cheapen", "web-2")
        self.must(account, "done", "restore", "web-0")
        self.must(account, "done", "release-without-owner", "web-1", US)
        self.assertIn(COMPARE_OPTIONS, self.lab.api.get("Pod", "web-1")["metadata"]["annotations"])
        self.must(account, "done", "restore", "web-1")
        denied = [
            each for each in self.lab.record.requests() if each.code == 422 and not each.is_dry_run
        ]
        self.assertEqual([each for each in denied if each.verb == "patch"], [])
        for node in ("a1", "c1"):
            self.must(account, "done", "unsteer", node, US)
        self.assertEqual(self.lab.api.get("Node", "c1")["spec"]["taints"], [OTHERS])

    def assert_all_three(self):
        self.assert_marks_are_confined("respread")
        client = self.client("respread")
        pod = {**objects.pod("real"), "metadata": {"generateName": "real-"}}
        self.lab.plane.wait(
            lambda: "only as a dry run" in self.refusal(client, "POST", url("Pod"), pod),
            "a real pod to be refused",
            30,
        )
        self.must("respread", "admitted", "try-replacement", "web-0")
        self.must("respread", "accepted", "try-eviction", "web-0")
        self.must("respread", "done", "autoscalers")
        self.must("respread", "yes", "may", "patch", "", "nodes")
        self.leave_marks("respread")

    def test_without_them_nothing_is_written(self):
        self.apply(kustomize(OVERLAYS / "cronjob"))
        self.must("respread", "yes", "may", "create", "", "pods/eviction")
        self.must("respread", "no", "may", "create", "", "pods")
        self.must("respread", "no-right", "try-replacement", "web-0")
        self.must("respread", "refused", "release", "web-0", US)
        said = self.must("respread", "refused", "steer", "c1", US)
        self.assertIn('resources: ["nodes"], verbs: ["patch"]', said)

    def test_components(self):
        for right in RIGHTS:
            ours = OVERLAYS / f"components/{right}/confinement.yaml"
            self.assertEqual(ours.read_text(), (CHART / f"files/confine-{right}.yaml").read_text())
        self.apply(kustomize(edited_overlay("cronjob", *RIGHTS)))
        self.assert_all_three()
        self.clear_marks("respread")

    def test_chart_and_its_uninstall(self):
        by_taints = {"deschedulerPolicy": {"respread": {"steering": True}}}
        self.install_chart({"recommended": True, "kind": "Deployment", **by_taints})
        self.assert_all_three()
        stopped = self.client("respread")
        self.lab.load(objects.deployment("gone", "a1"))
        self.must("respread", "done", "release-without-owner", "gone-0", US)
        self.lab.api.delete("Deployment", "gone")
        self.lab.plane.wait(
            lambda: (
                len(self.lab.pods("gone")) == 1 == len(self.lab.api.list("ReplicaSet", "default"))
            ),
            "a pod to be left alone",
        )

        admin = ["--kubeconfig", self.lab.plane.own_kubeconfig, "--namespace", HOME]
        command = [tool("helm"), "uninstall", "respread", "--timeout=2m", *admin]
        with ThreadPoolExecutor() as pool:
            uninstall = pool.submit(execute, *command, env=program.environment())
            pod = self.lab.plane.wait(self.running_hook, "the hook's pod to run")
            self.assertEqual(self.lab.api.list("Deployment", HOME), [])
            late = "PATCH", url("Node", "a1"), taints(), "application/merge-patch+json"
            self.assertRegex(self.refusal(stopped, *late), ": 40[13]: ")

            arguments = pod["spec"]["containers"][0]["args"]
            self.assertEqual(arguments, ["cleanup", "--state-configmap=respread-state"])
            account = pod["spec"]["serviceAccountName"]
            self.assert_marks_are_confined(account)
            self.must(account, "no", "may", "create", "", "pods")
            self.must(account, "no", "may", "list", "", "services")
            self.lab.record.restart()
            program.run(*arguments, "--kubeconfig", self.lab.kubeconfig_of(account, HOME))
            self.assertEqual([each for each in self.lab.record.requests() if each.code == 403], [])
            self.assertEqual(
                sorted(each.app for each in self.lab.record.evictions()), ["gone", "web"]
            )
            self.assertEqual(self.lab.api.get("Node", "c1")["spec"]["taints"], [OTHERS])
            self.assertIn(
                "pod-template-hash", self.lab.api.get("Pod", "web-0")["metadata"]["labels"]
            )

            done = {"status": objects.pod_status(pod["spec"], "Succeeded")}
            self.lab.api.patch("Pod", pod["metadata"]["name"] + "/status", done, HOME)
            uninstall.result()
        for kind in ("ClusterRole", "ClusterRoleBinding", "ValidatingAdmissionPolicy", "Job"):
            names = [each["metadata"]["name"] for each in self.lab.api.list(kind)]
            self.assertEqual([name for name in names if "respread" in name], [])

    def running_hook(self):
        pods = filter(objects.is_ready, self.lab.pods(namespace=HOME))
        return next((pod for pod in pods if "cleanup" in pod["metadata"]["name"]), None)
