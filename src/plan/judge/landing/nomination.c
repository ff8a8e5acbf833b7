#include "nomination.h"

static void keep_members(struct nodes *nodes, const uint64_t *set)
{
    size_t kept = 0;
    EACH (node, *nodes)
        if (bitset_has(set, *node))
            nodes->items[kept++] = *node;
    nodes->count = kept;
}

/* No room is reserved until the replacement exists. */
static void keep_spared_by_pending_pods(const struct trial *trial, struct nodes *nodes)
{
    size_t kept = 0;
    EACH (node, *nodes)
        if (queue_spares_room(trial->view->queue, trial->replacement, *node))
            nodes->items[kept++] = *node;
    nodes->count = kept;
}

static void keep_most_preferred(const struct view *view, const struct pod_info *pod,
                                struct nodes *nodes)
{
    int64_t *totals = view->scratch.totals, most = INT64_MIN;
    sched_score_preferences(view->sched, pod, *nodes, totals);
    size_t kept = 0;
    for (size_t i = 0; i < nodes->count; i++) {
        if (totals[i] > most) {
            most = totals[i];
            kept = 0;
        }
        if (totals[i] == most)
            nodes->items[kept++] = nodes->items[i];
    }
    nodes->count = kept;
}

/* By the shares of its cpu, memory and pod slots that a node would then have in use. */
static int least_loaded(const struct view *view, const struct pod_info *pod, struct nodes nodes)
{
    static const char *const names[] = {"cpu", "memory", "pods"};
    struct need needs[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        needs[i].resource = sched_resource(view->sched, names[i]);
        needs[i].amount = demand_of(pod->demand, needs[i].resource);
    }
    int chosen = NO_NODE;
    double least = 0;
    EACH (node, nodes) {
        double load = 0;
        for (size_t i = 0; i < COUNT_OF(needs); i++)
            load += ((double)needs[i].resource->requested[*node] + (double)needs[i].amount) /
                    (double)MAX(1, needs[i].resource->allocatable[*node]);
        if (chosen == NO_NODE || load < least || (load == least && *node < chosen)) {
            chosen = *node;
            least = load;
        }
    }
    return chosen;
}

int nomination_prefer(const struct view *view, const struct pod_info *pod, struct nodes nodes)
{
    keep_most_preferred(view, pod, &nodes);
    return least_loaded(view, pod, nodes);
}

void nomination_name(struct prediction *prediction, int node, const struct node_names *nodes)
{
    prediction->node = node;
    prediction->nominated = true;
    prediction->contested = false;
    bitset_clear(prediction->best, (size_t)nodes->count);
    bitset_add(prediction->best, node);
    bitset_clear(prediction->feasible, (size_t)nodes->count);
    bitset_add(prediction->feasible, node);
}

static int choose_among(const struct trial *trial, struct nodes nodes)
{
    EACH (node, nodes)
        if (*node == trial->planned)
            return *node;
    trial_compare(trial, nodes, true);
    keep_members(&nodes, trial->view->scratch.better);
    return nomination_prefer(trial->view, trial->replacement, nodes);
}

struct hold nomination_choose(const struct trial *trial, const uint64_t *earlier)
{
    const struct view *view = trial->view;
    struct prediction *prediction = trial->prediction;
    struct nodes nodes = {view->scratch.sample, trial->feasible.count};
    memcpy(nodes.items, trial->feasible.items, nodes.count * sizeof *nodes.items);
    if (earlier)
        bitset_intersect(prediction->good, earlier, (size_t)view->nodes->count);
    keep_members(&nodes, prediction->good);
    if (!nodes.count)
        return HOLD(NO_GOOD_NODE);
    const char *example = view_node_name(view, nodes.items[0]);
    keep_spared_by_pending_pods(trial, &nodes);
    if (!nodes.count)
        return HOLD_WITH(PENDING_POD_FIRST, .texts = {example});
    nomination_name(prediction, choose_among(trial, nodes), view->nodes);
    return NO_HOLD;
}
