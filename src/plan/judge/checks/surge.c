#include "surge.h"

#include <stdlib.h>

struct pod pod_as_released(const struct pod *pod, struct pool *pool)
{
    struct VEC(struct label) kept = {0};
    EACH (label, pod->meta.labels)
        if (!text_eq(label->key, LABEL_TEMPLATE_HASH))
            VEC_PUSH(NULL, &kept, *label);
    struct pod released = *pod;
    released.meta.owners = (struct owner_references){0};
    released.meta.labels =
        (struct labels){pool_array(pool, kept.items, kept.count, sizeof *kept.items), kept.count};
    free(kept.items);
    return released;
}

static bool forbids_surge(const struct meta *meta)
{
    return meta && text_eq(labels_get(meta->annotations, ANNOTATION_SURGE), "never");
}

static struct hold is_unwanted(const struct view *view, const struct pod_info *pod)
{
    const struct meta *meta = &pod->pod->meta;
    if (forbids_surge(meta))
        return HOLD_WITH(SURGE_FORBIDDEN, .texts = {"it"});
    if (forbids_surge(store_find(view->options->store, KIND_NAMESPACE, "", meta->namespace)))
        return HOLD_WITH(SURGE_FORBIDDEN, .texts = {"its namespace"});
    return NO_HOLD;
}

static bool asks_for_hash(const struct selector *selector)
{
    if (!selector)
        return false;
    EACH (requirement, selector->match_expressions)
        if (text_eq(requirement->key, LABEL_TEMPLATE_HASH))
            return true;
    return labels_get(selector->match_labels, LABEL_TEMPLATE_HASH);
}

static struct hold has_wrong_owner(const struct view *view, const struct pod_info *pod)
{
    (void)view;
    const struct owner *deployment = pod->workload->deployment, *set = sched_owner(pod);
    if (!pod->workload->traits->surges || !deployment || !set || !asks_for_hash(set->selector) ||
        !labels_get(pod->pod->meta.labels, LABEL_TEMPLATE_HASH))
        return HOLD(NO_DEPLOYMENT);
    if (owner_runs_alone(deployment))
        return HOLD_WITH(RECREATES, .texts = {owner_runs_alone(deployment)});
    return deployment->paused ? HOLD(DEPLOYMENT_PAUSED) : NO_HOLD;
}

/* A disk that many nodes may read, or one may write, is shared only while none writes. */
static bool is_shared(const struct claim *claim)
{
    struct texts modes = claim->spec.access_modes;
    return texts_have(modes, "ReadWriteMany") ||
           (texts_have(modes, "ReadOnlyMany") && !texts_have(modes, "ReadWriteOnce"));
}

static struct hold has_single_node_claim(const struct view *view, const struct pod_info *pod)
{
    EACH (volume, pod->pod->spec->volumes) {
        if (text_empty(volume->claim_name))
            continue;
        const struct claim *claim = store_find(view->options->store, KIND_CLAIM,
                                               pod->pod->meta.namespace, volume->claim_name);
        if (!claim || !is_shared(claim))
            return HOLD_WITH(CLAIM_ON_ONE_NODE, .texts = {volume->claim_name});
    }
    return NO_HOLD;
}

static struct hold is_selected_by_hash(const struct view *view, const struct pod_info *pod)
{
    const struct meta *meta = &pod->pod->meta;
    struct objects services = store_list_in(view->options->store, KIND_SERVICE, meta->namespace);
    EACH (object, services) {
        const struct service *service = *object;
        if (labels_get(service->selector, LABEL_TEMPLATE_HASH) &&
            labels_contain(meta->labels, service->selector))
            return HOLD_WITH(HASH_SELECTED, .texts = {"Service", service->meta.name});
    }
    EACH_POINTER (budget, *sched_budgets(view->sched, pod))
        if (asks_for_hash(budget->selector))
            return HOLD_WITH(HASH_SELECTED, .texts = {"PodDisruptionBudget", budget->meta.name});
    return NO_HOLD;
}

/* A controller that adopts it has one pod too many, and deletes one. */
static struct hold would_be_adopted(const struct view *view, const struct pod_info *pod)
{
    static const enum kind adopters[] = {KIND_REPLICA_SET, KIND_REPLICATION_CONTROLLER,
                                         KIND_DAEMON_SET};
    const struct meta *meta = &pod->pod->meta;
    for (size_t i = 0; i < COUNT_OF(adopters); i++) {
        struct objects owners = store_list_in(view->options->store, adopters[i], meta->namespace);
        EACH (object, owners) {
            const struct owner *owner = *object;
            if (selector_matches(owner->selector, meta->labels) && !asks_for_hash(owner->selector))
                return HOLD_WITH(WOULD_BE_ADOPTED,
                                 .texts = {kind_info(adopters[i])->name, owner->meta.name});
        }
    }
    return NO_HOLD;
}

static struct hold misleads_autoscaler(const struct view *view, const struct pod_info *pod)
{
    const struct workload *workload = pod->workload;
    struct objects autoscalers =
        store_list_in(view->options->store, KIND_AUTOSCALER, workload->namespace);
    EACH (object, autoscalers) {
        const struct autoscaler *autoscaler = *object;
        if (!autoscaler_targets(autoscaler, workload->kind, workload->name))
            continue;
        if (autoscaler_follows_memory(autoscaler))
            return HOLD_WITH(SCALES_ON_MEMORY, .texts = {autoscaler->meta.name});
        if (autoscaler_has_value_target(autoscaler))
            return HOLD_WITH(SCALES_ON_VALUE, .texts = {autoscaler->meta.name});
    }
    return NO_HOLD;
}

static struct hold find_obstacle(const struct view *view, const struct pod_info *pod)
{
    static struct hold (*const obstacles[])(const struct view *, const struct pod_info *) = {
        is_unwanted,         has_wrong_owner,  has_single_node_claim,
        is_selected_by_hash, would_be_adopted, misleads_autoscaler,
    };
    struct hold hold = NO_HOLD;
    for (size_t i = 0; !hold.cause && i < COUNT_OF(obstacles); i++)
        hold = obstacles[i](view, pod);
    return hold;
}

struct hold check_surge(const struct view *view, const struct ledger *ledger, struct intent intent)
{
    (void)ledger;
    return find_obstacle(view, intent.pod);
}

bool surge_outruns_removal(const struct view *view, const struct pod_info *pod)
{
    return view->ready_since_ms[pod->node] == INT64_MAX && pod->ready &&
           node_is_ready(sched_node(view->sched, pod->node)) &&
           view_policy(view, pod)->surge != SURGE_NEVER && !find_obstacle(view, pod).cause;
}

struct hold check_foreign_surge(const struct view *view, const struct ledger *ledger,
                                struct intent intent)
{
    (void)ledger;
    const struct meta *meta = &intent.pod->pod->meta;
    EACH_POINTER (released, view->released) {
        const struct meta *other = &released->pod->meta;
        if (released->presence == PRESENCE_LIVE && other->namespace == meta->namespace &&
            labels_get(other->labels, LABEL_RELEASED) ==
                labels_get(meta->labels, LABEL_TEMPLATE_HASH))
            return HOLD_WITH(FOREIGN_SURGE, .texts = {other->name});
    }
    return NO_HOLD;
}
