#include "rules.h"

void rule_report(struct rule *rule, struct problem problem)
{
    problem.rule = rule;
    VEC_PUSH(rule->arena, &rule->problems, arena_copy(rule->arena, &problem, sizeof problem));
}

static bool admits_owners(const struct name_filter *kinds, const struct meta *meta)
{
    bool included = !kinds->include.count;
    EACH (owner, meta->owners) {
        if (texts_have(kinds->exclude, owner->kind))
            return false;
        included |= texts_have(kinds->include, owner->kind);
    }
    return included;
}

bool rule_admits(const struct rule *rule, const struct pod_info *pod)
{
    const struct strategy_config *config = rule->config;
    const struct meta *meta = &pod->pod->meta;
    return name_filter_admits(&config->namespaces, meta->namespace) &&
           (!config->label_selector || selector_matches(config->label_selector, meta->labels)) &&
           admits_owners(&config->owner_kinds, meta);
}

bool rule_covers(const struct rule *rule, const struct pod_info *pod)
{
    const char *namespace = pod->pod->meta.namespace;
    bool governs = rule->policy->namespace ? text_eq(rule->policy->namespace, namespace)
                                           : !policy_for(rule->policies, namespace)->own_profiles;
    return governs && rule_admits(rule, pod);
}

bool rule_sees(const struct rule *rule, const struct pod_info *pod)
{
    return pod->presence == PRESENCE_LIVE && bitset_has(rule->nodes, pod->node);
}

/* The restart strategies also take finished pods, but none that is made up or not yet bound. */
static bool offends(struct rule *rule, const struct pod_rule *pod_rule, const struct pod_info *pod)
{
    if (pod_rule->rank != RANK_RESTART)
        return rule_sees(rule, pod) && pod_rule->is_broken_by(rule, pod) && rule_covers(rule, pod);
    return !pod->simulated && pod->node != NO_NODE && bitset_has(rule->nodes, pod->node) &&
           pod_rule->is_broken_by(rule, pod) && !text_empty(pod->pod->node_name) &&
           !pod->pod->meta.deleted_ms &&
           (pod->presence == PRESENCE_LIVE || pod_is_finished(pod->pod)) && rule_covers(rule, pod);
}

static void find_in_workload(struct rule *rule, const struct pod_rule *pod_rule,
                             struct workload *workload)
{
    const struct pod_info *first = NULL;
    const struct shape *unconcerned = NULL;
    size_t count = 0;
    EACH_POINTER (pod, workload->pods) {
        if (pod->shape == unconcerned ||
            (pod_rule->concerns && !pod_rule->concerns(pod->pod->spec))) {
            unconcerned = pod->shape;
            continue;
        }
        if (offends(rule, pod_rule, pod) && count++ == 0)
            first = pod;
    }
    if (!first)
        return;
    struct buffer detail = {0};
    buffer_printf(&detail, "%s ", first->pod->meta.name);
    pod_rule->describe(rule, first, &detail);
    if (count > 1)
        buffer_printf(&detail, " (and %zu more pod%s)", count - 1, text_plural(count - 1));
    rule_report(rule, (struct problem){.rank = pod_rule->rank,
                                       .workload = workload,
                                       .title = pod_rule->title,
                                       .detail = buffer_finish(&detail, rule->arena),
                                       .subject = (void *)pod_rule});
}

void pod_rule_find(struct rule *rule, const struct pod_rule *pod_rule)
{
    const char *only = rule->policy->namespace;
    EACH_POINTER (workload, *sched_workloads(rule->sched))
        if (!only || text_eq(only, workload->namespace))
            find_in_workload(rule, pod_rule, workload);
}

void pod_rule_offenders(const struct problem *problem, struct pod_infos *out)
{
    EACH_POINTER (pod, problem->workload->pods)
        if (offends(problem->rule, problem->subject, pod))
            VEC_PUSH(NULL, out, pod);
}
