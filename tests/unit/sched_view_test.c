/* Replacements, new pods, and moving pods about and back. */
#include "respread/budgets.h"
#include "support/harness.h"
#include "support/view.h"

#define SMALL_AND_LARGE "node a1 cpu=1; node b1 cpu=4;"
#define OF(kind) "pod web-0 on=b1 owner=" kind "/web "
#define TOO_SMALL "a1: not enough cpu; b1"

/* Where the replacement of web-0 may go once that pod is gone. */
// clang-format off
static const struct {
    const char *name;
    const char *cluster;
    const char *expected;
} replacements[] = {
    {"it keeps the sidecar that admission added",
     SMALL_AND_LARGE "replicaset web replicas=1 cpu=1;" OF("ReplicaSet")
     "| containers: [{name: main}, {name: proxy, resources: {requests: {cpu: 1m}}}]", TOO_SMALL},
    {"and a default request that the template omits",
     SMALL_AND_LARGE "replicaset web replicas=1;" OF("ReplicaSet") "cpu=2", TOO_SMALL},
    {"it follows a template that has shrunk",
     SMALL_AND_LARGE "replicaset web replicas=1 cpu=1;" OF("ReplicaSet") "cpu=2", "a1; b1"},
    {"a template's limit is its request",
     SMALL_AND_LARGE "replicationcontroller web replicas=1 |"
     "containers: [{name: main, resources: {limits: {cpu: 2}}}];" OF("ReplicationController") "cpu=1",
     TOO_SMALL},
    {"it loses a resize that made the pod smaller",
     SMALL_AND_LARGE "deployment web replicas=1 cpu=2; pod web-0 on=b1 owner=ReplicaSet/web-v1 cpu=1",
     TOO_SMALL},
    {"it follows a template's new nodeSelector",
     "nodes a1 b1; replicaset web replicas=1 | nodeSelector: {" ZONE ": a};" OF("ReplicaSet"),
     "a1; b1: not selected by nodeSelector " ZONE "=a"},
    {"a template under hostNetwork takes its container ports",
     "nodes a1 b1; pod x on=a1 | containers: [{name: c, ports: [{hostPort: 80}]}];"
     "replicaset web replicas=1 | hostNetwork: true,"
     "containers: [{name: main, ports: [{containerPort: 80}]}];" OF("ReplicaSet"),
     "a1: host port 80/TCP is in use; b1"},
    {"a StatefulSet's keeps its claim",
     "nodes a1 b1; class c; volume pv zones=b claim=data-web-0; statefulset web on=b1 class=c",
     "a1: volume pv of claim data-web-0 is out of reach; b1"},
    {"an ephemeral volume is made anew",
     "nodes a1 b1; class c; volume pv zones=b claim=web-0-v; replicaset web on=b1 |"
     "volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {storageClassName: c}}}}]",
     "a1; b1"},
};
// clang-format on

START_TEST(replaces)
{
    struct view *view = view_new(replacements[_i].cluster, NULL);
    struct pod_info *old = view_pod(view, "web-0");
    const struct pod_info *replacement = sched_replacement(view->sched, old);
    ck_assert_ptr_eq(replacement->workload, old->workload);
    sched_set(view->sched, old, NO_NODE, PRESENCE_ABSENT);
    const char *got = view_verdicts(view, replacement);
    ck_assert_row(replacements[_i], got);
    view_free(view);
}

START_TEST(a_terminating_pod_holds_its_anti_affinity_but_counts_in_no_spread)
{
    struct view *view = view_new("nodes a1 a2 b1; deployment web on=a1 |" SPREAD(
                                     HARD(ZONE, "web", "")) "," APART(TERM(HOST, "web", "")),
                                 NULL);
    struct pod_info *old = view_pod(view, "web-0");
    sched_set(view->sched, old, old->node, PRESENCE_TERMINATING);
    ck_assert_str_eq(view_verdicts(view, sched_replacement(view->sched, old)),
                     "a1: fails pod anti-affinity to app=web over " HOST "; a2; b1");
    view_free(view);
}

static struct pod_info *instantiate(struct view *view, enum kind kind, int64_t ordinal)
{
    return sched_instantiate(view->sched, store_find(view->store, kind, "default", "web"), ordinal);
}

START_TEST(a_new_pod_gets_its_priority_and_the_default_tolerations)
{
    struct view *view = view_new("node a1 taints=node.kubernetes.io/not-ready:NoExecute;"
                                 "priorityclass usual value=7 default never; deployment web",
                                 NULL);
    const struct pod_info *pod = instantiate(view, KIND_DEPLOYMENT, 0);
    ck_assert_int_eq(pod_priority(pod->pod->spec), 7);
    ck_assert_str_eq(pod->pod->spec->preemption_policy, "Never");
    ck_assert_str_eq(view_verdicts(view, pod), "a1");
    view_free(view);
}

START_TEST(a_new_revision_has_a_hash_of_its_own)
{
    struct view *view = view_new("nodes a1 b1; deployment web on=a1,a1 |" SPREAD(
                                     HARD(ZONE, "web", ", matchLabelKeys: [pod-template-hash]")),
                                 NULL);
    sched_set(view->sched, instantiate(view, KIND_DEPLOYMENT, 0), view_node(view, "b1"),
              PRESENCE_LIVE);
    ck_assert_str_eq(view_verdicts(view, instantiate(view, KIND_DEPLOYMENT, 1)),
                     "a1; b1: would exceed maxSkew 1 over " ZONE);
    view_free(view);
}

START_TEST(each_ordinal_has_its_own_claim)
{
    struct view *view = view_new("nodes a1 b1; class c; volume pv zones=b claim=data-web-0;"
                                 "statefulset web class=c",
                                 NULL);
    ck_assert_str_eq(view_verdicts(view, instantiate(view, KIND_STATEFUL_SET, 0)),
                     "a1: volume pv of claim data-web-0 is out of reach; b1");
    ck_assert_str_eq(view_verdicts(view, instantiate(view, KIND_STATEFUL_SET, 1)), "a1; b1");
    view_free(view);
}

START_TEST(an_unreachable_node_is_tainted_and_comes_back)
{
    struct view *view = view_new("nodes a1 b1; pod web-0 on=a1; pod new app=web |" SPREAD(
                                     HARD(ZONE, "web", ", nodeTaintsPolicy: Honor")),
                                 NULL);
    const struct pod_info *pod = view_pod(view, "new");
    sched_set_unreachable(view->sched, view_node(view, "b1"), true);
    ck_assert_str_eq(view_verdicts(view, pod), "a1; b1: unreachable");
    sched_set_unreachable(view->sched, view_node(view, "b1"), false);
    ck_assert_str_eq(view_verdicts(view, pod), "a1: would exceed maxSkew 1 over " ZONE "; b1");
    view_free(view);
}

// clang-format off
#define MIXED                                                                                      \
    "nodes a1 a2 b1 b2 c1; service db; budget web;"                                                \
    "deployment web on=a1,a1,b1,b2,- cpu=700m |" SPREAD(HARD(ZONE, "web", "") "," SOFT(HOST, "web", "")) ";" \
    "statefulset db on=a2,b1,- memory=3Gi |" APART(TERM(HOST, "db", "")) ";"                       \
    "replicaset cache on=a2,c1,- |" RATHER_NEAR(WEIGHED(9, TERM(ZONE, "web", "")))                 \
    ", containers: [{name: c, ports: [{hostPort: 80}]}]"
// clang-format on

/* All that the core has to say about the three pods that are never placed. */
static const char *outlook(struct view *view)
{
    static const char *const probes[] = {"web-4", "db-2", "cache-2"};
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        const struct pod_info *pod = view_pod(view, probes[i]);
        buffer_printf(&text, "%s ready=%lld\n", view_verdicts(view, pod),
                      (long long)pod->workload->ready);
        for (enum score score = 0; score < SCORE_COUNT; score++)
            buffer_printf(&text, "%s\n", view_scores(view, pod, score));
    }
    return buffer_finish(&text, &view->arena);
}

static void shuffle(struct view *view, unsigned *seed)
{
    EACH_POINTER (pod, *sched_pods(view->sched)) {
        *seed = *seed * 1103515245 + 12345;
        unsigned roll = *seed >> 16;
        enum presence presence = roll % 3;
        int node = presence == PRESENCE_ABSENT ? NO_NODE : (int)(roll / 3 % 5);
        if (!text_empty(pod->pod->node_name))
            sched_set(view->sched, pod, node, presence);
    }
}

START_TEST(running_counts_equal_fresh_ones_and_undo_restores_them)
{
    struct view *view = view_new(MIXED, NULL), *fresh = view_new(MIXED, NULL);
    unsigned seed = (unsigned)_i, same_seed = seed;
    const char *at_first = outlook(view);

    size_t outer = sched_checkpoint(view->sched);
    shuffle(view, &seed);
    shuffle(fresh, &same_seed);
    const char *shuffled = outlook(view);
    ck_assert_str_ne(shuffled, at_first);
    ck_assert_str_eq(shuffled, outlook(fresh));

    size_t inner = sched_checkpoint(view->sched);
    shuffle(view, &seed);
    ck_assert_str_ne(outlook(view), shuffled);
    sched_undo(view->sched, inner);
    ck_assert_str_eq(outlook(view), shuffled);
    sched_undo(view->sched, outer);
    ck_assert_str_eq(outlook(view), at_first);
    view_free(view);
    view_free(fresh);
}

START_TEST(a_budget_counts_a_deployments_scale_once_for_all_that_name_it)
{
    struct view *view =
        view_new("node a1; deployment web on=a1,a1;"
                 "pod web-old on=a1 owner=Deployment/web labels=respread/released=v1;"
                 "pods web-w1 web-w2 web-w3 on=a1 owner=Deployment/web;"
                 "budget web | maxUnavailable: 0",
                 NULL);
    struct arena arena = {0};
    const struct budget_tally *tally =
        budget_index_find(budget_index_new(view->sched, &arena),
                          store_find(sched_store(view->sched), KIND_BUDGET, "default", "web"));
    ck_assert_int_eq(tally->healthy, 6);
    ck_assert_int_eq(tally->needs, 2);
    ck_assert_ptr_null(tally->unscalable);
    arena_free(&arena);
    view_free(view);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_budget_counts_a_deployments_scale_once_for_all_that_name_it);
    ADD_ROWS(tests, replaces, replacements);
    tcase_add_test(tests, a_terminating_pod_holds_its_anti_affinity_but_counts_in_no_spread);
    tcase_add_test(tests, a_new_pod_gets_its_priority_and_the_default_tolerations);
    tcase_add_test(tests, a_new_revision_has_a_hash_of_its_own);
    tcase_add_test(tests, each_ordinal_has_its_own_claim);
    tcase_add_test(tests, an_unreachable_node_is_tainted_and_comes_back);
    tcase_add_loop_test(tests, running_counts_equal_fresh_ones_and_undo_restores_them, 0, 20);
}
