/* Booleans, numbers, strings and durations. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "reader.h"
#include "respread/clock.h"

static bool is_scalar(struct value value)
{
    return value.doc && value.doc->type == DOC_SCALAR;
}

static void warn_if_quoted(struct value value, const char *type)
{
    if (value.doc->quoted)
        value_warning(value, "%s is the string \"%.80s\", and is read as a %s; drop the quotes",
                      value.name, value.doc->text, type);
}

void read_bool(struct value value, void *field)
{
    bool on;
    if (!is_scalar(value) || !doc_to_bool(value.doc, &on)) {
        value_refuse(value, "true or false");
        return;
    }
    warn_if_quoted(value, "boolean");
    *(bool *)field = on;
}

static bool parse_number(struct value value, double *number)
{
    int64_t whole;
    char *end;
    if (!is_scalar(value))
        return false;
    if (doc_to_int(value.doc, &whole)) {
        *number = (double)whole;
        return true;
    }
    *number = strtod(value.doc->text, &end);
    return end != value.doc->text && !*end && isfinite(*number);
}

bool value_number(struct value value, double *number)
{
    if (!parse_number(value, number))
        return false;
    warn_if_quoted(value, "number");
    return true;
}

/* Helm writes large whole numbers as 1.2096e+06. */
static bool parse_whole(struct value value, int64_t *whole)
{
    double number;
    if (is_scalar(value) && doc_to_int(value.doc, whole))
        return true;
    if (!parse_number(value, &number) || fabs(number) > 1e15 || number != floor(number))
        return false;
    *whole = (int64_t)number;
    return true;
}

void read_int(struct value value, void *field)
{
    const struct key *key = value.key;
    int64_t number;
    if (parse_whole(value, &number) && number >= key->least && number <= key->most) {
        warn_if_quoted(value, "number");
        *(int64_t *)field = number;
        return;
    }
    struct buffer wanted = {0};
    buffer_printf(&wanted, "a whole number from %" PRId64, key->least);
    if (key->most == INT64_MAX)
        buffer_add_text(&wanted, " up");
    else
        buffer_printf(&wanted, " to %" PRId64, key->most);
    value_refuse(value, buffer_finish(&wanted, &value.reader->documents));
}

int value_choice(struct value value, const char *const *choices)
{
    if (!is_scalar(value)) {
        value_refuse(value, "a string");
        return -1;
    }
    for (int i = 0; choices[i]; i++)
        if (text_eq(choices[i], value.doc->text))
            return i;
    value_error(value, "%s cannot be \"%.80s\"%s", value.name, value.doc->text,
                value_hint(value, value.doc->text, choices));
    return -1;
}

void read_text(struct value value, void *field)
{
    if (!is_scalar(value))
        value_refuse(value, "a string");
    else if (value.key->choices)
        (void)value_choice(value, value.key->choices);
    *(const char **)field = arena_text(value.reader->arena, value_text(value));
}

void read_enum(struct value value, void *field)
{
    int place = value_choice(value, value.key->choices);
    if (place >= 0)
        *(unsigned *)field = (unsigned)place;
}

void read_duration(struct value value, void *field)
{
    int64_t ms;
    if (!clock_parse_duration(value_text(value), &ms))
        value_refuse(value, "a duration such as 90s, 5m or 1h30m");
    else if (ms < value.key->least)
        value_error(value, "%s must be at least %s", value.name,
                    clock_duration(value.key->least).text);
    else
        *(int64_t *)field = ms;
}

void read_share(struct value value, void *field)
{
    const char *text = value_text(value);
    struct share share = {.percent = text_ends(text, "%")};
    bool parsed = share.percent
                      ? text_to_int(arena_text_n(&value.reader->documents, text, strlen(text) - 1),
                                    &share.value)
                      : parse_whole(value, &share.value);
    if (!parsed || share.value < 0 || share.value > (share.percent ? 100 : INT32_MAX)) {
        value_refuse(value, "a count, or a whole percentage from 0% to 100%");
        return;
    }
    if (!share.percent)
        warn_if_quoted(value, "number");
    *(struct share *)field = share;
}
