#include "respread/kubeconfig.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "credentials.h"
#include "kubeconfig_entry.h"
#include "url.h"

#define SERVICE_ACCOUNT_DIR "/var/run/secrets/kubernetes.io/serviceaccount"
#define CONTEXTS_SHOWN 8

/* The files in order of precedence, each as its top-level map. */
struct merged {
    struct arena *arena;
    struct error *error;
    const char *name; /* of them all, for errors */
    struct VEC(struct entry) files;
};

static bool add_file(struct merged *merged, const char *name, struct docs docs)
{
    if (!docs.count)
        return true;
    struct entry file = {merged->arena, arena_text(merged->arena, name), docs.items[0],
                         merged->error};
    const char *kind = doc_get_text(file.map, "kind");
    if (file.map->type != DOC_MAP)
        return entry_fail(&file, file.map, "this is not a kubeconfig");
    if (*kind && !text_eq(kind, "Config"))
        return entry_fail(&file, doc_get(file.map, "kind"),
                          "this is not a kubeconfig: its kind is \"%.64s\", not \"Config\"", kind);
    VEC_PUSH(merged->arena, &merged->files, file);
    return true;
}

static bool load_file(struct merged *merged, const char *path)
{
    struct docs docs = {0};
    return document_load(merged->arena, path, &docs, merged->error) && add_file(merged, path, docs);
}

static bool is_missing(const char *path)
{
    return access(path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

static bool load_list(struct merged *merged, const char *paths)
{
    bool any = false;
    for (const char *at = paths; *at; at += *at == ':') {
        size_t length = strcspn(at, ":");
        const char *path = arena_text_n(merged->arena, at, length);
        at += length;
        if (is_missing(path))
            continue;
        if (!load_file(merged, path))
            return false;
        any = true;
    }
    return any || error_set(merged->error, ERROR_INPUT, "no file of $KUBECONFIG exists: %s", paths);
}

/* Finds a context, cluster or user by name: the first file to have it gives all of it. `found`
 * has no map if none does. */
static bool find(const struct merged *merged, const char *what, const char *name,
                 struct entry *found)
{
    *found = (struct entry){0};
    EACH (file, merged->files) {
        const struct doc *list;
        if (!entry_get(file, arena_printf(merged->arena, "%ss", what), DOC_LIST, &list))
            return false;
        for (size_t i = 0; list && i < list->entries.count; i++) {
            struct entry item = *file;
            item.map = list->entries.items[i].value;
            if (!text_eq(doc_get_text(item.map, "name"), name))
                continue;
            if (found->map)
                return entry_fail(file, item.map, "there are two %ss named \"%s\"", what, name);
            *found = item;
            const struct doc *body;
            if (!entry_get(&item, what, DOC_MAP, &body))
                return false;
            /* An empty body stands where its name does. */
            struct doc *empty = ARENA_NEW(merged->arena, struct doc);
            *empty = (struct doc){DOC_MAP, item.map->line, item.map->column, false, "", {0}};
            found->map = body ? body : empty;
        }
        if (found->map)
            break;
    }
    return true;
}

/* Fails with the contexts there are to choose from. */
static bool fail_choice(const struct merged *merged, const char *name)
{
    struct buffer names = {0};
    size_t count = 0;
    EACH (file, merged->files) {
        const struct doc *list = doc_get(file->map, "contexts");
        for (size_t i = 0; list && i < list->entries.count && count <= CONTEXTS_SHOWN; i++, count++)
            buffer_printf(&names, "%s%s", count ? ", " : "pass --context with one of: ",
                          count < CONTEXTS_SHOWN
                              ? doc_get_text(list->entries.items[i].value, "name")
                              : "...");
    }
    const char *problem = name ? arena_printf(merged->arena, "no context is named \"%s\"", name)
                               : "no current-context is set";
    error_format(merged->error, ERROR_INPUT, "%s: %s; %s", merged->name, problem,
                 count ? buffer_text(&names) : "there are no contexts");
    buffer_free(&names);
    return false;
}

/* Finds the cluster or the user that a context names, if it names one. */
static bool follow(const struct merged *merged, const struct entry *context, const char *what,
                   struct entry *found)
{
    const char *name;
    *found = (struct entry){0};
    if (!entry_text(context, what, &name) || (name && !find(merged, what, name, found)))
        return false;
    if (name && !found->map)
        return entry_fail(context, doc_get(context->map, what), "no %s is named \"%s\"", what,
                          name);
    return true;
}

static bool choose(const struct merged *merged, const char *name, struct kubeconfig *config)
{
    if (text_empty(name))
        name = NULL;
    EACH (file, merged->files)
        if (!name && !entry_text(file, "current-context", &name))
            return false;

    struct entry context = {0}, cluster, user;
    if (name && !find(merged, "context", name, &context))
        return false;
    if (!context.map)
        return fail_choice(merged, name);
    if (!follow(merged, &context, "cluster", &cluster) || !follow(merged, &context, "user", &user))
        return false;
    if (!cluster.map)
        return entry_fail(&context, context.map, "context \"%s\" names no cluster", name);
    config->origin = cluster.file;
    return entry_text(&context, "namespace", &config->namespace) &&
           entry_read_cluster(&cluster, config) &&
           (!user.map || entry_read_user(&user, &cluster, config));
}

static bool use_service_account(struct arena *arena, const char *dir, struct kubeconfig *config,
                                struct error *error)
{
    const char *host = getenv("KUBERNETES_SERVICE_HOST"), *port = getenv("KUBERNETES_SERVICE_PORT");
    if (!host || !port)
        return error_set(error, ERROR_INPUT, "$KUBERNETES_SERVICE_PORT is not set");
    const char *address = strchr(host, ':') && *host != '['
                              ? arena_printf(arena, "[%s]:%s", host, port)
                              : arena_printf(arena, "%s:%s", host, port);
    struct url url;
    if (!url_parse(arena, arena_printf(arena, "https://%s", address), "https", &url))
        return error_set(error, ERROR_INPUT,
                         "$KUBERNETES_SERVICE_HOST and its port make no address: %s", address);
    config->origin = arena_text(arena, dir);
    config->in_cluster = true;
    config->server = url.shown;
    config->authority.path = arena_printf(arena, "%s/ca.crt", dir);
    config->token.path = arena_printf(arena, "%s/token", dir);
    return true;
}

static bool load_chosen(struct arena *arena, struct kubeconfig_choice choice, bool in_pod,
                        struct kubeconfig *config, struct error *error)
{
    const char *list = getenv("KUBECONFIG"), *home = getenv("HOME");
    struct merged merged = {.arena = arena, .error = error, .name = choice.path};
    if (!text_empty(choice.path))
        return load_file(&merged, choice.path) && choose(&merged, choice.context, config);
    merged.name = list;
    if (!text_empty(list))
        return load_list(&merged, list) && choose(&merged, choice.context, config);

    /* A service account has no contexts, so asking for one means a file. */
    const char *token = arena_printf(arena, "%s/token", choice.service_account_dir);
    bool wants_account = in_pod && text_empty(choice.context);
    if (wants_account && !is_missing(token))
        return use_service_account(arena, choice.service_account_dir, config, error);
    merged.name = arena_printf(arena, "%s/.kube/config", home ? home : "");
    if (!text_empty(home) && !is_missing(merged.name))
        return load_file(&merged, merged.name) && choose(&merged, choice.context, config);
    if (wants_account)
        return error_set(error, ERROR_INPUT,
                         "%s is missing: set automountServiceAccountToken, or pass --kubeconfig",
                         token);
    return error_set(error, ERROR_INPUT,
                     "no cluster to talk to: pass --kubeconfig or --snapshot, set $KUBECONFIG, or "
                     "create ~/.kube/config");
}

bool kubeconfig_load(struct arena *arena, struct kubeconfig_choice choice,
                     struct kubeconfig *config, struct error *error)
{
    *config = (struct kubeconfig){0};
    if (text_empty(choice.service_account_dir))
        choice.service_account_dir = SERVICE_ACCOUNT_DIR;
    bool in_pod = !text_empty(getenv("KUBERNETES_SERVICE_HOST"));
    if (!load_chosen(arena, choice, in_pod, config, error))
        return false;

    struct error ignored;
    if (!config->namespace && in_pod)
        config->namespace = credentials_read_file(
            arena, arena_printf(arena, "%s/namespace", choice.service_account_dir), &ignored);
    if (!config->namespace)
        config->namespace = "default";
    return true;
}

bool kubeconfig_parse(struct arena *arena, const char *name, const char *bytes, size_t length,
                      const char *context, struct kubeconfig *config, struct error *error)
{
    *config = (struct kubeconfig){0};
    struct merged merged = {.arena = arena, .error = error, .name = name};
    struct docs docs = {0};
    if (!document_parse(arena, name, bytes, length, &docs, error) ||
        !add_file(&merged, name, docs) || !choose(&merged, context, config))
        return false;
    if (!config->namespace)
        config->namespace = "default";
    return true;
}
