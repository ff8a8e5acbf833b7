#include "signals.h"

#include <stdlib.h>
#include <string.h>

#include "respread/log.h"

/* One that was ignored when the process began, as SIGHUP is under nohup, stays ignored. */
static sigset_t awaited_signals(bool hangup_reloads)
{
    sigset_t set;
    (void)sigemptyset(&set);
    (void)sigaddset(&set, SIGTERM);
    (void)sigaddset(&set, SIGINT);
    struct sigaction hangup;
    if (hangup_reloads || sigaction(SIGHUP, NULL, &hangup) != 0 || hangup.sa_handler != SIG_IGN)
        (void)sigaddset(&set, SIGHUP);
    return set;
}

static void *await_signals(void *context)
{
    struct signals *signals = context;
    sigset_t set = awaited_signals(signals->hangup_reloads);
    for (int number; sigwait(&set, &number) == 0 && !signals->finished;) {
        if (number == SIGHUP && signals->hangup_reloads)
            signals->reload = true;
        else if (!atomic_exchange(&signals->stop, true))
            log_info("stopping on a signal");
        else if (number == SIGINT) /* someone at a terminal who will not wait */
            _Exit(EXIT_FAILURE);
    }
    return NULL;
}

bool signals_start(struct signals *signals, bool hangup_reloads, struct error *error)
{
    *signals = (struct signals){.hangup_reloads = hangup_reloads};
    /* A peer that hangs up must fail a write, not end the process. */
    (void)signal(SIGPIPE, SIG_IGN);
    sigset_t set = awaited_signals(hangup_reloads);
    int failure = pthread_sigmask(SIG_BLOCK, &set, NULL);
    if (!failure)
        failure = pthread_create(&signals->thread, NULL, await_signals, signals);
    return !failure || error_set(error, ERROR_SYSTEM, "wait for signals: %s", strerror(failure));
}

void signals_finish(struct signals *signals)
{
    signals->finished = true;
    /* The thread has it blocked and waits for it, so this only wakes it. */
    (void)pthread_kill(signals->thread, SIGINT);
    (void)pthread_join(signals->thread, NULL);
}
