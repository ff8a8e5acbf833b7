#include "state_format.h"

#include "respread/clock.h"
#include "respread/json_value.h"
#include "respread/text.h"

/* Far above any real count, and far below where sums overflow. */
#define LARGEST_COUNT 1000000000

static int compare_importance(const void *a, const void *b)
{
    const struct history_entry *left = *(const struct history_entry *const *)a,
                               *right = *(const struct history_entry *const *)b;
    if (left->backed_off_until_ms != right->backed_off_until_ms)
        return left->backed_off_until_ms > right->backed_off_until_ms ? -1 : 1;
    int64_t more = history_moves(right) - history_moves(left);
    if (more)
        return more < 0 ? -1 : 1;
    int order = text_compare(left->namespace, right->namespace);
    return order ? order : text_compare(left->workload, right->workload);
}

static const char *const note_keys[] = {
    [NOTE_CREATED] = "created", [NOTE_EVACUATING] = "evacuating"};

/* A time of 0 is left out. */
static void put_time(json_t *object, const char *key, int64_t at_ms)
{
    if (at_ms)
        json_object_set_new(object, key, json_string(clock_time(at_ms).text));
}

static void append(json_t *object, const char *key, json_t *item)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    json_array_append_new(json_object_get(object, key), item);
}

static json_t *encode_entry(const struct history_entry *entry)
{
    json_t *item = json_pack("{so so}", "namespace", json_value_text(entry->namespace), "workload",
                             json_value_text(entry->workload));
    if (entry->backed_off_until_ms) {
        json_object_set_new(item, "misses", json_integer(entry->misses));
        json_object_set_new(item, "backedOffUntil",
                            json_string(clock_time(entry->backed_off_until_ms).text));
    }
    json_t *moves = json_array();
    EACH (tally, entry->moves)
        json_array_append_new(moves, json_pack("{ss sI}", "at", clock_time(tally->last_ms).text,
                                               "count", (json_int_t)tally->count));
    json_object_set_new(item, "moves", moves);
    EACH (noted, entry->pods)
        append(item, note_keys[noted->note],
               json_pack("{ss so}", "at", clock_time(noted->at_ms).text, "uid",
                         json_value_text(noted->uid)));
    return item;
}

static void encode_cluster(const struct history *history, json_t *root)
{
    EACH (known, history->namespaces) {
        json_t *item = json_pack("{so}", "name", json_value_text(known->name));
        if (*known->awaited)
            json_object_set_new(item, "awaited", json_value_text(known->awaited));
        put_time(item, "since", known->since_ms);
        put_time(item, "youngestPod", known->youngest_ms);
        append(root, "namespaces", item);
    }
    if (!history->cordons.digest)
        return;
    json_t *cordons = json_pack("{sI}", "digest", (json_int_t)history->cordons.digest);
    put_time(cordons, "changed", history->cordons.changed_ms);
    put_time(cordons, "since", history->cordons.since_ms);
    json_object_set_new(root, "cordons", cordons);
}

static size_t written_bytes(const json_t *json)
{
    return json_dumpb(json, NULL, 0, JSON_COMPACT);
}

const char *state_encode(const struct history *history, struct arena *arena)
{
    struct VEC(const struct history_entry *) ranked = {0};
    EACH_POINTER (entry, history->entries)
        VEC_PUSH(arena, &ranked, entry);
    VEC_SORT(&ranked, compare_importance);

    json_t *workloads = json_array();
    json_t *root = json_pack("{si so}", "version", STATE_VERSION, "workloads", workloads);
    encode_cluster(history, root);
    size_t bytes = written_bytes(root);
    EACH_POINTER (entry, ranked) {
        json_t *item = encode_entry(entry);
        bytes += written_bytes(item) + strlen(",");
        if (bytes >= STATE_MAX_BYTES) {
            json_decref(item);
            break;
        }
        json_array_append_new(workloads, item);
    }
    struct buffer text = {0};
    json_value_write(root, 0, &text);
    return buffer_finish(&text, arena);
}

static bool get_time(const json_t *object, const char *key, int64_t *at_ms)
{
    const json_t *value = json_object_get(object, key);
    *at_ms = 0;
    return !value || (json_is_string(value) && clock_parse_time(json_string_value(value), at_ms));
}

static bool decode_notes(const json_t *item, struct history_entry *entry)
{
    for (enum pod_note note = 0; note < COUNT_OF(note_keys); note++) {
        const json_t *notes = json_object_get(item, note_keys[note]);
        for (size_t i = 0; i < json_array_size(notes); i++) {
            const char *uid = json_string_value(json_object_get(json_array_get(notes, i), "uid"));
            int64_t at_ms;
            if (!uid || !get_time(json_array_get(notes, i), "at", &at_ms))
                return false;
            history_note_pod(entry, note, at_ms, uid);
        }
    }
    return true;
}

static bool decode_cluster(json_t *root, struct history *history)
{
    const json_t *namespaces = json_object_get(root, "namespaces"),
                 *cordons = json_object_get(root, "cordons");
    for (size_t i = 0; i < json_array_size(namespaces); i++) {
        json_t *item = json_array_get(namespaces, i);
        const char *name, *awaited = "";
        int64_t since_ms, youngest_ms;
        if (json_unpack(item, "{s:s, s?s}", "name", &name, "awaited", &awaited) != 0 ||
            !get_time(item, "since", &since_ms) || !get_time(item, "youngestPod", &youngest_ms))
            return false;
        history_set_namespace(history, name, awaited, since_ms, youngest_ms);
    }
    history->cordons.digest = (uint32_t)json_integer_value(json_object_get(cordons, "digest"));
    return get_time(cordons, "changed", &history->cordons.changed_ms) &&
           get_time(cordons, "since", &history->cordons.since_ms);
}

static bool decode_tally(json_t *item, struct history_entry *entry)
{
    const char *at;
    json_int_t count;
    int64_t at_ms;
    if (json_unpack(item, "{s:s, s:I}", "at", &at, "count", &count) != 0 || count < 0 ||
        count > LARGEST_COUNT || !clock_parse_time(at, &at_ms))
        return false;
    history_add_moves(entry, count, at_ms);
    return true;
}

static bool decode_entry(json_t *item, struct history *history)
{
    const char *namespace, *workload, *until = NULL;
    json_int_t misses = 0;
    json_t *moves = NULL;
    if (json_unpack(item, "{s:s, s:s, s?I, s?s, s?o}", "namespace", &namespace, "workload",
                    &workload, "misses", &misses, "backedOffUntil", &until, "moves", &moves) != 0 ||
        misses < 0 || misses > LARGEST_COUNT || (moves && !json_is_array(moves)))
        return false;
    struct history_entry *entry = history_entry(history, namespace, workload);
    entry->misses = misses;
    for (size_t i = 0; i < json_array_size(moves); i++)
        if (!decode_tally(json_array_get(moves, i), entry))
            return false;
    return decode_notes(item, entry) &&
           (!until || clock_parse_time(until, &entry->backed_off_until_ms));
}

static bool decode_root(json_t *root, struct history *history, struct error *error)
{
    json_int_t version = json_integer_value(json_object_get(root, "version"));
    if (version > STATE_VERSION)
        return error_set(error, ERROR_INPUT, "version %lld is from a newer respread", version);
    const json_t *workloads = json_object_get(root, "workloads");
    if (version != STATE_VERSION || !json_is_array(workloads))
        return error_set(error, ERROR_INPUT, "it lacks a version or a list of workloads");
    for (size_t i = 0; i < json_array_size(workloads); i++)
        if (!decode_entry(json_array_get(workloads, i), history))
            return error_set(error, ERROR_INPUT, "workload %zu is malformed", i + 1);
    return decode_cluster(root, history) ||
           error_set(error, ERROR_INPUT, "its namespaces or cordons are malformed");
}

bool state_decode(const char *text, struct history *history, struct error *error)
{
    json_error_t failure;
    json_t *root = json_loads(text, 0, &failure);
    if (!root)
        return error_set(error, ERROR_INPUT, "line %d: %s", failure.line, failure.text);
    bool done = decode_root(root, history, error);
    json_decref(root);
    if (!done)
        history_free(history);
    return done;
}
