#include "json_path.h"

#include "respread/json_value.h"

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

const char *json_path_dump(struct arena *arena, const json_t *json)
{
    struct buffer text = {0};
    json_value_write(json_incref((json_t *)json), 0, &text);
    return buffer_finish(&text, arena);
}
