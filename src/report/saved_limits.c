#include "saved_limits.h"

#include <inttypes.h>

#include "respread/clock.h"

#define NONE "none"
#define AT(member) offsetof(struct policy, member)

/* Each is saved as text, as a policy would spell it. */
static const struct limit {
    const char *name;
    enum {
        LIMIT_COUNT,
        LIMIT_SHARE,
        LIMIT_DURATION,
        LIMIT_SWITCH
    } type;
    size_t field;
    int64_t least;
    int64_t none; /* the count that stands for no limit, or 0 if it must have one */
} limits[] = {
    {"maxNoOfPodsToEvictTotal", LIMIT_COUNT, AT(max_total), 0, NO_LIMIT},
    {"maxNoOfPodsToEvictPerNode", LIMIT_COUNT, AT(max_per_node), 0, NO_LIMIT},
    {"maxNoOfPodsToEvictPerNamespace", LIMIT_COUNT, AT(max_per_namespace), 0, NO_LIMIT},
    {"gracePeriodSeconds", LIMIT_COUNT, AT(grace_seconds), 0, UNSET},
    {"maxUnavailablePerWorkload", LIMIT_SHARE, AT(max_unavailable), 0, 0},
    {"maxInFlight", LIMIT_COUNT, AT(max_in_flight), 1, 0},
    {"maxSteeredNodes", LIMIT_COUNT, AT(max_steered_nodes), 0, 0},
    {"nodeSettleTime", LIMIT_DURATION, AT(node_settle_ms), 0, 0},
    {"replacementTimeout", LIMIT_DURATION, AT(replacement_timeout_ms), SECOND_MS, 0},
    {"minReadyTime", LIMIT_DURATION, AT(min_ready_ms), 0, 0},
    {"preflight", LIMIT_SWITCH, AT(preflight), 0, 0},
};

static void spell(const struct limit *limit, const void *field, struct buffer *out)
{
    const struct share *share = field;
    const int64_t *number = field;
    if (limit->type == LIMIT_SWITCH)
        buffer_add_text(out, *(const bool *)field ? "true" : "false");
    else if (limit->type == LIMIT_SHARE)
        buffer_printf(out, "%" PRId64 "%s", share->value, share->percent ? "%" : "");
    else if (limit->type == LIMIT_DURATION)
        buffer_add_text(out, clock_duration(*number).text);
    else if (limit->none && *number == limit->none)
        buffer_add_text(out, NONE);
    else
        buffer_printf(out, "%" PRId64, *number);
}

/* A tenant's count cannot be compared with the percentage of its namespace's file, so both stay. */
static void write_policy(const struct policy *policy, const char *key, struct json_writer *json)
{
    struct buffer text = {0};
    json_open_object(json, key);
    json_put_text(json, "namespace", policy->namespace);
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        buffer_clear(&text);
        spell(&limits[i], (const char *)policy + limits[i].field, &text);
        json_put_text(json, limits[i].name, buffer_text(&text));
    }
    if (policy->platform && policy->platform->namespace)
        write_policy(policy->platform, "platform", json);
    json_close(json);
    buffer_free(&text);
}

void saved_limits_write(const struct policy_set *policies, struct json_writer *json)
{
    json_open_array(json, "limits");
    write_policy(&policies->cluster, NULL, json);
    EACH (policy, policies->namespaces)
        write_policy(policy, NULL, json);
    json_close(json);
}

static bool parse_share(const char *text, struct share *share, struct arena *arena)
{
    share->percent = text_ends(text, "%");
    return text_to_int(arena_text_n(arena, text, strlen(text) - share->percent), &share->value) &&
           share->value >= 0 && share->value <= (share->percent ? 100 : INT32_MAX);
}

static bool parse(const struct limit *limit, const char *text, void *field, struct arena *arena)
{
    int64_t *number = field;
    if (limit->type == LIMIT_SWITCH)
        return (*(bool *)field = text_eq(text, "true")) || text_eq(text, "false");
    if (limit->type == LIMIT_SHARE)
        return parse_share(text, field, arena);
    if (limit->type == LIMIT_DURATION)
        return clock_parse_duration(text, number) && *number >= limit->least;
    *number = limit->none;
    return (limit->none && text_eq(text, NONE)) ||
           (text_to_int(text, number) && *number >= limit->least &&
            (limit->none || *number <= INT32_MAX));
}

static bool read_policy(const json_t *saved, struct policy *policy, struct arena *arena,
                        struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        const char *text = json_string_value(json_object_get(saved, limits[i].name));
        if (!text || !parse(&limits[i], text, (char *)policy + limits[i].field, arena))
            return error_set(error, ERROR_INPUT, "%s is missing or not valid", limits[i].name);
    }
    return true;
}

bool saved_limits_read(const json_t *saved, struct policy_set *policies, struct error *error)
{
    if (!read_policy(json_array_get(saved, 0), &policies->cluster, &policies->arena, error))
        return error_wrap(error, "limits[0]");
    for (size_t i = 1; i < json_array_size(saved); i++) {
        const json_t *own = json_array_get(saved, i);
        const char *namespace = json_string_value(json_object_get(own, "namespace"));
        struct policy policy = policies->cluster;
        if (text_empty(namespace))
            return error_set(error, ERROR_INPUT, "limits[%zu] names no namespace", i);
        policy.namespace = arena_text(&policies->arena, namespace);
        const json_t *above = json_object_get(own, "platform");
        struct policy *platform =
            above ? arena_copy(&policies->arena, &policy, sizeof policy) : NULL;
        if (!read_policy(own, &policy, &policies->arena, error) ||
            (above && !read_policy(above, platform, &policies->arena, error)))
            return error_wrap(error, "limits[%zu]", i);
        policy.platform = platform;
        policy_set_put(policies, policy);
    }
    return true;
}
