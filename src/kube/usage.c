#include "usage_source.h"

struct usage_vec VEC(struct usage);

/* Lists once each source and query that an enabled strategy of `policy` names. */
static void add_wanted(const struct policy *policy, struct arena *arena, struct usage_vec *wanted)
{
    EACH (profile, policy->profiles) {
        EACH (strategy, profile->strategies) {
            const struct utilization_args *args = &strategy->utilization;
            bool needed = (strategy->id == STRATEGY_LOW_UTILIZATION ||
                           strategy->id == STRATEGY_HIGH_UTILIZATION) &&
                          args->source != USAGE_REQUESTS;
            if (!needed)
                continue;
            const char *query = args->source == USAGE_PROMETHEUS ? args->query : NULL;
            EACH (usage, *wanted)
                needed = needed && !(usage->source == args->source && text_eq(usage->query, query));
            if (needed)
                VEC_PUSH(arena, wanted,
                         (struct usage){.source = args->source,
                                        .query = arena_text(arena, query ? query : "")});
        }
    }
}

static bool fetch(struct kube *kube, const struct policy *cluster, struct usage *usage,
                  struct error *error)
{
    if (!kube)
        return error_set(error, ERROR_INPUT, "a snapshot holds no measured utilization");
    if (usage->source == USAGE_KUBERNETES_METRICS)
        return usage_from_metrics_api(kube, usage, error);
    /* Only the cluster's policy may say where a token is sent. */
    return usage_from_prometheus(kube, cluster, usage, error) || error_wrap(error, "Prometheus");
}

struct usages kube_fetch_usage(struct kube *kube, const struct policy_set *policies,
                               struct arena *arena)
{
    struct usage_vec wanted = {0};
    add_wanted(&policies->cluster, arena, &wanted);
    EACH (policy, policies->namespaces)
        if (policy->mode != MODE_OFF)
            add_wanted(policy, arena, &wanted);

    EACH (usage, wanted) {
        struct error error;
        usage->nodes = usage->pods = (struct map){.arena = arena};
        if (!fetch(kube, &policies->cluster, usage, &error)) {
            usage->nodes = usage->pods = (struct map){.arena = arena};
            usage->failure = arena_text(arena, error.text);
        }
    }
    return (struct usages){wanted.items, wanted.count};
}
