"""Each story in examples/ shows what respread really prints.

To bring them up to date, run this file's tests with UPDATE_EXAMPLES=1 and read the diff.
"""

import os
import re
import shlex

from support import program
from support.tools import ROOT

SESSION = re.compile(r"^```console\n\$ build/respread (.*)\n((?:.*\n)*?)```$", re.M)
STORIES = ["zone-returns", "cordoned-zone", "zonal-volume", "blocking-budget", "careless-cluster"]
PAGES = [
    *(f"examples/{story}/README.md" for story in [*STORIES, "single-replica", "simulate"]),
    "docs/explain.md",
]


def replay(session):
    out = program.run(*shlex.split(session[1]), cwd=ROOT).out
    return f"```console\n$ build/respread {session[1]}\n{out}```"


def plan(story):
    return program.run("--snapshot", ROOT / "examples" / story / "snapshot.yaml", "-o", "json")


class Examples(program.TestCase):
    def test_output_is_current(self):
        for page in PAGES:
            with self.subTest(page):
                path = ROOT / page
                current, sessions = SESSION.subn(replay, path.read_text())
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
