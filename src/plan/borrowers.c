#include "respread/borrowers.h"

#include "ledger.h"

/* Whatever outlives a view is in the cycle's arena, which is the ledger's, or in a step. The view
 * itself is left out: a collection changes the store's version, so it is never read again. */
void borrowers_of_planner(const struct planner *planner, struct spans *out)
{
    const struct ledger *ledger = planner_ledger(planner);
    VEC_PUSH(NULL, out, (struct span){ledger, sizeof *ledger});
    arena_list_spans(ledger->arena, out);
    EACH_POINTER (step, ledger->in_flight) {
        VEC_PUSH(NULL, out, (struct span){step, sizeof *step});
        arena_list_spans(&step->arena, out);
    }
}
