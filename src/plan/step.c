#include "step.h"

#include <stdlib.h>

static int by_address(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t) * (const char *const *)left,
              b = (uintptr_t) * (const char *const *)right;
    return (a > b) - (a < b);
}

struct uids uids_of(const struct workload *workload, struct arena *arena)
{
    struct uids uids = {0};
    VEC_RESERVE(arena, &uids, workload->pods.count);
    EACH_POINTER (pod, workload->pods)
        if (!pod->simulated)
            VEC_PUSH(arena, &uids, pod->pod->meta.uid);
    VEC_SORT(&uids, by_address);
    return uids;
}

bool uids_have(struct uids uids, const char *uid)
{
    return uids.count && bsearch(&uid, uids.items, uids.count, sizeof *uids.items, by_address);
}

struct step step_new(struct intent intent, const struct node_names *nodes)
{
    struct pod_info *pod = intent.pod;
    return (struct step){.pod = pod->pod,
                         .namespace = pod->workload->namespace,
                         .workload = pod->workload->title,
                         .rule = intent.problem->rule,
                         .rank = intent.problem->rank,
                         .method = intent.method,
                         .aside = intent.aside,
                         .nodes = nodes,
                         .source = pod->node,
                         .cpu_milli = pod->demand->score_cpu_milli,
                         .memory_bytes = pod->demand->score_memory_bytes,
                         .predicted = intent_needs_landing(intent),
                         .prediction.node = NO_NODE,
                         .old = pod,
                         .leaving = pod->presence == PRESENCE_LIVE};
}

void step_free(struct step *step)
{
    arena_free(&step->arena);
}

void command_free(struct command *command)
{
    EACH (step, command->steps)
        step_free(step);
    free(command->steps.items);
    *command = (struct command){0};
}
