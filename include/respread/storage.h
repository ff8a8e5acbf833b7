/* Claims, volumes and what limits them. See meta.h for what holds of all objects. */
#ifndef RESPREAD_STORAGE_H
#define RESPREAD_STORAGE_H

#include "respread/node.h"

struct claim_spec {
    struct texts access_modes;
    const struct selector *selector;
    struct amounts requests;
    const char *volume_name;
    const char *storage_class; /* NULL when absent, which in a template means the default class */
    const char *volume_mode;
    const char *attributes_class;
};

/* A PersistentVolumeClaim, or a template for one. */
struct claim {
    struct meta meta;
    struct claim_spec spec;
    const char *phase;
};

/* One of the in-tree volume sources. */
struct disk {
    const char *id; /* volumeID, pdName, iqn, image, diskURI or volumePath */
    bool read_only;
    const char *pool;      /* RBD only */
    struct texts monitors; /* RBD only */
};

/* At most one is set. */
struct disks {
    const struct disk *aws_ebs;
    const struct disk *gce_pd;
    const struct disk *azure_disk;
    const struct disk *cinder;
    const struct disk *portworx;
    const struct disk *vsphere;
    const struct disk *iscsi;
    const struct disk *rbd;
};

/* A PersistentVolume. */
struct volume {
    struct meta meta;
    struct amounts capacity;
    struct texts access_modes;
    const char *storage_class;
    const char *volume_mode;
    const char *attributes_class;
    const char *claim_namespace; /* claimRef */
    const char *claim_name;
    const char *claim_uid;
    const struct node_selector *node_affinity; /* nodeAffinity.required */
    const char *csi_driver;
    const char *csi_handle;
    bool host_path;
    struct disks disks;
    const char *phase;
};

struct topology_requirement {
    const char *key;
    struct texts values;
};

struct topology_term {
    struct LIST(struct topology_requirement) requirements; /* matchLabelExpressions */
};

struct storage_class {
    struct meta meta;
    const char *provisioner;
    const char *binding_mode; /* "", Immediate or WaitForFirstConsumer */
    struct LIST(struct topology_term) allowed_topologies;
};

struct csi_node_driver {
    const char *name;
    int64_t limit; /* allocatable.count, or UNSET */
};

struct csi_node {
    struct meta meta;
    struct LIST(struct csi_node_driver) drivers;
};

struct csi_driver {
    struct meta meta;
    bool storage_capacity;
    bool required_on_node; /* preventPodSchedulingIfMissing */
};

/* A CSIStorageCapacity. */
struct csi_capacity {
    struct meta meta;
    const struct selector *node_topology;
    const char *storage_class;
    int64_t capacity_milli;       /* or UNSET */
    int64_t maximum_volume_milli; /* or UNSET */
};

/* A VolumeAttachment. */
struct attachment {
    struct meta meta;
    const char *attacher;
    const char *volume_name; /* source.persistentVolumeName */
    const char *node_name;
};

/* The name of the claim's StorageClass, or "". */
const char *claim_class(const struct claim *claim);
bool claim_is_bound(const struct claim *claim);

#endif
