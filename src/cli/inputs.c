#include "cli.h"
#include "respread/clock.h"
#include "respread/controller.h"
#include "respread/informer.h"
#include "respread/sched.h"
#include "respread/snapshot.h"

int inputs_load_settings(const struct options *options, struct inputs *inputs)
{
    struct problems problems = {.strict = options->strict};
    if (!inputs->policies)
        inputs->policies = policy_set_load(options->policy, &problems);
    bool usable = inputs->policies != NULL;
    if (usable && options->evictions_in_background)
        policy_set_evict_in_background(inputs->policies);
    if (options->scheduler_config)
        usable &= scheduler_config_load(&inputs->arena, options->scheduler_config,
                                        &inputs->scheduler, &problems);
    problems_log(&problems);
    problems_free(&problems);
    return usable ? EXIT_DONE : EXIT_USAGE;
}

static bool read_snapshot(const struct options *options, struct inputs *inputs, struct error *error)
{
    if (!snapshot_load(inputs->store, options->snapshot, &inputs->now_ms, error))
        return false;
    if (options->now_ms != UNSET)
        inputs->now_ms = options->now_ms;
    inputs->source = text_eq(options->snapshot, "-") ? "stdin" : options->snapshot;
    inputs->namespace = "default";
    inputs->assumptions = snapshot_assumptions(inputs->store, &inputs->arena);
    EACH (assumption, inputs->assumptions)
        log_info("%s", *assumption);
    return true;
}

bool inputs_connect(const struct options *options, struct inputs *inputs, struct error *error)
{
    struct kubeconfig_choice choice = {.path = options->kubeconfig, .context = options->context};
    struct kube_options limits = {
        .qps = options->qps, .burst = options->burst, .timeout_ms = options->request_timeout_ms};
    inputs->kube = kube_open(choice, limits, error);
    if (!inputs->kube)
        return false;
    inputs->source = kube_config(inputs->kube)->server;
    inputs->namespace = kube_config(inputs->kube)->namespace;
    return true;
}

static bool read_server(const struct options *options, struct inputs *inputs, struct error *error)
{
    if (!inputs_connect(options, inputs, error) ||
        !informer_load_once(inputs->kube, inputs->store, error))
        return false;
    if (options->autoscalers &&
        !informer_load_kind_once(inputs->kube, inputs->store, KIND_AUTOSCALER, error))
        return false;
    if (options->tenant_policies &&
        !informer_load_kind_once(inputs->kube, inputs->store, KIND_TENANT_POLICY, error))
        return false;
    inputs->now_ms = clock_wall_ms();
    return true;
}

static void warn_of_release(struct inputs *inputs)
{
    const char *warning = sched_release_warning(inputs->store, &inputs->arena);
    if (!warning)
        return;
    log_warning("%s", warning);
    struct VEC(const char *) all = {0};
    VEC_PUSH(&inputs->arena, &all, warning);
    EACH (assumption, inputs->assumptions)
        VEC_PUSH(&inputs->arena, &all, *assumption);
    inputs->assumptions = (struct texts){all.items, all.count};
}

int inputs_load_cluster(const struct options *options, struct inputs *inputs)
{
    struct error error = {0};
    inputs->store = store_new();
    store_override_release(inputs->store, options->kubernetes_version);
    inputs->now_ms = clock_wall_ms();
    if (!(options->snapshot ? read_snapshot : read_server)(options, inputs, &error))
        return cli_fail(&error);
    warn_of_release(inputs);
    if (options->namespace)
        inputs->namespace = options->namespace;
    return EXIT_DONE;
}

int inputs_load(const struct options *options, struct inputs *inputs)
{
    int code = inputs_load_settings(options, inputs);
    code = code == EXIT_DONE ? inputs_load_cluster(options, inputs) : code;
    if (code != EXIT_DONE)
        return code;
    struct error error;
    if (!controller_read_tenants(inputs->kube, inputs->store, inputs->policies, &error))
        return cli_fail(&error);
    policy_set_time(inputs->policies, inputs->now_ms);
    return EXIT_DONE;
}

bool inputs_read_manifests(const struct options *options, struct inputs *inputs,
                           struct manifests *manifests, struct error *error)
{
    EACH (path, options->filenames)
        if (!snapshot_read_manifests(inputs->store, *path, inputs->namespace, &inputs->arena,
                                     manifests, error))
            return false;
    return true;
}

void inputs_free(struct inputs *inputs)
{
    if (inputs->kube)
        kube_free(inputs->kube);
    if (inputs->store)
        store_free(inputs->store);
    policy_set_free(inputs->policies);
    arena_free(&inputs->arena);
    *inputs = (struct inputs){0};
}
