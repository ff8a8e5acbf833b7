/* The annotation ANNOTATION_AUDIT_IGNORE, by which a workload accepts findings. */
#ifndef RESPREAD_ACCEPTANCE_H
#define RESPREAD_ACCEPTANCE_H

#include "respread/text.h"

/* The names in its value, which may be NULL. Commas and white space part them. */
struct texts acceptance_names(const char *annotation, struct arena *arena);

#endif
