#include "room_for_loss.h"

#include "respread/shortfall.h"

const struct topology *room_for_loss_domains(const struct view *view)
{
    const char *key = view_cluster_policy(view)->keep_room_for_loss_of;
    return text_empty(key) ? NULL : sched_topology(view->sched, pool_text(view_pool(view), key));
}

/* A node that is still being emptied goes as well, and its pods need room like the others. */
static uint64_t *list_removed(const struct request *request, struct arena *arena)
{
    const struct view *view = request->view;
    uint64_t *removed = search_avoid(request, NULL, arena);
    for (int node = 0; node < view->nodes->count; node++)
        if (node_is_empty(view->sched, node) && !node_kept_by(sched_node(view->sched, node)))
            bitset_add(removed, node);
    return removed;
}

/* One of the pods that would find no node for want of room, or NULL. */
static const struct pod_info *find_stranded(const struct view *view, const struct topology *domains,
                                            int domain, const uint64_t *removed)
{
    struct arena arena = {0};
    struct nodes dead = {ARENA_ARRAY(&arena, int, (size_t)view->nodes->count), 0};
    for (int node = 0; node < view->nodes->count; node++)
        if (domains->domain_of[node] == domain || bitset_has(removed, node))
            dead.items[dead.count++] = node;
    struct recovery *recovery =
        recovery_new(view->sched, (struct pod_infos){0}, view->now_ms, &arena);
    recovery_play_outage(recovery, dead);
    /* A pod also lacks room if the nodes that would take it are all among those removed. */
    EACH (node, dead)
        if (domains->domain_of[*node] != domain)
            sched_set_unreachable(view->sched, *node, false);
    struct recovery_entries pods = (int)dead.count == view->nodes->count
                                       ? *recovery_entries(recovery)
                                       : shortfall_find(view->sched, recovery, &arena).pods;
    const struct pod_info *stranded = pods.count ? pods.items[0]->old : NULL;
    recovery_undo_outage(recovery);
    arena_free(&arena);
    return stranded;
}

static struct hold play_outages(const struct request *request, const struct topology *domains)
{
    const struct view *view = request->view;
    struct arena arena = {0};
    const uint64_t *removed = list_removed(request, &arena);
    struct hold hold = NO_HOLD;
    recovery_limit_search(view->sched);
    for (int domain = 0; !hold.cause && domain < (int)domains->names.count; domain++) {
        const struct pod_info *stranded = find_stranded(view, domains, domain, removed);
        if (stranded)
            hold = HOLD_WITH(LOSS_WOULD_STRAND,
                             .texts = {view_node_name(view, request->goal->node),
                                       domains->names.items[domain], stranded->workload->namespace,
                                       stranded->workload->title});
    }
    sched_limit_search(view->sched, 0, 0);
    arena_free(&arena);
    return hold;
}

struct hold room_for_loss_check(const struct request *request, struct attempts steps,
                                struct effort_used *used)
{
    const struct view *view = request->view;
    const struct topology *domains = room_for_loss_domains(view);
    const char *node = view_node_name(view, request->goal->node);
    if (!domains)
        return NO_HOLD;
    if (domains->names.count < 2)
        return HOLD_WITH(FEW_DOMAINS, .texts = {node, domains->key});
    if (request->effort.work_for_outages <= 0)
        return HOLD_WITH(LOSS_NOT_TRIED, .texts = {node, domains->key});
    size_t checkpoint = sched_checkpoint(view->sched);
    EACH (step, steps)
        attempt_try(view, step);
    struct hold hold = play_outages(request, domains);
    sched_undo(view->sched, checkpoint);
    if (hold.cause)
        used->work_for_outages +=
            MIN((int64_t)sched_pods(view->sched)->count * 100, USUAL_WORK / 4);
    return hold;
}
