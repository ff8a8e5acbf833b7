/* Random clusters under every placement strategy at once, with a scheduler that breaks ties and
 * takes pods in any order. Set PROPERTY_SEEDS for more than the usual number. */
#include "support/harness.h"
#include "support/random_cluster.h"

#include <stdlib.h>

#include "../../src/plan/run/planner.h"
#include "respread/clock.h"
#include "respread/sched.h"

enum {
    USUAL_SEEDS = 150,
    MOST_CYCLES = 40,
    PER_NODE = 5,
    PER_NAMESPACE = 9,
    TOTAL = 14
};

/* HighNodeUtilization can do little unless the scheduler packs. */
static void pack_now_and_then(struct stage *stage, uint64_t seed, struct scheduler_profile *packing,
                              struct scheduler_config *config)
{
    *packing = *scheduler_default_profile();
    packing->fit_strategy = FIT_MOST_ALLOCATED;
    *config = (struct scheduler_config){{packing, seed % 4 == 0}};
    stage->scheduler = config;
}

/* Judged from the store as it is at the moment of eviction, not from what the planner says. */
static void check_eviction(struct stage *stage, const struct move *move)
{
    const struct pod *pod = move->pod;
    struct objects pods = store_list_in(stage->store, KIND_POD, pod->meta.namespace);
    int64_t ready = 0;
    EACH (object, pods) {
        const struct pod *other = *object;
        ready +=
            other != pod && pod_is_ready(other) &&
            text_eq(labels_get(other->meta.labels, "app"), labels_get(pod->meta.labels, "app"));
    }
    ck_assert_msg(move->replicas - ready <= MAX(1, move->replicas / 4), "%s leaves too few Ready",
                  pod->meta.name);
    ck_assert_msg(pod_priority(pod->spec) < 5000 &&
                      !labels_get(pod->meta.annotations, ANNOTATION_DO_NOT_DISRUPT),
                  "%s is protected", pod->meta.name);
    ck_assert_msg(pod->meta.created_ms < *(int64_t *)stage->context, "%s was made in this cycle",
                  pod->meta.name);
}

static void check_cycle(const struct plan *plan, bool capped)
{
    EACH_POINTER (move, plan->moves) {
        ck_assert_msg(move->outcome == OUTCOME_LANDED, "%s: %s", move->pod->meta.name, move->note);
        ck_assert_msg(move->to_count > MOVE_MAX_TO || texts_have(move->to, move->landed_on),
                      "%s went to %s, which was not predicted", move->pod->meta.name,
                      move->landed_on);
        int on_node = 0, in_namespace = 0;
        EACH_POINTER (other, plan->moves) {
            on_node += text_eq(other->from, move->from);
            in_namespace += text_eq(other->namespace, move->namespace);
        }
        ck_assert(!capped || (on_node <= PER_NODE && in_namespace <= PER_NAMESPACE &&
                              plan->moves.count <= TOTAL));
    }
}

START_TEST(cycles_reach_an_empty_plan_and_break_nothing)
{
    uint64_t dice = (uint64_t)_i + 1;
    bool capped = _i % 3 == 0;
    struct buffer cluster = {0}, settings = {0};
    random_cluster(&dice, &cluster);
    buffer_printf(&settings,
                  "respread: {curePodAffinity: true, curePreferredPodAffinity: true, "
                  "maxInFlight: 6, steering: %s}\n",
                  _i % 5 < 2 ? "nomination" : "false");
    if (capped)
        buffer_printf(&settings,
                      "maxNoOfPodsToEvictPerNode: %d\nmaxNoOfPodsToEvictPerNamespace: "
                      "%d\nmaxNoOfPodsToEvictTotal: %d",
                      PER_NODE, PER_NAMESPACE, TOTAL);
    struct stage stage = stage_new(cluster.bytes, "{" PLACEMENT_PLUGINS "}", settings.bytes);
    int64_t began_ms;
    struct scheduler_profile packing;
    struct scheduler_config config;
    pack_now_and_then(&stage, (uint64_t)_i + 1, &packing, &config);
    stage.dice = dice;
    stage.late_one_in = 4;
    stage.on_eviction = check_eviction;
    stage.context = &began_ms;

    size_t moves = 1;
    for (int cycle = 0; moves; cycle++) {
        ck_assert_msg(cycle < MOST_CYCLES, "no fixed point");
        const struct plan *plan;
        began_ms = stage.now_ms += HOUR_MS;
        struct planner *planner = stage_cycle(&stage, &plan);
        check_cycle(plan, capped);
        moves = plan->moves.count;
        planner_free(planner);
    }
    ck_assert_uint_le(stage.most_in_flight, 6);

    const struct plan *plan;
    struct planner *planner = stage_dry_run(&stage, &plan);
    ck_assert_uint_eq(plan->moves.count, 0);
    EACH (held, plan->held)
        ck_assert_msg(held->reason != HOLD_CYCLE_ENDED && !text_empty(held->message),
                      "%s is held without cause", held->workload);
    planner_free(planner);
    stage_free(&stage);
    buffer_free(&cluster);
    buffer_free(&settings);
}

/* What the stage has really done, to hold the ledger to. */
struct tally_sheet {
    struct VEC(const struct move *) started;
    int changes_left;
};

static void note_start(struct stage *stage, const struct move *move)
{
    struct tally_sheet *sheet = stage->context;
    EACH_POINTER (earlier, sheet->started)
        ck_assert_msg(!outcome_is_miss(earlier->outcome) || earlier->namespace != move->namespace ||
                          earlier->workload != move->workload,
                      "%s moves after a miss", move->workload);
    VEC_PUSH(NULL, &sheet->started, move);
}

static void recount(const struct tally_sheet *sheet, const struct ledger *ledger)
{
    int64_t unsettled = 0;
    EACH_POINTER (move, sheet->started) {
        int64_t on_node = 0, in_namespace = 0, both = 0, of_workload = 0, open = 0;
        bool missed = false;
        EACH_POINTER (other, sheet->started) {
            bool neighbour = other->namespace == move->namespace,
                 sibling = neighbour && other->workload == move->workload;
            on_node += other->from == move->from;
            in_namespace += neighbour;
            both += neighbour && other->from == move->from;
            of_workload += sibling;
            open += sibling && !other->settled_ms;
            missed |= sibling && outcome_is_miss(other->outcome);
        }
        const struct workload workload = {.namespace = move->namespace, .title = move->workload};
        ck_assert_int_eq(ledger_evictions(ledger, NULL, move->from), on_node);
        ck_assert_int_eq(ledger_evictions(ledger, move->namespace, NULL), in_namespace);
        ck_assert_int_eq(ledger_evictions(ledger, move->namespace, move->from), both);
        ck_assert_int_eq(ledger_evictions_of(ledger, &workload), of_workload);
        ck_assert_int_eq(ledger_unsettled(ledger, move->namespace, move->workload), open);
        /* A surge's miss counts from the moment that it shows, before it is undone. */
        ck_assert(ledger_has_missed(ledger, &workload) == missed || (open && !missed));
        ck_assert(on_node <= PER_NODE && in_namespace <= PER_NAMESPACE);
        unsettled += !move->settled_ms;
    }
    ck_assert_int_eq(ledger_evictions(ledger, NULL, NULL), (int64_t)sheet->started.count);
    ck_assert_int_eq(ledger_unsettled(ledger, NULL, NULL), unsettled);
    ck_assert(sheet->started.count <= TOTAL && unsettled <= 6);
}

static void meddle(struct stage *stage, struct planner *planner)
{
    struct tally_sheet *sheet = stage->context;
    recount(sheet, &planner->ledger);
    if (!sheet->changes_left || stage_roll(&stage->dice, 4))
        return;
    sheet->changes_left--;
    random_change(stage);
}

static void check_no_mark_is_left(const struct store *store)
{
    struct objects nodes = store_list(store, KIND_NODE), pods = store_list(store, KIND_POD);
    EACH (node, nodes)
        EACH (taint, ((const struct node *)*node)->taints)
            ck_assert(!taint_steers_for(taint, NULL));
    EACH (pod, pods)
        ck_assert(!labels_get(((const struct meta *)*pod)->labels, LABEL_RELEASED) &&
                  !pod_awaits_nomination(*pod));
}

/* Adds each move's outcome to `outcomes`. */
static void run_troubled_cycle(uint64_t seed, size_t *outcomes)
{
    static const char *const steerings[] = {"false", "true", "nomination"};
    uint64_t dice = seed;
    struct buffer cluster = {0}, settings = {0};
    random_cluster(&dice, &cluster);
    buffer_printf(&settings,
                  "respread: {curePodAffinity: true, maxInFlight: 6, surge: %s, steering: %s}\n"
                  "maxNoOfPodsToEvictPerNode: %d\nmaxNoOfPodsToEvictPerNamespace: "
                  "%d\nmaxNoOfPodsToEvictTotal: %d",
                  PICK(&dice, "never", "whenNeeded", "always"),
                  steerings[seed % COUNT_OF(steerings)], PER_NODE, PER_NAMESPACE, TOTAL);
    struct stage stage = stage_new(cluster.bytes, "{" PLACEMENT_PLUGINS "}", settings.bytes);
    struct tally_sheet sheet = {.changes_left = 8};
    stage.dice = dice;
    stage.refuses_one_in = stage.late_one_in = 5;
    stage.never_ready = PICK(&dice, "w0", "none");
    stage.crashing = PICK(&dice, "w1", "none");
    stage.crash_after_ms = 5 * SECOND_MS;
    stage.never_replaced = PICK(&dice, "w2", "none", "none");
    stage.on_eviction = note_start;
    stage.on_pass = meddle;
    stage.context = &sheet;

    const struct plan *plan;
    struct planner *planner = stage_cycle(&stage, &plan);
    recount(&sheet, &planner->ledger);
    check_no_mark_is_left(stage.store);
    EACH_POINTER (move, plan->moves) {
        ck_assert_msg(move->settled_ms || move->outcome == OUTCOME_REFUSED, "%s has no outcome",
                      move->pod->meta.name);
        outcomes[move->outcome]++;
    }
    planner_free(planner);
    stage_free(&stage);
    free(sheet.started.items);
    buffer_free(&cluster);
    buffer_free(&settings);
}

START_TEST(the_ledger_survives_refusals_misses_and_changes)
{
    size_t outcomes[OUTCOME_COUNT] = {0};
    run_troubled_cycle((uint64_t)_i + 1, outcomes);
}

START_TEST(the_troubled_cycles_meet_every_kind_of_trouble)
{
    static const enum outcome wanted[] = {OUTCOME_LANDED, OUTCOME_REFUSED,     OUTCOME_SUPERSEDED,
                                          OUTCOME_UNDONE, OUTCOME_NOT_CREATED, OUTCOME_NOT_READY,
                                          OUTCOME_CRASHED};
    size_t outcomes[OUTCOME_COUNT] = {0};
    for (uint64_t seed = 1; seed <= USUAL_SEEDS / 3; seed++)
        run_troubled_cycle(seed, outcomes);
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        ck_assert_msg(outcomes[wanted[i]], "no move is %s", outcome_name(wanted[i]));
}

/* Or the first test would pass for a planner that never moves anything. */
START_TEST(the_random_clusters_exercise_every_placement_strategy)
{
    size_t moves[STRATEGY_COUNT] = {0};
    for (uint64_t seed = 1; seed <= USUAL_SEEDS; seed++) {
        uint64_t dice = seed;
        struct buffer cluster = {0};
        random_cluster(&dice, &cluster);
        struct stage stage =
            stage_new(cluster.bytes, "{" PLACEMENT_PLUGINS "}",
                      "respread: {curePodAffinity: true, curePreferredPodAffinity: true}");
        struct scheduler_profile packing;
        struct scheduler_config config;
        pack_now_and_then(&stage, seed, &packing, &config);
        const struct plan *plan;
        struct planner *planner = stage_dry_run(&stage, &plan);
        EACH_POINTER (move, plan->moves)
            moves[move->violation->strategy]++;
        planner_free(planner);
        stage_free(&stage);
        buffer_free(&cluster);
    }
    for (enum strategy_id id = 0; id < STRATEGY_COUNT; id++)
        ck_assert_msg(moves[id] || (id >= STRATEGY_TOO_MANY_RESTARTS && id <= STRATEGY_FAILED_PODS),
                      "%s never moves", strategy_name(id));
}

void add_tests(TCase *tests)
{
    int seeds = random_seeds(USUAL_SEEDS);
    tcase_add_loop_test(tests, cycles_reach_an_empty_plan_and_break_nothing, 0, seeds);
    tcase_add_loop_test(tests, the_ledger_survives_refusals_misses_and_changes, 0, seeds);
    tcase_add_test(tests, the_troubled_cycles_meet_every_kind_of_trouble);
    tcase_add_test(tests, the_random_clusters_exercise_every_placement_strategy);
}
