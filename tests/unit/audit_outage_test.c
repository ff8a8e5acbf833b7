/* What the audit says becomes of each workload when a domain is lost. */
#include "support/harness.h"

#include <inttypes.h>

#include "respread/audit.h"
#include "support/cluster.h"

#define NODES "nodes a1 b1 c1; "
#define SIX "deployment web on=a1,a1,b1,b1,c1,c1 "
#define HONOR ", nodeTaintsPolicy: Honor"
#define JOB(replacing)                                                                             \
    "{apiVersion: batch/v1, kind: Job, metadata: {name: batch}, "                                  \
    "spec: {podReplacementPolicy: " replacing "}}\n pod batch-0 on=a1 owner=Job/batch"
#define QUOTA(hard, used)                                                                          \
    "{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {pods: " #hard     \
    "}}, status: {used: {pods: " #used "}}}"
#define UNREACHABLE "{key: " TAINT_UNREACHABLE ", operator: Exists, effect: NoExecute"

static const struct {
    const char *name;
    const char *cluster;
    const char *key;
    const char *domain;
    const char *impacts; /* as `describe` writes them */
} rows[] = {
    {"replicas elsewhere carry on", "nodes a1 b1; deployment web on=a1,b1", ZONE, "a",
     "web recovers 1/2 ->b1"},
    {"all replicas in the zone", "nodes a1 a2 b1; deployment web on=a1,a2", ZONE, "a",
     "web dark 0/2 ->b1 ->b1"},
    {"the survivors are not Ready",
     "nodes a1 b1; pod db-0 on=a1 owner=Cluster/db; pod db-1 on=b1 unready owner=Cluster/db", ZONE,
     "a", "db dark 0/1 ->b1"},
    {"it was down already", "nodes a1 b1; deployment web on=a1 unready", ZONE, "a",
     "web recovers 0/0 ->b1"},
    {"a Job only has to finish", "nodes a1 b1; job batch on=a1", ZONE, "a",
     "batch recovers 0/1 ->b1"},
    {"a DaemonSet's pod is not missed", NODES "daemonset agent on=a1", ZONE, "a", ""},
    {"a finished pod is not missed", NODES "pod done on=a1 phase=Succeeded", ZONE, "a", ""},
    {"an ownerless pod", NODES "pod debug on=a1", ZONE, "a", "debug gone 0/1 gone=1"},
    {"by hostname", "nodes a1 a2; deployment web on=a1,a1", HOST, "a1", "web dark 0/2 ->a2 ->a2"},

    {"below its budget", "nodes a1 b1; deployment web on=a1,a1,b1; budget web | maxUnavailable: 1",
     ZONE, "a", "web below-budget 1/3 ->b1 ->b1 needs=2"},
    {"just at its budget", "nodes a1 b1; deployment web on=a1,a1,b1; budget web | minAvailable: 1",
     ZONE, "a", "web recovers 1/3 ->b1 ->b1"},

    {"hard spread counts the dead zone", NODES SIX "| " SPREAD(HARD(ZONE, "web", "")), ZONE, "a",
     "web pending 4/6 hard-spread=2"},
    {"unless it honours taints", NODES SIX "| " SPREAD(HARD(ZONE, "web", HONOR)), ZONE, "a",
     "web recovers 4/6 ->b1 ->c1"},
    {"and then minDomains bites", NODES SIX "| " SPREAD(HARD(ZONE, "web", HONOR ", minDomains: 3")),
     ZONE, "a", "web pending 4/6 min-domains=2"},
    {"soft spread gives way", NODES SIX "| " SPREAD(SOFT(ZONE, "web", "")), ZONE, "a",
     "web recovers 4/6 ->b1 ->c1"},
    {"anti-affinity", NODES "deployment web on=a1,b1,c1 | " APART(TERM(ZONE, "web", "")), ZONE, "a",
     "web pending 2/3 pod-affinity=1"},
    {"affinity follows a pod that is placed later",
     "nodes a1 b1; deployment cache on=a1; deployment api on=a1 | " NEAR(TERM(ZONE, "cache", "")),
     ZONE, "a", "api dark 0/1 ->b1; cache dark 0/1 ->b1"},
    {"room for one of two", "nodes a1 b1; deployment web on=a1,a1,b1 cpu=2", ZONE, "a",
     "web pending 1/3 ->b1 capacity=1"},
    {"tied to the zone", NODES "deployment web on=a1 | nodeSelector: {" ZONE ": a}", ZONE, "a",
     "web dark 0/1 node-selection=1"},
    {"the only zone", "node a1; deployment web on=a1", ZONE, "a", "web dark 0/1 no-nodes=1"},

    {"a StatefulSet waits for a forced delete", "nodes a1 b1; statefulset db on=a1,b1", ZONE, "a",
     "db not-replaced 1/2 ->b1 awaits=1"},
    {"and then for its volume",
     NODES "statefulset db on=a1,b1 class=disk; volume v0 zones=a claim=data-db-0; "
           "volume v1 zones=b claim=data-db-1",
     ZONE, "a", "db pending 1/2 volume=1 awaits=1"},
    {"a Job that replaces only failed pods", "nodes a1 b1; " JOB("Failed"), ZONE, "a",
     "batch not-replaced 0/1 ->b1 awaits=1"},
    {"one that replaces terminating pods too", "nodes a1 b1; " JOB("TerminatingOrFailed"), ZONE,
     "a", "batch recovers 0/1 ->b1"},
    {"a pod that tolerates it for ever",
     "nodes a1 b1; deployment web on=a1,b1 | tolerations: [" UNREACHABLE "}]", ZONE, "a",
     "web not-replaced 1/2 tolerating=1"},
    {"a pod that tolerates it for a while",
     "nodes a1 b1; deployment web on=a1,b1 | tolerations: [" UNREACHABLE
     ", tolerationSeconds: 900}]",
     ZONE, "a", "web recovers 1/2 ->b1"},

    {"a pod that is Pending takes the room first",
     "nodes a1 b1; deployment web on=a1,b1 cpu=1; pod late cpu=3", ZONE, "a",
     "web pending 1/2 capacity=1"},
    {"and so does one that is owed",
     "nodes a1 b1; deployment web on=a1,b1 cpu=1; deployment api on=b1 replicas=3 cpu=1", ZONE, "a",
     "web pending 1/2 capacity=1"},
    {"unless its priority is lower",
     "nodes a1 b1; deployment web on=a1,b1 cpu=1 priority=10; pod late cpu=3", ZONE, "a",
     "web recovers 1/2 ->b1"},
    {"a full quota gets back what was lost", "nodes a1 b1; deployment web on=a1,b1\n" QUOTA(2, 2),
     ZONE, "a", "web recovers 1/2 ->b1"},
    {"one that is overdrawn does not", "nodes a1 b1; deployment web on=a1,a1,b1\n" QUOTA(2, 3),
     ZONE, "a", "web pending 1/3 ->b1 not-created=1"},
    {"an ordered StatefulSet waits for a stranded member",
     NODES "statefulset db on=a1,a1,b1 class=disk; volume v0 zones=a claim=data-db-0; "
           "volume v1 claim=data-db-1; volume v2 claim=data-db-2",
     ZONE, "a", "db pending 1/3 volume=2 awaits=2"},

    {"the higher priority gets the room",
     "nodes a1 b1; deployment api on=a1 cpu=1; deployment vip on=a1 cpu=3 priority=10; pod fill "
     "on=b1 cpu=1 priority=10",
     ZONE, "a", "api dark 0/1 capacity=1; vip dark 0/1 ->b1"},
    {"preemption takes a bystander down",
     "nodes a1 b1; deployment vip on=a1,b1 cpu=2 priority=10; deployment low on=b1 cpu=2", ZONE,
     "a", "low dark 0/1 capacity=1 preempted=1; vip preempts 1/2 ->b1 takes=low-0"},
    {"a victim finds room elsewhere",
     "nodes a1 b1; node c1 cpu=1; deployment vip on=a1,b1 cpu=2 priority=10; deployment low on=b1 "
     "cpu=1",
     ZONE, "a", "low dark 0/1 ->c1 preempted=1; vip preempts 1/2 ->b1 takes=low-0"},
    {"a pod that never preempts",
     "nodes a1 b1; deployment low on=b1 cpu=2; deployment vip on=a1,b1 cpu=2 priority=10 | "
     "preemptionPolicy: Never",
     ZONE, "a", "vip pending 1/2 capacity=1"},
};

static void add_count(struct buffer *out, const char *name, int64_t count)
{
    if (count)
        buffer_printf(out, " %s=%" PRId64, name, count);
}

static void describe(const struct audit *audit, const struct impact *impact, struct buffer *out)
{
    buffer_printf(out, "%s%s %s %" PRId64 "/%" PRId64, out->length ? "; " : "",
                  impact->workload->name, harm_name(impact->harm), impact->ready_left,
                  impact->ready);
    EACH (node, impact->landings)
        buffer_printf(out, " ->%s", sched_node(audit->sched, *node)->meta.name);
    add_count(out, blocker_name(impact->blocker), impact->pending);
    add_count(out, "awaits", impact->awaiting_deletion);
    add_count(out, "tolerating", impact->tolerating);
    add_count(out, "gone", impact->gone);
    add_count(out, "preempted", (int64_t)impact->preempted.count);
    add_count(out, "needs", impact->budget_needs);
    EACH (victim, impact->victims)
        buffer_printf(out, " takes=%s", victim->pod->pod->meta.name);
}

START_TEST(plays_an_outage)
{
    struct store *store = cluster_new(rows[_i].cluster);
    struct audit *audit =
        audit_new(&(struct audit_options){.store = store, .topology_key = rows[_i].key});
    audit_outages(audit);
    struct buffer found = {0};
    size_t matches = 0;
    EACH (outage, audit->outages) {
        if (!text_eq(outage->domain, rows[_i].domain))
            continue;
        matches++;
        EACH_POINTER (impact, outage->impacts)
            describe(audit, impact, &found);
    }
    ck_assert_uint_eq(matches, 1);
    ck_assert_msg(text_eq(buffer_text(&found), rows[_i].impacts), "%s: found \"%s\"", rows[_i].name,
                  buffer_text(&found));
    buffer_free(&found);
    audit_free(audit);
    store_free(store);
}

START_TEST(puts_the_worst_first_and_leaves_no_trace)
{
    struct store *store = cluster_new(NODES "deployment cart on=c1,c1; pod debug on=b1; " SIX);
    struct audit *audit = audit_new(&(struct audit_options){.store = store});
    audit_outages(audit);
    const char *order[] = {"c", "b", "a"};
    const int64_t lost[] = {4, 3, 2};
    ck_assert_uint_eq(audit->outages.count, COUNT_OF(order));
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        ck_assert_str_eq(audit->outages.items[i].domain, order[i]);
        ck_assert_int_eq(audit->outages.items[i].pods_lost, lost[i]);
        int node = audit->outages.items[i].nodes.items[0];
        ck_assert_int_eq((int64_t)sched_pods_on(audit->sched, node)->count, lost[i]);
    }
    audit_free(audit);
    store_free(store);
}

START_TEST(says_when_honouring_taints_would_not_be_enough)
{
    static const char *const clusters[] = {
        NODES SIX "| " SPREAD(HARD(ZONE, "web", ", minDomains: 2")),
        NODES SIX "| " SPREAD(HARD(ZONE, "web", ", minDomains: 3")),
    };
    struct store *store = cluster_new(clusters[_i]);
    struct audit *audit = audit_new(&(struct audit_options){.store = store});
    audit_outages(audit);
    const char *why = audit->outages.items[0].impacts.items[0]->why_pending;
    ck_assert_msg(text_ends(why, _i ? "but minDomains would have to go too)" : "Honor would not)"),
                  "%s", why);
    audit_free(audit);
    store_free(store);
}

START_TEST(counts_other_namespaces_but_reports_on_one)
{
    struct store *store = cluster_new("nodes a1 b1; deployment other/vip on=a1 cpu=3 priority=10; "
                                      "deployment web on=a1,b1 cpu=1");
    struct audit *audit =
        audit_new(&(struct audit_options){.store = store, .only_namespace = "default"});
    audit_outages(audit);
    struct buffer found = {0};
    EACH (outage, audit->outages)
        if (text_eq(outage->domain, "a"))
            EACH_POINTER (impact, outage->impacts)
                describe(audit, impact, &found);
    ck_assert_str_eq(buffer_text(&found), "web pending 1/2 capacity=1");
    buffer_free(&found);
    audit_free(audit);
    store_free(store);
}

START_TEST(gives_the_exposure_alone)
{
    struct store *store =
        cluster_new(NODES "deployment cart on=c1,c1; budget web | minAvailable: 5; " SIX
                          "| " SPREAD(HARD(ZONE, "web", "")));
    struct arena arena = {0};
    struct exposures exposures = audit_exposure(&(struct audit_options){.store = store}, &arena);
    store_free(store);
    struct buffer found = {0};
    EACH (each, exposures)
        buffer_printf(&found, "%s %" PRId64 " %" PRId64 " %" PRId64 "; ", each->domain, each->dark,
                      each->pending, each->below_budget);
    ck_assert_str_eq(buffer_text(&found), "c 1 2 1; a 0 2 1; b 0 2 1; ");
    buffer_free(&found);
    arena_free(&arena);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, plays_an_outage, rows);
    tcase_add_test(tests, gives_the_exposure_alone);
    tcase_add_test(tests, puts_the_worst_first_and_leaves_no_trace);
    tcase_add_loop_test(tests, says_when_honouring_taints_would_not_be_enough, 0, 2);
    tcase_add_test(tests, counts_other_namespaces_but_reports_on_one);
}
