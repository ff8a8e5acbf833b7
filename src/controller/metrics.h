/* The Prometheus metrics. Any thread may use them. docs/metrics.md describes each. */
#ifndef CONTROLLER_METRICS_H
#define CONTROLLER_METRICS_H

#include "respread/audit.h"
#include "respread/buffer.h"
#include "respread/plan.h"

enum metric {
    METRIC_PODS_EVICTED,
    METRIC_LOOP_DURATION,
    METRIC_STRATEGY_DURATION,
    METRIC_BUILD_INFO,
    METRIC_VIOLATIONS,
    METRIC_HELD_PODS,
    METRIC_NAMESPACE_HELD_PODS,
    METRIC_OUTAGE_DARK,
    METRIC_OUTAGE_PENDING,
    METRIC_OUTAGE_BELOW_BUDGET,
    METRIC_PREDICTIONS,
    METRIC_MOVES,
    METRIC_METHODS,
    METRIC_IN_FLIGHT,
    METRIC_RELEASED,
    METRIC_GATED,
    METRIC_STUCK,
    METRIC_CYCLES,
    METRIC_LAST_SUCCESS,
    METRIC_POLICY_FAILED,
    METRIC_BROKEN_POLICIES,
    METRIC_BROKEN_TENANTS,
    METRIC_LEADER,
    METRIC_CACHE_FRESH,
    METRIC_STATE_FAILURES,
    METRIC_PROCESS_START,
    METRIC_PROCESS_CPU,
    METRIC_PROCESS_MEMORY,
    METRIC_COUNT
};

/* Nodes and namespaces come and go, so past this many series a metric drops those two labels. */
#define METRIC_MAX_SERIES 5000
#define METRIC_MAX_LABELS 5

/* The values of a metric's labels, in the order of its row. Pass NULL if it has none. */
#define LABELS(...) ((const char *const[METRIC_MAX_LABELS]){__VA_ARGS__})

struct metrics;

NEVER_NULL struct metrics *metrics_new(void);
void metrics_free(struct metrics *metrics);

void metrics_set(struct metrics *metrics, enum metric metric, const char *const *labels,
                 double value);
/* Adds to a counter, or observes a value of a histogram. */
void metrics_add(struct metrics *metrics, enum metric metric, const char *const *labels,
                 double value);
double metrics_get(struct metrics *metrics, enum metric metric, const char *const *labels);
/* Replaces the violations and held pods with those that a cycle leaves, and returns the number of
 * violations. What a simulated plan cures is still there. Either plan may be NULL; with neither,
 * the exposure goes too. */
size_t metrics_set_findings(struct metrics *metrics, const struct plan *made,
                            const struct plan *simulated);
/* Replaces the pods that have stayed at respread's scheduling gate with the store's. */
void metrics_set_gated(struct metrics *metrics, const struct store *store, int64_t now_ms);

/* What the figures of exposure were worked out from, and when. All 0 while there are none. */
struct exposure_mark {
    uint64_t version; /* of the pods and nodes */
    int64_t steady_ms;
};

void metrics_set_exposure(struct metrics *metrics, struct exposures exposures,
                          struct exposure_mark mark);
struct exposure_mark metrics_exposure_mark(struct metrics *metrics);

/* In Prometheus' text format. */
void metrics_write(struct metrics *metrics, struct buffer *out);

#endif
