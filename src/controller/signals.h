/* Turns signals into flags that any thread may read. One thread waits for them and all others have
 * them blocked, so no call is ever interrupted and no handler needs a global. */
#ifndef CONTROLLER_SIGNALS_H
#define CONTROLLER_SIGNALS_H

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

#include "respread/error.h"

struct signals {
    atomic_bool stop;   /* SIGTERM or SIGINT */
    atomic_bool reload; /* SIGHUP; whoever reloads clears it */
    atomic_bool finished;
    bool hangup_reloads;
    pthread_t thread;
};

/* Call before any other thread starts. Unless `hangup_reloads`, SIGHUP stops the run too. */
MUST_CHECK bool signals_start(struct signals *signals, bool hangup_reloads, struct error *error);
/* The signals stay blocked, so that a late one cannot cut the report short. */
void signals_finish(struct signals *signals);

#endif
