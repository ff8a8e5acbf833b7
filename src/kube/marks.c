#include "respread/kube_marks.h"

#include "json_path.h"
#include "raw_object.h"
#include "wait.h"

#define TEMPLATE_HASH "pod-template-hash"
#define STEERING_EFFECT "PreferNoSchedule"
#define LOWEST_COST "-2147483648"
/* Argo CD may take a pod without an owner for its own, and prune it. */
#define SYNC_OPTIONS "argocd.argoproj.io/sync-options"
#define NO_PRUNING "Prune=false"

#define MOST_TRIES 5

/* What a mark is about, and what the change to one object may need. */
struct mark {
    struct object_name name;
    /* Fills `patch` from the object as it is now, or leaves it empty if that is as wanted. */
    enum mark_result (*draft)(const struct mark *mark, const json_t *object, json_t *patch,
                              struct error *error);
    bool outlasts_deletion; /* it still matters on an object that is terminating */
    const struct pod *pod;
    const char *installation;
    int64_t now_ms;
};

static enum mark_result decline(enum mark_result result, const struct mark *mark, const char *why,
                                const char *whom, struct error *error)
{
    const struct object_name *name = &mark->name;
    error_format(error, ERROR_SERVER, "%s %s%s%s %s%s", kind_info(name->kind)->name,
                 name->namespace ? name->namespace : "", name->namespace ? "/" : "", name->name,
                 why, whom);
    return result;
}

/* Reads the object, and drafts a patch that holds only for that version of it. */
static enum mark_result prepare(struct kube *kube, const struct mark *mark, json_t *patch,
                                struct error *error)
{
    json_t *object;
    if (!raw_object_read(kube, mark->name, &object, error))
        return MARK_REFUSED;
    enum mark_result result;
    if (!object)
        result = decline(MARK_GONE, mark, "is gone", "", error);
    else if (*json_path_text(object, "metadata", "deletionTimestamp") && !mark->outlasts_deletion)
        result = decline(MARK_GONE, mark, "is terminating", "", error);
    else if (!*json_path_text(object, "metadata", "resourceVersion"))
        result = decline(MARK_REFUSED, mark, "came without a resourceVersion", "", error);
    else
        result = mark->draft(mark, object, patch, error);
    if (json_object_size(patch))
        json_object_set(json_path_ensure(patch, "metadata"), "resourceVersion",
                        json_path(object, "metadata", "resourceVersion"));
    json_decref(object);
    return result;
}

/* After a lost answer the next read shows whether the patch was applied. If not, sending another
 * is harmless, since only one patch can apply to a version. */
static enum mark_result apply(struct kube *kube, const struct mark *mark, struct error *error)
{
    bool in_doubt = false;
    for (int tries = 1;; tries++) {
        json_t *patch = json_object();
        enum mark_result result = prepare(kube, mark, patch, error);
        enum patch_answer answer = result == MARK_REFUSED ? PATCH_REFUSED : PATCH_APPLIED;
        if (result == MARK_DONE && json_object_size(patch))
            answer = raw_object_patch(kube, mark->name, patch, error);
        json_decref(patch);
        if (answer == PATCH_APPLIED)
            return result;
        in_doubt |= answer == PATCH_IN_DOUBT;
        int64_t again_ms = clock_steady_ms() + (tries > 1 ? wait_backoff_ms(tries - 1) : 0);
        if (answer == PATCH_REFUSED || tries == MOST_TRIES ||
            !wait_until(again_ms, kube->options.cancel, error))
            return in_doubt ? MARK_UNKNOWN : MARK_REFUSED;
    }
}

/* `map` is labels or annotations. NULL stands for a key that is absent. */
static const char *get_entry(const json_t *object, const char *map, const char *key)
{
    return json_string_value(json_path(object, "metadata", map, key));
}

static void set_entry(json_t *patch, const char *map, const char *key, const char *value)
{
    json_object_set_new(json_path_ensure(json_path_ensure(patch, "metadata"), map), key,
                        value ? json_string(value) : json_null());
}

static bool has_owner(const json_t *object, const struct owner_reference *owner)
{
    const json_t *each;
    for (size_t i = 0; (each = json_array_get(json_path(object, "metadata", "ownerReferences"), i));
         i++)
        if (owner && text_eq(json_path_text(each, "uid"), owner->uid))
            return true;
    return false;
}

/* The option goes in front even if the pod has it already, so that taking it off the front again
 * restores the annotation exactly, with no copy to keep. */
static void forbid_pruning(const json_t *pod, json_t *patch)
{
    const char *options = get_entry(pod, "annotations", SYNC_OPTIONS);
    struct buffer text = {0};
    buffer_printf(&text, NO_PRUNING "%s%s", options ? "," : "", options ? options : "");
    set_entry(patch, "annotations", SYNC_OPTIONS, buffer_text(&text));
    buffer_free(&text);
}

static void restore_pruning(const json_t *pod, json_t *patch)
{
    const char *options = json_path_text(pod, "metadata", "annotations", SYNC_OPTIONS);
    if (text_eq(options, NO_PRUNING))
        set_entry(patch, "annotations", SYNC_OPTIONS, NULL);
    else if (text_starts(options, NO_PRUNING ","))
        set_entry(patch, "annotations", SYNC_OPTIONS, options + strlen(NO_PRUNING ","));
}

static enum mark_result draft_release(const struct mark *mark, const json_t *pod, json_t *patch,
                                      struct error *error)
{
    const char *hash = get_entry(pod, "labels", TEMPLATE_HASH);
    const char *by = get_entry(pod, "annotations", ANNOTATION_RELEASED_BY);
    if (get_entry(pod, "labels", LABEL_RELEASED))
        return !hash && text_eq(by, mark->installation)
                   ? MARK_DONE
                   : decline(MARK_REFUSED, mark, "was already released by ",
                             text_empty(by) ? "someone else" : by, error);
    if (text_empty(hash) || !text_eq(hash, labels_get(mark->pod->meta.labels, TEMPLATE_HASH)) ||
        !has_owner(pod, meta_controller(&mark->pod->meta)))
        return decline(MARK_REFUSED, mark, "does not belong to the ReplicaSet of a Deployment", "",
                       error);
    set_entry(patch, "labels", TEMPLATE_HASH, NULL);
    set_entry(patch, "labels", LABEL_RELEASED, hash);
    set_entry(patch, "annotations", ANNOTATION_RELEASED_AT, clock_time(mark->now_ms).text);
    set_entry(patch, "annotations", ANNOTATION_RELEASED_BY, mark->installation);
    forbid_pruning(pod, patch);
    return MARK_DONE;
}

enum mark_result kube_release_pod(struct kube *kube, const struct pod *pod,
                                  const char *installation, int64_t now_ms, struct error *error)
{
    const struct mark mark = {raw_object_name(&pod->meta), draft_release, .pod = pod,
                              .installation = installation, .now_ms = now_ms};
    return apply(kube, &mark, error);
}

static bool is_anothers(const char *owner, const char *installation)
{
    return !text_empty(owner) && installation && !text_eq(owner, installation);
}

static enum mark_result draft_restore(const struct mark *mark, const json_t *pod, json_t *patch,
                                      struct error *error)
{
    const char *hash = get_entry(pod, "labels", LABEL_RELEASED);
    const char *by = get_entry(pod, "annotations", ANNOTATION_RELEASED_BY);
    if (!hash)
        return MARK_DONE;
    if (is_anothers(by, mark->installation))
        return decline(MARK_REFUSED, mark, "has since been released by ", by, error);
    set_entry(patch, "labels", TEMPLATE_HASH, hash);
    set_entry(patch, "labels", LABEL_RELEASED, NULL);
    set_entry(patch, "annotations", ANNOTATION_RELEASED_AT, NULL);
    set_entry(patch, "annotations", ANNOTATION_RELEASED_BY, NULL);
    restore_pruning(pod, patch);
    return MARK_DONE;
}

enum mark_result kube_restore_pod(struct kube *kube, const struct pod *released,
                                  struct error *error)
{
    const struct mark mark = {raw_object_name(&released->meta), draft_restore,
                              .installation =
                                  labels_get(released->meta.annotations, ANNOTATION_RELEASED_BY)};
    return apply(kube, &mark, error);
}

static enum mark_result draft_lowest_cost(const struct mark *mark, const json_t *pod, json_t *patch,
                                          struct error *error)
{
    (void)mark;
    (void)error;
    if (!text_eq(get_entry(pod, "annotations", ANNOTATION_DELETION_COST), LOWEST_COST))
        set_entry(patch, "annotations", ANNOTATION_DELETION_COST, LOWEST_COST);
    return MARK_DONE;
}

enum mark_result kube_lower_deletion_cost(struct kube *kube, const struct pod *pod,
                                          struct error *error)
{
    const struct mark mark = {.name = raw_object_name(&pod->meta), .draft = draft_lowest_cost};
    return apply(kube, &mark, error);
}

/* A node has at most one taint of a key and an effect. */
static bool is_steering(const json_t *taint)
{
    return text_eq(json_path_text(taint, "key"), TAINT_STEERING) &&
           text_eq(json_path_text(taint, "effect"), STEERING_EFFECT);
}

/* The installation that the node's steering taint names: "" for none, NULL without the taint. */
static const char *steered_by(const json_t *node)
{
    const json_t *taint;
    for (size_t i = 0; (taint = json_array_get(json_path(node, "spec", "taints"), i)); i++)
        if (is_steering(taint))
            return json_path_text(taint, "value");
    return NULL;
}

/* A patch replaces the whole list, so it starts from all the other taints. Gives that list. */
static json_t *keep_other_taints(const json_t *node, json_t *patch)
{
    json_t *taints = json_array(), *taint;
    for (size_t i = 0; (taint = json_array_get(json_path(node, "spec", "taints"), i)); i++)
        if (!is_steering(taint))
            json_array_append(taints, taint);
    json_object_set_new(json_path_ensure(patch, "spec"), "taints", taints);
    return taints;
}

static enum mark_result draft_steering(const struct mark *mark, const json_t *node, json_t *patch,
                                       struct error *error)
{
    const char *by = steered_by(node);
    if (is_anothers(by, mark->installation))
        return decline(MARK_REFUSED, mark, "is being steered from by ", by, error);
    if (!by || !text_eq(by, mark->installation))
        json_array_append_new(keep_other_taints(node, patch),
                              json_pack("{ss ss ss}", "key", TAINT_STEERING, "value",
                                        mark->installation, "effect", STEERING_EFFECT));
    return MARK_DONE;
}

enum mark_result kube_add_steering(struct kube *kube, const char *node, const char *installation,
                                   struct error *error)
{
    const struct mark mark = {
        {KIND_NODE, .name = node}, draft_steering, .installation = installation};
    return apply(kube, &mark, error);
}

static enum mark_result draft_no_steering(const struct mark *mark, const json_t *node,
                                          json_t *patch, struct error *error)
{
    (void)error;
    const char *by = steered_by(node);
    if (by && !is_anothers(by, mark->installation))
        (void)keep_other_taints(node, patch);
    return MARK_DONE;
}

enum mark_result kube_remove_steering(struct kube *kube, const char *node, const char *installation,
                                      struct error *error)
{
    const struct mark mark = {{KIND_NODE, .name = node},
                              draft_no_steering,
                              .outlasts_deletion = true,
                              .installation = installation};
    return apply(kube, &mark, error);
}
