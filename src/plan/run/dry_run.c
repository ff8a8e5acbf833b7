#include "dry_run.h"

#include "respread/quota.h"

static int64_t fixed_time(struct executor *executor)
{
    return ((const struct dry_executor *)executor)->now_ms;
}

static struct start agree(struct executor *executor, const struct move *move, struct error *why)
{
    (void)executor, (void)move, (void)why;
    return (struct start){.reply = REPLY_DONE};
}

/* Every move is over before a further write could fall due. */
struct dry_executor dry_executor_new(int64_t now_ms)
{
    return (struct dry_executor){{.now_ms = fixed_time, .start = agree}, now_ms};
}

/* The replacement has taken the place of a pod that was not Ready. */
static void heal_budgets(const struct view *view, struct ledger *ledger,
                         const struct attempt *attempt)
{
    EACH_POINTER (budget, *sched_budgets(view->sched, attempt->replacement))
        ledger_add_unshown(ledger, budget, NULL, 1);
}

static void charge_quotas(const struct view *view, struct ledger *ledger,
                          const struct attempt *attempt)
{
    struct objects quotas = store_list_in(view->options->store, KIND_QUOTA, attempt->namespace);
    EACH (object, quotas) {
        const struct quota *quota = *object;
        EACH (hard, quota->hard)
            ledger_add_unshown(ledger, quota, hard->name,
                               quota_charge(quota, &attempt->expected, hard->name) -
                                   quota_charge(quota, attempt->pod, hard->name));
    }
}

static void finish(struct view *view, struct ledger *ledger, struct attempt *attempt)
{
    int node = attempt->prediction.node;
    if (node != NO_NODE) {
        sched_set_ready(view->sched, attempt->replacement, true);
        if (!pod_is_ready(attempt->pod))
            heal_budgets(view, ledger, attempt);
        attempt->move->landed_on = view_node_name(view, node);
    } else if (attempt->replacement && !attempt->predicted) {
        sched_schedule(view->sched, attempt->replacement);
    }
    if (attempt->replacement)
        charge_quotas(view, ledger, attempt);
    sched_set(view->sched, attempt->old, NO_NODE, PRESENCE_ABSENT);
    if (attempt->leaving)
        queue_retry(view->queue, attempt->old, attempt->source, INT64_MIN);
    struct pod_info *served = attempt->serves
                                  ? sched_find_pod(view->sched, attempt->serves->meta.namespace,
                                                   attempt->serves->meta.name)
                                  : NULL;
    if (served && served->presence == PRESENCE_ABSENT)
        sched_schedule(view->sched, served);
    attempt->steering = false;
    attempt->move->outcome = OUTCOME_PLANNED;
    attempt->move->started_ms = attempt->move->evicted_ms = 0;
    if (attempt->predicted)
        ledger_see_created(ledger, attempt, view->now_ms);
    ledger_end_probation(ledger, attempt, true, view->now_ms);
    ledger_see_gone(ledger, attempt, view->now_ms);
    ledger_settle(ledger, attempt, attempt->predicted ? OUTCOME_LANDED : OUTCOME_REMOVED,
                  view->now_ms);
}

void dry_run_follow(struct view *view, struct ledger *ledger, struct moves *settled)
{
    (void)settled;
    EACH_POINTER (attempt, ledger->in_flight)
        finish(view, ledger, attempt);
    view->changed |= ledger->in_flight.count > 0;
}
