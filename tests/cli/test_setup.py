"""scripts/packages, on a pretend system whose apt-get only writes down how it was called."""

import shutil

from support import program
from support.tools import ROOT, execute

INSTALL = "apt-get install -qq -y --no-install-recommends libyaml-dev"
RECORD = 'echo "${0##*/} $*" >>"$CALLS"'


class Packages(program.TestCase):
    def run_script(self, action, *, missing="yaml-0.1", uid=0, without=()):
        """Gives the outcome, and the calls of sudo and apt-get."""
        folder = program.new_folder()
        pretend = {
            "cc": "true",
            "id": f"echo {uid}",
            "pkg-config": f'[ "$2" != "{missing}" ]',
            "apt-get": RECORD,
            "sudo": 'printf "sudo " >>"$CALLS"; exec "$@"',
        }
        for name in pretend.keys() - set(without):
            program.write(name, f"#!/bin/sh\n{pretend[name]}\n", folder).chmod(0o755)
        for name in ("echo", "env", "sort", "uname", "xargs"):
            (folder / name).symlink_to(shutil.which(name))
        calls = program.write("calls", "")
        env = {"PATH": str(folder), "CALLS": str(calls)}
        done = execute(ROOT / "scripts/packages", action, "build", env=env, check=False)
        return done, calls.read_text().splitlines()

    def test_a_complete_system_is_left_alone(self):
        done, calls = self.run_script("install", missing="")
        self.assertEqual((done.returncode, done.stdout, done.stderr, calls), (0, "", "", []))

    def test_root_installs_what_is_missing_and_says_so(self):
        done, calls = self.run_script("install")
        self.assertEqual((done.returncode, calls), (0, ["apt-get update -qq", INSTALL]))
        self.assertEqual(done.stdout, "Installing missing packages with apt-get: libyaml-dev\n")

    def test_a_user_goes_through_sudo(self):
        done, calls = self.run_script("install", uid=1000)
        self.assertEqual((done.returncode, calls[-1]), (0, f"sudo {INSTALL}"))

    def test_otherwise_it_names_what_is_missing(self):
        for action, system, advice in [
            ("check", {}, "`make setup`"),
            ("install", {"without": ["apt-get"]}, "your system's equivalents"),
            ("install", {"uid": 1000, "without": ["sudo"]}, "As root: apt-get install"),
        ]:
            with self.subTest(advice):
                done, calls = self.run_script(action, **system)
                self.assertEqual((done.returncode, calls), (1, []))
                self.assertIn("Debian names: libyaml-dev\n", done.stderr)
                self.assertIn(advice, done.stderr)
