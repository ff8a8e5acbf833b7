"""--namespace-policy-dir: a namespace's file can tighten, never loosen, and breaks only itself."""

import os

from support import program
from support.objects import SPREAD, near, node, policy, replica_set, selector, spread, zones
from support.selection import SelectionTest, single
from support.tools import ROOT
from support.validation import HEAD, assert_problems, validate

OLD = {"maxPodLifeTimeSeconds": 1}
CLUSTER = policy(
    SPREAD,
    nodeSelector="pool=general",
    maxNoOfPodsToEvictTotal=10,
    gracePeriodSeconds=30,
    respread={"mode": "report", "trustedOwnerKinds": ["A", "B"], "enforceNamespaces": ["live"]},
)
LOOSER = "warning: looser than the cluster's"
IGNORED = "warning: only the cluster's policy can set it"

# (what shop.yaml says, the setting, its value in effect, problems)
SETTINGS = [
    ("maxNoOfPodsToEvictTotal: 9", "maxNoOfPodsToEvictTotal", "9", []),
    ("maxNoOfPodsToEvictTotal: 11", "maxNoOfPodsToEvictTotal", "10", LOOSER),
    ("maxNoOfPodsToEvictPerNode: 1", "maxNoOfPodsToEvictTotal", "10", []),
    ("nodeSelector: ssd", "nodeSelector", "pool in (general),ssd", []),
    ("nodeSelector: ''", "nodeSelector", "pool in (general)", []),
    ("gracePeriodSeconds: 0", "gracePeriodSeconds", "30", LOOSER),
    ("metricsProviders: [{source: KubernetesMetrics}]", "metricsProviders", None, IGNORED),
    ("respread: {mode: off}", "mode", "off", []),
    ("respread: {mode: enforce}", "mode", "report", LOOSER),
    ("respread: {enforceNamespaces: [shop]}", "mode", "report", IGNORED),
    ("respread: {maxUnavailablePerWorkload: 50%}", "maxUnavailablePerWorkload", "25%", LOOSER),
    ("respread: {maxInFlight: 11}", "maxInFlight", "10", LOOSER),
    ("respread: {maxNotReadyNodes: 100%}", "maxNotReadyNodes", "20%", IGNORED),
    ("respread: {nodeSettleTime: 1s}", "nodeSettleTime", "2m", LOOSER),
    ("respread: {replacementTimeout: 1s}", "replacementTimeout", "5m", IGNORED),
    ("respread: {trustedOwnerKinds: [B, C]}", "trustedOwnerKinds", "B", LOOSER),
    ("respread: {ignoreLocalVolumes: [data]}", "ignoreLocalVolumes", None, LOOSER),
    ("respread: {evictForAutoscaler: true}", "evictForAutoscaler", None, LOOSER),
]


def folder_of(**files):
    folder = program.new_folder()
    for name, content in files.items():
        program.write(f"{name}.yaml", content, folder)
    return folder


def check(cluster, folder, *args):
    """The problems, and each namespace's policy."""
    path = program.write("cluster.yaml", cluster)
    result = validate(path, "--namespace-policy-dir", folder, *args)
    return result["problems"], {each.get("namespace"): each for each in result["policies"]}


class Files(program.TestCase):
    def test_settings_only_tighten(self):
        folder = folder_of(**{f"n{i}": HEAD + row[0] for i, row in enumerate(SETTINGS)})
        problems, policies = check(CLUSTER, folder)
        for i, (text, setting, value, expected) in enumerate(SETTINGS):
            with self.subTest(text):
                own = [each for each in problems if each["file"].endswith(f"/n{i}.yaml")]
                assert_problems(self, own, expected)
                self.assertEqual(policies[f"n{i}"]["settings"].get(setting), value)
                self.assertEqual(policies[f"n{i}"]["profiles"], policies[None]["profiles"])

    def test_an_enforced_namespace_stays_enforced(self):
        for folder in (folder_of(), folder_of(live=HEAD)):
            problems, policies = check(CLUSTER, folder, "-n", "live")
            self.assertEqual((problems, policies["live"]["settings"]["mode"]), ([], "enforce"))

    def test_a_broken_file_turns_off_its_own_namespace(self):
        folder = folder_of(fine=HEAD, typo=HEAD + "respread: {mod: off}", empty="", twin=HEAD)
        program.write("twin.yml", HEAD, folder)
        (folder / "dangling.yaml").symlink_to("gone")
        os.mkfifo(folder / "pipe.yaml")
        _, policies = check(policy(SPREAD), folder)
        modes = {name: each["settings"]["mode"] for name, each in policies.items()}
        off = dict.fromkeys(["typo", "empty", "twin", "dangling", "pipe"], "off")
        self.assertEqual(modes, {None: "enforce", "fine": "enforce", **off})

    def test_files_are_checked_even_if_the_clusters_is_broken(self):
        problems, _ = check(HEAD + "profiles: 1", folder_of(shop=HEAD + "profiles: 2"))
        self.assertEqual([each["line"] for each in problems if "line" in each], [3, 3])

    def test_a_mounted_config_map(self):
        folder = program.new_folder()
        program.write("..2025_01_01/shop.yaml", HEAD + "respread: {mode: report}", folder)
        program.write("..2025_01_01/cluster.yaml", policy(SPREAD), folder)
        (folder / "..data").symlink_to("..2025_01_01")
        for name in ("shop.yaml", "cluster.yaml"):
            (folder / name).symlink_to(f"..data/{name}")
        result = program.run("validate", folder / "cluster.yaml", "--namespace-policy-dir", folder)
        self.assertEqual(result.err.splitlines()[1:], ["valid: 0 errors, 1 warning"])
        self.assertIn("only Ready replica", result.err)
        self.assertEqual(result.out.count("Namespace "), 1)
        self.assertIn(f"Namespace shop: {folder}/shop.yaml\n  mode  report\n", result.out)

    def test_a_stray_file_or_a_missing_folder_is_reported(self):
        folder = folder_of(my_shop=HEAD)
        program.write("shop.yaml.txt", HEAD, folder)
        assert_problems(self, check(CLUSTER, folder)[0], ["warning: NAMESPACE.yaml"] * 2)
        assert_problems(
            self, check(CLUSTER, folder / "absent")[0], "error: cannot read this folder"
        )


class Plans(SelectionTest):
    NODES = zones(a=1, b=1)
    DRIFTED = [NODES] + [
        [
            replica_set(name, "a1 a1", namespace=name, spread=spread()),
            single(f"{name}-lone", namespace=name),
        ]
        for name in ("shop", "blog")
    ]

    def under(self, objects, cluster, expected, **files):
        return self.check(objects, cluster, expected, "--namespace-policy-dir", folder_of(**files))

    def test_profiles_replace_the_clusters_there_and_reach_no_further(self):
        own = policy(PodLifeTime=OLD | {"labelSelector": selector("shop-lone")})
        self.under(self.DRIFTED, policy(SPREAD), "shop-lone blog-0", shop=own)
        grasping = policy(PodLifeTime=OLD | {"namespaces": {"include": ["blog"]}})
        self.under(self.DRIFTED, policy(SPREAD), "blog-0", shop=grasping)

    def test_no_profiles_means_no_moves(self):
        cluster = policy(SPREAD, respread={"curePodAffinity": True})
        self.under(self.DRIFTED, cluster, "blog-0", shop=HEAD + "profiles: []")

    def test_a_cure_can_be_turned_off_without_profiles(self):
        parted = [zones(a=1, b=1), single("cache", "b1"), single("parted", affinity=near("cache"))]
        cluster = policy(SPREAD, respread={"curePodAffinity": True})
        self.under(parted, cluster, "parted", default=HEAD)
        self.under(parted, cluster, "", default=HEAD + "respread: {curePodAffinity: false}")

    def test_the_clusters_evictor_still_applies(self):
        cluster = policy(SPREAD, evictor={"minReplicas": 2})
        self.under(self.DRIFTED, cluster, "shop-0 shop-1 blog-0", shop=policy(PodLifeTime=OLD))

    def test_so_do_the_clusters_destinations(self):
        nodes = [node("a1", "a", labels={"pool": "general"}), node("b1", "b")]
        web = replica_set("web", "a1 a1", namespace="shop", spread=spread())
        for pool, expected in (("pool=general", ""), ("pool!=gpu", "web-0")):
            cluster = policy(SPREAD, evictor={"nodeFit": True, "nodeSelector": pool})
            self.under([nodes, web], cluster, expected, shop=policy(SPREAD))

    def test_its_targets_do_not_bind_other_namespaces(self):
        def low(under, target):
            limits = {"thresholds": {"cpu": under}, "targetThresholds": {"cpu": target}}
            return policy(LowNodeUtilization=limits)

        busy = [single(f"w{i}", namespace="blog", cpu="1") for i in range(3)]
        self.under([self.NODES, busy], low(20, 60), "w0", shop=low(1, 2))

    def test_a_node_is_not_emptied_of_one_namespace_while_another_keeps_it(self):
        cluster = policy(HighNodeUtilization={"thresholds": {"cpu": 20}})
        packing = ("--scheduler-config", ROOT / "policies/schedulers/most-allocated.yaml")
        scratch = [{"name": "data", "emptyDir": {}}]
        objects = [self.NODES, single("big", "b1", cpu="2"), single("x", namespace="shop")]
        movable = [*objects, single("y", namespace="blog")]
        self.check(movable, cluster, "x y", *packing)
        self.check(movable, cluster, "", *packing, "-n", "shop")
        for own in (HEAD + "respread: {mode: off}", policy(SPREAD)):
            flags = (*packing, "--namespace-policy-dir", folder_of(blog=own))
            self.assert_held(self.check(movable, cluster, "", *flags), "x", "node-not-emptied")
            protected = [*objects, single("y", namespace="blog", volumes=scratch)]
            self.check(protected, cluster, "", *flags)

    def test_one_that_only_reports_takes_nothing_of_a_shared_cap(self):
        modes = {"mode": "report", "enforceNamespaces": ["shop"]}
        cluster = policy(SPREAD, maxNoOfPodsToEvictTotal=1, respread=modes)
        self.check(self.DRIFTED, cluster, "shop-0 blog-0")

    def test_protections_cannot_be_lifted(self):
        scratch = [{"name": "data", "emptyDir": {}}]
        objects = [
            self.NODES,
            single("x", namespace="shop", volumes=scratch),
            single("y", namespace="shop"),
        ]
        own = policy(PodLifeTime=OLD, evictor={"evictLocalStoragePods": True})
        for cluster in (policy(SPREAD), {**policy(), "profiles": []}):
            result = self.under(objects, cluster, "y", shop=own)
            self.assertIn("PodsWithLocalStorage stay protected", result.err)

    def test_an_excluded_namespace_stays_excluded(self):
        cluster = policy(**{SPREAD: {"namespaces": {"exclude": ["shop"]}}})
        self.under(self.DRIFTED, cluster, "blog-0", shop=policy(SPREAD))

    def test_a_broken_file_stops_only_its_own(self):
        result = self.under(self.DRIFTED, policy(SPREAD), "blog-0", shop=HEAD + "profiles: {")
        self.assertIn("nothing is moved in namespace shop", result.err)

    def test_caps(self):
        objects = [self.NODES] + [
            single(f"{name}-{i}", namespace=name) for name in ("shop", "blog") for i in range(3)
        ]
        cluster = policy(PodLifeTime=OLD, maxNoOfPodsToEvictPerNamespace=2)
        loose, tight = (HEAD + f"maxNoOfPodsToEvictPerNamespace: {n}" for n in (3, 1))
        self.under(objects, cluster, "shop-0 shop-1 blog-0", shop=loose, blog=tight)
        own_total = HEAD + "maxNoOfPodsToEvictTotal: 1"
        self.under(objects, cluster, "shop-0 blog-0 blog-1", shop=own_total)

    def test_namespaces_take_turns_at_a_shared_cap(self):
        objects = [self.NODES] + [
            replica_set(f"{name}{i}", "a1 a1", namespace=name, spread=spread())
            for name in ("shop", "blog")
            for i in range(2)
        ]
        cluster = policy(SPREAD, maxNoOfPodsToEvictTotal=2)
        self.under(objects, cluster, "shop0-0 blog0-0", blog=policy(SPREAD))

    def test_a_count_cannot_outdo_the_clusters_percentage(self):
        objects = [self.NODES, replica_set("web", {"a1": 4}, namespace="shop", spread=spread())]
        objects.append(single("first", namespace="blog"))
        own = HEAD + "respread: {maxUnavailablePerWorkload: 4}"
        result = self.under(objects, policy(SPREAD), "web-0 web-1", shop=own)
        self.assertEqual([move["wave"] for move in result.moves], [1, 2])
