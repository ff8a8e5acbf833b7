/* Which moves may be in flight together.
 *
 * A prediction is made with the other moves' replacements on the nodes assumed for them, but each
 * may land on any node that ties, and in any order. So until a replacement is bound, a second move
 * is made only if neither can change the other's outcome. Binding takes milliseconds, so waiting
 * for it costs little; waiting for Ready, which is slow, is done side by side. */
#include "planner.h"

int wave_moves_of(const struct planner *planner, const struct workload *workload)
{
    int count = 0;
    EACH_POINTER (flight, planner->flights)
        count += !flight->settled && flight->move->workload == workload->title &&
                 flight->move->namespace == workload->namespace;
    return count;
}

/* The first wave is one move, and each success widens the next. The mere removal of a pod proves
 * nothing about replacements, and widens waves only for more of the same. */
bool wave_has_room(const struct planner *planner, bool predicted)
{
    int64_t count = 0, width = 1 + planner->landed + (predicted ? 0 : planner->removed);
    EACH_POINTER (flight, planner->flights)
        count += !flight->settled;
    return count < MIN(width, planner->options.policies->cluster.max_in_flight);
}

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

struct hold wave_precedence(struct planner *planner, const struct problem *problem,
                            const struct pod_info *pod)
{
    const struct hold wait = hold_passing((struct hold){.reason = HOLD_CYCLE_ENDED});
    bool predicted = judge_needs_landing(problem, pod);
    int64_t in_namespace = 0;
    if (!wave_has_room(planner, predicted))
        return wait;
    const struct pod_info *heir = predicted ? sched_replacement(planner->sched, pod) : pod;

    EACH_POINTER (flight, planner->flights) {
        const struct pod_info *other = flight->landing.heir;
        in_namespace += !flight->settled && flight->move->namespace == pod->pod->meta.namespace;
        if (flight->open && other &&
            (are_related(planner->sched, heir, other) || are_related(planner->sched, pod, other) ||
             are_counted_together(pod, other)))
            return wait;
        /* A replacement that has no prediction could take any node. The next view places it. */
        if (predicted && !flight->predicted && !flight->settled &&
            !pod_is_finished(flight->move->pod))
            return wait;
        if (predicted && flight->leaving && flight->old &&
            leaves_its_mark(planner->sched, flight->old, heir))
            return wait;
    }
    return in_namespace < policy_of(planner, pod)->max_in_flight ? NO_HOLD : wait;
}

static bool overlap(const uint64_t *a, const uint64_t *b, int nodes)
{
    for (size_t i = 0; i < bitset_words((size_t)nodes); i++)
        if (a[i] & b[i])
            return true;
    return false;
}

/* The most that one pod's coming or going can shift the score of a node for `flight`. */
static int64_t sway(const struct flight *flight, const struct flight *other)
{
    const struct landing *landing = &flight->landing;
    double points = MAX((double)other->cpu_milli * landing->points_per_cpu,
                        (double)other->memory_bytes * landing->points_per_byte);
    return 1 + (int64_t)MIN(points, INT32_MAX) + landing->rounding_points;
}

static bool may_arrive(const struct flight *other, const struct flight *flight)
{
    return other->open && !other->landing.for_autoscaler &&
           overlap(other->landing.good, flight->landing.feasible, flight->roster->count);
}

static int64_t request_of(const struct flight *flight, const char *resource)
{
    EACH (room, flight->landing.rooms)
        if (room->resource == resource)
            return room->request;
    return 0;
}

/* Whether the other's coming or going could undo the prediction in a way that is not a matter of
 * degree. */
static bool clashes(const struct flight *flight, const struct flight *other)
{
    const struct landing *landing = &flight->landing;
    if (other->roster != flight->roster ||
        (other->leaving && bitset_has(landing->crowded, other->source)))
        return true;
    bool competes = landing->depends_on_load || (landing->has_ports && other->landing.has_ports) ||
                    (landing->has_volumes && other->landing.has_volumes);
    return competes && may_arrive(other, flight);
}

/* Adds what the other may do to the flight's nodes (+1), or takes that back (-1). It is not taken
 * back when the other lands: a slow replacement meets all that have landed since it was predicted.
 */
static void burden(struct flight *flight, const struct flight *other, int sign)
{
    struct landing *landing = &flight->landing;
    bool arrives = may_arrive(other, flight),
         leaves = other->leaving && bitset_has(landing->feasible, other->source);
    landing->shift += sign * sway(flight, other) * (arrives + leaves);
    EACH (room, landing->rooms)
        room->taken += arrives ? sign * request_of(other, room->resource) : 0;
}

/* With `everywhere`, on every feasible node. */
static bool has_room(const struct landing *landing, bool everywhere)
{
    EACH (room, landing->rooms)
        if (room->taken > MAX(0, everywhere ? room->least_spare : room->spare))
            return false;
    return true;
}

static bool holds(const struct landing *landing)
{
    return (!landing->contested || landing->shift < landing->margin) && has_room(landing, false);
}

static bool has_prediction_at_stake(const struct flight *flight)
{
    return flight->open && !flight->landing.for_autoscaler;
}

bool wave_admits(struct planner *planner, struct flight *flight)
{
    if (!flight->predicted)
        return true;
    flight->open = flight->leaving = true;
    EACH_POINTER (other, planner->flights) {
        if (has_prediction_at_stake(flight) && (other->open || other->leaving)) {
            if (clashes(flight, other))
                return false;
            burden(flight, other, +1);
        }
        if (!has_prediction_at_stake(other))
            continue;
        if (clashes(other, flight))
            return false;
        burden(other, flight, +1);
        bool withstood = holds(&other->landing);
        burden(other, flight, -1);
        if (!withstood)
            return false;
    }
    return holds(&flight->landing);
}

/* If the others can fill a node, there is no telling how far down the list a replacement goes. */
static void widen(struct planner *planner, struct flight *flight)
{
    struct landing *landing = &flight->landing;
    bool any = !has_room(landing, true), widened = false;
    for (int node = 0; landing->shift && landing->behind && node < planner->roster->count; node++) {
        if (bitset_has(landing->good, node) && !bitset_has(landing->best, node) &&
            (any || landing->behind[node] <= landing->shift)) {
            bitset_add(landing->best, node);
            widened = true;
        }
    }
    if (widened)
        record_destinations(planner, flight->move, landing);
}

void wave_join(struct planner *planner, const struct flight *flight)
{
    EACH_POINTER (other, planner->flights) {
        if (!has_prediction_at_stake(other) || other->roster != flight->roster)
            continue;
        if (other != flight)
            burden(other, flight, +1);
        widen(planner, other);
    }
}
