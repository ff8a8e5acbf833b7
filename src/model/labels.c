#include "respread/labels.h"

#include <stdlib.h>

const char *labels_get(struct labels labels, const char *key)
{
    EACH (label, labels)
        if (text_eq(label->key, key))
            return label->value;
    return NULL;
}

bool labels_contain(struct labels labels, struct labels wanted)
{
    EACH (label, wanted) {
        const char *value = labels_get(labels, label->key);
        if (!value || !text_eq(value, label->value))
            return false;
    }
    return true;
}

static int by_key(const void *a, const void *b)
{
    return text_compare(((const struct label *)a)->key, ((const struct label *)b)->key);
}

struct labels labels_merge(struct pool *pool, struct labels base, struct labels over)
{
    struct VEC(struct label) all = {0};
    EACH (label, base)
        if (!labels_get(over, label->key))
            VEC_PUSH(NULL, &all, *label);
    EACH (label, over)
        VEC_PUSH(NULL, &all, *label);
    VEC_SORT(&all, by_key);
    struct labels merged = {pool_array(pool, all.items, all.count, sizeof *all.items), all.count};
    free(all.items);
    return merged;
}

bool requirement_holds(const struct requirement *requirement, const char *value)
{
    int64_t have, bound;
    switch (requirement->op) {
    case OPERATOR_IN:
        return value && texts_have(requirement->values, value);
    case OPERATOR_NOT_IN:
        return !value || !texts_have(requirement->values, value);
    case OPERATOR_EXISTS:
        return value != NULL;
    case OPERATOR_DOES_NOT_EXIST:
        return value == NULL;
    case OPERATOR_GT:
    case OPERATOR_LT:
        return requirement->values.count == 1 && text_to_int(value, &have) &&
               text_to_int(requirement->values.items[0], &bound) &&
               (requirement->op == OPERATOR_GT ? have > bound : have < bound);
    case OPERATOR_UNKNOWN:
        break;
    }
    return false;
}

bool requirements_match(struct requirements requirements, struct labels labels)
{
    EACH (requirement, requirements)
        if (!requirement_holds(requirement, labels_get(labels, requirement->key)))
            return false;
    return true;
}

bool selector_matches(const struct selector *selector, struct labels labels)
{
    return selector && labels_contain(labels, selector->match_labels) &&
           requirements_match(selector->match_expressions, labels);
}

bool selector_is_empty(const struct selector *selector)
{
    return selector && !selector->match_labels.count && !selector->match_expressions.count;
}

static bool same_requirement(const struct requirement *a, const struct requirement *b)
{
    bool same = a->op == b->op && text_eq(a->key, b->key) && a->values.count == b->values.count;
    for (size_t i = 0; same && i < a->values.count; i++)
        same = text_eq(a->values.items[i], b->values.items[i]);
    return same;
}

static const struct selector *with_requirement(struct pool *pool, const struct selector *selector,
                                               const struct requirement *added)
{
    EACH (requirement, selector->match_expressions)
        if (same_requirement(requirement, added))
            return selector;

    /* Copied field by field into zeroed memory, so that padding cannot spoil the interning. */
    size_t count = selector->match_expressions.count + 1;
    struct requirement *all = memory_alloc(count, sizeof *all);
    for (size_t i = 0; i < count; i++) {
        const struct requirement *from =
            i + 1 < count ? &selector->match_expressions.items[i] : added;
        all[i].key = pool_text(pool, from->key);
        all[i].op = from->op;
        all[i].values = from->values;
    }
    struct selector longer = {selector->match_labels,
                              {pool_array(pool, all, count, sizeof *all), count}};
    free(all);
    return pool_intern(pool, &longer, sizeof longer);
}

static const struct selector *with_value(struct pool *pool, const struct selector *selector,
                                         const char *key, enum selector_operator op,
                                         const char *value)
{
    value = pool_text(pool, value);
    struct requirement added = {key, op, {pool_array(pool, &value, 1, sizeof value), 1}};
    return with_requirement(pool, selector, &added);
}

const struct selector *selector_and(struct pool *pool, const struct selector *a,
                                    const struct selector *b)
{
    if (!a || !b)
        return a || b ? pool_intern(pool, a ? a : b, sizeof *a) : NULL;
    a = pool_intern(pool, a, sizeof *a);
    EACH (label, b->match_labels)
        if (!labels_contain(a->match_labels, (struct labels){label, 1}))
            a = with_value(pool, a, label->key, OPERATOR_IN, label->value);
    EACH (requirement, b->match_expressions)
        a = with_requirement(pool, a, requirement);
    return a;
}

const struct selector *selector_with_keys(struct pool *pool, const struct selector *selector,
                                          struct texts keys, enum selector_operator op,
                                          struct labels labels)
{
    EACH (key, keys) {
        const char *value = labels_get(labels, *key);
        if (selector && value)
            selector = with_value(pool, selector, *key, op, value);
    }
    return selector;
}

static void describe_requirement(const struct requirement *requirement, struct buffer *out)
{
    static const char *const words[] = {
        [OPERATOR_UNKNOWN] = " ? ", [OPERATOR_IN] = " in ",         [OPERATOR_NOT_IN] = " notin ",
        [OPERATOR_EXISTS] = "",     [OPERATOR_DOES_NOT_EXIST] = "", [OPERATOR_GT] = ">",
        [OPERATOR_LT] = "<"};
    bool is_set = requirement->op == OPERATOR_IN || requirement->op == OPERATOR_NOT_IN;
    buffer_printf(out, "%s%s%s%s", requirement->op == OPERATOR_DOES_NOT_EXIST ? "!" : "",
                  requirement->key, words[requirement->op], is_set ? "(" : "");
    EACH (value, requirement->values)
        buffer_printf(out, "%s%s", value == requirement->values.items ? "" : ",", *value);
    buffer_add_text(out, is_set ? ")" : "");
}

void selector_describe(const struct selector *selector, struct buffer *out)
{
    if (!selector || selector_is_empty(selector)) {
        buffer_add_text(out, selector ? "{}" : "<none>");
        return;
    }
    size_t start = out->length;
    EACH (label, selector->match_labels)
        buffer_printf(out, "%s%s=%s", out->length > start ? "," : "", label->key, label->value);
    EACH (requirement, selector->match_expressions) {
        buffer_add_text(out, out->length > start ? "," : "");
        describe_requirement(requirement, out);
    }
}
