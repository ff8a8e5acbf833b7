/* Interning. A pool keeps one immutable copy of each byte string, so equal values have equal
 * addresses. A struct or array whose padding is zero and whose pointers are interned can be
 * interned in turn: that is how replicas share their labels and spec.
 *
 * Values stay until a sweep finds them unmarked. A pool belongs to one thread. */
#ifndef RESPREAD_POOL_H
#define RESPREAD_POOL_H

#include <stdbool.h>

#include "respread/memory.h"

struct pool;

NEVER_NULL struct pool *pool_new(void);
void pool_free(struct pool *pool);

/* The copy is aligned for pointers, and followed by a NUL unless it ends in one. */
NEVER_NULL const void *pool_intern(struct pool *pool, const void *bytes, size_t size);
NEVER_NULL const char *pool_text(struct pool *pool, const char *text);
/* An array for a LIST: NULL when empty. */
const void *pool_array(struct pool *pool, const void *items, size_t count, size_t size);

/* Marks an interned value to survive the next sweep. Mark what it points to as well: the same
 * bytes may have been marked before as another type. */
void pool_mark(const void *value);
/* Frees every unmarked value, and clears the marks. */
void pool_sweep(struct pool *pool);
/* The size of all values, with their bookkeeping. */
size_t pool_bytes(const struct pool *pool);

#endif
