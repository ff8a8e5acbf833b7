/* Which pods wait for a node, in which order, and where they go. */
#include "support/harness.h"

#include "respread/queue.h"
#include "support/cluster.h"

#define TRIED "conditions: [{type: PodScheduled, status: 'False'}]"
#define POD(name, created, spec, status)                                                           \
    "{apiVersion: v1, kind: Pod, metadata: {name: " name ", creationTimestamp: '" created "'}, "   \
    "spec: {containers: [{name: main}], " spec "}, status: {phase: Pending, " status "}}\n"
#define LONG_AGO "2024-06-01T00:00:00Z"
#define JUST_NOW "2024-12-31T23:59:30Z"
#define OWNER(kind, name, spec, status)                                                            \
    "{apiVersion: apps/v1, kind: " kind ", metadata: {name: " name ", generation: 2, "             \
    "creationTimestamp: '" LONG_AGO "'}, spec: {" spec ", selector: {matchLabels: {app: " name     \
    "}}, template: {metadata: {labels: {app: " name "}}, spec: {containers: [{name: main, "        \
    "resources: {requests: {cpu: 1}}}]}}}, status: {" status "}}\n"
#define FAILING "conditions: [{type: ReplicaFailure, status: 'True', reason: FailedCreate}]"
#define SET(spec, seen) OWNER("StatefulSet", "db", "replicas: 3" spec, "observedGeneration: " #seen)
#define PARALLEL ", podManagementPolicy: Parallel"
#define MEMBER(name, words) "pod " name " on=a1 cpu=1 owner=StatefulSet/db " words "\n"
#define QUOTA(spec, used)                                                                          \
    "{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {" spec "}, "             \
    "status: {used: {" used "}}}\n"
#define EPHEMERAL                                                                                  \
    "volumes: [{name: tmp, ephemeral: {volumeClaimTemplate: {spec: {storageClassName: disk}}}}]"

static const struct {
    const char *name;
    const char *cluster; /* beside node a1 */
    const char *waiting; /* in order; a pod that is yet to be made has its workload's name and + */
} rows[] = {
    {"by priority, then by age, then those yet to be made",
     POD("young", JUST_NOW, "", "") POD("old", LONG_AGO, "", TRIED)
         POD("vip", JUST_NOW, "priority: 9", "") "deployment api on=a1 replicas=2",
     "vip old young api+"},
    {"no scheduler has looked for a minute", POD("web", LONG_AGO, "", ""), ""},
    {"a nomination shows that one has", POD("web", LONG_AGO, "", "nominatedNodeName: a1"), "web"},
    {"gated", POD("web", JUST_NOW, "schedulingGates: [{name: wait}]", ""), ""},
    {"a gated template", "deployment web on=a1 replicas=2 | schedulingGates: [{name: wait}]", ""},
    {"without its claim",
     POD("web", JUST_NOW, "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]", ""),
     ""},
    {"an ephemeral claim is about to be made", "class disk\n" POD("web", JUST_NOW, EPHEMERAL, ""),
     "web"},
    {"or never was", "class disk\n" POD("web", LONG_AGO, EPHEMERAL, TRIED), ""},
    {"the namespace is being deleted",
     "namespace default terminating; deployment api on=a1 replicas=2\n" POD("web", JUST_NOW, "",
                                                                            ""),
     ""},

    {"an owner without pods", OWNER("ReplicaSet", "web", "replicas: 2", ""), "web+ web+"},
    {"which fails to create them", OWNER("ReplicaSet", "web", "replicas: 2", FAILING), ""},
    {"an owner with pods that fails",
     OWNER("ReplicaSet", "web", "replicas: 2", FAILING) "pod web-0 on=a1 owner=ReplicaSet/web", ""},
    {"its PriorityClass is gone", "deployment web on=a1 replicas=2 | priorityClassName: gone", ""},
    {"a Job owes nothing", "job batch on=a1 replicas=3", ""},

    {"quota admits two of five",
     QUOTA("hard: {pods: 3}", "pods: 1") "deployment web on=a1 replicas=6", "web+ web+"},
    {"two owners share it",
     QUOTA("hard: {requests.cpu: 5}", "requests.cpu: 2") "deployment api on=a1 replicas=3 cpu=1; "
                                                         "deployment web on=a1 replicas=3 cpu=1",
     "api+ api+ web+"},
    {"it demands a request", QUOTA("hard: {requests.cpu: 5}", "") "deployment web on=a1 replicas=2",
     ""},
    {"it is of other pods",
     QUOTA("hard: {pods: 0}, scopes: [Terminating]", "") "deployment web on=a1 replicas=2", "web+"},
    {"a Pending pod is charged already",
     QUOTA("hard: {pods: 1}", "pods: 1") POD("web", JUST_NOW, "", ""), "web"},

    {"a StatefulSet that was just scaled", SET(PARALLEL, 1) MEMBER("db-0", ""), "db-1+ db-2+"},
    {"one that has tried and failed", SET(PARALLEL, 2) MEMBER("db-0", ""), ""},
    {"an ordered one makes one at a time", SET("", 1) MEMBER("db-0", ""), "db-1+"},
    {"and none behind a pod that is not Ready", SET("", 1) MEMBER("db-0", "unready"), ""},
    {"a member that terminates hands on its quota",
     QUOTA("hard: {pods: 3}", "pods: 3") SET("", 2) MEMBER("db-0", "") MEMBER("db-1", "terminating")
         MEMBER("db-2", ""),
     "db-1+"},
};

static struct store *store_of(const char *lines)
{
    struct store *store = cluster_new("node a1");
    cluster_add(store, lines);
    return store;
}

START_TEST(gathers_the_pods_that_can_come)
{
    struct store *store = store_of(rows[_i].cluster);
    struct sched *sched = sched_new(store, NULL);
    struct pod_infos waiting =
        queue_gather(queue_new(sched, CLUSTER_NOW_MS), (struct pod_infos){0});
    struct buffer found = {0};
    EACH_POINTER (pod, waiting) {
        bool named = !pod->simulated || text_eq(pod->workload->kind, "StatefulSet");
        buffer_printf(&found, "%s%s%s", found.length ? " " : "",
                      named ? pod->pod->meta.name : pod->workload->name, pod->simulated ? "+" : "");
    }
    ck_assert_msg(text_eq(buffer_text(&found), rows[_i].waiting), "%s: found \"%s\"", rows[_i].name,
                  buffer_text(&found));
    buffer_free(&found);
    sched_free(sched);
    store_free(store);
}

START_TEST(an_expected_replacement_is_not_owed)
{
    struct store *store = store_of("statefulset db on=a1,a1; deployment web on=a1,a1");
    struct sched *sched = sched_new(store, NULL);
    struct pod_info *coming[2];
    const char *names[] = {"db-1", "web-1"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct pod_info *old = sched_find_pod(sched, "default", names[i]);
        sched_set(sched, old, old->node, PRESENCE_TERMINATING);
        coming[i] = sched_replacement(sched, old);
    }
    const struct queue *queue = queue_new(sched, CLUSTER_NOW_MS);
    ck_assert_uint_eq(queue_gather(queue, (struct pod_infos){.items = coming, .count = 2}).count,
                      0);
    ck_assert_uint_eq(queue_gather(queue, (struct pod_infos){0}).count, 2);
    sched_free(sched);
    store_free(store);
}

START_TEST(places_what_fits_and_retries_the_rest)
{
    struct store *store = store_of("deployment web on=a1 replicas=3 cpu=2");
    struct sched *sched = sched_new(store, NULL);
    struct queue *queue = queue_new(sched, CLUSTER_NOW_MS);
    queue_place_all(queue, (struct pod_infos){0});
    ck_assert_uint_eq(sched_pods_on(sched, 0)->count, 2);
    ck_assert_uint_eq(queue_unschedulable(queue)->count, 1);

    struct pod_info *stuck = queue_unschedulable(queue)->items[0],
                    *old = sched_find_pod(sched, "default", "web-0");
    ck_assert_int_eq(old->workload->ready, 1);
    ck_assert_ptr_ne(sched_replacement(sched, old), stuck);
    size_t checkpoint = sched_checkpoint(sched);
    sched_set(sched, old, NO_NODE, PRESENCE_ABSENT);
    queue_retry(queue, old, 0, INT64_MIN);
    ck_assert_int_eq(stuck->node, 0);
    sched_undo(sched, checkpoint);
    ck_assert_int_eq(stuck->node, NO_NODE);
    sched_free(sched);
    store_free(store);
}

static const struct {
    const char *cluster;
    int64_t grace_seconds;
    unsigned moments;
} owners[] = {
    {"deployment app on=a1", UNSET, REPLACED_BESIDE},
    {"deployment app on=a1", 0, REPLACED_BESIDE | REPLACED_AFTER},
    {"statefulset app on=a1", UNSET, REPLACED_AFTER},
    {"job app on=a1", UNSET, REPLACED_BESIDE | REPLACED_AFTER},
    {"{apiVersion: batch/v1, kind: Job, metadata: {name: app}, spec: {podReplacementPolicy: "
     "Failed}}\npod app-0 on=a1 owner=Job/app",
     UNSET, REPLACED_AFTER},
};

START_TEST(knows_when_an_owner_replaces_a_pod)
{
    struct store *store = store_of(owners[_i].cluster);
    struct sched *sched = sched_new(store, NULL);
    ck_assert_uint_eq(queue_replacement_moments(sched_find_pod(sched, "default", "app-0"),
                                                owners[_i].grace_seconds),
                      owners[_i].moments);
    sched_free(sched);
    store_free(store);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, gathers_the_pods_that_can_come, rows);
    ADD_ROWS(tests, knows_when_an_owner_replaces_a_pod, owners);
    tcase_add_test(tests, an_expected_replacement_is_not_owed);
    tcase_add_test(tests, places_what_fits_and_retries_the_rest);
}
