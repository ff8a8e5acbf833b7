/* makeRoomFor: [PendingPods]. Each pod that the scheduler has given up on for minPendingTime is a
 * problem. No pod on a node adds to the measure, so there is nothing to price. */
#include <stdlib.h>

#include "respread/clock.h"
#include "respread/queue.h"
#include "rules.h"

/* When the scheduler first found that it fits nowhere, or UNSET. */
static int64_t unschedulable_since_ms(const struct pod *pod)
{
    if (!pod_is_unschedulable(pod))
        return UNSET;
    const struct condition *scheduled = conditions_find(pod->conditions, "PodScheduled");
    return scheduled->changed_ms ? scheduled->changed_ms : pod->meta.created_ms;
}

static bool has_waited(const struct rule *rule, const struct pod_info *pod)
{
    if (pod->presence != PRESENCE_ABSENT || !sched_is_active(pod))
        return false;
    const struct policy *policy = policy_for(rule->policies, pod->pod->meta.namespace);
    int64_t since_ms = unschedulable_since_ms(pod->pod);
    /* With no time asked for, a scheduler's clock that runs ahead of ours must not matter. */
    return policy->room_for_pending && since_ms != UNSET &&
           (!policy->min_pending_ms || rule_has_come(rule, pod, since_ms + policy->min_pending_ms));
}

static int by_queue_order(const void *left, const void *right)
{
    return queue_order(*(struct pod_info *const *)left, *(struct pod_info *const *)right);
}

static void find(struct rule *rule)
{
    struct pod_infos waiting = {0};
    EACH_POINTER (workload, rule->checkups->due)
        EACH_POINTER (pod, workload->pods)
            if (has_waited(rule, pod))
                VEC_PUSH(NULL, &waiting, pod);
    VEC_SORT(&waiting, by_queue_order);
    EACH_POINTER (pod, waiting) {
        int64_t since_ms = unschedulable_since_ms(pod->pod);
        rule_report(rule,
                    (struct problem){
                        .rank = RANK_PENDING,
                        .workload = pod->workload,
                        .node = NO_NODE,
                        .title = arena_printf(rule->arena, "room for %s", pod->pod->meta.name),
                        .detail = since_ms ? arena_printf(rule->arena, "unschedulable since %s",
                                                          clock_time(since_ms).text)
                                           : "unschedulable",
                        .pending = pod,
                        .urgency = -(double)rule->problems.count,
                        .cure = CURE_PLACE_POD,
                    });
    }
    free(waiting.items);
}

/* No pod is at fault. Which are in the way is for the search to find. */
static void offenders(const struct problem *problem, struct pod_infos *out)
{
    (void)problem, (void)out;
}

const struct strategy pending_pods_strategy = {.find = find, .offenders = offenders};
