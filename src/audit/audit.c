#include "respread/audit.h"

#include <stdlib.h>

#include "proposal.h"
#include "respread/budgets.h"

const char *finding_severity_name(enum finding_severity severity)
{
    static const char *const names[] = {
        [FINDING_INFO] = "info", [FINDING_WARNING] = "warning", [FINDING_CRITICAL] = "critical"};
    return names[severity];
}

const char *blocker_name(enum blocker blocker)
{
    static const char *const names[] = {
        [BLOCKER_NONE] = "none",
        [BLOCKER_NO_NODES] = "no-nodes",
        [BLOCKER_NODE_SELECTION] = "node-selection",
        [BLOCKER_CAPACITY] = "capacity",
        [BLOCKER_VOLUME] = "volume",
        [BLOCKER_HARD_SPREAD] = "hard-spread",
        [BLOCKER_MIN_DOMAINS] = "min-domains",
        [BLOCKER_POD_AFFINITY] = "pod-affinity",
        [BLOCKER_NOT_CREATED] = "not-created",
    };
    return names[blocker];
}

const char *harm_name(enum harm harm)
{
    static const char *const names[] = {
        [HARM_NONE] = "recovers",
        [HARM_UNKNOWN] = "unknown",
        [HARM_NOT_REPLACED] = "not-replaced",
        [HARM_PREEMPTS] = "preempts",
        [HARM_PREEMPTED] = "preempted",
        [HARM_BELOW_BUDGET] = "below-budget",
        [HARM_UNFIT] = "unfit",
        [HARM_PENDING] = "pending",
        [HARM_GONE] = "gone",
        [HARM_DARK] = "dark",
    };
    return names[harm];
}

const char *outage_verdict_name(enum outage_verdict verdict)
{
    static const char *const names[] = {[OUTAGE_SURVIVED] = "survives",
                                        [OUTAGE_UNKNOWN] = "unknown",
                                        [OUTAGE_DEGRADES] = "degraded",
                                        [OUTAGE_FAILS] = "fails"};
    return names[verdict];
}

bool audit_covers(const struct audit *audit, const struct workload *workload)
{
    if (audit->proposal)
        return proposal_concerns(audit, workload);
    return !audit->only_namespace || text_eq(audit->only_namespace, workload->namespace);
}

#define NOTE(audit, ...)                                                                           \
    VEC_PUSH(&(audit)->arena, &(audit)->notes, arena_printf(&(audit)->arena, __VA_ARGS__))

static void choose_topology(struct audit *audit, const char *key)
{
    audit->topology = sched_topology(audit->sched, key);
    if (!audit->topology->names.count && text_eq(key, LABEL_ZONE) &&
        sched_topology(audit->sched, LABEL_BETA_ZONE)->names.count) {
        NOTE(audit, "no node has the label %s, so zones are read from %s", key, LABEL_BETA_ZONE);
        audit->topology = sched_topology(audit->sched, LABEL_BETA_ZONE);
    }
    const struct topology *topology = audit->topology;
    audit->zones = text_eq(topology->key, LABEL_HOSTNAME) ? sched_topology(audit->sched, LABEL_ZONE)
                                                          : topology;
    size_t unlabelled = 0;
    for (int node = 0; node < sched_node_count(audit->sched); node++)
        unlabelled += topology->domain_of[node] < 0;
    if (!topology->names.count)
        NOTE(audit,
             "no node has the label %s, so no outage was tried; name another with "
             "--topology-key, such as %s",
             key, LABEL_HOSTNAME);
    else if (unlabelled)
        NOTE(audit, "%zu node%s without the label %s survive%s every outage here", unlabelled,
             text_plural(unlabelled), topology->key, unlabelled == 1 ? "s" : "");
    else if (topology->names.count == 1)
        NOTE(audit, "every node is in %s, so losing it takes everything down",
             topology->names.items[0]);
}

static void count_workloads(struct audit *audit)
{
    size_t unpredictable = 0;
    const struct workload *example = NULL;
    const char *why = NULL;
    const struct workloads *workloads = sched_workloads(audit->sched);
    EACH_POINTER (workload, *workloads) {
        if (!audit_covers(audit, workload) || !workload->pods.count)
            continue;
        audit->workload_count++;
        const char *reason = sched_unpredictable(audit->sched, workload->pods.items[0]);
        if (reason && !unpredictable++) {
            example = workload;
            why = reason;
        }
    }
    if (example)
        NOTE(audit, "%zu workload%s may be placed otherwise than predicted, such as %s in %s: %s",
             unpredictable, text_plural(unpredictable), example->title, example->namespace, why);
    if (audit->only_namespace && !audit->workload_count)
        NOTE(audit, "namespace %s has no pods", audit->only_namespace);
}

struct audit *audit_new(const struct audit_options *options)
{
    struct audit *audit = memory_alloc(1, sizeof *audit);
    audit->sched = sched_new(options->store, options->scheduler);
    audit->scheduler = options->scheduler;
    audit->policies = options->policies;
    audit->only_namespace = options->only_namespace;
    audit->now_ms = options->now_ms;
    audit->budgets = budget_index_new(audit->sched, &audit->arena);
    choose_topology(audit, text_empty(options->topology_key) ? LABEL_ZONE : options->topology_key);
    audit->proposal = options->proposal;
    if (audit->proposal)
        proposal_index(audit);
    count_workloads(audit);
    return audit;
}

void audit_free(struct audit *audit)
{
    if (!audit)
        return;
    sched_free(audit->sched);
    arena_free(&audit->arena);
    free(audit);
}
