/* Completion scripts, written from the tables of commands and flags. */
#include "flags.h"

struct flags VEC(const struct flag *);

/* The flags worth offering for the commands in `mask`. */
static struct flags flags_of(unsigned mask, struct arena *arena)
{
    struct flags flags = {0};
    EACH (group, flag_groups_all())
        EACH (flag, group->flags)
            if (!group->ignored && (flag->commands & mask))
                VEC_PUSH(arena, &flags, flag);
    return flags;
}

static bool takes_path(const struct flag *flag)
{
    return text_eq(flag->value, "FILE") || text_eq(flag->value, "PATH") ||
           text_eq(flag->value, "DIR");
}

static void add_choices(struct buffer *out, const struct flag *flag)
{
    for (size_t i = 0; flag->choices[i]; i++)
        buffer_printf(out, "%s%s", i ? " " : "", flag->choices[i]);
}

static void add_command_names(struct buffer *out, const char *separator)
{
    EACH (command, commands_all())
        buffer_printf(out, "%s%s", command == commands_all().items ? "" : separator, command->name);
}

/* The first clause of a help text, for use between double quotes. */
static void add_brief(struct buffer *out, const char *help)
{
    for (; *help && *help != ';'; help++)
        buffer_printf(out, "%s%c", strchr("$\"\\", *help) ? "\\" : "", *help);
}

static void write_bash(struct buffer *out, struct arena *arena)
{
    buffer_add_text(out,
                    "_respread() {\n"
                    "    local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]}\n"
                    "    local command='' offers='' flags='' earlier\n"
                    "    # bash splits --flag=value into three words.\n"
                    "    [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}\n"
                    "    [[ $word == = ]] && word=''\n"
                    "    for earlier in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n"
                    "        case $earlier in ");
    add_command_names(out, " | ");
    buffer_add_text(out,
                    ") command=$earlier; break ;; esac\n    done\n    case ${command:-run} in\n");
    EACH (command, commands_all()) {
        struct flags flags = flags_of(command->id, arena);
        buffer_printf(out, "    %s) flags='", command->name);
        EACH_POINTER (flag, flags)
            buffer_printf(out, "--%s ", flag->name);
        buffer_add_text(out, "' ;;\n");
    }
    buffer_add_text(out, "    esac\n    case $command in\n    '' | help) offers='");
    add_command_names(out, " ");
    buffer_add_text(out, "' ;;\n    completion) offers='bash zsh fish' ;;\n    esac\n"
                         "    [[ $word == -* ]] && offers=$flags\n    case $flag in\n");
    struct flags flags = flags_of(COMMAND_ANY, arena);
    EACH_POINTER (flag, flags) {
        if (flag->type == FLAG_SWITCH)
            continue;
        buffer_printf(out, "    --%s", flag->name);
        if (flag->letter)
            buffer_printf(out, " | -%c", flag->letter);
        buffer_add_text(out, ") offers='");
        if (flag->choices)
            add_choices(out, flag);
        buffer_add_text(out, "' ;;\n");
    }
    buffer_add_text(out, "    esac\n    COMPREPLY=()\n"
                         "    while read -r word; do COMPREPLY+=(\"$word\"); done "
                         "< <(compgen -W \"$offers\" -- \"$word\")\n"
                         "}\ncomplete -o default -F _respread respread\n");
}

static void add_zsh_flag(struct buffer *out, const struct flag *flag, const char *spelled)
{
    buffer_printf(out, "        \"%s%s[", flag->type == FLAG_TEXTS ? "*" : "", spelled);
    add_brief(out, flag->help);
    buffer_add_text(out, "]");
    if (flag->value)
        buffer_printf(out, ":%s:%s", flag->value, takes_path(flag) ? "_files" : "");
    if (flag->choices) {
        buffer_add_text(out, "(");
        add_choices(out, flag);
        buffer_add_text(out, ")");
    }
    buffer_add_text(out, "\"\n");
}

static void write_zsh(struct buffer *out, struct arena *arena)
{
    buffer_add_text(out, "#compdef respread\n_respread() {\n    local -a specs commands=(");
    add_command_names(out, " ");
    buffer_add_text(out, ")\n    local -a named=(${words:*commands})\n"
                         "    case ${named[1]:-run} in\n");
    EACH (command, commands_all()) {
        struct flags flags = flags_of(command->id, arena);
        buffer_printf(out, "    %s) specs=(\n", command->name);
        EACH_POINTER (flag, flags) {
            add_zsh_flag(out, flag,
                         arena_printf(arena, "--%s%s", flag->name, flag->value ? "=" : ""));
            if (flag->letter)
                add_zsh_flag(out, flag,
                             arena_printf(arena, "-%c%s", flag->letter, flag->value ? "+" : ""));
        }
        buffer_add_text(out, "    ) ;;\n");
    }
    buffer_add_text(out, "    esac\n    case ${named[1]} in\n"
                         "    completion) specs+=('2:shell:(bash zsh fish)') ;;\n"
                         "    help) specs+=(\"2:command:($commands)\") ;;\n"
                         "    validate) specs+=('*:policy:_files') ;;\n"
                         "    explain) specs+=('2:pod:') ;;\n"
                         "    esac\n    _arguments $specs \"1:command:($commands)\"\n}\n"
                         "if [[ $funcstack[1] == _respread ]]; then _respread \"$@\"; "
                         "else compdef _respread respread; fi\n");
}

static void add_fish_flag(struct buffer *out, const struct flag *flag)
{
    /* With no command named, the flags are those of the default one. */
    bool by_default = flag->commands & COMMAND_RUN;
    struct buffer names = {0};
    EACH (command, commands_all())
        if (!(flag->commands & command->id) == by_default)
            buffer_printf(&names, " %s", command->name);
    buffer_add_text(out, "complete -c respread");
    if (names.length)
        buffer_printf(out, " -n '%s__fish_seen_subcommand_from%s'", by_default ? "not " : "",
                      buffer_text(&names));
    buffer_free(&names);

    buffer_printf(out, " -l %s", flag->name);
    if (flag->letter)
        buffer_printf(out, " -s %c", flag->letter);
    if (flag->value)
        buffer_add_text(out, takes_path(flag) ? " -r -F" : " -x");
    if (flag->choices) {
        buffer_add_text(out, " -a '");
        add_choices(out, flag);
        buffer_add_text(out, "'");
    }
    buffer_add_text(out, " -d \"");
    add_brief(out, flag->help);
    buffer_add_text(out, "\"\n");
}

static void write_fish(struct buffer *out, struct arena *arena)
{
    buffer_add_text(out, "complete -c respread -f\n");
    EACH (command, commands_all()) {
        buffer_add_text(out, "complete -c respread -n 'not __fish_seen_subcommand_from ");
        add_command_names(out, " ");
        buffer_printf(out, "' -a %s -d \"", command->name);
        add_brief(out, command->summary);
        buffer_add_text(out, "\"\n");
    }
    buffer_add_text(
        out, "complete -c respread -n '__fish_seen_subcommand_from completion' -a 'bash zsh fish'\n"
             "complete -c respread -n '__fish_seen_subcommand_from validate' -F\n");
    struct flags flags = flags_of(~0U, arena);
    EACH_POINTER (flag, flags)
        add_fish_flag(out, flag);
}

static const struct {
    const char *name;
    void (*write)(struct buffer *out, struct arena *arena);
} shells[] = {{"bash", write_bash}, {"zsh", write_zsh}, {"fish", write_fish}};

int command_completion(const struct options *options)
{
    const char *name = options->arguments.items[0];
    for (size_t i = 0; i < COUNT_OF(shells); i++) {
        if (!text_eq(shells[i].name, name))
            continue;
        struct buffer out = {0};
        struct arena arena = {0};
        shells[i].write(&out, &arena);
        int code = cli_print(&out, EXIT_DONE);
        buffer_free(&out);
        arena_free(&arena);
        return code;
    }
    log_error("no completion for \"%s\"; the shells are bash, zsh and fish", name);
    return EXIT_USAGE;
}
