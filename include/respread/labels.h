/* Labels and the selectors that match them. Pure functions over borrowed values. */
#ifndef RESPREAD_LABELS_H
#define RESPREAD_LABELS_H

#include "respread/buffer.h"
#include "respread/pool.h"
#include "respread/text.h"

#define LABEL_HOSTNAME "kubernetes.io/hostname"
#define LABEL_ZONE "topology.kubernetes.io/zone"
#define LABEL_REGION "topology.kubernetes.io/region"
#define LABEL_BETA_ZONE "failure-domain.beta.kubernetes.io/zone"
#define LABEL_BETA_REGION "failure-domain.beta.kubernetes.io/region"

struct label {
    const char *key;
    const char *value;
};
/* Sorted by key where they come from an object. */
struct labels LIST(struct label);

enum selector_operator {
    OPERATOR_UNKNOWN, /* matches nothing */
    OPERATOR_IN,
    OPERATOR_NOT_IN,
    OPERATOR_EXISTS,
    OPERATOR_DOES_NOT_EXIST,
    OPERATOR_GT,
    OPERATOR_LT,
};

struct requirement {
    const char *key;
    enum selector_operator op;
    struct texts values;
};
struct requirements LIST(struct requirement);

/* Always held by pointer: NULL, an absent selector, matches nothing; an empty one everything. */
struct selector {
    struct labels match_labels;
    struct requirements match_expressions;
};

/* NULL if the key is missing. */
const char *labels_get(struct labels labels, const char *key);
bool labels_contain(struct labels labels, struct labels wanted);
/* `base` with `over` laid on it, sorted and interned. The strings must be interned already. */
struct labels labels_merge(struct pool *pool, struct labels base, struct labels over);

/* `value` is the label's, or NULL if it is missing. */
bool requirement_holds(const struct requirement *requirement, const char *value);
bool requirements_match(struct requirements requirements, struct labels labels);

bool selector_matches(const struct selector *selector, struct labels labels);
bool selector_is_empty(const struct selector *selector);
/* The interned selector that needs both `a` and `b`; here NULL adds nothing. */
const struct selector *selector_and(struct pool *pool, const struct selector *a,
                                    const struct selector *b);
/* Adds `key op (value)` for each of `keys` that `labels` has, as the API server does for
 * matchLabelKeys and mismatchLabelKeys. Doing it twice adds nothing, and NULL stays NULL. */
const struct selector *selector_with_keys(struct pool *pool, const struct selector *selector,
                                          struct texts keys, enum selector_operator op,
                                          struct labels labels);
/* As kubectl writes it: app=web,tier in (a,b) */
void selector_describe(const struct selector *selector, struct buffer *out);

#endif
