/* Which pods a selector matches. Each selector is resolved once, through an index of label values,
 * and from then on its pods know of it and keep its tally current. */
#include "core.h"

struct space *space_for(struct sched *sched, const char *namespace)
{
    void **slot = map_slot_text(&sched->space_names, namespace);
    if (!*slot) {
        const struct meta *object = store_find(sched->store, KIND_NAMESPACE, "", namespace);
        struct space *space = *slot = ARENA_NEW(&sched->arena, struct space);
        struct label name = {pool_text(sched->pool, "kubernetes.io/metadata.name"),
                             pool_text(sched->pool, namespace)};
        space->name = name.value;
        space->labels = labels_merge(sched->pool, object ? object->labels : (struct labels){0},
                                     (struct labels){&name, 1});
        VEC_PUSH(&sched->arena, &sched->spaces, space);
    }
    return *slot;
}

struct labels sched_namespace_labels(struct sched *sched, const char *namespace)
{
    return space_for(sched, namespace)->labels;
}

static void index_group(struct sched *sched, struct group *group, const char *key)
{
    const char *value = labels_get(group->labels, key);
    if (!value)
        return;
    void **slot = map_slot(&sched->label_index, MAP_KEY(group->space, key, value));
    if (!*slot)
        *slot = ARENA_NEW(&sched->arena, struct groups);
    VEC_PUSH(&sched->arena, (struct groups *)*slot, group);
}

/* A key is indexed when a selector first uses it. Most labels never are. */
static const struct groups *groups_labelled(struct sched *sched, struct space *space,
                                            const char *key, const char *value)
{
    static const struct groups none;
    key = pool_text(sched->pool, key);
    bool indexed = false;
    EACH_POINTER (known, space->indexed_keys)
        indexed |= known == key;
    if (!indexed) {
        VEC_PUSH(&sched->arena, &space->indexed_keys, key);
        EACH_POINTER (group, space->groups)
            index_group(sched, group, key);
    }
    const struct groups *groups =
        map_get(&sched->label_index, MAP_KEY(space, key, pool_text(sched->pool, value)));
    return groups ? groups : &none;
}

static const struct groups *fewer(const struct groups *a, const struct groups *b)
{
    return b->count < a->count ? b : a;
}

static const struct groups *candidates(struct sched *sched, struct space *space,
                                       const struct selector *selector)
{
    enum {
        NOT_WORTH_AN_INDEX = 4
    };
    const struct groups *groups = &space->groups;
    EACH (label, selector->match_labels)
        if (groups->count > NOT_WORTH_AN_INDEX)
            groups = fewer(groups, groups_labelled(sched, space, label->key, label->value));
    EACH (requirement, selector->match_expressions)
        if (groups->count > NOT_WORTH_AN_INDEX && requirement->op == OPERATOR_IN &&
            requirement->values.count == 1)
            groups = fewer(groups, groups_labelled(sched, space, requirement->key,
                                                   requirement->values.items[0]));
    return groups;
}

static void offer(struct sched *sched, struct selection *selection, struct group *group)
{
    if (!selector_matches(selection->selector, group->labels))
        return;
    VEC_PUSH(&sched->arena, &selection->groups, group);
    VEC_PUSH(&sched->arena, &group->selections, selection);
}

static void offer_space(struct sched *sched, struct selection *selection, struct space *space)
{
    if (!selection->selector)
        return;
    const struct groups *groups = candidates(sched, space, selection->selector);
    EACH_POINTER (group, *groups)
        offer(sched, selection, group);
}

static bool covers(const struct selection *selection, const struct space *space)
{
    return texts_have(selection->namespaces, space->name) ||
           selector_matches(selection->namespace_selector, space->labels);
}

struct group *group_for(struct sched *sched, const struct meta *meta)
{
    void **slot = map_slot(&sched->groups, MAP_KEY(meta->namespace, meta->labels.items));
    if (*slot)
        return *slot;
    struct space *space = space_for(sched, meta->namespace);
    struct group *group = ARENA_NEW(&sched->arena, struct group);
    group->space = space;
    group->labels = meta->labels;
    VEC_PUSH(&sched->arena, &space->groups, group);
    EACH_POINTER (key, space->indexed_keys)
        index_group(sched, group, key);
    EACH_POINTER (selection, space->selections)
        offer(sched, selection, group);
    EACH_POINTER (selection, sched->wide_selections)
        if (covers(selection, space))
            offer(sched, selection, group);
    return *slot = group;
}

struct selection *selection_in(struct sched *sched, struct space *space,
                               const struct selector *selector)
{
    void **slot = map_slot(&sched->selections, MAP_KEY(space, selector));
    if (!*slot) {
        struct selection *selection = *slot = ARENA_NEW(&sched->arena, struct selection);
        selection->selector = selector;
        VEC_PUSH(&sched->arena, &space->selections, selection);
        offer_space(sched, selection, space);
    }
    return *slot;
}

struct selection *selection_of_term(struct sched *sched, struct space *space,
                                    const struct pod_term *term, bool incoming)
{
    static const struct selector everything;
    const struct selector *namespaces = term->namespace_selector;
    if (!namespaces && !term->namespaces.count)
        return selection_in(sched, space, term->selector);
    /* The scheduler also tries an incoming pod's namespaceSelector on an empty set of labels. */
    if (selector_is_empty(namespaces) ||
        (incoming && selector_matches(namespaces, (struct labels){0})))
        namespaces = &everything;

    void **slot =
        map_slot(&sched->selections, MAP_KEY(term->namespaces.items, namespaces, term->selector));
    if (!*slot) {
        struct selection *selection = *slot = ARENA_NEW(&sched->arena, struct selection);
        selection->selector = term->selector;
        selection->namespaces = term->namespaces;
        selection->namespace_selector = namespaces;
        VEC_PUSH(&sched->arena, &sched->wide_selections, selection);
        EACH_POINTER (covered, sched->spaces)
            if (covers(selection, covered))
                offer_space(sched, selection, covered);
    }
    return *slot;
}

bool selection_has(const struct selection *selection, const struct group *group)
{
    EACH_POINTER (matching, group->selections)
        if (matching == selection)
            return true;
    return false;
}

const struct tally *sched_tally(struct sched *sched, struct selection *selection)
{
    if (!selection->tallied) {
        size_t pods = 0;
        EACH_POINTER (group, selection->groups)
            pods += group->pods.count;
        VEC_RESERVE(&sched->arena, &selection->tally, MIN(pods, (size_t)sched->node_count));
        selection->tallied = true;
        EACH_POINTER (group, selection->groups)
            EACH_POINTER (pod, group->pods)
                if (pod->presence != PRESENCE_ABSENT)
                    tally_add(&sched->arena, &selection->tally, pod->node, pod->presence, 1);
    }
    return &selection->tally;
}

bool sched_selection_is_counted(const struct selection *selection)
{
    return selection->tallied;
}

void sched_selected(const struct selection *selection, struct residents *out)
{
    EACH_POINTER (group, selection->groups)
        EACH_POINTER (pod, group->pods)
            if (pod->presence == PRESENCE_LIVE)
                VEC_PUSH(NULL, out, pod);
}

void sched_select(struct sched *sched, const char *namespace, const struct selector *selector,
                  struct residents *out)
{
    selector = selector_and(sched->pool, selector, NULL);
    sched_selected(selection_in(sched, space_for(sched, namespace), selector), out);
}

void sched_terms_matching(const struct resident *resident, struct terms *out)
{
    EACH_POINTER (selection, resident->shape->group->selections)
        EACH_POINTER (term, selection->terms)
            VEC_PUSH(NULL, out, term);
}

const struct budgets *sched_budgets(struct sched *sched, const struct resident *resident)
{
    struct group *group = resident->shape->group;
    if (!group->space->budgets_selected) {
        group->space->budgets_selected = true;
        struct objects objects = store_list_in(sched->store, KIND_BUDGET, group->space->name);
        EACH (object, objects) {
            const struct budget *budget = *object;
            struct selection *selection = selection_in(sched, group->space, budget->selector);
            VEC_PUSH(&sched->arena, &selection->budgets, budget);
        }
    }
    if (!group->budgets) {
        struct budgets *budgets = ARENA_NEW(&sched->arena, struct budgets);
        EACH_POINTER (selection, group->selections)
            EACH_POINTER (budget, selection->budgets)
                VEC_PUSH(&sched->arena, budgets, budget);
        group->budgets = budgets;
    }
    return group->budgets;
}

int64_t sched_budget_healthy(struct sched *sched, const struct budget *budget)
{
    int64_t healthy = 0;
    const struct selection *selection =
        selection_in(sched, space_for(sched, budget->meta.namespace), budget->selector);
    EACH_POINTER (group, selection->groups)
        healthy += group->ready;
    return healthy;
}

const struct selector *group_service_selector(struct sched *sched, struct group *group)
{
    if (!group->space->services_selected) {
        group->space->services_selected = true;
        struct objects objects = store_list_in(sched->store, KIND_SERVICE, group->space->name);
        EACH (object, objects) {
            struct selector selector = {.match_labels =
                                            ((const struct service *)*object)->selector};
            if (selector.match_labels.count)
                selection_in(sched, group->space, selector_and(sched->pool, &selector, NULL))
                    ->of_service = true;
        }
    }
    const struct selector *common = NULL;
    EACH_POINTER (selection, group->selections)
        if (selection->of_service)
            common = selector_and(sched->pool, common, selection->selector);
    return common;
}
