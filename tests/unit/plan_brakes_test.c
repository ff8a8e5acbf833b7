/* What a bad day costs: the brakes of a live cycle, within it and from one to the next. */
#include "support/harness.h"
#include "support/stage.h"

#include "../../src/plan/judge/checks/brakes.h"
#include "../../src/plan/run/planner.h"

#define BY_TAINTS "{RemovePodsViolatingNodeTaints: {}}"
#define RETIRING "node a1 taints=old:NoSchedule; node b1\n"
#define SURGING "respread: {surge: whenNeeded}"
#define LIVENESS(seconds)                                                                          \
    " | containers: [{name: main, livenessProbe: {initialDelaySeconds: " #seconds "}}]\n"
#define EIGHT(on)                                                                                  \
    "deployment a on=" on "; deployment b on=" on "; deployment c on=" on "; deployment d on=" on  \
    "\ndeployment e on=" on "; deployment f on=" on "; deployment g on=" on                        \
    "; deployment h on=" on "\n"

struct run {
    struct stage stage;
    struct planner *planner;
    const struct plan *plan;
    struct arena arena;
};

/* `faults` has everything but the cluster and the policy. */
static struct run prepare(const char *cluster, const char *profile, const char *settings,
                          struct stage faults)
{
    struct stage made = stage_new(cluster, profile, settings);
    faults.store = made.store;
    faults.policies = made.policies;
    faults.now_ms = made.now_ms;
    faults.dice = made.dice;
    return (struct run){.stage = faults};
}

static const char *cycle(struct run *run)
{
    planner_free(run->planner);
    run->planner = stage_cycle(&run->stage, &run->plan);
    return stage_summary(run->plan, &run->arena);
}

static void run_free(struct run *run)
{
    planner_free(run->planner);
    arena_free(&run->arena);
    stage_free(&run->stage);
}

static const struct move *move_at(const struct run *run, size_t index)
{
    ck_assert_uint_gt(run->plan->moves.count, index);
    return run->plan->moves.items[index];
}

static const struct row {
    const char *name;
    const char *cluster;
    const char *settings;
    struct stage faults;
    const char *plan;
    int ready;
} rows[] = {
    {"a crash after the first surge undoes the next two, and later ones must outlast it",
     RETIRING EIGHT("a1"),
     SURGING,
     {.crashing = EVERY_APP, .crash_after_ms = 19000},
     "a-0:a1>b1^=crashed b-0:a1>b1^=undone c-0:a1>b1^=undone d-0:a1>b1^=crashed e-0:a1>b1^=crashed "
     "/ b-0:refused c-0:refused d-0:backed-off e-0:backed-off f-0:cycle-ended g-0:cycle-ended "
     "h-0:cycle-ended",
     7},
    {"a surge outlasts the liveness probe",
     RETIRING "deployment web on=a1" LIVENESS(10),
     SURGING,
     {.crashing = "web", .crash_after_ms = 32000},
     "web-0:a1>b1^=crashed / web-0:backed-off",
     1},
    {"and so does a workload's first eviction",
     RETIRING "deployment web on=a1,a1,a1" LIVENESS(10),
     NULL,
     {.crashing = "web", .crash_after_ms = 32000},
     "web-0:a1>b1=crashed / web-1,web-2:backed-off",
     2},
    {"replacements that merely never turn Ready close their node long before the timeout",
     RETIRING EIGHT("a1,b1"),
     NULL,
     {.never_ready = EVERY_APP},
     "a-0:a1>b1=not-ready b-0:a1>b1=not-ready / c-0:unfit-node d-0:unfit-node e-0:unfit-node "
     "f-0:unfit-node g-0:unfit-node h-0:unfit-node",
     14},
};

START_TEST(a_bad_day_costs_few_pods)
{
    const struct row *row = &rows[_i];
    struct run run = prepare(row->cluster, BY_TAINTS, row->settings, row->faults);
    const char *summary = cycle(&run);
    ck_assert_msg(text_eq(summary, row->plan), "%s: %s", row->name, summary);
    ck_assert_int_eq(stage_ready(&run.stage, EVERY_APP), row->ready);
    run_free(&run);
}

START_TEST(the_first_surge_is_proven_before_another_starts)
{
    struct run run = prepare(RETIRING EIGHT("a1"), BY_TAINTS, SURGING, (struct stage){0});
    cycle(&run);
    ck_assert_int_ge(move_at(&run, 1)->started_ms, move_at(&run, 0)->evicted_ms);
    ck_assert_int_lt(move_at(&run, 2)->started_ms, move_at(&run, 1)->evicted_ms);
    ck_assert_int_eq(move_at(&run, 7)->outcome, OUTCOME_LANDED);
    run_free(&run);
}

START_TEST(few_are_evicted_until_one_replacement_has_lasted)
{
    struct run run = prepare(RETIRING EIGHT("a1,b1"), BY_TAINTS, NULL,
                             (struct stage){.crashing = EVERY_APP, .crash_after_ms = 12000});
    cycle(&run);
    ck_assert_uint_le(run.plan->moves.count, 5);
    run_free(&run);
}

START_TEST(a_liveness_probe_lengthens_the_proof_by_two_minutes_at_most)
{
    struct run run = prepare(RETIRING "deployment web on=a1" LIVENESS(900), BY_TAINTS, SURGING,
                             (struct stage){0});
    ck_assert_str_eq(cycle(&run), "web-0:a1>b1^=landed /");
    int64_t took_ms = move_at(&run, 0)->evicted_ms - move_at(&run, 0)->started_ms;
    ck_assert(took_ms >= 2 * MINUTE_MS && took_ms < 3 * MINUTE_MS);
    run_free(&run);
}

/* Each of three workloads has a replacement on b1, of an earlier cycle. */
#define LOST(name, state)                                                                          \
    "deployment " name " on=b2 replicas=2; pod " name "-new app=" name                             \
    " on=b1 owner=ReplicaSet/" name                                                                \
    "-v1 labels=pod-template-hash=v1 since=2024-12-31T22:00:00Z " state "\n"
#define EARLIER(third)                                                                             \
    RETIRING "node b2; deployment web on=a1,b1\n" LOST("x", "unready") LOST("y", "unready") third

static const struct {
    const char *name;
    const char *cluster;
    bool seen;
    size_t stuck;
} aftermaths[] = {
    {"three are down", EARLIER(LOST("z", "unready")), true, 3},
    {"the run died before it saw them", EARLIER(LOST("z", "unready")), false, 3},
    {"one has recovered", EARLIER(LOST("z", "")), true, 2},
    {"one is gone", EARLIER(""), true, 2},
    {"one has failed", EARLIER(LOST("z", "phase=Failed")), true, 3},
    {"and its owner has made up for it",
     EARLIER(LOST("z", "phase=Failed") "pod z-newer on=b2 owner=ReplicaSet/z-v1"), true, 2},
};

static void remember(struct history *history, const struct store *store, bool seen)
{
    static const char *const names[][2] = {
        {"x-new", "Deployment/x"}, {"y-new", "Deployment/y"}, {"z-new", "Deployment/z"}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct meta *pod = store_find(store, KIND_POD, "default", names[i][0]);
        if (pod)
            history_note_pod(history_entry(history, "default", names[i][1]), NOTE_CREATED,
                             pod->created_ms, seen ? pod->uid : "");
    }
}

START_TEST(the_brake_holds_across_runs_until_they_recover_or_are_gone)
{
    struct history history = {0};
    struct run run =
        prepare(aftermaths[_i].cluster, BY_TAINTS, NULL, (struct stage){.history = &history});
    remember(&history, run.stage.store, aftermaths[_i].seen);
    history_expire(&history, CLUSTER_NOW_MS);
    history_see_replacements(&history, run.stage.store, CLUSTER_NOW_MS);
    const char *summary = cycle(&run);
    ck_assert_msg(runner_stuck_count(run.planner) == aftermaths[_i].stuck, "%s: %zu",
                  aftermaths[_i].name, runner_stuck_count(run.planner));
    if (aftermaths[_i].stuck == STUCK_LIMIT)
        ck_assert_str_eq(summary, "/ web-0:replacements-stuck");
    else
        ck_assert_int_eq(move_at(&run, 0)->outcome, OUTCOME_LANDED);
    run_free(&run);
    history_free(&history);
}

static const struct {
    const char *more;
    size_t blamed;
} nodes[] = {
    {"", 1},
    {"pod later on=b1 since=2025-01-01T00:00:00Z", 0},
    {"pod later on=b1 since=2025-01-01T00:00:00Z | hostNetwork: true", 1},
};

START_TEST(a_node_is_blamed_for_a_stuck_replacement_until_it_starts_another_pod)
{
    struct history history = {0};
    struct run run = prepare(RETIRING "node b2\n" LOST("x", "unready"), BY_TAINTS, NULL,
                             (struct stage){.history = &history});
    cluster_add(run.stage.store, nodes[_i].more);
    remember(&history, run.stage.store, true);
    cycle(&run);
    const struct view view = {.options = &(struct plan_options){.store = run.stage.store}};
    struct texts blamed = brakes_stuck_nodes(&view, &run.planner->ledger, &run.arena);
    ck_assert_uint_eq(blamed.count, nodes[_i].blamed);
    ck_assert(!blamed.count || text_eq(blamed.items[0], "b1"));
    run_free(&run);
    history_free(&history);
}

static void lose_old_node_and_abandon(struct stage *stage, struct planner *planner)
{
    struct moves moves = runner_in_flight(planner);
    if (!moves.count || !moves.items[0]->landed_on)
        return;
    cluster_add(stage->store, "node a1 unready");
    runner_abandon(planner, "a signal");
}

START_TEST(an_undo_keeps_the_new_pod_if_the_old_ones_node_is_lost)
{
    struct run run = prepare(RETIRING "deployment web on=a1", BY_TAINTS, SURGING,
                             (struct stage){.on_pass = lose_old_node_and_abandon});
    ck_assert_str_eq(cycle(&run), "web-0:a1>b1^=superseded /");
    ck_assert(move_evicted(move_at(&run, 0)));
    ck_assert(store_find(run.stage.store, KIND_POD, "default", "web-new1"));
    ck_assert(!store_find(run.stage.store, KIND_POD, "default", "web-0"));
    run_free(&run);
}

static const struct {
    const char *cluster;
    bool keeps_new;
} pairs[] = {
    {"nodes a1 b1; pod old on=a1; pod new on=b1", false},
    {"nodes a1 b1; pod old on=a1 unready; pod new on=b1 unready", true},
    {"nodes a1 b1; pod old on=a1 unready; pod new", false},
    {"nodes a1 b1; pod old on=a1 unready\n"
     "pod new on=b1 unready | | containerStatuses: [{name: main, restartCount: 2}]",
     false},
    {"nodes a1 b1; pod old on=a1 phase=Failed; pod new", true},
    {"node a1; node b1 unready; pod old on=a1 unready; pod new on=b1", false},
    {"node a1 unready; node b1; pod old on=a1; pod new", true},
    {"node a1 unready; pod old on=a1", false},
};

START_TEST(of_a_surges_two_pods_the_one_with_a_future_stays)
{
    struct store *store = cluster_new(pairs[_i].cluster);
    ck_assert_msg(surge_keeps_new_pod(store, store_find(store, KIND_POD, "default", "old"),
                                      store_find(store, KIND_POD, "default", "new")) ==
                      pairs[_i].keeps_new,
                  "%s", pairs[_i].cluster);
    store_free(store);
}

START_TEST(its_own_pod_goes_last_and_alone)
{
    struct run run = prepare(RETIRING "deployment respread/a on=a1,b1; deployment z/web on=a1",
                             BY_TAINTS, SURGING, (struct stage){.own_pod = "a-0"});
    ck_assert_str_eq(cycle(&run), "web-0:a1>b1^=landed a-0:a1>b1=landed /");
    ck_assert_int_ge(move_at(&run, 1)->started_ms, move_at(&run, 0)->settled_ms);
    run_free(&run);
}

START_TEST(the_pause_of_another_installation_stops_everything)
{
    struct run run = prepare(
        RETIRING "deployment web on=a1,b1; namespace ops annotations=" ANNOTATION_PAUSED "=true",
        BY_TAINTS, NULL, (struct stage){.installations = {(const char *[]){"ops"}, 1}});
    ck_assert_str_eq(cycle(&run), "/ web-0:paused");
    run.stage.installations.count = 0;
    ck_assert_str_eq(cycle(&run), "web-0:a1>b1=landed /");
    run_free(&run);
}

START_TEST(a_node_is_not_cured_by_a_move_that_did_not_land)
{
    struct run run =
        prepare("node a1 taints=old:NoSchedule; node b1; deployment web on=a1 cpu=3",
                "{RemovePodsViolatingNodeTaints: {}, LowNodeUtilization: {thresholds: {cpu: 20}, "
                "targetThresholds: {cpu: 50}}}",
                NULL, (struct stage){.never_scheduled = "web"});
    ck_assert_str_eq(cycle(&run), "web-0:a1>b1=pending /");
    ck_assert_str_eq(run.plan->violations.items[0]->workload, "Node/a1");
    EACH_POINTER (violation, run.plan->violations)
        ck_assert_msg(!violation->cured, "%s", violation->workload);
    run_free(&run);
}

static void reject(struct stage *stage, struct planner *planner)
{
    if (runner_in_flight(planner).count)
        cluster_add(stage->store, "pod web-new1 app=web on=b1 phase=Failed owner=ReplicaSet/web-v1 "
                                  "| | reason: OutOfmemory");
}

START_TEST(a_kubelets_rejection_is_told_with_its_reason)
{
    struct run run = prepare(RETIRING "deployment web on=a1,b1", BY_TAINTS, NULL,
                             (struct stage){.on_pass = reject, .never_scheduled = "web"});
    cycle(&run);
    ck_assert_str_eq(move_at(&run, 0)->note,
                     "the kubelet of b1 rejected the replacement: OutOfmemory");
    run_free(&run);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, a_bad_day_costs_few_pods, rows);
    ADD_ROWS(tests, the_brake_holds_across_runs_until_they_recover_or_are_gone, aftermaths);
    ADD_ROWS(tests, a_node_is_blamed_for_a_stuck_replacement_until_it_starts_another_pod, nodes);
    ADD_ROWS(tests, of_a_surges_two_pods_the_one_with_a_future_stays, pairs);
    tcase_add_test(tests, the_first_surge_is_proven_before_another_starts);
    tcase_add_test(tests, few_are_evicted_until_one_replacement_has_lasted);
    tcase_add_test(tests, a_liveness_probe_lengthens_the_proof_by_two_minutes_at_most);
    tcase_add_test(tests, an_undo_keeps_the_new_pod_if_the_old_ones_node_is_lost);
    tcase_add_test(tests, its_own_pod_goes_last_and_alone);
    tcase_add_test(tests, the_pause_of_another_installation_stops_everything);
    tcase_add_test(tests, a_node_is_not_cured_by_a_move_that_did_not_land);
    tcase_add_test(tests, a_kubelets_rejection_is_told_with_its_reason);
}
