#include "record.h"

#include <stdlib.h>

#include "freed.h"
#include "goals.h"
#include "judge/checks/consent.h"
#include "judge/checks/readiness.h"

enum {
    MOST_DOMAINS = 24, /* in a violation */
    MOST_DOMAINS_IN_A_LINE = 8,
    MOST_MESSAGES = 5, /* for one workload and reason; further pods join the last */
};

struct domains VEC(struct domain_count);

/* A violation, with what it takes to count its domains again in a later view. */
struct finding {
    struct violation violation; /* first, so that a violation leads back here */
    const struct pod *bearer;
    enum spread_action action;
};

struct record record_new(struct arena *arena)
{
    return (struct record){.arena = arena, .findings.arena = arena, .listed.arena = arena};
}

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

const char *record_counts(const struct view *view, const struct spread *spread)
{
    const struct census *census = sched_census(view->sched, spread);
    struct buffer text = {0};
    struct domains domains = {0};
    if (census->domain_count > MOST_DOMAINS_IN_A_LINE)
        buffer_printf(&text, "%d to %d in %d domains", census->minimum, census->maximum,
                      census->domain_count);
    else
        list_domains(view->sched, spread, MOST_DOMAINS_IN_A_LINE, &domains);
    EACH (domain, domains)
        buffer_printf(&text, "%s%s=%d", text.length ? " " : "", domain->name, domain->before);
    const char *counts = pool_text(view_pool(view), buffer_text(&text));
    buffer_free(&text);
    free(domains.items);
    return counts;
}

static void add_spread(struct finding *finding, struct sched *sched, const struct goal *goal,
                       struct arena *arena)
{
    struct domains domains = {0};
    finding->violation.topology_key = goal->spread->topology->key;
    finding->violation.domains_omitted = list_domains(sched, goal->spread, MOST_DOMAINS, &domains);
    EACH (domain, domains)
        VEC_PUSH(arena, &finding->violation.domains, *domain);
    free(domains.items);
    finding->bearer = arena_copy(arena, goal->pod->pod, sizeof *finding->bearer);
    finding->action = goal->spread->constraint.when_unsatisfiable;
}

static const char *profile_of(const struct goal *goal)
{
    return goal->profile ? goal->profile->name : "";
}

struct violation *record_violation(struct record *record, const struct view *view,
                                   const struct goal *goal)
{
    struct pool *pool = view_pool(view);
    const struct purpose *given = goal->command ? &goal->command->purpose : NULL;
    const char *namespace = given            ? pool_text(pool, given->namespace)
                            : goal->workload ? goal->workload->namespace
                                             : pool_text(pool, "");
    const char *subject = given            ? pool_text(pool, given->workload)
                          : goal->workload ? goal->workload->title
                                           : view_node_name(view, goal->node);
    const char *title = pool_text(pool, goal->title);
    void **slot = map_slot(&record->findings,
                           MAP_KEY(strategy_name(goal->strategy), namespace, subject, title,
                                   goal->spread ? goal->spread->constraint.selector : NULL));
    struct finding *finding = *slot;
    if (!finding) {
        finding = *slot = ARENA_NEW(record->arena, struct finding);
        finding->violation = (struct violation){
            .namespace = namespace,
            .workload =
                goal->node == NO_NODE ? subject : arena_printf(record->arena, "Node/%s", subject),
            .strategy = goal->strategy,
            .profile = profile_of(goal),
            .policy_file = goal->policy->file,
            .rule = title,
            .detail = arena_text(record->arena, goal->detail),
        };
        if (goal->spread)
            add_spread(finding, view->sched, goal, record->arena);
        VEC_PUSH(record->arena, &record->plan.violations, &finding->violation);
        if (goal->caveat)
            record_warning(record, goal->caveat);
    }
    return &finding->violation;
}

void record_destinations(const struct view *view, struct move *move,
                         const struct prediction *prediction)
{
    if (prediction->node == NO_NODE)
        return;
    const char *key = move->violation->topology_key, *names[MOVE_MAX_TO];
    const struct topology *topology = key ? sched_topology(view->sched, key) : NULL;
    int domain = topology ? topology->domain_of[prediction->node] : -1;
    size_t listed = 0, others = 0;
    size_t count = (size_t)view->nodes->count;
    uint64_t *all =
        memcpy(view->scratch.better, prediction->best, bitset_words(count) * sizeof *all);
    bitset_add(all, prediction->node);
    move->step.may_land = (struct node_set){
        view->nodes, pool_array(view_pool(view), all, bitset_words(count), sizeof *all)};
    EACH_BIT (node, all, count) {
        /* The node that the view assumes is always among those listed. */
        if (node == prediction->node || others++ < MOVE_MAX_TO - 1)
            names[listed++] = view_node_name(view, node);
        if (topology && topology->domain_of[node] != domain)
            domain = -1;
    }
    move->to = (struct texts){pool_array(view_pool(view), names, listed, sizeof *names), listed};
    move->to_count = others + 1;
    move->to_domain = topology && domain >= 0 ? topology->names.items[domain] : NULL;
}

static struct texts steered_names(struct record *record, const struct attempt *attempt)
{
    struct VEC(const char *) names = {0};
    if (attempt->prediction.steered)
        EACH_BIT (node, attempt->prediction.steered, (size_t)attempt->nodes->count)
            VEC_PUSH(record->arena, &names, attempt->nodes->of[node]);
    return (struct texts){names.items, names.count};
}

struct move *record_move(struct record *record, const struct view *view, const struct goal *goal,
                         const struct attempt *attempt)
{
    const struct pod *served = attempt->makes_room_for;
    struct move *move = ARENA_NEW(record->arena, struct move);
    *move = (struct move){
        .pod = attempt->pod,
        .namespace = attempt->namespace,
        .workload = attempt->workload,
        .replicas = attempt->old->workload->desired,
        .violation = record_violation(record, view, goal),
        .profile = profile_of(goal),
        .policy = view_policy(view, attempt->old),
        .restart = goal->necessity == NECESSITY_RESTART,
        .is_pressing = goal->is_pressing,
        .step = attempt_step(attempt, NULL),
        .risk = attempt->method == METHOD_SURGE ? readiness_risk(view, attempt->old) : NULL,
        .awaited = attempt->predicted,
        .replaced_after = view_replacement_moments(view, attempt->old) == REPLACED_AFTER,
        .makes_room_for =
            served ? arena_printf(record->arena, "%s/%s", served->meta.namespace, served->meta.name)
                   : NULL,
        .counts_before = goal->spread ? record_counts(view, goal->spread) : NULL,
        .from = attempt_source(attempt),
        .certainty = attempt->prediction.certainty,
        .wave = 1,
    };
    move->step.consents = consent_needed(view, attempt->old) |
                          (!attempt->predicted && attempt->old->ready ? CONSENT_FORCE : 0);
    move->step.steered_from = steered_names(record, attempt);
    record_destinations(view, move, &attempt->prediction);
    return move;
}

/* The entries of plan.held for one workload, strategy and reason. */
struct holding {
    size_t count;
    size_t entries[MOST_MESSAGES];
    const char *messages[MOST_MESSAGES]; /* as first given */
};

static bool says_the_same(const struct held *held, const char *message, const struct blocks *blocks)
{
    bool same = message == blocks->all[0].message && held->next == blocks->next &&
                held->also.count + 1 == blocks->count;
    for (size_t i = 0; same && i < held->also.count; i++)
        same = held->also.items[i].message == blocks->all[i + 1].message;
    return same;
}

static struct held *entry_for(struct record *record, const struct workload *workload,
                              enum strategy_id strategy, const struct blocks *blocks)
{
    const struct block *first = blocks->all;
    void **slot =
        map_slot(&record->listed, MAP_KEY(strategy_name(strategy), workload->namespace,
                                          workload->title, hold_reason_name(first->reason)));
    struct holding *holding = *slot = *slot ? *slot : ARENA_NEW(record->arena, struct holding);
    size_t at = 0;
    while (at < holding->count && at + 1 < MOST_MESSAGES &&
           !says_the_same(&record->plan.held.items[holding->entries[at]], holding->messages[at],
                          blocks))
        at++;
    if (at == holding->count) {
        size_t others = blocks->count - 1;
        holding->messages[holding->count++] = first->message;
        holding->entries[at] = record->plan.held.count;
        VEC_PUSH(record->arena, &record->plan.held,
                 (struct held){
                     workload->namespace, workload->title, strategy, .reason = first->reason,
                     .message = first->message,
                     .also = {arena_copy(record->arena, first + 1, others * sizeof *first), others},
                     .next = blocks->next});
    }
    struct held *held = &record->plan.held.items[holding->entries[at]];
    held->settings |= blocks->settings;
    if ((blocks->borrowed || !says_the_same(held, holding->messages[at], blocks)) &&
        held->message == holding->messages[at])
        held->message =
            arena_printf(record->arena, "%s (so for one of these pods, and the like for the rest)",
                         held->message);
    return held;
}

void record_held(struct record *record, const struct goal *goal, const struct pod_info *pod,
                 const struct blocks *blocks)
{
    enum strategy_id strategy = goal->strategy;
    void **listed = map_slot(&record->listed, MAP_KEY(strategy_name(strategy), pod));
    if (*listed)
        return;
    *listed = record;
    struct held *held = entry_for(record, pod->workload, strategy, blocks);
    if (!pod->simulated)
        VEC_PUSH(record->arena, &held->pods, pod->pod->meta.name);
}

/* The pod that showed the constraint may be gone, but its like can still ask for the counts. */
static void count_again(const struct view *view, struct finding *finding)
{
    struct violation *violation = &finding->violation;
    struct spreads spreads = strategy_spreads(view->sched, view->options->policies,
                                              sched_admit(view->sched, finding->bearer));
    EACH_POINTER (spread, spreads) {
        if (spread->topology->key != violation->topology_key ||
            spread->constraint.when_unsatisfiable != finding->action)
            continue;
        const struct census *census = sched_census(view->sched, spread);
        EACH (domain, violation->domains)
            domain->after = 0;
        EACH (occupied, census->occupied)
            EACH (domain, violation->domains)
                if (domain->name == spread->topology->names.items[*occupied])
                    domain->after = census->counts[*occupied];
    }
}

void record_outcomes(struct record *record, struct view *view)
{
    record->plan.freed = freed_count(view, record->plan.moves, record->arena);
    EACH_POINTER (violation, record->plan.violations) {
        violation->cured = true;
        if (violation->topology_key)
            count_again(view, (struct finding *)violation);
    }
    goals_find(view);
    EACH_POINTER (goal, view->goals)
        record_violation(record, view, goal)->cured = false;
}

void record_warning(struct record *record, const char *warning)
{
    struct plan *plan = &record->plan;
    if (!texts_have((struct texts){plan->warnings.items, plan->warnings.count}, warning))
        VEC_PUSH(record->arena, &plan->warnings, warning);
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
    if (order || !a->pods.count || !b->pods.count)
        return order ? order : !a->pods.count - !b->pods.count;
    return text_compare(a->pods.items[0], b->pods.items[0]);
}

static int by_text(const void *a, const void *b)
{
    return text_compare(*(const char *const *)a, *(const char *const *)b);
}

static void sort(struct plan *plan)
{
    EACH (held, plan->held)
        VEC_SORT(&held->pods, by_text);
    VEC_SORT(&plan->violations, by_violation);
    VEC_SORT(&plan->held, by_held);
}

void record_close(struct record *record)
{
    struct plan *plan = &record->plan;
    plan->wave_count = plan->moves.count ? plan->moves.items[plan->moves.count - 1]->wave : 0;
    sort(plan);
}

/* A node's violation belongs to no namespace, so both plans may have it. */
static bool has_node_violation(const struct plan *plan, const struct violation *violation)
{
    EACH_POINTER (own, plan->violations) {
        if (*own->namespace)
            break;
        if (own->strategy == violation->strategy && text_eq(own->workload, violation->workload))
            return true;
    }
    return false;
}

void record_merge(struct record *record, const struct plan *other)
{
    struct plan *plan = &record->plan;
    EACH_POINTER (violation, other->violations)
        if (*violation->namespace || !has_node_violation(plan, violation))
            VEC_PUSH(record->arena, &plan->violations, violation);
    EACH_POINTER (move, other->moves)
        VEC_PUSH(record->arena, &plan->moves, move);
    EACH (held, other->held)
        VEC_PUSH(record->arena, &plan->held, *held);
    EACH_POINTER (warning, other->warnings)
        record_warning(record, warning);
    plan->wave_count = MAX(plan->wave_count, other->wave_count);
    freed_merge(&plan->freed, &other->freed, record->arena);
    plan->ended = plan->ended ? plan->ended : other->ended;
    sort(plan);
}
