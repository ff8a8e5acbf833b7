"""What depends on the release of Kubernetes, and how respread learns the release."""

import json

from support import program
from support.faulty_server import ALWAYS, document, status
from support.mock_api import TOKEN, MockTest
from support.objects import (
    DRIVER,
    HOST,
    SPREAD,
    ZONE,
    apart,
    deployment,
    make,
    node,
    on_nodes,
    pod,
    policy,
    service,
    spread,
    volume,
    zones,
)

GPU = "example.com/gpu"
BALANCE = "NodeResourcesBalancedAllocation"


def verdicts(release, *parts, name="new") -> dict:
    """By node, what `explain` says of a pod."""
    flags = ["--snapshot", program.snapshot(parts), "--kubernetes-version", release, "-o", "json"]
    return {each["name"]: each for each in program.run("explain", name, *flags).json["nodes"]}


def scores(plugin, release, *parts) -> dict:
    return {name: each["scores"][plugin] for name, each in verdicts(release, *parts).items()}


def refusals(release, *parts) -> dict:
    return {name: each["why"] for name, each in verdicts(release, *parts).items() if "why" in each}


def piled(**options) -> list:
    """Needs one move, from a1 to zone b."""
    return [zones(a=1, b=1), deployment("web", "a1 a1", spread=spread(), **options)]


def plan(release, *parts) -> program.Result:
    return program.plan(parts, "--kubernetes-version", release, policy=policy(SPREAD))


def certainty(result: program.Result) -> str:
    (move,) = result.moves
    return move["certainty"]


def main(**fields) -> dict:
    return {"name": "main", "image": "app:1", **fields}


def local_storage() -> tuple:
    """A class whose driver reports its capacity, and a pod's volumes that take 10Gi of it."""
    wanted = {"storageClassName": "local", "resources": {"requests": {"storage": "10Gi"}}}
    parts = [
        make("StorageClass", "local", provisioner=DRIVER, volumeBindingMode="WaitForFirstConsumer"),
        make("CSIDriver", DRIVER, spec={"storageCapacity": True}),
        *(
            make(
                "CSIStorageCapacity",
                name,
                storageClassName="local",
                capacity=size,
                nodeTopology={"matchLabels": {HOST: name}},
            )
            for name, size in {"a1": "40Gi", "b1": "100Gi"}.items()
        ),
    ]
    return parts, [{"name": "data", "ephemeral": {"volumeClaimTemplate": {"spec": wanted}}}]


def shared_claim(*reach, users=2) -> dict:
    (rule,) = on_nodes(HOST, *reach)["nodeAffinity"].values()
    allocation = {"nodeSelector": rule}
    reserved = [{"resource": "pods", "name": f"web-{i}"} for i in range(users)]
    return {
        "apiVersion": "resource.k8s.io/v1",
        "kind": "ResourceClaim",
        "metadata": {"name": "fabric", "namespace": "default"},
        "status": {"allocation": allocation, "reservedFor": reserved} if reach else {},
    }


USES_FABRIC = [{"name": "net", "resourceClaimName": "fabric"}]


class Scheduling(program.TestCase):
    def test_balance_scores_a_pod_without_requests_up_to_1_32(self):
        parts = [
            zones(a=2),
            pod("x", "a1", cpu="2", memory=None),
            pod("new", cpu=None, memory=None),
        ]
        self.assertEqual(scores(BALANCE, "1.32", parts), {"a1": 75, "a2": 100})
        self.assertEqual(scores(BALANCE, "1.33", parts), {"a1": 0, "a2": 0})

    def test_balance_scores_the_change_from_1_36(self):
        parts = [
            zones(a=2),
            pod("x", "a1", cpu="3", memory=None),
            pod("new", cpu=None, memory="4Gi"),
        ]
        self.assertEqual(scores(BALANCE, "1.35", parts), {"a1": 75, "a2": 87})
        self.assertEqual(scores(BALANCE, "1.36", parts), {"a1": 81, "a2": 68})

    def test_sidecars_add_to_a_nodes_load_from_1_32(self):
        proxy = main(name="proxy", restartPolicy="Always", resources={"requests": {"cpu": "1"}})
        placed = pod("x", "a1", cpu="2", memory="8Gi", initContainers=[proxy])
        parts = [zones(a=2), placed, pod("new", cpu="0", memory="0")]
        self.assertEqual(scores("NodeResourcesFit", "1.31", parts)["a1"], 50)
        self.assertEqual(scores("NodeResourcesFit", "1.32", parts)["a1"], 36)

    def test_image_volumes_count_from_1_36(self):
        nodes = zones(a=2)
        nodes[0]["status"]["images"] = [{"names": ["model:1"], "sizeBytes": 2000 << 20}]
        new = pod("new", volumes=[{"name": "model", "image": {"reference": "model:1"}}])
        for release, expected in {"1.35": 0, "1.36": 100, "1.37": 49}.items():
            self.assertEqual(scores("ImageLocality", release, nodes, new)["a1"], expected, release)

    def test_storage_capacity_is_scored_from_1_37(self):
        storage, volumes = local_storage()
        parts = [zones(a=1, b=1), storage, pod("new", volumes=volumes)]
        self.assertEqual(scores("VolumeBinding", "1.36", parts), {"a1": 0, "b1": 0})
        self.assertEqual(scores("VolumeBinding", "1.37", parts), {"a1": 75, "b1": 90})

    def assert_closes_a1(self, before, since, why, *parts):
        self.assertEqual(refusals(before, *parts), {})
        self.assertEqual(refusals(since, *parts), {"a1": why})

    def test_attachments_count_from_1_32(self):
        limit = {"drivers": [{"name": DRIVER, "allocatable": {"count": 1}}]}
        source = {"persistentVolumeName": "pv-default-old"}
        attached = {"attacher": DRIVER, "nodeName": "a1", "source": source}
        parts = [zones(a=2), volume("old"), volume("data"), pod("new", claims=["data"])]
        parts += [make("CSINode", "a1", spec=limit), make("VolumeAttachment", "old", spec=attached)]
        self.assert_closes_a1("1.31", "1.32", f"at its limit of volumes of {DRIVER}", parts)

    def test_a_containers_resize_counts_from_1_33(self):
        shrinking = pod("x", "a1")
        shrinking["status"]["containerStatuses"][0]["resources"] = {"requests": {"cpu": "4"}}
        self.assert_closes_a1("1.32", "1.33", "not enough cpu", zones(a=2), shrinking, pod("new"))

    def test_a_sidecars_ports_count_from_1_34(self):
        proxy = main(name="proxy", restartPolicy="Always", ports=[{"hostPort": 80}])
        pods = [pod("x", "a1", initContainers=[proxy]), pod("new", initContainers=[proxy])]
        self.assert_closes_a1("1.33", "1.34", "host port 80/TCP is in use", zones(a=2), pods)

    def test_a_namespace_selector_that_no_labels_satisfy_covers_all_from_1_34(self):
        unnamed = {"key": "kubernetes.io/metadata.name", "operator": "DoesNotExist"}
        term = {
            "topologyKey": "kubernetes.io/hostname",
            "labelSelector": {"matchLabels": {"app": "x"}},
            "namespaceSelector": {"matchExpressions": [unnamed]},
        }
        apart = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
        pods = [pod("x", "a1", labels={"app": "x"}), pod("new", affinity=apart)]
        why = "fails pod anti-affinity to app=x over kubernetes.io/hostname"
        self.assert_closes_a1("1.33", "1.34", why, zones(a=2), pods)

    def test_a_pod_level_resize_counts_from_1_36(self):
        shrinking = pod("x", "a1", resources={"requests": {"cpu": "1"}})
        shrinking["status"] |= {"resources": {}, "allocatedResources": {"cpu": "4"}}
        self.assert_closes_a1("1.35", "1.36", "not enough cpu", zones(a=2), shrinking, pod("new"))

    def test_declared_features_count_from_1_36(self):
        nodes, feature = zones(a=2), "RestartAllContainersOnContainerExits"
        nodes[1]["status"]["declaredFeatures"] = [feature]
        new = pod("new", containers=[main(restartPolicyRules=[{"action": "RestartAllContainers"}])])
        self.assert_closes_a1(
            "1.35", "1.36", f"its kubelet lacks the feature {feature}", nodes, new
        )

    def test_a_required_driver_counts_from_1_37(self):
        parts = [zones(a=2), volume("data"), pod("new", claims=["data"])]
        parts += [make("CSIDriver", DRIVER, spec={"preventPodSchedulingIfMissing": True})]
        parts += [make("CSINode", "a2", spec={"drivers": [{"name": DRIVER}]})]
        self.assert_closes_a1("1.36", "1.37", f"without the CSI driver {DRIVER}", parts)

    def test_the_api_server_drops_pod_level_resources_up_to_1_33(self):
        big = deployment("big", replicas=1, resources={"requests": {"cpu": "5"}})[0]
        flags = ["--snapshot", program.snapshot(zones(a=1)), "-f", program.write("big.json", big)]
        for release, pending in {"1.33": 0, "1.34": 1}.items():
            result = program.run("simulate", *flags, "--kubernetes-version", release, "-o", "json")
            self.assertEqual(result.json["workloads"][0]["pending"], pending, release)

    def test_the_api_server_drops_the_label_keys_of_affinity_on_1_30(self):
        rule = apart("web")
        (terms,) = rule["podAntiAffinity"].values()
        terms[0]["matchLabelKeys"] = ["track"]
        canary = deployment("canary", replicas=1, app="web", labels={"track": "new"}, affinity=rule)
        cluster = program.snapshot(zones(a=1), pod("x", "a1", app="web", labels={"track": "old"}))
        flags = ["--snapshot", cluster, "-f", program.write("canary.json", canary[0]), "-o", "json"]
        for release, pending in {"1.30": 1, "1.31": 0}.items():
            result = program.run("simulate", *flags, "--kubernetes-version", release)
            self.assertEqual(result.json["workloads"][0]["pending"], pending, release)

    def test_a_replacement_lacks_the_zone_that_binding_gave_its_pod(self):
        nodes, web = piled()
        for each in web[2:]:
            each["metadata"]["labels"][ZONE] = "a"
        rule = apart("any")
        (terms,) = rule["podAntiAffinity"].values()
        terms[0]["labelSelector"] = {"matchLabels": {ZONE: "a"}}
        parts = [nodes, web, pod("x", "b1", affinity=rule)]
        self.assertEqual(plan("1.34", parts).moves, [])
        self.assertEqual([move["to"] for move in plan("1.35", parts).moves], [["b1"]])

    def test_a_suggested_selector_omits_what_binding_adds(self):
        web = deployment("web", "a1 b1", spread=spread(), labels={"track": "stable"})
        web[0]["spec"]["selector"] = {"matchLabels": {"app": "web"}}
        for each, zone in zip(web[2:], "ab"):
            each["metadata"]["labels"][ZONE] = zone
        canary = deployment("canary", "b1", app="web", labels={"track": "canary"})
        path = program.snapshot(zones(a=1, b=1), web, canary, service("web"))
        findings = program.run("audit", "--snapshot", path, "-o", "json").json["findings"]
        (fix,) = (each["fix"] for each in findings if each["name"] == "selector-too-wide")
        self.assertIn("track: stable", fix)
        self.assertNotIn(f"{ZONE}: ", fix)


class Certainty(program.TestCase):
    def test_only_a_release_with_a_model_is_certain(self):
        for release in ("1.30", "v1.33.1+k3s1", "v1.37.0-eks-3abbec1"):
            result = plan(release, piled())
            self.assertEqual(certainty(result), "certain", release)
            self.assertNotIn("model", result.err)
        for release, nearest in {"1.29": "1.30", "1.38": "1.37", "2.34": "1.37"}.items():
            result = plan(release, piled())
            self.assertEqual(certainty(result), "likely", release)
            warning = f"not of {release}; assuming that it schedules like {nearest}"
            self.assertIn(warning, result.err)
            self.assertIn(warning, result.json["assumptions"][0])

    def test_a_rule_that_is_known_in_part_makes_a_move_likely(self):
        storage, unbound = local_storage()
        image = [{"name": "model", "image": {"reference": "model:1"}}]
        in_tree = [{"name": "disk", "gcePersistentDisk": {"pdName": "disk", "readOnly": True}}]
        by_zone = spread(
            labelSelector={
                "matchExpressions": [{"key": ZONE, "operator": "NotIn", "values": ["c"]}]
            }
        )
        resizing = pod("x", "a1", containers=[main(), main(name="other")])
        resizing["status"]["containerStatuses"][0]["resources"] = {"requests": {"cpu": "1"}}
        by_class = pod("x", "a1", containers=[main(resources={"requests": {GPU: "1"}})])
        by_class["status"]["extendedResourceClaimStatus"] = {"resourceClaimName": "gpu"}
        with_gpus = zones({"resources": {GPU: "4"}}, a=1, b=1)
        trainers = piled(containers=by_class["spec"]["containers"])[1]
        rows = {
            "device class": ("1.35", "1.36", [with_gpus, trainers, by_class]),
            "in-tree limits": ("1.31", "1.30", piled(volumes=in_tree)),
            "topology labels": (
                "1.34",
                "1.35",
                [zones(a=1, b=1), deployment("web", "a1 a1", spread=by_zone)],
            ),
            "image volumes": ("1.36", "1.37", piled(volumes=image)),
            "storage capacity": ("1.36", "1.37", [piled(volumes=unbound), storage]),
            "resize": ("1.36", "1.37", [piled(), resizing]),
        }
        for name, (sure, unsure, parts) in rows.items():
            with self.subTest(name):
                self.assertEqual(certainty(plan(sure, parts)), "certain")
                self.assertEqual(certainty(plan(unsure, parts)), "likely")

    def assert_unpredictable(self, why, *parts):
        result = plan("1.36", *parts)
        self.assertEqual(result.moves, [])
        self.assertEqual({each["reason"] for each in result.held}, {"unpredictable"})
        self.assertIn(why, json.dumps(result.held))

    def test_a_gangs_member_is_held(self):
        self.assert_unpredictable("gang", piled(schedulingGroup={"podGroupName": "web"}))
        self.assert_unpredictable("gang", piled(workloadRef={"name": "web", "podGroup": "all"}))

    def test_a_resource_from_a_device_class_is_held(self):
        nodes, web = piled()
        for each in web[2:]:
            each["status"]["extendedResourceClaimStatus"] = {"resourceClaimName": "gpu"}
        self.assert_unpredictable("DeviceClass", nodes, web)

    def test_a_claim_that_stays_allocated_is_followed(self):
        parts = [piled(resourceClaims=USES_FABRIC), node("b2", "b", cpu="500m")]
        (move,) = plan("1.34", parts, shared_claim("a1", "b2")).moves
        self.assertEqual((move["to"], move["certainty"]), (["b2"], "certain"))
        self.assertEqual(plan("1.34", parts, shared_claim("a1")).moves, [])

    def test_any_other_claim_is_held(self):
        named, everywhere = piled(resourceClaims=USES_FABRIC), ("a1", "b1")
        self.assert_unpredictable("was not read", named)
        self.assert_unpredictable("no other pod", named, shared_claim())
        self.assert_unpredictable("as many pods", named, shared_claim(*everywhere, users=256))
        template = [{"name": "net", "resourceClaimTemplateName": "fabric"}]
        self.assert_unpredictable("made anew", piled(resourceClaims=template))
        alone = deployment("web", "a1", app="web", spread=spread(), resourceClaims=USES_FABRIC)
        result = plan(
            "1.36", zones(a=1, b=1), alone, pod("x", "a1", app="web"), shared_claim(*everywhere)
        )
        self.assertEqual(result.moves, [])
        self.assertIn("no other pod", json.dumps(result.held))


class Learning(MockTest):
    def saved(self, api, *flags) -> dict:
        return program.run(
            "snapshot", "--kubeconfig", api.kubeconfig({"token": TOKEN}), *flags
        ).json

    def test_a_snapshot_keeps_the_release_unless_overridden(self):
        api = self.serve()
        api.version = "v1.41.2-gke.7"
        saved = self.saved(api)
        self.assertEqual(saved["respread"]["kubernetes"], api.version)
        self.assertEqual(
            self.saved(api, "--kubernetes-version=1.33")["respread"]["kubernetes"], "1.33"
        )
        flags = ["--snapshot", program.write("saved.json", saved), "-o", "json"]
        self.assertEqual(certainty(program.run(*flags)), "likely")
        self.assertEqual(certainty(program.run(*flags, "--kubernetes-version=1.36")), "certain")

    def test_a_server_that_does_not_tell_makes_moves_likely(self):
        api = self.serve()
        self.assertEqual(certainty(program.run(*self.flags(api), "--dry-run")), "certain")
        api.version = None
        self.assertEqual(certainty(program.run(*self.flags(api), "--dry-run")), "likely")
        self.assertEqual(self.saved(api)["respread"]["kubernetes"], "unknown")

    def test_a_folder_can_name_its_release(self):
        for key in ("serverVersion", "info"):
            folder = program.snapshot(piled()).parent
            program.write("version.json", {key: {"gitVersion": "v1.31.4"}}, folder)
            saved = program.run("snapshot", "--snapshot", folder).json
            self.assertEqual(saved["respread"]["kubernetes"], "v1.31.4")

    def test_what_is_no_version_is_refused(self):
        for text in ("1", "latest", "1.x", "1.34beta", "1.99999999999"):
            result = program.plan(piled(), "--kubernetes-version", text, code=2)
            self.assertIn(f'--kubernetes-version: "{text}" is not a version', result.err)
        bad = {"kind": "List", "respread": {"format": 1, "kubernetes": "new"}, "items": []}
        result = program.run("--snapshot", program.write("bad.json", bad), code=2)
        self.assertRegex(result.err, r"bad.json:\d+:\d+: expected a version of Kubernetes")

    def test_resource_claims_are_read_if_a_pod_names_one_and_the_server_allows(self):
        listed = {"kind": "ResourceClaimList", "metadata": {}, "items": [shared_claim("a1")]}
        user = pod("x", "a1", resourceClaims=USES_FABRIC)
        rows = [([], document(listed), 0), ([user], document(listed), 1)]
        rows += [([user], status(code), 0) for code in (403, 404, 500)]
        for pods, answer, count in rows:
            with self.subTest(pods=len(pods), code=answer.code):
                api = self.serve(pods)
                api.inject(
                    lambda asked, answer=answer: asked.send(answer), "resourceclaims", times=ALWAYS
                )
                kinds = [each["kind"] for each in self.saved(api)["items"]]
                self.assertEqual(kinds.count("ResourceClaim"), count)

    def test_a_run_goes_on_without_the_right_to_resource_claims(self):
        api = self.serve(pod("x", "a1", resourceClaims=USES_FABRIC))
        api.inject(lambda asked: asked.send(status(403)), "resourceclaims", times=ALWAYS)
        result = program.run(*self.flags(api))
        self.assertEqual(len(api.evicted), 1)
        self.assertEqual(result.err.count('resources: ["resourceclaims"]'), 1)
