/* The table of each kind, the annotations that are kept, and marking by the tables. */
#include "field_rows.h"

const struct message *fields_of(enum kind kind)
{
    static const struct message *const tables[KIND_COUNT] = {
        [KIND_NODE] = &node_fields,
        [KIND_POD] = &pod_fields,
        [KIND_NAMESPACE] = &namespace_fields,
        [KIND_DEPLOYMENT] = &deployment_fields,
        [KIND_REPLICA_SET] = &replica_set_fields,
        [KIND_REPLICATION_CONTROLLER] = &replication_controller_fields,
        [KIND_STATEFUL_SET] = &stateful_set_fields,
        [KIND_DAEMON_SET] = &daemon_set_fields,
        [KIND_JOB] = &job_fields,
        [KIND_SERVICE] = &service_fields,
        [KIND_BUDGET] = &budget_fields,
        [KIND_PRIORITY_CLASS] = &priority_class_fields,
        [KIND_QUOTA] = &quota_fields,
        [KIND_LIMIT_RANGE] = &limit_range_fields,
        [KIND_CLAIM] = &claim_fields,
        [KIND_VOLUME] = &volume_fields,
        [KIND_STORAGE_CLASS] = &storage_class_fields,
        [KIND_CSI_NODE] = &csi_node_fields,
        [KIND_CSI_DRIVER] = &csi_driver_fields,
        [KIND_CSI_CAPACITY] = &csi_capacity_fields,
        [KIND_ATTACHMENT] = &attachment_fields,
        [KIND_AUTOSCALER] = &autoscaler_fields,
        [KIND_RESOURCE_CLAIM] = &resource_claim_fields,
        [KIND_TENANT_POLICY] = &tenant_policy_fields,
    };
    return tables[kind];
}

bool fields_keep_annotation(const char *key, size_t length)
{
    static const char *const kept[] = {
        ANNOTATION_EVICT,
        ANNOTATION_PREFER_NO_EVICTION,
        ANNOTATION_MIRROR,
        ANNOTATION_CONFIG_SOURCE,
        ANNOTATION_DO_NOT_DISRUPT,
        ANNOTATION_SAFE_TO_EVICT,
        ANNOTATION_SCALE_DOWN_DISABLED,
        ANNOTATION_DELETION_COST,
        ANNOTATION_PAUSED,
        ANNOTATION_BIND_COMPLETED,
        ANNOTATION_SELECTED_NODE,
        ANNOTATION_BETA_STORAGE_CLASS,
        ANNOTATION_DEFAULT_CLASS,
        ANNOTATION_MIGRATED_PLUGINS,
        ANNOTATION_SAFE_VOLUMES,
        ANNOTATION_REQUEST_EVICT_ONLY,
        ANNOTATION_EVICTION_IN_PROGRESS,
        ANNOTATION_GROUP_SIZE,
        ANNOTATION_AUDIT_IGNORE,
        ANNOTATION_SURGE,
        ANNOTATION_RELEASED_AT,
        ANNOTATION_RELEASED_BY,
    };
    for (size_t i = 0; length && i < COUNT_OF(kept); i++)
        if (*kept[i] == *key && strlen(kept[i]) == length && memcmp(kept[i], key, length) == 0)
            return true;
    return false;
}

static void mark_members(const struct message *message, const char *value);

static void mark_pointer(const char *place)
{
    const void *pointer = FIELD_LOAD(const void *, place);
    if (pointer)
        pool_mark(pointer);
}

/* For a list whose elements, of `size` bytes, each begin with a number of texts. */
static void mark_texts(const char *place, size_t size, size_t texts)
{
    struct any_list list = FIELD_LOAD(struct any_list, place);
    mark_pointer(place);
    for (size_t i = 0; i < list.count; i++)
        for (size_t j = 0; j < texts; j++)
            mark_pointer((const char *)list.items + i * size + j * sizeof(const char *));
}

static void mark_list(const struct message *message, const char *place)
{
    struct any_list list = FIELD_LOAD(struct any_list, place);
    mark_pointer(place);
    for (size_t i = 0; i < list.count; i++)
        mark_members(message, (const char *)list.items + i * message->size);
}

static void mark_field(const struct field *field, const char *value)
{
    const char *place = value + field->offset;
    switch (field->type) {
    case FIELD_TEXT:
    case FIELD_OPTIONAL_TEXT:
    case FIELD_INT_OR_TEXT:
    case FIELD_PORT:
        mark_pointer(place);
        break;
    case FIELD_TEXTS:
        mark_texts(place, sizeof(const char *), 1);
        break;
    case FIELD_LABELS:
    case FIELD_ANNOTATIONS:
    case FIELD_POLICY_DATA:
        mark_texts(place, sizeof(struct label), 2);
        break;
    case FIELD_AMOUNTS:
        mark_texts(place, sizeof(struct amount), 1);
        break;
    case FIELD_GROUP:
        mark_members(field->message, place);
        break;
    case FIELD_MAP_SELECTOR:
    case FIELD_POINTER:
        if (field->extra)
            mark_pointer(value + field->extra);
        if (FIELD_LOAD(const void *, place))
            fields_mark(field->message, FIELD_LOAD(const void *, place));
        break;
    case FIELD_LIST:
        mark_list(field->message, place);
        break;
    default:
        break;
    }
}

static void mark_members(const struct message *message, const char *value)
{
    if (message->others)
        mark_members(message->others, value);
    EACH (field, message->fields)
        if (field->type != FIELD_SKIPPED)
            mark_field(field, value);
}

void fields_mark(const struct message *message, const void *value)
{
    pool_mark(value);
    mark_members(message, value);
}
