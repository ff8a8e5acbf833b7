"""Random storage: classes, volumes, claims and attach limits, and the pod volumes that use them."""

from __future__ import annotations

from random import Random

from .features import (
    BETA_REGION,
    BETA_ZONE,
    REGION,
    ZONE,
    ZONES,
    Draft,
    Object,
    node_term,
    some,
    subset,
)

STORAGE = "storage.k8s.io/v1"
DRIVERS = ["disk.example.com", "ebs.csi.aws.com"]
NO_PROVISIONER = "kubernetes.io/no-provisioner"
LATE_CLASSES = ["anywhere", "zonal", "measured", "local", "local"]
VOLUME_FEATURES = [
    "bound_volumes",
    "zone_labels",
    "attach_limits",
    "late_binding",
    "ephemeral_volumes",
    "inline_disks",
    "broken_claims",
]


def make(api_version: str, kind: str, name: str, namespace: str = "", **fields: object) -> Object:
    metadata = {"name": name, "namespace": namespace} if namespace else {"name": name}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


class Storage:
    """Adds what it makes up to `objects`."""

    def __init__(
        self, rng: Random, features: set[str], nodes: list[str], objects: list[Object]
    ) -> None:
        self.rng, self.features, self.nodes, self.objects = rng, features, nodes, objects
        self.bound: list[Object] = []
        if features & set(VOLUME_FEATURES):
            self._add_classes()
        if features & {"late_binding", "ephemeral_volumes"}:
            self._add_free_volumes()
        if "attach_limits" in features:
            self._add_limits()

    def bound_volumes(self, draft: Draft) -> None:
        terms = some(self.rng, lambda: node_term(self.rng, self.nodes))
        self._mount_bound(draft, {}, {"nodeAffinity": {"required": {"nodeSelectorTerms": terms}}})

    def zone_labels(self, draft: Draft) -> None:
        key = self.rng.choice([ZONE, ZONE, BETA_ZONE, BETA_ZONE, REGION, BETA_REGION])
        values = subset(self.rng, ZONES if key.endswith("zone") else ["north", "south"])
        if self.rng.random() < 0.1:
            values = [values[0], "", values[0]]
        self._mount_bound(draft, {key: "__".join(values)}, {})

    def attach_limits(self, draft: Draft) -> None:
        some(self.rng, lambda: self._mount_bound(draft, {}, {}))

    def late_binding(self, draft: Draft) -> None:
        some(self.rng, lambda: self._mount(draft, self._claim(draft, self._late_spec())))

    def ephemeral_volumes(self, draft: Draft) -> None:
        self._add_volume(draft, {"ephemeral": {"volumeClaimTemplate": {"spec": self._late_spec()}}})

    def inline_disks(self, draft: Draft) -> None:
        name, read_only = self.rng.choice(["one", "two"]), self.rng.random() < 0.5
        iscsi = {"targetPortal": "127.0.0.1", "iqn": f"iqn.2020-01.com.example:{name}", "lun": 0}
        rbd = {
            "image": name,
            "pool": self.rng.choice([None, "rbd", "other"]),
            "monitors": subset(self.rng, ["m1", "m2", "m3"]),
        }
        sources = {
            "awsElasticBlockStore": {"volumeID": f"vol-{name}"},
            "gcePersistentDisk": {"pdName": name},
            "iscsi": iscsi,
            "rbd": rbd,
            "csi": {"driver": DRIVERS[0]},
        }
        kind = self.rng.choice(list(sources))
        self._add_volume(draft, {kind: {**sources[kind], "readOnly": read_only}})

    def broken_claims(self, draft: Draft) -> None:
        fault = self.rng.choice(["missing", "immediate", "lost", "half bound", *[""] * 6])
        if fault == "missing":
            self._mount(draft, {"metadata": {"name": "missing"}})
        elif fault == "immediate":
            self._mount(draft, self._claim(draft, self._spec(self.rng.choice(["", "immediate"]))))
        else:
            claim = self._mount_bound(draft, {}, {})
            if fault == "lost":
                claim["status"] = {"phase": "Lost"}
            elif fault == "half bound":
                claim["metadata"]["annotations"] = {}

    def _name(self, prefix: str) -> str:
        return f"{prefix}{len(self.objects)}"

    def _spec(self, storage_class: str, mode: str = "ReadWriteOnce", size: int = 1) -> Object:
        return {
            "storageClassName": storage_class,
            "accessModes": [mode],
            "resources": {"requests": {"storage": f"{size}Gi"}},
        }

    def _late_spec(self) -> Object:
        mode = self.rng.choice(["ReadWriteOnce"] * 4 + ["ReadWriteMany"])
        spec = self._spec(self.rng.choice(LATE_CLASSES), mode, self.rng.randint(1, 8))
        if self.rng.random() < 0.1:
            spec["volumeMode"] = "Block"
        if self.rng.random() < 0.1:
            spec["selector"] = {"matchLabels": {"speed": "fast"}}
        return spec

    def _claim(self, draft: Draft, spec: Object) -> Object:
        namespace = draft.metadata["namespace"]
        claim = make("v1", "PersistentVolumeClaim", self._name("claim"), namespace, spec=spec)
        self.objects.append(claim)
        return claim

    def _volume(self, labels: Object, spec: Object) -> Object:
        name = self._name("pv")
        source: Object = {"csi": {"driver": self.rng.choice(DRIVERS), "volumeHandle": name}}
        if self.rng.random() < 0.15:
            source = {"awsElasticBlockStore": {"volumeID": f"vol-{name}"}}
        spec = {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], **source, **spec}
        volume = make("v1", "PersistentVolume", name, spec=spec)
        volume["metadata"]["labels"] = labels
        self.objects.append(volume)
        return volume

    def _mount_bound(self, draft: Draft, labels: Object, spec: Object) -> Object:
        namespace = draft.metadata["namespace"]
        shareable = [claim for claim in self.bound if claim["metadata"]["namespace"] == namespace]
        if shareable and self.rng.random() < 0.25:
            return self._mount(draft, self.rng.choice(shareable))
        volume = self._volume(labels, spec)
        mode = self.rng.choice(["ReadWriteOnce", "ReadWriteOnce", "ReadWriteOncePod"])
        claim = self._claim(
            draft, {**self._spec("", mode), "volumeName": volume["metadata"]["name"]}
        )
        volume["spec"]["claimRef"] = dict(claim["metadata"])
        claim["metadata"]["annotations"] = {"pv.kubernetes.io/bind-completed": "yes"}
        self.bound.append(claim)
        return self._mount(draft, claim)

    def _mount(self, draft: Draft, claim: Object) -> Object:
        self._add_volume(draft, {"persistentVolumeClaim": {"claimName": claim["metadata"]["name"]}})
        return claim

    def _add_volume(self, draft: Draft, source: Object) -> None:
        volumes = draft.spec.setdefault("volumes", [])
        volumes.append({"name": f"v{len(volumes)}", **source})

    def _add_classes(self) -> None:
        def add(name: str, provisioner: str, **fields: object) -> None:
            fields = {"volumeBindingMode": "WaitForFirstConsumer", **fields}
            self.objects.append(
                make(STORAGE, "StorageClass", name, provisioner=provisioner, **fields)
            )

        allowed = [{"key": ZONE, "values": subset(self.rng, ZONES)}]
        add("immediate", DRIVERS[0], volumeBindingMode="Immediate")
        add("anywhere", self.rng.choice([*DRIVERS, "kubernetes.io/aws-ebs"]))
        add("zonal", DRIVERS[0], allowedTopologies=[{"matchLabelExpressions": allowed}])
        add("measured", "lvm.example.com")
        add("local", NO_PROVISIONER)
        self.objects.append(
            make(STORAGE, "CSIDriver", "lvm.example.com", spec={"storageCapacity": True})
        )
        for zone in ZONES:
            self.objects.append(
                make(
                    STORAGE,
                    "CSIStorageCapacity",
                    zone,
                    "default",
                    storageClassName="measured",
                    nodeTopology=self.rng.choice([{"matchLabels": {ZONE: zone}}] * 5 + [None]),
                    capacity=self.rng.choice([None, "4Gi", "100Gi", "100Gi"]),
                    maximumVolumeSize=self.rng.choice([None, None, "2Gi", "6Gi"]),
                )
            )

    def _add_free_volumes(self) -> None:
        # The scheduler takes the smallest that fits and any among equals, so sizes differ.
        for size in self.rng.sample(range(1024, 12000), self.rng.randint(5, 25)):
            terms = [node_term(self.rng, self.nodes)]
            volume = self._volume(
                {"speed": self.rng.choice(["fast", "slow"])},
                {
                    "capacity": {"storage": f"{size}Mi"},
                    "storageClassName": self.rng.choice(["local", "local", "local", "zonal"]),
                    "accessModes": ["ReadWriteOnce", "ReadWriteMany"][: self.rng.randint(1, 2)],
                    "volumeMode": self.rng.choice(["Filesystem"] * 5 + ["Block"]),
                    "nodeAffinity": {"required": {"nodeSelectorTerms": terms}},
                },
            )
            volume["status"] = {"phase": self.rng.choice(["Available"] * 6 + ["Released"])}

    def _add_limits(self) -> None:
        for node in self.nodes:
            drivers = [
                {"name": name, "nodeID": node, "allocatable": {"count": self.rng.randint(0, 5)}}
                for name in DRIVERS
                if self.rng.random() < 0.9
            ]
            if drivers and self.rng.random() < 0.1:
                del drivers[0]["allocatable"]
            csi_node = make(STORAGE, "CSINode", node, spec={"drivers": drivers})
            if self.rng.random() < 0.7:
                migrated = {"storage.alpha.kubernetes.io/migrated-plugins": "kubernetes.io/aws-ebs"}
                csi_node["metadata"]["annotations"] = migrated
            if self.rng.random() < 0.9:
                self.objects.append(csi_node)

    def add_attachments(self) -> None:
        """Once the volumes exist: some are attached where no pod uses them."""
        volumes = [each for each in self.objects if each["kind"] == "PersistentVolume"]
        for volume in self.rng.sample(volumes, min(len(volumes), len(self.nodes))):
            spec = {
                "attacher": volume["spec"].get("csi", {}).get("driver", DRIVERS[1]),
                "nodeName": self.rng.choice(self.nodes),
                "source": {"persistentVolumeName": volume["metadata"]["name"]},
            }
            self.objects.append(make(STORAGE, "VolumeAttachment", self._name("va"), spec=spec))
