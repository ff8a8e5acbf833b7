/* The examples in the help are command lines that respread accepts. None is run. */
#include "support/harness.h"

#include <glib.h>

#include "../../src/cli/flags.h"

/* What a shell would pass to respread: the words after its name, up to a redirection. */
static struct texts arguments_in(char **words)
{
    while (*words && !text_eq(*words, "respread"))
        words++;
    ck_assert_ptr_nonnull(*words);
    struct texts arguments = {(const char *const *)words + 1, 0};
    while (arguments.items[arguments.count] && !text_eq(arguments.items[arguments.count], ">"))
        arguments.count++;
    return arguments;
}

/* Gives the command that the example runs. */
static enum command_id parse(const struct example *example)
{
    char **words = NULL;
    ck_assert(g_shell_parse_argv(example->line, NULL, &words, NULL));
    struct invocation invocation = {0};
    struct error error = {0};
    bool parsed = invocation_parse(&invocation, arguments_in(words), &error);
    ck_assert_msg(parsed, "%s: %s", example->line, error.text);
    ck_assert_msg(!invocation.warnings.count, "%s: gives a warning", example->line);
    enum command_id command = invocation.command->id;
    arena_free(&invocation.arena);
    g_strfreev(words);
    return command;
}

START_TEST(all_parse_and_each_command_is_shown_in_its_own_help)
{
    unsigned shown = 0;
    EACH (example, examples_all())
        shown |= parse(example) & example->command;
    EACH (command, commands_all())
        ck_assert_msg(shown & command->id, "%s has no example", command->name);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, all_parse_and_each_command_is_shown_in_its_own_help);
}
