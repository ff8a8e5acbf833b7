/* Strategies. Each finds its violations, names the pods that might cure them, and measures them.
 * None decides whether a pod fits anywhere or may go; the planner does that for all of them. */
#ifndef RESPREAD_STRATEGY_H
#define RESPREAD_STRATEGY_H

#include "respread/checkups.h"
#include "respread/node_results.h"
#include "respread/outcome.h"
#include "respread/usage.h"

/* Highest first. A move must lower the total of its own rank and raise none above it, so the
 * totals, read as one number, fall with every move and the moves must come to an end. */
enum rank {
    RANK_REQUIRED,
    RANK_HARD_SPREAD,
    RANK_SOFT_SPREAD,
    RANK_PREFERRED,
    RANK_PENDING,
    RANK_UTILIZATION,
    RANK_PACKING, /* below utilization, so that Low- and HighNodeUtilization cannot fight */
    RANK_COUNT,
    RANK_NONE = RANK_COUNT, /* measures nothing */
    RANK_RESTART = RANK_NONE,
};

/* A move that the cycle has made, for figures that were measured before it. */
struct relocation {
    const struct pod *pod;
    const char *to; /* the node that its replacement is expected on, or NULL */
};
struct relocations VEC(struct relocation);

/* One strategy as one profile enables it. */
struct rule {
    const struct strategy *strategy;
    const struct strategy_config *config;
    const struct profile *profile;
    const struct policy *policy;
    const struct policy_set *policies;
    struct usages usages;

    /* For the whole cycle */
    struct arena *cycle_arena;
    const struct relocations *relocations;
    void *memory;        /* the strategy's; NULL at first */
    const char *warning; /* why it can do nothing */

    /* From one find to the next */
    struct sched *sched;
    struct checkups *checkups;
    struct arena *arena;
    int64_t now_ms;
    const uint64_t *nodes; /* a bitset of those that the policy selects and that are Ready */
    void *state;           /* the strategy's; NULL at first */
    struct VEC(struct problem *) problems;
};

/* What it takes, and so which search looks for it. */
enum cure {
    CURE_ONE_MOVE,   /* each move gains by itself */
    CURE_EMPTY_NODE, /* every offender must be able to go, or none does */
    CURE_PLACE_POD,  /* others give way until a Pending pod fits */
};

/* What a node's problem may take from that node in a cycle. Zeroed, it is no limit. */
struct problem_cap {
    int64_t evictions;
    const char *why; /* as a sentence; NULL if their number is not limited */
    bool one_wave;
};

/* One violation, as a strategy found it. */
struct problem {
    struct rule *rule;
    enum rank rank;
    struct workload *workload; /* NULL for a node's problem */
    int node;
    const char *title;  /* the rule that is broken; the same in every view */
    const char *detail; /* how */
    const char *caveat; /* what a user may not expect of the cure, as a warning; or NULL */
    void *subject;      /* the strategy's */
    const struct spread *spread;
    const struct pod_info *bearer; /* a pod that `spread` bears on */
    struct pod_info *pending;      /* the pod to be placed, or NULL */
    const uint64_t *destinations;  /* a bitset of the nodes that may take pods, or NULL for all */
    double urgency;                /* orders nodes and Pending pods; more is sooner */
    enum cure cure;
    struct problem_cap cap;
    bool depends_on_load; /* another pod's landing could make a good node a bad one */
};

/* The question of how much one pod adds to the totals, on each of some nodes. */
struct quote {
    const struct pod_info *pod;
    struct nodes nodes;
    bool present;               /* it, or a pod like it, is on each of them already */
    int64_t *costs[RANK_COUNT]; /* one entry for each node, to add to; NULL if not asked for */
};

struct strategy {
    /* Reports each problem through rule_report. Of workloads it looks only at those that are due.
     */
    void (*find)(struct rule *rule);
    /* Appends the pods that might go to `out`, which grows on the heap. The planner drops those
     * that the rule does not cover. */
    void (*offenders)(const struct problem *problem, struct pod_infos *out);

    /* The rest are optional. */
    void (*price)(struct rule *rule, const struct quote *quote);
    /* Where the price of a pod that is present depends on other nodes than its own: takes out of
     * the bitset those on which the changes may have altered one. What the constraints that count
     * `apart` add is not the caller's concern. */
    void (*forget_prices)(struct rule *rule, const struct node_changes *changes,
                          const struct selection *apart, uint64_t *known);
    /* Takes out of the bitset the nodes on which the pod would add to RANK_UTILIZATION. */
    void (*drop_full)(struct rule *rule, const struct pod_info *pod, uint64_t *nodes);
    /* The order of a restart strategy's pods; more is sooner. */
    double (*urgency)(const struct rule *rule, const struct pod_info *pod);
};

NEVER_NULL const struct strategy *strategy_for(enum strategy_id id);

/* Whether the rule's policy governs the pod, and its namespace, label and owner filters admit it.
 */
bool rule_covers(const struct rule *rule, const struct pod_info *pod);

/* Whether the pod's node could not be removed without it going elsewhere. */
static inline bool pod_keeps_its_node(const struct pod_info *pod)
{
    return pod->presence == PRESENCE_LIVE && !pod_belongs_to_node(pod->pod);
}

static inline bool node_is_empty(const struct sched *sched, int node)
{
    EACH_POINTER (pod, *sched_pods_on(sched, node))
        if (pod_keeps_its_node(pod))
            return false;
    return true;
}

/* The constraints that a pod is judged by: its own, its scheduler's defaults if someone configured
 * them, or else the policy's assumed ones. */
struct spreads strategy_spreads(struct sched *sched, const struct policy_set *policies,
                                const struct pod_info *pod);
/* A problem with a spread has for its offenders the pods that it counts on certain nodes. This adds
 * those nodes to a bitset. */
void strategy_find_skewed(const struct problem *problem, uint64_t *nodes);
/* The part of a rule's price that is for the constraints that count a selection. It is the same for
 * all of its pods, so the quote needs none. */
void strategy_price_spreads(struct rule *rule, const struct selection *selection,
                            const struct quote *quote);

#endif
