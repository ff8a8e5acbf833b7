#include "respread/installations.h"

#include "client.h"
#include "json_path.h"
#include "respread/log.h"
#include "url.h"

#define PAGE_SIZE 250

/* NULL unless the workload is respread's. The chart and Kustomize both set the label and the
 * command, but a user may override the label. */
static const json_t *find_container(const json_t *workload)
{
    const json_t *job = json_path(workload, "spec", "jobTemplate"), *container,
                 *containers =
                     json_path(job ? job : workload, "spec", "template", "spec", "containers");
    for (size_t i = 0; (container = json_array_get(containers, i)); i++)
        if (text_eq(json_path_string(json_array_get(json_path(container, "command"), 0)),
                    "/bin/respread"))
            return container;
    bool labelled = text_eq(
        json_path_text(workload, "metadata", "labels", "app.kubernetes.io/name"), "respread");
    return labelled ? json_array_get(containers, 0) : NULL;
}

/* A value that the kubelet would fill in from a variable counts as not given. */
static const char *flag_value(const json_t *container, const char *flag, const char *fallback)
{
    const json_t *args = json_path(container, "args");
    const char *value = fallback;
    for (size_t i = 0; i < json_array_size(args); i++) {
        const char *arg = json_path_string(json_array_get(args, i));
        if (text_eq(arg, flag))
            value = json_path_string(json_array_get(args, i + 1));
        else if (text_starts(arg, flag) && arg[strlen(flag)] == '=')
            value = arg + strlen(flag) + 1;
    }
    return strstr(value, "$(") ? fallback : value;
}

static void look_at(const char *kind, const json_t *workload, struct arena *arena,
                    struct installation_list *found)
{
    const json_t *container = find_container(workload),
                 *replicas = json_path(workload, "spec", "replicas");
    if (!container)
        return;
    const char *namespace = json_path_text(workload, "metadata", "namespace");
    VEC_PUSH(arena, found,
             (struct installation){
                 arena_printf(arena, "%s %s/%s", kind, namespace,
                              json_path_text(workload, "metadata", "name")),
                 arena_text(arena, flag_value(container, "--own-namespace", namespace)),
                 arena_text(arena, flag_value(container, "--state-configmap", DEFAULT_STATE_NAME)),
                 .suspended = json_is_true(json_path(workload, "spec", "suspend")) ||
                              (replicas && !json_integer_value(replicas))});
}

/* `denied` is set to the kind if the caller may not list it. */
static bool list_kind(struct kube *kube, const char *kind, struct call call, struct arena *arena,
                      struct installation_list *found, const char **denied, struct error *error)
{
    const char *token = "";
    do {
        call.query =
            arena_printf(arena, "limit=%d%s%s", PAGE_SIZE, *token ? "&continue=" : "", token);
        json_t *list = client_call_json(kube, &call, error), *item;
        *denied = !list && error->status == 403 ? kind : *denied;
        if (!list)
            return error->status == 403 || error->status == 404;
        for (size_t i = 0; (item = json_array_get(json_object_get(list, "items"), i)); i++)
            look_at(kind, item, arena, found);
        token = url_escape(arena, json_path_text(list, "metadata", "continue"));
        json_decref(list);
    } while (*token);
    return true;
}

static bool list_kinds(struct kube *kube, const char *namespace, struct arena *arena,
                       struct installation_list *found, const char **denied, struct error *error)
{
    const struct call deployments = {VERB_LIST, "apps/v1", "deployments", .namespace = namespace},
                      cron_jobs = {VERB_LIST, "batch/v1", "cronjobs", .namespace = namespace};
    return list_kind(kube, "Deployment", deployments, arena, found, denied, error) &&
           list_kind(kube, "CronJob", cron_jobs, arena, found, denied, error);
}

bool installations_list(struct kube *kube, const char *namespace, struct arena *arena,
                        struct installation_list *found, struct error *error)
{
    const char *denied = NULL;
    return list_kinds(kube, namespace, arena, found, &denied, error);
}

static void add(struct installations *known, const char *namespace)
{
    struct arena *arena = known->asked.arena;
    struct VEC(const char *) all = {0};
    EACH (other, known->namespaces)
        VEC_PUSH(arena, &all, *other);
    VEC_PUSH(arena, &all, arena_text(arena, namespace));
    known->namespaces = (struct texts){all.items, all.count};
}

bool installations_find_paused(struct installations *known, struct kube *kube,
                               const struct store *store, struct error *error)
{
    if (kube_config(kube)->in_cluster)
        return true;
    struct objects namespaces = store_list(store, KIND_NAMESPACE);
    EACH (object, namespaces) {
        const struct meta *namespace = *object;
        if (!namespace_is_paused(namespace) || map_get_text(&known->asked, namespace->name))
            continue;
        struct installation_list found = {0};
        const char *denied = NULL;
        if (!list_kinds(kube, namespace->name, known->asked.arena, &found, &denied, error))
            return false;
        *map_slot_text(&known->asked, namespace->name) = known;
        if (found.count)
            add(known, namespace->name);
        else if (denied)
            log_warning("namespace %s is paused, and without the right to list %ss there respread "
                        "cannot tell whether it is an installation's; other namespaces go on",
                        namespace->name, denied);
    }
    return true;
}
