#include "view.h"

#include <stdlib.h>

#include "respread/bitset.h"

static void add_rule(struct view *view, const struct policy *policy, const struct profile *profile,
                     const struct strategy_config *config, const struct relocations *relocations)
{
    VEC_PUSH(view->cycle_arena, &view->rules,
             (struct rule){.strategy = strategy_for(config->id),
                           .config = config,
                           .profile = profile,
                           .policy = policy,
                           .policies = view->options->policies,
                           .usages = view->options->usages,
                           .relocations = relocations,
                           .cycle_arena = view->cycle_arena});
}

static void add_rules(struct view *view, const struct policy *policy,
                      const struct relocations *relocations)
{
    EACH (profile, policy->profiles)
        EACH (config, profile->strategies)
            add_rule(view, policy, profile, config, relocations);
}

/* It goes by the first profile's name. A policy that has none gets a DefaultEvictor's defaults. */
static void add_pending_rule(struct view *view, const struct relocations *relocations)
{
    static const struct strategy_config config = {.id = STRATEGY_PENDING_PODS};
    static const struct profile plain = {
        .name = "default",
        .evictor = {.protections = PROTECT_SYSTEM_CRITICAL | PROTECT_FAILED_BARE |
                                   PROTECT_LOCAL_STORAGE | PROTECT_DAEMON_SET,
                    .priority_threshold = SYSTEM_CRITICAL_PRIORITY,
                    .priority_class = "",
                    .min_pod_age_ms = UNSET}};
    const struct policy *cluster = view_cluster_policy(view);
    if (cluster->room_for_pending)
        add_rule(view, cluster, cluster->profiles.count ? cluster->profiles.items : &plain, &config,
                 relocations);
}

void view_init(struct view *view, const struct plan_options *options,
               const struct relocations *relocations, struct arena *cycle_arena)
{
    *view =
        (struct view){.options = options, .cycle_arena = cycle_arena, .relocations = relocations};
    add_rules(view, &options->policies->cluster, relocations);
    add_pending_rule(view, relocations);
    EACH (policy, options->policies->namespaces)
        if (policy->own_profiles && policy->mode != MODE_OFF)
            add_rules(view, policy, relocations);
}

void view_close(struct view *view)
{
    sched_free(view->sched);
    view->sched = NULL;
    checkups_free(&view->checkups);
    arena_free(&view->arena);
    arena_free(&view->problem_arena);
}

static void name_nodes(struct view *view)
{
    int count = sched_node_count(view->sched);
    bool same = view->nodes && view->nodes->count == count;
    for (int node = 0; same && node < count; node++)
        same = view->nodes->of[node] == sched_node(view->sched, node)->meta.name;
    if (same)
        return;
    struct node_names *names = ARENA_NEW(view->cycle_arena, struct node_names);
    names->count = count;
    names->of = ARENA_ARRAY(view->cycle_arena, const char *, (size_t)count);
    for (int node = 0; node < count; node++)
        names->of[node] = sched_node(view->sched, node)->meta.name;
    view->nodes = names;
}

static void survey_nodes(struct view *view)
{
    const struct resource *cpu = sched_resource(view->sched, "cpu"),
                          *memory = sched_resource(view->sched, "memory");
    view->ready_since_ms = ARENA_ARRAY(&view->arena, int64_t, (size_t)view->nodes->count);
    view->closed = bitset_new(&view->arena, (size_t)view->nodes->count);
    view->stuck = bitset_new(&view->arena, (size_t)view->nodes->count);
    view->not_ready_count = 0;
    view->last_ready_ms = INT64_MIN;
    view->cluster_cpu_milli = view->cluster_memory_bytes = 1;
    for (int index = 0; index < view->nodes->count; index++) {
        const struct node *node = sched_node(view->sched, index);
        const struct condition *ready = conditions_find(node->conditions, "Ready");
        view->not_ready_count += !node_is_ready(node);
        if (node->unschedulable || !node_is_ready(node))
            bitset_add(view->closed, index);
        view->ready_since_ms[index] = !ready || !node_is_ready(node) || node_is_leaving(node)
                                          ? INT64_MAX
                                      : ready->changed_ms ? ready->changed_ms
                                                          : node->meta.created_ms;
        if (view->ready_since_ms[index] != INT64_MAX)
            view->last_ready_ms = MAX(view->last_ready_ms, view->ready_since_ms[index]);
        view->cluster_cpu_milli += (double)cpu->allocatable[index];
        view->cluster_memory_bytes += (double)memory->allocatable[index];
    }
}

static void find_released(struct view *view)
{
    view->released = (struct pod_infos){0};
    EACH_POINTER (workload, *sched_workloads(view->sched)) {
        struct pod_info *pod = workload->ownerless ? workload->pods.items[0] : NULL;
        if (pod && pod->presence == PRESENCE_LIVE &&
            labels_get(pod->pod->meta.labels, LABEL_RELEASED))
            VEC_PUSH(&view->arena, &view->released, pod);
    }
}

/* An owner that has changed since may make other pods. */
static void heed_admission(struct view *view)
{
    EACH (admitted, view->admitted) {
        const struct meta *then = admitted->owner;
        const struct owner *owner =
            store_find(view->options->store, then->kind, then->namespace, then->name);
        if (owner && owner->template_spec == ((const struct owner *)then)->template_spec)
            sched_learn_admission(view->sched, owner, admitted->spec);
    }
}

bool view_learn(struct view *view, const struct pod_info *old, const struct pod_info *replacement,
                const struct pod_spec *admitted)
{
    const struct owner *owner = sched_owner(old);
    if (!owner || sched_admitted_as_modelled(replacement, admitted))
        return false;
    VEC_PUSH(view->cycle_arena, &view->admitted, (struct admitted){&owner->meta, admitted});
    return view->outdated = true;
}

static struct scratch new_scratch(struct arena *arena, size_t nodes)
{
    return (struct scratch){.costs = ARENA_ARRAY(arena, int64_t, nodes * RANK_COUNT),
                            .own_costs = ARENA_ARRAY(arena, int64_t, nodes),
                            .totals = ARENA_ARRAY(arena, int64_t, nodes),
                            .feasible = ARENA_ARRAY(arena, int, nodes),
                            .sample = ARENA_ARRAY(arena, int, nodes),
                            .places = ARENA_ARRAY(arena, int, nodes),
                            .verdicts = ARENA_ARRAY(arena, enum filter, nodes),
                            .better = bitset_new(arena, nodes)};
}

static struct view_cache *new_cache(struct arena *arena)
{
    struct view_cache *cache = ARENA_NEW(arena, struct view_cache);
    const struct map empty = {.arena = arena};
    *cache = (struct view_cache){arena, empty, empty, empty, empty, empty, empty};
    return cache;
}

bool view_is_current(const struct view *view)
{
    return view->sched && !view->outdated &&
           view->store_version == store_version(view->options->store);
}

void view_open(struct view *view)
{
    if (view->sched && sched_catch_up(view->sched)) {
        arena_free(&view->arena);
    } else {
        view_close(view);
        view->sched = sched_new(view->options->store, view->options->scheduler);
    }
    if (view->options->uncached)
        sched_keep_no_results(view->sched);
    sched_steer(view->sched, view->options->installation, NULL);
    view->queue = queue_new(view->sched, view->now_ms);
    view->store_version = store_version(view->options->store);
    view->generation++;
    view->outdated = view->changed = true;
    view->cache = new_cache(&view->arena);
    name_nodes(view);
    survey_nodes(view);
    find_released(view);
    view->owed = (struct pod_infos){0};
    heed_admission(view);
    view->scratch = new_scratch(&view->arena, (size_t)view->nodes->count);
}

struct pod_info *view_find_pod(const struct view *view, const char *namespace, const char *name,
                               const char *uid)
{
    struct pod_info *pod = name ? sched_find_pod(view->sched, namespace, name) : NULL;
    return pod && text_eq(pod->pod->meta.uid, uid) ? pod : NULL;
}

/* The pods that the queue has made up come last in their workloads. */
static void find_owed(struct view *view, struct pod_infos expected)
{
    EACH_POINTER (workload, *sched_workloads(view->sched)) {
        for (size_t i = workload->pods.count; i-- > 0 && workload->pods.items[i]->simulated;) {
            bool owed = true;
            EACH_POINTER (replacement, expected)
                owed &= replacement != workload->pods.items[i];
            if (owed)
                VEC_PUSH(&view->arena, &view->owed, workload->pods.items[i]);
        }
    }
}

void view_place_waiting(struct view *view, struct pod_infos expected)
{
    queue_place_all(view->queue, expected);
    find_owed(view, expected);
    view->outdated = false;
}

static void prepare_rule(struct view *view, struct rule *rule)
{
    uint64_t *seen =
        arena_copy(&view->problem_arena, view_nodes_matching(view, rule->policy->node_selector),
                   bitset_words((size_t)view->nodes->count) * sizeof *seen);
    for (int node = 0; view->not_ready_count && node < view->nodes->count; node++)
        if (!node_is_ready(sched_node(view->sched, node)))
            bitset_remove(seen, node);
    rule->sched = view->sched;
    rule->checkups = &view->checkups;
    rule->arena = &view->problem_arena;
    rule->now_ms = view->now_ms;
    rule->nodes = seen;
    rule->state = NULL;
    memset(&rule->problems, 0, sizeof rule->problems);
}

static bool has_offenders(const struct problem *problem)
{
    if (problem->spread) {
        size_t count = (size_t)sched_node_count(problem->rule->sched);
        uint64_t *skewed = memory_alloc(bitset_words(count), sizeof *skewed);
        strategy_find_skewed(problem, skewed);
        bool any = !bitset_is_empty(skewed, count);
        free(skewed);
        return any;
    }
    struct pod_infos offenders = {0};
    problem->rule->strategy->offenders(problem, &offenders);
    free(offenders.items);
    return offenders.count > 0;
}

static bool is_only_of_owed_pods(const struct view *view, const struct problem *problem)
{
    if (!view->owed.count || !has_offenders(problem))
        return false;
    size_t checkpoint = sched_checkpoint(view->sched);
    EACH_POINTER (pod, view->owed)
        sched_set(view->sched, pod, NO_NODE, PRESENCE_ABSENT);
    bool remains = has_offenders(problem);
    sched_undo(view->sched, checkpoint);
    return !remains;
}

void view_offenders(const struct view *view, const struct problem *problem, struct pod_infos *out)
{
    if (!is_only_of_owed_pods(view, problem))
        problem->rule->strategy->offenders(problem, out);
}

void view_find_skewed(const struct view *view, const struct problem *problem, uint64_t *nodes)
{
    if (!is_only_of_owed_pods(view, problem))
        strategy_find_skewed(problem, nodes);
}

/* The pods of a restart strategy's problem are the ones to take for other problems too. */
static void note_due(struct view *view, const struct problem *problem)
{
    struct pod_infos pods = {0};
    problem->rule->strategy->offenders(problem, &pods);
    EACH_POINTER (pod, pods)
        *map_slot(&view->due, MAP_KEY(pod)) = pod;
    free(pods.items);
}

bool view_find_problems(struct view *view)
{
    if (!view->changed)
        return false;
    view->changed = false;
    view->findings++;
    arena_free(&view->problem_arena);
    memset(&view->problems, 0, sizeof view->problems);
    memset(&view->goals, 0, sizeof view->goals);
    view->due = (struct map){.arena = &view->problem_arena};
    checkups_begin(&view->checkups, view->sched, view->now_ms);
    EACH (rule, view->rules) {
        view_turn_to(view, rule->profile, rule->config->id);
        prepare_rule(view, rule);
        rule->strategy->find(rule);
        EACH_POINTER (problem, rule->problems) {
            if ((problem->workload && !view_in_scope(view, problem->workload->namespace)) ||
                is_only_of_owed_pods(view, problem))
                continue;
            VEC_PUSH(&view->problem_arena, &view->problems, problem);
            if (problem->rank == RANK_RESTART)
                note_due(view, problem);
        }
    }
    view_turn_away(view);
    checkups_end(&view->checkups);
    return true;
}

const uint64_t *view_nodes_matching(const struct view *view, const struct selector *selector)
{
    void **slot = map_slot(&view->cache->matching, MAP_KEY(selector));
    if (!*slot) {
        uint64_t *set = *slot = bitset_new(view->cache->arena, (size_t)view->nodes->count);
        for (int node = 0; node < view->nodes->count; node++)
            if (!selector || selector_matches(selector, sched_node(view->sched, node)->meta.labels))
                bitset_add(set, node);
    }
    return *slot;
}

bool view_in_scope(const struct view *view, const char *namespace)
{
    const struct plan_options *options = view->options;
    enum mode mode = policy_mode(options->policies, namespace);
    if (mode == MODE_OFF ||
        (options->only_namespace && !text_eq(options->only_namespace, namespace)))
        return false;
    return options->scope == PLAN_ALL ||
           (options->scope == PLAN_ENFORCED) == (mode == MODE_ENFORCE);
}

unsigned view_replacement_moments(const struct view *view, const struct pod_info *pod)
{
    return queue_replacement_moments(pod, policy_grace_seconds(view->options->policies, pod->pod));
}
