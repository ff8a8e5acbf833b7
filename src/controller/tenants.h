/* The policies of the namespaces' own teams, as a cycle reads them and answers to them. */
#ifndef CONTROLLER_TENANTS_H
#define CONTROLLER_TENANTS_H

#include "cycle.h"

/* Tightens the cycle's policies by them. Without them, nobody knows whom a team has paused. */
MUST_CHECK bool tenants_read(struct cycle *cycle, struct error *error);
/* Tells the log, and with an Event the team, of what is wrong with each. */
void tenants_complain(struct cycle *cycle);

#endif
