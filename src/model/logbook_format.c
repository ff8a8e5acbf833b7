/* The logbook as JSON. One table for each of its structs serves to write it and to read it. */
#include "respread/logbook.h"

#include <glib.h>

#include "respread/clock.h"

/* No name in Kubernetes is longer. A webhook's refusal may be. */
#define LONGEST_TEXT_BYTES 320
#define MOST_BRAKES 10
#define YEAR_10000_MS INT64_C(253402300800000)

/* A table ends with a row that has no key. */
struct member {
    const char *key;
    size_t offset;
    enum {
        MEMBER_TEXT,
        MEMBER_TIME,
        MEMBER_COUNT,
        MEMBER_BOOL
    } type;
    bool required;
};

// clang-format off
#define MOVE(member) offsetof(struct logged_move, member)
static const struct member move_members[] = {
    {"time", MOVE(at_ms), MEMBER_TIME, .required = true},
    {"namespace", MOVE(namespace), MEMBER_TEXT, .required = true},
    {"pod", MOVE(pod), MEMBER_TEXT, .required = true},
    {"workload", MOVE(workload), .type = MEMBER_TEXT},
    {"strategy", MOVE(strategy), MEMBER_TEXT, .required = true},
    {"rule", MOVE(rule), .type = MEMBER_TEXT},
    {"violation", MOVE(violation), .type = MEMBER_TEXT},
    {"method", MOVE(method), .type = MEMBER_TEXT},
    {"from", MOVE(from), MEMBER_TEXT, .required = true},
    {"to", MOVE(to), .type = MEMBER_TEXT},
    {"replacement", MOVE(replacement), .type = MEMBER_TEXT},
    {"outcome", MOVE(outcome), MEMBER_TEXT, .required = true},
    {"settled", MOVE(settled_ms), .type = MEMBER_TIME},
    {"note", MOVE(note), .type = MEMBER_TEXT},
    {0},
};

#define COUNT(member) offsetof(struct violation_count, member)
static const struct member count_members[] = {
    {"namespace", COUNT(namespace), .type = MEMBER_TEXT},
    {"before", COUNT(before), MEMBER_COUNT, .required = true},
    {"after", COUNT(after), MEMBER_COUNT, .required = true},
    {0},
};

#define CYCLE(member) offsetof(struct logged_cycle, member)
static const struct member cycle_members[] = {
    {"id", CYCLE(id), MEMBER_TEXT, .required = true},
    {"command", CYCLE(command), MEMBER_TEXT, .required = true},
    {"started", CYCLE(started_ms), MEMBER_TIME, .required = true},
    {"finished", CYCLE(finished_ms), .type = MEMBER_TIME},
    {"ended", CYCLE(ended), .type = MEMBER_TEXT},
    {0},
};

#define RUN(member) offsetof(struct last_run, member)
static const struct member run_members[] = {
    {"time", RUN(at_ms), MEMBER_TIME, .required = true},
    {"enforces", RUN(enforces), .type = MEMBER_BOOL},
    {"moves", RUN(moves), .type = MEMBER_COUNT},
    {"violationsLeft", RUN(violations_left), .type = MEMBER_COUNT},
    {"failure", RUN(failure), .type = MEMBER_TEXT},
    {0},
};

static const struct member book_members[] = {
    {"droppedUntil", offsetof(struct logbook, dropped_until_ms), .type = MEMBER_TIME},
    {0},
};
// clang-format on

/* Writing */

static json_t *cut_text(const char *text)
{
    g_autofree char *cut = g_strndup(text ? text : "", LONGEST_TEXT_BYTES);
    return json_value_text(cut);
}

/* NULL for one that is left out. */
static json_t *member_value(const struct member *member, const void *place)
{
    switch (member->type) {
    case MEMBER_TEXT:
        return *(const char *const *)place || member->required
                   ? cut_text(*(const char *const *)place)
                   : NULL;
    case MEMBER_TIME:
        return *(const int64_t *)place || member->required
                   ? json_string(clock_time(*(const int64_t *)place).text)
                   : NULL;
    case MEMBER_COUNT:
        return json_integer(*(const int64_t *)place);
    default:
        return json_boolean(*(const bool *)place);
    }
}

static json_t *write_members(const struct member *members, const void *value)
{
    json_t *object = json_object();
    for (; members->key; members++) {
        json_t *json = member_value(members, (const char *)value + members->offset);
        if (json)
            json_object_set_new(object, members->key, json);
    }
    return object;
}

static json_t *add_array(json_t *object, const char *key)
{
    json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}

static json_t *write_cycle(const struct logged_cycle *cycle)
{
    json_t *object = write_members(cycle_members, cycle), *counts = add_array(object, "violations"),
           *moves = add_array(object, "moves");
    EACH (count, cycle->violations)
        json_array_append_new(counts, write_members(count_members, count));
    EACH (move, cycle->moves)
        json_array_append_new(moves, write_members(move_members, move));
    return object;
}

json_t *logbook_to_json(const struct logbook *book)
{
    json_t *root = write_members(book_members, book);
    if (book->last_run.at_ms) {
        json_t *run = write_members(run_members, &book->last_run),
               *brakes = add_array(run, "brakes");
        for (size_t i = 0; i < MIN(book->last_run.brakes.count, MOST_BRAKES); i++)
            json_array_append_new(brakes, cut_text(book->last_run.brakes.items[i]));
        json_object_set_new(root, "lastRun", run);
    }
    json_t *cycles = add_array(root, "cycles");
    EACH (cycle, book->cycles)
        json_array_append_new(cycles, write_cycle(cycle));
    return root;
}

/* Releases `json`. */
static size_t written_bytes(json_t *json)
{
    size_t bytes = json_dumpb(json, NULL, 0, JSON_COMPACT);
    json_decref(json);
    return bytes;
}

/* Each pass takes a move, or a cycle that has none left. */
static void drop_oldest(struct logbook *book, size_t bytes)
{
    for (size_t dropped = 0; dropped < bytes && book->cycles.count;) {
        struct logged_cycle *oldest = book->cycles.items;
        if (oldest->moves.count) {
            book->dropped_until_ms = MAX(book->dropped_until_ms, oldest->moves.items->at_ms);
            dropped += written_bytes(write_members(move_members, oldest->moves.items));
            VEC_REMOVE(&oldest->moves, 0);
        }
        if (!oldest->moves.count) {
            dropped += written_bytes(write_cycle(oldest));
            VEC_REMOVE(&book->cycles, 0);
        }
    }
}

const char *logbook_encode(struct logbook *book, struct arena *arena)
{
    for (struct buffer text = {0};; buffer_clear(&text)) {
        json_t *root = json_pack("{si}", "version", LOGBOOK_VERSION);
        json_object_update_new(root, logbook_to_json(book));
        json_value_write(root, 0, &text);
        if (text.length <= LOGBOOK_MAX_BYTES)
            return buffer_finish(&text, arena);
        drop_oldest(book, text.length - LOGBOOK_MAX_BYTES);
    }
}

/* Reading */

struct reader {
    struct arena *arena;
    struct error *error;
};

static bool read_member(const struct reader *reader, const struct member *member,
                        const json_t *json, void *place)
{
    int64_t *number = place;
    switch (member->type) {
    case MEMBER_TEXT:
        if (json_is_string(json))
            *(const char **)place = arena_text(reader->arena, json_string_value(json));
        return json_is_string(json);
    case MEMBER_TIME:
        return json_is_string(json) && clock_parse_time(json_string_value(json), number) &&
               *number >= 0 && *number < YEAR_10000_MS;
    case MEMBER_COUNT:
        *number = json_integer_value(json);
        return json_is_integer(json) && *number >= 0;
    default:
        *(bool *)place = json_is_true(json);
        return json_is_boolean(json);
    }
}

static bool malformed(const struct reader *reader, const char *key)
{
    return error_set(reader->error, ERROR_INPUT, "\"%s\" is missing or malformed", key);
}

static bool read_members(const struct reader *reader, const struct member *members,
                         const json_t *object, void *value)
{
    for (; members->key; members++) {
        const json_t *json = json_object_get(object, members->key);
        if (json ? !read_member(reader, members, json, (char *)value + members->offset)
                 : members->required)
            return malformed(reader, members->key);
    }
    return true;
}

static bool read_cycle(const struct reader *reader, const json_t *object,
                       struct logged_cycle *cycle)
{
    const json_t *counts = json_object_get(object, "violations"),
                 *moves = json_object_get(object, "moves"), *item;
    if (!read_members(reader, cycle_members, object, cycle))
        return false;
    if (!json_is_array(moves))
        return malformed(reader, "moves");
    for (size_t i = 0; (item = json_array_get(counts, i)); i++) {
        VEC_PUSH(reader->arena, &cycle->violations, (struct violation_count){0});
        if (!read_members(reader, count_members, item, &cycle->violations.items[i]))
            return false;
    }
    for (size_t i = 0; (item = json_array_get(moves, i)); i++) {
        VEC_PUSH(reader->arena, &cycle->moves, (struct logged_move){0});
        if (!read_members(reader, move_members, item, &cycle->moves.items[i]))
            return error_wrap(reader->error, "move %zu", i + 1);
    }
    return true;
}

static bool read_run(const struct reader *reader, const json_t *object, struct last_run *run)
{
    const json_t *brakes = json_object_get(object, "brakes"), *item;
    for (size_t i = 0; (item = json_array_get(brakes, i)); i++) {
        if (!json_is_string(item))
            return malformed(reader, "brakes");
        VEC_PUSH(reader->arena, &run->brakes, arena_text(reader->arena, json_string_value(item)));
    }
    return read_members(reader, run_members, object, run);
}

static bool read_book(const struct reader *reader, const json_t *root, struct logbook *book)
{
    const json_t *run = json_object_get(root, "lastRun"), *cycles = json_object_get(root, "cycles"),
                 *item;
    json_int_t version = json_integer_value(json_object_get(root, "version"));
    if (version > LOGBOOK_VERSION)
        return error_set(reader->error, ERROR_INPUT, "version %lld is from a newer respread",
                         version);
    if (version != LOGBOOK_VERSION || !json_is_array(cycles))
        return malformed(reader, version == LOGBOOK_VERSION ? "cycles" : "version");
    if (run && !read_run(reader, run, &book->last_run))
        return error_wrap(reader->error, "lastRun");
    for (size_t i = 0; (item = json_array_get(cycles, i)); i++) {
        VEC_PUSH(reader->arena, &book->cycles, (struct logged_cycle){0});
        if (!read_cycle(reader, item, &book->cycles.items[i]))
            return error_wrap(reader->error, "cycle %zu", i + 1);
    }
    return read_members(reader, book_members, root, book);
}

bool logbook_decode(const char *text, struct logbook *book, struct arena *arena,
                    struct error *error)
{
    json_error_t failure;
    json_t *root = json_loads(text, 0, &failure);
    *book = (struct logbook){0};
    if (!root)
        return error_set(error, ERROR_INPUT, "line %d: %s", failure.line, failure.text);
    bool done = read_book(&(struct reader){arena, error}, root, book);
    json_decref(root);
    if (!done)
        *book = (struct logbook){0};
    return done;
}
