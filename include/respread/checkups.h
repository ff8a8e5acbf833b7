/* Which workloads the rules have to look at. One in which they found nothing wrong is left out
 * until its pods change, or the pods that its constraints and terms count, or until a time that a
 * rule has named. All of it lasts as long as the sched. */
#ifndef RESPREAD_CHECKUPS_H
#define RESPREAD_CHECKUPS_H

#include "respread/map.h"
#include "respread/sched_index.h"

/* Ready when zeroed. */
struct checkups {
    struct arena arena;
    struct workloads due; /* in the sched's order */
    unsigned round;
    struct map subjects;
};

void checkups_free(struct checkups *checkups);
/* Lists the workloads that are due. The rules then look at them. */
void checkups_begin(struct checkups *checkups, const struct sched *sched, int64_t now_ms);
void checkups_end(struct checkups *checkups);

/* The rest is for rules, about workloads that are due. */

/* It is due again from then on, even if nothing changes. */
void checkups_recall_at(const struct workload *workload, int64_t then_ms);
/* It is due in the next round. */
void checkups_recall(const struct workload *workload);

/* A constraint or a term, as one rule sees it. */
struct rule_subject {
    const void *rule;
    const void *of;
};

/* Notes that the workload's pods bear the subject, which counts the pods of `selection`. True if
 * it is the first workload to say so in this round, and for the first time. */
bool checkups_note_bearer(struct checkups *checkups, const struct workload *workload,
                          struct rule_subject subject, const struct selection *selection);
/* Whether any workload bore it when it was last looked at. */
bool checkups_is_borne(const struct checkups *checkups, struct rule_subject subject);

#endif
