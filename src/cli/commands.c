#include <errno.h>
#include <stdio.h>

#include "flags.h"
#include "respread/spelling.h"

// clang-format off
static const struct command commands[] = {
    {COMMAND_RUN, "run", "", 0, 0, OUTPUT_HTML,
     "evict pods whose replacements will land somewhere better",
     command_run},

    {COMMAND_AUDIT, "audit", "", 0, 0, OUTPUT_HTML,
     "show what an outage would take down, and constraints that cannot work",
     command_audit},

    {COMMAND_EXPLAIN, "explain", "NAMESPACE/POD", 1, 1, OUTPUT_JSON,
     "say why a pod stays or moves, node by node",
     command_explain},

    {COMMAND_SIMULATE, "simulate", "-f MANIFEST", 0, 0, OUTPUT_JSON,
     "show where a workload's replicas would land",
     command_simulate},

    {COMMAND_SNAPSHOT, "snapshot", "", 0, 0, OUTPUT_JSON,
     "write what respread reads to stdout, for use with --snapshot",
     command_snapshot},

    {COMMAND_VALIDATE, "validate", "[POLICY...]", 0, SIZE_MAX, OUTPUT_JSON,
     "check policies without a cluster, and show the settings in effect",
     command_validate},

    {COMMAND_VERSION, "version", "", 0, 0, OUTPUT_JSON,
     "show the version",
     command_version},

    {COMMAND_COMPLETION, "completion", "bash|zsh|fish", 1, 1, OUTPUT_TEXT,
     "write a completion script for a shell",
     command_completion},

    {COMMAND_HELP, "help", "[COMMAND]", 0, 1, OUTPUT_HTML,
     "show how to use a command",
     command_help},
};
// clang-format on

struct commands commands_all(void)
{
    return (struct commands){commands, COUNT_OF(commands)};
}

bool command_find(const char *name, const struct command **command, struct error *error)
{
    struct spelling spelling = {.typed = name};
    EACH (candidate, commands_all()) {
        if (text_eq(candidate->name, name)) {
            *command = candidate;
            return true;
        }
        spelling_offer(&spelling, candidate->name);
    }
    if (spelling.meant)
        return error_set(error, ERROR_INPUT, "unknown command \"%s\"; did you mean %s?", name,
                         spelling.meant);
    return error_set(error, ERROR_INPUT, "unknown command \"%s\"; see respread --help", name);
}

int cli_fail(const struct error *error)
{
    log_error("%s", error->text);
    return error->kind == ERROR_INPUT ? EXIT_USAGE : EXIT_FAILED;
}

int cli_print(const struct buffer *result, int code)
{
    if (fwrite(buffer_text(result), 1, result->length, stdout) == result->length && !fflush(stdout))
        return code;
    /* A reader such as head has seen all that it wants. */
    if (errno == EPIPE)
        return code;
    log_error("write the result: %s", strerror(errno));
    return EXIT_FAILED;
}
