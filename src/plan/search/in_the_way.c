#include "in_the_way.h"

#include <stdlib.h>

#include "../judge/checks/allowed.h"
#include "rankings.h"

static void list_holders(const struct view *view, const struct pod_info *pod, int node,
                         struct pod_infos *out)
{
    EACH (need, pod->demand->needs) {
        if (need_lacks(need, node) <= 0)
            continue;
        EACH_POINTER (other, holders_of(view, need->resource)[node].pods) {
            bool listed = false;
            for (const struct need *earlier = pod->demand->needs.items; earlier < need; earlier++)
                listed |=
                    need_lacks(earlier, node) > 0 && demand_of(other->demand, earlier->resource);
            if (!listed && other->presence == PRESENCE_LIVE)
                VEC_PUSH(NULL, out, other);
        }
    }
}

bool pod_has_volumes(struct sched *sched, const struct pod_info *pod)
{
    EACH (volume, pod->pod->spec->volumes)
        if (!text_empty(volume->claim_name))
            return true;
    return sched_volumes_compete(sched, pod);
}

static bool have_common_port(struct containers ours, struct containers theirs)
{
    EACH (one, ours)
        EACH (port, one->ports)
            EACH (other, theirs)
                EACH (taken, other->ports)
                    if (port->host_port > 0 && port->host_port == taken->host_port)
                        return true;
    return false;
}

static bool holds_port(const struct pod_spec *ours, const struct pod_spec *theirs)
{
    return have_common_port(ours->containers, theirs->containers) ||
           have_common_port(ours->containers, theirs->init_containers) ||
           have_common_port(ours->init_containers, theirs->containers) ||
           have_common_port(ours->init_containers, theirs->init_containers);
}

static void list_neighbours(struct sched *sched, const struct pod_info *pod, int node,
                            enum filter filter, struct pod_infos *out)
{
    EACH_POINTER (other, *sched_pods_on(sched, node))
        if (other->presence == PRESENCE_LIVE &&
            (filter == FILTER_PORTS ? holds_port(pod->pod->spec, other->pod->spec)
                                    : pod_has_volumes(sched, other)))
            VEC_PUSH(NULL, out, other);
}

static bool share_domain(const struct topology *topology, int a, int b)
{
    return topology->domain_of[a] >= 0 && topology->domain_of[a] == topology->domain_of[b];
}

static void list_selected(const struct selection *selection, const struct topology *topology,
                          int node, struct pod_infos *out)
{
    size_t kept = out->count, start = out->count;
    sched_selected(selection, out);
    for (size_t i = start; i < out->count; i++)
        if (share_domain(topology, node, out->items[i]->node))
            out->items[kept++] = out->items[i];
    out->count = kept;
}

static void list_bearers(struct sched *sched, const struct term *term, int node,
                         struct pod_infos *out)
{
    EACH (entry, term->bearers) {
        if (!entry->live || !share_domain(term->topology, node, entry->node))
            continue;
        EACH_POINTER (other, *sched_pods_on(sched, entry->node))
            EACH_POINTER (borne, *sched_terms(other))
                if (borne == term && other->presence == PRESENCE_LIVE)
                    VEC_PUSH(NULL, out, other);
    }
}

static void list_repellers(struct sched *sched, const struct pod_info *pod, int node,
                           struct pod_infos *out)
{
    EACH_POINTER (term, *sched_terms(pod))
        if (term->kind == TERM_ANTI_AFFINITY)
            list_selected(term->selection, term->topology, node, out);
    struct terms others = {0};
    sched_terms_matching(pod, &others);
    EACH_POINTER (term, others)
        if (term->kind == TERM_ANTI_AFFINITY)
            list_bearers(sched, term, node, out);
    free(others.items);
}

void in_the_way_list(const struct view *view, const struct pod_info *pod, int node,
                     enum filter filter, struct pod_infos *out)
{
    if (filter == FILTER_POD_AFFINITY) {
        list_repellers(view->sched, pod, node, out);
    } else if (filter == FILTER_SPREAD) {
        EACH_POINTER (spread, *sched_spreads(view->sched, pod))
            if (spread->constraint.when_unsatisfiable == SPREAD_DO_NOT_SCHEDULE)
                list_selected(spread->selection, spread->topology, node, out);
    } else if (filter == FILTER_RESOURCES) {
        list_holders(view, pod, node, out);
    } else if (FILTERS_FOR_ROOM & 1U << filter) {
        list_neighbours(view->sched, pod, node, filter, out);
    }
}

/* A namespace that every strategy keeps out of is not opened by makeRoomFor. */
static bool is_reached(const struct policy *policy, const char *namespace)
{
    bool any = false;
    EACH (profile, policy->profiles) {
        EACH (strategy, profile->strategies) {
            if (name_filter_admits(&strategy->namespaces, namespace))
                return true;
            any = true;
        }
    }
    return !any;
}

static bool has_agreed(const struct request *request, const struct pod_info *pod)
{
    const struct policy *asking = request->goal->policy, *own = view_policy(request->view, pod);
    const char *namespace = pod->workload->namespace;
    return (request->goal->aim == AIM_PLACE_POD ? own->room_for_pending : own->room_for_cures) &&
           request->moves_aside < own->max_moves_for_room &&
           view_in_scope(request->view, namespace) && is_reached(own, namespace) &&
           (!asking->namespace || asking == own);
}

/* No strategy has selected the pod, so no one profile speaks for it, and all are asked. */
struct hold in_the_way_may_move(const struct request *request, const struct pod_info *served,
                                struct pod_info *pod)
{
    const struct view *view = request->view;
    if (pod_priority(pod->pod->spec) > pod_priority(served->pod->spec))
        return HOLD(OUTRANKS);
    if (!has_agreed(request, pod))
        return HOLD(GIVES_NO_ROOM);
    struct hold hold = judge(view, request->ledger,
                             (struct intent){.goal = request->goal, .pod = pod, .aside = true},
                             JUDGE_CHECKS, NULL);
    return hold.cause ? hold : protections_find(view, view_policy(view, pod), NULL, pod, NULL);
}
