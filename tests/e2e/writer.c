/* Makes one of the client's writes, for tests that try them one at a time on a real server.
 *
 *     writer KUBECONFIG ACTION ARGUMENT...
 *
 * The first line of its output is the result, the second the error, and the rest a snapshot of
 * whatever it has read. Pods are those of the namespace "default". */
#include <signal.h>

#include "respread/clock.h"
#include "respread/informer.h"
#include "respread/kube_marks.h"
#include "respread/kube_preflight.h"
#include "respread/snapshot.h"

static const char *const marks[] = {"done", "gone", "refused", "unknown"};

/* The object of that kind whose selector has the pod's label `app`, or NULL. */
static const struct meta *find_owner(struct kube *kube, struct store *store, enum kind kind,
                                     const struct pod *pod)
{
    struct error ignored;
    if (!informer_load_kind_once(kube, store, kind, &ignored))
        return NULL;
    struct objects owners = store_list_in(store, kind, "default");
    EACH (object, owners) {
        const struct owner *owner = *object;
        if (labels_get(owner->selector->match_labels, "app") == labels_get(pod->meta.labels, "app"))
            return &owner->meta;
    }
    return NULL;
}

static const char *write_pod(struct kube *kube, struct store *store, char **words,
                             struct error *error)
{
    static const char *const admissions[] = {"admitted", "refused", "over-quota", "no-right",
                                             "unknown"};
    const void *object;
    if (!kube_get(kube, store_pool(store), KIND_POD, "default", words[1], &object, error) ||
        !object)
        return "no-pod";
    const struct pod *pod = object;
    const struct mark_terms terms = {words[2], clock_wall_ms(),
                                     .until_ms = clock_wall_ms() + MINUTE_MS};
    if (text_eq(words[0], "release"))
        return marks[kube_release_pod(kube, pod, find_owner(kube, store, KIND_DEPLOYMENT, pod),
                                      terms, error)];
    if (text_eq(words[0], "release-without-owner"))
        return marks[kube_release_pod(kube, pod, NULL, terms, error)];
    if (text_eq(words[0], "restore"))
        return marks[kube_restore_pod(kube, pod, find_owner(kube, store, KIND_REPLICA_SET, pod),
                                      false, error)];
    if (text_eq(words[0], "cheapen"))
        return marks[kube_set_deletion_cost(kube, pod, LOWEST_DELETION_COST, error)];
    if (text_eq(words[0], "try-replacement")) {
        struct admission admission;
        kube_try_replacement(kube, store_pool(store), pod, &admission);
        if (admission.pod)
            store_put(store, admission.pod);
        *error = admission.error;
        return admissions[admission.answer];
    }
    bool dry_run = text_eq(words[0], "try-eviction");
    if (!dry_run && !text_eq(words[0], "evict"))
        return "no-action";
    struct eviction_result result;
    kube_evict(kube, &(struct eviction){"default", words[1], pod->meta.uid, UNSET, NULL, dry_run},
               &result);
    *error = result.error;
    return result.answer == EVICTION_ACCEPTED ? "accepted" : "refused";
}

static const char *act(struct kube *kube, struct store *store, char **words, struct error *error)
{
    bool allowed;
    if (text_eq(words[0], "steer"))
        return marks[kube_add_steering(
            kube, words[1], (struct mark_terms){words[2], .now_ms = clock_wall_ms()}, error)];
    if (text_eq(words[0], "renew"))
        return marks[kube_renew_steering(kube, words[1], words[2], clock_wall_ms(), error)];
    if (text_eq(words[0], "unsteer"))
        return marks[kube_remove_steering(kube, words[1], words[2], error)];
    if (text_eq(words[0], "autoscalers"))
        return informer_load_kind_once(kube, store, KIND_AUTOSCALER, error) ? "done" : "refused";
    if (!text_eq(words[0], "may"))
        return write_pod(kube, store, words, error);
    if (!kube_may(kube, words[1], words[2], words[3], &allowed, error))
        return "unknown";
    return allowed ? "yes" : "no";
}

int main(int count, char **words)
{
    if (count < 3)
        return 2;
    (void)signal(SIGPIPE, SIG_IGN);
    struct error error = {0};
    struct store *store = store_new();
    struct kube *kube =
        kube_open((struct kubeconfig_choice){.path = words[1]}, (struct kube_options){0}, &error);
    const char *result = kube ? act(kube, store, words + 2, &error) : "no-client";
    bool written =
        printf("%s\n%s\n", result, error.text) > 0 && snapshot_write(store, 0, stdout, &error);
    kube_free(kube);
    store_free(store);
    return !written;
}
