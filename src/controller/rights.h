/* Whether respread may do what the policy's surge and steering need. */
#ifndef CONTROLLER_RIGHTS_H
#define CONTROLLER_RIGHTS_H

#include "cycle.h"

/* Fails if a missing right would stop a cycle that evicts; any other only warns. It also has the
 * autoscalers read from now on, if they are needed and may be. */
MUST_CHECK bool rights_check(struct cycle *cycle, bool evicts, struct error *error);

MUST_CHECK bool rights_allow_nomination(struct kube *kube, struct error *why_not);

/* For an order: turns off in the cycle's policies what the caller has no right to do. */
MUST_CHECK bool rights_fit_policies(struct cycle *cycle, struct error *error);

#endif
