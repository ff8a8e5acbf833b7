#include "names.h"

#include "respread/policy.h"
#include "respread/spelling.h"

bool names_parse_pod(const char *argument, const struct store *store, struct arena *arena,
                     const char **namespace, const char **name, struct error *error)
{
    const char *slash = strchr(argument, '/');
    *name = slash ? slash + 1 : argument;
    if (text_empty(*name) || slash == argument || strchr(*name, '/'))
        return error_set(error, ERROR_INPUT, "\"%s\" is not a pod's name; write NAMESPACE/POD",
                         argument);
    if (slash) {
        const char *prefix = arena_text_n(arena, argument, (size_t)(slash - argument));
        bool names_kind = text_eq(prefix, "pod") || text_eq(prefix, "pods");
        if (!names_kind || store_find(store, KIND_POD, prefix, *name))
            *namespace = prefix;
    }
    return true;
}

static void add_once(struct names *names, const char *name, struct arena *arena)
{
    if (!texts_have((struct texts){names->items, names->count}, name))
        VEC_PUSH(arena, names, name);
}

bool names_choose_nodes(const char *text, const struct store *store, struct arena *arena,
                        struct names *chosen, struct error *error)
{
    const struct meta *named = store_find(store, KIND_NODE, "", text);
    if (named) {
        add_once(chosen, named->name, arena);
        return true;
    }
    const struct selector *selector;
    if (!selector_parse(arena, text, &selector, error))
        return false;
    bool any = false;
    struct spelling spelling = {.typed = text};
    struct objects nodes = store_list(store, KIND_NODE);
    EACH (item, nodes) {
        const struct meta *node = *item;
        spelling_offer(&spelling, node->name);
        if (!selector_is_empty(selector) && selector_matches(selector, node->labels)) {
            add_once(chosen, node->name, arena);
            any = true;
        }
    }
    if (!any && spelling.meant)
        return error_set(error, ERROR_INPUT, "no node has this name; did you mean %s?",
                         spelling.meant);
    return any || error_set(error, ERROR_INPUT, "no node has this name, or these labels");
}
