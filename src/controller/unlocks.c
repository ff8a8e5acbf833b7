#include "unlocks.h"

#include "respread/document.h"
#include "respread/policy.h"
#include "respread/runner.h"

#define RECOMMENDED "policies/recommended.yaml"

static const unsigned char recommended[] = {
#include "policies/recommended.yaml.inc"
};

/* Work is counted in nodes looked at. What is allowed comes to about a second. */
enum {
    WORK_ALLOWED = 2000000,
    WORK_PER_OBJECT = 10,    /* to take a pod or a node into a new plan */
    WORK_PER_QUESTION = 100, /* besides the pass over the nodes */
    MOST_TOGETHER = 3,
    COMBINATIONS = 1 << SETTING_COUNT,
    MOST_POLICY_BYTES = 1 << 20,
};

/* No hold points at it, since a Pending pod is no violation while it is off. */
#define SETTING_PENDING SETTING_COUNT

static const char *const setting_lines[SETTING_COUNT + 1] = {
    [SETTING_SCRATCH_STORAGE] = "scratchStorage: true",
    [SETTING_SURGE] = "surge: whenNeeded",
    [SETTING_STEERING] = "steering: true",
    [SETTING_ROOM] = "makeRoomFor: [Cures]",
    [SETTING_AUTOSCALER] = "evictForAutoscaler: true",
    [SETTING_CAPS] = "no maxNoOfPodsToEvict caps",
    [SETTING_PENDING] = "makeRoomFor: [PendingPods]",
};

static bool has_setting(unsigned settings, enum setting setting)
{
    return settings & 1U << setting;
}

static void turn_on(struct policy *policy, unsigned settings)
{
    policy->scratch_storage |= has_setting(settings, SETTING_SCRATCH_STORAGE);
    if (has_setting(settings, SETTING_STEERING) && !policy->steering)
        policy->steering = STEERING_TAINTS;
    policy->room_for_cures |= has_setting(settings, SETTING_ROOM);
    policy->room_for_pending |= has_setting(settings, SETTING_PENDING);
    policy->evict_for_autoscaler |= has_setting(settings, SETTING_AUTOSCALER);
    if (has_setting(settings, SETTING_SURGE) && policy->surge == SURGE_NEVER) {
        policy->surge = SURGE_WHEN_NEEDED;
        policy->keeps_last_replica = true;
    }
    if (has_setting(settings, SETTING_CAPS))
        policy->max_total = policy->max_per_node = policy->max_per_namespace = NO_LIMIT;
}

/* Only its file can tell what a namespace inherits from what it has refused. One that cannot be
 * read stays as it is. */
static void add_namespace(struct policy_set *set, const struct policy *own,
                          struct problems *problems)
{
    struct buffer bytes = {0};
    struct error error;
    if (!own->broken && document_read_file(own->file, MOST_POLICY_BYTES, &bytes, &error))
        policy_set_parse_namespace(set, own->namespace, own->file, buffer_text(&bytes),
                                   bytes.length, problems);
    else
        VEC_PUSH(&set->arena, &set->namespaces, *own);
    buffer_free(&bytes);
}

/* A cluster's policy that is known to be good. */
struct policy_text {
    const char *name;
    const char *bytes;
    size_t length;
};

static struct policy_set *vary(const struct baseline *baseline, struct policy_text text,
                               unsigned settings)
{
    const struct policy_set *given = baseline->options.policies;
    struct problems told = {0};
    struct policy_set *set = policy_set_parse(text.name, text.bytes, text.length, &told);
    if (set) {
        turn_on(&set->cluster, settings);
        EACH (own, given->namespaces)
            if (!own->platform || own->platform->namespace)
                add_namespace(set, own->platform ? own->platform : own, &told);
        policy_set_add_tenants(set, baseline->options.store);
        if (given->cluster.evictions_in_background)
            policy_set_evict_in_background(set);
        policy_set_time(set, baseline->now_ms);
    }
    problems_free(&told);
    return set;
}

struct inquiry {
    const struct baseline *baseline;
    int64_t work_left;
    bool interrupted;
    struct buffer untried;
};

static int64_t work_of_questions(const struct plan *plan, size_t count)
{
    return (int64_t)(count * (plan->node_count + WORK_PER_QUESTION));
}

static bool keep_trying(void *context, size_t moves)
{
    struct inquiry *inquiry = context;
    const struct plan_options *options = &inquiry->baseline->options;
    inquiry->work_left -= work_of_questions(inquiry->baseline->plan, 1);
    inquiry->interrupted |= options->proceed && !options->proceed(options->context, moves);
    return inquiry->work_left > 0 && !inquiry->interrupted;
}

/* A trial makes at least the baseline's moves, so one that cannot be finished is not begun. */
static bool afford_trial(struct inquiry *inquiry)
{
    const struct plan *plan = inquiry->baseline->plan;
    int64_t setting_up = (int64_t)(inquiry->baseline->scopes.count * WORK_PER_OBJECT *
                                   (plan->node_count + plan->pod_count));
    if (inquiry->interrupted ||
        setting_up + work_of_questions(plan, plan->moves.count) > inquiry->work_left)
        return false;
    inquiry->work_left -= setting_up;
    return true;
}

struct tally {
    size_t violations;
    size_t left;
    size_t moves;
    size_t placed; /* Pending pods */
};

static struct tally tally_of(const struct plan *plan)
{
    struct tally tally = {.violations = plan->violations.count, .moves = plan->moves.count};
    EACH_POINTER (violation, plan->violations) {
        tally.left += !violation->cured;
        tally.placed += violation->cured && violation->strategy == STRATEGY_PENDING_PODS;
    }
    return tally;
}

/* False if the trial was not finished. */
static bool plan_again(struct inquiry *inquiry, struct policy_text text, unsigned settings,
                       struct tally *tally)
{
    const struct baseline *baseline = inquiry->baseline;
    struct policy_set *policies = afford_trial(inquiry) ? vary(baseline, text, settings) : NULL;
    if (!policies)
        return false;
    struct plan_options options = baseline->options;
    options.policies = policies;
    options.proceed = keep_trying;
    options.turn_to = NULL;
    options.context = inquiry;
    struct VEC(struct planner *) planners = {0};
    const struct plan *merged = NULL;
    bool finished = true;
    for (size_t i = 0; finished && i < baseline->scopes.count; i++) {
        struct planner *planner;
        struct error error;
        options.scope = baseline->scopes.items[i];
        if (!(finished = planner_new(&options, &planner, &error)))
            break;
        VEC_PUSH(&policies->arena, &planners, planner);
        runner_dry_run(planner, baseline->now_ms);
        finished = inquiry->work_left > 0 && !inquiry->interrupted;
        /* A plan that has been ended spends no time on why its pods are held. */
        const struct plan *plan = planner_finish(planner, baseline->now_ms, "it was a trial");
        if (merged)
            planner_merge(planners.items[0], plan);
        else
            merged = plan;
    }
    if (finished && merged)
        *tally = tally_of(merged);
    EACH_POINTER (planner, planners)
        planner_free(planner);
    policy_set_free(policies);
    return finished;
}

/* Whether some pod's holds point at all of these settings. The pods that would give way have no
 * holds yet, and often need steering. */
static bool is_suggested(const struct baseline *baseline, unsigned settings)
{
    if (has_setting(settings, SETTING_ROOM) && !baseline->options.policies->cluster.steering)
        settings &= ~(1U << SETTING_STEERING);
    EACH (held, baseline->plan->held)
        if ((held->settings & settings) == settings)
            return true;
    return false;
}

static const char *name_settings(unsigned settings, struct arena *arena)
{
    struct buffer text = {0};
    for (enum setting setting = 0; setting <= SETTING_PENDING; setting++)
        if (has_setting(settings, setting))
            buffer_printf(&text, "%s%s", text.length ? " and " : "", setting_lines[setting]);
    return buffer_finish(&text, arena);
}

static struct unlock unlock_of(unsigned settings, size_t cures, struct arena *arena)
{
    const char *setting = name_settings(settings, arena);
    return (struct unlock){setting, cures,
                           arena_printf(arena, "With %s, %zu more violation%s would be cured%s.",
                                        setting, cures, text_plural(cures),
                                        has_setting(settings, SETTING_AUTOSCALER)
                                            ? ", if an autoscaler adds the nodes"
                                            : "")};
}

/* The most that the settings cure when they are taken apart. */
static size_t cures_apart(const size_t *cures, unsigned settings)
{
    size_t most = 0;
    for (unsigned part = (settings - 1) & settings; part; part = (part - 1) & settings)
        most = MAX(most, cures[part] + cures[settings ^ part]);
    return most;
}

static int by_cures(const void *left, const void *right)
{
    const struct unlock *a = left, *b = right;
    return a->cures != b->cures ? (a->cures < b->cures ? 1 : -1)
                                : text_compare(a->setting, b->setting);
}

static const char *say_left_out(const struct inquiry *inquiry, const char *what,
                                struct arena *arena)
{
    return arena_printf(arena, "Not tried, since %s: %s.",
                        inquiry->interrupted
                            ? "the cycle ended"
                            : "planning again would take too long on a cluster of this size",
                        what);
}

static void note_untried(struct inquiry *inquiry, const char *what)
{
    buffer_printf(&inquiry->untried, "%s%s", inquiry->untried.length ? "; " : "", what);
}

static struct policy_text given_text(const struct baseline *baseline)
{
    const struct policy_set *given = baseline->options.policies;
    return (struct policy_text){given->cluster.file, given->cluster_text.items,
                                given->cluster_text.count};
}

static struct unlocks try_settings(struct inquiry *inquiry, struct arena *arena)
{
    const struct policy_text text = given_text(inquiry->baseline);
    size_t left = tally_of(inquiry->baseline->plan).left, cures[COMBINATIONS] = {0};
    struct unlocks unlocks = {0};
    for (int together = 1; together <= MOST_TOGETHER; together++) {
        for (unsigned settings = 1; settings < COMBINATIONS; settings++) {
            if (__builtin_popcount(settings) != together ||
                !is_suggested(inquiry->baseline, settings))
                continue;
            struct tally tally = {0};
            cures[settings] = cures_apart(cures, settings);
            if (!plan_again(inquiry, text, settings, &tally)) {
                note_untried(inquiry, name_settings(settings, arena));
            } else if (tally.left + cures[settings] < left) {
                cures[settings] = left - tally.left;
                VEC_PUSH(arena, &unlocks.list, unlock_of(settings, cures[settings], arena));
            }
        }
    }
    VEC_SORT(&unlocks.list, by_cures);
    return unlocks;
}

static struct unlocks try_recommended(struct inquiry *inquiry, struct arena *arena)
{
    const struct policy_text text = {RECOMMENDED, (const char *)recommended, sizeof recommended};
    struct tally tally = {0};
    if (!plan_again(inquiry, text, 0, &tally)) {
        note_untried(inquiry, RECOMMENDED);
        return (struct unlocks){0};
    }
    size_t cured = tally.violations - tally.left;
    const char *found =
        tally.violations
            ? arena_printf(arena,
                           "It would find %zu violation%s, and cure %zu by moving %zu pod%s.",
                           tally.violations, text_plural(tally.violations), cured, tally.moves,
                           text_plural(tally.moves))
            : "It would find nothing either.";
    struct unlocks unlocks = {0};
    VEC_PUSH(arena, &unlocks.list,
             (struct unlock){"--policy-config-file " RECOMMENDED, cured,
                             arena_printf(arena,
                                          RECOMMENDED " also looks at zone spread that nobody "
                                                      "declared, duplicates and load. %s",
                                          found)});
    return unlocks;
}

/* The unschedulable pods, unless room is made for them already. */
static size_t count_unserved(const struct baseline *baseline)
{
    if (baseline->options.policies->cluster.room_for_pending)
        return 0;
    size_t count = 0;
    struct objects pods = store_list(baseline->options.store, KIND_POD);
    EACH (pod, pods)
        count += pod_is_unschedulable(*pod);
    return count;
}

/* Alone, and then with steering if that places more. Each pod takes a question at least. */
static void try_room_for_pending(struct inquiry *inquiry, size_t pods, struct unlocks *unlocks,
                                 struct arena *arena)
{
    const unsigned trials[] = {1U << SETTING_PENDING,
                               1U << SETTING_PENDING | 1U << SETTING_STEERING};
    size_t count = inquiry->baseline->options.policies->cluster.steering ? 1 : 2, placed = 0;
    for (size_t i = 0; i < count; i++) {
        const char *setting = name_settings(trials[i], arena);
        struct tally tally = {0};
        if (work_of_questions(inquiry->baseline->plan, pods) > inquiry->work_left ||
            !plan_again(inquiry, given_text(inquiry->baseline), trials[i], &tally)) {
            note_untried(inquiry, setting);
            return;
        }
        if (tally.placed <= placed)
            continue;
        placed = tally.placed;
        VEC_PUSH(arena, &unlocks->list,
                 (struct unlock){setting, placed,
                                 arena_printf(arena, "With %s, %zu Pending pod%s would be placed.",
                                              setting, placed, text_plural(placed))});
    }
}

static bool is_idle_without_policy(const struct baseline *baseline)
{
    return !baseline->plan->violations.count &&
           text_eq(baseline->options.policies->cluster.file, POLICY_BUILT_IN);
}

bool unlocks_worth_seeking(const struct baseline *baseline)
{
    bool suggested = false;
    EACH (held, baseline->plan->held)
        suggested |= held->settings != 0;
    return !baseline->plan->ended &&
           (suggested || is_idle_without_policy(baseline) || count_unserved(baseline));
}

struct unlocks unlocks_find(const struct baseline *baseline, struct arena *arena)
{
    struct inquiry inquiry = {baseline, .work_left = WORK_ALLOWED};
    struct unlocks unlocks = is_idle_without_policy(baseline) ? try_recommended(&inquiry, arena)
                                                              : try_settings(&inquiry, arena);
    size_t unserved = count_unserved(baseline);
    if (unserved)
        try_room_for_pending(&inquiry, unserved, &unlocks, arena);
    if (inquiry.untried.length)
        unlocks.left_out = say_left_out(&inquiry, buffer_text(&inquiry.untried), arena);
    buffer_free(&inquiry.untried);
    return unlocks;
}
