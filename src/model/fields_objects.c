/* The field tables of owners, budgets and the other objects around pods. */
#include "field_rows.h"

#define OWNER(which) OF(owner), .kind = which, .others = &any_owner
#define REPLICAS(json) NUMBER_OR(1, FIELD_COUNT, json, owner, replicas)
#define SELECTOR POINTER("selector", owner, selector, selector_fields)
#define TEMPLATE GROUP("template", pod_template)
#define MIN_READY NUMBER(FIELD_COUNT, "minReadySeconds", owner, min_ready_seconds)
#define OBSERVED_GENERATION NUMBER(FIELD_INT64, "observedGeneration", owner, observed_generation)

// clang-format off
/* The members that only one kind of owner fills, and that are not zero in the others. */
static const struct message any_owner = {ROWS(
    [1] = TEXT("", owner, management_policy),
    [2] = TEXT("", owner, update_revision),
    [3] = NUMBER_OR(UNSET, FIELD_COUNT, "", owner, completions),
    [4] = NUMBER_OR(UNSET, FIELD_COUNT, "", owner, backoff_limit_per_index),
    [5] = TEXT("", owner, replacement_policy),
    [6] = TEXT("", owner, strategy_type),
    [7] = TEXT("", owner, max_surge),
)};

static const struct message template_meta = {ROWS(
    [11] = LABELS("labels", owner, template_labels),
    [12] = ANNOTATIONS("annotations", owner, template_annotations),
)};

static const struct message pod_template = {ROWS(
    [1] = GROUP("metadata", template_meta),
    [2] = {"spec", FIELD_POINTER, AT(owner, template_spec), AT(owner, template_node_name),
           .message = &pod_spec_fields},
)};

static const struct message rolling_update = {ROWS(
    [2] = TEXT_AS(FIELD_INT_OR_TEXT, "maxSurge", owner, max_surge),
)};

static const struct message deployment_strategy = {ROWS(
    [1] = TEXT("type", owner, strategy_type),
    [2] = GROUP("rollingUpdate", rolling_update),
)};

static const struct message deployment_spec = {ROWS(
    [1] = REPLICAS("replicas"),
    [2] = SELECTOR,
    [3] = TEMPLATE,
    [4] = GROUP("strategy", deployment_strategy),
    [5] = MIN_READY,
    [7] = BOOL("paused", owner, paused),
)};

static const struct message deployment_status = {ROWS(
    [1] = OBSERVED_GENERATION,
)};

const struct message deployment_fields = {OWNER(KIND_DEPLOYMENT), ROWS(
    [1] = METADATA,
    [2] = GROUP("spec", deployment_spec),
    [3] = GROUP("status", deployment_status),
)};

static const struct message replica_set_spec = {ROWS(
    [1] = REPLICAS("replicas"),
    [2] = SELECTOR,
    [3] = TEMPLATE,
    [4] = MIN_READY,
)};

static const struct message replica_set_condition = {OF(condition), ROWS(
    [1] = TEXT("type", condition, type),
    [2] = TEXT("status", condition, status),
    [3] = NUMBER(FIELD_TIME, "lastTransitionTime", condition, changed_ms),
    [4] = TEXT("reason", condition, reason),
)};

/* A ReplicationController's status has the same numbers. */
static const struct message replica_set_status = {ROWS(
    [3] = OBSERVED_GENERATION,
    [6] = LIST_OF("conditions", owner, conditions, replica_set_condition),
)};

const struct message replica_set_fields = {OWNER(KIND_REPLICA_SET), ROWS(
    [1] = METADATA,
    [2] = GROUP("spec", replica_set_spec),
    [3] = GROUP("status", replica_set_status),
)};

static const struct message replication_controller_spec = {ROWS(
    [1] = REPLICAS("replicas"),
    [2] = {"selector", FIELD_MAP_SELECTOR, AT(owner, selector), .message = &selector_fields},
    [3] = TEMPLATE,
    [4] = MIN_READY,
)};

const struct message replication_controller_fields = {OWNER(KIND_REPLICATION_CONTROLLER), ROWS(
    [1] = METADATA,
    [2] = GROUP("spec", replication_controller_spec),
    [3] = GROUP("status", replica_set_status),
)};

static const struct message ordinals = {ROWS(
    [1] = NUMBER(FIELD_COUNT, "start", owner, first_ordinal),
)};

static const struct message stateful_set_spec = {ROWS(
    [1] = REPLICAS("replicas"),
    [2] = SELECTOR,
    [3] = TEMPLATE,
    [4] = LIST_OF("volumeClaimTemplates", owner, claim_templates, claim_fields),
    [6] = TEXT("podManagementPolicy", owner, management_policy),
    [9] = MIN_READY,
    [11] = GROUP("ordinals", ordinals),
)};

static const struct message stateful_set_status = {ROWS(
    [1] = OBSERVED_GENERATION,
    [7] = TEXT("updateRevision", owner, update_revision),
)};

const struct message stateful_set_fields = {OWNER(KIND_STATEFUL_SET), ROWS(
    [1] = METADATA,
    [2] = GROUP("spec", stateful_set_spec),
    [3] = GROUP("status", stateful_set_status),
)};

static const struct message daemon_set_spec = {ROWS(
    [1] = SELECTOR,
    [2] = TEMPLATE,
    [4] = MIN_READY,
)};

static const struct message daemon_set_status = {ROWS(
    [3] = NUMBER(FIELD_COUNT, "desiredNumberScheduled", owner, replicas),
    [5] = OBSERVED_GENERATION,
    [6] = NUMBER(FIELD_COUNT, "updatedNumberScheduled", owner, updated_replicas),
)};

const struct message daemon_set_fields = {OWNER(KIND_DAEMON_SET), ROWS(
    [1] = METADATA,
    [2] = GROUP("spec", daemon_set_spec),
    [3] = GROUP("status", daemon_set_status),
)};

static const struct message condition_pattern = {OF(pod_condition_pattern), ROWS(
    [1] = TEXT("type", pod_condition_pattern, type),
    [2] = TEXT("status", pod_condition_pattern, status),
)};

static const struct message failure_rule = {OF(failure_rule), ROWS(
    [1] = TEXT("action", failure_rule, action),
    [2] = FLAGGED_GROUP("onExitCodes", failure_rule, on_exit_codes, no_fields),
    [3] = LIST_OF("onPodConditions", failure_rule, on_conditions, condition_pattern),
)};

static const struct message failure_policy = {ROWS(
    [1] = LIST_OF("rules", owner, failure_rules, failure_rule),
)};

static const struct message job_spec = {ROWS(
    [1] = REPLICAS("parallelism"),
    [2] = NUMBER_OR(UNSET, FIELD_COUNT, "completions", owner, completions),
    [4] = SELECTOR,
    [6] = TEMPLATE,
    [7] = NUMBER_OR(6, FIELD_COUNT, "backoffLimit", owner, backoff_limit),
    [10] = BOOL("suspend", owner, suspended),
    [11] = GROUP("podFailurePolicy", failure_policy),
    [12] = NUMBER_OR(UNSET, FIELD_COUNT, "backoffLimitPerIndex", owner, backoff_limit_per_index),
    [14] = TEXT("podReplacementPolicy", owner, replacement_policy),
)};

static const struct message job_status = {ROWS(
    [5] = NUMBER(FIELD_COUNT, "succeeded", owner, succeeded),
    [6] = NUMBER(FIELD_COUNT, "failed", owner, failed),
)};

const struct message job_fields = {OWNER(KIND_JOB), ROWS(
    [1] = METADATA,
    [2] = GROUP("spec", job_spec),
    [3] = GROUP("status", job_status),
)};

static const struct message service_port = {OF(service_port), ROWS(
    [3] = NUMBER(FIELD_COUNT, "port", service_port, port),
    [4] = TEXT_AS(FIELD_PORT, "targetPort", service_port, target),
)};

static const struct message service_spec = {ROWS(
    [1] = LIST_OF("ports", service, ports, service_port),
    [2] = LABELS("selector", service, selector),
)};

const struct message service_fields = {OF(service), .kind = KIND_SERVICE, ROWS(
    [1] = METADATA,
    [2] = GROUP("spec", service_spec),
)};

static const struct message budget_spec = {ROWS(
    [1] = TEXT_AS(FIELD_INT_OR_TEXT, "minAvailable", budget, min_available),
    [2] = POINTER("selector", budget, selector, selector_fields),
    [3] = TEXT_AS(FIELD_INT_OR_TEXT, "maxUnavailable", budget, max_unavailable),
    [4] = TEXT("unhealthyPodEvictionPolicy", budget, unhealthy_policy),
)};

static const struct message budget_status = {ROWS(
    [1] = NUMBER(FIELD_INT64, "observedGeneration", budget, observed_generation),
    [3] = NUMBER(FIELD_INT32, "disruptionsAllowed", budget, disruptions_allowed),
    [4] = NUMBER(FIELD_INT32, "currentHealthy", budget, current_healthy),
    [5] = NUMBER(FIELD_INT32, "desiredHealthy", budget, desired_healthy),
    [6] = NUMBER(FIELD_INT32, "expectedPods", budget, expected_pods),
)};

const struct message budget_fields = {OF(budget), .kind = KIND_BUDGET, ROWS(
    [1] = METADATA,
    [2] = GROUP("spec", budget_spec),
    [3] = GROUP("status", budget_status),
)};

static const struct message scale_target = {ROWS(
    [1] = TEXT("kind", autoscaler, target_kind),
    [2] = TEXT("name", autoscaler, target_name),
)};

static const struct message pod_resource_metric = {ROWS(
    [1] = TEXT("name", autoscaler_metric, pod_resource),
)};

static const struct message container_resource_metric = {ROWS(
    [1] = TEXT("name", autoscaler_metric, container_resource),
)};

static const struct message object_target = {ROWS(
    [1] = TEXT("type", autoscaler_metric, object_target),
)};

static const struct message object_metric = {ROWS(
    [2] = GROUP("target", object_target),
)};

static const struct message external_target = {ROWS(
    [1] = TEXT("type", autoscaler_metric, external_target),
)};

static const struct message external_metric = {ROWS(
    [2] = GROUP("target", external_target),
)};

static const struct message autoscaler_metric = {OF(autoscaler_metric), ROWS(
    [2] = GROUP("object", object_metric),
    [4] = GROUP("resource", pod_resource_metric),
    [5] = GROUP("external", external_metric),
    [7] = GROUP("containerResource", container_resource_metric),
)};

static const struct message autoscaler_spec = {ROWS(
    [1] = GROUP("scaleTargetRef", scale_target),
    [2] = NUMBER_OR(UNSET, FIELD_COUNT, "minReplicas", autoscaler, min_replicas),
    [3] = NUMBER_OR(UNSET, FIELD_COUNT, "maxReplicas", autoscaler, max_replicas),
    [4] = LIST_OF("metrics", autoscaler, metrics, autoscaler_metric),
)};

const struct message autoscaler_fields = {OF(autoscaler), .kind = KIND_AUTOSCALER, ROWS(
    [1] = METADATA,
    [2] = GROUP("spec", autoscaler_spec),
)};

static const struct message bare_meta = {ROWS(
    [1] = TEXT("name", meta, name),
    [3] = TEXT("namespace", meta, namespace),
    [5] = TEXT("uid", meta, uid),
)};

const struct message tenant_policy_fields = {OF(tenant_policy), .kind = KIND_TENANT_POLICY, ROWS(
    [1] = GROUP("metadata", bare_meta),
    [2] = {"data", FIELD_POLICY_DATA, .offset = AT_A(struct labels, tenant_policy, data)},
)};

static const struct message allocation = {ROWS(
    [3] = POINTER("nodeSelector", resource_claim, node_selector, node_selector_fields),
)};

static const struct message consumer = {OF(named), ROWS(
    [4] = TEXT("name", named, name),
)};

static const struct message resource_claim_status = {ROWS(
    [1] = FLAGGED_GROUP("allocation", resource_claim, allocated, allocation),
    [2] = LIST_OF("reservedFor", resource_claim, reserved_for, consumer),
)};

const struct message resource_claim_fields = {OF(resource_claim), .kind = KIND_RESOURCE_CLAIM, ROWS(
    [1] = METADATA,
    [3] = GROUP("status", resource_claim_status),
)};

const struct message priority_class_fields = {OF(priority_class), .kind = KIND_PRIORITY_CLASS, ROWS(
    [1] = METADATA,
    [2] = NUMBER(FIELD_INT32, "value", priority_class, value),
    [3] = BOOL("globalDefault", priority_class, global_default),
    [5] = TEXT("preemptionPolicy", priority_class, preemption_policy),
)};

static const struct message scope_requirement = {OF(requirement), ROWS(
    [1] = TEXT("scopeName", requirement, key),
    [2] = CHOICE("operator", requirement, op, operator_choices),
    [3] = TEXTS("values", requirement, values),
)};

static const struct message scope_selector = {ROWS(
    [1] = LIST_OF("matchExpressions", quota, scope_selector, scope_requirement),
)};

static const struct message quota_spec = {ROWS(
    [1] = AMOUNTS("hard", quota, hard),
    [2] = TEXTS("scopes", quota, scopes),
    [3] = GROUP("scopeSelector", scope_selector),
)};

static const struct message quota_status = {ROWS(
    [1] = AMOUNTS("hard", quota, enforced),
    [2] = AMOUNTS("used", quota, used),
)};

const struct message quota_fields = {OF(quota), .kind = KIND_QUOTA, ROWS(
    [1] = METADATA,
    [2] = GROUP("spec", quota_spec),
    [3] = GROUP("status", quota_status),
)};

static const struct message limit_item = {OF(limit_item), ROWS(
    [1] = TEXT("type", limit_item, type),
    [2] = AMOUNTS("max", limit_item, max),
    [3] = AMOUNTS("min", limit_item, min),
    [4] = AMOUNTS("default", limit_item, default_limits),
    [5] = AMOUNTS("defaultRequest", limit_item, default_requests),
    [6] = AMOUNTS("maxLimitRequestRatio", limit_item, max_ratio),
)};

static const struct message limit_range_spec = {ROWS(
    [1] = LIST_OF("limits", limit_range, limits, limit_item),
)};

const struct message limit_range_fields = {OF(limit_range), .kind = KIND_LIMIT_RANGE, ROWS(
    [1] = METADATA,
    [2] = GROUP("spec", limit_range_spec),
)};
// clang-format on
