/* What a person asks for. An order obeys budgets and the pause, but no window, quiet time or
 * protection of a policy's: harm needs the person's own word instead. */
#ifndef RESPREAD_ORDER_H
#define RESPREAD_ORDER_H

#include "respread/command.h"
#include "respread/labels.h"

enum order_kind {
    ORDER_MOVE,  /* one pod, to another node */
    ORDER_DRAIN, /* every pod off some nodes, which are cordoned */
    ORDER_APPLY, /* the steps of a saved command, and no others */
};

/* Its texts are borrowed for the cycle. */
struct order {
    enum order_kind kind;
    unsigned consents;    /* a mask */
    bool waits_for_nodes; /* a surge's new pod may stay Pending until a node is added */
    /* Those to drain, in order; or those to move to, where none stands for any. */
    struct texts nodes;

    const char *namespace; /* these three for ORDER_MOVE */
    const char *name;
    const char *uid;
    const struct selector *pods; /* for ORDER_DRAIN; NULL selects all */
    struct command command;      /* for ORDER_APPLY */
};
struct orders LIST(struct order);

/* All that one command line asks for. */
struct assignment {
    struct orders orders;
    struct texts cordons; /* the nodes to cordon before any pod moves */
    bool all_or_nothing;  /* nothing is changed unless every pod can go */
};

#endif
