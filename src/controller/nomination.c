#include "nomination.h"

#include <glib.h>

#include "respread/kube_preflight.h"
#include "respread/log.h"
#include "rights.h"

/* The API server learns of an entry through a watch. */
#define ADMISSION_LAG_MS (3 * SECOND_MS)
#define FIRST_PAUSE_MS 10

struct nominations nomination_map(const struct controller *controller)
{
    return (struct nominations){controller->own_namespace, controller->options->nominations_name};
}

/* What dry runs have shown of the pods of an owner that has an entry. */
enum sign {
    SIGN_GATED,
    SIGN_UNGATED,
    SIGN_REFUSED,
    SIGN_NONE
};

/* Tries the replacement of `old`, or with NULL a stand-in in respread's own namespace. */
static enum sign await_gate(struct controller *controller, const char *owner, const struct pod *old,
                            struct error *why)
{
    struct pool *pool = pool_new();
    struct admission admission;
    bool gated = false;
    for (int64_t pause_ms = FIRST_PAUSE_MS, waited_ms = 0;; pause_ms *= 2) {
        if (old)
            kube_try_replacement(controller->kube, pool, old, &admission);
        else
            kube_try_stand_in(controller->kube, pool, controller->own_namespace, owner, &admission);
        gated = admission.pod && pod_awaits_nomination(admission.pod);
        if (gated || !admission.pod || waited_ms >= ADMISSION_LAG_MS)
            break;
        pause_ms = MIN(pause_ms, ADMISSION_LAG_MS / 8);
        g_usleep((gulong)pause_ms * 1000);
        waited_ms += pause_ms;
    }
    pool_free(pool);
    if (admission.answer != ADMISSION_ADMITTED) {
        *why = admission.error;
        return admission.answer == ADMISSION_REFUSED ? SIGN_REFUSED : SIGN_NONE;
    }
    const struct nominations map = nomination_map(controller);
    error_format(
        why, ERROR_SERVER,
        "no MutatingAdmissionPolicy gates the pods that ConfigMap %s/%s asks for (one that "
        "was removed and installed again may need a restart of kube-apiserver)",
        map.namespace, map.name);
    return gated ? SIGN_GATED : SIGN_UNGATED;
}

/* If admission refuses the stand-in, each move's own dry run will tell. */
static bool policy_may_be_in_force(struct controller *controller, struct error *why_not)
{
    char *made_up = g_uuid_string_random();
    const char *owner = made_up;
    const struct texts entry = {&owner, 1}, none = {0};
    const struct nominations map = nomination_map(controller);
    struct error ignored;
    bool written = kube_write_nominations(controller->kube, map, entry, none, why_not),
         may_be = written && await_gate(controller, owner, NULL, why_not) != SIGN_UNGATED;
    if (written && !kube_write_nominations(controller->kube, map, none, entry, &ignored))
        log_debug("%s", ignored.text);
    g_free(made_up);
    return may_be;
}

bool nomination_is_available(struct controller *controller, struct error *why_not)
{
    const struct nominations map = nomination_map(controller);
    struct arena arena = {0};
    struct labels entries;
    bool read = kube_read_nominations(controller->kube, map, &arena, &entries, why_not);
    arena_free(&arena);
    if (!read && why_not->status == 404)
        return error_set(why_not, ERROR_SERVER, "there is no ConfigMap %s/%s", map.namespace,
                         map.name);
    return read && rights_allow_nomination(controller->kube, why_not) &&
           (controller->options->dry_run || policy_may_be_in_force(controller, why_not));
}

static const char *owner_of(const struct move *move)
{
    return meta_controller(&move->pod->meta)->uid;
}

/* No replacement can be tried for an operator's pod, or under a quota that the old pod fills. */
static enum reply see_gate_in_force(struct controller *controller, const struct move *move,
                                    struct error *why)
{
    enum sign sign = await_gate(controller, owner_of(move), move->pod, why);
    if (sign == SIGN_REFUSED) {
        (void)error_wrap(why, "a gated replacement would be refused");
        return REPLY_WORKLOAD_CLOSED;
    }
    if (sign == SIGN_NONE)
        sign = await_gate(controller, owner_of(move), NULL, why);
    if (sign == SIGN_GATED || sign == SIGN_UNGATED)
        return sign == SIGN_GATED ? REPLY_DONE : REPLY_NAMESPACE_CLOSED;
    (void)error_wrap(why, "no dry run shows that the MutatingAdmissionPolicy is in force");
    return gate_reply_to_failure(why) == REPLY_TROUBLE ? REPLY_TROUBLE : REPLY_WORKLOAD_CLOSED;
}

enum reply nomination_begin(struct gate *gate, const struct move *move, struct error *why)
{
    struct cycle *cycle = gate->cycle;
    struct controller *controller = cycle->controller;
    int64_t began_ms = clock_steady_ms();
    enum reply reply = gate_check(gate, move->namespace, why);
    if (reply != REPLY_DONE)
        return reply;
    if (!cycle->nominator)
        cycle->nominator =
            nominator_start(kube_config(controller->kube), nomination_map(controller), why);
    const struct owner_reference *owner = meta_controller(&move->pod->meta);
    bool keeps_name = kind_find(owner->api_version, owner->kind) == KIND_STATEFUL_SET;
    const struct expected_pod expected = {owner->uid, keeps_name ? move->pod->meta.name : NULL,
                                          move->step.steered_to};
    if (!cycle->nominator ||
        !nominator_expect(cycle->nominator, expected, controller_cancel(controller), why))
        return gate_reply_to_failure(why) == REPLY_TROUBLE ? REPLY_TROUBLE : REPLY_NAMESPACE_CLOSED;
    reply = see_gate_in_force(controller, move, why);
    if (reply != REPLY_DONE)
        nomination_end(cycle, move);
    gate->lapses_ms += clock_steady_ms() - began_ms;
    return reply;
}

enum reply nomination_send(struct cycle *cycle, const struct due_write *due, struct error *why)
{
    const char *planned = due->move->step.steered_to;
    if (!nominator_send(cycle->nominator, owner_of(due->move), due->node)) {
        error_format(why, ERROR_CANCELLED, "the replacement has left the gate");
        return REPLY_GONE;
    }
    if (!text_eq(due->node, planned))
        log_info("%s/%s cannot run on %s after all, so it is %s%s", due->move->namespace,
                 due->replacement->meta.name, planned,
                 due->node ? "nominated for " : "left to the scheduler",
                 due->node ? due->node : "");
    return REPLY_DONE;
}

void nomination_end(struct cycle *cycle, const struct move *move)
{
    if (cycle->nominator && meta_controller(&move->pod->meta))
        nominator_forget(cycle->nominator, owner_of(move));
}
