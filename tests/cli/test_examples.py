"""Each story in examples/, and each guide, shows what respread really prints.

To bring them up to date, run this file's tests with UPDATE_EXAMPLES=1 and read the diff.
"""

import os
import re
import shlex
from functools import partial

from support import program
from support.objects import node
from support.tools import ROOT

SESSION = re.compile(r"^```console\n\$ build/respread (.*)\n((?:.*\n)*?)```$", re.M)
DONE, REFUSED_OR_FINDINGS = 0, 3
STORIES = ["zone-returns", "cordoned-zone", "zonal-volume", "blocking-budget", "careless-cluster"]
STORIES += ["single-replica", "simulate", "tight-zones", "safe-deploy", "team-policy", "overnight"]
PAGES = [
    *(f"examples/{story}/README.md" for story in STORIES),
    *sorted(str(page.relative_to(ROOT)) for page in ROOT.glob("docs/guides/*.md")),
    "docs/explain.md",
]


def checkout():
    """A folder that looks like the checkout, in which a page's commands may save files."""
    folder = program.new_folder()
    for name in ("examples", "policies"):
        (folder / name).symlink_to(ROOT / name)
    return folder


def replay(folder, session):
    command, _, saved_as = session[1].partition(" > ")
    result = program.run(*shlex.split(command), cwd=folder, code=None)
    if result.code not in (DONE, REFUSED_OR_FINDINGS):
        raise AssertionError(f"{command}\n{result}")
    if saved_as:
        program.write(saved_as, result.out, folder)
    out = "" if saved_as else result.out
    return f"```console\n$ build/respread {session[1]}\n{out}```"


def plan(story):
    return program.run("--snapshot", ROOT / "examples" / story / "snapshot.yaml", "-o", "json")


class Examples(program.TestCase):
    def test_output_is_current(self):
        for page in PAGES:
            with self.subTest(page):
                path = ROOT / page
                current, sessions = SESSION.subn(partial(replay, checkout()), path.read_text())
                self.assertGreater(sessions, 0)
                if os.environ.get("UPDATE_EXAMPLES"):
                    path.write_text(current)
                self.assertEqual(path.read_text(), current)

    def test_the_readme_quotes_the_single_replica(self):
        quoted = re.search(r"```text\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1]
        self.assertIn("by surge", quoted)
        self.assertIn(quoted, (ROOT / "examples/single-replica/README.md").read_text())

    def test_a_zone_returns(self):
        moves = sorted((move["from"], move["to"]) for move in plan("zone-returns").moves)
        self.assertEqual(moves, [("node-a1", ["node-c1"]), ("node-b1", ["node-c1"])])

    def test_the_ci_step_stops_the_careless_release(self):
        folder = ROOT / "examples/safe-deploy"
        flags = ["--snapshot", ROOT / "examples/zone-returns/snapshot.yaml", "-n", "shop"]
        step = {"command": [folder / "check.sh"], "env": {"RESPREAD": program.BINARY}}
        result = program.run(*flags, stdin=(folder / "release.yaml").read_text(), code=3, **step)
        self.assertIn("selector-mismatch", result.out)
        self.assertIn("nothing to place", program.run(*flags, code=2, **step).err)

    def test_the_gate_opens_once_the_selector_is_corrected(self):
        flags = ["--snapshot", ROOT / "examples/zone-returns/snapshot.yaml", "-n", "shop"]
        gate = ["audit", *flags, "-f", "-", "--fail-on", "warning"]
        mistyped = (ROOT / "examples/safe-deploy/checkout.yaml").read_text()
        program.run(*gate, stdin=mistyped, code=3)
        program.run(*gate, stdin=mistyped.replace("chekout", "checkout"))

    def test_a_node_in_each_tight_zone_is_enough(self):
        folder = program.new_folder()
        program.write("now.yaml", (ROOT / "examples/tight-zones/snapshot.yaml").read_text(), folder)
        program.run("audit", "--snapshot", folder, "--fail-on-findings", code=3)
        program.write("more.json", [node(f"node-{z}3", f"zone-{z}") for z in "abc"], folder)
        program.run("audit", "--snapshot", folder, "--fail-on-findings")

    def test_the_others_hold_their_pods(self):
        for story, reason, cause in [
            ("cordoned-zone", "unschedulable", "cordoned"),
            ("zonal-volume", "unschedulable", "volume"),
            ("blocking-budget", "budget", "web"),
        ]:
            with self.subTest(story):
                result = plan(story)
                self.assertEqual(result.moves, [])
                self.assertEqual({held["reason"] for held in result.held}, {reason})
                self.assertIn(cause, result.held[0]["message"])
