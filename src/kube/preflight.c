/* Builds a replacement as its controller would, and shows it to admission. */
#include "json_path.h"
#include "raw_object.h"
#include "respread/kube_preflight.h"

static void copy_member(json_t *to, const json_t *from, const char *key)
{
    json_t *value = json_object_get(from, key);
    if (value)
        json_object_set_new(to, key, json_deep_copy(value));
}

static json_t *from_template(const json_t *owner, const struct owner_reference *reference)
{
    const json_t *template = json_path(owner, "spec", "template");
    /* Setting blockOwnerDeletion takes a right to the owner's finalizers. A name of its own would
     * be that of a StatefulSet's old pod, which still exists. */
    json_t *metadata =
        json_pack("{ss+ s[{ss ss ss ss sb}]}", "generateName", reference->name, "-",
                  "ownerReferences", "apiVersion", reference->api_version, "kind", reference->kind,
                  "name", reference->name, "uid", reference->uid, "controller", true);
    copy_member(metadata, json_object_get(template, "metadata"), "labels");
    copy_member(metadata, json_object_get(template, "metadata"), "annotations");
    copy_member(metadata, json_object_get(template, "metadata"), "finalizers");
    json_t *pod = json_pack("{ss ss so}", "apiVersion", "v1", "kind", "Pod", "metadata", metadata);
    copy_member(pod, template, "spec");
    return pod;
}

static void set_label(json_t *pod, const char *key, const char *value)
{
    if (!text_empty(value))
        json_object_set_new(json_path_ensure(json_path_ensure(pod, "metadata"), "labels"), key,
                            json_string(value));
}

/* Labels that controllers add to the template's, and that a replacement has as the old pod did. */
static void add_identity(json_t *pod, const struct pod *old)
{
    static const char *const keys[] = {
        "statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index",
        "batch.kubernetes.io/job-completion-index", "controller-revision-hash"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        set_label(pod, keys[i], labels_get(old->meta.labels, keys[i]));
}

static bool has_volume(const json_t *volumes, const char *name)
{
    const json_t *volume;
    for (size_t i = 0; (volume = json_array_get(volumes, i)); i++)
        if (text_eq(json_path_text(volume, "name"), name))
            return true;
    return false;
}

/* A claim template takes the place of a volume of its name. */
static void add_membership(json_t *pod, const json_t *set, const struct pod *old)
{
    json_t *spec = json_path_ensure(pod, "spec"), *volumes = json_array(), *each;
    for (size_t i = 0; (each = json_array_get(json_path(set, "spec", "volumeClaimTemplates"), i));
         i++) {
        const char *name = json_path_text(each, "metadata", "name");
        json_array_append_new(volumes,
                              json_pack("{ss s{ss++}}", "name", name, "persistentVolumeClaim",
                                        "claimName", name, "-", old->meta.name));
    }
    for (size_t i = 0; (each = json_array_get(json_object_get(spec, "volumes"), i)); i++)
        if (!has_volume(volumes, json_path_text(each, "name")))
            json_array_append(volumes, each);
    json_object_set_new(spec, "volumes", volumes);
    json_object_set_new(spec, "hostname", json_string(old->meta.name));
    json_object_set_new(spec, "subdomain", json_string(json_path_text(set, "spec", "serviceName")));
    set_label(pod, "controller-revision-hash", json_path_text(set, "status", "updateRevision"));
}

static bool read_existing(struct kube *kube, struct object_name name, json_t **object,
                          struct error *error)
{
    return raw_object_read(kube, name, object, error) &&
           (*object || error_set(error, ERROR_SERVER, "%s %s/%s is gone",
                                 kind_info(name.kind)->name, name.namespace, name.name));
}

/* A DaemonSet ties each pod to its node, and lets it tolerate the node's conditions. */
static bool add_node_ties(struct kube *kube, json_t *pod, const struct pod *old,
                          struct error *error)
{
    json_t *whole;
    if (!read_existing(kube, raw_object_name(&old->meta), &whole, error))
        return false;
    copy_member(json_path_ensure(pod, "spec"), json_object_get(whole, "spec"), "affinity");
    copy_member(json_path_ensure(pod, "spec"), json_object_get(whole, "spec"), "tolerations");
    json_decref(whole);
    return true;
}

static bool makes_pods(enum kind kind)
{
    return kind == KIND_REPLICA_SET || kind == KIND_REPLICATION_CONTROLLER ||
           kind == KIND_STATEFUL_SET || kind == KIND_DAEMON_SET || kind == KIND_JOB;
}

/* The replacement as JSON text, or NULL. */
static const char *build(struct kube *kube, const struct pod *old, struct arena *arena,
                         struct error *error)
{
    const struct owner_reference *reference = meta_controller(&old->meta);
    enum kind kind = reference ? kind_find(reference->api_version, reference->kind) : KIND_COUNT;
    if (!reference || !makes_pods(kind)) {
        error_format(error, ERROR_INPUT, "pod %s/%s has no controller whose template is known",
                     old->meta.namespace, old->meta.name);
        return NULL;
    }
    json_t *owner;
    struct object_name name = {kind, old->meta.namespace, reference->name, reference->uid};
    if (!read_existing(kube, name, &owner, error))
        return NULL;
    json_t *pod = from_template(owner, reference);
    add_identity(pod, old);
    if (kind == KIND_STATEFUL_SET)
        add_membership(pod, owner, old);
    bool built = kind != KIND_DAEMON_SET || add_node_ties(kube, pod, old, error);
    const char *text = built ? json_path_dump(arena, pod) : NULL;
    json_decref(pod);
    json_decref(owner);
    return text;
}

/* The first whose words a Status has decides, since admission has no codes of its own. */
static const struct {
    const char *words;
    enum admission_answer answer;
} verdicts[] = {
    {"does not support dry run", ADMISSION_UNKNOWN},
    {"admission webhook", ADMISSION_REFUSED},
    /* The controller's own request would meet the same broken webhook. */
    {"failed calling webhook", ADMISSION_REFUSED},
    {"is forbidden: exceeded quota: ", ADMISSION_OVER_QUOTA},
    {"status unknown for quota", ADMISSION_UNKNOWN},
    {"cannot impersonate", ADMISSION_NO_RIGHT},
};

static enum admission_answer classify(const struct call *call, const struct http_exchange *exchange)
{
    struct api_status status = client_status(exchange);
    for (size_t i = 0; i < COUNT_OF(verdicts); i++)
        if (strstr(status.message, verdicts[i].words))
            return verdicts[i].answer;
    if (exchange->status == 403 && client_lacks_rule(call, &status))
        return ADMISSION_NO_RIGHT;
    bool about_the_pod = status.code == 400 || status.code == 403 || status.code == 404 ||
                         status.code == 413 || status.code == 422;
    return about_the_pod ? ADMISSION_REFUSED : ADMISSION_UNKNOWN;
}

static void ask(struct kube *kube, struct pool *pool, const char *namespace, const char *body,
                struct admission *admission)
{
    const struct call call = {.verb = VERB_CREATE,
                              .api_version = "v1",
                              .resource = "pods",
                              .namespace = namespace,
                              .query = "dryRun=All",
                              .body = body,
                              .protobuf = true};
    struct http_exchange *exchange = client_call(kube, &call, &admission->error);
    const void *pod;
    if (!exchange)
        return;
    if (!http_succeeded(exchange))
        admission->answer = classify(&call, exchange);
    else if (decode_object(pool, KIND_POD, exchange->protobuf ? ENCODING_PROTOBUF : ENCODING_JSON,
                           buffer_text(&exchange->body), exchange->body.length, &pod,
                           &admission->error))
        *admission = (struct admission){ADMISSION_ADMITTED, .pod = pod};
    else
        (void)client_blame(&call, &admission->error);
    http_end(exchange);
}

void kube_try_replacement(struct kube *kube, struct pool *pool, const struct pod *old,
                          struct admission *admission)
{
    struct arena arena = {0};
    *admission = (struct admission){.answer = ADMISSION_UNKNOWN};
    const char *body = build(kube, old, &arena, &admission->error);
    if (body)
        ask(kube, pool, old->meta.namespace, body, admission);
    else if (admission->error.status == 403)
        admission->answer = ADMISSION_NO_RIGHT;
    arena_free(&arena);
}

/* It meets the restricted Pod Security Standard, and states what a quota may require. */
void kube_try_stand_in(struct kube *kube, struct pool *pool, const char *namespace,
                       const char *owner_uid, struct admission *admission)
{
    static const char spec[] =
        "{\"securityContext\": {\"runAsNonRoot\": true,"
        "                       \"seccompProfile\": {\"type\": \"RuntimeDefault\"}},"
        " \"containers\": [{\"name\": \"pause\", \"image\": \"registry.k8s.io/pause:3.10\","
        "   \"resources\": {\"limits\": {\"cpu\": \"10m\", \"memory\": \"16Mi\"}},"
        "   \"securityContext\": {\"allowPrivilegeEscalation\": false,"
        "                         \"capabilities\": {\"drop\": [\"ALL\"]}}}]}";
    struct arena arena = {0};
    json_t *pod =
        json_pack("{ss ss s{ss s[{ss ss ss ss sb}]} so}", "apiVersion", "v1", "kind", "Pod",
                  "metadata", "generateName", "respread-preflight-", "ownerReferences",
                  "apiVersion", "apps/v1", "kind", "ReplicaSet", "name", "respread-preflight",
                  "uid", owner_uid, "controller", true, "spec", json_loads(spec, 0, NULL));
    *admission = (struct admission){.answer = ADMISSION_UNKNOWN};
    ask(kube, pool, namespace, json_path_dump(&arena, pod), admission);
    json_decref(pod);
    arena_free(&arena);
}
