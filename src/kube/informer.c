#include "respread/informer.h"

#include <stdlib.h>

#include "reflector.h"
#include "respread/log.h"
#include "version_reader.h"
#include "wait.h"

/* How old the proof that a kind is current may be. */
#define VOLATILE_AGE_MS (2 * SECOND_MS)
#define STEADY_AGE_MS (30 * SECOND_MS)
/* That proof is renewed so much before it lapses, so that no cycle stalls for it. */
#define RENEWAL_LEAD_MS (5 * SECOND_MS)
#define IDLE_AGE_MS (90 * SECOND_MS)

/* For this long after a barrier, proof is kept at hand for the next. */
#define READY_MS (15 * SECOND_MS)
/* After this long without reading, the watches must catch up before they count again. */
#define PAUSE_MS (2 * SECOND_MS)
/* While waiting for a window to pass, look this often. */
#define CLOSE_LOOK_MS INT64_C(10)

/* How often to see whether ResourceClaims have come to be needed, or allowed. */
#define CLAIMS_LOOK_MS (5 * MINUTE_MS)

#define MOST_FAULTS 6
#define MOST_FAULTS_UNANSWERED 3

struct informer {
    struct kube *kube;
    struct store *store;
    struct http *http;
    struct reflector reflectors[KIND_COUNT];
    bool wanted[KIND_COUNT]; /* the reflectors of the others are at rest */
    struct version_reader version;
    bool follows;
    int64_t ran_ms;
    int64_t claims_due_ms;
    bool claims_refused; /* and that was logged */
    bool troubled;       /* a failure was logged, and recovery not yet */
};

static void set_up_reflector(struct informer *informer, enum kind kind, bool wanted)
{
    informer->wanted[kind] = wanted;
    informer->reflectors[kind] = (struct reflector){.kube = informer->kube,
                                                    .http = informer->http,
                                                    .store = informer->store,
                                                    .kind = kind,
                                                    .follows = informer->follows,
                                                    .phase = wanted ? PHASE_LIST : PHASE_OVER};
}

static struct informer *create(struct kube *kube, struct store *store, bool follows)
{
    struct informer *informer = memory_alloc(1, sizeof *informer);
    *informer =
        (struct informer){.kube = kube, .store = store, .http = http_new(), .follows = follows};
    informer->version =
        (struct version_reader){.kube = kube, .http = informer->http, .store = store};
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        set_up_reflector(informer, kind, !kind_info(kind)->on_request);
    return informer;
}

static struct informer *create_for_kind(struct kube *kube, struct store *store, bool follows,
                                        enum kind kind)
{
    struct informer *informer = create(kube, store, follows);
    for (enum kind each = 0; each < KIND_COUNT; each++)
        set_up_reflector(informer, each, each == kind);
    return informer;
}

struct informer *informer_new_for_unbound_pods(struct kube *kube, struct store *store)
{
    struct informer *informer = create_for_kind(kube, store, true, KIND_POD);
    informer->reflectors[KIND_POD].field_selector = "spec.nodeName%3D";
    informer->claims_due_ms = INT64_MAX;
    return informer;
}

struct informer *informer_new(struct kube *kube, struct store *store)
{
    return create(kube, store, true);
}

void informer_free(struct informer *informer)
{
    if (!informer)
        return;
    for (size_t i = 0; i < KIND_COUNT; i++)
        reflector_free(&informer->reflectors[i]);
    version_reader_free(&informer->version);
    http_free(informer->http);
    free(informer);
}

void informer_want(struct informer *informer, enum kind kind, bool wanted)
{
    if (informer->wanted[kind] == wanted)
        return;
    reflector_free(&informer->reflectors[kind]);
    set_up_reflector(informer, kind, wanted);
    if (!wanted)
        store_forget(informer->store, kind);
}

/* An upgrade restarts the API server, which breaks the watches. So its version is read whenever the
 * nodes have been listed, or their watch has recovered. */
static void follow_version(struct informer *informer)
{
    const struct reflector *nodes = &informer->reflectors[KIND_NODE];
    if (nodes->phase == PHASE_LIST || (nodes->phase == PHASE_WATCH && nodes->failures))
        version_reader_doubt(&informer->version);
    else if (informer->wanted[KIND_NODE])
        version_reader_run(&informer->version);
}

static bool any_pod_names_claim(const struct store *store)
{
    struct objects pods = store_list(store, KIND_POD);
    EACH (pod, pods)
        if (pod_names_resource_claim(((const struct pod *)*pod)->spec))
            return true;
    return false;
}

/* ResourceClaims take a right that few have granted, and an API that old servers lack. So they are
 * asked for only once a pod names one, and without them such pods are held. */
static void follow_claims(struct informer *informer)
{
    const struct reflector *claims = &informer->reflectors[KIND_RESOURCE_CLAIM];
    int64_t now_ms = clock_steady_ms();
    if (claims->refused || (claims->failures > 1 && !store_knows(informer->store, claims->kind))) {
        if (!informer->claims_refused)
            log_info("pods that name a ResourceClaim stay where they are: %s", claims->error.text);
        informer->claims_refused = true;
        informer->claims_due_ms = now_ms + CLAIMS_LOOK_MS;
        informer_want(informer, KIND_RESOURCE_CLAIM, false);
    } else if (now_ms >= informer->claims_due_ms && informer->wanted[KIND_POD] &&
               store_knows(informer->store, KIND_POD)) {
        informer->claims_due_ms = now_ms + CLAIMS_LOOK_MS;
        informer_want(informer, KIND_RESOURCE_CLAIM, any_pod_names_claim(informer->store));
    }
}

/* Nothing relies on ResourceClaims before they have been listed. */
static bool is_current(const struct informer *informer, enum kind kind, int64_t since_ms)
{
    return reflector_current(&informer->reflectors[kind], since_ms) ||
           (kind == KIND_RESOURCE_CLAIM && !store_knows(informer->store, kind));
}

static void run_once(struct informer *informer, int64_t wait_ms)
{
    for (size_t i = 0; i < KIND_COUNT; i++)
        reflector_start(&informer->reflectors[i]);
    int64_t run_ms = clock_steady_ms();
    http_run(informer->http, wait_ms);

    /* Judged afterwards, since the process may have been stopped in the middle of the run. */
    int64_t now_ms = clock_steady_ms();
    for (size_t i = 0; i < KIND_COUNT; i++) {
        if (now_ms - informer->ran_ms > PAUSE_MS)
            reflector_resume(&informer->reflectors[i]);
        reflector_review(&informer->reflectors[i], run_ms);
    }
    follow_version(informer);
    follow_claims(informer);
    informer->ran_ms = now_ms;
}

static bool is_volatile(enum kind kind)
{
    return kind == KIND_POD || kind == KIND_NODE;
}

static void expect_barrier(struct informer *informer)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        if (is_volatile(kind))
            informer->reflectors[kind].brief_until_ms = clock_steady_ms() + READY_MS;
}

/* `reflector` is not current; say why. */
static bool explain(const struct reflector *reflector, struct error *error)
{
    if (reflector->failures) {
        *error = reflector->error;
        if (reflector->rejected && !reflector->refused)
            error->status = 0; /* callers give up on a 401 or 403, and this one may pass */
        return false;
    }
    const char *resource = kind_info(reflector->kind)->resource;
    if (reflector->phase == PHASE_LIST)
        return error_set(error, ERROR_NETWORK, "the list of %s is not complete", resource);
    return error_set(error, ERROR_NETWORK, "the watch of %s has not caught up", resource);
}

/* Of two kinds that are not current, the one to tell the user about. */
static const struct reflector *worse(const struct reflector *known, const struct reflector *other)
{
    return !known || (!known->failures && other->failures) ? other : known;
}

static bool is_hopeless(const struct informer *informer, const struct reflector *reflector)
{
    bool answered = false;
    for (size_t i = 0; i < KIND_COUNT; i++)
        answered = answered || informer->reflectors[i].answered;
    int64_t failing_ms = clock_steady_ms() - reflector->failing_since_ms;
    return reflector->refused ||
           reflector->faults >= (answered ? MOST_FAULTS : MOST_FAULTS_UNANSWERED) ||
           (reflector->failures > 1 && failing_ms > 2 * informer->kube->options.timeout_ms);
}

bool informer_load(struct informer *informer, struct error *error)
{
    for (bool done = false; !done;) {
        if (!wait_allowed(informer->kube->options.cancel, error))
            return false;
        int failures[KIND_COUNT];
        for (size_t i = 0; i < KIND_COUNT; i++)
            failures[i] = informer->reflectors[i].failures;
        expect_barrier(informer);
        run_once(informer, CLOSE_LOOK_MS);

        done = store_release(informer->store) || !informer->wanted[KIND_NODE];
        for (size_t i = 0; i < KIND_COUNT; i++) {
            const struct reflector *reflector = &informer->reflectors[i];
            if (reflector->failures > failures[i] && is_hopeless(informer, reflector))
                return explain(reflector, error);
            done = done && reflector_current(reflector, 0);
        }
    }
    return true;
}

bool informer_load_once(struct kube *kube, struct store *store, struct error *error)
{
    struct informer *informer = create(kube, store, false);
    bool loaded = informer_load(informer, error);
    informer_free(informer);
    return loaded;
}

bool informer_load_kind_once(struct kube *kube, struct store *store, enum kind kind,
                             struct error *error)
{
    struct informer *informer = create_for_kind(kube, store, false, kind);
    bool loaded = informer_load(informer, error);
    informer_free(informer);
    return loaded;
}

/* One line when contact is lost and one when it is back, rather than twenty at each try. A single
 * failure is routine: servers end watches, and versions expire. */
static void log_trouble(struct informer *informer)
{
    bool failing = false;
    for (size_t i = 0; i < KIND_COUNT; i++) {
        const struct reflector *reflector = &informer->reflectors[i];
        if (reflector->failures > 1 && !informer->troubled) {
            log_warning("%s; trying again, and evicting nothing meanwhile", reflector->error.text);
            informer->troubled = true;
        }
        failing = failing || (reflector->failures && reflector->phase != PHASE_OVER);
    }
    if (informer->troubled && !failing) {
        log_info("every watch is current again");
        informer->troubled = false;
    }
}

bool informer_pump(struct informer *informer, int64_t wait_ms)
{
    uint64_t version = store_version(informer->store);
    int64_t began_ms = clock_steady_ms();
    struct error cancelled;
    for (int64_t left_ms = wait_ms;;) {
        run_once(informer, MIN(left_ms, WAIT_SLICE_MS));
        log_trouble(informer);
        left_ms = wait_ms - (clock_steady_ms() - began_ms);
        if (store_version(informer->store) != version)
            return true;
        if (left_ms <= 0 || !wait_allowed(informer->kube->options.cancel, &cancelled))
            return false;
    }
}

bool informer_fresh(const struct informer *informer, struct error *why_not)
{
    int64_t now_ms = clock_steady_ms();
    const struct reflector *stale = NULL;
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        if (!is_current(informer, kind, now_ms - IDLE_AGE_MS))
            stale = worse(stale, &informer->reflectors[kind]);
    if (stale)
        return explain(stale, why_not);
    if (now_ms - informer->ran_ms > STEADY_AGE_MS)
        return error_set(why_not, ERROR_NETWORK, "the watches have not been read for %s",
                         clock_duration(now_ms - informer->ran_ms).text);
    return true;
}

bool informer_sync(struct informer *informer, int64_t wait_ms, struct error *error)
{
    int64_t began_ms = clock_steady_ms();
    for (int64_t slice_ms = 0; wait_allowed(informer->kube->options.cancel, error);
         slice_ms = CLOSE_LOOK_MS) {
        expect_barrier(informer);
        run_once(informer, slice_ms);
        log_trouble(informer);
        const struct reflector *stale = NULL;
        for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
            struct reflector *reflector = &informer->reflectors[kind];
            int64_t since_ms = began_ms - (is_volatile(kind) ? VOLATILE_AGE_MS : STEADY_AGE_MS);
            reflector_probe(reflector, since_ms + (is_volatile(kind) ? 0 : RENEWAL_LEAD_MS));
            if (!is_current(informer, kind, since_ms))
                stale = worse(stale, reflector);
        }
        if (!stale)
            return true;
        if (clock_steady_ms() - began_ms >= wait_ms)
            return explain(stale, error);
    }
    return false;
}

void informer_collect(struct informer *informer)
{
    for (size_t i = 0; i < KIND_COUNT; i++)
        if (reflector_borrows(&informer->reflectors[i]))
            return;
    store_collect(informer->store);
}
