/* A live cycle's progress, at the foot of a terminal. Elsewhere these do nothing. */
#ifndef CONTROLLER_DISPLAY_H
#define CONTROLLER_DISPLAY_H

#include "cycle.h"

void display_show(const struct cycle *cycle);
void display_clear(const struct cycle *cycle);

#endif
