/* The top level of a KubeSchedulerConfiguration, and its profiles. */
#include "scheduler_file.h"

#define API_VERSION "kubescheduler.config.k8s.io/v1"
#define AT(member) .field = offsetof(struct scheduler_profile, member)

struct scheduler_draft {
    struct scheduler_profile base; /* what every profile starts from */
    struct VEC(const char *) extenders_resources;
    struct VEC(struct scheduler_profile) profiles;
};

static void read_extender(struct value extender, struct scheduler_draft *draft)
{
    if (!value_is(extender, DOC_MAP))
        return;
    value_warning(extender, "respread cannot ask an extender, so moves are no better than likely");
    draft->base.inexact = true;
    struct value resources = value_get(extender, "managedResources");
    for (size_t i = 0; i < value_count(resources); i++) {
        struct value resource = value_item(resources, i);
        bool ignored = false;
        if (value_get(resource, "ignoredByScheduler").doc)
            read_bool(value_get(resource, "ignoredByScheduler"), &ignored);
        if (ignored)
            VEC_PUSH(extender.reader->arena, &draft->extenders_resources,
                     arena_text(extender.reader->arena, value_text(value_get(resource, "name"))));
    }
}

static void read_extenders(struct value value, void *field)
{
    if (value_is(value, DOC_LIST))
        for (size_t i = 0; i < value_count(value); i++)
            read_extender(value_item(value, i), field);
}

static void read_extension(struct value value, void *field)
{
    static const struct key keys[] = {{"scoresUnknown", read_bool, AT(scores_unknown)}, {0}};
    read_known_keys(value, keys, field);
}

static const struct key profile_keys[] = {
    {"schedulerName", read_text, AT(name), .restrains = true},
    {"percentageOfNodesToScore", read_int, AT(percentage_of_nodes), RANGE(0, 100)},
    {"plugins", read_scheduler_plugins, .restrains = true},
    {"pluginConfig", read_scheduler_args, .restrains = true},
    {"respread", read_extension, .restrains = true},
    {0},
};

static void read_profiles(struct value value, void *field)
{
    struct scheduler_draft *draft = field;
    if (!value_is(value, DOC_LIST))
        return;
    for (size_t i = 0; i < value_count(value); i++) {
        struct value item = value_item(value, i);
        struct scheduler_profile profile = draft->base;
        item.name = "a profile";
        read_keys(item, profile_keys, &profile);
        struct value name = value_get(item, "schedulerName");
        if (name.doc ? !*profile.name : value_count(value) > 1)
            value_error(name, "a profile needs a schedulerName, unless it is the only one");
        else
            EACH (earlier, draft->profiles)
                if (text_eq(earlier->name, profile.name))
                    value_error(name, "two profiles are named %.80s", profile.name);
        VEC_PUSH(value.reader->arena, &draft->profiles, profile);
    }
}

/* The profiles come after what they inherit. */
static const struct key top_keys[] = {
    TYPE_KEYS,
    {"percentageOfNodesToScore", read_int, AT(percentage_of_nodes), RANGE(0, 100)},
    {"extenders", .read = read_extenders},
    {"profiles", read_profiles, .restrains = true},
    {.name = "parallelism"},
    {.name = "leaderElection"},
    {.name = "clientConnection"},
    {.name = "enableProfiling"},
    {.name = "enableContentionProfiling"},
    {.name = "podInitialBackoffSeconds"},
    {.name = "podMaxBackoffSeconds"},
    {.name = "delayCacheUntilActive"},
    {0},
};

bool scheduler_config_parse(struct arena *arena, const char *name, const char *bytes, size_t length,
                            struct scheduler_config *config, struct problems *problems)
{
    struct reader reader = {arena, problems, .file = name};
    struct scheduler_draft draft = {.base = *scheduler_default_profile()};
    struct value top = reader_open(&reader, bytes, length, "KubeSchedulerConfiguration");
    if (top.doc) {
        if (!text_eq(value_text(value_get(top, "apiVersion")), API_VERSION))
            value_refuse(value_get(top, "apiVersion"), API_VERSION);
        read_keys(top, top_keys, &draft);
    }
    if (!draft.profiles.count)
        VEC_PUSH(arena, &draft.profiles, draft.base);
    /* As in kube-scheduler, the extenders' list takes the place of each profile's. */
    EACH (profile, draft.profiles)
        if (draft.extenders_resources.count)
            profile->ignored_resources =
                (struct texts){draft.extenders_resources.items, draft.extenders_resources.count};
    if (!reader_finish(&reader))
        return false;
    config->profiles.items = draft.profiles.items;
    config->profiles.count = draft.profiles.count;
    return true;
}

bool scheduler_config_load(struct arena *arena, const char *path, struct scheduler_config *config,
                           struct problems *problems)
{
    struct buffer bytes = {0};
    bool loaded =
        reader_load(path, &bytes, problems) &&
        scheduler_config_parse(arena, path, buffer_text(&bytes), bytes.length, config, problems);
    buffer_free(&bytes);
    return loaded;
}
