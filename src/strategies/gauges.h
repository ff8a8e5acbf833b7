/* How full each node is, by requests or by measurement: what the utilization strategies share. */
#ifndef STRATEGIES_GAUGES_H
#define STRATEGIES_GAUGES_H

#include "rules.h"

/* One node, judged once at the start of the cycle, so that a move cannot change who gives and who
 * takes. Each array has one entry for each of the rule's thresholds. */
struct gauge {
    bool underused;
    bool overused;
    bool kept; /* packing would find it underused, but no autoscaler would remove it */
    bool was_empty;
    double fullness;   /* its highest percentage */
    int64_t *scale;    /* what 100% is */
    int64_t *ceiling;  /* the target, in the same units */
    int64_t *measured; /* with the cycle's moves allowed for; NULL when usage is by requests */
    int64_t even_part; /* under a query, which says nothing of pods: what each is taken to use */
};

struct gauges {
    struct gauge **of; /* by node; NULL for one that was not judged */
    struct resource **resources;
    struct VEC(int) underused; /* the nodes */
    bool active;               /* there is something to do */
};

/* Sets rule->state to a struct gauges. */
const struct gauges *gauges_read(struct rule *rule);
/* "cpu 75%, pods 5%" */
const char *gauges_summary(const struct rule *rule, int node);
/* Whether the node is at or below all of the plain thresholds now, whatever it was at first. */
bool gauges_still_low(const struct rule *rule, int node);
/* The node's usage of the threshold's resource, now. */
int64_t gauges_usage(const struct rule *rule, int node, size_t threshold);
/* The pod's part of it; -1 if that was not measured. */
int64_t gauges_pod_usage(const struct rule *rule, const struct pod_info *pod, size_t threshold);

#endif
