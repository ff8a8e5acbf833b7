#include "admission.h"

#include <inttypes.h>
#include <stdlib.h>

static int by_name(const void *a, const void *b)
{
    return text_compare(((const struct amount *)a)->name, ((const struct amount *)b)->name);
}

struct amounts amounts_overlay(struct pool *pool, struct amounts base, struct amounts over,
                               bool larger)
{
    struct VEC(struct amount) all = {0};
    EACH (amount, base)
        if (!amounts_find(over, amount->name))
            VEC_PUSH(NULL, &all, *amount);
    EACH (amount, over) {
        int64_t least = larger ? amounts_get(base, amount->name) : 0;
        VEC_PUSH(NULL, &all, (struct amount){amount->name, MAX(amount->milli, least)});
    }
    VEC_SORT(&all, by_name);
    INTERN_LIST(pool, base, all);
    return base;
}

static struct containers default_containers(struct pool *pool, struct containers containers,
                                            bool host_network)
{
    struct VEC(struct container) all = {0};
    EACH (written, containers) {
        struct container container = *written;
        struct VEC(struct port) ports = {0};
        EACH (port, written->ports) {
            VEC_PUSH(NULL, &ports, *port);
            if (host_network && !port->host_port)
                ports.items[ports.count - 1].host_port = port->container_port;
        }
        INTERN_LIST(pool, container.ports, ports);
        container.requests = amounts_overlay(pool, written->limits, written->requests, false);
        VEC_PUSH(NULL, &all, container);
    }
    INTERN_LIST(pool, containers, all);
    return containers;
}

/* Beside pod-level limits, a missing pod-level request is what the containers ask, or the limit. */
static struct amounts default_pod_requests(struct pool *pool, const struct pod_spec *spec)
{
    struct pod_spec bare = {.containers = spec->containers,
                            .init_containers = spec->init_containers};
    struct amounts requests = spec->requests;
    EACH (limit, spec->limits) {
        int64_t summed = pod_request(&(struct pod){.spec = &bare}, limit->name, REQUEST_PLAIN);
        struct amount request = {limit->name, summed ? summed : limit->milli};
        requests = amounts_overlay(pool, (struct amounts){&request, 1}, requests, false);
    }
    return requests;
}

static struct pod_terms merge_term_keys(const struct sched *sched, struct pod_terms terms,
                                        struct labels labels)
{
    struct pool *pool = sched->pool;
    struct VEC(struct pod_term) all = {0};
    EACH (written, terms) {
        struct pod_term term = *written;
        if (!sched->release.has[TRAIT_AFFINITY_LABEL_KEYS])
            term.match_label_keys = term.mismatch_label_keys = (struct texts){0};
        term.selector =
            selector_with_keys(pool, term.selector, term.match_label_keys, OPERATOR_IN, labels);
        term.selector = selector_with_keys(pool, term.selector, term.mismatch_label_keys,
                                           OPERATOR_NOT_IN, labels);
        VEC_PUSH(NULL, &all, term);
    }
    INTERN_LIST(pool, terms, all);
    return terms;
}

/* The keys of spread constraints are left as they are: sched_spreads merges those in any case. */
struct pod_spec admission_default(struct sched *sched, const struct pod_spec *spec,
                                  struct labels labels)
{
    struct pool *pool = sched->pool;
    struct pod_spec made;
    memcpy(&made, spec, sizeof made);
    made.containers = default_containers(pool, spec->containers, spec->host_network);
    made.init_containers = default_containers(pool, spec->init_containers, spec->host_network);
    if (!sched->release.has[TRAIT_POD_LEVEL_RESOURCES])
        made.requests = made.limits = (struct amounts){0};
    made.requests = default_pod_requests(pool, &made);
    made.affinity = merge_term_keys(sched, spec->affinity, labels);
    made.anti_affinity = merge_term_keys(sched, spec->anti_affinity, labels);
    made.preferred_affinity = merge_term_keys(sched, spec->preferred_affinity, labels);
    made.preferred_anti_affinity = merge_term_keys(sched, spec->preferred_anti_affinity, labels);
    return made;
}

static struct containers fill_containers(struct pool *pool, struct containers containers,
                                         const struct container *defaults)
{
    struct VEC(struct container) all = {0};
    EACH (written, containers) {
        struct container container = *written;
        container.requests = amounts_overlay(pool, defaults->requests, written->requests, false);
        container.limits = amounts_overlay(pool, defaults->limits, written->limits, false);
        VEC_PUSH(NULL, &all, container);
    }
    INTERN_LIST(pool, containers, all);
    return containers;
}

/* Of two ranges that have a default, either may win. The larger is the one to find room for. */
void admission_fill_from_ranges(const struct sched *sched, const char *namespace,
                                struct pod_spec *spec)
{
    struct pool *pool = sched->pool;
    struct container defaults = {0};
    struct objects ranges = store_list_in(sched->store, KIND_LIMIT_RANGE, namespace);
    EACH (range, ranges) {
        EACH (item, ((const struct limit_range *)*range)->limits) {
            if (!text_eq(item->type, "Container"))
                continue;
            /* The API server fills these in, so only a range from a manifest lacks them. */
            struct amounts limits = amounts_overlay(pool, item->max, item->default_limits, false),
                           requests = amounts_overlay(pool, item->min, limits, false);
            requests = amounts_overlay(pool, requests, item->default_requests, false);
            defaults.requests = amounts_overlay(pool, defaults.requests, requests, true);
            defaults.limits = amounts_overlay(pool, defaults.limits, limits, true);
        }
    }
    if (!defaults.requests.count && !defaults.limits.count)
        return;
    spec->containers = fill_containers(pool, spec->containers, &defaults);
    spec->init_containers = fill_containers(pool, spec->init_containers, &defaults);
}

void admission_prioritize(const struct sched *sched, struct pod_spec *spec)
{
    const struct priority_class *chosen = NULL;
    struct objects classes = store_list(sched->store, KIND_PRIORITY_CLASS);
    EACH (object, classes) {
        const struct priority_class *class = *object;
        if (text_empty(spec->priority_class)
                ? class->global_default && (!chosen || class->value < chosen->value)
                : text_eq(class->meta.name, spec->priority_class))
            chosen = class;
    }
    if (!chosen)
        return;
    spec->priority_class = chosen->meta.name;
    spec->priority = chosen->value;
    if (!text_empty(chosen->preemption_policy))
        spec->preemption_policy = chosen->preemption_policy;
}

static void tolerate_for_a_while(struct pool *pool, struct pod_spec *spec, const char *key)
{
    struct VEC(struct toleration) all = {0};
    bool mentioned = false;
    EACH (toleration, spec->tolerations) {
        mentioned |= (text_empty(toleration->key) || text_eq(toleration->key, key)) &&
                     (toleration->effect == EFFECT_ANY || toleration->effect == EFFECT_NO_EXECUTE);
        VEC_PUSH(NULL, &all, *toleration);
    }
    if (!mentioned) {
        /* Member by member, since its padding is interned too. */
        VEC_PUSH(NULL, &all, (struct toleration){0});
        struct toleration *added = memset(&all.items[all.count - 1], 0, sizeof *added);
        added->key = pool_text(pool, key);
        added->op = pool_text(pool, "Exists");
        added->value = pool_text(pool, "");
        added->effect = EFFECT_NO_EXECUTE;
        added->seconds = 300;
    }
    INTERN_LIST(pool, spec->tolerations, all);
}

struct pod *admission_newborn(struct sched *sched, const struct pod *pod,
                              const struct pod_spec *spec)
{
    const char *none = pool_text(sched->pool, "");
    struct pod *made = ARENA_NEW(&sched->arena, struct pod);
    *made = (struct pod){.meta = pod->meta,
                         .spec = spec,
                         .node_name = pod->node_name ? pod->node_name : none,
                         .reason = none,
                         .nominated_node = none};
    made->meta.uid = none;
    made->meta.deleted_ms = 0;
    return made;
}

static struct pod_info *admit(struct sched *sched, const struct pod *pod, struct lineage lineage)
{
    struct pod_spec spec = admission_default(sched, pod->spec, pod->meta.labels);
    admission_fill_from_ranges(sched, pod->meta.namespace, &spec);
    admission_prioritize(sched, &spec);
    tolerate_for_a_while(sched->pool, &spec, "node.kubernetes.io/not-ready");
    tolerate_for_a_while(sched->pool, &spec, TAINT_UNREACHABLE);
    return pod_info_add(sched,
                        admission_newborn(sched, pod, pool_intern(sched->pool, &spec, sizeof spec)),
                        lineage);
}

struct pod_info *sched_admit(struct sched *sched, const struct pod *pod)
{
    return admit(sched, pod, lineage_of(sched, pod));
}

static struct labels with_label(struct pool *pool, struct labels labels, const char *key,
                                const char *value)
{
    struct label label = {pool_text(pool, key), pool_text(pool, value)};
    return labels_merge(pool, labels, (struct labels){&label, 1});
}

/* The ReplicaSet that a Deployment would make for its template, as a new revision. */
static const struct owner *revision_of(struct sched *sched, const struct owner *deployment)
{
    void **slot = map_slot(&sched->controllers, MAP_KEY(deployment));
    if (!*slot) {
        struct owner *revision = *slot = arena_copy(&sched->arena, deployment, sizeof *deployment);
        struct labels hash =
            with_label(sched->pool, (struct labels){0}, "pod-template-hash", "simulated");
        revision->meta.kind = KIND_REPLICA_SET;
        revision->template_labels = labels_merge(sched->pool, deployment->template_labels, hash);
        revision->selector = selector_and(sched->pool, deployment->selector,
                                          &(struct selector){.match_labels = hash});
    }
    return *slot;
}

/* A StatefulSet's pod is labelled with its name and number, and has claims of its own. */
static void give_identity(struct sched *sched, const struct owner *owner, int64_t ordinal,
                          struct pod *pod, struct pod_spec *spec)
{
    struct pool *pool = sched->pool;
    struct labels labels =
        with_label(pool, pod->meta.labels, "statefulset.kubernetes.io/pod-name", pod->meta.name);
    labels = with_label(pool, labels, "apps.kubernetes.io/pod-index",
                        arena_printf(&sched->arena, "%" PRId64, ordinal));
    pod->meta.labels =
        with_label(pool, labels, "controller-revision-hash",
                   text_empty(owner->update_revision) ? "simulated" : owner->update_revision);

    struct VEC(struct pod_volume) volumes = {0};
    EACH (claim, owner->claim_templates) {
        const char *name =
            pool_text(pool, arena_printf(&sched->arena, "%s-%s", claim->meta.name, pod->meta.name));
        *map_slot(&sched->new_claims, MAP_KEY(pod->meta.namespace, name)) =
            arena_copy(&sched->arena, claim, sizeof *claim);
        VEC_PUSH(NULL, &volumes, (struct pod_volume){.name = claim->meta.name, .claim_name = name});
    }
    EACH (volume, spec->volumes) {
        bool replaced = false;
        EACH (claim, owner->claim_templates)
            replaced |= text_eq(claim->meta.name, volume->name);
        if (!replaced)
            VEC_PUSH(NULL, &volumes, *volume);
    }
    INTERN_LIST(pool, spec->volumes, volumes);
}

struct pod_info *sched_instantiate(struct sched *sched, const struct owner *owner, int64_t ordinal)
{
    struct lineage lineage = {owner->meta.kind == KIND_DEPLOYMENT ? revision_of(sched, owner)
                                                                  : owner,
                              workload_of_owner(sched, owner)};
    struct pod_spec spec = {
        .priority = UNSET, .grace_seconds = UNSET, .active_deadline_seconds = UNSET};
    if (owner->template_spec)
        memcpy(&spec, owner->template_spec, sizeof spec);
    struct pod pod = {
        .meta = {.kind = KIND_POD,
                 .namespace = owner->meta.namespace,
                 .name = pool_text(sched->pool, arena_printf(&sched->arena, "%s-%" PRId64,
                                                             owner->meta.name, ordinal)),
                 .labels = lineage.owner->template_labels,
                 .annotations = owner->template_annotations},
        .spec = &spec,
        .node_name = owner->template_node_name,
    };
    if (owner_kind(owner)->role == ROLE_MEMBER)
        give_identity(sched, owner, ordinal, &pod, &spec);
    return admit(sched, &pod, lineage);
}
