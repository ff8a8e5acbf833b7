"""--snapshot and the snapshot command."""

import json
import os
import subprocess

from support import objects, program
from support.objects import budget, deployment, spread, zones
from support.tools import ROOT

WEB = deployment("web", "a1 a1 a1 b1 b1 b1", spread=spread())
CLUSTER = [zones(a=1, b=1, c=1), WEB, budget("web")]
ITEMS = objects.cluster(CLUSTER)
LIST = {"apiVersion": "v1", "items": ITEMS, "kind": "List", "metadata": {"resourceVersion": ""}}
POD = "kind: Pod\nmetadata: {name: p}\n"


def typed_lists(sort_keys: bool) -> str:
    """As the API server lists: the items name no kind."""
    lists = {}
    for item in ITEMS:
        head = {"kind": item["kind"] + "List", "apiVersion": item["apiVersion"], "items": []}
        bare = {key: value for key, value in item.items() if key not in head}
        lists.setdefault(item["kind"], head)["items"].append(bare)
    return "\n".join(json.dumps(each, sort_keys=sort_keys) for each in lists.values())


def saved(path, *args, **options) -> program.Result:
    return program.run("snapshot", "--snapshot", path, *args, **options)


class Reading(program.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.wanted = saved(program.snapshot(CLUSTER)).json["items"]

    def test_every_form_gives_the_same_objects(self):
        self.assertEqual(len(self.wanted), len(ITEMS))
        pretty = json.dumps(LIST, indent="\t")
        block = "items:\n" + "".join(f"- {json.dumps(item)}\n" for item in ITEMS) + "kind: List\n"
        other = '{"apiVersion": "example.com/v1", "kind": "Job", "metadata": {"name": "x"}}'
        forms = {
            "JSON with tabs": pretty,
            "YAML": block,
            "several documents": "".join(f"---\n{json.dumps(item)}\n" for item in ITEMS),
            "JSON lines": "\n".join(map(json.dumps, ITEMS)),
            "an array": json.dumps(ITEMS),
            "a list in a list": json.dumps({"kind": "List", "items": [LIST]}),
            "typed lists": typed_lists(sort_keys=False),
            "typed lists with the kind last": typed_lists(sort_keys=True),
            "everything twice": pretty + pretty,
            "another project's kind": pretty + other,
            "PowerShell's JSON": pretty.replace("\n", "\r\n").encode("utf-16"),
            "PowerShell's YAML": block.replace("\n", "\r\n").encode("utf-16"),
            "whole numbers as floats": json.dumps(json.loads(pretty, parse_int=float)),
            "Notepad's JSON": pretty.encode("utf-8-sig"),
        }
        for name, content in forms.items():
            with self.subTest(name):
                result = saved("-", stdin=content)
                self.assertEqual(result.json["items"], self.wanted)
                self.assertNotIn("warning", result.err)

    def test_a_folder(self):
        folder = program.new_folder()
        names = ["a.json", "b.YAML", "inner/c.yml"]
        for i, name in enumerate(names):
            program.write(name, ITEMS[i :: len(names)], folder)
        for name in ("notes.txt", ".a.json", "..data/a.json"):
            program.write(name, "not: [read", folder)
        self.assertEqual(saved(folder).json["items"], self.wanted)

    def test_the_later_of_two_objects_wins_with_a_warning(self):
        result = saved("-", stdin=f"{POD}spec: {{nodeName: a}}\n---\n{POD}spec: {{nodeName: b}}")
        self.assertEqual([item["spec"] for item in result.json["items"]], [{"nodeName": "b"}])
        self.assertIn("such as Pod default/p; the last of each is used", result.err)

    def test_bad_input_gets_one_line_with_its_place(self):
        cases = {
            "": "stdin: holds no nodes, pods or other objects",
            "NAME  READY\nweb   1/1\n": "stdin:1:1: expected a Kubernetes object",
            "metadata: {name: p}": "stdin:1:1: this object has no kind",
            "kind: pod": "stdin:1:7: kind: write Pod, not pod",
            "kind: Pod": "stdin:1:1: Pod: metadata.name is missing",
            "items:\n- {kind: Pod, metadata: {name: p}}": "has no kind; is the file cut off?",
            json.dumps(LIST, indent=1)[:900]: "the file is cut off",
            POD + "spec: {nodename: a}": "stdin:3:8: Pod p: spec: write nodeName, not nodename",
            POD + "spec: {containers: {}}": "3:20: Pod p: spec.containers: expected a list",
            POD + "spec: {priority: 3000000000}": "3:18: Pod p: spec.priority: 3000000000 is not",
            POD + "spec: {hostNetwork: maybe}": 'expected true or false, found "maybe"',
            POD + "status: {startTime: today}": "status.startTime: expected a time",
            POD + "spec: {tolerations: [{}, {effect: x}]}": (
                "spec.tolerations[1].effect: expected NoSchedule, PreferNoSchedule or NoExecute"
            ),
            '{"items": [\n{"kind": "Node", "metadata": {"name": "n"},\n'
            ' "status": {"capacity": {"memory": "4GB"}}}], "kind": "List"}': (
                "stdin:3:36: Node n: status.capacity.memory: expected a quantity"
            ),
            '{"kind": "List", "respread": {"format": 2}}': 'reads snapshot format 1, not "2"',
        }
        for content, message in cases.items():
            with self.subTest(message):
                result = saved("-", stdin=content, code=2)
                self.assertIn(message, result.err)
                self.assertEqual((result.out, result.err.count("\n")), ("", 1))

    def test_a_missing_file(self):
        self.assertIn("none.json: No such file", saved("none.json", code=2).err)

    def test_says_what_it_assumes_of_kinds_that_matter(self):
        bare = [item for item in ITEMS if item["kind"] in ("Node", "Pod")]
        said = saved("-", stdin=json.dumps(bare) + "\n---\nkind: ServiceList").err
        self.assertIn("has no ReplicaSets; assuming each wants the pods it has", said)
        self.assertIn(
            "no PodDisruptionBudgets, ResourceQuotas or LimitRanges; assuming there", said
        )
        for irrelevant in ("StatefulSet", "Volume", "Service"):
            self.assertNotIn(irrelevant, said)

    def test_says_so_when_it_lacks_the_node_of_a_pod(self):
        self.assertNotIn("lacks the node", saved("-", stdin=json.dumps(ITEMS)).err)
        partial = [item for item in ITEMS if item["metadata"]["name"] != "a1"]
        said = saved("-", stdin=json.dumps(partial)).err
        self.assertIn("lacks the node of 3 pods, such as a1 of default/web-0", said)


def cluster_dump(log: bytes, yaml: bool = False) -> bytes:
    """As `kubectl cluster-info dump` writes, with a log after each list."""
    title = b" logs for container main of pod default/web-0 ====\n"
    logs = b"==== START" + title + log + b"==== END" + title
    lists = typed_lists(sort_keys=yaml).encode().splitlines()
    return b"".join(b"---\n" * yaml + each + b"\n" + logs for each in lists)


class Dumps(program.TestCase):
    BUNDLE = {
        "cluster-resources/all.json": typed_lists(sort_keys=False),
        "version.yaml": "apiVersion: troubleshoot.sh/v1beta2\nkind: SupportBundle\n",
        "analysis.json": [{"name": "node.count", "kind": ""}],
        "cluster-info/cluster_version.json": {"info": {"minor": "34"}, "string": "v1.34.0"},
        "cluster-resources/resources.json": [{"kind": "APIResourceList"}, {"groupVersion": "v1"}],
        "cluster-resources/leases/default.json": {"metadata": {}, "items": []},
        "cluster-resources/nodes-errors.json": "null",
        "cluster-resources/pods-errors.json": ["namespace locked: forbidden"],
        "cluster-resources/pods/logs/default/web-0/main.log": "{not: [read",
    }

    @classmethod
    def setUpClass(cls):
        cls.wanted = saved(program.snapshot(CLUSTER)).json["items"]

    def bundle(self, **others):
        folder = program.new_folder()
        for name, content in {**self.BUNDLE, **others}.items():
            program.write(name, content, folder)
        return folder

    def test_logs_are_passed_over_whatever_they_hold(self):
        ghost = b'{"kind": "Node", "metadata": {"name": "ghost"}}\n'
        logs = {
            "nothing": b"",
            "an object": ghost + b"---\n" + ghost,
            "no last newline": b"ready",
            "any bytes": bytes(range(256)),
            "another pod's marker": b"==== END logs for container main of pod a/b ====\n" + ghost,
            "long lines": (b"x" * 100_000 + b"\n") * 3,
        }
        for name, log in logs.items():
            for yaml in (False, True):
                with self.subTest(name, yaml=yaml):
                    result = saved("-", stdin=cluster_dump(log, yaml))
                    self.assertEqual(result.json["items"], self.wanted)

    def test_a_marker_may_straddle_two_reads(self):
        start = cluster_dump(b"").index(b"==== END")
        for early in (1, 20, 55):
            dump = cluster_dump(b"x" * (65536 - start - early))
            self.assertEqual(saved("-", stdin=dump).json["items"], self.wanted)

    def test_a_dump_as_people_save_it(self):
        text = cluster_dump(b"ready\n").decode()
        for content in (
            text.replace("\n", "\r\n").encode("utf-16"),
            text.rstrip(),
            text + "Cluster info dumped to standard output\n",
        ):
            self.assertEqual(saved("-", stdin=content).json["items"], self.wanted)

    def test_a_broken_dump_is_refused_at_its_own_line(self):
        dump = cluster_dump(b"one\ntwo\n")
        line = dump.count(b"\n") + 1
        self.assertIn(f"stdin:{line}:1: Pod", saved("-", stdin=dump + b"kind: Pod", code=2).err)
        cut = dump[: dump.index(b"two")]
        self.assertIn('cut off before "==== END logs', saved("-", stdin=cut, code=2).err)

    def test_a_bundles_other_files_are_skipped(self):
        result = saved(self.bundle())
        self.assertEqual(result.json["items"], self.wanted)
        self.assertRegex(result.err, r"skipped 4 files without Kubernetes objects.*analysis.json")
        self.assertRegex(result.err, r"warning: the bundle may be incomplete: .*pods-errors.json")
        self.assertNotIn("nodes-errors", result.err)

    def test_broken_files_that_are_not_needed_are_skipped(self):
        cut = '{"kind": "EventList", "items": [{"involvedObject": {"kind": "Pod", "na'
        for name, content in {
            "cluster-resources/custom-resource-definitions.json": {
                "items": [{"metadata": {"name": "d"}}]
            },
            "cluster-resources/custom-resources/nodes.x.io/pods.yaml": "kind: Node\na: ***",
            "cluster-resources/events/jobs.json": cut,
            "cluster-resources/pods/logs/default/web-0/main.json": cut,
            "host-collectors/system/memory.json": cut,
            "analysis.json": cut,
            "notes.yaml": "a: [",
        }.items():
            with self.subTest(name):
                result = saved(self.bundle(**{name: content}))
                self.assertEqual(result.json["items"], self.wanted)
                self.assertRegex(result.err, f"warning: skipped 1 broken file.*{name}:")

    def test_a_dumps_broken_events_are_skipped(self):
        folder = program.write("all.json", LIST).parent
        program.write("default/events.json", '{"kind": "EventList", "items": [{', folder)
        self.assertEqual(saved(folder).json["items"], self.wanted)

    def test_a_needed_file_may_not_be_cut_even_before_its_first_object(self):
        for name in ("pods/events.json", "pod-disruption-budgets/shop.json", "pvs.json"):
            with self.subTest(name):
                bundle = self.bundle(**{f"cluster-resources/{name}": '{"k'})
                self.assertIn(name, saved(bundle, code=2).err)
                self.assertIn(name, saved(bundle / "cluster-resources", code=2).err)

    def test_a_bundles_broken_objects_are_not(self):
        nameless = {"metadata": {"name": "p"}}
        for content, message in (
            ('{"kind": "PodList", "items": [{"meta', "cut off"),
            ("apiVersion: v1\nitems:\n- metadata: {name: p}", "cut off"),
            ("items:\n- {kind: Pod, metadata: {name: p}}", "cut off"),
            ({"metadata": {}, "items": [nameless]}, "has no kind"),
            ([nameless], "has no kind"),
            ({"kind": "List", "items": [{}]}, "has no kind"),
            (POD + "---\nspec: {}", "has no kind"),
        ):
            with self.subTest(content):
                result = saved(self.bundle(**{"b.yaml": content}), code=2)
                self.assertRegex(result.err, f"b.yaml:.*{message}")


class Writing(program.TestCase):
    def test_reads_back_to_the_same_file_and_plan(self):
        now = ("--now", "2025-01-31T12:00:00Z")
        first = saved(program.snapshot(CLUSTER), *now).out
        self.assertEqual(saved("-", stdin=first).out, first)
        plan = program.run("--snapshot", "-", "-o", "json", stdin=first)
        self.assertEqual([move["to"] for move in plan.moves], [["c1"], ["c1"]])
        self.assertEqual(plan.moves, program.plan(CLUSTER, *now).moves)

    def test_an_empty_kind_stays_known(self):
        without = saved("-", stdin=json.dumps(LIST))
        self.assertIn("ResourceQuota", saved("-", stdin=without.out).err)
        empty = saved("-", stdin=json.dumps(LIST) + '{"kind": "ResourceQuotaList"}')
        self.assertNotIn("ResourceQuota", saved("-", stdin=empty.out).err)

    def test_holds_only_what_respread_reads(self):
        text = saved(ROOT / "tests/data/every-field.yaml").out
        self.assertIn("respread/paused", text)
        self.assertNotIn("PRIVATE", text)

    def test_a_reader_that_has_left_gets_no_complaint(self):
        cluster = ["--snapshot", program.snapshot(CLUSTER)]
        commands = ("run", "run -o json", "audit -o html", "explain web-0", "snapshot")
        for words in [each.split() + cluster for each in commands] + [["validate"]]:
            reader, writer = os.pipe()
            os.close(reader)
            with self.subTest(words[0]), open(writer, "w") as pipe:
                command = [program.BINARY, *words]
                done = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, text=True)
                self.assertEqual(done.returncode, 1)
                self.assertNotRegex(done.stderr, "error:|pipe")

    def test_a_full_disk_is_a_failure(self):
        command = [program.BINARY, "snapshot", "--snapshot", program.snapshot(CLUSTER)]
        with open("/dev/full", "w") as full:
            done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
        self.assertEqual(done.returncode, 1)
        self.assertIn("write the snapshot: No space left on device", done.stderr)
