/* PodLifeTime, RemoveFailedPods and RemovePodsHavingTooManyRestarts. They ask for a new pod, not
 * for a better place, and so have no measure. */
#include <inttypes.h>

#include "respread/clock.h"
#include "rules.h"

static int64_t age_seconds(const struct rule *rule, int64_t since_ms)
{
    return (rule->now_ms - since_ms) / SECOND_MS;
}

/* Whether so many seconds have passed since then. A policy may ask for more than ever will. */
static bool has_lasted(const struct rule *rule, const struct pod_info *pod, int64_t since_ms,
                       int64_t seconds)
{
    return seconds < INT64_MAX / 2 / SECOND_MS &&
           rule_has_come(rule, pod, since_ms + seconds * SECOND_MS);
}

static bool any_in_state(struct container_statuses statuses, struct texts states)
{
    EACH (status, statuses)
        if ((!text_empty(status->waiting_reason) && texts_have(states, status->waiting_reason)) ||
            (!text_empty(status->terminated_reason) &&
             texts_have(states, status->terminated_reason)))
            return true;
    return false;
}

static bool has_reason(const struct restart_args *args, const struct pod *pod)
{
    return (!text_empty(pod->reason) && texts_have(args->states, pod->reason)) ||
           any_in_state(pod->containers, args->states) ||
           (args->include_init_containers && any_in_state(pod->init_containers, args->states)) ||
           (args->include_ephemeral_containers &&
            any_in_state(pod->ephemeral_containers, args->states));
}

static bool is_in_state(const struct restart_args *args, const struct pod *pod)
{
    return !args->states.count || texts_have(args->states, pod_phase_name(pod->phase)) ||
           has_reason(args, pod);
}

static bool any_exited_with(struct container_statuses statuses, const struct restart_args *args)
{
    EACH (status, statuses)
        EACH (code, args->exit_codes)
            if (status->terminated && status->exit_code == *code)
                return true;
    return false;
}

static bool has_exit_code(const struct restart_args *args, const struct pod *pod)
{
    return !args->exit_codes.count || any_exited_with(pod->containers, args) ||
           (args->include_init_containers && any_exited_with(pod->init_containers, args));
}

static bool is_as_given(const char *given, const char *actual)
{
    return text_empty(given) || text_eq(given, actual);
}

static bool has_condition(const struct rule *rule, const struct pod_info *pod)
{
    EACH (filter, rule->config->restart.conditions)
        EACH (condition, pod->pod->conditions)
            if (is_as_given(filter->type, condition->type) &&
                is_as_given(filter->status, condition->status) &&
                is_as_given(filter->reason, condition->reason) &&
                (filter->min_age_seconds == UNSET ||
                 (condition->changed_ms &&
                  has_lasted(rule, pod, condition->changed_ms, filter->min_age_seconds))))
                return true;
    return !rule->config->restart.conditions.count;
}

static void describe_age(struct rule *rule, const struct pod_info *info, struct buffer *out)
{
    const struct pod *pod = info->pod;
    buffer_printf(out, "is %s", pod_phase_name(pod->phase));
    if (pod->meta.created_ms)
        buffer_printf(out, " and %s old",
                      clock_duration(age_seconds(rule, pod->meta.created_ms) * SECOND_MS).text);
}

static double age_of(const struct rule *rule, const struct pod_info *pod)
{
    return (double)(rule->now_ms - pod->pod->meta.created_ms);
}

static bool has_outlived(struct rule *rule, const struct pod_info *info)
{
    const struct restart_args *args = &rule->config->restart;
    const struct pod *pod = info->pod;
    return (args->age_seconds == UNSET ||
            (pod->meta.created_ms &&
             has_lasted(rule, info, pod->meta.created_ms, quantity_add(args->age_seconds, 1)))) &&
           is_in_state(args, pod) && has_condition(rule, info) && has_exit_code(args, pod);
}

static void find_outlived(struct rule *rule)
{
    static const struct pod_rule lifetime = {RANK_RESTART, "pod lifetime", has_outlived,
                                             describe_age, NULL};
    pod_rule_find(rule, &lifetime);
}

static bool has_failed(struct rule *rule, const struct pod_info *info)
{
    const struct restart_args *args = &rule->config->restart;
    const struct pod *pod = info->pod;
    return info->presence == PRESENCE_ABSENT && pod->phase == PHASE_FAILED &&
           (args->age_seconds == UNSET ||
            has_lasted(rule, info, pod->meta.created_ms, args->age_seconds)) &&
           (!args->states.count || has_reason(args, pod)) && has_exit_code(args, pod);
}

static void find_failed(struct rule *rule)
{
    static const struct pod_rule failed = {RANK_RESTART, "failed pods", has_failed, describe_age,
                                           NULL};
    pod_rule_find(rule, &failed);
}

static int64_t restarts_of(const struct rule *rule, const struct pod *pod)
{
    int64_t restarts = 0;
    EACH (status, pod->containers)
        restarts = quantity_add(restarts, status->restart_count);
    if (rule->config->restart.include_init_containers)
        EACH (status, pod->init_containers)
            restarts = quantity_add(restarts, status->restart_count);
    return restarts;
}

static bool restarts_too_often(struct rule *rule, const struct pod_info *pod)
{
    const struct restart_args *args = &rule->config->restart;
    return restarts_of(rule, pod->pod) >= args->restart_threshold && is_in_state(args, pod->pod);
}

static void describe_restarts(struct rule *rule, const struct pod_info *pod, struct buffer *out)
{
    buffer_printf(out, "has restarted %" PRId64 " times", restarts_of(rule, pod->pod));
}

static void find_restarting(struct rule *rule)
{
    static const struct pod_rule restarting = {RANK_RESTART, "podRestartThreshold",
                                               restarts_too_often, describe_restarts, NULL};
    pod_rule_find(rule, &restarting);
}

static double restart_count(const struct rule *rule, const struct pod_info *pod)
{
    return (double)restarts_of(rule, pod->pod);
}

const struct strategy pod_lifetime_strategy = {
    .find = find_outlived, .offenders = pod_rule_offenders, .urgency = age_of};
const struct strategy failed_pods_strategy = {
    .find = find_failed, .offenders = pod_rule_offenders, .urgency = age_of};
const struct strategy too_many_restarts_strategy = {
    .find = find_restarting, .offenders = pod_rule_offenders, .urgency = restart_count};
