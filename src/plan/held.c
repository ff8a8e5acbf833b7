#include "held.h"

#include <stdlib.h>

#include "blocks.h"
#include "checks/allowed.h"
#include "search/judge.h"
#include "search/pending_pod.h"
#include "search/table.h"

/* When time has run out, landings are not tried. */
static struct hold last_word(const struct search_input *input, const struct candidate *candidate,
                             struct memos *memos, const char *ended)
{
    struct step step = {0};
    bool hurried = ended || !search_proceeds(input->view, input->ledger);
    struct hold hold = NO_HOLD;
    if (!hurried)
        hold = search_for(input->problem)->explain(input, candidate, memos, &step);
    else if (!input->problem->pending)
        hold = judge_checks(input->view, input->ledger, search_intent(input, candidate->pod));
    step_free(&step);
    if (hold.cause && !(hurried && hold.passing))
        return hold;
    return ended ? HOLD_WITH(CYCLE_CUT_SHORT, .texts = {ended}) : HOLD(CYCLE_ENDED);
}

struct protected_pod {
    const struct problem *problem;
    const struct pod_info *pod;
    struct blocks blocks;
};

/* A pod that was only simulated is listed only where nothing else would explain why the violation
 * remains. That one profile protects a pod says least, since another may not. */
void held_list(struct record *record, struct view *view, const struct ledger *ledger)
{
    struct VEC(struct protected_pod) protected = {0};
    struct candidates candidates = {0};
    struct memos memos = {0};
    struct block_finder finder = BLOCK_FINDER;
    view_find_problems(view);
    EACH_POINTER (problem, view->problems) {
        const struct search_input input = {view, ledger, problem, .candidates = &candidates};
        size_t real = 0;
        record_violation(record, view, problem);
        search_for(problem)->list(view, problem, &candidates);
        candidates_sort(&candidates, 0);
        memos.count = 0;
        EACH (candidate, candidates)
            real += !candidate->pod->simulated;
        EACH (candidate, candidates) {
            if (candidate->pod->simulated && real)
                continue;
            struct hold hold = last_word(&input, candidate, &memos, record->plan.ended);
            struct blocks blocks =
                record->plan.ended || !search_proceeds(view, ledger)
                    ? blocks_of_hold(view, hold)
                    : blocks_find(&finder, view, ledger, problem, candidate, hold);
            if (hold_reason(hold) == HOLD_PROTECTED)
                VEC_PUSH(NULL, &protected, (struct protected_pod){problem, candidate->pod, blocks});
            else
                record_held(record, problem, candidate->pod, &blocks);
        }
    }
    EACH (each, protected)
        record_held(record, each->problem, each->pod, &each->blocks);
    free(finder.landings.items);
    free(protected.items);
    free(candidates.items);
    free(memos.items);
}

static void add_protections(struct record *record, const struct view *view, const struct rule *rule,
                            const struct pod_info *pod, struct pod_verdict *verdict)
{
    struct holds holds = {0};
    protections_find(view, verdict->policy, rule, pod, &holds);
    EACH (hold, holds) {
        const char *words = hold_words(*hold, view_pool(view));
        if (!texts_have((struct texts){verdict->protections.items, verdict->protections.count},
                        words))
            VEC_PUSH(record->arena, &verdict->protections, words);
    }
    free(holds.items);
}

static void judge(struct record *record, const struct search_input *input,
                  const struct candidate *candidate, struct pod_verdict *verdict)
{
    struct memos memos = {0};
    struct step step = {0};
    struct hold hold = search_for(input->problem)->explain(input, candidate, &memos, &step);
    if (!hold.cause)
        verdict->move = record_move(record, input->view, input->problem, &step);
    if (!hold.cause || !verdict->reason) {
        verdict->reason = hold_reason(hold);
        verdict->message = hold.cause ? hold_words(hold, view_pool(input->view)) : NULL;
    }
    step_free(&step);
    free(memos.items);
}

static void add_problem(struct record *record, const struct search_input *input,
                        const struct pod_info *pod, struct pod_verdict *verdict)
{
    const struct violation *violation = record_violation(record, input->view, input->problem);
    candidates_list(input->view, input->problem, input->candidates);
    EACH (candidate, *input->candidates) {
        if (candidate->pod != pod)
            continue;
        VEC_PUSH(record->arena, &verdict->violations, violation);
        add_protections(record, input->view, input->problem->rule, pod, verdict);
        if (!verdict->move)
            judge(record, input, candidate, verdict);
    }
}

static void add_room(struct record *record, const struct search_input *input,
                     struct pod_verdict *verdict)
{
    struct command command = {0};
    struct hold hold = pending_pod_plan(input, &command);
    EACH (step, command.steps)
        VEC_PUSH(record->arena, &verdict->room,
                 record_move(record, input->view, input->problem, step));
    verdict->reason = hold_reason(hold);
    verdict->message = hold.cause ? hold_words(hold, view_pool(input->view)) : NULL;
    command_free(&command);
}

struct pod_verdict held_verdict(struct record *record, struct view *view,
                                const struct ledger *ledger, const struct pod *pod)
{
    struct pod_verdict verdict = {.policy =
                                      policy_for(view->options->policies, pod->meta.namespace)};
    const struct pod_info *info = sched_find_pod(view->sched, pod->meta.namespace, pod->meta.name);
    if (!info)
        return verdict;
    view_find_problems(view);
    EACH_POINTER (problem, view->problems)
        if (problem->pending == info)
            add_room(record, &(struct search_input){view, ledger, .problem = problem}, &verdict);
    if (info->node == NO_NODE || text_empty(pod->node_name))
        return verdict;

    struct candidates candidates = {0};
    for (enum rank rank = 0; rank <= RANK_RESTART; rank++)
        EACH_POINTER (problem, view->problems)
            if (problem->rank == rank)
                add_problem(
                    record,
                    &(struct search_input){view, ledger, problem, .candidates = &candidates}, info,
                    &verdict);
    if (!verdict.violations.count)
        add_protections(record, view, NULL, info, &verdict);
    free(candidates.items);
    return verdict;
}

static bool surges_for(const struct search_input *input, const struct pod_info *pod,
                       struct step *step)
{
    struct memos memos = {0};
    *step = (struct step){0};
    candidates_list(input->view, input->problem, input->candidates);
    EACH (candidate, *input->candidates)
        if (candidate->pod == pod &&
            search_for(input->problem)->explain(input, candidate, &memos, step).cause)
            *step = (struct step){0};
    free(memos.items);
    if (step->method != METHOD_SURGE)
        step_free(step);
    return step->method == METHOD_SURGE;
}

const struct problem *held_find_surge(struct view *view, const struct ledger *ledger,
                                      const struct pod_info *pod, struct step *step)
{
    const struct problem *found = NULL;
    struct candidates candidates = {0};
    view_find_problems(view);
    for (enum rank rank = 0; rank <= RANK_RESTART; rank++)
        EACH_POINTER (problem, view->problems)
            if (!found && problem->rank == rank &&
                surges_for(&(struct search_input){view, ledger, problem, .candidates = &candidates},
                           pod, step))
                found = problem;
    free(candidates.items);
    return found;
}
