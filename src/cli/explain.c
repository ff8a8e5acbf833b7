/* respread explain NAMESPACE/POD */
#include "cli.h"

#include "names.h"
#include "respread/controller.h"
#include "respread/informer.h"
#include "respread/inspect_report.h"
#include "respread/installations.h"

static bool explain(const struct options *options, struct inputs *inputs, struct error *error)
{
    const char *namespace = inputs->namespace, *name;
    if (!names_parse_pod(options->arguments.items[0], inputs->store, &inputs->arena, &namespace,
                         &name, error))
        return false;
    struct installations others = {.asked.arena = &inputs->arena};
    if (inputs->kube && !installations_find_paused(&others, inputs->kube, inputs->store, error))
        return false;
    struct history history = {0};
    struct plan_options planning = {.store = inputs->store,
                                    .policies = inputs->policies,
                                    .scheduler = &inputs->scheduler,
                                    .history = &history,
                                    .installations = &others.namespaces,
                                    .own_namespace = options->own_namespace};
    if (inputs->kube) {
        if (text_empty(planning.own_namespace))
            planning.own_namespace = kube_config(inputs->kube)->namespace;
        controller_read_history(inputs->kube, planning.own_namespace, options->state_configmap,
                                inputs->now_ms, &history);
        planning.installation =
            installation_name(planning.own_namespace, options->state_configmap, &inputs->arena);
        if (policy_set_surges(inputs->policies) &&
            !informer_load_kind_once(inputs->kube, inputs->store, KIND_AUTOSCALER, error))
            log_warning("%s; a surge is taken to meet no autoscaler", error->text);
        planning.usages = kube_fetch_usage(inputs->kube, inputs->policies, &inputs->arena);
    }

    struct report_source source = {inputs->store, inputs->source, inputs->now_ms,
                                   inputs->assumptions};
    struct explanation explanation;
    bool done = explain_pod(&planning, namespace, name, inputs->now_ms, &explanation, error) &&
                (options->output == OUTPUT_JSON
                     ? explanation_write_json(&explanation, &source, stdout, error)
                     : explanation_write_text(&explanation, stdout, error));
    explanation_free(&explanation);
    history_free(&history);
    return done;
}

int command_explain(const struct options *options)
{
    struct inputs inputs = {0};
    struct error error = {0};
    int code = inputs_load(options, &inputs);
    if (code == EXIT_DONE && !explain(options, &inputs, &error))
        code = cli_fail(&error);
    inputs_free(&inputs);
    return code;
}
