#include "released.h"

#include <stdlib.h>

#include "respread/clock.h"
#include "respread/log.h"

/* Between the API server's clock and that of the run which released a pod. */
#define CLOCK_SLACK_MS MINUTE_MS
#define RETURN_MS SECOND_MS

/* One that the garbage collector is about to take would leave the pod with neither owner nor mark.
 */
static bool is_going(const struct store *store, const struct owner *set)
{
    const struct owner_reference *owner = meta_controller(&set->meta);
    return set->meta.deleted_ms ||
           (owner && kind_find(owner->api_version, owner->kind) == KIND_DEPLOYMENT &&
            store_knows(store, KIND_DEPLOYMENT) &&
            !store_find(store, KIND_DEPLOYMENT, set->meta.namespace, owner->name));
}

static const struct owner *find_set(const struct store *store, const char *namespace,
                                    struct labels labels)
{
    struct objects sets = store_list_in(store, KIND_REPLICA_SET, namespace);
    EACH (object, sets) {
        const struct owner *set = *object;
        if (!is_going(store, set) && selector_matches(set->selector, labels))
            return set;
    }
    return NULL;
}

const struct pod *released_as_before(struct store *store, const struct pod *released)
{
    struct pool *pool = store_pool(store);
    const char *hash = labels_get(released->meta.labels, LABEL_RELEASED);
    struct pod before;
    memcpy(&before, released, sizeof before);
    if (hash)
        before.meta.labels = labels_merge(
            pool, released->meta.labels,
            (struct labels){&(struct label){pool_text(pool, LABEL_TEMPLATE_HASH), hash}, 1});
    const struct owner *set = find_set(store, released->meta.namespace, before.meta.labels);
    if (!set)
        return NULL;
    struct owner_reference owner;
    memset(&owner, 0, sizeof owner); /* its padding is interned too */
    owner.api_version = pool_text(pool, kind_info(KIND_REPLICA_SET)->api_version);
    owner.kind = pool_text(pool, kind_info(KIND_REPLICA_SET)->name);
    owner.name = set->meta.name;
    owner.uid = set->meta.uid;
    owner.controller = true;
    before.meta.owners = (struct owner_references){pool_array(pool, &owner, 1, sizeof owner), 1};
    return pool_intern(pool, &before, sizeof before);
}

static int youngest_first(const void *a, const void *b)
{
    const struct meta *left = *(const struct meta *const *)a,
                      *right = *(const struct meta *const *)b;
    if (left->created_ms != right->created_ms)
        return left->created_ms > right->created_ms ? -1 : 1;
    return text_compare(left->name, right->name);
}

static bool is_active_sibling(const struct pod *pod, const struct pod *before)
{
    const struct owner_reference *owner = meta_controller(&pod->meta);
    return owner && owner->uid == meta_controller(&before->meta)->uid &&
           pod->meta.uid != before->meta.uid && !pod->meta.deleted_ms && !pod_is_finished(pod);
}

/* 0 if the pod does not say. */
static int64_t released_at_ms(const struct pod *pod)
{
    const char *text = labels_get(pod->meta.annotations, ANNOTATION_RELEASED_AT);
    int64_t at_ms;
    return text && clock_parse_time(text, &at_ms) ? at_ms : 0;
}

const struct pod *released_successor(const struct store *store, const struct pod *before,
                                     int64_t earlier)
{
    const struct owner *set = find_set(store, before->meta.namespace, before->meta.labels);
    struct objects pods = store_list_in(store, KIND_POD, before->meta.namespace);
    int64_t released_ms = released_at_ms(before);
    struct VEC(const struct pod *) active = {0};
    EACH (pod, pods)
        if (is_active_sibling(*pod, before))
            VEC_PUSH(NULL, &active, *pod);
    VEC_SORT(&active, youngest_first);
    size_t unready = 0;
    EACH (pod, active) {
        const struct pod *candidate = *pod;
        if (released_ms && candidate->meta.created_ms >= released_ms && !pod_is_ready(candidate)) {
            *pod = active.items[unready];
            active.items[unready++] = candidate;
        }
    }
    int64_t count = (int64_t)active.count, place = earlier - MAX(0, set->replicas - count);
    const struct pod *successor = place >= 0 && place < count ? active.items[place] : NULL;
    free(active.items);
    return successor && successor->meta.created_ms + CLOCK_SLACK_MS >= released_ms ? successor
                                                                                   : NULL;
}

bool released_is_needed(const struct store *store, const struct pod *before,
                        const struct pod *successor)
{
    int64_t released_ms = released_at_ms(before);
    struct objects pods = store_list_in(store, KIND_POD, before->meta.namespace);
    EACH (object, pods) {
        const struct pod *pod = *object;
        const struct condition *ready = conditions_find(pod->conditions, "Ready");
        if (pod != successor && is_active_sibling(pod, before) && !pod_is_ready(pod) &&
            MAX(pod->meta.created_ms, ready ? ready->changed_ms : 0) >= released_ms)
            return true;
    }
    return false;
}

static enum reply evict_orphan(struct gate *gate, const struct pod *released, struct error *why)
{
    const struct policy_set *policies = gate->cycle->policies;
    const char *only = gate->cycle->controller->options->only_namespace;
    if (only && !text_eq(only, released->meta.namespace))
        error_format(why, ERROR_CANCELLED, "this run evicts only in namespace %s", only);
    else if (policies && policy_mode(policies, released->meta.namespace) != MODE_ENFORCE)
        error_format(why, ERROR_CANCELLED, "the mode of its namespace is not enforce");
    else
        return gate_evict(gate, released, "released by a surge, and its ReplicaSet is gone", why);
    return REPLY_REFUSED;
}

/* A ReplicaSet deletes an unready pod before any that is Ready, whatever their costs. */
static bool others_are_ready(const struct store *store, const struct pod *before,
                             const struct pod *surplus)
{
    struct objects pods = store_list_in(store, KIND_POD, before->meta.namespace);
    EACH (object, pods) {
        const struct pod *pod = *object;
        if ((pod->meta.uid == before->meta.uid || is_active_sibling(pod, before)) &&
            pod->meta.uid != surplus->meta.uid && !pod_is_ready(pod))
            return false;
    }
    return true;
}

/* The new pod is evicted first, once the server has said that the old one can come back. By the
 * time that the old one is back, the ReplicaSet may have made a third, which is Pending and so the
 * one that it deletes. It is left to delete the new pod itself only where it is sure to pick that
 * one, and no budget has asked for it to stay. */
static enum reply give_back(struct gate *gate, const struct pod *released, const struct pod *before,
                            const struct pod *surplus, struct error *why)
{
    const struct store *store = gate->cycle->controller->cluster.store;
    const struct meta *set = &find_set(store, before->meta.namespace, before->meta.labels)->meta;
    if (!surplus)
        return gate_restore(gate, released, set, why);
    bool would_be_picked = others_are_ready(store, before, surplus);
    if (would_be_picked && !pod_is_ready(surplus))
        return gate_restore_in_place_of(gate, released, set, surplus, why);
    enum reply answer = gate_try_restore(gate, released, set, why);
    if (answer != REPLY_DONE)
        return answer;
    answer = gate_evict_surplus(gate, surplus, "the new pod of a surge that is undone", why);
    if (answer == REPLY_DONE)
        log_info("evicted %s/%s, the new pod of a surge that is undone", surplus->meta.namespace,
                 surplus->meta.name);
    if (answer == REPLY_DONE || answer == REPLY_GONE)
        return gate_restore(gate, released, set, why);
    return would_be_picked && reply_refuses(answer) && answer != REPLY_BUDGET
               ? gate_restore_in_place_of(gate, released, set, surplus, why)
               : answer;
}

static enum reply conclude(struct gate *gate, const struct meta *released, enum reply answer,
                           const struct error *why)
{
    if (answer == REPLY_DONE || answer == REPLY_GONE)
        return REPLY_DONE;
    if (answer == REPLY_TROUBLE || answer == REPLY_IN_DOUBT)
        return REPLY_TROUBLE;
    gate->cycle->stuck_pods++;
    log_warning("%s/%s stays released, and the next cycle tries again: %s; to remove it: "
                "kubectl delete pod -n %s %s",
                released->namespace, released->name, why->text, released->namespace,
                released->name);
    return answer;
}

enum reply released_undo(struct gate *gate, const struct pod *released, const struct pod *surplus,
                         struct error *why)
{
    struct cycle *cycle = gate->cycle;
    const struct meta *meta = &released->meta;
    const struct pod *before = released_as_before(cycle->controller->cluster.store, released);
    enum reply answer = before ? give_back(gate, released, before, surplus, why)
                               : evict_orphan(gate, released, why);
    if (answer == REPLY_DONE && before)
        VEC_PUSH(&cycle->arena, &cycle->given_back, before);
    if (answer == REPLY_DONE)
        log_info("%s/%s %s", meta->namespace, meta->name,
                 before ? "is back with its ReplicaSet"
                        : "was released and its ReplicaSet is gone, so it is evicted");
    return conclude(gate, meta, answer, why);
}

enum reply released_give_up(struct gate *gate, const struct pod *released, struct error *why)
{
    enum reply answer =
        gate_evict_surplus(gate, released, "released by a surge, and no longer sound", why);
    return conclude(gate, &released->meta, answer, why);
}

static bool shows_return(const struct store *store, const struct pod *before)
{
    const struct meta *meta = &before->meta;
    const struct pod *now = store_find(store, KIND_POD, meta->namespace, meta->name);
    const struct owner *set = find_set(store, meta->namespace, meta->labels);
    if (!now || now->meta.deleted_ms || !set)
        return true;
    int64_t active = 1;
    struct objects pods = store_list_in(store, KIND_POD, meta->namespace);
    EACH (pod, pods)
        active += is_active_sibling(*pod, before);
    return !labels_get(now->meta.labels, LABEL_RELEASED) && meta_controller(&now->meta) &&
           active <= set->replicas;
}

void released_await_return(struct cycle *cycle)
{
    struct controller *controller = cycle->controller;
    int64_t until_ms = clock_steady_ms() + RETURN_MS;
    /* A third pod comes a moment after the eviction, so one quiet spell has to show none. */
    for (bool shown = !cycle->given_back.count || !controller->informer;
         !shown && clock_steady_ms() < until_ms;) {
        shown = !controller_pump(controller, POLL_MS);
        EACH_POINTER (before, cycle->given_back)
            shown &= shows_return(controller->cluster.store, before);
    }
    cycle->given_back.count = 0;
}
