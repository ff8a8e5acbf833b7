/* The history as the JSON that the state ConfigMap holds. docs/operating.md shows it. */
#ifndef CONTROLLER_STATE_FORMAT_H
#define CONTROLLER_STATE_FORMAT_H

#include "respread/error.h"
#include "respread/history.h"

#define STATE_KEY "state.json"
#define STATE_VERSION 1
#define STATE_MAX_BYTES ((size_t)256 * 1024)

/* Where not all workloads fit, it keeps those backed off, then those moved most. */
NEVER_NULL const char *state_encode(const struct history *history, struct arena *arena);
/* Fills an empty history, and leaves it empty if it fails. */
MUST_CHECK bool state_decode(const char *text, struct history *history, struct error *error);

#endif
