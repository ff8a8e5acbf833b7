/* Commands of several moves on random clusters. Set PROPERTY_SEEDS for more than the usual number.
 */
#include "support/harness.h"
#include "support/random_cluster.h"

#include <stdlib.h>

#include "respread/clock.h"
#include "respread/map.h"

enum {
    USUAL_SEEDS = 150,
    MOST_NODES = 6,
    ZONES = 3,
    MOST_MOVES_ASIDE = 4,
    MOST_CYCLES = 30
};

#define BY_SPREAD "RemovePodsViolatingTopologySpreadConstraint: {}"

/* One workload under hard zone and host constraints, each with a maxSkew of 1, modelled without the
 * scheduling core. */
struct position {
    int nodes;
    int zone_of[MOST_NODES];
    int pods[MOST_NODES];
    int unmoved[MOST_NODES];
    int spare; /* moves that need not gain */
};

static int least(const int *counts, int domains)
{
    int minimum = counts[0];
    for (int i = 1; i < domains; i++)
        minimum = MIN(minimum, counts[i]);
    return minimum;
}

static int excess(const int *counts, int domains)
{
    int total = 0;
    for (int i = 0; i < domains; i++) {
        int over = MAX(0, counts[i] - least(counts, domains) - 1);
        total += over * over;
    }
    return total;
}

static void count_zones(const struct position *position, int *zones)
{
    for (int node = 0; node < position->nodes; node++)
        zones[position->zone_of[node]] += position->pods[node];
}

static int total_of(const struct position *position)
{
    int zones[ZONES] = {0};
    count_zones(position, zones);
    return excess(zones, ZONES) + excess(position->pods, position->nodes);
}

static bool is_feasible(const struct position *position, int node)
{
    int zones[ZONES] = {0};
    count_zones(position, zones);
    return zones[position->zone_of[node]] == least(zones, ZONES) &&
           position->pods[node] == least(position->pods, position->nodes);
}

/* By trying every order. With steering any feasible node can be chosen; without, all must do. */
static bool is_curable(struct position position, bool steering, struct map *known)
{
    int total = total_of(&position);
    int64_t *answer = map_counter(known, &position, sizeof position);
    for (int from = 0; total && !*answer && from < position.nodes; from++) {
        struct position without = position;
        int open = 0, good = 0;
        without.pods[from]--;
        without.unmoved[from]--;
        for (int to = 0; position.unmoved[from] && to < position.nodes; to++) {
            if (!is_feasible(&without, to))
                continue;
            struct position next = without;
            next.pods[to]++;
            next.spare -= total_of(&next) == total;
            open++;
            good += to != from && total_of(&next) <= total && next.spare >= 0 &&
                    is_curable(next, steering, known);
        }
        *answer = good && (steering || good == open);
    }
    *answer = *answer ? *answer : -1;
    return !total || *answer > 0;
}

static struct position random_position(uint64_t *dice)
{
    struct position position = {.nodes = ZONES + stage_roll(dice, MOST_NODES - ZONES + 1),
                                .spare = MOST_MOVES_ASIDE};
    int hosts[3];
    for (int node = 0; node < position.nodes; node++)
        position.zone_of[node] = node < ZONES ? node : stage_roll(dice, ZONES);
    for (size_t i = 0; i < COUNT_OF(hosts); i++)
        hosts[i] = stage_roll(dice, position.nodes);
    for (int replicas = 3 + stage_roll(dice, 8); replicas > 0; replicas--)
        position.pods[hosts[stage_roll(dice, COUNT_OF(hosts))]]++;
    memcpy(position.unmoved, position.pods, sizeof position.pods);
    return position;
}

static void write_position(const struct position *position, struct buffer *out)
{
    const char *separator = "deployment web cpu=100m on=";
    for (int node = 0; node < position->nodes; node++)
        buffer_printf(out, "node %c%d\n", 'a' + position->zone_of[node], node);
    for (int node = 0; node < position->nodes; node++)
        for (int pod = 0; pod < position->pods[node]; pod++, separator = ",")
            buffer_printf(out, "%s%c%d", separator, 'a' + position->zone_of[node], node);
    buffer_add_text(out, " | " SPREAD(HARD(ZONE, "web", "") ", " HARD(HOST, "web", "")));
}

/* Plays the plan's moves on the model. */
static int total_after(struct position position, const struct plan *plan)
{
    EACH_POINTER (move, plan->moves) {
        int before = total_of(&position), to = move->landed_on[1] - '0';
        position.pods[move->from[1] - '0']--;
        ck_assert(is_feasible(&position, to));
        position.pods[to]++;
        ck_assert_int_le(total_of(&position), before);
    }
    return total_of(&position);
}

static int total_after_cycle(struct position position, const char *settings, uint64_t dice)
{
    struct buffer cluster = {0};
    write_position(&position, &cluster);
    struct stage stage = stage_new(cluster.bytes, "{" BY_SPREAD "}", settings);
    const struct plan *plan;
    stage.dice = dice;
    struct planner *planner = stage_cycle(&stage, &plan);
    int total = total_after(position, plan);
    ck_assert_msg(!plan->moves.count || total < total_of(&position), "%s", cluster.bytes);
    planner_free(planner);
    stage_free(&stage);
    buffer_free(&cluster);
    return total;
}

static void check_cure(struct position position, uint64_t dice)
{
    static const char *const settings[] = {"respread: {makeRoomFor: [Cures]}",
                                           "respread: {makeRoomFor: [Cures], steering: true}"};
    for (int steering = 0; steering < 2; steering++) {
        struct arena arena = {0};
        bool curable = is_curable(position, steering, &(struct map){.arena = &arena});
        int total = total_after_cycle(position, settings[steering], dice);
        ck_assert_msg(!curable || !total, "%d is left under %s", total, settings[steering]);
        arena_free(&arena);
    }
}

START_TEST(what_some_order_cures_is_cured)
{
    uint64_t dice = (uint64_t)_i + 1;
    struct position position = random_position(&dice);
    check_cure(position, dice);
}

/* a1=3 and b1=3, with b2 and c1 empty. */
START_TEST(also_where_the_greedy_order_stalls)
{
    const struct position position = {4, {0, 1, 2, 1}, {3, 3}, {3, 3}, MOST_MOVES_ASIDE};
    struct arena arena = {0};
    ck_assert(is_curable(position, false, &(struct map){.arena = &arena}));
    ck_assert_int_gt(total_after_cycle(position, NULL, 1), 0);
    check_cure(position, 1);
    arena_free(&arena);
}

/* Nodes that are nearly full, with some drift, and a Pending pod that fits none. */
static void write_crowd(uint64_t *dice, struct buffer *out)
{
    int nodes = 3 + stage_roll(dice, 5), free[8], apps = 6 + stage_roll(dice, 10);
    for (int node = 0; node < nodes; node++) {
        free[node] = 10 * (4 + 2 * stage_roll(dice, 3));
        buffer_printf(out, "node %c%d cpu=%d\n", 'a' + node % ZONES, node, free[node] / 10);
    }
    for (int app = 0; app < apps; app++) {
        int size = 3 + stage_roll(dice, 14), placed = 0;
        for (int tries = 1 + stage_roll(dice, 4); tries > 0; tries--) {
            int node = stage_roll(dice, nodes);
            if (free[node] < size)
                continue;
            free[node] -= size;
            if (!placed++)
                buffer_printf(out, "%s w%d cpu=%d00m priority=%d on=",
                              stage_roll(dice, 4) ? "deployment" : "statefulset", app, size,
                              stage_roll(dice, 5) ? 0 : 10);
            buffer_printf(out, "%s%c%d", placed > 1 ? "," : "", 'a' + node % ZONES, node);
        }
        if (placed && !stage_roll(dice, 2))
            buffer_printf(out, " | preemptionPolicy: Never, " SPREAD(HARD(ZONE, "w%d", "")), app);
        buffer_add_text(out, "\n");
    }
    int most_free = 0;
    for (int node = 0; node < nodes; node++)
        most_free = MAX(most_free, free[node]);
    buffer_printf(out, "deployment big on=- cpu=%d00m priority=%d | preemptionPolicy: Never\n",
                  most_free + 1 + stage_roll(dice, 20), 10 * stage_roll(dice, 2));
}

static void check_priority(struct stage *stage, const struct move *move)
{
    if (!move->makes_room_for)
        return;
    const struct pod *served =
        store_find(stage->store, KIND_POD, "default", strchr(move->makes_room_for, '/') + 1);
    ck_assert_int_le(pod_priority(move->pod->spec), pod_priority(served->spec));
}

static int skew_of(const struct violation *violation, bool after)
{
    int most = 0, fewest = INT32_MAX;
    EACH (domain, violation->domains) {
        most = MAX(most, after ? domain->after : domain->before);
        fewest = MIN(fewest, after ? domain->after : domain->before);
    }
    return most - fewest;
}

/* Returns how many of its moves made room. */
static size_t check_cycle(const struct plan *plan)
{
    size_t aside = 0;
    EACH_POINTER (move, plan->moves) {
        ck_assert_msg(move->outcome == OUTCOME_LANDED, "%s: %s", move->pod->meta.name, move->note);
        int for_the_same = 0;
        EACH_POINTER (other, plan->moves)
            for_the_same += move->makes_room_for && other->makes_room_for &&
                            text_eq(other->makes_room_for, move->makes_room_for);
        ck_assert_int_le(for_the_same, MOST_MOVES_ASIDE);
        aside += for_the_same > 0;
        const struct violation *violation = move->violation;
        ck_assert_msg(violation->cured || violation->strategy != STRATEGY_PENDING_PODS,
                      "%s moved in vain, for %s", move->pod->meta.name, violation->workload);
    }
    /* A violation that a move had caused would be listed, and be no better in the end. */
    EACH_POINTER (violation, plan->violations)
        ck_assert(!violation->topology_key ||
                  skew_of(violation, true) <= skew_of(violation, false));
    return aside;
}

static size_t count_spread_violations(const struct plan *plan)
{
    size_t count = 0;
    EACH_POINTER (violation, plan->violations)
        count += violation->strategy == STRATEGY_TOPOLOGY_SPREAD;
    return count;
}

/* Runs cycles until one moves nothing, and returns how many moves made room. */
static size_t settle_crowd(uint64_t seed)
{
    static const char *const settings[] = {
        "respread: {makeRoomFor: [PendingPods, Cures]}",
        "respread: {makeRoomFor: [PendingPods, Cures], steering: true}",
        "respread: {makeRoomFor: [PendingPods, Cures], steering: true, surge: always}",
        "respread: {makeRoomFor: [PendingPods, Cures], steering: nomination}",
        "respread: {makeRoomFor: [PendingPods, Cures], steering: nomination, surge: always}"};
    uint64_t dice = seed;
    struct buffer cluster = {0};
    write_crowd(&dice, &cluster);
    struct stage stage =
        stage_new(cluster.bytes, "{" BY_SPREAD ", HighNodeUtilization: {thresholds: {cpu: 60}}}",
                  settings[seed % COUNT_OF(settings)]);
    stage.dice = dice;
    stage.on_eviction = check_priority;
    size_t aside = 0, moves = 1, broken = SIZE_MAX;
    for (int cycle = 0; moves; cycle++) {
        ck_assert_msg(cycle < MOST_CYCLES, "no fixed point");
        const struct plan *plan;
        stage.now_ms += HOUR_MS;
        struct planner *planner = stage_cycle(&stage, &plan);
        aside += check_cycle(plan);
        ck_assert_uint_le(count_spread_violations(plan), broken);
        broken = count_spread_violations(plan);
        moves = plan->moves.count;
        planner_free(planner);
    }
    stage_free(&stage);
    buffer_free(&cluster);
    return aside;
}

START_TEST(commands_are_finished_and_come_to_an_end)
{
    settle_crowd((uint64_t)_i + 1);
}

/* In this one, a pod leaves the node that a StatefulSet's replacement is still on its way to. */
START_TEST(no_move_lets_a_pending_pod_take_the_room_of_another)
{
    settle_crowd(804);
}

/* Or the tests above would pass for a planner that never makes room. */
START_TEST(the_crowded_clusters_need_room_made)
{
    size_t aside = 0;
    for (uint64_t seed = 1; seed <= 30; seed++)
        aside += settle_crowd(seed);
    ck_assert_uint_ge(aside, 10);
}

void add_tests(TCase *tests)
{
    int seeds = random_seeds(USUAL_SEEDS);
    tcase_add_loop_test(tests, what_some_order_cures_is_cured, 0, seeds);
    tcase_add_test(tests, also_where_the_greedy_order_stalls);
    tcase_add_loop_test(tests, commands_are_finished_and_come_to_an_end, 0, seeds);
    tcase_add_test(tests, no_move_lets_a_pending_pod_take_the_room_of_another);
    tcase_add_test(tests, the_crowded_clusters_need_room_made);
}
