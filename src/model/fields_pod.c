/* The field tables of pods. */
#include "field_rows.h"

#define REQUIRED "requiredDuringSchedulingIgnoredDuringExecution"
#define PREFERRED "preferredDuringSchedulingIgnoredDuringExecution"

static bool is_volume_of_interest(const void *value)
{
    static const struct disks no_disks;
    const struct pod_volume *volume = value;
    return volume->empty_dir || volume->host_path || *volume->claim_name || volume->ephemeral ||
           *volume->image || *volume->csi_driver ||
           memcmp(&volume->disks, &no_disks, sizeof no_disks) != 0;
}

// clang-format off
static const struct message named = {OF(named), ROWS(
    [1] = TEXT("name", named, name),
)};

static const struct message port = {OF(port), ROWS(
    [1] = TEXT("name", port, name),
    [2] = NUMBER(FIELD_COUNT, "hostPort", port, host_port),
    [3] = NUMBER(FIELD_COUNT, "containerPort", port, container_port),
    [4] = TEXT("protocol", port, protocol),
    [5] = TEXT("hostIP", port, host_ip),
)};

static const struct message container_resources = {ROWS(
    [1] = AMOUNTS("limits", container, limits),
    [2] = AMOUNTS("requests", container, requests),
)};

static const struct message restart_rule = {OF(named), ROWS(
    [1] = TEXT("action", named, name),
)};

static const struct message probe = {OF(probe), ROWS(
    [2] = NUMBER(FIELD_COUNT, "initialDelaySeconds", probe, initial_delay_seconds),
    [3] = NUMBER(FIELD_COUNT, "timeoutSeconds", probe, timeout_seconds),
    [4] = NUMBER(FIELD_COUNT, "periodSeconds", probe, period_seconds),
    [6] = NUMBER(FIELD_COUNT, "failureThreshold", probe, failure_threshold),
)};

static const struct message container = {OF(container), ROWS(
    [1] = TEXT("name", container, name),
    [2] = TEXT("image", container, image),
    [6] = LIST_OF("ports", container, ports, port),
    [8] = GROUP("resources", container_resources),
    [10] = POINTER("livenessProbe", container, liveness_probe, probe),
    [11] = FLAGGED_GROUP("readinessProbe", container, has_readiness_probe, no_fields),
    [14] = TEXT("imagePullPolicy", container, pull_policy),
    [22] = POINTER("startupProbe", container, startup_probe, probe),
    [24] = TEXT("restartPolicy", container, restart_policy),
    [25] = LIST_OF("restartPolicyRules", container, restart_actions, restart_rule),
)};

static const struct message claim_source = {ROWS(
    [1] = TEXT("claimName", pod_volume, claim_name),
)};

static const struct message ephemeral_source = {ROWS(
    [1] = POINTER("volumeClaimTemplate", pod_volume, ephemeral, claim_fields),
)};

static const struct message image_source = {ROWS(
    [1] = TEXT("reference", pod_volume, image),
)};

static const struct message csi_source = {ROWS(
    [1] = TEXT("driver", pod_volume, csi_driver),
)};

static const struct message volume_source = {ROWS(
    [1] = FLAGGED_GROUP("hostPath", pod_volume, host_path, no_fields),
    [2] = FLAGGED_GROUP("emptyDir", pod_volume, empty_dir, no_fields),
    [3] = POINTER("gcePersistentDisk", pod_volume, disks.gce_pd, gce_pd_fields),
    [4] = POINTER("awsElasticBlockStore", pod_volume, disks.aws_ebs, aws_ebs_fields),
    [8] = POINTER("iscsi", pod_volume, disks.iscsi, iscsi_fields),
    [10] = GROUP("persistentVolumeClaim", claim_source),
    [11] = POINTER("rbd", pod_volume, disks.rbd, rbd_fields),
    [13] = POINTER("cinder", pod_volume, disks.cinder, cinder_fields),
    [20] = POINTER("vsphereVolume", pod_volume, disks.vsphere, vsphere_fields),
    [22] = POINTER("azureDisk", pod_volume, disks.azure_disk, azure_disk_fields),
    [24] = POINTER("portworxVolume", pod_volume, disks.portworx, portworx_fields),
    [28] = GROUP("csi", csi_source),
    [29] = GROUP("ephemeral", ephemeral_source),
    [30] = GROUP("image", image_source),
)};

static const struct message pod_volume = {OF(pod_volume), .keep = is_volume_of_interest, ROWS(
    [1] = TEXT("name", pod_volume, name),
    [2] = GROUP("", volume_source),
)};

static const struct message preferred_node_term = {OF(preferred_node_term), ROWS(
    [1] = NUMBER(FIELD_COUNT, "weight", preferred_node_term, weight),
    [2] = MEMBER("preference", preferred_node_term, preference, node_term_fields),
)};

static const struct message node_affinity = {ROWS(
    [1] = POINTER(REQUIRED, pod_spec, node_affinity, node_selector_fields),
    [2] = LIST_OF(PREFERRED, pod_spec, preferred_nodes, preferred_node_term),
)};

static const struct message pod_term = {OF(pod_term), ROWS(
    [1] = POINTER("labelSelector", pod_term, selector, selector_fields),
    [2] = TEXTS("namespaces", pod_term, namespaces),
    [3] = TEXT("topologyKey", pod_term, topology_key),
    [4] = POINTER("namespaceSelector", pod_term, namespace_selector, selector_fields),
    [5] = TEXTS("matchLabelKeys", pod_term, match_label_keys),
    [6] = TEXTS("mismatchLabelKeys", pod_term, mismatch_label_keys),
)};

static const struct message weighted_pod_term = {OF(pod_term), ROWS(
    [1] = NUMBER(FIELD_COUNT, "weight", pod_term, weight),
    [2] = GROUP("podAffinityTerm", pod_term),
)};

static const struct message pod_affinity = {ROWS(
    [1] = LIST_OF(REQUIRED, pod_spec, affinity, pod_term),
    [2] = LIST_OF(PREFERRED, pod_spec, preferred_affinity, weighted_pod_term),
)};

static const struct message pod_anti_affinity = {ROWS(
    [1] = LIST_OF(REQUIRED, pod_spec, anti_affinity, pod_term),
    [2] = LIST_OF(PREFERRED, pod_spec, preferred_anti_affinity, weighted_pod_term),
)};

static const struct message affinity = {ROWS(
    [1] = GROUP("nodeAffinity", node_affinity),
    [2] = GROUP("podAffinity", pod_affinity),
    [3] = GROUP("podAntiAffinity", pod_anti_affinity),
)};

static const struct message toleration = {OF(toleration), ROWS(
    [1] = TEXT("key", toleration, key),
    [2] = TEXT("operator", toleration, op),
    [3] = TEXT("value", toleration, value),
    [4] = CHOICE("effect", toleration, effect, effect_choices),
    [5] = NUMBER_OR(UNSET, FIELD_INT64, "tolerationSeconds", toleration, seconds),
)};

static const struct choices spread_actions = {
    NAMES([SPREAD_DO_NOT_SCHEDULE] = "DoNotSchedule", [SPREAD_SCHEDULE_ANYWAY] = "ScheduleAnyway"),
    .other = -1,
};

static const struct choices inclusion_policies = {
    NAMES([INCLUSION_DEFAULT] = "", [INCLUSION_HONOR] = "Honor", [INCLUSION_IGNORE] = "Ignore"),
    .other = -1,
};

static const struct message spread_constraint = {OF(spread_constraint), ROWS(
    [1] = NUMBER(FIELD_COUNT, "maxSkew", spread_constraint, max_skew),
    [2] = TEXT("topologyKey", spread_constraint, topology_key),
    [3] = CHOICE("whenUnsatisfiable", spread_constraint, when_unsatisfiable, spread_actions),
    [4] = POINTER("labelSelector", spread_constraint, selector, selector_fields),
    [5] = NUMBER(FIELD_COUNT, "minDomains", spread_constraint, min_domains),
    [6] = CHOICE("nodeAffinityPolicy", spread_constraint, node_affinity_policy, inclusion_policies),
    [7] = CHOICE("nodeTaintsPolicy", spread_constraint, node_taints_policy, inclusion_policies),
    [8] = TEXTS("matchLabelKeys", spread_constraint, match_label_keys),
)};

static const struct message pod_claim = {OF(pod_claim), ROWS(
    [1] = TEXT("name", pod_claim, name),
    [3] = TEXT("resourceClaimName", pod_claim, claim_name),
)};

static const struct message pod_resources = {ROWS(
    [1] = AMOUNTS("limits", pod_spec, limits),
    [2] = AMOUNTS("requests", pod_spec, requests),
)};

static const struct message readiness_gate = {OF(named), ROWS(
    [1] = TEXT("conditionType", named, name),
)};

static const struct message pod_os = {ROWS(
    [1] = TEXT("name", pod_spec, os),
)};

const struct message pod_spec_fields = {OF(pod_spec), ROWS(
    [1] = LIST_OF("volumes", pod_spec, volumes, pod_volume),
    [2] = LIST_OF("containers", pod_spec, containers, container),
    [4] = NUMBER_OR(UNSET, FIELD_INT64, "terminationGracePeriodSeconds", pod_spec, grace_seconds),
    [5] = NUMBER_OR(UNSET, FIELD_INT64, "activeDeadlineSeconds", pod_spec, active_deadline_seconds),
    [7] = LABELS("nodeSelector", pod_spec, node_selector),
    [10] = {"nodeName", .type = FIELD_HOISTED_TEXT},
    [11] = BOOL("hostNetwork", pod_spec, host_network),
    [18] = GROUP("affinity", affinity),
    [19] = TEXT("schedulerName", pod_spec, scheduler_name),
    [20] = LIST_OF("initContainers", pod_spec, init_containers, container),
    [22] = LIST_OF("tolerations", pod_spec, tolerations, toleration),
    [24] = TEXT("priorityClassName", pod_spec, priority_class),
    [25] = NUMBER_OR(UNSET, FIELD_INT32, "priority", pod_spec, priority),
    [28] = LIST_OF("readinessGates", pod_spec, readiness_gates, readiness_gate),
    [29] = TEXT("runtimeClassName", pod_spec, runtime_class),
    [31] = TEXT("preemptionPolicy", pod_spec, preemption_policy),
    [32] = AMOUNTS("overhead", pod_spec, overhead),
    [33] = LIST_OF("topologySpreadConstraints", pod_spec, spread, spread_constraint),
    [36] = GROUP("os", pod_os),
    [38] = LIST_OF("schedulingGates", pod_spec, scheduling_gates, named),
    [39] = LIST_OF("resourceClaims", pod_spec, resource_claims, pod_claim),
    [40] = GROUP("resources", pod_resources),
    [42] = FLAGGED_GROUP("workloadRef", pod_spec, has_workload_ref, no_fields),
    [43] = FLAGGED_GROUP("schedulingGroup", pod_spec, has_scheduling_group, no_fields),
)};

static const struct message waiting = {ROWS(
    [1] = TEXT("reason", container_status, waiting_reason),
)};

static const struct message terminated = {ROWS(
    [1] = NUMBER(FIELD_INT32, "exitCode", container_status, exit_code),
    [3] = TEXT("reason", container_status, terminated_reason),
)};

static const struct message container_state = {ROWS(
    [1] = GROUP("waiting", waiting),
    [3] = FLAGGED_GROUP("terminated", container_status, terminated, terminated),
)};

static const struct message status_resources = {ROWS(
    [2] = AMOUNTS("requests", container_status, requests),
)};

static const struct message container_status = {OF(container_status), ROWS(
    [1] = TEXT("name", container_status, name),
    [2] = GROUP("state", container_state),
    [5] = NUMBER(FIELD_INT32, "restartCount", container_status, restart_count),
    [10] = AMOUNTS("allocatedResources", container_status, allocated),
    [11] = FLAGGED_GROUP("resources", container_status, has_resources, status_resources),
)};

static const struct message pod_condition = {OF(condition), ROWS(
    [1] = TEXT("type", condition, type),
    [2] = TEXT("status", condition, status),
    [4] = NUMBER(FIELD_TIME, "lastTransitionTime", condition, changed_ms),
    [5] = TEXT("reason", condition, reason),
)};

static const struct choices phases = {
    NAMES([PHASE_PENDING] = "Pending", [PHASE_RUNNING] = "Running", [PHASE_SUCCEEDED] = "Succeeded",
          [PHASE_FAILED] = "Failed", [PHASE_UNKNOWN] = "Unknown"),
    .other = PHASE_UNKNOWN,
};

static const struct message pod_status_resources = {OF(pod_resources), ROWS(
    [2] = AMOUNTS("requests", pod_resources, requests),
)};

static const struct message pod_status = {ROWS(
    [1] = CHOICE("phase", pod, phase, phases),
    [2] = LIST_OF("conditions", pod, conditions, pod_condition),
    [3] = PRIVATE_TEXT("message", pod, message),
    [4] = TEXT("reason", pod, reason),
    [7] = NUMBER(FIELD_TIME, "startTime", pod, started_ms),
    [8] = LIST_OF("containerStatuses", pod, containers, container_status),
    [10] = LIST_OF("initContainerStatuses", pod, init_containers, container_status),
    [11] = TEXT("nominatedNodeName", pod, nominated_node),
    [13] = LIST_OF("ephemeralContainerStatuses", pod, ephemeral_containers, container_status),
    [14] = TEXT("resize", pod, resize),
    [18] = FLAGGED_GROUP("extendedResourceClaimStatus", pod, has_extended_claim, no_fields),
    [19] = AMOUNTS("allocatedResources", pod, allocated),
    [20] = POINTER("resources", pod, resources, pod_status_resources),
)};

const struct message pod_fields = {OF(pod), .kind = KIND_POD, ROWS(
    [1] = METADATA,
    [2] = {"spec", FIELD_POINTER, AT(pod, spec), AT(pod, node_name), .message = &pod_spec_fields},
    [3] = GROUP("status", pod_status),
)};
// clang-format on
