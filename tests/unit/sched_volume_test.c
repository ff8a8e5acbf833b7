/* Which nodes the volumes of the pod "new" allow. */
#include "support/harness.h"
#include "support/view.h"

#define INLINE(source) "volumes: [{name: v, " source "}]"
#define GCE(read_only) INLINE("gcePersistentDisk: {pdName: d, readOnly: " read_only "}")
#define RBD(monitors) INLINE("rbd: {image: i, monitors: [" monitors "]}")
#define EPHEMERAL(class)                                                                           \
    INLINE("ephemeral: {volumeClaimTemplate: {spec: {storageClassName: " class "}}}")
#define STORAGE(kind, name, fields)                                                                \
    "{apiVersion: storage.k8s.io/v1, kind: " kind ", metadata: {name: " name "}, " fields "};"
#define CAPACITY(zone, fields)                                                                     \
    STORAGE("CSIStorageCapacity", zone ", namespace: default",                                     \
            "storageClassName: c, nodeTopology: {matchLabels: {" ZONE ": " zone "}}, " fields)
#define EBS "awsElasticBlockStore: {volumeID: d}"
#define MIGRATED "annotations=" ANNOTATION_MIGRATED_PLUGINS "=kubernetes.io/aws-ebs"
#define LOCAL "class c provisioner=kubernetes.io/no-provisioner;"
#define IN_USE ": the disk of volume v is in use"
#define AT_LIMIT ": at its limit of volumes of disk.example.com"
#define OUT_OF_REACH ": volume pv of claim data is out of reach"
#define OTHER_ZONE ": volume pv of claim data is in another zone"
#define NO_VOLUME(claim) ": no volume of class c can be found or made for claim " claim

// clang-format off
static const struct {
    const char *name;
    const char *cluster;
    const char *expected;
} rows[] = {
    /* VolumeRestrictions */
    {"a ReadWriteOncePod claim in use closes every node",
     "nodes a1 a2; volume pv claim=data modes=ReadWriteOncePod;"
     "pod x on=a1 claims=data terminating; pod new claims=data",
     "a1: ReadWriteOncePod claim data is in use; a2: ReadWriteOncePod claim data is in use"},
    {"a ReadWriteOnce one is not checked",
     "nodes a1 a2; volume pv claim=data; pod x on=a1 claims=data; pod new claims=data", "a1; a2"},
    {"readers can share a disk",
     "nodes a1 a2; pod x on=a1 |" GCE("true") "; pod y on=a2 |" GCE("false") "; pod new |" GCE("true"),
     "a1; a2" IN_USE},
    {"but not an EBS volume",
     "node a1; pod x on=a1 |" INLINE("awsElasticBlockStore: {volumeID: d, readOnly: true}")
     "; pod new |" INLINE("awsElasticBlockStore: {volumeID: d, readOnly: true}"),
     "a1" IN_USE},
    {"RBD images are the same only with a monitor in common",
     "nodes a1 a2; pod x on=a1 |" RBD("m1, m2") "; pod y on=a2 |" RBD("m3") "; pod new |" RBD("m2"),
     "a1" IN_USE "; a2"},

    /* NodeVolumeLimits */
    {"an attach limit, and a node that has none",
     "nodes a1 a2 a3; csinode a1 limit=1; csinode a2 limit=2; volume p1 claim=c1; volume p2 claim=c2;"
     "volume pv claim=data; pod x on=a1 claims=c1; pod y on=a2 claims=c2; pod new claims=data",
     "a1" AT_LIMIT "; a2; a3"},
    {"a volume that is there already is free",
     "node a1; csinode a1 limit=1; volume pv claim=data; pod x on=a1 claims=data; pod new claims=data",
     "a1"},
    {"an attachment without a pod counts",
     "node a1; csinode a1 limit=1; volume old; volume pv claim=data;"
     STORAGE("VolumeAttachment", "va", "spec: {attacher: disk.example.com, nodeName: a1, "
             "source: {persistentVolumeName: old}}") "pod new claims=data",
     "a1" AT_LIMIT},
    {"unbound claims count under their provisioner",
     "node a1; csinode a1 limit=1; class c; claim c1 c2 class=c; pod new claims=c1,c2", "a1" AT_LIMIT},
    {"an in-tree volume counts as its driver's, whatever the CSINode says of migration",
     "nodes a1 a2; csinode a1 " MIGRATED " driver=ebs.csi.aws.com limit=0;"
     "csinode a2 driver=ebs.csi.aws.com limit=0; pod new |" INLINE(EBS),
     "a1: at its limit of volumes of ebs.csi.aws.com; a2: at its limit of volumes of ebs.csi.aws.com"},

    /* VolumeBinding */
    {"on a node that has migrated, an in-tree volume's zone label needs the driver's label",
     "nodes a1 a2; node a3 labels=topology.ebs.csi.aws.com/zone=a; csinode a2 a3 " MIGRATED ";"
     "volume pv claim=data labels=" LABEL_BETA_ZONE "=a__b |" EBS "; pod new claims=data",
     "a1; a2" OUT_OF_REACH "; a3"},
    {"and so does its node affinity",
     "nodes a1 a2; node a3 labels=topology.ebs.csi.aws.com/zone=a; csinode a2 a3 " MIGRATED ";"
     "volume pv claim=data zones=a |" EBS "; pod new claims=data",
     "a1; a2" OUT_OF_REACH "; a3"},
    {"a volume's node affinity",
     "nodes a1 b1; volume pv zones=b claim=data; pod new claims=data", "a1" OUT_OF_REACH "; b1"},
    {"a volume's matchFields always pass",
     "nodes a1 b1; volume pv claim=data | nodeAffinity: {required: {nodeSelectorTerms: [{matchFields: "
     "[{key: metadata.name, operator: In, values: [b1]}]}]}}; pod new claims=data",
     "a1; b1"},
    {"a missing claim", "node a1; pod new claims=data", "a1: claim data does not exist"},
    {"a lost claim", "node a1; claim data phase=Lost; pod new claims=data",
     "a1: claim data has lost its volume"},
    {"a claim that is being deleted",
     "node a1; volume pv claim=data terminating; pod new claims=data",
     "a1: claim data is being deleted"},
    {"an unbound claim that does not wait",
     "node a1; class c immediate; claim data class=c; pod new claims=data",
     "a1: claim data is unbound, and does not wait for its pod to be placed"},
    {"allowedTopologies",
     "nodes a1 b1; class c zones=a; claim data class=c; pod new claims=data",
     "a1; b1" NO_VOLUME("data")},
    {"a claim that is being provisioned for a node",
     "nodes a1 b1; class c; claim data class=c annotations=" ANNOTATION_SELECTED_NODE "=b1;"
     "pod new claims=data",
     "a1" NO_VOLUME("data") "; b1"},
    {"a free volume must be large enough and have the access mode",
     "nodes a1 b1 c1;" LOCAL "volume p1 class=c zones=a size=2Gi; volume p2 class=c zones=b;"
     "volume p3 class=c zones=c size=2Gi modes=ReadOnlyMany; claim data class=c size=2Gi;"
     "pod new claims=data",
     "a1; b1" NO_VOLUME("data") "; c1" NO_VOLUME("data")},
    {"two claims need two volumes",
     "nodes a1 b1;" LOCAL "volume p1 p2 class=c zones=a; volume p3 class=c zones=b;"
     "claim c1 c2 class=c; pod new claims=c1,c2",
     "a1; b1" NO_VOLUME("c2")},
    {"reported capacity, where maximumVolumeSize overrules",
     "nodes a1 b1 c1; class c; claim data class=c size=5Gi;"
     STORAGE("CSIDriver", "disk.example.com", "spec: {storageCapacity: true}")
     CAPACITY("a", "capacity: 5Gi") CAPACITY("b", "capacity: 9Gi, maximumVolumeSize: 4Gi")
     "pod new claims=data",
     "a1; b1" NO_VOLUME("data") "; c1" NO_VOLUME("data")},
    {"an ephemeral volume goes by its template",
     "nodes a1 b1; class c zones=b; pod new |" EPHEMERAL("c"), "a1" NO_VOLUME("new-v") "; b1"},
    {"and cannot take over a claim of that name",
     "node a1; class c; claim new-v class=c; pod new |" EPHEMERAL("c"),
     "a1: claim new-v belongs to another pod"},
    {"a new claim that does not wait takes the smallest free volume, wherever that is",
     "nodes a1 b1; volume large class=c zones=a size=2Gi; volume pv class=c zones=b;"
     "pod new |" EPHEMERAL("c"),
     "a1: volume pv of claim new-v is out of reach; b1"},
    {"and needs a class if there is none", "node a1; pod new |" EPHEMERAL("c"),
     "a1: claim new-v would find no volume, and no StorageClass to make one"},

    /* VolumeZone */
    {"zone labels list zones, and pass a node that has none",
     "nodes a1 b1 c1; node x1 zone=-; volume pv claim=data labels=" ZONE "=a__b; pod new claims=data",
     "a1; b1; c1" OTHER_ZONE "; x1"},
    {"a list with an empty element is ignored",
     "node c1; volume pv claim=data labels=" ZONE "=a____b; pod new claims=data", "c1"},
    {"a volume's old key falls back to the node's new one",
     "nodes a1 b1; volume pv claim=data labels=" LABEL_BETA_ZONE "=a; pod new claims=data",
     "a1; b1" OTHER_ZONE},
    {"but not the reverse",
     "node a1 zone=- labels=" LABEL_BETA_ZONE "=a; volume pv claim=data labels=" ZONE "=a;"
     "pod new claims=data",
     "a1" OTHER_ZONE},
};
// clang-format on

START_TEST(volume_filters)
{
    struct view *view = view_new(rows[_i].cluster, NULL);
    const char *got = view_verdicts(view, view_pod(view, "new"));
    ck_assert_row(rows[_i], got);
    view_free(view);
}

START_TEST(a_placed_pod_takes_its_free_volume_until_undone)
{
    struct view *view = view_new("nodes a1 b1;" LOCAL "volume p1 class=c zones=a;"
                                 "volume p2 class=c zones=b; claim c1 c2 class=c;"
                                 "pods first twin claims=c1; pod second claims=c2",
                                 NULL);
    size_t checkpoint = sched_checkpoint(view->sched);
    sched_set(view->sched, view_pod(view, "first"), view_node(view, "a1"), PRESENCE_LIVE);
    ck_assert_str_eq(view_verdicts(view, view_pod(view, "second")), "a1" NO_VOLUME("c2") "; b1");
    ck_assert_str_eq(view_verdicts(view, view_pod(view, "twin")),
                     "a1; b1: volume p1 of claim c1 is out of reach");
    sched_undo(view->sched, checkpoint);
    ck_assert_str_eq(view_verdicts(view, view_pod(view, "second")), "a1; b1");
    view_free(view);
}

START_TEST(a_volume_made_before_its_pod_is_placed_cannot_be_predicted)
{
    struct view *view =
        view_new("node a1; class now immediate; class later;"
                 "pod blind on=a1 |" EPHEMERAL("now") ";"
                                                      "pod sighted on=a1 |" EPHEMERAL("later"),
                 NULL);
    ck_assert_pstr_eq(sched_unpredictable(view->sched, view_pod(view, "blind")),
                      "claim blind-v gets its volume before the pod is placed, wherever the "
                      "provisioner likes");
    ck_assert_ptr_null(sched_unpredictable(view->sched, view_pod(view, "sighted")));
    view_free(view);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, volume_filters, rows);
    tcase_add_test(tests, a_placed_pod_takes_its_free_volume_until_undone);
    tcase_add_test(tests, a_volume_made_before_its_pod_is_placed_cannot_be_predicted);
}
