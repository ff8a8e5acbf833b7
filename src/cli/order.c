/* respread drain, move and apply */
#include <inttypes.h>

#include "names.h"
#include "respread/clock.h"
#include "respread/document.h"
#include "respread/map.h"
#include "respread/saved_plan.h"
#include "run.h"

/* A mark must have a deadline, so --timeout=0 is this long. */
#define LONGEST_TIMEOUT_MS DAY_MS

/* One command line, and what is made of it. */
struct ordering {
    const struct options *options;
    struct inputs inputs;
    struct order order;
    struct saved_plan saved;
};

static unsigned consents_of(const struct options *options)
{
    return (options->allow_downtime ? CONSENT_DOWNTIME : 0U) |
           (options->delete_emptydir_data ? CONSENT_EMPTY_DIR : 0U) |
           (options->force ? CONSENT_FORCE : 0U);
}

static int64_t timeout_ms(const struct options *options)
{
    return options->timeout_ms ? MIN(options->timeout_ms, LONGEST_TIMEOUT_MS) : LONGEST_TIMEOUT_MS;
}

static const char *installation_for(const char *command, const struct options *options,
                                    struct arena *arena)
{
    struct buffer words = {0};
    buffer_printf(&words, "%s %s", options->selector ? options->selector : "",
                  options->namespace ? options->namespace : "");
    EACH (argument, options->arguments)
        buffer_printf(&words, " %s", *argument);
    uint32_t digest = (uint32_t)map_hash(words.bytes, words.length);
    buffer_free(&words);
    return arena_printf(arena, "%s-%08" PRIx32, command, digest);
}

/* An order serves no port, and keeps no state. On a terminal its progress stands for the log. */
static int give(struct ordering *ordering, const char *command, struct order_source source)
{
    struct options options = *ordering->options;
    options.secure_port = 0;
    options.state_configmap = "";
    options.namespace = NULL;
    options.cycle_timeout_ms = timeout_ms(&options);
    options.fail_on_findings = true;
    if (run_is_watched(&options) && !options.verbosity)
        log_configure(options.log_format, LOG_LEVEL_WARNING);
    source.context = ordering;
    source.command = command;
    source.installation = installation_for(command, ordering->options, &ordering->inputs.arena);
    int code = run_controller(&options, &ordering->inputs, source);
    inputs_free(&ordering->inputs);
    return code;
}

static struct ordering ordering_new(const struct options *options, enum order_kind kind)
{
    struct policy_set *policies = policy_set_for_orders();
    if (options->grace_seconds >= 0)
        policies->cluster.grace_seconds = options->grace_seconds;
    if (options->wait_for_nodes)
        policies->cluster.replacement_timeout_ms = timeout_ms(options);
    return (struct ordering){
        options, .inputs.policies = policies,
        .order = {kind, consents_of(options), .waits_for_nodes = options->wait_for_nodes}};
}

/* A word that is no node's name is not tried as a selector: a typing error must drain nothing. */
static bool choose_drained(struct ordering *ordering, const struct store *store,
                           struct names *nodes, struct error *error)
{
    const struct options *options = ordering->options;
    struct arena *arena = &ordering->inputs.arena;
    if (options->selector)
        return names_choose_nodes(options->selector, store, arena, nodes, error) ||
               error_wrap(error, "-l %s", options->selector);
    EACH (argument, options->arguments) {
        const char *name = text_starts(*argument, "node/") || text_starts(*argument, "nodes/")
                               ? strchr(*argument, '/') + 1
                               : *argument;
        if (!names_choose_nodes(name, store, arena, nodes, error))
            return error_wrap(error, "%s", *argument);
        if (!store_find(store, KIND_NODE, "", name))
            return error_set(error, ERROR_INPUT,
                             "%s: no node has this name; to choose nodes by their labels, use -l",
                             *argument);
    }
    return true;
}

static bool read_drain(void *context, const struct store *store, const char *namespace,
                       struct assignment *assignment, struct error *error)
{
    (void)namespace;
    struct ordering *ordering = context;
    const char *pods = ordering->options->pod_selector;
    struct names nodes = {0};
    if (pods && !selector_parse(&ordering->inputs.arena, pods, &ordering->order.pods, error))
        return error_wrap(error, "--pod-selector %s", pods);
    if (!choose_drained(ordering, store, &nodes, error))
        return false;
    ordering->order.nodes = (struct texts){nodes.items, nodes.count};
    *assignment = (struct assignment){{&ordering->order, 1}, ordering->order.nodes, true};
    return true;
}

int command_drain(const struct options *options)
{
    struct ordering ordering = ordering_new(options, ORDER_DRAIN);
    return give(&ordering, "drain", (struct order_source){.read = read_drain});
}

static bool read_move(void *context, const struct store *store, const char *namespace,
                      struct assignment *assignment, struct error *error)
{
    struct ordering *ordering = context;
    const struct options *options = ordering->options;
    struct order *order = &ordering->order;
    struct arena *arena = &ordering->inputs.arena;
    struct names nodes = {0};
    order->namespace = options->namespace ? options->namespace : namespace;
    if (!names_parse_pod(options->arguments.items[0], store, arena, &order->namespace, &order->name,
                         error))
        return false;
    const struct pod *pod = store_find(store, KIND_POD, order->namespace, order->name);
    if (!pod)
        return error_set(error, ERROR_INPUT, "there is no pod %s in namespace %s", order->name,
                         order->namespace);
    if (text_empty(pod->node_name))
        return error_set(error, ERROR_INPUT, "pod %s/%s has no node yet; respread explain says why",
                         order->namespace, order->name);
    if (options->to && !names_choose_nodes(options->to, store, arena, &nodes, error))
        return error_wrap(error, "--to %s", options->to);
    order->uid = pod->meta.uid;
    order->nodes = (struct texts){nodes.items, nodes.count};
    *assignment = (struct assignment){.orders = {order, 1}};
    return true;
}

int command_move(const struct options *options)
{
    struct ordering ordering = ordering_new(options, ORDER_MOVE);
    ordering.inputs.policies->cluster.surge = SURGE_ALWAYS;
    return give(&ordering, "move", (struct order_source){.read = read_move});
}

static bool read_apply(void *context, const struct store *store, const char *namespace,
                       struct assignment *assignment, struct error *error)
{
    (void)namespace;
    const struct saved_plan *saved = &((struct ordering *)context)->saved;
    *assignment = (struct assignment){
        {saved->orders.items, saved->orders.count}, saved->cordons, .all_or_nothing = false};
    if (!saved_plan_check_cluster(saved, store, error))
        return false;
    size_t gone = saved_plan_count_gone(saved, store);
    if (gone)
        log_warning("%zu of the plan's %zu pod%s gone already", gone, saved->step_count,
                    saved->step_count == 1 ? " is"
                    : gone == 1            ? "s is"
                                           : "s are");
    return true;
}

static int apply(struct ordering *ordering)
{
    struct saved_plan *saved = &ordering->saved;
    if (saved->report_only)
        log_warning("leaving out %zu move%s of namespaces whose mode is report", saved->report_only,
                    text_plural(saved->report_only));
    EACH (order, saved->orders)
        order->consents = consents_of(ordering->options);
    ordering->inputs.policies = saved->policies;
    saved->policies = NULL;
    return give(ordering, "apply", (struct order_source){.read = read_apply});
}

int command_apply(const struct options *options)
{
    const char *path = options->arguments.items[0];
    struct ordering ordering = {.options = options};
    struct buffer bytes = {0};
    struct error error;
    bool good = document_read_file(path, SAVED_PLAN_MAX_BYTES, &bytes, &error) &&
                saved_plan_parse(&ordering.saved, text_eq(path, "-") ? "stdin" : path,
                                 buffer_text(&bytes), bytes.length, &error);
    buffer_free(&bytes);
    int code = good ? apply(&ordering) : cli_fail(&error);
    saved_plan_free(&ordering.saved);
    return code;
}
