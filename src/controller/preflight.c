#include "preflight.h"

#include "journal.h"
#include "respread/kube_preflight.h"
#include "respread/log.h"
#include "respread/quantity.h"
#include "respread/quota.h"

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

static struct start try_creation(struct cycle *cycle, const struct move *move, struct error *why)
{
    struct controller *controller = cycle->controller;
    struct admission admission;
    kube_try_replacement(controller->kube, store_pool(controller->cluster.store), move->pod,
                         &admission);
    switch (admission.answer) {
    case ADMISSION_ADMITTED:
        return (struct start){.admitted = admission.pod};
    case ADMISSION_NO_RIGHT:
        cycle->preflight_right = RIGHT_MISSING;
        return (struct start){.reply = REPLY_DONE};
    case ADMISSION_UNKNOWN:
        return (struct start){.reply = REPLY_DONE};
    default:
        if (admission.answer == ADMISSION_OVER_QUOTA && move->replaced_after &&
            !outgrows_quota(cycle, move->pod, admission.error.text))
            return (struct start){.reply = REPLY_DONE};
        error_format(why, admission.error.kind, "a replacement would be refused: %s",
                     admission.error.text);
        return (struct start){.reply = REPLY_WORKLOAD_CLOSED};
    }
}

/* A budget that a surge would satisfy still refuses at this point. */
static enum reply try_eviction(struct gate *gate, const struct move *move, struct error *why)
{
    enum reply reply = gate_try_eviction(gate, move->pod, journal_reason(gate->cycle, move), why);
    bool passes = reply == REPLY_BUDGET && move->step.method == METHOD_SURGE && why->status == 429;
    return passes || reply <= REPLY_EVACUATING ? REPLY_DONE : reply;
}

/* How far the preflight of a workload has come. */
enum {
    NOT_ASKED,
    CREATION_ASKED,
    EVICTION_ASKED
};

static int64_t *asked_of(struct cycle *cycle, const struct move *move)
{
    return map_counter(&cycle->preflighted, MAP_KEY(move->namespace, move->workload));
}

static struct start try_creation_once(struct cycle *cycle, const struct move *move,
                                      struct error *why)
{
    int64_t *asked = asked_of(cycle, move);
    if (*asked != NOT_ASKED)
        return (struct start){.reply = REPLY_DONE};
    *asked = CREATION_ASKED;
    return has_right(cycle) ? try_creation(cycle, move, why) : (struct start){.reply = REPLY_DONE};
}

/* Creation is tried once for a workload. An eviction is tried then too, and before every move that
 * writes something else first. */
struct start preflight(struct gate *gate, const struct move *move, struct error *why)
{
    struct cycle *cycle = gate->cycle;
    int64_t *asked = asked_of(cycle, move);
    bool first = *asked != EVICTION_ASKED && cycle->preflight_right != RIGHT_MISSING,
         marks = move->step.method == METHOD_SURGE || step_is_steered(&move->step);
    struct start start = {.reply = REPLY_DONE};
    if (!move->policy->preflight || !move->awaited || (!first && !marks))
        return start;
    /* Nothing is asked of a namespace that is paused. */
    start.reply = gate_check(gate, move->namespace, why);
    int64_t began_ms = clock_steady_ms();
    if (!start.reply)
        start = try_creation_once(cycle, move, why);
    if (!start.reply && !start.admitted) {
        *asked = EVICTION_ASKED;
        start.reply = marks || has_right(cycle) ? try_eviction(gate, move, why) : REPLY_DONE;
    }
    gate->lapses_ms += clock_steady_ms() - began_ms;
    return start;
}

/* A budget may allow the eviction by the time that it is due. */
static struct start try_later_pod(struct gate *gate, const struct move *move, struct error *why)
{
    struct start start = {.reply = gate_check(gate, move->namespace, why)};
    if (!start.reply)
        start = try_creation_once(gate->cycle, move, why);
    if (start.reply || start.admitted)
        return start;
    start.reply = try_eviction(gate, move, why);
    if (start.reply == REPLY_BUDGET && why->status == 429)
        start.reply = REPLY_DONE;
    if (!start.reply && move->step.method == METHOD_SURGE)
        start.reply = gate_try_release(gate, move->pod, why);
    return start;
}

/* This takes of the gate's life, since the steps of one command may be many. */
struct start preflight_later_step(struct gate *gate, const struct move *move, struct error *why)
{
    struct map *passed = &gate->cycle->passed;
    const char *uid = move->step.uid, *method = method_name(move->step.method);
    struct start start = {.reply = REPLY_DONE};
    if (!move->policy->preflight || !move->awaited)
        return start;
    if (!map_get(passed, MAP_KEY(uid, method))) {
        start = try_later_pod(gate, move, why);
        if (start.reply || start.admitted)
            return start;
        *map_slot(passed, MAP_KEY(uid, method)) = passed;
    }
    EACH (node, move->step.steered_from) {
        start.reply =
            map_get(passed, MAP_KEY(*node)) ? REPLY_DONE : gate_try_steering(gate, *node, why);
        if (start.reply)
            return start;
        *map_slot(passed, MAP_KEY(*node)) = passed;
    }
    return start;
}
