"""scripts/layers, on small trees of sources."""

import os
import shlex
import subprocess
import sys

from support import program
from support.tools import ROOT

# A planner above a search above a ledger, all on a core that two files implement.
CLEAN = {
    "include/respread/sched.h": "void sched_fit(void);\nvoid sched_pick(void);",
    "include/respread/kube.h": "void kube_get(void);",
    "include/respread/limits.h": "#define MOST 3",
    "src/kube/client.c": "void kube_get(void) {}",
    "src/sched/fit.c": '#include "respread/sched.h"\nvoid sched_fit(void) {}',
    "src/sched/sched.c": '#include "respread/sched.h"\nvoid sched_pick(void) { sched_fit(); }',
    "src/plan/ledger.h": '#include "respread/limits.h"\nvoid ledger_add(void);',
    "src/plan/ledger.c": '#include "ledger.h"\nvoid ledger_add(void) {}',
    "src/plan/search/move.h": "void move_find(void);",
    "src/plan/search/move.c": '#include "../ledger.h"\nvoid move_find(void) { ledger_add(); }',
    "src/plan/planner.h": "void planner_run(void);",
    "src/plan/planner.c": '#include "search/move.h"\nvoid planner_run(void) { move_find(); }',
}


def call(name: str) -> str:
    return f"void {name}(void);\nvoid sneak(void) {{ {name}(); }}"


class Layers(program.TestCase):
    def check(self, added: dict, *folders: str) -> list:
        """Gives the complaints about CLEAN, with lines added to some files."""
        root = program.new_folder()
        for name in {*CLEAN, *added}:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(f"{CLEAN.get(name, '')}\n{added.get(name, '')}\n")
        compiler = shlex.split(os.environ.get("CC", "cc"))
        for source in root.rglob("*.c"):
            subprocess.run(
                [*compiler, f"-I{root}/include", "-c", source.name], cwd=source.parent, check=True
            )
        command = [sys.executable, ROOT / "scripts/layers", ".", *folders]
        done = subprocess.run(command, cwd=root, capture_output=True, text=True)
        self.assertEqual(done.returncode, 1 if done.stderr else 0)
        return [line.strip() for line in done.stderr.splitlines()]

    def assert_cycle(self, added: dict, *steps: str) -> None:
        head, *found = self.check(added, "plan")
        self.assertEqual(head, "a cycle in src/plan:")
        self.assertCountEqual(found, steps)

    def test_a_clean_tree_passes(self):
        self.assertEqual(self.check({}, "plan", "sched"), [])

    def test_a_public_header_belongs_to_the_folder_that_implements_it(self):
        self.assertEqual(
            self.check({"src/plan/ledger.c": '#include "respread/kube.h"'}),
            ["src/plan/ledger.c includes include/respread/kube.h, but plan may not use kube"],
        )

    def test_a_header_without_functions_is_no_way_round(self):
        self.assertEqual(
            self.check({"include/respread/limits.h": "#include <respread/kube.h>"}),
            ["src/plan/ledger.h includes include/respread/limits.h, but plan may not use kube"],
        )

    def test_a_private_header_of_a_higher_folder(self):
        self.assertEqual(
            self.check({"src/sched/fit.c": '#include "../plan/planner.h"'}),
            ["src/sched/fit.c includes src/plan/planner.h, but sched may not use plan"],
        )

    def test_a_call_upwards_without_a_header(self):
        self.assertEqual(
            self.check({"src/sched/fit.c": call("ledger_add")}),
            ["src/sched/fit.c uses ledger_add of src/plan/ledger.c, but sched may not use plan"],
        )

    def test_a_new_folder_needs_a_place(self):
        self.assertEqual(
            self.check({"src/extra/extra.c": "int extra;"}),
            ["src/extra has no place in MAY_USE of scripts/layers"],
        )

    def test_a_cycle_of_includes_through_a_subfolder(self):
        self.assert_cycle(
            {"src/plan/ledger.c": '#include "planner.h"'},
            "src/plan/ledger.c includes src/plan/planner.h",
            "src/plan/planner.c includes src/plan/search/move.h",
            "src/plan/search/move.c includes src/plan/ledger.h",
        )

    def test_a_cycle_of_a_call_and_an_include(self):
        self.assert_cycle(
            {"src/plan/ledger.c": call("move_find")},
            "src/plan/ledger.c uses move_find of src/plan/search/move.c",
            "src/plan/search/move.c includes src/plan/ledger.h",
        )

    def test_a_cycle_of_calls_counts_only_in_a_listed_folder(self):
        added = {"src/sched/fit.c": call("sched_pick")}
        self.assertEqual(self.check(added, "plan"), [])
        self.assertEqual(self.check(added, "sched")[0], "a cycle in src/sched:")
