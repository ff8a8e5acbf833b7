#include "raw_object.h"

#include "json_path.h"
#include "url.h"

struct object_name raw_object_name(const struct meta *meta)
{
    return (struct object_name){meta->kind, meta->namespace, meta->name, meta->uid};
}

static struct call call_for(enum verb verb, struct object_name name)
{
    return (struct call){.verb = verb,
                         .api_version = kind_info(name.kind)->api_version,
                         .resource = kind_info(name.kind)->resource,
                         .namespace = name.namespace};
}

/* A list of one name, since respread may list every kind that it reads, but get only a few. */
bool raw_object_read(struct kube *kube, struct object_name name, json_t **object,
                     struct error *error)
{
    struct arena arena = {0};
    struct call call = call_for(VERB_LIST, name);
    call.query =
        arena_printf(&arena, "fieldSelector=metadata.name%%3D%s", url_escape(&arena, name.name));
    json_t *list = client_call_json(kube, &call, error), *item;
    bool listed = list != NULL;
    *object = NULL;
    for (size_t i = 0; (item = json_array_get(json_object_get(list, "items"), i)); i++)
        if (!*object && text_eq(json_path_text(item, "metadata", "name"), name.name) &&
            (!name.uid || text_eq(json_path_text(item, "metadata", "uid"), name.uid)))
            *object = json_incref(item);
    json_decref(list);
    arena_free(&arena);
    return listed;
}

static enum patch_answer judge_failure(struct kube *kube, const struct call *call,
                                       const struct http_exchange *exchange, struct error *error)
{
    enum prospect prospect = client_diagnose(kube, call, exchange, error);
    struct api_status status = client_status(exchange);
    /* A webhook picks its own code, and one that is down stops the request short of storage. */
    if (strstr(status.message, "admission webhook") ||
        strstr(status.message, "failed calling webhook"))
        return PATCH_REFUSED;
    if (status.code == 404 || status.code == 409)
        return PATCH_PUT_OFF;
    if (prospect == PROSPECT_FAULT && exchange->sent)
        return PATCH_IN_DOUBT;
    return prospect == PROSPECT_REFUSED ? PATCH_REFUSED : PATCH_PUT_OFF;
}

enum patch_answer raw_object_patch(struct kube *kube, struct object_name name, const json_t *patch,
                                   bool dry_run, struct error *error)
{
    if (!kube_await_turn(kube, error))
        return PATCH_REFUSED;
    struct arena arena = {0};
    struct call call = call_for(VERB_PATCH, name);
    call.at_most_once = true;
    call.name = name.name;
    call.query = dry_run ? "dryRun=All" : NULL;
    call.body = json_path_dump(&arena, patch);
    struct http_exchange *exchange = client_start(kube, kube->http, &call, error);
    enum patch_answer answer = PATCH_REFUSED;
    if (exchange) {
        http_await(kube->http, exchange, kube->options.cancel);
        answer = exchange->status / 100 == 2 ? PATCH_APPLIED
                                             : judge_failure(kube, &call, exchange, error);
    }
    http_end(exchange);
    arena_free(&arena);
    return answer;
}
