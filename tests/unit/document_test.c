#include "support/harness.h"

#include "respread/document.h"

#define BYTES(literal) literal, sizeof(literal) - 1

/* Flow style, with a ' before what was quoted. */
static void describe(const struct doc *doc, struct buffer *out)
{
    if (doc->type == DOC_NULL || doc->type == DOC_SCALAR) {
        buffer_printf(out, "%s%s", doc->type == DOC_NULL ? "~" : doc->quoted ? "'" : "", doc->text);
        return;
    }
    buffer_add_text(out, doc->type == DOC_MAP ? "{" : "[");
    EACH (entry, doc->entries) {
        buffer_add_text(out, entry == doc->entries.items ? "" : " ");
        if (entry->key)
            buffer_printf(out, "%s:", entry->key->text);
        describe(entry->value, out);
    }
    buffer_add_text(out, doc->type == DOC_MAP ? "}" : "]");
}

static void assert_parses_as(const char *bytes, size_t length, const char *wanted)
{
    struct arena arena = {0};
    struct buffer out = {0};
    struct error error;
    struct docs docs;
    if (document_parse(&arena, "f", bytes, length, &docs, &error)) {
        EACH (doc, docs)
            describe(*doc, &out);
    } else {
        ck_assert_int_eq(error.kind, ERROR_INPUT);
        buffer_add_text(&out, error.text);
    }
    ck_assert_str_eq(buffer_text(&out), wanted);
    buffer_free(&out);
    arena_free(&arena);
}

static const struct {
    const char *name, *bytes;
    size_t length;
    const char *wanted;
} files[] = {
    {"empty", BYTES(""), ""},
    {"scalars", BYTES("a: 1\nb: '1'\nc:\nd: !!str ~\ne: null"), "{a:1 b:'1 c:~ d:'~ e:~}"},
    {"empty documents", BYTES("---\n# no\n---\na: 1\n---\n---\nb: 2\n"), "{a:1}{b:2}"},
    {"BOM and CRLF",
     BYTES("\xef\xbb\xbf"
           "a:\r\n- x\r\n"),
     "{a:[x]}"},
    {"joined files", BYTES("a: 1\n---\n\xef\xbb\xbfz: 2\n"), "{a:1}{z:2}"},
    {"UTF-16LE", BYTES("\xff\xfez\0:\0 \0\x3d\xd8\x00\xde"), "{z:\xf0\x9f\x98\x80}"},
    {"UTF-16BE without a mark", BYTES("\0z\0:\0 \0\xe9"), "{z:\xc3\xa9}"},
    {"a repeated key stays", BYTES("a: 1\na: 2"), "{a:1 a:2}"},
    {"aliases", BYTES("a: &x [1]\nb: *x"), "{a:[1] b:[1]}"},
    {"merges", BYTES("- &x {a: 1, b: 1}\n- {c: 3, <<: [*x, {a: 2, d: 2}], b: 3}"),
     "[{a:1 b:1} {a:1 d:2 c:3 b:3}]"},
    {"JSON", BYTES("{\n\t\"a\"\n\t:\t[1.10, true, null, \"\\/\\ud83d\\ude00\"]\n}"),
     "{a:[1.10 true ~ '/\xf0\x9f\x98\x80]}"},
    {"almost JSON", BYTES("{\"a\": 1, # why\n \"a\": 2,}"), "{a:1 a:2}"},

    {"bad JSON", BYTES("{\"a\": 1,\n \"b\" 2"), "f:2:6: not valid JSON: ':' expected near '2'"},
    {"tabs", BYTES("a:\n\tb: 1"), "f:2:1: not valid YAML: indent with spaces, not tabs"},
    {"Latin-1", BYTES("a: 1\n# caf\xe9 noir\nb: 2"),
     "f:2:1: not UTF-8 text: invalid trailing UTF-8 octet"},
    {"half a pair", BYTES("\xff\xfez\0\x3d\xd8"), "f: is neither UTF-8 nor UTF-16 text"},
    {"the wrong half", BYTES("\xff\xfez\0\x00\xde:\0"), "f: is neither UTF-8 nor UTF-16 text"},
    {"UTF-32", BYTES("\xff\xfe\0\0z\0\0\0"), "f: is neither UTF-8 nor UTF-16 text"},
    {"a fence", BYTES("```yaml\na: 1\n```"),
     "f:1:1: not valid YAML: found character that cannot start any token; line 1 has a Markdown "
     "fence"},
    {"a no-break space", BYTES("a:\xc2\xa0x\nb: 1"),
     "f:2:2: not valid YAML: mapping values are not allowed in this context; line 1 has a no-break "
     "space"},
    {"gzip", BYTES("\x1f\x8b\x08"), "f: is compressed; unpack it with gunzip"},
    {"a cycle", BYTES("&x [*x]"), "f:1:5: alias *x has no finished anchor before it"},
    {"a bad merge", BYTES("a: 1\n<<: 2"), "f:2:1: << takes a map or a list of maps"},
    {"a template", BYTES("a: {{ .x }}"),
     "f:1:5: a key must be text; is this a template with {{ }} left in?"},
};

START_TEST(parses)
{
    assert_parses_as(files[_i].bytes, files[_i].length, files[_i].wanted);
}

/* In one of the two runs, each piece that is read ends in the middle of a pair. */
START_TEST(utf16_pairs_may_span_pieces)
{
    struct buffer file = {0}, wanted = {0};
    buffer_add(&file, "\xff\xfez\0", _i ? 4 : 2);
    buffer_add_text(&wanted, _i ? "z" : "");
    for (int i = 0; i < 20000; i++) {
        buffer_add(&file, "\x3d\xd8\x00\xde", 4);
        buffer_add_text(&wanted, "\xf0\x9f\x98\x80");
    }
    assert_parses_as(file.bytes, file.length, buffer_text(&wanted));
    buffer_free(&file);
    buffer_free(&wanted);
}

START_TEST(values_know_their_place)
{
    static const char *const texts[] = {"a: 1\nlist:\n    - x\n",
                                        "{\"a\": \"\\\"]\",\n\"list\":[\n      7]}"};
    struct arena arena = {0};
    struct error error;
    struct docs docs;
    ck_assert(document_parse(&arena, "f", texts[_i], strlen(texts[_i]), &docs, &error));
    const struct doc *element = doc_get(docs.items[0], "list")->entries.items[0].value;
    ck_assert_int_eq(element->line, 3);
    ck_assert_int_eq(element->column, 7);
    arena_free(&arena);
}

static const struct {
    const char *text;
    int64_t value; /* -1: refused */
} numbers[] = {{"12", 12},
               {"+1_000", 1000},
               {"0x10", 16},
               {"010", 8},
               {"3.0", 3},
               {"3.5", -1},
               {"", -1},
               {" 1", -1},
               {"1k", -1},
               {"-", -1},
               {"9223372036854775808", -1}};

START_TEST(reads_numbers)
{
    int64_t value;
    struct doc doc = {.type = DOC_SCALAR, .text = numbers[_i].text};
    ck_assert_int_eq(doc_to_int(&doc, &value) ? value : -1, numbers[_i].value);
}

static bool note_item(void *context, const struct doc *head, const struct doc *item,
                      struct error *error)
{
    (void)error;
    buffer_printf(context, "%s@%d", doc_get_text(head, "kind"), item->line);
    describe(item, context);
    return true;
}

static bool note_document(void *context, const struct doc *document, struct error *error)
{
    (void)error;
    buffer_add_text(context, "=");
    describe(document, context);
    return true;
}

static const char *stream(const char *bytes, size_t length, struct buffer *out)
{
    struct error error;
    struct doc_visitor visitor = {note_item, note_document, out};
    if (!document_stream_bytes(bytes, length, "f", &visitor, &error)) {
        buffer_clear(out);
        buffer_add_text(out, error.text);
    }
    return buffer_text(out);
}

#define IF_YAML "; if it is YAML, begin it with a line of ---"

static const struct {
    const char *text, *wanted;
} streams[] = {
    {"kind: L\nitems:\n- &x {a: 1}\n- *x\nz: 2", "L@3{a:1}L@3{a:1}={kind:L items:[] z:2}"},
    {"{\"items\": [{\"items\": [1]},\n{\"b\": \"}\"}], \"kind\": \"L\"}",
     "@1{items:[1]}@2{b:'}}={items:[] kind:'L}"},
    {"{\"a\":1}{\"b\":{\"items\":[2]}}\n\n[{\"c\":3}]\n---\nd: 4",
     "={a:1}={b:{items:[2]}}@3{c:3}=[]={d:4}"},
    {"\n  a: 1\n  b: 2\n", "={a:1 b:2}"},
    {"{\"items\": [{\"a\": 1}\n{\"a\": 2}]}",
     "f:2:1: not valid JSON: ',' or ']' expected after an item"},
    {"{\"items\": [{\"a\": 1},]}", "f:1:21: not valid JSON: an object expected as the next item"},
    {"{\"items\": [\n{\"a\": \"x},\n{}]}",
     "f:2:10: not valid JSON: unexpected newline near '\"x},'" IF_YAML},
    {"{\"items\": [\n{},\n{}\n],\n\"a\" 1}",
     "f:5:5: not valid JSON: ':' expected near '1'" IF_YAML},
    {"{\"kind\": List}", "f:1:13: not valid JSON: invalid token near 'List'" IF_YAML},
    {"{\"items\": [\n{\"a\"",
     "f:2:5: not valid JSON: the file is cut off, or a bracket is missing"},
};

START_TEST(streams_item_by_item)
{
    struct buffer out = {0};
    ck_assert_str_eq(stream(streams[_i].text, strlen(streams[_i].text), &out), streams[_i].wanted);
    buffer_free(&out);
}

static const struct {
    const char *name, *first, *repeated;
    int times;
    const char *last, *refusal;
} excesses[] = {
    {"deep YAML", "", "[", 100000, "", "nested deeper than the limit"},
    {"deep JSON", "{\"a\":", "[", 100000, "", "nested deeper than the limit"},
    {"deep aliases", "- &a x\n", "- &a [*a]\n", 300, "", "nested deeper than the limit"},
    {"doubling aliases", "- &a x\n", "- &a [*a, *a]\n", 40, "", "aliases expand past the limit"},
    {"doubling merges", "- &a {}\n", "- &a {<<: [*a, *a]}\n", 40, "", "aliases expand past"},
    {"many YAML values", "a:\n", "-\n", DOC_MAX_VALUES, "", "more values than the limit"},
    {"many JSON values", "{\"a\":[", "0,", DOC_MAX_VALUES, "0]}", "or 1000000 values"},
    {"a huge JSON item", "{\"items\":[{\"a\":\"", "0123456789abcdef", 1 << 20, "\"}]}", "16 MiB"},
    {"a huge YAML item", "items:\n- ", "0123456789abcdef", 1025 << 10, "", "16 MiB"},
};

START_TEST(refuses_excess)
{
    struct buffer text = {0}, out = {0};
    buffer_add_text(&text, excesses[_i].first);
    for (int i = 0; i < excesses[_i].times; i++)
        buffer_add_text(&text, excesses[_i].repeated);
    buffer_add_text(&text, excesses[_i].last);
    ck_assert_msg(strstr(stream(text.bytes, text.length, &out), excesses[_i].refusal), "%s: %.200s",
                  excesses[_i].name, buffer_text(&out));
    buffer_free(&text);
    buffer_free(&out);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, parses, files);
    tcase_add_loop_test(tests, utf16_pairs_may_span_pieces, 0, 2);
    tcase_add_loop_test(tests, values_know_their_place, 0, 2);
    ADD_ROWS(tests, reads_numbers, numbers);
    ADD_ROWS(tests, streams_item_by_item, streams);
    ADD_ROWS(tests, refuses_excess, excesses);
}
