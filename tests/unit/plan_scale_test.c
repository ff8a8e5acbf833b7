/* The shortcuts that the planner takes on large clusters. */
#include "support/harness.h"
#include "support/stage.h"

enum {
    NODES_IN_A_ZONE = 8
};

/* Zone c is short of pods, and every workload spreads over one label. */
static void write_shared_selector(uint64_t dice, struct buffer *out)
{
    for (int node = 0; node < 3 * NODES_IN_A_ZONE; node++)
        buffer_printf(out, "node %c%d cpu=64 pods=500\n", 'a' + node % 3, node / 3);
    for (int app = 0; app < 120; app++) {
        int zones = stage_roll(&dice, 3) ? 3 : 1 + stage_roll(&dice, 2);
        buffer_printf(out, "deployment w%d labels=tier=all cpu=%dm priority=%d %s on=", app,
                      100 + 50 * stage_roll(&dice, 3), stage_roll(&dice, 2),
                      stage_roll(&dice, 5) ? "" : "annotations=" ANNOTATION_DO_NOT_DISRUPT "=true");
        for (int i = 0, replicas = 4 + stage_roll(&dice, 12); i < replicas; i++)
            buffer_printf(out, "%s%c%d", i ? "," : "", 'a' + stage_roll(&dice, zones),
                          stage_roll(&dice, NODES_IN_A_ZONE));
        buffer_add_text(
            out, " | " SPREAD(CONSTRAINT(ZONE, "DoNotSchedule",
                                         ", labelSelector: {matchLabels: {tier: all}}")) "\n");
    }
}

static const char *plan_spread(const char *cluster, const char *settings, struct arena *arena)
{
    struct stage stage =
        stage_new(cluster, "{RemovePodsViolatingTopologySpreadConstraint: {}}", settings);
    const struct plan *plan;
    struct planner *planner = stage_dry_run(&stage, &plan);
    ck_assert_uint_gt(plan->moves.count, 100);
    const char *summary = stage_summary(plan, arena);
    planner_free(planner);
    stage_free(&stage);
    return summary;
}

/* With room everywhere, all that evictForAutoscaler does is to have the whole list read. */
START_TEST(a_shortlist_gives_the_plan_that_the_whole_list_gives)
{
    struct arena arena = {0};
    struct buffer cluster = {0};
    write_shared_selector((uint64_t)_i + 1, &cluster);
    ck_assert(text_eq(plan_spread(cluster.bytes, NULL, &arena),
                      plan_spread(cluster.bytes, "respread: {evictForAutoscaler: true}", &arena)));
    buffer_free(&cluster);
    arena_free(&arena);
}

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

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_shortlist_gives_the_plan_that_the_whole_list_gives, 0, 4);
    ADD_ROWS(tests, a_hold_names_the_remedy_where_samples_miss_every_better_node, growths);
    ADD_ROWS(tests, one_pods_missed_samples_hold_no_pod_that_has_other_nodes_open, unlike_pods);
}
