#include "tenant.h"

#include "evictor.h"
#include "respread/clock.h"

static bool args_admit(const struct view *view, const struct strategy_config *config,
                       const struct goal *goal, const struct pod *pod)
{
    bool hard = goal->necessity == NECESSITY_HARD;
    if (config->id == STRATEGY_TOPOLOGY_SPREAD)
        return hard ? config->spread.hard : config->spread.soft;
    if (config->id == STRATEGY_NODE_AFFINITY)
        return hard ? config->node_affinity.required : config->node_affinity.preferred;
    return goal->necessity != NECESSITY_RESTART || config->restart.age_seconds == UNSET ||
           view->now_ms - pod->meta.created_ms > config->restart.age_seconds * SECOND_MS;
}

/* Every profile speaks for a goal that none can list, such as making room. */
static bool speaks_for(const struct view *view, const struct profile *profile,
                       const struct goal *goal, const struct pod *pod)
{
    if (!goal || goal->strategy >= STRATEGY_COUNT)
        return true;
    EACH (config, profile->strategies)
        if (config->id == goal->strategy && strategy_admits(config, &pod->meta) &&
            args_admit(view, config, goal, pod))
            return true;
    return false;
}

void tenant_ask(const struct view *view, const struct policy *policy, const struct goal *goal,
                const struct pod_info *pod, struct collector *found)
{
    if (!policy->tenant_profiles)
        return;
    struct hold first = NO_HOLD;
    EACH (profile, *policy->tenant_profiles) {
        if (!speaks_for(view, profile, goal, pod->pod))
            continue;
        struct collector own = {0};
        evictor_ask(view, policy, &profile->evictor, pod, &own);
        if (!own.first.cause)
            return;
        first = first.cause ? first : own.first;
    }
    if (first.cause)
        collector_add(found,
                      HOLD_WITH(TENANT_PROTECTS,
                                .texts = {policy->file, hold_words(first, view_pool(view))}));
    else
        collector_add(found, HOLD_WITH(TENANT_LEAVES_OUT,
                                       .texts = {policy->file, goal ? strategy_name(goal->strategy)
                                                                    : "any strategy"}));
}
