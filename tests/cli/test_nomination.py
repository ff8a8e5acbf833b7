"""What plans say under steering by nomination."""

from support import program
from support.objects import deployment, node, pod, policy
from support.validation import HEAD

# Left to itself, the scheduler puts a replacement back on a1.
CLUSTER = [
    node("a1", "a", cpu=64),
    node("b1", "b"),
    pod("big", "b1", cpu="3800m", memory="15Gi"),
    deployment("web", "a1 a1"),
]


def steering(value):
    return policy("RemoveDuplicates", respread={"steering": value})


class Plans(program.TestCase):
    def test_the_plan_and_explain_name_the_node(self):
        (move,) = program.plan(CLUSTER, policy=steering("nomination")).moves
        said = [move[key] for key in ("steeredTo", "to", "steeredFrom", "certainty")]
        self.assertEqual(said, ["b1", ["b1"], [], "certain"])
        flags = [
            "--snapshot",
            program.snapshot(CLUSTER),
            *program.policy_flags(steering("nomination")),
        ]
        self.assertRegex(program.run(*flags).out, r"a1 -> b1.*by nomination")
        explained = program.run("explain", f"default/{move['pod']}", *flags).out
        self.assertIn("land on b1 (certain), by nomination", " ".join(explained.split()))

    def test_an_extender_makes_it_likely(self):
        head = {
            "apiVersion": "kubescheduler.config.k8s.io/v1",
            "kind": "KubeSchedulerConfiguration",
        }
        config = program.write("scheduler.json", {**head, "extenders": [{}]})
        plan = program.plan(CLUSTER, "--scheduler-config", config, policy=steering("nomination"))
        self.assertEqual([(m["steeredTo"], m["certainty"]) for m in plan.moves], [("b1", "likely")])

    def test_a_namespace_can_turn_it_off_and_not_on(self):
        for clusters, own, steered in [
            ("nomination", "false", []),
            ("nomination", "true", [("b1", [])]),
            (True, "nomination", [(None, ["a1"])]),
            (False, "nomination", []),
        ]:
            with self.subTest(clusters=clusters, own=own):
                text = f"{HEAD}respread: {{steering: {own}}}\n"
                folder = program.write("default.yaml", text, program.new_folder()).parent
                flags = ["--namespace-policy-dir", folder]
                moves = program.plan(CLUSTER, *flags, policy=steering(clusters)).moves
                self.assertEqual([(m.get("steeredTo"), m["steeredFrom"]) for m in moves], steered)

    def test_a_misspelling_is_refused(self):
        refused = program.plan(CLUSTER, policy=steering("nominaton"), code=2)
        self.assertRegex(refused.err, 'steering cannot be "nominaton".*nomination')
