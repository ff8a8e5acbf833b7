/* Live cycles while other pods come and go. What spares work or memory is held to the plain way: a
 * planner that builds its view anew for every wave, on a store that is never collected. Set
 * PROPERTY_SEEDS for more than the usual number. */
#include "support/harness.h"
#include "support/random_cluster.h"

#include <stdlib.h>

#include "respread/borrowers.h"
#include "respread/lull.h"

enum {
    USUAL_SEEDS = 60,
    MOST_APPS = 6
};

static const char profile[] = "{RemovePodsViolatingTopologySpreadConstraint: {}, "
                              "RemovePodsViolatingNodeTaints: {}}";

/* Zone c is empty. The noise keeps to a node of its own, so it changes no prediction. */
static void write_cluster(uint64_t *dice, struct buffer *out)
{
    static const char *const nodes[] = {"a1", "a1", "a2", "b1", "b2"};
    buffer_add_text(out, "nodes a1 a2 b1 c1 c2 cpu=16; node b2 cpu=16 taints=old:NoSchedule\n"
                         "node z1 zone=- labels=pool=noise taints=noise:NoSchedule\n"
                         "deployment other/noise on=z1,z1,z1 | nodeSelector: {pool: noise}, "
                         "tolerations: [{operator: Exists}]\n");
    for (int app = 0, apps = 2 + stage_roll(dice, MOST_APPS - 1); app < apps; app++) {
        int replicas = 1 + stage_roll(dice, 12), allowed = 1 + stage_roll(dice, 2);
        buffer_printf(out, "%s team%d/w%d cpu=250m on=",
                      stage_roll(dice, 4) ? "deployment" : "statefulset", app % 2, app);
        for (int i = 0; i < replicas; i++)
            buffer_printf(out, "%s%s", i ? "," : "", nodes[stage_roll(dice, COUNT_OF(nodes))]);
        buffer_printf(out, " | " SPREAD(HARD(ZONE, "w%d", "")) "\n", app);
        if (stage_roll(dice, 2) && allowed < replicas)
            buffer_printf(out, "budget team%d/w%d allowed=%d healthy=%d desired=%d\n", app % 2, app,
                          allowed, replicas, replicas - allowed);
    }
}

static struct stage random_stage(int seed)
{
    static const char *const apps[MOST_APPS] = {"w0", "w1", "w2", "w3", "w4", "w5"};
    uint64_t dice = (uint64_t)seed + 1;
    struct buffer cluster = {0};
    write_cluster(&dice, &cluster);
    struct stage stage = stage_new(cluster.bytes, profile,
                                   seed % 2 ? "respread: {replacementTimeout: 90s, surge: always}"
                                            : "respread: {replacementTimeout: 90s}");
    const char **faults[] = {&stage.never_ready, &stage.never_scheduled, &stage.never_gone,
                             &stage.bad_image,   &stage.crashing,        &stage.refused};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        *faults[i] = stage_roll(&dice, 3) ? NULL : apps[stage_roll(&dice, MOST_APPS)];
    stage.crash_after_ms = 5 * SECOND_MS;
    stage.dice = dice;
    buffer_free(&cluster);
    return stage;
}

static void make_noise(struct stage *stage)
{
    struct objects pods = store_list_in(stage->store, KIND_POD, "other");
    EACH (pod, pods)
        if (!pod_is_ready(*pod))
            return;
    stage_delete_pod(stage, pods.items[0]);
}

static void run_cycle(struct stage *stage)
{
    const struct plan *plan;
    planner_free(stage_cycle(stage, &plan));
}

/* Keeps a lull as a live cycle does, beside a planner that makes every wave. */
struct listener {
    struct lull lull;
    bool lasts;
    int passes;
    int spared;
};

static void listen_for_lull(struct stage *stage, struct planner *planner)
{
    struct listener *listener = stage->context;
    make_noise(stage);
    planner_observe(planner, stage->now_ms);
    listener->lasts = lull_lasts(&listener->lull, planner, stage->store, stage->now_ms);
    if (!listener->lasts)
        listener->lull = lull_begin(planner, stage->store, stage->now_ms);
    else
        ck_assert_msg(planner_awaits(planner), "the cycle would end in a lull");
    listener->passes++;
    listener->spared += listener->lasts;
}

static void expect_no_lull(struct stage *stage, const struct move *move)
{
    struct listener *listener = stage->context;
    ck_assert_msg(!listener->lasts, "a lull would have put off %s", move->pod->meta.name);
    listener->lull = (struct lull){0};
}

static struct listener listen_to(struct stage stage)
{
    struct listener listener = {0};
    stage.context = &listener;
    stage.on_pass = listen_for_lull;
    stage.on_eviction = expect_no_lull;
    run_cycle(&stage);
    stage_free(&stage);
    return listener;
}

START_TEST(a_lull_leaves_out_only_waves_that_are_empty)
{
    listen_to(random_stage(_i));
}

static struct stage waiting_stage(void)
{
    struct stage stage = random_stage(0);
    cluster_add(stage.store, "deployment stuck on=b2,b2");
    stage.never_ready = "stuck";
    return stage;
}

START_TEST(a_lull_spares_most_waves_while_a_replacement_is_awaited)
{
    struct listener listener = listen_to(waiting_stage());
    ck_assert_int_gt(listener.passes, 500);
    ck_assert_int_gt(listener.spared, listener.passes * 3 / 4);
}

static void check_longest_lull(struct stage *stage, struct planner *planner)
{
    const struct listener *listener = stage->context;
    listen_for_lull(stage, planner);
    ck_assert_int_le(stage->now_ms - listener->lull.began_ms, LONGEST_LULL_MS);
}

START_TEST(no_lull_lasts_beyond_the_longest)
{
    struct listener listener = {0};
    struct stage stage = waiting_stage();
    stage.context = &listener;
    stage.on_pass = check_longest_lull;
    run_cycle(&stage);
    stage_free(&stage);
}

/* What others do makes the planner borrow objects that are then replaced. */
static void stir(struct stage *stage, struct planner *planner)
{
    (void)planner;
    struct objects pods = store_list_in(stage->store, KIND_POD, "team0");
    const struct pod *pod = pods.items[stage_roll(&stage->dice, (int)pods.count)];
    if (!stage_roll(&stage->dice, 60) && pod_is_ready(pod) && meta_controller(&pod->meta) &&
        stage->now_ms < CLUSTER_NOW_MS + MINUTE_MS)
        stage_delete_pod(stage, pod);
    make_noise(stage);
}

static void collect(struct stage *stage, struct planner *planner)
{
    static const char litter[64 * 1024];
    struct spans borrowers = {0};
    pool_intern(store_pool(stage->store), litter, sizeof litter);
    ck_assert(store_has_garbage(stage->store));
    borrowers_of_planner(planner, &borrowers);
    store_collect_sparing(stage->store, borrowers);
    free(borrowers.items);
}

static void stir_and_collect(struct stage *stage, struct planner *planner)
{
    stir(stage, planner);
    collect(stage, planner);
}

/* A collection makes the next wave build its view anew, and so must the plain way. */
static void stir_and_change(struct stage *stage, struct planner *planner)
{
    stir(stage, planner);
    cluster_add(stage->store, "namespace passing");
    store_delete(stage->store, KIND_NAMESPACE, "", "passing");
}

static const char *tell_cycle(int seed, void (*on_pass)(struct stage *, struct planner *),
                              struct arena *arena)
{
    struct stage stage = random_stage(seed);
    struct buffer out = {0};
    const struct plan *plan;
    stage.on_pass = on_pass;
    struct planner *planner = stage_cycle(&stage, &plan);
    buffer_add_text(&out, stage_summary(plan, arena));
    EACH_POINTER (move, plan->moves) {
        const char *texts[] = {move->workload,
                               move->pod->meta.uid,
                               move->note,
                               move->replacement,
                               move->landed_on,
                               move->counts_after,
                               move->violation->rule,
                               labels_get(move->pod->meta.labels, "app")};
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            buffer_printf(&out, "|%s", texts[i] ? texts[i] : "-");
    }
    EACH (held, plan->held)
        buffer_printf(&out, "|%s: %s", held->workload, held->message);
    planner_free(planner);
    stage_free(&stage);
    return buffer_finish(&out, arena);
}

START_TEST(collecting_in_mid_cycle_changes_nothing)
{
    struct arena arena = {0};
    const char *plain = tell_cycle(_i, stir_and_change, &arena),
               *collected = tell_cycle(_i, stir_and_collect, &arena);
    ck_assert_msg(text_eq(plain, collected), "%.1500s\nbecame\n%.1500s", plain, collected);
    arena_free(&arena);
}

static void note_pool_size(struct stage *stage, struct planner *planner)
{
    size_t *most_bytes = stage->context;
    make_noise(stage);
    collect(stage, planner);
    size_t *most = &most_bytes[stage->now_ms > CLUSTER_NOW_MS + 30 * SECOND_MS];
    *most = MAX(*most, pool_bytes(store_pool(stage->store)));
}

START_TEST(the_pool_does_not_grow_with_the_pods_that_are_replaced)
{
    size_t most_bytes[2] = {0};
    struct stage stage =
        stage_new("node a1; node b1 taints=old:NoSchedule; deployment web on=b1,b1\n"
                  "deployment other/noise on=a1,a1,a1",
                  profile, NULL);
    stage.never_ready = "web";
    stage.context = most_bytes;
    stage.on_pass = note_pool_size;
    run_cycle(&stage);
    ck_assert_int_gt(stage.pods_made, 500);
    ck_assert_uint_le(most_bytes[1], most_bytes[0] + 1024);
    stage_free(&stage);
}

void add_tests(TCase *tests)
{
    int seeds = random_seeds(USUAL_SEEDS);
    tcase_add_loop_test(tests, a_lull_leaves_out_only_waves_that_are_empty, 0, seeds);
    tcase_add_test(tests, a_lull_spares_most_waves_while_a_replacement_is_awaited);
    tcase_add_test(tests, no_lull_lasts_beyond_the_longest);
    tcase_add_loop_test(tests, collecting_in_mid_cycle_changes_nothing, 0, seeds);
    tcase_add_test(tests, the_pool_does_not_grow_with_the_pods_that_are_replaced);
}
