/* Asks the API server, as dry runs, whether a move would go through. */
#ifndef CONTROLLER_PREFLIGHT_H
#define CONTROLLER_PREFLIGHT_H

#include "gate.h"

enum preflight_answer {
    PREFLIGHT_GO,
    PREFLIGHT_HELD,    /* the planner has been told why */
    PREFLIGHT_LEARNED, /* the move must be predicted again */
    PREFLIGHT_TROUBLE,
};

/* For the move that the planner has just proposed. */
enum preflight_answer preflight(struct gate *gate, const struct move *move, struct error *trouble);

#endif
