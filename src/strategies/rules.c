#include "rules.h"

void rule_report(struct rule *rule, struct problem problem)
{
    problem.rule = rule;
    if (problem.workload)
        checkups_recall(problem.workload);
    VEC_PUSH(rule->arena, &rule->problems, arena_copy(rule->arena, &problem, sizeof problem));
}

bool rule_has_come(const struct rule *rule, const struct pod_info *pod, int64_t then_ms)
{
    if (rule->now_ms < then_ms)
        checkups_recall_at(pod->workload, then_ms);
    return rule->now_ms >= then_ms;
}

bool rule_admits(const struct rule *rule, const struct pod_info *pod)
{
    return strategy_admits(rule->config, &pod->pod->meta);
}

/* A namespace that inherits the cluster's profiles may still have turned a cure off. */
static bool inherits(const struct policy *own, enum strategy_id id)
{
    bool is_cure = id == STRATEGY_POD_AFFINITY || id == STRATEGY_PREFERRED_POD_AFFINITY;
    return !own->own_profiles && (!is_cure || profiles_enable(own->profiles, id));
}

bool rule_covers(const struct rule *rule, const struct pod_info *pod)
{
    const char *namespace = pod->pod->meta.namespace;
    bool governs = rule->policy->namespace
                       ? text_eq(rule->policy->namespace, namespace)
                       : inherits(policy_for(rule->policies, namespace), rule->config->id);
    return governs && rule_admits(rule, pod);
}

/* Whether the policy selects the node, Ready or not. */
static bool selects_node(const struct rule *rule, int node)
{
    const struct selector *selector = rule->policy->node_selector;
    return bitset_has(rule->nodes, node) || !selector ||
           selector_matches(selector, sched_node(rule->sched, node)->meta.labels);
}

/* The view may have given a Pending pod a node that the scheduler has yet to give it. */
static bool has_node(const struct pod_info *pod)
{
    return pod->node != NO_NODE && !text_empty(pod->pod->node_name);
}

static bool is_due(struct rule *rule, const struct pod_rule *pod_rule, const struct pod_info *pod)
{
    return !pod->simulated && pod_rule->is_broken_by(rule, pod) && !pod->pod->meta.deleted_ms &&
           rule_covers(rule, pod);
}

/* The restart strategies also take finished pods, and those of nodes that are not Ready. */
static bool offends(struct rule *rule, const struct pod_rule *pod_rule, const struct pod_info *pod)
{
    if (pod_rule->rank != RANK_RESTART)
        return rule_sees(rule, pod) && pod_rule->is_broken_by(rule, pod) && rule_covers(rule, pod);
    return is_due(rule, pod_rule, pod) && has_node(pod) && selects_node(rule, pod->node) &&
           (pod->presence == PRESENCE_LIVE || pod_is_finished(pod->pod));
}

/* A finished pod without a node may be one that the view has just removed. */
static bool is_due_without_node(struct rule *rule, const struct pod_rule *pod_rule,
                                const struct pod_info *pod)
{
    return !has_node(pod) && sched_node_index(rule->sched, pod->pod->node_name) == NO_NODE &&
           is_due(rule, pod_rule, pod);
}

/* Pods that share a problem. */
struct group {
    const struct pod_info *first;
    size_t count;
};

static void join(struct group *group, const struct pod_info *pod)
{
    if (group->count++ == 0)
        group->first = pod;
}

/* With `why_left`, the problem has no offenders. */
static void report(struct rule *rule, const struct pod_rule *pod_rule, struct group group,
                   const char *why_left)
{
    struct buffer detail = {0};
    buffer_printf(&detail, "%s ", group.first->pod->meta.name);
    pod_rule->describe(rule, group.first, &detail);
    if (group.count > 1)
        buffer_printf(&detail, " (and %zu more pod%s)", group.count - 1,
                      text_plural(group.count - 1));
    if (why_left)
        buffer_printf(&detail, ", but %s", why_left);
    rule_report(rule,
                (struct problem){.rank = pod_rule->rank,
                                 .workload = group.first->workload,
                                 .title = why_left ? arena_printf(rule->arena, "%s, without a node",
                                                                  pod_rule->title)
                                                   : pod_rule->title,
                                 .detail = buffer_finish(&detail, rule->arena),
                                 .subject = why_left ? NULL : (void *)pod_rule});
}

static void find_in_workload(struct rule *rule, const struct pod_rule *pod_rule,
                             struct workload *workload)
{
    struct group offenders = {0}, nodeless = {0};
    const struct shape *unconcerned = NULL;
    EACH_POINTER (pod, workload->pods) {
        if (pod->shape == unconcerned ||
            (pod_rule->concerns && !pod_rule->concerns(pod->pod->spec)))
            unconcerned = pod->shape;
        else if (offends(rule, pod_rule, pod))
            join(&offenders, pod);
        else if (pod_rule->rank == RANK_RESTART && is_due_without_node(rule, pod_rule, pod))
            join(&nodeless, pod);
    }
    if (offenders.count)
        report(rule, pod_rule, offenders, NULL);
    if (nodeless.count)
        report(rule, pod_rule, nodeless,
               text_empty(nodeless.first->pod->node_name)
                   ? "it has not been scheduled, and a new pod would fare no better"
                   : "its node no longer exists, so Kubernetes will remove it");
}

void pod_rule_find(struct rule *rule, const struct pod_rule *pod_rule)
{
    const char *only = rule->policy->namespace;
    EACH_POINTER (workload, rule->checkups->due)
        if (!only || text_eq(only, workload->namespace))
            find_in_workload(rule, pod_rule, workload);
}

void pod_rule_offenders(const struct problem *problem, struct pod_infos *out)
{
    EACH_POINTER (pod, problem->workload->pods)
        if (problem->subject && offends(problem->rule, problem->subject, pod))
            VEC_PUSH(NULL, out, pod);
}
