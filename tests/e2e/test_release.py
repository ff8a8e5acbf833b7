"""`make dist` and `make install`, away from the checkout."""

import os
import re

from support import program
from support.tools import ROOT, execute

VERSION = re.search(r"VERSION := (\S+)", (ROOT / "Makefile").read_text())[1]
TARBALL = f"build/respread-{VERSION}.tar.gz"


def unpack(archive):
    folder = program.new_folder() / "with space"
    folder.mkdir()
    execute("tar", "-xzf", archive, "-C", folder)
    return folder / f"respread-{VERSION}"


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


class Release(program.TestCase):
    @classmethod
    def setUpClass(cls):
        build = program.new_folder()
        execute("make", "dist", f"BUILD={build}")
        cls.tarball = build / os.path.basename(TARBALL)

    def test_a_tarball_builds_installs_and_uninstalls(self):
        source, stage = unpack(self.tarball), program.new_folder() / "stage area"
        places = [f"DESTDIR={stage}", "PREFIX=/opt/r"]
        execute("make", "-j2", "install", "CFLAGS=-O0", *places, cwd=source)
        prefix = stage / "opt/r"
        expected = {
            "bin/kubectl-respread",
            "bin/respread",
            "share/man/man1/respread.1",
            "share/bash-completion/completions/respread",
            "share/zsh/site-functions/_respread",
            "share/fish/vendor_completions.d/respread.fish",
            *(
                f"share/respread/{each.relative_to(ROOT)}"
                for each in ROOT.glob("policies/**/*.yaml")
            ),
        }
        self.assertEqual(files_in(prefix), expected)

        execute("make", "clean", cwd=source)
        installed = {"command": [prefix / "bin/respread"], "cwd": stage}
        self.assertIn(VERSION, program.run("version", **installed).out)
        shipped = prefix / "share/respread/policies/recommended.yaml"
        for example, words in [
            ("zone-returns", []),
            ("single-replica", program.policy_flags(shipped)),
            ("single-replica", ["drain", "node-a1"]),
        ]:
            snapshot = source / "examples" / example / "snapshot.yaml"
            args = [*words, "--dry-run", "--snapshot", snapshot, "-o", "json"]
            moves = program.run(*args, **installed).moves
            self.assertEqual(moves, program.run(*args).moves)
            self.assertTrue(moves)

        execute("make", "uninstall", *places, cwd=source)
        self.assertEqual(files_in(stage), set())

    def test_a_tarball_packs_itself_to_the_same_bytes(self):
        source = unpack(self.tarball)
        program.write("build/stale.o", "", source)
        execute("make", "dist", cwd=source)
        self.assertTrue((source / TARBALL).read_bytes() == self.tarball.read_bytes())

    def test_a_clone_packs_what_git_tracks_and_nothing_else(self):
        origin, clone = unpack(self.tarball), program.new_folder()
        tracked = files_in(origin)
        author = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgSign=false"]
        execute("git", "init", cwd=origin)
        execute("git", "add", "--force", ".", cwd=origin)
        execute("git", *author, "commit", "--message=Import", cwd=origin)
        execute("git", "clone", origin, clone)
        program.write("kubeconfig", "private", clone)
        execute("make", "dist", cwd=clone)
        self.assertEqual(files_in(unpack(clone / TARBALL)), tracked)

    def test_deploy_names_this_version(self):
        text = "".join(path.read_text() for path in (ROOT / "deploy").rglob("*") if path.is_file())
        named = re.findall(r"(?:respread:|appVersion: )(\d\S+)", text)
        self.assertEqual(set(named), {VERSION})
