/* RemoveDuplicates. Pods with one owner and the same images are duplicates, and each node may keep
 * its even share of them, rounded up. The measure is the number of pods beyond that. */
#include <stdlib.h>

#include "rules.h"

struct state {
    int *counts;    /* by node */
    uint64_t *open; /* scratch for open_nodes */
};

static bool has_image(struct containers containers, const char *image)
{
    EACH (container, containers)
        if (text_eq(container->image, image))
            return true;
    return false;
}

static bool are_duplicates(const struct pod_info *a, const struct pod_info *b)
{
    if (a->shape == b->shape)
        return true;
    struct containers ours = a->pod->spec->containers, theirs = b->pod->spec->containers;
    const struct owner_reference *our_owner = meta_controller(&a->pod->meta),
                                 *their_owner = meta_controller(&b->pod->meta);
    bool same = our_owner && their_owner && text_eq(our_owner->name, their_owner->name) &&
                ours.count == theirs.count;
    for (size_t i = 0; same && ours.items != theirs.items && i < ours.count; i++)
        same = has_image(theirs, ours.items[i].image) && has_image(ours, theirs.items[i].image);
    return same;
}

/* Adds the pod's live duplicates to the counts by node (+1), or takes them out again (-1). */
static int count_duplicates(const struct rule *rule, const struct pod_info *pod, int sign)
{
    int *counts = ((struct state *)rule->state)->counts, total = 0;
    EACH_POINTER (other, pod->workload->pods) {
        if (rule_sees(rule, other) && are_duplicates(pod, other)) {
            counts[other->node] += sign;
            total++;
        }
    }
    return total;
}

static int count_nodes(const struct rule *rule, const uint64_t *nodes)
{
    int count = 0;
    for (size_t i = 0; i < bitset_words((size_t)sched_node_count(rule->sched)); i++)
        count += __builtin_popcountll(nodes[i] & rule->nodes[i]);
    return count;
}

static bool have_same_reach(const struct pod_spec *a, const struct pod_spec *b)
{
    return a->node_selector.items == b->node_selector.items &&
           a->node_affinity == b->node_affinity && a->tolerations.items == b->tolerations.items;
}

static void add_reach(const struct rule *rule, const struct pod_spec *spec, uint64_t *open)
{
    const uint64_t *affine = sched_affine_nodes(rule->sched, spec);
    const uint64_t *tolerated = sched_tolerated_nodes(rule->sched, spec);
    for (size_t i = 0; i < bitset_words((size_t)sched_node_count(rule->sched)); i++)
        open[i] |= affine[i] & tolerated[i];
}

/* How many nodes the pod or any of its duplicates may use. They can be of different templates. */
static int open_nodes(const struct rule *rule, const struct pod_info *pod)
{
    uint64_t *open = ((struct state *)rule->state)->open;
    const struct pod_spec *last = pod->pod->spec;
    memset(open, 0, bitset_words((size_t)sched_node_count(rule->sched)) * sizeof *open);
    add_reach(rule, last, open);
    EACH_POINTER (other, pod->workload->pods)
        if (!have_same_reach(last, other->pod->spec) && rule_sees(rule, other) &&
            are_duplicates(pod, other))
            add_reach(rule, last = other->pod->spec, open);
    return count_nodes(rule, open);
}

static int share_per_node(const struct rule *rule, const struct pod_info *pod, int duplicates)
{
    int open = open_nodes(rule, pod);
    return open < 2 ? duplicates : (duplicates + open - 1) / open;
}

/* Appends the pods on nodes that have more than their share, for each set of duplicates. Returns a
 * pod that shares its node with one and has no other to spread to, or NULL. */
static const struct pod_info *find_surplus(const struct rule *rule, const struct workload *workload,
                                           struct pod_infos *out)
{
    struct arena scratch = {0};
    struct pod_infos seen = {0};
    const struct pod_info *last = NULL, *confined = NULL;
    const int *counts = ((struct state *)rule->state)->counts;
    EACH_POINTER (pod, workload->pods) {
        if (!rule_sees(rule, pod) || (last && are_duplicates(last, pod)))
            continue;
        bool known = !rule_covers(rule, pod);
        EACH_POINTER (earlier, seen)
            known |= are_duplicates(earlier, pod);
        if (known)
            continue;
        if (last)
            VEC_PUSH(&scratch, &seen, (struct pod_info *)last);
        last = pod;

        int duplicates = count_duplicates(rule, pod, +1), share = 0;
        EACH_POINTER (other, workload->pods) {
            if (!rule_sees(rule, other) || counts[other->node] < 2 || !are_duplicates(pod, other))
                continue;
            share = share ? share : share_per_node(rule, pod, duplicates);
            if (share == duplicates)
                confined = other;
            if (counts[other->node] > share)
                VEC_PUSH(NULL, out, other);
        }
        count_duplicates(rule, pod, -1);
    }
    arena_free(&scratch);
    return confined;
}

static void offenders(const struct problem *problem, struct pod_infos *out)
{
    find_surplus(problem->rule, problem->workload, out);
}

static void report(struct rule *rule, struct workload *workload, const char *detail)
{
    rule_report(rule, (struct problem){.rank = RANK_PREFERRED,
                                       .workload = workload,
                                       .title = "duplicates",
                                       .detail = detail});
}

static void find(struct rule *rule)
{
    struct pod_infos crowded = {0};
    size_t nodes = (size_t)sched_node_count(rule->sched);
    struct state *state = rule->state = ARENA_NEW(rule->arena, struct state);
    *state = (struct state){ARENA_ARRAY(rule->arena, int, nodes), bitset_new(rule->arena, nodes)};
    bool several = count_nodes(rule, rule->nodes) > 1;
    EACH_POINTER (workload, rule->checkups->due) {
        crowded.count = 0;
        const struct pod_info *confined =
            workload->pods.count > 1 ? find_surplus(rule, workload, &crowded) : NULL;
        if (crowded.count)
            report(rule, workload,
                   arena_printf(rule->arena,
                                "%zu pods are on nodes that have more than their share, such as %s",
                                crowded.count,
                                sched_node(rule->sched, crowded.items[0]->node)->meta.name));
        else if (confined && several)
            report(rule, workload,
                   arena_printf(rule->arena,
                                "pods share %s, but node affinity, selectors and taints leave them "
                                "fewer than two nodes",
                                sched_node(rule->sched, confined->node)->meta.name));
    }
    free(crowded.items);
}

static void price(struct rule *rule, const struct quote *quote)
{
    const int *counts = ((struct state *)rule->state)->counts;
    int64_t *costs = quote->costs[RANK_PREFERRED];
    if (!costs || !rule_covers(rule, quote->pod))
        return;
    int added = !quote->present;
    int share = share_per_node(rule, quote->pod, count_duplicates(rule, quote->pod, +1) + added);
    /* A pod that goes where the rule cannot see it is not cured by that. */
    for (size_t i = 0; i < quote->nodes.count; i++) {
        int node = quote->nodes.items[i];
        costs[i] += bitset_has(rule->nodes, node) ? counts[node] + added > share : added;
    }
    count_duplicates(rule, quote->pod, -1);
}

const struct strategy duplicates_strategy = {.find = find, .offenders = offenders, .price = price};
