#include "client.h"
#include "json_path.h"
#include "respread/kube_preflight.h"

bool kube_may(struct kube *kube, const char *verb, const char *group, const char *resource,
              bool *allowed, struct error *error)
{
    struct arena arena = {0};
    struct call call = {.verb = VERB_CREATE,
                        .api_version = "authorization.k8s.io/v1",
                        .resource = "selfsubjectaccessreviews"};
    size_t length = strcspn(resource, "/");
    json_t *question = json_pack("{ss ss s{s{ss ss ss% ss}}}", "apiVersion", call.api_version,
                                 "kind", "SelfSubjectAccessReview", "spec", "resourceAttributes",
                                 "verb", verb, "group", group, "resource", resource, length,
                                 "subresource", resource[length] ? resource + length + 1 : "");
    call.body = json_path_dump(&arena, question);
    json_t *answer = client_call_json(kube, &call, error);
    bool answered = answer != NULL;
    *allowed = json_is_true(json_path(answer, "status", "allowed"));
    json_decref(answer);
    json_decref(question);
    arena_free(&arena);
    return answered;
}
