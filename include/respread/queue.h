/* The scheduler's queue: the pods that wait for a node, which are those that are Pending and those
 * that their owners have yet to create, and the order in which they get one. */
#ifndef RESPREAD_QUEUE_H
#define RESPREAD_QUEUE_H

#include "respread/sched.h"

/* One enum replacement_moment, or both where there is no telling. `grace_seconds` is the
 * eviction's, or UNSET for the pod's own. */
unsigned queue_replacement_moments(const struct pod_info *pod, int64_t grace_seconds);

/* Negative if the scheduler takes `a` first. Pods that are yet to be made come last of their
 * priority. */
int queue_order(const struct pod_info *a, const struct pod_info *b);

/* Puts a pod on a node, as one that is not Ready yet. */
void sched_set_starting(struct sched *sched, struct pod_info *pod, int node);
/* The same, on a node that the scheduler might pick. False if the pod fits nowhere. */
bool sched_schedule(struct sched *sched, struct pod_info *pod);

struct queue;

/* An empty queue, which lives as long as its sched. */
NEVER_NULL struct queue *queue_new(struct sched *sched, int64_t now_ms);
/* The Pending pods and those that owners have yet to create, in order and still absent.
 *
 * Left out are those that cannot come: an owner is failing to create them, or waits for an earlier
 * pod; the API server would refuse them; they are gated or lack a claim; or they have waited for a
 * minute and have no PodScheduled condition, so that no scheduler is looking.
 *
 * `expected` are the replacements of moves in flight, which the caller has put in the view already,
 * placed or absent. They are left out too, and their owners do not owe them. */
struct pod_infos queue_gather(const struct queue *queue, struct pod_infos expected);
/* Gathers them, and places each that fits, without preemption. */
void queue_place_all(struct queue *queue, struct pod_infos expected);
/* Those that fitted nowhere. Some may have been placed since, by queue_retry. */
const struct pod_infos *queue_unschedulable(const struct queue *queue);
/* Places the unschedulable pods that `departed`, now off `node`, may have stood in the way of. It
 * changes only the sched, so sched_undo takes it back. */
void queue_retry(const struct queue *queue, const struct pod_info *departed, int node,
                 int64_t least_priority);
/* Keeps the nodes where the pod would fit even if the queue's pods that tie for them all came. */
void queue_keep_spared(const struct queue *queue, const struct pod_info *pod, struct nodes *nodes);

#endif
