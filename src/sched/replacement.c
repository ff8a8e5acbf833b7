/* The pod that an owner would create in place of another.
 *
 * It starts from the running pod, because only that shows what admission adds: sidecars, default
 * requests, tolerations. The owner's template is laid over it, and what that omits is kept. */
#include <stdlib.h>

#include "admission.h"

/* Whether the pod was made from the template as it is now, so that what differs is admission's
 * doing, or a resize. A Deployment never edits a ReplicaSet's template. */
static bool template_is_unchanged(const struct pod_info *info)
{
    const struct owner *owner = info->shape->owner;
    if (owner->meta.kind == KIND_STATEFUL_SET)
        return !text_empty(owner->update_revision) &&
               text_eq(labels_get(info->pod->meta.labels, "controller-revision-hash"),
                       owner->update_revision);
    return owner->meta.kind == KIND_JOB || text_eq(info->workload->kind, "Deployment");
}

static const struct container *find_container(struct containers containers, const char *name)
{
    EACH (container, containers)
        if (text_eq(container->name, name))
            return container;
    return NULL;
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
           modelled->scheduling_gates.count == admitted->scheduling_gates.count &&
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
        overlay_lists(pool, &spec, &template);
        overlay_placement(pool, &spec, &template);
        /* A DaemonSet's pod has the affinity that ties it to its node. */
        if (template.node_affinity && owner->meta.kind != KIND_DAEMON_SET)
            spec.node_affinity = template.node_affinity;
    }
    /* Once more, for the containers that webhooks add. */
    admission_fill_from_ranges(sched, pod.meta.namespace, &spec);
    admission_prioritize(sched, &spec);
    const struct pod_spec *admitted = old->shape->admitted;
    if (admitted)
        take_admitted(&spec, admitted);
    if (admitted && owner->meta.kind != KIND_DAEMON_SET)
        spec.node_affinity = admitted->node_affinity;
    pod.spec = pool_intern(pool, &spec, sizeof spec);
    return pod;
}

struct pod_info *sched_replacement(struct sched *sched, const struct pod_info *old)
{
    void **slot = map_slot(&sched->replacements, MAP_KEY(old));
    struct pod_info *known = *slot;
    if (known && known->presence == PRESENCE_ABSENT)
        return known;

    struct shape *shape = old->shape;
    const struct pod_spec *admitted = map_get(&sched->admitted, MAP_KEY(shape->owner));
    if (!shape->next_generation || shape->admitted != admitted) {
        shape->admitted = admitted;
        struct pod next = next_generation(sched, old);
        shape->next_generation = arena_copy(&sched->arena, &next, sizeof next);
    }
    struct pod *pod =
        admission_newborn(sched, shape->next_generation, shape->next_generation->spec);
    pod->meta.name = old->pod->meta.name;
    pod->has_extended_claim = old->pod->has_extended_claim;
    pod->meta.annotations = old->pod->meta.annotations;
    return *slot = pod_info_add(sched, pod, (struct lineage){shape->owner, old->workload});
}
