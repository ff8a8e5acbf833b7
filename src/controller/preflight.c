#include "preflight.h"

#include "journal.h"
#include "respread/kube_preflight.h"
#include "respread/log.h"
#include "respread/quantity.h"
#include "respread/quota.h"

static enum preflight_answer hold(struct cycle *cycle, const struct move *move,
                                  struct refusal refusal)
{
    journal_held(move, refusal.message);
    planner_refused(cycle->planner, refusal);
    return PREFLIGHT_HELD;
}

/* Asking first keeps a refused pod creation out of the cluster's audit log. Where there is no
 * answer, the attempt will tell. */
static bool has_right(struct cycle *cycle)
{
    struct controller *controller = cycle->controller;
    struct error ignored;
    bool allowed;
    if (cycle->preflight_right == RIGHT_UNKNOWN)
        cycle->preflight_right =
            kube_may(controller->kube, "create", "", "pods", &allowed, &ignored) && !allowed
                ? RIGHT_MISSING
                : RIGHT_HELD;
    if (cycle->preflight_right == RIGHT_MISSING && !controller->told_of_preflight)
        log_info(
            "moving pods without a preflight, which needs the right to create pods as a dry run");
    controller->told_of_preflight |= cycle->preflight_right == RIGHT_MISSING;
    return cycle->preflight_right == RIGHT_HELD;
}

/* Quota admission's words have three lists, each such as "used: pods=2,requests.cpu=1". Gives 0 for
 * an entry that is not in the list. */
static int64_t amount_said(const char *words, const char *list, const char *entry)
{
    const char *at = strstr(words, list);
    size_t length = strlen(entry);
    int64_t milli;
    for (at = at ? at + strlen(list) : ""; *at && *at != ' '; at += *at == ',') {
        size_t size = strcspn(at, ", ");
        if (text_starts(at, entry) && at[length] == '=' &&
            quantity_parse(at + length + 1, size - length - 1, &milli))
            return milli;
        at += size;
    }
    return 0;
}

/* The planner has found that what the old pod frees is enough for the replacement that it models.
 * Only the refusal shows what admission would add to that. */
static bool outgrows_quota(struct cycle *cycle, const struct pod *old, const char *words)
{
    struct objects quotas =
        store_list_in(cycle->controller->cluster.store, KIND_QUOTA, old->meta.namespace);
    EACH (object, quotas) {
        const struct quota *quota = *object;
        if (!strstr(words, arena_printf(&cycle->arena, "exceeded quota: %s,", quota->meta.name)))
            continue;
        EACH (hard, quota->enforced) {
            int64_t more = amount_said(words, " requested: ", hard->name) -
                           quota_charge(quota, old, hard->name);
            if (more > 0 && quantity_add(amount_said(words, " used: ", hard->name), more) >
                                amount_said(words, " limited: ", hard->name))
                return true;
        }
    }
    return false;
}

static enum preflight_answer try_creation(struct cycle *cycle, const struct move *move)
{
    struct controller *controller = cycle->controller;
    struct admission admission;
    if (!has_right(cycle))
        return PREFLIGHT_GO;
    kube_try_replacement(controller->kube, store_pool(controller->cluster.store), move->pod,
                         &admission);
    switch (admission.answer) {
    case ADMISSION_ADMITTED:
        return planner_learn(cycle->planner, admission.pod) ? PREFLIGHT_LEARNED : PREFLIGHT_GO;
    case ADMISSION_NO_RIGHT:
        cycle->preflight_right = RIGHT_MISSING;
        return PREFLIGHT_GO;
    case ADMISSION_UNKNOWN:
        return PREFLIGHT_GO;
    default:
        if (admission.answer == ADMISSION_OVER_QUOTA && move->replaced_after &&
            !outgrows_quota(cycle, move->pod, admission.error.text))
            return PREFLIGHT_GO;
        return hold(
            cycle, move,
            (struct refusal){HOLD_REFUSED,
                             arena_printf(&cycle->arena, "a replacement would be refused: %s",
                                          admission.error.text),
                             .of_workload = true});
    }
}

/* A budget that a surge would satisfy still refuses at this point. */
static enum preflight_answer try_eviction(struct gate *gate, const struct move *move,
                                          struct error *trouble)
{
    enum gate_answer answer =
        gate_try_eviction(gate, move->pod, journal_reason(gate->cycle, move), trouble);
    if (answer == GATE_BUDGET && move->method == METHOD_SURGE && trouble->status == 429)
        return PREFLIGHT_GO;
    if (gate_refuses(answer))
        return hold(gate->cycle, move, gate_refusal(answer, trouble));
    return answer >= GATE_GONE ? PREFLIGHT_TROUBLE : PREFLIGHT_GO;
}

/* Creation is tried once for a workload. An eviction is tried then too, and before every move that
 * writes something else first. */
enum preflight_answer preflight(struct gate *gate, const struct move *move, struct error *trouble)
{
    struct cycle *cycle = gate->cycle;
    if (!move->policy->preflight || !move->awaited)
        return PREFLIGHT_GO;
    void **asked = map_slot(&cycle->preflighted, MAP_KEY(move->namespace, move->workload));
    bool first = !*asked && cycle->preflight_right != RIGHT_MISSING;
    bool marks = move->method == METHOD_SURGE || move->steered_from.count;
    if (!first && !marks)
        return PREFLIGHT_GO;
    /* Nothing is asked of a namespace that is paused. */
    enum gate_answer answer = gate_check(gate, move->namespace, trouble);
    if (answer != GATE_DONE)
        return gate_refuses(answer) ? hold(cycle, move, gate_refusal(answer, trouble))
                                    : PREFLIGHT_TROUBLE;

    int64_t began_ms = clock_steady_ms();
    enum preflight_answer result = first ? try_creation(cycle, move) : PREFLIGHT_GO;
    *asked = cycle;
    if (result == PREFLIGHT_GO && (marks || has_right(cycle)))
        result = try_eviction(gate, move, trouble);
    gate->lapses_ms += clock_steady_ms() - began_ms;
    return result;
}
