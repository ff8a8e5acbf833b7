#include "candidates.h"

#include <stdlib.h>

static int64_t deletion_cost(const struct pod *pod)
{
    int64_t cost;
    return text_to_int(labels_get(pod->meta.annotations, ANNOTATION_DELETION_COST), &cost) ? cost
                                                                                           : 0;
}

static bool prefers_to_stay(const struct pod *pod)
{
    return labels_get(pod->meta.annotations, ANNOTATION_PREFER_NO_EVICTION);
}

#define RETURN_IF_DIFFERENT(a, b)                                                                  \
    do {                                                                                           \
        if ((a) != (b))                                                                            \
            return (a) < (b) ? -1 : 1;                                                             \
    } while (0)

static uint64_t start_of(const char *name)
{
    uint64_t start = 0;
    for (size_t i = 0; i < sizeof start; i++)
        start = start << 8 | (name && *name ? (unsigned char)*name++ : 0);
    return start;
}

struct candidate candidate_new(struct pod_info *info)
{
    const struct pod *pod = info->pod;
    return (struct candidate){info, pod->meta.namespace, pod->meta.name, start_of(pod->meta.name),
                              .importance = {pod_priority(pod->spec), (int)pod_qos(pod->spec),
                                             prefers_to_stay(pod), deletion_cost(pod)}};
}

int importance_compare(const struct importance *a, const struct importance *b)
{
    RETURN_IF_DIFFERENT(a->priority, b->priority);
    RETURN_IF_DIFFERENT(a->qos, b->qos);
    RETURN_IF_DIFFERENT(a->prefers_to_stay, b->prefers_to_stay);
    RETURN_IF_DIFFERENT(a->deletion_cost, b->deletion_cost);
    return 0;
}

/* Utilization comes after importance, as descheduler's users expect: it would otherwise take the
 * largest pod, whatever its priority. It comes after disruption too, so that a node gives several
 * cheap pods before a dear one. Then the smaller pod goes, which leaves room for more. */
static int by_merit(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    RETURN_IF_DIFFERENT(a->disruption == DISRUPTS_LEADER, b->disruption == DISRUPTS_LEADER);
    RETURN_IF_DIFFERENT(b->urgency, a->urgency);
    RETURN_IF_DIFFERENT(goal_compare_placement(&a->relief, &b->relief), 0);
    RETURN_IF_DIFFERENT(a->importance.priority, b->importance.priority);
    RETURN_IF_DIFFERENT(a->disruption, b->disruption);
    RETURN_IF_DIFFERENT(importance_compare(&a->importance, &b->importance), 0);
    RETURN_IF_DIFFERENT(b->due, a->due);
    RETURN_IF_DIFFERENT(goal_compare_load(&a->relief, &b->relief), 0);
    RETURN_IF_DIFFERENT(a->size, b->size);
    if (a->namespace != b->namespace)
        RETURN_IF_DIFFERENT(text_compare(a->namespace, b->namespace), 0);
    RETURN_IF_DIFFERENT(a->name_start, b->name_start);
    int order = text_compare(a->name, b->name);
    return order ? order : a->pod->simulated - b->pod->simulated;
}

static bool have_same_terms(const struct pod_spec *a, const struct pod_spec *b)
{
    return a->affinity.items == b->affinity.items &&
           a->anti_affinity.items == b->anti_affinity.items &&
           a->preferred_affinity.items == b->preferred_affinity.items &&
           a->preferred_anti_affinity.items == b->preferred_anti_affinity.items;
}

/* Whether the rules see no difference between two pods, such as two of a StatefulSet. */
static bool price_alike(const struct pod_info *a, const struct pod_info *b)
{
    if (a->shape == b->shape)
        return true;
    const struct selections *ours = sched_selections(a), *theirs = sched_selections(b);
    const struct pod_spec *one = a->pod->spec, *other = b->pod->spec;
    return a->workload == b->workload && sched_owner(a) == sched_owner(b) &&
           one->containers.items == other->containers.items &&
           one->tolerations.items == other->tolerations.items &&
           one->node_affinity == other->node_affinity &&
           one->node_selector.items == other->node_selector.items &&
           one->preferred_nodes.items == other->preferred_nodes.items &&
           have_same_terms(one, other) && ours->count == theirs->count &&
           (!ours->count ||
            memcmp(ours->items, theirs->items, ours->count * sizeof *ours->items) == 0);
}

static bool are_priced_together(const struct view *view, const struct pod_info *a,
                                const struct pod_info *b)
{
    return a->shape == b->shape || (price_alike(a, b) && goal_covers_alike(view, a, b));
}

/* Prices runs of like pods together, with the result that each would have by itself. */
static void add_reliefs(const struct view *view, const struct goal *goal,
                        struct candidates *candidates)
{
    int *nodes = memory_alloc(candidates->count, sizeof *nodes);
    for (size_t start = 0, count = 0; start < candidates->count; start += count) {
        struct candidate *run = &candidates->items[start];
        for (count = 0; start + count < candidates->count &&
                        are_priced_together(view, run->pod, run[count].pod);
             count++)
            nodes[count] = run[count].pod->node;
        goal_reliefs(view, goal, run->pod, (struct nodes){nodes, count}, &run->relief, sizeof *run);
        for (size_t i = 1; i < count; i++)
            if (run[i].pod->demand != run->pod->demand || view->options->usages.count)
                goal_reprice_load(view, goal, run[i].pod, &run[i].relief);
    }
    free(nodes);
}

/* Where all must go, those that are hardest to place go while there is most room: pods that are
 * tied to some nodes, then large ones. */
static double difficulty(const struct pod_spec *spec, double size)
{
    return size + (spec->node_selector.count || spec->node_affinity);
}

/* Then it is the last Ready replica only until the sibling's replacement has started. */
static bool follows_sibling(const struct view *view, const struct pod_info *pod)
{
    const struct owner_reference *ours = meta_controller(&pod->pod->meta);
    if (!ours || pod->workload->desired < 2)
        return false;
    EACH (move, *view->relocations) {
        const struct owner_reference *theirs = meta_controller(&move->pod->meta);
        if (move->to && theirs && text_eq(theirs->name, ours->name) &&
            text_eq(move->pod->meta.namespace, pod->workload->namespace))
            return true;
    }
    return false;
}

enum disruption candidates_disruption(const struct view *view, const struct pod_info *pod)
{
    if (pod->workload->desired > 1 && pod_is_leader(pod->pod))
        return DISRUPTS_LEADER;
    bool last = is_last_ready_replica(pod) && !follows_sibling(view, pod);
    if (last && !view_policy(view, pod)->keeps_last_replica)
        return DISRUPTS_SERVICE;
    return sched_has_state(pod) ? DISRUPTS_STATE : last ? DISRUPTS_BY_SURGE : DISRUPTS_REPLICA;
}

/* All that is the same for replicas. */
static struct candidate candidate_for(const struct view *view, struct pod_info *pod)
{
    const struct demand *demand = pod->demand;
    struct candidate candidate = candidate_new(pod);
    candidate.disruption = candidates_disruption(view, pod);
    candidate.size = MAX((double)MAX(1, demand->score_cpu_milli) / view->cluster_cpu_milli,
                         (double)demand->score_memory_bytes / view->cluster_memory_bytes);
    candidate.room =
        (struct claim_on_room){1, (double)demand_of(demand, sched_resource(view->sched, "cpu")),
                               (double)demand_of(demand, sched_resource(view->sched, "memory"))};
    return candidate;
}

static bool are_replicas(const struct pod_info *a, const struct pod_info *b)
{
    return a->shape == b->shape && a->demand == b->demand && a->ready == b->ready &&
           a->pod->meta.annotations.items == b->pod->meta.annotations.items;
}

void candidates_rate(const struct view *view, const struct goal *goal, struct pod_infos pods,
                     struct candidates *out)
{
    struct candidate last = {0};
    out->count = 0;
    EACH_POINTER (pod, pods) {
        if (!last.pod || !are_replicas(last.pod, pod)) {
            if (!goal_may_take(view, goal, pod))
                continue;
            last = candidate_for(view, pod);
        }
        last.pod = pod;
        last.name = pod->pod->meta.name;
        last.name_start = start_of(last.name);
        last.urgency = goal->aim == AIM_EMPTY_NODE || goal->aim == AIM_DRAIN
                           ? difficulty(pod->pod->spec, last.size)
                       : goal->source->urgency ? goal->source->urgency(goal, pod)
                                               : 0;
        last.due = view->due.count && map_get(&view->due, MAP_KEY(pod));
        VEC_PUSH(NULL, out, last);
    }
    if (out->count && goal->aim != AIM_PLACE_POD)
        add_reliefs(view, goal, out);
}

void candidates_list(const struct view *view, const struct goal *goal, struct candidates *out)
{
    struct pod_infos pods = {0};
    goal_list(view, goal, &pods);
    candidates_rate(view, goal, pods, out);
    free(pods.items);
}

bool candidates_precede(const struct candidate *a, const struct candidate *b)
{
    return by_merit(a, b) < 0;
}

void candidates_sort(struct candidates *candidates)
{
    VEC_SORT(candidates, by_merit);
}

struct candidates candidates_sorted(const struct candidates *candidates)
{
    struct candidates sorted = {0};
    EACH (candidate, *candidates)
        VEC_PUSH(NULL, &sorted, *candidate);
    candidates_sort(&sorted);
    return sorted;
}

bool candidates_have_twin_before(const struct candidates *candidates, size_t at)
{
    const struct pod_info *pod = candidates->items[at].pod;
    for (size_t i = 0; i < at; i++)
        if (candidates->items[i].pod->node == pod->node &&
            candidates->items[i].pod->shape == pod->shape)
            return true;
    return false;
}

bool candidates_alike(struct sched *sched, const struct candidate *a, const struct candidate *b)
{
    return goal_compare_placement(&a->relief, &b->relief) == 0 && price_alike(a->pod, b->pod) &&
           sched_volumes_alike(sched, a->pod, b->pod);
}
