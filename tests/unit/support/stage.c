#include "stage.h"

#include <check.h>
#include <stdlib.h>

#include "respread/clock.h"
#include "respread/dry_run.h"
#include "respread/policy.h"
#include "respread/sched.h"

#define STEP_MS 100

/* Splits "{A: {...}, B: {...}}" at its top level. */
static void write_profile(const char *profile, struct buffer *out)
{
    struct buffer config = {0}, balance = {0}, deschedule = {0};
    for (const char *name = profile + 1; *name && *name != '}';) {
        const char *args = strchr(name, ':') + 1, *end = strchr(args, '{');
        for (int depth = 0; (depth += (*end == '{') - (*end == '}')) > 0;)
            end++;
        int length = (int)(args - 1 - name);
        buffer_printf(&config, "{name: %.*s, args: %.*s}, ", length, name, (int)(end + 1 - args),
                      args);
        bool balances = text_starts(name, "RemoveDuplicates") ||
                        text_starts(name, "RemovePodsViolatingTopology") ||
                        text_starts(name, "LowNode") || text_starts(name, "HighNode");
        if (!text_starts(name, "DefaultEvictor"))
            buffer_printf(balances ? &balance : &deschedule, "%.*s, ", length, name);
        name = end + 1 + strspn(end + 1, ", ");
    }
    buffer_printf(out,
                  "profiles: [{name: test, pluginConfig: [%s], plugins: {balance: {enabled: [%s]}, "
                  "deschedule: {enabled: [%s]}}}]\n",
                  buffer_text(&config), buffer_text(&balance), buffer_text(&deschedule));
    buffer_free(&config);
    buffer_free(&balance);
    buffer_free(&deschedule);
}

struct stage stage_new(const char *cluster, const char *profile, const char *settings)
{
    struct buffer text = {0};
    struct problems problems = {0};
    buffer_printf(&text, "apiVersion: descheduler/v1alpha2\nkind: DeschedulerPolicy\n%s\n",
                  settings ? settings : "");
    write_profile(profile, &text);
    struct policy_set *policies = policy_set_parse("policy", text.bytes, text.length, &problems);
    ck_assert_msg(policies, "%s", problems.list.count ? problems.list.items[0].message : "");
    problems_free(&problems);
    buffer_free(&text);
    return (struct stage){
        .store = cluster_new(cluster), .policies = policies, .dice = 1, .now_ms = CLUSTER_NOW_MS};
}

void stage_free(struct stage *stage)
{
    store_free(stage->store);
    policy_set_free(stage->policies);
}

int stage_roll(uint64_t *dice, int sides)
{
    *dice = *dice * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int)((*dice >> 33) % (uint64_t)sides);
}

static bool is_app(const struct pod *pod, const char *app)
{
    return app && text_eq(labels_get(pod->meta.labels, "app"), app);
}

static void put(struct stage *stage, const void *object, size_t size)
{
    store_put(stage->store, pool_intern(store_pool(stage->store), object, size));
}

static bool keeps_its_name(const struct pod *pod)
{
    const struct owner_reference *owner = meta_controller(&pod->meta);
    return owner && text_eq(owner->kind, "StatefulSet");
}

static void replace(struct stage *stage, const struct pod *old)
{
    if (!meta_controller(&old->meta) || pod_is_finished(old) || is_app(old, stage->never_replaced))
        return;
    struct pool *pool = store_pool(stage->store);
    struct buffer name = {0};
    buffer_printf(&name, "%s-new%d", labels_get(old->meta.labels, "app"), ++stage->pods_made);
    struct pod pod = {.meta = old->meta, .spec = old->spec};
    pod.node_name = pod.nominated_node = pod.reason = pool_text(pool, "");
    pod.meta.uid = pool_text(pool, name.bytes);
    pod.meta.name = keeps_its_name(old) ? old->meta.name : pod.meta.uid;
    pod.meta.created_ms = pod.started_ms = stage->now_ms;
    pod.meta.deleted_ms = 0;
    put(stage, &pod, sizeof pod);
    buffer_free(&name);
}

static bool schedule(struct stage *stage, const struct pod *pending)
{
    struct sched *sched = sched_new(stage->store, stage->scheduler);
    const struct pod_info *info =
        sched_find_pod(sched, pending->meta.namespace, pending->meta.name);
    struct nodes nodes = sched_filter(sched, info, NULL);
    int64_t *totals = memory_alloc(nodes.count, sizeof *totals), best = -1;
    int ties = 0;
    struct pod pod = *pending;
    sched_score(sched, info, nodes, totals, NULL);
    for (size_t i = 0; i < nodes.count; i++) {
        ties = totals[i] > best ? 0 : ties;
        best = MAX(best, totals[i]);
        if (totals[i] == best && stage_roll(&stage->dice, ++ties) == 0)
            pod.node_name = sched_node(sched, nodes.items[i])->meta.name;
    }
    if (stage->forced_node)
        pod.node_name = pool_text(store_pool(stage->store), stage->forced_node);
    put(stage, &pod, sizeof pod);
    free(totals);
    sched_free(sched);
    return *pod.node_name;
}

static void start(struct stage *stage, const struct pod *bound)
{
    struct pool *pool = store_pool(stage->store);
    struct condition ready = {pool_text(pool, "Ready"),
                              pool_text(pool, is_app(bound, stage->never_ready) ? "False" : "True"),
                              pool_text(pool, ""), stage->now_ms};
    struct pod pod = *bound;
    pod.phase = PHASE_RUNNING;
    pod.conditions = (struct conditions){pool_array(pool, &ready, 1, sizeof ready), 1};
    put(stage, &pod, sizeof pod);
}

/* A ReplicaSet's replacement is scheduled before the old pod has stopped, if it can be at all. */
static bool stop(struct stage *stage, const struct pod *pod)
{
    struct objects pods = store_list(stage->store, KIND_POD);
    if (is_app(pod, stage->never_gone))
        return false;
    for (size_t i = 0; i < pods.count && !keeps_its_name(pod); i++) {
        const struct pod *other = pods.items[i];
        if (!*other->node_name && other->meta.labels.items == pod->meta.labels.items &&
            !is_app(other, stage->never_scheduled) && schedule(stage, other))
            return true;
    }
    store_delete(stage->store, KIND_POD, pod->meta.namespace, pod->meta.name);
    if (keeps_its_name(pod))
        replace(stage, pod);
    return true;
}

static bool advance(struct stage *stage, const struct pod *pod)
{
    if (pod->meta.deleted_ms)
        return stop(stage, pod);
    if (!*pod->node_name)
        return !is_app(pod, stage->never_scheduled) && schedule(stage, pod);
    if (pod->phase == PHASE_PENDING)
        start(stage, pod);
    return pod->phase == PHASE_PENDING;
}

static bool recount_budgets(struct stage *stage)
{
    struct objects budgets = store_list(stage->store, KIND_BUDGET),
                   pods = store_list(stage->store, KIND_POD);
    for (size_t i = 0; i < budgets.count; i++) {
        const struct budget *old = budgets.items[i];
        struct budget budget = *old;
        budget.current_healthy = 0;
        EACH (object, pods) {
            const struct pod *pod = *object;
            budget.current_healthy +=
                pod_is_ready(pod) && selector_matches(budget.selector, pod->meta.labels);
        }
        budget.disruptions_allowed = MAX(0, budget.current_healthy - budget.desired_healthy);
        if (budget.current_healthy != old->current_healthy ||
            budget.disruptions_allowed != old->disruptions_allowed) {
            put(stage, &budget, sizeof budget);
            return true;
        }
    }
    return false;
}

/* One thing happens, if anything can. */
static bool step(struct stage *stage)
{
    if (stage_roll(&stage->dice, 3) == 0 && recount_budgets(stage))
        return true;
    struct objects pods = store_list(stage->store, KIND_POD);
    size_t first = pods.count ? (size_t)stage_roll(&stage->dice, (int)pods.count) : 0;
    for (size_t i = 0; i < pods.count; i++)
        if (advance(stage, pods.items[(first + i) % pods.count]))
            return true;
    return recount_budgets(stage);
}

/* As the Eviction API does, for pods that are Ready. */
static void evict(struct stage *stage, const struct pod *old)
{
    struct objects budgets = store_list_in(stage->store, KIND_BUDGET, old->meta.namespace);

    for (size_t i = 0; i < budgets.count; i++) {
        struct budget budget = *(const struct budget *)budgets.items[i];
        if (!pod_is_ready(old) || !selector_matches(budget.selector, old->meta.labels))
            continue;
        ck_assert_msg(budget.disruptions_allowed-- > 0, "budget %s forbids evicting %s",
                      budget.meta.name, old->meta.name);
        put(stage, &budget, sizeof budget);
    }
    struct pod pod = *old;
    pod.meta.deleted_ms = stage->now_ms;
    put(stage, &pod, sizeof pod);
    if (!keeps_its_name(old))
        replace(stage, old);
}

static struct planner *new_planner(struct stage *stage, int64_t status_lag_ms)
{
    struct planner *planner;
    struct error error;
    struct plan_options options = {.store = stage->store,
                                   .policies = stage->policies,
                                   .scheduler = stage->scheduler,
                                   .own_namespace = "respread",
                                   .status_lag_ms = status_lag_ms};
    policy_set_time(stage->policies, stage->now_ms);
    ck_assert_msg(planner_new(&options, &planner, &error), "%s", error.text);
    return planner;
}

struct planner *stage_dry_run(struct stage *stage, const struct plan **plan)
{
    struct planner *planner = new_planner(stage, 0);
    dry_run_execute(planner, stage->now_ms);
    *plan = planner_finish(planner, stage->now_ms, NULL);
    return planner;
}

struct planner *stage_cycle(struct stage *stage, const struct plan **plan)
{
    struct planner *planner = new_planner(stage, 10 * SECOND_MS);
    for (int64_t deadline_ms = stage->now_ms + DAY_MS;;) {
        ck_assert_msg(stage->now_ms < deadline_ms, "the cycle does not end");
        planner_observe(planner, stage->now_ms);
        planner_begin_wave(planner, stage->now_ms);

        bool busy = false;
        for (const struct move *move; (move = planner_next(planner)); busy = true) {
            if (is_app(move->pod, stage->refused)) {
                planner_refused(planner, REFUSAL_OTHER, "a webhook says no");
                continue;
            }
            if (stage->on_eviction)
                stage->on_eviction(stage, move);
            evict(stage, move->pod);
            planner_started(planner, stage->now_ms);
        }
        if (!busy && !planner_awaits(planner))
            break;
        stage->most_in_flight = MAX(stage->most_in_flight, planner_in_flight(planner).count);

        for (int steps = 1 + stage_roll(&stage->dice, 3); steps > 0; steps--)
            busy |= step(stage);
        stage->now_ms += busy ? STEP_MS : 20 * SECOND_MS;
    }
    *plan = planner_finish(planner, stage->now_ms, NULL);
    while (step(stage))
        stage->now_ms += STEP_MS;
    return planner;
}

const char *stage_summary(const struct plan *plan, struct arena *arena)
{
    struct buffer out = {0};
    EACH_POINTER (move, plan->moves) {
        buffer_printf(&out, "%s:%s>", move->pod->meta.name, move->from);
        EACH (node, move->to)
            buffer_printf(&out, "%s%s", node == move->to.items ? "" : "|", *node);
        if (move->outcome != OUTCOME_PLANNED)
            buffer_printf(&out, "=%s", outcome_name(move->outcome));
        buffer_add_text(&out, " ");
    }
    buffer_add_text(&out, "/");
    EACH (held, plan->held) {
        EACH (pod, held->pods)
            buffer_printf(&out, "%s%s", pod == held->pods.items ? " " : ",", *pod);
        buffer_printf(&out, ":%s", hold_reason_name(held->reason));
    }
    return buffer_finish(&out, arena);
}
