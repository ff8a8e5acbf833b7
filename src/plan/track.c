#include "track.h"

#include "predict/landing.h"
#include "respread/clock.h"

static const struct pod *find_pod(const struct store *store, const char *namespace,
                                  const char *name, const char *uid)
{
    const struct pod *pod = name ? store_find(store, KIND_POD, namespace, name) : NULL;
    return pod && text_eq(pod->meta.uid, uid) ? pod : NULL;
}

static bool could_replace(const struct pod *pod, const struct step *step, struct steps in_flight)
{
    const struct owner_reference *ours = meta_controller(&step->pod->meta),
                                 *theirs = meta_controller(&pod->meta);
    if (!ours || !theirs || ours->name != theirs->name || ours->kind != theirs->kind ||
        pod->meta.deleted_ms || uids_have(step->siblings, pod->meta.uid))
        return false;
    EACH_POINTER (other, in_flight)
        if (other->replacement_uid == pod->meta.uid)
            return false;
    return pod->meta.name == step->pod->meta.name ||
           kind_find(ours->api_version, ours->kind) != KIND_STATEFUL_SET;
}

static void identify(const struct store *store, struct steps in_flight, struct step *step)
{
    struct objects pods = store_list_in(store, KIND_POD, step->namespace);
    for (size_t i = 0; step->phase == STEP_STARTED && i < pods.count; i++) {
        const struct pod *pod = pods.items[i];
        if (!could_replace(pod, step, in_flight))
            continue;
        step->replacement_uid = pod->meta.uid;
        step->move->replacement = pod->meta.name;
        step->phase = STEP_CREATED;
    }
}

static bool is_better(struct view *view, struct steps in_flight, const struct step *step,
                      const struct pod *replacement)
{
    int node = step->prediction.node;
    if (node != NO_NODE && step->nodes->of[node] == replacement->node_name)
        return true;
    view_refresh(view, in_flight);
    view_find_problems(view);
    const struct pod_info *info =
        sched_find_pod(view->sched, step->namespace, replacement->meta.name);
    return info->node == NO_NODE || landing_is_better(view, step, info);
}

struct news {
    enum outcome outcome; /* OUTCOME_EVICTED while there is none */
    const char *note;
};

static struct news overdue(const struct view *view, const struct step *step)
{
    struct clock_text time = clock_duration(view_cluster_policy(view)->replacement_timeout_ms);
    struct arena *arena = view->cycle_arena;
    if (step->phase == STEP_STARTED)
        return (struct news){OUTCOME_NOT_CREATED,
                             arena_printf(arena, "no replacement was created within %s%s",
                                          time.text,
                                          step->leaving ? "; the evicted pod is still there" : "")};
    if (step->phase == STEP_CREATED)
        return (struct news){
            OUTCOME_PENDING,
            arena_printf(arena, "the replacement was still Pending after %s", time.text)};
    return (struct news){OUTCOME_NOT_READY,
                         arena_printf(arena, "the replacement was not Ready within %s", time.text)};
}

static bool is_late(const struct view *view, const struct step *step)
{
    return view->now_ms - step->move->evicted_ms >=
           view_cluster_policy(view)->replacement_timeout_ms;
}

static struct news follow(struct view *view, struct steps in_flight, struct step *step)
{
    if (!step->predicted)
        return (struct news){OUTCOME_REMOVED, NULL};
    const struct pod *pod = find_pod(view->options->store, step->namespace, step->move->replacement,
                                     step->replacement_uid);
    if (step->phase != STEP_STARTED && (!pod || pod->meta.deleted_ms || pod->phase == PHASE_FAILED))
        return (struct news){OUTCOME_NOT_READY,
                             "the replacement failed or was deleted before it was Ready"};
    if (pod && text_empty(pod->node_name) && !text_empty(pod->nominated_node))
        return (struct news){OUTCOME_PREEMPTED,
                             arena_printf(view->cycle_arena, "the replacement is preempting on %s",
                                          pod->nominated_node)};
    if (pod && step->phase == STEP_CREATED && !text_empty(pod->node_name)) {
        step->phase = STEP_BOUND;
        step->move->landed_on = pod->node_name;
        if (!is_better(view, in_flight, step, pod))
            return (struct news){OUTCOME_NO_BETTER,
                                 arena_printf(view->cycle_arena,
                                              "the replacement went to %s, which is no better",
                                              pod->node_name)};
    }
    if (pod && (pod_is_ready(pod) || pod->phase == PHASE_SUCCEEDED))
        return (struct news){OUTCOME_LANDED, NULL};
    return is_late(view, step) ? overdue(view, step) : (struct news){OUTCOME_EVICTED, NULL};
}

void track_steps(struct view *view, struct ledger *ledger, struct moves *settled)
{
    const struct store *store = view->options->store;
    EACH_POINTER (step, ledger->in_flight)
        if (step->predicted)
            identify(store, ledger->in_flight, step);
    EACH_POINTER (step, ledger->in_flight) {
        struct move *move = step->move;
        if (step->leaving &&
            (!find_pod(store, step->namespace, step->pod->meta.name, step->pod->meta.uid) ||
             (step_is_settled(step) && is_late(view, step))))
            ledger_see_gone(ledger, step, view->now_ms);
        if (step_is_settled(step))
            continue;
        struct news news = follow(view, ledger->in_flight, step);
        if (news.outcome == OUTCOME_EVICTED)
            continue;
        view->outdated |= step_is_open(step) || !step->predicted;
        move->outcome = news.outcome;
        move->note = news.note;
        move->settled_ms = view->now_ms;
        ledger_settle(ledger, step, news.outcome, view->now_ms);
        VEC_PUSH(NULL, settled, move);
    }
    ledger_tidy(ledger);
}
