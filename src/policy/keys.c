/* Maps and lists: which keys a map may have, and what to say about the others. */
#include <strings.h>

#include "reader.h"
#include "respread/spelling.h"

static struct value value_of(struct value parent, const char *name, const struct doc_entry *entry)
{
    const struct doc *doc = entry->value;
    bool spans_lines = doc->type != DOC_SCALAR && entry->key;
    return (struct value){parent.reader, parent.key, name, doc->type == DOC_NULL ? NULL : doc,
                          spans_lines ? entry->key : doc};
}

/* The last that is spelled exactly, which descheduler would take; else the last in any case. */
static const struct doc_entry *find_entry(const struct doc *map, const char *name)
{
    const struct doc_entry *found = NULL;
    if (!map || map->type != DOC_MAP)
        return NULL;
    EACH (entry, map->entries)
        if (!strcasecmp(entry->key->text, name) &&
            (!found || text_eq(entry->key->text, name) || !text_eq(found->key->text, name)))
            found = entry;
    return found;
}

struct value value_get(struct value map, const char *name)
{
    const struct doc_entry *entry = find_entry(map.doc, name);
    return entry ? value_of(map, name, entry)
                 : (struct value){map.reader, NULL, name, NULL, map.at};
}

size_t value_count(struct value list)
{
    return list.doc ? list.doc->entries.count : 0;
}

struct value value_item(struct value list, size_t index)
{
    const struct doc_entry *entry = &list.doc->entries.items[index];
    if (entry->key)
        return value_of(list, entry->key->text, entry);
    return value_of(list, arena_printf(&list.reader->documents, "an entry of %s", list.name),
                    entry);
}

const char *value_text(struct value value)
{
    return value.doc ? value.doc->text : "";
}

bool value_is(struct value value, enum doc_type type)
{
    if (value.reader->reports > READER_MOST_REPORTS)
        return false;
    size_t most = value.reader->most_entries ? value.reader->most_entries : READER_MOST_ENTRIES;
    if (value_count(value) > most)
        value_error(value, "%s has more than %zu entries", value.name, most);
    else if (value.doc && value.doc->type == type)
        return true;
    else if (type == DOC_LIST && *value_text(value))
        value_error(value, "%s must be a list; write [%.80s]", value.name, value_text(value));
    else
        value_refuse(value, type == DOC_LIST ? "a list" : "a map of keys and values");
    return false;
}

const struct key *keys_find(const struct key *keys, const char *name)
{
    for (; keys->name; keys++)
        if (!strcasecmp(keys->name, name))
            return keys;
    return NULL;
}

static const char *list_keys(struct reader *reader, const struct key *keys)
{
    struct buffer names = {0};
    for (; keys->name; keys++)
        if (keys->read)
            buffer_printf(&names, "%s%s", names.length ? ", " : "; its keys are ", keys->name);
    return buffer_finish(&names, &reader->documents);
}

static void report_unknown(struct value map, const struct key *keys, const struct doc *key)
{
    struct reader *reader = map.reader;
    struct spelling spelling = {.typed = key->text};
    for (const struct key *row = keys; row->name; row++)
        spelling_offer(&spelling, row->name);
    const char *home = NULL;
    const struct key *meant = reader->find_home ? reader->find_home(key->text, &home) : NULL;

    const char *hint;
    if (spelling.meant && (!meant || reader->refuses_unknown_keys)) {
        meant = keys_find(keys, spelling.meant);
        hint = arena_printf(&reader->documents, "; did you mean %s?", spelling.meant);
    } else if (meant) {
        hint = arena_printf(&reader->documents, "; it belongs %s", home);
    } else {
        hint = reader->refuses_unknown_keys ? list_keys(reader, keys) : "";
    }

    map.at = key;
    if (reader->refuses_unknown_keys || (meant && meant->restrains))
        value_error(map, "unknown key \"%.80s\" in %s%s", key->text, map.name, hint);
    else
        value_warning(map, "unknown key \"%.80s\" in %s is ignored%s", key->text, map.name, hint);
}

static void check_key(struct value map, const struct key *keys, const struct doc_entry *entry)
{
    const struct key *row = keys_find(keys, entry->key->text);
    if (!row) {
        report_unknown(map, keys, entry->key);
        return;
    }
    const struct doc_entry *taken = find_entry(map.doc, row->name);
    map.at = entry->key;
    if (taken != entry)
        value_warning(map, "%s is set twice; this one is ignored, for the one on line %d",
                      row->name, taken->key->line + map.reader->line_offset);
    else if (taken == entry && !text_eq(row->name, entry->key->text))
        value_warning(map, "\"%s\" is read as %s", entry->key->text, row->name);
}

void read_keys(struct value map, const struct key *keys, void *target)
{
    if (!value_is(map, DOC_MAP))
        return;
    EACH (entry, map.doc->entries)
        if (map.reader->reports <= READER_MOST_REPORTS)
            check_key(map, keys, entry);
    for (const struct key *row = keys; row->name; row++) {
        struct value value = value_get(map, row->name);
        value.key = row;
        if (row->required && !value_count(value) && !*value_text(value))
            value_error(value, "%s needs %s", map.name, row->name);
        else if (value.doc && row->read)
            row->read(value, (char *)target + row->field);
    }
}

void read_known_keys(struct value map, const struct key *keys, void *target)
{
    bool before = map.reader->refuses_unknown_keys;
    map.reader->refuses_unknown_keys = true;
    read_keys(map, keys, target);
    map.reader->refuses_unknown_keys = before;
}

void read_map(struct value value, void *field)
{
    read_keys(value, value.key->keys, field);
}

void read_list(struct value value, void *field)
{
    if (!value_is(value, DOC_LIST))
        return;
    const struct key *key = value.key;
    size_t count = value_count(value);
    char *items = arena_alloc(value.reader->arena, count, key->item_size);
    for (size_t i = 0; i < count; i++)
        key->read_item(value_item(value, i), items + i * key->item_size);
    /* Every LIST is laid out like this one. */
    struct LIST(void) list = {items, count};
    memcpy(field, &list, sizeof list);
}
