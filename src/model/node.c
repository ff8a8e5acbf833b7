#include "respread/node.h"

#define TAINT_SHUTDOWN "node.cloudprovider.kubernetes.io/shutdown"

bool node_is_ready(const struct node *node)
{
    return conditions_hold(node->conditions, "Ready");
}

bool node_is_leaving(const struct node *node)
{
    EACH (taint, node->taints)
        if (text_eq(taint->key, "ToBeDeletedByClusterAutoscaler") ||
            text_eq(taint->key, "karpenter.sh/disrupted"))
            return true;
    return node->meta.deleted_ms != 0;
}

bool node_is_being_drained(const struct node *node)
{
    return (node->unschedulable || node_is_leaving(node)) && node_is_ready(node);
}

const char *node_kept_by(const struct node *node)
{
    static const char *const keys[] = {ANNOTATION_SCALE_DOWN_DISABLED, ANNOTATION_DO_NOT_DISRUPT};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (text_eq(labels_get(node->meta.annotations, keys[i]), "true"))
            return keys[i];
    return NULL;
}

static const struct passing_taint {
    const char *part; /* of its key */
    bool at_startup;
} passing_taints[] = {
    {"not-ready", true},      /* Kubernetes, Cilium, Istio, Gardener and several CSI drivers */
    {"NotReady", true},       /* agents that name their taint after a condition */
    {"/uninitialized", true}, /* cloud controllers and Cluster API */
    {"karpenter.sh/unregistered", true},
    {"readiness.k8s.io/", true},
    {"startup-taint.", true}, /* these three are cluster-autoscaler's */
    {"ignore-taint.", true},
    {"status-taint.", false},
    {"node.kubernetes.io/network-unavailable", true},
    {"node.kubernetes.io/memory-pressure", false},
    {"node.kubernetes.io/disk-pressure", false},
    {"node.kubernetes.io/pid-pressure", false},
    {TAINT_UNREACHABLE, false},
    {TAINT_SHUTDOWN, false},
};

static const struct passing_taint *find_passing(const struct taint *taint)
{
    for (size_t i = 0; i < COUNT_OF(passing_taints); i++)
        if (strstr(taint->key, passing_taints[i].part))
            return &passing_taints[i];
    return NULL;
}

bool taint_is_startup(const struct taint *taint)
{
    const struct passing_taint *known = find_passing(taint);
    return known && known->at_startup;
}

bool taint_shows_fault(const struct taint *taint)
{
    return taint_is_startup(taint) || text_eq(taint->key, "node.kubernetes.io/out-of-service") ||
           text_eq(taint->key, TAINT_SHUTDOWN);
}

bool taint_is_passing(const struct taint *taint)
{
    return find_passing(taint);
}

/* Kubernetes compares only numbers that are written as it would write them: no + and no 007. */
static bool read_plain_number(const char *text, int64_t *number)
{
    return text_to_int(text, number) && *text != '+' &&
           (text[*text == '-'] != '0' || text_eq(text, "0"));
}

static bool tolerates_value(const struct toleration *toleration, const char *value)
{
    int64_t actual, bound;
    if (text_empty(toleration->op) || text_eq(toleration->op, "Equal"))
        return text_eq(toleration->value, value);
    if (text_eq(toleration->op, "Exists"))
        return true;
    if (!read_plain_number(value, &actual) || !read_plain_number(toleration->value, &bound))
        return false;
    return text_eq(toleration->op, "Gt") ? actual > bound
                                         : text_eq(toleration->op, "Lt") && actual < bound;
}

const struct toleration *taint_toleration(const struct taint *taint, struct tolerations tolerations)
{
    EACH (toleration, tolerations) {
        if ((toleration->effect != EFFECT_ANY && toleration->effect != taint->effect) ||
            (!text_empty(toleration->key) && !text_eq(toleration->key, taint->key)))
            continue;
        if (tolerates_value(toleration, taint->value))
            return toleration;
    }
    return NULL;
}

bool taint_is_tolerated(const struct taint *taint, struct tolerations tolerations)
{
    return taint_toleration(taint, tolerations);
}

bool taint_steers_for(const struct taint *taint, const char *installation)
{
    return text_eq(taint->key, TAINT_STEERING) &&
           (!installation || text_empty(taint->value) || text_eq(taint->value, installation));
}

const struct taint *taints_repel(struct taints taints, struct tolerations tolerations)
{
    EACH (taint, taints)
        if ((taint->effect == EFFECT_NO_SCHEDULE || taint->effect == EFFECT_NO_EXECUTE) &&
            !taint_is_tolerated(taint, tolerations))
            return taint;
    return NULL;
}

void taint_describe(const struct taint *taint, struct buffer *out)
{
    static const char *const effects[] = {"", ":NoSchedule", ":PreferNoSchedule", ":NoExecute"};
    bool valued = !text_empty(taint->value);
    buffer_printf(out, "%s%s%s%s", taint->key, valued ? "=" : "", valued ? taint->value : "",
                  effects[taint->effect]);
}

/* The scheduler cannot parse a requirement with the wrong number of values, and drops its term. */
static bool is_well_formed(const struct requirement *requirement)
{
    if (requirement->op == OPERATOR_EXISTS || requirement->op == OPERATOR_DOES_NOT_EXIST)
        return requirement->values.count == 0;
    return requirement->values.count > 0;
}

bool node_term_matches(const struct node_term *term, struct labels labels, const char *name)
{
    if (!term->match_expressions.count && !term->match_fields.count)
        return false;
    EACH (requirement, term->match_expressions)
        if (!is_well_formed(requirement))
            return false;
    EACH (field, term->match_fields) {
        if (field->values.count != 1 || (field->op != OPERATOR_IN && field->op != OPERATOR_NOT_IN))
            return false;
        if (name && !requirement_holds(field, text_eq(field->key, "metadata.name") ? name : ""))
            return false;
    }
    return requirements_match(term->match_expressions, labels);
}

bool node_selector_matches(const struct node_selector *selector, struct labels labels,
                           const char *name)
{
    if (!selector)
        return true;
    EACH (term, selector->terms)
        if (node_term_matches(term, labels, name))
            return true;
    return false;
}
