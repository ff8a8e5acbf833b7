/* What respread remembers of each workload from cycle to cycle: misses, and the day's moves. Pure
 * bookkeeping; the controller stores it. A history owns its strings, and starts out zeroed. */
#ifndef RESPREAD_HISTORY_H
#define RESPREAD_HISTORY_H

#include <stdint.h>

#include "respread/list.h"
#include "respread/outcome.h"

struct history {
    struct VEC(struct history_entry *) entries;
};

/* HOLD_BACKED_OFF, HOLD_KEEPS_DRIFTING or HOLD_NONE, and when the hold ends. `workload` is
 * kind/name. A NULL history holds nothing. */
enum hold_reason history_holds(const struct history *history, const char *namespace,
                               const char *workload, int64_t replicas, int64_t now_ms,
                               int64_t *until_ms);

#endif
