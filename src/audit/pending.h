/* Why a replacement finds no node during an outage. */
#ifndef AUDIT_PENDING_H
#define AUDIT_PENDING_H

#include "respread/audit.h"

/* Sets the impact's `blocker` and `why_pending`. `verdicts` is scratch, with room for each node. */
void pending_explain(struct audit *audit, const struct outage *outage,
                     const struct pod_info *replacement, enum filter *verdicts,
                     struct impact *impact);

#endif
