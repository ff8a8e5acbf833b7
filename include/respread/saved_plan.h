/* The JSON report of a dry run, read back as orders for `respread apply`. Errors are ERROR_INPUT.
 */
#ifndef RESPREAD_SAVED_PLAN_H
#define RESPREAD_SAVED_PLAN_H

#include "respread/order.h"
#include "respread/policy.h"
#include "respread/store.h"

enum {
    SAVED_PLAN_MAX_BYTES = 512 << 20
};

/* Start from a zeroed one, and free it whatever the result. */
struct saved_plan {
    struct arena arena;
    const char *name;
    const char *cluster_uid; /* empty if it was made from a snapshot that does not say */
    struct VEC(struct order) orders;
    size_t step_count;
    struct texts cordons;
    struct policy_set *policies; /* an order's, within the limits of the plan's own */
    size_t report_only;          /* the moves that are left out, since their mode was report */
};

/* `name` is borrowed. */
MUST_CHECK bool saved_plan_parse(struct saved_plan *plan, const char *name, const char *bytes,
                                 size_t length, struct error *error);
/* Fails unless the plan was made for this cluster. */
MUST_CHECK bool saved_plan_check_cluster(const struct saved_plan *plan, const struct store *store,
                                         struct error *error);
/* How many of its pods the store does not have. */
size_t saved_plan_count_gone(const struct saved_plan *plan, const struct store *store);
void saved_plan_free(struct saved_plan *plan);

#endif
