/* Keeps the metrics of outage exposure current, for a long-lived run. */
#ifndef CONTROLLER_EXPOSURE_H
#define CONTROLLER_EXPOSURE_H

#include "context.h"

/* Works them out again if pods or nodes have changed, and they are a few minutes old. That can take
 * seconds, during which the store is kept current, so nothing may borrow from it. A signal or a
 * lost Lease ends the wait, and a failure is a warning. */
void exposure_refresh(struct controller *controller);
bool exposure_is_due(struct exposure_mark last, struct exposure_mark now);

#endif
