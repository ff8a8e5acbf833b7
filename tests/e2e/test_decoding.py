"""Whichever way objects leave a real API server, respread reads the same from them."""

import json

from support import program
from support.api import url
from support.control_plane import ControlPlane, release, skip_before
from support.tools import ROOT, execute, tool

FIXTURE = ROOT / "tests/data/every-field.yaml"
SET_BY_THE_SERVER = {"uid", "generation", "creationTimestamp", "deletionTimestamp"}


def documented_kubectl_arguments() -> list:
    """The command that docs/snapshots.md gives for saving every kind, less its output."""
    text = (ROOT / "docs/snapshots.md").read_text().replace("\\\n", "")
    (line,) = (line for line in text.splitlines() if line.startswith("kubectl get -A "))
    return line[: line.index(" -o ")].split()[1:]


def by_name(snapshot: dict) -> dict:
    return {(item["kind"], item["metadata"]["name"]): item for item in snapshot["items"]}


def kinds_of(snapshot: dict) -> list:
    """Those that every release has."""
    return [kind for kind in snapshot["respread"]["kinds"] if kind != "ResourceClaim"]


def leaves(value, path=()):
    """Every scalar and empty map, with the keys and indexes that lead to it."""
    if value and isinstance(value, (dict, list)):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, (*path, step))
    else:
        yield path, value


class Decoding(program.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.plane = plane = ControlPlane()
        cls.addClassCleanup(plane.close)
        plane.start_etcd()
        plane.start_api_server()
        cls.kubectl("create", "--validate=false", "-f", FIXTURE)

        cls.written = program.run("snapshot", "--snapshot", FIXTURE).json
        for item in cls.written["items"]:
            if "status" in item:
                meta = item["metadata"]
                path = url(item["kind"], meta["name"] + "/status", meta.get("namespace"))
                change = {"status": item["status"]}
                plane.api.request("PATCH", path, change, "application/merge-patch+json")
        plane.api.delete("Pod", "full", "fields")
        cls.live = program.run("snapshot", "--kubeconfig", plane.own_kubeconfig).json

    @classmethod
    def kubectl(cls, *arguments) -> str:
        command = [tool("kubectl"), "--kubeconfig", cls.plane.own_kubeconfig, *arguments]
        return execute(*command, env=program.environment()).stdout

    def assert_reads_as_protobuf_did(self, text: str):
        saved = program.run("snapshot", "--snapshot", "-", stdin=text).json
        self.assertEqual(kinds_of(saved), kinds_of(self.live))
        self.assertEqual(saved["items"], self.live["items"])

    def test_protobuf_holds_every_field_that_was_sent(self):
        skip_before((1, 34), "all the fields of the fixture")
        live = by_name(self.live)
        for name, item in by_name(self.written).items():
            if item["kind"] in ("HorizontalPodAutoscaler", "ConfigMap"):
                continue  # read on request: test_writes.py and test_tenants.py check their numbers
            found = dict(leaves(live[name]))
            for path, value in leaves(item):
                with self.subTest(object=name, field=path):
                    if path[0] == "metadata" and path[1] in SET_BY_THE_SERVER:
                        self.assertIn(path[1], live["Pod", "full"]["metadata"])
                    else:
                        self.assertEqual(found.get(path), value)

    def test_the_release_is_the_servers(self):
        self.assertRegex(self.live["respread"]["kubernetes"], r"^v{}\.{}\.".format(*release()))

    def test_autoscalers_are_saved_on_request(self):
        flags = ["--kubeconfig", self.plane.own_kubeconfig, "--autoscalers"]
        web = "HorizontalPodAutoscaler", "web"
        self.assertNotIn(web, by_name(self.live))
        self.assertIn(web, by_name(program.run("snapshot", *flags).json))

    def test_nothing_private_is_saved(self):
        self.assertNotIn("PRIVATE", json.dumps(self.live))

    def test_kubectl_json_and_yaml(self):
        for output in ("json", "yaml"):
            with self.subTest(output):
                text = self.kubectl(*documented_kubectl_arguments(), "-o", output)
                self.assertIn("PRIVATE", text)
                self.assert_reads_as_protobuf_did(text)

    def test_the_servers_own_json_lists(self):
        kinds = kinds_of(self.live)
        lists = (self.plane.api.request("GET", url(kind, namespace=None)) for kind in kinds)
        self.assert_reads_as_protobuf_did("".join(map(json.dumps, lists)))

    def test_its_own_snapshot(self):
        self.assert_reads_as_protobuf_did(json.dumps(self.live))
