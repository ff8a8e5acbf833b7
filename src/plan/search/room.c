#include "room.h"

#include <stdlib.h>

#include "clearing.h"
#include "every_landing.h"
#include "in_the_way.h"

/* Of the pods that give way, the highest priority and the greatest disruption. */
struct harm {
    int64_t priority;
    enum disruption disruption;
};

struct room {
    struct rearranger rearranger;
    const struct request *request;
    struct pod_info *served;
    struct attempts *steps;
    struct effort_used *used;

    struct meter meter;
    struct arena arena;
    struct map holds;         /* by pod: why it may not give way */
    struct map offered;       /* orders of pods, counted */
    struct map refuted;       /* pods that cannot go first */
    bool may_pass;            /* some hold will lift by itself */
    struct pod_info *example; /* the first that would have had to go, and why it cannot */
    struct hold example_hold;
    const struct harm *to_beat; /* that of a command which has been found, or NULL */
};

/* One order of pods, while it is being proved. */
struct proof {
    struct sequel sequel;
    struct room *room;
    struct transfers order;
    size_t done;
    uint64_t *avoided; /* a bitset of nodes */
    int node;          /* where the room is made */
};

static const struct pod_info *awaited_by(const struct goal *goal)
{
    return goal->aim == AIM_PLACE_POD ? goal->pod : NULL;
}

static void note_hold(struct room *room, struct pod_info *pod, struct hold hold)
{
    room->may_pass |= hold.passing;
    if (hold.cause && !room->example && !pod_belongs_to_node(pod->pod)) {
        room->example = pod;
        room->example_hold = hold;
    }
}

static bool is_cheaper(const struct room *room, const struct pod_info *pod)
{
    return pod_priority(pod->pod->spec) <= room->to_beat->priority &&
           candidates_disruption(room->request->view, pod) < room->to_beat->disruption;
}

static bool may_move(struct rearranger *rearranger, struct pod_info *pod)
{
    enum {
        WORK = 100
    };
    struct room *room = (struct room *)rearranger;
    if (room->to_beat && !is_cheaper(room, pod))
        return false;
    void **slot = map_slot(&room->holds, MAP_KEY(pod));
    if (!*slot) {
        struct hold hold = in_the_way_may_move(room->request, room->served, pod);
        meter_spend(rearranger->meter, WORK);
        *slot = arena_copy(&room->arena, &hold, sizeof hold);
    }
    const struct hold *hold = *slot;
    note_hold(room, pod, *hold);
    return !hold->cause;
}

/* The queue has been tried again after each step, so those ahead of the pod have had their turn. */
static bool is_placed(const struct proof *proof)
{
    const struct pod_info *pod = proof->room->served;
    return pod->presence != PRESENCE_ABSENT ||
           (proof->done == proof->order.count &&
            sched_check(proof->sequel.view->sched, pod, proof->node, 0) == FILTER_NONE);
}

static bool add_cure(const struct proof *proof, const struct ledger *ledger, struct attempts *rest)
{
    const struct request *request = proof->room->request;
    struct attempt attempt;
    if (!meter_spend_on_prediction(proof->sequel.meter, request->view) ||
        judge(request->view, ledger, search_intent(request, proof->room->served), JUDGE_LANDING,
              &attempt)
            .cause)
        return false;
    if (attempt.prediction.for_autoscaler)
        attempt_free(&attempt);
    else
        VEC_PUSH(NULL, rest, attempt);
    return rest->count > 0;
}

/* From the last move that frees room on the node, none may take any there. */
static bool may_take_room(const struct proof *proof)
{
    for (size_t i = proof->done + 1; i < proof->order.count; i++)
        if (proof->order.items[i].pod->node == proof->node)
            return true;
    return false;
}

/* The landings multiply with each step. In a long order only the first step's are all tried, and
 * the others get the same care in their turn. */
static size_t ties_to_try(const struct proof *proof)
{
    enum {
        LONGEST_TRIED_IN_FULL = 4
    };
    return proof->done && proof->order.count > LONGEST_TRIED_IN_FULL ? 0 : USUAL_TIES;
}

/* Under nomination it goes to the node that was found for it, unless a rule speaks against that. */
static enum prospect plan_step(struct proof *proof, const struct ledger *ledger,
                               struct intent intent, struct attempts *rest, struct hold *hold)
{
    struct intent named = intent;
    named.avoided = search_avoid_all_but(proof->room->request, intent.pod,
                                         proof->order.items[proof->done].node, &proof->room->arena);
    enum prospect prospect = PROSPECT_HELD;
    size_t ties = proof->sequel.most_ties;
    proof->sequel.most_ties = ties_to_try(proof);
    proof->done++;
    if (named.avoided)
        prospect = every_landing_plan(&proof->sequel, ledger, named, rest, hold);
    if (prospect == PROSPECT_HELD)
        prospect = every_landing_plan(&proof->sequel, ledger, intent, rest, hold);
    proof->done--;
    proof->sequel.most_ties = ties;
    return prospect;
}

static bool go_on(struct sequel *sequel, const struct ledger *ledger, struct attempts *rest)
{
    struct proof *proof = (struct proof *)sequel;
    struct room *room = proof->room;
    if (sequel->awaited && is_placed(proof))
        return true;
    if (proof->done == proof->order.count)
        return !sequel->awaited && add_cure(proof, ledger, rest);

    struct intent intent = search_intent(room->request, proof->order.items[proof->done].pod);
    struct hold hold;
    intent.aside = true;
    if (!may_take_room(proof))
        intent.avoided = proof->avoided;
    enum prospect prospect = plan_step(proof, ledger, intent, rest, &hold);
    if (prospect == PROSPECT_HELD)
        note_hold(room, intent.pod, hold);
    if (prospect == PROSPECT_HELD && !proof->done &&
        (intent.pod->node == proof->node || intent.avoided != proof->avoided))
        *map_slot(&room->refuted, MAP_KEY(intent.pod)) = room;
    return prospect == PROSPECT_POSSIBLE;
}

/* Whether it is the first time that these pods are offered in this order. */
static bool is_new(struct room *room, struct transfers order)
{
    struct pod_infos pods = {0};
    EACH (transfer, order)
        VEC_PUSH(NULL, &pods, transfer->pod);
    bool new = !(*map_counter(&room->offered, pods.items, pods.count * sizeof(void *)))++;
    free(pods.items);
    return new;
}

static bool accepts(struct rearranger *rearranger, struct transfers order, int node)
{
    struct room *room = (struct room *)rearranger;
    const struct view *view = rearranger->view;
    if (!is_new(room, order) || map_get(&room->refuted, MAP_KEY(order.items[0].pod)))
        return false;
    struct proof proof = {
        .sequel = {view, rearranger->meter, go_on, USUAL_TIES, awaited_by(room->request->goal)},
        .room = room,
        .order = order,
        .avoided = search_avoid(room->request, NULL, &room->arena),
        .node = node,
    };
    bitset_add(proof.avoided, node);
    return go_on(&proof.sequel, room->request->ledger, room->steps);
}

/* With the facts of its landing, if that fails even for a first step. */
static struct hold example_in_full(const struct room *room)
{
    const struct request *request = room->request;
    if (!request->effort.explains || !hold_is_by_landing(room->example_hold))
        return room->example_hold;
    struct intent intent = search_intent(request, room->example);
    struct attempt attempt = {0};
    intent.aside = true;
    struct hold hold =
        judge(request->view, request->ledger, intent, JUDGE_LANDING | JUDGE_FACTS, &attempt);
    attempt_free(&attempt);
    return hold.cause ? hold : room->example_hold;
}

static struct hold why_none(const struct room *room, int64_t most)
{
    const struct request *request = room->request;
    if (!room->example)
        return HOLD_WITH(NO_MOVES_MAKE_ROOM, .numbers = {most});
    const struct meta *meta = &room->example->pod->meta;
    struct hold example = example_in_full(room);
    struct hold hold =
        HOLD_WITH(ONE_IN_THE_WAY_STAYS, .numbers = {most},
                  .texts = {meta->namespace, meta->name, room->example->pod->node_name,
                            hold_words(example, view_pool(request->view))});
    hold.settings = hold_settings(example, view_policy(request->view, room->example));
    return hold;
}

/* Moves gather room, and make none. A pod that is on a node may give its own up first. */
static struct hold exceeds_all_room(const struct view *view, const struct pod_info *pod)
{
    bool leaves_first =
        pod->presence != PRESENCE_ABSENT && view_replacement_moments(view, pod) == REPLACED_AFTER;
    EACH (need, pod->demand->needs) {
        const struct resource *resource = need->resource;
        double total = leaves_first ? (double)need->amount : 0, largest = 0;
        for (int node = 0; node < view->nodes->count; node++) {
            total += (double)MAX(0, resource->allocatable[node] - resource->live[node]);
            largest = MAX(largest, (double)resource->allocatable[node]);
        }
        /* The scheduler may have been told to ignore one that no node has. */
        if (largest > 0 && largest < (double)need->amount)
            return HOLD_WITH(LARGER_THAN_NODES, .texts = {resource->name});
        if (largest > 0 && total < (double)need->amount)
            return HOLD_WITH(CLUSTER_IS_FULL, .texts = {resource->name});
    }
    return NO_HOLD;
}

static struct harm harm_of(const struct room *room, const struct attempts *steps)
{
    struct harm harm = {INT64_MIN, DISRUPTS_REPLICA};
    EACH (attempt, *steps) {
        if (!attempt->aside)
            continue;
        enum disruption disruption = candidates_disruption(room->request->view, attempt->old);
        harm.priority = MAX(harm.priority, pod_priority(attempt->old->pod->spec));
        harm.disruption = MAX(harm.disruption, disruption);
    }
    return harm;
}

/* Replaces the command by one of so many moves, if the work that is left for improving finds one.
 */
static bool improve(struct room *room, const uint64_t *nodes, int64_t moves)
{
    enum {
        PARTS = 4 /* of what is left, one search may use one */
    };
    struct attempts *best = room->steps, other = {0};
    int64_t *spent = &room->used->work_to_improve,
            allowed = (room->request->effort.work_to_improve - *spent) / PARTS;
    if (allowed <= room->request->view->nodes->count)
        return false;
    room->steps = &other;
    room->meter = (struct meter){.left = allowed};
    bool found = rearrange_for(&room->rearranger, room->served, nodes, moves);
    *spent += allowed - room->meter.left;
    room->steps = best;
    if (found) {
        attempts_free(best);
        *best = other;
    }
    return found;
}

/* Seeks a command that is as short and disrupts less, for as long as there is one. */
static void seek_cheaper(struct room *room, const uint64_t *nodes, int64_t moves)
{
    struct harm harm = harm_of(room, room->steps);
    room->to_beat = &harm;
    while (harm.disruption != DISRUPTS_REPLICA && improve(room, nodes, moves)) {
        /* In an arrangement, a pod's siblings may have been elsewhere. */
        struct harm lower = harm_of(room, room->steps);
        harm = (struct harm){lower.priority, MIN(lower.disruption, harm.disruption - 1)};
    }
    room->to_beat = NULL;
}

/* Its allowance is its own, so that a pod whose search was hopeless costs those behind it nothing.
 * Where it fails, the exact search finds what is to blame. */
static bool try_clearing(struct room *room)
{
    const struct request *request = room->request;
    int64_t most = view_policy(request->view, room->served)->max_moves_for_room;
    room->meter = (struct meter){.left = USUAL_WORK};
    enum cleared cleared = clear_for(&room->rearranger, room->served, most - request->moves_aside);
    if (cleared == CLEARED_NOTHING) {
        room->example = NULL;
        room->may_pass = false;
        room->offered = room->refuted = (struct map){.arena = &room->arena};
        return false;
    }
    int64_t moves = cleared == CLEARED_THRIFTILY ? (int64_t)room->steps->count : 1;
    while (moves < (int64_t)room->steps->count && !improve(room, NULL, moves))
        moves++;
    seek_cheaper(room, NULL, moves);
    return true;
}

/* Each length has an allowance of its own, or a large cluster would never get past the first. */
static struct hold try_lengths(struct room *room, const uint64_t *nodes)
{
    enum {
        MOST_LENGTHS_CUT_SHORT = 4,
        LONGEST = 64
    };
    const struct request *request = room->request;
    int64_t most = view_policy(request->view, room->served)->max_moves_for_room, cut_short = 0;
    for (int64_t moves = 1;
         moves <= MIN(LONGEST, most - request->moves_aside) && cut_short < MOST_LENGTHS_CUT_SHORT;
         moves++) {
        if (!ledger_may_plan_on(request->ledger, request->view))
            return HOLD(CYCLE_ENDED);
        room->meter = (struct meter){.left = request->effort.work};
        if (rearrange_for(&room->rearranger, room->served, nodes, moves)) {
            seek_cheaper(room, nodes, moves);
            return NO_HOLD;
        }
        cut_short += room->meter.ran_out;
    }
    room->used->bounds_reached += cut_short > 0;
    return hold_passing_if(cut_short ? HOLD(SEARCH_BOUND) : why_none(room, most), room->may_pass);
}

struct hold room_find(const struct request *request, struct pod_info *served, const uint64_t *nodes,
                      struct answer *answer)
{
    struct hold hold = exceeds_all_room(request->view, served);
    if (hold.cause)
        return hold;
    struct room room = {
        .rearranger = {request->view, &room.meter, .may_move = may_move, .accepts = accepts},
        .request = request,
        .served = served,
        .steps = &answer->attempts,
        .used = &answer->used};
    room.holds.arena = room.offered.arena = room.refuted.arena =
        room.rearranger.rankings.known.arena = &room.arena;
    hold = awaited_by(request->goal) && try_clearing(&room) ? NO_HOLD : try_lengths(&room, nodes);
    if (!hold.cause)
        attempts_name_served(&answer->attempts, awaited_by(request->goal));
    arena_free(&room.arena);
    return hold;
}
