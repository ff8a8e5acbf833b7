#include "scarce_room.h"

#include <stdlib.h>

#include "../judge/landing/landing.h"
#include "every_landing.h"

/* Of the hardest pods, how many are rehearsed before each move: where room is short, and where only
 * their rules could shut them out. */
enum {
    MOST_SHORT_OF_ROOM = 32,
    MOST_BOUND = 12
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

/* Whether the others could take the pod's last place among the nodes. They can spend what they ask
 * of each resource only once. */
static bool may_fill(const struct pod_info *pod, const double *asked, struct nodes nodes)
{
    double shares = 0, most = 0;
    EACH (node, nodes) {
        double share = share_that_closes(pod, asked, *node);
        shares += share;
        most = MAX(most, share);
    }
    return nodes.count && most < 1 && shares < (double)pod->demand->needs.count;
}

static bool has_hard_rule(const struct pod_spec *spec)
{
    bool has = spec->affinity.count || spec->anti_affinity.count;
    EACH (constraint, spec->spread)
        has |= constraint->when_unsatisfiable == SPREAD_DO_NOT_SCHEDULE;
    return has;
}

/* By the time that it goes, a hard rule may leave the pod any one zone. */
static bool may_fill_a_zone(struct sched *sched, const struct pod_info *pod, const double *asked,
                            struct arena *arena)
{
    const int *zones = sched_zones(sched);
    struct nodes open = sched_order(sched);
    open.items = arena_copy(arena, open.items, open.count * sizeof *open.items);
    sched_keep_passing(sched, pod, &open, 1U << FILTER_SPREAD | 1U << FILTER_POD_AFFINITY);
    struct nodes zone = {ARENA_ARRAY(arena, int, open.count), 0};
    while (open.count) {
        int first = zones[open.items[0]];
        zone.count = open.count;
        memcpy(zone.items, open.items, open.count * sizeof *open.items);
        KEEP_IF(&zone, node, zones[node] == first);
        if (may_fill(pod, asked, zone))
            return true;
        KEEP_IF(&open, node, zones[node] != first);
    }
    return false;
}

static bool is_short_of_room(struct sched *sched, const struct pod_info *old, struct candidates all)
{
    const struct pod_info *pod = sched_replacement(sched, old);
    struct arena arena = {0};
    double *asked = ARENA_ARRAY(&arena, double, pod->demand->needs.count);
    for (size_t i = 0; i < pod->demand->needs.count; i++)
        EACH (other, all)
            if (other->pod != old)
                asked[i] +=
                    (double)demand_of(other->pod->demand, pod->demand->needs.items[i].resource);
    struct nodes open = sched_feasible(sched, pod, NULL);
    bool is = (open.count < all.count && may_fill(pod, asked, open)) ||
              (has_hard_rule(pod->pod->spec) && may_fill_a_zone(sched, pod, asked, &arena));
    arena_free(&arena);
    return is;
}

/* One that is short of room depends on where all before it land. `out` grows on the heap. */
static void list_at_risk(const struct request *request, const struct pod_info *moved,
                         struct pod_infos *out)
{
    struct sched *sched = request->view->sched;
    struct candidates all = list_remaining(request),
                      hardest = {.items = all.items, .count = MIN(all.count, MOST_SHORT_OF_ROOM)};
    bool any_short = false;
    EACH (each, hardest)
        any_short = any_short || (each->pod != moved && is_short_of_room(sched, each->pod, all));
    EACH (each, hardest)
        if (each->pod != moved &&
            (any_short || (out->count < MOST_BOUND && has_hard_rule(each->pod->pod->spec) &&
                           sched_heeds(sched, each->pod, moved))))
            VEC_PUSH(NULL, out, each->pod);
    free(all.items);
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
    list_at_risk(request, intent.pod, &rehearsal.pods);
    bool spares = !rehearsal.pods.count || plan_around(&rehearsal, intent, attempt);
    free(rehearsal.pods.items);
    return spares;
}
