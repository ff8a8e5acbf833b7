#include "respread/nominator.h"

#include <pthread.h>
#include <stdlib.h>

#include "client.h"
#include "respread/informer.h"
#include "respread/log.h"
#include "respread/map.h"
#include "wait.h"

#define LOOK_MS INT64_C(10)
/* How long a replacement waits for the runner's word. Two patches must fit into the rest of its
 * second. */
#define WORD_MS 500
#define RETRY_MS 250
#define FIRST_WRITE_MS (10 * SECOND_MS)
/* An API server learns through a watch that an entry is gone, and may be creating a pod by then. */
#define LINGER_MS SECOND_MS
#define LONGEST_STOP_MS (5 * SECOND_MS)

/* One owner whose new pods are gated, or lately were. Times are on the steady clock. */
struct entry {
    struct expected_pod pod;
    enum {
        ENTRY_EXPECTING,
        ENTRY_DECIDED, /* the node stands */
        ENTRY_CLOSED,  /* no further pod is taken for the replacement */
    } state;
    const char *caught; /* the uid of the replacement, once that is at the gate */
    int64_t caught_ms;
    bool listed;        /* it may be in the ConfigMap */
    int64_t written_ms; /* when it last was put there, or 0 */
    int64_t needed_ms;  /* when it last was there, or had a pod at the gate */
};

struct nominator {
    pthread_t thread;

    /* The thread's own */
    struct nominations map;
    struct kube *kube;
    struct store *store; /* of the pods that have no node */
    struct informer *informer;
    struct arena tries_arena;
    struct map tries; /* a pod's uid to when its gate is next to be lifted */
    size_t gated;     /* how many of the entries' pods had a gate at the last look */
    int64_t next_write_ms;
    int64_t removed_ms; /* when an entry last was */

    pthread_mutex_t lock; /* guards the rest, and the entries */
    struct arena arena;
    struct VEC(struct entry *) entries;
    struct error trouble; /* why an entry is not written */
    int64_t refused_ms;   /* when the server last said no to that */
    bool stuck;           /* a gate could not be lifted */
    int64_t stop_ms;      /* when the thread must end, or 0 */
};

/* The caller holds the lock. */
static struct entry *find_entry(const struct nominator *nominator, const char *owner)
{
    EACH_POINTER (entry, nominator->entries)
        if (text_eq(entry->pod.owner, owner))
            return entry;
    return NULL;
}

/* What is to be done about a pod at the gate. */
struct passage {
    bool ours;
    bool now;
    const char *node; /* or NULL */
};

static struct passage decide(struct nominator *nominator, const struct meta *pod)
{
    const struct owner_reference *owner = meta_controller(pod);
    int64_t now_ms = clock_steady_ms();
    pthread_mutex_lock(&nominator->lock);
    struct entry *entry = owner ? find_entry(nominator, owner->uid) : NULL;
    struct passage passage = {.ours = entry != NULL, .now = true};
    if (entry)
        entry->needed_ms = now_ms;
    if (entry && entry->state != ENTRY_CLOSED && !entry->caught &&
        (!entry->pod.name || text_eq(entry->pod.name, pod->name))) {
        entry->caught = arena_text(&nominator->arena, pod->uid);
        entry->caught_ms = now_ms;
    }
    if (entry && text_eq(entry->caught, pod->uid)) {
        passage.now = entry->state != ENTRY_EXPECTING || now_ms - entry->caught_ms >= WORD_MS;
        passage.node = entry->pod.node;
        entry->state = passage.now ? ENTRY_CLOSED : entry->state;
    }
    pthread_mutex_unlock(&nominator->lock);
    return passage;
}

/* The gate is lifted whatever becomes of the nomination. */
static void let_through(struct nominator *nominator, const struct meta *pod, const char *node,
                        int64_t *next_try_ms)
{
    struct error why;
    if (node && !kube_nominate_pod(nominator->kube, pod, node, &why))
        log_warning("pod %s/%s is left to the scheduler, with no nomination for %s: %s",
                    pod->namespace, pod->name, node, why.text);
    bool lifted = kube_lift_gate(nominator->kube, pod, &why);
    if (!lifted && !*next_try_ms)
        kube_warn_of_gate(pod, &why);
    *next_try_ms = lifted ? INT64_MAX : clock_steady_ms() + RETRY_MS;
}

static void tend_gate(struct nominator *nominator)
{
    struct objects pods = store_list(nominator->store, KIND_POD);
    bool stuck = false;
    nominator->gated = 0;
    EACH (object, pods) {
        const struct pod *pod = *object;
        if (!pod_awaits_nomination(pod))
            continue;
        int64_t *next_try_ms = map_counter(&nominator->tries, pod->meta.uid, strlen(pod->meta.uid));
        if (*next_try_ms == INT64_MAX)
            continue;
        struct passage passage = decide(nominator, &pod->meta);
        if (!passage.ours)
            continue;
        if (passage.now && clock_steady_ms() >= *next_try_ms)
            let_through(nominator, &pod->meta, passage.node, next_try_ms);
        nominator->gated += *next_try_ms != INT64_MAX;
        stuck |= *next_try_ms && *next_try_ms != INT64_MAX;
    }
    pthread_mutex_lock(&nominator->lock);
    nominator->stuck = stuck;
    pthread_mutex_unlock(&nominator->lock);
}

/* One write to the ConfigMap. */
struct update {
    struct arena arena;
    struct VEC(struct entry *) entries; /* those that it renews, then those that it removes */
    struct VEC(const char *) renewed;   /* their owners */
    struct VEC(const char *) removed;
};

/* An entry is written only while the pods that it gates can be seen. */
static void draft_update(struct nominator *nominator, struct update *update)
{
    int64_t now_ms = clock_steady_ms();
    size_t kept = 0;
    pthread_mutex_lock(&nominator->lock);
    EACH_POINTER (entry, nominator->entries) {
        if (entry->state != ENTRY_CLOSED &&
            (!entry->written_ms || now_ms - entry->written_ms >= NOMINATION_RENEWAL_MS) &&
            informer_fresh(nominator->informer, &nominator->trouble)) {
            entry->listed = true;
            VEC_PUSH(&update->arena, &update->entries, entry);
            VEC_PUSH(&update->arena, &update->renewed, entry->pod.owner);
        }
        if (entry->listed)
            entry->needed_ms = now_ms;
        if (entry->state != ENTRY_CLOSED || now_ms - entry->needed_ms < NOMINATION_LASTS_MS)
            nominator->entries.items[kept++] = entry;
    }
    nominator->entries.count = kept;
    EACH_POINTER (entry, nominator->entries) {
        if (entry->state == ENTRY_CLOSED && entry->listed) {
            VEC_PUSH(&update->arena, &update->entries, entry);
            VEC_PUSH(&update->arena, &update->removed, entry->pod.owner);
        }
    }
    pthread_mutex_unlock(&nominator->lock);
}

static void send_update(struct nominator *nominator, const struct update *update)
{
    struct error why;
    bool done =
        kube_write_nominations(nominator->kube, nominator->map,
                               (struct texts){update->renewed.items, update->renewed.count},
                               (struct texts){update->removed.items, update->removed.count}, &why);
    bool refused = !done && (why.status == 403 || why.status == 404);
    int64_t now_ms = clock_steady_ms();
    nominator->next_write_ms = done ? 0 : now_ms + RETRY_MS;
    if (update->removed.count)
        nominator->removed_ms = now_ms;
    pthread_mutex_lock(&nominator->lock);
    for (size_t i = 0; done && i < update->entries.count; i++) {
        update->entries.items[i]->listed = i < update->renewed.count;
        update->entries.items[i]->written_ms = now_ms;
    }
    if (!done)
        nominator->trouble = why;
    if (refused)
        nominator->refused_ms = now_ms;
    /* One that cannot be removed has lapsed in the end. */
    EACH_POINTER (entry, update->entries)
        if (!done && entry->state == ENTRY_CLOSED &&
            (entry->written_ms ? now_ms - entry->written_ms >= NOMINATION_LASTS_MS : refused))
            entry->listed = false;
    pthread_mutex_unlock(&nominator->lock);
}

static void tend_entries(struct nominator *nominator)
{
    struct update update = {0};
    if (clock_steady_ms() >= nominator->next_write_ms)
        draft_update(nominator, &update);
    if (update.entries.count)
        send_update(nominator, &update);
    arena_free(&update.arena);
}

static bool is_overdue(void *context)
{
    struct nominator *nominator = context;
    pthread_mutex_lock(&nominator->lock);
    bool overdue = nominator->stop_ms && clock_steady_ms() >= nominator->stop_ms;
    pthread_mutex_unlock(&nominator->lock);
    return overdue;
}

static bool is_done(struct nominator *nominator)
{
    pthread_mutex_lock(&nominator->lock);
    bool done = nominator->stop_ms && !nominator->gated &&
                clock_steady_ms() - nominator->removed_ms >= LINGER_MS;
    EACH_POINTER (entry, nominator->entries)
        done &= !entry->listed;
    pthread_mutex_unlock(&nominator->lock);
    return done || is_overdue(nominator);
}

static void *run(void *context)
{
    struct nominator *nominator = context;
    while (!is_done(nominator)) {
        (void)informer_pump(nominator->informer, LOOK_MS);
        tend_gate(nominator);
        tend_entries(nominator);
        informer_collect(nominator->informer);
    }
    return NULL;
}

static void destroy(struct nominator *nominator)
{
    informer_free(nominator->informer);
    store_free(nominator->store);
    kube_free(nominator->kube);
    pthread_mutex_destroy(&nominator->lock);
    arena_free(&nominator->tries_arena);
    arena_free(&nominator->arena);
    free(nominator);
}

/* No QPS holds a gate shut. The requests are bounded by the pods that others create. */
struct nominator *nominator_start(const struct kubeconfig *config, struct nominations map,
                                  struct error *error)
{
    struct nominator *nominator = memory_alloc(1, sizeof *nominator);
    pthread_mutex_init(&nominator->lock, NULL);
    nominator->map = map;
    nominator->tries.arena = &nominator->tries_arena;
    nominator->kube =
        kube_new(config, (struct kube_options){.qps = -1, .cancel = {is_overdue, nominator}});
    nominator->kube->credentials.unattended = true;
    nominator->store = store_new();
    nominator->informer = informer_new_for_unbound_pods(nominator->kube, nominator->store);
    int failure = pthread_create(&nominator->thread, NULL, run, nominator);
    if (!failure)
        return nominator;
    error_format(error, ERROR_SYSTEM, "start a thread: %s", strerror(failure));
    destroy(nominator);
    return NULL;
}

void nominator_stop(struct nominator *nominator)
{
    if (!nominator)
        return;
    pthread_mutex_lock(&nominator->lock);
    nominator->stop_ms = clock_steady_ms() + LONGEST_STOP_MS;
    EACH_POINTER (entry, nominator->entries)
        entry->state = ENTRY_CLOSED;
    pthread_mutex_unlock(&nominator->lock);
    pthread_join(nominator->thread, NULL);
    destroy(nominator);
}

static struct entry *add_entry(struct nominator *nominator, struct expected_pod pod)
{
    struct arena *arena = &nominator->arena;
    pthread_mutex_lock(&nominator->lock);
    struct entry *entry = ARENA_NEW(arena, struct entry);
    entry->pod = (struct expected_pod){arena_text(arena, pod.owner),
                                       pod.name ? arena_text(arena, pod.name) : NULL,
                                       arena_text(arena, pod.node)};
    size_t at = 0;
    while (at < nominator->entries.count &&
           !text_eq(nominator->entries.items[at]->pod.owner, pod.owner))
        at++;
    if (at == nominator->entries.count)
        VEC_PUSH(arena, &nominator->entries, entry);
    entry->listed = nominator->entries.items[at]->listed;
    nominator->entries.items[at] = entry;
    pthread_mutex_unlock(&nominator->lock);
    return entry;
}

bool nominator_expect(struct nominator *nominator, struct expected_pod pod, struct cancel cancel,
                      struct error *error)
{
    pthread_mutex_lock(&nominator->lock);
    bool stuck = nominator->stuck;
    error_format(&nominator->trouble, ERROR_NETWORK, "ConfigMap %s/%s was not written in time",
                 nominator->map.namespace, nominator->map.name);
    pthread_mutex_unlock(&nominator->lock);
    if (stuck)
        return error_set(error, ERROR_SERVER, "another pod's scheduling gate cannot be lifted");

    int64_t began_ms = clock_steady_ms();
    const struct entry *entry = add_entry(nominator, pod);
    bool written = false, hopeless = false;
    while (!written && !hopeless && wait_until(clock_steady_ms() + LOOK_MS / 2, cancel, error)) {
        pthread_mutex_lock(&nominator->lock);
        written = entry->written_ms != 0;
        hopeless =
            nominator->refused_ms > began_ms || clock_steady_ms() - began_ms >= FIRST_WRITE_MS;
        *error = nominator->trouble;
        pthread_mutex_unlock(&nominator->lock);
    }
    if (!written)
        nominator_forget(nominator, pod.owner);
    return written;
}

bool nominator_send(struct nominator *nominator, const char *owner, const char *node)
{
    pthread_mutex_lock(&nominator->lock);
    struct entry *entry = find_entry(nominator, owner);
    bool in_time = entry && entry->state == ENTRY_EXPECTING;
    if (in_time) {
        entry->state = ENTRY_DECIDED;
        entry->pod.node = node ? arena_text(&nominator->arena, node) : NULL;
    }
    pthread_mutex_unlock(&nominator->lock);
    return in_time;
}

void nominator_forget(struct nominator *nominator, const char *owner)
{
    pthread_mutex_lock(&nominator->lock);
    struct entry *entry = find_entry(nominator, owner);
    if (entry)
        entry->state = ENTRY_CLOSED;
    pthread_mutex_unlock(&nominator->lock);
}

int64_t nominator_waited_ms(struct nominator *nominator)
{
    int64_t waited_ms = 0;
    if (!nominator)
        return 0;
    pthread_mutex_lock(&nominator->lock);
    EACH_POINTER (entry, nominator->entries)
        if (entry->caught && entry->state == ENTRY_EXPECTING)
            waited_ms = MAX(waited_ms, 1 + clock_steady_ms() - entry->caught_ms);
    pthread_mutex_unlock(&nominator->lock);
    return waited_ms;
}
