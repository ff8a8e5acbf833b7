/* Whether respread itself could mend a finding, under some policy. */
#ifndef AUDIT_CURE_H
#define AUDIT_CURE_H

#include "checks.h"

/* For a workload with too many pods in one domain. If the scheduler would place a replacement
 * outside it, and a policy can ask for that, this sets the finding's `policy` and adds a sentence
 * to its cause. */
void cure_suggest_policy(const struct subject *subject, const struct topology *topology, int domain,
                         struct finding *finding);

#endif
