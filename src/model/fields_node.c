/* The field tables of what all objects share, of selectors, and of nodes and namespaces. */
#include "field_rows.h"

static bool is_condition_of_interest(const void *value)
{
    static const char *const troubles[] = {"MemoryPressure", "DiskPressure", "PIDPressure",
                                           "NetworkUnavailable"};
    const struct condition *condition = value;
    for (size_t i = 0; i < COUNT_OF(troubles); i++)
        if (text_eq(condition->type, troubles[i]))
            return text_eq(condition->status, "True");
    return text_eq(condition->type, "Ready");
}

// clang-format off
/* For a message of which only the presence matters. */
const struct message no_fields = {.size = 0};

static const struct message owner_reference = {OF(owner_reference), ROWS(
    [1] = TEXT("kind", owner_reference, kind),
    [3] = TEXT("name", owner_reference, name),
    [4] = TEXT("uid", owner_reference, uid),
    [5] = TEXT("apiVersion", owner_reference, api_version),
    [6] = BOOL("controller", owner_reference, controller),
)};

const struct message object_meta_fields = {ROWS(
    [1] = TEXT("name", meta, name),
    [3] = TEXT("namespace", meta, namespace),
    [5] = TEXT("uid", meta, uid),
    [7] = NUMBER(FIELD_INT64, "generation", meta, generation),
    [8] = NUMBER(FIELD_TIME, "creationTimestamp", meta, created_ms),
    [9] = NUMBER(FIELD_TIME, "deletionTimestamp", meta, deleted_ms),
    [11] = LABELS("labels", meta, labels),
    [12] = ANNOTATIONS("annotations", meta, annotations),
    [13] = LIST_OF("ownerReferences", meta, owners, owner_reference),
)};

const struct choices operator_choices = {
    NAMES([OPERATOR_UNKNOWN] = "", [OPERATOR_IN] = "In", [OPERATOR_NOT_IN] = "NotIn",
          [OPERATOR_EXISTS] = "Exists", [OPERATOR_DOES_NOT_EXIST] = "DoesNotExist",
          [OPERATOR_GT] = "Gt", [OPERATOR_LT] = "Lt"),
    .other = OPERATOR_UNKNOWN,
};

static const struct message requirement = {OF(requirement), ROWS(
    [1] = TEXT("key", requirement, key),
    [2] = CHOICE("operator", requirement, op, operator_choices),
    [3] = TEXTS("values", requirement, values),
)};

const struct message selector_fields = {OF(selector), ROWS(
    [1] = LABELS("matchLabels", selector, match_labels),
    [2] = LIST_OF("matchExpressions", selector, match_expressions, requirement),
)};

const struct message node_term_fields = {OF(node_term), ROWS(
    [1] = LIST_OF("matchExpressions", node_term, match_expressions, requirement),
    [2] = LIST_OF("matchFields", node_term, match_fields, requirement),
)};

const struct message node_selector_fields = {OF(node_selector), ROWS(
    [1] = LIST_OF("nodeSelectorTerms", node_selector, terms, node_term_fields),
)};

const struct choices effect_choices = {
    NAMES([EFFECT_ANY] = "", [EFFECT_NO_SCHEDULE] = "NoSchedule",
          [EFFECT_PREFER_NO_SCHEDULE] = "PreferNoSchedule", [EFFECT_NO_EXECUTE] = "NoExecute"),
    .other = -1,
};

static const struct message taint = {OF(taint), ROWS(
    [1] = TEXT("key", taint, key),
    [2] = TEXT("value", taint, value),
    [3] = CHOICE("effect", taint, effect, effect_choices),
)};

static const struct message node_spec = {ROWS(
    [4] = BOOL("unschedulable", node, unschedulable),
    [5] = LIST_OF("taints", node, taints, taint),
)};

static const struct message node_condition = {OF(condition), .keep = is_condition_of_interest, ROWS(
    [1] = TEXT("type", condition, type),
    [2] = TEXT("status", condition, status),
    [4] = NUMBER(FIELD_TIME, "lastTransitionTime", condition, changed_ms),
    [5] = TEXT("reason", condition, reason),
)};

static const struct message image = {OF(image), ROWS(
    [1] = TEXTS("names", image, names),
    [2] = NUMBER(FIELD_INT64, "sizeBytes", image, size_bytes),
)};

static const struct message node_info = {ROWS(
    [9] = TEXT("operatingSystem", node, os),
    [10] = TEXT("architecture", node, architecture),
)};

static const struct message node_status = {ROWS(
    [1] = AMOUNTS("capacity", node, capacity),
    [2] = AMOUNTS("allocatable", node, allocatable),
    [4] = LIST_OF("conditions", node, conditions, node_condition),
    [7] = GROUP("nodeInfo", node_info),
    [8] = LIST_OF("images", node, images, image),
    [14] = TEXTS("declaredFeatures", node, declared_features),
)};

const struct message node_fields = {OF(node), .kind = KIND_NODE, ROWS(
    [1] = METADATA,
    [2] = GROUP("spec", node_spec),
    [3] = GROUP("status", node_status),
)};

const struct message namespace_fields = {OF(namespace_object), .kind = KIND_NAMESPACE, ROWS(
    [1] = METADATA,
)};
// clang-format on
