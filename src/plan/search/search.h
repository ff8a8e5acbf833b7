/* What every search has in common. A search goes from a request to steps or to holds, and changes
 * nothing else: it tries steps on the view and on a draft of the ledger, and takes them back. */
#ifndef PLAN_SEARCH_SEARCH_H
#define PLAN_SEARCH_SEARCH_H

#include "../judge/judge.h"
#include "../layout.h"
#include "effort.h"
#include "leaders.h"

struct request {
    const struct view *view;
    const struct ledger *ledger;
    const struct goal *goal;
    struct effort effort;
    const struct candidates *candidates; /* at least one, with the best first; see leaders.h */
    unsigned tried;                      /* as they were listed with, if any stands for others */
    const uint64_t *reserved;            /* a bitset of the nodes that are being emptied, or NULL */
    const struct layout *layout;         /* packing's, for a node that is to be emptied; or NULL */
    int64_t moves_aside;                 /* those made for the goal, and yet to bear fruit */
};

enum search_result {
    SEARCH_NOTHING,
    SEARCH_FOUND,
    SEARCH_MUST_WAIT,     /* for a move in flight */
    SEARCH_ALL_MUST_WAIT, /* and no other command may begin meanwhile, for it could take the room */
};

struct held_pod {
    struct pod_info *pod;
    struct hold hold;
};

/* All of it is on the heap; see answer_free. */
struct answer {
    enum search_result result;
    /* The steps of the command that was found, each as predicted after those before it. */
    struct attempts attempts;
    struct VEC(struct held_pod) held;    /* the candidates that were tried in vain, in order */
    struct VEC(struct held_pod) awaited; /* those that wait for something other than their turn */
    struct effort_used used;
};

void answer_free(struct answer *answer);
void answer_hold(struct answer *answer, struct pod_info *pod, struct hold hold);

/* It fills the zeroed answer, but for the result, which it returns. */
typedef enum search_result search_fn(const struct request *request, struct answer *answer);

static inline struct intent search_intent(const struct request *request, struct pod_info *pod)
{
    return (struct intent){.goal = request->goal, .pod = pod, .avoided = request->reserved};
}

/* The best `count` or more of the pods that the candidates stand for, in order and on the heap. */
static inline struct candidates search_first_candidates(const struct request *request, size_t count)
{
    return leaders_expand(request->view, request->goal, request->tried, request->candidates, count);
}

/* How deeply to judge a step: one that is to be made now, and one that is to follow others. */
static inline unsigned search_depth_of_first(const struct request *request)
{
    return JUDGE_LANDING | (request->effort.explains ? JUDGE_FACTS : JUDGE_TURN);
}

static inline unsigned search_depth_of_later(const struct request *request)
{
    return JUDGE_LANDING | (request->effort.explains ? JUDGE_FACTS : 0);
}

/* What keeps a pod from being the first to go just now, leaving its landing aside. */
struct hold search_check_turn(const struct request *request, struct intent intent);
/* A new bitset of the reserved nodes and of `more`, which may be NULL. */
uint64_t *search_avoid(const struct request *request, const uint64_t *more, struct arena *arena);
/* A new bitset of all nodes but one, for a pod whose replacement is to be nominated for it. NULL if
 * the pod is not steered so, or the node is NO_NODE or reserved. */
uint64_t *search_avoid_all_but(const struct request *request, const struct pod_info *pod, int node,
                               struct arena *arena);
/* Whether a hold is worth waiting out. */
bool search_waits_for(const struct request *request, struct hold hold);
/* Room is counted only where nothing is on its way in or out, and each step that makes room is seen
 * to its end before the next. */
bool search_for_room_must_wait(const struct request *request);

#endif
