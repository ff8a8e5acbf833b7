/* Steering by nomination, as the main thread sees it: whether it works in this cluster, and the
 * beginning and end of each move's part in it. The nominator makes the writes in between. */
#ifndef CONTROLLER_NOMINATION_H
#define CONTROLLER_NOMINATION_H

#include "gate.h"
#include "respread/nominator.h"

struct nominations nomination_map(const struct controller *controller);
/* Whether the installation has its ConfigMap, the caller the rights, and the admission policy is in
 * force. Seeing the last takes a write to the ConfigMap, which a dry run goes without. */
MUST_CHECK bool nomination_is_available(struct controller *controller, struct error *why_not);

/* Has the replacement gated, and sees in a dry run that it will be; or else leaves no entry. */
enum reply nomination_begin(struct gate *gate, const struct move *move, struct error *why);
/* Passes the runner's word on. REPLY_GONE if the pod has already gone on to the planned node. */
enum reply nomination_send(struct cycle *cycle, const struct due_write *due, struct error *why);
/* Does nothing for a move that began without nomination. */
void nomination_end(struct cycle *cycle, const struct move *move);

#endif
