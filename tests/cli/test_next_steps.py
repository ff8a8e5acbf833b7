"""A held pod is listed once, with all that blocks it and a next step that is true."""

from support import program
from support.objects import (
    SPREAD,
    ZONE,
    budget,
    deployment,
    node,
    policy,
    spread,
    volume,
    zones,
)

TWO = zones(a=1, b=1)
TMP = [{"name": "tmp", "emptyDir": {}}]
KEEP = {"karpenter.sh/do-not-disrupt": "true"}
DATA = "Move its data first, since no eviction can take a pod away from its volume."


def web(**options):
    return deployment("web", "a1 a1", spread=spread(), **options)


def zonal(**options):
    return [deployment("web", "a1 a1", spread=spread(), claims=["data"], **options), in_zone_a()]


def in_zone_a():
    return volume("data", "a", mode="ReadWriteMany")


def text(parts, rules):
    return program.run("--snapshot", program.snapshot(parts), *program.policy_flags(rules)).out


def summary(held):
    return [held["reason"], *(each["reason"] for each in held["also"])], held.get("next")


class Blocks(program.TestCase):
    def test_all_are_listed_with_what_lifts_them(self):
        cordoned = [node("a1", "a"), node("b1", "b", cordoned=True)]
        small = [node("a1", "a"), node("b1", "b", cpu="100m")]
        host_path = [{"name": "logs", "hostPath": {"path": "/var/log"}}]
        scratch = "Set respread.scratchStorage: true"
        for name, parts, reasons, step in [
            ("scratch", [TWO, web(volumes=TMP)], ["protected"], f"{scratch}."),
            (
                "scratchStorage is not advised where it would not help",
                [TWO, web(volumes=host_path)],
                ["protected"],
                'Annotate its template with descheduler.alpha.kubernetes.io/evict: "true", if its '
                "local volumes, such as logs, hold nothing worth keeping.",
            ),
            (
                "two protections",
                [TWO, web(volumes=TMP, annotations=KEEP)],
                ["protected", "protected"],
                f"{scratch}; and remove the annotation karpenter.sh/do-not-disrupt.",
            ),
            (
                "a budget behind a protection",
                [TWO, web(volumes=TMP), budget("web", max_unavailable=0)],
                ["protected", "budget"],
                f"{scratch}; and relax PodDisruptionBudget web, or give it more healthy pods.",
            ),
            (
                "a cordon behind a protection",
                [cordoned, web(volumes=TMP)],
                ["protected", "unschedulable"],
                f"{scratch}; and uncordon the better nodes.",
            ),
            ("a zonal volume", [TWO, zonal(volumes=TMP)], ["protected", "unschedulable"], DATA),
            (
                "no room",
                [small, web(cpu="1")],
                ["no-room"],
                "Add capacity where it would be better placed.",
            ),
            ("room is no use to a zonal volume", [small, zonal(cpu="1")], ["no-room"], DATA),
        ]:
            with self.subTest(name):
                held = program.plan(parts, policy=policy(SPREAD)).held
                self.assertEqual([summary(each) for each in held], [(reasons, step)])

    def test_a_step_says_so_if_another_block_has_no_remedy(self):
        members = deployment("web", "a1 a1", volumes=TMP, schedulerName="other")
        held = program.plan([TWO, members], policy=policy("RemoveDuplicates")).held
        step = (
            "Set respread.scratchStorage: true; but that is not enough, because respread cannot "
            "tell where a replacement would land."
        )
        self.assertEqual([summary(each) for each in held], [(["protected", "unpredictable"], step)])

    def test_text_has_a_pod_once_under_two_strategies(self):
        parts, rules = [TWO, web(volumes=TMP)], policy(SPREAD, "RemoveDuplicates")
        held = program.plan(parts, policy=rules).held
        self.assertEqual([each["pods"] for each in held], [held[0]["pods"]] * 2)
        out = text(parts, rules)
        for part in (held[0]["pods"][0], "held (protected)", "next: Set respread.scratchStorage"):
            self.assertEqual(out.count(part), 1, out)


class DeclaringAConstraint(program.TestCase):
    """Zone b's node is busy, so the scheduler's own default does not take a pod there."""

    def held(self, other, **options):
        assumed = {"topologyKey": ZONE, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}
        assumed |= options
        rules = policy(
            **{SPREAD: {"constraints": ["DoNotSchedule", "ScheduleAnyway"]}},
            respread={"assumedConstraints": [assumed]},
        )
        parts = [zones(a=2), other, deployment("web", "a1 a2 " * 3 + "b1 " * 4, cpu="20m")]
        return program.plan(parts, policy=rules).held[0]["message"]

    def test_is_advised_only_where_the_scheduler_would_then_comply(self):
        shunned = node("b1", "b", cpu="100m", memory="4Gi")
        self.assertIn("whenUnsatisfiable: DoNotSchedule", self.held(shunned))
        outweighed = self.held(shunned, whenUnsatisfiable="ScheduleAnyway")
        self.assertIn("NodeResourcesFit", outweighed)
        self.assertNotIn("topologySpreadConstraints", outweighed)
        closed = self.held(node("b1", "b", cordoned=True))
        self.assertIn("cordoned", closed)
        self.assertNotIn("topologySpreadConstraints", closed)


class Summary(program.TestCase):
    def test_it_counts_the_moves_that_go_dark(self):
        nodes = [node("a1", "a", taints=["gone:NoSchedule"]), node("b1", "b")]
        parts = [nodes, deployment("alone", "a1"), deployment("pair", "a1 b1")]
        for surge, dark in [("never", 1), ("whenNeeded", 0)]:
            rules = policy("RemovePodsViolatingNodeTaints", respread={"surge": surge})
            counts = program.plan(parts, policy=rules).json["summary"]
            self.assertEqual((counts["moves"], counts["dark"]), (2, dark))
            self.assertEqual("1 move would take a workload dark" in counts["text"], bool(dark))

    def test_a_plan_says_which_namespace_it_kept_to(self):
        self.assertEqual(program.plan([TWO, web()], "-n", "default").json["namespace"], "default")
        self.assertNotIn("namespace", program.plan([TWO, web()]).json)
