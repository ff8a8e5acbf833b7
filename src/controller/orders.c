#include "orders.h"

#include "gate.h"
#include "nomination.h"
#include "respread/log.h"
#include "rights.h"

bool orders_read(struct cycle *cycle, struct error *error)
{
    const struct controller *controller = cycle->controller;
    const struct order_source *source = &controller->options->order;
    return source->read(source->context, controller->cluster.store,
                        controller->kube ? kube_config(controller->kube)->namespace : "default",
                        &cycle->assignment, error);
}

/* From a workstation, the cluster's only installation stands for one that was not named. */
static bool find_nomination(struct controller *controller, struct error *why_not)
{
    const char *own = controller->own_namespace;
    struct installation_list found = {0};
    if (nomination_is_available(controller, why_not))
        return true;
    if (controller->options->own_namespace || kube_config(controller->kube)->in_cluster ||
        !installations_list(controller->kube, NULL, &controller->arena, &found, why_not) ||
        found.count != 1)
        return false;
    controller->own_namespace = found.items->own_namespace;
    if (nomination_is_available(controller, why_not))
        return true;
    controller->own_namespace = own;
    return false;
}

bool orders_fit_policies(struct cycle *cycle, struct error *error)
{
    struct error why_not;
    if (!cycle->controller->kube)
        return true;
    if (!rights_fit_policies(cycle, error))
        return false;
    if (!find_nomination(cycle->controller, &why_not)) {
        log_debug("not steering by nomination: %s", why_not.text);
        return true;
    }
    cycle->policies->cluster.steering = STEERING_NOMINATION;
    EACH (policy, cycle->policies->namespaces)
        policy->steering = STEERING_NOMINATION;
    return true;
}

struct objects orders_assume_cordons(struct cycle *cycle)
{
    struct store *store = cycle->controller->cluster.store;
    struct VEC(const void *) before = {0};
    EACH (name, cycle->assignment.cordons)
        if (store_find(store, KIND_NODE, "", *name))
            VEC_PUSH(&cycle->arena, &before, store_assume_cordon(store, *name));
    return (struct objects){before.items, before.count};
}

const struct plan *orders_refusal(struct cycle *cycle, const struct plan *rehearsed)
{
    size_t blocked = plan_blocked_count(rehearsed);
    if (!rehearsed->ended &&
        (!blocked || (rehearsed->moves.count && !cycle->assignment.all_or_nothing)))
        return NULL;
    struct plan *refusal = arena_copy(&cycle->arena, rehearsed, sizeof *refusal);
    refusal->moves = (struct moves){0};
    refusal->wave_count = 0;
    if (!refusal->ended)
        refusal->ended =
            arena_printf(&cycle->arena, "%zu pod%s cannot go", blocked, text_plural(blocked));
    EACH_POINTER (violation, refusal->violations)
        violation->cured = false;
    return refusal;
}

static bool shows_cordons(const struct cycle *cycle)
{
    EACH (name, cycle->assignment.cordons) {
        const struct node *node =
            store_find(cycle->controller->cluster.store, KIND_NODE, "", *name);
        if (node && !node->unschedulable)
            return false;
    }
    return true;
}

bool orders_cordon(struct cycle *cycle, struct error *error)
{
    if (shows_cordons(cycle))
        return true;
    struct gate gate = gate_open(cycle);
    enum reply reply = gate_cordon(&gate, cycle->assignment.cordons, error);
    gate_close(&gate);
    if (reply != REPLY_DONE)
        return false;
    EACH (name, cycle->assignment.cordons)
        log_info("cordoned node %s", *name);
    while (!shows_cordons(cycle) && !cycle_interruption(cycle))
        controller_pump(cycle->controller, POLL_MS);
    return true;
}
