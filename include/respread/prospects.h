/* Everything the scheduling core can say about one unplaced pod, node by node, as plain data for
 * explain and simulate to show. It lives in the caller's arena, and borrows names from the store.
 */
#ifndef RESPREAD_PROSPECTS_H
#define RESPREAD_PROSPECTS_H

#include "respread/fitness.h"

struct names VEC(const char *);

struct node_verdict {
    int index;
    const char *name;
    const char *zone;   /* or NULL */
    enum filter filter; /* the first that it fails */
    const char *why;    /* NULL if it is feasible; only then are there scores */
    const char *unfit;  /* what is wrong with a feasible one, or NULL */
    int64_t scores[SCORE_COUNT];
    int64_t total;
};

/* Nodes of which one thing can be said. */
struct node_group {
    const char *text;
    struct names nodes;
};
struct node_groups VEC(struct node_group); /* the largest first */

struct domain_tally {
    const char *name;
    int pods;
};
struct domain_tallies VEC(struct domain_tally); /* by name */

struct victims VEC(const struct pod *);

struct prospects {
    /* The feasible nodes first, by falling total; otherwise by name. */
    struct VEC(struct node_verdict) nodes;
    size_t feasible;
    struct names best;   /* the scheduler picks one of these, if it scores every feasible node */
    size_t sample_size;  /* how many it scores, if that is fewer; otherwise 0 */
    bool scores_unknown; /* so every feasible node is among the best */
    struct node_groups obstacles; /* the other nodes, by their `why` */
    struct node_groups unfit;     /* feasible ones, by their `unfit` */

    /* If no node is feasible: */
    struct node_groups remedies; /* what would open the nodes that are nearest to fitting */
    const char *preempts_on;     /* the node where the scheduler would make room, or NULL */
    struct victims victims;
    size_t budgets_broken;
    bool declines_to_preempt; /* preemptionPolicy: Never */
};

/* Changes nothing in the view. */
struct prospects prospects_find(struct sched *sched, const struct pod_info *pod,
                                struct arena *arena);
/* Adds what is wrong with the feasible nodes, beyond what the scheduler sees. */
void prospects_add_fitness(struct prospects *prospects, const struct fitness_query *query,
                           struct arena *arena);
/* Why no node is feasible, in a few clauses: "c1 and c2: cordoned", "40 nodes: not enough cpu". */
struct names prospects_clauses(const struct prospects *prospects, struct arena *arena);
NEVER_NULL const char *clauses_join(struct names clauses, struct arena *arena);
/* Pairs each domain in the bitset `included`, or every one if that is NULL, with its count. */
struct domain_tallies domains_tally(const struct topology *topology, const int *counts,
                                    const uint64_t *included, struct arena *arena);
/* "a, b, c and 4 more" */
NEVER_NULL const char *names_brief(struct names names, const char *conjunction,
                                   struct arena *arena);

#endif
