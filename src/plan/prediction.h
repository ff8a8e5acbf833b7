/* What is expected of one replacement, and how much other moves could change before that fails. */
#ifndef PLAN_PREDICTION_H
#define PLAN_PREDICTION_H

#include "respread/bitset.h"
#include "respread/strategy.h"

/* What a pod adds to the total of each rank, or what a move takes off it. Only goal.c looks inside.
 */
struct amount_by_rank {
    int64_t of[RANK_COUNT];
};

struct resource_room {
    const char *resource;
    int64_t request;
    int64_t spare;       /* how much more could be taken without spoiling the prediction */
    int64_t least_spare; /* and without closing any node */
    int64_t taken;       /* by other steps, at most */
};

/* Where a replacement will land, and what that rests on. */
struct prediction {
    int node; /* the one that the view assumes, or NO_NODE */
    enum certainty certainty;
    bool for_autoscaler;
    bool nominated; /* for `node`, which is then the only one in `feasible` and `best` */

    /* Bitsets of nodes */
    uint64_t *feasible;
    uint64_t *good;    /* feasible, and better */
    uint64_t *best;    /* the good ones that the scheduler may pick */
    uint64_t *crowded; /* those that other pods' leaving might open */

    uint64_t *steered; /* those that must be tainted meanwhile; NULL if none */
    int steered_count;

    /* The least that each total falls by. Only worked out where candidates are compared. */
    struct amount_by_rank gain;

    int64_t *behind;       /* by node: points short of the best good one; NULL under sampling */
    bool contested;        /* some feasible node is not good, so that scores matter */
    int64_t margin;        /* by how many points the good nodes win */
    int64_t shift;         /* how many of those the other steps may have taken away */
    double points_per_cpu; /* the most that a millicore, or a byte, can shift a score */
    double points_per_byte;
    int64_t rounding_points;
    struct VEC(struct resource_room) rooms;
    bool depends_on_load;
    bool has_ports;
    bool has_volumes;
};

#endif
