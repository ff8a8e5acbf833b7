#include "scarce_room.h"

#include <stdlib.h>

#include "../judge/landing/landing.h"
#include "every_landing.h"

/* Of the hardest pods, how many are looked at, and how many are rehearsed before each move. */
enum {
    MOST_EXAMINED = 48,
    MOST_REHEARSED = 12
};

struct rehearsal {
    struct sequel sequel;
    const struct request *request;
    struct pod_infos pods;
};

/* The pods of all the order's nodes that need a place, hardest first. On the heap. */
static struct candidates list_remaining(const struct request *request)
{
    struct candidates all = {0}, some = {0};
    EACH_POINTER (goal, request->view->goals) {
        if (goal->origin != request->goal->origin)
            continue;
        candidates_list(request->view, goal, &some);
        EACH (candidate, some)
            if (intent_needs_landing(search_intent(request, candidate->pod)))
                VEC_PUSH(NULL, &all, *candidate);
    }
    free(some.items);
    candidates_sort(&all);
    return all;
}

/* The least share of what the others ask of one resource that closes the node to the pod. */
static double share_that_closes(const struct pod_info *pod, const double *asked, int node)
{
    double least = INT32_MAX;
    EACH (need, pod->demand->needs) {
        const struct resource *resource = need->resource;
        int64_t spare = resource->allocatable[node] - resource->requested[node] - need->amount;
        least = MIN(least, (double)spare / MAX(1, asked[need - pod->demand->needs.items]));
    }
    return least;
}

/* Whether the pod has a place now, and the others could take the last. They can spend what they ask
 * of each resource only once. */
static bool may_be_shut_out(struct sched *sched, const struct pod_info *old, struct candidates all)
{
    const struct pod_info *pod = sched_replacement(sched, old);
    size_t needs = pod->demand->needs.count;
    struct nodes open = sched_feasible(sched, pod, NULL);
    if (!open.count || open.count >= all.count)
        return false;
    double *asked = memory_alloc(needs + 1, sizeof *asked), shares = 0, most = 0;
    for (size_t i = 0; i < needs; i++)
        EACH (other, all)
            if (other->pod != old)
                asked[i] +=
                    (double)demand_of(other->pod->demand, pod->demand->needs.items[i].resource);
    EACH (node, open) {
        double share = share_that_closes(pod, asked, *node);
        shares += share;
        most = MAX(most, share);
    }
    free(asked);
    return most < 1 && shares < (double)needs;
}

/* Whether the zone or node that `moved` goes to can close others to the pod. */
static bool is_bound_to(struct sched *sched, const struct pod_info *old,
                        const struct pod_info *moved)
{
    const struct pod_spec *spec = old->pod->spec;
    bool has_hard_rule = spec->affinity.count || spec->anti_affinity.count;
    EACH (constraint, spec->spread)
        has_hard_rule |= constraint->when_unsatisfiable == SPREAD_DO_NOT_SCHEDULE;
    return has_hard_rule && sched_heeds(sched, old, moved);
}

/* Only their room matters here. Whatever else holds them is found in their own turn. */
static bool go_on(struct sequel *sequel, const struct ledger *ledger, struct attempts *rest)
{
    const struct rehearsal *rehearsal = (struct rehearsal *)sequel;
    size_t checkpoint = sched_checkpoint(sequel->view->sched);
    bool fits = true;
    for (size_t i = 0; fits && i < rehearsal->pods.count; i++) {
        struct attempt attempt;
        fits = !landing_predict(sequel->view, ledger,
                                search_intent(rehearsal->request, rehearsal->pods.items[i]), false,
                                &attempt)
                    .cause;
        if (fits) {
            attempt_try(sequel->view, &attempt);
            VEC_PUSH(NULL, rest, attempt);
        }
    }
    sched_undo(sequel->view->sched, checkpoint);
    if (!fits)
        attempts_free(rest);
    return fits;
}

static bool plan_around(struct rehearsal *rehearsal, struct intent intent, struct attempt *attempt)
{
    struct attempts steps = {0};
    struct hold hold;
    bool found = every_landing_plan(&rehearsal->sequel, rehearsal->request->ledger, intent, &steps,
                                    &hold) == PROSPECT_POSSIBLE &&
                 steps.items[0].method == attempt->method;
    if (found) {
        struct attempt heedless = *attempt;
        *attempt = steps.items[0];
        steps.items[0] = heedless;
    }
    attempts_free(&steps);
    return found;
}

bool scarce_room_spare(const struct request *request, struct intent intent, struct attempt *attempt)
{
    if (attempt->prediction.node == NO_NODE)
        return true;
    struct meter meter = {.left = USUAL_WORK};
    struct rehearsal rehearsal = {{request->view, &meter, go_on, USUAL_TIES, NULL},
                                  .request = request};
    struct candidates all = list_remaining(request);
    for (size_t i = 0; i < MIN(all.count, MOST_EXAMINED) && rehearsal.pods.count < MOST_REHEARSED;
         i++)
        if (all.items[i].pod != intent.pod &&
            (is_bound_to(request->view->sched, all.items[i].pod, intent.pod) ||
             may_be_shut_out(request->view->sched, all.items[i].pod, all)))
            VEC_PUSH(NULL, &rehearsal.pods, all.items[i].pod);
    bool spares = !rehearsal.pods.count || plan_around(&rehearsal, intent, attempt);
    free(rehearsal.pods.items);
    free(all.items);
    return spares;
}
