/* respread simulate, with manifests, or nodes to drain or remove */
#include "cli.h"

#include "names.h"
#include "respread/inspect_report.h"

static bool read_what_if(const struct options *options, struct inputs *inputs,
                         struct what_if *what_if, struct error *error)
{
    if (!inputs_read_manifests(options, inputs, &what_if->manifests, error))
        return false;
    EACH (text, options->cordon)
        if (!names_choose_nodes(*text, inputs->store, &inputs->arena, &what_if->cordoned, error))
            return error_wrap(error, "--cordon %s", *text);
    EACH (text, options->drain)
        if (!names_choose_nodes(*text, inputs->store, &inputs->arena, &what_if->drained, error))
            return error_wrap(error, "--drain %s", *text);
    EACH (text, options->remove)
        if (!names_choose_nodes(*text, inputs->store, &inputs->arena, &what_if->removed, error))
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
    struct policy_set *for_orders = policy_set_for_orders();
    what_if.policies = for_orders;
    struct simulation simulation;
    bool done = simulate(&what_if, &simulation, &error) &&
                (options->output == OUTPUT_JSON
                     ? simulation_write_json(&simulation, &source, stdout, &error)
                     : simulation_write_text(&simulation, stdout, &error));
    bool found = simulation_has_findings(&simulation);
    simulation_free(&simulation);
    policy_set_free(for_orders);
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
