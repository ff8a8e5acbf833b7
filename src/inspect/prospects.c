#include "respread/prospects.h"

#include <assert.h>

#include "respread/bitset.h"
#include "respread/map.h"
#include "respread/obstacles.h"

#define MOST_NAMES 3
#define MOST_CLAUSES 4

static const char *const cures[FILTER_COUNT] = {
    [FILTER_UNSCHEDULABLE] = "uncordon the node",
    [FILTER_NODE_NAME] = "drop the pod's nodeName",
    [FILTER_TAINTS] = "tolerate or remove the taint",
    [FILTER_NODE_AFFINITY] = "label the node, or widen the pod's nodeSelector or node affinity",
    [FILTER_PORTS] = "free the host port, or do without it",
    [FILTER_RESOURCES] = "make room, or request less",
    [FILTER_VOLUME_RESTRICTIONS] = "stop the other pod that uses the volume",
    [FILTER_VOLUME_LIMITS] = "detach a volume from the node",
    [FILTER_VOLUME_BINDING] = "give the claim a volume that the node can reach",
    [FILTER_VOLUME_ZONE] = "give the claim a volume in the node's zone",
    [FILTER_SPREAD] = "relax the spread constraint, or open a node in its emptiest domain",
    [FILTER_POD_AFFINITY] = "relax the pod affinity or anti-affinity, or move the other pods",
};

static void add_to_group(struct node_groups *groups, struct map *positions, const char *text,
                         const char *node)
{
    int64_t *position = map_counter(positions, text, strlen(text));
    if (!*position) {
        VEC_PUSH(positions->arena, groups, (struct node_group){.text = text});
        *position = (int64_t)groups->count;
    }
    assert(groups->items);
    VEC_PUSH(positions->arena, &groups->items[*position - 1].nodes, node);
}

static int compare_groups(const void *left, const void *right)
{
    const struct node_group *a = left, *b = right;
    if (a->nodes.count != b->nodes.count)
        return a->nodes.count > b->nodes.count ? -1 : 1;
    return text_compare(a->nodes.items[0], b->nodes.items[0]);
}

static int compare_verdicts(const void *left, const void *right)
{
    const struct node_verdict *a = left, *b = right;
    if (!a->why != !b->why)
        return a->why ? 1 : -1;
    if (a->total != b->total)
        return a->total > b->total ? -1 : 1;
    return a->index - b->index;
}

static int compare_victims(const void *left, const void *right)
{
    const struct meta *a = *(const struct meta *const *)left;
    const struct meta *b = *(const struct meta *const *)right;
    int order = text_compare(a->namespace, b->namespace);
    return order ? order : text_compare(a->name, b->name);
}

static void add_obstacles(struct sched *sched, const struct pod_info *pod,
                          const enum filter *filters, struct prospects *out, struct arena *arena)
{
    struct obstacle_causes causes = obstacles_by_cause(sched, pod, filters, arena);
    EACH (cause, causes) {
        struct node_group group = {.text = cause->text};
        EACH (node, cause->nodes) {
            out->nodes.items[*node].why = cause->text;
            VEC_PUSH(arena, &group.nodes, out->nodes.items[*node].name);
        }
        VEC_PUSH(arena, &out->obstacles, group);
    }
}

static void judge_nodes(struct sched *sched, const struct pod_info *pod, struct prospects *out,
                        struct arena *arena)
{
    int count = sched_node_count(sched);
    enum filter *filters = ARENA_ARRAY(arena, enum filter, (size_t)count);
    struct nodes feasible = sched_filter(sched, pod, filters);
    int64_t *totals = ARENA_ARRAY(arena, int64_t, feasible.count);
    int64_t(*scores)[SCORE_COUNT] = arena_alloc(arena, feasible.count, sizeof *scores);
    if (feasible.count && !out->scores_unknown)
        sched_score(sched, pod, feasible, totals, scores);

    out->nodes.items = ARENA_ARRAY(arena, struct node_verdict, (size_t)count);
    for (int i = 0; i < count; i++) {
        const struct meta *node = &sched_node(sched, i)->meta;
        struct node_verdict verdict = {.index = i, .name = node->name, .filter = filters[i]};
        verdict.zone = labels_get(node->labels, LABEL_ZONE);
        out->nodes.items[out->nodes.count++] = verdict;
    }
    for (size_t i = 0; i < feasible.count; i++) {
        struct node_verdict *verdict = &out->nodes.items[feasible.items[i]];
        verdict->total = totals[i];
        memcpy(verdict->scores, scores[i], sizeof verdict->scores);
    }
    out->feasible = feasible.count;
    add_obstacles(sched, pod, filters, out, arena);
    VEC_SORT(&out->nodes, compare_verdicts);
}

static void find_best(struct sched *sched, const struct pod_info *pod, struct prospects *out,
                      struct arena *arena)
{
    const struct node_verdict *nodes = out->nodes.items;
    for (size_t i = 0; i < out->feasible; i++) {
        if (text_eq(nodes[i].name, pod->pod->nominated_node)) {
            VEC_PUSH(arena, &out->best, nodes[i].name);
            return;
        }
    }
    for (size_t i = 0; i < out->feasible && nodes[i].total == nodes[0].total; i++)
        VEC_PUSH(arena, &out->best, nodes[i].name);
    size_t sample_size = sched_sample_size(sched, pod);
    out->sample_size = sample_size < out->feasible ? sample_size : 0;
}

/* Uncordoning a node takes its taint away too. */
static bool has_only_cordon_taint(const struct node *node, const struct pod *pod)
{
    EACH (taint, node->taints)
        if (!text_eq(taint->key, TAINT_UNSCHEDULABLE) &&
            taints_repel((struct taints){taint, 1}, pod->spec->tolerations))
            return false;
    return node->unschedulable;
}

/* Writes a cure for each filter that the node fails, and gives their number. The obstacles tell of
 * the first failure only, so each later one comes with its cause. */
static int describe_remedy(struct sched *sched, const struct pod_info *pod, int node,
                           struct buffer *out)
{
    bool cordon_only = has_only_cordon_taint(sched_node(sched, node), pod->pod);
    unsigned cured = 0;
    int steps = 0;
    for (enum filter filter; (filter = sched_check(sched, pod, node, cured)) != FILTER_NONE;) {
        cured |= 1U << filter;
        buffer_printf(out, "%s%s", steps++ ? ", and " : "", cures[filter]);
        if (filter == FILTER_UNSCHEDULABLE) {
            cured |= cordon_only ? 1U << FILTER_TAINTS : 0;
        } else if (steps > 1) {
            buffer_add_text(out, " (");
            sched_why(sched, pod, node, filter, out);
            buffer_add_text(out, ")");
        }
    }
    return steps;
}

static void find_remedies(struct sched *sched, const struct pod_info *pod, struct prospects *out,
                          struct arena *arena)
{
    struct map positions = {.arena = arena};
    int fewest = FILTER_COUNT;
    for (int node = 0; node < sched_node_count(sched); node++) {
        struct buffer remedy = {0};
        int steps = describe_remedy(sched, pod, node, &remedy);
        if (steps < fewest) {
            fewest = steps;
            out->remedies.count = 0;
            positions = (struct map){.arena = arena};
        }
        if (steps == fewest)
            add_to_group(&out->remedies, &positions, buffer_finish(&remedy, arena),
                         sched_node(sched, node)->meta.name);
        buffer_free(&remedy);
    }
    VEC_SORT(&out->remedies, compare_groups);
}

static void find_victims(struct sched *sched, const struct pod_info *pod, struct prospects *out,
                         struct arena *arena)
{
    out->declines_to_preempt = text_eq(pod->pod->spec->preemption_policy, "Never");
    struct preemption preemption = sched_preempt(sched, pod);
    if (preemption.node == NO_NODE)
        return;
    out->preempts_on = sched_node(sched, preemption.node)->meta.name;
    out->budgets_broken = preemption.budgets_broken;
    EACH_POINTER (victim, preemption.victims)
        VEC_PUSH(arena, &out->victims, victim->pod);
    VEC_SORT(&out->victims, compare_victims);
}

struct prospects prospects_find(struct sched *sched, const struct pod_info *pod,
                                struct arena *arena)
{
    const struct scheduler_profile *profile = sched_profile(pod);
    struct prospects prospects = {.scores_unknown = profile && profile->scores_unknown};
    judge_nodes(sched, pod, &prospects, arena);
    if (prospects.feasible) {
        find_best(sched, pod, &prospects, arena);
    } else {
        find_remedies(sched, pod, &prospects, arena);
        find_victims(sched, pod, &prospects, arena);
    }
    return prospects;
}

void prospects_add_fitness(struct prospects *prospects, const struct fitness_query *query,
                           struct arena *arena)
{
    struct map positions = {.arena = arena};
    for (size_t i = 0; i < prospects->feasible; i++) {
        struct node_verdict *node = &prospects->nodes.items[i];
        struct buffer why = {0};
        fitness_why(query, node->index, &why);
        if (!why.length)
            continue;
        node->unfit = buffer_finish(&why, arena);
        add_to_group(&prospects->unfit, &positions, node->unfit, node->name);
    }
    VEC_SORT(&prospects->unfit, compare_groups);
}

struct names prospects_clauses(const struct prospects *prospects, struct arena *arena)
{
    struct names clauses = {0};
    size_t others = 0;
    EACH (group, prospects->obstacles) {
        if (clauses.count == MOST_CLAUSES) {
            others += group->nodes.count;
            continue;
        }
        const char *nodes = group->nodes.count > MOST_NAMES
                                ? arena_printf(arena, "%zu nodes", group->nodes.count)
                                : names_brief(group->nodes, "and", arena);
        VEC_PUSH(arena, &clauses, arena_printf(arena, "%s: %s", nodes, group->text));
    }
    if (others)
        VEC_PUSH(arena, &clauses, arena_printf(arena, "%zu more for other reasons", others));
    if (!prospects->nodes.count)
        VEC_PUSH(arena, &clauses, "the cluster has no nodes");
    if (prospects->declines_to_preempt)
        VEC_PUSH(arena, &clauses, "its preemptionPolicy is Never");
    return clauses;
}

const char *clauses_join(struct names clauses, struct arena *arena)
{
    struct buffer text = {0};
    EACH_POINTER (clause, clauses)
        buffer_printf(&text, "%s%s", text.length ? "; " : "", clause);
    return buffer_finish(&text, arena);
}

static int compare_domains(const void *left, const void *right)
{
    const struct domain_tally *a = left, *b = right;
    return text_compare(a->name, b->name);
}

struct domain_tallies domains_tally(const struct topology *topology, const int *counts,
                                    const uint64_t *included, struct arena *arena)
{
    struct domain_tallies domains = {0};
    for (int i = 0; i < (int)topology->names.count; i++)
        if (!included || bitset_has(included, i))
            VEC_PUSH(arena, &domains, (struct domain_tally){topology->names.items[i], counts[i]});
    VEC_SORT(&domains, compare_domains);
    return domains;
}

const char *names_brief(struct names names, const char *conjunction, struct arena *arena)
{
    struct buffer text = {0};
    size_t shown = MIN(names.count, MOST_NAMES);
    for (size_t i = 0; i < shown; i++) {
        if (i && i + 1 == names.count)
            buffer_printf(&text, " %s %s", conjunction, names.items[i]);
        else
            buffer_printf(&text, "%s%s", i ? ", " : "", names.items[i]);
    }
    if (names.count > shown)
        buffer_printf(&text, " %s %zu more", conjunction, names.count - shown);
    return buffer_finish(&text, arena);
}
