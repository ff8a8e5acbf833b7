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

static bool are_related(struct sched *sched, const struct resident *a, const struct resident *b)
{
    return a->workload == b->workload || sched_heeds(sched, a, b) || sched_heeds(sched, b, a);
}

/* Whether some third pod's constraint or term counts them both. */
static bool are_counted_together(const struct resident *a, const struct resident *b)
{
    EACH_POINTER (ours, *sched_selections(a))
        EACH_POINTER (theirs, *sched_selections(b))
            if (ours == theirs && sched_selection_is_counted(ours))
                return true;
    return false;
}

/* A terminating pod still counts for pod affinity, until at some moment it does not. */
static bool leaves_its_mark(struct sched *sched, const struct resident *leaving,
                            const struct resident *pod)
{
    return (sched_terms(pod)->count && sched_heeds(sched, pod, leaving)) ||
           (sched_terms(leaving)->count && sched_heeds(sched, leaving, pod));
}

struct hold wave_precedence(struct planner *planner, const struct problem *problem,
                            const struct resident *pod)
{
    const struct hold wait = hold_passing((struct hold){.reason = HOLD_CYCLE_ENDED});
    bool predicted = judge_needs_landing(problem, pod);
    int64_t in_namespace = 0;
    if (!wave_has_room(planner, predicted))
        return wait;
    const struct resident *heir = predicted ? sched_replacement(planner->sched, pod) : pod;

    EACH_POINTER (flight, planner->flights) {
        const struct resident *other = flight->landing.heir;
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
static double sway(const struct flight *flight, const struct flight *other)
{
    const struct landing *landing = &flight->landing;
    return MAX((double)other->cpu_milli * landing->points_per_cpu,
               (double)other->memory_bytes * landing->points_per_byte) +
           (double)landing->rounding_points;
}

static bool may_arrive(const struct flight *other, const struct flight *flight)
{
    return other != flight && other->open && other->roster == flight->roster &&
           !other->landing.for_autoscaler &&
           overlap(other->landing.good, flight->landing.feasible, flight->roster->count);
}

static int64_t request_of(const struct flight *flight, const char *resource)
{
    EACH (room, flight->landing.rooms)
        if (room->resource == resource)
            return room->request;
    return 0;
}

/* With `everywhere`, on every feasible node. */
static bool has_room_beside(const struct flight *flight, const struct flights *others,
                            bool everywhere)
{
    EACH (room, flight->landing.rooms) {
        int64_t taken = 0;
        EACH_POINTER (other, *others)
            taken = quantity_add(taken,
                                 may_arrive(other, flight) ? request_of(other, room->resource) : 0);
        if (taken > MAX(0, everywhere ? room->least_spare : room->spare))
            return false;
    }
    return true;
}

/* The most that the others can change the difference between two nodes' scores. */
static double shift_by(const struct flight *flight, const struct flights *others)
{
    double shift = 0;
    EACH_POINTER (other, *others) {
        if (other == flight || other->roster != flight->roster)
            continue;
        bool leaves = other->leaving && bitset_has(flight->landing.feasible, other->source);
        shift += sway(flight, other) * (may_arrive(other, flight) + leaves);
    }
    return shift;
}

/* Whether the prediction holds, wherever and whenever the others arrive and leave. */
static bool withstands(const struct flight *flight, const struct flights *others)
{
    const struct landing *landing = &flight->landing;
    if (landing->for_autoscaler)
        return true;
    EACH_POINTER (other, *others) {
        if (other == flight || (!other->open && !other->leaving))
            continue;
        if (other->roster != flight->roster ||
            (other->leaving && bitset_has(landing->crowded, other->source)))
            return false;
        bool competes = landing->depends_on_load ||
                        (landing->has_ports && other->landing.has_ports) ||
                        (landing->has_volumes && other->landing.has_volumes);
        if (competes && may_arrive(other, flight))
            return false;
    }
    return (!landing->contested || shift_by(flight, others) < (double)landing->margin) &&
           has_room_beside(flight, others, false);
}

bool wave_admits(struct planner *planner, struct flight *flight)
{
    if (!flight->predicted)
        return true;
    bool admitted = true;
    flight->open = flight->leaving = true;
    VEC_PUSH(NULL, &planner->flights, flight);
    EACH_POINTER (each, planner->flights)
        admitted = admitted && (!each->open || withstands(each, &planner->flights));
    planner->flights.count--;
    return admitted;
}

void wave_widen(struct planner *planner)
{
    EACH_POINTER (flight, planner->flights) {
        struct landing *landing = &flight->landing;
        double shift = flight->open && landing->behind && flight->roster == planner->roster
                           ? shift_by(flight, &planner->flights)
                           : 0;
        if (shift == 0)
            continue;
        /* If the others can fill a node, there is no telling how far down the list it goes. */
        bool any = !has_room_beside(flight, &planner->flights, true), widened = false;
        for (int node = 0; node < planner->roster->count; node++) {
            if (bitset_has(landing->good, node) && !bitset_has(landing->best, node) &&
                (any || (double)landing->behind[node] <= shift)) {
                bitset_add(landing->best, node);
                widened = true;
            }
        }
        if (widened)
            record_destinations(planner, flight->move, landing);
    }
}
