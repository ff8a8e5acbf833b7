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
static bool crosses_surge(struct sched *sched, const struct step *step, struct intent intent,
                          const struct pod_info *replacement)
{
    const struct workload *workload = intent.pod->workload;
    if (step->workload == workload->title && step->namespace == workload->namespace)
        return step->method == METHOD_SURGE || intent.method == METHOD_SURGE;
    return step->method == METHOD_SURGE && step->old &&
           (are_related(sched, replacement, step->old) ||
            are_counted_together(intent.pod, step->old));
}

bool interference_precedes(const struct view *view, struct steps in_flight, struct intent intent)
{
    struct sched *sched = view->sched;
    const struct pod_info *pod = intent.pod;
    bool predicted = intent_needs_landing(intent);
    const struct pod_info *replacement = predicted ? sched_replacement(sched, pod) : pod;
    EACH_POINTER (step, in_flight) {
        const struct pod_info *other = step->replacement;
        if (!step_is_settled(step) && crosses_surge(sched, step, intent, replacement))
            return true;
        if (step_is_open(step) && other &&
            (are_related(sched, replacement, other) || are_related(sched, pod, other) ||
             are_counted_together(pod, other)))
            return true;
        /* A replacement that has no prediction could take any node. The next view places it. */
        if (predicted && !step->predicted && !step_is_settled(step) && !pod_is_finished(step->pod))
            return true;
        if (predicted && step->leaving && step->old &&
            leaves_its_mark(sched, step->old, replacement))
            return true;
    }
    return false;
}

static bool overlap(const uint64_t *a, const uint64_t *b, int nodes)
{
    for (size_t i = 0; i < bitset_words((size_t)nodes); i++)
        if (a[i] & b[i])
            return true;
    return false;
}

static bool has_prediction_at_stake(const struct step *step)
{
    return step_is_open(step) && !step->prediction.for_autoscaler;
}

/* Whether the other's replacement may come to a node that is feasible for the step's. */
static bool may_arrive(const struct step *other, const struct step *step)
{
    return has_prediction_at_stake(other) &&
           overlap(other->prediction.good, step->prediction.feasible, step->nodes->count);
}

/* Whether the other's coming or going could undo the prediction in a way that is not a matter of
 * degree. */
static bool clashes(const struct step *step, const struct step *other)
{
    const struct prediction *ours = &step->prediction, *theirs = &other->prediction;
    if (other->nodes != step->nodes || (other->leaving && bitset_has(ours->crowded, other->source)))
        return true;
    if (other->steering && overlap(theirs->steered, ours->feasible, step->nodes->count))
        return true;
    bool competes = ours->depends_on_load || (ours->has_ports && theirs->has_ports) ||
                    (ours->has_volumes && theirs->has_volumes);
    return competes && may_arrive(other, step);
}

/* The most that the other's coming and going can shift the score of a node for the step. */
static int64_t points_shifted(const struct step *step, const struct step *other)
{
    const struct prediction *prediction = &step->prediction;
    int changes = may_arrive(other, step) +
                  (other->leaving && bitset_has(prediction->feasible, other->source));
    double points = MAX((double)other->cpu_milli * prediction->points_per_cpu,
                        (double)other->memory_bytes * prediction->points_per_byte);
    return changes * (1 + (int64_t)MIN(points, INT32_MAX) + prediction->rounding_points);
}

static int64_t room_taken(const struct step *step, const struct step *other, const char *resource)
{
    EACH (room, other->prediction.rooms)
        if (room->resource == resource)
            return may_arrive(other, step) ? room->request : 0;
    return 0;
}

/* Whether the prediction holds beside `others`, on top of what it has been told of so far. */
static bool withstands(const struct step *step, const struct step *const *others, size_t count)
{
    const struct prediction *prediction = &step->prediction;
    int64_t shift = prediction->shift;
    for (size_t i = 0; i < count; i++) {
        if (!step_is_open(others[i]) && !others[i]->leaving && !others[i]->steering)
            continue;
        if (clashes(step, others[i]))
            return false;
        shift += points_shifted(step, others[i]);
    }
    EACH (room, prediction->rooms) {
        int64_t taken = room->taken;
        for (size_t i = 0; i < count; i++)
            taken += room_taken(step, others[i], room->resource);
        if (taken > MAX(0, room->spare))
            return false;
    }
    return !prediction->contested || shift < prediction->margin;
}

/* Whether the other's leaving may bring a Pending pod to a node that the step counts on, before its
 * replacement has got there. */
static bool lets_pending_pod_in(const struct view *view, const struct step *other,
                                const struct step *step)
{
    const struct pod_infos *pending = queue_unschedulable(view->queue);
    if (!pending->count || !has_prediction_at_stake(step) || !other->leaving || !other->old ||
        other->nodes != step->nodes || other->old->node == NO_NODE ||
        !bitset_has(step->prediction.best, other->source))
        return false;
    int node = other->old->node;
    bool may = false;
    size_t checkpoint = sched_checkpoint(view->sched);
    sched_set(view->sched, other->old, NO_NODE, PRESENCE_ABSENT);
    if (step->replacement)
        sched_set(view->sched, step->replacement, NO_NODE, PRESENCE_ABSENT);
    EACH_POINTER (pod, *pending)
        may = may || (pod->presence == PRESENCE_ABSENT &&
                      sched_check(view->sched, pod, node, 0) == FILTER_NONE);
    sched_undo(view->sched, checkpoint);
    return may;
}

bool interference_admits(const struct view *view, struct steps in_flight, const struct step *step)
{
    if (!step->predicted)
        return true;
    int64_t steered = step->prediction.steered_count;
    EACH_POINTER (other, in_flight)
        steered += other->steering ? other->prediction.steered_count : 0;
    if (step->steering && steered > view_cluster_policy(view)->max_steered_nodes)
        return false;
    EACH_POINTER (other, in_flight)
        if ((has_prediction_at_stake(other) && !withstands(other, &step, 1)) ||
            lets_pending_pod_in(view, step, other) || lets_pending_pod_in(view, other, step))
            return false;
    return !has_prediction_at_stake(step) ||
           withstands(step, (const struct step *const *)in_flight.items, in_flight.count);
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
bool interference_note(struct step *step, const struct step *other)
{
    if (!has_prediction_at_stake(step) || other->nodes != step->nodes)
        return false;
    step->prediction.shift += points_shifted(step, other);
    EACH (room, step->prediction.rooms)
        room->taken += room_taken(step, other, room->resource);
    return widen(&step->prediction, step->nodes->count);
}
