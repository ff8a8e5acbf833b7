#include "autoscaler.h"

enum {
    MOST_WAITING_PODS = 3
};

static bool lacks_only_room(struct sched *sched, const struct pod_info *pod, int node)
{
    return sched_check(sched, pod, node, 1U << FILTER_RESOURCES) == FILTER_NONE;
}

/* Pending pods that a new node would help are the ones that have called for one. */
static bool lacks_room(const struct view *view, const struct pod_info *pod)
{
    for (int node = 0; node < view->nodes->count; node++)
        if (lacks_only_room(view->sched, pod, node))
            return true;
    return false;
}

static bool has_turn(const struct view *view, const struct ledger *ledger,
                     const struct workload *workload)
{
    int64_t waiting = ledger->autoscaler_moves;
    const struct shape *last = NULL;
    bool last_lacks_room = false;
    if (ledger_unsettled(ledger, workload->namespace, workload->title) ||
        ledger_has_called_autoscaler(ledger, workload))
        return false;
    EACH_POINTER (pod, *queue_unschedulable(view->queue)) {
        if (pod->presence != PRESENCE_ABSENT || pod->workload->ownerless ||
            ledger_is_new(ledger, pod))
            continue;
        if (pod->workload == workload || waiting >= MOST_WAITING_PODS)
            return false;
        last_lacks_room = pod->shape == last ? last_lacks_room : lacks_room(view, pod);
        last = pod->shape;
        waiting += last_lacks_room;
    }
    return waiting < MOST_WAITING_PODS;
}

static bool a_better_node_is_full(const struct trial *trial)
{
    const struct scratch *scratch = &trial->view->scratch;
    struct sched *sched = trial->view->sched;
    struct nodes all = sched_order(sched);
    trial_compare(trial, all);
    sched_filter(sched, trial->replacement, scratch->verdicts);
    EACH (node, all)
        if (bitset_has(scratch->better, *node) && scratch->verdicts[*node] == FILTER_RESOURCES &&
            trial_accepts(trial, *node) && lacks_only_room(sched, trial->replacement, *node))
            return true;
    return false;
}

/* Whether the term names only values of the key that already have a node for the pod. */
static bool keeps_to_domains(const struct node_term *term, const struct topology *topology,
                             const struct census *census)
{
    EACH (requirement, term->match_expressions) {
        if (requirement->op != OPERATOR_IN || !text_eq(requirement->key, topology->key))
            continue;
        size_t present = 0;
        for (int domain = 0; domain < (int)topology->names.count; domain++)
            present += bitset_has(census->domains, domain) &&
                       texts_have(requirement->values, topology->names.items[domain]);
        if (present == requirement->values.count)
            return true;
    }
    return false;
}

/* Under minDomains a Pending pod calls up a node in a domain that has none. That is no use to a pod
 * whose volumes or node affinity tie it to the others. */
static bool a_domain_is_missing(const struct trial *trial)
{
    const struct spread *spread = trial->goal->spread;
    const struct pod_spec *spec = trial->replacement->pod->spec;
    if (!spread)
        return false;
    const struct census *census = sched_census(trial->view->sched, spread);
    if (census->domain_count >= spread->constraint.min_domains ||
        labels_get(spec->node_selector, spread->topology->key))
        return false;
    EACH (volume, spec->volumes)
        if (!text_empty(volume->claim_name) && !volume->ephemeral)
            return false;
    if (!spec->node_affinity)
        return true;
    EACH (term, spec->node_affinity->terms)
        if (!keeps_to_domains(term, spread->topology, census))
            return true;
    return false;
}

/* The old pod serves meanwhile, so only a pod that no new node could suit is refused. */
static bool may_wait_beside(const struct trial *trial)
{
    const struct pod *pod = trial->replacement->pod;
    return (trial->goal->waits_for_nodes || trial->planned_to_wait) && text_empty(pod->node_name) &&
           !labels_get(pod->spec->node_selector, LABEL_HOSTNAME) &&
           sched_preempt(trial->view->sched, trial->replacement).node == NO_NODE;
}

/* It must not find its way back when the old pod has gone, nor take another pod's place. */
bool autoscaler_may_be_called(const struct trial *trial)
{
    struct sched *sched = trial->view->sched;
    if (trial->released)
        return may_wait_beside(trial);
    if (trial->aside ||
        !(view_policy(trial->view, trial->old)->evict_for_autoscaler || trial->planned_to_wait) ||
        !trial->goal->is_pressing || !has_turn(trial->view, trial->ledger, trial->old->workload) ||
        !(a_better_node_is_full(trial) || a_domain_is_missing(trial)) ||
        sched_preempt(sched, trial->replacement).node != NO_NODE)
        return false;
    size_t checkpoint = sched_checkpoint(sched);
    sched_set(sched, trial->old, NO_NODE, PRESENCE_ABSENT);
    bool stays_pending = !sched_filter(sched, trial->replacement, NULL).count &&
                         sched_preempt(sched, trial->replacement).node == NO_NODE;
    sched_undo(sched, checkpoint);
    return stays_pending;
}
