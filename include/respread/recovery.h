/* What follows when pods are lost: their owners replace them, and the scheduler places the
 * replacements among the pods that were waiting already, preempting where it must. An outage, a
 * removed node and a drain are all played here, so that they cannot disagree.
 *
 * A recovery lives in the caller's arena and changes only the sched, so sched_undo takes it back.
 */
#ifndef RESPREAD_RECOVERY_H
#define RESPREAD_RECOVERY_H

#include "respread/sched.h"

enum departure {
    DEPARTURE_AT_ONCE,     /* preempted, or its node is deleted */
    DEPARTURE_EVICTED,     /* holds its room until recovery_settle */
    DEPARTURE_UNREACHABLE, /* no kubelet confirms that it has stopped, so it lingers */
};

enum recovery_outcome {
    RECOVERY_PLACED,
    RECOVERY_UNFIT,   /* the scheduler binds it to a node where it cannot work */
    RECOVERY_UNKNOWN, /* it finds a node, as far as the core can tell, but it has a `doubt` */
    RECOVERY_PENDING, /* no node takes it, or it has a `refusal` */
    RECOVERY_GONE,    /* no controller replaces it, or only on its own node */
    RECOVERY_STAYS,   /* it tolerates its unreachable node for ever */
};

/* A pod that was lost, or one that was waiting. */
struct recovery_entry {
    struct pod_info *old;                   /* NULL for one that was waiting */
    int from;                               /* the node of `old`, or NO_NODE */
    const struct node *home;                /* the same, even if the store no longer has it */
    const struct recovery_entry *preemptor; /* or NULL */
    bool was_ready;
    bool was_last_ready;  /* of a workload that somebody depends on */
    bool awaits_deletion; /* its owner does nothing while `old` exists */
    bool stays;

    struct pod_info *pod; /* the replacement or the waiting pod; NULL if there is none */
    const char *refusal;  /* why `pod` never comes before the scheduler, or NULL */
    const char *doubt;    /* why the core cannot speak for a replacement, or NULL */
    const char *unfit;    /* what is wrong with a replacement's node, which it names; or NULL */
    bool gets_own_node;   /* its scheduler makes a node for each pod */
};
struct recovery_entries VEC(const struct recovery_entry *);

enum recovery_outcome recovery_outcome(const struct recovery_entry *entry);

/* In a larger cluster the scheduler looks at a sample of nodes that chance picks, so nobody could
 * say which one it takes. A smaller sample says as well whether it finds one. */
static inline void recovery_limit_search(struct sched *sched)
{
    enum {
        SAMPLED_FROM_NODES = 100,
        SAMPLE_NODES = 32,
        PREEMPTION_CANDIDATES = 2
    };
    if (sched_node_count(sched) > SAMPLED_FROM_NODES)
        sched_limit_search(sched, SAMPLE_NODES, PREEMPTION_CANDIDATES);
}

struct recovery;

/* `waiting` is what queue_gather gave. */
NEVER_NULL struct recovery *recovery_new(struct sched *sched, struct pod_infos waiting,
                                         int64_t now_ms, struct arena *arena);
/* For a workload whose pods the caller places itself. Call it before any is lost or served. */
void recovery_leave_out(struct recovery *recovery, const struct workload *workload);
/* Among pods of one priority chance decides. This workload's are to be the unlucky ones. */
void recovery_serve_last(struct recovery *recovery, const struct workload *workload);
/* Takes down a pod, unless it has gone with its group already. One that belongs to its node goes
 * with it, and is not missed. */
void recovery_lose(struct recovery *recovery, struct pod_info *pod, enum departure departure);
/* The same for a pod whose node the store no longer has. */
void recovery_lose_with_node(struct recovery *recovery, struct pod_info *pod,
                             const struct node *node);
/* Gives a turn to each pod of that priority or more that has not had one. */
void recovery_serve(struct recovery *recovery, int64_t least_priority);
/* Serves the rest, lets evicted pods go, and tries again those that came too early. The pods that
 * found a node are not Ready yet. */
void recovery_settle(struct recovery *recovery);
/* They turn Ready, but for those that replace one that was not, or are on an unfit node. */
void recovery_start_pods(struct recovery *recovery);
/* Makes the nodes unreachable, takes down their pods, and settles. Call it once, on a new recovery.
 */
void recovery_play_outage(struct recovery *recovery, struct nodes dead);
/* Takes all of that back. */
void recovery_undo_outage(struct recovery *recovery);
/* Why a pod could not work on a node, as a clause that names the node; or NULL. `home` is where its
 * predecessor ran, or NULL. */
const char *recovery_why_unfit(const struct recovery *recovery, const struct pod_info *pod,
                               const struct node *home, int node);
/* The waiting pods, and then the lost ones in the order of their loss. */
const struct recovery_entries *recovery_entries(const struct recovery *recovery);

#endif
