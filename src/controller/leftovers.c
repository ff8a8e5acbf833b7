#include "leftovers.h"

#include "journal.h"
#include "released.h"
#include "respread/log.h"

bool leftovers_lift_taints(struct cycle *cycle)
{
    struct objects nodes = store_list(cycle->controller->cluster.store, KIND_NODE);
    EACH (object, nodes) {
        const struct node *node = *object;
        EACH (taint, node->taints)
            if (taint_steers_for(taint, cycle->controller->installation))
                VEC_PUSH(&cycle->arena, &cycle->tainted, node->meta.name);
    }
    size_t found = cycle->tainted.count;
    if (!found)
        return true;
    struct gate gate = gate_open(cycle);
    struct error why;
    bool clear = gate_unsteer_rest(&gate, &why);
    gate_close(&gate);
    if (clear)
        log_info("lifted the steering taint that was left on %zu node%s", found,
                 text_plural(found));
    EACH_POINTER (node, cycle->tainted)
        log_warning(
            "node %s keeps a steering taint: %s; to lift it: kubectl taint node %s " TAINT_STEERING
            "-",
            node, why.text, node);
    cycle->tainted.count = 0;
    return clear;
}

static bool is_ours(const struct pod *pod, const char *installation)
{
    if (pod->meta.deleted_ms || !labels_get(pod->meta.labels, LABEL_RELEASED))
        return false;
    const char *by = labels_get(pod->meta.annotations, ANNOTATION_RELEASED_BY);
    return !installation || text_empty(by) || text_eq(by, installation);
}

/* The planner is shown the cluster as it was before the surge. If it would begin that surge now,
 * and the new pod is where it would want it, it follows the surge as one of its own. */
static bool take_up(struct cycle *cycle, const struct pod *released, const struct pod *before,
                    const struct pod *successor)
{
    struct store *store = cycle->controller->cluster.store;
    int64_t now_ms = clock_wall_ms();
    store_put(store, before);
    store_delete(store, KIND_POD, successor->meta.namespace, successor->meta.name);
    const struct move *move =
        planner_propose_surge(cycle->planner, before, successor->node_name, now_ms);
    if (move) {
        planner_started(cycle->planner, now_ms);
        journal_taken_up(move, successor);
    }
    store_put(store, released);
    store_put(store, successor);
    return move;
}

/* The lowest cost shows that the dead run had begun to undo the surge. */
static bool may_stay(const struct pod *successor)
{
    const char *text = labels_get(successor->meta.annotations, ANNOTATION_DELETION_COST);
    int64_t cost;
    return !text_empty(successor->node_name) &&
           !(text && text_to_int(text, &cost) && cost == INT32_MIN);
}

static bool settle_surge(struct cycle *cycle, const struct pod *released, int64_t earlier,
                         struct error *error)
{
    struct store *store = cycle->controller->cluster.store;
    const struct pod *before = released_as_before(store, released),
                     *successor = before ? released_successor(store, before, earlier) : NULL;
    if (cycle->planner && successor && may_stay(successor) &&
        !released_is_needed(store, before, successor) &&
        take_up(cycle, released, before, successor))
        return true;
    struct gate gate = gate_open(cycle);
    bool done = released_undo(&gate, released, successor, error);
    gate_close(&gate);
    return done;
}

bool leftovers_settle_surges(struct cycle *cycle, struct error *error)
{
    struct VEC(const struct pod *) released = {0};
    struct objects pods = store_list(cycle->controller->cluster.store, KIND_POD);
    EACH (pod, pods)
        if (is_ours(*pod, cycle->controller->installation))
            VEC_PUSH(&cycle->arena, &released, *pod);
    size_t failed = 0;
    struct error trouble;
    struct map settled = {.arena = &cycle->arena}; /* how many, by ReplicaSet */
    EACH_POINTER (pod, released) {
        int64_t *earlier = map_counter(
            &settled, MAP_KEY(pod->meta.namespace, labels_get(pod->meta.labels, LABEL_RELEASED)));
        failed += !settle_surge(cycle, pod, (*earlier)++, failed ? &trouble : error);
    }
    cycle->stuck_pods += failed;
    return !failed || error_wrap(error, "undo a surge that an earlier run left");
}
