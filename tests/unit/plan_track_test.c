/* A live cycle on a cluster where new pods go wrong, or that others change under it. */
#include "support/harness.h"
#include "support/stage.h"

#include "respread/clock.h"

#define BY_TAINTS "{RemovePodsViolatingNodeTaints: {}}"
#define BY_SPREAD                                                                                  \
    "{RemovePodsViolatingTopologySpreadConstraint: {constraints: [DoNotSchedule, "                 \
    "ScheduleAnyway]}}"
#define RETIRING "node a1 taints=old:NoSchedule; node b1\n"
#define TRUSTING "respread: {trustedOwnerKinds: [Cluster]}"
#define PILED(app) "deployment " app " on=a1,a1,a1,a1 cpu=100m | " SPREAD(HARD(ZONE, app, "")) "\n"

struct run {
    struct stage stage;
    struct planner *planner;
    const struct plan *plan;
    struct arena arena;
};

/* `faults` has everything but the cluster and the policy. */
static struct run run_cycle(const char *cluster, const char *profile, const char *settings,
                            struct stage faults)
{
    struct stage made = stage_new(cluster, profile, settings);
    struct run run = {.stage = faults};
    run.stage.store = made.store;
    run.stage.policies = made.policies;
    run.stage.now_ms = made.now_ms;
    run.stage.dice = made.dice;
    run.planner = stage_cycle(&run.stage, &run.plan);
    return run;
}

static void expect(struct run *run, const char *name, const char *plan)
{
    const char *summary = stage_summary(run->plan, &run->arena);
    ck_assert_msg(text_eq(summary, plan), "%s: %s", name, summary);
}

static size_t count_cured(const struct run *run)
{
    size_t cured = 0;
    EACH_POINTER (violation, run->plan->violations)
        cured += violation->cured;
    return cured;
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
    struct stage faults;
    const char *plan;
    size_t cured;
} rows[] = {
    {"an eviction that is lost on the way is no miss, and holds only its workload",
     RETIRING "deployment api on=a1,a1; deployment web on=a1,b1",
     {.unanswered = "api"},
     "api-0:a1>b1=refused web-0:a1>b1=landed / api-0,api-1:refused",
     1},
    {"it crashes within minReadyTime, so no second pod goes",
     RETIRING "deployment web on=a1,a1,a1",
     {.crashing = "web", .crash_after_ms = 8000},
     "web-0:a1>b1=crashed / web-1,web-2:backed-off",
     0},
    {"or within minReadySeconds",
     RETIRING "deployment web on=a1,a1,a1 min-ready=40",
     {.crashing = "web", .crash_after_ms = 25000},
     "web-0:a1>b1=crashed / web-1,web-2:backed-off",
     0},
    {"a crash while the cycle goes on for another workload is a miss, and no cure",
     RETIRING "deployment api on=a1,b1; deployment web on=a1,b1 min-ready=60",
     {.crashing = "api", .crash_after_ms = 30000},
     "api-0:a1>b1=crashed web-0:a1>b1=landed /",
     1},
    {"a pod that is lost takes its violation with it, which is no cure",
     RETIRING "deployment web on=a1,b1",
     {.never_replaced = "web"},
     "web-0:a1>b1=not-created /",
     0},
    {"nor is it for an operator's pod, though nothing says how many it wants",
     RETIRING "pod web-0 on=a1 owner=Cluster/web; pod web-1 on=b1 owner=Cluster/web",
     {.never_replaced = "web"},
     "web-0:a1>b1=not-created /",
     0},
    {"a namespace that creates no pod loses one, however wide the wave",
     RETIRING "deployment a/a on=a1,b1; deployment a/b on=a1,b1; deployment a/c on=a1,b1\n"
              "deployment z/x app=shop on=a1,b1; deployment z/y app=shop on=a1,b1",
     {.never_replaced = "shop"},
     "a-0:a1>b1=landed b-0:a1>b1=landed c-0:a1>b1=landed x-0:a1>b1=not-created / y-0:backed-off",
     3},
};

START_TEST(stops_where_it_hurts)
{
    struct run run = run_cycle(rows[_i].cluster, BY_TAINTS, TRUSTING, rows[_i].faults);
    expect(&run, rows[_i].name, rows[_i].plan);
    ck_assert_uint_eq(count_cured(&run), rows[_i].cured);
    run_free(&run);
}

START_TEST(only_the_first_replacement_waits_for_min_ready_time)
{
    struct run run = run_cycle(RETIRING "deployment web on=a1,a1,a1; deployment zed on=a1,b1",
                               BY_TAINTS, "respread: {minReadyTime: 1m}", (struct stage){0});
    expect(&run, "",
           "web-0:a1>b1=landed zed-0:a1>b1=landed web-1:a1>b1=landed web-2:a1>b1=landed /");
    ck_assert_int_lt(move_at(&run, 1)->started_ms - move_at(&run, 0)->started_ms, MINUTE_MS);
    ck_assert_int_ge(move_at(&run, 2)->started_ms - move_at(&run, 0)->started_ms, MINUTE_MS);
    ck_assert_int_lt(move_at(&run, 3)->started_ms - move_at(&run, 2)->started_ms, MINUTE_MS);
    run_free(&run);
}

START_TEST(an_unproven_replacement_counts_as_down_and_outlasts_the_timeout)
{
    struct run run = run_cycle(RETIRING "deployment web on=a1,a1,a1 min-ready=90", BY_TAINTS,
                               "respread: {replacementTimeout: 30s}", (struct stage){0});
    expect(&run, "", "web-0:a1>b1=landed web-1:a1>b1=landed web-2:a1>b1=landed /");
    ck_assert_int_ge(move_at(&run, 2)->started_ms - move_at(&run, 1)->started_ms, 90 * SECOND_MS);
    run_free(&run);
}

START_TEST(a_replacement_that_is_not_created_misses_within_seconds)
{
    struct run run = run_cycle(RETIRING "deployment web on=a1,b1", BY_TAINTS, NULL,
                               (struct stage){.never_replaced = "web"});
    const struct move *move = move_at(&run, 0);
    ck_assert(move->creation_failed);
    ck_assert_int_le(move->settled_ms - move->started_ms, 15 * SECOND_MS);
    run_free(&run);
}

START_TEST(a_slow_first_move_holds_others_up_for_half_a_minute_and_a_failing_one_longer)
{
    struct stage faults = {0};
    *(_i ? &faults.bad_image : &faults.never_ready) = "api";
    struct run run =
        run_cycle(RETIRING "node c1 taints=web:NoSchedule; deployment api on=a1,b1; "
                           "deployment web on=a1,b1 | tolerations: [{key: web, operator: Exists}]",
                  BY_TAINTS, NULL, faults);
    expect(&run, "", "api-0:a1>b1=not-ready web-0:a1>c1=landed /");
    int64_t waited_ms = move_at(&run, 1)->started_ms - move_at(&run, 0)->started_ms;
    ck_assert(_i ? waited_ms >= 5 * MINUTE_MS : waited_ms <= 30 * SECOND_MS);
    run_free(&run);
}

/* What others do, once, as soon as the first move has begun. */
static bool first_move_began(struct stage *stage, struct planner *planner)
{
    bool now = runner_in_flight(planner).count && !stage->context;
    stage->context = now ? stage : stage->context;
    return now;
}

static void scale_down(struct stage *stage, struct planner *planner)
{
    if (first_move_began(stage, planner))
        stage_scale(stage, "default", "web-v1", 3);
}

static void delete_replacement(struct stage *stage, struct planner *planner)
{
    const struct pod *pod = store_find(stage->store, KIND_POD, "default", "web-new1");
    if (pod && runner_in_flight(planner).count && runner_in_flight(planner).items[0]->replacement &&
        first_move_began(stage, planner))
        stage_delete_pod(stage, pod);
}

static void scale_up_and_place_the_first_badly(struct stage *stage, struct planner *planner)
{
    if (!first_move_began(stage, planner))
        return;
    stage_scale(stage, "default", "web-v1", 5);
    cluster_add(stage->store,
                "pod web-new1 on=a1 owner=ReplicaSet/web-v1 labels=pod-template-hash=v1");
    stage->never_scheduled = NULL;
}

static void cordon_the_destination(struct stage *stage, struct planner *planner)
{
    if (first_move_began(stage, planner)) {
        stage_cordon(stage, "b1", true);
        stage->never_scheduled = NULL;
        stage->forced_node = "a1";
    }
}

static void join(struct stage *stage, struct planner *planner, const char *line, const char *node)
{
    if (first_move_began(stage, planner)) {
        cluster_add(stage->store, line);
        stage->never_scheduled = NULL;
        stage->forced_node = node;
    }
}

static void join_the_empty_zone(struct stage *stage, struct planner *planner)
{
    join(stage, planner, "node b2", "b2");
}

static void join_the_full_zone(struct stage *stage, struct planner *planner)
{
    join(stage, planner, "node a2", "a2");
}

/* A pod that someone else makes at this moment, and that has yet to start. */
static void intrude(struct stage *stage, struct planner *planner, const char *line)
{
    if (!first_move_began(stage, planner))
        return;
    cluster_add(stage->store, line);
    stage->never_scheduled = NULL;
    stage->forced_node = "a1";
}

#define JUST_NOW " unready since=2025-01-01T00:00:01Z"

static void fill_the_destination(struct stage *stage, struct planner *planner)
{
    intrude(stage, planner, "pod batch on=b1 cpu=4" JUST_NOW);
}

static void add_a_trifle(struct stage *stage, struct planner *planner)
{
    intrude(stage, planner, "pod batch on=b1 cpu=10m" JUST_NOW);
}

static void add_a_trifle_of_memory(struct stage *stage, struct planner *planner)
{
    intrude(stage, planner, "pod batch on=b1 memory=64Mi" JUST_NOW);
}

static void add_a_canary(struct stage *stage, struct planner *planner)
{
    intrude(stage, planner, "pod canary app=web on=b1" JUST_NOW);
}

static void scale_up_and_back(struct stage *stage, struct planner *planner)
{
    struct owner set =
        *(const struct owner *)store_find(stage->store, KIND_REPLICA_SET, "default", "web-v1");
    set.meta.generation += 2;
    if (runner_in_flight(planner).count && !stage->context)
        store_put(stage->store, pool_intern(store_pool(stage->store), &set, sizeof set));
    intrude(stage, planner, "");
}

static const struct change {
    const char *name;
    struct stage faults;
    enum outcome outcome;
} changes[] = {
    {"a scale-down", {.on_pass = scale_down, .never_ready = "web"}, OUTCOME_SUPERSEDED},
    {"a deleted replacement",
     {.on_pass = delete_replacement, .never_ready = "web"},
     OUTCOME_SUPERSEDED},
    {"a scale-up",
     {.on_pass = scale_up_and_place_the_first_badly, .never_scheduled = "web"},
     OUTCOME_LANDED},
    {"a drain", {.on_pass = cordon_the_destination, .never_scheduled = "web"}, OUTCOME_SUPERSEDED},
    {"a scale-up that is taken back",
     {.on_pass = scale_up_and_back, .never_scheduled = "web"},
     OUTCOME_SUPERSEDED},
    {"a pod that takes the room",
     {.on_pass = fill_the_destination, .never_scheduled = "web"},
     OUTCOME_SUPERSEDED},
    {"one too small to matter",
     {.on_pass = add_a_trifle, .never_scheduled = "web"},
     OUTCOME_NO_BETTER},
    {"one that the spread counts",
     {.on_pass = add_a_canary, .never_scheduled = "web"},
     OUTCOME_SUPERSEDED},
    {"a better node that joins",
     {.on_pass = join_the_empty_zone, .never_scheduled = "web"},
     OUTCOME_SUPERSEDED},
    {"one that is no better",
     {.on_pass = join_the_full_zone, .never_scheduled = "web"},
     OUTCOME_SUPERSEDED},
};

START_TEST(tells_its_own_doing_from_others)
{
    struct run run = run_cycle("nodes a1 b1\n" PILED("web"), BY_SPREAD,
                               "maxNoOfPodsToEvictTotal: 1", changes[_i].faults);
    const struct move *move = move_at(&run, 0);
    ck_assert_msg(move->outcome == changes[_i].outcome, "%s: %s, %s", changes[_i].name,
                  outcome_name(move->outcome), move->note);
    ck_assert_int_lt(move->settled_ms - move->started_ms, 30 * SECOND_MS);
    run_free(&run);
}

static void place_the_sibling(struct stage *stage, struct planner *planner)
{
    intrude(stage, planner, "pod db-4 on=b1 owner=StatefulSet/db");
}

/* It was Pending, or a drain had taken it and its StatefulSet had yet to make it again. */
START_TEST(a_sibling_that_gets_a_node_meanwhile_changes_the_prediction)
{
    static const char *const clusters[] = {
        "nodes a1 b1; statefulset db on=a1,a1,a1,a1,- | " SPREAD(HARD(ZONE, "db", "")),
        "nodes a1 b1; statefulset db on=a1,a1,a1,a1 replicas=5 | " SPREAD(HARD(ZONE, "db", ""))};
    struct run run =
        run_cycle(clusters[_i], BY_SPREAD,
                  "maxNoOfPodsToEvictTotal: 1\nrespread: {maxUnavailablePerWorkload: 2}",
                  (struct stage){.on_pass = place_the_sibling, .never_scheduled = "db"});
    ck_assert_str_eq(outcome_name(move_at(&run, 0)->outcome), "superseded");
    run_free(&run);
}

static void change_nothing(struct stage *stage, struct planner *planner)
{
    intrude(stage, planner, "");
}

static void finish_the_batch(struct stage *stage, struct planner *planner)
{
    intrude(stage, planner, "pod batch on=a1 phase=Succeeded");
}

#define SOFTLY(more)                                                                               \
    "nodes a1 a2 b1; deployment web on=a1,a1,a1,b1 cpu=100m | " SPREAD(                            \
        SOFT(ZONE, "web", "")) "\n" more
static const struct {
    const char *cluster;
    void (*on_pass)(struct stage *stage, struct planner *planner);
    const char *outcome;
} returns[] = {
    {SOFTLY("pod batch on=a1 cpu=3; pod big on=b1 cpu=3"), finish_the_batch, "superseded"},
    {SOFTLY("pod batch on=a1 cpu=3; pod big on=b1 cpu=3"), change_nothing, "no-better"},
    {SOFTLY("pod batch on=a1 cpu=10m"), finish_the_batch, "no-better"},
    {SOFTLY("pod batch on=a1 cpu=3700m"), finish_the_batch, "superseded"},
    {SOFTLY("pod batch on=a1 cpu=3700m"), change_nothing, "no-better"},
    {SOFTLY(""), add_a_trifle_of_memory, "no-better"},
    {"nodes a1 b1; statefulset web on=a1,a1,a1,a1 replicas=5 | " SPREAD(HARD(ZONE, "web", "")),
     change_nothing, "superseded"},
};

START_TEST(a_return_is_no_miss_if_others_left_the_node_or_a_sibling_is_late)
{
    struct run run =
        run_cycle(returns[_i].cluster, BY_SPREAD,
                  "maxNoOfPodsToEvictTotal: 1\nrespread: {maxUnavailablePerWorkload: 2}",
                  (struct stage){.on_pass = returns[_i].on_pass, .never_scheduled = "web"});
    ck_assert_str_eq(outcome_name(move_at(&run, 0)->outcome), returns[_i].outcome);
    run_free(&run);
}

/* What others do after that many seconds of the first move. "-NAME" removes a pod. */
struct cue {
    int64_t second;
    const char *change;
};

static const struct script {
    const char *name;
    const char *cluster;
    struct stage faults;
    struct cue cues[3];
    enum outcome outcome;
    bool creation_failed;
} scripts[] = {
#define DB(n, more) "pod db-" #n " on=b1 owner=StatefulSet/db " more
    {"a StatefulSet that had to wait for an earlier pod gets its time afresh",
     "statefulset db on=b1,a1",
     {.never_replaced = "db"},
     {{0, DB(0, "unready")}, {40, DB(0, "")}, {45, DB(1, "since=2025-01-01T00:00:45Z")}},
     OUTCOME_LANDED,
     false},
    {"and that pod's minReadySeconds",
     "statefulset db on=b1,a1 min-ready=30",
     {.never_replaced = "db"},
     {{0, DB(0, "unready")}, {40, DB(0, "")}, {70, DB(1, "since=2025-01-01T00:01:10Z")}},
     OUTCOME_LANDED,
     false},
    {"if it waits for good, the namespace is not to blame",
     "statefulset db on=b1,a1",
     {.never_replaced = "db"},
     {{0, DB(0, "unready")}},
     OUTCOME_SUPERSEDED,
     false},
    {"a later pod is no reason to wait",
     "statefulset db on=a1,b1",
     {.never_replaced = "db"},
     {{0, DB(1, "unready")}},
     OUTCOME_NOT_CREATED,
     true},
    {"the replacement's node is lost before it is Ready",
     "deployment web on=a1,b1",
     {.never_ready = "web"},
     {{10, "node b1 unready"}},
     OUTCOME_SUPERSEDED,
     false},
    {"the namespace is deleted",
     "deployment web on=a1,b1",
     {.never_replaced = "web"},
     {{0, "namespace default terminating"}},
     OUTCOME_SUPERSEDED,
     false},
    {"an operator lets all its pods go",
     "pod web-0 on=a1 owner=Cluster/web; pod web-1 on=b1 owner=Cluster/web",
     {.never_replaced = "web"},
     {{0, "-web-1"}},
     OUTCOME_SUPERSEDED,
     false},
    {"so does a Job that has failed",
     "job web on=a1,b1\n{apiVersion: batch/v1, kind: Job, metadata: {name: web, namespace: "
     "default}, "
     "spec: {parallelism: 2, completions: 2, template: {spec: {containers: [{name: main}]}}, "
     "podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}}}",
     {.never_replaced = "web"},
     {{0, "-web-1"}},
     OUTCOME_SUPERSEDED,
     false},
};

/* A pod that is written anew is another pod only once the old one is gone. */
static void play(struct stage *stage, struct planner *planner)
{
    struct cue **next = stage->context;
    struct moves moves = runner_in_flight(planner);
    const char *change = (*next)->change;
    if (!change || !moves.count ||
        stage->now_ms < moves.items[0]->started_ms + (*next)->second * SECOND_MS)
        return;
    ++*next;
    if (*change == '-') {
        store_delete(stage->store, KIND_POD, "default", change + 1);
        return;
    }
    const struct meta *old = &moves.items[0]->pod->meta;
    bool was_gone = !store_find(stage->store, KIND_POD, old->namespace, old->name);
    cluster_add(stage->store, change);
    const struct pod *again = store_find(stage->store, KIND_POD, old->namespace, old->name);
    if (was_gone && again) {
        struct pod pod = *again;
        pod.meta.uid = pool_text(store_pool(stage->store), "another");
        store_put(stage->store, pool_intern(store_pool(stage->store), &pod, sizeof pod));
    }
}

START_TEST(blames_neither_itself_nor_the_namespace_for_others)
{
    const struct script *script = &scripts[_i];
    struct arena arena = {0};
    struct cue cues[COUNT_OF(script->cues) + 1] = {0}, *next = cues;
    memcpy(cues, script->cues, sizeof script->cues);
    struct stage faults = script->faults;
    faults.on_pass = play;
    faults.context = &next;
    struct run run = run_cycle(arena_printf(&arena, RETIRING "%s", script->cluster), BY_TAINTS,
                               TRUSTING, faults);
    const struct move *move = move_at(&run, 0);
    ck_assert_msg(move->outcome == script->outcome, "%s: %s, %s", script->name,
                  outcome_name(move->outcome), move->note);
    ck_assert_int_eq(move->creation_failed, script->creation_failed);
    run_free(&run);
    arena_free(&arena);
}

/* No look is taken for a minute, and the ReplicaSet needs a few seconds more. */
static void lose_the_api_server(struct stage *stage, struct planner *planner)
{
    if (first_move_began(stage, planner)) {
        stage->now_ms += MINUTE_MS;
    } else if (stage->never_replaced && stage->now_ms >= CLUSTER_NOW_MS + 65 * SECOND_MS) {
        stage->never_replaced = NULL;
        stage_scale(stage, "default", "web-v1", 2);
    }
}

START_TEST(an_owner_is_not_overdue_for_the_time_that_the_api_server_was_away)
{
    struct run run =
        run_cycle(RETIRING "deployment web on=a1,b1", BY_TAINTS, NULL,
                  (struct stage){.on_pass = lose_the_api_server, .never_replaced = "web"});
    expect(&run, "", "web-0:a1>b1=landed /");
    run_free(&run);
}

static void roll_out_a_bad_revision(struct stage *stage, struct planner *planner)
{
    const struct pod *now = store_find(stage->store, KIND_POD, "default", "db-0");
    if (!now || now->meta.created_ms < CLUSTER_NOW_MS || !first_move_began(stage, planner))
        return;
    struct pool *pool = store_pool(stage->store);
    struct label revision = {pool_text(pool, "controller-revision-hash"), pool_text(pool, "bad")};
    struct owner set =
        *(const struct owner *)store_find(stage->store, KIND_STATEFUL_SET, "default", "db");
    struct pod pod = *now;
    set.update_revision = revision.value;
    pod.meta.labels = labels_merge(pool, pod.meta.labels, (struct labels){&revision, 1});
    store_put(stage->store, pool_intern(pool, &set, sizeof set));
    store_put(stage->store, pool_intern(pool, &pod, sizeof pod));
}

START_TEST(a_replacement_of_a_new_revision_is_the_rollouts)
{
    struct run run =
        run_cycle(RETIRING "statefulset db on=a1,b1", BY_TAINTS, NULL,
                  (struct stage){.on_pass = roll_out_a_bad_revision, .bad_image = "db"});
    expect(&run, "", "db-0:a1>b1=superseded /");
    ck_assert_uint_eq(count_cured(&run), 0);
    run_free(&run);
}

static void nominate(struct stage *stage, struct planner *planner)
{
    if (!first_move_began(stage, planner))
        return;
    struct pod pod = *(const struct pod *)store_find(stage->store, KIND_POD, "default", "web-new1");
    pod.nominated_node = pool_text(store_pool(stage->store), "b1");
    store_put(stage->store, pool_intern(store_pool(stage->store), &pod, sizeof pod));
}

START_TEST(a_nomination_is_preemption_only_with_a_victim)
{
    static const char *const clusters[] = {
        RETIRING "deployment web on=a1,b1 priority=9; pod low on=b1",
        RETIRING "deployment web on=a1,b1 priority=9; pod low on=b1 | | conditions: [{type: "
                 "DisruptionTarget, status: 'True', reason: PreemptionByScheduler}]"};
    struct run run = run_cycle(clusters[_i], BY_TAINTS, NULL,
                               (struct stage){.on_pass = nominate, .never_scheduled = "web"});
    ck_assert_int_eq(move_at(&run, 0)->outcome, _i ? OUTCOME_PREEMPTED : OUTCOME_PENDING);
    run_free(&run);
}

START_TEST(after_a_miss_no_pod_leaves_a_node_that_can_no_longer_be_emptied)
{
    struct stage made =
        stage_new("nodes a1 b1 cpu=8; pod big on=b1 cpu=4\n"
                  "deployment api on=a1,a1 cpu=200m; deployment web on=a1,b1 cpu=100m",
                  "{HighNodeUtilization: {thresholds: {cpu: 20}}}", "respread: {steering: true}");
    made.never_ready = _i ? "api" : NULL;
    struct run run = {.stage = made};
    run.planner = stage_cycle(&run.stage, &run.plan);
    expect(&run, "",
           _i ? "api-0:a1>b1=not-ready / api-1:backed-off web-0:node-not-emptied"
              : "api-0:a1>b1=landed api-1:a1>b1~a1=landed web-0:a1>b1~a1=landed /");
    run_free(&run);
}

START_TEST(a_refused_eviction_does_not_use_up_the_nodes_limit)
{
    struct run run =
        run_cycle("nodes a1 b1; deployment api on=a1 cpu=2; deployment web on=a1 cpu=1500m",
                  "{LowNodeUtilization: {thresholds: {cpu: 20}, targetThresholds: {cpu: 55}, "
                  "evictionLimits: {node: 1}}}",
                  NULL, (struct stage){.refused = "web"});
    expect(&run, "", "web-0:a1>b1=refused api-0:a1>b1=landed /");
    run_free(&run);
}

static const char *plan_with(const char *cluster, const struct history *history, int64_t later_ms,
                             struct arena *arena)
{
    struct stage stage = stage_new(cluster, BY_SPREAD, NULL);
    const struct plan *plan;
    stage.history = history;
    stage.now_ms += later_ms;
    struct planner *planner = stage_dry_run(&stage, &plan);
    const char *summary = stage_summary(plan, arena);
    planner_free(planner);
    stage_free(&stage);
    return summary;
}

#define PAIR(spread) "nodes a1 b1; deployment web on=a1,a1 | " SPREAD(spread(ZONE, "web", "")) "\n"
#define MOVES "web-0:a1>b1 /"

START_TEST(soft_ranks_wait_for_quiet_time_and_an_hour_at_most)
{
    struct arena arena = {0};
    struct history history = {0};
    history_see_cordons(&history, 1, 5 * MINUTE_MS, CLUSTER_NOW_MS);
    ck_assert_str_eq(plan_with(PAIR(SOFT), &history, 0, &arena), MOVES);
    history_see_cordons(&history, 2, 5 * MINUTE_MS, CLUSTER_NOW_MS);
    ck_assert_str_eq(plan_with(PAIR(SOFT), &history, 4 * MINUTE_MS, &arena),
                     "/ web-0,web-1:quiet-time");
    ck_assert_str_eq(plan_with(PAIR(HARD), &history, 0, &arena), MOVES);
    ck_assert_str_eq(plan_with(PAIR(SOFT), &history, 5 * MINUTE_MS, &arena), MOVES);
    /* A CronJob that finds a change every ten minutes */
    for (uint32_t run = 1; run <= 6; run++) {
        int64_t later_ms = MINUTE_MS * 10 * run;
        history_see_cordons(&history, 2 + run, 5 * MINUTE_MS, CLUSTER_NOW_MS + later_ms);
        ck_assert_int_eq(text_eq(plan_with(PAIR(SOFT), &history, later_ms, &arena), MOVES),
                         run == 6);
    }
    arena_free(&arena);
}

START_TEST(a_pod_that_a_move_created_rests_for_the_soft_ranks)
{
    struct arena arena = {0};
    struct history history = {0};
    struct store *store = cluster_new(PAIR(SOFT));
    const struct pod *pod = store_find(store, KIND_POD, "default", "web-0");
    history_note_pod(history_entry(&history, "default", "Deployment/web"), NOTE_CREATED,
                     CLUSTER_NOW_MS, pod->meta.uid);
    ck_assert_str_eq(plan_with(PAIR(SOFT), &history, 29 * MINUTE_MS, &arena), "web-1:a1>b1 /");
    ck_assert_str_eq(plan_with(PAIR(SOFT), &history, 30 * MINUTE_MS, &arena), MOVES);
    ck_assert_str_eq(plan_with(PAIR(HARD), &history, 0, &arena), MOVES);
    store_free(store);
    history_free(&history);
    arena_free(&arena);
}

START_TEST(a_namespace_is_backed_off_until_a_controller_creates_a_pod_or_a_day_has_passed)
{
    static const char held[] = "/ web-0,web-1:backed-off";
    struct arena arena = {0};
    struct history history = {0};
    history_set_namespace(&history, "default", "", CLUSTER_NOW_MS, CLUSTER_NOW_MS - DAY_MS);
    ck_assert_str_eq(plan_with(PAIR(HARD), &history, 23 * HOUR_MS, &arena), held);
    ck_assert_str_eq(plan_with(PAIR(HARD), &history, DAY_MS, &arena), MOVES);
    ck_assert_str_eq(
        plan_with(PAIR(HARD) "pod bare on=b1 since=2025-01-01T00:00:00Z", &history, 0, &arena),
        held);
    ck_assert_str_eq(
        plan_with(PAIR(HARD) "job new on=b1 since=2025-01-01T00:00:00Z", &history, 0, &arena),
        MOVES);
    /* A run that ended before it could tell */
    history_set_namespace(&history, "default", "Deployment/api", CLUSTER_NOW_MS,
                          CLUSTER_NOW_MS - DAY_MS);
    ck_assert_str_eq(plan_with(PAIR(HARD) "deployment api on=b1 replicas=2", &history, 0, &arena),
                     held);
    ck_assert_str_eq(plan_with(PAIR(HARD) "deployment api on=b1", &history, 0, &arena), MOVES);
    history_set_namespace(&history, "default", "Cluster/api", CLUSTER_NOW_MS,
                          CLUSTER_NOW_MS - DAY_MS);
    ck_assert_str_eq(plan_with(PAIR(HARD) "pod api on=b1 owner=Cluster/api", &history, 0, &arena),
                     held);
    history_free(&history);
    arena_free(&arena);
}

START_TEST(no_violation_exists_only_because_of_pods_that_do_not)
{
    struct arena arena = {0};
    ck_assert_str_eq(
        plan_with("nodes a1 b1; deployment web on=a1,b1 | " SPREAD(HARD(
                      ZONE, "web",
                      "")) "\n"
                           "deployment canary app=web replicas=4 | nodeSelector: {" ZONE ": a}",
                  NULL, 0, &arena),
        "/");
    arena_free(&arena);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, stops_where_it_hurts, rows);
    ADD_ROWS(tests, tells_its_own_doing_from_others, changes);
    ADD_ROWS(tests, blames_neither_itself_nor_the_namespace_for_others, scripts);
    tcase_add_test(tests, an_owner_is_not_overdue_for_the_time_that_the_api_server_was_away);
    tcase_add_test(tests, a_replacement_of_a_new_revision_is_the_rollouts);
    tcase_add_loop_test(tests, a_return_is_no_miss_if_others_left_the_node_or_a_sibling_is_late, 0,
                        (int)COUNT_OF(returns));
    tcase_add_loop_test(tests, a_sibling_that_gets_a_node_meanwhile_changes_the_prediction, 0, 2);
    tcase_add_test(tests, only_the_first_replacement_waits_for_min_ready_time);
    tcase_add_test(tests, an_unproven_replacement_counts_as_down_and_outlasts_the_timeout);
    tcase_add_test(tests, a_replacement_that_is_not_created_misses_within_seconds);
    tcase_add_loop_test(
        tests, a_slow_first_move_holds_others_up_for_half_a_minute_and_a_failing_one_longer, 0, 2);
    tcase_add_loop_test(tests, a_nomination_is_preemption_only_with_a_victim, 0, 2);
    tcase_add_loop_test(tests, after_a_miss_no_pod_leaves_a_node_that_can_no_longer_be_emptied, 0,
                        2);
    tcase_add_test(tests, a_refused_eviction_does_not_use_up_the_nodes_limit);
    tcase_add_test(tests, soft_ranks_wait_for_quiet_time_and_an_hour_at_most);
    tcase_add_test(tests, a_pod_that_a_move_created_rests_for_the_soft_ranks);
    tcase_add_test(tests,
                   a_namespace_is_backed_off_until_a_controller_creates_a_pod_or_a_day_has_passed);
    tcase_add_test(tests, no_violation_exists_only_because_of_pods_that_do_not);
}
