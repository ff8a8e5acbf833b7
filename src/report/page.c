#include "page.h"

#include "respread/buffer.h"

static const unsigned char style[] = {
#include "src/report/page/style.css.inc"
};

static const unsigned char script[] = {
#include "src/report/page/audit.js.inc"
#include "src/report/page/cluster.js.inc"
#include "src/report/page/finder.js.inc"
#include "src/report/page/held.js.inc"
#include "src/report/page/moves.js.inc"
#include "src/report/page/picture.js.inc"
#include "src/report/page/plan.js.inc"
#include "src/report/page/table.js.inc"
#include "src/report/page/widgets.js.inc"
/* Last, since it runs the rest. */
#include "src/report/page/main.js.inc"
};

static void write_element(FILE *out, const char *tag, const char *attributes, const char *text)
{
    struct buffer printable = {0};
    buffer_add_printable(&printable, text);
    fprintf(out, "<%s%s>", tag, attributes);
    for (const char *at = buffer_text(&printable); *at; at++) {
        if (*at == '<' || *at == '>' || *at == '&')
            fprintf(out, "&#%d;", *at);
        else
            fputc(*at, out);
    }
    fprintf(out, "</%s>\n", tag);
    buffer_free(&printable);
}

void page_begin(FILE *out, const char *title, const char *source, const char *summary)
{
    fputs("<!DOCTYPE html>\n"
          "<html lang=\"en\">\n"
          "<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
          "style-src 'unsafe-inline'; script-src 'unsafe-inline'; base-uri 'none'\">\n",
          out);
    write_element(out, "title", "", title);
    fputs("<style>\n", out);
    fwrite(style, 1, sizeof style, out);
    fputs("</style>\n<header>\n", out);
    write_element(out, "h1", "", title);
    write_element(out, "p", " id=\"source\"", source);
    write_element(out, "p", " id=\"summary\"", summary);
    fputs("</header>\n"
          "<main><noscript>The picture and the tables need JavaScript. "
          "<code>-o text</code> has the same facts.</noscript></main>\n"
          "<script type=\"application/json\" id=\"data\">",
          out);
}

void page_end(FILE *out)
{
    fputs("</script>\n<script>\n\"use strict\";\n", out);
    fwrite(script, 1, sizeof script, out);
    fputs("</script>\n</html>\n", out);
}
