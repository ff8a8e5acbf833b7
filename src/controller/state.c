#include "state.h"

#include <glib.h>

#include "respread/clock.h"
#include "respread/log.h"
#include "respread/youngest.h"
#include "state_format.h"

#define SAVE_EVERY_MS (5 * SECOND_MS)
#define CONFLICT_ATTEMPTS 3

void state_init(struct state *state, struct kube *kube, const char *namespace, const char *name)
{
    *state = (struct state){.kube = text_empty(name) ? NULL : kube,
                            .map = {.namespace = namespace, .name = name, .key = STATE_KEY}};
}

void state_free(struct state *state)
{
    history_free(&state->history);
    arena_free(&state->arena);
}

/* The same trouble in every cycle is told once. */
static void warn(struct state *state, const struct error *error, const char *consequence)
{
    uint64_t digest = map_hash(error->text, strlen(error->text));
    if (digest != state->warned)
        log_warning("%s; %s", error->text, consequence);
    state->warned = digest;
}

static void remember(struct state *state, const struct config_map *map)
{
    struct arena arena = {0};
    state->map.value = map->value ? arena_text(&arena, map->value) : NULL;
    state->map.stored = map->stored ? arena_text(&arena, map->stored) : NULL;
    arena_free(&state->arena);
    state->arena = arena;
    state->known = true;
}

/* Unsaved changes are merged with what was read; otherwise that wins, so that deleting the
 * ConfigMap lifts every back-off. */
static bool adopt(struct state *state, const struct config_map *map, struct error *error)
{
    struct history stored = {0};
    if (!text_empty(map->value) && !state_decode(map->value, &stored, error))
        return error_wrap(error,
                          "ConfigMap %s/%s is left as it is; delete it to start afresh: " STATE_KEY,
                          map->namespace, map->name);
    if (state->changed)
        history_merge(&stored, &state->history);
    history_free(&state->history);
    state->history = stored;
    return true;
}

static bool fetch(struct state *state, struct error *error)
{
    struct arena scratch = {0};
    struct config_map map = state->map;
    bool done = kube_read_config_map(state->kube, &scratch, &map, error) &&
                (text_eq(map.value, state->map.value) || adopt(state, &map, error));
    state->known = false;
    if (done)
        remember(state, &map);
    arena_free(&scratch);
    return done;
}

void state_load(struct state *state, int64_t now_ms)
{
    struct error error;
    if (state->kube && !fetch(state, &error) && error.kind != ERROR_CANCELLED)
        warn(state, &error, "going on without the back-offs of earlier runs");
    history_expire(&state->history, now_ms);
}

static bool put(struct state *state, int64_t now_ms, struct error *error)
{
    struct arena scratch = {0};
    struct config_map map = state->map;
    history_expire(&state->history, now_ms);
    map.value = state_encode(&state->history, &scratch);
    bool done = kube_write_config_map(state->kube, &scratch, &map, error);
    state->known = false;
    if (done)
        remember(state, &map);
    arena_free(&scratch);
    return done;
}

bool state_save(struct state *state, int64_t now_ms)
{
    if (!state->kube || !state->changed || clock_steady_ms() < state->due_ms)
        return true;
    struct error error;
    for (int attempt = 0; attempt < CONFLICT_ATTEMPTS && state->changed; attempt++) {
        if ((state->known || fetch(state, &error)) && put(state, now_ms, &error))
            state->changed = false;
        else if (error.status != 409 && error.status != 404) /* rewritten, or deleted */
            break;
    }
    state->due_ms = clock_steady_ms() + SAVE_EVERY_MS;
    if (state->changed)
        warn(state, &error, "back-offs and move counts will not outlive this process");
    else
        state->warned = 0;
    return !state->changed;
}

void state_hurry(struct state *state)
{
    state->due_ms = 0;
}

/* It is stored, so it must not differ from one build to the next. Never 0. */
static uint32_t digest_cordons(const struct store *store)
{
    uint32_t digest = 1;
    struct objects nodes = store_list(store, KIND_NODE);
    EACH (object, nodes) {
        const struct node *node = *object;
        if (node->unschedulable)
            digest = digest * 1000003 + g_str_hash(node->meta.name);
    }
    return digest ? digest : 1;
}

void state_see_nodes(struct state *state, const struct store *store,
                     const struct policy_set *policies, int64_t now_ms)
{
    uint64_t version = store_kind_version(store, KIND_NODE);
    if (!state->cordoned || version != state->nodes_version)
        state->cordoned = digest_cordons(store);
    state->nodes_version = version;
    int64_t quiet_ms = policies->cluster.quiet_ms;
    /* A tenant's would join separate upgrades into one, whose hour of quiet is long used up. */
    EACH (policy, policies->namespaces)
        quiet_ms = MAX(quiet_ms, (policy->platform ? policy->platform : policy)->quiet_ms);
    state->changed |= history_see_cordons(&state->history, state->cordoned, quiet_ms, now_ms);
}

void state_see_pods(struct state *state, const struct store *store, int64_t now_ms)
{
    state->changed |= history_see_replacements(&state->history, store, now_ms);
    for (size_t i = state->history.namespaces.count; i-- > 0;) {
        const struct history_namespace *known = &state->history.namespaces.items[i];
        if (youngest_pod_ms(store, known->name) > known->youngest_ms) {
            history_forget_namespace(&state->history, known->name);
            state->changed = true;
        }
    }
}

void state_await_creation(struct state *state, const struct store *store, const struct move *move,
                          bool failed, int64_t now_ms)
{
    history_set_namespace(&state->history, move->namespace, failed ? "" : move->workload, now_ms,
                          youngest_pod_ms(store, move->namespace));
    state->changed = true;
}

void state_end_waiting(struct state *state, const char *namespace)
{
    const struct history_namespace *known = history_find_namespace(&state->history, namespace);
    if (known && *known->awaited) {
        history_forget_namespace(&state->history, namespace);
        state->changed = true;
    }
}

void state_note_pod(struct state *state, const struct move *move, enum pod_note note,
                    const char *uid)
{
    history_note_pod(history_entry(&state->history, move->namespace, move->workload), note,
                     move->started_ms, uid);
    state->changed = true;
}

void state_add_move(struct state *state, const struct move *move, int64_t now_ms)
{
    history_add_moves(history_entry(&state->history, move->namespace, move->workload), 1, now_ms);
    state->changed = true;
}

void state_add_success(struct state *state, const struct move *move, int64_t now_ms)
{
    struct history_entry *entry = history_entry(&state->history, move->namespace, move->workload);
    state->changed |= entry->misses > 0;
    history_add_success(entry, now_ms);
}

int64_t state_add_miss(struct state *state, const struct move *move, int64_t now_ms)
{
    struct history_entry *entry = history_entry(&state->history, move->namespace, move->workload);
    history_add_miss(entry, now_ms);
    state->changed = true;
    state_hurry(state);
    return entry->backed_off_until_ms;
}
