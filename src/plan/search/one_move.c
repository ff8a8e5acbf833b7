#include "one_move.h"

#include <stdlib.h>

#include "../predict/landing.h"
#include "judge.h"

/* A prediction is a pass over the nodes. Where they are few, every pod gets its own. Where they are
 * many, replicas that would relieve as much share one, or a few if scores decided. */
static int predictions_for(const struct view *view, struct hold hold)
{
    enum {
        NODES_TO_SPARE = 4096,
        WHEN_OUTSCORED = 3
    };
    return MAX(hold.anywhere ? 1 : WHEN_OUTSCORED, NODES_TO_SPARE / MAX(1, view->nodes->count));
}

static struct memo *memo_for(struct sched *sched, struct memos *memos,
                             const struct candidate *candidate)
{
    EACH (memo, *memos)
        if (candidates_alike(sched, memo->candidate, candidate))
            return memo;
    return NULL;
}

/* Remembers the pods whose landing failed, to spare their like a prediction. */
static struct hold judge_once(const struct search_input *input, const struct candidate *candidate,
                              struct memos *memos, struct step *step, judge_fn *judge)
{
    const struct intent intent = search_intent(input, candidate->pod);
    struct memo *memo = memo_for(input->view->sched, memos, candidate);
    if (memo && memo->failures >= predictions_for(input->view, memo->hold)) {
        struct hold hold = judge_checks(input->view, input->ledger, intent);
        if (hold.cause)
            return hold;
        hold = memo->hold;
        hold.borrowed = memo->candidate->pod->shape != candidate->pod->shape;
        return hold;
    }
    struct hold hold = judge(input->view, input->ledger, intent, step);
    bool by_landing = hold_is_by_landing(hold);
    if (by_landing && memo)
        memo->failures++;
    else if (by_landing)
        VEC_PUSH(NULL, memos, (struct memo){candidate, hold, 1});
    return hold;
}

static bool gains_more(const struct step *step, const struct step *other)
{
    const struct prediction *a = &step->prediction, *b = &other->prediction;
    if (a->for_autoscaler != b->for_autoscaler)
        return b->for_autoscaler;
    for (enum rank rank = step->rank; rank < RANK_UTILIZATION; rank++)
        if (a->gain[rank] != b->gain[rank])
            return a->gain[rank] > b->gain[rank];
    return false;
}

/* Replaces `best`, which is the step of the candidate before `next`, if a later one could really
 * land where it would only wait for an autoscaler, or would cure more. */
static void look_further(const struct search_input *input, size_t next, struct memos *memos,
                         struct step *best)
{
    size_t comparisons = landing_comparisons(
        input->view, (struct intent){.problem = input->problem, .pod = best->old});
    for (size_t i = next;
         i < input->candidates->count && (comparisons || best->prediction.for_autoscaler) &&
         search_proceeds(input->view, input->ledger);
         i++) {
        if (i == 1)
            candidates_sort(input->candidates, i);
        if (search_has_twin_before(input->candidates, i))
            continue;
        comparisons -= comparisons > 0;
        struct step step = {0};
        if (judge_once(input, &input->candidates->items[i], memos, &step, judge_first_step).cause)
            continue;
        bool better = gains_more(&step, best);
        step_free(better ? best : &step);
        if (better)
            *best = step;
    }
}

/* A pod that must wait is waited for: the next matters more, or would cure less. */
static enum search_result find(const struct search_input *input, struct command *command)
{
    enum search_result result = SEARCH_NOTHING;
    struct memos memos = {0};
    for (size_t i = 0; result == SEARCH_NOTHING && i < input->candidates->count &&
                       search_proceeds(input->view, input->ledger);
         i++) {
        if (i == 1)
            candidates_sort(input->candidates, i);
        struct candidate *candidate = &input->candidates->items[i];
        struct step step = {0};
        struct hold hold = judge_once(input, candidate, &memos, &step, judge_first_step);
        if (search_waits_for(input, hold)) {
            result = SEARCH_MUST_WAIT;
        } else if (hold.cause) {
            candidate->held = true;
        } else {
            look_further(input, i + 1, &memos, &step);
            VEC_PUSH(NULL, &command->steps, step);
            result = SEARCH_FOUND;
        }
    }
    free(memos.items);
    return result;
}

static struct hold explain(const struct search_input *input, const struct candidate *candidate,
                           struct memos *memos, struct step *step)
{
    return judge_once(input, candidate, memos, step, judge_for_report);
}

const struct search one_move_search = {candidates_list, find, explain};
