#include "proposal.h"

#include <stdlib.h>

#include "respread/map.h"

struct proposal_index {
    struct map placed;    /* by workload */
    struct map concerned; /* a set of workloads */
};

static void index_workloads(struct audit *audit)
{
    struct arena scratch = {0};
    struct pool *pool = store_pool(sched_store(audit->sched));
    struct map by_name = {.arena = &scratch};
    EACH_POINTER (workload, *sched_workloads(audit->sched))
        *map_slot(&by_name, MAP_KEY(workload->namespace, workload->title)) = workload;
    EACH (placed, audit->proposal->workloads) {
        struct workload *workload =
            map_get(&by_name, MAP_KEY(placed->namespace, pool_text(pool, placed->title)));
        if (workload) {
            *map_slot(&audit->index->placed, MAP_KEY(workload)) = placed;
            *map_slot(&audit->index->concerned, MAP_KEY(workload)) = workload;
        } else {
            VEC_PUSH(&audit->arena, &audit->notes,
                     arena_printf(&audit->arena, "%s in %s %s, so it is not checked", placed->title,
                                  placed->namespace,
                                  placed->placements.count ? "is part of another workload"
                                                           : "has no replicas"));
        }
    }
    arena_free(&scratch);
}

static void index_budget(struct audit *audit, const struct budget *budget)
{
    struct pod_infos pods = {0};
    sched_select(audit->sched, budget->meta.namespace, budget->selector, &pods);
    EACH_POINTER (pod, pods)
        *map_slot(&audit->index->concerned, MAP_KEY(pod->workload)) = pod->workload;
    free(pods.items);
}

void proposal_index(struct audit *audit)
{
    audit->index = ARENA_NEW(&audit->arena, struct proposal_index);
    audit->index->placed.arena = audit->index->concerned.arena = &audit->arena;
    index_workloads(audit);
    EACH_POINTER (object, audit->proposal->manifests.objects)
        if (object->kind == KIND_BUDGET)
            index_budget(audit, (const struct budget *)object);
}

bool proposal_concerns(const struct audit *audit, const struct workload *workload)
{
    return map_get(&audit->index->concerned, MAP_KEY(workload)) != NULL;
}

const struct simulated_workload *proposal_placed(const struct audit *audit,
                                                 const struct workload *workload)
{
    return audit->proposal ? map_get(&audit->index->placed, MAP_KEY(workload)) : NULL;
}

bool proposal_has(const struct audit *audit, const struct meta *object)
{
    if (audit->proposal)
        EACH_POINTER (written, audit->proposal->manifests.objects)
            if (written == object)
                return true;
    return false;
}
