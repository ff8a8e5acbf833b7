#include "stage.h"

#include <check.h>
#include <stdlib.h>

#include "respread/clock.h"
#include "respread/policy.h"
#include "respread/sched.h"

#define STEP_MS 100
#define IDLE_MS (2 * SECOND_MS)
#define INSTALLATION "stage"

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
    free(stage->nominating.items);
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
    return app && (text_eq(app, EVERY_APP) || text_eq(labels_get(pod->meta.labels, "app"), app));
}

static void put(struct stage *stage, const void *object, size_t size)
{
    store_put(stage->store, pool_intern(store_pool(stage->store), object, size));
}

static struct labels without(struct pool *pool, struct labels labels, const char *key)
{
    struct VEC(struct label) kept = {0};
    EACH (label, labels)
        if (!text_eq(label->key, key))
            VEC_PUSH(NULL, &kept, *label);
    labels =
        (struct labels){pool_array(pool, kept.items, kept.count, sizeof *kept.items), kept.count};
    free(kept.items);
    return labels;
}

static bool is_wanted(const struct stage *stage, const struct pod *old)
{
    const struct owner_reference *reference = meta_controller(&old->meta);
    const struct owner *owner =
        store_find(stage->store, KIND_REPLICA_SET, old->meta.namespace, reference->name);
    struct objects pods = store_list_in(stage->store, KIND_POD, old->meta.namespace);
    int64_t active = 0;
    EACH (object, pods) {
        const struct pod *pod = *object;
        active += pod->meta.owners.items == old->meta.owners.items && !pod->meta.deleted_ms;
    }
    return !owner || active < owner->replicas;
}

static bool keeps_its_name(const struct pod *pod)
{
    const struct owner_reference *owner = meta_controller(&pod->meta);
    return owner && text_eq(owner->kind, "StatefulSet");
}

static const struct pod_spec *with_gate(struct stage *stage, const struct pod_spec *plain, bool on)
{
    struct pool *pool = store_pool(stage->store);
    const char *gate = pool_text(pool, GATE_NOMINATION);
    struct pod_spec spec;
    memcpy(&spec, plain, sizeof spec);
    spec.scheduling_gates = (struct texts){pool_array(pool, &gate, on, sizeof gate), on};
    return pool_intern(pool, &spec, sizeof spec);
}

/* The move for which the admission policy gates this pod, or NULL. */
static const struct move **entry_for(struct stage *stage, const struct pod *pod)
{
    EACH (move, stage->nominating)
        if ((*move)->namespace == pod->meta.namespace &&
            meta_controller(&(*move)->pod->meta)->name == meta_controller(&pod->meta)->name)
            return move;
    return NULL;
}

static void remove_entry(struct stage *stage, const struct move *move)
{
    const struct move **entry = entry_for(stage, move->pod);
    if (entry && *entry == move)
        *entry = stage->nominating.items[--stage->nominating.count];
}

/* `node` may be NULL. */
static void lift_gate(struct stage *stage, const struct pod *gated, const char *node)
{
    struct pod pod = *gated;
    pod.spec = with_gate(stage, pod.spec, false);
    pod.nominated_node = pool_text(store_pool(stage->store), node ? node : "");
    put(stage, &pod, sizeof pod);
}

/* As the nominator does when the runner's word is late, and for a pod that replaces none. */
static bool pass_gate_unasked(struct stage *stage, const struct pod *pod)
{
    const struct move **entry = entry_for(stage, pod), *move = entry ? *entry : NULL;
    if (move && (!stage->late_one_in || stage_roll(&stage->dice, stage->late_one_in)))
        return false;
    if (move)
        remove_entry(stage, move);
    lift_gate(stage, pod, move ? move->step.steered_to : NULL);
    return true;
}

static void replace(struct stage *stage, const struct pod *old)
{
    if (!pod_controller(old) || pod_is_finished(old) || is_app(old, stage->never_replaced) ||
        !is_wanted(stage, old))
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
    if (stage->on_creation)
        stage->on_creation(stage, &pod);
    if (entry_for(stage, &pod))
        pod.spec = with_gate(stage, pod.spec, true);
    put(stage, &pod, sizeof pod);
    buffer_free(&name);
}

static bool schedule(struct stage *stage, const struct pod *pending)
{
    if (pod_awaits_nomination(pending))
        return pass_gate_unasked(stage, pending);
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
    EACH (node, nodes)
        if (sched_node(sched, *node)->meta.name == pod.nominated_node)
            pod.node_name = pod.nominated_node;
    if (stage->forced_node)
        pod.node_name = pool_text(store_pool(stage->store), stage->forced_node);
    put(stage, &pod, sizeof pod);
    free(totals);
    sched_free(sched);
    return *pod.node_name;
}

static void report(struct stage *stage, const struct pod *bound, bool is_ready)
{
    struct pool *pool = store_pool(stage->store);
    struct condition ready = {pool_text(pool, "Ready"),
                              pool_text(pool, is_ready ? "True" : "False"), pool_text(pool, ""),
                              stage->now_ms};
    struct container_status waiting = {.name = ready.reason,
                                       .waiting_reason = pool_text(pool, "ImagePullBackOff")};
    struct pod pod = *bound;
    pod.phase = PHASE_RUNNING;
    pod.conditions = (struct conditions){pool_array(pool, &ready, 1, sizeof ready), 1};
    if (is_app(bound, stage->bad_image))
        pod.containers =
            (struct container_statuses){pool_array(pool, &waiting, 1, sizeof waiting), 1};
    put(stage, &pod, sizeof pod);
}

static bool is_due_to_crash(const struct stage *stage, const struct pod *pod)
{
    return is_app(pod, stage->crashing) && pod_is_ready(pod) &&
           pod->meta.created_ms >= CLUSTER_NOW_MS &&
           stage->now_ms >= pod->conditions.items[0].changed_ms + stage->crash_after_ms;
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
    bool starts = pod->phase == PHASE_PENDING, crashes = is_due_to_crash(stage, pod);
    if (starts || crashes)
        report(stage, pod,
               starts && !is_app(pod, stage->never_ready) && !is_app(pod, stage->bad_image));
    return starts || crashes;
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

void stage_delete_pod(struct stage *stage, const struct pod *old)
{
    struct pod pod = *old;
    pod.meta.deleted_ms = stage->now_ms;
    put(stage, &pod, sizeof pod);
    if (!keeps_its_name(old))
        replace(stage, old);
}

static void set_replicas(struct stage *stage, enum kind kind, const char *namespace,
                         const char *name, int64_t replicas)
{
    struct owner owner = *(const struct owner *)store_find(stage->store, kind, namespace, name);
    owner.replicas = replicas;
    put(stage, &owner, sizeof owner);
}

/* By one replica. The youngest pod goes. */
void stage_scale(struct stage *stage, const char *namespace, const char *set, int64_t replicas)
{
    const struct owner *was = store_find(stage->store, KIND_REPLICA_SET, namespace, set);
    struct objects pods = store_list_in(stage->store, KIND_POD, namespace);
    const struct pod *youngest = NULL;
    int64_t active = 0;
    EACH (object, pods) {
        const struct pod *pod = *object;
        if (pod->meta.deleted_ms || !meta_controller(&pod->meta) ||
            meta_controller(&pod->meta)->name != was->meta.name)
            continue;
        active++;
        youngest = youngest && youngest->meta.created_ms > pod->meta.created_ms ? youngest : pod;
    }
    set_replicas(stage, KIND_REPLICA_SET, namespace, set, replicas);
    set_replicas(stage, KIND_DEPLOYMENT, namespace, meta_controller(&was->meta)->name, replicas);
    if (youngest && active > replicas)
        stage_delete_pod(stage, youngest);
    else if (youngest)
        replace(stage, youngest);
}

void stage_cordon(struct stage *stage, const char *name, bool cordoned)
{
    struct node node = *(const struct node *)store_find(stage->store, KIND_NODE, "", name);
    node.unschedulable = cordoned;
    put(stage, &node, sizeof node);
}

int stage_ready(const struct stage *stage, const char *app)
{
    struct objects pods = store_list(stage->store, KIND_POD);
    int ready = 0;
    EACH (pod, pods)
        ready += is_app(*pod, app) && pod_is_ready(*pod);
    return ready;
}

static void steer(struct stage *stage, struct texts nodes, bool on)
{
    struct pool *pool = store_pool(stage->store);
    EACH (name, nodes) {
        struct node node = *(const struct node *)store_find(stage->store, KIND_NODE, "", *name);
        struct taint *taints = memory_alloc(node.taints.count + 1, sizeof *taints);
        size_t count = 0;
        EACH (taint, node.taints)
            if (!taint_steers_for(taint, NULL))
                taints[count++] = *taint;
        ck_assert_msg((count == node.taints.count) == on, "%s is steered twice, or not at all",
                      *name);
        if (on)
            taints[count++] =
                (struct taint){pool_text(pool, TAINT_STEERING), pool_text(pool, INSTALLATION),
                               EFFECT_PREFER_NO_SCHEDULE};
        node.taints = (struct taints){pool_array(pool, taints, count, sizeof *taints), count};
        put(stage, &node, sizeof node);
        free(taints);
    }
}

static void release(struct stage *stage, const struct pod *old)
{
    struct pool *pool = store_pool(stage->store);
    struct label mark = {pool_text(pool, LABEL_RELEASED),
                         labels_get(old->meta.labels, LABEL_TEMPLATE_HASH)};
    struct pod pod = *old;
    pod.meta.labels = labels_merge(pool, without(pool, old->meta.labels, LABEL_TEMPLATE_HASH),
                                   (struct labels){&mark, 1});
    const struct meta *set = store_find(stage->store, KIND_REPLICA_SET, old->meta.namespace,
                                        meta_controller(&old->meta)->name);
    pod.meta.owners = set->owners;
    put(stage, &pod, sizeof pod);
    replace(stage, old);
}

/* The budget that the Eviction API would charge, or NULL. */
static const struct budget *budget_of(const struct stage *stage, const struct pod *pod)
{
    struct objects budgets = store_list_in(stage->store, KIND_BUDGET, pod->meta.namespace);
    EACH (object, budgets) {
        const struct budget *budget = *object;
        if (pod_is_ready(pod) && selector_matches(budget->selector, pod->meta.labels))
            return budget;
    }
    return NULL;
}

static void evict(struct stage *stage, const struct pod *old)
{
    const struct budget *charged = budget_of(stage, old);
    if (charged) {
        struct budget budget = *charged;
        ck_assert_msg(budget.disruptions_allowed-- > 0, "budget %s forbids evicting %s",
                      budget.meta.name, old->meta.name);
        put(stage, &budget, sizeof budget);
    }
    stage_delete_pod(stage, old);
}

static bool refuses(struct stage *stage, const struct pod *pod)
{
    return is_app(pod, stage->refused) ||
           (stage->refuses_one_in && !stage_roll(&stage->dice, stage->refuses_one_in));
}

struct stage_executor {
    struct executor executor;
    struct stage *stage;
    bool waited; /* for a budget, which takes time */
};

static struct stage *stage_of(struct executor *executor)
{
    return ((struct stage_executor *)executor)->stage;
}

static int64_t stage_time(struct executor *executor)
{
    return stage_of(executor)->now_ms;
}

static enum reply refuse(enum reply reply, const char *words, struct error *why)
{
    error_format(why, ERROR_CANCELLED, "%s", words);
    return reply;
}

static struct start start_move(struct executor *executor, const struct move *move,
                               struct error *why)
{
    struct stage *stage = stage_of(executor);
    if (move->step.method == METHOD_EVICT && refuses(stage, move->pod))
        return (struct start){refuse(REPLY_REFUSED, "a webhook says no", why),
                              .eviction_refused = true};
    if (move->step.method == METHOD_EVICT && is_app(move->pod, stage->unanswered))
        return (struct start){.reply = refuse(REPLY_IN_DOUBT, "no answer", why)};
    if (move->step.method == METHOD_EVICT && stage->budget_refusals > 0) {
        stage->budget_refusals--;
        return (struct start){refuse(REPLY_BUDGET, "no", why), .eviction_refused = true};
    }
    if (stage->on_eviction)
        stage->on_eviction(stage, move);
    steer(stage, move->step.steered_from, true);
    if (move->step.steered_to) {
        ck_assert_msg(!entry_for(stage, move->pod), "two moves wait for one owner's pod");
        VEC_PUSH(NULL, &stage->nominating, move);
    }
    (move->step.method == METHOD_SURGE ? release : evict)(stage, move->pod);
    return (struct start){.reply = REPLY_DONE};
}

static struct start try_later_step(struct executor *executor, const struct move *move,
                                   struct error *why)
{
    return (struct start){.reply = is_app(move->pod, stage_of(executor)->refused)
                                       ? refuse(REPLY_REFUSED, "a webhook says no", why)
                                       : REPLY_DONE};
}

/* Others may have used the budget up since the surge began, which the planner learns by asking. */
static bool is_over_budget(struct stage *stage, const struct pod *pod)
{
    while (recount_budgets(stage))
        continue;
    const struct budget *budget = budget_of(stage, pod);
    return budget && budget->disruptions_allowed <= 0;
}

static enum reply write_due(struct executor *executor, const struct due_write *due,
                            struct error *why)
{
    struct stage *stage = stage_of(executor);
    const struct pod *old = due->move->pod,
                     *now = store_find(stage->store, KIND_POD, old->meta.namespace, old->meta.name);
    switch (due->kind) {
    case DUE_NOMINATE:
        remove_entry(stage, due->move);
        lift_gate(stage, due->replacement, due->node);
        break;
    case DUE_UNSTEER:
        remove_entry(stage, due->move);
        steer(stage, due->move->step.steered_from, false);
        break;
    case DUE_EVICT:
        if (refuses(stage, old))
            return refuse(REPLY_REFUSED, "a webhook says no", why);
        if (is_over_budget(stage, old)) {
            ((struct stage_executor *)executor)->waited = true;
            return refuse(REPLY_BUDGET, "no", why);
        }
        if (!is_app(old, stage->unanswered))
            evict(stage, store_find(stage->store, KIND_POD, old->meta.namespace, old->meta.name));
        break;
    case DUE_KEEP_NEW:
        stage_delete_pod(stage, now);
        break;
    case DUE_UNDO:
        store_put(stage->store, old);
        if (due->replacement)
            stage_delete_pod(stage, due->replacement);
        break;
    }
    return REPLY_DONE;
}

static struct planner *new_planner(struct stage *stage, int64_t status_lag_ms)
{
    struct planner *planner;
    struct error error;
    struct plan_options options = {.store = stage->store,
                                   .policies = stage->policies,
                                   .scheduler = stage->scheduler,
                                   .history = stage->history,
                                   .orders = stage->orders,
                                   .uncached = stage->uncached,
                                   .own_namespace = "respread",
                                   .installations = &stage->installations,
                                   .own_pod = stage->own_pod,
                                   .installation = INSTALLATION,
                                   .nomination_lacks = stage->nomination_lacks,
                                   .status_lag_ms = status_lag_ms};
    policy_set_time(stage->policies, stage->now_ms);
    ck_assert_msg(planner_new(&options, &planner, &error), "%s", error.text);
    return planner;
}

struct planner *stage_dry_run(struct stage *stage, const struct plan **plan)
{
    struct planner *planner = new_planner(stage, 0);
    runner_dry_run(planner, stage->now_ms);
    *plan = planner_finish(planner, stage->now_ms, NULL);
    return planner;
}

struct planner *stage_cycle(struct stage *stage, const struct plan **plan)
{
    struct planner *planner = new_planner(stage, 10 * SECOND_MS);
    for (int64_t deadline_ms = stage->now_ms + DAY_MS;;) {
        ck_assert_msg(stage->now_ms < deadline_ms, "the cycle does not end");
        if (stage->on_pass)
            stage->on_pass(stage, planner);
        struct stage_executor executor = {
            {stage_time, start_move, write_due, try_later_step, NULL, NULL}, stage, false};
        struct error error;
        enum pass pass = runner_pass(planner, &executor.executor, &error);
        if (pass == PASS_FINISHED)
            break;
        bool busy = pass == PASS_ACTED || executor.waited;
        stage->most_in_flight = MAX(stage->most_in_flight, runner_in_flight(planner).count);

        for (int steps = 1 + stage_roll(&stage->dice, 3); steps > 0; steps--)
            busy |= step(stage);
        stage->now_ms += busy ? STEP_MS : IDLE_MS;
    }
    ck_assert_msg(!stage->nominating.count, "the cycle leaves an owner's pods to be gated");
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
        if (move->step.steered_to)
            buffer_add_text(&out, "!");
        if (move->step.method == METHOD_SURGE)
            buffer_add_text(&out, "^");
        EACH (node, move->step.steered_from)
            buffer_printf(&out, "~%s", *node);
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
