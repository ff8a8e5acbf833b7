#include "respread/saved_plan.h"

#include <glib.h>

#include "respread/bitset.h"
#include "respread/document.h"
#include "saved_limits.h"
#include "saved_plan_write.h"

#define refuse(reader, ...) error_set((reader)->error, ERROR_INPUT, __VA_ARGS__)

struct plan_reader {
    struct saved_plan *plan;
    struct arena *arena;
    struct error *error;
    struct VEC(struct node_set) sets;
    struct map commands; /* by number, to its place among the orders, from 1 */
    struct map pods;     /* the set of those that have a step */
};

static int by_text(const void *a, const void *b)
{
    return text_compare(*(const char *const *)a, *(const char *const *)b);
}

/* NULL for anything but a string. */
static const char *copy_text(struct plan_reader *reader, const json_t *value)
{
    return json_is_string(value) ? arena_text(reader->arena, json_string_value(value)) : NULL;
}

/* In the order written. */
static bool read_names(struct plan_reader *reader, const json_t *object, const char *key,
                       struct node_names *names)
{
    const json_t *list = json_object_get(object, key);
    names->count = (int)json_array_size(list);
    names->of = ARENA_ARRAY(reader->arena, const char *, json_array_size(list));
    bool good = json_is_array(list);
    for (int i = 0; good && i < names->count; i++)
        good = !text_empty(names->of[i] = copy_text(reader, json_array_get(list, (size_t)i)));
    return good || refuse(reader, "%s is not a list of names", key);
}

static bool is_in_order(const struct node_names *names)
{
    for (int i = 1; i < names->count; i++)
        if (by_text(&names->of[i - 1], &names->of[i]) >= 0)
            return false;
    return true;
}

/* GLib skips what is not base64, which the size shows, or else a move's toCount. */
static bool read_set(struct plan_reader *reader, const struct node_names *names, const char *text)
{
    gsize size = 0;
    g_autofree guchar *bytes = g_base64_decode(text ? text : "", &size);
    if (size != ((size_t)names->count + 7) / 8)
        return refuse(reader, "nodeSets[%zu] does not match nodeNames", reader->sets.count);
    uint64_t *members = bitset_new(reader->arena, (size_t)names->count);
    for (int node = 0; node < names->count; node++)
        if (bytes[node / 8] >> node % 8 & 1)
            bitset_add(members, node);
    VEC_PUSH(reader->arena, &reader->sets, (struct node_set){names, members});
    return true;
}

static bool read_sets(struct plan_reader *reader, const json_t *top)
{
    const json_t *sets = json_object_get(top, "nodeSets");
    struct node_names *names = ARENA_NEW(reader->arena, struct node_names);
    bool good = !sets || (read_names(reader, top, "nodeNames", names) &&
                          (is_in_order(names) || refuse(reader, "nodeNames is out of order")));
    for (size_t i = 0; good && i < json_array_size(sets); i++)
        good = read_set(reader, names, json_string_value(json_array_get(sets, i)));
    return good;
}

static struct node_set set_of_all(struct plan_reader *reader, struct node_names *names)
{
    if (!names->count)
        return (struct node_set){0};
    uint64_t *members = bitset_new(reader->arena, (size_t)names->count);
    for (int node = 0; node < names->count; node++)
        bitset_add(members, node);
    return (struct node_set){names, members};
}

static bool read_landing(struct plan_reader *reader, const json_t *move, struct step *step)
{
    const json_t *number = json_object_get(move, "toSet"),
                 *count = json_object_get(move, "toCount");
    struct node_names *listed = ARENA_NEW(reader->arena, struct node_names);
    if (!read_names(reader, move, "to", listed))
        return false;
    vec_sort(listed->of, (size_t)listed->count, sizeof *listed->of, by_text);
    size_t at = (size_t)json_integer_value(number);
    if (number && (!json_is_integer(number) || at >= reader->sets.count))
        return refuse(reader, "toSet is not one of nodeSets");
    step->may_land = number ? reader->sets.items[at] : set_of_all(reader, listed);
    step->expected_node = copy_text(reader, json_object_get(move, "expectedNode"));
    bool agree = is_in_order(listed) && json_is_integer(count) &&
                 (size_t)json_integer_value(count) == node_set_count(step->may_land) &&
                 (step->may_land.members ? node_set_has(step->may_land, step->expected_node)
                                         : !step->expected_node);
    for (int i = 0; agree && i < listed->count; i++)
        agree = node_set_has(step->may_land, listed->of[i]);
    return agree || refuse(reader, "to, toCount and expectedNode do not agree");
}

static bool read_consents(struct plan_reader *reader, const json_t *move, unsigned *consents)
{
    struct node_names words;
    if (!read_names(reader, move, "consents", &words))
        return false;
    for (int i = 0; i < words.count; i++) {
        enum consent consent = 1;
        while (consent < CONSENT_END && !text_eq(consent_name(consent), words.of[i]))
            consent <<= 1;
        if (consent == CONSENT_END)
            return refuse(reader, "unknown consent \"%.80s\"", words.of[i]);
        *consents |= consent;
    }
    return true;
}

/* A pod whose name was damaged would pass for one that has gone. */
static bool is_name(const char *text)
{
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-.");
    return length && !text[length] && g_ascii_isalnum(*text) && g_ascii_isalnum(text[length - 1]);
}

static bool read_step(struct plan_reader *reader, json_t *move, struct step *step)
{
    const char *namespace, *name, *uid, *method;
    int goes_dark, aside = 0, for_autoscaler = 0;
    json_error_t why;
    if (json_unpack_ex(move, &why, 0, "{ss ss ss ss sb s?b s?b}", "namespace", &namespace, "pod",
                       &name, "uid", &uid, "method", &method, "goesDark", &goes_dark, "aside",
                       &aside, "forAutoscaler", &for_autoscaler))
        return refuse(reader, "%s", why.text);
    *step = (struct step){
        .namespace = arena_text(reader->arena, namespace),
        .name = arena_text(reader->arena, name),
        .uid = arena_text(reader->arena, uid),
        .method = text_eq(method, method_name(METHOD_SURGE)) ? METHOD_SURGE : METHOD_EVICT,
        .goes_dark = goes_dark,
        .for_autoscaler = for_autoscaler,
        .aside = aside,
    };
    if (!text_eq(method, method_name(step->method)))
        return refuse(reader, "unknown method \"%.80s\"", method);
    if (!is_name(namespace) || !is_name(name))
        return refuse(reader, "\"%.80s/%.253s\" is not the name of a pod", namespace, name);
    void **seen =
        map_slot_text(&reader->pods, arena_printf(reader->arena, "%s/%s", namespace, name));
    if (*seen)
        return refuse(reader, "%.80s/%.253s is in the plan twice", namespace, name);
    *seen = reader;
    return read_landing(reader, move, step) && read_consents(reader, move, &step->consents);
}

/* The last step of a command says whether it is for a Pending pod. */
static bool read_purpose(struct plan_reader *reader, json_t *move, const struct step *step,
                         struct purpose *purpose)
{
    const char *strategy, *rule, *workload, *namespace = step->namespace, *served = "";
    int pressing = 0;
    json_error_t why;
    if (json_unpack_ex(move, &why, 0, "{ss ss ss s?s s?s s?s s?b}", "strategy", &strategy, "rule",
                       &rule, "workload", &workload, "forWorkload", &workload, "forNamespace",
                       &namespace, "makesRoomFor", &served, "pressing", &pressing))
        return refuse(reader, "%s", why.text);
    *purpose = (struct purpose){.namespace = arena_text(reader->arena, namespace),
                                .workload = arena_text(reader->arena, workload),
                                .rule = arena_text(reader->arena, rule),
                                .is_pressing = pressing};
    while (purpose->strategy < STRATEGY_NAME_COUNT &&
           !text_eq(strategy_name(purpose->strategy), strategy))
        purpose->strategy++;
    if (purpose->strategy == STRATEGY_NAME_COUNT)
        return refuse(reader, "unknown strategy \"%.80s\"", strategy);
    const char *slash = strchr(served, '/');
    if (step->aside && slash) {
        purpose->pending_namespace = arena_text_n(reader->arena, served, (size_t)(slash - served));
        purpose->pending_name = arena_text(reader->arena, slash + 1);
    }
    return true;
}

static bool read_move(struct plan_reader *reader, json_t *move)
{
    struct saved_plan *plan = reader->plan;
    json_int_t number;
    int report_only;
    if (json_unpack(move, "{sI sb}", "command", &number, "reportOnly", &report_only))
        return refuse(reader, "command must be a whole number, and reportOnly true or false");
    plan->report_only += report_only != 0;
    if (report_only)
        return true;
    int64_t *place = map_counter(&reader->commands, &number, sizeof number);
    if (!*place) {
        VEC_PUSH(reader->arena, &plan->orders, (struct order){.kind = ORDER_APPLY});
        *place = (int64_t)plan->orders.count;
    }
    struct command *command = &plan->orders.items[*place - 1].command;
    struct step step;
    if (!read_step(reader, move, &step) || !read_purpose(reader, move, &step, &command->purpose))
        return false;
    VEC_PUSH(reader->arena, &command->steps, step);
    plan->step_count++;
    return true;
}

static bool read_content(struct plan_reader *reader, const json_t *top)
{
    struct saved_plan *plan = reader->plan;
    const json_t *moves = json_object_get(top, "moves");
    struct node_names cordons;
    if (!(plan->cluster_uid = copy_text(reader, json_object_get(top, "clusterUID"))))
        return refuse(reader, "clusterUID is not text");
    if (!json_is_array(moves))
        return refuse(reader, "moves is not a list");
    if (!read_names(reader, top, "cordons", &cordons) || !read_sets(reader, top) ||
        !saved_limits_read(json_object_get(top, "limits"), plan->policies, reader->error))
        return false;
    plan->cordons = (struct texts){cordons.of, (size_t)cordons.count};
    for (size_t i = 0; i < json_array_size(moves); i++)
        if (!read_move(reader, json_array_get(moves, i)))
            return error_wrap(reader->error, "moves[%zu]", i);
    return true;
}

/* A dry run that was cut short may have the first steps of a command, and not the last. */
static bool read_report(struct plan_reader *reader, const json_t *top)
{
    const char *ended = json_string_value(json_object_get(top, "ended"));
    if (!text_eq(json_string_value(json_object_get(top, "apiVersion")), "respread/v1") ||
        !text_eq(json_string_value(json_object_get(top, "kind")), "Plan"))
        return refuse(reader, "this is no plan; make one with --dry-run -o json");
    if (!json_is_true(json_object_get(top, "dryRun")))
        return refuse(reader, "this is the report of a run that has been made; make a plan with "
                              "--dry-run -o json");
    if (!json_object_get(top, "clusterUID"))
        return refuse(reader, "this plan names no cluster, as those of respread 0.2.0 do not; make "
                              "a new one with --dry-run -o json");
    if (ended)
        return refuse(reader, "this plan is not whole, because %.200s", ended);
    if (!read_content(reader, top))
        return error_wrap(reader->error, "the plan is damaged");
    return reader->plan->orders.count || !reader->plan->report_only ||
           refuse(reader, "every move of this plan is in a namespace whose mode is report; to "
                          "carry them out, make the plan with mode enforce");
}

bool saved_plan_parse(struct saved_plan *plan, const char *name, const char *bytes, size_t length,
                      struct error *error)
{
    struct plan_reader reader = {plan, &plan->arena, error, .commands.arena = &plan->arena,
                                 .pods.arena = &plan->arena};
    struct buffer text = {0};
    json_error_t why;
    plan->name = name;
    plan->policies = policy_set_for_orders();
    bool is_text = document_to_utf8(name, bytes, length, &text, error);
    json_t *top =
        is_text ? json_loadb(buffer_text(&text), text.length, JSON_REJECT_DUPLICATES, &why) : NULL;
    buffer_free(&text);
    if (!top)
        return is_text && refuse(&reader, "%s:%d:%d: not the JSON of one plan: %s", name, why.line,
                                 why.column, why.text);
    bool good = read_report(&reader, top);
    json_decref(top);
    return good || error_wrap(error, "%s", name);
}

size_t saved_plan_count_gone(const struct saved_plan *plan, const struct store *store)
{
    size_t gone = 0;
    EACH (order, plan->orders) {
        EACH (step, order->command.steps) {
            const struct meta *pod = store_find(store, KIND_POD, step->namespace, step->name);
            gone += !pod || !text_eq(pod->uid, step->uid);
        }
    }
    return gone;
}

/* No two clusters have a pod with the same UID, either. */
bool saved_plan_check_cluster(const struct saved_plan *plan, const struct store *store,
                              struct error *error)
{
    const char *uid = cluster_uid(store);
    if (*uid && *plan->cluster_uid)
        return text_eq(uid, plan->cluster_uid) ||
               error_set(error, ERROR_INPUT,
                         "%s is a plan for another cluster: its namespace kube-system has the UID "
                         "%.80s, and this one's has %s",
                         plan->name, plan->cluster_uid, uid);
    return !plan->step_count || saved_plan_count_gone(plan, store) < plan->step_count ||
           error_set(error, ERROR_INPUT,
                     "%s may be a plan for another cluster: none of its pods is in this one, and a "
                     "snapshot without the namespace kube-system does not say which it is of",
                     plan->name);
}

void saved_plan_free(struct saved_plan *plan)
{
    policy_set_free(plan->policies);
    arena_free(&plan->arena);
    *plan = (struct saved_plan){0};
}
