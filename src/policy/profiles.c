/* Profiles: which plugins are configured, and which of them are enabled. */
#include "policy_file.h"
#include "respread/map.h"

#define EVICTOR_NAME "DefaultEvictor"
/* Plugins are numbered as the strategies are, with the evictor after them. */
#define EVICTOR STRATEGY_COUNT
#define NO_PLUGIN (-1)

struct profile_draft {
    const struct policy *policy;
    struct profile profile;
    bool configured[EVICTOR + 1];
    struct strategy_config configs[STRATEGY_COUNT];
    bool usable[STRATEGY_COUNT];
    bool enabled[STRATEGY_COUNT];
    struct VEC(struct strategy_config) strategies;
};

static const struct {
    enum strategy_id id;
    const char *key;
} cures[] = {{STRATEGY_POD_AFFINITY, "curePodAffinity"},
             {STRATEGY_PREFERRED_POD_AFFINITY, "curePreferredPodAffinity"}};

static int find_plugin(struct value name)
{
    const char *text = value_text(name);
    if (!*text) {
        value_refuse(name, "a plugin's name");
        return NO_PLUGIN;
    }
    if (text_eq(text, EVICTOR_NAME))
        return EVICTOR;
    for (size_t i = 0; i < COUNT_OF(cures); i++)
        if (text_eq(text, strategy_name(cures[i].id))) {
            value_error(name, "%s is no plugin; write respread: {%s: true}", text, cures[i].key);
            return NO_PLUGIN;
        }

    const char *names[STRATEGY_COUNT + 2] = {EVICTOR_NAME};
    size_t count = 1;
    for (enum strategy_id id = 0; id < STRATEGY_COUNT; id++) {
        if (text_eq(text, strategy_name(id)))
            return (int)id;
        if (strategy_keys(id))
            names[count++] = strategy_name(id);
    }
    value_error(name, "unknown plugin \"%.80s\"%s", text, value_hint(name, text, names));
    return NO_PLUGIN;
}

/* A plugin's args, which are empty if there are none. */
static struct value args_of(struct value args, const char *plugin)
{
    static const struct doc empty = {.type = DOC_MAP, .text = ""};
    args.name = arena_printf(&args.reader->documents, "%s's args", plugin);
    args.doc = args.doc ? args.doc : &empty;
    return args;
}

static void read_plugin_config(struct value entry, struct profile_draft *draft)
{
    static const struct key keys[] = {{"name", .required = true}, {"args", .restrains = true}, {0}};
    read_keys(entry, keys, draft);
    struct value name = value_get(entry, "name");
    int plugin = *value_text(name) || value_count(name) ? find_plugin(name) : NO_PLUGIN;
    if (plugin == NO_PLUGIN)
        return;

    /* A second entry is checked like the first, and then dropped. */
    struct profile_draft dropped;
    struct profile_draft *into = draft->configured[plugin] ? &dropped : draft;
    if (into == &dropped)
        value_warning(name, "%s is configured twice; only the first entry counts",
                      value_text(name));
    draft->configured[plugin] = true;
    struct value args = args_of(value_get(entry, "args"), value_text(name));
    if (plugin == EVICTOR)
        evictor_read(args, &into->profile.evictor);
    else
        into->usable[plugin] =
            strategy_read(args, (enum strategy_id)plugin, draft->policy, &into->configs[plugin]);
}

static void read_plugin_configs(struct value value, void *field)
{
    if (value_is(value, DOC_LIST))
        for (size_t i = 0; i < value_count(value); i++)
            read_plugin_config(value_item(value, i), field);
}

static void enable_strategy(struct value name, enum strategy_id id, struct profile_draft *draft)
{
    if (!draft->configured[id]) {
        value_warning(name, "%s has no entry in pluginConfig, and runs with its default args",
                      strategy_name(id));
        name.doc = NULL;
        draft->configured[id] = true;
        draft->usable[id] =
            strategy_read(args_of(name, strategy_name(id)), id, draft->policy, &draft->configs[id]);
    }
    if (!draft->enabled[id] && draft->usable[id])
        VEC_PUSH(name.reader->arena, &draft->strategies, draft->configs[id]);
    draft->enabled[id] = true;
}

static void enable_plugin(struct value name, const char *point, struct profile_draft *draft)
{
    int plugin = find_plugin(name);
    if (plugin == NO_PLUGIN)
        return;
    if (plugin == EVICTOR) {
        if (!text_ends(point, "filter"))
            value_warning(name, EVICTOR_NAME " always applies, and need not be enabled at %s",
                          point);
        return;
    }
    enum strategy_id id = (enum strategy_id)plugin;
    const char *home = strategy_balances(id) ? "balance" : "deschedule";
    if (text_ends(point, "filter")) {
        value_error(name, "%s is no filter; enable it at %s", strategy_name(id), home);
    } else if (text_ends(point, "sort")) {
        value_warning(name, "%s does nothing at %s; enable it at %s", strategy_name(id), point,
                      home);
    } else {
        if (!text_eq(point, home))
            value_warning(name, "%s belongs at %s, not %s; it is enabled all the same",
                          strategy_name(id), home, point);
        enable_strategy(name, id, draft);
    }
}

static void read_point(struct value point, void *field)
{
    struct lists {
        struct texts disabled;
    } lists = {0};
    static const struct key keys[] = {{.name = "enabled"}, {"disabled", read_list, TEXTS}, {0}};
    if (point.doc->type == DOC_LIST) {
        value_error(point, "%s must be a map; write {enabled: [...]}", point.name);
        return;
    }
    read_keys(point, keys, &lists);
    struct value enabled = value_get(point, "enabled");
    if (!enabled.doc || !value_is(enabled, DOC_LIST))
        return;
    for (size_t i = 0; i < value_count(enabled); i++) {
        struct value name = value_item(enabled, i);
        enable_plugin(name, point.name, field);
        if (texts_have(lists.disabled, value_text(name)))
            value_warning(name, "%.80s stays enabled: as under descheduler, disabled does nothing",
                          value_text(name));
    }
}

/* Every deschedule strategy comes before the balance ones, as descheduler runs them. */
static const struct key point_keys[] = {
    {"deschedule", .read = read_point},
    {"balance", .read = read_point},
    {"filter", .read = read_point},
    {"preevictionfilter", .read = read_point},
    {"presort", .read = read_point},
    {"sort", .read = read_point},
    {0},
};

const struct key profile_keys[] = {
    {"name", read_text, .field = offsetof(struct profile_draft, profile.name)},
    {"pluginConfig", read_plugin_configs, .restrains = true},
    {"plugins", read_map, .keys = point_keys},
    {0},
};

void read_profiles(struct value value, void *field)
{
    struct policy *policy = field;
    if (!value_is(value, DOC_LIST))
        return;
    size_t count = value_count(value);
    struct profile *profiles = ARENA_ARRAY(value.reader->arena, struct profile, count);
    for (size_t i = 0; i < count; i++) {
        struct profile_draft draft = {policy, .profile = {"", .evictor = evictor_default()}};
        struct value item = value_item(value, i);
        item.name = "a profile";
        read_keys(item, profile_keys, &draft);
        profiles[i] = draft.profile;
        profiles[i].strategies.items = draft.strategies.items;
        profiles[i].strategies.count = draft.strategies.count;
    }
    policy->profiles = (struct profiles){profiles, count};
    policy->own_profiles = policy->namespace != NULL;
}

bool profiles_reach(struct profiles profiles, const char *namespace)
{
    EACH (profile, profiles)
        EACH (strategy, profile->strategies)
            if (!namespace || name_filter_admits(&strategy->namespaces, namespace))
                return true;
    return false;
}

/* How a profile's strategies list one namespace. */
struct mention {
    const struct strategy_config *last_excluder;
    size_t excluders;
    bool included;
};

static struct mention *mention_of(struct map *mentions, const char *namespace)
{
    void **slot = map_slot_text(mentions, namespace);
    return *slot = *slot ? *slot : ARENA_NEW(mentions->arena, struct mention);
}

/* The namespaces that any of the profile's strategies may touch; all, if it has none. */
static struct name_filter reach_of(struct arena *arena, const struct profile *profile)
{
    struct arena scratch = {0};
    struct map mentions = {.arena = &scratch};
    struct VEC(const char *) included = {0}, excluded = {0};
    size_t wide = 0; /* the strategies without an include list */
    EACH (strategy, profile->strategies) {
        wide += !strategy->namespaces.include.count;
        EACH (name, strategy->namespaces.include) {
            if (!mention_of(&mentions, *name)->included)
                VEC_PUSH(arena, &included, *name);
            mention_of(&mentions, *name)->included = true;
        }
    }
    EACH (strategy, profile->strategies)
        EACH (name, strategy->namespaces.exclude) {
            struct mention *mention = mention_of(&mentions, *name);
            if (mention->last_excluder != strategy && ++mention->excluders == wide &&
                !mention->included)
                VEC_PUSH(arena, &excluded, *name);
            mention->last_excluder = strategy;
        }
    arena_free(&scratch);
    return wide ? (struct name_filter){.exclude = {excluded.items, excluded.count}}
                : (struct name_filter){.include = {included.items, included.count}};
}

static void apply_cures(struct arena *arena, struct profile *profile, const bool *wanted)
{
    struct VEC(struct strategy_config) strategies = {0};
    struct name_filter reach = reach_of(arena, profile);
    EACH (strategy, profile->strategies)
        if (strategy_keys(strategy->id))
            VEC_PUSH(arena, &strategies, *strategy);
    for (size_t i = 0; i < COUNT_OF(cures); i++)
        if (wanted[i])
            VEC_PUSH(arena, &strategies,
                     (struct strategy_config){.id = cures[i].id, .namespaces = reach});
    profile->strategies.items = strategies.items;
    profile->strategies.count = strategies.count;
}

void profiles_apply_cures(struct arena *arena, struct draft *draft)
{
    const bool wanted[COUNT_OF(cures)] = {draft->cure_pod_affinity,
                                          draft->cure_preferred_pod_affinity};
    struct profiles given = draft->policy.profiles;
    struct VEC(struct profile) profiles = {0};
    EACH (profile, given)
        VEC_PUSH(arena, &profiles, *profile);
    if (!given.count && (wanted[0] || wanted[1]))
        VEC_PUSH(arena, &profiles, (struct profile){"default", .evictor = evictor_default()});

    /* An idle profile beside working ones must not open the namespaces that they keep out of. */
    bool all_idle = !profiles_reach(given, NULL);
    EACH (profile, profiles)
        if (all_idle || profile->strategies.count)
            apply_cures(arena, profile, wanted);
    draft->policy.profiles = (struct profiles){profiles.items, profiles.count};
}
