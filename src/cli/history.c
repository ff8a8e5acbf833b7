/* respread history */
#include "cli.h"

#include "respread/clock.h"
#include "respread/controller.h"
#include "respread/document.h"
#include "respread/informer.h"
#include "respread/installations.h"
#include "respread/logbook_report.h"

struct inquiry {
    const struct options *options;
    struct inputs inputs;
    struct logbook_report report;
};

/* The ConfigMap as kubectl saves it, or only its history.json. Its last entry sets the clock. */
static bool read_file(struct inquiry *inquiry, const char *path, struct error *error)
{
    struct arena *arena = &inquiry->inputs.arena;
    struct buffer bytes = {0}, utf8 = {0};
    struct docs docs;
    struct installation_story story = {0};
    bool done = document_read_file(path, DOC_MAX_BYTES, &bytes, error) &&
                document_to_utf8(path, buffer_text(&bytes), bytes.length, &utf8, error) &&
                document_parse(arena, path, buffer_text(&utf8), utf8.length, &docs, error);
    if (done) {
        const struct doc *top = docs.count ? docs.items[0] : NULL;
        const char *text = doc_get(top, "kind") ? doc_get_text(doc_get(top, "data"), LOGBOOK_KEY)
                                                : buffer_text(&utf8);
        done = (*text ? logbook_decode(text, &story.book, arena, error)
                      : error_set(error, ERROR_INPUT, "it has no " LOGBOOK_KEY)) ||
               error_wrap(error, "%s is no saved history", path);
    }
    buffer_free(&bytes);
    buffer_free(&utf8);
    inquiry->report.source = (struct report_source){.name = text_eq(path, "-") ? "stdin" : path,
                                                    .now_ms = logbook_latest_ms(&story.book)};
    VEC_PUSH(arena, &inquiry->report.stories, story);
    return done;
}

static bool is_asked_about(const struct inquiry *inquiry, const char *namespace)
{
    return !inquiry->options->namespace || text_eq(inquiry->options->namespace, namespace);
}

static void read_pauses(struct inquiry *inquiry)
{
    struct inputs *inputs = &inquiry->inputs;
    struct error error;
    inquiry->report.knows_pauses =
        informer_load_kind_once(inputs->kube, inputs->store, KIND_NAMESPACE, &error);
    if (!inquiry->report.knows_pauses)
        log_warning("%s; it is not known what is paused", error.text);
    struct objects namespaces = store_list(inputs->store, KIND_NAMESPACE);
    EACH (object, namespaces) {
        const struct meta *namespace = *object;
        if (namespace_is_paused(namespace) && is_asked_about(inquiry, namespace->name))
            VEC_PUSH(&inputs->arena, &inquiry->report.paused_namespaces, namespace->name);
    }
}

static void read_back_offs(struct inquiry *inquiry, const struct installation *installation,
                           struct installation_story *story)
{
    struct arena *arena = &inquiry->inputs.arena;
    int64_t now_ms = inquiry->report.source.now_ms;
    struct history state = {0};
    controller_read_history(inquiry->inputs.kube, installation->own_namespace,
                            installation->state_name, now_ms, &state);
    EACH (known, state.namespaces)
        if (!*known->awaited && is_asked_about(inquiry, known->name))
            VEC_PUSH(
                arena, &story->back_offs,
                (struct back_off){arena_text(arena, known->name), NULL, known->since_ms + DAY_MS});
    EACH_POINTER (entry, state.entries)
        if (entry->backed_off_until_ms > now_ms && is_asked_about(inquiry, entry->namespace))
            VEC_PUSH(arena, &story->back_offs,
                     (struct back_off){arena_text(arena, entry->namespace),
                                       arena_text(arena, entry->workload),
                                       entry->backed_off_until_ms});
    history_free(&state);
}

/* One that is only a guess is left out unless it has a logbook, or there is no other. */
static void read_story(struct inquiry *inquiry, const struct installation *installation)
{
    struct inputs *inputs = &inquiry->inputs;
    struct config_map map = {installation->own_namespace,
                             logbook_name(installation->state_name, &inputs->arena),
                             .key = LOGBOOK_KEY};
    EACH (known, inquiry->report.stories)
        if (!installation->workload && text_eq(known->namespace, map.namespace) &&
            text_eq(known->name, map.name))
            return;
    struct installation_story story = {
        installation->workload, map.namespace, map.name, .suspended = installation->suspended,
        .paused =
            namespace_is_paused(store_find(inputs->store, KIND_NAMESPACE, "", map.namespace))};
    struct error error;
    if (map.name && !(kube_read_config_map(inputs->kube, &inputs->arena, &map, &error) &&
                      (text_empty(map.value) ||
                       logbook_decode(map.value, &story.book, &inputs->arena, &error))))
        story.unreadable = arena_text(&inputs->arena, error.text);
    if (!installation->workload && !map.value && inquiry->report.stories.count)
        return;
    if (!story.unreadable)
        read_back_offs(inquiry, installation, &story);
    VEC_PUSH(&inputs->arena, &inquiry->report.stories, story);
}

/* A run from a workstation has no workload, and keeps its ConfigMaps in the context's namespace. */
static bool read_cluster(struct inquiry *inquiry, struct error *error)
{
    const struct options *options = inquiry->options;
    struct inputs *inputs = &inquiry->inputs;
    struct installation_list found = {0};
    if (!inputs_connect(options, inputs, error) ||
        !installations_list(inputs->kube, options->own_namespace, &inputs->arena, &found, error))
        return false;
    const struct installation guess = {
        .own_namespace = options->own_namespace ? options->own_namespace : inputs->namespace,
        .state_name = options->state_configmap};
    VEC_PUSH(&inputs->arena, &found, guess);
    inputs->store = store_new();
    inquiry->report.source =
        (struct report_source){.name = inputs->source, .now_ms = clock_wall_ms()};
    read_pauses(inquiry);
    EACH (installation, found)
        read_story(inquiry, installation);
    if (found.count == 1 && !options->own_namespace)
        log_info("no installation was found; if there is one, name its namespace with "
                 "--own-namespace");
    return true;
}

static int tell(struct inquiry *inquiry)
{
    const struct options *options = inquiry->options;
    struct logbook_report *report = &inquiry->report;
    struct error error = {0};
    if (options->history_file ? !read_file(inquiry, options->history_file, &error)
                              : !read_cluster(inquiry, &error))
        return cli_fail(&error);
    report->only_namespace = options->namespace;
    report->since_ms = options->since_ms ? MAX(report->source.now_ms - options->since_ms, 0) : 0;
    int code = EXIT_DONE;
    EACH (story, report->stories) {
        logbook_narrow(&story->book, report->since_ms, options->namespace);
        code = story->unreadable ? EXIT_FAILED : code;
    }
    bool written = (options->output == OUTPUT_JSON ? logbook_report_json
                                                   : logbook_report_text)(report, stdout, &error);
    return written ? code : cli_fail(&error);
}

int command_history(const struct options *options)
{
    struct inquiry inquiry = {.options = options};
    int code = tell(&inquiry);
    inputs_free(&inquiry.inputs);
    return code;
}
