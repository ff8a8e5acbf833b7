#include "respread/recovery.h"

#include "creation.h"
#include "respread/fitness.h"
#include "respread/queue.h"

#define FARGATE_SCHEDULER "fargate-scheduler"

/* An entry that has a pod to place. */
struct turn {
    struct recovery_entry entry;
    size_t arrival;
    int64_t peers; /* when it last found no node */
    bool last;     /* of its priority */
    bool created;
    bool placed; /* at some time: it may have been preempted since */
};
struct turns VEC(struct turn *);

struct recovery {
    struct sched *sched;
    struct arena *arena;
    int64_t now_ms;
    struct creations creations;
    struct map left_out; /* these two are sets of workloads */
    struct map served_last;
    struct recovery_entries entries;
    struct turns line; /* those that have yet to be served */
    struct turns served;
    struct pod_infos evicted; /* that still hold their room */
    struct nodes dead;        /* these two are of an outage */
    size_t checkpoint;
};

enum recovery_outcome recovery_outcome(const struct recovery_entry *entry)
{
    if (!entry->pod)
        return entry->stays ? RECOVERY_STAYS : RECOVERY_GONE;
    if (entry->pod->presence != PRESENCE_LIVE && (!entry->gets_own_node || entry->refusal))
        return RECOVERY_PENDING;
    return entry->doubt ? RECOVERY_UNKNOWN : entry->unfit ? RECOVERY_UNFIT : RECOVERY_PLACED;
}

const struct recovery_entries *recovery_entries(const struct recovery *recovery)
{
    return &recovery->entries;
}

static void enter(struct recovery *recovery, struct recovery_entry entry)
{
    struct turn *turn = ARENA_NEW(recovery->arena, struct turn);
    *turn = (struct turn){entry, recovery->entries.count, .created = !entry.old};
    turn->last = entry.old && map_get(&recovery->served_last, MAP_KEY(entry.old->workload));
    VEC_PUSH(recovery->arena, &recovery->entries, &turn->entry);
    if (entry.pod)
        VEC_PUSH(recovery->arena, &recovery->line, turn);
}

struct recovery *recovery_new(struct sched *sched, struct pod_infos waiting, int64_t now_ms,
                              struct arena *arena)
{
    struct recovery *recovery = ARENA_NEW(arena, struct recovery);
    *recovery = (struct recovery){sched,
                                  arena,
                                  now_ms,
                                  creations_new(sched, arena),
                                  .left_out = {.arena = arena},
                                  .served_last = {.arena = arena}};
    EACH_POINTER (pod, waiting)
        enter(recovery, (struct recovery_entry){.from = NO_NODE, .pod = pod});
    return recovery;
}

void recovery_leave_out(struct recovery *recovery, const struct workload *workload)
{
    struct turns before = recovery->line;
    *map_slot(&recovery->left_out, MAP_KEY(workload)) = recovery;
    recovery->line.count = recovery->entries.count = 0;
    EACH_POINTER (turn, before) {
        if (turn->entry.pod->workload != workload) {
            turn->arrival = recovery->line.count;
            recovery->line.items[recovery->line.count++] = turn;
            recovery->entries.items[recovery->entries.count++] = &turn->entry;
        }
    }
}

void recovery_serve_last(struct recovery *recovery, const struct workload *workload)
{
    *map_slot(&recovery->served_last, MAP_KEY(workload)) = recovery;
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

static void take_down(struct recovery *recovery, struct pod_info *pod, const struct node *home,
                      enum departure departure, const struct recovery_entry *preemptor)
{
    struct sched *sched = recovery->sched;
    struct recovery_entry entry = {pod, pod->node, home, preemptor,
                                   .was_ready = pod_is_ready(pod->pod)};
    entry.stays = departure == DEPARTURE_UNREACHABLE && tolerates_outage(pod->pod);
    if (entry.stays)
        sched_set_ready(sched, pod, false);
    else if (departure == DEPARTURE_AT_ONCE)
        sched_set(sched, pod, NO_NODE, PRESENCE_ABSENT);
    else
        sched_set(sched, pod, pod->node, PRESENCE_TERMINATING);
    if (departure == DEPARTURE_EVICTED)
        VEC_PUSH(recovery->arena, &recovery->evicted, pod);
    /* Quota stops counting a pod whose grace period is over, even if it lingers. */
    if (!entry.stays)
        creations_release(&recovery->creations, pod->pod);
    if (map_get(&recovery->left_out, MAP_KEY(pod->workload)))
        return;

    entry.was_last_ready = entry.was_ready && !pod->workload->ready && sched_is_service(pod);
    if (!entry.stays && !pod->workload->ownerless && !pod_belongs_to_node(pod->pod)) {
        entry.awaits_deletion = queue_replacement_moments(pod, UNSET) == REPLACED_AFTER;
        entry.pod = sched_replacement(sched, pod);
        /* Admission may have named the scheduler, which a template then does not show. */
        entry.doubt = sched_unpredictable(sched, pod);
        entry.doubt = entry.doubt ? entry.doubt : sched_unpredictable(sched, entry.pod);
        entry.gets_own_node =
            entry.doubt && text_eq(pod->pod->spec->scheduler_name, FARGATE_SCHEDULER);
    }
    enter(recovery, entry);
}

/* The rest of a pod's group goes with it. */
static void lose(struct recovery *recovery, struct pod_info *pod, const struct node *home,
                 enum departure departure)
{
    if (pod_belongs_to_node(pod->pod))
        return;
    take_down(recovery, pod, home, departure, NULL);
    if (!pod_is_in_group(pod->pod) || pod->presence == PRESENCE_LIVE)
        return;
    const struct pod_infos *pods = &pod->workload->pods;
    for (size_t i = 0; i < pods->count; i++) {
        struct pod_info *other = pods->items[i];
        if (other->presence == PRESENCE_LIVE && !other->simulated &&
            pods_share_group(pod->pod, other->pod))
            take_down(recovery, other, sched_node(recovery->sched, other->node), DEPARTURE_EVICTED,
                      NULL);
    }
}

void recovery_lose(struct recovery *recovery, struct pod_info *pod, enum departure departure)
{
    if (pod->presence == PRESENCE_LIVE)
        lose(recovery, pod, sched_node(recovery->sched, pod->node), departure);
}

void recovery_lose_with_node(struct recovery *recovery, struct pod_info *pod,
                             const struct node *node)
{
    lose(recovery, pod, node, DEPARTURE_AT_ONCE);
}

/* Whether it has a node from this view, and not from the store. */
static bool is_new(const struct pod_info *pod)
{
    return pod->simulated || text_empty(pod->pod->node_name);
}

/* A pod that has just been placed is taken to turn Ready. */
static bool waits_for_earlier_member(const struct pod_info *pod)
{
    const struct owner *owner = sched_owner(pod);
    if (!owner_is_ordered(owner))
        return false;
    int64_t missing = owner_place_of(owner, pod->pod);
    EACH_POINTER (other, pod->workload->pods)
        missing -= other->presence == PRESENCE_LIVE && (other->ready || is_new(other)) &&
                   sched_owner(other) == owner && owner_puts_before(owner, other->pod, pod->pod);
    return missing > 0;
}

static const char *create(struct recovery *recovery, const struct pod_info *pod)
{
    const char *gate = pod_foreign_gate(pod->pod->spec);
    if (waits_for_earlier_member(pod))
        return "its StatefulSet waits for an earlier pod to be Ready";
    if (creation_fails_regardless(recovery->sched, pod))
        return "its owner is failing to create pods";
    if (gate)
        return arena_printf(recovery->arena, "it has the scheduling gate %s", gate);
    return creations_admit(&recovery->creations, pod);
}

/* A victim that was placed here gets its second turn when the recovery settles. */
static int preempt_for(struct recovery *recovery, const struct recovery_entry *entry)
{
    struct preemption preemption = sched_preempt(recovery->sched, entry->pod);
    EACH_POINTER (victim, preemption.victims) {
        if (victim->presence == PRESENCE_LIVE && !is_new(victim))
            take_down(recovery, victim, sched_node(recovery->sched, victim->node),
                      DEPARTURE_AT_ONCE, entry);
        else
            sched_set(recovery->sched, victim, NO_NODE, PRESENCE_ABSENT);
    }
    return preemption.node;
}

/* How many pods its hard constraints count. */
static int64_t count_peers(struct sched *sched, const struct pod_info *pod)
{
    int64_t peers = 0;
    EACH_POINTER (spread, *sched_spreads(sched, pod))
        if (spread->constraint.when_unsatisfiable == SPREAD_DO_NOT_SCHEDULE)
            EACH (entry, *sched_tally(sched, spread->selection))
                peers += entry->live;
    return peers;
}

const char *recovery_why_unfit(const struct recovery *recovery, const struct pod_info *pod,
                               const struct node *home, int node)
{
    const struct fitness_query query = {recovery->sched, pod, home, recovery->now_ms,
                                        .waived = UNFIT_ONLY_UNWANTED};
    if (!fitness_of(&query, node))
        return NULL;
    struct buffer why = {0};
    buffer_printf(&why, "%s is ", sched_node(recovery->sched, node)->meta.name);
    fitness_why(&query, node, &why);
    return buffer_finish(&why, recovery->arena);
}

/* `failed` is the shape of the last pod that was tried, if that found no node. */
static bool take_turn(struct recovery *recovery, struct turn *turn, const struct shape **failed)
{
    struct recovery_entry *entry = &turn->entry;
    if (!turn->created) {
        if (entry->awaits_deletion)
            sched_set(recovery->sched, entry->old, NO_NODE, PRESENCE_ABSENT);
        entry->refusal = create(recovery, entry->pod);
        turn->created = !entry->refusal;
    }
    if (!turn->created)
        return false;
    /* Its old node stands for the new one, so that it counts in its budget and takes no room. */
    if (entry->gets_own_node) {
        if (entry->from != NO_NODE)
            sched_set_starting(recovery->sched, entry->pod, entry->from);
        return turn->placed = entry->from != NO_NODE;
    }
    bool hopeless = entry->pod->shape == *failed && text_empty(entry->pod->pod->nominated_node);
    int node = hopeless ? NO_NODE : sched_pick(recovery->sched, entry->pod);
    if (node == NO_NODE && !hopeless)
        node = preempt_for(recovery, entry);
    *failed = node == NO_NODE ? entry->pod->shape : NULL;
    if (node == NO_NODE) {
        turn->peers = count_peers(recovery->sched, entry->pod);
        return false;
    }
    entry->unfit = entry->old ? recovery_why_unfit(recovery, entry->pod, entry->home, node) : NULL;
    sched_set_starting(recovery->sched, entry->pod, node);
    return turn->placed = true;
}

static int64_t priority_of(const struct turn *turn)
{
    return pod_priority(turn->entry.pod->pod->spec);
}

/* A replacement that awaits a deletion joins the queue when the others have been served. */
static int by_turn(const void *left, const void *right)
{
    const struct turn *a = *(struct turn *const *)left, *b = *(struct turn *const *)right;
    int order = a->entry.awaits_deletion - b->entry.awaits_deletion;
    if (!order && priority_of(a) == priority_of(b))
        order = a->last != b->last ? a->last - b->last : !b->entry.old - !a->entry.old;
    order = order ? order : queue_order(a->entry.pod, b->entry.pod);
    return order ? order : (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

/* Victims join the line as it is served, and always rank below the pod that took them. So it needs
 * sorting again only where the priority changes. */
void recovery_serve(struct recovery *recovery, int64_t least_priority)
{
    struct turns *line = &recovery->line;
    const struct shape *failed = NULL;
    const struct turn *previous = NULL;
    size_t sorted = 0, kept = 0;
    for (size_t next = 0; next < line->count; next++) {
        if (sorted < line->count &&
            (!previous || priority_of(previous) != priority_of(line->items[next]))) {
            vec_sort(line->items + next, line->count - next, sizeof *line->items, by_turn);
            sorted = line->count;
        }
        struct turn *turn = line->items[next];
        previous = turn;
        if (priority_of(turn) < least_priority) {
            line->items[kept++] = turn;
            continue;
        }
        VEC_PUSH(recovery->arena, &recovery->served, turn);
        take_turn(recovery, turn, &failed);
    }
    line->count = kept;
}

/* Whether pods placed later could have made way for this one: by being those that it must follow or
 * be near, by filling a domain that it may not outnumber, or by preempting where it may not. */
static bool depends_on_others(struct sched *sched, const struct turn *turn)
{
    const struct pod_spec *spec = turn->entry.pod->pod->spec;
    return !turn->created || spec->affinity.count ||
           turn->peers != count_peers(sched, turn->entry.pod) ||
           text_eq(spec->preemption_policy, "Never");
}

/* Gives whether any found a node. */
static bool retry(struct recovery *recovery, bool all)
{
    const struct shape *failed = NULL;
    bool progress = false;
    EACH_POINTER (turn, recovery->served)
        if (turn->entry.pod->presence == PRESENCE_ABSENT &&
            (all || turn->placed || depends_on_others(recovery->sched, turn)))
            progress |= take_turn(recovery, turn, &failed);
    recovery_serve(recovery, INT64_MIN);
    return progress;
}

/* It ends, since a pod only ever displaces pods of a lower priority. */
void recovery_settle(struct recovery *recovery)
{
    recovery_serve(recovery, INT64_MIN);
    bool freed = recovery->evicted.count > 0;
    EACH_POINTER (pod, recovery->evicted)
        sched_set(recovery->sched, pod, NO_NODE, PRESENCE_ABSENT);
    recovery->evicted.count = 0;
    while (retry(recovery, freed))
        freed = false;
}

void recovery_start_pods(struct recovery *recovery)
{
    EACH_POINTER (entry, recovery->entries)
        if (entry->pod && entry->pod->presence == PRESENCE_LIVE && !entry->pod->ready &&
            !entry->unfit && (!entry->old || entry->was_ready))
            sched_set_ready(recovery->sched, entry->pod, true);
}

void recovery_play_outage(struct recovery *recovery, struct nodes dead)
{
    struct sched *sched = recovery->sched;
    struct pod_infos doomed = {0};
    recovery->dead = dead;
    recovery->checkpoint = sched_checkpoint(sched);
    EACH (node, dead) {
        sched_set_unreachable(sched, *node, true);
        EACH_POINTER (pod, *sched_pods_on(sched, *node))
            if (pod->presence == PRESENCE_LIVE)
                VEC_PUSH(recovery->arena, &doomed, pod);
    }
    EACH_POINTER (pod, doomed)
        recovery_lose(recovery, pod, DEPARTURE_UNREACHABLE);
    recovery_settle(recovery);
}

void recovery_undo_outage(struct recovery *recovery)
{
    sched_undo(recovery->sched, recovery->checkpoint);
    EACH (node, recovery->dead)
        sched_set_unreachable(recovery->sched, *node, false);
}
