#include "client.h"
#include "json_path.h"

static struct call call_for(enum verb verb, const struct config_map *map)
{
    return (struct call){.verb = verb,
                         .api_version = "v1",
                         .resource = "configmaps",
                         .namespace = map->namespace,
                         .name = map->name};
}

bool kube_read_config_map(struct kube *kube, struct arena *arena, struct config_map *map,
                          struct error *error)
{
    struct call call = call_for(VERB_GET, map);
    call.most_tries = 8; /* about 20 seconds: without it, every back-off is forgotten */
    json_t *object = client_call_json(kube, &call, error);
    if (!object && error->status != 404)
        return false;
    const char *value = json_string_value(json_path(object, "data", map->key));
    map->value = value ? arena_text(arena, value) : NULL;
    map->stored = object ? json_path_dump(arena, object) : NULL;
    json_decref(object);
    return true;
}

bool kube_write_config_map(struct kube *kube, struct arena *arena, struct config_map *map,
                           struct error *error)
{
    struct call call = call_for(map->stored ? VERB_UPDATE : VERB_CREATE, map);
    /* The stored object carries its resourceVersion, which makes the update conditional. */
    json_t *object = map->stored ? json_loads(map->stored, 0, NULL)
                                 : json_pack("{ss ss s{ss s{ss}}}", "apiVersion", "v1", "kind",
                                             "ConfigMap", "metadata", "name", map->name, "labels",
                                             "app.kubernetes.io/name", "respread");
    json_t *written = NULL;
    if (json_object_set_new(json_path_ensure(object, "data"), map->key, json_string(map->value))) {
        error_format(error, ERROR_INPUT, "the name or the value is not UTF-8 text");
        (void)client_blame(&call, error);
    } else {
        call.body = json_path_dump(arena, object);
        written = client_call_json(kube, &call, error);
    }
    json_decref(object);
    if (!written)
        return false;
    map->stored = json_path_dump(arena, written);
    json_decref(written);
    return true;
}
