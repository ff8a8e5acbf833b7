#include "leftovers.h"

#include <glib.h>

#include "executor.h"
#include "nomination.h"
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

static void let_time_pass(struct cycle *cycle, int64_t duration_ms)
{
    int64_t until_ms = clock_steady_ms() + duration_ms;
    while (clock_steady_ms() < until_ms && !controller_stopping(cycle->controller)) {
        if (cycle->controller->informer)
            controller_pump(cycle->controller, until_ms - clock_steady_ms());
        else
            g_usleep((gulong)POLL_MS * 1000);
    }
}

/* An entry that is not renewed is a dead run's. */
static struct texts find_dead_entries(struct cycle *cycle, struct arena *arena)
{
    struct kube *kube = cycle->controller->kube;
    const struct nominations map = nomination_map(cycle->controller);
    struct labels before, now = {0};
    struct error ignored;
    if (!kube_read_nominations(kube, map, arena, &before, &ignored) || !before.count)
        return (struct texts){0};
    let_time_pass(cycle, NOMINATION_RENEWAL_MS + SECOND_MS);
    struct VEC(const char *) dead = {0};
    if (kube_read_nominations(kube, map, arena, &now, &ignored))
        EACH (entry, now)
            if (text_eq(entry->value, labels_get(before, entry->key)))
                VEC_PUSH(arena, &dead, entry->key);
    return (struct texts){dead.items, dead.count};
}

/* The watch is then given time to show the last pods that they have gated. */
void leftovers_clear_nominations(struct cycle *cycle)
{
    struct arena arena = {0};
    struct texts dead = find_dead_entries(cycle, &arena);
    struct error why;
    if (dead.count &&
        kube_write_nominations(cycle->controller->kube, nomination_map(cycle->controller),
                               (struct texts){0}, dead, &why))
        let_time_pass(cycle, SECOND_MS);
    else if (dead.count)
        log_warning("%s", why.text);
    arena_free(&arena);
}

/* A live run, of whichever installation, lifts its gate within a second. */
bool leftovers_lift_gates(struct cycle *cycle)
{
    struct VEC(const struct pod *) gated = {0};
    struct objects pods = store_list(cycle->controller->cluster.store, KIND_POD);
    EACH (pod, pods)
        if (pod_awaits_nomination(*pod))
            VEC_PUSH(&cycle->arena, &gated, *pod);
    if (gated.count)
        let_time_pass(cycle, SECOND_MS);
    bool clear = true;
    struct gate gate = gate_open(cycle);
    EACH_POINTER (pod, gated) {
        struct error why;
        bool lifted = gate_lift_left_over(&gate, pod, &why);
        if (lifted)
            log_info("lifted the scheduling gate that was left on %s/%s", pod->meta.namespace,
                     pod->meta.name);
        else
            kube_warn_of_gate(&pod->meta, &why);
        clear &= lifted;
    }
    gate_close(&gate);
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
static bool was_to_go(const struct pod *successor)
{
    return text_eq(labels_get(successor->meta.annotations, ANNOTATION_DELETION_COST),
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
        if (was_to_go(successor))
            gate_clear_deletion_cost(&gate, successor);
        answer = released_give_up(&gate, released, error);
        if (answer == REPLY_DONE)
            log_info("%s/%s was released and is no longer sound, so it is evicted and %s stays",
                     released->meta.namespace, released->meta.name, successor->meta.name);
    } else if (cycle->planner && successor && is_ours(cycle, released) &&
               !text_empty(successor->node_name) && !was_to_go(successor) &&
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
