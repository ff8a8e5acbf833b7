/* Evidence that a namespace admits pods. */
#ifndef RESPREAD_YOUNGEST_H
#define RESPREAD_YOUNGEST_H

#include "respread/store.h"

/* When a controller last created a pod there, of those that the store has; 0 if none. */
int64_t youngest_pod_ms(const struct store *store, const char *namespace);

#endif
