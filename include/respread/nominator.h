/* Sees pods through respread's scheduling gate, on a thread with a client and a watch of its own,
 * so that no planning and no slow request keeps a pod there for as long as a second.
 *
 * It keeps the entries of the ConfigMap in kube_nomination.h renewed, for as long as its watch
 * works. A replacement waits a moment for the runner's word, and without that it is nominated for
 * the node that was planned. Any other pod that an entry catches is let go at once. The functions
 * are for one thread, and copy their arguments. An owner is named by its UID. */
#ifndef RESPREAD_NOMINATOR_H
#define RESPREAD_NOMINATOR_H

#include "respread/kube_nomination.h"

struct nominator;

/* `config` and the texts of `map` must outlive it. NULL if there is no thread to be had. */
struct nominator *nominator_start(const struct kubeconfig *config, struct nominations map,
                                  struct error *error);
/* Removes its entries, and lifts the gates that they may yet cause. That takes a second, or a few
 * if the server fails. NULL does nothing. */
void nominator_stop(struct nominator *nominator);

struct expected_pod {
    const char *owner;
    const char *name; /* NULL if any new pod of the owner is the replacement */
    const char *node;
};

/* Returns once the entry is written. It fails while a gate cannot be lifted. */
MUST_CHECK bool nominator_expect(struct nominator *nominator, struct expected_pod pod,
                                 struct cancel cancel, struct error *error);
/* The runner's word; a NULL `node` is for no nomination. False if it comes too late. */
bool nominator_send(struct nominator *nominator, const char *owner, const char *node);
/* No replacement is expected any longer. */
void nominator_forget(struct nominator *nominator, const char *owner);
/* For how long a replacement has been waiting for the runner's word, at most. 0 if none is, or for
 * NULL. */
int64_t nominator_waited_ms(struct nominator *nominator);

#endif
