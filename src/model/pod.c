#include "respread/pod.h"

#define DEFAULT_CPU_MILLI 100
#define DEFAULT_MEMORY_MILLI (INT64_C(200) * 1024 * 1024 * 1000)

const char *pod_phase_name(enum pod_phase phase)
{
    static const char *const names[] = {"Pending", "Running", "Succeeded", "Failed", "Unknown"};
    return names[phase];
}

bool pod_is_finished(const struct pod *pod)
{
    return pod->phase == PHASE_SUCCEEDED || pod->phase == PHASE_FAILED;
}

bool pod_is_ready(const struct pod *pod)
{
    return !pod->meta.deleted_ms && !pod_is_finished(pod) &&
           conditions_hold(pod->conditions, "Ready");
}

int64_t pod_priority(const struct pod_spec *spec)
{
    return spec->priority == UNSET ? 0 : spec->priority;
}

bool container_is_sidecar(const struct container *container)
{
    return text_eq(container->restart_policy, "Always");
}

bool pod_is_unschedulable(const struct pod *pod)
{
    const struct condition *scheduled = conditions_find(pod->conditions, "PodScheduled");
    return text_empty(pod->node_name) && scheduled && text_eq(scheduled->status, "False") &&
           text_eq(scheduled->reason, "Unschedulable");
}

bool pod_awaits_nomination(const struct pod *pod)
{
    return texts_have(pod->spec->scheduling_gates, GATE_NOMINATION) && !pod->meta.deleted_ms;
}

const char *pod_foreign_gate(const struct pod_spec *spec)
{
    EACH (gate, spec->scheduling_gates)
        if (!text_eq(*gate, GATE_NOMINATION))
            return *gate;
    return NULL;
}

bool pod_resize_is_infeasible(const struct pod *pod)
{
    const struct condition *pending = conditions_find(pod->conditions, "PodResizePending");
    return text_eq(pending ? pending->reason : pod->resize, "Infeasible");
}

/* A timing of 0 is one that was left out, for which Kubernetes has a default. */
static int64_t probe_failure_ms(const struct probe *probe)
{
    if (!probe)
        return 0;
    int64_t period = probe->period_seconds ? probe->period_seconds : 10,
            failures = probe->failure_threshold ? probe->failure_threshold : 3,
            timeout = probe->timeout_seconds ? probe->timeout_seconds : 1;
    return MIN(probe->initial_delay_seconds + failures * period + timeout, INT32_MAX) * 1000;
}

int64_t pod_liveness_failure_ms(const struct pod_spec *spec)
{
    int64_t longest_ms = 0;
    EACH (container, spec->containers)
        longest_ms = MAX(longest_ms, probe_failure_ms(container->liveness_probe));
    EACH (container, spec->init_containers)
        if (container_is_sidecar(container))
            longest_ms = MAX(longest_ms, probe_failure_ms(container->liveness_probe));
    return longest_ms;
}

struct qos_tally {
    bool asks;
    bool guaranteed;
};

static void tally_qos(struct qos_tally *tally, struct amounts requests, struct amounts limits)
{
    static const char *const resources[] = {"cpu", "memory"};
    for (size_t i = 0; i < COUNT_OF(resources); i++) {
        int64_t request = amounts_get(requests, resources[i]),
                limit = amounts_get(limits, resources[i]);
        tally->asks |= request > 0 || limit > 0;
        tally->guaranteed &= limit > 0 && request == limit;
    }
}

enum qos_class pod_qos(const struct pod_spec *spec)
{
    struct qos_tally tally = {.guaranteed = true};
    if (spec->requests.count || spec->limits.count) {
        tally_qos(&tally, spec->requests, spec->limits);
    } else {
        EACH (container, spec->containers)
            tally_qos(&tally, container->requests, container->limits);
        EACH (container, spec->init_containers)
            tally_qos(&tally, container->requests, container->limits);
    }
    return !tally.asks ? QOS_BEST_EFFORT : tally.guaranteed ? QOS_GUARANTEED : QOS_BURSTABLE;
}

/* One resource of one pod, being added up. */
struct sum {
    const char *resource;
    unsigned view;
    bool resize_infeasible;
    int64_t missing_milli; /* what a container that does not name it counts as */
    bool named;            /* by any container */
};

static void take_larger(const struct amount **largest, struct amounts amounts, const char *resource)
{
    const struct amount *amount = amounts_find(amounts, resource);
    if (amount && (!*largest || amount->milli > (*largest)->milli))
        *largest = amount;
}

static int64_t container_request(struct sum *sum, const struct container *container,
                                 struct container_statuses statuses)
{
    const struct amount *amount = amounts_find(
        sum->view & REQUEST_LIMITS ? container->limits : container->requests, sum->resource);
    EACH (status, statuses) {
        if (!(sum->view & REQUEST_WITH_STATUS) || !status->has_resources ||
            !text_eq(status->name, container->name))
            continue;
        if (sum->resize_infeasible)
            amount = NULL;
        take_larger(&amount, status->requests, sum->resource);
        take_larger(&amount, status->allocated, sum->resource);
    }
    sum->named |= amount != NULL;
    return amount ? amount->milli : sum->missing_milli;
}

/* Sidecars run beside everything that starts after them; other init containers run alone. */
static int64_t containers_request(struct sum *sum, const struct pod *pod)
{
    int64_t sidecars = 0, starting = 0, running = 0;
    EACH (container, pod->spec->init_containers) {
        if (container_is_sidecar(container)) {
            sidecars =
                quantity_add(sidecars, container_request(sum, container, pod->init_containers));
        } else {
            int64_t own = container_request(sum, container, (struct container_statuses){0});
            starting = MAX(starting, quantity_add(sidecars, own));
        }
    }
    EACH (container, pod->spec->containers)
        running = quantity_add(running, container_request(sum, container, pod->containers));
    return MAX(starting, quantity_add(running, sidecars));
}

int64_t pod_request(const struct pod *pod, const char *resource, unsigned view)
{
    const struct pod_spec *spec = pod->spec;
    const struct amount *overhead = amounts_find(spec->overhead, resource);
    struct amounts pod_level = view & REQUEST_CONTAINERS_ONLY ? (struct amounts){0}
                               : view & REQUEST_LIMITS        ? spec->limits
                                                              : spec->requests;
    const struct amount *whole = amounts_find(pod_level, resource);
    if (whole)
        return quantity_add(whole->milli, overhead ? overhead->milli : 0);

    struct sum sum = {resource, view, pod_resize_is_infeasible(pod), 0, overhead != NULL};
    int64_t total = containers_request(&sum, pod);
    /* Beside pod-level requests, only a resource that is named nowhere gets the defaults. */
    if (view & REQUEST_WITH_DEFAULTS && !(pod_level.count && sum.named)) {
        sum.missing_milli = text_eq(resource, "cpu")      ? DEFAULT_CPU_MILLI
                            : text_eq(resource, "memory") ? DEFAULT_MEMORY_MILLI
                                                          : 0;
        total = containers_request(&sum, pod);
    }
    return quantity_add(total, overhead ? overhead->milli : 0);
}

int64_t pod_request_units(const struct pod *pod, const char *resource, unsigned view)
{
    return text_eq(resource, "pods") ? 1
                                     : resource_units(resource, pod_request(pod, resource, view));
}
