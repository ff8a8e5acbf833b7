#include "clearing.h"

#include <float.h>
#include <stdlib.h>

#include "in_the_way.h"
#include "yardstick.h"

enum {
    SITES_FOR_PENDING_POD = 64,
    SITES_FOR_OTHERS = 6, /* that give way, and need room themselves */
    DEEPEST = 2,
    MOST_OFFERS = 12,
    MOST_COMPARED = 24, /* of the sites, where room is scarce */
};

/* In parts of the room that the Pending pod takes. */
#define PREFERENCE_FOR_SMALL_GAPS 0.15
#define COST_OF_A_MOVE 0.07

/* A node, and the pods that would leave it. */
struct site {
    int node;
    struct pod_infos pods; /* the largest first */
    double size;
    int64_t priority; /* their highest */
};
struct sites VEC(struct site);

struct clearing {
    struct rearranger *rearranger;
    const struct view *view;
    struct pod_info *pending;
    int64_t most_moves;
    struct arena arena;
    struct yardstick yardstick;
    uint64_t *being_cleared;    /* a bitset of nodes */
    struct transfers transfers; /* that have been made on the view */
};

static double size_of(const struct clearing *clearing, const struct pod_info *pod)
{
    return yardstick_size(&clearing->yardstick, pod);
}

/* A small gap is best, and above all one where the pod leaves no resource stranded for want of
 * another, such as a GPU without cpu. */
static double cost_of_gap(const struct clearing *clearing, const struct pod_info *pod, int node)
{
    double before = yardstick_room(&clearing->yardstick, node, NULL);
    return before - yardstick_room(&clearing->yardstick, node, pod) +
           PREFERENCE_FOR_SMALL_GAPS * before;
}

/* Those that hold what the pod lacks, are smaller than it, and may move. */
static void list_hopefuls(struct clearing *clearing, const struct pod_info *pod, int node,
                          struct pod_infos *out)
{
    size_t kept = 0;
    in_the_way_list(clearing->view, pod, node, FILTER_RESOURCES, out);
    meter_spend(clearing->rearranger->meter, 4 * out->count);
    for (size_t i = 0; i < out->count; i++)
        if (size_of(clearing, out->items[i]) < size_of(clearing, pod) &&
            clearing->rearranger->may_move(clearing->rearranger, out->items[i]))
            out->items[kept++] = out->items[i];
    out->count = kept;
    rearrange_sort(clearing->view, out);
}

/* Takes from the list the one that frees most of what the pod lacks, for its size; or NULL. */
static struct pod_info *take_next(struct clearing *clearing, const struct pod_info *pod, int node,
                                  struct pod_infos *hopefuls)
{
    double lack = shortfall_on(clearing->view, pod, node, NULL).share, most = 0;
    size_t best = hopefuls->count;
    for (size_t i = 0; lack > 0 && i < hopefuls->count; i++) {
        double left = shortfall_on(clearing->view, pod, node, hopefuls->items[i]).share,
               worth = (lack - left) / size_of(clearing, hopefuls->items[i]);
        best = worth > most ? i : best;
        most = MAX(most, worth);
    }
    meter_spend(clearing->rearranger->meter, hopefuls->count);
    if (best == hopefuls->count)
        return NULL;
    struct pod_info *next = hopefuls->items[best];
    VEC_REMOVE(hopefuls, best);
    return next;
}

static void add_to_site(struct clearing *clearing, struct site *site, struct pod_info *pod)
{
    double size = size_of(clearing, pod);
    size_t at = site->pods.count;
    while (at && size_of(clearing, site->pods.items[at - 1]) < size)
        at--;
    VEC_INSERT(&clearing->arena, &site->pods, at, pod);
    site->size += size;
    site->priority = MAX(site->priority, pod_priority(pod->pod->spec));
}

static int64_t moves_left(const struct clearing *clearing)
{
    return clearing->most_moves - (int64_t)clearing->transfers.count;
}

static void survey(struct clearing *clearing, const struct pod_info *pod, int node,
                   struct sites *sites)
{
    struct sched *sched = clearing->view->sched;
    struct site site = {node, .priority = INT64_MIN};
    struct pod_infos hopefuls = {0};
    list_hopefuls(clearing, pod, node, &hopefuls);
    size_t checkpoint = sched_checkpoint(sched);
    for (struct pod_info *next; (int64_t)site.pods.count < moves_left(clearing) &&
                                (next = take_next(clearing, pod, node, &hopefuls));) {
        add_to_site(clearing, &site, next);
        sched_set(sched, next, NO_NODE, PRESENCE_ABSENT);
    }
    if (site.pods.count && sched_check(sched, pod, node, 0) == FILTER_NONE)
        VEC_PUSH(&clearing->arena, sites, site);
    sched_undo(sched, checkpoint);
    free(hopefuls.items);
}

static int by_cost(const void *left, const void *right)
{
    const struct site *a = left, *b = right;
    if (a->priority != b->priority)
        return a->priority < b->priority ? -1 : 1;
    return a->size != b->size ? (a->size < b->size ? -1 : 1) : a->node - b->node;
}

/* Of the nodes where the pod comes nearest to fitting, the cheapest first. */
static struct sites list_sites(struct clearing *clearing, const struct pod_info *pod, size_t most)
{
    struct meter *meter = clearing->rearranger->meter;
    struct arena arena = {0};
    struct ranking *ranking =
        rankings_make(&(struct rankings){.known.arena = &arena}, clearing->view, pod, meter);
    struct sites sites = {0};
    ranking_sort(ranking, meter);
    EACH (each, ranking->nodes) {
        if (sites.count == most || each->moves > moves_left(clearing) || meter->ran_out)
            break;
        if (each->moves && !bitset_has(clearing->being_cleared, each->node))
            survey(clearing, pod, each->node, &sites);
    }
    arena_free(&arena);
    VEC_SORT(&sites, by_cost);
    return sites;
}

static int find_best_fit(const struct clearing *clearing, struct pod_info *old)
{
    struct sched *sched = clearing->view->sched;
    size_t checkpoint = sched_checkpoint(sched);
    sched_set(sched, old, old->node, PRESENCE_TERMINATING);
    struct nodes open = sched_feasible(sched, sched_replacement(sched, old), NULL);
    int best = NO_NODE;
    double least = 0;
    EACH (node, open) {
        double cost = cost_of_gap(clearing, old, *node);
        if (!bitset_has(clearing->being_cleared, *node) && (best == NO_NODE || cost < least)) {
            best = *node;
            least = cost;
        }
    }
    sched_undo(sched, checkpoint);
    meter_spend(clearing->rearranger->meter, (size_t)clearing->view->nodes->count);
    return best;
}

/* Makes the transfers from `first` on. */
static void make_transfers(const struct clearing *clearing, size_t first)
{
    struct sched *sched = clearing->view->sched;
    for (size_t i = first; i < clearing->transfers.count; i++) {
        struct transfer transfer = clearing->transfers.items[i];
        sched_set(sched, sched_replacement(sched, transfer.pod), transfer.node, PRESENCE_LIVE);
        sched_set(sched, transfer.pod, NO_NODE, PRESENCE_ABSENT);
    }
}

static bool relocate(struct clearing *clearing, struct pod_info *old, int depth);

/* Adds the transfers that take the site's pods away, or none. The view is left as it was. */
static bool plan_site(struct clearing *clearing, const struct site *site, int depth)
{
    size_t checkpoint = sched_checkpoint(clearing->view->sched), first = clearing->transfers.count;
    bool cleared = true;
    bitset_add(clearing->being_cleared, site->node);
    EACH_POINTER (pod, site->pods)
        cleared = cleared && relocate(clearing, pod, depth);
    bitset_remove(clearing->being_cleared, site->node);
    sched_undo(clearing->view->sched, checkpoint);
    clearing->transfers.count = cleared ? clearing->transfers.count : first;
    return cleared;
}

/* Moves the pod on the view, after any that make way for it. */
static bool relocate(struct clearing *clearing, struct pod_info *old, int depth)
{
    size_t first = clearing->transfers.count;
    if (moves_left(clearing) < 1 || clearing->rearranger->meter->ran_out)
        return false;
    int node = find_best_fit(clearing, old);
    if (node == NO_NODE && depth) {
        clearing->most_moves--; /* its own */
        struct sites sites =
            list_sites(clearing, sched_replacement(clearing->view->sched, old), SITES_FOR_OTHERS);
        EACH (site, sites)
            node = node == NO_NODE && plan_site(clearing, site, depth - 1) ? site->node : node;
        clearing->most_moves++;
    }
    if (node == NO_NODE)
        return false;
    VEC_PUSH(&clearing->arena, &clearing->transfers, (struct transfer){old, node});
    make_transfers(clearing, first);
    return true;
}

/* Of the nodes that the planned transfers touch, with `added` on the site's unless it is NULL. */
static double room_around(const struct clearing *clearing, const struct site *site,
                          const struct pod_info *added)
{
    const struct transfers transfers = clearing->transfers;
    double room = yardstick_room(&clearing->yardstick, site->node, added);
    EACH (transfer, transfers) {
        const struct transfer *first = transfers.items;
        while (first->node != transfer->node)
            first++;
        room += first == transfer ? yardstick_room(&clearing->yardstick, transfer->node, NULL) : 0;
    }
    return room;
}

/* In moves, and in room that other Pending pods could have had. */
static double cost_of_site(struct clearing *clearing, const struct site *site)
{
    clearing->transfers.count = 0;
    if (!plan_site(clearing, site, 0))
        return DBL_MAX;
    double before = room_around(clearing, site, NULL);
    size_t checkpoint = sched_checkpoint(clearing->view->sched);
    make_transfers(clearing, 0);
    double after = room_around(clearing, site, clearing->pending);
    sched_undo(clearing->view->sched, checkpoint);
    return before - after + COST_OF_A_MOVE * (double)clearing->transfers.count;
}

/* The site with the least to displace may strand room, such as a GPU that is left without cpu, and
 * another may win such room back. Of the lowest priority's sites, the thriftiest is put first. */
static void prefer_thrift(struct clearing *clearing, struct sites sites)
{
    EACH (site, sites)
        EACH_POINTER (pod, site->pods)
            yardstick_add_typical(&clearing->yardstick, pod);
    size_t best = 0;
    double least = DBL_MAX;
    for (size_t i = 0;
         i < MIN(sites.count, MOST_COMPARED) && sites.items[i].priority == sites.items[0].priority;
         i++) {
        double cost = cost_of_site(clearing, &sites.items[i]);
        best = cost < least ? i : best;
        least = MIN(least, cost);
    }
    const struct site thriftiest = sites.items[best];
    memmove(sites.items + 1, sites.items, best * sizeof *sites.items);
    sites.items[0] = thriftiest;
}

/* Only nomination can make a perfect fit come true. */
enum cleared clear_for(struct rearranger *rearranger, struct pod_info *pending, int64_t most_moves)
{
    const struct view *view = rearranger->view;
    struct clearing clearing = {rearranger, view, pending, most_moves, .arena = {0}};
    clearing.being_cleared = bitset_new(&clearing.arena, (size_t)view->nodes->count);
    clearing.yardstick = yardstick_new(view, pending, &clearing.arena);
    struct sites sites = list_sites(&clearing, pending, SITES_FOR_PENDING_POD);
    bool thrifty = sites.count && view_cluster_policy(view)->steering == STEERING_NOMINATION &&
                   yardstick_room_is_scarce(&clearing.yardstick),
         found = false;
    if (thrifty)
        prefer_thrift(&clearing, sites);
    for (int depth = 0, offers = 0; depth <= DEEPEST; depth++) {
        EACH (site, sites) {
            clearing.transfers.count = 0;
            if (found || offers == MOST_OFFERS || !plan_site(&clearing, site, depth))
                continue;
            offers++;
            found = rearrange_offer(rearranger, clearing.transfers, pending, site->node);
        }
    }
    arena_free(&clearing.arena);
    return !found ? CLEARED_NOTHING : thrifty ? CLEARED_THRIFTILY : CLEARED_QUICKLY;
}
