#include "leaders.h"

#include <stdlib.h>

static void rate_untried(const struct view *view, const struct goal *goal, unsigned tried,
                         struct pod_infos pods, struct candidates *out)
{
    size_t kept = 0;
    EACH_POINTER (pod, pods)
        if (!pod->simulated && pod->marker != tried)
            pods.items[kept++] = pod;
    pods.count = kept;
    candidates_rate(view, goal, pods, out);
}

/* Those that the goal's constraint counts on some of its skewed nodes. */
static void list_on(const struct view *view, const struct goal *goal, unsigned tried,
                    const uint64_t *nodes, struct candidates *out)
{
    struct pod_infos pods = {0};
    sched_selected_on(view->sched, goal->spread->selection, nodes, &pods);
    rate_untried(view, goal, tried, pods, out);
    free(pods.items);
}

/* A leader is kept without the part of its relief that all the goal's pods on its node share, since
 * every move changes that. What else could change from afar is forgotten here. */
static struct node_results *kept_leaders(const struct view *view, const struct goal *goal,
                                         unsigned tried)
{
    const uintptr_t key[] = {(uintptr_t)goal, view->generation, view->findings, tried};
    struct node_results *kept = sched_results(
        view->sched, key, sizeof key, (size_t)view->nodes->count * sizeof(struct candidate));
    goal_forget_reliefs(view, goal, &kept->changes, kept->known);
    EACH (change, kept->changes)
        if (change->few_ready)
            EACH_POINTER (sibling, change->pod->workload->pods)
                if (sibling->ready)
                    bitset_remove(kept->known, sibling->node);
    return kept;
}

static void add_shared_reliefs(const struct view *view, const struct goal *goal, int sign,
                               struct candidates *candidates)
{
    struct nodes nodes = {memory_resize(NULL, candidates->count, sizeof(int)), 0};
    EACH (candidate, *candidates)
        nodes.items[nodes.count++] = candidate->pod->node;
    if (nodes.count)
        goal_add_shared_reliefs(view, goal, nodes, sign, &candidates->items->relief,
                                sizeof *candidates->items);
    free(nodes.items);
}

static void challenge(struct candidate *leader, const struct candidate *candidate)
{
    struct claim_on_room sum = {leader->room.pods + candidate->room.pods,
                                leader->room.cpu_milli + candidate->room.cpu_milli,
                                leader->room.memory_bytes + candidate->room.memory_bytes};
    if (!leader->pod || candidates_precede(candidate, leader))
        *leader = *candidate;
    leader->room = sum;
}

static void list_by_node(const struct view *view, const struct goal *goal, unsigned tried,
                         const uint64_t *skewed, struct candidates *out)
{
    size_t count = (size_t)view->nodes->count;
    struct node_results *kept = kept_leaders(view, goal, tried);
    struct candidate *leaders = kept->of;
    uint64_t *unknown = memory_alloc(bitset_words(count), sizeof *unknown);
    bitset_unite(unknown, skewed, count);
    bitset_subtract(unknown, kept->known, count);
    bitset_unite(kept->known, unknown, count);

    EACH_BIT (node, unknown, count)
        leaders[node] = (struct candidate){0};
    list_on(view, goal, tried, unknown, out);
    add_shared_reliefs(view, goal, -1, out);
    EACH (candidate, *out)
        challenge(&leaders[candidate->pod->node], candidate);

    out->count = 0;
    EACH_BIT (node, skewed, count)
        if (leaders[node].pod)
            VEC_PUSH(NULL, out, leaders[node]);
    add_shared_reliefs(view, goal, +1, out);
    free(unknown);
}

/* To look up what is kept takes a pass over some bitsets, which is no gain on fewer nodes than
 * those have words. */
static void list_for_spread(const struct view *view, const struct goal *goal, unsigned tried,
                            struct candidates *out)
{
    size_t count = (size_t)view->nodes->count;
    uint64_t *skewed = memory_alloc(bitset_words(count), sizeof *skewed);
    goal_find_skewed(view, goal, skewed);
    if (bitset_count(skewed, count) < bitset_words(count))
        list_on(view, goal, tried, skewed, out);
    else
        list_by_node(view, goal, tried, skewed, out);
    free(skewed);
}

/* Any other goal is about the pods of one node or of one workload, and each stands for itself. */
void leaders_list(const struct view *view, const struct goal *goal, unsigned tried,
                  struct candidates *out)
{
    if (goal->spread) {
        list_for_spread(view, goal, tried, out);
    } else {
        struct pod_infos pods = {0};
        goal_list(view, goal, &pods);
        rate_untried(view, goal, tried, pods, out);
        free(pods.items);
    }
    if (!out->count)
        return;
    struct candidate *best = out->items, first = *best;
    EACH (candidate, *out)
        best = candidates_precede(candidate, best) ? candidate : best;
    out->items[0] = *best;
    *best = first;
}

/* The best so many pods are on the nodes of the best so many leaders. */
struct candidates leaders_expand(const struct view *view, const struct goal *goal, unsigned tried,
                                 const struct candidates *leaders, size_t count)
{
    struct candidates sorted = candidates_sorted(leaders);
    bool any_behind = false, all = count >= sorted.count;
    EACH (leader, sorted)
        any_behind |= leader->room.pods > 1;
    if (!any_behind)
        return sorted;
    uint64_t *nodes = memory_alloc(bitset_words((size_t)view->nodes->count), sizeof *nodes);
    for (size_t i = 0; i < MIN(count, sorted.count); i++)
        bitset_add(nodes, sorted.items[i].pod->node);
    list_on(view, goal, tried, nodes, &sorted);
    candidates_sort(&sorted);
    sorted.count = all ? sorted.count : count;
    free(nodes);
    return sorted;
}
