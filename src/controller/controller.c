/* The life of the process: starting up, and taking leave. */
#include "respread/controller.h"

#include "cycle_run.h"
#include "leftovers.h"
#include "respread/log.h"
#include "rights.h"
#include "service.h"

#define PUSH_MS (10 * SECOND_MS)
/* The last thing done after a signal, of the two seconds that respread allows itself. */
#define PUSH_AFTER_STOP_MS 1600

void controller_read_history(struct kube *kube, const char *namespace, const char *name,
                             int64_t now_ms, struct history *history)
{
    struct state state;
    state_init(&state, kube, text_empty(namespace) ? kube_config(kube)->namespace : namespace,
               name);
    state_load(&state, now_ms);
    *history = state.history;
    state.history = (struct history){0};
    state_free(&state);
}

static bool connect_to_cluster(struct controller *controller, struct error *error)
{
    const struct controller_options *options = controller->options;
    struct kube_options client = options->client;
    client.cancel = controller_cancel(controller);
    controller->kube = kube_open(options->cluster, client, error);
    if (!controller->kube)
        return false;
    const struct kubeconfig *config = kube_config(controller->kube);
    if (text_empty(controller->own_namespace))
        controller->own_namespace = config->namespace;
    controller->installation =
        options->order.read
            ? options->order.installation
            : installation_name(controller->own_namespace, options->state_name, &controller->arena);
    controller->cluster = (struct report_source){.store = store_new(), .name = config->server};
    state_init(&controller->state, controller->kube, controller->own_namespace,
               options->state_name);
    return true;
}

static void disconnect(struct controller *controller)
{
    if (controller->kube) {
        state_free(&controller->state);
        kube_free(controller->kube);
        store_free(controller->cluster.store);
    }
    arena_free(&controller->arena);
}

static bool load_cluster(struct controller *controller, struct error *error)
{
    int64_t started_ms = clock_steady_ms();
    struct store *store = controller->cluster.store;
    if (!controller->options->dry_run || controller->options->interval_ms)
        controller->informer = informer_new(controller->kube, store);
    if (controller->informer ? !informer_load(controller->informer, error)
                             : !informer_load_once(controller->kube, store, error))
        return false;
    log_timing("load", clock_steady_ms() - started_ms);
    controller_set_ready(controller, true);
    return true;
}

/* Only a process that has the cluster at hand stands for election. */
static bool campaign(struct controller *controller, struct error *error)
{
    if (!controller->options->elect)
        return true;
    controller->lease =
        lease_start(kube_config(controller->kube), &controller->options->lease, error);
    return controller->lease != NULL;
}

static bool run_on_cluster(struct controller *controller, struct error *error)
{
    const struct controller_options *options = controller->options;
    struct server *server = NULL;
    bool done =
        connect_to_cluster(controller, error) &&
        server_start(&options->serving, &controller->health, controller->metrics, &server, error) &&
        load_cluster(controller, error) && campaign(controller, error);
    if (!done)
        metrics_add(controller->metrics, METRIC_CYCLES, LABELS("failed"), !controller->stopped_ms);
    else if (options->interval_ms)
        done = service_run(controller, error);
    else
        done = cycle_run(controller, error);

    lease_stop(controller->lease);
    controller->lease = NULL;
    server_stop(server);
    if (controller->informer)
        informer_free(controller->informer);
    disconnect(controller);
    return done;
}

static void push_metrics(struct controller *controller)
{
    struct buffer text = {0};
    struct error error;
    metrics_write(controller->metrics, &text);
    controller->patience = (struct patience){.until_ms = clock_steady_ms() + PUSH_MS,
                                             .after_stop_ms = PUSH_AFTER_STOP_MS};
    if (!pushgateway_push(controller->options->pushgateway, buffer_text(&text),
                          controller_cancel(controller), &error))
        log_warning("%s", error.text);
    buffer_free(&text);
}

void controller_push_rejection(const struct controller_options *options)
{
    if (text_empty(options->pushgateway))
        return;
    struct controller controller = {.options = options, .metrics = metrics_new()};
    metrics_set(controller.metrics, METRIC_POLICY_FAILED, NULL, 1);
    metrics_add(controller.metrics, METRIC_CYCLES, LABELS("failed"), 1);
    push_metrics(&controller);
    metrics_free(controller.metrics);
}

bool controller_run(const struct controller_options *options, size_t *findings, struct error *error)
{
    struct controller controller = {.options = options,
                                    .health.beat_ms = clock_steady_ms(),
                                    .cluster = options->snapshot,
                                    .findings = options->order.read != NULL,
                                    .own_namespace = options->own_namespace};
    if (!signals_start(&controller.signals, options->interval_ms != 0, error))
        return false;
    controller.complaints.arena = &controller.arena;
    controller.metrics = metrics_new();
    metrics_set(controller.metrics, METRIC_LEADER, NULL, !options->elect);

    bool done = options->snapshot.store ? cycle_run(&controller, error)
                                        : run_on_cluster(&controller, error);
    if (!text_empty(options->pushgateway))
        push_metrics(&controller);
    *findings = controller.findings;
    done = done || (error->kind == ERROR_CANCELLED && controller.signals.stop);

    signals_finish(&controller.signals);
    arena_free(&controller.arena);
    metrics_free(controller.metrics);
    return done;
}

static bool clean_up(struct controller *controller, struct error *error)
{
    static const enum kind kinds[] = {KIND_NODE, KIND_POD, KIND_REPLICA_SET};
    struct cycle cycle = {.controller = controller, .deadline_ms = INT64_MAX};
    struct error ignored;
    if (rights_allow_nomination(controller->kube, &ignored))
        leftovers_clear_nominations(&cycle);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (!informer_load_kind_once(controller->kube, controller->cluster.store, kinds[i], error))
            return false;
    bool lifted = leftovers_lift_gates(&cycle);
    lifted &= leftovers_lift_taints(&cycle);
    bool done = leftovers_settle_surges(&cycle, error);
    arena_free(&cycle.arena);
    if (done && (!lifted || cycle.stuck_pods))
        return error_set(error, ERROR_SERVER, "some marks could not be taken back");
    if (done)
        log_info("no mark of %s is left",
                 controller->installation ? controller->installation : "any installation");
    return done;
}

bool controller_cleanup(const struct controller_options *options, bool all, struct error *error)
{
    struct controller controller = {.options = options, .own_namespace = options->own_namespace};
    bool done = connect_to_cluster(&controller, error);
    if (all)
        controller.installation = NULL;
    done = done && clean_up(&controller, error);
    disconnect(&controller);
    return done;
}
