/* The pod that an owner would create in place of another.
 *
 * It starts from the running pod, because only that shows what admission adds: sidecars, default
 * requests, tolerations. The owner's template is laid over it, and what that omits is kept, but for
 * a toleration that the template may have lost and a resize that the kubelet has refused. */
#include <stdlib.h>

#include "admission.h"

/* Whether the pod was made from the template as it is now, so that what differs is admission's
 * doing, or a resize. */
static bool template_is_unchanged(const struct pod_info *info)
{
    return info->workload->traits->fixed_template ||
           owner_revision_of(info->shape->owner, info->pod) == REVISION_CURRENT;
}

static const struct container *find_container(struct containers containers, const char *name)
{
    EACH (container, containers)
        if (text_eq(container->name, name))
            return container;
    return NULL;
}

/* With the requests that the kubelet has applied; where it does not say, the template's will do. A
 * container whose requests differ loses its limits, since those were most likely raised as well. */
static struct containers as_applied(struct pool *pool, struct containers containers,
                                    struct container_statuses statuses, struct containers template)
{
    struct VEC(struct container) all = {0};
    EACH (asked, containers) {
        struct container container = *asked;
        if (find_container(template, asked->name))
            container.requests = (struct amounts){0};
        EACH (status, statuses) {
            struct amounts applied = status->has_resources ? status->requests : status->allocated;
            if (text_eq(status->name, asked->name) && (status->has_resources || applied.count))
                container.requests = applied;
        }
        if (container.requests.items != asked->requests.items)
            container.limits = (struct amounts){0};
        VEC_PUSH(NULL, &all, container);
    }
    INTERN_LIST(pool, containers, all);
    return containers;
}

static const struct pod_spec *spec_before_resize(struct pool *pool, const struct pod *pod,
                                                 const struct owner *owner)
{
    static const struct pod_spec none;
    const struct pod_spec *template = owner && owner->template_spec ? owner->template_spec : &none;
    struct pod_spec spec;
    memcpy(&spec, pod->spec, sizeof spec);
    spec.containers = as_applied(pool, spec.containers, pod->containers, template->containers);
    spec.init_containers =
        as_applied(pool, spec.init_containers, pod->init_containers, template->init_containers);
    if (spec.requests.count && pod->resources)
        spec.requests = pod->resources->requests;
    else if (template->requests.count)
        spec.requests = template->requests;
    return pool_intern(pool, &spec, sizeof spec);
}

/* Under an unchanged template there is no telling a resize, which the replacement loses, from a
 * webhook, which it meets again. The larger request is then the safe one to find room for. */
static struct containers overlay_containers(struct pool *pool, struct containers running,
                                            struct containers template, bool unchanged)
{
    struct VEC(struct container) all = {0};
    EACH (old, running) {
        const struct container *wanted = find_container(template, old->name);
        struct container container = *old;
        if (wanted) {
            container.requests = amounts_overlay(pool, old->requests, wanted->requests, unchanged);
            container.limits = amounts_overlay(pool, old->limits, wanted->limits, unchanged);
        }
        if (wanted && !unchanged) {
            container.image = text_empty(wanted->image) ? old->image : wanted->image;
            container.restart_actions = wanted->restart_actions;
            container.ports = wanted->ports.count ? wanted->ports : old->ports;
            container.restart_policy =
                text_empty(wanted->restart_policy) ? old->restart_policy : wanted->restart_policy;
        }
        VEC_PUSH(NULL, &all, container);
    }
    EACH (wanted, template)
        if (!find_container(running, wanted->name))
            VEC_PUSH(NULL, &all, *wanted);
    INTERN_LIST(pool, running, all);
    return running;
}

/* Puts the elements of a template's list first, then those of the pod's for which `same` is false
 * of every one of them. `same` compares `ours` with `theirs`. */
#define OVERLAY_LIST(pool, type, list, template, same)                                             \
    do {                                                                                           \
        struct VEC(type) all = {0};                                                                \
        EACH (theirs, template)                                                                    \
            VEC_PUSH(NULL, &all, *theirs);                                                         \
        EACH (ours, list) {                                                                        \
            bool replaced = false;                                                                 \
            EACH (theirs, template)                                                                \
                replaced |= (same);                                                                \
            if (!replaced)                                                                         \
                VEC_PUSH(NULL, &all, *ours);                                                       \
        }                                                                                          \
        INTERN_LIST(pool, list, all);                                                              \
    } while (0)

/* Kubernetes itself gives pods tolerations of nodes' conditions, and of the extended resources that
 * they request. A DaemonSet gives its own pods one of a cordon. */
static bool is_added_by_kubernetes(const struct toleration *toleration, const struct pod_spec *spec,
                                   const struct owner *owner)
{
    if (text_eq(toleration->key, TAINT_UNSCHEDULABLE))
        return owner_kind(owner)->role == ROLE_AGENT;
    return text_starts(toleration->key, "node.kubernetes.io/") ||
           (strchr(toleration->key, '/') &&
            pod_request(&(struct pod){.spec = spec}, toleration->key, REQUEST_PLAIN) > 0);
}

/* Any other that the template lacks may have been taken out of it, and nothing shows that a webhook
 * added it. A replacement that counted on it could stay Pending. */
static struct tolerations lasting_tolerations(struct pool *pool, const struct pod_spec *spec,
                                              const struct owner *owner)
{
    struct VEC(struct toleration) kept = {0};
    struct tolerations tolerations;
    EACH (toleration, spec->tolerations)
        if (is_added_by_kubernetes(toleration, spec, owner))
            VEC_PUSH(NULL, &kept, *toleration);
    INTERN_LIST(pool, tolerations, kept);
    return tolerations;
}

static void overlay_lists(struct pool *pool, struct pod_spec *spec, const struct pod_spec *template)
{
    OVERLAY_LIST(pool, struct toleration, spec->tolerations, template->tolerations,
                 text_eq(ours->key, theirs->key) && ours->effect == theirs->effect);
    OVERLAY_LIST(pool, struct spread_constraint, spec->spread, template->spread,
                 text_eq(ours->topology_key, theirs->topology_key));
    OVERLAY_LIST(pool, struct pod_volume, spec->volumes, template->volumes,
                 text_eq(ours->name, theirs->name));
}

static void overlay_placement(struct pool *pool, struct pod_spec *spec,
                              const struct pod_spec *template)
{
    spec->node_selector = labels_merge(pool, spec->node_selector, template->node_selector);
    if (template->preferred_nodes.count)
        spec->preferred_nodes = template->preferred_nodes;
    if (template->affinity.count)
        spec->affinity = template->affinity;
    if (template->anti_affinity.count)
        spec->anti_affinity = template->anti_affinity;
    if (template->preferred_affinity.count)
        spec->preferred_affinity = template->preferred_affinity;
    if (template->preferred_anti_affinity.count)
        spec->preferred_anti_affinity = template->preferred_anti_affinity;
    if (template->resource_claims.count)
        spec->resource_claims = template->resource_claims;
    spec->has_workload_ref |= template->has_workload_ref;
    spec->has_scheduling_group |= template->has_scheduling_group;
    if (!text_empty(template->scheduler_name))
        spec->scheduler_name = template->scheduler_name;
    if (!text_empty(template->runtime_class))
        spec->runtime_class = template->runtime_class;
    if (!text_empty(template->priority_class))
        spec->priority_class = template->priority_class;
}

void sched_learn_admission(struct sched *sched, const struct owner *owner,
                           const struct pod_spec *admitted)
{
    *map_slot(&sched->admitted, MAP_KEY(owner)) = (void *)admitted;
}

/* Volumes and selectors stay, since they can differ from one of an owner's pods to the next. */
static void take_admitted(struct pod_spec *spec, const struct pod_spec *admitted)
{
    spec->containers = admitted->containers;
    spec->init_containers = admitted->init_containers;
    spec->requests = admitted->requests;
    spec->limits = admitted->limits;
    spec->overhead = admitted->overhead;
    spec->tolerations = admitted->tolerations;
    spec->node_selector = admitted->node_selector;
    spec->scheduler_name = admitted->scheduler_name;
    spec->scheduling_gates = admitted->scheduling_gates;
    spec->priority = admitted->priority;
}

bool sched_admitted_as_modelled(const struct pod_info *replacement, const struct pod_spec *admitted)
{
    const struct pod_spec *modelled = replacement->pod->spec;
    return modelled->containers.items == admitted->containers.items &&
           modelled->init_containers.items == admitted->init_containers.items &&
           modelled->requests.items == admitted->requests.items &&
           modelled->overhead.items == admitted->overhead.items &&
           modelled->tolerations.items == admitted->tolerations.items &&
           modelled->node_selector.items == admitted->node_selector.items &&
           modelled->node_affinity == admitted->node_affinity &&
           modelled->scheduler_name == admitted->scheduler_name &&
           pod_foreign_gate(modelled) == pod_foreign_gate(admitted) &&
           modelled->priority == admitted->priority;
}

static struct labels labels_before_binding(struct pool *pool, struct labels labels)
{
    struct VEC(struct label) own = {0};
    EACH (label, labels)
        if (!label_is_set_by_binding(label->key))
            VEC_PUSH(NULL, &own, *label);
    INTERN_LIST(pool, labels, own);
    return labels;
}

static struct pod next_generation(struct sched *sched, const struct pod_info *old)
{
    struct pool *pool = sched->pool;
    const struct owner *owner = old->shape->owner;
    struct pod pod = {.meta = old->pod->meta, .spec = old->pod->spec};
    if (pod_resize_is_infeasible(old->pod))
        pod.spec = spec_before_resize(pool, old->pod, owner);
    if (sched->release.has[TRAIT_TOPOLOGY_LABELS])
        pod.meta.labels = labels_before_binding(pool, pod.meta.labels);
    if (!owner || !owner->template_spec)
        return pod;

    pod.meta.labels = labels_merge(pool, pod.meta.labels, owner->template_labels);
    pod.node_name = owner->template_node_name;
    bool unchanged = template_is_unchanged(old);
    struct pod_spec template = admission_default(sched, owner->template_spec, pod.meta.labels),
                    spec;
    admission_fill_from_ranges(sched, pod.meta.namespace, &template);
    memcpy(&spec, pod.spec, sizeof spec);
    spec.containers = overlay_containers(pool, spec.containers, template.containers, unchanged);
    spec.init_containers =
        overlay_containers(pool, spec.init_containers, template.init_containers, unchanged);
    spec.requests = amounts_overlay(pool, spec.requests, template.requests, unchanged);
    spec.scheduling_gates = template.scheduling_gates;
    if (!unchanged) {
        spec.tolerations = lasting_tolerations(pool, &spec, owner);
        overlay_lists(pool, &spec, &template);
        overlay_placement(pool, &spec, &template);
        /* A DaemonSet's pod has the affinity that ties it to its node. */
        if (template.node_affinity && owner_kind(owner)->role != ROLE_AGENT)
            spec.node_affinity = template.node_affinity;
    }
    /* Once more, for the containers that webhooks add. */
    admission_fill_from_ranges(sched, pod.meta.namespace, &spec);
    admission_prioritize(sched, &spec);
    const struct pod_spec *admitted = old->shape->admitted;
    if (admitted)
        take_admitted(&spec, admitted);
    if (admitted && owner_kind(owner)->role != ROLE_AGENT)
        spec.node_affinity = admitted->node_affinity;
    pod.spec = pool_intern(pool, &spec, sizeof spec);
    return pod;
}

/* Pods of one shape have the same next generation, unless the kubelet has refused one's resize. */
static const struct pod *next_generation_of(struct sched *sched, const struct pod_info *old)
{
    struct shape *shape = old->shape;
    const struct pod_spec *admitted = map_get(&sched->admitted, MAP_KEY(shape->owner));
    if (shape->admitted != admitted)
        shape->next_generation = NULL;
    shape->admitted = admitted;
    bool shared = !pod_resize_is_infeasible(old->pod);
    if (shared && shape->next_generation)
        return shape->next_generation;
    struct pod made = next_generation(sched, old),
               *next = arena_copy(&sched->arena, &made, sizeof made);
    if (shared)
        shape->next_generation = next;
    return next;
}

struct pod_info *sched_replacement(struct sched *sched, const struct pod_info *old)
{
    void **slot = map_slot(&sched->replacements, MAP_KEY(old));
    struct pod_info *known = *slot;
    if (known && known->presence == PRESENCE_ABSENT)
        return known;

    const struct pod *next = next_generation_of(sched, old);
    struct pod *pod = admission_newborn(sched, next, next->spec);
    pod->meta.name = old->pod->meta.name;
    pod->has_extended_claim = old->pod->has_extended_claim;
    pod->meta.annotations = old->pod->meta.annotations;
    return *slot = pod_info_add(sched, pod, (struct lineage){old->shape->owner, old->workload});
}
