/* Makes a move in flight of a surge that a dead run began. */
#include <stdlib.h>

#include "../goals.h"
#include "../judge/checks/allowed.h"
#include "../judge/checks/brakes.h"
#include "../judge/checks/surge.h"
#include "wave.h"
#include "writes.h"

static bool is_fit(const struct view *view, const struct goal *goal, const struct pod_info *pod,
                   int from)
{
    const struct fitness_query query = {.sched = view->sched,
                                        .pod = pod,
                                        .from = sched_node(view->sched, from),
                                        .now_ms = view->now_ms,
                                        .stuck = view->stuck,
                                        .waived = goal_waives(goal, METHOD_SURGE, false)};
    return !fitness_of(&query, pod->node);
}

/* Anything may have changed since the dead run judged the move. */
static bool may_still_go(const struct view *view, const struct ledger *ledger, struct intent intent)
{
    return !check_protections(view, ledger, intent).cause &&
           !check_pause(view, ledger, intent).cause && !check_outage(view, ledger, intent).cause &&
           !check_surge(view, ledger, intent).cause;
}

/* The new pod's landing is known, so it is all that the prediction holds. */
static struct attempt attempt_for(const struct view *view, const struct goal *goal,
                                  struct pod_info *old, struct pod_info *new)
{
    struct attempt attempt =
        attempt_new((struct intent){.goal = goal, .pod = old, .method = METHOD_SURGE}, view->nodes);
    struct prediction *prediction = &attempt.prediction;
    prediction->node = new->node;
    prediction->crowded = bitset_new(&attempt.arena, (size_t)view->nodes->count);
    prediction->good = prediction->best = prediction->feasible =
        bitset_new(&attempt.arena, (size_t)view->nodes->count);
    bitset_add(prediction->good, new->node);
    attempt.replacement = new;
    attempt.taken_up = true;
    return attempt;
}

bool runner_take_up(struct planner *planner, struct executor *executor, struct left_surge surge)
{
    struct view *view = &planner->view;
    const struct meta *left = &surge.released->meta, *came = &surge.successor->meta;
    planner_refresh(planner, executor->now_ms(executor));
    struct pod_info *released = view_find_pod(view, left->namespace, left->name, left->uid),
                    *new = view_find_pod(view, came->namespace, came->name, came->uid);
    struct goal goal;
    if (released->presence != PRESENCE_LIVE || new->presence != PRESENCE_LIVE ||
        !view_in_scope(view, left->namespace) || view_policy(view, new)->surge == SURGE_NEVER ||
        !goals_of_surge(view, released, new, &goal) || !is_fit(view, &goal, new, released->node))
        return false;

    /* The move is of the pod as its workload had it. */
    struct pod_info *old = sched_admit(view->sched, surge.before);
    sched_set(view->sched, old, released->node, PRESENCE_LIVE);
    sched_set(view->sched, released, NO_NODE, PRESENCE_ABSENT);
    view->outdated = true;
    if (!may_still_go(view, &planner->ledger,
                      (struct intent){.goal = &goal, .pod = old, .method = METHOD_SURGE}))
        return false;
    struct offer offer = {&goal,
                          command_queue_progress(&planner->queue,
                                                 record_violation(&planner->record, view, &goal),
                                                 &goal),
                          .attempts = {0}};
    VEC_PUSH(NULL, &offer.attempts, attempt_for(view, &goal, old, new));
    struct attempt *attempt = offer.attempts.items;
    attempt->pod = surge.before;
    struct move *move = attempt->move = record_move(&planner->record, view, &goal, attempt);
    move->replacement = came->name;
    move->replacement_uid = came->uid;
    sched_set(view->sched, new, NO_NODE, PRESENCE_ABSENT);
    wave_launch(planner, &offer, OUTCOME_RELEASED, view->now_ms);
    attempts_free(&offer.attempts);
    executor_tell(executor, NEWS_TAKEN_UP, move, NULL);
    return true;
}
