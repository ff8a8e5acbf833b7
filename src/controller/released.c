#include "released.h"

#include <stdlib.h>

#include "respread/clock.h"
#include "respread/log.h"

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

const struct pod *released_successor(const struct store *store, const struct pod *before,
                                     int64_t earlier)
{
    const struct owner *set = find_set(store, before->meta.namespace, before->meta.labels);
    struct objects pods = store_list_in(store, KIND_POD, before->meta.namespace);
    struct VEC(const struct pod *) active = {0};
    EACH (pod, pods)
        if (is_active_sibling(*pod, before))
            VEC_PUSH(NULL, &active, *pod);
    VEC_SORT(&active, youngest_first);
    int64_t count = (int64_t)active.count, place = earlier - MAX(0, set->replicas - count);
    const struct pod *successor = place >= 0 && place < count ? active.items[place] : NULL;
    free(active.items);
    return successor;
}

bool released_is_needed(const struct store *store, const struct pod *before,
                        const struct pod *successor)
{
    const char *text = labels_get(before->meta.annotations, ANNOTATION_RELEASED_AT);
    int64_t released_ms;
    if (!text || !clock_parse_time(text, &released_ms))
        released_ms = 0;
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

static enum gate_answer evict_orphan(struct gate *gate, const struct pod *released,
                                     struct error *why)
{
    const struct policy_set *policies = gate->cycle->policies;
    const char *only = gate->cycle->controller->options->only_namespace;
    if (only && !text_eq(only, released->meta.namespace))
        error_format(why, ERROR_CANCELLED, "this run evicts only in namespace %s", only);
    else if (policies && policy_mode(policies, released->meta.namespace) != MODE_ENFORCE)
        error_format(why, ERROR_CANCELLED, "the mode of its namespace is not enforce");
    else
        return gate_evict(gate, released, "released by a surge, and its ReplicaSet is gone", why);
    return GATE_REFUSED;
}

bool released_undo(struct gate *gate, const struct pod *released, const struct pod *surplus,
                   struct error *trouble)
{
    const struct meta *meta = &released->meta;
    const struct pod *before = released_as_before(gate->cycle->controller->cluster.store, released);
    enum gate_answer answer = before ? gate_restore(gate, released, surplus, trouble)
                                     : evict_orphan(gate, released, trouble);
    if (answer == GATE_DONE)
        log_info("%s/%s %s", meta->namespace, meta->name,
                 before ? "is back with its ReplicaSet"
                        : "was released and its ReplicaSet is gone, so it is evicted");
    if (answer == GATE_DONE || answer == GATE_GONE)
        return true;
    if (answer == GATE_TROUBLE || answer == GATE_IN_DOUBT)
        return false;
    gate->cycle->stuck_pods++;
    if (before)
        log_warning("%s/%s stays released: %s; to give it back: kubectl label pod -n %s "
                    "%s " LABEL_TEMPLATE_HASH "=%s " LABEL_RELEASED "-",
                    meta->namespace, meta->name, trouble->text, meta->namespace, meta->name,
                    labels_get(before->meta.labels, LABEL_TEMPLATE_HASH));
    else
        log_warning("%s/%s stays released, though its ReplicaSet is gone: %s; to remove it: "
                    "kubectl delete pod -n %s %s",
                    meta->namespace, meta->name, trouble->text, meta->namespace, meta->name);
    return true;
}
