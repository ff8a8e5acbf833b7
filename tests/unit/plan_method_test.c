/* Surge and steering: when each is chosen, what stands in its way, and how it ends. */
#include "support/harness.h"
#include "support/stage.h"

#include "../../src/controller/released.h"
#include "respread/clock.h"

#define TAINTS "{RemovePodsViolatingNodeTaints: {}}"
#define SPREADING                                                                                  \
    "{RemovePodsViolatingTopologySpreadConstraint: {constraints: [DoNotSchedule, "                 \
    "ScheduleAnyway]}}"
#define DUPLICATES "{RemoveDuplicates: {}}"
#define RETIRING "node a1 taints=old:NoSchedule; node a2\n"
#define SINGLE RETIRING "deployment web on=a1"
#define PINNED RETIRING "deployment web on=a1,a2; budget web allowed=0 healthy=2 desired=2"
#define SHUNNED "nodes a1 a2 cpu=8; pod big on=a2 cpu=7400m; deployment web on=a1,a1 cpu=100m"
#define WHEN_NEEDED "respread: {surge: whenNeeded}"
#define ALWAYS "respread: {surge: always}"
#define STEERING "respread: {steering: true}"

static const struct row {
    const char *name;
    const char *cluster;
    const char *profile;
    const char *settings;
    const char *plan;
    const char *words; /* in the first hold */
} rows[] = {
    {"off by default", SINGLE, TAINTS, NULL, "web-0:a1>a2 /", NULL},
    {"a last replica", SINGLE, TAINTS, WHEN_NEEDED, "web-0:a1>a2^ /", NULL},
    {"not needed", RETIRING "deployment web on=a1,a2", TAINTS, WHEN_NEEDED, "web-0:a1>a2 /", NULL},
    {"always", RETIRING "deployment web on=a1,a2", TAINTS, ALWAYS, "web-0:a1>a2^ /", NULL},
    {"always evicts what cannot surge", RETIRING "statefulset db on=a1,a2", TAINTS, ALWAYS,
     "db-0:a1>a2 /", NULL},
    {"a budget that needs it", PINNED, TAINTS, WHEN_NEEDED, "web-0:a1>a2^ /", NULL},
    {"and says so while it is off", PINNED, TAINTS, NULL, "/ web-0:budget",
     "respread.surge: whenNeeded"},
    {"a budget that one more pod would not satisfy",
     RETIRING "deployment web on=a1,a2; budget web allowed=0 healthy=2 desired=3", TAINTS, ALWAYS,
     "/ web-0:budget", "it needs 3"},
    {"the last that is Ready", RETIRING "deployment web on=a1,-", TAINTS, WHEN_NEEDED,
     "web-0:a1>a2^ /", NULL},
    {"a StatefulSet", RETIRING "statefulset db on=a1", TAINTS, ALWAYS, "/ db-0:last-replica",
     "only a Deployment"},
    {"Recreate", SINGLE " strategy=Recreate", TAINTS, WHEN_NEEDED, "/ web-0:last-replica",
     "Recreate"},
    {"no room to surge", SINGLE " max-surge=0%", TAINTS, WHEN_NEEDED, "/ web-0:last-replica",
     "maxSurge"},
    {"paused", SINGLE " paused", TAINTS, WHEN_NEEDED, "/ web-0:last-replica", "paused"},
    {"annotated", SINGLE " annotations=" ANNOTATION_SURGE "=never", TAINTS, WHEN_NEEDED,
     "/ web-0:last-replica", "it is annotated"},
    {"or its namespace", SINGLE "; namespace default annotations=" ANNOTATION_SURGE "=never",
     TAINTS, WHEN_NEEDED, "/ web-0:last-replica", "its namespace"},
    {"a ReadWriteOnce claim", SINGLE " claims=data; volume pv claim=data", TAINTS, WHEN_NEEDED,
     "/ web-0:last-replica", "claim data"},
    {"a ReadWriteMany one", SINGLE " claims=data; volume pv claim=data modes=ReadWriteMany", TAINTS,
     WHEN_NEEDED, "web-0:a1>a2^ /", NULL},
    {"one that many nodes may only read",
     SINGLE " claims=data; volume pv claim=data modes=ReadWriteOnce,ReadOnlyMany", TAINTS,
     WHEN_NEEDED, "/ web-0:last-replica", "claim data"},
    {"unless none writes to it", SINGLE " claims=data; volume pv claim=data modes=ReadOnlyMany",
     TAINTS, WHEN_NEEDED, "web-0:a1>a2^ /", NULL},
    {"a Service on the hash", SINGLE "; service web selector=pod-template-hash=v1", TAINTS,
     WHEN_NEEDED, "/ web-0:last-replica", "Service web"},
    {"an adopter", SINGLE "; replicaset other app=web replicas=0", TAINTS, WHEN_NEEDED,
     "/ web-0:last-replica", "would adopt"},
    {"an autoscaler on memory", SINGLE "; autoscaler web follows=memory", TAINTS, WHEN_NEEDED,
     "/ web-0:last-replica", "HorizontalPodAutoscaler"},
    {"one on cpu", SINGLE "; autoscaler web follows=cpu", TAINTS, WHEN_NEEDED, "web-0:a1>a2^ /",
     NULL},
    {"it must fit beside itself", SINGLE " | " APART(TERM(ZONE, "web", "")), TAINTS, WHEN_NEEDED,
     "/ web-0:unschedulable", "last Ready replica"},
    {"minReplicas still protects", SINGLE,
     "{DefaultEvictor: {minReplicas: 2}, RemovePodsViolatingNodeTaints: {}}", WHEN_NEEDED,
     "/ web-0:protected", "minReplicas"},
    {"another's released pod", SINGLE "; pod old app=web on=a2 labels=" LABEL_RELEASED "=v1",
     TAINTS, WHEN_NEEDED, "/ web-0:rollout", "old is released"},

    {"steering is off by default, and says so", SHUNNED, DUPLICATES, NULL,
     "/ web-0,web-1:no-better", "respread.steering: true"},
    {"the winner is tainted", SHUNNED, DUPLICATES, STEERING, "web-0:a1>a2~a1 /", NULL},
    {"only when needed", "nodes a1 a2; deployment web on=a1,a1", DUPLICATES, STEERING,
     "web-0:a1>a2 /", NULL},
    {"only those that would win",
     "nodes a1 a2 a3 b1 cpu=8; pod big on=b1 cpu=6; pod bigger on=a3 cpu=7800m; deployment web "
     "on=a1,a1 cpu=100m",
     SPREADING,
     "respread: {steering: true, assumedConstraints: [{topologyKey: " ZONE ", maxSkew: 1}]}",
     "web-0:a1>b1~a1~a2 /", NULL},
    {"no more than the cap",
     "nodes a1 a2 a3 b1 cpu=8; pod big on=b1 cpu=7400m; deployment web on=a1,a2 cpu=100m",
     SPREADING,
     "respread: {steering: true, maxSteeredNodes: 2, assumedConstraints: [{topologyKey: " ZONE
     ", maxSkew: 1}]}",
     "/ web-0,web-1:no-better", "may pick a"},
    {"not a pod that tolerates it", SHUNNED " | tolerations: [{operator: Exists}]", DUPLICATES,
     STEERING, "/ web-0,web-1:no-better", "may pick a1"},
    {"not against its preference", SHUNNED " | " RATHER_ON(PREFER(1, MATCH(HOST, "In", "a1"))),
     DUPLICATES, STEERING, "/ web-0,web-1:no-better", "may pick a1"},
    {"a steering taint is no violation",
     "node a1 taints=" TAINT_STEERING "=theirs:PreferNoSchedule; node a2; deployment web on=a1,a2",
     "{RemovePodsViolatingNodeTaints: {includePreferNoSchedule: true}}", NULL, "/", NULL},
    {"with a surge", SHUNNED, DUPLICATES, "respread: {steering: true, surge: always}",
     "web-0:a1>a2^~a1 /", NULL},
};

START_TEST(chooses_the_method)
{
    const struct row *row = &rows[_i];
    struct stage stage = stage_new(row->cluster, row->profile, row->settings);
    struct arena arena = {0};
    const struct plan *plan;
    struct planner *planner = stage_dry_run(&stage, &plan);
    const char *summary = stage_summary(plan, &arena);
    ck_assert_msg(text_eq(summary, row->plan), "%s: %s", row->name, summary);
    if (row->words)
        ck_assert_msg(strstr(plan->held.items[0].message, row->words), "%s: %s", row->name,
                      plan->held.items[0].message);
    planner_free(planner);
    arena_free(&arena);
    stage_free(&stage);
}

static void stay_up(struct stage *stage, struct planner *planner)
{
    (void)planner;
    ck_assert_int_ge(stage_ready(stage, "web"), 1);
}

static void pause_in_mid_surge(struct stage *stage, struct planner *planner)
{
    if (runner_in_flight(planner).count)
        cluster_add(stage->store, "namespace default annotations=" ANNOTATION_PAUSED "=true");
}

static void roll_out_in_mid_surge(struct stage *stage, struct planner *planner)
{
    if (runner_in_flight(planner).count)
        cluster_add(stage->store, "deployment web hash=v2 replicas=1 image=new");
}

static void abandon_in_mid_surge(struct stage *stage, struct planner *planner)
{
    if (stage_ready(stage, "web") == 2)
        runner_abandon(planner, "a signal");
}

static void drain_the_new_pods_node(struct stage *stage, struct planner *planner)
{
    (void)planner;
    if (stage_ready(stage, "web") == 2)
        stage_cordon(stage, "a2", true);
}

/* An autoscaler begins its drain with a taint, and no cordon. */
static void retire_the_new_pods_node(struct stage *stage, struct planner *planner)
{
    (void)planner;
    if (stage_ready(stage, "web") == 2)
        cluster_add(stage->store, "node a2 taints=karpenter.sh/disrupted:NoSchedule");
}

static void lose_the_new_pods_node(struct stage *stage, struct planner *planner)
{
    (void)planner;
    if (stage_ready(stage, "web") == 2)
        cluster_add(stage->store, "node a2 unready");
}

static const struct ending {
    struct stage faults;
    enum outcome outcome;
} endings[] = {
    {{.on_pass = stay_up}, OUTCOME_LANDED},
    {{.on_pass = stay_up, .never_ready = "web"}, OUTCOME_NOT_READY},
    {{.on_pass = stay_up, .never_replaced = "web"}, OUTCOME_NOT_CREATED},
    {{.on_pass = stay_up, .forced_node = "a1"}, OUTCOME_NO_BETTER},
    {{.on_pass = stay_up, .crashing = "web", .crash_after_ms = 8000}, OUTCOME_CRASHED},
    {{.on_pass = stay_up, .refused = "web"}, OUTCOME_UNDONE},
    {{.on_pass = drain_the_new_pods_node}, OUTCOME_SUPERSEDED},
    {{.on_pass = retire_the_new_pods_node}, OUTCOME_SUPERSEDED},
    {{.on_pass = lose_the_new_pods_node}, OUTCOME_SUPERSEDED},
    {{.on_pass = pause_in_mid_surge}, OUTCOME_UNDONE},
    {{.on_pass = roll_out_in_mid_surge}, OUTCOME_UNDONE},
    {{.on_pass = abandon_in_mid_surge}, OUTCOME_UNDONE},
};

START_TEST(a_surge_ends_with_one_pod_and_no_mark)
{
    struct stage made = stage_new(SINGLE, TAINTS, WHEN_NEEDED), stage = endings[_i].faults;
    stage.store = made.store;
    stage.policies = made.policies;
    stage.now_ms = made.now_ms;
    const struct plan *plan;
    struct planner *planner = stage_cycle(&stage, &plan);
    ck_assert_uint_eq(plan->moves.count, 1);
    const struct move *move = plan->moves.items[0];
    bool landed = endings[_i].outcome == OUTCOME_LANDED;
    ck_assert_str_eq(outcome_name(move->outcome), outcome_name(endings[_i].outcome));
    ck_assert(move_evicted(move) == landed && plan->violations.items[0]->cured == landed);
    ck_assert(!landed || move->evicted_ms - move->started_ms >= 15 * SECOND_MS);

    struct objects pods = store_list(stage.store, KIND_POD);
    const struct pod *left = pods.items[0];
    ck_assert_uint_eq(pods.count, 1);
    ck_assert_str_eq(left->meta.name, landed ? "web-new1" : "web-0");
    ck_assert(pod_is_ready(left) && meta_controller(&left->meta));
    planner_free(planner);
    stage_free(&stage);
}

START_TEST(a_released_pod_whose_eviction_is_lost_is_no_cure)
{
    struct stage stage = stage_new(SINGLE, TAINTS, WHEN_NEEDED);
    struct arena arena = {0};
    const struct plan *plan;
    stage.unanswered = "web";
    struct planner *planner = stage_cycle(&stage, &plan);
    ck_assert(text_starts(stage_summary(plan, &arena), "web-0:a1>a2^=released /"));
    ck_assert(!move_evicted(plan->moves.items[0]) && !plan->violations.items[0]->cured);
    ck_assert_int_eq(stage_ready(&stage, "web"), 2);
    planner_free(planner);
    arena_free(&arena);
    stage_free(&stage);
}

/* Its ReplicaSet happens to delete the sibling. */
static void give_back_by_hand(struct stage *stage, struct planner *planner)
{
    if (stage_ready(stage, "web") < 3)
        return;
    store_put(stage->store, runner_in_flight(planner).items[0]->pod);
    stage_delete_pod(stage, store_find(stage->store, KIND_POD, "default", "web-1"));
}

START_TEST(a_surge_that_someone_else_undoes_ends_at_once_and_touches_no_pod)
{
    struct stage stage = stage_new(RETIRING "deployment web on=a1,a2", TAINTS, ALWAYS);
    const struct plan *plan;
    stage.on_pass = give_back_by_hand;
    struct planner *planner = stage_cycle(&stage, &plan);
    const struct move *move = plan->moves.items[0];
    ck_assert_str_eq(outcome_name(move->outcome), "superseded");
    ck_assert_int_lt(move->settled_ms - move->started_ms, 10 * SECOND_MS);
    ck_assert(store_find(stage.store, KIND_POD, "default", "web-new1"));
    planner_free(planner);
    stage_free(&stage);
}

#define NEW_POD(name, second)                                                                      \
    "; pod " name " app=web on=a2 owner=ReplicaSet/web-v1 labels=pod-template-hash=v1 "            \
    "since=2025-01-01T00:00:0" #second "Z"

static const struct {
    const char *more;
    const char *successors[2];
} left_in_twos[] = {
    {NEW_POD("first", 1) NEW_POD("second", 2), {"second", "first"}},
    {NEW_POD("first", 1), {"", "first"}},
    {"", {"", ""}},
};

START_TEST(each_pod_that_is_given_back_costs_another_new_one)
{
    struct store *store = cluster_new(RETIRING "deployment web on=a2 replicas=3; pod old app=web "
                                               "on=a1 labels=" LABEL_RELEASED "=v1");
    cluster_add(store, left_in_twos[_i].more);
    const struct pod *before =
        released_as_before(store, store_find(store, KIND_POD, "default", "old"));
    for (int earlier = 0; earlier < 2; earlier++) {
        const struct pod *successor = released_successor(store, before, earlier);
        ck_assert_str_eq(successor ? successor->meta.name : "",
                         left_in_twos[_i].successors[earlier]);
    }
    store_free(store);
}

START_TEST(no_pod_goes_back_to_the_replica_set_of_a_deleted_deployment)
{
    struct store *store =
        cluster_new(SINGLE "; pod old app=web on=a1 labels=" LABEL_RELEASED "=v1");
    const struct pod *released = store_find(store, KIND_POD, "default", "old");
    ck_assert(released_as_before(store, released));
    store_delete(store, KIND_DEPLOYMENT, "default", "web");
    ck_assert(!released_as_before(store, released));
    store_free(store);
}

static void expect_taint_until_bound(struct stage *stage, struct planner *planner)
{
    const struct node *node = store_find(stage->store, KIND_NODE, "", "a1");
    struct moves moves = runner_in_flight(planner);
    if (moves.count)
        ck_assert_uint_eq(node->taints.count, !moves.items[0]->landed_on);
}

START_TEST(a_stateful_sets_taint_lasts_until_its_replacement_is_bound)
{
    struct stage stage = stage_new(
        "nodes a1 a2 cpu=8; pod big on=a2 cpu=7400m; statefulset db on=a1,a1 cpu=100m min-ready=5",
        DUPLICATES, STEERING);
    struct arena arena = {0};
    const struct plan *plan;
    stage.on_pass = expect_taint_until_bound;
    struct planner *planner = stage_cycle(&stage, &plan);
    ck_assert_str_eq(stage_summary(plan, &arena), "db-0:a1>a2~a1=landed /");
    planner_free(planner);
    arena_free(&arena);
    stage_free(&stage);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, chooses_the_method, rows);
    ADD_ROWS(tests, a_surge_ends_with_one_pod_and_no_mark, endings);
    ADD_ROWS(tests, each_pod_that_is_given_back_costs_another_new_one, left_in_twos);
    tcase_add_test(tests, a_surge_that_someone_else_undoes_ends_at_once_and_touches_no_pod);
    tcase_add_test(tests, a_released_pod_whose_eviction_is_lost_is_no_cure);
    tcase_add_test(tests, no_pod_goes_back_to_the_replica_set_of_a_deleted_deployment);
    tcase_add_test(tests, a_stateful_sets_taint_lasts_until_its_replacement_is_bound);
}
