/* What is wanted: cure this violation, empty this node, place this pod, move this pod. A goal says
 * which pods may go for it, on what terms, and what "better" means, so that nothing after it asks
 * for a rule or a rank. goals.c makes them, and each lasts until the view's rules look again. */
#ifndef PLAN_GOAL_H
#define PLAN_GOAL_H

#include "hold.h"
#include "prediction.h"
#include "respread/order.h"
#include "view.h"

/* What it takes, and so which search looks for it. */
enum aim {
    AIM_MOVE_ONE,       /* each move gains by itself */
    AIM_MOVE_WITH_ROOM, /* the same, and other pods may give way first */
    AIM_EMPTY_NODE,     /* every pod must be able to go, or none does */
    AIM_PLACE_POD,      /* others give way until a Pending pod fits */
    AIM_DRAIN,          /* every pod that can go does, hardest first */
    AIM_FOLLOW,         /* its steps are given */
};

/* How much is behind it. */
enum necessity {
    NECESSITY_SOFT,    /* a preference or the load: it can wait, and is worth no risk */
    NECESSITY_HARD,    /* a rule that the scheduler itself enforces */
    NECESSITY_RESTART, /* the pod is to go, and its replacement needs only a place */
    NECESSITY_ORDER,   /* a person's word */
};

struct goal;

/* What differs between the goals of rules and those of orders. */
struct goal_source {
    /* Appends the pods that it is about to `out`, which grows on the heap. */
    void (*list)(const struct view *view, const struct goal *goal, struct pod_infos *out);
    /* Whether one of them is its to move, in this plan. */
    bool (*may_take)(const struct view *view, const struct goal *goal, const struct pod_info *pod);
    /* Their order where nothing is measured; more is sooner. May be NULL. */
    double (*urgency)(const struct goal *goal, const struct pod_info *pod);
};

struct goal {
    const struct goal_source *source;
    const void *origin; /* the rule or order: the same in every view */
    enum aim aim;

    /* What it is about; each may be NULL, or NO_NODE */
    struct workload *workload;
    int node;
    struct pod_info *pod; /* the one to be placed or moved, or one that `spread` bears on */
    const struct spread *spread;
    const struct command *command; /* for AIM_FOLLOW */
    struct pod_infos pods;         /* where they are listed once, when the goal is made */

    /* In a report */
    enum strategy_id strategy;
    const char *title;  /* the rule that is broken; the same in every view */
    const char *detail; /* how */
    const char *caveat; /* a warning, or NULL */

    /* Its turn */
    int precedence; /* less is sooner */
    double urgency; /* among those of one precedence that are about no workload; more is sooner */
    bool keeps_its_turn; /* no other goal overtakes it while it waits */

    /* Its terms */
    enum necessity necessity;
    bool is_pressing;            /* it outweighs another's PreferNoSchedule taint */
    unsigned consents;           /* an order's */
    const struct policy *policy; /* the one that asks */
    const struct profile
        *profile;         /* whose DefaultEvictor protects pods; NULL for all, or an order */
    const uint64_t *seen; /* a bitset of the Ready nodes that the policy selects */
    const uint64_t *destinations; /* a bitset, or NULL for all */
    struct problem_cap cap;
    bool for_drain;         /* no window holds it, and different workloads go side by side */
    bool only_surges;       /* a pod that cannot surge stays */
    bool waits_for_nodes;   /* as in struct order */
    bool depends_on_load;   /* another pod's landing could make a good node a bad one */
    bool relieves_requests; /* its node is over a target that goes by requests */
    bool frees_listed_only; /* its node is to be freed of the listed pods, and not for removal */
    bool declines_node_fit; /* its policy turns nodeFit off, which respread does not */

    /* For goal.c and those that make goals alone */
    enum rank rank;
    const struct problem *problem;
};

/* The pods that might go for it, or must. `out` grows on the heap. */
static inline void goal_list(const struct view *view, const struct goal *goal,
                             struct pod_infos *out)
{
    goal->source->list(view, goal, out);
}

static inline bool goal_may_take(const struct view *view, const struct goal *goal,
                                 const struct pod_info *pod)
{
    return goal->source->may_take(view, goal, pod);
}

/* For a goal with a spread, whose pods are all that it counts on certain nodes: adds those nodes to
 * a bitset. */
static inline void goal_find_skewed(const struct view *view, const struct goal *goal,
                                    uint64_t *nodes)
{
    view_find_skewed(view, goal->problem, nodes);
}

/* Adds a copy to the view's goals. */
void goal_add(struct view *view, const struct goal *goal);
/* Whether a place must be found for the pod's replacement. A restart needs none for a pod that is
 * not Ready, and an order none where no replacement will come. */
bool goal_needs_landing(const struct goal *goal, const struct pod_info *pod);
/* What is not held against a node: a mask, as in struct fitness_query. */
unsigned goal_waives(const struct goal *goal, enum method method, bool aside);
/* False only if the goal cannot be about the pod. It costs far less than goal_list. */
bool goal_may_concern(const struct goal *goal, const struct pod_info *pod);

/* What "better" means */

/* For each of the nodes, what a pod like this one adds by being there: in `out`, whose entries are
 * `stride` bytes apart. That is what its leaving would relieve. */
void goal_reliefs(const struct view *view, const struct goal *goal, const struct pod_info *pod,
                  struct nodes nodes, struct amount_by_rank *out, size_t stride);
/* Whether every rule covers both pods or neither. They are of one workload. */
bool goal_covers_alike(const struct view *view, const struct pod_info *a, const struct pod_info *b);
/* Replicas may differ in load. This puts the pod's own into a relief that was another's. */
void goal_reprice_load(const struct view *view, const struct goal *goal, const struct pod_info *pod,
                       struct amount_by_rank *relief);
/* For a goal with a spread: adds to each relief, or with a sign of -1 takes off it, the part that
 * is the same for all of the goal's pods on that node. */
void goal_add_shared_reliefs(const struct view *view, const struct goal *goal, struct nodes nodes,
                             int sign, struct amount_by_rank *out, size_t stride);
/* Takes out of a bitset the nodes on which changes elsewhere may have altered the other part. */
void goal_forget_reliefs(const struct view *view, const struct goal *goal,
                         const struct node_changes *changes, uint64_t *known);
/* The relief of one pod where it is, as far as the goal compares. */
struct amount_by_rank goal_relief(const struct view *view, const struct goal *goal,
                                  const struct pod_info *pod);
/* The part of a relief that is the goal's own. */
int64_t goal_share(const struct goal *goal, const struct amount_by_rank *relief);
/* Negative if `a` is more, going by the rules of placement, or by those of load. */
int goal_compare_placement(const struct amount_by_rank *a, const struct amount_by_rank *b);
int goal_compare_load(const struct amount_by_rank *a, const struct amount_by_rank *b);

/* The question of where a replacement would be better off than the pod that has left for it. */
struct comparison {
    const struct goal *goal;
    const struct pod_info *replacement;
    int source;
    struct amount_by_rank relief;
    bool aside;              /* it gives way to another pod, so it need only do no harm */
    const uint64_t *avoided; /* a bitset of nodes that are out of the question, or NULL */
};

/* Sets the bitset `better` to those of the nodes where it would be. */
void goal_find_better(const struct view *view, const struct comparison *comparison,
                      struct nodes nodes, uint64_t *better);
/* Of some nodes that the last goal_find_better found, keeps those that do the goal most good. */
void goal_keep_best(const struct view *view, const struct goal *goal, struct nodes *nodes);
/* A new bitset with all the nodes that could be better and perhaps others, at far less cost; or
 * NULL if only goal_find_better can tell. */
uint64_t *goal_hopeful_nodes(const struct view *view, const struct comparison *comparison,
                             struct arena *arena);
/* The least that the move would gain on any of the nodes, from the goal's own rank down. */
struct amount_by_rank goal_least_gain(const struct view *view, const struct comparison *comparison,
                                      struct nodes nodes);
/* For a pod that has already come to its node from another: the first rule that is better off for
 * that, if none above it is worse off. Otherwise NULL. */
const struct rule *goal_rule_served(const struct view *view, struct pod_info *pod, int from);
/* Why no node is better. `old` is the pod that has left. */
struct hold goal_why_none_better(const struct view *view, const struct comparison *comparison,
                                 struct pod_info *old);

#endif
