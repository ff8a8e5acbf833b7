#include "node_facts.h"

#include <stdlib.h>
#include <strings.h>

#include "respread/clock.h"
#include "respread/fitness.h"

/* A pod that has not started this long after it was bound is stuck. */
#define STUCK_AFTER_MS (5 * MINUTE_MS)

static bool has_taint(const struct node *node, const char *key)
{
    EACH (taint, node->taints)
        if (text_eq(taint->key, key))
            return true;
    return false;
}

const char *node_pressure(const struct node *node)
{
    static const struct label signs[] = {
        {"MemoryPressure", "node.kubernetes.io/memory-pressure"},
        {"DiskPressure", "node.kubernetes.io/disk-pressure"},
        {"PIDPressure", "node.kubernetes.io/pid-pressure"},
        {"NetworkUnavailable", "node.kubernetes.io/network-unavailable"},
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (conditions_hold(node->conditions, signs[i].key) || has_taint(node, signs[i].value))
            return signs[i].key;
    return NULL;
}

bool node_is_for_one_pod(const struct node *node)
{
    return text_eq(labels_get(node->meta.labels, "eks.amazonaws.com/compute-type"), "fargate");
}

bool node_is_virtual(const struct node *node)
{
    return node_is_for_one_pod(node) || has_taint(node, "virtual-kubelet.io/provider") ||
           text_eq(labels_get(node->meta.labels, "type"), "virtual-kubelet");
}

/* How the clouds and Karpenter label capacity that can be taken back at short notice. */
static bool says_spot(const char *key, const char *value)
{
    static const struct label marks[] = {
        {"karpenter.sh/capacity-type", "spot"},
        {"eks.amazonaws.com/capacityType", "spot"},
        {"cloud.google.com/gke-spot", "true"},
        {"cloud.google.com/gke-preemptible", "true"},
        {"cloud.google.com/gke-provisioning", "spot"},
        {"kubernetes.azure.com/priority", "spot"},
        {"kubernetes.azure.com/scalesetpriority", "spot"},
        {"node.kubernetes.io/lifecycle", "spot"},
    };
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (text_eq(key, marks[i].key) && strcasecmp(value, marks[i].value) == 0)
            return true;
    return false;
}

const char *node_trait(const struct node *node, enum trait_of_node trait)
{
    if (trait == NODE_CAPACITY) {
        EACH (label, node->meta.labels)
            if (says_spot(label->key, label->value))
                return "spot";
        return "steady";
    }
    const char *label = labels_get(node->meta.labels,
                                   trait == NODE_OS ? "kubernetes.io/os" : "kubernetes.io/arch"),
               *reported = trait == NODE_OS ? node->os : node->architecture;
    return label ? label : text_empty(reported) ? NULL : reported;
}

bool node_trait_is_shown_by(enum trait_of_node trait, const char *key, const char *value)
{
    const char *slash = strrchr(key, '/'), *name = slash ? slash + 1 : key;
    if (trait == NODE_CAPACITY)
        return says_spot(key, value) || strstr(name, "spot") || strstr(name, "preemptible") ||
               strcasecmp(value, "spot") == 0;
    return text_eq(name, trait == NODE_OS ? "os" : "arch");
}

static uint64_t *new_set(struct sched *sched)
{
    return bitset_new(&sched->arena, (size_t)sched->node_count);
}

static void classify(struct sched *sched, struct node_classes *classes, const char *value, int node)
{
    size_t at = 0;
    while (at < classes->count && !text_eq(classes->items[at].value, value))
        at++;
    if (at == classes->count)
        VEC_PUSH(&sched->arena, classes, (struct node_class){value, new_set(sched)});
    bitset_add(classes->items[at].nodes, node);
}

static void note_node(struct sched *sched, struct node_facts *facts, int index)
{
    const struct node *node = sched_node(sched, index);
    const struct {
        bool is_so;
        uint64_t *set;
    } states[] = {
        {!node_is_ready(node), facts->not_ready},
        {node_is_leaving(node), facts->leaving},
        {node->unschedulable || has_taint(node, TAINT_UNSCHEDULABLE), facts->cordoned},
        {node_pressure(node) != NULL, facts->under_pressure},
        {node_is_virtual(node), facts->virtual},
    };
    for (size_t i = 0; i < COUNT_OF(states); i++)
        if (states[i].is_so)
            bitset_add(states[i].set, index);
    for (enum trait_of_node trait = 0; trait < NODE_TRAIT_COUNT; trait++) {
        const char *value = node_trait(node, trait);
        if (value)
            classify(sched, &facts->classes[trait], value, index);
    }
    bool soft = false, grave = false;
    EACH (taint, node->taints) {
        soft |= taint->effect == EFFECT_PREFER_NO_SCHEDULE;
        grave |= taint->effect == EFFECT_NO_EXECUTE || taint_shows_fault(taint);
    }
    if (soft)
        VEC_PUSH(&sched->arena, &facts->softly_tainted, index);
    if (grave)
        VEC_PUSH(&sched->arena, &facts->gravely_tainted, index);
}

static struct node_facts *survey(struct sched *sched)
{
    if (sched->node_facts)
        return sched->node_facts;
    struct node_facts *facts = sched->node_facts = ARENA_NEW(&sched->arena, struct node_facts);
    uint64_t **sets[] = {&facts->not_ready,      &facts->leaving, &facts->cordoned,
                         &facts->under_pressure, &facts->virtual, &facts->stuck};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        *sets[i] = new_set(sched);
    facts->drivers.arena = facts->images.arena = &sched->arena;
    facts->now_ms = UNSET;
    for (int node = 0; node < sched->node_count; node++)
        note_node(sched, facts, node);
    return facts;
}

static bool any_has_run(struct container_statuses statuses)
{
    EACH (status, statuses)
        if (text_empty(status->waiting_reason) || status->restart_count)
            return true;
    return false;
}

static bool has_started(const struct pod *pod)
{
    return pod->phase != PHASE_PENDING || any_has_run(pod->init_containers) ||
           any_has_run(pod->containers);
}

static bool is_stuck(const struct pod *pod, int64_t now_ms)
{
    if (has_started(pod) || pod->meta.deleted_ms || text_empty(pod->node_name))
        return false;
    const struct condition *bound = conditions_find(pod->conditions, "PodScheduled");
    return MAX(pod->meta.created_ms, bound ? bound->changed_ms : 0) <= now_ms - STUCK_AFTER_MS;
}

/* A pod that waits for its sandbox speaks against the node. One that waits for an image or a Secret
 * may well be at fault itself, unless its like is Ready elsewhere. */
static bool speaks_against_node(const struct pod_info *info)
{
    bool waits_for_node = true;
    const struct container_statuses lists[] = {info->pod->init_containers, info->pod->containers};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        EACH (status, lists[i])
            waits_for_node &= text_eq(status->waiting_reason, "ContainerCreating") ||
                              text_eq(status->waiting_reason, "PodInitializing");
    EACH_POINTER (sibling, info->workload->pods)
        if (waits_for_node || (sched_owner(sibling) == sched_owner(info) && !sibling->simulated &&
                               pod_is_ready(sibling->pod)))
            return true;
    return false;
}

/* By node, when the youngest pod that has started there was created. One on the host's network
 * needs no sandbox of its own, and a node's agent needs little else, so those show nothing. On the
 * heap. */
static int64_t *find_last_starts(const struct sched *sched)
{
    int64_t *last_ms = memory_alloc((size_t)sched->node_count, sizeof *last_ms);
    EACH_POINTER (info, sched->pods) {
        const struct pod *pod = info->pod;
        int node = nodes_find(sched, pod->node_name);
        if (node != NO_NODE && pod->phase == PHASE_RUNNING && !pod->spec->host_network &&
            !pod_belongs_to_node(pod))
            last_ms[node] = MAX(last_ms[node], pod->meta.created_ms);
    }
    return last_ms;
}

/* One workload's stuck pods close the node to that workload. Those of two close it to all. */
static void find_stuck(struct sched *sched, struct node_facts *facts)
{
    struct pod_infos *stuck = &facts->stuck_pods;
    stuck->count = 0;
    bitset_clear(facts->stuck, (size_t)sched->node_count);
    EACH_POINTER (info, sched->pods)
        if (!info->ready && is_stuck(info->pod, facts->now_ms) && speaks_against_node(info))
            VEC_PUSH(&sched->arena, stuck, info);
    if (!stuck->count)
        return;
    int64_t *last_start_ms = find_last_starts(sched);
    const struct workload **first = memory_alloc((size_t)sched->node_count, sizeof *first);
    size_t kept = 0;
    EACH_POINTER (info, *stuck) {
        int node = nodes_find(sched, info->pod->node_name);
        if (node == NO_NODE || last_start_ms[node] > info->pod->meta.created_ms)
            continue;
        if (first[node] && first[node] != info->workload)
            bitset_add(facts->stuck, node);
        first[node] = info->workload;
        stuck->items[kept++] = info;
    }
    stuck->count = kept;
    free(first);
    free(last_start_ms);
}

const struct node_facts *node_facts_of(struct sched *sched, int64_t now_ms)
{
    struct node_facts *facts = survey(sched);
    if (facts->store_version != sched->store_version ||
        facts->now_ms / MINUTE_MS != now_ms / MINUTE_MS) {
        facts->store_version = sched->store_version;
        facts->now_ms = now_ms;
        find_stuck(sched, facts);
    }
    return facts;
}

bool csi_node_has_driver(const struct csi_node *csi, const char *driver)
{
    if (csi)
        EACH (each, csi->drivers)
            if (text_eq(each->name, driver))
                return true;
    return false;
}

const uint64_t *node_facts_with_driver(struct sched *sched, const char *driver)
{
    void **slot = map_slot_text(&survey(sched)->drivers, driver);
    if (*slot)
        return *slot;
    uint64_t *nodes = *slot = new_set(sched);
    for (int node = 0; node < sched->node_count; node++)
        if (csi_node_has_driver(sched->node_infos[node].csi, driver))
            bitset_add(nodes, node);
    return nodes;
}

/* A runtime lists "web" as docker.io/library/web:latest, or as localhost/web:latest if it was built
 * there. */
static bool is_name_of(const char *listed, const char *image)
{
    static const char *const prefixes[] = {"", "docker.io/", "docker.io/library/", "localhost/"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (!text_starts(listed, prefixes[i]) || !text_starts(listed + strlen(prefixes[i]), image))
            continue;
        const char *rest = listed + strlen(prefixes[i]) + strlen(image);
        if (!*rest || text_eq(rest, ":latest"))
            return true;
    }
    return false;
}

const uint64_t *node_facts_with_image(struct sched *sched, const char *image)
{
    void **slot = map_slot_text(&survey(sched)->images, image);
    if (*slot)
        return *slot;
    uint64_t *nodes = *slot = new_set(sched);
    for (int node = 0; node < sched->node_count; node++)
        EACH (each, sched_node(sched, node)->images)
            EACH (name, each->names)
                if (is_name_of(*name, image))
                    bitset_add(nodes, node);
    return nodes;
}
