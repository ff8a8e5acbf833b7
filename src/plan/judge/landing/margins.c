#include "margins.h"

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
    int64_t most = free_on(cpu, roomiest);
    for (size_t i = 0;
         !prediction->contested && !prediction->nominated && i < trial->feasible.count; i++) {
        int node = trial->feasible.items[i];
        roomiest = free_on(cpu, node) > most ? node : roomiest;
        most = MAX(most, free_on(cpu, node));
    }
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

static void measure_points(const struct trial *trial)
{
    struct sched *sched = trial->view->sched;
    struct prediction *prediction = trial->prediction;
    const struct resource *cpu = sched_resource(sched, "cpu"),
                          *memory = sched_resource(sched, "memory");
    struct nodes scored =
        prediction->nominated ? (struct nodes){&prediction->node, 1} : trial->feasible;
    int64_t least_cpu = INT64_MAX, least_memory = INT64_MAX;
    EACH (node, scored) {
        least_cpu = MIN(least_cpu, cpu->allocatable[*node]);
        least_memory = MIN(least_memory, memory->allocatable[*node]);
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

void margins_measure(const struct trial *trial)
{
    struct prediction *prediction = trial->prediction;
    const struct pod_spec *spec = trial->replacement->pod->spec;
    prediction->depends_on_load = trial->goal->depends_on_load;
    prediction->has_ports = pod_has_host_port(spec);
    prediction->has_volumes = sched_volumes_compete(trial->view->sched, trial->replacement);
    measure_room(trial);
    measure_points(trial);
}

double margins_spare(const struct view *view, const struct attempt *attempt, const char *name)
{
    const struct resource *resource = sched_resource(view->sched, name);
    double spare = -(double)demand_of(attempt->replacement->demand, resource);
    EACH_BIT (node, attempt->prediction.good, (size_t)view->nodes->count)
        spare += (double)free_on(resource, node);
    return spare;
}
