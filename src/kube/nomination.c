#include "respread/kube_nomination.h"

#include "client.h"
#include "json_path.h"
#include "respread/log.h"

/* Pods wait meanwhile, so a request that hangs must soon make way for the next. */
#define REQUEST_MS (3 * SECOND_MS)
/* As a strategic merge patch, this names the one gate, so the pod need not be read first. */
#define WITHOUT_GATE                                                                               \
    "{\"spec\":{\"schedulingGates\":[{\"name\":\"" GATE_NOMINATION "\",\"$patch\":\"delete\"}]}}"

static struct call call_for(enum verb verb, const char *resource, const char *namespace,
                            const char *name)
{
    return (struct call){.verb = verb,
                         .api_version = "v1",
                         .resource = resource,
                         .namespace = namespace,
                         .name = name,
                         .most_tries = 1,
                         .timeout_ms = REQUEST_MS};
}

/* Takes over `patch`. */
static bool send_patch(struct kube *kube, struct call call, json_t *patch, struct error *error)
{
    struct arena arena = {0};
    call.body = json_path_dump(&arena, patch);
    struct http_exchange *exchange = client_call(kube, &call, error);
    bool done = exchange && http_succeeded(exchange);
    http_end(exchange);
    json_decref(patch);
    arena_free(&arena);
    return done;
}

static json_t *get_map(struct kube *kube, struct nominations map, struct error *error)
{
    const struct call call = call_for(VERB_GET, "configmaps", map.namespace, map.name);
    return client_call_json(kube, &call, error);
}

bool kube_read_nominations(struct kube *kube, struct nominations map, struct arena *arena,
                           struct labels *entries, struct error *error)
{
    json_t *object = get_map(kube, map, error), *deadline;
    if (!object)
        return false;
    struct VEC(struct label) found = {0};
    const char *owner;
    json_object_foreach(json_object_get(object, "data"), owner, deadline) VEC_PUSH(
        arena, &found,
        (struct label){arena_text(arena, owner), arena_text(arena, json_path_string(deadline))});
    *entries = (struct labels){found.items, found.count};
    json_decref(object);
    return true;
}

bool kube_write_nominations(struct kube *kube, struct nominations map, struct texts renewed,
                            struct texts removed, struct error *error)
{
    /* Any answer tells the server's time. */
    if (!kube->server_ahead_ms)
        json_decref(get_map(kube, map, error));
    const struct clock_text deadline = clock_time(client_server_ms(kube) + NOMINATION_LASTS_MS);
    json_t *data = json_object();
    EACH (owner, removed)
        json_object_set_new(data, *owner, json_null());
    EACH (owner, renewed)
        json_object_set_new(data, *owner, json_string(deadline.text));
    return send_patch(kube, call_for(VERB_PATCH, "configmaps", map.namespace, map.name),
                      json_pack("{so}", "data", data), error);
}

/* The UID keeps the patch from a later pod of the same name. */
static bool patch_pod(struct kube *kube, const struct meta *pod, const char *subresource,
                      json_t *patch, struct error *error)
{
    struct call call = call_for(VERB_STRATEGIC_PATCH, "pods", pod->namespace, pod->name);
    call.subresource = subresource;
    json_object_set_new(patch, "metadata", json_pack("{ss}", "uid", pod->uid));
    return send_patch(kube, call, patch, error) || error->status == 404;
}

bool kube_nominate_pod(struct kube *kube, const struct meta *pod, const char *node,
                       struct error *error)
{
    return patch_pod(kube, pod, "status", json_pack("{s{ss}}", "status", "nominatedNodeName", node),
                     error);
}

bool kube_lift_gate(struct kube *kube, const struct meta *pod, struct error *error)
{
    return patch_pod(kube, pod, NULL, json_loads(WITHOUT_GATE, 0, NULL), error);
}

void kube_warn_of_gate(const struct meta *pod, const struct error *why)
{
    log_warning("pod %s/%s keeps the scheduling gate " GATE_NOMINATION
                ": %s; to lift it: kubectl -n %s patch pod %s -p '" WITHOUT_GATE "'",
                pod->namespace, pod->name, why->text, pod->namespace, pod->name);
}
