/* The cluster as the planner sees it: the store, in which the steps in flight, the Pending pods and
 * the replacements still owed have all taken their room; and the enabled rules, which read it.
 *
 * A search may try steps on it under sched_checkpoint, and must take them back. What is behind a
 * pointer here (the sched's indexes, the memo) may be filled in by a mere question.
 *
 * Once the store has changed, what is kept for one generation must not be read: a collection may
 * have freed the objects. What outlives a generation belongs in the cycle's arena. */
#ifndef PLAN_VIEW_H
#define PLAN_VIEW_H

#include "respread/map.h"
#include "respread/queue.h"
#include "step.h"

/* Each array has room for every node; `costs` has a row of that for each rank. */
struct scratch {
    int64_t *costs;
    int64_t *totals;
    int *feasible;
    int *sample;
    enum filter *verdicts;
    uint64_t *better;
};

/* What a preflight has shown of one owner's pods. */
struct admitted {
    const struct meta *owner;
    const struct pod_spec *spec;
};

struct view {
    /* For the whole cycle */
    const struct plan_options *options;
    struct arena *cycle_arena;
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
    struct map
        *memo; /* answers that hold for the generation, each by the key that its asker shows */
    struct scratch scratch;
    uint64_t store_version;
    bool outdated;             /* it assumes something that is no longer so */
    struct pod_infos released; /* by a surge, whoever began it */
    struct pod_infos owed;     /* which their owners have yet to create */
    uint64_t *closed;          /* a bitset of the nodes that are cordoned or not Ready */
    int not_ready_count;
    int64_t *ready_since_ms; /* by node; INT64_MAX for one that can take no pod */
    double cluster_cpu_milli;
    double cluster_memory_bytes;

    /* From one view_find_problems to the next */
    struct arena problem_arena;
    struct VEC(const struct problem *) problems; /* those in the plan's scope */
    unsigned findings;                           /* how many there have been */
    bool changed;                                /* since the last */
    struct map due;                              /* the set of pods that a restart strategy wants */
};

/* `options` and `relocations` are borrowed. Nothing is built until view_refresh. */
void view_init(struct view *view, const struct plan_options *options,
               const struct relocations *relocations, struct arena *cycle_arena);
void view_close(struct view *view);
/* Takes in what has changed in the store, and points the steps at their pods in it. */
void view_refresh(struct view *view, struct steps in_flight);
/* The store alone, with nothing assumed, until the next view_refresh. */
void view_open_bare(struct view *view, struct steps in_flight);
/* Has every rule find its problems, unless the view is as it was the last time. */
void view_find_problems(struct view *view);

/* Appends the pods that might go for a problem to `out`, which grows on the heap. There are none if
 * it is only pods that do not exist yet that make it a problem. */
void view_offenders(const struct view *view, const struct problem *problem, struct pod_infos *out);
/* Whether the step's replacement, as admitted, differs from the model. Later views then heed it. */
bool view_learn(struct view *view, const struct step *step, const struct pod_spec *admitted);

/* The step has begun: its old pod is leaving, and its replacement starting where predicted. */
void view_start_step(struct view *view, struct step *step);
/* The step as if it had ended well. For a search, under a checkpoint. */
void view_try_step(const struct view *view, const struct step *step);

/* Asks every rule what the pod adds to the totals, for the ranks down to `lowest`. `costs` has a
 * row of quote.nodes.count for each rank. */
void view_price(const struct view *view, struct quote quote, enum rank lowest, int64_t *costs);
/* A bitset of the nodes that match; NULL matches all. */
const uint64_t *view_nodes_matching(const struct view *view, const struct selector *selector);
/* Whether this plan may move pods of the namespace. */
bool view_in_scope(const struct view *view, const char *namespace);
/* When the pod's owner would replace it: enum replacement_moment. */
unsigned view_replacement_moments(const struct view *view, const struct pod_info *pod);

static inline const struct policy *view_policy(const struct view *view, const struct pod_info *pod)
{
    return policy_for(view->options->policies, pod->pod->meta.namespace);
}

static inline const struct policy *view_cluster_policy(const struct view *view)
{
    return &view->options->policies->cluster;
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
