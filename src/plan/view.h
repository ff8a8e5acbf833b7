/* The cluster as the planner sees it: the store, in which the steps in flight, the Pending pods and
 * the replacements still owed have all taken their room; and the enabled rules, which read it.
 *
 * A search may try steps on it under sched_checkpoint, and must take them back. What is behind a
 * pointer here (the sched's indexes, the cache) may be filled in by a mere question. What outlives
 * a generation belongs in the cycle's arena. */
#ifndef PLAN_VIEW_H
#define PLAN_VIEW_H

#include "respread/map.h"
#include "respread/plan.h"
#include "respread/queue.h"
#include "respread/strategy.h"

/* Each array has room for every node; `costs` has a row of that for each rank. */
struct scratch {
    int64_t *costs;
    int64_t *own_costs;
    int64_t *totals;
    int *feasible;
    int *sample;
    int *places;
    enum filter *verdicts;
    uint64_t *better;
};

/* What a preflight has shown of one owner's pods. */
struct admitted {
    const struct meta *owner;
    const struct pod_spec *spec;
};

/* Answers that hold for a generation of the view, each worked out when it is first asked for. */
struct view_cache {
    struct arena *arena;
    struct map matching;    /* selector to a bitset of nodes */
    struct map rollouts;    /* workload to whether it is in one */
    struct map creations;   /* namespace to whether its owners create pods */
    struct map released;    /* pod to what it would be once released */
    struct map constrained; /* replacement and assumed constraint to a pod that declares it */
    struct map holders;     /* resource to the pods that hold it, by node */
};

struct view {
    /* For the whole cycle */
    const struct plan_options *options;
    struct arena *cycle_arena;
    const struct relocations *relocations; /* the moves that the cycle has made */
    struct VEC(struct rule) rules;
    struct VEC(struct admitted) admitted;
    int64_t now_ms;
    unsigned generation; /* grows with each refresh, after which its pods may be other objects */
    const struct node_names *nodes;

    /* For as long as the sched can follow the store */
    struct sched *sched;
    struct checkups checkups;

    /* For one generation */
    struct queue *queue;
    struct arena arena;
    struct view_cache *cache;
    struct scratch scratch;
    uint64_t store_version;
    bool outdated;             /* it assumes something that is no longer so */
    struct pod_infos released; /* by a surge, whoever began it */
    struct pod_infos owed;     /* which their owners have yet to create */
    uint64_t *closed;          /* a bitset of the nodes that are cordoned or not Ready */
    uint64_t *stuck;           /* and of those on which a replacement is stuck */
    int not_ready_count;
    int64_t *ready_since_ms; /* by node; INT64_MAX for one that can take no pod */
    int64_t last_ready_ms;   /* the latest of the others */
    double cluster_cpu_milli;
    double cluster_memory_bytes;

    /* From one view_find_problems to the next */
    struct arena problem_arena;
    struct VEC(const struct problem *) problems; /* those in the plan's scope */
    struct VEC(const struct goal *) goals;       /* goals_find fills them in */
    unsigned findings;                           /* how many there have been */
    bool changed;                                /* since the last */
    struct map due;                              /* the set of pods that a restart strategy wants */
};

/* `options` and `relocations` are borrowed. Nothing is built until view_refresh. */
void view_init(struct view *view, const struct plan_options *options,
               const struct relocations *relocations, struct arena *cycle_arena);
void view_close(struct view *view);
/* Whether it has all that the store has, and assumes nothing that is no longer so. */
bool view_is_current(const struct view *view);
/* Takes in what has changed in the store, and assumes nothing. */
void view_open(struct view *view);
/* Then places the pods that wait for a node, but for the `expected` replacements of moves. */
void view_place_waiting(struct view *view, struct pod_infos expected);
/* Has every rule find its problems. False if the view is as it was the last time. */
bool view_find_problems(struct view *view);

/* Appends the pods that might go for a problem to `out`, which grows on the heap. There are none if
 * it is only pods that do not exist yet that make it a problem. */
void view_offenders(const struct view *view, const struct problem *problem, struct pod_infos *out);
/* For a problem with a spread: adds their nodes to a bitset instead. */
void view_find_skewed(const struct view *view, const struct problem *problem, uint64_t *nodes);
/* Whether a pod's replacement, as admitted, differs from the model. Later views then heed it. */
bool view_learn(struct view *view, const struct pod_info *old, const struct pod_info *replacement,
                const struct pod_spec *admitted);

/* NULL unless it has a pod of that name and uid. `name` may be NULL. */
struct pod_info *view_find_pod(const struct view *view, const char *namespace, const char *name,
                               const char *uid);
/* A bitset of the nodes that match; NULL matches all. */
const uint64_t *view_nodes_matching(const struct view *view, const struct selector *selector);
/* Whether this plan may move pods of the namespace. */
bool view_in_scope(const struct view *view, const char *namespace);
/* When the pod's owner would replace it: enum replacement_moment. */
unsigned view_replacement_moments(const struct view *view, const struct pod_info *pod);

/* Whether the pod is on the node that the store has it on, and is not on its way out. */
static inline bool view_pod_stands(const struct pod_info *pod)
{
    return !text_empty(pod->pod->node_name) && pod->node != NO_NODE &&
           pod->presence != PRESENCE_TERMINATING && !pod->pod->meta.deleted_ms;
}

static inline const struct policy *view_policy(const struct view *view, const struct pod_info *pod)
{
    return policy_for(view->options->policies, pod->pod->meta.namespace);
}

static inline const struct policy *view_cluster_policy(const struct view *view)
{
    return &view->options->policies->cluster;
}

/* Tells the caller whose work the planner is doing from now on: a rule's, or for NULL nobody's. */
static inline void view_turn_to(const struct view *view, const struct profile *profile,
                                enum strategy_id strategy)
{
    if (view->options->turn_to)
        view->options->turn_to(view->options->context, profile, strategy);
}

static inline void view_turn_away(const struct view *view)
{
    view_turn_to(view, NULL, STRATEGY_COUNT);
}

static inline const char *view_node_name(const struct view *view, int node)
{
    return view->nodes->of[node];
}

static inline struct pool *view_pool(const struct view *view)
{
    return store_pool(view->options->store);
}

#endif
