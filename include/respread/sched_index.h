/* The counts that the scheduling core keeps current, for strategies and the planner to read. All of
 * it belongs to the sched, and changes with every sched_set. */
#ifndef RESPREAD_SCHED_INDEX_H
#define RESPREAD_SCHED_INDEX_H

#include "respread/sched.h"

/* One resource, by node: millicores for cpu, whole units for the rest. */
struct resource {
    const char *name;
    int64_t *allocatable;
    int64_t *requested;
    int64_t *live;          /* the part of `requested` that is not terminating */
    bool from_device_class; /* some pod got it so, and not from its node's allocatable */
};

struct need {
    struct resource *resource;
    int64_t amount; /* above 0 */
};

/* What a pod holds on its node. Its slot is a need of one "pods". */
struct demand {
    struct VEC(struct need) needs;
    int64_t score_cpu_milli; /* with the defaults that scoring uses */
    int64_t score_memory_bytes;
};

NEVER_NULL struct resource *sched_resource(struct sched *sched, const char *name);
int64_t demand_of(const struct demand *demand, const struct resource *resource);

/* Some set of pods, counted by node. */
struct tally_entry {
    int node;
    int live;
    int terminating;
};
struct tally VEC(struct tally_entry);

enum term_kind {
    TERM_AFFINITY,
    TERM_ANTI_AFFINITY,
    TERM_PREFERRED,
    TERM_PREFERRED_ANTI
};

/* A pod affinity term, once for all the pods of one workload that bear it. */
struct term {
    enum term_kind kind;
    const struct pod_term *written;
    const struct topology *topology;
    bool matches_bearers;
    struct selection *selection;
    struct tally bearers;
};
struct terms VEC(struct term *);

/* The terms that the pod bears. */
const struct terms *sched_terms(const struct pod_info *info);
/* Appends the terms, of any pod, that match this one to `out`, which grows on the heap. */
void sched_terms_matching(const struct pod_info *info, struct terms *out);

/* The pods that a selection matches. */
NEVER_NULL const struct tally *sched_tally(struct sched *sched, struct selection *selection);
/* Appends the live ones to `out`, which grows on the heap. */
void sched_selected(const struct selection *selection, struct pod_infos *out);
/* The same of those on the nodes of a bitset. */
void sched_selected_on(const struct sched *sched, const struct selection *selection,
                       const uint64_t *nodes, struct pod_infos *out);

/* The constraints made so far that count them. */
const struct spreads *sched_spreads_counting(const struct selection *selection);
/* Grows when any of them changes. */
uint64_t sched_selection_version(const struct selection *selection);

/* Whether a constraint or a term has had it counted, as opposed to a budget or a Service. */
bool sched_selection_is_counted(const struct selection *selection);

struct selections VEC(struct selection *);
/* The selections made so far that match the pod. */
const struct selections *sched_selections(const struct pod_info *info);

/* A bitset of the nodes that the pod's nodeSelector and required affinity allow. */
NEVER_NULL const uint64_t *sched_affine_nodes(struct sched *sched, const struct pod_spec *spec);
/* A bitset of the nodes whose NoSchedule and NoExecute taints the pod tolerates. */
NEVER_NULL const uint64_t *sched_tolerated_nodes(struct sched *sched, const struct pod_spec *spec);
/* Adds the weights of the terms that each node matches to `sums`. */
void sched_add_preferences(struct sched *sched, struct preferred_node_terms terms,
                           struct nodes nodes, int64_t *sums);

/* With the label of its name, which a snapshot may lack. */
struct labels sched_namespace_labels(struct sched *sched, const char *namespace);

/* Every pod that names the claim, absent ones too. */
const struct pod_infos *sched_claim_users(const struct sched *sched, const char *namespace,
                                          const char *claim);
/* Whether other pods' volumes can decide where this one fits: it attaches a volume under a limit,
 * or has yet to bind one. */
bool sched_volumes_compete(struct sched *sched, const struct pod_info *info);

/* Whether two pods' volumes allow the same nodes, as those of one StatefulSet in one zone do. */
bool sched_volumes_alike(struct sched *sched, const struct pod_info *a, const struct pod_info *b);

/* The scheduler's groups of nodes, by region and zone: one number for each node, from 0. */
const int *sched_zones(const struct sched *sched);
/* Every node, in the order in which the scheduler walks them. */
struct nodes sched_order(const struct sched *sched);
/* Whether the pod's constraints or terms count the other. */
bool sched_heeds(struct sched *sched, const struct pod_info *info, const struct pod_info *other);

#endif
