/* Steering by nomination: which node is named, and what becomes of the pod at the gate. */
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

static const char *cycle_summary(struct stage *stage, struct arena *arena)
{
    const struct plan *plan;
    struct planner *planner = stage_cycle(stage, &plan);
    const struct move *move = plan->moves.count ? plan->moves.items[0] : NULL;
    const char *summary = arena_printf(arena, "%s on %s", stage_summary(plan, arena),
                                       move && move->landed_on ? move->landed_on : "none");
    planner_free(planner);
    return summary;
}

static void fill_b1(struct stage *stage, const struct move *move)
{
    (void)move;
    cluster_add(stage->store, "pod rival on=b1 cpu=4 since=2025-01-01T00:00:01Z");
}

static void cordon_b1(struct stage *stage, const struct move *move)
{
    (void)move;
    stage_cordon(stage, "b1", true);
}

/* The scheduler would still take it. */
static void spoil_b1(struct stage *stage, const struct move *move)
{
    (void)move;
    cluster_add(stage->store,
                "node b1 taints=DeletionCandidateOfClusterAutoscaler:PreferNoSchedule");
}

static void close_zone_b(struct stage *stage, const struct move *move)
{
    cordon_b1(stage, move);
    stage_cordon(stage, "b2", true);
}

static void pin_to_b2(struct stage *stage, struct pod *pod)
{
    cluster_add(stage->store,
                "pod other/model phase=Succeeded on=a1 cpu=100m | nodeSelector: {" HOST ": b2}");
    pod->spec = ((const struct pod *)store_find(stage->store, KIND_POD, "other", "model"))->spec;
}

static const struct ending {
    const char *name;
    struct stage faults;
    const char *plan;
} endings[] = {
    {"all goes well", {0}, "web-0:a1>b1!=landed / on b1"},
    {"the runner is late", {.late_one_in = 1}, "web-0:a1>b1!=landed / on b1"},
    {"admission pins it elsewhere", {.on_creation = pin_to_b2}, "web-0:a1>b1!=landed / on b2"},
    {"the node fills up", {.on_eviction = fill_b1}, "web-0:a1>b1!=landed / on b2"},
    {"the node is cordoned", {.on_eviction = cordon_b1}, "web-0:a1>b1!=landed / on b2"},
    {"the node is no longer fit", {.on_eviction = spoil_b1}, "web-0:a1>b1!=landed / on b2"},
    {"no better node is left",
     {.on_eviction = close_zone_b},
     "web-0:a1>b1!=superseded / web-1:no-better web-new1:just-moved on a1"},
    {"the scheduler passes the node over",
     {.forced_node = "a1"},
     "web-0:a1>b1!=no-better / web-1:backed-off web-new1:just-moved on a1"},
    {"no replacement comes", {.never_replaced = "web"}, "web-0:a1>b1!=not-created / on none"},
    {"nomination is not installed", {.nomination_lacks = "no"}, "/ web-0,web-1:uncertain on none"},
};

START_TEST(sees_the_replacement_through_the_gate)
{
    const struct ending *row = &endings[_i];
    struct stage made = stage_new(
                     "node a1 cpu=64; nodes b1 b2; pod x on=b1 cpu=3; pod y on=b2 cpu=3500m; "
                     "deployment web on=a1,a1 cpu=100m",
                     SPREADING,
                     "respread: {steering: nomination, assumedConstraints: [{topologyKey: " ZONE
                     "}]}"),
                 stage = row->faults;
    stage.store = made.store;
    stage.policies = made.policies;
    stage.now_ms = made.now_ms;
    struct arena arena = {0};
    const char *summary = cycle_summary(&stage, &arena);
    ck_assert_msg(text_eq(summary, row->plan), "%s: %s", row->name, summary);
    arena_free(&arena);
    stage_free(&stage);
}

START_TEST(a_move_that_needs_no_nomination_goes_on_without)
{
    struct stage stage =
        stage_new(RETIRING "node a2; deployment respread/web on=a1", TAINTS, NOMINATION);
    *(_i ? &stage.own_pod : &stage.nomination_lacks) = "web-0";
    struct arena arena = {0};
    ck_assert_str_eq(cycle_summary(&stage, &arena), "web-0:a1>a2=landed / on a2");
    arena_free(&arena);
    stage_free(&stage);
}

/* Left to the scheduler, each of these could take the room that another counts on. */
START_TEST(named_steps_run_side_by_side)
{
    struct buffer cluster = {0};
    buffer_add_text(&cluster, "node a1 cpu=64 taints=old:NoSchedule\n");
    for (int i = 0; i < 7; i++)
        buffer_printf(&cluster, "node b%d; deployment w%d on=a1 cpu=3\n", i, i);
    struct stage stage = stage_new(cluster.bytes, TAINTS, NOMINATION);
    const struct plan *plan;
    struct planner *planner = stage_dry_run(&stage, &plan);
    ck_assert_uint_eq(plan->moves.count, 7);
    ck_assert_int_eq(plan->wave_count, 3);
    planner_free(planner);
    stage_free(&stage);
    buffer_free(&cluster);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, sees_the_replacement_through_the_gate, endings);
    tcase_add_loop_test(tests, a_move_that_needs_no_nomination_goes_on_without, 0, 2);
    tcase_add_test(tests, named_steps_run_side_by_side);
    ADD_ROWS(tests, names_the_node, choices);
}
