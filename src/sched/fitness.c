#include "respread/fitness.h"

#include <stdlib.h>

#include "migration.h"
#include "mounts.h"
#include "node_facts.h"

/* One query, while the rules are applied to a set of nodes. */
struct sieve {
    const struct fitness_query *query;
    struct sched *sched;
    const struct node_facts *facts;
    const struct pod_spec *spec;
    const struct node *from; /* or NULL */
    size_t count;            /* of the nodes */
    struct mounts mounts;
    uint64_t *fit;

    /* What the rule that last took out a node went by */
    const char *subject;
    const struct taint *taint;
};

static void drop(struct sieve *sieve, const uint64_t *nodes, const char *subject)
{
    if (bitset_overlaps(sieve->fit, nodes, sieve->count))
        sieve->subject = subject;
    bitset_subtract(sieve->fit, nodes, sieve->count);
}

/* The pod's own node has what it needs, whatever that node lists. NULL stands for no other. */
static void keep_own_node_and(struct sieve *sieve, const uint64_t *nodes, const char *subject)
{
    int own = nodes_find(sieve->sched, sieve->from->meta.name);
    bool stays = own != NO_NODE && bitset_has(sieve->fit, own);
    if (nodes)
        bitset_intersect(sieve->fit, nodes, sieve->count);
    else
        bitset_clear(sieve->fit, sieve->count);
    if (stays)
        bitset_add(sieve->fit, own);
    if (!sieve->subject && bitset_is_empty(sieve->fit, sieve->count))
        sieve->subject = subject;
}

static void drop_not_ready(struct sieve *sieve)
{
    drop(sieve, sieve->facts->not_ready, NULL);
}

static void drop_leaving(struct sieve *sieve)
{
    drop(sieve, sieve->facts->leaving, NULL);
}

static void drop_cordoned(struct sieve *sieve)
{
    drop(sieve, sieve->facts->cordoned, NULL);
}

static void drop_under_pressure(struct sieve *sieve)
{
    drop(sieve, sieve->facts->under_pressure, NULL);
}

static void drop_virtual(struct sieve *sieve)
{
    if (!bitset_is_empty(sieve->facts->virtual, sieve->count) &&
        (!sieve->from || node_is_for_one_pod(sieve->from) || !node_is_virtual(sieve->from)))
        drop(sieve, sieve->facts->virtual, NULL);
}

/* Such a volume's node affinity, if it has any, need not name the one node that has the folder. */
static void drop_without_data(struct sieve *sieve)
{
    EACH (mount, sieve->mounts)
        if (sieve->from && !mount->ephemeral && mount->volume && mount->volume->host_path)
            keep_own_node_and(sieve, NULL, mount->volume->meta.name);
}

static const char *driver_of(const struct mount *mount)
{
    const struct disk *disk;
    if (mount->volume && !text_empty(mount->volume->csi_driver))
        return mount->volume->csi_driver;
    const struct migration *migration =
        mount->volume  ? migration_of_disks(&mount->volume->disks, &disk)
        : mount->class ? migration_of_provisioner(mount->class->provisioner)
                       : NULL;
    return migration                        ? migration->driver
           : !mount->volume && mount->class ? mount->class->provisioner
                                            : NULL;
}

static void require_driver(struct sieve *sieve, const char *driver)
{
    if (sieve->from && !text_empty(driver) &&
        csi_node_has_driver(
            store_find(sieve->sched->store, KIND_CSI_NODE, "", sieve->from->meta.name), driver))
        keep_own_node_and(sieve, node_facts_with_driver(sieve->sched, driver), driver);
}

static void drop_without_driver(struct sieve *sieve)
{
    EACH (mount, sieve->mounts)
        require_driver(sieve, driver_of(mount));
    EACH (volume, sieve->spec->volumes)
        require_driver(sieve, volume->csi_driver);
}

/* Whether a pod of the same make is Ready on one of the nodes. */
static bool has_sibling_on(const struct sieve *sieve, const uint64_t *nodes)
{
    const struct pod_info *pod = sieve->query->pod;
    EACH_POINTER (sibling, pod->workload->pods)
        if (sibling->ready && !sibling->simulated && bitset_has(nodes, sibling->node) &&
            sched_owner(sibling) == sched_owner(pod))
            return true;
    return false;
}

/* A node lists only its fifty largest images, so one that lists others may have this one too. But
 * only a node that lists it is sure to. */
static void drop_without_image(struct sieve *sieve)
{
    const struct containers lists[] = {sieve->spec->init_containers, sieve->spec->containers};
    for (size_t i = 0; sieve->from && sieve->from->images.count && i < COUNT_OF(lists); i++)
        EACH (container, lists[i])
            if (text_eq(container->pull_policy, "Never"))
                keep_own_node_and(sieve, node_facts_with_image(sieve->sched, container->image),
                                  container->image);
}

static void drop_stuck(struct sieve *sieve)
{
    drop(sieve, sieve->facts->stuck, NULL);
    if (sieve->query->stuck)
        drop(sieve, sieve->query->stuck, NULL);
    EACH_POINTER (pod, sieve->facts->stuck_pods)
        if (pod->workload == sieve->query->pod->workload)
            bitset_remove(sieve->fit, nodes_find(sieve->sched, pod->pod->node_name));
}

static bool term_asks_for(const struct node_term *term, const struct label *label)
{
    EACH (requirement, term->match_expressions)
        if (text_eq(requirement->key, label->key) &&
            (requirement->op == OPERATOR_IN
                 ? texts_have(requirement->values, label->value)
                 : requirement->op == OPERATOR_EXISTS && text_eq(label->value, "true")))
            return true;
    return false;
}

static bool asks_for(const struct pod_spec *spec, const struct label *label)
{
    bool asks = text_eq(labels_get(spec->node_selector, label->key), label->value);
    if (spec->node_affinity)
        EACH (term, spec->node_affinity->terms)
            asks |= term_asks_for(term, label);
    EACH (preferred, spec->preferred_nodes)
        asks |= term_asks_for(&preferred->preference, label);
    return asks;
}

/* One that tolerates everything says nothing of this taint. */
static bool tolerates_by_name(const struct pod_spec *spec, const struct taint *taint)
{
    EACH (toleration, spec->tolerations)
        if (!text_empty(toleration->key) &&
            taint_is_tolerated(taint, (struct tolerations){toleration, 1}))
            return true;
    return false;
}

static bool spec_shows_it_suits(const struct pod_spec *spec, const struct node *node,
                                enum trait_of_node trait)
{
    EACH (label, node->meta.labels)
        if (node_trait_is_shown_by(trait, label->key, label->value) && asks_for(spec, label))
            return true;
    EACH (taint, node->taints)
        if (node_trait_is_shown_by(trait, taint->key, taint->value) &&
            tolerates_by_name(spec, taint))
            return true;
    return false;
}

/* A pod whose selector leaves it no capacity like its own is meant for what it does select. That is
 * no sign that its image would run there. */
static bool is_meant_to_leave(const struct sieve *sieve, const struct node_classes *classes,
                              const char *own)
{
    const uint64_t *selected = sched_affine_nodes(sieve->sched, sieve->spec);
    EACH (class, *classes)
        if (text_eq(class->value, own) && bitset_overlaps(class->nodes, selected, sieve->count))
            return false;
    return !node_selector_matches(sieve->spec->node_affinity, sieve->from->meta.labels,
                                  sieve->from->meta.name) ||
           !labels_contain(sieve->from->meta.labels, sieve->spec->node_selector);
}

/* Drops the nodes that differ from the pod's own in a trait, unless something shows that the pod
 * suits them. */
static void drop_untried(struct sieve *sieve, enum trait_of_node trait)
{
    const struct node_classes *classes = &sieve->facts->classes[trait];
    const char *own = sieve->from ? node_trait(sieve->from, trait) : NULL;
    if (!own || !classes->count || (classes->count == 1 && text_eq(classes->items[0].value, own)) ||
        (trait == NODE_CAPACITY && is_meant_to_leave(sieve, classes, own)))
        return;
    const struct pod_spec *spec = sieve->spec;
    bool may_show = spec->node_selector.count || spec->node_affinity ||
                    spec->preferred_nodes.count || spec->tolerations.count;
    EACH (class, *classes) {
        if (text_eq(class->value, own) || has_sibling_on(sieve, class->nodes))
            continue;
        EACH_BIT (node, class->nodes, sieve->count) {
            if (!bitset_has(sieve->fit, node) ||
                (may_show && spec_shows_it_suits(spec, sched_node(sieve->sched, node), trait)))
                continue;
            bitset_remove(sieve->fit, node);
            sieve->subject = class->value;
        }
    }
}

static void drop_other_os(struct sieve *sieve)
{
    if (text_empty(sieve->spec->os))
        drop_untried(sieve, NODE_OS);
    else
        EACH (class, sieve->facts->classes[NODE_OS])
            if (!text_eq(class->value, sieve->spec->os))
                drop(sieve, class->nodes, class->value);
}

static void drop_other_architecture(struct sieve *sieve)
{
    drop_untried(sieve, NODE_ARCHITECTURE);
}

static void drop_spot(struct sieve *sieve)
{
    if (sieve->from && text_eq(node_trait(sieve->from, NODE_CAPACITY), "steady"))
        drop_untried(sieve, NODE_CAPACITY);
}

static bool has_same_taint(const struct node *node, const struct taint *taint)
{
    EACH (own, node->taints)
        if (own->key == taint->key && own->value == taint->value && own->effect == taint->effect)
            return true;
    return false;
}

/* A taint that is not tolerated at all is the scheduler's business. */
static bool harms_despite_toleration(const struct sieve *sieve, const struct taint *taint)
{
    const struct toleration *toleration = taint_toleration(taint, sieve->spec->tolerations);
    return toleration &&
           ((taint->effect == EFFECT_NO_EXECUTE && toleration->seconds != UNSET) ||
            (taint_shows_fault(taint) && !(sieve->from && has_same_taint(sieve->from, taint))));
}

static void drop_tainted(struct sieve *sieve)
{
    EACH (node, sieve->facts->gravely_tainted) {
        EACH (taint, sched_node(sieve->sched, *node)->taints) {
            if (bitset_has(sieve->fit, *node) && harms_despite_toleration(sieve, taint)) {
                bitset_remove(sieve->fit, *node);
                sieve->taint = taint;
            }
        }
    }
}

static void drop_avoided(struct sieve *sieve)
{
    EACH (node, sieve->facts->softly_tainted) {
        EACH (taint, sched_node(sieve->sched, *node)->taints) {
            if (!bitset_has(sieve->fit, *node) || taint->effect != EFFECT_PREFER_NO_SCHEDULE ||
                taint_steers_for(taint, sieve->sched->installation) ||
                taint_is_tolerated(taint, sieve->spec->tolerations) ||
                (sieve->from && has_same_taint(sieve->from, taint)))
                continue;
            bitset_remove(sieve->fit, *node);
            sieve->taint = taint;
        }
    }
}

/* The words go before and after the rule's subject, if it has one. */
static const struct {
    void (*drop)(struct sieve *sieve);
    const char *before;
    const char *after;
} rules[UNFIT_COUNT] = {
    [UNFIT_NOT_READY] = {drop_not_ready, "not Ready", ""},
    [UNFIT_LEAVING] = {drop_leaving, "being removed", ""},
    [UNFIT_CORDONED] = {drop_cordoned, "cordoned", ""},
    [UNFIT_NO_DATA] = {drop_without_data, "without the pod's data, since PersistentVolume ",
                       " is a hostPath folder on its present node"},
    [UNFIT_OS] = {drop_other_os, "running ", ", and nothing shows that the pod can"},
    [UNFIT_VIRTUAL] = {drop_virtual, "virtual, with no kubelet that runs ordinary pods", ""},
    [UNFIT_PRESSURE] = {drop_under_pressure, "turning pods away under ", ""},
    [UNFIT_TAINTED] = {drop_tainted, "not going to keep the pod running, as shown by the taint ",
                       ""},
    [UNFIT_NO_DRIVER] = {drop_without_driver, "without the CSI driver ", " of the pod's volume"},
    [UNFIT_NO_IMAGE] = {drop_without_image, "not known to have the image ",
                        ", which is never pulled"},
    [UNFIT_STUCK] = {drop_stuck, "failing to start the pods that were sent there", ""},
    [UNFIT_ARCHITECTURE] = {drop_other_architecture, "",
                            ", and nothing shows that the pod's images run on that"},
    [UNFIT_SPOT] = {drop_spot, "", " capacity, and nothing shows that the pod is meant for that"},
    [UNFIT_AVOIDED] = {drop_avoided, "asking for no new pods, with the taint ", ""},
};

/* Returns the rule that left no node, if one did. */
static enum unfitness sift(const struct fitness_query *query, uint64_t *nodes, struct sieve *sieve)
{
    struct sched *sched = query->sched;
    *sieve = (struct sieve){.query = query,
                            .sched = sched,
                            .facts = node_facts_of(sched, query->now_ms),
                            .spec = query->pod->pod->spec,
                            .from = query->from,
                            .count = (size_t)sched->node_count};
    sieve->fit = nodes;
    if (sieve->spec->volumes.count)
        mounts_resolve(sched, query->pod, &sieve->mounts);
    enum unfitness last = UNFIT_NONE;
    for (enum unfitness each = UNFIT_NONE + 1; !last && each < UNFIT_COUNT; each++) {
        sieve->subject = NULL;
        if (!(query->waived & 1U << each))
            rules[each].drop(sieve);
        last = bitset_is_empty(nodes, sieve->count) ? each : UNFIT_NONE;
    }
    free(sieve->mounts.items);
    return last;
}

void fitness_keep_fit(const struct fitness_query *query, uint64_t *nodes)
{
    struct sieve sieve;
    sift(query, nodes, &sieve);
}

bool fitness_spares_all(const struct fitness_query *query)
{
    size_t count = (size_t)query->sched->node_count;
    uint64_t *nodes = memory_alloc(bitset_words(count), sizeof *nodes);
    for (int node = 0; node < query->sched->node_count; node++)
        bitset_add(nodes, node);
    fitness_keep_fit(query, nodes);
    bool all = bitset_count(nodes, count) == count;
    free(nodes);
    return all;
}

static enum unfitness sift_one(const struct fitness_query *query, int node, struct sieve *sieve)
{
    uint64_t *one = memory_alloc(bitset_words((size_t)query->sched->node_count), sizeof *one);
    bitset_add(one, node);
    enum unfitness found = sift(query, one, sieve);
    free(one);
    return found;
}

enum unfitness fitness_of(const struct fitness_query *query, int node)
{
    struct sieve sieve;
    return sift_one(query, node, &sieve);
}

void fitness_why(const struct fitness_query *query, int node, struct buffer *out)
{
    struct sieve sieve;
    enum unfitness found = sift_one(query, node, &sieve);
    if (!found)
        return;
    const char *subject =
        found == UNFIT_PRESSURE ? node_pressure(sched_node(query->sched, node)) : sieve.subject;
    buffer_printf(out, "%s%s%s", rules[found].before, subject ? subject : "", rules[found].after);
    if (sieve.taint)
        taint_describe(sieve.taint, out);
}
