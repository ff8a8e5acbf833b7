/* Whether respread itself could mend a finding, under some policy. The planner decides that. */
#ifndef AUDIT_CURE_H
#define AUDIT_CURE_H

#include "checks.h"

/* For a workload that `surplus` pods must take out of one domain. It only notes the question. */
void cure_ask(const struct subject *subject, const struct topology *topology, int domain,
              int64_t surplus, struct finding *finding);
/* Answers them all, with one planner for each setting that is in question. Where the planner would
 * move the pods, this sets the finding's `policy` and adds a sentence to its cause. */
void cure_answer_all(struct audit *audit);

#endif
