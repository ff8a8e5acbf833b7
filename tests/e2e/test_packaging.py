"""`make image`, `make chart` and the kubectl plugin. `make image-test` runs a real build."""

import os
import shutil

from support import program
from support.tools import ROOT, execute, tool


def make_image(engines, *args):
    """On a PATH where each engine is a script that prints how it was called."""
    folder = program.new_folder()
    for name in engines:
        program.write(name, f'#!/bin/sh\necho {name} "$@"\n', folder).chmod(0o755)
    command = [shutil.which("make"), "--silent", "image", *args]
    return execute(*command, env={"PATH": str(folder)}, check=False)


class Packaging(program.TestCase):
    def test_the_image_is_built_by_the_engine_at_hand(self):
        for engines, args, chosen in [
            (["buildah", "podman", "docker"], [], "docker"),
            (["buildah", "podman"], [], "podman"),
            (["buildah"], [], "buildah"),
            (["docker", "podman"], ["ENGINE=podman"], "podman"),
        ]:
            called = make_image(engines, "REPOSITORY=team/r", *args).stdout
            self.assertRegex(called, rf"^{chosen} build --file deploy/Dockerfile --tag team/r:\d")
        refused = make_image([])
        self.assertNotEqual(refused.returncode, 0)
        self.assertIn("needs one of these on PATH: docker podman buildah", refused.stderr)

    def test_the_packed_chart_names_the_published_image(self):
        build = program.new_folder()
        execute("make", "chart", f"BUILD={build}", "REPOSITORY=registry.example:5000/team/r")
        (chart,) = build.glob("respread-*.tgz")
        version = chart.stem.removeprefix("respread-")
        manifests = execute(tool("helm"), "template", chart, env=program.environment()).stdout
        self.assertIn(f'image: "registry.example:5000/team/r:{version}"', manifests)

    def test_an_installation_provides_kubectl_respread(self):
        prefix = program.new_folder()
        execute("make", "install", f"PREFIX={prefix}")
        args = ["--snapshot", ROOT / "examples/zone-returns/snapshot.yaml", "-o", "json"]
        env = {"PATH": f"{prefix}/bin{os.pathsep}{os.environ['PATH']}"}
        moves = program.run(*args, command=[tool("kubectl"), "respread"], env=env).moves
        self.assertTrue(moves)
        self.assertEqual(moves, program.run(*args).moves)
        execute("make", "uninstall", f"PREFIX={prefix}")
        self.assertEqual(os.listdir(prefix / "bin"), [])
