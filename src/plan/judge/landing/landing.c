#include "landing.h"

#include "../checks/own_pod.h"
#include "autoscaler.h"
#include "margins.h"
#include "nomination.h"
#include "respread/budgets.h"
#include "respread/clock.h"
#include "steering.h"
#include "why_not.h"

/* Makes the hold for a trial that has failed; see why_not. */
typedef struct hold failure_fn(const struct trial *trial, const struct contest *contest);

static struct hold bare_failure(const struct trial *trial, const struct contest *contest)
{
    (void)trial;
    return contest ? HOLD(OUTSCORED) : HOLD(NO_GOOD_NODE);
}

static void measure_gain(const struct trial *trial)
{
    const struct scratch *scratch = &trial->view->scratch;
    struct prediction *prediction = trial->prediction;
    struct nodes best = {scratch->sample, 0};
    EACH (node, trial->feasible)
        if (bitset_has(prediction->best, *node))
            best.items[best.count++] = *node;
    prediction->gain = trial_least_gain(trial, best);
}

/* Where scores decide, it must be one of the winners that is left. */
static bool outlasts_pending_pods(const struct trial *trial)
{
    const struct prediction *prediction = trial->prediction;
    const uint64_t *winners = prediction->contested ? prediction->best : prediction->good;
    EACH (node, trial->feasible) {
        struct nodes one = {&(int){*node}, bitset_has(winners, *node)};
        if (one.count)
            queue_keep_spared(trial->view->queue, trial->replacement, &one);
        if (one.count)
            return true;
    }
    return false;
}

/* Where the scheduler chooses, perhaps among nodes that are tainted for it. */
static struct hold try_scores(const struct trial *trial, failure_fn *failure)
{
    const struct view *view = trial->view;
    struct prediction *prediction = trial->prediction;
    struct contest contest = sampling_contest(trial);
    bool must_steer = !contest_is_won(&contest) || prediction->steered ||
                      (contest.lost && sampling_reaches_unfit(trial, &contest));
    /* A step aside that goes astray may take the very room that it was to make. */
    if (must_steer || (trial->aside && contest.lost)) {
        struct prediction steered;
        if (view_policy(view, trial->old)->steering == STEERING_TAINTS &&
            steering_find(trial, steering_limit(trial), &contest, &steered))
            *prediction = steered;
        else if (must_steer)
            return contest.lost ? failure(trial, &contest) : HOLD(OUTSCORED);
    }
    if (!outlasts_pending_pods(trial))
        return HOLD_WITH(PENDING_POD_FIRST, .texts = {view_node_name(view, prediction->node)});
    if (contest.lost || !contest.sure)
        prediction->certainty = CERTAINTY_LIKELY;
    prediction->margin = MIN(prediction->margin, contest.margin);
    return NO_HOLD;
}

/* The only node that a nominated replacement is not kept from, or NO_NODE. */
static int find_named_node(const struct trial *trial)
{
    size_t count = (size_t)trial->view->nodes->count;
    if (!trial->nominates || !trial->avoided || bitset_count(trial->avoided, count) != count - 1)
        return NO_NODE;
    uint64_t *others = bitset_copy(trial->arena, view_nodes_matching(trial->view, NULL), count);
    bitset_subtract(others, trial->avoided, count);
    return bitset_next(others, 0, count);
}

/* Where a named node passes, the others matter only to a hold's facts. */
static void find_feasible(struct trial *trial, failure_fn *failure)
{
    const struct view *view = trial->view;
    int named = failure == bare_failure ? find_named_node(trial) : NO_NODE;
    struct nodes passed = {&named, 1};
    if (named == NO_NODE || sched_check(view->sched, trial->replacement, named, 0) != FILTER_NONE)
        passed = sched_feasible(view->sched, trial->replacement,
                                trial->nominates ? NULL : trial->prediction->crowded);
    trial->feasible = (struct nodes){view->scratch.feasible, passed.count};
    memcpy(trial->feasible.items, passed.items, passed.count * sizeof *passed.items);
}

static struct hold try_nodes(struct trial *trial, failure_fn *failure)
{
    const struct view *view = trial->view;
    struct prediction *prediction = trial->prediction;
    find_feasible(trial, failure);
    if (!trial->nominates && sampling_is_hopeless(trial))
        return HOLD_WITH(SAMPLES_DIFFER,
                         .numbers = {(int64_t)sched_sample_size(view->sched, trial->replacement)});

    /* A named node must do at every moment, whereas the scheduler chooses anew at each. */
    const uint64_t *earlier = prediction->nominated ? prediction->good : NULL;
    if (earlier)
        prediction->good = bitset_new(trial->arena, (size_t)view->nodes->count);
    size_t good = trial_sort_nodes(trial);
    if (!trial->feasible.count && !earlier && autoscaler_may_be_called(trial)) {
        prediction->for_autoscaler = true;
        return NO_HOLD;
    }
    if (!good) {
        struct hold hold = failure(trial, NULL);
        hold.anywhere = true;
        return hold;
    }
    struct hold hold =
        trial->nominates ? nomination_choose(trial, earlier) : try_scores(trial, failure);
    if (hold.cause)
        return hold;
    if (trial->measures_gain)
        measure_gain(trial);
    if (!sched_is_exact(view->sched, trial->replacement))
        prediction->certainty = CERTAINTY_LIKELY;
    margins_measure(trial);
    return NO_HOLD;
}

/* A replacement in flight may be scheduled after this one, and must not hide a node from it. What
 * it can do by coming first is for interference.c to weigh. Between two that are nominated the
 * order makes no difference, so this one is planned around the other. */
static void lift_assumed_replacements(const struct trial *trial)
{
    EACH_POINTER (attempt, trial->ledger->in_flight)
        if (attempt_is_open(attempt) && attempt->replacement &&
            text_empty(attempt->replacement->pod->node_name) &&
            !(trial->nominates && attempt->prediction.nominated))
            sched_set(trial->view->sched, attempt->replacement, NO_NODE, PRESENCE_ABSENT);
}

/* Pending pods of `least_priority` or more are scheduled before the replacement. */
static struct hold try_moment(struct trial *trial, enum presence old, int64_t least_priority,
                              failure_fn *failure)
{
    const struct view *view = trial->view;
    size_t checkpoint = sched_checkpoint(view->sched);
    sched_set(view->sched, trial->old, old == PRESENCE_ABSENT ? NO_NODE : trial->source, old);
    if (trial->released)
        sched_set(view->sched, trial->released, trial->source, PRESENCE_LIVE);
    lift_assumed_replacements(trial);
    queue_retry(view->queue, trial->old, trial->source, least_priority);
    struct hold hold = try_nodes(trial, failure);
    sched_undo(view->sched, checkpoint);
    return hold;
}

/* As under anti-affinity by zone, where the only free zone is the old pod's own. A cycle leaves
 * such a pod alone, but for an order its replacement may wait until it has gone. */
static bool must_outwait_old_pod(const struct trial *trial)
{
    struct sched *sched = trial->view->sched;
    if (trial->goal->necessity != NECESSITY_ORDER)
        return false;
    size_t checkpoint = sched_checkpoint(sched);
    sched_set(sched, trial->old, trial->source, PRESENCE_TERMINATING);
    bool must = !sched_feasible(sched, trial->replacement, NULL).count &&
                sched_preempt(sched, trial->replacement).node == NO_NODE;
    sched_undo(sched, checkpoint);
    return must;
}

static struct hold try_moments(struct trial *trial, failure_fn *failure)
{
    const struct view *view = trial->view;
    size_t nodes = (size_t)view->nodes->count;
    *trial->prediction = (struct prediction){
        .node = NO_NODE,
        .margin = INT64_MAX,
        .feasible = bitset_new(trial->arena, nodes),
        .good = bitset_new(trial->arena, nodes),
        .best = bitset_new(trial->arena, nodes),
        .crowded = bitset_new(trial->arena, nodes),
    };

    int64_t priority = pod_priority(trial->replacement->pod->spec);
    if (trial->released)
        return try_moment(trial, PRESENCE_ABSENT, priority, failure);
    unsigned moments =
        must_outwait_old_pod(trial) ? REPLACED_AFTER : view_replacement_moments(view, trial->old);
    struct hold hold = NO_HOLD;
    /* A Pending pod that would take the freed room may be backing off, and come second. */
    if (moments & REPLACED_AFTER && queue_unschedulable(view->queue)->count)
        hold = try_moment(trial, PRESENCE_ABSENT, INT64_MAX, failure);
    if (!hold.cause && moments & REPLACED_AFTER)
        hold = try_moment(trial, PRESENCE_ABSENT, priority, failure);
    if (!hold.cause && moments & REPLACED_BESIDE)
        hold = try_moment(trial, PRESENCE_TERMINATING, priority, failure);
    return hold;
}

/* One node that lacks the pod's data is one too many. Otherwise only the scheduler's pick counts.
 */
static int find_hopeless_node(const struct view *view, const struct fitness_query *query,
                              struct pod_info *pod)
{
    int own = pod->node;
    size_t checkpoint = sched_checkpoint(view->sched);
    sched_set(view->sched, pod, NO_NODE, PRESENCE_ABSENT);
    struct nodes open = sched_feasible(view->sched, query->pod, NULL);
    size_t other = open.count && open.items[0] == own;
    int node = other < open.count ? open.items[other] : NO_NODE;
    if (node != NO_NODE && fitness_of(query, node) != UNFIT_NO_DATA)
        node = sched_pick(view->sched, query->pod);
    sched_undo(view->sched, checkpoint);
    return node != NO_NODE && fitness_of(query, node) ? node : NO_NODE;
}

/* No place is looked for where the pod serves no one. Still it may recover where it is, and so must
 * not go where it never could. */
static struct hold check_may_recover(const struct view *view, struct pod_info *pod)
{
    if (pod->presence != PRESENCE_LIVE)
        return NO_HOLD;
    const struct fitness_query query = {
        view->sched, sched_replacement(view->sched, pod), sched_node(view->sched, pod->node),
        view->now_ms, .waived = ~(1U << UNFIT_NO_DATA | 1U << UNFIT_OS | 1U << UNFIT_VIRTUAL)};
    int node = fitness_spares_all(&query) ? NO_NODE : find_hopeless_node(view, &query, pod);
    if (node == NO_NODE)
        return NO_HOLD;
    struct buffer why = {0};
    fitness_why(&query, node, &why);
    struct hold hold =
        HOLD_WITH(WINNER_IS_UNFIT, .texts = {view_node_name(view, node),
                                             pool_text(view_pool(view), buffer_text(&why))});
    hold.unfitness = fitness_of(&query, node);
    buffer_free(&why);
    return hold;
}

/* Steering ends after replacementTimeout at the latest. */
static struct hold check_steering_lasts(const struct view *view, const struct attempt *attempt)
{
    enum {
        DEFAULT_GRACE_SECONDS = 30
    };
    if (attempt->method == METHOD_SURGE ||
        view_replacement_moments(view, attempt->old) == REPLACED_BESIDE)
        return NO_HOLD;
    int64_t seconds = policy_grace_seconds(view->options->policies, attempt->pod);
    seconds = seconds != UNSET ? seconds : attempt->pod->spec->grace_seconds;
    seconds = seconds != UNSET ? MIN(seconds, INT32_MAX) : DEFAULT_GRACE_SECONDS;
    int64_t timeout_ms = view_cluster_policy(view)->replacement_timeout_ms;
    return seconds * SECOND_MS < timeout_ms
               ? NO_HOLD
               : HOLD_WITH(STEERING_ENDS_FIRST, .numbers = {seconds * SECOND_MS, timeout_ms});
}

static struct hold check_steering(const struct view *view, const struct attempt *attempt)
{
    if (attempt->prediction.nominated && view->options->nomination_lacks)
        return HOLD_WITH(NOMINATION_LACKS, .texts = {view->options->nomination_lacks});
    if (attempt->prediction.nominated && is_own_pod(view, attempt->pod))
        return HOLD(GATES_ITSELF);
    return check_steering_lasts(view, attempt);
}

static bool has_choice_of_nodes(const struct pod_info *replacement)
{
    return text_empty(replacement->pod->node_name) && !pod_belongs_to_node(replacement->pod);
}

struct hold landing_predict(const struct view *view, const struct ledger *ledger,
                            struct intent intent, bool finds_facts, struct attempt *attempt)
{
    *attempt = attempt_new(intent, view->nodes);
    attempt->budget = budget_ruling_for(view->sched, intent.pod).budget;
    if (!attempt->predicted)
        return intent.pod->workload->ownerless ? NO_HOLD : check_may_recover(view, intent.pod);
    attempt->replacement = sched_replacement(view->sched, intent.pod);
    struct trial trial = trial_new(view, ledger, intent, &attempt->arena);
    trial.prediction = &attempt->prediction;
    trial.nominates = view_policy(view, intent.pod)->steering == STEERING_NOMINATION &&
                      has_choice_of_nodes(attempt->replacement);
    struct hold hold = try_moments(&trial, finds_facts ? why_not : bare_failure);
    attempt->steering = attempt->prediction.steered_count || attempt->prediction.nominated;
    if (!hold.cause && attempt->steering) {
        hold = check_steering(view, attempt);
        /* It may still go where the scheduler would send it unasked. */
        if (hold.cause && trial.nominates) {
            trial.nominates = attempt->steering = false;
            hold = try_moments(&trial, bare_failure).cause ? hold : NO_HOLD;
        }
    }
    if (hold.cause)
        attempt_free(attempt);
    return hold;
}

uint64_t *landing_better_nodes(const struct view *view, const struct ledger *ledger,
                               struct intent intent, struct arena *arena)
{
    struct trial trial = trial_new(view, ledger, intent, arena);
    size_t checkpoint = sched_checkpoint(view->sched);
    sched_set(view->sched, intent.pod, NO_NODE, PRESENCE_ABSENT);
    trial_compare(&trial, sched_order(view->sched));
    sched_undo(view->sched, checkpoint);
    uint64_t *better = bitset_new(arena, (size_t)view->nodes->count);
    EACH_BIT (node, view->scratch.better, (size_t)view->nodes->count)
        if (trial_accepts(&trial, node))
            bitset_add(better, node);
    return better;
}

void landing_avoid_others(const struct view *view, struct flights in_flight,
                          struct attempt *attempt)
{
    struct prediction *prediction = &attempt->prediction;
    bool taken = false;
    EACH_POINTER (other, in_flight)
        taken |= attempt_is_open(other) && other->prediction.node == prediction->node;
    if (!taken || prediction->node == NO_NODE || prediction->nominated)
        return;
    int node = sched_pick(view->sched, attempt->replacement);
    for (int next = 0;
         next < view->nodes->count && (node == NO_NODE || !bitset_has(prediction->good, node));
         next++)
        if (bitset_has(prediction->good, next) &&
            sched_check(view->sched, attempt->replacement, next, 0) == FILTER_NONE)
            node = next;
    if (node != NO_NODE && bitset_has(prediction->good, node))
        prediction->node = node;
}
