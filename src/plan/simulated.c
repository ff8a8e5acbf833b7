#include "simulated.h"

#include "respread/quota.h"

/* The replacement has taken the place of a pod that was not Ready. */
static void heal_budgets(const struct view *view, struct ledger *ledger, const struct step *step)
{
    EACH_POINTER (budget, *sched_budgets(view->sched, step->replacement))
        ledger_add_unshown(ledger, budget, NULL, 1);
}

static void charge_quotas(const struct view *view, struct ledger *ledger, const struct step *step)
{
    struct objects quotas = store_list_in(view->options->store, KIND_QUOTA, step->namespace);
    EACH (object, quotas) {
        const struct quota *quota = *object;
        EACH (hard, quota->hard)
            ledger_add_unshown(ledger, quota, hard->name,
                               quota_charge(quota, &step->expected, hard->name) -
                                   quota_charge(quota, step->pod, hard->name));
    }
}

static void finish(struct view *view, struct ledger *ledger, struct step *step)
{
    int node = step->prediction.node;
    if (node != NO_NODE) {
        sched_set_ready(view->sched, step->replacement, true);
        if (!pod_is_ready(step->pod))
            heal_budgets(view, ledger, step);
        step->move->landed_on = view_node_name(view, node);
    } else if (step->replacement && !step->predicted) {
        sched_schedule(view->sched, step->replacement);
    }
    if (step->replacement)
        charge_quotas(view, ledger, step);
    sched_set(view->sched, step->old, NO_NODE, PRESENCE_ABSENT);
    if (step->leaving)
        queue_retry(view->queue, step->old, step->source, INT64_MIN);
    struct pod_info *served =
        step->serves
            ? sched_find_pod(view->sched, step->serves->meta.namespace, step->serves->meta.name)
            : NULL;
    if (served && served->presence == PRESENCE_ABSENT)
        sched_schedule(view->sched, served);
    step->steering = false;
    step->move->outcome = OUTCOME_PLANNED;
    step->move->started_ms = step->move->evicted_ms = 0;
    if (step->predicted)
        ledger_see_created(ledger, step, view->now_ms);
    ledger_end_probation(ledger, step, true, view->now_ms);
    ledger_see_gone(ledger, step, view->now_ms);
    ledger_settle(ledger, step, step->predicted ? OUTCOME_LANDED : OUTCOME_REMOVED, view->now_ms);
}

void simulated_finish_steps(struct view *view, struct ledger *ledger)
{
    EACH_POINTER (step, ledger->in_flight)
        finish(view, ledger, step);
    view->changed = true;
    ledger_tidy(ledger);
}
