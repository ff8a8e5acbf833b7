#include "room.h"

#include <stdlib.h>

#include "foresight.h"
#include "in_the_way.h"
#include "judge.h"
#include "sketch.h"

/* Of the pods that give way, the highest priority and the greatest disruption. */
struct toll {
    int64_t priority;
    enum disruption disruption;
};

struct room {
    struct sketcher sketcher;
    const struct search_input *input;
    struct pod_info *served;
    struct command *command;

    struct effort effort;
    struct arena arena;
    struct map holds;         /* by pod: why it may not give way */
    struct map refuted;       /* orders of pods, and pods that cannot go first */
    bool may_pass;            /* some hold will lift by itself */
    struct pod_info *example; /* the first that would have had to go, and why it cannot */
    struct hold example_hold;
    const struct toll *to_beat; /* that of a command which has been found, or NULL */
};

/* One order of pods, while it is being proved. */
struct proof {
    struct foresight foresight;
    struct room *room;
    struct pod_infos order;
    size_t done;
    uint64_t *shunned; /* a bitset of nodes */
    int node;          /* where the room is made */
};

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
           candidates_disruption(room->input->view, room->sketcher.rule, pod) <
               room->to_beat->disruption;
}

static bool may_move(struct sketcher *sketcher, struct pod_info *pod)
{
    enum {
        WORK = 100
    };
    struct room *room = (struct room *)sketcher;
    if (room->to_beat && !is_cheaper(room, pod))
        return false;
    void **slot = map_slot(&room->holds, MAP_KEY(pod));
    if (!*slot) {
        struct hold hold = in_the_way_may_move(room->input, room->served, pod);
        effort_spend(sketcher->effort, WORK);
        *slot = arena_copy(&room->arena, &hold, sizeof hold);
        note_hold(room, pod, hold);
    }
    return !((const struct hold *)*slot)->cause;
}

/* The queue has been tried again after each step, so those ahead of the pod have had their turn. */
static bool is_placed(const struct proof *proof)
{
    const struct pod_info *pod = proof->room->served;
    return pod->presence != PRESENCE_ABSENT ||
           (proof->done == proof->order.count &&
            sched_check(proof->foresight.view->sched, pod, proof->node, 0) == FILTER_NONE);
}

static bool add_cure(const struct proof *proof, const struct ledger *ledger, struct command *rest)
{
    const struct search_input *input = proof->room->input;
    struct step step;
    if (!effort_spend_on_prediction(proof->foresight.effort, input->view) ||
        judge_later_step(input->view, ledger, search_intent(input, proof->room->served), &step)
            .cause)
        return false;
    if (step.prediction.for_autoscaler)
        step_free(&step);
    else
        VEC_PUSH(NULL, &rest->steps, step);
    return rest->steps.count > 0;
}

/* From the last move that frees room on the node, none may take any there. */
static bool may_take_room(const struct proof *proof)
{
    for (size_t i = proof->done + 1; i < proof->order.count; i++)
        if (proof->order.items[i]->node == proof->node)
            return true;
    return false;
}

static bool go_on(struct foresight *foresight, const struct ledger *ledger, struct command *rest)
{
    struct proof *proof = (struct proof *)foresight;
    struct room *room = proof->room;
    if (foresight->awaited && is_placed(proof))
        return true;
    if (proof->done == proof->order.count)
        return !foresight->awaited && add_cure(proof, ledger, rest);

    struct intent intent = search_intent(room->input, proof->order.items[proof->done]);
    struct hold hold;
    intent.aside = true;
    if (!may_take_room(proof))
        intent.shunned = proof->shunned;
    proof->done++;
    enum foreseen foreseen = foresight_step(foresight, ledger, intent, rest, &hold);
    proof->done--;
    if (foreseen == FORESEEN_HELD)
        note_hold(room, intent.pod, hold);
    if (foreseen == FORESEEN_HELD && !proof->done &&
        (intent.pod->node == proof->node || intent.shunned != proof->shunned))
        *map_slot(&room->refuted, MAP_KEY(intent.pod, NULL)) = room;
    return foreseen == FORESEEN_POSSIBLE;
}

static bool accepts(struct sketcher *sketcher, struct pod_infos order, int node)
{
    struct room *room = (struct room *)sketcher;
    const struct view *view = sketcher->view;
    void **refuted = map_slot(&room->refuted, order.items, order.count * sizeof(void *));
    if (*refuted || map_get(&room->refuted, MAP_KEY(order.items[0], NULL)))
        return false;
    *refuted = room;
    struct proof proof = {
        .foresight = {view, sketcher->effort, go_on, FORESIGHT_USUAL_TIES,
                      room->input->problem->pending},
        .room = room,
        .order = order,
        .shunned = search_shun(room->input, NULL, &room->arena),
        .node = node,
    };
    bitset_add(proof.shunned, node);
    return go_on(&proof.foresight, room->input->ledger, room->command);
}

/* With the facts of its landing, if that fails even for a first step. */
static struct hold example_in_full(const struct room *room)
{
    const struct search_input *input = room->input;
    if (!hold_is_by_landing(room->example_hold))
        return room->example_hold;
    struct intent intent = search_intent(input, room->example);
    struct step step = {0};
    intent.aside = true;
    struct hold hold = judge_for_report(input->view, input->ledger, intent, &step);
    step_free(&step);
    return hold.cause ? hold : room->example_hold;
}

/* The settings that might let the example give way. */
static unsigned levers_for_example(const struct room *room, struct hold hold)
{
    const struct policy *policy = view_policy(room->input->view, room->example);
    if (hold.advice == ADVICE_STEERING || hold.advice == ADVICE_STEERING_OR_CONSTRAINT)
        return 1U << LEVER_STEERING;
    if (hold.cause == CAUSE_LOCAL_STORAGE && !policy->scratch_storage)
        return 1U << LEVER_SCRATCH_STORAGE;
    if (hold.cause == CAUSE_BUDGET_SPENT && policy->surge == SURGE_NEVER)
        return 1U << LEVER_SURGE;
    return hold.cause == CAUSE_CAP ? 1U << LEVER_CAPS : 0;
}

static struct hold why_none(const struct room *room, int64_t most)
{
    const struct search_input *input = room->input;
    if (!room->example)
        return HOLD_WITH(NO_MOVES_MAKE_ROOM, .numbers = {most});
    const struct meta *meta = &room->example->pod->meta;
    struct hold example = example_in_full(room);
    struct hold hold =
        HOLD_WITH(ONE_IN_THE_WAY_STAYS, .numbers = {most},
                  .texts = {meta->namespace, meta->name, room->example->pod->node_name,
                            hold_words(example, view_pool(input->view))});
    hold.levers = levers_for_example(room, example);
    return hold;
}

static void mark_steps(const struct search_input *input, const struct pod_info *served,
                       struct command *command)
{
    EACH (step, command->steps)
        step->makes_room_for = step->aside ? served->pod : NULL;
    if (input->problem->pending)
        command->steps.items[command->steps.count - 1].serves = served->pod;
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

/* Searches that reach the bound make it tighter for those after them in the same view, or a large
 * cluster with many hopeless pods would take hours. A command that is half made is spared. */
static struct effort allowance(const struct search_input *input, int64_t searches_cut_short)
{
    enum {
        UNTIL_HALVED = 8
    };
    struct effort effort = EFFORT_ALLOWED;
    if (!input->moves_aside)
        effort.left = effort.left * UNTIL_HALVED / (UNTIL_HALVED + searches_cut_short);
    return effort;
}

static struct toll toll_of(const struct room *room, const struct command *command)
{
    struct toll toll = {INT64_MIN, DISRUPTS_REPLICA};
    EACH (step, command->steps) {
        if (!step->aside)
            continue;
        enum disruption disruption =
            candidates_disruption(room->input->view, room->sketcher.rule, step->old);
        toll.priority = MAX(toll.priority, pod_priority(step->old->pod->spec));
        toll.disruption = MAX(toll.disruption, disruption);
    }
    return toll;
}

/* Replaces the command by one that is as short and disrupts less, for as long as there is one. All
 * such searches in a view share one allowance, so that they add little to a large cluster's plan.
 */
static void seek_cheaper(struct room *room, const uint64_t *nodes, int64_t moves)
{
    enum {
        PARTS = 4 /* of what is left, one search may use one */
    };
    static const char key[] = "work for cheaper room";
    struct command *best = room->command;
    int64_t *spent = map_counter(room->input->view->memo, key, sizeof key);
    struct toll toll = toll_of(room, best);
    room->to_beat = &toll;
    while (toll.disruption != DISRUPTS_REPLICA) {
        struct command other = {0};
        int64_t allowed = (EFFORT_ALLOWED.left - *spent) / PARTS;
        if (allowed <= room->input->view->nodes->count)
            break;
        room->command = &other;
        room->effort = (struct effort){.left = allowed};
        bool found = sketch_room(&room->sketcher, room->served, nodes, moves);
        *spent += allowed - room->effort.left;
        if (!found)
            break;
        command_free(best);
        *best = other;
        /* In a sketch, a pod's siblings may have been elsewhere. */
        struct toll lower = toll_of(room, best);
        toll = (struct toll){lower.priority, MIN(lower.disruption, toll.disruption - 1)};
    }
    room->command = best;
    room->to_beat = NULL;
}

/* Each length has an allowance of its own, or a large cluster would never get past the first. */
static struct hold try_lengths(struct room *room, const uint64_t *nodes)
{
    enum {
        MOST_LENGTHS_CUT_SHORT = 4,
        LONGEST = 64
    };
    static const char key[] = "searches cut short";
    const struct search_input *input = room->input;
    int64_t most = view_policy(input->view, room->served)->max_moves_for_room, cut_short = 0,
            *searches_cut_short = map_counter(input->view->memo, key, sizeof key);
    for (int64_t moves = 1;
         moves <= MIN(LONGEST, most - input->moves_aside) && cut_short < MOST_LENGTHS_CUT_SHORT;
         moves++) {
        if (!search_proceeds(input->view, input->ledger))
            return HOLD(CYCLE_ENDED);
        room->effort = allowance(input, *searches_cut_short);
        if (sketch_room(&room->sketcher, room->served, nodes, moves)) {
            seek_cheaper(room, nodes, moves);
            return NO_HOLD;
        }
        cut_short += room->effort.ran_out;
    }
    *searches_cut_short += cut_short > 0;
    return hold_passing_if(cut_short ? HOLD(SEARCH_BOUND) : why_none(room, most), room->may_pass);
}

struct hold room_find(const struct search_input *input, struct pod_info *served,
                      const uint64_t *nodes, struct command *command)
{
    struct hold hold = exceeds_all_room(input->view, served);
    if (hold.cause)
        return hold;
    struct room room = {.sketcher = {input->view, &room.effort, input->problem->rule,
                                     .may_move = may_move, .accepts = accepts},
                        .input = input,
                        .served = served,
                        .command = command};
    room.holds.arena = room.refuted.arena = room.sketcher.rankings.known.arena = &room.arena;
    hold = try_lengths(&room, nodes);
    if (!hold.cause)
        mark_steps(input, served, command);
    arena_free(&room.arena);
    return hold;
}

bool room_must_wait(const struct search_input *input)
{
    EACH_POINTER (step, input->ledger->in_flight)
        if (step_is_open(step) || step->leaving || step->steering || step->aside)
            return true;
    return false;
}
