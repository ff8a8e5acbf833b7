/* The audit: what losing each zone would take down, and which constraints cannot work.
 *
 * It asks the scheduling core and the planner, does no I/O and reads no clock. An audit borrows
 * from the store, so free it before store_collect. The same snapshot always gives the same audit.
 */
#ifndef RESPREAD_AUDIT_H
#define RESPREAD_AUDIT_H

#include "respread/sched.h"
#include "respread/settings.h"

struct simulation;

enum finding_severity {
    FINDING_INFO,     /* worth knowing; fails nothing */
    FINDING_WARNING,  /* will hurt at the next rollout, drain or scale-up */
    FINDING_CRITICAL, /* replicas cannot run, or one failure takes them all */
    FINDING_SEVERITY_COUNT
};

struct finding {
    const char *check; /* a released name */
    enum finding_severity severity;
    const struct workload *workload;
    const char *cause;
    const char *advice; /* what the fix does */
    const char *fix;    /* a kubectl command, or YAML for a template that kubectl cannot patch */
    const char *policy; /* the setting that would cure it without the fix, or NULL */
    struct cure_question *question; /* the audit's own */
};

/* Why a replacement would stay Pending. */
enum blocker {
    BLOCKER_NONE,
    BLOCKER_NO_NODES,
    BLOCKER_NODE_SELECTION,
    BLOCKER_CAPACITY,
    BLOCKER_VOLUME,
    BLOCKER_HARD_SPREAD,
    BLOCKER_MIN_DOMAINS,
    BLOCKER_POD_AFFINITY,
    BLOCKER_NOT_CREATED, /* or gated: it never comes before the scheduler */
};

/* The worst that an outage does to a workload, in rising order. */
enum harm {
    HARM_NONE, /* its pods are replaced elsewhere */
    HARM_UNKNOWN,
    HARM_NOT_REPLACED,
    HARM_PREEMPTS,
    HARM_PREEMPTED,
    HARM_BELOW_BUDGET,
    HARM_UNFIT,
    HARM_PENDING,
    HARM_GONE,
    HARM_DARK,
};

struct victim {
    const struct pod_info *pod;
    int node;
};

/* What one outage does to one workload. */
struct impact {
    const struct workload *workload;
    enum harm harm;
    int64_t ready;      /* before */
    int64_t ready_left; /* before any replacement is Ready */
    bool dark;          /* it had Ready replicas, and has none left */

    int64_t lost;              /* pods on the dead nodes */
    struct VEC(int) preempted; /* the node of each pod taken for a replacement of higher priority */
    /* What becomes of both */
    struct VEC(int) landings; /* the node of each replacement that finds one */
    struct VEC(int) unfit;    /* the same for those that cannot work there */
    int64_t unknown;          /* the core cannot speak for them */
    int64_t pending;
    int64_t gone;       /* no controller will bring them back */
    int64_t tolerating; /* stay bound to their dead node */

    int64_t awaiting_deletion; /* of those replaced or Pending: only after a forced delete */
    int64_t lacking_room;      /* of those Pending */
    enum blocker blocker;
    const char *why_pending;
    const char *why_unfit;
    const char *doubt; /* why all that is said of its replacements may be wrong, or NULL */
    struct VEC(struct victim) victims; /* of its replacements */

    const struct budget *budget; /* one that it falls below, or NULL */
    int64_t budget_needs;
    int64_t budget_left;
};

/* It goes dark for having one replica, which no placement can mend. */
static inline bool impact_is_single(const struct impact *impact)
{
    return impact->harm == HARM_DARK && impact->workload->desired == 1;
}

/* Whether the cluster would come through an outage, in rising order of harm. */
enum outage_verdict {
    OUTAGE_SURVIVED,
    OUTAGE_UNKNOWN,  /* nothing suffers, but for workloads that cannot be judged */
    OUTAGE_DEGRADES, /* something suffers, and none of the following happens */
    OUTAGE_FAILS,    /* a replacement cannot start, or a workload of several replicas goes dark */
};

/* Nodes that would have to be added. */
struct nodes_to_add {
    int64_t count;
    const char *like;   /* a present node */
    const char *domain; /* the zone, if the outages are by hostname; NULL if it has none */
};

struct outage {
    const char *domain;
    enum outage_verdict verdict;
    struct VEC(int) nodes;
    struct VEC(struct impact *) impacts; /* worst first */
    int64_t pods_lost;
    int64_t dark;         /* workloads */
    int64_t dark_singles; /* of those */
    int64_t below_budget; /* workloads */
    int64_t pending;      /* pods, as are all that follow */
    int64_t lacking_room; /* of those */
    int64_t unfit;
    int64_t unknown;
    int64_t preempted;
    int64_t gone;
    int64_t still_pending; /* pods that were waiting before it, and find no node */

    /* What would give room to every replacement, those that the audit does not report on too */
    int64_t nodes_lacking;
    struct VEC(struct nodes_to_add) nodes_to_add;
};

/* "2 nodes like b1 in b and 1 like gpu-1 in c" */
void outage_describe_new_nodes(const struct outage *outage, struct buffer *out);

struct audit_options {
    struct store *store;
    const struct scheduler_config *scheduler; /* may be NULL */
    const struct policy_set *policies; /* in which cures are tried; with NULL, none is named */
    const char *topology_key;          /* NULL for the zone */
    const char *only_namespace;        /* report on no other; may be NULL */
    int64_t now_ms;                    /* by which to tell how long pods have waited */
    /* From simulate_and_apply on the same store, to report only on what it concerns; or NULL. */
    const struct simulation *proposal;
};

struct audit {
    struct arena arena;
    struct sched *sched; /* as the cluster is now */
    const struct scheduler_config *scheduler;
    const struct policy_set *policies;
    const struct simulation *proposal;
    const char *only_namespace;
    int64_t now_ms;
    const struct topology *topology;
    const struct topology *zones;   /* the same, unless that is by hostname */
    struct VEC(const char *) notes; /* what limits the answer */
    size_t workload_count;

    struct VEC(struct finding) findings; /* worst first */
    size_t severities[FINDING_SEVERITY_COUNT];
    struct VEC(struct finding) accepted; /* by their workloads; in neither of those */
    struct VEC(struct outage) outages;   /* worst first */

    struct budget_index *budgets;
    struct proposal_index *index;
};

/* An audit with no results yet. */
NEVER_NULL struct audit *audit_new(const struct audit_options *options);
void audit_free(struct audit *audit);

/* These fill in `outages` and `findings`. Call each at most once, and in this order, since some
 * findings come from the outages. */
void audit_outages(struct audit *audit);
void audit_constraints(struct audit *audit);

/* What losing one domain would do, in the figures of its outage. */
struct exposure {
    const char *domain;
    int64_t dark;         /* workloads */
    int64_t pending;      /* replacements */
    int64_t below_budget; /* workloads */
};
struct exposures VEC(struct exposure);

/* The outages alone, worst first, with no checks and no reasons. It is all in `arena`, and borrows
 * nothing from the store. */
struct exposures audit_exposure(const struct audit_options *options, struct arena *arena);

/* Whether the audit reports on a workload. */
bool audit_covers(const struct audit *audit, const struct workload *workload);

/* Released names, in lower case with hyphens. */
const char *finding_severity_name(enum finding_severity severity);
const char *blocker_name(enum blocker blocker);
const char *harm_name(enum harm harm);
const char *outage_verdict_name(enum outage_verdict verdict);

#endif
