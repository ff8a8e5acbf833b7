/* The cache of results by node changes nothing but the time that a plan takes. Set PROPERTY_SEEDS
 * for more than the usual number. */
#include "support/harness.h"
#include "support/random_cluster.h"

#include <limits.h>
#include <stdlib.h>

#include "../../src/plan/goals.h"
#include "../../src/plan/run/planner.h"
#include "../../src/plan/search/leaders.h"

enum {
    USUAL_SEEDS = 60
};

/* Workloads that all spread over one label, and of which some have rules of their own too. */
static void write_sharing_workloads(uint64_t *dice, int nodes, struct buffer *out)
{
    const char *when = PICK(dice, "DoNotSchedule", "ScheduleAnyway"),
               *key = PICK(dice, ZONE, ZONE, HOST);
    for (int app = 0, apps = 8 + stage_roll(dice, 12); app < apps; app++) {
        int reach = stage_roll(dice, 3) ? nodes * 2 / 3 : nodes, replicas = 1 + stage_roll(dice, 6);
        buffer_printf(out, "deployment s%d labels=tier=all cpu=%dm priority=%d %s on=", app,
                      100 + 100 * stage_roll(dice, 3), stage_roll(dice, 2),
                      stage_roll(dice, 5) ? "" : "annotations=" ANNOTATION_DO_NOT_DISRUPT "=true");
        for (int i = 0; i < replicas; i++) {
            int node = stage_roll(dice, reach);
            buffer_printf(out, "%s%c%d", i ? "," : "", 'a' + node * 3 / nodes, node);
        }
        buffer_printf(out,
                      " | topologySpreadConstraints: [{maxSkew: 1, topologyKey: %s, "
                      "whenUnsatisfiable: %s, labelSelector: {matchLabels: {tier: all}}}, ",
                      key, when);
        if (!stage_roll(dice, 4))
            buffer_printf(out, SOFT("pool", "s%d", ""), app);
        buffer_add_text(out, "]");
        if (!stage_roll(dice, 4))
            buffer_printf(out, ", " RATHER_APART(WEIGHED(50, TERM("%s", "s%d", ""))),
                          PICK(dice, ZONE, HOST), stage_roll(dice, apps));
        buffer_add_text(out, "\n");
    }
}

/* Now and then a node is not Ready, and a workload is short of a pod. */
static struct stage random_stage(uint64_t seed)
{
    uint64_t dice = seed;
    struct buffer cluster = {0}, settings = {0};
    int nodes = 6 + stage_roll(&dice, 12);
    for (int node = 0; node < nodes; node++)
        buffer_printf(&cluster, "node %c%d cpu=%s labels=pool=%s %s\n", 'a' + node * 3 / nodes,
                      node, PICK(&dice, "4", "8"), PICK(&dice, "fast", "plain"),
                      node == 1 && seed % 3 == 0 ? "unready" : "");
    write_sharing_workloads(&dice, nodes, &cluster);
    for (int app = 0; app < 4; app++)
        random_workload(&dice, app, 4, nodes, &cluster);
    buffer_printf(&settings, "respread: {curePreferredPodAffinity: true, surge: %s, steering: %s}",
                  PICK(&dice, "never", "whenNeeded"), PICK(&dice, "false", "true", "nomination"));
    struct stage stage = stage_new(cluster.bytes, "{" PLACEMENT_PLUGINS "}", settings.bytes);
    stage.dice = dice;
    if (seed % 2)
        random_change(&stage);
    buffer_free(&cluster);
    buffer_free(&settings);
    return stage;
}

static const char *plan_in_words(uint64_t seed, bool live, bool uncached, struct arena *arena)
{
    struct stage stage = random_stage(seed);
    stage.uncached = uncached;
    const struct plan *plan;
    struct planner *planner = live ? stage_cycle(&stage, &plan) : stage_dry_run(&stage, &plan);
    const char *summary = stage_summary(plan, arena);
    planner_free(planner);
    stage_free(&stage);
    return summary;
}

START_TEST(a_cached_plan_equals_an_uncached_one)
{
    struct arena arena = {0};
    uint64_t seed = (uint64_t)_i + 1;
    bool live = _i % 5 == 0;
    ck_assert_msg(
        text_eq(plan_in_words(seed, live, false, &arena), plan_in_words(seed, live, true, &arena)),
        "the plans differ");
    arena_free(&arena);
}

/* Returns how many pods the leaders stand for beside themselves. */
static size_t check_leaders(const struct view *view, const struct goal *goal)
{
    struct candidates all = {0}, leaders = {0};
    size_t real = 0, behind = 0;
    candidates_list(view, goal, &all);
    EACH (candidate, all)
        if (!candidate->pod->simulated && candidate->pod->marker != UINT_MAX)
            all.items[real++] = *candidate;
    all.count = real;
    candidates_sort(&all);

    leaders_list(view, goal, UINT_MAX, &leaders);
    EACH (leader, leaders) {
        const struct candidate *best = all.items;
        while (best->pod->node != leader->pod->node)
            best++;
        ck_assert_ptr_eq(leader->pod, best->pod);
        ck_assert_mem_eq(&leader->relief, &best->relief, sizeof best->relief);
        ck_assert_int_eq(leader->disruption, best->disruption);
        behind += (size_t)leader->room.pods - 1;
    }
    ck_assert_uint_eq(leaders.count + behind, all.count);
    ck_assert(!all.count || leaders.items->pod == all.items->pod);

    struct candidates first = leaders_expand(view, goal, UINT_MAX, &leaders, 3);
    ck_assert_uint_ge(first.count, MIN(3, all.count));
    for (size_t i = 0; i < first.count; i++)
        ck_assert_ptr_eq(first.items[i].pod, all.items[i].pod);
    free(first.items);
    free(leaders.items);
    free(all.items);
    return behind;
}

/* Moves a pod anywhere, takes it away, has it stop being Ready, or marks it as tried. */
static void disturb(struct stage *stage, struct sched *sched)
{
    const struct pod_infos *pods = sched_pods(sched);
    struct pod_info *pod = pods->items[stage_roll(&stage->dice, (int)pods->count)];
    int what = stage_roll(&stage->dice, 6);
    if (what == 0)
        sched_set(sched, pod, NO_NODE, PRESENCE_ABSENT);
    else if (what == 1 && pod->presence == PRESENCE_LIVE)
        sched_set_ready(sched, pod, !pod->ready);
    else if (what == 2)
        sched_mark(sched, pod, UINT_MAX);
    else
        sched_set(sched, pod, stage_roll(&stage->dice, sched_node_count(sched)), PRESENCE_LIVE);
}

static void check_as_pods_move(struct stage *stage, struct planner *planner)
{
    struct view *view = &planner->view;
    stage->on_pass = NULL;
    planner_refresh(planner, stage->now_ms);
    goals_find(view);
    size_t checkpoint = sched_checkpoint(view->sched);
    for (int change = 0; change < 25; change++) {
        EACH_POINTER (goal, view->goals)
            if (goal->spread)
                *(size_t *)stage->context += check_leaders(view, goal);
        disturb(stage, view->sched);
    }
    sched_undo(view->sched, checkpoint);
}

START_TEST(the_kept_leaders_are_the_best_of_the_whole_list)
{
    size_t behind = 0;
    for (int seed = 1; seed <= random_seeds(USUAL_SEEDS); seed++) {
        struct stage stage = random_stage((uint64_t)seed);
        const struct plan *plan;
        stage.on_pass = check_as_pods_move;
        stage.context = &behind;
        planner_free(stage_cycle(&stage, &plan));
        stage_free(&stage);
    }
    ck_assert_uint_gt(behind, 1000);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_cached_plan_equals_an_uncached_one, 0, random_seeds(USUAL_SEEDS));
    tcase_add_test(tests, the_kept_leaders_are_the_best_of_the_whole_list);
}
