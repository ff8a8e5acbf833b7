/* What a person asks for. An order obeys budgets and the pause, but no window, quiet time or
 * protection of a policy's: harm needs the person's own word instead. */
#ifndef RESPREAD_ORDER_H
#define RESPREAD_ORDER_H

#include "respread/command.h"
#include "respread/labels.h"

enum consent {
    CONSENT_DOWNTIME = 1,  /* --allow-downtime */
    CONSENT_EMPTY_DIR = 2, /* --delete-emptydir-data */
    CONSENT_FORCE = 4,     /* --force */
};

enum order_kind {
    ORDER_MOVE,  /* one pod, to another node */
    ORDER_APPLY, /* the steps of a saved command, and no others */
};

/* Its texts are borrowed for the cycle. */
struct order {
    enum order_kind kind;
    unsigned consents; /* a mask */

    /* For ORDER_MOVE. With neither `to` nor `to_selector`, any other fit node will do. */
    const char *namespace;
    const char *name;
    const char *uid;
    const char *to;
    const struct selector *to_selector;

    struct command command; /* for ORDER_APPLY */
};
struct orders LIST(struct order);

#endif
