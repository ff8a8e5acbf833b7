/* A search changes nothing. On random clusters, with moves in flight, each goal's search is run
 * twice and must leave the view, the ledger and its candidates as they were, and answer the same.
 * Set PROPERTY_SEEDS for more than the usual number. */
#include "support/harness.h"
#include "support/random_cluster.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "../../src/plan/goals.h"
#include "../../src/plan/run/planner.h"
#include "../../src/plan/search/table.h"

enum {
    USUAL_SEEDS = 60,
    MOST_PASSES_CHECKED = 12
};

struct tally_of_searches {
    int passes;
    size_t found[AIM_FOLLOW + 1]; /* commands, by aim */
    size_t longest;
};

/* Where the scheduler would put a pod next shows its sampling position too. */
static void describe_view(const struct view *view, struct buffer *out)
{
    const struct resource *cpu = sched_resource(view->sched, "cpu");
    EACH_POINTER (workload, *sched_workloads(view->sched)) {
        EACH_POINTER (pod, workload->pods)
            if (!pod->simulated || pod->presence != PRESENCE_ABSENT)
                buffer_printf(out, " %" PRId64 ",%d,%d,%d,%u", workload->ready, pod->node,
                              pod->presence, pod->ready, pod->marker);
    }
    for (int node = 0; node < view->nodes->count; node++)
        buffer_printf(out, " %" PRId64 "/%" PRId64, cpu->requested[node], cpu->live[node]);
    if (!sched_pods(view->sched)->count)
        return;
    size_t checkpoint = sched_checkpoint(view->sched);
    buffer_printf(
        out, " next %d",
        sched_pick(view->sched, sched_replacement(view->sched, sched_pods(view->sched)->items[0])));
    sched_undo(view->sched, checkpoint);
}

static void describe_state(const struct request *request, struct buffer *out)
{
    const struct ledger *ledger = request->ledger;
    describe_view(request->view, out);
    buffer_printf(out, " ledger %" PRIx64 " %" PRId64, map_hash(ledger, sizeof *ledger),
                  ledger_evictions(ledger, NULL, NULL));
    EACH_POINTER (attempt, ledger->in_flight)
        buffer_printf(out, " %" PRIx64, map_hash(attempt, sizeof *attempt));
    EACH (candidate, *request->candidates)
        buffer_printf(out, " %s", candidate->pod->pod->meta.name);
}

static void search_and_describe(const struct request *request, struct tally_of_searches *tally,
                                struct buffer *out)
{
    struct answer answer = search_run(request);
    buffer_printf(out, "%d", answer.result);
    EACH (attempt, answer.attempts)
        buffer_printf(out, " %s>%d~%d", attempt->pod->meta.name, attempt->prediction.node,
                      attempt->prediction.steered_count);
    EACH (held, answer.held)
        buffer_printf(out, " %s:%d", held->pod->pod->meta.name, held->hold.cause);
    tally->found[request->goal->aim] += answer.result == SEARCH_FOUND;
    tally->longest = MAX(tally->longest, answer.attempts.count);
    answer_free(&answer);
}

static void check_search(const struct request *request, struct tally_of_searches *tally)
{
    struct buffer before = {0}, after = {0}, first = {0}, second = {0};
    describe_state(request, &before);
    search_and_describe(request, tally, &first);
    describe_state(request, &after);
    search_and_describe(request, tally, &second);
    ck_assert_msg(text_eq(before.bytes, after.bytes), "the search for %s left a change",
                  request->goal->title);
    ck_assert_str_eq(first.bytes, second.bytes);
    buffer_free(&before);
    buffer_free(&after);
    buffer_free(&first);
    buffer_free(&second);
}

static void check_every_search(struct stage *stage, struct planner *planner)
{
    struct tally_of_searches *tally = stage->context;
    struct view *view = &planner->view;
    struct candidates candidates = {0};
    if (tally->passes++ >= MOST_PASSES_CHECKED)
        return;
    planner_refresh(planner, stage->now_ms);
    goals_find(view);
    sched_limit_search(view->sched, 1, 1); /* so that even a small cluster is sampled */
    EACH_POINTER (goal, view->goals) {
        leaders_list(view, goal, UINT_MAX, &candidates);
        struct request request = {
            view,
            &planner->ledger,
            goal,
            {USUAL_WORK / 20, USUAL_WORK / 20, USUAL_WORK / 20, .explains = tally->passes % 2},
            .candidates = &candidates,
            .tried = UINT_MAX};
        if (candidates.count)
            check_search(&request, tally);
    }
    sched_limit_search(view->sched, 0, 0);
    free(candidates.items);
}

static void run_checked_cycle(uint64_t seed, struct tally_of_searches *tally)
{
    uint64_t dice = seed;
    struct buffer cluster = {0}, settings = {0};
    random_cluster(&dice, &cluster);
    buffer_add_text(&cluster, "\ndeployment waiting on=- cpu=3\n");
    buffer_printf(&settings, "respread: {steering: true, surge: %s, makeRoomFor: %s}",
                  PICK(&dice, "never", "whenNeeded", "always"),
                  PICK(&dice, "[PendingPods]", "[Cures, PendingPods]"));
    struct stage stage = stage_new(cluster.bytes, "{" PLACEMENT_PLUGINS "}", settings.bytes);
    const struct plan *plan;
    stage.dice = dice;
    stage.on_pass = check_every_search;
    stage.context = tally;
    tally->passes = 0;
    planner_free(stage_cycle(&stage, &plan));
    stage_free(&stage);
    buffer_free(&cluster);
    buffer_free(&settings);
}

static bool has_covered_every_aim(const struct tally_of_searches *tally)
{
    for (enum aim aim = AIM_MOVE_ONE; aim <= AIM_PLACE_POD; aim++)
        if (!tally->found[aim])
            return false;
    return tally->longest > 1;
}

/* A build that runs fewer seeds goes on until each kind of search has found a command. */
START_TEST(a_search_leaves_everything_as_it_was)
{
    struct tally_of_searches tally = {0};
    for (int seed = 1; seed <= random_seeds(USUAL_SEEDS) ||
                       (seed <= USUAL_SEEDS && !has_covered_every_aim(&tally));
         seed++)
        run_checked_cycle((uint64_t)seed, &tally);
    ck_assert(has_covered_every_aim(&tally));
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_search_leaves_everything_as_it_was);
}
