/* Clusters so large that the scheduler scores only a sample of the nodes. */
#include "support/harness.h"
#include "support/stage.h"

/* Of 300 nodes the scheduler scores 144. So many at the start of its order are over the target. */
static struct stage grown_cluster(int full_nodes, const char *more)
{
    struct buffer cluster = {0};
    for (int node = 0; node < 300; node++) {
        buffer_printf(&cluster, "node a%03d cpu=16 labels=pool=%s\n", node,
                      node < full_nodes ? "old" : "new");
        if (node < full_nodes)
            buffer_printf(&cluster, "pod base-%d on=a%03d cpu=10\n", node, node);
    }
    buffer_printf(&cluster, "deployment web on=a000,a001 cpu=1\n%s", more);
    struct stage stage = stage_new(
        cluster.bytes, "{LowNodeUtilization: {thresholds: {cpu: 20}, targetThresholds: {cpu: 60}}}",
        NULL);
    buffer_free(&cluster);
    return stage;
}

static const struct {
    int full_nodes;
    bool moves;
} growths[] = {{150, true}, {173, true}, {174, false}, {250, false}};

START_TEST(a_hold_names_the_remedy_where_samples_miss_every_better_node)
{
    struct stage stage = grown_cluster(growths[_i].full_nodes, "");
    const struct plan *plan;
    struct planner *planner = stage_dry_run(&stage, &plan);
    bool named = false;
    EACH (held, plan->held)
        named |= strstr(held->message, "percentageOfNodesToScore: 100") != NULL;
    ck_assert_int_eq(plan->moves.count > 0, growths[_i].moves);
    ck_assert(named || plan->moves.count);
    planner_free(planner);
    stage_free(&stage);
}

/* Each is tried after the pods of "web", whose nodes are fuller. The old nodes are closed to it. */
#define OTHER                                                                                      \
    "pods heavy-0 on=a000 cpu=4; pods heavy-1 on=a001 cpu=4; deployment other on=a002,a003 "
static const char *const unlike_pods[] = {
    OTHER "cpu=1 | nodeSelector: {pool: new}",
    OTHER "cpu=1 | " ON_NODES(MATCH("pool", "In", "new")),
    OTHER "cpu=1 | " APART(TERM(HOST, "base", "")),
    OTHER "cpu=1 | " SPREAD(HARD("pool", "base", "")),
    OTHER "cpu=1; pod foe on=a004 | " APART(TERM("pool", "other", "")),
};

START_TEST(one_pods_missed_samples_hold_no_pod_that_has_other_nodes_open)
{
    struct stage stage = grown_cluster(250, unlike_pods[_i]);
    const struct plan *plan;
    struct planner *planner = stage_dry_run(&stage, &plan);
    ck_assert_uint_gt(plan->moves.count, 0);
    EACH_POINTER (move, plan->moves)
        ck_assert_str_eq(move->workload, "Deployment/other");
    planner_free(planner);
    stage_free(&stage);
}

/* Zone b is so full that the scheduler prefers the idle nodes of zone a, but not its full ones. */
START_TEST(steering_taints_every_node_that_could_win_a_sample_and_no_other)
{
    enum {
        IN_A_ZONE = 75,
        IDLE = 60
    };
    struct buffer cluster = {0};
    for (int i = 0; i < IN_A_ZONE; i++) {
        buffer_printf(&cluster, "nodes a%02d b%02d; pod load-b%d on=b%02d cpu=3500m\n", i, i, i, i);
        if (i < IN_A_ZONE - IDLE)
            buffer_printf(&cluster, "pod load-a%d on=a%02d cpu=3500m\n", i, i);
    }
    buffer_add_text(&cluster, "deployment web on=a00,a01 cpu=100m");
    struct stage stage = stage_new(
        cluster.bytes, "{RemovePodsViolatingTopologySpreadConstraint: {}}",
        "respread: {steering: true, maxSteeredNodes: 1000, assumedConstraints: [{maxSkew: 1, "
        "topologyKey: " ZONE ", whenUnsatisfiable: ScheduleAnyway}]}");
    const struct plan *plan;
    struct planner *planner = stage_dry_run(&stage, &plan);
    ck_assert_uint_eq(plan->moves.count, 1);
    struct texts tainted = plan->moves.items[0]->step.steered_from;
    ck_assert_uint_eq(tainted.count, IDLE);
    EACH (name, tainted)
        ck_assert(strcmp(*name, "a15") >= 0 && strcmp(*name, "b") < 0);
    planner_free(planner);
    stage_free(&stage);
    buffer_free(&cluster);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, a_hold_names_the_remedy_where_samples_miss_every_better_node, growths);
    ADD_ROWS(tests, one_pods_missed_samples_hold_no_pod_that_has_other_nodes_open, unlike_pods);
    tcase_add_test(tests, steering_taints_every_node_that_could_win_a_sample_and_no_other);
}
