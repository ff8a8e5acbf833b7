#include "light_nodes.h"

#include <stdlib.h>

#include "empty_node.h"
#include "room_for_loss.h"

enum {
    WEIGHINGS = 16
};

/* How much dearer than another a node must be, to go first though its pods are twice the trouble.
 */
#define PRICE_OF_DISRUPTION 0.02

static void add_stocks(struct stocks *stocks, const struct pod_info *pod, struct arena *arena)
{
    EACH (need, pod->demand->needs) {
        bool known = false;
        EACH (stock, *stocks)
            known |= stock->resource == need->resource;
        if (!known)
            VEC_PUSH(arena, stocks, (struct stock){.resource = need->resource});
    }
}

static void add_node(struct light_nodes *light, const struct goal *goal, struct pod_infos pods,
                     struct arena *arena)
{
    struct light_node node = {.goal = goal};
    VEC_RESERVE(arena, &node.pods, pods.count);
    EACH_POINTER (pod, pods) {
        VEC_PUSH(arena, &node.pods, pod);
        add_stocks(&light->stocks, pod, arena);
    }
    VEC_PUSH(arena, &light->all, node);
}

static void list_nodes(const struct request *request, struct light_nodes *light,
                       struct arena *arena)
{
    struct pod_infos pods = {0};
    EACH_POINTER (goal, request->view->goals) {
        if (goal->origin != request->goal->origin || goal->aim != AIM_EMPTY_NODE)
            continue;
        pods.count = 0;
        goal_list(request->view, goal, &pods);
        if (pods.count && empty_node_is_allowed(request->view, request->ledger, goal, pods))
            add_node(light, goal, pods, arena);
    }
    free(pods.items);
}

static double spare_on(const struct light_nodes *light, const struct resource *resource, int node)
{
    return bitset_has(light->open, node)
               ? (double)MAX(0, resource->allocatable[node] - resource->requested[node])
               : 0;
}

static void count_stock(const struct view *view, const struct light_nodes *light,
                        struct stock *stock, struct arena *arena)
{
    if (light->domains)
        stock->in_domain = ARENA_ARRAY(arena, double, light->domains->names.count);
    for (int node = 0; node < view->nodes->count; node++) {
        double spare = spare_on(light, stock->resource, node);
        int domain = light->domains ? light->domains->domain_of[node] : -1;
        stock->spare += spare;
        if (domain < 0)
            continue;
        stock->in_domain[domain] += spare;
        EACH_POINTER (pod, *sched_pods_on(view->sched, node))
            if (pod_keeps_its_node(pod) && pod_priority(pod->pod->spec) >= 0)
                stock->in_domain[domain] += (double)demand_of(pod->demand, stock->resource);
    }
    stock->weight = 1 / MAX(1, stock->spare);
}

static void measure_node(const struct light_nodes *light, struct light_node *node,
                         struct arena *arena)
{
    node->takes = ARENA_ARRAY(arena, double, light->stocks.count);
    for (size_t i = 0; i < light->stocks.count; i++) {
        const struct stock *stock = &light->stocks.items[i];
        EACH_POINTER (pod, node->pods)
            node->takes[i] += (double)demand_of(pod->demand, stock->resource);
        node->load += node->takes[i] * stock->weight;
        node->takes[i] += spare_on(light, stock->resource, node->goal->node);
    }
}

/* By node, the sum of its shares of the cluster's resources. Nobody pays for pod slots. */
static double *measure_sizes(const struct view *view, struct stocks stocks, struct arena *arena)
{
    double *sizes = ARENA_ARRAY(arena, double, (size_t)view->nodes->count);
    EACH (stock, stocks) {
        const int64_t *allocatable = stock->resource->allocatable;
        double total = 0;
        for (int node = 0; node < view->nodes->count; node++)
            total += (double)allocatable[node];
        if (total <= 0 || (stocks.count > 1 && text_eq(stock->resource->name, "pods")))
            continue;
        for (int node = 0; node < view->nodes->count; node++)
            sizes[node] += (double)allocatable[node] / total;
    }
    return sizes;
}

/* A node that has no price costs what it can hold, at the rate of those that have one. */
static void set_prices(const struct view *view, struct light_nodes *light, struct arena *arena)
{
    const double *sizes = measure_sizes(view, light->stocks, arena);
    int64_t *prices = ARENA_ARRAY(arena, int64_t, (size_t)view->nodes->count);
    double paid = 0, held = 0;
    for (int node = 0; node < view->nodes->count; node++) {
        prices[node] = policy_hourly_micros(view->options->policies, sched_node(view->sched, node));
        paid += prices[node] > 0 ? (double)prices[node] : 0;
        held += prices[node] > 0 ? sizes[node] : 0;
    }
    EACH (each, light->all) {
        int node = each->goal->node;
        each->price = prices[node] != UNSET ? (double)prices[node]
                                            : sizes[node] * (held > 0 ? paid / held : 1);
    }
}

static double weigh(const struct light_nodes *light, const struct light_node *node)
{
    double size = 0;
    for (size_t i = 0; i < light->stocks.count; i++)
        size += node->takes[i] * light->stocks.items[i].weight;
    return size;
}

static int by_merit(const void *left, const void *right)
{
    const struct light_node *a = left, *b = right;
    if (a->merit != b->merit)
        return a->merit > b->merit ? -1 : 1;
    if (a->goal->urgency != b->goal->urgency)
        return a->goal->urgency > b->goal->urgency ? -1 : 1;
    return a->load != b->load ? (a->load < b->load ? -1 : 1) : a->goal->node - b->goal->node;
}

/* A goal's urgency is less by as much as emptying its node would disrupt. */
static void sort_by_merit(struct light_nodes *light)
{
    double sizes = 0, disruptions = 0;
    EACH (node, light->all) {
        sizes += weigh(light, node);
        disruptions -= node->goal->urgency;
    }
    EACH (node, light->all)
        node->merit = node->price / (weigh(light, node) - PRICE_OF_DISRUPTION * sizes *
                                                              node->goal->urgency / disruptions);
    VEC_SORT(&light->all, by_merit);
}

/* Takes nodes in their order until one resource runs out, and lightens each of the others by as
 * much as is left of it. False if none runs out. */
static bool weigh_again(struct light_nodes *light, double *used)
{
    double most = 0;
    memset(used, 0, light->stocks.count * sizeof *used);
    for (size_t at = 0; at < light->all.count && most <= 1; at++) {
        for (size_t i = 0; i < light->stocks.count; i++) {
            used[i] += light->all.items[at].takes[i] / MAX(1, light->stocks.items[i].spare);
            most = MAX(most, used[i]);
        }
    }
    for (size_t i = 0; most > 1 && i < light->stocks.count; i++)
        light->stocks.items[i].weight *= MAX(0.5, used[i] / most);
    return most > 1;
}

struct light_nodes light_nodes_find(const struct request *request, struct arena *arena)
{
    const struct view *view = request->view;
    uint64_t *open = bitset_copy(arena, request->goal->destinations, (size_t)view->nodes->count);
    bitset_subtract(open, view->closed, (size_t)view->nodes->count);
    if (request->reserved)
        bitset_subtract(open, request->reserved, (size_t)view->nodes->count);
    struct light_nodes light = {.open = open, .domains = room_for_loss_domains(view)};
    list_nodes(request, &light, arena);
    EACH (stock, light.stocks)
        count_stock(view, &light, stock, arena);
    EACH (node, light.all)
        measure_node(&light, node, arena);
    set_prices(view, &light, arena);

    double *used = ARENA_ARRAY(arena, double, light.stocks.count);
    sort_by_merit(&light);
    for (int i = 0; i < WEIGHINGS && weigh_again(&light, used); i++)
        sort_by_merit(&light);
    return light;
}

double light_nodes_size_of(const struct light_nodes *light, const struct pod_info *pod)
{
    double size = 0;
    EACH (stock, light->stocks)
        size += stock->weight * (double)demand_of(pod->demand, stock->resource);
    return size;
}

static int domain_of(const struct light_nodes *light, const struct light_node *node)
{
    return light->domains ? light->domains->domain_of[node->goal->node] : -1;
}

bool light_nodes_allow(const struct light_nodes *light, const struct light_node *node)
{
    int own = domain_of(light, node),
        domains = light->domains ? (int)light->domains->names.count : 0;
    for (size_t i = 0; i < light->stocks.count; i++) {
        const struct stock *stock = &light->stocks.items[i];
        double left = stock->spare - node->takes[i];
        if (left < 0)
            return false;
        for (int domain = 0; domain < domains; domain++)
            if (left < stock->in_domain[domain] - (domain == own ? node->takes[i] : 0))
                return false;
    }
    return true;
}

void light_nodes_take(struct light_nodes *light, const struct light_node *node)
{
    int own = domain_of(light, node);
    for (size_t i = 0; i < light->stocks.count; i++) {
        light->stocks.items[i].spare -= node->takes[i];
        if (own >= 0)
            light->stocks.items[i].in_domain[own] -= node->takes[i];
    }
}
