/* Shorthand for the rows of the field tables, and the messages that several of them use.
 * A row names a struct and its member; a member of the wrong type does not compile. */
#ifndef MODEL_FIELD_ROWS_H
#define MODEL_FIELD_ROWS_H

#include "respread/fields.h"

// clang-format off
#define AT(tag, member) offsetof(struct tag, member)
#define AT_A(type, tag, member) _Generic(((struct tag *)0)->member, type: AT(tag, member))

#define TEXT_AS(type, json, ...) {json, type, .offset = AT_A(const char *, __VA_ARGS__)}
#define TEXT(json, ...) TEXT_AS(FIELD_TEXT, json, __VA_ARGS__)
#define PRIVATE_TEXT(json, ...) \
    {json, FIELD_TEXT, .offset = AT_A(const char *, __VA_ARGS__), .is_private = true}
#define NUMBER_OR(value, type, json, ...) \
    {json, type, .offset = AT_A(int64_t, __VA_ARGS__), .absent = value}
#define NUMBER(type, json, ...) NUMBER_OR(0, type, json, __VA_ARGS__)
#define BOOL(json, ...) {json, FIELD_BOOL, .offset = AT_A(bool, __VA_ARGS__)}
#define CHOICE(json, tag, member, names) \
    {json, FIELD_CHOICE, .offset = AT(tag, member), .choices = &names}
#define TEXTS(json, ...) {json, FIELD_TEXTS, .offset = AT_A(struct texts, __VA_ARGS__)}
#define LABELS(json, ...) {json, FIELD_LABELS, .offset = AT_A(struct labels, __VA_ARGS__)}
#define ANNOTATIONS(json, ...) {json, FIELD_ANNOTATIONS, .offset = AT_A(struct labels, __VA_ARGS__)}
#define AMOUNTS(json, ...) {json, FIELD_AMOUNTS, .offset = AT_A(struct amounts, __VA_ARGS__)}

/* A nested message whose rows name members of the same struct. */
#define GROUP(json, nested) {json, FIELD_GROUP, .message = &nested}
/* The same, with a bool that records that it was there. */
#define FLAGGED_GROUP(json, tag, member, nested) \
    {json, FIELD_GROUP, .extra = AT_A(bool, tag, member), .message = &nested}
/* A nested message that fills a member which is a struct. */
#define MEMBER(json, tag, member, nested) \
    {json, FIELD_GROUP, .offset = AT(tag, member), .message = &nested}
#define POINTER(json, tag, member, nested) \
    {json, FIELD_POINTER, .offset = AT(tag, member), .message = &nested}
#define LIST_OF(json, tag, member, nested) \
    {json, FIELD_LIST, .offset = AT(tag, member.items), .message = &nested}
#define METADATA GROUP("metadata", object_meta_fields)

#define ROWS(...) \
    .fields = {(const struct field[]){__VA_ARGS__}, COUNT_OF(((const struct field[]){__VA_ARGS__}))}
/* The size of a message's struct, which must fit where the readers build it. */
#define FITS(bytes) sizeof(char[(bytes) <= sizeof(union any_struct) ? (int)(bytes) : -1])
#define OF(tag) .size = FITS(sizeof(struct tag))
#define NAMES(...) \
    {(const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__}))}
// clang-format on

/* A message of which a list keeps one text, so that the list is a struct texts. */
struct named {
    const char *name;
};

extern const struct choices operator_choices, effect_choices;
extern const struct message object_meta_fields, selector_fields, node_term_fields,
    node_selector_fields, pod_spec_fields, no_fields;
extern const struct message aws_ebs_fields, gce_pd_fields, azure_disk_fields, cinder_fields,
    portworx_fields, vsphere_fields, iscsi_fields, rbd_fields;

/* The kinds. */
extern const struct message node_fields, namespace_fields, pod_fields, deployment_fields,
    replica_set_fields, replication_controller_fields, stateful_set_fields, daemon_set_fields,
    job_fields, service_fields, budget_fields, priority_class_fields, quota_fields,
    limit_range_fields, claim_fields, volume_fields, storage_class_fields, csi_node_fields,
    csi_driver_fields, csi_capacity_fields, attachment_fields, autoscaler_fields,
    resource_claim_fields, tenant_policy_fields;

#endif
