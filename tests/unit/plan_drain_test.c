/* A live drain, when the API server or others get in its way. */
#include "support/harness.h"
#include "support/stage.h"

#include "respread/clock.h"
#include "respread/policy.h"

#define SINGLE "node a1 cordoned; nodes a2 a3; deployment web on=a1"
#define PAIR "node a1 cordoned; nodes a2 a3; deployment web on=a1,a3"

static struct stage drain_stage(const char *cluster)
{
    static const char *const node = "a1";
    static const struct order drain = {ORDER_DRAIN, .nodes = {&node, 1}};
    struct stage stage = stage_new(cluster, "{}", NULL);
    policy_set_free(stage.policies);
    stage.policies = policy_set_for_orders();
    stage.orders = (struct orders){&drain, 1};
    return stage;
}

START_TEST(a_budget_that_refuses_is_asked_again_every_five_seconds)
{
    struct stage stage = drain_stage(PAIR);
    const struct plan *plan;
    stage.budget_refusals = 2;
    struct planner *planner = stage_cycle(&stage, &plan);
    ck_assert(plan_is_carried_out(plan, false));
    const struct move *last = plan->moves.items[plan->moves.count - 1];
    ck_assert_int_eq(last->outcome, OUTCOME_LANDED);
    ck_assert_int_ge(last->evicted_ms - CLUSTER_NOW_MS, 10 * SECOND_MS);
    planner_free(planner);
    stage_free(&stage);
}

static const struct interference {
    const char *name;
    const char *cluster;
    bool removes_old_pod; /* or else the replacement */
    bool recovers;
    enum outcome outcome;
} interferences[] = {
    {"the replacement is deleted", PAIR, false, true, OUTCOME_SUPERSEDED},
    {"and the next never starts", PAIR, false, false, OUTCOME_NOT_READY},
    {"a surge's old pod is deleted, and the new one never starts", SINGLE, true, false,
     OUTCOME_NOT_READY},
};

/* Once, when the replacement has a node. */
static void interfere(struct stage *stage, struct planner *planner)
{
    const struct interference *row = stage->context;
    struct moves moves = runner_in_flight(planner);
    if (!moves.count || !moves.items[0]->landed_on)
        return;
    const char *name = row->removes_old_pod ? "web-0" : moves.items[0]->replacement;
    stage_delete_pod(stage, store_find(stage->store, KIND_POD, "default", name));
    stage->never_ready = row->recovers ? NULL : "web";
    stage->on_pass = NULL;
}

START_TEST(it_is_not_done_until_the_workload_is_whole_again)
{
    struct interference row = interferences[_i];
    struct stage stage = drain_stage(row.cluster);
    const struct plan *plan;
    stage.never_ready = "web";
    stage.on_pass = interfere;
    stage.context = &row;
    struct planner *planner = stage_cycle(&stage, &plan);
    const struct move *move = plan->moves.items[0];
    ck_assert_msg(move->outcome == row.outcome, "%s: %s", row.name, move->note);
    ck_assert_msg(plan_is_carried_out(plan, false) == row.recovers, "%s", row.name);
    planner_free(planner);
    stage_free(&stage);
}

/* Once one has gone, two go side by side. The first of those lands. */
static void lose_the_third(struct stage *stage, struct planner *planner)
{
    struct moves moves = runner_in_flight(planner);
    EACH_POINTER (move, moves) {
        if (!text_eq(move->step.name, "web-2") || !move->replacement)
            continue;
        stage_delete_pod(stage, store_find(stage->store, KIND_POD, "default", move->replacement));
        stage->on_pass = NULL;
    }
}

static void spoil_the_fourth_pod(struct stage *stage, struct pod *pod)
{
    if (stage->pods_made != 4)
        return;
    pod->node_name = pool_text(store_pool(stage->store), "a2");
    pod->phase = PHASE_RUNNING; /* and so it never turns Ready */
}

START_TEST(nor_while_siblings_went_side_by_side)
{
    struct stage stage = drain_stage("node a1 cordoned; nodes a2 a3; deployment web cpu=100m "
                                     "on=a1,a1,a1,a2,a2,a2,a2,a3,a3,a3,a3,a3");
    const struct plan *plan;
    stage.on_pass = lose_the_third;
    stage.on_creation = spoil_the_fourth_pod;
    struct planner *planner = stage_cycle(&stage, &plan);
    ck_assert_int_eq(stage_ready(&stage, "web"), 11);
    ck_assert(!plan_is_carried_out(plan, false));
    planner_free(planner);
    stage_free(&stage);
}

START_TEST(a_lost_eviction_removes_no_pod)
{
    struct stage stage = drain_stage("node a1 cordoned; node a2; deployment web on=a1,a1 unready");
    struct arena arena = {0};
    const struct plan *plan;
    stage.unanswered = "web";
    struct planner *planner = stage_cycle(&stage, &plan);
    EACH_POINTER (move, plan->moves)
        ck_assert_int_eq(move->outcome, OUTCOME_REFUSED);
    ck_assert(text_ends(stage_summary(plan, &arena), "web-1:refused"));
    planner_free(planner);
    stage_free(&stage);
    arena_free(&arena);
}

static void scale_up(struct stage *stage, struct planner *planner)
{
    if (!runner_in_flight(planner).count)
        return;
    stage_scale(stage, "default", "web-v1", 3);
    stage->on_pass = NULL;
}

START_TEST(nor_is_another_new_pod_taken_for_its_replacement)
{
    struct stage stage = drain_stage(PAIR);
    const struct plan *plan;
    stage.unanswered = "web";
    stage.on_pass = scale_up;
    struct planner *planner = stage_cycle(&stage, &plan);
    ck_assert_uint_eq(plan->moves.count, 1);
    ck_assert(plan->moves.items[0]->outcome == OUTCOME_REFUSED &&
              !plan->moves.items[0]->replacement);
    planner_free(planner);
    stage_free(&stage);
}

START_TEST(it_does_not_wait_for_a_pod_that_it_left_released_itself)
{
    struct stage stage = drain_stage(SINGLE);
    struct arena arena = {0};
    const struct plan *plan;
    stage.unanswered = "web";
    struct planner *planner = stage_cycle(&stage, &plan);
    ck_assert_str_eq(stage_summary(plan, &arena), "web-0:a1>a2|a3^=released / web-0:refused");
    ck_assert_str_eq(plan->held.items[0].message, "its surge could be neither finished nor undone");
    planner_free(planner);
    stage_free(&stage);
    arena_free(&arena);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_budget_that_refuses_is_asked_again_every_five_seconds);
    ADD_ROWS(tests, it_is_not_done_until_the_workload_is_whole_again, interferences);
    tcase_add_test(tests, nor_while_siblings_went_side_by_side);
    tcase_add_test(tests, a_lost_eviction_removes_no_pod);
    tcase_add_test(tests, nor_is_another_new_pod_taken_for_its_replacement);
    tcase_add_test(tests, it_does_not_wait_for_a_pod_that_it_left_released_itself);
}
