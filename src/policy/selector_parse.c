/* Label selectors as strings: a=b,c!=d,e in (f,g),!h,n>3 */
#include <ctype.h>

#include "selector_syntax.h"

#define SPACES " \t\r\n"
#define LONGEST_NAME 63
#define LONGEST_PREFIX 253

struct scanner {
    struct arena *arena;
    const char *at;
    struct error *error;
};

static bool is_word(const char *text, size_t length, const char *inner, size_t longest)
{
    for (size_t i = 0; i < length; i++)
        if (!isalnum((unsigned char)text[i]) && (!i || i + 1 == length || !strchr(inner, text[i])))
            return false;
    return length > 0 && length <= longest;
}

bool label_value_is_valid(const char *value)
{
    return !*value || is_word(value, strlen(value), "-_.", LONGEST_NAME);
}

bool label_key_is_valid(const char *key)
{
    const char *slash = strchr(key, '/');
    const char *name = slash ? slash + 1 : key;
    return (!slash || is_word(key, (size_t)(slash - key), "-.", LONGEST_PREFIX)) && *name &&
           label_value_is_valid(name);
}

bool namespace_name_is_valid(const char *name)
{
    for (const char *at = name; *at; at++)
        if (isupper((unsigned char)*at))
            return false;
    return is_word(name, strlen(name), "-", LONGEST_NAME);
}

static bool accept(struct scanner *scanner, const char *token)
{
    scanner->at += strspn(scanner->at, SPACES);
    if (!text_starts(scanner->at, token))
        return false;
    scanner->at += strlen(token);
    return true;
}

static const char *take_word(struct scanner *scanner)
{
    const char *start = scanner->at + strspn(scanner->at, SPACES);
    size_t length = strcspn(start, SPACES "=!<>(),");
    scanner->at = start + length;
    return arena_text_n(scanner->arena, start, length);
}

static bool expected(struct scanner *scanner, const char *what)
{
    if (!*scanner->at)
        return error_set(scanner->error, ERROR_INPUT, "expected %s at the end", what);
    return error_set(scanner->error, ERROR_INPUT, "expected %s at \"%.40s\"", what, scanner->at);
}

static bool take_values(struct scanner *scanner, bool several, struct requirement *requirement)
{
    struct VEC(const char *) values = {0};
    bool compares = requirement->op == OPERATOR_GT || requirement->op == OPERATOR_LT;
    if (several && !accept(scanner, "("))
        return expected(scanner, "(");
    do {
        const char *value = take_word(scanner);
        int64_t number;
        if (compares ? !text_to_int(value, &number) : !label_value_is_valid(value))
            return error_set(scanner->error, ERROR_INPUT, "\"%.80s\" is not %s", value,
                             compares ? "a whole number" : "a label's value");
        VEC_PUSH(scanner->arena, &values, value);
    } while (several && accept(scanner, ","));
    requirement->values = (struct texts){values.items, values.count};
    return !several || accept(scanner, ")") || expected(scanner, ", or )");
}

static bool take_requirement(struct scanner *scanner, struct requirement *requirement)
{
    static const struct {
        const char *token;
        enum selector_operator op;
        bool several;
    } operators[] = {
        {"==", OPERATOR_IN, false},       {"=", OPERATOR_IN, false}, {"!=", OPERATOR_NOT_IN, false},
        {">", OPERATOR_GT, false},        {"<", OPERATOR_LT, false}, {"in", OPERATOR_IN, true},
        {"notin", OPERATOR_NOT_IN, true},
    };
    bool negated = accept(scanner, "!");
    requirement->key = take_word(scanner);
    if (!*requirement->key)
        return expected(scanner, "a label's key");
    if (!label_key_is_valid(requirement->key))
        return error_set(scanner->error, ERROR_INPUT, "\"%.80s\" is not a label's key",
                         requirement->key);
    requirement->op = negated ? OPERATOR_DOES_NOT_EXIST : OPERATOR_EXISTS;
    for (size_t i = 0; !negated && i < COUNT_OF(operators); i++)
        if (accept(scanner, operators[i].token)) {
            requirement->op = operators[i].op;
            return take_values(scanner, operators[i].several, requirement);
        }
    return true;
}

bool selector_parse(struct arena *arena, const char *text, const struct selector **selector,
                    struct error *error)
{
    struct scanner scanner = {arena, text + strspn(text, SPACES), error};
    struct VEC(struct requirement) requirements = {0};
    for (bool more = *scanner.at; more; more = accept(&scanner, ",")) {
        struct requirement requirement = {0};
        if (!take_requirement(&scanner, &requirement))
            return false;
        VEC_PUSH(arena, &requirements, requirement);
    }
    if (*scanner.at)
        return expected(&scanner, "an operator or a comma");
    struct selector *parsed = ARENA_NEW(arena, struct selector);
    parsed->match_expressions = (struct requirements){requirements.items, requirements.count};
    *selector = parsed;
    return true;
}
