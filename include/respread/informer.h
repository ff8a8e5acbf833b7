/* Fills a store from the API server, and keeps it current.
 *
 * An informer has no thread: the store changes only inside these calls, on the caller's thread. A
 * kind is replaced only by a complete list. The client and the store must outlive the informer, and
 * the client's cancel hook ends any wait. The store's release is read with the nodes. */
#ifndef RESPREAD_INFORMER_H
#define RESPREAD_INFORMER_H

#include "respread/kube.h"

struct informer;

/* For commands that only look: lists every kind once, from the server's cache, and watches none.
 * Here and below, "every kind" leaves out one that is read on request until it is asked for.
 * ResourceClaims are read if a pod names one and the server allows it. */
MUST_CHECK bool informer_load_once(struct kube *kube, struct store *store, struct error *error);
/* The same for one kind, which may be one that is read on request. */
MUST_CHECK bool informer_load_kind_once(struct kube *kube, struct store *store, enum kind kind,
                                        struct error *error);

/* Sends nothing yet. */
NEVER_NULL struct informer *informer_new(struct kube *kube, struct store *store);
/* The same for one that follows nothing but the pods that have no node. */
NEVER_NULL struct informer *informer_new_for_unbound_pods(struct kube *kube, struct store *store);
void informer_free(struct informer *informer);

/* Starts or stops following a kind, at any time; it sends nothing. One that is newly wanted must be
 * listed before the informer is fresh again. The store forgets one that is no longer wanted. */
void informer_want(struct informer *informer, enum kind kind, bool wanted);

/* Returns once every kind is listed, up to date; each is watched from then on. It gives up on a
 * refusal at once, and on a fault after a few tries. It may be called again, and pumping also goes
 * on trying. */
MUST_CHECK bool informer_load(struct informer *informer, struct error *error);

/* Applies what the watches bring for up to `wait_ms`, reconnecting and listing again as needed.
 * Returns true, early, when the store has changed. */
bool informer_pump(struct informer *informer, int64_t wait_ms);

/* Whether every kind is complete, with a watch that has not failed, fallen behind, been silent for
 * longer than bookmarks allow or gone unread for half a minute. It sends nothing. */
MUST_CHECK bool informer_fresh(const struct informer *informer, struct error *why_not);

/* The barrier before planning, evicting or calling something a miss. Waits up to `wait_ms` for
 * proof that the store is current: pods and nodes as of two seconds before the call, other kinds as
 * of half a minute. It lists nothing. It returns at once if the proof is at hand, as it mostly is
 * while calls are a few seconds apart; otherwise it needs a little over a second. The store may
 * change. */
MUST_CHECK bool informer_sync(struct informer *informer, int64_t wait_ms, struct error *error);

/* Calls store_collect, unless a list is half read. Nothing else may be borrowing from the pool. */
void informer_collect(struct informer *informer);

#endif
