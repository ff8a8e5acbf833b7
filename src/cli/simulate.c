/* respread simulate, with manifests, or nodes to drain or remove */
#include "cli.h"

#include "respread/inspect_report.h"
#include "respread/spelling.h"

static void add_once(struct names *names, const char *name, struct arena *arena)
{
    if (!texts_have((struct texts){names->items, names->count}, name))
        VEC_PUSH(arena, names, name);
}

/* Adds the node of that name or, if there is none, those that `text` selects. */
static bool choose_nodes(struct inputs *inputs, const char *text, struct names *chosen,
                         struct error *error)
{
    const struct meta *named = store_find(inputs->store, KIND_NODE, "", text);
    if (named) {
        add_once(chosen, named->name, &inputs->arena);
        return true;
    }
    const struct selector *selector;
    if (!selector_parse(&inputs->arena, text, &selector, error))
        return false;
    bool any = false;
    struct spelling spelling = {.typed = text};
    struct objects nodes = store_list(inputs->store, KIND_NODE);
    EACH (item, nodes) {
        const struct meta *node = *item;
        spelling_offer(&spelling, node->name);
        if (!selector_is_empty(selector) && selector_matches(selector, node->labels)) {
            add_once(chosen, node->name, &inputs->arena);
            any = true;
        }
    }
    if (!any && spelling.meant)
        return error_set(error, ERROR_INPUT, "no node has this name; did you mean %s?",
                         spelling.meant);
    return any || error_set(error, ERROR_INPUT, "no node has this name, or these labels");
}

static bool read_what_if(const struct options *options, struct inputs *inputs,
                         struct what_if *what_if, struct error *error)
{
    if (!inputs_read_manifests(options, inputs, &what_if->manifests, error))
        return false;
    EACH (text, options->cordon)
        if (!choose_nodes(inputs, *text, &what_if->cordoned, error))
            return error_wrap(error, "--cordon %s", *text);
    EACH (text, options->drain)
        if (!choose_nodes(inputs, *text, &what_if->drained, error))
            return error_wrap(error, "--drain %s", *text);
    EACH (text, options->remove)
        if (!choose_nodes(inputs, *text, &what_if->removed, error))
            return error_wrap(error, "--remove %s", *text);
    return true;
}

static int run(const struct options *options, struct inputs *inputs)
{
    struct error error = {0};
    struct what_if what_if = {.store = inputs->store,
                              .scheduler = &inputs->scheduler,
                              .replicas = options->replicas,
                              .now_ms = inputs->now_ms};
    if (!read_what_if(options, inputs, &what_if, &error))
        return cli_fail(&error);
    struct report_source source = {inputs->store, inputs->source, inputs->now_ms,
                                   inputs->assumptions};
    struct simulation simulation;
    bool done = simulate(&what_if, &simulation, &error) &&
                (options->output == OUTPUT_JSON
                     ? simulation_write_json(&simulation, &source, stdout, &error)
                     : simulation_write_text(&simulation, stdout, &error));
    bool found = simulation_has_findings(&simulation);
    simulation_free(&simulation);
    if (!done)
        return cli_fail(&error);
    return found && options->fail_on_findings ? EXIT_FINDINGS : EXIT_DONE;
}

int command_simulate(const struct options *options)
{
    struct inputs inputs = {0};
    int code = inputs_load(options, &inputs);
    if (code == EXIT_DONE)
        code = run(options, &inputs);
    inputs_free(&inputs);
    return code;
}
