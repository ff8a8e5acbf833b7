#include "stakes.h"

static int64_t free_on(const struct resource *resource, int node)
{
    return resource->allocatable[node] - resource->requested[node];
}

/* Where scores matter, no node may drop out, since they are relative. Otherwise one must be left.
 */
static void measure_room(const struct trial *trial)
{
    struct prediction *prediction = trial->prediction;

    const struct resource *cpu = sched_resource(trial->view->sched, "cpu");
    int roomiest = prediction->node;
    if (!prediction->contested)
        EACH (node, trial->feasible)
            roomiest = free_on(cpu, *node) > free_on(cpu, roomiest) ? *node : roomiest;
    prediction->rooms.count = 0;
    EACH (need, trial->replacement->demand->needs) {
        int64_t least = INT64_MAX;
        if (prediction->contested || prediction->behind)
            EACH (node, trial->feasible)
                least = MIN(least, free_on(need->resource, *node));
        int64_t free = prediction->contested ? least : free_on(need->resource, roomiest);
        VEC_PUSH(trial->arena, &prediction->rooms,
                 (struct resource_room){need->resource->name, need->amount, free - need->amount,
                                        least - need->amount, .taken = 0});
    }
}

static void measure_nodes(const struct trial *trial)
{
    struct sched *sched = trial->view->sched;
    struct prediction *prediction = trial->prediction;
    const struct resource *cpu = sched_resource(sched, "cpu"),
                          *memory = sched_resource(sched, "memory"),
                          *pods = sched_resource(sched, "pods");
    int64_t least_cpu = INT64_MAX, least_memory = INT64_MAX;
    prediction->spare_cpu_milli = -(double)demand_of(trial->replacement->demand, cpu);
    prediction->spare_memory_bytes = -(double)demand_of(trial->replacement->demand, memory);
    prediction->spare_pods = -1;
    EACH (node, trial->feasible) {
        least_cpu = MIN(least_cpu, cpu->allocatable[*node]);
        least_memory = MIN(least_memory, memory->allocatable[*node]);
        if (!bitset_has(prediction->good, *node))
            continue;
        prediction->spare_cpu_milli += (double)free_on(cpu, *node);
        prediction->spare_memory_bytes += (double)free_on(memory, *node);
        prediction->spare_pods += (double)free_on(pods, *node);
    }
    /* A whole node's worth of requests is 100 points of fit, and 50 of balance. */
    const struct scheduler_profile *profile = sched_profile(trial->replacement);
    int64_t fit = profile->weights[SCORE_RESOURCES], balance = profile->weights[SCORE_BALANCE];
    double points =
        (double)(100 * fit * (profile->fit_strategy == FIT_CAPACITY_RATIO ? 10 : 1) + 50 * balance);
    prediction->points_per_cpu = points / (double)MAX(1, least_cpu);
    prediction->points_per_byte = points / (double)MAX(1, least_memory);
    prediction->rounding_points = fit + balance;
}

static bool has_host_port(struct containers containers)
{
    EACH (container, containers)
        EACH (port, container->ports)
            if (port->host_port > 0)
                return true;
    return false;
}

bool pod_has_host_port(const struct pod_spec *spec)
{
    return has_host_port(spec->containers) || has_host_port(spec->init_containers);
}

void stakes_measure(const struct trial *trial)
{
    struct prediction *prediction = trial->prediction;
    const struct pod_spec *spec = trial->replacement->pod->spec;
    prediction->depends_on_load = trial->problem->depends_on_load;
    prediction->has_ports = pod_has_host_port(spec);
    prediction->has_volumes = sched_volumes_compete(trial->view->sched, trial->replacement);
    measure_room(trial);
    measure_nodes(trial);
}
