/* The audit runs in a child process, on the copy of the store that fork gives it. So the watches
 * are not kept waiting, it can be stopped at any moment, and its memory goes back whole. */
#include "exposure.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "respread/log.h"

#define REST_MS (3 * MINUTE_MS)
#define PATIENCE_MS (2 * MINUTE_MS)

/* What the child sends for each zone. A label's value has at most 63 bytes. */
struct zone_figures {
    char zone[64];
    int64_t dark;
    int64_t pending;
    int64_t below_budget;
};

static _Noreturn void audit_and_exit(const struct controller *controller, int out)
{
    struct arena arena = {0};
    const struct audit_options options = {.store = controller->cluster.store,
                                          .scheduler = controller->options->scheduler,
                                          .only_namespace = controller->options->only_namespace,
                                          .now_ms = controller_now_ms(controller)};
    struct exposures exposures = audit_exposure(&options, &arena);
    EACH (exposure, exposures) {
        struct zone_figures figures = {"", exposure->dark, exposure->pending,
                                       exposure->below_budget};
        (void)snprintf(figures.zone, sizeof figures.zone, "%s", exposure->domain);
        if (write(out, &figures, sizeof figures) != sizeof figures)
            _exit(EXIT_FAILURE);
    }
    _exit(EXIT_SUCCESS);
}

/* Whether it came to the end. Each write is smaller than PIPE_BUF, and so arrives whole. */
static bool receive(struct controller *controller, int in, struct exposures *exposures,
                    struct arena *arena)
{
    int64_t until_ms = clock_steady_ms() + PATIENCE_MS;
    while (!controller_stopping(controller) && controller_leads(controller) &&
           clock_steady_ms() < until_ms) {
        if (poll(&(struct pollfd){.fd = in, .events = POLLIN}, 1, POLL_MS) <= 0) {
            controller_pump(controller, 0);
            continue;
        }
        struct zone_figures figures;
        ssize_t length = read(in, &figures, sizeof figures);
        if (length != sizeof figures)
            return length == 0;
        VEC_PUSH(arena, exposures,
                 (struct exposure){arena_text(arena, figures.zone), figures.dark, figures.pending,
                                   figures.below_budget});
    }
    return false;
}

static bool work_out(struct controller *controller, struct exposures *exposures,
                     struct arena *arena, struct error *error)
{
    int ends[2], status = 0;
    if (pipe(ends) != 0)
        return error_set(error, ERROR_SYSTEM, "make a pipe: %s", strerror(errno));
    pid_t child = fork();
    int failure = errno;
    (void)close(ends[child == 0 ? 0 : 1]);
    if (child == 0)
        audit_and_exit(controller, ends[1]);
    bool whole = child > 0 && receive(controller, ends[0], exposures, arena);
    (void)close(ends[0]);
    if (child < 0)
        return error_set(error, ERROR_SYSTEM, "start a process: %s", strerror(failure));
    if (!whole)
        (void)kill(child, SIGKILL);
    return (waitpid(child, &status, 0) == child && whole && status == 0) ||
           error_set(error, ERROR_SYSTEM, "the audit ran out of time or memory");
}

void exposure_refresh(struct controller *controller)
{
    const struct store *store = controller->cluster.store;
    const struct exposure_mark last = metrics_exposure_mark(controller->metrics),
                               now = {store_kind_version(store, KIND_POD) +
                                          store_kind_version(store, KIND_NODE),
                                      clock_steady_ms()};
    if (!exposure_is_due(last, now) || controller_stopping(controller))
        return;
    struct arena arena = {0};
    struct exposures exposures = {0};
    struct error error;
    if (!work_out(controller, &exposures, &arena, &error)) {
        exposures.count = 0;
        if (!controller_stopping(controller) && controller_leads(controller))
            log_warning("outage exposure is unknown: %s", error.text);
    }
    metrics_set_exposure(controller->metrics, exposures, now);
    log_timing("exposure", clock_steady_ms() - now.steady_ms);
    arena_free(&arena);
}

bool exposure_is_due(struct exposure_mark last, struct exposure_mark now)
{
    return !last.steady_ms ||
           (now.version != last.version && now.steady_ms - last.steady_ms >= REST_MS);
}
