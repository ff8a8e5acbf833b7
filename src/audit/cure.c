#include "cure.h"

#include "respread/plan.h"

enum cure_setting {
    CURE_BY_ANTI_AFFINITY,
    CURE_BY_HARD_SPREAD,
    CURE_BY_SOFT_SPREAD,
    CURE_BY_ASSUMED_SPREAD,
    CURE_SETTING_COUNT
};

static const struct {
    struct strategy_config strategy;
    const char *suffix; /* to the strategy's name */
} settings[CURE_SETTING_COUNT] = {
    [CURE_BY_ANTI_AFFINITY] = {{STRATEGY_ANTI_AFFINITY, .spread = {0}}, ""},
    [CURE_BY_HARD_SPREAD] = {{STRATEGY_TOPOLOGY_SPREAD, .spread = {.hard = true}}, ""},
    [CURE_BY_SOFT_SPREAD] = {{STRATEGY_TOPOLOGY_SPREAD, .spread = {.soft = true}},
                             " for ScheduleAnyway"},
    [CURE_BY_ASSUMED_SPREAD] = {{STRATEGY_TOPOLOGY_SPREAD, .spread = {0}}, NULL},
};

/* What is changed in the user's policy. */
struct change {
    enum cure_setting setting;
    const struct topology *assumed; /* for CURE_BY_ASSUMED_SPREAD; otherwise NULL */
    bool scratch_storage;
};

struct cure_question {
    const struct topology *topology;
    int domain;
    int64_t surplus;
    struct VEC(struct change) changes; /* that are still to be tried */
};

static void add_change(struct cure_question *question, struct change change, struct arena *arena)
{
    VEC_PUSH(arena, &question->changes, change);
}

void cure_ask(const struct subject *subject, const struct topology *topology, int domain,
              int64_t surplus, struct finding *finding)
{
    struct arena *arena = subject->survey->arena;
    struct cure_question *question = finding->question = ARENA_NEW(arena, struct cure_question);
    *question = (struct cure_question){topology, domain, .surplus = surplus};
    const struct pod_spec *spec = subject->next->pod->spec;
    if (subject_keeps_apart(subject, spec->anti_affinity, topology->key))
        add_change(question, (struct change){.setting = CURE_BY_ANTI_AFFINITY}, arena);
    EACH (constraint, spec->spread) {
        bool hard = constraint->when_unsatisfiable == SPREAD_DO_NOT_SCHEDULE;
        if (text_eq(constraint->topology_key, topology->key))
            add_change(question,
                       (struct change){.setting = hard ? CURE_BY_HARD_SPREAD : CURE_BY_SOFT_SPREAD},
                       arena);
    }
    if (!spec->spread.count)
        add_change(question, (struct change){CURE_BY_ASSUMED_SPREAD, .assumed = topology}, arena);
}

/* The policy keeps its protections and limits, and has that one strategy. Its windows are taken to
 * be open, since they will be. */
static void change_policy(struct policy *policy, struct change change, struct arena *arena)
{
    policy->outside_window = false;
    policy->scratch_storage |= change.scratch_storage;
    policy->room_for_pending = false;
    if (change.assumed) {
        struct spread_constraint *assumed = ARENA_NEW(arena, struct spread_constraint);
        *assumed = (struct spread_constraint){.max_skew = 1,
                                              .topology_key = change.assumed->key,
                                              .when_unsatisfiable = SPREAD_SCHEDULE_ANYWAY};
        policy->assumed_constraints = (struct spread_constraints){assumed, 1};
    } else {
        policy->assumed_constraints = (struct spread_constraints){0};
    }
    if (!policy->profiles.count)
        return;
    struct profile *profile = arena_copy(arena, policy->profiles.items, sizeof *profile);
    profile->strategies.items = &settings[change.setting].strategy;
    profile->strategies.count = 1;
    policy->profiles = (struct profiles){profile, 1};
}

static struct policy_set changed_policies(const struct policy_set *policies, struct change change,
                                          struct arena *arena)
{
    struct policy_set changed = {.cluster = policies->cluster};
    change_policy(&changed.cluster, change, arena);
    EACH (policy, policies->namespaces) {
        struct policy own = *policy;
        change_policy(&own, change, arena);
        VEC_PUSH(arena, &changed.namespaces, own);
    }
    return changed;
}

static const char *name_change(struct change change, struct arena *arena)
{
    const char *more = change.scratch_storage ? " and respread.scratchStorage" : "";
    if (change.assumed)
        return arena_printf(arena, "respread.assumedConstraints on %s%s", change.assumed->key,
                            more);
    return arena_printf(arena, "%s%s%s", strategy_name(settings[change.setting].strategy.id),
                        settings[change.setting].suffix, more);
}

static bool leaves_domain(const struct audit *audit, const struct cure_question *question,
                          const struct move *move)
{
    bool leaves = move && move->to.count;
    for (size_t i = 0; leaves && i < move->to.count; i++)
        leaves = question->topology->domain_of[sched_node_index(audit->sched, move->to.items[i])] !=
                 question->domain;
    return leaves;
}

static bool are_alike(const struct pod_info *a, const struct pod_info *b)
{
    return a->shape == b->shape && a->node == b->node && a->ready == b->ready &&
           a->pod->meta.annotations.items == b->pod->meta.annotations.items;
}

/* Each pod is judged as the first to move. `protected` is set if a protection holds one. */
static bool would_cure(const struct audit *audit, struct planner *planner,
                       const struct finding *finding, bool *protected)
{
    const struct cure_question *question = finding->question;
    const struct pod_info *asked = NULL;
    struct pod_verdict verdict = {0};
    int64_t leaving = 0;
    EACH_POINTER (pod, finding->workload->pods) {
        if (pod->presence != PRESENCE_LIVE ||
            question->topology->domain_of[pod->node] != question->domain)
            continue;
        if (!asked || !are_alike(asked, pod))
            verdict = planner_explain(planner, pod->pod, audit->now_ms);
        asked = pod;
        *protected |= !verdict.move && verdict.reason == HOLD_PROTECTED;
        leaving += leaves_domain(audit, question, verdict.move);
        if (leaving >= question->surplus)
            return true;
    }
    return false;
}

/* Takes the change off the finding's list, and gives whether it was there. */
static bool take_change(struct finding *finding, struct change change)
{
    struct cure_question *question = finding->question;
    for (size_t i = 0; question && i < question->changes.count; i++) {
        const struct change *own = &question->changes.items[i];
        if (own->setting == change.setting && own->assumed == change.assumed &&
            own->scratch_storage == change.scratch_storage) {
            VEC_REMOVE(&question->changes, i);
            return true;
        }
    }
    return false;
}

static void answer(struct audit *audit, struct planner *planner, struct change change,
                   struct finding *finding)
{
    bool protected = false;
    if (would_cure(audit, planner, finding, &protected)) {
        finding->question = NULL;
        finding->policy = name_change(change, &audit->arena);
        finding->cause = arena_printf(
            &audit->arena, "%s A policy with %s would cure it, with no change to the workload.",
            finding->cause, finding->policy);
    } else if (protected && !change.scratch_storage) {
        change.scratch_storage = true;
        add_change(finding->question, change, &audit->arena);
    }
}

/* A policy that the planner refuses would cure nothing. */
static void try_change(struct audit *audit, struct change change)
{
    struct arena scratch = {0};
    struct policy_set policies = changed_policies(audit->policies, change, &scratch);
    struct planner *planner;
    struct error error;
    bool usable = planner_new(&(struct plan_options){.store = sched_store(audit->sched),
                                                     .policies = &policies,
                                                     .scheduler = audit->scheduler,
                                                     .only_namespace = audit->only_namespace},
                              &planner, &error);
    EACH (finding, audit->findings)
        if (take_change(finding, change) && usable)
            answer(audit, planner, change, finding);
    planner_free(planner);
    arena_free(&scratch);
}

/* The first that some finding has yet to try. Those without scratchStorage come first, since they
 * show who needs it. */
static const struct change *next_change(const struct audit *audit)
{
    const struct change *next = NULL;
    EACH (finding, audit->findings)
        if (finding->question)
            EACH (change, finding->question->changes)
                if (!next || change->scratch_storage < next->scratch_storage)
                    next = change;
    return next;
}

void cure_answer_all(struct audit *audit)
{
    for (const struct change *change; audit->policies && (change = next_change(audit));)
        try_change(audit, *change);
}
