"""The three formats, for plans and audits alike."""

import os
import pty
import re
import subprocess
import unittest

from support import program
from support.objects import SPREAD, deployment, node, policy, spread, zones
from support.tools import ROOT

DRIFTED = [zones(a=1, b=1, c=1), deployment("web", "a1 a1 a1 b1 b1 b1", spread=spread())]
MARKUP = "</script><img src=x>&amp;<!--'\"\x1b[2J\u202e"
HOSTILE = [
    node(f"a{MARKUP}", f"a{MARKUP}"),
    node("b1", "b"),
    deployment(MARKUP, [f"a{MARKUP}"] * 4, spread=spread(), namespace="x" * 63),
]
COMMANDS = ([], ["audit"])


def report(parts, *args, **options):
    return program.run(*args, "--snapshot", program.snapshot(parts), **options)


def on_a_terminal(args, env):
    ours, theirs = pty.openpty()
    with os.fdopen(ours, "rb", buffering=0) as screen, os.fdopen(theirs, "wb") as out:
        subprocess.run(
            [program.BINARY, *args],
            stdout=out,
            stderr=subprocess.DEVNULL,
            env=program.environment(env),
            check=True,
        )
        return screen.read(4096)


class Text(program.TestCase):
    def test_colour_only_on_a_terminal_that_wants_it(self):
        args = ["--snapshot", program.snapshot(DRIFTED)]
        self.assertIn(b"\x1b[", on_a_terminal(args, {}))
        self.assertIn(b"\x1b[", on_a_terminal(args, {"NO_COLOR": ""}))
        self.assertNotIn(b"\x1b", on_a_terminal(args, {"NO_COLOR": "1"}))
        self.assertNotIn(b"\x1b", on_a_terminal(args, {"TERM": "dumb"}))
        self.assertNotIn("\x1b", program.run(*args).out)

    def test_names_cannot_steer_the_terminal(self):
        for command in COMMANDS:
            text = report(HOSTILE, *command).out
            self.assertIn(r"\x1b[2J", text)
            self.assertNotRegex(text, "[\x1b\u202e]")

    def test_long_names_fit_100_columns(self):
        nodes = [node(f"ip-10-{i}-100-200.{'x' * 45}", f"{i}{'z' * 62}") for i in range(3)]
        on = [nodes[0]["metadata"]["name"]] * 4
        parts = [nodes, deployment("w" * 52, on, spread=spread(), namespace="n" * 63)]
        for command in COMMANDS:
            lines = report(parts, *command).out.splitlines()
            self.assertEqual([line for line in lines if len(line) > 100], [])

    def test_a_long_plan_shows_its_start_and_its_totals(self):
        apps = [deployment(f"app-{i}", "a1 a1", spread=spread(), cpu="1m") for i in range(60)]
        text = report([node("a1", "a", pods=200), node("b1", "b", cordoned=True), apps]).out
        self.assertRegex(text, r"Pods held, by reason\n +\d+ +unschedulable\n")
        self.assertIn("And 10 more workloads.", text)

    def test_names_the_file_that_governs_a_namespace(self):
        own = program.write("default.yaml", policy(SPREAD, maxNoOfPodsToEvictPerNamespace=1))
        program.write("other.yaml", "profiles: 7\n", own.parent)
        flags = ["--namespace-policy-dir", ".", "--snapshot", program.snapshot(DRIFTED)]
        text = program.run(*flags, "-v", "1", cwd=own.parent).out
        self.assertRegex(text, r"Deployment/web in default \(policy \S*default.yaml\)")
        self.assertRegex(
            text, r"Policy for namespace default: .*\n  maxNoOfPodsToEvictPerNamespace +1\n"
        )
        self.assertRegex(text, r"Policy for namespace other: .*\n  off: ")

    @unittest.skipUnless(os.path.exists("/dev/full"), "needs /dev/full")
    def test_a_full_disk_is_a_failure(self):
        snapshot = program.snapshot(DRIFTED)
        for command in COMMANDS:
            for output in ("text", "json", "html"):
                with open("/dev/full", "w") as full:
                    done = subprocess.run(
                        [program.BINARY, *command, "--snapshot", snapshot, "-o", output],
                        stdout=full,
                        stderr=subprocess.PIPE,
                        env=program.environment(),
                        text=True,
                    )
                self.assertEqual(done.returncode, 1)
                self.assertIn("write the report: ", done.stderr)


class Json(program.TestCase):
    def test_a_move_has_the_released_fields(self):
        plan = program.plan(DRIFTED).json
        self.assertEqual(plan["apiVersion"], "respread/v1")
        wanted = {
            "namespace": "default",
            "pod": "web-0",
            "workload": "Deployment/web",
            "strategy": SPREAD,
            "from": "a1",
            "to": ["c1"],
            "certainty": "certain",
            "wave": 1,
            "outcome": "planned",
        }
        self.assertEqual({key: plan["moves"][0][key] for key in wanted}, wanted)
        counts = [tuple(each.values()) for each in plan["violations"][0]["domains"]]
        self.assertEqual(counts, [("a", 3, 2), ("b", 3, 2), ("c", 0, 2)])

    def test_arrays_are_there_when_empty(self):
        plan = program.plan([zones(a=1)])
        self.assertEqual((plan.violations, plan.moves, plan.held), ([], [], []))

    def test_names_come_back_whole(self):
        self.assertEqual(program.plan(HOSTILE).violations[0]["workload"], f"Deployment/{MARKUP}")

    def test_fields_reasons_and_outcomes_are_documented(self):
        pages = "".join((ROOT / "docs" / name).read_text() for name in ("reports.md", "audit.md"))
        sources = [
            ROOT / "src/report" / name for name in ("plan_json.c", "audit_json.c", "source.c")
        ]
        code = "".join(
            re.split(r"struct packer|void leave_out", path.read_text())[0] for path in sources
        )
        names = re.findall(r'\(json, "(\w+)"', code)
        names += re.findall(r'\] = "([a-z-]+)"', (ROOT / "src/model/outcome.c").read_text())
        self.assertLessEqual({"landedOn", "no-room", "not-ready"}, set(names))
        self.assertEqual({name for name in names if f"`{name}`" not in pages} - {"none"}, set())


class Page(program.TestCase):
    def test_is_one_file_in_which_names_are_text(self):
        for command in COMMANDS:
            page = report(HOSTILE, *command, "-o", "html").out
            self.assertNotRegex(page, r"<img|<!--|https?://|<link|url\(")
            self.assertEqual(page.count("</script>"), 2)


class Leads(program.TestCase):
    CLUSTER = (zones(a=1, b=1), deployment("web", "a1 a1", spread=spread()))

    def text(self, *args):
        return program.run("--snapshot", program.snapshot(self.CLUSTER), *args).out

    def test_with_the_result_and_the_next_step(self):
        result, step = self.text().splitlines()[:2]
        self.assertEqual(result, "1 violation. Would move 1 pod. That would cure it.")
        self.assertRegex(step, "^Next: .* without --dry-run")

    def test_waves_and_settings_are_left_to_verbose(self):
        for words in "wave 1", "maxInFlight":
            self.assertNotIn(words, self.text())
            self.assertIn(words, self.text("-v", "1"))

    def test_an_imagined_replacement_explains_a_violation_but_is_no_held_pod(self):
        nodes = [node("a1", taints=["old:NoSchedule"]), node("b1"), node("b2", cpu="1m")]
        both = policy("RemovePodsViolatingNodeTaints", "RemoveDuplicates")
        result = program.plan([nodes, deployment("web", "a1 a1")], policy=both)
        self.assertEqual(len(result.moves), 2)
        self.assertEqual([held["pods"] for held in result.held], [[]])
