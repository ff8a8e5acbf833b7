#include "known_landings.h"

enum {
    PREDICTIONS_WHEN_OUTSCORED = 3
};

static struct known_landing *find_like(const struct known_landings *landings,
                                       const struct view *view, const struct candidate *candidate,
                                       enum method method)
{
    EACH (known, *landings)
        if (known->method == method && candidates_alike(view->sched, &known->candidate, candidate))
            return known;
    return NULL;
}

bool known_landings_recall(const struct known_landings *landings, const struct view *view,
                           const struct candidate *candidate, enum method method,
                           struct meter *spare, struct hold *hold)
{
    const struct known_landing *known = find_like(landings, view, candidate, method);
    if (!known)
        return false;
    bool by_scores = known->hold.cause && !known->hold.anywhere;
    if ((by_scores && known->predictions < PREDICTIONS_WHEN_OUTSCORED) ||
        meter_spend_on_prediction(spare, view))
        return false;
    *hold = known->hold;
    hold->borrowed = known->candidate.pod->shape != candidate->pod->shape;
    return true;
}

void known_landings_add(struct known_landings *landings, const struct view *view,
                        const struct candidate *candidate, enum method method, struct hold hold)
{
    struct known_landing *known = find_like(landings, view, candidate, method);
    if (known)
        known->predictions++;
    else
        VEC_PUSH(NULL, landings, (struct known_landing){*candidate, method, hold, 1});
}
