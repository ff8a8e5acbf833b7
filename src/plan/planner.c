/* A planner's life, and the calls that drive it. */
#include "planner.h"

#include <stdlib.h>

static void add_rules(struct planner *planner, const struct policy *policy)
{
    EACH (profile, policy->profiles)
        EACH (config, profile->strategies)
            VEC_PUSH(&planner->arena, &planner->rules,
                     (struct rule){.strategy = strategy_for(config->id),
                                   .config = config,
                                   .profile = profile,
                                   .policy = policy,
                                   .policies = planner->options.policies,
                                   .usages = planner->options.usages,
                                   .cycle_arena = &planner->arena});
}

bool planner_new(const struct plan_options *options, struct planner **made, struct error *error)
{
    struct planner *planner = memory_alloc(1, sizeof *planner);
    struct map *maps[] = {&planner->records, &planner->evictions,         &planner->simulated,
                          &planner->missed,  &planner->called_autoscaler, &planner->touched,
                          &planner->known,   &planner->refusals,          &planner->listed};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        maps[i]->arena = &planner->arena;
    planner->options = *options;
    planner->wave = 1;
    add_rules(planner, &options->policies->cluster);
    EACH (policy, options->policies->namespaces)
        if (policy->own_profiles && policy->mode != MODE_OFF)
            add_rules(planner, policy);

    *made = NULL;
    if (!protections_validate(planner, error)) {
        planner_free(planner);
        return false;
    }
    *made = planner;
    return true;
}

void planner_free(struct planner *planner)
{
    if (!planner)
        return;
    view_close(planner);
    flights_free(planner);
    free(planner->tasks.items);
    free(planner->answer.items);
    arena_free(&planner->arena);
    free(planner);
}

bool planner_proceeds(struct planner *planner)
{
    const struct plan_options *options = &planner->options;
    if (!planner->stopped && options->proceed)
        planner->stopped = !options->proceed(options->context, planner->plan.moves.count);
    return !planner->stopped;
}

struct moves planner_wave(struct planner *planner, int64_t now_ms)
{
    planner->now_ms = now_ms;
    planner->answer.count = 0;
    if (wave_has_room(planner, false)) {
        view_refresh(planner);
        agenda_wave(planner);
    }
    planner->wave += planner->answer.count > 0;
    return planner->answer;
}

bool planner_simulate(struct planner *planner, int64_t now_ms)
{
    planner->simulating = true;
    while (planner_wave(planner, now_ms).count)
        flights_land(planner);
    return !planner->stopped;
}

/* When time has run out, what is left is not tried. */
static struct hold last_word(struct planner *planner, const struct task *task,
                             const struct candidate *candidate, struct memos *memos)
{
    struct flight flight = {0};
    bool hurried = planner->plan.ended || !planner_proceeds(planner);
    struct hold hold = hurried ? judge_before_landing(planner, task, candidate->pod)
                               : candidates_judge(planner, task, candidate, memos, &flight);
    arena_free(&flight.arena);
    if (hold.reason && !(hurried && hold.passing))
        return hold;
    return hold_because(planner, HOLD_CYCLE_ENDED, "the cycle ended first%s%s",
                        planner->plan.ended ? ": " : "",
                        planner->plan.ended ? planner->plan.ended : "");
}

struct withheld {
    const struct task *task;
    const struct pod_info *pod;
    struct hold hold;
};

/* A pod that was only simulated is listed only where nothing else would explain why the violation
 * remains. That one profile protects a pod says least, since another may not. */
static void list_held(struct planner *planner)
{
    struct VEC(struct withheld) protected = {0};
    struct candidates candidates = {0};
    struct memos memos = {0};
    planner->explaining = true;
    const struct tasks *tasks = agenda_find(planner);
    EACH (task, *tasks) {
        size_t real = 0;
        candidates_list(planner, task->problem, &candidates);
        candidates_sort(&candidates, 0);
        memos.count = 0;
        EACH (candidate, candidates)
            real += !candidate->pod->simulated;
        EACH (candidate, candidates) {
            if (candidate->pod->simulated && real)
                continue;
            struct hold hold = last_word(planner, task, candidate, &memos);
            if (hold.reason == HOLD_PROTECTED)
                VEC_PUSH(NULL, &protected, (struct withheld){task, candidate->pod, hold});
            else
                record_held(planner, task, candidate->pod, hold);
        }
    }
    EACH (each, protected)
        record_held(planner, each->task, each->pod, each->hold);
    free(protected.items);
    free(candidates.items);
    free(memos.items);
}

static void add_warning(struct planner *planner, const char *warning)
{
    EACH_POINTER (known, planner->plan.warnings)
        if (text_eq(known, warning))
            return;
    VEC_PUSH(&planner->arena, &planner->plan.warnings, warning);
}

/* Leaves out the moves that were never asked for, and counts the waves that are left. */
static void keep_moves_made(struct plan *plan)
{
    size_t kept = 0;
    int last = 0;
    for (size_t i = 0; i < plan->moves.count; i++) {
        struct move *move = plan->moves.items[i];
        if (move->outcome == OUTCOME_WITHDRAWN)
            continue;
        plan->wave_count += move->wave != last;
        last = move->wave;

        plan->moves.items[kept++] = move;
    }
    plan->moves.count = kept;
}

const struct plan *planner_finish(struct planner *planner, int64_t now_ms, const char *ended)
{
    planner->now_ms = now_ms;
    planner->plan.ended = ended ? arena_text(&planner->arena, ended) : NULL;
    /* After evictions, the last counts are what the cluster shows, with nothing assumed. */
    if (!planner->simulating && planner->plan.moves.count)
        view_open(planner);
    else
        view_refresh(planner);
    if (planner->plan.moves.count)
        record_outcomes(planner);
    view_refresh(planner);
    if (planner->plan.violations.count || !planner->round)
        list_held(planner);
    view_close(planner);

    EACH (rule, planner->rules)
        if (rule->warning)
            add_warning(planner, arena_printf(&planner->arena, "%s does nothing in this cycle: %s",
                                              strategy_name(rule->config->id), rule->warning));
    keep_moves_made(&planner->plan);
    record_sort(&planner->plan);
    return &planner->plan;
}

/* A node's violation belongs to no namespace, so both plans may have it. */
static bool has_node_violation(const struct plan *plan, const struct violation *violation)
{
    EACH_POINTER (own, plan->violations) {
        if (*own->namespace)
            break;
        if (own->strategy == violation->strategy && text_eq(own->workload, violation->workload))
            return true;
    }
    return false;
}

void planner_merge(struct planner *planner, const struct plan *other)
{
    struct plan *plan = &planner->plan;
    EACH_POINTER (violation, other->violations)
        if (*violation->namespace || !has_node_violation(plan, violation))
            VEC_PUSH(&planner->arena, &plan->violations, violation);
    EACH_POINTER (move, other->moves)
        VEC_PUSH(&planner->arena, &plan->moves, move);
    EACH (held, other->held)
        VEC_PUSH(&planner->arena, &plan->held, *held);
    EACH_POINTER (warning, other->warnings)
        add_warning(planner, warning);
    plan->wave_count = MAX(plan->wave_count, other->wave_count);
    plan->ended = plan->ended ? plan->ended : other->ended;
    record_sort(plan);
}

static int by_rank(const void *left, const void *right)
{
    const struct task *a = left, *b = right;
    return a->problem->rank != b->problem->rank ? (int)a->problem->rank - (int)b->problem->rank
           : a->number < b->number              ? -1
                                                : 1;
}

static bool could_help(struct planner *planner, const struct task *task, const struct pod_info *pod)
{
    struct candidates candidates = {0};
    bool found = false;
    candidates_list(planner, task->problem, &candidates);
    EACH (candidate, candidates)
        found |= candidate->pod == pod;
    free(candidates.items);
    return found;
}

static void judge_for_verdict(struct planner *planner, const struct task *task,
                              struct pod_info *pod, struct pod_verdict *verdict)
{
    struct flight flight;
    struct hold hold = judge(planner, task, pod, &flight);
    if (!hold.reason)
        verdict->move = record_move(planner, task, pod, &flight.landing);
    if (!hold.reason || !verdict->reason) {
        verdict->reason = hold.reason;
        verdict->message = hold.message;
    }
    arena_free(&flight.arena);
}

struct pod_verdict planner_explain(struct planner *planner, const struct pod *pod, int64_t now_ms)
{
    struct pod_verdict verdict = {.policy =
                                      policy_for(planner->options.policies, pod->meta.namespace)};
    planner->now_ms = now_ms;
    planner->simulating = planner->explaining = true;
    view_refresh(planner);
    struct pod_info *info = sched_find_pod(planner->sched, pod->meta.namespace, pod->meta.name);
    if (!info || info->node == NO_NODE)
        return verdict;

    struct tasks tasks = *agenda_find(planner);
    VEC_SORT(&tasks, by_rank);
    EACH (task, tasks) {
        if (!could_help(planner, task, info))
            continue;
        VEC_PUSH(&planner->arena, &verdict.violations, &task->record->violation);
        protections_check(planner, task->problem->rule, info, &verdict);
        if (!verdict.move)
            judge_for_verdict(planner, task, info, &verdict);
    }
    if (!verdict.violations.count)
        protections_check(planner, NULL, info, &verdict);

    return verdict;
}
