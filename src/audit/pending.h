/* Why a replacement finds no node during an outage. */
#ifndef AUDIT_PENDING_H
#define AUDIT_PENDING_H

#include "respread/audit.h"

/* Sets the impact's `blocker` and `why_pending`. */
void pending_explain(struct audit *audit, const struct outage *outage, struct nodes survivors,
                     const struct pod_info *replacement, struct impact *impact);

#endif
