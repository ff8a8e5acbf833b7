#include "respread/quantity.h"

#include <inttypes.h>

enum {
    /* Digits past these are too small to change anything but the rounding. */
    KEPT_DIGITS = 48,
    /* Multiplying by 2^60, for Ei, adds no more. */
    CARRIED_DIGITS = 20,
    MAX_EXPONENT = 100000000
};

/* digits[first..end) times ten to the exponent, and a little more if it is inexact. */
struct decimal {
    unsigned char digits[CARRIED_DIGITS + KEPT_DIGITS];
    size_t first;
    size_t end;
    int64_t exponent;
    bool inexact;
};

static const char decimal_suffixes[] = "num kMGTPE"; /* from 10^-9 in steps of 10^3 */
static const char binary_suffixes[] = "KMGTPE";

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool read_sign(const char **at, const char *end)
{
    return *at < end && (**at == '-' || **at == '+') && *(*at)++ == '-';
}

static bool read_digits(const char **at, const char *end, struct decimal *number)
{
    bool any = false, fraction = false;
    for (; *at < end && (is_digit(**at) || (**at == '.' && !fraction)); ++*at) {
        if (**at == '.') {
            fraction = true;
            continue;
        }
        any = true;
        number->exponent -= fraction;
        if (number->end == sizeof number->digits) {
            number->exponent++;
            number->inexact = number->inexact || **at != '0';
        } else if (**at != '0' || number->end > number->first) {
            number->digits[number->end++] = (unsigned char)(**at - '0');
        }
    }
    return any;
}

static void multiply_by_1024(struct decimal *number)
{
    unsigned carry = 0;
    for (size_t i = number->end; i-- > number->first; carry /= 10) {
        carry += number->digits[i] * 1024U;
        number->digits[i] = (unsigned char)(carry % 10);
    }
    for (; carry; carry /= 10)
        number->digits[--number->first] = (unsigned char)(carry % 10);
}

static bool read_exponent(const char *at, const char *end, struct decimal *number)
{
    bool negative = read_sign(&at, end);
    int64_t exponent = 0;
    if (at == end)
        return false;
    for (; at < end && is_digit(*at); at++)
        exponent = MIN(exponent * 10 + (*at - '0'), MAX_EXPONENT);
    number->exponent += negative ? -exponent : exponent;
    return at == end;
}

static bool read_suffix(const char *at, const char *end, struct decimal *number)
{
    if (at == end)
        return true;
    if (*at <= ' ')
        return false;
    if (end - at == 1) {
        const char *suffix = strchr(decimal_suffixes, *at);
        number->exponent += suffix ? 3 * (suffix - decimal_suffixes) - 9 : 0;
        return suffix != NULL;
    }
    if (end - at == 2 && at[1] == 'i') {
        const char *suffix = strchr(binary_suffixes, *at);
        for (ptrdiff_t i = 0; suffix && i <= suffix - binary_suffixes; i++)
            multiply_by_1024(number);
        return suffix != NULL;
    }
    return (*at == 'e' || *at == 'E') && read_exponent(at + 1, end, number);
}

static int64_t round_up(const struct decimal *number)
{
    int64_t count = (int64_t)(number->end - number->first), whole = count + number->exponent;
    int64_t value = 0;
    bool rest = number->inexact;
    for (int64_t i = 0; count > 0 && i < MAX(whole, count); i++) {
        int digit = i < count ? number->digits[number->first + (size_t)i] : 0;
        if (i >= whole)
            rest = rest || digit;
        else if (__builtin_mul_overflow(value, 10, &value) ||
                 __builtin_add_overflow(value, digit, &value))
            return INT64_MAX;
    }
    return quantity_add(value, rest);
}

bool quantity_parse(const char *text, size_t length, int64_t *milli)
{
    if (!length)
        return false;
    const char *end = text + length;
    struct decimal number = {.first = CARRIED_DIGITS, .end = CARRIED_DIGITS, .exponent = 3};
    bool negative = read_sign(&text, end);
    if (!read_digits(&text, end, &number) || !read_suffix(text, end, &number))
        return false;
    *milli = negative ? -round_up(&number) : round_up(&number);
    return true;
}

void quantity_format(int64_t milli, struct buffer *out)
{
    if (milli % 1000) {
        buffer_printf(out, "%" PRId64 "m", milli);
        return;
    }
    int64_t units = milli / 1000, binary = units, decimal = units;
    int binary_steps = 0, decimal_steps = 0;
    for (; binary && binary % 1024 == 0; binary /= 1024)
        binary_steps++;
    for (; decimal && decimal % 1000 == 0; decimal /= 1000)
        decimal_steps++;

    /* A thousand cores read better as 1000 than as 1k. */
    if (binary_steps > 0 && binary_steps >= decimal_steps)
        buffer_printf(out, "%" PRId64 "%ci", binary, binary_suffixes[binary_steps - 1]);
    else if (decimal_steps > 1)
        buffer_printf(out, "%" PRId64 "%c", decimal, decimal_suffixes[3 + decimal_steps]);
    else
        buffer_printf(out, "%" PRId64, units);
}

int64_t resource_units(const char *resource, int64_t milli)
{
    /* Far above any real node, and low enough that sums and percentages cannot overflow. */
    const int64_t most = INT64_C(1) << 50;
    int64_t units = text_eq(resource, "cpu") ? milli : quantity_units(milli);
    return MAX(0, MIN(units, most));
}
