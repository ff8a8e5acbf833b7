#include "respread/history.h"

#include <stdlib.h>

#include "respread/clock.h"
#include "respread/text.h"

#define FIRST_BACK_OFF_MS (10 * MINUTE_MS)
#define DAILY_MOVES_PER_REPLICA 2
#define LONGEST_QUIET_MS HOUR_MS
/* A pod that keeps restarting is Ready in between. */
#define STEADY_MS (2 * MINUTE_MS)

static const int64_t note_lasts_ms[] = {
    [NOTE_CREATED] = 30 * MINUTE_MS, [NOTE_EVACUATING] = 15 * MINUTE_MS};
/* A replacement is remembered for as long as it is down, and history_see_replacements drops it. */
static const int64_t note_kept_ms[] = {
    [NOTE_CREATED] = 30 * DAY_MS, [NOTE_EVACUATING] = 15 * MINUTE_MS};

/* Whether the workload has an entry; `at` is where it is, or belongs. */
static bool locate(const struct history *history, const char *namespace, const char *workload,
                   size_t *at)
{
    size_t end = history->entries.count;
    for (*at = 0; *at < end;) {
        size_t middle = *at + (end - *at) / 2;
        const struct history_entry *entry = history->entries.items[middle];
        int order = text_compare(entry->namespace, namespace);
        order = order ? order : text_compare(entry->workload, workload);
        if (order == 0) {
            *at = middle;
            return true;
        }
        if (order < 0)
            *at = middle + 1;
        else
            end = middle;
    }
    return false;
}

/* When the moves of the last day will no longer exceed `allowed`; 0 if they never did. */
static int64_t drifting_until(const struct history_entry *entry, int64_t allowed)
{
    for (size_t i = entry->moves.count; i-- > 0;) {
        allowed -= entry->moves.items[i].count;
        if (allowed < 0)
            return entry->moves.items[i].last_ms + DAY_MS;
    }
    return 0;
}

enum hold_reason history_holds(const struct history *history, const char *namespace,
                               const char *workload, int64_t replicas, int64_t now_ms,
                               int64_t *until_ms)
{
    size_t at;
    if (!history || !locate(history, namespace, workload, &at))
        return HOLD_NONE;
    const struct history_entry *entry = history->entries.items[at];
    int64_t drifting_ms = drifting_until(entry, DAILY_MOVES_PER_REPLICA * MAX(replicas, 1));
    int64_t end_ms = MAX(drifting_ms, entry->backed_off_until_ms);
    if (end_ms <= now_ms)
        return HOLD_NONE;
    if (until_ms)
        *until_ms = end_ms;
    return end_ms == drifting_ms ? HOLD_KEEPS_DRIFTING : HOLD_BACKED_OFF;
}

bool history_moved_since(const struct history *history, const char *namespace, const char *workload,
                         int64_t since_ms)
{
    size_t at;
    if (!history || !locate(history, namespace, workload, &at))
        return false;
    const struct history_entry *entry = history->entries.items[at];
    return entry->moves.count && entry->moves.items[entry->moves.count - 1].last_ms >= since_ms;
}

/* Kubernetes' times are whole seconds. */
static bool is_about(const struct history_pod *noted, const struct meta *pod)
{
    return *noted->uid ? text_eq(noted->uid, pod->uid)
                       : pod->created_ms + SECOND_MS > noted->at_ms &&
                             pod->created_ms < noted->at_ms + note_lasts_ms[noted->note];
}

int64_t history_noted_until(const struct history *history, const char *workload,
                            const struct meta *pod, enum pod_note note, bool unseen)
{
    size_t at;
    int64_t until_ms = 0;
    if (!history || !locate(history, pod->namespace, workload, &at))
        return 0;
    EACH (noted, history->entries.items[at]->pods)
        if (noted->note == note && (unseen || *noted->uid) && is_about(noted, pod))
            until_ms = MAX(until_ms, noted->at_ms + note_lasts_ms[note]);
    return until_ms;
}

const struct history_namespace *history_find_namespace(const struct history *history,
                                                       const char *namespace)
{
    for (size_t i = 0; history && i < history->namespaces.count; i++)
        if (text_eq(history->namespaces.items[i].name, namespace))
            return &history->namespaces.items[i];
    return NULL;
}

int64_t history_quiet_until(const struct history *history, int64_t quiet_ms)
{
    if (!history || !history->cordons.changed_ms)
        return 0;
    /* A tenant's quietTime may outlast the run of changes. */
    const struct history_cordons *cordons = &history->cordons;
    return MIN(cordons->changed_ms + quiet_ms,
               (cordons->since_ms ? cordons->since_ms : cordons->changed_ms) + LONGEST_QUIET_MS);
}

struct history_entry *history_entry(struct history *history, const char *namespace,
                                    const char *workload)
{
    size_t at;
    if (locate(history, namespace, workload, &at))
        return history->entries.items[at];
    struct history_entry *entry = memory_alloc(1, sizeof *entry);
    entry->namespace = memory_text(namespace);
    entry->workload = memory_text(workload);
    VEC_PUSH(NULL, &history->entries, entry);
    struct history_entry **place = &history->entries.items[at];
    memmove(place + 1, place, (history->entries.count - 1 - at) * sizeof *place);
    return *place = entry;
}

void history_add_moves(struct history_entry *entry, int64_t count, int64_t now_ms)
{
    struct history_tally *last =
        entry->moves.count ? &entry->moves.items[entry->moves.count - 1] : NULL;
    /* A clock that stepped back joins the last tally too, which keeps them in order. */
    if (last && now_ms / HOUR_MS <= last->last_ms / HOUR_MS)
        *last = (struct history_tally){MAX(last->last_ms, now_ms), last->count + count};
    else
        VEC_PUSH(NULL, &entry->moves, (struct history_tally){now_ms, count});
}

void history_add_miss(struct history_entry *entry, int64_t now_ms)
{
    if (now_ms < entry->backed_off_until_ms)
        return;
    int64_t back_off_ms = FIRST_BACK_OFF_MS;
    for (int64_t i = 0; i < entry->misses && back_off_ms < DAY_MS; i++)
        back_off_ms *= 2;
    entry->misses++;
    entry->backed_off_until_ms = now_ms + MIN(back_off_ms, DAY_MS);
}

void history_add_success(struct history_entry *entry, int64_t now_ms)
{
    if (now_ms < entry->backed_off_until_ms)
        return;
    entry->misses = 0;
    entry->backed_off_until_ms = 0;
}

static void drop_note(struct history_entry *entry, struct history_pod *noted)
{
    free(noted->uid);
    *noted = entry->pods.items[--entry->pods.count];
}

void history_note_pod(struct history_entry *entry, enum pod_note note, int64_t at_ms,
                      const char *uid)
{
    EACH (noted, entry->pods) {
        if (noted->note == note && (*noted->uid ? text_eq(noted->uid, uid)
                                                : noted->at_ms / SECOND_MS == at_ms / SECOND_MS)) {
            drop_note(entry, noted);
            break;
        }
    }
    if (uid)
        VEC_PUSH(NULL, &entry->pods, (struct history_pod){note, at_ms, memory_text(uid)});
}

bool history_has_recovered(const struct pod *replacement, int64_t now_ms)
{
    if (!pod_is_ready(replacement))
        return replacement->phase == PHASE_SUCCEEDED;
    bool keeps_restarting = false;
    EACH (status, replacement->containers)
        keeps_restarting |= status->restart_count > 1;
    return !keeps_restarting ||
           conditions_find(replacement->conditions, "Ready")->changed_ms + STEADY_MS <= now_ms;
}

static bool is_still_down(const struct history_pod *noted, struct objects pods, int64_t now_ms)
{
    EACH (object, pods) {
        const struct pod *pod = *object;
        if (is_about(noted, &pod->meta) && !history_has_recovered(pod, now_ms))
            return true;
    }
    return false;
}

bool history_see_replacements(struct history *history, const struct store *store, int64_t now_ms)
{
    bool changed = false;
    EACH_POINTER (entry, history->entries) {
        for (size_t i = entry->pods.count; i-- > 0;) {
            struct history_pod *noted = &entry->pods.items[i];
            if (noted->note != NOTE_CREATED ||
                noted->at_ms + note_lasts_ms[NOTE_CREATED] > now_ms ||
                is_still_down(noted, store_list_in(store, KIND_POD, entry->namespace), now_ms))
                continue;
            drop_note(entry, noted);
            changed = true;
        }
    }
    return changed;
}

void history_set_namespace(struct history *history, const char *name, const char *awaited,
                           int64_t since_ms, int64_t youngest_ms)
{
    struct history_namespace known = {memory_text(name), memory_text(awaited), since_ms,
                                      youngest_ms};
    history_forget_namespace(history, name);
    VEC_PUSH(NULL, &history->namespaces, known);
}

void history_forget_namespace(struct history *history, const char *name)
{
    EACH (known, history->namespaces) {
        if (text_eq(known->name, name)) {
            size_t at = (size_t)(known - history->namespaces.items);
            free(known->name);
            free(known->awaited);
            VEC_REMOVE(&history->namespaces, at);
            return;
        }
    }
}

/* A run of changes ends only when a look finds all quiet. For a CronJob that sees a change each
 * time, however long its period, it is one run. */
bool history_see_cordons(struct history *history, uint32_t digest, int64_t quiet_ms, int64_t now_ms)
{
    struct history_cordons *cordons = &history->cordons;
    if (!cordons->digest)
        cordons->digest = digest;
    else if (cordons->digest != digest)
        *cordons = (struct history_cordons){digest, now_ms,
                                            cordons->since_ms ? cordons->since_ms : now_ms};
    else if (cordons->since_ms && now_ms >= cordons->changed_ms + MAX(quiet_ms, 1))
        cordons->since_ms = 0;
    else
        return false;
    return true;
}

int64_t history_moves(const struct history_entry *entry)
{
    int64_t total = 0;
    EACH (tally, entry->moves)
        total += tally->count;
    return total;
}

void history_merge(struct history *history, const struct history *other)
{
    if (!history->cordons.digest ||
        (other->cordons.digest && other->cordons.changed_ms >= history->cordons.changed_ms))
        history->cordons = other->cordons;
    EACH (theirs, other->namespaces) {
        const struct history_namespace *ours = history_find_namespace(history, theirs->name);
        if (!ours || ours->since_ms <= theirs->since_ms)
            history_set_namespace(history, theirs->name, theirs->awaited, theirs->since_ms,
                                  theirs->youngest_ms);
    }
    EACH_POINTER (theirs, other->entries) {
        struct history_entry *ours = history_entry(history, theirs->namespace, theirs->workload);
        if (theirs->backed_off_until_ms > ours->backed_off_until_ms) {
            ours->backed_off_until_ms = theirs->backed_off_until_ms;
            ours->misses = theirs->misses;
        }
        EACH (noted, theirs->pods)
            history_note_pod(ours, noted->note, noted->at_ms, noted->uid);
        if (history_moves(theirs) <= history_moves(ours))
            continue;
        ours->moves.count = 0;
        EACH (tally, theirs->moves)
            history_add_moves(ours, tally->count, tally->last_ms);
    }
}

static void free_entry(struct history_entry *entry)
{
    free(entry->namespace);
    free(entry->workload);
    free(entry->moves.items);
    EACH (noted, entry->pods)
        free(noted->uid);
    free(entry->pods.items);
    free(entry);
}

/* Whether anything is left. */
static bool expire_entry(struct history_entry *entry, int64_t now_ms)
{
    size_t kept = 0;
    EACH (tally, entry->moves)
        if (tally->last_ms + DAY_MS > now_ms)
            entry->moves.items[kept++] = *tally;
    entry->moves.count = kept;
    for (size_t i = entry->pods.count; i-- > 0;) {
        struct history_pod *noted = &entry->pods.items[i];
        if (noted->at_ms + note_kept_ms[noted->note] <= now_ms)
            drop_note(entry, noted);
    }
    if (entry->backed_off_until_ms + DAY_MS <= now_ms)
        history_add_success(entry, now_ms);
    return kept || entry->pods.count || entry->backed_off_until_ms;
}

void history_expire(struct history *history, int64_t now_ms)
{
    size_t kept = 0;
    EACH_POINTER (entry, history->entries) {
        if (expire_entry(entry, now_ms))
            history->entries.items[kept++] = entry;
        else
            free_entry(entry);
    }
    history->entries.count = kept;
    for (size_t i = history->namespaces.count; i-- > 0;)
        if (history->namespaces.items[i].since_ms + DAY_MS <= now_ms)
            history_forget_namespace(history, history->namespaces.items[i].name);
}

void history_free(struct history *history)
{
    EACH_POINTER (entry, history->entries)
        free_entry(entry);
    free(history->entries.items);
    EACH (known, history->namespaces) {
        free(known->name);
        free(known->awaited);
    }
    free(history->namespaces.items);
    *history = (struct history){0};
}
