#include "respread/logbook_report.h"

#include "respread/clock.h"
#include "source.h"

static void put_value(struct json_writer *json, const char *key, json_t *value);

/* The logbook appears just as it is stored. */
static void put_members(struct json_writer *json, json_t *object)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        put_value(json, json_object_iter_key(at), json_object_iter_value(at));
}

static void put_value(struct json_writer *json, const char *key, json_t *value)
{
    if (json_is_string(value)) {
        json_put_text(json, key, json_string_value(value));
    } else if (json_is_integer(value)) {
        json_put_int(json, key, json_integer_value(value));
    } else if (json_is_boolean(value)) {
        json_put_bool(json, key, json_is_true(value));
    } else if (json_is_array(value)) {
        json_open_array(json, key);
        for (size_t i = 0; i < json_array_size(value); i++)
            put_value(json, NULL, json_array_get(value, i));
        json_close(json);
    } else {
        json_open_object(json, key);
        put_members(json, value);
        json_close(json);
    }
}

static void put_story(const struct logbook_report *report, const struct installation_story *story,
                      struct json_writer *json)
{
    json_open_object(json, NULL);
    json_put_text(json, "workload", story->workload);
    json_put_text(json, "namespace", story->namespace);
    json_put_text(json, "configMap", story->name);
    json_put_text(json, "error", story->unreadable);
    if (report->knows_pauses)
        json_put_bool(json, "paused", story->paused);
    if (story->workload)
        json_put_bool(json, "suspended", story->suspended);
    json_put_bool(json, "braked", story->book.last_run.brakes.count > 0);
    json_open_array(json, "backedOff");
    EACH (back_off, story->back_offs) {
        json_open_object(json, NULL);
        json_put_text(json, "namespace", back_off->namespace);
        json_put_text(json, "workload", back_off->workload);
        json_put_text(json, "until", clock_time(back_off->until_ms).text);
        json_close(json);
    }
    json_close(json);
    json_t *book = logbook_to_json(&story->book);
    put_members(json, book);
    json_decref(book);
    json_close(json);
}

bool logbook_report_json(const struct logbook_report *report, FILE *out, struct error *error)
{
    struct json_writer json = {.out = out};
    json_open_object(&json, NULL);
    source_write_json(&report->source, "History", &json);
    json_put_text(&json, "since", report->since_ms ? clock_time(report->since_ms).text : NULL);
    json_put_text(&json, "namespace", report->only_namespace);
    if (report->knows_pauses)
        json_put_texts(
            &json, "pausedNamespaces",
            (struct texts){report->paused_namespaces.items, report->paused_namespaces.count});
    json_open_array(&json, "installations");
    EACH (story, report->stories)
        put_story(report, story, &json);
    json_close(&json);
    json_close(&json);
    return json_finish(&json, error);
}
