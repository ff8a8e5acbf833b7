/* descheduler/v1alpha1 is not read, but it is rewritten, so that its error can say what to write.
 */
#include "policy_file.h"
#include "respread/json_value.h"

#define SPREAD_WITH_SOFT "[DoNotSchedule, ScheduleAnyway]"

static const char *const kept_keys[] = {"nodeSelector", "maxNoOfPodsToEvictTotal",
                                        "maxNoOfPodsToEvictPerNode",
                                        "maxNoOfPodsToEvictPerNamespace"};
/* These only wrapped their strategy's own args. */
static const char *const wrappers[] = {"nodeResourceUtilizationThresholds",
                                       "podsHavingTooManyRestarts", "removeDuplicates",
                                       "failedPods", "podLifeTime"};
static const char *const evictor_params[] = {"nodeFit", "thresholdPriority",
                                             "thresholdPriorityClassName"};

#define LISTS(array, text) texts_have((struct texts){array, COUNT_OF(array)}, text)

static void add_flow(struct buffer *out, const struct doc *doc)
{
    if (doc->type == DOC_NULL) {
        buffer_add_text(out, "null");
    } else if (doc->type == DOC_SCALAR) {
        if (doc->quoted || strpbrk(doc->text, ",:[]{}#\n"))
            json_value_quote(doc->text, out);
        else
            buffer_add_text(out, doc->text);
    } else {
        buffer_add_text(out, doc->type == DOC_MAP ? "{" : "[");
        EACH (entry, doc->entries) {
            buffer_add_text(out, entry == doc->entries.items ? "" : ", ");
            if (entry->key)
                buffer_printf(out, "%s: ", entry->key->text);
            add_flow(out, entry->value);
        }
        buffer_add_text(out, doc->type == DOC_MAP ? "}" : "]");
    }
}

static void add_arg(struct buffer *args, const char *key, const struct doc *value)
{
    if (!value || value->type == DOC_NULL)
        return;
    buffer_printf(args, "          %s: ", key);
    add_flow(args, value);
    buffer_add_text(args, "\n");
}

static bool is_true(const struct doc *doc)
{
    bool on;
    return doc && doc->type == DOC_SCALAR && doc_to_bool(doc, &on) && on;
}

static void add_params(struct buffer *args, enum strategy_id id, const struct doc *params)
{
    if (!params || params->type != DOC_MAP)
        return;
    EACH (entry, params->entries) {
        const char *key = entry->key->text;
        if (LISTS(wrappers, key))
            add_params(args, id, entry->value);
        else if (text_eq(key, "includeSoftConstraints"))
            buffer_add_text(
                args, is_true(entry->value) ? "          constraints: " SPREAD_WITH_SOFT "\n" : "");
        else if (text_eq(key, "podStatusPhases"))
            add_arg(args, "states", entry->value);
        else if (text_eq(key, "namespaces") && !keys_find(strategy_keys(id), key))
            add_arg(args, "evictableNamespaces", entry->value);
        else if (!LISTS(evictor_params, key))
            add_arg(args, key, entry->value);
    }
}

/* Adds an entry of pluginConfig, and frees `args`. */
static void add_plugin(struct buffer *out, const char *name, struct buffer *args)
{
    buffer_printf(out, "      - name: %s\n%s%s", name, args->length ? "        args:\n" : "",
                  buffer_text(args));
    buffer_free(args);
}

static void add_evictor(struct buffer *out, const struct doc *top, const struct doc *params)
{
    struct buffer args = {0};
    EACH (entry, top->entries) {
        const struct key *key = keys_find(evictor_keys, entry->key->text);
        if (key && key->read && !LISTS(kept_keys, key->name))
            add_arg(&args, key->name, entry->value);
    }
    add_arg(&args, "nodeFit", doc_get(params, "nodeFit"));
    const struct doc *value = doc_get(params, "thresholdPriority");
    const struct doc *name = doc_get(params, "thresholdPriorityClassName");
    if (value || name)
        buffer_printf(&args, "          priorityThreshold: {%s: %s}\n", value ? "value" : "name",
                      (value ? value : name)->text);
    add_plugin(out, "DefaultEvictor", &args);
}

/* The strategy's entry, if it is enabled. */
static const struct doc *find_strategy(const struct doc *top, enum strategy_id id)
{
    const struct doc *strategy = doc_get(doc_get(top, "strategies"), strategy_name(id));
    return strategy_keys(id) && is_true(doc_get(strategy, "enabled")) ? strategy : NULL;
}

/* One profile for the strategies whose bits are in `chosen`. */
static void add_profile(struct buffer *out, const struct doc *top, const char *name,
                        unsigned chosen, const struct doc *evictor)
{
    struct buffer points[2] = {{0}};
    buffer_printf(out, "  - name: %s\n    pluginConfig:\n", name);
    add_evictor(out, top, evictor);
    for (enum strategy_id id = 0; id < STRATEGY_COUNT; id++) {
        if (!(chosen & 1U << id))
            continue;
        struct buffer args = {0};
        add_params(&args, id, doc_get(find_strategy(top, id), "params"));
        if (id == STRATEGY_NODE_AFFINITY && !strstr(buffer_text(&args), "nodeAffinityType"))
            buffer_add_text(&args, "          nodeAffinityType: "
                                   "[requiredDuringSchedulingIgnoredDuringExecution]\n");
        add_plugin(out, strategy_name(id), &args);
        buffer_printf(&points[strategy_balances(id)], "          - %s\n", strategy_name(id));
    }
    buffer_add_text(out, "    plugins:\n");
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        if (points[i].length)
            buffer_printf(out, "      %s:\n        enabled:\n%s", i ? "balance" : "deschedule",
                          buffer_text(&points[i]));
        buffer_free(&points[i]);
    }
}

static void rewrite(struct buffer *out, const struct doc *top)
{
    buffer_add_text(out, "apiVersion: descheduler/v1alpha2\nkind: DeschedulerPolicy\n");
    EACH (entry, top->entries)
        if (LISTS(kept_keys, entry->key->text) || text_eq(entry->key->text, "respread")) {
            buffer_printf(out, "%s: ", entry->key->text);
            add_flow(out, entry->value);
            buffer_add_text(out, "\n");
        }
    buffer_add_text(out, "profiles:\n");

    /* A strategy with evictor settings of its own needs a profile of its own. */
    unsigned together = 0;
    for (enum strategy_id id = 0; id < STRATEGY_COUNT; id++) {
        const struct doc *params = doc_get(find_strategy(top, id), "params");
        bool alone = false;
        for (size_t i = 0; i < COUNT_OF(evictor_params); i++)
            alone |= doc_get(params, evictor_params[i]) != NULL;
        if (alone)
            add_profile(out, top, strategy_name(id), 1U << id, params);
        else if (find_strategy(top, id))
            together |= 1U << id;
    }
    if (together)
        add_profile(out, top, "default", together, NULL);
}

void legacy_refuse(struct value top, struct value culprit)
{
    struct buffer fix = {0};
    rewrite(&fix, top.doc);
    value_report(
        culprit, SEVERITY_ERROR,
        "this is the layout of descheduler/v1alpha1, which descheduler dropped in v0.31; "
        "write apiVersion: descheduler/v1alpha2 and, in place of strategies, profiles with "
        "each strategy's params as args in pluginConfig and its name under plugins",
        buffer_text(&fix));
    buffer_free(&fix);
}
