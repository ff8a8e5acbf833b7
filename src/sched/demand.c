/* Resources as resources over the nodes, and pods' requests in terms of them. */
#include "core.h"

/* A resource is made before the first pod that needs it is placed, so its sums start at zero. */
struct resource *sched_resource(struct sched *sched, const char *name)
{
    void **slot = map_slot_text(&sched->resources, name);
    if (*slot)
        return *slot;
    size_t count = (size_t)sched->node_count;
    struct resource *resource = ARENA_NEW(&sched->arena, struct resource);
    resource->name = pool_text(sched->pool, name);
    resource->allocatable = ARENA_ARRAY(&sched->arena, int64_t, count);
    resource->requested = ARENA_ARRAY(&sched->arena, int64_t, count);
    resource->live = ARENA_ARRAY(&sched->arena, int64_t, count);
    for (size_t i = 0; i < count; i++) {
        /* The API server fills an empty allocatable from the capacity. */
        const struct node *node = sched->node_infos[i].node;
        struct amounts amounts = node->allocatable.count ? node->allocatable : node->capacity;
        resource->allocatable[i] = resource_units(name, amounts_get(amounts, resource->name));
    }
    return *slot = resource;
}

int64_t demand_of(const struct demand *demand, const struct resource *resource)
{
    EACH (need, demand->needs)
        if (need->resource == resource)
            return need->amount;
    return 0;
}

unsigned demand_view(const struct sched *sched)
{
    return sched->release.has[TRAIT_CONTAINER_RESIZE] ? REQUEST_WITH_STATUS : REQUEST_PLAIN;
}

/* The pod-level requests that a pod holds, which in a resize are not those of its spec. */
static struct amounts held_requests(struct sched *sched, const struct pod *pod)
{
    struct amounts wanted = pod->spec->requests;
    if (!pod->resources || !sched->release.has[TRAIT_POD_LEVEL_RESIZE])
        return wanted;
    bool infeasible = pod_resize_is_infeasible(pod);
    struct amount *held = ARENA_ARRAY(&sched->arena, struct amount, wanted.count);
    for (size_t i = 0; i < wanted.count; i++) {
        const char *name = wanted.items[i].name;
        int64_t applied =
            MAX(amounts_get(pod->resources->requests, name), amounts_get(pod->allocated, name));
        held[i] = (struct amount){name, infeasible ? applied : MAX(applied, wanted.items[i].milli)};
    }
    return (struct amounts){held, wanted.count};
}

/* With one container, the largest sum and the sum of the largest are the same. */
static bool resizes_several(const struct pod *pod)
{
    return pod->spec->containers.count + pod->spec->init_containers.count > 1 &&
           (pod_request(pod, "cpu", REQUEST_WITH_STATUS) !=
                pod_request(pod, "cpu", REQUEST_PLAIN) ||
            pod_request(pod, "memory", REQUEST_WITH_STATUS) !=
                pod_request(pod, "memory", REQUEST_PLAIN));
}

static void add_needs(struct sched *sched, struct demand *demand, const struct pod *pod,
                      struct amounts named)
{
    EACH (amount, named) {
        struct resource *resource = sched_resource(sched, amount->name);
        if (demand_of(demand, resource))
            continue;
        int64_t units = pod_request_units(pod, amount->name, demand_view(sched));
        if (units > 0)
            VEC_PUSH(&sched->arena, &demand->needs, (struct need){resource, units});
    }
}

/* Without TRAIT_SIDECARS_LOAD a sidecar counts only while the pod starts. An init container then
 * gets the default request only if no sidecar before it names the resource either. */
static int64_t load_without_sidecars(const struct pod_spec *spec, const char *resource)
{
    struct pod_spec running = {.containers = spec->containers};
    struct pod_spec asking_nothing = {.containers = {&(struct container){0}, 1}};
    int64_t load = pod_request(&(struct pod){.spec = &running}, resource, REQUEST_WITH_DEFAULTS);
    int64_t fallback =
        pod_request(&(struct pod){.spec = &asking_nothing}, resource, REQUEST_WITH_DEFAULTS);
    int64_t sidecars = 0;
    bool sidecars_ask = false;
    EACH (container, spec->init_containers) {
        bool asks = sidecars_ask || amounts_find(container->requests, resource);
        int64_t starting = quantity_add(sidecars, amounts_get(container->requests, resource));
        load = MAX(load, asks ? starting : fallback);
        if (container_is_sidecar(container)) {
            sidecars = starting;
            sidecars_ask = asks;
        }
    }
    return quantity_add(load, amounts_get(spec->overhead, resource));
}

/* What a placed pod adds to its node in NodeResourcesFit's score. */
static int64_t scored_load(const struct sched *sched, const struct pod *pod, const char *resource)
{
    return resource_units(
        resource, sched->release.has[TRAIT_SIDECARS_LOAD]
                      ? pod_request(pod, resource, demand_view(sched) | REQUEST_WITH_DEFAULTS)
                      : load_without_sidecars(pod->spec, resource));
}

static const struct demand *add_up(struct sched *sched, const struct pod *pod)
{
    static const struct amount resizable[] = {{"cpu", 0}, {"memory", 0}};
    struct demand *demand = ARENA_NEW(&sched->arena, struct demand);
    VEC_PUSH(&sched->arena, &demand->needs, (struct need){sched_resource(sched, "pods"), 1});
    add_needs(sched, demand, pod, (struct amounts){resizable, COUNT_OF(resizable)});
    EACH (container, pod->spec->containers)
        add_needs(sched, demand, pod, container->requests);
    EACH (container, pod->spec->init_containers)
        add_needs(sched, demand, pod, container->requests);
    add_needs(sched, demand, pod, pod->spec->requests);
    add_needs(sched, demand, pod, pod->spec->overhead);
    demand->score_cpu_milli = scored_load(sched, pod, "cpu");
    demand->score_memory_bytes = scored_load(sched, pod, "memory");
    return demand;
}

const struct demand *demand_for(struct sched *sched, const struct pod *pod)
{
    const struct pod_spec *spec = pod->spec;
    void **slot =
        map_slot(&sched->demands,
                 MAP_KEY(spec->containers.items, spec->init_containers.items, spec->requests.items,
                         spec->overhead.items, pod->containers.items, pod->init_containers.items,
                         pod_resize_is_infeasible(pod) ? pod->spec : NULL, pod->resources,
                         pod->allocated.items));
    if (*slot)
        return *slot;
    struct pod_spec held_spec = *spec;
    struct pod held = *pod;
    held_spec.requests = held_requests(sched, pod);
    held.spec = &held_spec;
    sched->any_resize_of_several |=
        sched->release.has[TRAIT_RESIZE_OF_SUMS] && resizes_several(pod);
    return *slot = (void *)add_up(sched, &held);
}
