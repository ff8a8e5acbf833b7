#include "tenants.h"

#include "respread/controller.h"
#include "respread/log.h"

/* An Event lasts an hour. */
#define REPEAT_MS (30 * MINUTE_MS)

/* What a team was last told. */
struct complaint {
    uint64_t digest;
    int64_t again_ms; /* on the steady clock */
};

static bool blame(struct error *error)
{
    return error_wrap(error,
                      "nothing moves while respread.tenantPolicies is on and they cannot be read");
}

static void add_tenants(struct policy_set *policies, const struct store *store)
{
    if (!policies->cluster.tenant_policies)
        return;
    if (!store_knows(store, KIND_TENANT_POLICY))
        log_warning("the snapshot has no tenants' policies, so none is assumed; "
                    "respread snapshot --tenant-policies saves them");
    int64_t started_ms = clock_steady_ms();
    policy_set_add_tenants(policies, store);
    log_timing("tenants", clock_steady_ms() - started_ms);
}

bool controller_read_tenants(struct kube *kube, struct store *store, struct policy_set *policies,
                             struct error *error)
{
    if (kube && policies->cluster.tenant_policies &&
        !informer_load_kind_once(kube, store, KIND_TENANT_POLICY, error))
        return blame(error);
    add_tenants(policies, store);
    return true;
}

bool tenants_read(struct cycle *cycle, struct error *error)
{
    struct controller *controller = cycle->controller;
    if (controller->kube && !controller_follow(controller, KIND_TENANT_POLICY,
                                               cycle->policies->cluster.tenant_policies, error))
        return blame(error);
    add_tenants(cycle->policies, controller->cluster.store);
    return true;
}

static bool post(struct controller *controller, const struct policy *policy, const char *note)
{
    const struct kind_info *kind = kind_info(KIND_TENANT_POLICY);
    const struct meta *map = store_find(controller->cluster.store, KIND_TENANT_POLICY,
                                        policy->namespace, kind->only_name);
    if (!map || controller->options->dry_run)
        return true;
    const struct kube_event event = {kind->api_version,
                                     kind->name,
                                     map->namespace,
                                     map->name,
                                     map->uid,
                                     .warning = true,
                                     .action = "ReadPolicy",
                                     .reason = policy->broken ? "PolicyRejected" : "PolicyWarning",
                                     .note = note};
    struct error error;
    /* One namespace may refuse Events, as when it is being deleted. */
    return kube_post_event(controller->kube, &event, &error) || error.kind == ERROR_SERVER;
}

/* False if the server or the time has given out. */
static bool complain(struct cycle *cycle, const struct policy *policy)
{
    struct map *known = &cycle->controller->complaints;
    void **slot = map_slot_text(known, policy->namespace);
    struct complaint *last = *slot = *slot ? *slot : ARENA_NEW(known->arena, struct complaint);
    const char *note =
        policy->broken ? arena_printf(&cycle->arena, "respread moves nothing in namespace %s: %s",
                                      policy->namespace, policy->off_reason)
                       : arena_printf(&cycle->arena, "%s: %s", policy->file, policy->complaint);
    uint64_t digest = map_hash(note, strlen(note));
    if (digest == last->digest && clock_steady_ms() < last->again_ms)
        return true;
    log_warning("%s", note);
    if (!post(cycle->controller, policy, note))
        return false;
    *last = (struct complaint){digest, clock_steady_ms() + REPEAT_MS};
    return true;
}

/* Each cycle begins with another, so that all have their turn if time is too short for all. */
void tenants_complain(struct cycle *cycle)
{
    struct controller *controller = cycle->controller;
    size_t count = cycle->policies->namespaces.count, broken = 0,
           first = controller->options->dry_run ? 0 : (size_t)clock_wall_ms();
    bool goes_on = true;
    for (size_t i = 0; i < count; i++) {
        const struct policy *policy = &cycle->policies->namespaces.items[(first + i) % count];
        broken += policy->platform && policy->broken;
        goes_on = goes_on && (!policy->complaint || complain(cycle, policy));
    }
    metrics_set(controller->metrics, METRIC_BROKEN_TENANTS, NULL, (double)broken);
}
