/* Making and freeing a view, and looking things up in it. */
#include <stdlib.h>

#include "core.h"

static void prepare_maps(struct sched *sched)
{
    struct map *maps[] = {&sched->node_names,    &sched->resources,       &sched->demands,
                          &sched->topologies,    &sched->namespace_names, &sched->groups,
                          &sched->label_index,   &sched->selections,      &sched->shapes,
                          &sched->terms,         &sched->workload_names,  &sched->controllers,
                          &sched->claim_users,   &sched->node_sets,       &sched->eligibilities,
                          &sched->spreads,       &sched->replacements,    &sched->new_claims,
                          &sched->volume_takers, &sched->volume_reaches,  &sched->admitted,
                          &sched->device_users,  &sched->images};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        maps[i]->arena = &sched->arena;
}

static void prepare_scratch(struct sched *sched)
{
    struct arena *arena = &sched->arena;
    size_t count = (size_t)sched->node_count;
    sched->feasible = ARENA_ARRAY(arena, int, count);
    sched->before_filter = ARENA_ARRAY(arena, int, count);
    sched->raw_scores = ARENA_ARRAY(arena, int64_t, count);
    sched->pick_totals = ARENA_ARRAY(arena, int64_t, count);
    sched->spread_scores = ARENA_ARRAY(arena, double, count);
    sched->sums.of = ARENA_ARRAY(arena, int, count);
    sched->sums.touched.items = ARENA_ARRAY(arena, int, count);
    sched->score_cpu_milli = ARENA_ARRAY(arena, int64_t, count);
    sched->score_memory_bytes = ARENA_ARRAY(arena, int64_t, count);
}

struct sched *sched_new(struct store *store, const struct scheduler_config *config)
{
    struct sched *sched = memory_alloc(1, sizeof *sched);
    sched->store = store;
    sched->pool = store_pool(store);
    sched->store_version = store_version(store);
    sched->config = config;
    sched->release = release_model_for(store);
    prepare_maps(sched);
    nodes_index(sched);
    prepare_scratch(sched);
    sched->cpu = sched_resource(sched, "cpu");
    sched->memory = sched_resource(sched, "memory");
    pod_infos_index(sched);
    workloads_count(sched);
    return sched;
}

void sched_free(struct sched *sched)
{
    if (!sched)
        return;
    free(sched->journal.items);
    free(sched->checkpoints.items);
    free(sched->victims.items);
    results_free(sched);
    arena_free(&sched->arena);
    free(sched);
}

struct store *sched_store(const struct sched *sched)
{
    return sched->store;
}

const struct pod_infos *sched_pods(const struct sched *sched)
{
    return &sched->pods;
}

const struct pod_infos *sched_pods_on(const struct sched *sched, int node)
{
    return &sched->node_infos[node].pods;
}

static int by_name(const void *wanted, const void *info)
{
    return meta_compare(wanted, &(*(struct pod_info *const *)info)->pod->meta);
}

struct pod_info *sched_find_pod(const struct sched *sched, const char *namespace, const char *name)
{
    struct meta wanted = {.namespace = namespace, .name = name};
    struct pod_info **found = NULL;
    if (sched->pods.count)
        found = bsearch(&wanted, sched->pods.items, sched->pods.count, sizeof *found, by_name);
    return found ? *found : NULL;
}

const struct workloads *sched_workloads(const struct sched *sched)
{
    return &sched->workloads;
}

const struct owner *sched_owner(const struct pod_info *info)
{
    return info->shape->owner;
}

const struct owner *sched_top_owner(const struct pod_info *info)
{
    return info->workload->deployment ? info->workload->deployment : sched_owner(info);
}

const struct scheduler_profile *sched_profile(const struct pod_info *info)
{
    return info->shape->foreign ? NULL : info->shape->profile;
}

const struct terms *sched_terms(const struct pod_info *info)
{
    return &info->shape->terms;
}

const struct selections *sched_selections(const struct pod_info *info)
{
    return &info->shape->group->selections;
}

void sched_keep_passing(struct sched *sched, const struct pod_info *info, struct nodes *nodes,
                        unsigned skipped)
{
    engine_keep_passing(sched, info, nodes, skipped);
}

bool sched_heeds(struct sched *sched, const struct pod_info *info, const struct pod_info *other)
{
    EACH_POINTER (spread, *sched_spreads(sched, info))
        if (sched_spread_counts(spread, other))
            return true;
    EACH_POINTER (term, info->shape->terms)
        if (selection_has(selection_of_term(sched, info->shape->group->ns, term->written, true),
                          other->shape->group))
            return true;
    return false;
}
