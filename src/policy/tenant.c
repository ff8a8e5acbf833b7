/* The policy that a namespace's own team writes.
 *
 * A tenant is not trusted. Its policy starts as a copy of the platform's, and takes over only what
 * can hold a pod. Its profiles never become rules, so they run no query and cost no search. */
#include "policy_file.h"

/* With the limit on its size, these bound what a policy costs to read and to apply. */
#define MOST_REPEATED_VALUES 1000
#define MOST_ENTRIES 50

/* The args that the planner applies beside the platform's, as strategy_details names them. */
static bool narrows(const char *arg)
{
    static const char *const args[] = {
        "labelSelector",         "constraints",           "nodeAffinityType",
        "maxPodLifeTimeSeconds", "minPodLifetimeSeconds", "namespaces.include",
        "namespaces.exclude",    "ownerKinds.include",    "ownerKinds.exclude"};
    return texts_have((struct texts){args, COUNT_OF(args)}, arg);
}

/* The first of the others in which two strategies of one kind differ, or NULL. An arg that is false
 * or not set has no row. */
static const char *differing_arg(const struct strategy_config *a, const struct strategy_config *b,
                                 struct arena *scratch)
{
    const struct labels args[] = {strategy_details(a, scratch), strategy_details(b, scratch)};
    for (size_t side = 0; side < 2; side++)
        EACH (arg, args[side])
            if (!narrows(arg->key) && !text_eq(labels_get(args[!side], arg->key), arg->value))
                return arg->key;
    return NULL;
}

/* NULL if one of the profiles has its like. */
static const char *unmatched_arg(const struct strategy_config *wanted, struct profiles profiles,
                                 struct arena *scratch)
{
    const char *arg = NULL;
    EACH (profile, profiles)
        EACH (strategy, profile->strategies)
            if (strategy->id == wanted->id && !(arg = differing_arg(wanted, strategy, scratch)))
                return NULL;
    return arg;
}

/* Where several of the platform's profiles have the strategy, the tenant must agree to each. */
static const char *disputed_arg(const struct strategy_config *strategy, const struct policy *asked,
                                struct arena *scratch)
{
    const char *arg = unmatched_arg(strategy, asked->platform->profiles, scratch);
    EACH (profile, asked->platform->profiles)
        EACH (given, profile->strategies)
            if (!arg && given->id == strategy->id)
                arg = unmatched_arg(given, asked->profiles, scratch);
    return arg;
}

/* The platform's rule must not move a pod that the tenant's other args were meant to spare. */
static bool can_apply(struct value where, const struct strategy_config *strategy,
                      const struct policy *asked)
{
    struct profiles platform = asked->platform->profiles;
    const char *name = strategy_name(strategy->id);
    if (!profiles_enable(platform, strategy->id)) {
        value_warning(where, "%s moves nothing: only the platform's policy can enable it", name);
        return false;
    }
    const char *arg =
        asked->own_profiles ? disputed_arg(strategy, asked, &where.reader->documents) : NULL;
    if (arg)
        value_warning(where, "%s moves nothing: its %s must be the platform's", name, arg);
    return !arg;
}

static const struct profiles *usable_profiles(struct value top, const struct policy *asked)
{
    struct arena *arena = top.reader->arena;
    struct value where = value_get(top, asked->own_profiles ? "profiles" : "respread");
    struct VEC(struct profile) profiles = {0};
    EACH (profile, asked->profiles) {
        struct VEC(struct strategy_config) strategies = {0};
        EACH (strategy, profile->strategies)
            if (can_apply(where, strategy, asked))
                VEC_PUSH(arena, &strategies, *strategy);
        if (strategies.count)
            VEC_PUSH(arena, &profiles,
                     (struct profile){profile->name, profile->evictor,
                                      .strategies = {strategies.items, strategies.count}});
    }
    return arena_copy(arena, &(struct profiles){profiles.items, profiles.count},
                      sizeof(struct profiles));
}

static void adopt(struct value top, struct policy *own, struct policy *asked)
{
    struct value extension = value_get(top, "respread"),
                 assumed = value_get(extension, "assumedConstraints");
    policy_adopt_stricter(top, own, asked);
    own->windows = asked->windows; /* policy_set_time heeds the platform's too */
    own->failure_events = asked->failure_events;
    if (value_count(assumed))
        value_warning(assumed, "%s is ignored: a tenant can only set it to []", assumed.name);
    else
        own->assumed_constraints = asked->assumed_constraints;
    if (asked->own_profiles || value_get(extension, "curePodAffinity").doc ||
        value_get(extension, "curePreferredPodAffinity").doc)
        own->tenant_profiles = usable_profiles(top, asked);
}

/* The first error from `first` on, or else the first warning; NULL if there is neither. */
static const char *complaint_among(const struct problems *problems, size_t first,
                                   struct arena *arena)
{
    const struct file_problem *worst = NULL;
    for (size_t i = first; i < problems->list.count; i++)
        if (!worst || problems->list.items[i].severity > worst->severity)
            worst = &problems->list.items[i];
    if (!worst)
        return NULL;
    return worst->line ? arena_printf(arena, "line %d: %.300s", worst->line, worst->message)
                       : arena_printf(arena, "%.300s", worst->message);
}

/* A namespace that the platform has turned off stays as it is. */
void policy_set_parse_tenant(struct policy_set *set, const char *namespace, const char *name,
                             const char *bytes, size_t length, struct problems *problems)
{
    struct arena *arena = &set->arena;
    struct reader reader = {arena,
                            problems,
                            .file = name,
                            .most_repeated = MOST_REPEATED_VALUES,
                            .most_entries = MOST_ENTRIES,
                            .first_problem = problems->list.count};
    const struct policy *platform = arena_copy(arena, policy_for(set, namespace), sizeof *platform);
    struct draft draft = draft_inheriting(set, platform, arena_text(arena, namespace));
    draft.policy.file = arena_text(arena, name);
    draft.policy.platform = platform;
    struct policy own = draft.policy;
    own.own_profiles = platform->own_profiles;

    struct value top = {.reader = &reader};
    if (!bytes)
        value_error(top, "its data has no " TENANT_POLICY_KEY ", in UTF-8");
    else if (length > TENANT_POLICY_MAX_BYTES)
        value_error(top, "it is larger than the limit of %zu KiB", TENANT_POLICY_MAX_BYTES >> 10);
    else
        top = draft_read(&reader, bytes, length, &draft);
    if (top.doc)
        adopt(top, &own, &draft.policy);
    own.broken = !reader_finish(&reader);
    own.complaint = complaint_among(problems, reader.first_problem, arena);
    if (own.broken) {
        own.mode = MODE_OFF;
        own.off_reason = arena_printf(arena, "%s has errors: %s", name, own.complaint);
    }
    if (policy_mode(set, namespace) != MODE_OFF)
        policy_set_put(set, own);
}

void policy_set_load_tenant(struct policy_set *set, const char *namespace, const char *path,
                            struct problems *problems)
{
    struct buffer bytes = {0};
    if (!set->cluster.tenant_policies)
        problems_add(problems, (struct file_problem){SEVERITY_WARNING, path,
                                                     .message = "no run reads this unless the "
                                                                "cluster's policy sets "
                                                                "respread.tenantPolicies: true"});
    if (reader_load(path, &bytes, problems))
        policy_set_parse_tenant(set, namespace, path, buffer_text(&bytes), bytes.length, problems);
    buffer_free(&bytes);
}

void policy_set_add_tenants(struct policy_set *set, const struct store *store)
{
    if (!set->cluster.tenant_policies)
        return;
    struct objects objects = store_list(store, KIND_TENANT_POLICY);
    EACH (object, objects) {
        const struct tenant_policy *map = *object;
        const struct meta *meta = &map->meta;
        const char *text = labels_get(map->data, TENANT_POLICY_KEY);
        struct problems problems = {0};
        policy_set_parse_tenant(
            set, meta->namespace,
            arena_printf(&problems.arena, "ConfigMap %s/%s", meta->namespace, meta->name), text,
            text ? strlen(text) : 0, &problems);
        problems_free(&problems);
    }
}
