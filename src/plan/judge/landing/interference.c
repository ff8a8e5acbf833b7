#include "interference.h"

static bool are_related(struct sched *sched, const struct pod_info *a, const struct pod_info *b)
{
    return a->workload == b->workload || sched_heeds(sched, a, b) || sched_heeds(sched, b, a);
}

/* Whether some third pod's constraint or term counts them both. */
static bool are_counted_together(const struct pod_info *a, const struct pod_info *b)
{
    EACH_POINTER (ours, *sched_selections(a))
        EACH_POINTER (theirs, *sched_selections(b))
            if (ours == theirs && sched_selection_is_counted(ours))
                return true;
    return false;
}

/* A terminating pod still counts for pod affinity, until at some moment it does not. */
static bool leaves_its_mark(struct sched *sched, const struct pod_info *leaving,
                            const struct pod_info *pod)
{
    return (sched_terms(pod)->count && sched_heeds(sched, pod, leaving)) ||
           (sched_terms(leaving)->count && sched_heeds(sched, leaving, pod));
}

/* A surge has its workload to itself. Its released pod still counts for the scheduler, though the
 * view takes it for gone. */
static bool crosses_surge(struct sched *sched, const struct attempt *attempt, struct intent intent,
                          const struct pod_info *replacement)
{
    const struct workload *workload = intent.pod->workload;
    if (attempt->workload == workload->title && attempt->namespace == workload->namespace)
        return attempt->method == METHOD_SURGE || intent.method == METHOD_SURGE;
    return attempt->method == METHOD_SURGE && attempt->old &&
           (are_related(sched, replacement, attempt->old) ||
            are_counted_together(intent.pod, attempt->old));
}

bool interference_precedes(const struct view *view, struct flights in_flight, struct intent intent)
{
    struct sched *sched = view->sched;
    const struct pod_info *pod = intent.pod;
    bool predicted = intent_needs_landing(intent);
    const struct pod_info *replacement = predicted ? sched_replacement(sched, pod) : pod;
    EACH_POINTER (attempt, in_flight) {
        const struct pod_info *other = attempt->replacement;
        if (!attempt_is_settled(attempt) && crosses_surge(sched, attempt, intent, replacement))
            return true;
        if (attempt_is_open(attempt) && other &&
            (are_related(sched, replacement, other) || are_related(sched, pod, other) ||
             are_counted_together(pod, other)))
            return true;
        /* A replacement that has no prediction could take any node. The next view places it. */
        if (predicted && !attempt->predicted && !attempt_is_settled(attempt) &&
            !pod_is_finished(attempt->pod))
            return true;
        if (predicted && attempt->leaving && attempt->old &&
            leaves_its_mark(sched, attempt->old, replacement))
            return true;
    }
    return false;
}

static bool awaits_its_node(const struct attempt *attempt)
{
    return attempt_is_open(attempt) && !attempt->prediction.for_autoscaler;
}

/* Whether the other's replacement may come to a node that is feasible for the step's. Of two
 * that are nominated, the later was planned with the earlier in its place, so that is no news. */
static bool may_arrive(const struct attempt *other, const struct attempt *attempt)
{
    const struct prediction *ours = &attempt->prediction, *theirs = &other->prediction;
    return awaits_its_node(other) && !(ours->nominated && theirs->nominated) &&
           bitset_overlaps(theirs->nominated ? theirs->best : theirs->good, ours->feasible,
                           (size_t)attempt->nodes->count);
}

/* Whether the other's coming or going could undo the prediction in a way that is not a matter of
 * degree. */
static bool clashes(const struct attempt *attempt, const struct attempt *other)
{
    const struct prediction *ours = &attempt->prediction, *theirs = &other->prediction;
    if (other->nodes != attempt->nodes ||
        (other->leaving && bitset_has(ours->crowded, other->source)))
        return true;
    if (other->steering && theirs->steered &&
        bitset_overlaps(theirs->steered, ours->feasible, (size_t)attempt->nodes->count))
        return true;
    bool competes = ours->depends_on_load || (ours->has_ports && theirs->has_ports) ||
                    (ours->has_volumes && theirs->has_volumes);
    return competes && may_arrive(other, attempt);
}

/* The most that the other's coming and going can shift the score of a node for the step. */
static int64_t points_shifted(const struct attempt *attempt, const struct attempt *other)
{
    const struct prediction *prediction = &attempt->prediction;
    int changes = may_arrive(other, attempt) +
                  (other->leaving && bitset_has(prediction->feasible, other->source));
    double points = MAX((double)other->cpu_milli * prediction->points_per_cpu,
                        (double)other->memory_bytes * prediction->points_per_byte);
    return changes * (1 + (int64_t)MIN(points, INT32_MAX) + prediction->rounding_points);
}

static int64_t room_taken(const struct attempt *attempt, const struct attempt *other,
                          const char *resource)
{
    EACH (room, other->prediction.rooms)
        if (room->resource == resource)
            return may_arrive(other, attempt) ? room->request : 0;
    return 0;
}

/* Whether the prediction holds beside `others`, on top of what it has been told of so far. */
static bool withstands(const struct attempt *attempt, const struct attempt *const *others,
                       size_t count)
{
    const struct prediction *prediction = &attempt->prediction;
    int64_t shift = prediction->shift;
    for (size_t i = 0; i < count; i++) {
        if (!attempt_is_open(others[i]) && !others[i]->leaving && !others[i]->steering)
            continue;
        if (clashes(attempt, others[i]))
            return false;
        shift += points_shifted(attempt, others[i]);
    }
    EACH (room, prediction->rooms) {
        int64_t taken = room->taken;
        for (size_t i = 0; i < count; i++)
            taken += room_taken(attempt, others[i], room->resource);
        if (taken > MAX(0, room->spare))
            return false;
    }
    return !prediction->contested || shift < prediction->margin;
}

/* Whether the other's leaving may bring a Pending pod to a node that the step counts on, before its
 * replacement has got there. */
static bool lets_pending_pod_in(const struct view *view, const struct attempt *other,
                                const struct attempt *attempt)
{
    const struct pod_infos *pending = queue_unschedulable(view->queue);
    if (!pending->count || !awaits_its_node(attempt) || !other->leaving || !other->old ||
        other->nodes != attempt->nodes || other->old->node == NO_NODE ||
        !bitset_has(attempt->prediction.best, other->source))
        return false;
    int node = other->old->node;
    bool may = false;
    size_t checkpoint = sched_checkpoint(view->sched);
    sched_set(view->sched, other->old, NO_NODE, PRESENCE_ABSENT);
    if (attempt->replacement)
        sched_set(view->sched, attempt->replacement, NO_NODE, PRESENCE_ABSENT);
    EACH_POINTER (pod, *pending)
        may = may || (pod->presence == PRESENCE_ABSENT &&
                      sched_check(view->sched, pod, node, 0) == FILTER_NONE);
    sched_undo(view->sched, checkpoint);
    return may;
}

bool interference_admits(const struct view *view, struct flights in_flight,
                         const struct attempt *attempt)
{
    if (!attempt->predicted)
        return true;
    int64_t steered = attempt->prediction.steered_count;
    EACH_POINTER (other, in_flight)
        steered += other->steering ? other->prediction.steered_count : 0;
    if (attempt->steering && steered > view_cluster_policy(view)->max_steered_nodes)
        return false;
    EACH_POINTER (other, in_flight)
        if ((awaits_its_node(other) && !withstands(other, &attempt, 1)) ||
            lets_pending_pod_in(view, attempt, other) || lets_pending_pod_in(view, other, attempt))
            return false;
    return !awaits_its_node(attempt) ||
           withstands(attempt, (const struct attempt *const *)in_flight.items, in_flight.count);
}

/* If the others can fill a node, there is no telling how far down the list a replacement goes. */
static bool widen(struct prediction *prediction, int nodes)
{
    bool any = false, widened = false;
    EACH (room, prediction->rooms)
        any |= room->taken > MAX(0, room->least_spare);
    for (int node = 0; prediction->shift && prediction->behind && node < nodes; node++) {
        if (bitset_has(prediction->good, node) && !bitset_has(prediction->best, node) &&
            (any || prediction->behind[node] <= prediction->shift)) {
            bitset_add(prediction->best, node);
            widened = true;
        }
    }
    return widened;
}

/* It is not taken back when the other lands: a slow replacement meets all that have landed since it
 * was predicted. */
bool interference_note(struct attempt *attempt, const struct attempt *other)
{
    if (!awaits_its_node(attempt) || other->nodes != attempt->nodes)
        return false;
    attempt->prediction.shift += points_shifted(attempt, other);
    EACH (room, attempt->prediction.rooms)
        room->taken += room_taken(attempt, other, room->resource);
    return widen(&attempt->prediction, attempt->nodes->count);
}
