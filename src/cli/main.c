#include <signal.h>

#include "flags.h"

/* descheduler's manifests pass -v=3 as their everyday level. */
#define DEBUG_VERBOSITY 4

static int run(const struct invocation *invocation)
{
    const struct options *options = &invocation->options;
    log_configure(options->log_format,
                  options->verbosity >= DEBUG_VERBOSITY ? LOG_LEVEL_DEBUG : LOG_LEVEL_INFO);
    EACH (warning, invocation->warnings)
        log_warning("%s", *warning);
    return invocation->command->run(options);
}

int main(int argc, char **argv)
{
    /* A closed pipe or socket is an error to handle where it is written to. */
    (void)signal(SIGPIPE, SIG_IGN);

    struct texts words = {(const char *const *)argv + 1, argc > 1 ? (size_t)argc - 1 : 0};
    struct invocation invocation = {0};
    struct error error = {0};
    int code = invocation_parse(&invocation, words, &error) ? run(&invocation) : cli_fail(&error);
    arena_free(&invocation.arena);
    return code;
}
