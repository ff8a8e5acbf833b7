/* The HTML page around a report. It holds the summary as text, and the rest as JSON from which its
 * script builds the picture and the tables. */
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include <stdio.h>

/* Write one JSON value between the two, with `in_script` set. */
void page_begin(FILE *out, const char *title, const char *source, const char *summary);
void page_end(FILE *out);

#endif
