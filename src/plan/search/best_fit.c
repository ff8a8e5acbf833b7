#include "best_fit.h"

#include <float.h>

#include "../judge/landing/trial.h"
#include "rankings.h"

/* For one node's sake. */
enum {
    MOST_SWAPS = 3000
};

/* A pod of a node that is to be emptied. */
struct mover {
    struct trial trial;
    struct pod_info *replacement;
    const uint64_t *selected; /* these two are bitsets of nodes */
    const uint64_t *tolerated;
    double size;   /* by the resources' weights */
    double weight; /* what it costs to take its place */
    int node;      /* or NO_NODE, and then the old pod is back on its own */
};
struct movers VEC(struct mover *);

struct change {
    struct mover *mover;
    int from;
};

struct best_fit {
    const struct view *view;
    const struct ledger *ledger;
    const struct light_nodes *light;
    struct arena *arena;
    struct meter meter;
    double *room;            /* by node, as a mover's size; negative if it takes no pod */
    struct movers *arrivals; /* by node */

    /* For the node that is being emptied */
    struct movers homeless;
    struct VEC(struct change) changes;
};

/* A node for a mover, and those that would have to make way there. */
struct place {
    int node;
    struct mover *displaced[2];
    double cost;
};

static double room_on(const struct best_fit *fit, int node)
{
    double room = 0;
    EACH (stock, fit->light->stocks)
        room += stock->weight * (double)MAX(0, stock->resource->allocatable[node] -
                                                   stock->resource->requested[node]);
    /* Rounding must not hide a perfect fit. */
    return room * (1 + 1e-9);
}

struct best_fit *best_fit_new(const struct request *request, const struct light_nodes *light,
                              int64_t work, struct arena *arena)
{
    size_t nodes = (size_t)request->view->nodes->count;
    struct best_fit *fit = ARENA_NEW(arena, struct best_fit);
    *fit = (struct best_fit){request->view,
                             request->ledger,
                             light,
                             arena,
                             .meter.left = work,
                             .room = ARENA_ARRAY(arena, double, nodes),
                             .arrivals = ARENA_ARRAY(arena, struct movers, nodes)};
    for (int node = 0; node < (int)nodes; node++)
        fit->room[node] = bitset_has(light->open, node) ? room_on(fit, node) : -1;
    return fit;
}

static struct mover *mover_new(const struct best_fit *fit, const struct goal *goal,
                               struct pod_info *pod)
{
    struct sched *sched = fit->view->sched;
    struct mover *mover = ARENA_NEW(fit->arena, struct mover);
    struct intent intent = {.goal = goal, .pod = pod};
    mover->trial = trial_new(fit->view, fit->ledger, intent, fit->arena);
    mover->replacement = sched_replacement(sched, pod);
    mover->selected = sched_affine_nodes(sched, mover->replacement->pod->spec);
    mover->tolerated = sched_tolerated_nodes(sched, mover->replacement->pod->spec);
    mover->weight = mover->size = light_nodes_size_of(fit->light, mover->replacement);
    mover->node = NO_NODE;
    return mover;
}

static void put(struct best_fit *fit, struct mover *mover, int node)
{
    struct sched *sched = fit->view->sched;
    int from = mover->node;
    bool placed = node != NO_NODE;
    mover->node = node;
    sched_set(sched, mover->replacement, node, placed ? PRESENCE_LIVE : PRESENCE_ABSENT);
    sched_set(sched, mover->trial.old, placed ? NO_NODE : mover->trial.source,
              placed ? PRESENCE_ABSENT : PRESENCE_LIVE);
    if (from != NO_NODE) {
        size_t at = 0;
        while (fit->arrivals[from].items[at] != mover)
            at++;
        VEC_REMOVE(&fit->arrivals[from], at);
        fit->room[from] = fit->room[from] < 0 ? -1 : room_on(fit, from);
    }
    if (placed) {
        VEC_PUSH(fit->arena, &fit->arrivals[node], mover);
        fit->room[node] = room_on(fit, node);
    }
}

/* The same, so that it can be taken back. */
static void change(struct best_fit *fit, struct mover *mover, int node)
{
    VEC_PUSH(fit->arena, &fit->changes, (struct change){mover, mover->node});
    put(fit, mover, node);
    if (node == NO_NODE)
        VEC_PUSH(fit->arena, &fit->homeless, mover);
}

/* Under a hard constraint, a move between domains holds only in some orders of the moves. */
static bool changes_domain(struct sched *sched, const struct mover *mover, int node)
{
    EACH_POINTER (spread, *sched_spreads(sched, mover->replacement)) {
        const struct topology *topology = spread->topology;
        if (spread->constraint.when_unsatisfiable == SPREAD_DO_NOT_SCHEDULE &&
            !text_eq(topology->key, LABEL_HOSTNAME) &&
            topology->domain_of[node] != topology->domain_of[mover->trial.source])
            return true;
    }
    return false;
}

/* A named node overrules the scheduler's scores, and so must not go against the pod's wishes. */
static bool is_less_preferred(struct sched *sched, const struct mover *mover, int node)
{
    const struct pod_spec *spec = mover->replacement->pod->spec;
    if (!spec->preferred_nodes.count && !spec->preferred_affinity.count &&
        !spec->preferred_anti_affinity.count && !spec->spread.count)
        return false;
    int both[] = {node, mover->trial.source};
    int64_t totals[COUNT_OF(both)];
    sched_score_preferences(sched, mover->replacement, (struct nodes){both, COUNT_OF(both)},
                            totals);
    return totals[0] < totals[1];
}

/* Asks the scheduler's filters and the other rules. */
static bool is_good(const struct best_fit *fit, const struct mover *mover, struct place place)
{
    const struct view *view = fit->view;
    struct sched *sched = view->sched;
    if (!trial_accepts(&mover->trial, place.node) || changes_domain(sched, mover, place.node))
        return false;
    size_t checkpoint = sched_checkpoint(sched);
    for (size_t i = 0; i < COUNT_OF(place.displaced) && place.displaced[i]; i++) {
        const struct mover *other = place.displaced[i];
        sched_set(sched, other->replacement, NO_NODE, PRESENCE_ABSENT);
        sched_set(sched, other->trial.old, other->trial.source, PRESENCE_LIVE);
    }
    sched_set(sched, mover->trial.old, mover->trial.source, PRESENCE_TERMINATING);
    bool good = sched_check(sched, mover->replacement, place.node, 0) == FILTER_NONE;
    sched_set(sched, mover->trial.old, NO_NODE, PRESENCE_ABSENT);
    good = good && !is_less_preferred(sched, mover, place.node);
    if (good)
        trial_compare(&mover->trial, (struct nodes){&place.node, 1});
    sched_undo(sched, checkpoint);
    return good && bitset_has(view->scratch.better, place.node);
}

static bool has_resources(const struct mover *mover, struct place place)
{
    if (!bitset_has(mover->selected, place.node) || !bitset_has(mover->tolerated, place.node))
        return false;
    EACH (need, mover->replacement->demand->needs) {
        int64_t lack = need_lacks(need, place.node);
        for (size_t i = 0; lack > 0 && i < COUNT_OF(place.displaced) && place.displaced[i]; i++)
            lack -= demand_of(place.displaced[i]->replacement->demand, need->resource);
        if (lack > 0)
            return false;
    }
    return true;
}

/* The cheapest place so far. Without `careful`, it goes by resources alone. */
struct choice {
    const struct mover *mover;
    bool careful;
    struct place best;
};

static void consider(const struct best_fit *fit, struct choice *choice, struct place place)
{
    if (has_resources(choice->mover, place) &&
        (!choice->careful || is_good(fit, choice->mover, place)))
        choice->best = place;
}

typedef void survey_fn(struct best_fit *fit, struct choice *choice);

static void survey_gaps(struct best_fit *fit, struct choice *choice)
{
    const double *room = fit->room, size = choice->mover->size;
    for (int node = 0, count = fit->view->nodes->count; node < count; node++)
        if (room[node] >= size && room[node] < choice->best.cost)
            consider(fit, choice, (struct place){node, .cost = room[node]});
}

static void survey_swaps(struct best_fit *fit, struct choice *choice)
{
    size_t work = (size_t)fit->view->nodes->count;
    for (int node = 0; node < fit->view->nodes->count; node++) {
        struct movers there = fit->arrivals[node];
        double lack = choice->mover->size - fit->room[node];
        for (size_t i = 0; i < there.count; i++) {
            struct mover *one = there.items[i];
            if (one->weight >= choice->best.cost)
                continue;
            if (one->size >= lack)
                consider(fit, choice, (struct place){node, {one}, one->weight});
            for (size_t j = 0; j < i; j++) {
                struct mover *other = there.items[j];
                double cost = one->weight + other->weight;
                if (cost < choice->best.cost && one->size + other->size >= lack)
                    consider(fit, choice, (struct place){node, {one, other}, cost});
            }
            work += i;
        }
        work += there.count;
    }
    meter_spend(&fit->meter, work);
}

/* The node that resources point to is mostly good, and asking about one costs far less. */
static struct place find_place(struct best_fit *fit, const struct mover *mover, survey_fn *survey)
{
    const struct place nowhere = {NO_NODE, .cost = DBL_MAX};
    struct choice choice = {mover, .best = nowhere};
    survey(fit, &choice);
    if (choice.best.node == NO_NODE || is_good(fit, mover, choice.best))
        return choice.best;
    choice = (struct choice){mover, .careful = true, .best = nowhere};
    survey(fit, &choice);
    return choice.best;
}

static struct mover *take_heaviest(struct movers *movers)
{
    size_t heaviest = 0;
    for (size_t i = 1; i < movers->count; i++)
        heaviest = movers->items[i]->weight > movers->items[heaviest]->weight ? i : heaviest;
    struct mover *mover = movers->items[heaviest];
    VEC_REMOVE(movers, heaviest);
    return mover;
}

static bool place_homeless(struct best_fit *fit)
{
    for (int swaps = 0; fit->homeless.count;) {
        struct mover *mover = take_heaviest(&fit->homeless);
        struct place place = find_place(fit, mover, survey_gaps);
        if (place.node == NO_NODE && swaps++ < MOST_SWAPS && fit->meter.left > 0) {
            mover->weight += mover->size;
            place = find_place(fit, mover, survey_swaps);
        }
        if (place.node == NO_NODE)
            return false;
        for (size_t i = 0; i < COUNT_OF(place.displaced) && place.displaced[i]; i++)
            change(fit, place.displaced[i], NO_NODE);
        change(fit, mover, place.node);
    }
    return true;
}

bool best_fit_empty(struct best_fit *fit, const struct light_node *light)
{
    int node = light->goal->node;
    fit->room[node] = -1;
    fit->homeless.count = fit->changes.count = 0;
    while (fit->arrivals[node].count)
        change(fit, fit->arrivals[node].items[0], NO_NODE);
    EACH_POINTER (pod, light->pods)
        VEC_PUSH(fit->arena, &fit->homeless, mover_new(fit, light->goal, pod));
    bool emptied = place_homeless(fit);
    for (size_t i = fit->changes.count; i-- > 0;) {
        struct change made = fit->changes.items[i];
        made.mover->weight = made.mover->size;
        if (!emptied)
            put(fit, made.mover, made.from);
    }
    if (!emptied && bitset_has(fit->light->open, node))
        fit->room[node] = room_on(fit, node);
    return emptied;
}

void best_fit_write(const struct best_fit *fit, struct layout *layout)
{
    for (int node = 0; node < fit->view->nodes->count; node++)
        EACH_POINTER (mover, fit->arrivals[node])
            *map_slot(&layout->places, MAP_KEY(mover->trial.old->pod->meta.uid)) =
                (void *)view_node_name(fit->view, node);
}
