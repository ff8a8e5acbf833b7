#include "gate.h"

#include "journal.h"
#include "respread/log.h"

/* The store stands still while a wave is evicted, so an older wave is planned again. */
#define WAVE_LIFE_MS (5 * SECOND_MS)
#define ATTEMPTS 3

struct gate {
    struct cycle *cycle;
    struct kube *kube;
    struct pool *pool; /* of the objects that are read past the informer */
    int64_t lapses_ms; /* on the steady clock */
    bool lapsed;
    bool in_doubt; /* of whether a pod is going */
};

enum verdict {
    VERDICT_GO,
    VERDICT_PAUSED,
    VERDICT_STOP
};

static bool is_refusal(enum eviction_answer answer)
{
    return answer >= EVICTION_BUDGET && answer <= EVICTION_DENIED;
}

static enum verdict check_pause(struct gate *gate, const char *namespace, struct error *why)
{
    const void *object;
    if (!kube_get(gate->kube, gate->pool, KIND_NAMESPACE, "", namespace, &object, why))
        return VERDICT_STOP;
    const struct meta *meta = object;
    if (!meta || !text_eq(labels_get(meta->annotations, ANNOTATION_PAUSED), "true"))
        return VERDICT_GO;
    error_format(why, ERROR_CANCELLED, "namespace %s is annotated " ANNOTATION_PAUSED, namespace);
    return VERDICT_PAUSED;
}

static bool is_open(struct gate *gate, struct error *why)
{
    const char *interruption = cycle_interruption(gate->cycle);
    if (interruption)
        return error_set(why, ERROR_CANCELLED, "%s", interruption);
    gate->lapsed = clock_steady_ms() >= gate->lapses_ms;
    if (gate->lapsed)
        return error_set(why, ERROR_NETWORK, "the plan went stale before it could be carried out");
    return informer_fresh(gate->cycle->controller->informer, why);
}

/* The checks that send nothing come last, so that no wait lies between them and the eviction. */
static enum verdict check(struct gate *gate, const struct move *move, struct error *why)
{
    const char *own = gate->cycle->controller->own_namespace;
    enum verdict verdict = check_pause(gate, move->namespace, why);
    if (verdict == VERDICT_GO && !text_eq(own, move->namespace))
        verdict = check_pause(gate, own, why);
    if (verdict != VERDICT_GO)
        return verdict;
    return kube_await_turn(gate->kube, why) && is_open(gate, why) ? VERDICT_GO : VERDICT_STOP;
}

static void request(struct gate *gate, const struct move *move, struct eviction_result *result)
{
    const struct eviction eviction = {
        .namespace = move->namespace,
        .name = move->pod->meta.name,
        .uid = move->pod->meta.uid,
        .grace_seconds = policy_grace_seconds(gate->cycle->policies, move->pod),
        .reason = arena_printf(&gate->cycle->arena, "triggered by %s/%s", move->profile,
                               strategy_name(move->violation->strategy))};
    kube_evict(gate->kube, &eviction, result);
}

/* An HTTP status means that the server is done with the request, unless it is a proxy's. */
static bool is_final(const struct eviction_result *result)
{
    return result->error.status == 500 || result->error.status == 503;
}

/* After an answer that said nothing: looks at the pod, and asks again while it is still there,
 * which the UID precondition makes harmless. The answer stays unknown while a request may yet be
 * carried out, and the pod then counts as going. */
static void resolve_doubt(struct gate *gate, const struct move *move,
                          struct eviction_result *result)
{
    const struct meta *meta = &move->pod->meta;
    bool all_final = is_final(result);
    struct error ignored;
    for (int attempt = 1;; attempt++) {
        const void *object;
        if (!kube_get(gate->kube, gate->pool, KIND_POD, meta->namespace, meta->name, &object,
                      &ignored))
            return;
        const struct meta *now = object;
        if (!now || now->deleted_ms || !text_eq(now->uid, meta->uid)) {
            result->answer = EVICTION_ACCEPTED;
            return;
        }
        if (attempt == ATTEMPTS || check(gate, move, &ignored) != VERDICT_GO)
            break;
        struct eviction_result again;
        request(gate, move, &again);
        if (again.answer == EVICTION_ACCEPTED || is_refusal(again.answer)) {
            *result = again;
            return;
        }
        all_final &= again.answer != EVICTION_UNKNOWN || is_final(&again);
    }
    if (all_final)
        result->answer = EVICTION_DENIED;
}

/* False if the rest of the wave must not follow. */
static bool pass_move(struct gate *gate, const struct move *move, struct error *error)
{
    struct cycle *cycle = gate->cycle;
    enum verdict verdict = check(gate, move, error);
    if (verdict == VERDICT_PAUSED) {
        log_info("%s/%s stays: %s", move->namespace, move->pod->meta.name, error->text);
        planner_refused(cycle->planner, REFUSAL_PAUSED, error->text);
        return true;
    }
    struct eviction_result result = {.answer = EVICTION_NOT_SENT, .error = *error};
    if (verdict == VERDICT_GO)
        request(gate, move, &result);
    if (result.answer == EVICTION_UNKNOWN)
        resolve_doubt(gate, move, &result);

    if (is_refusal(result.answer)) {
        const char *message = arena_text(&cycle->arena, result.error.text);
        planner_refused(cycle->planner,
                        result.answer <= EVICTION_SEVERAL_BUDGETS ? REFUSAL_BUDGET : REFUSAL_OTHER,
                        message);
        journal_refused(cycle, move, message);
        return true;
    }
    bool accepted = result.answer == EVICTION_ACCEPTED;
    gate->in_doubt = result.answer == EVICTION_UNKNOWN;
    cycle->evictions += accepted;
    if (accepted || gate->in_doubt) {
        cycle->controller->not_before_ms = clock_steady_ms() + INFORMER_LAG_MS;
        planner_started(cycle->planner, clock_wall_ms());
        journal_evicted(cycle, move, accepted ? NULL : result.error.text);
    }
    *error = result.error;
    return accepted;
}

/* Planning takes none of the wave's life, or a large cluster would never see a move. */
static const struct move *next_move(struct gate *gate)
{
    int64_t started_ms = clock_steady_ms();
    const struct move *move = planner_next(gate->cycle->planner);
    int64_t took_ms = clock_steady_ms() - started_ms;
    gate->cycle->planning_ms += took_ms;
    gate->lapses_ms += took_ms;
    return move;
}

bool gate_pass_wave(struct cycle *cycle, size_t *proposed, struct error *error)
{
    struct gate gate = {.cycle = cycle,
                        .kube = cycle->controller->kube,
                        .pool = pool_new(),
                        .lapses_ms = clock_steady_ms() + WAVE_LIFE_MS};
    *error = (struct error){0};
    size_t before = cycle->evictions;
    bool going = true;
    for (const struct move *move; going && (move = next_move(&gate)); ++*proposed)
        going = pass_move(&gate, move, error);
    pool_free(gate.pool);
    /* Under a low QPS a wide wave is routinely cut in two. */
    return going || (gate.lapsed && !gate.in_doubt && cycle->evictions > before);
}
