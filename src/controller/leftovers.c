#include "leftovers.h"

#include "executor.h"
#include "released.h"
#include "respread/kube_marks.h"
#include "respread/log.h"

bool leftovers_lift_taints(struct cycle *cycle)
{
    struct objects nodes = store_list(cycle->controller->cluster.store, KIND_NODE);
    struct gate gate = gate_open(cycle);
    EACH (object, nodes) {
        const struct node *node = *object;
        EACH (taint, node->taints) {
            if (taint_steers_for(taint, cycle->controller->installation))
                VEC_PUSH(&cycle->arena, &cycle->tainted, node->meta.name);
            else if (taint_steers_for(taint, NULL) &&
                     gate_unsteer_lapsed(&gate, node, taint->value))
                log_info(
                    "lifted the steering taint of %s from node %s, which was past its deadline",
                    taint->value, node->meta.name);
        }
    }
    size_t found = cycle->tainted.count;
    struct error why;
    bool clear = gate_unsteer_rest(&gate, &why);
    gate_close(&gate);
    if (clear && found)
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

static bool is_ours(const struct cycle *cycle, const struct pod *released)
{
    const char *by = labels_get(released->meta.annotations, ANNOTATION_RELEASED_BY),
               *installation = cycle->controller->installation;
    return !installation || text_empty(by) || text_eq(by, installation);
}

static bool is_left_over(const struct cycle *cycle, const struct pod *pod)
{
    return !pod->meta.deleted_ms && labels_get(pod->meta.labels, LABEL_RELEASED) &&
           (is_ours(cycle, pod) ||
            kube_mark_has_lapsed(cycle->controller->kube, &pod->meta, clock_wall_ms()));
}

static bool take_up(struct cycle *cycle, struct left_surge surge)
{
    struct live_executor executor = executor_open(cycle);
    bool taken = runner_take_up(cycle->planner, &executor.executor, surge);
    executor_close(&executor);
    return taken;
}

/* The lowest cost shows that the dead run had begun to undo the surge. */
static bool may_stay(const struct pod *successor)
{
    return !text_empty(successor->node_name) &&
           !text_eq(labels_get(successor->meta.annotations, ANNOTATION_DELETION_COST),
                    LOWEST_DELETION_COST);
}

static bool settle_surge(struct cycle *cycle, const struct pod *released, int64_t earlier,
                         struct error *error)
{
    struct store *store = cycle->controller->cluster.store;
    const struct pod *before = released_as_before(store, released),
                     *successor = before ? released_successor(store, before, earlier) : NULL;
    struct gate gate = gate_open(cycle);
    enum reply answer = REPLY_DONE;
    if (successor && surge_keeps_new_pod(store, released, successor)) {
        answer = released_give_up(&gate, released, error);
        if (answer == REPLY_DONE)
            log_info("%s/%s was released and is no longer sound, so it is evicted and %s stays",
                     released->meta.namespace, released->meta.name, successor->meta.name);
    } else if (cycle->planner && successor && is_ours(cycle, released) && may_stay(successor) &&
               !released_is_needed(store, before, successor) &&
               take_up(cycle, (struct left_surge){released, before, successor})) {
        gate_extend_release(&gate, released);
    } else {
        answer = released_undo(&gate, released, successor, error);
    }
    gate_close(&gate);
    return answer != REPLY_TROUBLE;
}

bool leftovers_settle_surges(struct cycle *cycle, struct error *error)
{
    struct VEC(const struct pod *) released = {0};
    struct objects pods = store_list(cycle->controller->cluster.store, KIND_POD);
    EACH (pod, pods)
        if (is_left_over(cycle, *pod))
            VEC_PUSH(&cycle->arena, &released, *pod);
    size_t failed = 0;
    struct error trouble;
    struct map settled = {.arena = &cycle->arena}; /* how many, by ReplicaSet */
    EACH_POINTER (pod, released) {
        int64_t *earlier = map_counter(
            &settled, MAP_KEY(pod->meta.namespace, labels_get(pod->meta.labels, LABEL_RELEASED)));
        failed += !settle_surge(cycle, pod, (*earlier)++, failed ? &trouble : error);
    }
    released_await_return(cycle);
    cycle->stuck_pods += failed;
    return !failed || error_wrap(error, "undo a surge that an earlier run left");
}
