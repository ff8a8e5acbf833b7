#include "own_drain.h"

#include "respread/runner.h"

static void add_note(const struct plan *plan, struct simulation *simulation)
{
    size_t dark = 0, surged = 0, awaited = 0;
    unsigned consents = 0;
    EACH_POINTER (move, plan->moves) {
        dark += move->step.goes_dark;
        surged += move->step.method == METHOD_SURGE;
        consents |= move->step.consents | (move->step.goes_dark ? CONSENT_DOWNTIME : 0);
    }
    EACH (held, plan->held)
        awaited += held->pods.count;
    bool finishes = awaited < simulation->blocked.count + simulation->returned.count;
    if (plan_blocked_count(plan) || (!finishes && (!surged || dark >= simulation->dark.count)))
        return;
    struct buffer note = {0};
    buffer_add_text(&note, "respread drain");
    for (enum consent consent = 1; consent < CONSENT_END; consent <<= 1)
        if (consents & consent)
            buffer_printf(&note, " --%s", consent_name(consent));
    buffer_printf(&note,
                  " would get further: it would move %zu pod%s, %zu by surge, and take %zu "
                  "workload%s dark",
                  plan->moves.count, text_plural(plan->moves.count), surged, dark,
                  text_plural(dark));
    VEC_PUSH(&simulation->arena, &simulation->notes, buffer_finish(&note, &simulation->arena));
}

/* It gets every consent, since the simulated kubectl drain evicts whatever it can. */
void own_drain_compare(const struct what_if *what_if, struct simulation *simulation)
{
    if (!what_if->policies ||
        !(simulation->blocked.count || simulation->returned.count || simulation->dark.count))
        return;
    const struct order order = {ORDER_DRAIN, CONSENT_END - 1,
                                .nodes = {what_if->drained.items, what_if->drained.count}};
    const struct plan_options options = {what_if->store, what_if->policies, what_if->scheduler,
                                         .orders = {&order, 1}};
    struct planner *planner;
    struct error ignored;
    if (!planner_new(&options, &planner, &ignored))
        return;
    runner_dry_run(planner, what_if->now_ms);
    add_note(planner_finish(planner, what_if->now_ms, NULL), simulation);
    planner_free(planner);
}
