#include "wait.h"

#include <openssl/rand.h>
#include <poll.h>

bool wait_allowed(struct cancel cancel, struct error *error)
{
    if (cancel.requested && cancel.requested(cancel.context))
        return error_set(error, ERROR_CANCELLED, "cancelled");
    return true;
}

bool wait_until(int64_t steady_ms, struct cancel cancel, struct error *error)
{
    while (wait_allowed(cancel, error)) {
        int64_t left_ms = steady_ms - clock_steady_ms();
        if (left_ms <= 0)
            return true;
        (void)poll(NULL, 0, (int)MIN(left_ms, WAIT_SLICE_MS));
    }
    return false;
}

uint64_t wait_random(void)
{
    uint64_t number;
    if (RAND_bytes((unsigned char *)&number, sizeof number) != 1)
        number = (uint64_t)clock_wall_ms();
    return number;
}

int64_t wait_jitter_ms(int64_t least_ms, int64_t most_ms)
{
    return least_ms + (int64_t)(wait_random() % (uint64_t)(most_ms - least_ms + 1));
}

int64_t wait_backoff_ms(int failures)
{
    int64_t most_ms = MIN(INT64_C(100) << MIN(failures, 8), 10 * SECOND_MS);
    return wait_jitter_ms(most_ms / 2, most_ms);
}
