#include "picture.h"

#include <math.h>

#include "respread/bitset.h"
#include "respread/quantity.h"
#include "respread/sched_index.h"

static const struct topology *zones_of(struct sched *sched, const char *key)
{
    if (key && !text_eq(key, LABEL_HOSTNAME))
        return sched_topology(sched, key);
    const struct topology *zones = sched_topology(sched, LABEL_ZONE);
    return zones->names.count ? zones : sched_topology(sched, LABEL_BETA_ZONE);
}

static const char *node_state(const struct node *node)
{
    if (!node_is_ready(node))
        return "not Ready";
    if (node->unschedulable)
        return "cordoned";
    return taints_repel(node->taints, (struct tolerations){0}) ? "tainted" : "";
}

static void write_pods(const struct workload *workload, bool ready, const struct map *left_out,
                       struct json_writer *json)
{
    json_open_array(json, NULL);
    EACH_POINTER (info, workload->pods)
        if (info->ready == ready && !info->simulated && !pod_is_finished(info->pod) &&
            !info->pod->meta.deleted_ms && !(left_out && map_get(left_out, MAP_KEY(info))))
            json_put_int(json, NULL, info->node);
    json_close(json);
}

static void write_workload(const struct workload *workload, const struct map *left_out,
                           struct json_writer *json)
{
    json_open_array(json, NULL);
    json_put_text(json, NULL, workload->namespace);
    json_put_text(json, NULL, workload->title);
    write_pods(workload, true, left_out, json);
    write_pods(workload, false, left_out, json);
    json_close(json);
}

void picture_write(struct sched *sched, const char *key, const struct map *left_out,
                   struct json_writer *json)
{
    const struct topology *zones = zones_of(sched, key);
    json_put_texts(json, "zones", (struct texts){zones->names.items, zones->names.count});
    json_open_array(json, "nodes");
    for (int node = 0; node < sched_node_count(sched); node++) {
        json_open_array(json, NULL);
        json_put_text(json, NULL, sched_node(sched, node)->meta.name);
        json_put_int(json, NULL, zones->domain_of[node]);
        json_put_text(json, NULL, node_state(sched_node(sched, node)));
        json_close(json);
    }
    json_close(json);
    json_open_array(json, "workloads");
    const struct workloads *workloads = sched_workloads(sched);
    EACH_POINTER (workload, *workloads)
        write_workload(workload, left_out, json);
    json_close(json);
}

enum {
    CPU,
    MEMORY,
    SLOTS
};
static const char *const resources[] = {[CPU] = "cpu", [MEMORY] = "memory", [SLOTS] = "pods"};

/* What a node's pods request of each resource, in the units of struct resource. */
struct load {
    double requested[COUNT_OF(resources)];
};

/* The store shows a planned move not yet begun, and a real one as far as it got. So both sides
 * start from the store, and each move is played forwards into `after` or back into `before`. */
struct replay {
    struct sched *sched;
    struct load *before; /* by node */
    struct load *after;
    struct map moved; /* the store's pods that are an end of some move */
};

static void add_pod(struct load *loads, int node, const struct pod *pod, int sign)
{
    if (node == NO_NODE || pod_is_finished(pod))
        return;
    const int64_t amounts[COUNT_OF(resources)] = {
        pod_request(pod, "cpu", REQUEST_WITH_STATUS),
        quantity_units(pod_request(pod, "memory", REQUEST_WITH_STATUS)), 1};
    for (size_t i = 0; i < COUNT_OF(resources); i++)
        loads[node].requested[i] += sign * (double)amounts[i];
}

static int node_named(const struct sched *sched, const char *name)
{
    return text_empty(name) ? NO_NODE : sched_node_index(sched, name);
}

static void replay_departure(struct replay *replay, const struct move *move,
                             struct json_writer *json)
{
    int node = node_named(replay->sched, move->from);
    struct pod_info *info = sched_find_pod(replay->sched, move->namespace, move->pod->meta.name);
    /* A StatefulSet's replacement takes the name. */
    if (info && !text_eq(info->pod->meta.uid, move->pod->meta.uid))
        info = NULL;
    if (info)
        *map_slot(&replay->moved, MAP_KEY(info)) = info;
    if (info && info->presence == PRESENCE_LIVE)
        add_pod(replay->after, node, move->pod, -1);
    else
        add_pod(replay->before, node, move->pod, +1);
    json_put_int(json, "from", node);
}

static void replay_prediction(struct replay *replay, const struct move *move,
                              struct json_writer *json)
{
    if (!move->landed_on && !move->step.for_autoscaler)
        return;
    int node = node_named(replay->sched, move->landed_on);
    add_pod(replay->after, node, move->pod, +1);
    json_put_int(json, "to", node);
    json_put_bool(json, "ready", true);
}

static void replay_arrival(struct replay *replay, const struct move *move, struct json_writer *json)
{
    struct pod_info *info = sched_find_pod(replay->sched, move->namespace, move->replacement);
    if (!info || info->pod->meta.deleted_ms)
        return;
    *map_slot(&replay->moved, MAP_KEY(info)) = info;
    add_pod(replay->before, info->node, info->pod, -1);
    json_put_int(json, "to", info->node);
    json_put_bool(json, "ready", info->ready);
}

static void write_ends(struct replay *replay, const struct move *move, struct json_writer *json)
{
    bool planned = move->outcome == OUTCOME_PLANNED;
    json_open_object(json, NULL);
    if (planned || move->evicted_ms)
        replay_departure(replay, move, json);
    if (planned)
        replay_prediction(replay, move, json);
    else if (move->replacement)
        replay_arrival(replay, move, json);
    json_close(json);
}

static int64_t percent(double part, int64_t whole)
{
    return whole > 0 ? llrint(MIN(1e9, 100 * part / (double)whole)) : 0;
}

static void write_loads(const struct replay *replay, struct json_writer *json)
{
    json_open_object(json, "loads");
    for (size_t i = 0; i < COUNT_OF(resources); i++) {
        const int64_t *allocatable = sched_resource(replay->sched, resources[i])->allocatable;
        json_open_array(json, resources[i]);
        for (int node = 0; node < sched_node_count(replay->sched); node++) {
            json_open_array(json, NULL);
            json_put_int(json, NULL, percent(replay->before[node].requested[i], allocatable[node]));
            json_put_int(json, NULL, percent(replay->after[node].requested[i], allocatable[node]));
            json_close(json);
        }
        json_close(json);
    }
    json_close(json);
}

static void write_held_nodes(const struct sched *sched, const struct plan *plan,
                             struct arena *arena, struct json_writer *json)
{
    json_open_array(json, "heldOn");
    EACH (held, plan->held) {
        EACH_POINTER (name, held->pods) {
            const struct pod_info *pod = sched_find_pod(sched, held->namespace, name);
            json_open_array(json, NULL);
            json_put_text(json, NULL, arena_printf(arena, "%s/%s", held->namespace, name));
            json_put_int(json, NULL, pod ? pod->node : NO_NODE);
            json_close(json);
        }
    }
    json_close(json);
}

void picture_write_plan(struct store *store, const struct plan *plan, struct json_writer *json)
{
    struct arena arena = {0};
    struct sched *sched = sched_new(store, NULL);
    size_t nodes = (size_t)sched_node_count(sched);
    struct replay replay = {sched,
                            ARENA_ARRAY(&arena, struct load, nodes),
                            ARENA_ARRAY(&arena, struct load, nodes),
                            {.arena = &arena}};
    for (size_t i = 0; i < COUNT_OF(resources); i++) {
        const int64_t *live = sched_resource(sched, resources[i])->live;
        for (size_t node = 0; node < nodes; node++)
            replay.before[node].requested[i] = replay.after[node].requested[i] = (double)live[node];
    }
    json_open_array(json, "ends");
    EACH_POINTER (move, plan->moves)
        write_ends(&replay, move, json);
    json_close(json);
    write_loads(&replay, json);
    write_held_nodes(sched, plan, &arena, json);
    picture_write(sched, NULL, &replay.moved, json);
    sched_free(sched);
    arena_free(&arena);
}
