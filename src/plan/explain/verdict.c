#include "verdict.h"

#include <stdlib.h>

#include "../goals.h"
#include "../judge/checks/allowed.h"
#include "../search/table.h"

struct inquiry {
    struct record *record;
    const struct view *view;
    const struct ledger *ledger;
    const struct pod_info *pod;
    struct pod_verdict verdict;
};

static void add_protections(struct inquiry *inquiry, const struct goal *goal)
{
    struct pod_verdict *verdict = &inquiry->verdict;
    struct holds holds = {0};
    protections_find(inquiry->view, verdict->policy, goal, inquiry->pod, &holds);
    EACH (hold, holds) {
        const char *words = hold_words(*hold, view_pool(inquiry->view));
        if (!texts_have((struct texts){verdict->protections.items, verdict->protections.count},
                        words))
            VEC_PUSH(inquiry->record->arena, &verdict->protections, words);
    }
    free(holds.items);
}

/* The first hold stands, unless some goal would move the pod. */
static void ask_search(struct inquiry *inquiry, const struct goal *goal, struct candidate candidate)
{
    struct pod_verdict *verdict = &inquiry->verdict;
    struct effort effort = effort_after((struct effort_used){0});
    effort.explains = true;
    const struct request request = {inquiry->view, inquiry->ledger, goal, effort,
                                    .candidates = &(struct candidates){&candidate, 1, 1}};
    struct answer answer = search_run(&request);
    struct hold hold = answer.held.count ? answer.held.items[0].hold : NO_HOLD;
    EACH (attempt, answer.attempts) {
        if (goal->aim == AIM_PLACE_POD)
            VEC_PUSH(inquiry->record->arena, &verdict->room,
                     record_move(inquiry->record, inquiry->view, goal, attempt));
        else if (!hold.cause && attempt->old == inquiry->pod)
            verdict->move = record_move(inquiry->record, inquiry->view, goal, attempt);
    }
    if (!hold.cause || !verdict->reason) {
        verdict->reason = hold_reason(hold);
        verdict->message = hold.cause ? hold_words(hold, view_pool(inquiry->view)) : NULL;
    }
    answer_free(&answer);
}

static bool is_listed(const struct inquiry *inquiry, const struct goal *goal)
{
    struct pod_infos pods = {0};
    bool listed = false;
    if (goal_may_concern(goal, inquiry->pod))
        goal_list(inquiry->view, goal, &pods);
    EACH_POINTER (pod, pods)
        listed |= pod == inquiry->pod;
    free(pods.items);
    return listed && goal_may_take(inquiry->view, goal, inquiry->pod);
}

static void add_goal(struct inquiry *inquiry, const struct goal *goal)
{
    struct candidates candidates = {0};
    candidates_list(inquiry->view, goal, &candidates);
    if (goal->aim != AIM_PLACE_POD) {
        VEC_PUSH(inquiry->record->arena, &inquiry->verdict.violations,
                 record_violation(inquiry->record, inquiry->view, goal));
        add_protections(inquiry, goal);
    }
    EACH (candidate, candidates)
        if (candidate->pod == inquiry->pod && !inquiry->verdict.move)
            ask_search(inquiry, goal, *candidate);
    free(candidates.items);
}

struct pod_verdict verdict_for(struct record *record, struct view *view,
                               const struct ledger *ledger, const struct pod *pod)
{
    struct inquiry inquiry = {
        record, view, ledger, sched_find_pod(view->sched, pod->meta.namespace, pod->meta.name),
        .verdict.policy = policy_for(view->options->policies, pod->meta.namespace)};
    if (!inquiry.pod)
        return inquiry.verdict;
    bool is_bound = inquiry.pod->node != NO_NODE && !text_empty(pod->node_name);
    struct VEC(const struct goal *) goals = {0};
    goals_find(view);
    EACH_POINTER (goal, view->goals) {
        if (is_bound == (goal->aim == AIM_PLACE_POD) || !is_listed(&inquiry, goal))
            continue;
        size_t at = goals.count;
        while (at && goals.items[at - 1]->precedence > goal->precedence)
            at--;
        VEC_INSERT(NULL, &goals, at, goal);
    }
    EACH_POINTER (goal, goals)
        add_goal(&inquiry, goal);
    if (is_bound && !goals.count)
        add_protections(&inquiry, NULL);
    free(goals.items);
    return inquiry.verdict;
}
