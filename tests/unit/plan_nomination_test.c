/* Steering by nomination: which node is named. */
#include "support/harness.h"
#include "support/stage.h"

#define TAINTS "{RemovePodsViolatingNodeTaints: {}}"
#define SPREADING "{RemovePodsViolatingTopologySpreadConstraint: {constraints: [ScheduleAnyway]}}"
#define DUPLICATES "{RemoveDuplicates: {}}"
#define RETIRING "node a1 taints=old:NoSchedule; "
#define SHUNNED "nodes a1 a2 cpu=8; pod big on=a2 cpu=7400m; "
#define NOMINATION "respread: {steering: nomination}"

static const struct choice {
    const char *name;
    const char *cluster;
    const char *profile;
    const char *settings;
    const char *plan;
} choices[] = {
    {"a node that the scheduler shuns", SHUNNED "deployment web on=a1,a1 cpu=100m", DUPLICATES,
     NOMINATION, "web-0:a1>a2! /"},
    {"with a surge", SHUNNED "deployment web on=a1,a1 cpu=100m", DUPLICATES,
     "respread: {steering: nomination, surge: always}", "web-0:a1>a2!^ /"},
    {"a pod that tolerates every taint",
     SHUNNED "deployment web on=a1,a1 cpu=100m | tolerations: [{operator: Exists}]", DUPLICATES,
     NOMINATION, "web-0:a1>a2! /"},
    {"the least loaded",
     RETIRING "nodes a2 a3 a4; pod x on=a2 cpu=2; pod y on=a4 cpu=1; pod z on=a3 cpu=3; "
              "deployment web on=a1",
     TAINTS, NOMINATION, "web-0:a1>a4! /"},
    {"its preference before the load",
     RETIRING "nodes a2 a3; pod z on=a3 cpu=3; deployment web on=a1 | " RATHER_ON(
         PREFER(1, MATCH(HOST, "In", "a3"))),
     TAINTS, NOMINATION, "web-0:a1>a3! /"},
    {"away from its sibling", RETIRING "nodes a2 a3; pod z on=a3 cpu=3; deployment web on=a1,a2",
     TAINTS, NOMINATION, "web-0:a1>a3! /"},
    {"the goal before its preference",
     "nodes a1 b1 c1; deployment web on=a1,a1,a1,a1,b1 | " RATHER_ON(
         PREFER(100, MATCH(HOST, "In", "b1"))),
     SPREADING,
     "respread: {steering: nomination, assumedConstraints: [{topologyKey: " ZONE ", maxSkew: 2}]}",
     "web-0:a1>c1! /"},
    {"never an unfit node",
     RETIRING "node a2 cordoned; node a3; "
              "pod z on=a3 cpu=3; deployment web on=a1 | tolerations: [{key: "
              "node.kubernetes.io/unschedulable, operator: Exists}]",
     TAINTS, NOMINATION, "web-0:a1>a3! /"},
    {"two do not count on the same room",
     RETIRING "nodes a2 a3 b1 b2; deployment web on=a1,b1 cpu=3; deployment www on=a1,b2 cpu=3",
     TAINTS, NOMINATION, "web-0:a1>a2! www-0:a1>a3! /"},
    {"a pod that stops too slowly goes unsteered",
     RETIRING "node a2; statefulset db on=a1 | terminationGracePeriodSeconds: 600", TAINTS,
     NOMINATION, "db-0:a1>a2 /"},
    {"or stays, if it needs steering",
     SHUNNED "statefulset db on=a1,a1 cpu=100m | terminationGracePeriodSeconds: 600", DUPLICATES,
     NOMINATION, "/ db-0,db-1:uncertain"},
    {"an unknown scheduler", RETIRING "node a2; deployment web on=a1 | schedulerName: other",
     TAINTS, NOMINATION, "/ web-0:unpredictable"},
    {"unknown scores",
     SHUNNED "deployment web on=a1,a1 cpu=100m | schedulerName: "
             "gke.io/optimize-utilization-scheduler",
     DUPLICATES, NOMINATION, "web-0:a1>a2! /"},
};

START_TEST(names_the_node)
{
    const struct choice *row = &choices[_i];
    struct stage stage = stage_new(row->cluster, row->profile, row->settings);
    struct arena arena = {0};
    const struct plan *plan;
    struct planner *planner = stage_dry_run(&stage, &plan);
    const char *summary = stage_summary(plan, &arena);
    ck_assert_msg(text_eq(summary, row->plan), "%s: %s", row->name, summary);
    EACH_POINTER (move, plan->moves)
        ck_assert_msg(move->certainty == CERTAINTY_CERTAIN, "%s", row->name);
    planner_free(planner);
    arena_free(&arena);
    stage_free(&stage);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, names_the_node, choices);
}
