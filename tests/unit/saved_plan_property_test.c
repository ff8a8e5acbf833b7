/* Plans of random clusters, saved as JSON, read back and carried out; and drains of them. Set
 * PROPERTY_SEEDS for more than the usual number. */
#include "support/harness.h"
#include "support/random_cluster.h"

#include <stdlib.h>

#include "respread/report.h"
#include "respread/saved_plan.h"

enum {
    USUAL_SEEDS = 60
};

/* So many that a move cannot list them. */
static bool has_many_nodes(int seed)
{
    return seed % 3 == 0;
}

static struct stage random_stage(int seed)
{
    uint64_t dice = (uint64_t)seed + 1;
    struct buffer cluster = {0}, settings = {0};
    random_cluster(&dice, &cluster);
    for (int node = 0; has_many_nodes(seed) && node < 14; node++)
        buffer_printf(&cluster, "node c%d cpu=8\n", 20 + node);
    buffer_printf(&settings, "respread: {curePodAffinity: true, surge: %s, steering: %s, %s}",
                  PICK(&dice, "never", "whenNeeded", "always"),
                  PICK(&dice, "false", "true", "nomination"),
                  PICK(&dice, "makeRoomFor: [Cures, PendingPods]", "maxInFlight: 3"));
    struct stage stage = stage_new(cluster.bytes, "{" PLACEMENT_PLUGINS "}", settings.bytes);
    stage.dice = dice;
    buffer_free(&cluster);
    buffer_free(&settings);
    return stage;
}

static struct saved_plan save_and_read(const struct stage *stage, const struct plan *plan)
{
    char *bytes;
    size_t length;
    struct error error;
    struct saved_plan saved = {0};
    FILE *out = open_memstream(&bytes, &length);
    const struct plan_report report = {
        {.store = stage->store}, plan, stage->policies, .dry_run = true};
    ck_assert(report_plan(&report, REPORT_JSON, out, &error) && fclose(out) == 0);
    ck_assert_msg(saved_plan_parse(&saved, "plan", bytes, length, &error), "%s", error.text);
    free(bytes);
    return saved;
}

/* Commands are numbered as they begin, and none of these is left out. */
static void check_step(const struct saved_plan *saved, const struct move *move, size_t *taken)
{
    const struct command *command = &saved->orders.items[move->command - 1].command;
    ck_assert_uint_lt(taken[move->command - 1], command->steps.count);
    const struct step *read = &command->steps.items[taken[move->command - 1]++],
                      *made = &move->step;
    ck_assert(text_eq(read->namespace, made->namespace) && text_eq(read->name, made->name) &&
              text_eq(read->uid, made->uid) && text_eq(read->expected_node, made->expected_node));
    ck_assert(read->method == made->method && read->goes_dark == made->goes_dark &&
              read->aside == made->aside && read->for_autoscaler == made->for_autoscaler &&
              read->consents == made->consents);
    ck_assert_uint_eq(node_set_count(read->may_land), node_set_count(made->may_land));
    for (int i = 0; made->may_land.members && i < made->may_land.names->count; i++) {
        const char *node = made->may_land.names->of[i];
        ck_assert(node_set_has(read->may_land, node) == node_set_has(made->may_land, node));
    }
    const struct purpose *purpose = &command->purpose;
    ck_assert(purpose->strategy == move->violation->strategy &&
              purpose->is_pressing == move->is_pressing &&
              text_eq(purpose->namespace, move->violation->namespace) &&
              text_eq(purpose->workload, move->violation->workload) &&
              text_eq(purpose->rule, move->violation->rule));
}

static void check_commands(struct saved_plan *saved, const struct plan *plan)
{
    size_t *taken = ARENA_ARRAY(&saved->arena, size_t, saved->orders.count), steps = 0;
    EACH_POINTER (move, plan->moves)
        check_step(saved, move, taken);
    EACH (order, saved->orders)
        steps += order->command.steps.count;
    ck_assert_uint_eq(steps, plan->moves.count);
}

static const struct move *move_of(const struct plan *plan, const char *uid)
{
    EACH_POINTER (move, plan->moves)
        if (text_eq(move->step.uid, uid))
            return move;
    return NULL;
}

START_TEST(a_plan_survives_json_and_moves_its_pods_to_its_nodes)
{
    struct stage stage = random_stage(_i);
    const struct plan *plan, *made;
    struct planner *planner = stage_dry_run(&stage, &plan);
    struct saved_plan saved = save_and_read(&stage, plan);
    struct policy_set *own = stage.policies;
    check_commands(&saved, plan);
    ck_assert_int_eq(saved.policies->cluster.max_in_flight, own->cluster.max_in_flight);
    if (own->cluster.steering == STEERING_NOMINATION)
        saved.policies->cluster.steering = STEERING_NOMINATION;
    stage.policies = saved.policies;
    stage.orders = (struct orders){saved.orders.items, saved.orders.count};
    struct planner *applier = stage_cycle(&stage, &made);

    /* Taints cannot undo the scheduler's choice among many like nodes, which may spoil a step. */
    bool may_skip = has_many_nodes(_i) && own->cluster.steering != STEERING_NOMINATION;
    EACH (held, made->held)
        ck_assert_msg(may_skip, "%s is held: %s", held->pods.items[0], held->message);
    ck_assert_uint_eq(made->moves.count + plan_blocked_count(made), plan->moves.count);
    EACH_POINTER (move, made->moves) {
        const struct move *planned = move_of(plan, move->step.uid);
        ck_assert_msg(planned && move->outcome == OUTCOME_LANDED, "%s: %s", move->step.name,
                      move->note);
        ck_assert_msg(node_set_has(planned->step.may_land, move->landed_on), "%s went to %s",
                      move->step.name, move->landed_on);
    }
    stage.policies = own;
    planner_free(applier);
    planner_free(planner);
    saved_plan_free(&saved);
    stage_free(&stage);
}

static void check_stays_up(struct stage *stage, const struct move *move)
{
    const char *app = labels_get(move->pod->meta.labels, "app");
    ck_assert_msg(move->step.method == METHOD_SURGE || move->replicas == 1 ||
                      move->replicas - stage_ready(stage, app) < MAX(1, move->replicas / 4),
                  "%s leaves too few Ready", move->step.name);
}

static void check_drain(int seed)
{
    struct stage stage = random_stage(seed);
    const char *node = ((const struct meta *)store_list(stage.store, KIND_NODE).items[0])->name;
    const struct order order = {ORDER_DRAIN, CONSENT_END - 1, .nodes = {&node, 1}};
    policy_set_free(stage.policies);
    stage.policies = policy_set_for_orders();
    stage.orders = (struct orders){&order, 1};
    stage.on_eviction = check_stays_up;
    store_assume_cordon(stage.store, node);
    const struct plan *plan;
    struct planner *planner = stage_dry_run(&stage, &plan);
    bool begins = plan_is_carried_out(plan, true);
    EACH (held, plan->held)
        ck_assert_msg(held->reason != HOLD_CYCLE_ENDED, "%s is held without cause", held->workload);
    planner_free(planner);
    if (begins) {
        planner = stage_cycle(&stage, &plan);
        EACH (held, plan->held)
            ck_abort_msg("%s is held: %s", held->pods.items[0], held->message);
        ck_assert(plan_is_carried_out(plan, false));
        struct objects pods = store_list(stage.store, KIND_POD);
        EACH (pod, pods)
            ck_assert(!text_eq(((const struct pod *)*pod)->node_name, node));
        planner_free(planner);
    }
    stage_free(&stage);
}

START_TEST(a_drain_that_its_dry_run_finishes_empties_the_node)
{
    check_drain(_i);
}

/* In these, pods that go while a harder one waits its turn could take the room that it needs. */
static const int tight_seeds[] = {567, 616, 1145, 1396, 1852, 2656, 3212};

START_TEST(also_where_room_is_tight)
{
    check_drain(tight_seeds[_i]);
}

void add_tests(TCase *tests)
{
    int seeds = random_seeds(USUAL_SEEDS);
    tcase_add_loop_test(tests, a_plan_survives_json_and_moves_its_pods_to_its_nodes, 0, seeds);
    tcase_add_loop_test(tests, a_drain_that_its_dry_run_finishes_empties_the_node, 0, seeds);
    ADD_ROWS(tests, also_where_room_is_tight, tight_seeds);
}
