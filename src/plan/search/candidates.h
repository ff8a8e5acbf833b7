/* Which pods could serve a goal, and in what order they should be tried. */
#ifndef PLAN_SEARCH_CANDIDATES_H
#define PLAN_SEARCH_CANDIDATES_H

#include "../attempt.h"

/* What a pod's move costs those who depend on it, cheapest first. */
enum disruption {
    DISRUPTS_REPLICA,  /* one of several that are alike */
    DISRUPTS_BY_SURGE, /* the only Ready replica, whose replacement would start first */
    DISRUPTS_STATE,    /* it has a claim, or is a StatefulSet's */
    DISRUPTS_SERVICE,  /* the only Ready replica */
    DISRUPTS_LEADER,   /* the primary or leader of its kind, so that the rest must fail over */
};

enum disruption candidates_disruption(const struct view *view, const struct pod_info *pod);

/* How much a pod matters, by its spec and its annotations. */
struct importance {
    int64_t priority;
    int qos;
    bool prefers_to_stay;
    int64_t deletion_cost;
};

/* Of pods that would serve equally, the one that matters least sorts first. */
int importance_compare(const struct importance *a, const struct importance *b);

/* What some pods would need, if all of them moved. */
struct claim_on_room {
    int64_t pods;
    double cpu_milli;
    double memory_bytes;
};

/* It has all that it is sorted by, since a large cluster's pods are far apart in memory. */
struct candidate {
    struct pod_info *pod;
    const char *namespace;
    const char *name;
    uint64_t name_start; /* its first bytes, as a number that sorts as they do */
    struct importance importance;
    struct amount_by_rank relief; /* what it adds to each total where it is */
    double urgency;
    enum disruption disruption;
    double size;               /* its share of the cluster */
    bool due;                  /* a restart strategy wants it too */
    struct claim_on_room room; /* of it, and of the pods that it stands for */
};
struct candidates VEC(struct candidate);

/* With only its names and its importance. */
struct candidate candidate_new(struct pod_info *info);
/* The goal's pods, in no order. `out` grows on the heap. */
void candidates_list(const struct view *view, const struct goal *goal, struct candidates *out);
/* The same of those among some pods that are the goal's to take. */
void candidates_rate(const struct view *view, const struct goal *goal, struct pod_infos pods,
                     struct candidates *out);
/* Whether `a` is to be tried before `b`. */
bool candidates_precede(const struct candidate *a, const struct candidate *b);
void candidates_sort(struct candidates *candidates);
/* A sorted copy, on the heap. */
struct candidates candidates_sorted(const struct candidates *candidates);
/* Whether two pods would relieve as much, and their replacements have the same nodes open. */
bool candidates_alike(struct sched *sched, const struct candidate *a, const struct candidate *b);
/* Whether an earlier candidate is a replica on the same node, whose move would come to the same. */
bool candidates_have_twin_before(const struct candidates *candidates, size_t at);

#endif
