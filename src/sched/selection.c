/* Which pods a selector matches. Each selector is resolved once, through an index of label values,
 * and from then on its pods know of it and keep its tally current. */
#include "core.h"

struct namespace_info *namespace_info_for(struct sched *sched, const char *namespace)
{
    void **slot = map_slot_text(&sched->namespace_names, namespace);
    if (!*slot) {
        const struct meta *object = store_find(sched->store, KIND_NAMESPACE, "", namespace);
        struct namespace_info *ns = *slot = ARENA_NEW(&sched->arena, struct namespace_info);
        struct label name = {pool_text(sched->pool, "kubernetes.io/metadata.name"),
                             pool_text(sched->pool, namespace)};
        ns->name = name.value;
        ns->labels = labels_merge(sched->pool, object ? object->labels : (struct labels){0},
                                  (struct labels){&name, 1});
        VEC_PUSH(&sched->arena, &sched->namespaces, ns);
    }
    return *slot;
}

struct labels sched_namespace_labels(struct sched *sched, const char *namespace)
{
    return namespace_info_for(sched, namespace)->labels;
}

static void index_group(struct sched *sched, struct group *group, const char *key)
{
    const char *value = labels_get(group->labels, key);
    if (!value)
        return;
    void **slot = map_slot(&sched->label_index, MAP_KEY(group->ns, key, value));
    if (!*slot)
        *slot = ARENA_NEW(&sched->arena, struct groups);
    VEC_PUSH(&sched->arena, (struct groups *)*slot, group);
}

/* A key is indexed when a selector first uses it. Most labels never are. */
static const struct groups *groups_labelled(struct sched *sched, struct namespace_info *ns,
                                            const char *key, const char *value)
{
    static const struct groups none;
    key = pool_text(sched->pool, key);
    bool indexed = false;
    EACH_POINTER (known, ns->indexed_keys)
        indexed |= known == key;
    if (!indexed) {
        VEC_PUSH(&sched->arena, &ns->indexed_keys, key);
        EACH_POINTER (group, ns->groups)
            index_group(sched, group, key);
    }
    const struct groups *groups =
        map_get(&sched->label_index, MAP_KEY(ns, key, pool_text(sched->pool, value)));
    return groups ? groups : &none;
}

static const struct groups *fewer(const struct groups *a, const struct groups *b)
{
    return b->count < a->count ? b : a;
}

static const struct groups *candidates(struct sched *sched, struct namespace_info *ns,
                                       const struct selector *selector)
{
    enum {
        NOT_WORTH_AN_INDEX = 4
    };
    const struct groups *groups = &ns->groups;
    EACH (label, selector->match_labels)
        if (groups->count > NOT_WORTH_AN_INDEX)
            groups = fewer(groups, groups_labelled(sched, ns, label->key, label->value));
    EACH (requirement, selector->match_expressions)
        if (groups->count > NOT_WORTH_AN_INDEX && requirement->op == OPERATOR_IN &&
            requirement->values.count == 1)
            groups = fewer(
                groups, groups_labelled(sched, ns, requirement->key, requirement->values.items[0]));
    return groups;
}

static void offer(struct sched *sched, struct selection *selection, struct group *group)
{
    if (!selector_matches(selection->selector, group->labels))
        return;
    VEC_PUSH(&sched->arena, &selection->groups, group);
    VEC_PUSH(&sched->arena, &group->selections, selection);
}

static void offer_namespace(struct sched *sched, struct selection *selection,
                            struct namespace_info *ns)
{
    if (!selection->selector)
        return;
    const struct groups *groups = candidates(sched, ns, selection->selector);
    EACH_POINTER (group, *groups)
        offer(sched, selection, group);
}

static bool covers(const struct selection *selection, const struct namespace_info *ns)
{
    return texts_have(selection->namespaces, ns->name) ||
           selector_matches(selection->namespace_selector, ns->labels);
}

struct group *group_for(struct sched *sched, const struct meta *meta)
{
    void **slot = map_slot(&sched->groups, MAP_KEY(meta->namespace, meta->labels.items));
    if (*slot)
        return *slot;
    struct namespace_info *ns = namespace_info_for(sched, meta->namespace);
    struct group *group = ARENA_NEW(&sched->arena, struct group);
    group->ns = ns;
    group->labels = meta->labels;
    VEC_PUSH(&sched->arena, &ns->groups, group);
    EACH_POINTER (key, ns->indexed_keys)
        index_group(sched, group, key);
    EACH_POINTER (selection, ns->selections)
        offer(sched, selection, group);
    EACH_POINTER (selection, sched->wide_selections)
        if (covers(selection, ns))
            offer(sched, selection, group);
    return *slot = group;
}

struct selection *selection_in(struct sched *sched, struct namespace_info *ns,
                               const struct selector *selector)
{
    void **slot = map_slot(&sched->selections, MAP_KEY(ns, selector));
    if (!*slot) {
        struct selection *selection = *slot = ARENA_NEW(&sched->arena, struct selection);
        selection->selector = selector;
        VEC_PUSH(&sched->arena, &ns->selections, selection);
        offer_namespace(sched, selection, ns);
    }
    return *slot;
}

struct selection *selection_of_term(struct sched *sched, struct namespace_info *ns,
                                    const struct pod_term *term, bool incoming)
{
    static const struct selector everything;
    const struct selector *namespaces = term->namespace_selector;
    if (!namespaces && !term->namespaces.count)
        return selection_in(sched, ns, term->selector);
    if (selector_is_empty(namespaces) ||
        (incoming && sched->release.has[TRAIT_UNLABELLED_NAMESPACE] &&
         selector_matches(namespaces, (struct labels){0})))
        namespaces = &everything;

    void **slot =
        map_slot(&sched->selections, MAP_KEY(term->namespaces.items, namespaces, term->selector));
    if (!*slot) {
        struct selection *selection = *slot = ARENA_NEW(&sched->arena, struct selection);
        selection->selector = term->selector;
        selection->namespaces = term->namespaces;
        selection->namespace_selector = namespaces;
        VEC_PUSH(&sched->arena, &sched->wide_selections, selection);
        EACH_POINTER (covered, sched->namespaces)
            if (covers(selection, covered))
                offer_namespace(sched, selection, covered);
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

const struct spreads *sched_spreads_counting(const struct selection *selection)
{
    return &selection->spreads;
}

uint64_t sched_selection_version(const struct selection *selection)
{
    return selection->version;
}

bool sched_selection_is_counted(const struct selection *selection)
{
    return selection->tallied;
}

/* It looks through the nodes' pods or the selection's, whichever seem fewer. */
void sched_selected_on(const struct sched *sched, const struct selection *selection,
                       const uint64_t *nodes, struct pod_infos *out)
{
    size_t count = (size_t)sched->node_count;
    if (bitset_count(nodes, count) * sched->pods.count <
        count * MAX(selection->tally.count, selection->groups.count)) {
        EACH_BIT (node, nodes, count)
            EACH_POINTER (pod, sched->node_infos[node].pods)
                if (pod->presence == PRESENCE_LIVE && selection_has(selection, pod->shape->group))
                    VEC_PUSH(NULL, out, pod);
        return;
    }
    EACH_POINTER (group, selection->groups)
        EACH_POINTER (pod, group->pods)
            if (pod->presence == PRESENCE_LIVE && bitset_has(nodes, pod->node))
                VEC_PUSH(NULL, out, pod);
}

void sched_selected(const struct selection *selection, struct pod_infos *out)
{
    EACH_POINTER (group, selection->groups)
        EACH_POINTER (pod, group->pods)
            if (pod->presence == PRESENCE_LIVE)
                VEC_PUSH(NULL, out, pod);
}

void sched_select(struct sched *sched, const char *namespace, const struct selector *selector,
                  struct pod_infos *out)
{
    selector = selector_and(sched->pool, selector, NULL);
    sched_selected(selection_in(sched, namespace_info_for(sched, namespace), selector), out);
}

void sched_terms_matching(const struct pod_info *info, struct terms *out)
{
    EACH_POINTER (selection, info->shape->group->selections)
        EACH_POINTER (term, selection->terms)
            VEC_PUSH(NULL, out, term);
}

const struct budgets *sched_budgets(struct sched *sched, const struct pod_info *info)
{
    struct group *group = info->shape->group;
    if (!group->ns->budgets_selected) {
        group->ns->budgets_selected = true;
        struct objects objects = store_list_in(sched->store, KIND_BUDGET, group->ns->name);
        EACH (object, objects) {
            const struct budget *budget = *object;
            struct selection *selection = selection_in(sched, group->ns, budget->selector);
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

void selection_forget_budgets(struct sched *sched, const char *namespace)
{
    struct namespace_info *ns = map_get_text(&sched->namespace_names, namespace);
    if (!ns || !ns->budgets_selected)
        return;
    ns->budgets_selected = false;
    EACH_POINTER (selection, ns->selections)
        selection->budgets.count = 0;
    EACH_POINTER (group, ns->groups)
        group->budgets = NULL;
}

int64_t sched_budget_healthy(struct sched *sched, const struct budget *budget)
{
    int64_t healthy = 0;
    const struct selection *selection =
        selection_in(sched, namespace_info_for(sched, budget->meta.namespace), budget->selector);
    EACH_POINTER (group, selection->groups)
        healthy += group->ready;
    return healthy;
}

const struct selector *group_service_selector(struct sched *sched, struct group *group)
{
    if (!group->ns->services_selected) {
        group->ns->services_selected = true;
        struct objects objects = store_list_in(sched->store, KIND_SERVICE, group->ns->name);
        EACH (object, objects) {
            struct selector selector = {.match_labels =
                                            ((const struct service *)*object)->selector};
            if (selector.match_labels.count)
                selection_in(sched, group->ns, selector_and(sched->pool, &selector, NULL))
                    ->of_service = true;
        }
    }
    const struct selector *common = NULL;
    EACH_POINTER (selection, group->selections)
        if (selection->of_service)
            common = selector_and(sched->pool, common, selection->selector);
    return common;
}
