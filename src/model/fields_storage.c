/* The field tables of claims, volumes and what limits them. */
#include "field_rows.h"

// clang-format off
const struct message rbd_fields = {OF(disk), ROWS(
    [1] = TEXTS("monitors", disk, monitors),
    [2] = TEXT("image", disk, id),
    [4] = TEXT("pool", disk, pool),
    [8] = BOOL("readOnly", disk, read_only),
)};

const struct message aws_ebs_fields = {OF(disk), .others = &rbd_fields, ROWS(
    [1] = TEXT("volumeID", disk, id),
    [4] = BOOL("readOnly", disk, read_only),
)};

const struct message gce_pd_fields = {OF(disk), .others = &rbd_fields, ROWS(
    [1] = TEXT("pdName", disk, id),
    [4] = BOOL("readOnly", disk, read_only),
)};

const struct message azure_disk_fields = {OF(disk), .others = &rbd_fields, ROWS(
    [2] = TEXT("diskURI", disk, id),
    [5] = BOOL("readOnly", disk, read_only),
)};

const struct message cinder_fields = {OF(disk), .others = &rbd_fields, ROWS(
    [1] = TEXT("volumeID", disk, id),
    [3] = BOOL("readOnly", disk, read_only),
)};

const struct message portworx_fields = {OF(disk), .others = &rbd_fields, ROWS(
    [1] = TEXT("volumeID", disk, id),
    [3] = BOOL("readOnly", disk, read_only),
)};

const struct message vsphere_fields = {OF(disk), .others = &rbd_fields, ROWS(
    [1] = TEXT("volumePath", disk, id),
)};

const struct message iscsi_fields = {OF(disk), .others = &rbd_fields, ROWS(
    [2] = TEXT("iqn", disk, id),
    [6] = BOOL("readOnly", disk, read_only),
)};

static const struct message claim_resources = {ROWS(
    [2] = AMOUNTS("requests", claim, spec.requests),
)};

static const struct message claim_spec = {ROWS(
    [1] = TEXTS("accessModes", claim, spec.access_modes),
    [2] = GROUP("resources", claim_resources),
    [3] = TEXT("volumeName", claim, spec.volume_name),
    [4] = POINTER("selector", claim, spec.selector, selector_fields),
    [5] = TEXT_AS(FIELD_OPTIONAL_TEXT, "storageClassName", claim, spec.storage_class),
    [6] = TEXT("volumeMode", claim, spec.volume_mode),
    [9] = TEXT("volumeAttributesClassName", claim, spec.attributes_class),
)};

static const struct message claim_status = {ROWS(
    [1] = TEXT("phase", claim, phase),
)};

const struct message claim_fields = {OF(claim), .kind = KIND_CLAIM, ROWS(
    [1] = METADATA,
    [2] = GROUP("spec", claim_spec),
    [3] = GROUP("status", claim_status),
)};

static const struct message csi_source = {ROWS(
    [1] = TEXT("driver", volume, csi_driver),
    [2] = TEXT("volumeHandle", volume, csi_handle),
)};

static const struct message volume_source = {ROWS(
    [1] = POINTER("gcePersistentDisk", volume, disks.gce_pd, gce_pd_fields),
    [2] = POINTER("awsElasticBlockStore", volume, disks.aws_ebs, aws_ebs_fields),
    [3] = FLAGGED_GROUP("hostPath", volume, host_path, no_fields),
    [6] = POINTER("rbd", volume, disks.rbd, rbd_fields),
    [7] = POINTER("iscsi", volume, disks.iscsi, iscsi_fields),
    [8] = POINTER("cinder", volume, disks.cinder, cinder_fields),
    [14] = POINTER("vsphereVolume", volume, disks.vsphere, vsphere_fields),
    [16] = POINTER("azureDisk", volume, disks.azure_disk, azure_disk_fields),
    [18] = POINTER("portworxVolume", volume, disks.portworx, portworx_fields),
    [22] = GROUP("csi", csi_source),
)};

static const struct message claim_reference = {ROWS(
    [2] = TEXT("namespace", volume, claim_namespace),
    [3] = TEXT("name", volume, claim_name),
    [4] = TEXT("uid", volume, claim_uid),
)};

static const struct message volume_affinity = {ROWS(
    [1] = POINTER("required", volume, node_affinity, node_selector_fields),
)};

static const struct message volume_spec = {ROWS(
    [1] = AMOUNTS("capacity", volume, capacity),
    [2] = GROUP("", volume_source),
    [3] = TEXTS("accessModes", volume, access_modes),
    [4] = GROUP("claimRef", claim_reference),
    [6] = TEXT("storageClassName", volume, storage_class),
    [8] = TEXT("volumeMode", volume, volume_mode),
    [9] = GROUP("nodeAffinity", volume_affinity),
    [10] = TEXT("volumeAttributesClassName", volume, attributes_class),
)};

static const struct message volume_status = {ROWS(
    [1] = TEXT("phase", volume, phase),
)};

const struct message volume_fields = {OF(volume), .kind = KIND_VOLUME, ROWS(
    [1] = METADATA,
    [2] = GROUP("spec", volume_spec),
    [3] = GROUP("status", volume_status),
)};

static const struct message topology_requirement = {OF(topology_requirement), ROWS(
    [1] = TEXT("key", topology_requirement, key),
    [2] = TEXTS("values", topology_requirement, values),
)};

static const struct message topology_term = {OF(topology_term), ROWS(
    [1] = LIST_OF("matchLabelExpressions", topology_term, requirements, topology_requirement),
)};

const struct message storage_class_fields = {OF(storage_class), .kind = KIND_STORAGE_CLASS, ROWS(
    [1] = METADATA,
    [2] = TEXT("provisioner", storage_class, provisioner),
    [7] = TEXT("volumeBindingMode", storage_class, binding_mode),
    [8] = LIST_OF("allowedTopologies", storage_class, allowed_topologies, topology_term),
)};

static const struct message driver_allocatable = {ROWS(
    [1] = NUMBER_OR(UNSET, FIELD_COUNT, "count", csi_node_driver, limit),
)};

static const struct message csi_node_driver = {OF(csi_node_driver), ROWS(
    [1] = TEXT("name", csi_node_driver, name),
    [4] = GROUP("allocatable", driver_allocatable),
)};

static const struct message csi_node_spec = {ROWS(
    [1] = LIST_OF("drivers", csi_node, drivers, csi_node_driver),
)};

const struct message csi_node_fields = {OF(csi_node), .kind = KIND_CSI_NODE, ROWS(
    [1] = METADATA,
    [2] = GROUP("spec", csi_node_spec),
)};

static const struct message csi_driver_spec = {ROWS(
    [4] = BOOL("storageCapacity", csi_driver, storage_capacity),
    [11] = BOOL("preventPodSchedulingIfMissing", csi_driver, required_on_node),
)};

const struct message csi_driver_fields = {OF(csi_driver), .kind = KIND_CSI_DRIVER, ROWS(
    [1] = METADATA,
    [2] = GROUP("spec", csi_driver_spec),
)};

const struct message csi_capacity_fields = {OF(csi_capacity), .kind = KIND_CSI_CAPACITY, ROWS(
    [1] = METADATA,
    [2] = POINTER("nodeTopology", csi_capacity, node_topology, selector_fields),
    [3] = TEXT("storageClassName", csi_capacity, storage_class),
    [4] = NUMBER_OR(UNSET, FIELD_QUANTITY, "capacity", csi_capacity, capacity_milli),
    [5] = NUMBER_OR(UNSET, FIELD_QUANTITY, "maximumVolumeSize", csi_capacity, maximum_volume_milli),
)};

static const struct message attachment_source = {ROWS(
    [1] = TEXT("persistentVolumeName", attachment, volume_name),
)};

static const struct message attachment_spec = {ROWS(
    [1] = TEXT("attacher", attachment, attacher),
    [2] = GROUP("source", attachment_source),
    [3] = TEXT("nodeName", attachment, node_name),
)};

const struct message attachment_fields = {OF(attachment), .kind = KIND_ATTACHMENT, ROWS(
    [1] = METADATA,
    [2] = GROUP("spec", attachment_spec),
)};
// clang-format on
