/* Selectors and spread constraints, as Kubernetes' API spells them. */
#include "reader.h"
#include "respread/map.h"
#include "selector_syntax.h"

void read_selector_text(struct value value, void *field)
{
    struct error error = {0};
    if (value.doc->type != DOC_SCALAR)
        value_refuse(value, "a string such as \"pool=general,zone in (a,b)\"");
    else if (!selector_parse(value.reader->arena, value.doc->text, field, &error))
        value_error(value, "%s is not a selector such as \"pool=general,zone in (a,b)\": %s",
                    value.name, error.text);
}

static void read_label_key(struct value value, void *field)
{
    *(const char **)field = arena_text(value.reader->arena, value_text(value));
    if (!label_key_is_valid(value_text(value)))
        value_refuse(value, "a label's key, such as app or example.com/tier");
}

static void read_label_value(struct value value, void *field)
{
    *(const char **)field = arena_text(value.reader->arena, value_text(value));
    if ((value.doc && value.doc->type != DOC_SCALAR) || !label_value_is_valid(value_text(value)))
        value_refuse(value, "a label's value: up to 63 letters, digits and inner - _ .");
}

static void read_labels(struct value value, void *field)
{
    struct VEC(struct label) labels = {0};
    struct map later = {.arena = &value.reader->documents};
    if (!value_is(value, DOC_MAP))
        return;
    /* Of a repeated key, the last counts. */
    EACH (entry, value.doc->entries)
        ++*map_counter(&later, entry->key->text, strlen(entry->key->text));
    for (size_t i = 0; i < value_count(value); i++) {
        struct value item = value_item(value, i);
        struct label label = {.key = arena_text(value.reader->arena, item.name)};
        if (!label_key_is_valid(label.key))
            value_error(item, "\"%.80s\" is not a label's key", label.key);
        read_label_value(item, &label.value);
        if (!--*map_counter(&later, label.key, strlen(label.key)))
            VEC_PUSH(value.reader->arena, &labels, label);
    }
    *(struct labels *)field = (struct labels){labels.items, labels.count};
}

/* The row of the list that holds the requirements says which operators they may have. */
static void read_requirement(struct value value, void *field)
{
    static const struct key keys[] = {
        {"key", read_label_key, offsetof(struct requirement, key), .required = true},
        {"operator", .required = true},
        {"values", read_list, offsetof(struct requirement, values), TEXTS},
        {0},
    };
    struct requirement *requirement = field;
    read_keys(value, keys, requirement);
    struct value written = value_get(value, "operator");
    if (!written.doc)
        return;
    requirement->op = (enum selector_operator)(value_choice(written, value.key->choices) + 1);

    size_t count = requirement->values.count;
    int64_t number;
    if ((requirement->op == OPERATOR_IN || requirement->op == OPERATOR_NOT_IN) && !count)
        value_error(written, "operator %s needs values", value_text(written));
    if ((requirement->op == OPERATOR_EXISTS || requirement->op == OPERATOR_DOES_NOT_EXIST) && count)
        value_error(written, "operator %s takes no values", value_text(written));
    if ((requirement->op == OPERATOR_GT || requirement->op == OPERATOR_LT) &&
        (count != 1 || !text_to_int(requirement->values.items[0], &number)))
        value_error(written, "operator %s needs one value, a whole number", value_text(written));
}

/* In the order of enum selector_operator. */
static const char *const label_operators[] = {"In", "NotIn", "Exists", "DoesNotExist", NULL};
static const char *const node_operators[] = {"In", "NotIn", "Exists", "DoesNotExist",
                                             "Gt", "Lt",    NULL};

#define REQUIREMENTS(operators) ITEMS(struct requirement, read_requirement), .choices = (operators)

void read_label_selector(struct value value, void *field)
{
    static const struct key keys[] = {
        {"matchLabels", read_labels, .field = offsetof(struct selector, match_labels)},
        {"matchExpressions", read_list, offsetof(struct selector, match_expressions),
         REQUIREMENTS(label_operators)},
        {0},
    };
    struct selector *selector = ARENA_NEW(value.reader->arena, struct selector);
    if (value.doc->type == DOC_SCALAR)
        value_refuse(value, "a map such as {matchLabels: {app: web}}");
    else
        read_keys(value, keys, selector);
    *(const struct selector **)field = selector_is_empty(selector) ? NULL : selector;
}

void read_node_term(struct value value, void *field)
{
    static const struct key keys[] = {
        {"matchExpressions", read_list, offsetof(struct node_term, match_expressions),
         REQUIREMENTS(node_operators)},
        {"matchFields", read_list, offsetof(struct node_term, match_fields),
         REQUIREMENTS(node_operators)},
        {0},
    };
    read_keys(value, keys, field);
}

static void read_inclusion(struct value value, void *field)
{
    static const char *const choices[] = {"Honor", "Ignore", NULL};
    *(enum inclusion_policy *)field = (enum inclusion_policy)(value_choice(value, choices) + 1);
}

static void refuse_selector(struct value value, void *field)
{
    (void)field;
    value_error(value, "remove %s: each workload's own selector is used", value.name);
}

void read_spread_constraint(struct value value, void *field)
{
#define AT(member) .field = offsetof(struct spread_constraint, member)
    static const char *const actions[] = {"DoNotSchedule", "ScheduleAnyway", NULL};
    static const struct key keys[] = {
        {"topologyKey", read_label_key, AT(topology_key), .required = true},
        {"maxSkew", read_int, AT(max_skew), RANGE(1, INT32_MAX)},
        {"whenUnsatisfiable", read_enum, AT(when_unsatisfiable), .choices = actions},
        {"minDomains", read_int, AT(min_domains), RANGE(1, INT32_MAX)},
        {"nodeAffinityPolicy", read_inclusion, AT(node_affinity_policy)},
        {"nodeTaintsPolicy", read_inclusion, AT(node_taints_policy)},
        {"matchLabelKeys", read_list, AT(match_label_keys), ITEMS(const char *, read_label_key)},
        {"labelSelector", refuse_selector, AT(selector)},
        {0},
    };
    struct spread_constraint *constraint = field;
    *constraint = (struct spread_constraint){.max_skew = 1, .topology_key = ""};
    read_keys(value, keys, constraint);
    if (constraint->min_domains && constraint->when_unsatisfiable != SPREAD_DO_NOT_SCHEDULE)
        value_error(value_get(value, "minDomains"),
                    "minDomains needs whenUnsatisfiable: DoNotSchedule");
}
