"""Steering by nomination, with the shipped policy and rights on a real control plane."""

import re
import signal
import socket
import time

from support import admission, nomination, objects, program
from support.api import Client
from support.children import eventually
from support.control_plane import skip_before
from support.installation import CHART, HOME, OVERLAYS, edited_overlay, helm, kustomize
from support.lab import POLICY_LAG
from support.marks import MarkTest
from support.moves import NEVER, outcomes
from support.nomination import FLAGS, GATE, MAP, admitted, deadline, entries, gates, set_entry
from support.objects import deployment, node, pod, policy, stateful_set
from support.tools import ROOT

# Left to itself, the scheduler puts web's replacement back on a1, and never on b1 or b2.
SHUNNED = [
    [node("a1", "a", cpu=64), node("b1", "b"), node("b2", "b")],
    [pod("on-b1", "b1", cpu=3, memory="14Gi"), pod("on-b2", "b2", cpu="3500m", memory="15Gi")],
]
QUEUE = {"name": "example.com/queue"}
SLOWLY = ["--client-connection-qps=4", "--client-connection-burst=25"]


def nominating(**more):
    assumed = [{"topologyKey": objects.ZONE}]
    settings = {"steering": "nomination", "assumedConstraints": assumed, **more}
    return policy(objects.SPREAD, respread=settings)


class NominationTest(MarkTest):
    def setUp(self):
        super().setUp()
        nomination.install(self.lab, surge=True)
        self.account = self.lab.kubeconfig_of("respread", HOME)
        self.watch = nomination.GateWatch(self.lab)

    def run_cycle(self, settings=None):
        return self.lab.run(*FLAGS, policy=settings or nominating(), kubeconfig=self.account)

    def begin_cycle(self, **more):
        return self.start(*self.lab.flags(nominating(**more), self.account), "-o", "json", *FLAGS)

    def gated(self):
        return [each["metadata"]["name"] for each in self.lab.pods() if GATE in gates(each)]

    def assert_no_mark(self):
        self.assertEqual((self.gated(), entries(self.lab), self.released()), ([], {}, []))

    def await_eviction(self):
        eventually(lambda: len(self.lab.pods("web")) == 1, "the old pod to be terminating")

    def finish_old_pod(self):
        for each in self.lab.api.list("Pod", "default"):
            if "deletionTimestamp" in each["metadata"]:
                self.lab.api.delete("Pod", each["metadata"]["name"], gracePeriodSeconds=0)

    def leave_gated(self, name):
        self.lab.api.create(pod(name, schedulingGates=[QUEUE, {"name": GATE}]))


class Moves(NominationTest):
    def test_by_eviction_and_by_surge_and_never_refused(self):
        self.load(SHUNNED, deployment("web", "a1 a1"), stateful_set("db", "a1 a1"))
        moves = self.run_cycle(nominating(surge="always")).moves
        self.assertEqual(sorted(move["method"] for move in moves), ["evict", "surge"])
        for move in moves:
            self.assertEqual([move["steeredTo"], move["landedOn"]], move["to"] * 2)
            self.assertEqual((move["outcome"], move["certainty"]), ("landed", "certain"))
        self.assertEqual(list(self.watch.nominated.values()), [each["steeredTo"] for each in moves])
        self.assertEqual([each for each in self.lab.record.requests() if each.code == 403], [])
        notes = [each["message"] for each in self.lab.api.list("Event")]
        self.assertTrue([note for note in notes if "land on b1, by nomination" in note], notes)
        self.assert_no_mark()

    def test_strangers_pass_and_the_node_is_chosen_again(self):
        def landings():
            return list(filter(None, list(self.watch.landed.values())))

        self.load(SHUNNED, stateful_set("web", "a1 a1"))
        self.lab.kubelet.stop_delay = NEVER
        running = self.begin_cycle()
        self.await_eviction()
        first = entries(self.lab)
        self.scale("web", 4, "StatefulSet")
        eventually(lambda: len(landings()) == 2, "the strangers to land")
        eventually(lambda: entries(self.lab) not in (first, {}), "the entry to be renewed")
        self.lab.update_node("b1", cordoned=True)
        self.finish_old_pod()
        eventually(lambda: landings()[2:] == ["b2"], "the replacement to land")
        result = running.stop()
        self.assertEqual(list(self.watch.nominated.values()), [None, None, "b2"])
        self.assertEqual((result.moves[0]["to"], result.moves[0]["steeredTo"]), (["b1"], "b2"))
        self.assert_no_mark()

    def test_the_gate_is_lifted_while_the_cycle_waits_for_something_else(self):
        """A webhook that never answers holds the cycle up, when it posts the eviction's Event."""
        self.load(SHUNNED, stateful_set("web", "a1 a1"))
        silent = socket.create_server(("127.0.0.1", 0))
        self.addCleanup(silent.close)
        silent.settimeout(60)
        rule = {"apiGroups": ["events.k8s.io"], "apiVersions": ["v1"], "resources": ["events"]}
        ours = f"request.userInfo.username == 'system:serviceaccount:{HOME}:respread'"
        webhook = {
            "name": "silent.example.com",
            "clientConfig": {"url": f"https://127.0.0.1:{silent.getsockname()[1]}"},
            "rules": [{**rule, "operations": ["CREATE"]}],
            "matchConditions": [{"name": "respread", "expression": ours}],
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
        }
        self.lab.api.create(
            objects.make("ValidatingWebhookConfiguration", "silent", webhooks=[webhook])
        )
        self.lab.kubelet.stop_delay = NEVER
        running = self.begin_cycle()
        with silent.accept()[0]:
            self.finish_old_pod()
            self.assertEqual(self.await_bound()["spec"]["nodeName"], "b1")
            self.assertNotIn("Events will be missing", running.err)
        silent.close()
        self.assertEqual(outcomes(running.wait()), ["landed"])

    def test_nothing_that_depends_on_it_moves_while_a_part_is_missing(self):
        self.load(SHUNNED, deployment("web", "a1 a1"))

        def take_right():
            rules = self.lab.api.get("ClusterRole", "respread")["rules"]
            kept = [each for each in rules if each["resources"] != ["pods/status"]]
            self.lab.api.patch("ClusterRole", "respread", {"rules": kept})

        def unbind():
            self.lab.api.delete("MutatingAdmissionPolicyBinding", "respread-nomination")
            time.sleep(POLICY_LAG)

        for remove, named in [
            (unbind, "no MutatingAdmissionPolicy gates"),
            (take_right, "resources: [pods/status], verbs: [patch]"),
            (lambda: self.lab.api.delete("ConfigMap", MAP, HOME), f"no ConfigMap {HOME}/{MAP}"),
        ]:
            remove()
            result = self.run_cycle()
            self.assertIn(named, result.err)
            self.assertIn(named, result.held[0]["message"])
            self.assertEqual(self.lab.record.evictions(), [])


class Deaths(NominationTest):
    """The old pod of a StatefulSet stays until the test lets it go, which paces the move."""

    def begin_move(self):
        self.lab.kubelet.stop_delay = NEVER
        running = self.begin_cycle()
        self.await_eviction()
        return running

    def freeze_gates(self):
        self.leave_gated("probe")
        unchanged = "object.spec == oldObject.spec"
        admission.deny_updates(self.lab, "Pod", "probe", LIFT, "frozen", unchanged)
        self.lab.api.delete("Pod", "probe")

    def assert_recovers(self):
        """The next run moves nothing, so that what it clears up can be told."""
        self.run_cycle(nominating(mode="report"))
        self.finish_old_pod()
        eventually(lambda: len(list(filter(objects.is_ready, self.lab.pods("web")))) == 2, "web")
        self.assert_no_mark()

    def test_killed_with_the_entry_written_and_the_pod_not_yet_evicted(self):
        self.load(SHUNNED, stateful_set("web", "a1 a1"))
        owner = self.lab.api.get("StatefulSet", "web")["metadata"]["uid"]
        slow = self.start(*self.lab.flags(nominating(), self.account), *FLAGS, *SLOWLY)
        slow.wait_until(lambda: owner in entries(self.lab), "the entry")
        slow.kill()
        self.assertEqual(self.lab.record.evictions(), [])
        self.assert_recovers()

    def test_killed_while_the_old_pod_stops(self):
        self.load(SHUNNED, stateful_set("web", "a1 a1"))
        self.begin_move().kill()
        self.assert_recovers()
        self.assertEqual(self.watch.seconds, {})

    def test_killed_with_the_replacement_at_the_gate(self):
        self.load(SHUNNED, stateful_set("web", "a1 a1"))
        running = self.begin_move()
        running.signal(signal.SIGSTOP)
        self.finish_old_pod()
        eventually(self.gated, "the replacement to be gated")
        running.kill()
        self.assert_recovers()

    def test_killed_between_the_nomination_and_the_lifting(self):
        self.load(SHUNNED, stateful_set("web", "a1 a1"))
        self.freeze_gates()
        running = self.begin_move()
        self.finish_old_pod()
        running.wait_for_log("keeps the scheduling gate")
        running.kill()
        (name,) = self.gated()
        self.assertEqual(self.lab.api.get("Pod", name)["status"]["nominatedNodeName"], "b1")
        self.lab.api.delete("ValidatingAdmissionPolicyBinding", "denial")
        self.assert_recovers()
        self.assertEqual(self.lab.counts("web"), {"a": 1, "b": 1})

    def test_killed_once_the_gate_is_lifted(self):
        self.load(SHUNNED, stateful_set("web", "a1 a1"))
        self.lab.kubelet.start_delay = 2
        running = self.begin_move()
        self.finish_old_pod()
        self.await_bound()
        running.kill()
        self.assert_recovers()

    def test_a_surge_killed_with_its_new_pod_at_the_gate(self):
        self.load(SHUNNED, deployment("web", "a1 a1"))
        self.freeze_gates()
        running = self.begin_cycle(surge="always")
        running.wait_for_log("keeps the scheduling gate")
        running.kill()
        self.assertEqual((len(self.gated()), len(self.released())), (1, 1))
        self.lab.api.delete("ValidatingAdmissionPolicyBinding", "denial")
        self.assert_recovers()
        self.assertEqual(self.lab.record.lowest_ready("web"), 2)

    def test_a_surge_killed_in_its_proof_is_finished_on_the_named_node(self):
        self.load(SHUNNED, deployment("web", "a1 a1"))
        running = self.begin_cycle(surge="always", minReadyTime="1h")
        self.await_ready()
        running.kill()
        self.assertEqual(outcomes(self.run_cycle(nominating(surge="always"))), ["landed"])
        self.assert_clean(["a1", "b1"])
        self.assert_no_mark()
        self.assertEqual(self.lab.record.lowest_ready("web"), 2)


class Endings(NominationTest):
    def test_a_signal_leaves_nothing_to_gate_the_replacement(self):
        self.load(SHUNNED, stateful_set("web", "a1 a1"))
        self.lab.kubelet.stop_delay = NEVER
        running = self.begin_cycle()
        self.await_eviction()
        self.assertEqual(outcomes(running.stop()), ["evicted"])
        self.assert_no_mark()

    def test_cleanup_and_the_manuals_line_lift_only_our_gate(self):
        self.leave_gated("first")
        set_entry(self.lab, "dead", deadline(10))
        program.run("cleanup", "--kubeconfig", self.account, *FLAGS)
        self.leave_gated("second")
        manual = (ROOT / "docs/moves.md").read_text()
        (patch,) = re.findall(r"'(.*schedulingGates.*)'", manual)
        self.lab.kubectl("patch", "pod", "second", "-p", patch)
        self.assertEqual([gates(each) for each in self.lab.pods()], [[QUEUE["name"]]] * 2)
        self.assertEqual(entries(self.lab), {})

    def test_pods_are_created_whatever_the_config_map_holds(self):
        def gates_after(value, owner="ours", **options):
            """The second entry shows when the API server has seen the first."""
            serial = str(time.monotonic_ns())
            both = {"data": {"ours": value, serial: deadline(10)}}
            self.lab.api.patch("ConfigMap", MAP, both, HOME)
            eventually(lambda: gates(admitted(self.lab, serial)), "the entries to be seen")
            return gates(admitted(self.lab, owner, **options))

        ours = {"name": GATE}
        self.assertEqual(gates_after(deadline(10)), [GATE])
        self.assertEqual(gates_after(deadline(10), schedulingGates=[QUEUE]), [QUEUE["name"], GATE])
        self.assertEqual(gates_after(deadline(10), schedulingGates=[]), [GATE])
        self.assertEqual(gates_after(deadline(10), schedulingGates=[ours]), [GATE])
        for options in ({"owner": None}, {"owner": "other"}, {"controller": False}, {"on": "a1"}):
            self.assertEqual(gates_after(deadline(10), **options), [], options)
        for value in (None, "", "soon", deadline(-1), deadline(3600), "9" * 400):
            self.assertEqual(gates_after(value), [], value)
        self.lab.api.patch("ConfigMap", MAP, {"data": None}, HOME)
        self.assertEqual(gates(admitted(self.lab, "ours")), [])
        self.lab.api.delete("ConfigMap", MAP, HOME)
        self.assertEqual(
            gates(admitted(self.lab, "ours", schedulingGates=[QUEUE])), [QUEUE["name"]]
        )


LIFT = {"spec": {"schedulingGates": [QUEUE]}}
NOMINATE = {"status": {"nominatedNodeName": "a1"}}
LABEL = {"metadata": {"labels": {"new": "label"}}}
RELEASE = {"metadata": {"labels": {"pod-template-hash": None, "respread/released": "5d8f7c"}}}
FORBIDDEN = [
    ("gated", {"spec": {"schedulingGates": None}}),
    ("gated", {"spec": {"schedulingGates": [{"name": GATE}]}}),
    ("gated", {"spec": {**LIFT["spec"], "nodeSelector": {objects.HOST: "a1"}}}),
    ("gated", {**LIFT, **LABEL}),
    ("gated/status", {**NOMINATE, **LABEL}),
    ("gated/status", {"status": {**NOMINATE["status"], "phase": "Failed"}}),
    ("queued", {"spec": {"schedulingGates": None}}),
    ("queued/status", NOMINATE),
    ("web-0", LABEL),
    ("web-0/status", RELEASE),
    ("web-0/status", {"status": {"phase": "Failed"}}),
]


class Installing(MarkTest):
    def assert_confined(self, surges):
        self.load(node("a1"), deployment("web", "a1"))
        self.lab.api.create(pod("gated", schedulingGates=[QUEUE, {"name": GATE}]))
        self.lab.api.create(pod("queued", schedulingGates=[QUEUE]))
        plane = self.lab.plane
        client = Client(plane.port, plane.authority, self.lab.token("respread", HOME))
        self.addCleanup(client.hang_up)

        def said(name, change):
            return admission.refusal(client, "Pod", name, change)

        for name, change in FORBIDDEN + [("web-0", RELEASE)] * (not surges):
            self.assertEqual(admission.refusal(self.lab.api, "Pod", name, change), "")
            eventually(lambda n=name, c=change: "respread may" in said(n, c), f"no to {change}", 30)
        for name, change in [("gated", LIFT), ("gated/status", NOMINATE)] + [
            ("web-0", RELEASE)
        ] * surges:
            self.assertEqual(said(name, change), "")

    def test_the_chart_confines_its_rights(self):
        nomination.install(self.lab)
        self.assert_confined(surges=False)

        values = {"rbac": {"nomination": True}}
        hook = helm("template", nomination.SERVED, "-s=templates/cleanup.yaml", values=values)
        self.lab.kubectl("apply", "-f", "-", stdin=hook.stdout)
        program.run("cleanup", "--kubeconfig", self.lab.kubeconfig_of("respread-cleanup", HOME))
        self.assertEqual(gates(self.lab.api.get("Pod", "gated")), [QUEUE["name"]])

    def test_the_components_do_so_beside_a_surge(self):
        skip_before((1, 34), "MutatingAdmissionPolicy")
        for ours, charts in [
            ("confinement", "confine-nomination"),
            ("policy", "nomination-policy"),
        ]:
            path = OVERLAYS / f"components/nomination/{ours}.yaml"
            self.assertEqual(path.read_text(), (CHART / f"files/{charts}.yaml").read_text())
        overlay = edited_overlay("cronjob", "preflight", "nomination-beta", "surge")
        elsewhere = {"namespace": "ops", "resources": ["../cronjob"]}
        moved = kustomize(program.write("ops/kustomization.yaml", elsewhere, overlay.parent).parent)
        self.assertEqual(set(re.findall(r"(?m)^ +namespace: (\S+)", moved)), {"ops"})
        self.lab.kubectl("apply", "-f", "-", stdin=kustomize(overlay))
        nomination.await_policy(self.lab)
        self.assert_confined(surges=True)


class ChartValues(program.TestCase):
    def test_the_version_is_one_that_the_cluster_serves(self):
        asked = {"deschedulerPolicy": {"respread": {"steering": "nomination"}}}
        stable = nomination.SERVED.replace("v1beta1", "v1")
        for served, version in [
            ([nomination.SERVED], "v1beta1"),
            ([nomination.SERVED, stable], "v1"),
        ]:
            manifests = helm("template", *served, values=asked).stdout
            self.assertIn(f"/{version}\nkind: MutatingAdmissionPolicy\n", manifests)
        refused = helm("template", values=asked, check=False)
        self.assertIn("needs MutatingAdmissionPolicy, which this cluster does not", refused.stderr)

    def test_recommended_nominates_where_it_can_and_then_patches_no_node(self):
        by_taints = {"deschedulerPolicy": {"respread": {"steering": True}}}
        for served, more, steering in [
            ([nomination.SERVED], {}, "nomination"),
            ([nomination.SERVED], by_taints, "true"),
            ([], {}, "true"),
        ]:
            manifests = helm("template", *served, values={"recommended": True, **more}).stdout
            self.assertIn(f"steering: {steering}\n", manifests)
            patches_nodes = re.search(r"- nodes\n +verbs:\n +- patch\n", manifests)
            self.assertEqual(bool(patches_nodes), steering == "true")
            self.assertEqual("MutatingAdmissionPolicy" in manifests, steering == "nomination")
