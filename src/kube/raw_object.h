/* Single objects as the server's JSON, with the fields that the store leaves out. */
#ifndef KUBE_RAW_OBJECT_H
#define KUBE_RAW_OBJECT_H

#include "client.h"

/* `namespace` is NULL for a kind that has none. A NULL `uid` stands for any. */
struct object_name {
    enum kind kind;
    const char *namespace;
    const char *name;
    const char *uid;
};

struct object_name raw_object_name(const struct meta *meta);

/* Reads it past every cache. The caller releases `object`, which is NULL if there is none. */
MUST_CHECK bool raw_object_read(struct kube *kube, struct object_name name, json_t **object,
                                struct error *error);

enum patch_answer {
    PATCH_APPLIED,
    PATCH_REFUSED,
    PATCH_PUT_OFF, /* not applied, but worth another look: the object changed, say */
    PATCH_IN_DOUBT
};

/* Sends a JSON merge patch, once. `error` is set unless it is applied, or in a dry run would be. */
enum patch_answer raw_object_patch(struct kube *kube, struct object_name name, const json_t *patch,
                                   bool dry_run, struct error *error);

#endif
