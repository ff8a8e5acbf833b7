#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "flags.h"
#include "respread/spelling.h"

// clang-format off
static const struct subcommand commands[] = {
    {COMMAND_RUN, OUTPUT_HTML, "run", "", 0, 0,
     "evict pods whose replacements will land somewhere better", command_run},
    {COMMAND_DRAIN, OUTPUT_HTML, "drain", "NODE...", 0, SIZE_MAX,
     "cordon nodes and move their pods away, without downtime", command_drain},
    {COMMAND_MOVE, OUTPUT_HTML, "move", "NAMESPACE/POD", 1, 1,
     "move one pod to another node", command_move},
    {COMMAND_APPLY, OUTPUT_HTML, "apply", "PLAN.json", 1, 1,
     "carry out a plan that a dry run saved as JSON", command_apply},
    {COMMAND_AUDIT, OUTPUT_HTML, "audit", "[-f MANIFEST]", 0, 0,
     "show what an outage would take down, and constraints that cannot work", command_audit},
    {COMMAND_EXPLAIN, OUTPUT_JSON, "explain", "NAMESPACE/POD", 1, 1,
     "say why a pod stays or moves, node by node", command_explain},
    {COMMAND_HISTORY, OUTPUT_JSON, "history", "", 0, 0,
     "list past moves with their reasons and outcomes", command_history},
    {COMMAND_SIMULATE, OUTPUT_JSON, "simulate", "[-f MANIFEST]", 0, 0,
     "show where new or displaced pods would land", command_simulate},
    {COMMAND_SNAPSHOT, OUTPUT_JSON, "snapshot", "", 0, 0,
     "write what respread reads to stdout, for use with --snapshot", command_snapshot},
    {COMMAND_VALIDATE, OUTPUT_JSON, "validate", "[POLICY...]", 0, SIZE_MAX,
     "check policies without a cluster, and show the settings in effect", command_validate},
    {COMMAND_CLEANUP, OUTPUT_TEXT, "cleanup", "", 0, 0,
     "undo the surges, taints and gates that a dead run left", command_cleanup},
    {COMMAND_VERSION, OUTPUT_JSON, "version", "", 0, 0,
     "show the version", command_version},
    {COMMAND_COMPLETION, OUTPUT_TEXT, "completion", "bash|zsh|fish", 1, 1,
     "write a completion script for a shell", command_completion},
    {COMMAND_HELP, OUTPUT_HTML, "help", "[COMMAND]", 0, 1,
     "show how to use a command", command_help},
};
// clang-format on

static const struct exit_meaning exit_codes[] = {
    {EXIT_DONE, "done; for run, even if pods were held, evictions were refused or time ran out"},
    {EXIT_FAILED, "failed, or a closed pipe cut the report short"},
    {EXIT_USAGE, "bad usage, policy or input"},
    {EXIT_FINDINGS,
     "an order is refused or unfinished; or findings, with --fail-on-findings or --fail-on"},
};

struct exit_meanings exit_codes_all(void)
{
    return (struct exit_meanings){exit_codes, COUNT_OF(exit_codes)};
}

struct commands commands_all(void)
{
    return (struct commands){commands, COUNT_OF(commands)};
}

bool command_find(const char *name, const struct subcommand **command, struct error *error)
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

const char *command_names(unsigned mask, struct arena *arena)
{
    struct buffer names = {0};
    EACH (command, commands_all())
        if (mask & command->id)
            buffer_printf(&names, "%s%s", names.length ? ", " : "", command->name);
    return buffer_finish(&names, arena);
}

/* Whether the result was cut short by a reader, such as head, that had seen all it wanted. */
static bool reader_has_left(void)
{
    struct pollfd out = {.fd = STDOUT_FILENO};
    return ferror(stdout) && poll(&out, 1, 0) == 1 && (out.revents & (POLLERR | POLLHUP));
}

int cli_fail(const struct error *error)
{
    if (error->kind != ERROR_SYSTEM || !reader_has_left())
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
