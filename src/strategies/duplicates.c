/* RemoveDuplicates. Pods with one owner and the same images are duplicates, and each node may keep
 * its even share of them, rounded up. The measure is the number of pods beyond that. */
#include <stdlib.h>

#include "rules.h"

/* One set of duplicates, as it was last counted. A move is priced several times over. */
struct state {
    const struct shape *shape; /* of one of them, or NULL */
    uint64_t version;          /* of their workload */
    int total;
    int *counts; /* by node */
    struct nodes occupied;
    uint64_t *open; /* a bitset of the nodes that any may use; they can be of different templates */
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

/* Valid until the next call. */
static const struct state *count_duplicates(const struct rule *rule, const struct pod_info *pod)
{
    struct state *state = rule->state;
    if (state->shape == pod->shape && state->version == pod->workload->version)
        return state;
    for (size_t i = 0; i < state->occupied.count; i++)
        state->counts[state->occupied.items[i]] = 0;
    *state = (struct state){pod->shape,    pod->workload->version,     0,
                            state->counts, {state->occupied.items, 0}, state->open};
    const struct pod_spec *last = pod->pod->spec;
    memset(state->open, 0,
           bitset_words((size_t)sched_node_count(rule->sched)) * sizeof *state->open);
    add_reach(rule, last, state->open);
    EACH_POINTER (other, pod->workload->pods) {
        if (!rule_sees(rule, other) || !are_duplicates(pod, other))
            continue;
        state->total++;
        if (!state->counts[other->node]++)
            state->occupied.items[state->occupied.count++] = other->node;
        if (other->shape != pod->shape && !have_same_reach(last, other->pod->spec))
            add_reach(rule, last = other->pod->spec, state->open);
    }
    return state;
}

static int share_per_node(const struct rule *rule, const struct state *duplicates, int added)
{
    int open = count_nodes(rule, duplicates->open), total = duplicates->total + added;
    return open < 2 ? total : (total + open - 1) / open;
}

/* Appends the pods on nodes that have more than their share, for each set of duplicates. Returns a
 * pod that shares its node with one and has no other to spread to, or NULL. */
static const struct pod_info *find_surplus(const struct rule *rule, const struct workload *workload,
                                           struct pod_infos *out)
{
    struct arena scratch = {0};
    struct pod_infos seen = {0};
    const struct pod_info *last = NULL, *confined = NULL;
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

        const struct state *duplicates = count_duplicates(rule, pod);
        if (duplicates->occupied.count == (size_t)duplicates->total)
            continue;
        int share = share_per_node(rule, duplicates, 0);
        EACH_POINTER (other, workload->pods) {
            if (!rule_sees(rule, other) || duplicates->counts[other->node] < 2 ||
                !are_duplicates(pod, other))
                continue;
            if (share == duplicates->total)
                confined = other;
            if (duplicates->counts[other->node] > share)
                VEC_PUSH(NULL, out, other);
        }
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
    *state = (struct state){.counts = ARENA_ARRAY(rule->arena, int, nodes),
                            .occupied.items = ARENA_ARRAY(rule->arena, int, nodes),
                            .open = bitset_new(rule->arena, nodes)};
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
    int64_t *costs = quote->costs[RANK_PREFERRED];
    if (!costs || !rule_covers(rule, quote->pod))
        return;
    const struct state *duplicates = count_duplicates(rule, quote->pod);
    int added = !quote->present, share = share_per_node(rule, duplicates, added);
    /* A pod that goes where the rule cannot see it is not cured by that. */
    for (size_t i = 0; i < quote->nodes.count; i++) {
        int node = quote->nodes.items[i];
        costs[i] +=
            bitset_has(rule->nodes, node) ? duplicates->counts[node] + added > share : added;
    }
}

/* How many more duplicates with the pod's reach there are for the changes. A move leaves as many.
 */
static int net_change(const struct rule *rule, const struct node_changes *changes,
                      const struct pod_info *pod)
{
    int net = 0;
    EACH (change, *changes)
        if (change->pod->workload == pod->workload && bitset_has(rule->nodes, change->node) &&
            are_duplicates(change->pod, pod) &&
            have_same_reach(change->pod->pod->spec, pod->pod->spec))
            net += change->live;
    return net;
}

/* The share may have changed, but it is never below one. */
static void forget_prices(struct rule *rule, const struct node_changes *changes,
                          const struct selection *apart, uint64_t *known)
{
    (void)apart;
    EACH (change, *changes) {
        if (!change->live || !net_change(rule, changes, change->pod))
            continue;
        const struct state *duplicates = count_duplicates(rule, change->pod);
        EACH (node, duplicates->occupied)
            if (duplicates->counts[*node] > 1)
                bitset_remove(known, *node);
    }
}

const struct strategy duplicates_strategy = {
    .find = find, .offenders = offenders, .price = price, .forget_prices = forget_prices};
