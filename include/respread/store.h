/* The snapshot: every object that respread knows, by kind, in order of namespace and name.
 *
 * The store owns its objects through its pool. A pointer to one stays valid, even after the object
 * is replaced or deleted, until store_collect. A store belongs to one thread. */
#ifndef RESPREAD_STORE_H
#define RESPREAD_STORE_H

#include "respread/objects.h"

struct store;

/* Each item is the struct of its kind. A list is valid until its kind next changes. */
struct objects LIST(const void *);

NEVER_NULL struct store *store_new(void);
void store_free(struct store *store);
NEVER_NULL struct pool *store_pool(struct store *store);

/* Adds or replaces an object that is interned in the store's pool, and marks its kind as known. */
void store_put(struct store *store, const void *object);
void store_delete(struct store *store, enum kind kind, const char *namespace, const char *name);
/* Replaces all objects of a kind at once, and marks it as known. Any order will do; of two with
 * one name, the later wins. */
void store_replace(struct store *store, enum kind kind, struct objects objects);
/* For asking what if: shows a node that it has as cordoned. Returns the node as it was. */
const struct node *store_assume_cordon(struct store *store, const char *name);
/* Drops all objects of a kind, which is then as if it had never been read. */
void store_forget(struct store *store, enum kind kind);

/* NULL if there is none. */
const void *store_find(const struct store *store, enum kind kind, const char *namespace,
                       const char *name);
struct objects store_list(const struct store *store, enum kind kind);
struct objects store_list_in(const struct store *store, enum kind kind, const char *namespace);

/* The API server's gitVersion, or RELEASE_UNKNOWN. NULL for a snapshot file that names none. */
const char *store_release(const struct store *store);
void store_set_release(struct store *store, const char *release);
/* Sets a release that no later call changes. NULL does nothing. */
void store_override_release(struct store *store, const char *release);

/* Whether the kind was read at all. A snapshot file may lack some. */
bool store_knows(const struct store *store, enum kind kind);
/* Grows whenever a field that respread reads changes: in any object, or in one kind. */
uint64_t store_version(const struct store *store);
uint64_t store_kind_version(const struct store *store, enum kind kind);

/* One object came, changed or went. */
struct store_change {
    enum kind kind;
    const struct meta *before; /* either may be NULL */
    const struct meta *after;
};
struct store_changes LIST(struct store_change);

/* What has happened since the store had that version, oldest first; valid until it next changes.
 * False if that was too much to remember, or more than changes to objects, or before a collection.
 */
MUST_CHECK bool store_changes_since(const struct store *store, uint64_t version,
                                    struct store_changes *changes);

/* Frees what no current object refers to, if enough has piled up to be worth a pass. Call it only
 * while nothing borrows from the pool: between cycles, and with no list half read. */
void store_collect(struct store *store);

#endif
