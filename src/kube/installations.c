#include "respread/installations.h"

#include "client.h"
#include "json_path.h"

/* The chart and Kustomize both set the label and the command, but a user may override the label. */
static bool runs_respread(const json_t *workload)
{
    if (text_eq(json_path_text(workload, "metadata", "labels", "app.kubernetes.io/name"),
                "respread"))
        return true;
    const json_t *job = json_path(workload, "spec", "jobTemplate"), *container,
                 *containers =
                     json_path(job ? job : workload, "spec", "template", "spec", "containers");
    for (size_t i = 0; (container = json_array_get(containers, i)); i++)
        if (text_eq(json_path_string(json_array_get(json_path(container, "command"), 0)),
                    "/bin/respread"))
            return true;
    return false;
}

/* A kind that the caller may not list counts as having none. */
static bool look_into(struct kube *kube, const char *namespace, bool *found, struct error *error)
{
    const struct call calls[] = {{VERB_LIST, "apps/v1", "deployments", .namespace = namespace},
                                 {VERB_LIST, "batch/v1", "cronjobs", .namespace = namespace}};
    *found = false;
    for (size_t i = 0; !*found && i < COUNT_OF(calls); i++) {
        json_t *list = client_call_json(kube, &calls[i], error), *item;
        if (!list && error->status != 403 && error->status != 404)
            return false;
        for (size_t at = 0; (item = json_array_get(json_object_get(list, "items"), at)); at++)
            *found |= runs_respread(item);
        json_decref(list);
    }
    return true;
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
        if (!text_eq(labels_get(namespace->annotations, ANNOTATION_PAUSED), "true") ||
            map_get_text(&known->asked, namespace->name))
            continue;
        bool found;
        if (!look_into(kube, namespace->name, &found, error))
            return false;
        *map_slot_text(&known->asked, namespace->name) = known;
        if (found)
            add(known, namespace->name);
    }
    return true;
}
