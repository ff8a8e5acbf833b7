/* The scheduling core over a test's cluster, and its answers as lines to compare. The view owns
 * every string that it returns. */
#ifndef TESTS_VIEW_H
#define TESTS_VIEW_H

#include "cluster.h"
#include "respread/sched.h"

struct view {
    struct arena arena;
    struct scheduler_config config;
    struct store *store;
    struct sched *sched;
};

/* A profile's pluginConfig, with one entry. */
#define ARGS(plugin, args) "pluginConfig: [{name: " plugin ", args: {" args "}}]"

/* `profile` is NULL, or the fields of the default-scheduler's profile, as flow YAML. */
NEVER_NULL struct view *view_new(const char *cluster, const char *profile);
void view_free(struct view *view);

/* By NAME or NAMESPACE/NAME. Both fail the test if there is none. */
struct pod_info *view_pod(struct view *view, const char *name);
int view_node(struct view *view, const char *name);

/* Each node, and why it fails if it does: "a1; a2: cordoned". */
const char *view_verdicts(struct view *view, const struct pod_info *pod);
/* One plugin's weighted score for each feasible node, by name: "a1=200 a2=0". */
const char *view_scores(struct view *view, const struct pod_info *pod, enum score score);

#define ck_assert_row(row, got)                                                                    \
    ck_assert_msg(text_eq(got, (row).expected), "%s:\n  got      %s\n  expected %s", (row).name,   \
                  got, (row).expected)

#endif
