/* The audit's two lists of findings: those that count, and those that their workloads accept. */
#ifndef AUDIT_FINDINGS_H
#define AUDIT_FINDINGS_H

#include "respread/audit.h"

/* The names in ANNOTATION_AUDIT_IGNORE of the pod, of its top owner, and of that one's template. */
struct texts findings_accepted_for(const struct pod_info *pod, struct arena *arena);
void findings_add(struct audit *audit, struct finding finding, struct texts accepted);
/* Worst first. */
void findings_sort(struct audit *audit);

#endif
