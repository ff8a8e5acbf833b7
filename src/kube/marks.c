#include "respread/kube_marks.h"

#include "json_path.h"
#include "raw_object.h"
#include "wait.h"

#define TEMPLATE_HASH "pod-template-hash"
#define STEERING_EFFECT "PreferNoSchedule"
#define RELEASED_UNTIL "respread/released-until"
/* Counted from the release, for a pod that names no deadline. */
#define RELEASE_LASTS_MS HOUR_MS

#define MOST_TRIES 5

/* What a mark is about, and what the change to one object may need. */
struct mark {
    struct object_name name;
    /* Fills `patch` from the object as it is now, or leaves it empty if that is as wanted. */
    enum mark_result (*draft)(const struct mark *mark, const json_t *object, json_t *patch,
                              struct error *error);
    bool outlasts_deletion; /* it still matters on an object that is terminating */
    const struct pod *pod;
    const struct meta *owner; /* that the pod is to get, or NULL */
    const char *installation;
    const char *cost;
    int64_t now_ms;
    int64_t until_ms; /* or 0 */
    bool dry_run;
};

/* One of the comma-separated options in an annotation. */
struct argo_option {
    const char *annotation;
    const char *option;
};

/* Argo CD may take a pod without an owner for its own. It would prune it, or else call the
 * application OutOfSync. */
static const struct argo_option no_pruning = {"argocd.argoproj.io/sync-options", "Prune=false"},
                                extraneous = {"argocd.argoproj.io/compare-options",
                                              "IgnoreExtraneous"};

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
            answer = raw_object_patch(kube, mark->name, patch, mark->dry_run, error);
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

static bool is_controller(const json_t *reference)
{
    return json_is_true(json_object_get(reference, "controller"));
}

static bool is_owned_by_deployment(const json_t *pod)
{
    const json_t *each;
    for (size_t i = 0; (each = json_array_get(json_path(pod, "metadata", "ownerReferences"), i));
         i++)
        if (is_controller(each) && text_eq(json_path_text(each, "kind"), "Deployment"))
            return true;
    return false;
}

/* A patch replaces the whole list. With a NULL `owner` the pod is left without a controller. */
static void set_controller(const json_t *pod, const struct meta *owner, json_t *patch)
{
    json_t *owners = json_array(), *each;
    for (size_t i = 0; (each = json_array_get(json_path(pod, "metadata", "ownerReferences"), i));
         i++)
        if (!is_controller(each))
            json_array_append(owners, each);
    if (owner)
        json_array_append_new(owners, json_pack("{ss ss ss ss sb sb}", "apiVersion",
                                                kind_info(owner->kind)->api_version, "kind",
                                                kind_info(owner->kind)->name, "name", owner->name,
                                                "uid", owner->uid, "controller", true,
                                                "blockOwnerDeletion", true));
    json_object_set_new(json_path_ensure(patch, "metadata"), "ownerReferences", owners);
}

/* The option goes in front even if the pod has it already, so that taking it off the front again
 * restores the annotation exactly, with no copy to keep. */
static void add_option(const json_t *pod, struct argo_option which, json_t *patch)
{
    const char *options = get_entry(pod, "annotations", which.annotation);
    struct buffer text = {0};
    buffer_printf(&text, "%s%s%s", which.option, options ? "," : "", options ? options : "");
    set_entry(patch, "annotations", which.annotation, buffer_text(&text));
    buffer_free(&text);
}

static void remove_option(const json_t *pod, struct argo_option which, json_t *patch)
{
    const char *options = json_path_text(pod, "metadata", "annotations", which.annotation);
    if (!text_starts(options, which.option))
        return;
    const char *rest = options + strlen(which.option);
    if (!*rest || *rest == ',')
        set_entry(patch, "annotations", which.annotation, *rest ? rest + 1 : NULL);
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
    add_option(pod, no_pruning, patch);
    if (mark->until_ms)
        set_entry(patch, "annotations", RELEASED_UNTIL, clock_time(mark->until_ms).text);
    if (mark->owner)
        set_controller(pod, mark->owner, patch);
    else if (mark->until_ms)
        add_option(pod, extraneous, patch);
    return MARK_DONE;
}

/* Admission said no to this patch, and might not to a plainer one. */
static bool was_denied(enum mark_result result, const struct error *error)
{
    return result == MARK_REFUSED &&
           (error->status == 400 || error->status == 403 || error->status == 422);
}

/* OwnerReferencesPermissionEnforcement refuses a new owner. An admission policy may refuse that,
 * and every annotation that it was not written for. */
enum mark_result kube_release_pod(struct kube *kube, const struct pod *pod,
                                  const struct meta *deployment, struct mark_terms terms,
                                  struct error *error)
{
    struct mark mark = {raw_object_name(&pod->meta),
                        draft_release,
                        .pod = pod,
                        .owner = deployment,
                        .installation = terms.installation,
                        .now_ms = terms.now_ms,
                        .until_ms = terms.until_ms,
                        .dry_run = terms.dry_run};
    enum mark_result result = apply(kube, &mark, error);
    if (was_denied(result, error) && mark.owner) {
        mark.owner = NULL;
        result = apply(kube, &mark, error);
    }
    if (was_denied(result, error)) {
        mark.until_ms = 0;
        result = apply(kube, &mark, error);
    }
    return result;
}

static enum mark_result draft_extension(const struct mark *mark, const json_t *pod, json_t *patch,
                                        struct error *error)
{
    (void)error;
    const char *until = get_entry(pod, "annotations", RELEASED_UNTIL);
    const struct clock_text wanted = clock_time(mark->until_ms);
    if (until && !text_eq(until, wanted.text))
        set_entry(patch, "annotations", RELEASED_UNTIL, wanted.text);
    return MARK_DONE;
}

enum mark_result kube_extend_release(struct kube *kube, const struct pod *released,
                                     int64_t until_ms, struct error *error)
{
    const struct mark mark = {raw_object_name(&released->meta), draft_extension,
                              .until_ms = until_ms};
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
    set_entry(patch, "annotations", RELEASED_UNTIL, NULL);
    remove_option(pod, no_pruning, patch);
    if (is_owned_by_deployment(pod))
        set_controller(pod, mark->owner, patch);
    else if (get_entry(pod, "annotations", RELEASED_UNTIL))
        remove_option(pod, extraneous, patch);
    return MARK_DONE;
}

/* A ReplicaSet adopts a pod that has no controller, but takes none from its Deployment. */
enum mark_result kube_restore_pod(struct kube *kube, const struct pod *released,
                                  const struct meta *replica_set, bool dry_run, struct error *error)
{
    struct mark mark = {raw_object_name(&released->meta), draft_restore, .owner = replica_set,
                        .installation =
                            labels_get(released->meta.annotations, ANNOTATION_RELEASED_BY),
                        .dry_run = dry_run};
    enum mark_result result = apply(kube, &mark, error);
    if (!was_denied(result, error) || !mark.owner)
        return result;
    mark.owner = NULL;
    return apply(kube, &mark, error);
}

static enum mark_result draft_cost(const struct mark *mark, const json_t *pod, json_t *patch,
                                   struct error *error)
{
    (void)error;
    if (!text_eq(get_entry(pod, "annotations", ANNOTATION_DELETION_COST), mark->cost))
        set_entry(patch, "annotations", ANNOTATION_DELETION_COST, mark->cost);
    return MARK_DONE;
}

enum mark_result kube_set_deletion_cost(struct kube *kube, const struct pod *pod, const char *cost,
                                        struct error *error)
{
    const struct mark mark = {raw_object_name(&pod->meta), draft_cost, .cost = cost};
    return apply(kube, &mark, error);
}

static enum mark_result draft_cordon(const struct mark *mark, const json_t *node, json_t *patch,
                                     struct error *error)
{
    (void)mark, (void)error;
    if (!json_is_true(json_path(node, "spec", "unschedulable")))
        json_object_set_new(json_path_ensure(patch, "spec"), "unschedulable", json_true());
    return MARK_DONE;
}

enum mark_result kube_cordon(struct kube *kube, const char *node, struct error *error)
{
    const struct mark mark = {{KIND_NODE, .name = node}, draft_cordon, .outlasts_deletion = true};
    return apply(kube, &mark, error);
}

/* A node has at most one taint of a key and an effect. */
static bool is_steering(const json_t *taint)
{
    return text_eq(json_path_text(taint, "key"), TAINT_STEERING) &&
           text_eq(json_path_text(taint, "effect"), STEERING_EFFECT);
}

static const json_t *find_steering(const json_t *node)
{
    const json_t *taint;
    for (size_t i = 0; (taint = json_array_get(json_path(node, "spec", "taints"), i)); i++)
        if (is_steering(taint))
            return taint;
    return NULL;
}

/* The installation that the node's steering taint names: "" for none, NULL without the taint. */
static const char *steered_by(const json_t *node)
{
    const json_t *taint = find_steering(node);
    return taint ? json_path_text(taint, "value") : NULL;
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
    const struct clock_text now = clock_time(mark->now_ms);
    if (!text_eq(by, mark->installation) ||
        !text_eq(json_path_text(find_steering(node), "timeAdded"), now.text))
        json_array_append_new(keep_other_taints(node, patch),
                              json_pack("{ss ss ss ss}", "key", TAINT_STEERING, "value",
                                        mark->installation, "effect", STEERING_EFFECT, "timeAdded",
                                        now.text));
    return MARK_DONE;
}

enum mark_result kube_add_steering(struct kube *kube, const char *node, struct mark_terms terms,
                                   struct error *error)
{
    const struct mark mark = {{KIND_NODE, .name = node},
                              draft_steering,
                              .installation = terms.installation,
                              .now_ms = terms.now_ms,
                              .dry_run = terms.dry_run};
    return apply(kube, &mark, error);
}

static enum mark_result draft_renewal(const struct mark *mark, const json_t *node, json_t *patch,
                                      struct error *error)
{
    return text_eq(steered_by(node), mark->installation) ? draft_steering(mark, node, patch, error)
                                                         : MARK_DONE;
}

enum mark_result kube_renew_steering(struct kube *kube, const char *node, const char *installation,
                                     int64_t now_ms, struct error *error)
{
    const struct mark mark = {
        {KIND_NODE, .name = node}, draft_renewal, .installation = installation, .now_ms = now_ms};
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

/* INT64_MAX for a time that is absent or malformed. */
static int64_t time_after(const char *text, int64_t later_ms)
{
    int64_t at_ms;
    return text && clock_parse_time(text, &at_ms) ? at_ms + later_ms : INT64_MAX;
}

static int64_t deadline_of(enum kind kind, const json_t *object)
{
    if (kind == KIND_NODE)
        return time_after(json_path_text(find_steering(object), "timeAdded"), STEERING_LASTS_MS);
    const char *until = get_entry(object, "annotations", RELEASED_UNTIL);
    return until ? time_after(until, 0)
                 : time_after(get_entry(object, "annotations", ANNOTATION_RELEASED_AT),
                              RELEASE_LASTS_MS);
}

bool kube_mark_has_lapsed(struct kube *kube, const struct meta *marked, int64_t now_ms)
{
    json_t *object;
    struct error ignored;
    if (!raw_object_read(kube, raw_object_name(marked), &object, &ignored))
        return false;
    bool lapsed = deadline_of(marked->kind, object) <= now_ms;
    json_decref(object);
    return lapsed;
}
