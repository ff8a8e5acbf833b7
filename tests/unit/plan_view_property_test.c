/* A view that takes the store's changes one by one, held to one that is built anew each time. */
#include "support/harness.h"
#include "support/random_cluster.h"

#include <inttypes.h>
#include <stdlib.h>

#include "../../src/plan/run/assume.h"
#include "../../src/plan/run/planner.h"
#include "respread/clock.h"

/* The clusters' pods are 366 days old, and outlive this a minute into a test. */
#define PLUGINS "{" PLACEMENT_PLUGINS ", PodLifeTime: {maxPodLifeTimeSeconds: 31622460}}"
#define SETTINGS                                                                                   \
    "respread: {curePodAffinity: true, curePreferredPodAffinity: true, maxInFlight: 6, "           \
    "surge: whenNeeded, makeRoomFor: [PendingPods]}"

struct twins {
    struct arena arena;
    struct plan_options options;
    struct relocations relocations;
    struct view following;
    struct view rebuilt;
    int catch_ups;
    int changes_left;
};

static void twins_init(struct twins *twins, const struct stage *stage)
{
    *twins = (struct twins){.options = {.store = stage->store, .policies = stage->policies},
                            .changes_left = 8};
    view_init(&twins->following, &twins->options, &twins->relocations, &twins->arena);
    view_init(&twins->rebuilt, &twins->options, &twins->relocations, &twins->arena);
}

static void twins_free(struct twins *twins)
{
    view_close(&twins->following);
    view_close(&twins->rebuilt);
    arena_free(&twins->arena);
}

/* Where a replacement could go, what the scheduler would think of it, and what the rules would. */
static void describe_prospects(struct view *view, const struct pod_info *pod, struct buffer *out)
{
    struct pod_info *next = sched_replacement(view->sched, pod);
    struct nodes nodes = sched_feasible(view->sched, next, NULL);
    sched_score(view->sched, next, nodes, view->scratch.totals, NULL);
    struct quote quote = {.pod = next, .nodes = nodes};
    memset(view->scratch.costs, 0, RANK_COUNT * nodes.count * sizeof *view->scratch.costs);
    for (size_t rank = 0; rank < RANK_COUNT; rank++)
        quote.costs[rank] = view->scratch.costs + rank * nodes.count;
    EACH (rule, view->rules)
        if (rule->strategy->price && nodes.count)
            rule->strategy->price(rule, &quote);
    for (size_t i = 0; i < nodes.count; i++) {
        buffer_printf(out, " %d=%" PRId64, nodes.items[i], view->scratch.totals[i]);
        for (size_t rank = 0; rank < RANK_COUNT; rank++)
            buffer_printf(out, ",%" PRId64, view->scratch.costs[rank * nodes.count + i]);
    }
}

static void describe_workload(struct view *view, const struct workload *workload,
                              struct buffer *out)
{
    buffer_printf(out, "%s %s: %" PRId64 " of %" PRId64 " %d %p", workload->namespace,
                  workload->title, workload->ready, workload->desired, workload->ownerless,
                  (const void *)workload->deployment);
    EACH_POINTER (owner, workload->owners)
        buffer_printf(out, " %p", (const void *)owner);
    EACH_POINTER (pod, workload->pods) {
        buffer_printf(out, "\n %s on %d: %d %d %d %p", pod->pod->meta.name, pod->node,
                      pod->presence, pod->ready, pod->simulated, (const void *)sched_owner(pod));
        EACH_POINTER (budget, *sched_budgets(view->sched, pod))
            buffer_printf(out, " %p=%" PRId64, (const void *)budget,
                          sched_budget_healthy(view->sched, budget));
        /* Not each time, since a replacement is itself a change to its workload. */
        if (view->generation % 4 == 0)
            describe_prospects(view, pod, out);
    }
    buffer_add_text(out, "\n");
}

static int by_name(const void *left, const void *right)
{
    return text_compare((*(struct pod_info *const *)left)->pod->meta.name,
                        (*(struct pod_info *const *)right)->pod->meta.name);
}

static void describe_problem(const struct view *view, const struct problem *problem,
                             struct buffer *out)
{
    struct pod_infos offenders = {0};
    view_offenders(view, problem, &offenders);
    VEC_SORT(&offenders, by_name);
    buffer_printf(out, "%s %d: %s: %s:", problem->workload ? problem->workload->title : "node",
                  problem->node, problem->title, problem->detail);
    EACH_POINTER (pod, offenders)
        buffer_printf(out, " %s", pod->pod->meta.name);
    buffer_add_text(out, "\n");
    free(offenders.items);
}

/* A refresh points the attempts at its own pods, so it gets copies. */
static void describe(struct view *view, struct flights in_flight, int64_t now_ms,
                     struct buffer *out)
{
    struct arena arena = {0};
    struct ledger copies = {0};
    EACH_POINTER (step, in_flight)
        VEC_PUSH(&arena, &copies.in_flight, arena_copy(&arena, step, sizeof *step));
    view->now_ms = now_ms;
    view->outdated = true;
    assume_moves(view, &copies);
    view_find_problems(view);
    buffer_add_text(out, "");
    EACH_POINTER (problem, view->problems)
        describe_problem(view, problem, out);
    EACH_POINTER (pod, *sched_pods(view->sched))
        buffer_printf(out, "%p\n", (const void *)pod->pod);
    EACH_POINTER (workload, *sched_workloads(view->sched))
        describe_workload(view, workload, out);
    arena_free(&arena);
}

static void compare(struct twins *twins, struct flights in_flight, int64_t now_ms)
{
    struct buffer found = {0}, wanted = {0};
    view_close(&twins->rebuilt);
    describe(&twins->rebuilt, in_flight, now_ms, &wanted);
    describe(&twins->following, in_flight, now_ms, &found);
    size_t line = 0;
    for (size_t at = 0; found.bytes[at] && found.bytes[at] == wanted.bytes[at]; at++)
        line = found.bytes[at] == '\n' ? at + 1 : line;
    ck_assert_msg(text_eq(found.bytes, wanted.bytes), "found\n%.400s\nwanted\n%.400s",
                  found.bytes + line, wanted.bytes + line);
    twins->catch_ups += twins->following.checkups.round > 1;
    buffer_free(&found);
    buffer_free(&wanted);
}

static struct stage random_stage(uint64_t seed)
{
    struct buffer cluster = {0};
    random_cluster(&seed, &cluster);
    struct stage stage = stage_new(cluster.bytes, PLUGINS, SETTINGS);
    stage.dice = seed;
    buffer_free(&cluster);
    return stage;
}

static void compare_and_meddle(struct stage *stage, struct planner *planner)
{
    struct twins *twins = stage->context;
    compare(twins, planner->ledger.in_flight, stage->now_ms);
    if (twins->changes_left && !stage_roll(&stage->dice, 4)) {
        twins->changes_left--;
        random_change(stage);
    }
}

START_TEST(a_view_follows_a_live_cycle)
{
    struct stage stage = random_stage((uint64_t)_i + 1);
    struct twins twins;
    const struct plan *plan;
    twins_init(&twins, &stage);
    stage.on_pass = compare_and_meddle;
    stage.context = &twins;
    planner_free(stage_cycle(&stage, &plan));
    twins_free(&twins);
    stage_free(&stage);
}

/* Watches run apart, so objects come and go in orders that no controller intends. */
static void change_anything(struct stage *stage)
{
    static const enum kind kinds[] = {KIND_POD,         KIND_POD,          KIND_DEPLOYMENT,
                                      KIND_REPLICA_SET, KIND_STATEFUL_SET, KIND_BUDGET};
    uint64_t *dice = &stage->dice;
    const struct node *node = random_object(stage, KIND_NODE);
    int nodes = (int)store_list(stage->store, KIND_NODE).count, app = stage_roll(dice, 12);
    struct buffer lines = {0};
    switch (stage_roll(dice, 4)) {
    case 0:
        random_workload(dice, app, 12, nodes, &lines);
        break;
    case 1:
        buffer_printf(&lines, "pod one/%s app=w%d cpu=%s %s%s %s", PICK(dice, "a", "w1-0", "z"),
                      app, PICK(dice, "1", "7"), PICK(dice, "on=", "on=", "nominated="),
                      node->meta.name,
                      PICK(dice, "", "terminating", "phase=Failed", "unready", "owner=Pod/a",
                           "owner=ReplicaSet/w2-v1", "claims=data"));
        break;
    default: {
        const struct meta *meta =
            random_object(stage, kinds[stage_roll(dice, (int)COUNT_OF(kinds))]);
        if (meta)
            store_delete(stage->store, meta->kind, meta->namespace, meta->name);
    }
    }
    if (lines.bytes)
        cluster_add(stage->store, lines.bytes);
    buffer_free(&lines);
}

/* What a dry run or a step in flight leaves in a view, and the next refresh must take out. */
static void assume_a_move(struct stage *stage, struct sched *sched)
{
    const struct meta *meta = random_object(stage, KIND_POD);
    struct pod_info *pod = meta ? sched_find_pod(sched, meta->namespace, meta->name) : NULL;
    if (!pod)
        return;
    sched_set(sched, pod, NO_NODE, PRESENCE_ABSENT);
    sched_schedule(sched, sched_replacement(sched, pod));
}

static void follow_changes(uint64_t seed, struct twins *twins)
{
    struct stage stage = random_stage(seed);
    twins_init(twins, &stage);
    for (int pass = 0; pass < 25; pass++) {
        compare(twins, (struct flights){0}, stage.now_ms += 5 * SECOND_MS);
        if (!stage_roll(&stage.dice, 3)) {
            assume_a_move(&stage, twins->following.sched);
            twins->following.changed = true;
            view_find_problems(&twins->following);
        }
        for (int changes = stage_roll(&stage.dice, 4); changes > 0; changes--)
            change_anything(&stage);
    }
    twins_free(twins);
    stage_free(&stage);
}

START_TEST(a_view_follows_changes_in_any_order)
{
    struct twins twins;
    follow_changes((uint64_t)_i + 1, &twins);
    ck_assert_int_gt(twins.catch_ups, 12);
}

static const char *workloads_due(struct view *view, struct arena *arena)
{
    struct buffer names = {0};
    assume_moves(view, &(struct ledger){0});
    view_find_problems(view);
    EACH_POINTER (workload, view->checkups.due)
        buffer_printf(&names, "%s ", workload->name);
    return buffer_finish(&names, arena);
}

START_TEST(the_rules_look_only_at_what_a_change_has_touched)
{
    struct stage stage = stage_new("nodes a1 b1; deployment calm on=a1,b1; deployment db on=a1\n"
                                   "deployment web on=b1 | " APART(TERM(HOST, "db", "")),
                                   "{" PLACEMENT_PLUGINS "}", "");
    struct twins twins;
    twins_init(&twins, &stage);
    ck_assert_str_eq(workloads_due(&twins.following, &twins.arena), "calm db web ");
    cluster_add(stage.store, "deployment db on=b1");
    ck_assert_str_eq(workloads_due(&twins.following, &twins.arena), "db web ");
    cluster_add(stage.store, "pod other on=a1");
    ck_assert_str_eq(workloads_due(&twins.following, &twins.arena), "other web ");
    twins_free(&twins);
    stage_free(&stage);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_view_follows_a_live_cycle, 0, random_seeds(50));
    tcase_add_loop_test(tests, a_view_follows_changes_in_any_order, 0, random_seeds(100));
    tcase_add_test(tests, the_rules_look_only_at_what_a_change_has_touched);
}
