/* Kubernetes quantities, as integers in thousandths of their unit. Values past about 9e15 units
 * saturate, as sums of them do. */
#ifndef RESPREAD_QUANTITY_H
#define RESPREAD_QUANTITY_H

#include "respread/buffer.h"
#include "respread/text.h"

struct amount {
    const char *name; /* cpu, memory, nvidia.com/gpu */
    int64_t milli;
};
/* Sorted by name. An explicit zero is an entry. */
struct amounts LIST(struct amount);

/* Rounds away from zero. */
MUST_CHECK bool quantity_parse(const char *text, size_t length, int64_t *milli);
/* A short form that parses back to the same value: 250m, 2, 1536Mi. */
void quantity_format(int64_t milli, struct buffer *out);

static inline int64_t quantity_add(int64_t a, int64_t b)
{
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? (b > 0 ? INT64_MAX : INT64_MIN) : sum;
}

/* Whole units, rounded up. */
static inline int64_t quantity_units(int64_t milli)
{
    return milli / 1000 + (milli % 1000 > 0);
}

/* NULL if the resource is not named. */
static inline const struct amount *amounts_find(struct amounts amounts, const char *name)
{
    EACH (amount, amounts)
        if (text_eq(amount->name, name))
            return amount;
    return NULL;
}

static inline int64_t amounts_get(struct amounts amounts, const char *name)
{
    const struct amount *amount = amounts_find(amounts, name);
    return amount ? amount->milli : 0;
}

/* As the scheduler counts a resource: thousandths of a CPU, and whole units of any other. */
int64_t resource_units(const char *resource, int64_t milli);

#endif
