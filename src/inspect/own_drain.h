/* Whether respread drain would get further than kubectl drain. */
#ifndef INSPECT_OWN_DRAIN_H
#define INSPECT_OWN_DRAIN_H

#include "respread/simulate.h"

/* For a simulation that has summed up its drain, in a store that shows the cordons. If it would,
 * this adds a note. */
void own_drain_compare(const struct what_if *what_if, struct simulation *simulation);

#endif
