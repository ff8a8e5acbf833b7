#include "peers.h"

#include <stdlib.h>

#include "respread/fitness.h"

struct finder {
    const struct rule *rule;
    struct arena *arena;
    struct map by_shape;
    struct map by_nodes;
    struct peers_list found;
};

static struct peers *peers_of(struct finder *finder, const struct pod_info *pod)
{
    const struct rule *rule = finder->rule;
    void **known = map_slot(&finder->by_shape, MAP_KEY(pod->shape));
    if (*known)
        return *known;
    size_t count = (size_t)sched_node_count(rule->sched);
    uint64_t *nodes = bitset_copy(finder->arena, rule->nodes, count);
    bitset_intersect(nodes, sched_tolerated_nodes(rule->sched, pod->pod->spec), count);
    bitset_intersect(nodes, sched_affine_nodes(rule->sched, pod->pod->spec), count);
    fitness_keep_fit(&(struct fitness_query){rule->sched, pod, sched_node(rule->sched, pod->node),
                                             .now_ms = rule->now_ms},
                     nodes);
    void **same = map_slot(&finder->by_nodes, nodes, bitset_words(count) * sizeof *nodes);
    if (!*same) {
        struct peers *peers = *same = ARENA_NEW(finder->arena, struct peers);
        *peers = (struct peers){nodes, .order = finder->found.count};
        /* A pod that has one node, or none, has nothing to compare. */
        if (bitset_count(nodes, count) > 1)
            VEC_PUSH(finder->arena, &finder->found, peers);
    }
    return *known = *same;
}

static int most_pods_first(const void *left, const void *right)
{
    const struct peers *a = *(struct peers *const *)left, *b = *(struct peers *const *)right;
    return a->pods != b->pods ? (a->pods > b->pods ? -1 : 1) : (a->order > b->order ? 1 : -1);
}

struct peers_list peers_find(const struct rule *rule, struct arena *arena)
{
    struct finder finder = {rule, arena, .by_shape.arena = arena, .by_nodes.arena = arena};
    EACH_POINTER (pod, *sched_pods(rule->sched))
        if (rule_sees(rule, pod) && rule_admits(rule, pod) && !pod_belongs_to_node(pod->pod))
            peers_of(&finder, pod)->pods++;
    if (!finder.found.count) {
        struct peers *all = ARENA_NEW(arena, struct peers);
        all->nodes = rule->nodes;
        VEC_PUSH(arena, &finder.found, all);
    }
    VEC_SORT(&finder.found, most_pods_first);
    return finder.found;
}
