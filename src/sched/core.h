/* The inside of a sched, shared by the files of the scheduling core. */
#ifndef SCHED_CORE_H
#define SCHED_CORE_H

#include "releases.h"
#include "respread/bitset.h"
#include "respread/map.h"
#include "respread/sched_index.h"

/* The pods of one namespace that have the same labels. Selectors are matched against these. */
struct group {
    struct namespace_info *ns;
    struct labels labels;
    struct pod_infos pods;
    int64_t ready;
    struct selections selections;
    const struct budgets *budgets; /* NULL until asked for */
};
struct groups VEC(struct group *);

/* A namespace. */
struct namespace_info {
    const char *name;
    struct labels labels;
    struct groups groups;
    struct selections selections;          /* of this namespace alone */
    struct VEC(const char *) indexed_keys; /* the label keys by which its groups can be found */
    bool budgets_selected;
    bool services_selected;
};

/* A selector over some namespaces, and the groups that it matches. */
struct selection {
    const struct selector *selector;
    struct texts namespaces; /* both are unset for a selection that belongs to one namespace */
    const struct selector *namespace_selector;
    struct groups groups;
    bool tallied;
    struct tally tally;
    uint64_t version;

    /* Those who select so */
    struct terms terms;
    struct spreads spreads;
    struct budgets budgets;
    bool of_service;
};

struct shape {
    struct group *group;
    const struct pod_spec *spec;
    const struct owner *owner;
    const struct scheduler_profile *profile; /* the default one, if `foreign` */
    bool foreign;
    struct terms terms;
    struct VEC(struct port) host_ports;
    const struct spreads *spreads;     /* NULL until asked for */
    const struct pod *next_generation; /* likewise: the labels and spec of a replacement */
    const struct pod_spec *admitted;   /* what that heeds of a preflight, or NULL */
};

/* A free volume that the scheduler would bind for a pod placed in this view. */
struct binding {
    const struct claim *claim;
    const struct volume *volume;
    struct binding *next;
};

struct node_info {
    const struct node *node;
    struct pod_infos pods;
    int64_t priority_floor;     /* none of its pods has a lower priority */
    int port_count;             /* of its pods */
    int volume_count;           /* of its pods, and its VolumeAttachments */
    int64_t least_volume_limit; /* of any driver */
    const struct csi_node *csi;
    struct VEC(const struct attachment *) attachments;
};

/* Scratch space for numbers by domain, which is cheap to clear. */
struct sums {
    int *of;
    struct nodes touched;
};

/* Where the scheduler's next search for a node, and for a victim, begins. */
struct position {
    size_t next_start; /* in the order of the nodes */
    int next_candidate;
};

struct change {
    struct pod_info *info;
    struct pod_info was;
};

struct sched {
    struct arena arena;
    struct store *store;
    struct pool *pool;
    const struct scheduler_config *config;
    struct release_model release;

    int node_count;
    struct node_info *node_infos;
    struct nodes order;
    int *zones;
    struct position position;
    size_t most_sampled; /* these two are 0 but for sched_limit_search */
    int most_candidates;
    uint64_t *all_nodes;
    uint64_t *cordoned;
    uint64_t *unreachable;
    int unreachable_count;
    uint64_t unreachable_version;
    bool any_cordoned;
    bool any_soft_taint;
    const uint64_t *steered; /* these two are sched_steer's */
    const char *installation;
    bool any_volume_limit;
    bool any_driver_required;
    bool any_resize_of_several; /* some pod with several containers is being resized */

    struct node_facts *node_facts; /* these two are NULL until asked for */
    struct results_cache *results;

    struct resource *cpu;
    struct resource *memory;
    int64_t *score_cpu_milli; /* by node */
    int64_t *score_memory_bytes;

    struct pod_infos pods;
    struct pod_infos nominated;
    int64_t lowest_priority;
    struct workloads workloads;
    struct VEC(struct namespace_info *) namespaces;
    struct selections wide_selections; /* those over several namespaces */

    /* Each by the key that the function which fills it shows */
    struct map node_names, resources, demands, topologies, namespace_names, groups, label_index;
    struct map selections, shapes, terms, workload_names, controllers, claim_users;
    struct map node_sets, eligibilities, spreads, replacements, new_claims, volume_takers, images;
    struct map volume_reaches, admitted, device_users;
    bool images_indexed;
    bool volumes_indexed;
    struct VEC(const struct volume *) unbound_volumes;

    uint64_t store_version;
    uint64_t owners_version; /* grows with each change to an owner that it takes in */
    size_t most_bytes;       /* of the arena, before a new sched is better; 0 at first */
    struct pod_infos simulated;
    struct pod_infos assumed;

    struct VEC(struct change) journal;
    struct VEC(struct position) checkpoints; /* the position as each found it; on the heap */
    struct VEC(size_t) supposed; /* the changes in the journal that came of pod_info_suppose */

    /* Scratch, each as long as there are nodes */
    int *feasible;
    int *before_filter;
    int64_t *raw_scores;
    int64_t *pick_totals;
    double *spread_scores;
    struct sums sums;
    struct census_cache *censuses;
    struct pod_infos victims;
};

static inline struct labels labels_of(const struct sched *sched, int node)
{
    return sched->node_infos[node].node->meta.labels;
}

/* nodes.c */
void nodes_index(struct sched *sched);
int nodes_find(const struct sched *sched, const char *interned_name);
/* Drops the nodes that are not in the set. */
void nodes_keep(const struct sched *sched, struct nodes *nodes, const uint64_t *set);

/* node_results.c */
/* For a pod that is about to change or has just done so, while it is on its node. */
void results_note_change(struct sched *sched, const struct pod_info *info, int live);
void results_free(struct sched *sched);

/* engine.c */
/* Drops the nodes that fail a filter, leaving nominated pods aside. `skipped` is a mask. */
void engine_keep_passing(struct sched *sched, const struct pod_info *info, struct nodes *nodes,
                         unsigned skipped);

/* demand.c */
NEVER_NULL const struct demand *demand_for(struct sched *sched, const struct pod *pod);
/* How this release adds up the requests of a pod, for pod_request. */
unsigned demand_view(const struct sched *sched);

/* tally.c */
void tally_add(struct arena *arena, struct tally *tally, int node, enum presence presence,
               int count);
void sums_clear(struct sums *sums);
/* Only amounts of one sign may be added between two clears. */
void sums_add(struct sums *sums, int domain, int amount);
/* Adds every pod of the tally, terminating ones too, to its node's domain. */
void sums_add_tally(struct sums *sums, const struct tally *tally, const struct topology *topology);

/* selection.c */
NEVER_NULL struct namespace_info *namespace_info_for(struct sched *sched, const char *namespace);
NEVER_NULL struct group *group_for(struct sched *sched, const struct meta *meta);
NEVER_NULL struct selection *selection_in(struct sched *sched, struct namespace_info *ns,
                                          const struct selector *selector);
/* What a term of a pod in `ns` covers. `incoming` is for the pod being scheduled. */
NEVER_NULL struct selection *selection_of_term(struct sched *sched, struct namespace_info *ns,
                                               const struct pod_term *term, bool incoming);
/* The namespace's budgets will be read again. */
void selection_forget_budgets(struct sched *sched, const char *namespace);
bool selection_has(const struct selection *selection, const struct group *group);
/* What the Services that select the group have in common with it, or NULL. */
const struct selector *group_service_selector(struct sched *sched, struct group *group);

/* workloads.c */
struct lineage {
    const struct owner *owner; /* may be NULL */
    struct workload *workload;
};
struct lineage lineage_of(struct sched *sched, const struct pod *pod);
NEVER_NULL struct workload *workload_of_owner(struct sched *sched, const struct owner *owner);
void workloads_count(struct sched *sched);
/* Those whose pods the owner, as it is or was, may control; either may be NULL. */
struct owned {
    struct workload *directly;
    struct workload *through_revision;
};
struct owned workloads_owned_by(const struct sched *sched, const struct owner *owner);
/* Counts one workload again, after a change to its pods or, if `owners_too`, its owners. */
void workload_recount(struct sched *sched, struct workload *workload, bool owners_too);

/* pod_info.c */
/* A new absent pod. */
NEVER_NULL struct pod_info *pod_info_add(struct sched *sched, const struct pod *pod,
                                         struct lineage lineage);
/* sched_set, under a checkpoint, for what the scheduler only supposes of the one node that it is
 * checking: that a nominee has come, or a victim has gone. Once for each pod. */
void pod_info_suppose(struct sched *sched, struct pod_info *info, int node, enum presence presence);
void pod_infos_index(struct sched *sched);
/* Drops the simulated pods, and puts the others back as the store had them. */
void pod_infos_restore(struct sched *sched);
/* One of the store's pods comes or goes, while none is simulated. */
NEVER_NULL struct pod_info *pod_info_insert(struct sched *sched, const struct pod *pod);
void pod_info_remove(struct sched *sched, struct pod_info *info);

/* listings.c: the lists that a pod is in, all in the store's order with simulated pods last. */
/* For a pod that comes after all others. */
void listings_append(struct sched *sched, struct pod_info *info);
void listings_insert(struct sched *sched, struct pod_info *info);
void listings_remove(struct sched *sched, struct pod_info *info);

#endif
