#include "cycle.h"

const char *cycle_interruption(struct cycle *cycle)
{
    if (controller_stopping(cycle->controller))
        return "a signal asked respread to stop";
    if (!controller_leads(cycle->controller))
        return "this process is no longer the leader";
    if (clock_steady_ms() < cycle->deadline_ms)
        return NULL;
    return cycle->controller->options->order.read ? "--timeout passed" : "--cycle-timeout passed";
}
