#include "respread/lease.h"

#include <glib.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "client.h"
#include "json_path.h"
#include "respread/log.h"
#include "signature.h"
#include "wait.h"

/* A Lease that is not released leaves the cluster without a leader for its whole duration. This and
 * the time to take marks back fit into a pod's default grace period. */
#define RELEASE_MS (10 * SECOND_MS)
#define RELEASE_TRIES 4

struct lease {
    struct arena arena;
    struct lease_options options;
    pthread_t thread;
    atomic_bool stopping;

    /* The thread's own, and lease_stop's once the thread has ended. */
    struct kube *kube;
    struct buffer seen_version; /* of the record as last read; empty if there was none */
    struct buffer seen_holder;
    int64_t seen_until_ms; /* by our clock, another holder's claim lasts until then */
    bool written;          /* the record may name us */
    bool announced;        /* the log says that we lead */

    pthread_mutex_t lock; /* guards the rest */
    int64_t held_until_ms;
    uint64_t terms;
    bool failing;
    struct error failure;
};

static json_t *send_call(struct lease *lease, enum verb verb, const char *body, struct error *error)
{
    struct call call = {.verb = verb,
                        .api_version = "coordination.k8s.io/v1",
                        .resource = "leases",
                        .namespace = lease->options.namespace,
                        .name = lease->options.name,
                        .body = body,
                        .most_tries = 1};
    return client_call_json(lease->kube, &call, error);
}

/* The record carries the resourceVersion that was read, so of two writers one gets a 409. */
static bool write_record(struct lease *lease, enum verb verb, json_t *record, const char *holder,
                         int64_t seconds, struct error *error)
{
    struct arena arena = {0};
    json_t *spec = json_path_ensure(record, "spec");
    const char *now = signature_time(&arena);
    if (*holder && !text_eq(json_path_text(spec, "holderIdentity"), holder)) {
        json_int_t transitions = json_integer_value(json_path(spec, "leaseTransitions"));
        transitions = MIN(transitions, INT32_MAX - 1) + (verb == VERB_UPDATE);
        json_object_set_new(spec, "leaseTransitions", json_integer(transitions));
        json_object_set_new(spec, "acquireTime", json_string(now));
    }
    json_object_set_new(spec, "holderIdentity", json_string(holder));
    json_object_set_new(spec, "leaseDurationSeconds", json_integer(seconds));
    json_object_set_new(spec, "renewTime", json_string(now));
    json_t *written = send_call(lease, verb, json_path_dump(&arena, record), error);
    bool ok = written != NULL;
    json_decref(written);
    arena_free(&arena);
    return ok;
}

static void hold_until(struct lease *lease, int64_t until_ms)
{
    pthread_mutex_lock(&lease->lock);
    int64_t now_ms = clock_steady_ms();
    lease->terms += lease->held_until_ms <= now_ms && until_ms > now_ms;
    lease->held_until_ms = until_ms;
    pthread_mutex_unlock(&lease->lock);
}

/* Whether another's claim still stands. Clocks differ, so a claim runs from when we saw the record
 * change. It outlasts a record that is deleted, since its holder does not know yet. */
static bool is_taken(struct lease *lease, const json_t *record)
{
    const char *version = json_path_text(record, "metadata", "resourceVersion");
    const char *holder = json_path_text(record, "spec", "holderIdentity");
    bool other = *holder && !text_eq(holder, lease->options.identity);
    if (!text_eq(version, buffer_text(&lease->seen_version))) {
        json_int_t seconds = json_integer_value(json_path(record, "spec", "leaseDurationSeconds"));
        if (other)
            lease->seen_until_ms = clock_steady_ms() + MIN(MAX(seconds, 0), INT32_MAX) * SECOND_MS;
        else if (!record && lease->seen_until_ms)
            lease->seen_until_ms = clock_steady_ms() + lease->options.duration_ms;
        else
            lease->seen_until_ms = 0;
        buffer_clear(&lease->seen_version);
        buffer_add_text(&lease->seen_version, version);
    }
    if (other && !text_eq(holder, buffer_text(&lease->seen_holder)))
        log_info("standing by: %s holds the Lease %s/%s", holder, lease->options.namespace,
                 lease->options.name);
    buffer_clear(&lease->seen_holder);
    buffer_add_text(&lease->seen_holder, holder);
    if (other)
        hold_until(lease, 0);
    return clock_steady_ms() < lease->seen_until_ms;
}

/* One round of the election. Losing it is no failure. */
static bool campaign(struct lease *lease, struct error *error)
{
    const struct lease_options *options = &lease->options;
    json_t *record = send_call(lease, VERB_GET, NULL, error);
    if (!record && error->status != 404)
        return false;
    bool ok = true;
    if (!is_taken(lease, record)) {
        enum verb verb = record ? VERB_UPDATE : VERB_CREATE;
        if (!record)
            record = json_pack("{ss ss s{ss}}", "apiVersion", "coordination.k8s.io/v1", "kind",
                               "Lease", "metadata", "name", options->name);
        /* Nobody can see the write before it is sent, so their clocks start after this. */
        int64_t sent_ms = clock_steady_ms();
        lease->written = true;
        if (write_record(lease, verb, record, options->identity,
                         (options->duration_ms + SECOND_MS - 1) / SECOND_MS, error))
            hold_until(lease, sent_ms + options->renew_deadline_ms);
        else
            ok = error->status == 409;
    }
    json_decref(record);
    return ok;
}

static void note_round(struct lease *lease, bool ok, const struct error *error)
{
    pthread_mutex_lock(&lease->lock);
    bool news = !ok && !lease->failing;
    lease->failing = !ok;
    if (!ok)
        lease->failure = *error;
    pthread_mutex_unlock(&lease->lock);
    if (news)
        log_warning("%s", error->text);

    bool held = lease_held(lease);
    if (held && !lease->announced)
        log_info("leading: took the Lease %s/%s as %s", lease->options.namespace,
                 lease->options.name, lease->options.identity);
    else if (!held && lease->announced)
        log_warning("lost the Lease %s/%s; evicting nothing until it is won again",
                    lease->options.namespace, lease->options.name);
    lease->announced = held;
}

static bool is_stopping(void *lease)
{
    return atomic_load(&((struct lease *)lease)->stopping);
}

static void *run(void *context)
{
    struct lease *lease = context;
    int64_t retry_ms = lease->options.retry_ms;
    struct error error = {0};
    for (int64_t next_ms = 0; wait_until(next_ms, lease->kube->options.cancel, &error);) {
        int64_t began_ms = clock_steady_ms();
        bool ok = campaign(lease, &error);
        if (is_stopping(lease))
            break;
        note_round(lease, ok, &error);
        next_ms =
            began_ms + (lease->announced ? retry_ms : wait_jitter_ms(retry_ms, retry_ms * 22 / 10));
    }
    return NULL;
}

static const char *new_identity(struct arena *arena)
{
    g_autofree char *uuid = g_uuid_string_random();
    return arena_printf(arena, "%s_%s", signature_host(arena), uuid);
}

static void destroy(struct lease *lease)
{
    kube_free(lease->kube);
    buffer_free(&lease->seen_version);
    buffer_free(&lease->seen_holder);
    pthread_mutex_destroy(&lease->lock);
    arena_free(&lease->arena);
    free(lease);
}

static bool check_options(const struct lease_options *options, struct error *error)
{
    if (text_empty(options->namespace) || text_empty(options->name))
        return error_set(error, ERROR_INPUT, "the Lease needs a namespace and a name");
    if (options->duration_ms <= options->renew_deadline_ms)
        return error_set(error, ERROR_INPUT,
                         "--leader-elect-lease-duration must be longer than the renew deadline");
    if (options->retry_ms <= 0 || options->renew_deadline_ms * 10 <= options->retry_ms * 12)
        return error_set(error, ERROR_INPUT,
                         "--leader-elect-renew-deadline must be more than 1.2 times the retry "
                         "period, and that more than zero");
    return true;
}

struct lease *lease_start(const struct kubeconfig *config, const struct lease_options *options,
                          struct error *error)
{
    if (!check_options(options, error))
        return NULL;
    struct lease *lease = memory_alloc(1, sizeof *lease);
    lease->options = *options;
    lease->options.namespace = arena_text(&lease->arena, options->namespace);
    lease->options.name = arena_text(&lease->arena, options->name);
    lease->options.identity = text_empty(options->identity)
                                  ? new_identity(&lease->arena)
                                  : arena_text(&lease->arena, options->identity);
    atomic_init(&lease->stopping, false);
    pthread_mutex_init(&lease->lock, NULL);

    /* One request that hangs must leave time for another before the deadline. */
    int64_t timeout_ms = MAX(options->renew_deadline_ms / 3, SECOND_MS);
    lease->kube = kube_new(
        config,
        (struct kube_options){.qps = -1, .timeout_ms = timeout_ms, .cancel = {is_stopping, lease}});
    lease->kube->credentials.unattended = true;
    lease->kube->credentials.plugin_timeout_ms = MINUTE_MS;

    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(&lease->thread, NULL, run, lease);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!failure)
        return lease;
    error_format(error, ERROR_SYSTEM, "start the election: %s", strerror(failure));
    destroy(lease);
    return NULL;
}

bool lease_held(struct lease *lease)
{
    pthread_mutex_lock(&lease->lock);
    bool held = clock_steady_ms() < lease->held_until_ms;
    pthread_mutex_unlock(&lease->lock);
    return held;
}

uint64_t lease_terms(struct lease *lease)
{
    pthread_mutex_lock(&lease->lock);
    uint64_t terms = lease->terms;
    pthread_mutex_unlock(&lease->lock);
    return terms;
}

bool lease_failing(struct lease *lease, struct error *error)
{
    pthread_mutex_lock(&lease->lock);
    bool failing = lease->failing;
    if (failing)
        *error = lease->failure;
    pthread_mutex_unlock(&lease->lock);
    return failing;
}

static bool release(struct lease *lease, struct error *error)
{
    json_t *record = send_call(lease, VERB_GET, NULL, error);
    if (!record)
        return error->status == 404;
    bool ours = text_eq(json_path_text(record, "spec", "holderIdentity"), lease->options.identity);
    bool ok = !ours || write_record(lease, VERB_UPDATE, record, "", 1, error);
    json_decref(record);
    return ok;
}

/* A renewal that was cancelled may still land between the read and the write, which is a 409. */
static bool may_pass(const struct error *error)
{
    return error->kind == ERROR_NETWORK || error->status == 409 || error->status == 429 ||
           error->status >= 500;
}

static bool has_passed(void *deadline_ms)
{
    return clock_steady_ms() >= *(const int64_t *)deadline_ms;
}

void lease_stop(struct lease *lease)
{
    if (!lease)
        return;
    atomic_store(&lease->stopping, true);
    pthread_join(lease->thread, NULL);
    hold_until(lease, 0);

    int64_t deadline_ms = clock_steady_ms() + RELEASE_MS;
    kube_set_cancel(lease->kube, (struct cancel){has_passed, &deadline_ms});
    lease->kube->options.timeout_ms = RELEASE_MS / 2;
    struct error error = {0};
    bool released = !lease->written || release(lease, &error);
    for (int tries = 1; !released && tries < RELEASE_TRIES && may_pass(&error) &&
                        wait_until(clock_steady_ms() + wait_backoff_ms(tries),
                                   lease->kube->options.cancel, &error);
         tries++)
        released = release(lease, &error);
    if (!released)
        log_warning("the Lease is left to expire: %s", error.text);
    destroy(lease);
}
