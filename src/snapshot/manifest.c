#include "manifest.h"

#include "respread/decode.h"
#include "respread/owners.h"

#define ROLLOUT_VERSION "argoproj.io/v1alpha1"

/* The kinds whose fields would mislead makes_pods. A NULL kind is any of the group. */
static const struct {
    const char *group;
    const char *kind;
    bool makes_pods;
} known_kinds[] = {
    {"argoproj.io", "Application", true},
    {"argoproj.io", "ApplicationSet", true},
    {"argoproj.io", "CronWorkflow", true},
    {"argoproj.io", "Workflow", true},
    {"helm.cattle.io", "HelmChart", true},
    {"helm.toolkit.fluxcd.io", "HelmRelease", true},
    {"keda.sh", "ScaledJob", true},
    {"kubevirt.io", NULL, true},
    {"kustomize.toolkit.fluxcd.io", "Kustomization", true},
    {"monitoring.coreos.com", "Alertmanager", true},
    {"monitoring.coreos.com", "Prometheus", true},
    {"serving.kserve.io", "InferenceService", true},
    {"tekton.dev", "PipelineRun", true},
    {"tekton.dev", "TaskRun", true},

    {"apiextensions.k8s.io", NULL, false},
    {"argoproj.io", "AnalysisTemplate", false},
    {"argoproj.io", "ClusterAnalysisTemplate", false},
    {"argoproj.io", "ClusterWorkflowTemplate", false},
    {"argoproj.io", "WorkflowTemplate", false},
    {"constraints.gatekeeper.sh", NULL, false},
    {"kafka.strimzi.io", "KafkaTopic", false},
    {"keda.sh", NULL, false},
    {"kyverno.io", NULL, false},
    {"mutations.gatekeeper.sh", NULL, false},
    {"tekton.dev", NULL, false},
    {"templates.gatekeeper.sh", NULL, false},
};

static bool is_in_group(const struct doc *object, const char *group)
{
    const char *version = doc_get_text(object, "apiVersion");
    return text_starts(version, group) && version[strlen(group)] == '/';
}

/* The reader has bounded the depth. */
static bool describes_pods(const struct doc *value)
{
    static const char *const keys[] = {
        "containers",        "image",       "instances", "nodeSets",
        "numberOfInstances", "podTemplate", "replicas",  "workloadRef"};
    EACH (entry, value->entries) {
        const char *key = entry->key ? entry->key->text : "";
        if (texts_have((struct texts){keys, COUNT_OF(keys)}, key) ||
            (!text_ends(key, "abels") && !text_eq(key, "selector") && describes_pods(entry->value)))
            return true;
    }
    return false;
}

static bool makes_pods(const struct doc *object)
{
    for (size_t i = 0; i < COUNT_OF(known_kinds); i++)
        if (is_in_group(object, known_kinds[i].group) &&
            (!known_kinds[i].kind || text_eq(known_kinds[i].kind, doc_get_text(object, "kind"))))
            return known_kinds[i].makes_pods;
    const struct doc *spec = doc_get(object, "spec");
    return spec && describes_pods(spec);
}

static void add_skipped(const struct manifest_reader *reader, const char *kind,
                        const struct doc *doc)
{
    const struct doc *meta = doc_get(doc, "metadata");
    const char *namespace = doc_get_text(meta, "namespace"), *name = doc_get_text(meta, "name");
    struct arena *arena = reader->arena;
    VEC_PUSH(
        arena, &reader->manifests->skipped,
        (struct skipped_manifest){
            arena_text(arena, *namespace ? namespace : reader->namespace),
            arena_printf(arena, "%s/%s", kind, *name ? name : doc_get_text(meta, "generateName")),
            arena_text(arena,
                       doc_get_text(doc_get(meta, "annotations"), ANNOTATION_AUDIT_IGNORE))});
}

/* A manifest that omits its replicas leaves them to the cluster, as for an autoscaler. */
static void take_written_replicas(struct owner *owner, const struct doc *doc)
{
    if (!doc_get(doc_get(doc, "spec"), owner->meta.kind == KIND_JOB ? "parallelism" : "replicas"))
        owner->replicas = UNSET;
}

static bool is_rollout_with_template(const struct doc *doc)
{
    const struct doc *spec = doc_get(doc, "spec");
    return is_in_group(doc, "argoproj.io") && text_eq(doc_get_text(doc, "kind"), ROLLOUT_KIND) &&
           doc_get(spec, "template") && !doc_get(spec, "workloadRef");
}

/* A Rollout's spec has all that a ReplicaSet's has, under the same names. Its status differs. */
static bool add_rollout(const struct manifest_reader *reader, const struct doc *doc,
                        const struct doc **culprit, struct error *error)
{
    struct pool *pool = reader->pool;
    struct VEC(struct doc_entry) entries = {0};
    EACH (entry, doc->entries)
        if (!text_eq(entry->key->text, "status"))
            VEC_PUSH(reader->arena, &entries, *entry);
    struct doc written = *doc;
    written.entries.items = entries.items;
    written.entries.count = entries.count;
    const void *object;
    if (!decode_document(pool, KIND_REPLICA_SET, &written, reader->namespace, &object, culprit,
                         error)) {
        *culprit = *culprit == &written ? doc : *culprit;
        return error_wrap(error, ROLLOUT_KIND);
    }
    struct owner *revision = arena_copy(reader->arena, object, sizeof *revision);
    struct owner_reference *rollout = ARENA_NEW(reader->arena, struct owner_reference);
    rollout->api_version = pool_text(pool, ROLLOUT_VERSION);
    rollout->kind = pool_text(pool, ROLLOUT_KIND);
    rollout->name = revision->meta.name;
    rollout->uid = revision->meta.uid;
    rollout->controller = true;
    revision->meta.owners =
        (struct owner_references){pool_array(pool, rollout, 1, sizeof *rollout), 1};
    take_written_replicas(revision, doc);
    VEC_PUSH(reader->arena, &reader->manifests->objects,
             pool_intern(pool, revision, sizeof *revision));
    return true;
}

bool manifest_add(const struct manifest_reader *reader, enum kind kind, const struct doc *doc,
                  const struct doc **culprit, struct error *error)
{
    if (kind == KIND_COUNT && is_rollout_with_template(doc))
        return add_rollout(reader, doc, culprit, error);
    if (kind == KIND_COUNT) {
        if (makes_pods(doc))
            add_skipped(reader, doc_get_text(doc, "kind"), doc);
        return true;
    }
    const void *object;
    if (!decode_document(reader->pool, kind, doc, reader->namespace, &object, culprit, error))
        return false;
    if (kind == KIND_DAEMON_SET) {
        add_skipped(reader, kind_info(kind)->name, doc);
        return true;
    }
    if (kind_is_owner(kind)) {
        struct owner *owner = arena_copy(reader->arena, object, sizeof *owner);
        take_written_replicas(owner, doc);
        object = pool_intern(reader->pool, owner, sizeof *owner);
    }
    VEC_PUSH(reader->arena, &reader->manifests->objects, object);
    return true;
}
