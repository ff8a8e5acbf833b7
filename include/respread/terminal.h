/* Text for people: wrapped to 100 columns, in colour only on a terminal and without NO_COLOR. All
 * that goes through here is made printable, so names from the cluster need no care. */
#ifndef RESPREAD_TERMINAL_H
#define RESPREAD_TERMINAL_H

#include <stdio.h>

#include "respread/buffer.h"
#include "respread/error.h"
#include "respread/list.h"

#define TERMINAL_COLUMNS 100

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_FAINT,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD
};

struct terminal {
    FILE *out;
    bool colour;

    int column;
    int spaces;  /* owed before the next word */
    int hanging; /* the indent of a wrapped line */
    bool after_text;
    struct buffer scratch;
};

struct terminal terminal_open(FILE *out);
/* Frees the writer and flushes. ERROR_SYSTEM if anything could not be written. */
MUST_CHECK bool terminal_finish(struct terminal *terminal, struct error *error);

/* One paragraph. Lines after its first are indented by two more, unless `indent` is 0. */
void terminal_line(struct terminal *terminal, int indent, enum style style, const char *format, ...)
    PRINTF_LIKE(4, 5);
/* A paragraph in several styles: begin, add its parts, end. It breaks at spaces, and inside a word
 * only if that is longer than a line. */
void terminal_begin(struct terminal *terminal, int indent, int hanging);
void terminal_add(struct terminal *terminal, enum style style, const char *format, ...)
    PRINTF_LIKE(3, 4);
void terminal_end(struct terminal *terminal);
/* An empty line, but never the first nor two in a row. */
void terminal_gap(struct terminal *terminal);
/* Lines that are meant to be pasted: indented, and never wrapped. */
void terminal_verbatim(struct terminal *terminal, int indent, const char *lines);

/* Aligned columns, filled row by row. Ready as `{.columns = n}`. */
struct table {
    int columns;
    unsigned right_aligned; /* a bit for each column */

    struct arena arena;
    struct VEC(struct table_cell) cells;
};

void table_add(struct table *table, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);
/* A row of headings, one for each column. */
void table_head(struct table *table, const char *const *headings);
/* Writes the table and frees it. The last column wraps, so put prose there. */
void terminal_table(struct terminal *terminal, int indent, struct table *table);

#endif
