/* After a cluster has grown, long runs of the scheduler's order may hold only nodes that are over
 * their target. Then most samples have no better node, whatever the pod, and to work that out for
 * each of the pods on all those nodes would cost the square.
 *
 * So where it is so by a wide margin, and by load alone, the answer stands for every pod that asks
 * the same of a node, until the view changes. It can only ever hold a pod. */
#ifndef PLAN_PREDICT_UNSAMPLED_H
#define PLAN_PREDICT_UNSAMPLED_H

#include "trial.h"

/* Whether so many samples lack a good node that no score or taint could help, and a report would
 * have no more to say. For a trial whose nodes have just been sorted. */
bool unsampled_find(const struct trial *trial);
/* Whether that was found for a like pod. For a trial that has not begun. */
bool unsampled_is_known(const struct trial *trial);

#endif
