/* Which pods could cure a problem, and in what order they should be tried. */
#ifndef PLAN_SEARCH_CANDIDATES_H
#define PLAN_SEARCH_CANDIDATES_H

#include "../view.h"

/* What a pod's move costs those who depend on it, cheapest first. */
enum disruption {
    DISRUPTS_REPLICA,  /* one of several that are alike */
    DISRUPTS_BY_SURGE, /* the only Ready replica, whose replacement would start first */
    DISRUPTS_STATE,    /* it has a claim, or is a StatefulSet's */
    DISRUPTS_SERVICE,  /* the only Ready replica */
};

enum disruption candidates_disruption(const struct view *view, const struct rule *rule,
                                      const struct pod_info *pod);

struct candidate {
    struct pod_info *pod;
    int64_t relief[RANK_COUNT]; /* what it adds to each total where it is */
    double urgency;
    enum disruption disruption;
    double size; /* its share of the cluster */
    bool due;    /* a restart strategy wants it too */
    bool held;   /* a search has tried it in vain */
};
struct candidates VEC(struct candidate);

/* The problem's pods, in no order. `out` grows on the heap. */
void candidates_list(const struct view *view, const struct problem *problem,
                     struct candidates *out);
/* The same, of those of its offenders that are given. */
void candidates_rate(const struct view *view, const struct problem *problem, struct pod_infos pods,
                     struct candidates *out);
/* Whether the pod is the rule's to move, in this plan. */
bool candidates_admit(const struct view *view, const struct rule *rule, const struct pod_info *pod);
/* Of pods that would serve equally, the one that matters least sorts first. */
int candidates_by_importance(const struct pod *a, const struct pod *b);
bool candidates_precede(const struct candidate *a, const struct candidate *b);
/* Puts the best first. Mostly it can go, and the rest need never be sorted. */
void candidates_lead(struct candidates *candidates);
void candidates_sort(struct candidates *candidates, size_t from);
/* Whether two pods would relieve as much, and their replacements have the same nodes open. */
bool candidates_alike(struct sched *sched, const struct candidate *a, const struct candidate *b);

#endif
