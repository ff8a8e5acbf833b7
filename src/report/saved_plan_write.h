/* What the JSON of a dry run has for `respread apply` alone. */
#ifndef REPORT_SAVED_PLAN_WRITE_H
#define REPORT_SAVED_PLAN_WRITE_H

#include "respread/json_writer.h"
#include "respread/map.h"
#include "respread/report.h"

/* Ready as `{report, .numbers.arena = arena}`. */
struct plan_saver {
    const struct plan_report *report;
    struct map numbers;               /* a set's members to its place in `sets`, from 1 */
    struct VEC(struct node_set) sets; /* those that are too large for a move to list */
};

/* Each adds members to the object that is open. The report's come after all of its moves. */
void plan_saver_add_to_move(struct plan_saver *saver, const struct move *move,
                            struct json_writer *json);
void plan_saver_add_to_report(const struct plan_saver *saver, struct json_writer *json);

/* That of the namespace kube-system, which lasts as long as its cluster; empty if it is unknown. */
NEVER_NULL const char *cluster_uid(const struct store *store);

#endif
