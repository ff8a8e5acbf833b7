/* Plays each domain's outage in the scheduling core, as Kubernetes would: the nodes stay, tainted
 * unreachable, and their pods are deleted but linger. Then it sums the recovery up by workload. */
#include <inttypes.h>
#include <stdlib.h>

#include "order.h"
#include "pending.h"
#include "proposal.h"
#include "respread/budgets.h"
#include "respread/map.h"
#include "respread/queue.h"
#include "respread/shortfall.h"

#define MOST_MAKES_NAMED 3

struct loss {
    struct audit *audit;
    struct outage *outage;
    int domain;
    struct arena arena; /* for one outage, as is the rest */
    struct map impacts;
    struct map budget_losses;
    struct VEC(struct impact *) touched;
    struct VEC(struct pod_info *) ready_lost;
};

/* Once the recovery has settled, so that only survivors are Ready. */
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

static void count_loss(struct loss *loss, const struct recovery_entry *entry, struct impact *impact)
{
    struct arena *arena = &loss->audit->arena;
    if (entry->preemptor) {
        VEC_PUSH(arena, &impact_on(loss, entry->preemptor->pod->workload)->victims,
                 (struct victim){entry->old, entry->from});
        VEC_PUSH(arena, &impact->preempted, entry->from);
    } else {
        impact->lost++;
        impact->awaiting_deletion += entry->awaits_deletion;
    }
    if (!entry->was_ready)
        return;
    impact->ready++;
    impact->dark |= entry->was_last_ready;
    VEC_PUSH(&loss->arena, &loss->ready_lost, entry->old);
    const struct budgets *budgets = sched_budgets(loss->audit->sched, entry->old);
    EACH (budget, *budgets)
        ++*map_counter(&loss->budget_losses, MAP_KEY(*budget));
}

static void count_replacement(struct loss *loss, const struct recovery_entry *entry,
                              struct impact *impact)
{
    enum recovery_outcome outcome = recovery_outcome(entry);
    struct arena *arena = &loss->audit->arena;
    if (entry->doubt && !impact->doubt)
        impact->doubt = entry->doubt;
    if (outcome == RECOVERY_PENDING)
        impact->pending++;
    else if (outcome == RECOVERY_UNKNOWN)
        impact->unknown++;
    else if (outcome == RECOVERY_GONE)
        impact->gone += impact->workload->ownerless;
    else if (outcome == RECOVERY_STAYS ||
             loss->audit->topology->domain_of[entry->pod->node] == loss->domain)
        impact->tolerating++;
    else if (outcome == RECOVERY_UNFIT)
        VEC_PUSH(arena, &impact->unfit, entry->pod->node);
    else
        VEC_PUSH(arena, &impact->landings, entry->pod->node);
    if (impact->unfit.count && !impact->why_unfit)
        impact->why_unfit = arena_text(arena, entry->unfit);
}

static void count_entries(struct loss *loss, const struct recovery_entries *entries)
{
    EACH_POINTER (entry, *entries) {
        if (entry->old) {
            struct impact *impact = impact_on(loss, entry->old->workload);
            count_loss(loss, entry, impact);
            count_replacement(loss, entry, impact);
        } else if (recovery_outcome(entry) == RECOVERY_PENDING &&
                   !pod_belongs_to_node(entry->pod->pod)) {
            loss->outage->still_pending += audit_covers(loss->audit, entry->pod->workload);
        }
    }
}

/* For each workload's first replacement that has no node. */
static void explain_entries(struct loss *loss, const struct recovery_entries *entries)
{
    struct audit *audit = loss->audit;
    int count = sched_node_count(audit->sched);
    struct nodes survivors = {ARENA_ARRAY(&loss->arena, int, (size_t)count), 0};
    for (int node = 0; node < count; node++)
        if (audit->topology->domain_of[node] != loss->domain)
            survivors.items[survivors.count++] = node;
    EACH_POINTER (entry, *entries) {
        if (!entry->old || recovery_outcome(entry) != RECOVERY_PENDING ||
            !audit_covers(audit, entry->old->workload))
            continue;
        struct impact *impact = impact_on(loss, entry->old->workload);
        if (entry->refusal && !impact->blocker) {
            impact->blocker = BLOCKER_NOT_CREATED;
            impact->why_pending = arena_text(&audit->arena, entry->refusal);
        } else if (!entry->refusal &&
                   (!impact->blocker || impact->blocker == BLOCKER_NOT_CREATED)) {
            pending_explain(audit, loss->outage, survivors, entry->pod, impact);
        }
    }
}

/* Nodes are lacking only if a workload that is reported on suffers from it. */
static void count_shortfall(struct loss *loss, const struct recovery *recovery)
{
    struct audit *audit = loss->audit;
    struct outage *outage = loss->outage;
    struct shortfall shortfall = shortfall_find(audit->sched, recovery, &loss->arena);
    EACH_POINTER (entry, shortfall.pods) {
        impact_on(loss, entry->old->workload)->lacking_room++;
        outage->lacking_room += audit_covers(audit, entry->old->workload);
    }
    if (!outage->lacking_room)
        return;
    outage->nodes_lacking = shortfall.node_count;
    EACH (nodes, shortfall.nodes) {
        int zone = audit->zones->domain_of[nodes->beside];
        VEC_PUSH(&audit->arena, &outage->nodes_to_add,
                 (struct nodes_to_add){nodes->count,
                                       sched_node(audit->sched, nodes->like)->meta.name,
                                       zone < 0 ? NULL : audit->zones->names.items[zone]});
    }
}

void outage_describe_new_nodes(const struct outage *outage, struct buffer *out)
{
    size_t named = MIN(outage->nodes_to_add.count, MOST_MAKES_NAMED);
    int64_t others = outage->nodes_lacking;
    for (size_t i = 0; i < named; i++) {
        const struct nodes_to_add *nodes = &outage->nodes_to_add.items[i];
        others -= nodes->count;
        buffer_add_text(out, !i ? "" : others ? ", " : " and ");
        buffer_printf(out, "%" PRId64 " node%s like %s%s%s", nodes->count,
                      text_plural((size_t)nodes->count), nodes->like, nodes->domain ? " in " : "",
                      nodes->domain ? nodes->domain : "");
    }
    if (others)
        buffer_printf(out, " and %" PRId64 " more", others);
}

static void check_budgets(struct loss *loss)
{
    EACH_POINTER (info, loss->ready_lost) {
        struct impact *impact = impact_on(loss, info->workload);
        const struct budgets *budgets = sched_budgets(loss->audit->sched, info);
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
        [HARM_UNKNOWN] = impact->unknown > 0,
        [HARM_NOT_REPLACED] = impact->tolerating || impact->awaiting_deletion,
        [HARM_PREEMPTS] = impact->victims.count > 0,
        [HARM_PREEMPTED] = impact->preempted.count > 0,
        [HARM_BELOW_BUDGET] = impact->budget != NULL,
        [HARM_UNFIT] = impact->unfit.count > 0,
        [HARM_PENDING] = impact->pending > 0,
        [HARM_GONE] = impact->gone > 0,
        [HARM_DARK] = impact->dark && !impact->gone,
    };
    enum harm harm = HARM_DARK;
    while (harm > HARM_NONE && !suffered[harm])
        harm--;
    return harm;
}

static enum outage_verdict verdict_on(const struct impact *impact)
{
    bool placeholder = pod_priority(impact->workload->pods.items[0]->pod->spec) < 0;
    if (((impact->pending || impact->unfit.count) && !placeholder) ||
        (impact->harm == HARM_DARK && !impact_is_single(impact) && !placeholder))
        return OUTAGE_FAILS;
    return impact->harm == HARM_NONE      ? OUTAGE_SURVIVED
           : impact->harm == HARM_UNKNOWN ? OUTAGE_UNKNOWN
                                          : OUTAGE_DEGRADES;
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
        if (!audit_covers(loss->audit, impact->workload))
            continue;
        impact->harm = worst_harm(impact);
        VEC_PUSH(&loss->audit->arena, &outage->impacts, impact);
        outage->verdict = MAX(outage->verdict, verdict_on(impact));
        outage->unfit += (int64_t)impact->unfit.count;
        outage->unknown += impact->unknown;
        outage->pods_lost += impact->lost;
        outage->dark += impact->harm == HARM_DARK;
        outage->dark_singles += impact_is_single(impact);
        outage->below_budget += impact->budget != NULL;
        outage->pending += impact->pending;
        outage->preempted += (int64_t)impact->preempted.count;
        outage->gone += impact->gone;
    }
    VEC_SORT(&outage->impacts, compare_impacts);
}

static void play(struct audit *audit, int domain, struct pod_infos waiting, bool with_reasons)
{
    struct outage *outage = &audit->outages.items[domain];
    struct loss loss = {.audit = audit, .outage = outage, .domain = domain};
    loss.impacts.arena = loss.budget_losses.arena = &loss.arena;
    struct recovery *recovery = recovery_new(audit->sched, waiting, audit->now_ms, &loss.arena);
    EACH (node, outage->nodes)
        EACH_POINTER (pod, *sched_pods_on(audit->sched, *node))
            if (proposal_placed(audit, pod->workload))
                recovery_serve_last(recovery, pod->workload);
    recovery_play_outage(recovery, (struct nodes){outage->nodes.items, outage->nodes.count});
    count_entries(&loss, recovery_entries(recovery));
    check_budgets(&loss);
    sum_up(&loss);
    if (with_reasons && outage->pending) {
        explain_entries(&loss, recovery_entries(recovery));
        count_shortfall(&loss, recovery);
    }
    recovery_undo_outage(recovery);
    arena_free(&loss.arena);
}

static int compare_outages(const void *left, const void *right)
{
    const struct outage *a = left, *b = right;
    int order = descending(a->verdict, b->verdict);
    order = order ? order : descending(a->dark, b->dark);
    order = order ? order : descending(a->gone, b->gone);
    order = order ? order : descending(a->pending + a->unfit, b->pending + b->unfit);
    order = order ? order : descending(a->below_budget, b->below_budget);
    order = order ? order : descending(a->preempted, b->preempted);
    order = order ? order : descending(a->pods_lost, b->pods_lost);
    return order ? order : text_compare(a->domain, b->domain);
}

static void play_all(struct audit *audit, bool with_reasons)
{
    const struct topology *topology = audit->topology;
    int node_count = sched_node_count(audit->sched);
    EACH (name, topology->names)
        VEC_PUSH(&audit->arena, &audit->outages, (struct outage){.domain = *name});
    for (int node = 0; node < node_count; node++)
        if (topology->domain_of[node] >= 0)
            VEC_PUSH(&audit->arena, &audit->outages.items[topology->domain_of[node]].nodes, node);

    recovery_limit_search(audit->sched);
    struct pod_infos waiting =
        queue_gather(queue_new(audit->sched, audit->now_ms), (struct pod_infos){0});
    for (int domain = 0; domain < (int)audit->outages.count; domain++)
        play(audit, domain, waiting, with_reasons);
    VEC_SORT(&audit->outages, compare_outages);
}

void audit_outages(struct audit *audit)
{
    play_all(audit, true);
}

struct exposures audit_exposure(const struct audit_options *options, struct arena *arena)
{
    struct exposures exposures = {0};
    struct audit *audit = audit_new(options);
    play_all(audit, false);
    EACH (outage, audit->outages)
        VEC_PUSH(arena, &exposures,
                 (struct exposure){arena_text(arena, outage->domain), outage->dark, outage->pending,
                                   outage->below_budget});
    audit_free(audit);
    return exposures;
}
