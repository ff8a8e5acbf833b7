/* Why a pod may not go, as data: a cause and its facts. Its words are made only when a report asks
 * for them. A hold borrows its texts, which last as long as the view. */
#ifndef PLAN_HOLD_H
#define PLAN_HOLD_H

#include <stdint.h>

#include "causes/causes.h"
#include "causes/remedies.h"
#include "respread/fitness.h"
#include "respread/plan.h"
#include "respread/pool.h"

#define CAUSE_NAME(name, reason, words) CAUSE_##name,
enum cause {
    CAUSE_NONE,
    HOLD_CAUSES(CAUSE_NAME)
};

#define ADVICE_NAME(name, words) ADVICE_##name,
enum advice {
    ADVICE_NONE,
    HOLD_ADVICE(ADVICE_NAME)
};

#define REMEDY_NAME(name, words) REMEDY_##name,
enum remedy {
    REMEDY_BY_CAUSE,
    REMEDIES(REMEDY_NAME)
};

struct facts {
    const char *texts[4];
    int64_t numbers[4];
};

struct hold {
    enum cause cause; /* CAUSE_NONE if the pod may go */
    struct facts facts;
    bool passing;             /* it will lift once the moves in flight have settled */
    bool anywhere;            /* it would be the same for a replica on another node */
    bool borrowed;            /* the facts are another pod's */
    enum filter closed_by;    /* what must give way for a better node to open, if that is known */
    enum unfitness unfitness; /* what is wrong with a node that is open, but not fit */
    unsigned settings;        /* as in struct held, for a pod that is in the way */
    enum advice advice;
    const char *advice_text;
};

#define NO_HOLD ((struct hold){.cause = CAUSE_NONE})
/* HOLD(BARE), and HOLD_WITH(CAP, .texts = {"Total"}, .numbers = {5}) */
#define HOLD(name) ((struct hold){.cause = CAUSE_##name})
#define HOLD_WITH(name, ...) ((struct hold){.cause = CAUSE_##name, .facts = {__VA_ARGS__}})

static inline struct hold hold_passing_if(struct hold hold, bool passing)
{
    hold.passing = passing;
    return hold;
}

enum hold_reason hold_reason(struct hold hold);
/* Whether it is about where the replacement would land. */
bool hold_is_by_landing(struct hold hold);
/* The settings that are off in the policy and might lift it, as in struct held. */
unsigned hold_settings(struct hold hold, const struct policy *policy);
/* A sentence without its full stop, then any advice. It is interned, since replicas are mostly held
 * for the same cause. */
NEVER_NULL const char *hold_words(struct hold hold, struct pool *pool);
/* A clause, which is interned too; or NULL if there is nothing to advise. */
const char *hold_remedy_words(struct hold hold, enum remedy remedy, struct pool *pool);

struct holds VEC(struct hold);

/* All that holds one pod, in words. Each text is interned. */
struct blocks {
    struct block all[6];
    size_t count;
    const char *next; /* these two are as in struct held */
    unsigned settings;
    bool borrowed; /* some of the facts are another pod's */
};

/* Gathers what several checks find: the first hold, and with `all` every one, on the heap. */
struct collector {
    struct hold first;
    struct holds *all;
};

static inline bool collector_wants_more(const struct collector *collector)
{
    return !collector->first.cause || collector->all;
}

static inline void collector_add(struct collector *collector, struct hold hold)
{
    if (hold.cause && !collector->first.cause)
        collector->first = hold;
    if (hold.cause && collector->all)
        VEC_PUSH(NULL, collector->all, hold);
}

#endif
