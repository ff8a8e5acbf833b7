#include "support/harness.h"

#include "respread/quantity.h"

static const struct {
    const char *text;
    int64_t milli;
    const char *formatted;
} good[] = {
    {"0", 0, "0"},
    {"250m", 250, "250m"},
    {"2", 2000, "2"},
    {"+.5", 500, "500m"},
    {"5.", 5000, "5"},
    {"1k", 1000000, "1000"},
    {"15000M", 15000000000000, "15G"},
    {"1.5Gi", 1610612736000, "1536Mi"},
    {"1000Mi", 1048576000000, "1000Mi"},
    {"0.1Ki", 102400, "102400m"},
    {"2e9", 2000000000000, "2G"},
    {"12E-1", 1200, "1200m"},
    {"1n", 1, "1m"},
    {"1001u", 2, "2m"},
    {"-0.0001", -1, "-1m"},
    {"0e999999999999", 0, "0"},
    {"1e-999999999999", 1, "1m"},
    {"1.00000000000000000000000000000000000000000000000000000000001", 1001, "1001m"},
    {"8Pi", 9007199254740992000, "8Pi"},
    {"1E", INT64_MAX, "9223372036854775807m"},
    {"-99999999999999999999999999999999999999999999999999999Ei", -INT64_MAX,
     "-9223372036854775807m"},
};

static const char *const bad[] = {"",    ".",   "-",    "m",  "1K",   "1ki", "1GB",  "1 ",
                                  "1 k", "1,5", "1..2", "1e", "1e1.", "1i",  "0x10", "1Mii"};

START_TEST(parses_and_formats)
{
    int64_t milli, again;
    struct buffer text = {0};
    ck_assert(quantity_parse(good[_i].text, strlen(good[_i].text), &milli));
    ck_assert_int_eq(milli, good[_i].milli);
    quantity_format(milli, &text);
    ck_assert_str_eq(buffer_text(&text), good[_i].formatted);
    ck_assert(quantity_parse(text.bytes, text.length, &again));
    ck_assert_int_eq(again, milli);
    buffer_free(&text);
}

START_TEST(refuses)
{
    int64_t milli;
    ck_assert_msg(!quantity_parse(bad[_i], strlen(bad[_i]), &milli), "accepted %s", bad[_i]);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, parses_and_formats, good);
    ADD_ROWS(tests, refuses, bad);
}
