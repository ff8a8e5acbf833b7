/* A live cycle: waves, and what the planner makes of replacements that go wrong. */
#include "support/harness.h"
#include "support/stage.h"

#include "respread/clock.h"
#include "respread/policy.h"

#define BY_SPREAD                                                                                  \
    "{RemovePodsViolatingTopologySpreadConstraint: {constraints: [DoNotSchedule, "                 \
    "ScheduleAnyway]}}"
#define PILED(kind, app) kind " " app " on=a1,a1,a1,a1 | " SPREAD(HARD(ZONE, app, "")) "\n"
#define WEB "nodes a1 b1\n" PILED("deployment", "web")

static const struct row {
    const char *name;
    const char *cluster;
    struct stage faults;
    const char *plan;
} rows[] = {
    {"all goes well", WEB, {0}, "web-0:a1>b1=landed web-1:a1>b1=landed /"},
    {"a StatefulSet's pod keeps its name",
     "nodes a1 b1\n" PILED("statefulset", "web"),
     {0},
     "web-0:a1>b1=landed web-1:a1>b1=landed /"},
    {"never Ready",
     WEB,
     {.never_ready = "web"},
     "web-0:a1>b1=not-ready / web-1,web-2,web-3:backed-off"},
    {"never created",
     WEB,
     {.never_replaced = "web"},
     "web-0:a1>b1=not-created / web-1,web-2,web-3:backed-off"},
    {"never scheduled",
     WEB,
     {.never_scheduled = "web"},
     "web-0:a1>b1=pending / web-1,web-2,web-3:backed-off"},
    {"sent back",
     WEB,
     {.forced_node = "a1"},
     "web-0:a1>b1=no-better / web-1,web-2,web-3:backed-off web-new1:just-moved"},
    {"an old pod that never goes holds nothing up",
     WEB,
     {.never_gone = "web"},
     "web-0:a1>b1=landed web-1:a1>b1=landed /"},
    {"each refused pod is asked for once",
     "nodes a1 b1; deployment web on=a1,a1 | " SPREAD(HARD(ZONE, "web", "")),
     {.refused = "web"},
     "web-0:a1>b1=refused web-1:a1>b1=refused / web-0,web-1:refused"},
    {"a low priority is waited for",
     "nodes a1 b1; deployment vip app=web on=a1,a1 priority=9 | " SPREAD(
         HARD(ZONE, "web", "")) "; deployment zed app=web on=a1,a1",
     {0},
     "zed-0:a1>b1=landed zed-1:a1>b1=landed /"},
};

START_TEST(follows_replacements)
{
    const struct row *row = &rows[_i];
    struct stage made = stage_new(row->cluster, BY_SPREAD, NULL), stage = row->faults;
    stage.store = made.store;
    stage.policies = made.policies;
    stage.now_ms = made.now_ms;
    struct arena arena = {0};
    const struct plan *plan;
    struct planner *planner = stage_cycle(&stage, &plan);
    const char *summary = stage_summary(plan, &arena);
    ck_assert_msg(text_eq(summary, row->plan), "%s: %s", row->name, summary);
    planner_free(planner);
    arena_free(&arena);
    stage_free(&stage);
}

static struct stage many_workloads(int count, const char *settings)
{
    struct buffer cluster = {0};
    buffer_add_text(&cluster, "nodes a1 b1\n");
    for (int i = 0; i < count; i++)
        buffer_printf(&cluster, "%s w%02d on=a1,a1 | " SPREAD(HARD(ZONE, "w%02d", "")) "\n",
                      i == 1 ? "statefulset" : "deployment", i, i);
    struct stage stage = stage_new(cluster.bytes, BY_SPREAD, settings);
    buffer_free(&cluster);
    return stage;
}

START_TEST(waves_widen_up_to_max_in_flight)
{
    struct stage stage = many_workloads(17, "respread: {maxInFlight: 5}");
    const struct plan *plan;
    struct planner *planner = stage_dry_run(&stage, &plan);
    int sizes[8] = {0};
    ck_assert_int_eq(plan->wave_count, 5);
    EACH_POINTER (move, plan->moves)
        sizes[move->wave - 1]++;
    ck_assert_mem_eq(sizes, ((int[8]){1, 2, 4, 5, 5}), sizeof sizes);
    planner_free(planner);
    stage_free(&stage);
}

START_TEST(one_slow_workload_does_not_stall_the_others)
{
    struct stage stage = many_workloads(8, NULL);
    *(_i ? &stage.never_gone : &stage.never_ready) = "w01";
    const struct plan *plan;
    struct planner *planner = stage_cycle(&stage, &plan);
    ck_assert_uint_eq(plan->moves.count, 8);
    const struct move *slow = plan->moves.items[1];
    ck_assert_int_eq(slow->outcome, _i ? OUTCOME_NOT_CREATED : OUTCOME_NOT_READY);
    EACH_POINTER (move, plan->moves)
        ck_assert(move == slow ||
                  (move->outcome == OUTCOME_LANDED && move->settled_ms < slow->settled_ms));
    planner_free(planner);
    stage_free(&stage);
}

/* Each lands and is forgotten before the next, but together they would take all of b1. */
START_TEST(a_slow_replacement_keeps_its_room_against_many_quick_ones)
{
    struct buffer cluster = {0};
    buffer_add_text(&cluster, "node a1 cpu=8; node b1 cpu=2\n");
    for (int i = 0; i < 6; i++)
        buffer_printf(&cluster, "%s w%d on=a1,a1 cpu=500m | " SPREAD(HARD(ZONE, "w%d", "")) "\n",
                      i == 1 ? "statefulset" : "deployment", i, i);
    struct stage stage = stage_new(cluster.bytes, BY_SPREAD, NULL);
    stage.never_gone = "w1";
    const struct plan *plan;
    struct planner *planner = stage_cycle(&stage, &plan);
    const struct move *slow = plan->moves.items[1];
    size_t meanwhile = 0;
    EACH_POINTER (move, plan->moves)
        meanwhile += move != slow && move->evicted_ms < slow->settled_ms;
    ck_assert_str_eq(slow->workload, "StatefulSet/w1");
    ck_assert_uint_eq(meanwhile, 3);
    planner_free(planner);
    stage_free(&stage);
    buffer_free(&cluster);
}

/* Their proof takes four minutes, and the others' a quarter of one. */
START_TEST(a_namespace_that_asks_for_a_long_proof_holds_up_no_other)
{
    static const char slow[] = "apiVersion: descheduler/v1alpha2\nkind: DeschedulerPolicy\n"
                               "respread: {minReadyTime: 4m}";
    struct stage stage =
        stage_new("node a1 taints=old:NoSchedule; node b1\n"
                  "deployment shop/x on=a1,b1; deployment shop/y on=a1,b1\n"
                  "deployment shop/z on=a1,b1; deployment zoo/web on=a1,b1",
                  "{RemovePodsViolatingNodeTaints: {}}", _i ? "respread: {surge: always}" : NULL);
    struct problems problems = {0};
    policy_set_parse_namespace(stage.policies, "shop", "shop.yaml", slow, strlen(slow), &problems);
    const struct plan *plan;
    struct planner *planner = stage_cycle(&stage, &plan);
    ck_assert_uint_eq(plan->moves.count, 4);
    const struct move *last = plan->moves.items[3];
    ck_assert(text_eq(last->namespace, "zoo") && last->outcome == OUTCOME_LANDED);
    ck_assert_int_lt(last->started_ms - CLUSTER_NOW_MS, 2 * MINUTE_MS);
    planner_free(planner);
    problems_free(&problems);
    stage_free(&stage);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, follows_replacements, rows);
    tcase_add_test(tests, waves_widen_up_to_max_in_flight);
    tcase_add_test(tests, a_slow_replacement_keeps_its_room_against_many_quick_ones);
    tcase_add_loop_test(tests, one_slow_workload_does_not_stall_the_others, 0, 2);
    tcase_add_loop_test(tests, a_namespace_that_asks_for_a_long_proof_holds_up_no_other, 0, 2);
}
