/* reference PAGE: writes docs/cli.md or docs/respread.1 to stdout, with its generated parts made
 * afresh from the command line's tables.
 *
 * A part begins after a comment line that says "generated: NAME", and ends at one that says
 * "end of generated". Everything else in the page is written by hand, and is kept. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "../../src/cli/flags.h"

#define OPENING "generated: "
#define CLOSING "end of generated"

/* Markdown or roff. Text comes with `code` in backticks. */
struct markup {
    void (*heading)(const char *title);
    void (*paragraph)(const char *text);
    void (*table)(const char *term_title);
    void (*row)(const char *term, const char *meaning);
};

static void markdown_heading(const char *title)
{
    printf("\n### %s\n", title);
}

static void markdown_paragraph(const char *text)
{
    printf("\n%s\n", text);
}

static void markdown_table(const char *term_title)
{
    printf("\n%s | Meaning\n---|---\n", term_title);
}

static void markdown_row(const char *term, const char *meaning)
{
    for (; *term; term++)
        printf("%s%c", *term == '|' ? "\\" : "", *term);
    printf(" | %s\n", meaning);
}

static void roff_line(const char *text)
{
    bool bold = false;
    for (; *text; text++) {
        if (*text == '`') {
            bold = !bold;
            printf("\\f%c", bold ? 'B' : 'R');
        } else {
            printf("%s%c", *text == '-' && bold ? "\\" : "", *text);
        }
    }
    printf("\n");
}

static void roff_heading(const char *title)
{
    printf(".SS %s\n", title);
}

static void roff_paragraph(const char *text)
{
    printf(".PP\n");
    roff_line(text);
}

static void roff_table(const char *term_title)
{
    (void)term_title;
}

static void roff_row(const char *term, const char *meaning)
{
    printf(".TP\n");
    roff_line(term);
    roff_line(meaning);
}

static const struct markup markdown = {markdown_heading, markdown_paragraph, markdown_table,
                                       markdown_row};
static const struct markup roff = {roff_heading, roff_paragraph, roff_table, roff_row};

/* A phrase of --help as a sentence, with the flags and paths in it marked as code. */
static const char *sentence(struct arena *arena, const char *phrase)
{
    struct buffer out = {0};
    buffer_printf(&out, "%c", toupper((unsigned char)*phrase++));
    while (*phrase) {
        size_t length = MAX(strcspn(phrase, " ,;"), 1);
        const char *mark = phrase[-1] == ' ' && strchr("-/$~", *phrase) ? "`" : "";
        buffer_printf(&out, "%s%.*s%s", mark, (int)length, phrase, mark);
        phrase += length;
    }
    buffer_add_text(&out, ".");
    return buffer_finish(&out, arena);
}

static const char *for_commands(struct arena *arena, unsigned mask)
{
    if (mask == COMMAND_ANY)
        return "For every command.";
    return arena_printf(arena, "For %s.", command_names(mask, arena));
}

static void write_commands(const struct markup *markup, struct arena *arena)
{
    markup->table("Command");
    EACH (command, commands_all())
        markup->row(arena_printf(arena, "`%s%s%s`", command->name, *command->arguments ? " " : "",
                                 command->arguments),
                    sentence(arena, command->summary));
}

static void write_examples(const struct markup *markup, struct arena *arena)
{
    markup->table("Example");
    EACH (example, examples_all())
        markup->row(arena_printf(arena, "`%s`", example->line), sentence(arena, example->purpose));
}

static void write_flag(const struct markup *markup, const struct flag *flag, unsigned usual,
                       struct arena *arena)
{
    struct buffer term = {0};
    if (flag->letter)
        buffer_printf(&term, "`-%c`, ", flag->letter);
    buffer_printf(&term, "`--%s%s%s`", flag->name, flag->value ? "=" : "",
                  flag->value ? flag->value : "");

    struct buffer meaning = {0};
    buffer_add_text(&meaning, sentence(arena, flag->help));
    for (size_t i = 0; flag->choices && flag->choices[i]; i++)
        buffer_printf(&meaning, " `%s`%s", flag->choices[i],
                      !flag->choices[i + 1]  ? "."
                      : flag->choices[i + 2] ? ","
                                             : " or");
    if (flag->fallback)
        buffer_printf(&meaning, " Default `%s`.", flag->fallback);
    if (flag->commands != usual)
        buffer_printf(&meaning, " %s", for_commands(arena, flag->commands));
    markup->row(buffer_finish(&term, arena), buffer_finish(&meaning, arena));
}

/* The commands that most of the group's flags are for. Only the other flags need name theirs. */
static unsigned usual_commands(const struct flag_group *group)
{
    unsigned usual = 0;
    size_t most = 0;
    EACH (flag, group->flags) {
        size_t alike = 0;
        EACH (other, group->flags)
            alike += other->commands == flag->commands;
        if (alike > most) {
            most = alike;
            usual = flag->commands;
        }
    }
    return usual;
}

static void write_flags(const struct markup *markup, struct arena *arena)
{
    markup->paragraph(
        "Flags may stand before or after the command. A value follows `=` or a space (for a "
        "switch, only `=`).\nAn underscore in a name is read as a dash. Of a repeated flag the "
        "last counts, unless it is\nrepeatable. Durations look like `90s` or `1h30m`.");
    EACH (group, flag_groups_all()) {
        if (group->ignored)
            continue;
        unsigned usual = usual_commands(group);
        markup->heading(group->title);
        markup->paragraph(for_commands(arena, usual));
        markup->table("Flag");
        EACH (flag, group->flags)
            write_flag(markup, flag, usual, arena);
    }
}

static void write_exit_codes(const struct markup *markup, struct arena *arena)
{
    markup->table("Code");
    EACH (row, exit_codes_all())
        markup->row(arena_printf(arena, "%d", (int)row->code), sentence(arena, row->meaning));
}

static void write_environment(const struct markup *markup, struct arena *arena)
{
    markup->table("Variable");
    EACH (variable, variables_all())
        markup->row(arena_printf(arena, "`%s`", variable->name), sentence(arena, variable->help));
}

static const struct {
    const char *name;
    void (*write)(const struct markup *markup, struct arena *arena);
} parts[] = {
    {"commands", write_commands},     {"examples", write_examples},       {"flags", write_flags},
    {"exit codes", write_exit_codes}, {"environment", write_environment},
};

static bool write_part(const struct markup *markup, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (text_starts(name, parts[i].name)) {
            struct arena arena = {0};
            parts[i].write(markup, &arena);
            arena_free(&arena);
            return true;
        }
    return false;
}

static bool write_page(FILE *page, const struct markup *markup)
{
    char *line = NULL;
    size_t capacity = 0;
    bool inside = false;
    bool known = true;
    while (known && getline(&line, &capacity, page) > 0) {
        if (inside && !strstr(line, CLOSING))
            continue;
        /* A Markdown table runs on to the next blank line. */
        printf("%s%s", inside && markup == &markdown ? "\n" : "", line);
        const char *opening = strstr(line, OPENING);
        inside = opening != NULL;
        known = !opening || write_part(markup, opening + strlen(OPENING));
    }
    free(line);
    return known && !inside;
}

int main(int argc, char **argv)
{
    FILE *page = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!page) {
        log_error("usage: reference docs/cli.md|docs/respread.1");
        return EXIT_USAGE;
    }
    bool whole = write_page(page, text_ends(argv[1], ".md") ? &markdown : &roff);
    (void)fclose(page);
    if (!whole)
        log_error("%s: a generated part has an unknown name, or no end", argv[1]);
    return whole && !fflush(stdout) ? EXIT_DONE : EXIT_FAILED;
}
