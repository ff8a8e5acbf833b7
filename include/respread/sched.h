/* The scheduling core: the cluster as kube-scheduler sees it, and what it would do with a pod.
 * Finding violations, predicting landings, audit, explain and simulate all ask here.
 *
 * A sched is a view of a store at one moment, in which pods can be moved about and moved back. It
 * borrows the store's objects, must not be read after store_collect, and does no I/O. Everything it
 * returns is its own. Nodes are known by their index, in order of name. */
#ifndef RESPREAD_SCHED_H
#define RESPREAD_SCHED_H

#include "respread/owners.h"
#include "respread/scheduler_config.h"
#include "respread/store.h"

#define NO_NODE (-1)

struct sched;

enum presence {
    PRESENCE_ABSENT, /* unbound, finished or gone: holds nothing */
    PRESENCE_LIVE,
    PRESENCE_TERMINATING, /* holds its room, but counts in no spread and no violation */
};

/* A pod in the view. Change one only through sched_set. */
struct pod_info {
    const struct pod *pod;
    struct shape *shape; /* shared by pods that the scheduler cannot tell apart */
    const struct demand *demand;
    struct workload *workload; /* never NULL */
    int node;                  /* or NO_NODE; a finished pod keeps the node it ran on */
    enum presence presence;
    bool ready;      /* counts as an available replica */
    bool simulated;  /* not from the store */
    bool assumed;    /* no longer as the store has it */
    unsigned marker; /* the caller's to use, through sched_mark; 0 at first */
    struct binding *bindings;
};
struct pod_infos VEC(struct pod_info *);

/* The pods of one top-level controller. A pod without a controller is a workload by itself. Pods
 * that name a Deployment as their controller are not its replicas, but its "Workers". */
struct workload {
    const char *namespace;
    const char *kind; /* Deployment, StatefulSet, Pod, or any other controller's */
    const char *name;
    const char *title;               /* kind/name */
    const struct owner_kind *traits; /* of that kind; never NULL */
    bool ownerless;
    int64_t desired; /* by its owners; where those are unknown, the unfinished pods it has */
    int64_t ready;   /* Ready and not terminating, kept current by sched_set */
    const struct owner *deployment;          /* or NULL */
    struct VEC(const struct owner *) owners; /* those that make its pods, where they are known */
    struct pod_infos pods;                   /* all of them, absent ones too */
    uint64_t version;                        /* grows when any of them changes */
    struct checkup *checkup;                 /* the caller's to use; NULL at first */
};
struct workloads VEC(struct workload *);

/* `config` may be NULL, for the default scheduler. */
NEVER_NULL struct sched *sched_new(struct store *store, const struct scheduler_config *config);
void sched_free(struct sched *sched);
/* Makes it what sched_new would now give, at a cost that follows what has changed in it and in the
 * store. Workloads, selections, spreads and terms stay the same objects; pods may not. False if
 * that cannot be done, or is not worth it; the sched is then only to be freed. */
MUST_CHECK bool sched_catch_up(struct sched *sched);

/* NULL if the core has a model of the cluster's release. Otherwise a sentence for the log and for a
 * report's assumptions. */
const char *sched_release_warning(const struct store *store, struct arena *arena);

struct store *sched_store(const struct sched *sched);
int sched_node_count(const struct sched *sched);
const struct node *sched_node(const struct sched *sched, int node);
/* NO_NODE if there is none of that name. */
int sched_node_index(const struct sched *sched, const char *name);
/* The live and terminating pods on a node, in no order. */
const struct pod_infos *sched_pods_on(const struct sched *sched, int node);
/* The store's pods, in its order. */
const struct pod_infos *sched_pods(const struct sched *sched);
struct pod_info *sched_find_pod(const struct sched *sched, const char *namespace, const char *name);
/* In the order of their first pods. */
const struct workloads *sched_workloads(const struct sched *sched);
/* The ReplicaSet, StatefulSet and so on that controls the pod, or NULL if the store has none. */
const struct owner *sched_owner(const struct pod_info *info);
/* The one that users deal with: the pod's Deployment if it has one, or else that same owner. */
const struct owner *sched_top_owner(const struct pod_info *info);
/* Whether the pod is the store's, and neither finished nor being deleted. */
bool sched_is_active(const struct pod_info *info);
/* Whether somebody depends on the pod's being up: a Job only has to finish, and a DaemonSet's pod
 * serves only its node. */
bool sched_is_service(const struct pod_info *info);
/* Whether it has a claim or an identity, which makes a move cost more. */
bool sched_has_state(const struct pod_info *info);
/* The Deployment by whose scale a budget counts the pod, or NULL. */
const struct owner *sched_deployment_of(const struct sched *sched, const struct pod_info *info);
/* How many pods an owner wants to have running. */
int64_t sched_owner_wants(const struct owner *owner);
/* NULL if its scheduler is unknown. */
const struct scheduler_profile *sched_profile(const struct pod_info *info);

struct budgets VEC(const struct budget *);
/* The PodDisruptionBudgets that select the pod. */
const struct budgets *sched_budgets(struct sched *sched, const struct pod_info *info);
/* How many of the pods that a budget selects are Ready and not terminating. */
int64_t sched_budget_healthy(struct sched *sched, const struct budget *budget);

/* Changing the view */

/* The pod, absent and unbound, that the owner of `old` would create in its place: `old` itself,
 * changed where the owner's template now says otherwise. It joins the workload of `old`. */
NEVER_NULL struct pod_info *sched_replacement(struct sched *sched, const struct pod_info *old);
/* An absent, unbound pod as the API server would admit it: with default requests, ports, priority
 * and tolerations, and label keys merged into its selectors. `pod` is copied, and its parts must be
 * interned in the store's pool. Its owner, if in the store, gives it default constraints. */
NEVER_NULL struct pod_info *sched_admit(struct sched *sched, const struct pod *pod);
/* The same for one more pod from an owner's template. The owner need not be in the store. A
 * StatefulSet's pod gets the claims of `ordinal`, and those that do not exist yet count as new. */
NEVER_NULL struct pod_info *sched_instantiate(struct sched *sched, const struct owner *owner,
                                              int64_t ordinal);
/* A claim that is about to be created, unless the store has one of its name. It is borrowed. */
void sched_expect_claim(struct sched *sched, const struct claim *claim);
/* Puts a pod on a node, takes it off, or marks it terminating. A simulated pod that is live counts
 * as Ready. */
void sched_set(struct sched *sched, struct pod_info *info, int node, enum presence presence);
/* For a live pod that is still starting, or has now started. */
void sched_set_ready(struct sched *sched, struct pod_info *info, bool ready);
/* sched_undo takes back every sched_set since the checkpoint, and the ground that sched_pick has
 * covered, and closes it. Checkpoints nest. */
size_t sched_checkpoint(struct sched *sched);
void sched_undo(struct sched *sched, size_t checkpoint);
/* Gives a node the taints of an unreachable one, or takes them off. Its pods stay where they are.
 */
void sched_set_unreachable(struct sched *sched, int node, bool unreachable);

/* Scores as if exactly the nodes of that bitset, or with NULL none, had this installation's
 * steering taint. Both arguments are borrowed. */
void sched_steer(struct sched *sched, const char *installation, const uint64_t *nodes);
/* From now on the owner's replacements are as admission has shown that it makes them. Call it
 * before any is asked for. `admitted` is borrowed. */
void sched_learn_admission(struct sched *sched, const struct owner *owner,
                           const struct pod_spec *admitted);

/* Whether that would teach nothing. `admitted` must be interned in the store's pool. */
bool sched_admitted_as_modelled(const struct pod_info *replacement,
                                const struct pod_spec *admitted);

/* Asking the scheduler, about a pod that is absent */

/* The filters that go by what other pods hold on the node itself. */
#define FILTERS_FOR_ROOM                                                                           \
    (1U << FILTER_PORTS | 1U << FILTER_RESOURCES | 1U << FILTER_VOLUME_RESTRICTIONS |              \
     1U << FILTER_VOLUME_LIMITS)

struct nodes {
    int *items;
    size_t count;
};

/* Keeps those of `nodes`, a struct nodes *, that pass a test of `node`. */
#define KEEP_IF(nodes, node, test)                                                                 \
    do {                                                                                           \
        size_t kept_ = 0;                                                                          \
        for (size_t i_ = 0; i_ < (nodes)->count; i_++) {                                           \
            int node = (nodes)->items[i_];                                                         \
            (nodes)->items[kept_] = node;                                                          \
            kept_ += (test) ? 1 : 0;                                                               \
        }                                                                                          \
        (nodes)->count = kept_;                                                                    \
    } while (0)

/* Why the core cannot speak for this pod (an unknown scheduler, a gang, devices), or NULL. The
 * functions below treat such a pod as the default scheduler's. */
const char *sched_unpredictable(struct sched *sched, const struct pod_info *info);
/* Whether the model has all that the scheduler would weigh for this pod. */
bool sched_is_exact(struct sched *sched, const struct pod_info *info);
/* The nodes that pass every filter, in the order in which the scheduler walks them. Valid until the
 * next sched_filter, sched_pick or sched_preempt. If `verdicts` is not NULL, it gets the first
 * filter that each node fails, by node index. */
struct nodes sched_filter(struct sched *sched, const struct pod_info *info, enum filter *verdicts);
/* The same nodes. If `crowded` is not NULL, that bitset gains those that fail for room alone. */
struct nodes sched_feasible(struct sched *sched, const struct pod_info *info, uint64_t *crowded);
/* The first filter that one node fails; `skipped` is a mask of 1 << filter. */
enum filter sched_check(struct sched *sched, const struct pod_info *info, int node,
                        unsigned skipped);
/* Drops the nodes that fail a filter, leaving nominated pods aside. For many nodes, that costs far
 * less than sched_check of each. */
void sched_keep_passing(struct sched *sched, const struct pod_info *info, struct nodes *nodes,
                        unsigned skipped);
/* What the filter holds against the node, as a clause that does not name it, so that nodes can be
 * grouped by it: "cordoned", "not enough cpu", "volume pv-3 of claim data-0 is out of reach". */
void sched_why(struct sched *sched, const struct pod_info *info, int node, enum filter filter,
               struct buffer *out);
/* Scores feasible nodes against each other. `totals`, and `parts` unless NULL, get one entry for
 * each, weighted as in the scheduler's log. */
void sched_score(struct sched *sched, const struct pod_info *info, struct nodes nodes,
                 int64_t *totals, int64_t (*parts)[SCORE_COUNT]);
/* The part of that which the pod itself asks for: its affinities, its spread, and the soft taints
 * that it does not tolerate. They have their default weights, whatever the scheduler. */
void sched_score_preferences(struct sched *sched, const struct pod_info *info, struct nodes nodes,
                             int64_t *totals);
/* How many feasible nodes the scheduler looks for before it stops to score them. */
size_t sched_sample_size(const struct sched *sched, const struct pod_info *info);
/* One node that the scheduler might pick, or NO_NODE. It samples as the scheduler does, from where
 * the last search stopped, and of tied nodes takes the first by name. */
int sched_pick(struct sched *sched, const struct pod_info *info);

struct preemption {
    int node;                 /* NO_NODE if preempting would not help, or is not allowed */
    struct pod_infos victims; /* valid until the next sched_preempt */
    size_t budgets_broken;
};

/* Whom the scheduler would preempt for a pod that fits nowhere. Changes nothing. */
struct preemption sched_preempt(struct sched *sched, const struct pod_info *info);

/* For placing a large part of a large cluster: sched_pick stops at `sample` feasible nodes, and
 * sched_preempt at `candidates`, going on from where it last stopped. Whether they find a node is
 * unchanged; which one they find is no longer the scheduler's best. */
void sched_limit_search(struct sched *sched, size_t sample, int candidates);

/* Topology spread */

/* The values that nodes have for one label. */
struct topology {
    const char *key;
    const int *domain_of; /* by node; -1 where the label is missing */
    struct VEC(const char *) names;
    const uint64_t *nodes; /* a bitset of those that have the label */
};

NEVER_NULL const struct topology *sched_topology(struct sched *sched, const char *key);

enum spread_origin {
    SPREAD_DECLARED,
    SPREAD_CONFIGURED, /* a scheduler profile's defaultConstraints */
    SPREAD_BUILT_IN,   /* hostname 3 and zone 5 */
    SPREAD_ASSUMED,    /* respread.assumedConstraints, of which the scheduler knows nothing */
};

/* A constraint as it bears on some pods: which pods it counts, on which nodes. Pods whose
 * constraints come to the same thing share one. */
struct spread {
    const char *namespace;
    struct spread_constraint constraint; /* with its selector complete */
    enum spread_origin origin;
    const struct topology *topology;
    struct selection *selection;
    struct eligibility *eligibility;
};
struct spreads VEC(struct spread *);

/* The constraints that the scheduler applies to the pod: its own, or else the defaults. */
const struct spreads *sched_spreads(struct sched *sched, const struct pod_info *info);
/* The given constraints, with the selector that default ones would get. */
struct spreads sched_assumed_spreads(struct sched *sched, const struct pod_info *info,
                                     struct spread_constraints constraints);

struct census {
    const int *counts;       /* by domain */
    struct nodes occupied;   /* the domains whose count is not 0 */
    const uint64_t *nodes;   /* a bitset of the eligible nodes */
    const uint64_t *domains; /* a bitset of the domains that have one */
    int domain_count;
    int minimum; /* the scheduler's: 0 while there are fewer domains than minDomains */
    int maximum;
};

/* The counts per domain, valid until the view changes or another census is taken. */
NEVER_NULL const struct census *sched_census(struct sched *sched, const struct spread *spread);
/* Whether the constraint counts this pod. */
bool sched_spread_counts(const struct spread *spread, const struct pod_info *info);
/* Appends the live pods that a selector matches in a namespace to `out`, which grows on the heap.
 */
void sched_select(struct sched *sched, const char *namespace, const struct selector *selector,
                  struct pod_infos *out);

#endif
