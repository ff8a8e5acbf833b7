#include "version_reader.h"

#include "respread/log.h"
#include "respread/release.h"
#include "wait.h"

/* Servers behind a load balancer can be upgraded without one watch failing. */
#define INTERVAL_MS (5 * MINUTE_MS)
#define MOST_FAILURES 3

/* /version lies beside /api, and libcurl resolves the dots. */
static const struct call call = {.verb = VERB_GET, .api_version = "..", .resource = "version"};

static bool take_version(struct version_reader *reader)
{
    const struct buffer *body = &reader->exchange->body;
    json_t *answer = json_loadb(buffer_text(body), body->length, 0, NULL);
    const char *version = json_string_value(json_object_get(answer, "gitVersion"));
    bool told = version && release_parse(version, &(struct release){0});
    if (told)
        store_set_release(reader->store, version);
    json_decref(answer);
    return told;
}

static void rest(struct version_reader *reader)
{
    if (!store_release(reader->store))
        store_set_release(reader->store, RELEASE_UNKNOWN);
    reader->failures = 0;
    reader->due_ms = clock_steady_ms() + INTERVAL_MS;
}

static void fail(struct version_reader *reader, enum prospect prospect, const struct error *error)
{
    log_debug("%s", error->text);
    if (prospect == PROSPECT_REFUSED || ++reader->failures == MOST_FAILURES)
        rest(reader);
    else
        reader->due_ms = clock_steady_ms() + wait_backoff_ms(reader->failures);
}

static void review(struct version_reader *reader)
{
    struct error error;
    if (!http_succeeded(reader->exchange)) {
        fail(reader, client_diagnose(reader->kube, &call, reader->exchange, &error), &error);
    } else if (!take_version(reader)) {
        error_format(&error, ERROR_SERVER, "get version: the answer has no gitVersion");
        fail(reader, PROSPECT_REFUSED, &error);
    } else {
        rest(reader);
    }
    version_reader_free(reader);
}

void version_reader_run(struct version_reader *reader)
{
    if (reader->exchange && reader->exchange->done)
        review(reader);
    if (reader->exchange ||
        clock_steady_ms() < MAX(reader->due_ms, client_next_turn_ms(reader->kube, call.verb)))
        return;
    struct error error;
    reader->exchange = client_start(reader->kube, reader->http, &call, &error);
    if (!reader->exchange)
        fail(reader, PROSPECT_FAULT, &error);
}

void version_reader_doubt(struct version_reader *reader)
{
    version_reader_free(reader);
    reader->due_ms = 0;
}

void version_reader_free(struct version_reader *reader)
{
    http_end(reader->exchange);
    reader->exchange = NULL;
}
