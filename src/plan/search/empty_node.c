#include "empty_node.h"

#include <stdlib.h>

#include "foresight.h"
#include "judge.h"

/* A pod that keeps the node, and is not this plan's to move. Under OnlyThresholdingResources the
 * node is to be freed only of the pods that the strategy names. */
static struct hold find_outsider(const struct view *view, const struct problem *problem)
{
    const struct rule *rule = problem->rule;
    struct hold hold = NO_HOLD;
    struct pod_infos named = {0};
    rule->strategy->offenders(problem, &named);
    const struct pod_infos *pods = rule->config->utilization.only_thresholding_resources
                                       ? &named
                                       : sched_pods_on(view->sched, problem->node);
    EACH_POINTER (pod, *pods)
        if (!hold.cause && pod->presence == PRESENCE_LIVE && !pod_belongs_to_node(pod->pod) &&
            !candidates_admit(view, rule, pod))
            hold =
                HOLD_WITH(OUTSIDER_STAYS, .texts = {view_node_name(view, problem->node),
                                                    pod->workload->namespace, pod->pod->meta.name});
    free(named.items);
    return hold;
}

/* The pods that must go, hardest first. `out` grows on the heap. */
static void list_movable(const struct view *view, const struct problem *problem,
                         struct pod_infos *out)
{
    struct candidates candidates = {0};
    candidates_list(view, problem, &candidates);
    candidates_sort(&candidates, 0);
    EACH (candidate, candidates)
        VEC_PUSH(NULL, out, candidate->pod);
    free(candidates.items);
}

/* What stops the emptying of a node. */
struct obstacle {
    struct hold hold;
    const struct pod_info *pod; /* whose hold it is, or NULL */
    bool is_first;              /* to go */
};

/* A node, while its emptying is being planned. */
struct emptying {
    struct foresight foresight;
    const struct search_input *input;
    judge_fn *judge;
    struct pod_infos pods;
    const uint64_t *last_resorts; /* with the reserved nodes */
    struct obstacle obstacle;
};

static bool may_take_last_resort(const struct emptying *emptying, const struct step *step)
{
    for (size_t i = 0; i < bitset_words((size_t)step->nodes->count); i++)
        if (step->prediction.best[i] & emptying->last_resorts[i])
            return true;
    return false;
}

/* A pod that lands on a node which is itself to be emptied has to move twice. */
static struct hold judge_step(const struct emptying *emptying, const struct ledger *ledger,
                              struct pod_info *pod, struct step *step)
{
    const struct view *view = emptying->input->view;
    struct intent intent = search_intent(emptying->input, pod);
    struct hold hold = emptying->judge(view, ledger, intent, step);
    if (hold.cause || !may_take_last_resort(emptying, step))
        return hold;
    struct step choosy;
    intent.shunned = emptying->last_resorts;
    if (!judge_later_step(view, ledger, intent, &choosy).cause) {
        step_free(step);
        *step = choosy;
    }
    return NO_HOLD;
}

/* Adds a step for each pod from `first` on, as if those before it had ended well, up to one that is
 * held. */
static bool add_steps(struct emptying *emptying, const struct ledger *ledger, size_t first,
                      struct command *command)
{
    const struct view *view = emptying->input->view;
    struct arena arena = {0};
    struct ledger draft = ledger_draft(ledger, &arena);
    size_t checkpoint = sched_checkpoint(view->sched);
    struct hold hold = NO_HOLD;
    for (size_t i = first; !hold.cause && i < emptying->pods.count; i++) {
        struct step step;
        hold = judge_step(emptying, &draft, emptying->pods.items[i], &step);
        if (hold.cause) {
            emptying->obstacle = (struct obstacle){.hold = hold, .pod = emptying->pods.items[i]};
        } else {
            view_try_step(view, &step);
            ledger_count(&draft, &step);
            VEC_PUSH(NULL, &command->steps, step);
        }
    }
    sched_undo(view->sched, checkpoint);
    arena_free(&arena);
    return !hold.cause;
}

static bool go_on(struct foresight *foresight, const struct ledger *ledger, struct command *rest)
{
    bool possible = add_steps((struct emptying *)foresight, ledger, 1, rest);
    if (!possible)
        command_free(rest);
    return possible;
}

/* Every landing of the step that is to be made must leave the rest possible. Those after it get the
 * same care in their turn. */
static bool add_all_steps(struct emptying *emptying, struct command *command)
{
    const struct search_input *input = emptying->input;
    struct intent plain = search_intent(input, emptying->pods.items[0]), choosy = plain;
    struct step step;
    struct hold hold = emptying->judge(input->view, input->ledger, plain, &step);
    if (hold.cause) {
        emptying->obstacle = (struct obstacle){hold, plain.pod, .is_first = true};
        return false;
    }
    bool has_choice = may_take_last_resort(emptying, &step);
    step_free(&step);
    choosy.shunned = emptying->last_resorts;
    return (has_choice && foresight_step(&emptying->foresight, input->ledger, choosy, command,
                                         &hold) == FORESEEN_POSSIBLE) ||
           foresight_step(&emptying->foresight, input->ledger, plain, command, &hold) ==
               FORESEEN_POSSIBLE;
}

/* That is far cheaper to find out than where they would land. */
static bool all_may_go(struct emptying *emptying)
{
    const struct search_input *input = emptying->input;
    EACH_POINTER (pod, emptying->pods) {
        struct hold hold = judge_checks(input->view, input->ledger, search_intent(input, pod));
        if (hold.cause && !hold.passing) {
            emptying->obstacle = (struct obstacle){hold, pod, .is_first = false};
            return false;
        }
    }
    return true;
}

/* Fills the empty `command`, or says what is in the way. */
static struct obstacle plan_steps(const struct search_input *input, struct command *command,
                                  judge_fn *judge)
{
    const struct view *view = input->view;
    struct obstacle outsider = {.hold = find_outsider(view, input->problem)};
    if (outsider.hold.cause)
        return outsider;
    struct arena arena = {0};
    struct effort effort = EFFORT_ALLOWED;
    struct emptying emptying = {
        .foresight = {view, &effort, go_on, FORESIGHT_USUAL_TIES, NULL},
        .input = input,
        .judge = judge,
        .last_resorts = search_shun(input, input->problem->last_resorts, &arena),
        .obstacle.hold = HOLD(SEARCH_BOUND),
    };
    list_movable(view, input->problem, &emptying.pods);
    bool found =
        !emptying.pods.count || (all_may_go(&emptying) && add_all_steps(&emptying, command));
    arena_free(&arena);
    free(emptying.pods.items);
    return found ? (struct obstacle){.hold = NO_HOLD} : emptying.obstacle;
}

static enum search_result find(const struct search_input *input, struct command *command)
{
    candidates_sort(input->candidates, 0);
    bool hopeless = false;
    EACH (candidate, *input->candidates) {
        struct hold hold =
            judge_turn(input->view, input->ledger,
                       (struct intent){.problem = input->problem, .pod = candidate->pod});
        if (!hold.cause && !hopeless) {
            hold = plan_steps(input, command, judge_later_step).hold;
            if (!hold.cause && command->steps.count)
                return SEARCH_FOUND;
            command_free(command);
            hopeless = true;
        }
        if (search_waits_for(input, hold))
            return SEARCH_MUST_WAIT;
        candidate->held = true;
    }
    return SEARCH_NOTHING;
}

/* The first memo is what keeps the node. The second, if any, is the hold of the first pod to go. */
static void find_obstacle(const struct search_input *input, struct memos *memos)
{
    const struct view *view = input->view;
    struct command command = {0};
    struct obstacle obstacle = plan_steps(input, &command, judge_for_report);
    struct hold hold = obstacle.hold;
    if (obstacle.pod && !hold.passing)
        hold = HOLD_WITH(NEIGHBOUR_STAYS, .texts = {view_node_name(view, input->problem->node),
                                                    obstacle.pod->pod->meta.name,
                                                    hold_words(hold, view_pool(view))});
    VEC_PUSH(NULL, memos, (struct memo){.hold = hold});
    EACH (candidate, *input->candidates)
        if (candidate->pod == obstacle.pod && obstacle.is_first)
            VEC_PUSH(NULL, memos, (struct memo){.candidate = candidate, .hold = obstacle.hold});
    command_free(&command);
}

static struct hold explain(const struct search_input *input, const struct candidate *candidate,
                           struct memos *memos, struct step *step)
{
    const struct intent intent = {.problem = input->problem, .pod = candidate->pod};
    struct hold hold = judge_checks(input->view, input->ledger, intent);
    if (hold.cause)
        return hold;
    if (!memos->count)
        find_obstacle(input, memos);
    hold = memos->items[memos->count > 1 && memos->items[1].candidate == candidate].hold;
    return hold.cause ? hold : judge_for_report(input->view, input->ledger, intent, step);
}

const struct search empty_node_search = {candidates_list, find, explain};
