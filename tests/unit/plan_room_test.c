/* Commands of several moves: room for Pending pods and for cures, and emptied nodes. */
#include "support/harness.h"
#include "support/stage.h"

#include "respread/clock.h"

#define BY_SPREAD                                                                                  \
    "{RemovePodsViolatingTopologySpreadConstraint: {constraints: [DoNotSchedule, "                 \
    "ScheduleAnyway]}}"
#define PACK(percent) "{HighNodeUtilization: {thresholds: {cpu: " #percent "}}}"
#define PENDING(more) "respread: {makeRoomFor: [PendingPods]" more "}"
#define CURES(more) "respread: {makeRoomFor: [Cures]" more "}"
#define STEER ", steering: true"
#define STEERING "respread: {steering: true}"
#define PINNED(node) " | nodeSelector: {" HOST ": " node "}"
#define PORT " | containers: [{name: main, image: x, ports: [{containerPort: 80, hostPort: 80}]}]"
#define HALVES "nodes a1 a2; deployment web on=a1,a2 cpu=1500m; "
#define BIG "deployment big on=- cpu=3"
#define TWO_IN_THE_WAY                                                                             \
    "node a1; nodes a2 a3 cpu=2; deployment big on=- cpu=3500m; deployment x on=a1 cpu=1200m; "
#define FULL_ZONE                                                                                  \
    "node a1 cpu=8; node b1 cpu=2; deployment web on=a1,a1 cpu=1 | " SPREAD(HARD(ZONE, "web", ""))
#define STALLING                                                                                   \
    "nodes a1 b1 b2 c1; deployment web on=a1,a1,a1,b1,b1,b1 | " SPREAD(                            \
        HARD(ZONE, "web", "") ", " HARD(HOST, "web", ""))
#define NEW_NODE(created, taint)                                                                   \
    "\n{apiVersion: v1, kind: Node, metadata: {name: n1, creationTimestamp: '" created "'}, "      \
    "spec: {taints: [{key: " taint ", effect: NoSchedule}]}, status: {allocatable: {cpu: '4', "    \
    "memory: 8Gi, pods: '110'}, conditions: [{type: Ready, status: 'True'}]}}"

static const struct row {
    const char *name;
    const char *cluster;
    const char *settings;
    const char *plan;
    const char *says;    /* part of the first hold's message */
    const char *profile; /* spread, unless given */
    bool contested;      /* by two Pending pods, which the stage would take in any order */
} rows[] = {
    {"room lies in halves", HALVES BIG, PENDING(STEER), "web-0:a1>a2~a1 /", .says = NULL},
    {"nothing is done unasked", HALVES BIG, STEERING, "/", .says = NULL},
    {"the replacement would take the room back", HALVES BIG, PENDING(""), "/ big-0:no-room",
     .says = "may pick"},
    {"the scheduler's own choice serves",
     "node a1; node a2 cpu=2500m; deployment x on=a1 cpu=2100m; " BIG, PENDING(""), "x-0:a1>a2 /",
     .says = NULL},
    {"the fewest moves",
     "nodes a1 a2 a3 has=x.io/gpu=4; deployment web on=a1,a1,a2,a3,a3,a3 | containers: [{name: m, "
     "image: x, resources: {requests: {x.io/gpu: 1}}}]\ndeployment big on=- | containers: [{name: "
     "m, image: x, resources: {requests: {x.io/gpu: 4}}}]",
     PENDING(STEER), "web-2:a2>a1~a2 /", .says = NULL},
    {"two moves", TWO_IN_THE_WAY "deployment y on=a1 cpu=1200m", PENDING(STEER),
     "x-0:a1>a2|a3 y-0:a1>a3 /", .says = NULL},
    {"more than maxMovesForRoom", TWO_IN_THE_WAY "deployment y on=a1 cpu=1200m",
     PENDING(STEER ", maxMovesForRoom: 1"), "/ big-0:no-room", .says = "in 1 move"},
    {"more than the cap", TWO_IN_THE_WAY "deployment y on=a1 cpu=1200m",
     PENDING(STEER) "\nmaxNoOfPodsToEvictTotal: 1", "/ big-0:no-room",
     .says = "maxNoOfPodsToEvictTotal is 1"},
    {"one of two cannot go", TWO_IN_THE_WAY "pod y on=a1 cpu=1200m", PENDING(STEER),
     "/ big-0:no-room", .says = "default/y is in the way on a1"},
    {"a move uses the room that another has freed",
     "node a1; node a2 cpu=2500m; node a3 cpu=1; deployment x on=a1 cpu=2100m; "
     "deployment y on=a2 cpu=1; deployment big on=- cpu=4",
     PENDING(STEER), "y-0:a2>a3~a1~a2 x-0:a1>a2 /", .says = NULL},
    {"a tie that would spoil the rest is steered away",
     "node a1; nodes a2 a3 cpu=2; deployment big on=- cpu=4; deployment x on=a1 cpu=2; "
     "deployment y on=a1 cpu=1500m | nodeSelector: {" HOST ": a2}",
     PENDING(STEER), "x-0:a1>a3~a2 y-0:a1>a2 /", .says = NULL},
    {"or the order avoids it",
     "node a1; nodes a2 a3 cpu=2; deployment big on=- cpu=4; deployment x on=a1 cpu=1500m; "
     "deployment y on=a1 cpu=2 | nodeSelector: {" HOST ": a2}",
     PENDING(""), "y-0:a1>a2 x-0:a1>a3 /", .says = NULL},
    {"a nominated pod goes where it fits best, and leaves the larger gap whole",
     "nodes a1 a2 a3; deployment x on=a1 cpu=1; deployment y on=a2 cpu=1500m; "
     "deployment z on=a3 cpu=3; deployment big on=- cpu=4",
     PENDING(", steering: nomination"), "x-0:a1>a3! /", .says = NULL},
    {"a StatefulSet's pod may come back before the Pending one is tried",
     "nodes a1 a2; statefulset db on=a1,a2 cpu=1500m; " BIG, PENDING(STEER), "db-0:a1>a2~a1 /",
     .says = NULL},
    {"a host port",
     "node a1; node a2 labels=small=yes; deployment x on=a1" PORT "\ndeployment big on=-" PORT
     ", nodeSelector: {" HOST ": a1}",
     PENDING(""), "x-0:a1>a2 /", .says = NULL},
    {"a volume slot",
     "nodes a1 a2; csinode a1 driver=disk.example.com limit=1; csinode a2 "
     "driver=disk.example.com limit=9; volume v1 claim=one; volume v2 claim=two; "
     "deployment x on=a1 claims=one; deployment big on=- claims=two" PINNED("a1"),
     PENDING(""), "x-0:a1>a2 /", .says = NULL},
    {"its own anti-affinity",
     "nodes a1 a2; deployment x on=a1,a2; deployment big on=- | " APART(TERM(HOST, "x", "")),
     PENDING(STEER), "x-0:a1>a2~a1 /", .says = NULL},
    {"another's anti-affinity, from another node of the zone",
     "node a1; nodes a2 b1 cpu=1; " BIG "; deployment x on=a2 | " APART(TERM(ZONE, "big", "")),
     PENDING(STEER), "x-0:a2>b1~a1 /", .says = NULL},
    {"no rule is broken for it",
     "nodes a1 b1; " BIG "; deployment web on=a1,b1 cpu=1500m | " SPREAD(SOFT(ZONE, "web", "")),
     PENDING(STEER), "/ big-0:no-room", .says = "without breaking a rule"},
    {"utilization gives way to it", HALVES BIG, PENDING(STEER), "web-0:a1>a2~a1 /",
     .profile = "{LowNodeUtilization: {thresholds: {cpu: 20}, targetThresholds: {cpu: 50}}}"},
    {"nothing of a higher priority moves",
     "nodes a1 a2; deployment web on=a1,a2 cpu=1500m priority=1; " BIG, PENDING(STEER),
     "/ big-0:no-room", .says = "its priority is higher"},
    {"preemption will place it", HALVES BIG " priority=1", PENDING(STEER), "/ big-0:would-preempt",
     .says = "by preemption"},
    {"by priority",
     HALVES BIG "; deployment first on=- cpu=3500m priority=1 | preemptionPolicy: Never",
     PENDING(STEER), "web-0:a1>a2~a1 / big-0:no-room", .says = "all nodes together",
     .contested = true},
    {"the room would go to a pod that is ahead",
     HALVES BIG "; deployment first on=- cpu=2600m priority=1 since=2024-12-31T23:59:30Z | "
                "preemptionPolicy: Never",
     PENDING(STEER), "/ big-0:no-room", .says = "would go to default/first-0"},
    {"also to one that is more particular",
     HALVES BIG "; deployment first on=- cpu=2600m priority=1 since=2024-12-31T23:59:30Z | "
                "preemptionPolicy: Never, " APART(TERM(HOST, "other", "")),
     PENDING(STEER), "/ big-0:no-room", .says = "no room can be made"},
    {"an autoscaler gets its chance", HALVES BIG " since=2024-12-31T23:58:01Z", PENDING(STEER), "/",
     .says = NULL},
    {"and no more", HALVES BIG " since=2024-12-31T23:58:00Z", PENDING(STEER), "web-0:a1>a2~a1 /",
     .says = NULL},
    {"a node is starting",
     HALVES BIG NEW_NODE("2024-12-31T23:57:00Z", "node.cloudprovider.kubernetes.io/uninitialized"),
     PENDING(STEER), "/ big-0:node-settling", .says = "n1, which is still starting"},
    {"one that never started",
     HALVES BIG NEW_NODE("2024-12-31T23:00:00Z", "node.cloudprovider.kubernetes.io/uninitialized"),
     PENDING(STEER), "web-0:a1>a2~a1 /", .says = NULL},
    {"one that is for others", HALVES BIG NEW_NODE("2024-12-31T23:57:00Z", "dedicated"),
     PENDING(STEER), "web-0:a1>a2~a1 /", .says = NULL},
    {"no node is large enough", HALVES "deployment big on=- cpu=4500m", PENDING(STEER),
     "/ big-0:no-room", .says = "more cpu than any node has"},

    {"a zone is full of a pod that could be anywhere",
     FULL_ZONE "\ndeployment filler on=b1 cpu=1500m", CURES(""), "filler-0:b1>a1 web-0:a1>b1 /",
     .says = NULL},
    {"unasked, it stays full", FULL_ZONE "\ndeployment filler on=b1 cpu=1500m", PENDING(""),
     "/ web-0,web-1:no-room", .says = NULL},
    {"the pod matters more", FULL_ZONE "\ndeployment filler on=b1 cpu=1500m priority=1", CURES(""),
     "/ web-0,web-1:no-room", .says = "its priority is higher"},
    {"no room is made for a move that a budget forbids",
     FULL_ZONE "\ndeployment filler on=b1 cpu=1500m; budget web allowed=0 healthy=2 desired=2",
     CURES(""), "/ web-0,web-1:budget", .says = NULL},
    {"a pod that no constraint spreads",
     "node a1 taints=old:NoSchedule; nodes a2 a3 cpu=2; deployment web on=a1 cpu=1500m; "
     "deployment x on=a2,a3 cpu=1",
     CURES(STEER), "x-0:a2>a3~a2 web-0:a1>a2 /", .profile = "{RemovePodsViolatingNodeTaints: {}}"},
    {"the greedy order would stall", STALLING, CURES(""), "web-3:b1>c1 web-4:b1>b2 web-0:a1>c1 /",
     .says = NULL},

    {"a lighter node goes into a fuller one",
     "nodes a1 a2; deployment web on=a1 cpu=500m; deployment api on=a2 cpu=1", STEERING,
     "web-0:a1>a2~a1 /", .profile = PACK(50)},
    {"no pod stops halfway",
     "nodes a1 a2 a3; deployment x on=a1 cpu=300m; deployment y on=a2 cpu=400m; "
     "deployment z on=a3,a3 cpu=500m",
     STEERING, "x-0:a1>a3~a1~a2 y-0:a2>a3~a1~a2 /", .profile = PACK(50)},
    {"nor goes to an empty node", "nodes a1 a2; deployment x on=a1 cpu=300m", STEERING, "/",
     .profile = PACK(50)},
    {"the node with fewer pods goes first, though it is fuller",
     "nodes a1 a2 a3; deployment x on=a1,a1,a1 cpu=200m; deployment y on=a2 cpu=700m; "
     "deployment z on=a3 cpu=3200m",
     STEERING, "y-0:a2>a1~a2 / x-0,x-1,x-2:node-not-emptied", .profile = PACK(50)},
};

static struct stage stage_for(const struct row *row)
{
    return stage_new(row->cluster, row->profile ? row->profile : BY_SPREAD, row->settings);
}

START_TEST(plans)
{
    const struct row *row = &rows[_i];
    struct arena arena = {0};
    struct stage stage = stage_for(row);
    const struct plan *plan;
    struct planner *planner = stage_dry_run(&stage, &plan);
    const char *summary = stage_summary(plan, &arena),
               *message = plan->held.count ? plan->held.items[0].message : "";
    ck_assert_msg(text_eq(summary, row->plan), "%s: %s (%s)", row->name, summary, message);
    ck_assert_msg(!row->says || strstr(message, row->says), "%s: %s", row->name, message);
    planner_free(planner);
    stage_free(&stage);
    arena_free(&arena);
}

static size_t count_cured(const struct plan *plan)
{
    size_t cured = 0;
    EACH_POINTER (violation, plan->violations)
        cured += violation->cured;
    return cured;
}

/* Whatever the ties, and however slowly pods come and go. */
START_TEST(a_live_cycle_does_what_the_dry_run_said)
{
    const struct row *row = &rows[_i];
    for (uint64_t dice = 1; !row->contested && dice <= 8; dice++) {
        struct stage stage = stage_for(row);
        const struct plan *dry, *live;
        struct planner *planner = stage_dry_run(&stage, &dry);
        size_t moves = dry->moves.count, cured = count_cured(dry), freed = dry->freed.nodes;
        planner_free(planner);
        stage.dice = dice;
        planner = stage_cycle(&stage, &live);
        ck_assert_msg(live->moves.count == moves, "%s: %zu moves", row->name, live->moves.count);
        EACH_POINTER (move, live->moves)
            ck_assert_msg(move->outcome == OUTCOME_LANDED, "%s: %s", row->name, move->note);
        ck_assert_msg(count_cured(live) == cured && live->freed.nodes == freed, "%s", row->name);
        planner_free(planner);
        stage_free(&stage);
    }
}

static void withdraw_pending_pod(struct stage *stage, const struct move *move)
{
    (void)move;
    stage_scale(stage, "default", "big-v1", 0);
}

START_TEST(it_stops_when_the_reason_has_gone)
{
    struct stage stage =
        stage_new(TWO_IN_THE_WAY "deployment y on=a1 cpu=1200m", BY_SPREAD, PENDING(STEER));
    const struct plan *plan;
    stage.on_eviction = withdraw_pending_pod;
    struct planner *planner = stage_cycle(&stage, &plan);
    ck_assert_uint_eq(plan->moves.count, 1);
    ck_assert_str_eq(plan->moves.items[0]->makes_room_for, "default/big-0");
    planner_free(planner);
    stage_free(&stage);
}

START_TEST(a_step_that_misses_ends_the_command)
{
    struct stage stage = stage_new("node a1; nodes a2 a3 cpu=2; deployment big on=- cpu=3500m; "
                                   "deployment x on=a1,a1 cpu=1200m",
                                   BY_SPREAD, PENDING(STEER));
    const struct plan *plan;
    stage.never_ready = "x";
    struct planner *planner = stage_cycle(&stage, &plan);
    ck_assert_uint_eq(plan->moves.count, 1);
    ck_assert_int_eq(plan->moves.items[0]->outcome, OUTCOME_NOT_READY);
    planner_free(planner);
    stage_free(&stage);
}

/* In each, x goes first and y after it. */
static const struct row two_steps[] = {
    {"room for a Pending pod", TWO_IN_THE_WAY "deployment y on=a1 cpu=1200m", PENDING(STEER),
     "/ big-0:no-room", .says = "default/y-0 is in the way on a1, but"},
    {"a node to be emptied",
     "nodes a1 a2; deployment x on=a1 cpu=500m; deployment y on=a1 cpu=400m; "
     "deployment z on=a2 cpu=2500m",
     STEERING, "/ x-0:node-not-emptied y-0:refused", .says = "y-0 would have to stay",
     .profile = PACK(50)},
};

START_TEST(no_step_is_made_if_a_later_one_would_be_refused)
{
    const struct row *row = &two_steps[_i];
    struct arena arena = {0};
    struct stage stage = stage_for(row);
    const struct plan *plan;
    stage.refused = "y";
    struct planner *planner = stage_cycle(&stage, &plan);
    ck_assert_str_eq(stage_summary(plan, &arena), row->plan);
    const char *message = plan->held.items[0].message;
    ck_assert_msg(strstr(message, row->says) && strstr(message, "a webhook says no"), "%s",
                  message);
    planner_free(planner);
    stage_free(&stage);
    arena_free(&arena);
}

static void let_refused_pod_arrive(struct stage *stage, struct planner *planner)
{
    if (runner_in_flight(planner).count && !store_find(stage->store, KIND_POD, "default", "w-0"))
        cluster_add(stage->store, "deployment w on=a1 cpu=100m");
}

START_TEST(nor_once_the_command_has_had_to_be_planned_anew)
{
    struct stage stage = stage_for(&two_steps[1]);
    const struct plan *plan;
    stage.refused = "w";
    stage.on_pass = let_refused_pod_arrive;
    struct planner *planner = stage_cycle(&stage, &plan);
    ck_assert_uint_eq(plan->moves.count, 1);
    ck_assert_str_eq(plan->moves.items[0]->step.name, "x-0");
    planner_free(planner);
    stage_free(&stage);
}

/* Every node has a little room, and each pod is too large for the room on any other. */
START_TEST(the_hold_says_when_the_bound_ended_the_search)
{
    struct buffer cluster = {0};
    for (int node = 0; node < 200; node++) {
        buffer_printf(&cluster, "node a%d cpu=10\n", node);
        for (int pod = 0; pod < 9; pod++)
            buffer_printf(&cluster, "deployment w%d-%d on=a%d cpu=%dm\n", node, pod, node,
                          1060 + pod);
    }
    buffer_add_text(&cluster, "deployment big on=- cpu=1500m");
    struct stage stage = stage_new(cluster.bytes, BY_SPREAD, PENDING(STEER));
    const struct plan *plan;
    struct planner *planner = stage_dry_run(&stage, &plan);
    ck_assert_uint_eq(plan->moves.count, 0);
    ck_assert_uint_eq(plan->held.count, 1);
    ck_assert_int_eq(plan->held.items[0].reason, HOLD_SEARCH_BOUND);
    planner_free(planner);
    stage_free(&stage);
    buffer_free(&cluster);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, plans, rows);
    ADD_ROWS(tests, a_live_cycle_does_what_the_dry_run_said, rows);
    tcase_add_test(tests, it_stops_when_the_reason_has_gone);
    tcase_add_test(tests, a_step_that_misses_ends_the_command);
    ADD_ROWS(tests, no_step_is_made_if_a_later_one_would_be_refused, two_steps);
    tcase_add_test(tests, nor_once_the_command_has_had_to_be_planned_anew);
    tcase_add_test(tests, the_hold_says_when_the_bound_ended_the_search);
}
