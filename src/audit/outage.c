/* Plays each domain's outage in the scheduling core, as Kubernetes would: the nodes stay, tainted
 * unreachable; their pods are deleted but linger, since no kubelet confirms it; and controllers
 * make replacements, which the scheduler takes by priority. */
#include <stdlib.h>

#include "pending.h"
#include "respread/budgets.h"
#include "respread/map.h"
#include "workload.h"

/* In a larger cluster the scheduler looks at a sample of nodes that chance picks, so no audit could
 * say which one it takes. A smaller sample says as well whether it finds one. */
#define SAMPLED_FROM_NODES 100
#define SAMPLE_NODES 32
#define PREEMPTION_CANDIDATES 2

/* A pod that is down, and owed a replacement. */
struct vacancy {
    struct pod_info *old;
    struct pod_info *replacement; /* made when its turn comes */
    struct impact *impact;
    int64_t priority;
    bool awaits_deletion;
    bool unplaced;
    size_t arrival;
};

struct loss {
    struct audit *audit;
    struct sched *sched;

    struct outage *outage;
    struct arena arena; /* for one outage, as is the rest */
    struct map impacts;
    struct map budget_losses;
    struct VEC(struct impact *) touched;
    struct VEC(struct pod_info *) ready_lost;
    struct VEC(struct vacancy *) queue;
};

/* Call it before taking any of the workload's pods down. */
static struct impact *impact_on(struct loss *loss, const struct workload *workload)
{
    void **slot = map_slot(&loss->impacts, MAP_KEY(workload));
    if (!*slot) {
        struct impact *impact = *slot = ARENA_NEW(&loss->audit->arena, struct impact);
        impact->workload = workload;
        impact->ready = impact->ready_left = workload->ready;
        VEC_PUSH(&loss->arena, &loss->touched, impact);
    }
    return *slot;
}

static void lose_readiness(struct loss *loss, struct pod_info *info, struct impact *impact)
{
    if (!info->ready)
        return;
    impact->dark = --impact->ready_left == 0 && sched_is_service(info);
    VEC_PUSH(&loss->arena, &loss->ready_lost, info);
    const struct budgets *budgets = sched_budgets(loss->sched, info);
    EACH (budget, *budgets)
        ++*map_counter(&loss->budget_losses, MAP_KEY(*budget));
}

static void enqueue(struct loss *loss, struct vacancy vacancy)
{
    vacancy.priority = pod_priority(vacancy.old->pod->spec);
    vacancy.arrival = loss->queue.count;
    VEC_PUSH(&loss->arena, &loss->queue, arena_copy(&loss->arena, &vacancy, sizeof vacancy));
}

/* The taint manager goes by the first toleration that matches. */
static bool tolerates_outage(const struct pod *pod)
{
    static const struct taint taint = {TAINT_UNREACHABLE, "", EFFECT_NO_EXECUTE};
    EACH (toleration, pod->spec->tolerations)
        if (taint_is_tolerated(&taint, (struct tolerations){toleration, 1}))
            return toleration->seconds == UNSET;
    return false;
}

/* A StatefulSet waits until the old pod is gone, and so does a Job with podReplacementPolicy
 * Failed, which a podFailurePolicy implies. */
static bool awaits_deletion(const struct pod_info *info)
{
    const struct owner *owner = sched_owner(info);
    return controlled_by(info, "StatefulSet") ||
           (owner && (text_eq(owner->replacement_policy, "Failed") || owner->failure_rules.count));
}

static void lose_pod(struct loss *loss, struct pod_info *info)
{
    struct impact *impact = impact_on(loss, info->workload);
    impact->lost++;
    lose_readiness(loss, info, impact);
    if (tolerates_outage(info->pod)) {
        impact->tolerating++;
        return;
    }
    sched_set(loss->sched, info, info->node, PRESENCE_TERMINATING);
    if (info->workload->ownerless) {
        impact->gone++;
        return;
    }
    bool awaits = awaits_deletion(info);
    impact->awaiting_deletion += awaits;
    enqueue(loss, (struct vacancy){.old = info, .impact = impact, .awaits_deletion = awaits});
}

static void lose_nodes(struct loss *loss)
{
    struct pod_infos doomed = {0};
    EACH (node, loss->outage->nodes) {
        sched_set_unreachable(loss->sched, *node, true);
        const struct pod_infos *pods = sched_pods_on(loss->sched, *node);
        EACH_POINTER (info, *pods)
            if (info->presence == PRESENCE_LIVE && !pod_belongs_to_node(info->pod))
                VEC_PUSH(&loss->arena, &doomed, info);
    }
    EACH_POINTER (info, doomed)
        lose_pod(loss, info);
}

static void take_victim(struct loss *loss, struct pod_info *victim, struct impact *by)
{
    struct impact *impact = impact_on(loss, victim->workload);
    bool counts = !victim->simulated && victim->presence == PRESENCE_LIVE;
    if (counts) {
        VEC_PUSH(&loss->audit->arena, &by->victims, (struct victim){victim, victim->node});
        VEC_PUSH(&loss->audit->arena, &impact->preempted, victim->node);
        lose_readiness(loss, victim, impact);
    }
    sched_set(loss->sched, victim, NO_NODE, PRESENCE_ABSENT);
    if (counts && victim->workload->ownerless)
        impact->gone++;
    else if (counts && !pod_belongs_to_node(victim->pod))
        enqueue(loss, (struct vacancy){.old = victim, .impact = impact});
}

static int preempt_for(struct loss *loss, struct vacancy *vacancy)
{
    struct preemption preemption = sched_preempt(loss->sched, vacancy->replacement);
    if (preemption.node != NO_NODE)
        EACH_POINTER (victim, preemption.victims)
            take_victim(loss, victim, vacancy->impact);
    return preemption.node;
}

static bool place(struct loss *loss, struct vacancy *vacancy)
{
    int node = sched_pick(loss->sched, vacancy->replacement);
    if (node == NO_NODE)
        node = preempt_for(loss, vacancy);
    if (node != NO_NODE)
        sched_set(loss->sched, vacancy->replacement, node, PRESENCE_LIVE);
    return node != NO_NODE;
}

/* Whether the scheduler could tell two replacements apart. */
static bool are_twins(const struct vacancy *a, const struct vacancy *b)
{
    return a->impact == b->impact && a->old->pod->spec == b->old->pod->spec &&
           a->old->shape == b->old->shape;
}

static int compare_vacancies(const void *left, const void *right)
{
    const struct vacancy *a = *(struct vacancy *const *)left, *b = *(struct vacancy *const *)right;
    int order = a->awaits_deletion - b->awaits_deletion;
    order = order ? order : descending(a->priority, b->priority);
    if (!order && a->impact != b->impact)
        order = compare_workloads(a->impact->workload, b->impact->workload);
    order = order ? order : text_compare(a->old->pod->meta.name, b->old->pod->meta.name);
    return order ? order : descending((int64_t)b->arrival, (int64_t)a->arrival);
}

/* Victims join the queue as it is served, and always rank below the pod that took them. */
static void serve_queue(struct loss *loss, size_t next)
{
    const struct vacancy *previous = NULL;
    for (size_t sorted = next; next < loss->queue.count; next++) {
        struct vacancy **rest = loss->queue.items + next;
        if (sorted < loss->queue.count && (!previous || previous->priority != rest[0]->priority)) {
            vec_sort(rest, loss->queue.count - next, sizeof *rest, compare_vacancies);
            sorted = loss->queue.count;
        }
        struct vacancy *vacancy = rest[0];
        if (previous && previous->unplaced && are_twins(previous, vacancy)) {
            vacancy->unplaced = true;
        } else {
            if (vacancy->awaits_deletion)
                sched_set(loss->sched, vacancy->old, NO_NODE, PRESENCE_ABSENT);
            vacancy->replacement = sched_replacement(loss->sched, vacancy->old);
            vacancy->unplaced = !place(loss, vacancy);
        }
        previous = vacancy;
    }
}

/* Whether pods placed later could make way for this one: by being those that it must be near, or by
 * preempting where it may not. */
static bool depends_on_others(const struct pod_spec *spec)
{
    return spec->affinity.count || text_eq(spec->preemption_policy, "Never");
}

/* A second try for those that came too early, and for replacements that were preempted in turn. */
static void retry(struct loss *loss)
{
    size_t served = loss->queue.count;
    const struct vacancy *failed = NULL;
    for (size_t i = 0; i < served; i++) {
        struct vacancy *vacancy = loss->queue.items[i];
        bool again = vacancy->unplaced ? depends_on_others(vacancy->old->pod->spec)
                                       : vacancy->replacement->presence != PRESENCE_LIVE;
        if (!again)
            continue;
        if (!vacancy->replacement)
            vacancy->replacement = sched_replacement(loss->sched, vacancy->old);
        vacancy->unplaced = (failed && are_twins(failed, vacancy)) || !place(loss, vacancy);
        failed = vacancy->unplaced ? vacancy : NULL;
    }
    serve_queue(loss, served);
}

static void count_replacements(struct loss *loss)
{
    struct audit *audit = loss->audit;
    const int *domain_of = audit->topology->domain_of;
    int dead = domain_of[loss->outage->nodes.items[0]];
    int count = sched_node_count(loss->sched);
    struct nodes survivors = {ARENA_ARRAY(&loss->arena, int, (size_t)count), 0};
    for (int node = 0; node < count; node++)
        if (domain_of[node] != dead)
            survivors.items[survivors.count++] = node;
    EACH_POINTER (vacancy, loss->queue) {
        struct impact *impact = vacancy->impact;
        const struct pod_info *replacement = vacancy->replacement;
        if (!replacement || replacement->presence != PRESENCE_LIVE) {
            impact->pending++;
            if (replacement && !impact->why_pending && audit_covers(audit, impact->workload))
                pending_explain(audit, loss->outage, survivors, replacement, impact);
        } else if (domain_of[replacement->node] == dead) {
            impact->tolerating++;
        } else {
            VEC_PUSH(&audit->arena, &impact->landings, replacement->node);
        }
    }
}

static void check_budgets(struct loss *loss)
{
    EACH_POINTER (info, loss->ready_lost) {
        struct impact *impact = impact_on(loss, info->workload);
        const struct budgets *budgets = sched_budgets(loss->sched, info);
        EACH (budget, *budgets) {
            const struct budget_tally *tally = budget_index_find(loss->audit->budgets, *budget);
            int64_t left = tally->healthy - *map_counter(&loss->budget_losses, MAP_KEY(*budget));
            if (left < tally->needs && !impact->budget) {
                impact->budget = *budget;
                impact->budget_needs = tally->needs;
                impact->budget_left = left;
            }
        }
    }
}

static enum harm worst_harm(const struct impact *impact)
{
    const bool suffered[] = {
        [HARM_NOT_REPLACED] = impact->tolerating || impact->awaiting_deletion,
        [HARM_PREEMPTS] = impact->victims.count > 0,
        [HARM_PREEMPTED] = impact->preempted.count > 0,
        [HARM_BELOW_BUDGET] = impact->budget != NULL,
        [HARM_PENDING] = impact->pending > 0,
        [HARM_GONE] = impact->gone > 0,
        [HARM_DARK] = impact->dark && !impact->gone,
    };
    enum harm harm = HARM_DARK;
    while (harm > HARM_NONE && !suffered[harm])
        harm--;
    return harm;
}

static int compare_impacts(const void *left, const void *right)
{
    const struct impact *a = *(struct impact *const *)left, *b = *(struct impact *const *)right;
    int order = descending(a->harm, b->harm);
    order = order ? order : descending(a->pending, b->pending);
    order = order ? order : descending(a->lost, b->lost);
    return order ? order : compare_workloads(a->workload, b->workload);
}

static void sum_up(struct loss *loss)
{
    struct outage *outage = loss->outage;
    EACH_POINTER (impact, loss->touched) {
        if (!audit_covers(loss->audit, impact->workload) ||
            (!impact->lost && !impact->preempted.count))
            continue;
        impact->harm = worst_harm(impact);
        VEC_PUSH(&loss->audit->arena, &outage->impacts, impact);
        outage->pods_lost += impact->lost;
        outage->dark += impact->harm == HARM_DARK;
        outage->below_budget += impact->budget != NULL;
        outage->pending += impact->pending;
        outage->preempted += (int64_t)impact->preempted.count;
        outage->gone += impact->gone;
    }
    VEC_SORT(&outage->impacts, compare_impacts);
}

static void play(struct loss loss, struct outage *outage)
{
    loss.outage = outage;
    loss.impacts.arena = loss.budget_losses.arena = &loss.arena;
    size_t checkpoint = sched_checkpoint(loss.sched);
    lose_nodes(&loss);
    serve_queue(&loss, 0);
    retry(&loss);
    count_replacements(&loss);
    check_budgets(&loss);
    sum_up(&loss);
    sched_undo(loss.sched, checkpoint);
    EACH (node, outage->nodes)
        sched_set_unreachable(loss.sched, *node, false);
    arena_free(&loss.arena);
}

static int compare_outages(const void *left, const void *right)
{
    const struct outage *a = left, *b = right;
    int order = descending(a->dark, b->dark);
    order = order ? order : descending(a->gone, b->gone);
    order = order ? order : descending(a->pending, b->pending);
    order = order ? order : descending(a->below_budget, b->below_budget);
    order = order ? order : descending(a->preempted, b->preempted);
    order = order ? order : descending(a->pods_lost, b->pods_lost);
    return order ? order : text_compare(a->domain, b->domain);
}

void audit_outages(struct audit *audit)
{
    const struct topology *topology = audit->topology;
    int node_count = sched_node_count(audit->sched);
    EACH (name, topology->names)
        VEC_PUSH(&audit->arena, &audit->outages, (struct outage){.domain = *name});
    for (int node = 0; node < node_count; node++)
        if (topology->domain_of[node] >= 0)
            VEC_PUSH(&audit->arena, &audit->outages.items[topology->domain_of[node]].nodes, node);

    if (node_count > SAMPLED_FROM_NODES)
        sched_limit_search(audit->sched, SAMPLE_NODES, PREEMPTION_CANDIDATES);
    struct loss loss = {
        .audit = audit,
        .sched = audit->sched,
    };
    EACH (outage, audit->outages)
        play(loss, outage);
    VEC_SORT(&audit->outages, compare_outages);
}
