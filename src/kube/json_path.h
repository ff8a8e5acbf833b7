/* Reaching into the few small JSON answers that are not objects of the store. */
#ifndef KUBE_JSON_PATH_H
#define KUBE_JSON_PATH_H

#include <jansson.h>

#include "respread/memory.h"

/* The value under one key after another, or NULL. */
#define json_path(json, ...) json_path_follow(json, (const char *const[]){__VA_ARGS__, NULL})
/* The string there, or "". */
#define json_path_text(json, ...) json_path_string(json_path(json, __VA_ARGS__))

json_t *json_path_follow(const json_t *json, const char *const *keys);
NEVER_NULL const char *json_path_string(const json_t *json);
/* The object under `key`, which is added if there is none. */
json_t *json_path_ensure(json_t *object, const char *key);
NEVER_NULL const char *json_path_dump(struct arena *arena, const json_t *json);

#endif
