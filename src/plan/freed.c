#include "freed.h"

#include <stdlib.h>

#include "respread/quantity.h"

/* What the moves did to one node. */
struct traffic {
    int64_t arrivals;
    bool left;
    bool packed;
};

static void add_node(const struct view *view, int node, struct freed *freed)
{
    int64_t price = policy_hourly_micros(view->options->policies, sched_node(view->sched, node));
    freed->nodes++;
    freed->cpu_milli =
        quantity_add(freed->cpu_milli, sched_resource(view->sched, "cpu")->allocatable[node]);
    freed->memory_bytes =
        quantity_add(freed->memory_bytes, sched_resource(view->sched, "memory")->allocatable[node]);
    freed->hourly_micros += price == UNSET ? 0 : price;
    freed->unpriced += price == UNSET;
}

/* Whether all the pods that keep it came with a move. */
static bool was_filled(const struct view *view, int node, struct traffic traffic)
{
    if (traffic.left || !traffic.arrivals || node_kept_by(sched_node(view->sched, node)))
        return false;
    int64_t pods = 0;
    EACH_POINTER (pod, *sched_pods_on(view->sched, node))
        pods += pod_keeps_its_node(pod);
    return pods && pods <= traffic.arrivals;
}

/* By node, on the heap. */
static struct traffic *count_traffic(const struct view *view, struct moves moves)
{
    struct traffic *traffic = memory_alloc((size_t)view->nodes->count + 1, sizeof *traffic);
    EACH_POINTER (move, moves) {
        int from = sched_node_index(view->sched, move->from),
            to = move->landed_on ? sched_node_index(view->sched, move->landed_on) : NO_NODE;
        if (from != NO_NODE) {
            traffic[from].left = true;
            traffic[from].packed |= move->violation->strategy == STRATEGY_HIGH_UTILIZATION;
        }
        if (to != NO_NODE)
            traffic[to].arrivals++;
    }
    return traffic;
}

struct freed freed_count(const struct view *view, struct moves moves, struct arena *arena)
{
    struct freed freed = {0}, filled = {0};
    struct traffic *traffic = count_traffic(view, moves);
    for (int node = 0; node < view->nodes->count; node++) {
        if (traffic[node].packed && node_is_empty(view->sched, node)) {
            add_node(view, node, &freed);
            VEC_PUSH(arena, &freed.names, view_node_name(view, node));
        } else if (was_filled(view, node, traffic[node])) {
            add_node(view, node, &filled);
        }
    }
    free(traffic);
    freed.nodes -= MIN(freed.nodes, filled.nodes);
    freed.cpu_milli -= MIN(freed.cpu_milli, filled.cpu_milli);
    freed.memory_bytes -= MIN(freed.memory_bytes, filled.memory_bytes);
    freed.hourly_micros -= MIN(freed.hourly_micros, filled.hourly_micros);
    return freed;
}

void freed_merge(struct freed *freed, const struct freed *other, struct arena *arena)
{
    EACH (name, other->names)
        VEC_PUSH(arena, &freed->names, *name);
    freed->nodes += other->nodes;
    freed->cpu_milli = quantity_add(freed->cpu_milli, other->cpu_milli);
    freed->memory_bytes = quantity_add(freed->memory_bytes, other->memory_bytes);
    freed->hourly_micros += other->hourly_micros;
    freed->unpriced += other->unpriced;
}
