#include "flags.h"

#define WIDTH 100
#define HELP_COLUMN 36

static size_t current_column(const struct buffer *out)
{
    const char *newline = strrchr(buffer_text(out), '\n');
    return newline ? strlen(newline + 1) : out->length;
}

/* Ends the line with `text`, which starts at `indent` and keeps to it. */
static void add_wrapped(struct buffer *out, size_t indent, const char *text)
{
    if (current_column(out) + 2 > indent)
        buffer_add_text(out, "\n");
    while (*text) {
        size_t length = strcspn(text, " ");
        if (current_column(out) + 1 + length > WIDTH)
            buffer_add_text(out, "\n");
        size_t column = current_column(out);
        buffer_printf(out, "%*s%.*s", column < indent ? (int)(indent - column) : 1, "", (int)length,
                      text);
        text += length + strspn(text + length, " ");
    }
    buffer_add_text(out, "\n");
}

static void add_flag(struct buffer *out, const struct subcommand *command, const struct flag *flag)
{
    if (flag->letter)
        buffer_printf(out, "  -%c, ", flag->letter);
    buffer_printf(out, "%s--%s", flag->letter ? "" : "      ", flag->name);
    if (flag->value)
        buffer_printf(out, " %s", flag->value);

    struct buffer help = {0};
    buffer_add_text(&help, flag->help);
    bool is_output = flag->field == offsetof(struct options, output);
    for (size_t i = 0; flag->choices && flag->choices[i]; i++)
        if (!is_output || i <= command->last_output)
            buffer_printf(&help, "%s%s", i ? ", " : ": ", flag->choices[i]);
    if (flag->fallback)
        buffer_printf(&help, " (default %s)", flag->fallback);
    add_wrapped(out, HELP_COLUMN, buffer_text(&help));
    buffer_free(&help);
}

static void add_group(struct buffer *out, const struct subcommand *command,
                      const struct flag_group *group)
{
    bool has_title = false;
    EACH (flag, group->flags) {
        if (!(flag->commands & command->id))
            continue;
        if (!has_title)
            buffer_printf(out, "\n%s:\n", group->title);
        has_title = true;
        add_flag(out, command, flag);
    }
}

static void add_examples(struct buffer *out, const struct subcommand *command)
{
    buffer_add_text(out, "\nExamples:\n");
    EACH (example, examples_all())
        if (example->command == command->id)
            buffer_printf(out, "  # %s\n  %s\n\n", example->purpose, example->line);
}

static void add_opening(struct buffer *out, const struct subcommand *command)
{
    buffer_printf(out, "respread %s: %s\n", command->name, command->summary);
    add_examples(out, command);
    buffer_printf(out, "Usage: respread %s %s%s[flags]\n", command->name, command->arguments,
                  *command->arguments ? " " : "");
}

static void add_overview(struct buffer *out)
{
    buffer_add_text(out,
                    "respread rebalances a Kubernetes cluster. It evicts a pod only when it has "
                    "worked out where the\nreplacement will land, and that place is better.\n");
    add_examples(out, commands_all().items);
    buffer_add_text(out, "Usage: respread [COMMAND] [flags]\n\nCommands:\n");
    EACH (command, commands_all()) {
        bool is_default = command == commands_all().items;
        buffer_printf(out, "  %s %s", command->name,
                      is_default ? "(the default)" : command->arguments);
        add_wrapped(out, 28, command->summary);
    }
    buffer_add_text(out, "\nThe flags below are those of run. For another command's, see respread "
                         "help COMMAND.\n");
}

int command_help(const struct options *options)
{
    const struct subcommand *command = commands_all().items;
    struct error error = {0};
    if (options->arguments.count && !command_find(options->arguments.items[0], &command, &error))
        return cli_fail(&error);

    struct buffer out = {0};
    if (options->arguments.count)
        add_opening(&out, command);
    else
        add_overview(&out);
    EACH (group, flag_groups_all())
        if (!group->ignored)
            add_group(&out, command, group);
    buffer_add_text(&out, "\nExit codes:\n");
    EACH (row, exit_codes_all())
        buffer_printf(&out, "  %d  %s\n", (int)row->code, row->meaning);
    int code = cli_print(&out, EXIT_DONE);
    buffer_free(&out);
    return code;
}
