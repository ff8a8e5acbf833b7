/* What a prediction can bear: how much room and how many points other steps could take from it
 * before it no longer holds. */
#ifndef PLAN_JUDGE_LANDING_MARGINS_H
#define PLAN_JUDGE_LANDING_MARGINS_H

#include "trial.h"

bool pod_has_host_port(const struct pod_spec *spec);

/* For a trial that has succeeded. */
void margins_measure(const struct trial *trial);
/* How much of a resource all the good nodes together have free, once the replacement has come. */
double margins_spare(const struct view *view, const struct attempt *attempt, const char *name);

#endif
