/* Follows one kind: lists it into the store, then watches it, and knows how current that is. It
 * never blocks on the network. The informer calls reflector_start, runs the HTTP exchanges, and
 * calls reflector_review, over and over. All times are on the steady clock.
 *
 * A watch with nothing to say looks just like one that a proxy or a dead link holds up. So silence
 * proves nothing, and neither do headers: only an event does, or the orderly end of the stream.
 * When proof is needed, the reflector asks for a brief watch, which the server ends in a second. */
#ifndef KUBE_REFLECTOR_H
#define KUBE_REFLECTOR_H

#include "client.h"

enum phase {
    PHASE_LIST,
    PHASE_WATCH,
    PHASE_OVER, /* listed, and not to be watched; or the server has no such kind */
};

/* A watch has no mark for "that was the backlog". It has caught up once a window of time brings
 * next to nothing, since a backlog arrives as fast as the network carries it. */
struct catch_up {
    bool behind;
    int64_t window_ms;
    int64_t began_ms; /* of this window; 0 until the headers are in */
    uint64_t bytes;   /* received before it */
    uint64_t allowance_bytes;
};

/* Ready with the first five filled in. */
struct reflector {
    struct kube *kube;
    struct http *http;
    struct store *store;
    enum kind kind;
    bool follows;               /* watches after listing */
    const char *field_selector; /* escaped for a URL; may be NULL */

    enum phase phase;
    struct http_exchange *exchange; /* NULL between requests */
    struct buffer version;          /* of the list, then of the last event */

    struct list_reader *reader;
    struct VEC(const void *) listed; /* from the pages so far */
    struct buffer continue_token;
    int pages;
    size_t page_size_index; /* grows each time that this list is cut off */
    bool restarted;         /* this list expired part of the way through */
    int64_t list_began_ms;

    struct buffer partial_event;
    bool expired; /* the watch cannot go on from `version` */
    bool brief;
    int64_t brief_until_ms; /* watches that open before then are brief */
    struct catch_up catch_up;
    uint64_t reviewed_bytes;
    int64_t dry_ms;     /* when this watch last had nothing to read */
    int64_t alive_ms;   /* it has brought something since then; 0 if nothing at all */
    int64_t current_ms; /* the store holds every change up to this; 0 after a failure */
    bool following;     /* a watch has caught up since the last list, failure or pause */

    /* Since it last worked. */
    int failures;
    int faults; /* those failures that were not throttling */
    int64_t failing_since_ms;
    bool rejected; /* the last was a no */
    bool refused;  /* and that will not mend by itself */
    bool answered; /* the server has ever said anything */
    struct error error;
    int64_t retry_ms;
};

/* Sends the next request, if one is due. */
void reflector_start(struct reflector *reflector);
/* Takes stock after a run of the exchanges that began at `run_ms`. */
void reflector_review(struct reflector *reflector, int64_t run_ms);
/* Nobody has read the watch for a while, so a backlog may be waiting. */
void reflector_resume(struct reflector *reflector);
/* Changes to a brief watch, unless there is proof since `since_ms` or it is on its way. */
void reflector_probe(struct reflector *reflector, int64_t since_ms);
/* Whether the store holds every change up to `since_ms`. */
bool reflector_current(const struct reflector *reflector, int64_t since_ms);
/* Whether objects that are not in the store yet borrow from its pool. */
bool reflector_borrows(const struct reflector *reflector);
void reflector_free(struct reflector *reflector);

#endif
