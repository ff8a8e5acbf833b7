"""Policies as people write them: what loads, what it comes to, and what is said about the rest."""

import json
import textwrap

from support import program
from support.objects import SPREAD, policy, zones
from support.tools import ROOT
from support.validation import HEAD, assert_problems, lines, validate, validate_each

CLEAN = (
    HEAD
    + """\
maxNoOfPodsToEvictTotal: 5
profiles:
- name: main
  pluginConfig:
  - name: DefaultEvictor
    args: {minReplicas: 2, nodeFit: true}
  - name: RemoveDuplicates
    args:
      namespaces: {exclude: [kube-system]}
  - name: RemovePodsViolatingNodeTaints
    args:
      namespaces: {exclude: [kube-system]}
  plugins:
    balance: {enabled: [RemoveDuplicates]}
    deschedule: {enabled: [RemovePodsViolatingNodeTaints]}
"""
)
AS_JSON = policy(
    RemoveDuplicates={"namespaces": {"exclude": ["kube-system"]}},
    RemovePodsViolatingNodeTaints={"namespaces": {"exclude": ["kube-system"]}},
    evictor={"minReplicas": 2, "nodeFit": True},
    maxNoOfPodsToEvictTotal=5,
)
AS_JSON["profiles"][0]["name"] = "main"
FILTER = "args:\n      namespaces: {exclude: [kube-system]}"
LOW = {"thresholds": {"cpu": 20}, "targetThresholds": {"cpu": 50}}
MEASURED = {"thresholds": {"MetricResource": 20}, "targetThresholds": {"MetricResource": 50}}
QUERY = {"source": "Prometheus", "prometheus": {"query": "up"}}
METRICS = [{"source": "KubernetesMetrics"}]
IDLE = "warning: enables no strategy"


def wrapped(text):
    head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: respread}\ndata:\n  policy.yaml: |\n"
    return head + textwrap.indent(text, "    ")


def evictor(**args):
    return policy(SPREAD, evictor=args)


def extension(**settings):
    return policy(SPREAD, respread=settings)


def low(providers=None, **args):
    return policy(LowNodeUtilization={**LOW, **args}, metricsProviders=providers)


def requirement(**fields):
    return evictor(labelSelector={"matchExpressions": [{"key": "app", **fields}]})


# Each comes to the same as CLEAN, with these warnings.
SAME = {
    "JSON": (json.dumps(AS_JSON, indent="\t"), []),
    "in its ConfigMap": (wrapped(CLEAN), []),
    "in a ConfigMap as JSON": ({"kind": "ConfigMap", "data": {"policy.yaml": CLEAN}}, []),
    "among a chart's documents": ("kind: ServiceAccount\n---\n" + wrapped(CLEAN), []),
    "byte order mark": ("\ufeff" + CLEAN, []),
    "CRLF": (CLEAN.replace("\n", "\r\n"), []),
    "UTF-16": (CLEAN.replace("\n", "\r\n").encode("utf-16"), []),
    "leading empty documents": ("---\n# nothing\n---\n" + CLEAN + "---\n", []),
    "anchors and merge keys": (
        CLEAN.replace(FILTER, "args: &a {namespaces: {exclude: [kube-system]}}", 1)
        .replace(FILTER, "args: {<<: *a}")
        .replace("{minReplicas", "{<<: {minReplicas: 9}, minReplicas"),
        [],
    ),
    "YAML 1.1 booleans": (CLEAN.replace("true", "yes"), []),
    "nulls": (CLEAN + "nodeSelector:\nrespread: ~\n", []),
    "a number as Helm writes it": (CLEAN.replace(": 5", ": 5e+00"), []),
    "type keys in args": (CLEAN.replace("{minR", "{kind: DefaultEvictorArgs, minR"), []),
    "another case": (CLEAN.replace("minReplicas", "minreplicas"), "warning: read as minReplicas"),
    "a cap in another case": (CLEAN.replace("maxNo", "MaxNo"), "warning: read as maxNoOfPods"),
    "quoted number": (CLEAN.replace(": 5", ': "5"'), "warning: read as a number"),
    "quoted boolean": (CLEAN.replace("true", "'true'"), "warning: read as a boolean"),
    "repeated key": ("maxNoOfPodsToEvictTotal: 9\n" + CLEAN, "warning: for the one on line 4"),
    "unknown key": (
        CLEAN + "metadata: {name: x}\n",
        'warning: "metadata" in the policy is ignored',
    ),
    "misplaced key": (CLEAN + "nodeFit: false\n", "warning: belongs in the DefaultEvictor's args"),
    "second policy": (CLEAN + "---\n" + HEAD, "warning: only the first DeschedulerPolicy"),
    "no kind": (CLEAN.replace("kind: DeschedulerPolicy\n", ""), "warning: kind is missing"),
    "strategies beside profiles": (
        CLEAN + "strategies: {PodLifeTime: {enabled: true}}\n",
        'warning: "strategies" in the policy is ignored',
    ),
    "other extension point": (
        CLEAN.replace("    balance: {enabled: [RemoveDuplicates]}\n", "").replace(
            "Taints]}", "Taints, RemoveDuplicates]}"
        ),
        "warning: RemoveDuplicates belongs at balance",
    ),
    "second pluginConfig entry": (
        CLEAN.replace("  plugins:", "  - name: RemoveDuplicates\n  plugins:"),
        "warning: only the first entry counts",
    ),
    "disabled does nothing": (
        CLEAN.replace("[RemoveDuplicates]", "[RemoveDuplicates], disabled: [RemoveDuplicates]"),
        "warning: stays enabled",
    ),
}

PROBLEMS = [
    # The file as a whole
    ("", "error: the file is empty"),
    ("- a\n", "error: must be a map"),
    ("kind: Deployment\n", 'error: kind must be DeschedulerPolicy, not "Deployment"'),
    ("kind: ConfigMap\ndata: {a: b}\n", "error: holds no DeschedulerPolicy"),
    ("deschedulerPolicy: {profiles: []}\n", "error: these are a chart's values"),
    (CLEAN.replace("apiVersion: descheduler/v1alpha2\n", ""), "error: begins with apiVersion"),
    (CLEAN.replace("v1alpha2", "v1"), "error: apiVersion must be descheduler/v1alpha2"),
    (CLEAN + "---\nrespread: {mode: report}\n", "error: remove the ---"),
    (CLEAN + "#" * 2**20, "error: larger than the limit of 1 MiB"),
    (extension(trustedOwnerKinds=["A"] * 10001), "error: more than 10000 entries"),
    (HEAD, IDLE),
    # What would evict more if it were overlooked
    (CLEAN + "maxNoOfPodsToEvictPerNod: 1\n", "error: did you mean maxNoOfPodsToEvictPerNode?"),
    (CLEAN + "maxPodsToEvictPerNode: 1\n", "error: did you mean maxNoOfPodsToEvictPerNode?"),
    (CLEAN + "nodeSelectors: a=b\n", "error: did you mean nodeSelector?"),
    (CLEAN + "respred: {mode: report}\n", "error: did you mean respread?"),
    (CLEAN + "mode: report\n", "error: it belongs under respread:"),
    (CLEAN + "  maxNoOfPodsToEvictPerNode: 1\n", "error: it belongs at the top level"),
    (CLEAN.replace("args: {", "arg: {"), "error: did you mean args?"),
    (CLEAN + "gracePeriodSecond: 1\n", "warning: did you mean gracePeriodSeconds?"),
    # Types
    (policy(SPREAD, maxNoOfPodsToEvictTotal=-1), 'error: a whole number from 0 up, not "-1"'),
    (policy(SPREAD, maxNoOfPodsToEvictTotal=1.5), "error: a whole number"),
    (policy(SPREAD, nodeSelector={"a": "b"}), "error: nodeSelector must be a string"),
    (policy(SPREAD, nodeSelector="a in b"), "error: expected ("),
    (policy(**{SPREAD: {"constraints": "DoNotSchedule"}}), "error: write [DoNotSchedule]"),
    (policy(**{SPREAD: {"constraints": ["Soft"]}}), "error: write DoNotSchedule or Schedule"),
    (policy(**{SPREAD: {"namespaces": ["a"]}}), "error: a map such as {include:"),
    (policy(**{SPREAD: {"namespaces": {"include": ["a"], "exclude": ["b"]}}}), "error: not both"),
    (policy(**{SPREAD: {"namespaces": {"exlude": ["a"]}}}), "error: did you mean exclude?"),
    (policy(**{SPREAD: {"namespaces": {"exclude": ["kube-*"]}}}), "warning: matched exactly"),
    (policy(**{SPREAD: {"nodeFit": True}}), "error: belongs in the DefaultEvictor's args"),
    (policy(RemoveDuplicates={"colour": 1}), "error: its keys are excludeOwnerKinds, namespaces"),
    # Plugins
    (policy("RemoveDuplicate"), ["error: did you mean RemoveDuplicates?"] * 2),
    (policy("CurePodAffinity"), ["error: write respread: {curePodAffinity: true}"] * 2),
    (CLEAN.replace("balance:", "filter:"), "error: is no filter; enable it at balance"),
    (CLEAN.replace("balance:", "sort:"), "warning: does nothing at sort"),
    (CLEAN.replace("{enabled: [RemoveDuplicates]}", "[RemoveDuplicates]"), "error: {enabled:"),
    (CLEAN.replace("[RemoveDuplicates]", f"[{SPREAD}]"), "warning: no entry in pluginConfig"),
    (
        CLEAN.replace("[RemovePodsViolatingNodeTaints]", "[PodLifeTime]"),
        ["warning: no entry in pluginConfig", "error: PodLifeTime needs maxPodLifeTimeSeconds"],
    ),
    (
        CLEAN.replace("  plugins:", "  - name: RemovePodsHavingTooManyRestarts\n  plugins:"),
        "error: needs podRestartThreshold",
    ),
    # DefaultEvictor
    (evictor(minPodAge=60), "error: a duration such as"),
    (evictor(noEvictionPolicy="mandatory"), "error: did you mean Mandatory?"),
    (evictor(priorityThreshold={"value": 1, "name": "a"}), "error: not both"),
    (evictor(priorityThreshold={"value": 2000000000}), []),
    (evictor(priorityThreshold={"value": 2000000001}), "error: to 2000000000"),
    (evictor(priorityThreshold={"value": 1}, evictSystemCriticalPods=True), "warning: no effect"),
    (evictor(podProtections={"extraEnabled": ["DaemonSetPods"]}), "error: in defaultDisabled"),
    (evictor(podProtections={"defaultDisabled": ["PodsWithPVC"]}), "error: in extraEnabled"),
    (evictor(podProtections={"extraEnabled": ["PodsWithPVC"] * 2}), "error: listed twice"),
    (evictor(podProtections={"extraEnabled": ["PodsWithPvc"]}), "error: mean PodsWithPVC?"),
    (
        evictor(podProtections={"extraEnabled": ["PodsWithPVC"]}, evictLocalStoragePods=True),
        "error: list PodsWithLocalStorage under defaultDisabled",
    ),
    (evictor(podProtections={"extraEnabled": ["PodsWithPVC"]}, evictLocalStoragePods=False), []),
    (
        evictor(podProtections={"config": {"PodsWithPVC": {"protectedStorageClasses": [{}]}}}),
        ["warning: no effect unless", "error: needs name"],
    ),
    (evictor(labelSelector={"app": "web"}), "error: its keys are matchLabels, matchExpressions"),
    (evictor(labelSelector="app=web"), "error: a map such as {matchLabels:"),
    (requirement(operator="In"), "error: operator In needs values"),
    (requirement(operator="Exists", values=["a"]), "error: takes no values"),
    (requirement(operator="Gt", values=["1"]), 'error: operator cannot be "Gt"'),
    # Quirks that kept descheduler from evicting
    (evictor(podProtections={"extraEnabled": ["PodsWithoutPDB"]}), "warning: under descheduler"),
    (evictor(ignorePodsWithoutPDB=True), "warning: under descheduler"),
    (policy(RemovePodsViolatingNodeTaints={"includedTaints": []}), "warning: under descheduler"),
    # Strategies
    (
        policy(RemovePodsViolatingNodeTaints={"includedTaints": ["a"], "excludedTaints": ["b"]}),
        "error: not both",
    ),
    (
        policy(RemovePodsViolatingNodeTaints={"excludedTaints": ["a:NoSchedule"]}),
        "warning: without an effect",
    ),
    (policy(RemovePodsViolatingNodeAffinity={"nodeAffinityType": []}), "error: needs nodeAffinity"),
    (policy(RemovePodsViolatingNodeAffinity={"nodeAffinityType": ["x"]}), "warning: is ignored"),
    (policy(RemovePodsHavingTooManyRestarts={"podRestartThreshold": 0}), "error: from 1"),
    (
        policy(RemovePodsHavingTooManyRestarts={"podRestartThreshold": 1, "states": ["Pending"]}),
        "error: write Running or CrashLoopBackOff",
    ),
    (policy(PodLifeTime={"maxPodLifeTimeSeconds": 0}), []),
    (policy(PodLifeTime={"states": ["Runing"]}), "error: did you mean Running?"),
    (policy(PodLifeTime={"conditions": [{}]}), "error: needs type, status, reason or"),
    (policy(PodLifeTime={"exitCodes": [2**31]}), "error: to 2147483647"),
    (
        policy(PodLifeTime={"exitCodes": [1], "ownerKinds": {"include": ["A"], "exclude": ["B"]}}),
        "error: not both",
    ),
    (policy(HighNodeUtilization={}), "error: needs thresholds"),
    (policy(HighNodeUtilization=LOW), 'error: unknown key "targetThresholds"'),
    (low(thresholds={"cpu": 0}, targetThresholds={"cpu": 100}), []),
    (low(thresholds={"cpu": 50}), []),
    (low(thresholds={"cpu": 50.5}), "error: the target for cpu, 50, is below its threshold, 50.5"),
    (low(thresholds={"cpu": 60}, useDeviationThresholds=True), []),
    (low(targetThresholds={"cpu": 101}), "error: a number from 0 to 100"),
    (low(thresholds={"cpu": "20%"}), "error: without a % sign"),
    (low(thresholds={"cpu": 20, "pods": 20}), "error: add pods here"),
    (low(thresholds={"CPU": 20}), "warning: read as cpu"),
    (policy(HighNodeUtilization={"thresholds": {"memroy": 1}}), "warning: did you mean memory?"),
    (policy(HighNodeUtilization={"thresholds": {"example.com/gpu": 1}}), []),
    (low(evictableNamespaces={"include": ["a"]}), "error: takes only exclude"),
    # Metrics
    (low(METRICS, metricsUtilization={"metricsServer": True}), []),
    (low(METRICS, metricsUtilization={**METRICS[0], "metricsServer": True}), "error: not both"),
    (low(METRICS, metricsUtilization={**QUERY, **METRICS[0]}), "error: needs source: Prometheus"),
    (low(metricsUtilization=METRICS[0]), [IDLE, "warning: lacks metricsProviders"]),
    (low(METRICS, metricsUtilization={}), [IDLE, "warning: names no known source"]),
    (low(METRICS * 2), "error: given twice"),
    ({**low(METRICS), "metricsCollector": {"enabled": True}}, "error: given twice"),
    (low([{"source": "Datadog"}]), "warning: is ignored"),
    (low([{"source": "Prometheus"}]), "error: needs prometheus: {url:"),
    (low([{**QUERY, "prometheus": {"url": "127.0.0.1"}}]), "error: must begin with https://"),
    (
        low([{**QUERY, "prometheus": {"url": "http://127.0.0.1"}}], metricsUtilization=QUERY),
        "error: MetricResource must be the only key",
    ),
    (low(**MEASURED, metricsUtilization=QUERY), [IDLE, "warning: lacks metricsProviders"]),
    # respread's own
    (extension(mode="dry-run"), "error: write enforce, report or off"),
    (extension(mode=True), "error: write enforce, report or off"),
    (extension(maxInflights=1), "error: did you mean maxInFlight?"),
    (extension(maxInFlight=0), "error: from 1"),
    (extension(maxUnavailablePerWorkload="101%"), "error: from 0% to 100%"),
    (extension(replacementTimeout="0s"), "error: at least 1s"),
    (extension(surge=True), "error: write never, whenNeeded or always"),
    (extension(surge="WhenNeeded"), "error: did you mean whenNeeded?"),
    (CLEAN + "surge: whenNeeded\n", "error: it belongs under respread:"),
    (extension(makeRoomFor="Cures"), "error: write [Cures]"),
    (extension(makeRoomFor=["PendingPod"]), "error: did you mean PendingPods?"),
    (extension(maxSteeredNodes=-1), "error: from 0"),
    (extension(minReadyTime=15), "error: a duration such as"),
    (extension(minReadyTime="0s", quietTime="0s", minPendingTime="0s"), []),
    (extension(enforceNamespaces=["a"]), "warning: add mode: report"),
    (extension(windows=[{"days": ["Caturday"]}]), "error: a day such as Sat"),
    (extension(windows=[{"days": []}]), "error: leave it out for every day"),
    (extension(windows=[{"from": 1320}]), "error: a time of day in quotes"),
    (extension(windows=[{"to": "24:01"}]), "error: a time of day"),
    (extension(windows=[{"timeZone": "Europe/Atlantis"}]), "error: unknown time zone"),
    (extension(windows=[{"timeZone": "../zoneinfo/UTC"}]), "error: unknown time zone"),
    (extension(assumedConstraints=[{"maxSkew": 1}]), "error: needs topologyKey"),
    (
        extension(assumedConstraints=[{"topologyKey": "a", "labelSelector": {}}]),
        "error: each workload's own selector is used",
    ),
]

OLD = """\
apiVersion: descheduler/v1alpha1
kind: DeschedulerPolicy
maxNoOfPodsToEvictPerNode: 3
ignorePvcPods: true
strategies:
  RemoveDuplicates: {enabled: false}
  RemovePodsViolatingTopologySpreadConstraint:
    enabled: true
    params: {includeSoftConstraints: true}
  HighNodeUtilization:
    enabled: true
    params:
      thresholdPriority: 100
      namespaces: {exclude: [shop]}
      nodeResourceUtilizationThresholds: {thresholds: {cpu: 10}}
"""


class Reading(program.TestCase):
    def test_read_as_meant(self):
        (_, clean), *results = validate_each([CLEAN, *(text for text, _ in SAME.values())])
        self.assertEqual(clean["profiles"][0]["evictor"]["minReplicas"], "2")
        for (name, (_, warnings)), (problems, loaded) in zip(SAME.items(), results):
            with self.subTest(name):
                assert_problems(self, problems, warnings)
                self.assertEqual(loaded, clean)

    def test_problems(self):
        results = validate_each(text for text, _ in PROBLEMS)
        for (text, expected), (problems, loaded) in zip(PROBLEMS, results):
            with self.subTest(expected, policy=str(text)[-300:]):
                assert_problems(self, problems, expected)
                self.assertEqual(loaded is None, "error: " in str(expected))

    def test_defaults(self):
        [(problems, loaded)] = validate_each([policy(SPREAD, "RemoveFailedPods")])
        self.assertEqual(problems, [])
        self.assertEqual(
            loaded["settings"],
            {
                "mode": "enforce",
                "maxUnavailablePerWorkload": "25%",
                "maxInFlight": "10",
                "maxNotReadyNodes": "20%",
                "nodeSettleTime": "2m",
                "replacementTimeout": "5m",
                "minReadyTime": "15s",
                "quietTime": "5m",
                "preflight": "true",
            },
        )
        self.assertEqual(
            loaded["profiles"][0]["strategies"],
            {
                "RemoveFailedPods": {"minPodLifetimeSeconds": "3600"},
                SPREAD: {"constraints": "DoNotSchedule"},
            },
        )

    def test_off_survives_yaml_tools(self):
        texts = [CLEAN + f"respread: {{mode: {mode}}}" for mode in ("off", "'off'", "false")]
        for problems, loaded in validate_each(texts):
            self.assertEqual((problems, loaded["settings"]["mode"]), ([], "off"))

    def test_cures_keep_to_the_namespaces_of_their_profile(self):
        def both(first, second):
            filters = {SPREAD: {"namespaces": first}, "RemoveDuplicates": {"namespaces": second}}
            return policy(**filters, respread={"curePodAffinity": True})

        rows = [
            (both({"include": ["a"]}, {"include": ["b"]}), {"namespaces.include": "a, b"}),
            (both({"exclude": ["a", "b"]}, {"exclude": ["b", "c"]}), {"namespaces.exclude": "b"}),
            (both({"include": ["a"]}, {"exclude": ["a", "b"]}), {"namespaces.exclude": "b"}),
            (both({"include": ["a"]}, {}), {}),
            (HEAD + "respread: {curePodAffinity: true}", {}),
        ]
        for (_, reach), (_, loaded) in zip(rows, validate_each(text for text, _ in rows)):
            self.assertEqual(loaded["profiles"][0]["strategies"]["CurePodAffinity"], reach)


class Reporting(program.TestCase):
    BROKEN = CLEAN.replace(": 5", ": x").replace("nodeFit", "nodeFits") + "owner: me\n"

    def test_every_problem_at_once_with_its_place(self):
        path = program.write("policy.yaml", self.BROKEN)
        self.assertEqual(
            program.run("validate", path, code=2).err.replace(str(path), "F").splitlines(),
            [
                'error: F:3:26: maxNoOfPodsToEvictTotal must be a whole number from 0 up, not "x"',
                'error: F:8:28: unknown key "nodeFits" in DefaultEvictor\'s args; '
                "did you mean nodeFit?",
                'warning: F:18:1: unknown key "owner" in the policy is ignored',
                "not valid: 2 errors, 1 warning",
            ],
        )

    def test_places_are_those_of_the_file(self):
        syntax = CLEAN.replace("main", "a: b")
        texts = [wrapped(self.BROKEN), syntax, wrapped(syntax)]
        places = [[(p["line"], p["column"]) for p in found] for found, _ in validate_each(texts)]
        self.assertEqual(places, [[(8, 30), (13, 32), (23, 5)], [(5, 10)], [(10, 14)]])

    def test_strict_makes_warnings_errors(self):
        path = program.write("policy.yaml", CLEAN + "owner: me\n")
        self.assertTrue(validate(path)["valid"])
        assert_problems(self, validate(path, "--strict")["problems"], "error: owner")
        self.assertIn("owner", program.plan(zones(a=1), "--strict", policy=path, code=2).err)

    def test_warns_of_taking_a_workload_down_but_passes_it_even_when_strict(self):
        two = {"minReplicas": 2}
        rows = [
            (policy(SPREAD), True),
            (policy(SPREAD, evictor=two), False),
            (policy(SPREAD, evictor=two, respread={"maxUnavailablePerWorkload": 2}), True),
            (policy(SPREAD, evictor=two, respread={"maxUnavailablePerWorkload": "99%"}), False),
            (extension(surge="whenNeeded"), False),
            (extension(mode="off"), False),
            (policy("RemoveFailedPods"), False),
            (policy(PodLifeTime={"states": ["Pending"]}), False),
            (policy(PodLifeTime={"maxPodLifeTimeSeconds": 60}), True),
        ]
        for text, warned in rows:
            with self.subTest(text):
                path = program.write("policy.yaml", text)
                result = validate("--strict", path)
                self.assertEqual((result["problems"], len(result["cautions"])), ([], int(warned)))
                said = program.run("validate", "--strict", path).err
                self.assertEqual("only Ready replica may be evicted" in said, warned)

    def test_a_flood_of_problems_is_cut_short(self):
        [(problems, loaded)] = validate_each([CLEAN + "".join(f"k{i}:\n" for i in range(5000))])
        self.assertEqual((len(problems), loaded), (1001, None))
        assert_problems(self, problems[:1], "error: too many problems")

    def test_missing_file(self):
        result = program.run("validate", "--policy-config-file", "absent.yaml", code=2)
        self.assertIn("error: absent.yaml: No such file or directory", result.err)

    def test_an_old_policy_is_refused_and_rewritten(self):
        for old in (OLD, OLD.replace("v1alpha1", "v1alpha2")):
            result = program.run("validate", "-", stdin=old, code=2)
            self.assertIn("in place of strategies, profiles", result.err)
            [(problems, loaded)] = validate_each([result.out])
            self.assertEqual(problems, [])
            self.assertEqual(loaded["settings"]["maxNoOfPodsToEvictPerNode"], "3")
            own, rest = loaded["profiles"]
            self.assertEqual(own["evictor"]["priorityThreshold"], "100")
            self.assertEqual(
                own["strategies"]["HighNodeUtilization"],
                {"thresholds": "cpu 10%", "source": "requests", "namespaces.exclude": "shop"},
            )
            self.assertIn("PodsWithPVC", rest["evictor"]["podProtections"])
            self.assertEqual(
                rest["strategies"], {SPREAD: {"constraints": "DoNotSchedule, ScheduleAnyway"}}
            )

    def test_shipped_policies_pass_strictly(self):
        folder = ROOT / "policies"
        files = sorted(folder.glob("*.yaml"))
        result = validate("--strict", "--namespace-policy-dir", folder / "namespaces", *files)
        self.assertEqual(lines(result["problems"]), [])
        for path in folder.glob("schedulers/*.yaml"):
            self.assertEqual(validate("--strict", "--scheduler-config", path)["problems"], [])

    def test_the_built_in_policy_is_cluster_yaml(self):
        [built_in] = validate()["policies"]
        [shipped] = validate(ROOT / "policies/cluster.yaml")["policies"]
        self.assertEqual(built_in, {**shipped, "file": "(built-in)"})
