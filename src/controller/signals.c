#include "signals.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "respread/clock.h"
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

static bool is_clogged(int descriptor)
{
    return poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, 0) == 0;
}

/* After a stop. A report or a log that nobody reads would block its writer for good. */
static void see_out(const struct signals *signals, const sigset_t *set)
{
    enum {
        PATIENCE_MS = 1700,
        PAUSE_NS = 50 * 1000 * 1000
    };
    int64_t until_ms = clock_steady_ms() + PATIENCE_MS;
    for (;;) {
        int number = sigtimedwait(set, NULL, &(struct timespec){.tv_nsec = PAUSE_NS});
        if (signals->finished)
            return;
        bool stuck = clock_steady_ms() > until_ms &&
                     (is_clogged(STDOUT_FILENO) || is_clogged(STDERR_FILENO));
        if (stuck || number == SIGINT) /* from someone at a terminal who will not wait */
            _Exit(EXIT_FAILURE);
    }
}

static void *await_signals(void *context)
{
    struct signals *signals = context;
    sigset_t set = awaited_signals(signals->hangup_reloads);
    int number;
    while (sigwait(&set, &number) == 0 && number == SIGHUP && signals->hangup_reloads)
        signals->reload = true;
    if (signals->finished)
        return NULL;
    signals->stop = true;
    if (!is_clogged(STDERR_FILENO))
        log_info("stopping on a signal");
    see_out(signals, &set);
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
