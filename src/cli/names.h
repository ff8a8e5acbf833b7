/* The pods and nodes that a command line names. Errors are ERROR_INPUT. */
#ifndef RESPREAD_CLI_NAMES_H
#define RESPREAD_CLI_NAMES_H

#include "respread/error.h"
#include "respread/prospects.h"

/* Takes NAME, NAMESPACE/NAME, and kubectl's pod/NAME unless a namespace is called "pod".
 * `namespace` is left as it is where the argument has none. */
MUST_CHECK bool names_parse_pod(const char *argument, const struct store *store,
                                struct arena *arena, const char **namespace, const char **name,
                                struct error *error);
/* Adds the node of that name or, if there is none, those that `text` selects. */
MUST_CHECK bool names_choose_nodes(const char *text, const struct store *store, struct arena *arena,
                                   struct names *chosen, struct error *error);

#endif
