#include "json_path.h"

#include "respread/buffer.h"

json_t *json_path_follow(const json_t *json, const char *const *keys)
{
    json_t *value = json_object_get(json, *keys);
    while (*++keys)
        value = json_object_get(value, *keys);
    return value;
}

const char *json_path_string(const json_t *json)
{
    const char *text = json_string_value(json);
    return text ? text : "";
}

json_t *json_path_ensure(json_t *object, const char *key)
{
    if (!json_is_object(json_object_get(object, key)))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

static int add_piece(const char *bytes, size_t length, void *buffer)
{
    buffer_add(buffer, bytes, length);
    return 0;
}

const char *json_path_dump(struct arena *arena, const json_t *json)
{
    struct buffer text = {0};
    (void)json_dump_callback(json, add_piece, &text, JSON_COMPACT);
    return buffer_finish(&text, arena);
}
