#include "respread/terminal.h"

#include <glib.h>
#include <stdlib.h>
#include <unistd.h>

#include "respread/text.h"
#include "stream.h"

/* A table leaves its last column this much room, or else gives it lines of its own. */
#define LAST_COLUMN_ROOM 24
#define COLUMN_GAP 2

struct table_cell {
    const char *text; /* printable */
    int width;
    enum style style;
};

static const char *const escapes[] = {
    [STYLE_PLAIN] = NULL,      [STYLE_BOLD] = "\033[1m",     [STYLE_FAINT] = "\033[2m",
    [STYLE_GOOD] = "\033[32m", [STYLE_WARNING] = "\033[33m", [STYLE_BAD] = "\033[1;31m",
};

struct terminal terminal_open(FILE *out)
{
    return (struct terminal){
        .out = out,
        .colour = isatty(fileno(out)) && text_empty(getenv("NO_COLOR")) &&
                  !text_eq(getenv("TERM"), "dumb"),
    };
}

bool terminal_finish(struct terminal *terminal, struct error *error)
{
    buffer_free(&terminal->scratch);
    return stream_flush(terminal->out, error);
}

/* The columns that the character at `at` takes. It is printable, so valid UTF-8. */
static int character_width(const char *at)
{
    gunichar code = g_utf8_get_char(at);
    return code < 0x80 ? 1 : g_unichar_iszerowidth(code) ? 0 : 1 + g_unichar_iswide(code);
}

static int text_width(const char *text, size_t length)
{
    int width = 0;
    for (const char *at = text; length && at < text + length; at = g_utf8_next_char(at))
        width += character_width(at);
    return width;
}

static void wrap(struct terminal *terminal)
{
    fputc('\n', terminal->out);
    terminal->column = 0;
    terminal->spaces = terminal->hanging;
}

static void write_word(struct terminal *terminal, enum style style, const char *word, size_t length)
{
    const char *escape = terminal->colour ? escapes[style] : NULL;
    if (terminal->column &&
        terminal->column + terminal->spaces + text_width(word, length) > TERMINAL_COLUMNS)
        wrap(terminal);
    for (;;) {
        terminal->column += terminal->spaces;
        size_t fits = 0;
        for (; fits < length; fits = (size_t)(g_utf8_next_char(word + fits) - word)) {
            int width = character_width(word + fits);
            if (fits && terminal->column + width > TERMINAL_COLUMNS)
                break;
            terminal->column += width;
        }
        fprintf(terminal->out, "%*s%s%.*s%s", terminal->spaces, "", escape ? escape : "", (int)fits,
                word, escape ? "\033[0m" : "");
        terminal->spaces = 0;
        if (fits == length)
            return;
        word += fits;
        length -= fits;
        wrap(terminal);
    }
}

static void write_words(struct terminal *terminal, enum style style, const char *printable)
{
    for (const char *at = printable; *at;) {
        size_t length = strcspn(at, " ");
        if (length)
            write_word(terminal, style, at, length);
        for (at += length; *at == ' '; at++)
            terminal->spaces++;
    }
}

PRINTF_LIKE(2, 0)
static void format_printable(struct buffer *out, const char *format, va_list arguments)
{
    struct buffer raw = {0};
    buffer_vprintf(&raw, format, arguments);
    buffer_clear(out);
    buffer_add_printable(out, buffer_text(&raw));
    buffer_free(&raw);
}

void terminal_begin(struct terminal *terminal, int indent, int hanging)
{
    terminal->spaces = indent;
    terminal->hanging = hanging;
}

void terminal_add(struct terminal *terminal, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    format_printable(&terminal->scratch, format, arguments);
    va_end(arguments);
    write_words(terminal, style, buffer_text(&terminal->scratch));
}

void terminal_end(struct terminal *terminal)
{
    wrap(terminal);
    terminal->after_text = true;
}

void terminal_line(struct terminal *terminal, int indent, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    format_printable(&terminal->scratch, format, arguments);
    va_end(arguments);
    terminal_begin(terminal, indent, indent ? indent + 2 : 0);
    write_words(terminal, style, buffer_text(&terminal->scratch));
    terminal_end(terminal);
}

void terminal_gap(struct terminal *terminal)
{
    if (terminal->after_text)
        fputc('\n', terminal->out);
    terminal->after_text = false;
}

void terminal_verbatim(struct terminal *terminal, int indent, const char *lines)
{
    struct buffer line = {0};
    for (const char *at = lines; *at; at += *at == '\n') {
        buffer_clear(&line);
        buffer_add(&line, at, strcspn(at, "\n"));
        at += line.length;
        buffer_clear(&terminal->scratch);
        buffer_add_printable(&terminal->scratch, buffer_text(&line));
        fprintf(terminal->out, "%*s%s\n", line.length ? indent : 0, "",
                buffer_text(&terminal->scratch));
    }
    buffer_free(&line);
    terminal->after_text = true;
}

void table_add(struct table *table, enum style style, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    format_printable(&text, format, arguments);
    va_end(arguments);
    struct table_cell cell = {.width = text_width(text.bytes, text.length), .style = style};
    cell.text = buffer_finish(&text, &table->arena);
    VEC_PUSH(&table->arena, &table->cells, cell);
}

void table_head(struct table *table, const char *const *headings)
{
    for (int i = 0; i < table->columns; i++)
        table_add(table, STYLE_FAINT, "%s", headings[i]);
}

/* Where each column starts, and after them where the table ends. */
static const int *column_starts(struct table *table, int indent)
{
    size_t columns = (size_t)table->columns;
    int *starts = ARENA_ARRAY(&table->arena, int, columns + 1);
    for (size_t i = 0; i < table->cells.count; i++) {
        int *width = &starts[i % columns + 1];
        *width = MAX(*width, table->cells.items[i].width);
    }
    starts[0] = indent;
    for (size_t i = 1; i <= columns; i++)
        starts[i] += starts[i - 1] + (starts[i] ? COLUMN_GAP : 0);
    return starts;
}

void terminal_table(struct terminal *terminal, int indent, struct table *table)
{
    const int *starts = column_starts(table, indent);
    int last = table->columns - 1;
    bool aligned = starts[last + 1] - COLUMN_GAP <= TERMINAL_COLUMNS ||
                   starts[last] + LAST_COLUMN_ROOM <= TERMINAL_COLUMNS;
    for (size_t i = 0; i < table->cells.count; i++) {
        const struct table_cell *cell = &table->cells.items[i];
        int column = (int)(i % (size_t)table->columns);
        if (column == 0)
            terminal_begin(terminal, indent, aligned ? starts[last] : indent + 2 * COLUMN_GAP);
        int start = table->right_aligned >> column & 1
                        ? starts[column + 1] - COLUMN_GAP - cell->width
                        : starts[column];
        if (aligned && start < TERMINAL_COLUMNS)
            terminal->spaces = MAX(0, start - terminal->column);
        else if (column)
            terminal->spaces = COLUMN_GAP;
        write_words(terminal, cell->style, cell->text);
        if (column == last || i + 1 == table->cells.count)
            terminal_end(terminal);
    }
    arena_free(&table->arena);
    *table = (struct table){.columns = table->columns, .right_aligned = table->right_aligned};
}
