#include "nomination.h"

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
    struct node_results *kept = sched_results(view->sched, needs, sizeof needs,
                                              (size_t)view->nodes->count * sizeof(double));
    struct nodes unknown = sched_take_unknown(view->sched, kept);
    double *loads = kept->of, least = 0;
    EACH (node, unknown) {
        loads[*node] = 0;
        for (size_t i = 0; i < COUNT_OF(needs); i++)
            loads[*node] +=
                ((double)needs[i].resource->requested[*node] + (double)needs[i].amount) /
                (double)MAX(1, needs[i].resource->allocatable[*node]);
    }
    int chosen = NO_NODE;
    EACH (node, nodes) {
        if (chosen == NO_NODE || loads[*node] < least ||
            (loads[*node] == least && *node < chosen)) {
            chosen = *node;
            least = loads[*node];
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
    for (size_t i = 0; trial->planned != NO_NODE && i < nodes.count; i++)
        if (nodes.items[i] == trial->planned)
            return trial->planned;
    goal_keep_best(trial->view, trial->goal, &nodes);
    return nomination_prefer(trial->view, trial->replacement, nodes);
}

struct hold nomination_choose(const struct trial *trial, const uint64_t *earlier)
{
    const struct view *view = trial->view;
    struct prediction *prediction = trial->prediction;
    size_t count = (size_t)view->nodes->count;
    if (earlier)
        bitset_intersect(prediction->good, earlier, count);
    struct nodes nodes = {view->scratch.sample,
                          bitset_list(prediction->good, count, view->scratch.sample)};
    if (!nodes.count)
        return HOLD(NO_GOOD_NODE);
    const char *example = view_node_name(view, nodes.items[0]);
    /* No room is reserved until the replacement exists. */
    queue_keep_spared(view->queue, trial->replacement, &nodes);
    if (!nodes.count)
        return HOLD_WITH(PENDING_POD_FIRST, .texts = {example});
    nomination_name(prediction, choose_among(trial, nodes), view->nodes);
    return NO_HOLD;
}
