/* The settings of a plan's policies that still bind when it is applied. */
#ifndef REPORT_SAVED_LIMITS_H
#define REPORT_SAVED_LIMITS_H

#include <jansson.h>

#include "respread/json_writer.h"
#include "respread/policy.h"

/* The member `limits`: the cluster's, then those of each namespace that has a file. */
void saved_limits_write(const struct policy_set *policies, struct json_writer *json);
/* Reads that member over the set's own. Every limit must be there. */
MUST_CHECK bool saved_limits_read(const json_t *limits, struct policy_set *policies,
                                  struct error *error);

#endif
