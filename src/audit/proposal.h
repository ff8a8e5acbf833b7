/* For an audit of manifests: which of the cluster's workloads and objects come from them. */
#ifndef AUDIT_PROPOSAL_H
#define AUDIT_PROPOSAL_H

#include "respread/audit.h"
#include "respread/simulate.h"

/* Notes the workloads that the manifests have, and those that their budgets select. */
void proposal_index(struct audit *audit);
bool proposal_concerns(const struct audit *audit, const struct workload *workload);

/* These two give NULL and false in an audit without manifests. */

/* How the workload was placed, if the manifests have it. */
const struct simulated_workload *proposal_placed(const struct audit *audit,
                                                 const struct workload *workload);
bool proposal_has(const struct audit *audit, const struct meta *object);

#endif
