#include "empty_node.h"

#include <stdlib.h>

#include "../checks/allowed.h"
#include "judge.h"

/* By the rule's own policy alone. If a namespace's file could make its pods no longer count, it
 * would cause the eviction of their neighbours. */
static bool is_immovable(const struct view *view, const struct rule *rule,
                         const struct pod_info *pod)
{
    const struct policy *policy = rule->policy->namespace ? view_policy(view, pod) : rule->policy;
    return hold_reason(protections_find(view, policy, rule, pod, NULL)) == HOLD_PROTECTED;
}

/* A pod that keeps the node, and is not this plan's to move. */
static struct hold find_outsider(const struct view *view, const struct problem *problem)
{
    const struct rule *rule = problem->rule;
    struct hold hold = NO_HOLD;
    struct pod_infos pods = {0};
    rule->strategy->offenders(problem, &pods);
    EACH_POINTER (pod, pods)
        if (!hold.cause && !candidates_admit(view, rule, pod) && !is_immovable(view, rule, pod))
            hold =
                HOLD_WITH(OUTSIDER_STAYS, .texts = {view_node_name(view, problem->node),
                                                    pod->workload->namespace, pod->pod->meta.name});
    free(pods.items);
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
        if (!is_immovable(view, problem->rule, candidate->pod))
            VEC_PUSH(NULL, out, candidate->pod);
    free(candidates.items);
}

/* What stops the emptying of a node. */
struct obstacle {
    struct hold hold;
    const struct pod_info *pod; /* whose hold it is, or NULL */
};

/* Adds a step for each pod, as if those before it had ended well, up to the first that is held. */
static struct obstacle plan_steps(const struct search_input *input, struct command *command,
                                  judge_fn *judge)
{
    const struct view *view = input->view;
    struct obstacle obstacle = {find_outsider(view, input->problem), NULL};
    struct pod_infos pods = {0};
    struct arena arena = {0};
    struct ledger draft = ledger_draft(input->ledger, &arena);
    size_t checkpoint = sched_checkpoint(view->sched);
    list_movable(view, input->problem, &pods);
    for (size_t i = 0; !obstacle.hold.cause && i < pods.count; i++) {
        const struct intent intent = {.problem = input->problem, .pod = pods.items[i]};
        struct step step;
        struct hold hold = judge(view, &draft, intent, &step);
        if (hold.cause) {
            obstacle = (struct obstacle){hold, intent.pod};
        } else {
            view_try_step(view, &step);
            ledger_count(&draft, &step);
            VEC_PUSH(NULL, &command->steps, step);
        }
    }
    sched_undo(view->sched, checkpoint);
    arena_free(&arena);
    free(pods.items);
    return obstacle;
}

/* Pods that the policy protects may stay. If any other must, the steps show it. */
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
            if (!hold.cause)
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
        if (candidate->pod == obstacle.pod && !command.steps.count)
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

const struct search empty_node_search = {find, explain};
