/* Looking things up in a tree. */
#include "respread/document.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

char *doc_text_new(struct arena *arena, const char *bytes, size_t length)
{
    char *text = memcpy(ARENA_ARRAY(arena, char, length + 1), bytes, length);
    for (char *nul = text; (nul = memchr(nul, '\0', length - (size_t)(nul - text)));)
        *nul = '\1';
    return text;
}

const struct doc *doc_copy(struct arena *arena, const struct doc *doc)
{
    struct doc *copy = arena_copy(arena, doc, sizeof *doc);
    struct doc_entry *entries = ARENA_ARRAY(arena, struct doc_entry, doc->entries.count);
    for (size_t i = 0; i < doc->entries.count; i++) {
        const struct doc_entry *entry = &doc->entries.items[i];
        entries[i].key = entry->key ? doc_copy(arena, entry->key) : NULL;
        entries[i].value = doc_copy(arena, entry->value);
    }
    copy->text = arena_text(arena, doc->text);
    copy->entries.items = entries;
    return copy;
}

const struct doc *doc_get(const struct doc *map, const char *key)
{
    if (!map || map->type != DOC_MAP)
        return NULL;
    for (size_t i = map->entries.count; i-- > 0;) {
        const struct doc_entry *entry = &map->entries.items[i];
        if (text_eq(entry->key->text, key))
            return entry->value->type == DOC_NULL ? NULL : entry->value;
    }
    return NULL;
}

const char *doc_get_text(const struct doc *map, const char *key)
{
    const struct doc *value = doc_get(map, key);
    return value ? value->text : "";
}

bool doc_to_bool(const struct doc *doc, bool *value)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "n", "y"};
    for (size_t i = 0; doc && i < COUNT_OF(words); i++) {
        if (strcasecmp(doc->text, words[i]) == 0) {
            *value = i % 2 == 1;
            return true;
        }
    }
    return false;
}

bool doc_to_int(const struct doc *doc, int64_t *value)
{
    if (!doc || !*doc->text || !strchr("+-0123456789", *doc->text))
        return false;
    char digits[80], *end;
    size_t length = 0;
    for (const char *at = doc->text; *at; at++) {
        if (length + 1 == sizeof digits)
            return false;
        if (*at != '_')
            digits[length++] = *at;
    }
    digits[length] = '\0';

    errno = 0;
    int64_t number = strtoll(digits, &end, 0);
    if (errno || end == digits)
        return false;
    /* Tools that hold every number as a float write 3 as 3.0, and Kubernetes accepts it. */
    if (*end == '.')
        end += 1 + strspn(end + 1, "0");
    if (*end)
        return false;
    *value = number;
    return true;
}
