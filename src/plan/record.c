/* The plan as reports show it: violations with their counts, moves, and what is held. */
#include <stdlib.h>

#include "planner.h"

enum {
    MOST_DOMAINS = 24, /* in a violation */
    MOST_DOMAINS_IN_A_LINE = 8,
    MOST_MESSAGES = 5, /* for one workload and reason; further pods join the last */
};

struct domains VEC(struct domain_count);

static int by_domain_name(const void *a, const void *b)
{
    return text_compare(((const struct domain_count *)a)->name,
                        ((const struct domain_count *)b)->name);
}

static int by_count(const void *left, const void *right)
{
    const struct domain_count *a = left, *b = right;
    return a->before != b->before ? b->before - a->before : by_domain_name(a, b);
}

/* Every domain, or of more than `most` the fullest and the emptiest. `out` grows on the heap. */
static size_t list_domains(struct sched *sched, const struct spread *spread, size_t most,
                           struct domains *out)
{
    const struct census *census = sched_census(sched, spread);
    const char *const *names = spread->topology->names.items;
    EACH (domain, census->occupied)
        VEC_PUSH(NULL, out,
                 (struct domain_count){names[*domain], census->counts[*domain],
                                       census->counts[*domain]});
    for (int domain = 0;
         domain < (int)spread->topology->names.count && out->count < census->occupied.count + most;
         domain++)
        if (bitset_has(census->domains, domain) && !census->counts[domain])
            VEC_PUSH(NULL, out, (struct domain_count){names[domain], 0, 0});
    if (out->count > most) {
        size_t emptiest = most / 4;
        VEC_SORT(out, by_count);
        memmove(out->items + most - emptiest, out->items + out->count - emptiest,
                emptiest * sizeof *out->items);
        out->count = most;
    }
    VEC_SORT(out, by_domain_name);
    return (size_t)census->domain_count - out->count;
}

const char *record_counts(struct planner *planner, const struct spread *spread)
{
    const struct census *census = sched_census(planner->sched, spread);
    struct buffer text = {0};
    struct domains domains = {0};
    if (census->domain_count > MOST_DOMAINS_IN_A_LINE)
        buffer_printf(&text, "%d to %d in %d domains", census->minimum, census->maximum,
                      census->domain_count);
    else
        list_domains(planner->sched, spread, MOST_DOMAINS_IN_A_LINE, &domains);
    EACH (domain, domains)
        buffer_printf(&text, "%s%s=%d", text.length ? " " : "", domain->name, domain->before);
    const char *counts = pool_text(store_pool(planner->options.store), buffer_text(&text));
    buffer_free(&text);
    free(domains.items);
    return counts;
}

static void record_spread(struct planner *planner, const struct problem *problem,
                          struct record *record)
{
    struct domains domains = {0};
    record->violation.topology_key = problem->spread->topology->key;
    record->violation.domains_omitted =
        list_domains(planner->sched, problem->spread, MOST_DOMAINS, &domains);
    EACH (domain, domains)
        VEC_PUSH(&planner->arena, &record->violation.domains, *domain);
    free(domains.items);
    record->bearer = arena_copy(&planner->arena, problem->bearer->pod, sizeof *record->bearer);
    record->action = problem->spread->constraint.when_unsatisfiable;
}

struct record *record_for(struct planner *planner, const struct problem *problem)
{
    struct pool *pool = store_pool(planner->options.store);
    const struct rule *rule = problem->rule;
    const char *namespace = problem->workload ? problem->workload->namespace : pool_text(pool, "");
    const char *subject =
        problem->workload ? problem->workload->title : node_name(planner, problem->node);
    const char *title = pool_text(pool, problem->title);
    void **slot = map_slot(&planner->records,
                           MAP_KEY(strategy_name(rule->config->id), namespace, subject, title,
                                   problem->spread ? problem->spread->constraint.selector : NULL));
    struct record *record = *slot;
    if (!record) {
        record = *slot = ARENA_NEW(&planner->arena, struct record);
        record->tired.arena = &planner->arena;
        record->violation = (struct violation){
            .namespace = namespace,
            .workload =
                problem->workload ? subject : arena_printf(&planner->arena, "Node/%s", subject),
            .strategy = rule->config->id,
            .profile = rule->profile->name,
            .policy_file = rule->policy->file,
            .rule = title,
            .detail = arena_text(&planner->arena, problem->detail),
        };
        if (problem->spread)
            record_spread(planner, problem, record);
        VEC_PUSH(&planner->arena, &planner->plan.violations, &record->violation);
    }
    return record;
}

void record_destinations(struct planner *planner, struct move *move, const struct landing *landing)
{
    if (landing->node == NO_NODE)
        return;
    const char *key = move->violation->topology_key, *names[MOVE_MAX_TO];
    const struct topology *topology = key ? sched_topology(planner->sched, key) : NULL;
    int domain = topology ? topology->domain_of[landing->node] : -1;
    size_t listed = 0, others = 0;
    for (int node = 0; node < planner->roster->count; node++) {
        if (node != landing->node && !bitset_has(landing->best, node))
            continue;
        /* The node that the view assumes is always among those listed. */
        if (node == landing->node || others++ < MOVE_MAX_TO - 1)
            names[listed++] = node_name(planner, node);
        if (topology && topology->domain_of[node] != domain)
            domain = -1;
    }
    move->to = (struct texts){
        pool_array(store_pool(planner->options.store), names, listed, sizeof *names), listed};
    move->to_count = others + 1;
    move->to_domain = topology && domain >= 0 ? topology->names.items[domain] : NULL;
}

struct move *record_move(struct planner *planner, const struct task *task,
                         const struct pod_info *pod, const struct landing *landing)
{
    struct move *move = ARENA_NEW(&planner->arena, struct move);
    *move = (struct move){
        .pod = pod->pod,
        .namespace = pod->workload->namespace,
        .workload = pod->workload->title,
        .replicas = pod->workload->desired,
        .violation = &task->record->violation,
        .policy = policy_of(planner, pod),
        .restart = task->problem->rank == RANK_RESTART,
        .for_autoscaler = landing->for_autoscaler,
        .counts_before =
            task->problem->spread ? record_counts(planner, task->problem->spread) : NULL,
        .from = node_name(planner, pod->node),
        .certainty = landing->certainty,
        .wave = planner->wave,
    };
    record_destinations(planner, move, landing);
    return move;
}

/* The entries of plan.held for one workload, strategy and reason. */
struct holding {
    size_t count;
    size_t entries[MOST_MESSAGES];
    const char *messages[MOST_MESSAGES]; /* as first given */
};

static struct held *entry_for(struct planner *planner, const struct workload *workload,
                              enum strategy_id strategy, struct hold hold)
{
    void **slot =
        map_slot(&planner->listed, MAP_KEY(strategy_name(strategy), workload->namespace,
                                           workload->title, hold_reason_name(hold.reason)));
    struct holding *holding = *slot = *slot ? *slot : ARENA_NEW(&planner->arena, struct holding);
    size_t at = 0;
    while (at < holding->count && holding->messages[at] != hold.message && at + 1 < MOST_MESSAGES)
        at++;
    if (at == holding->count) {
        holding->messages[holding->count++] = hold.message;
        holding->entries[at] = planner->plan.held.count;
        VEC_PUSH(&planner->arena, &planner->plan.held,
                 (struct held){workload->namespace, workload->title, strategy,
                               .reason = hold.reason, .message = hold.message});
    }
    struct held *held = &planner->plan.held.items[holding->entries[at]];
    if ((hold.borrowed || holding->messages[at] != hold.message) &&
        held->message == holding->messages[at])
        held->message =
            arena_printf(&planner->arena,
                         "%s (so for one of these pods, and the like for the rest)", held->message);
    return held;
}

void record_held(struct planner *planner, const struct task *task, const struct pod_info *pod,
                 struct hold hold)
{
    enum strategy_id strategy = task->record->violation.strategy;
    void **listed = map_slot(&planner->listed, MAP_KEY(strategy_name(strategy), pod));
    if (*listed)
        return;
    *listed = planner;
    struct held *held = entry_for(planner, pod->workload, strategy, hold);
    const char *name = pod->pod->meta.name;
    VEC_PUSH(&planner->arena, &held->pods,
             pod->simulated ? arena_printf(&planner->arena, "%s (replacement)", name) : name);
}

/* The pod that showed the constraint may be gone, but its like can still ask for the counts. */
static void count_again(struct planner *planner, struct record *record)
{
    struct violation *violation = &record->violation;
    struct spreads spreads = strategy_spreads(planner->sched, planner->options.policies,
                                              sched_admit(planner->sched, record->bearer));
    EACH_POINTER (spread, spreads) {
        if (spread->topology->key != violation->topology_key ||
            spread->constraint.when_unsatisfiable != record->action)
            continue;
        const struct census *census = sched_census(planner->sched, spread);
        EACH (domain, violation->domains)
            domain->after = 0;
        EACH (occupied, census->occupied)
            EACH (domain, violation->domains)
                if (domain->name == spread->topology->names.items[*occupied])
                    domain->after = census->counts[*occupied];
    }
}

void record_outcomes(struct planner *planner)
{

    EACH_POINTER (violation, planner->plan.violations) {
        violation->cured = true;
        if (violation->topology_key && planner->plan.moves.count)
            count_again(planner, (struct record *)violation);
    }
    const struct tasks *left = agenda_find(planner);
    EACH (task, *left)
        task->record->violation.cured = false;
}

static int by_subject(const char *namespace_a, const char *workload_a, const char *namespace_b,
                      const char *workload_b)
{
    int order = text_compare(namespace_a, namespace_b);
    return order ? order : text_compare(workload_a, workload_b);
}

static int by_violation(const void *left, const void *right)
{
    const struct violation *a = *(struct violation *const *)left,
                           *b = *(struct violation *const *)right;
    int order = by_subject(a->namespace, a->workload, b->namespace, b->workload);
    order = order ? order : (int)a->strategy - (int)b->strategy;
    /* Backwards, which puts zones before hostnames. */
    order = order ? order : text_compare(b->rule, a->rule);
    return order ? order : text_compare(a->detail, b->detail);
}

static int by_held(const void *left, const void *right)
{
    const struct held *a = left, *b = right;
    int order = by_subject(a->namespace, a->workload, b->namespace, b->workload);
    order = order ? order : (int)a->strategy - (int)b->strategy;
    return order ? order : text_compare(a->pods.items[0], b->pods.items[0]);
}

static int by_text(const void *a, const void *b)
{
    return text_compare(*(const char *const *)a, *(const char *const *)b);
}

void record_sort(struct plan *plan)
{
    EACH (held, plan->held)
        VEC_SORT(&held->pods, by_text);
    VEC_SORT(&plan->violations, by_violation);
    VEC_SORT(&plan->held, by_held);
}
