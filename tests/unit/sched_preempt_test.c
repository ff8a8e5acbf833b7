/* Where the scheduler makes room for the pod "new", and at whose cost. */
#include "support/harness.h"
#include "support/view.h"

#define NEEDS(cpu) "; pod new priority=100 cpu=" cpu
#define LATER "since=2024-06-01T00:00:00Z"

// clang-format off
static const struct {
    const char *name;
    const char *cluster;
    const char *expected;
} rows[] = {
    {"only as many as it takes, the least important",
     "node a1; pod x on=a1 cpu=2 priority=2; pod y on=a1 cpu=2 priority=1" NEEDS("2"), "a1: y"},
    {"among equals, the one that started last",
     "node a1; pod x on=a1 cpu=2 " LATER "; pod y on=a1 cpu=2" NEEDS("2"), "a1: x"},
    {"a small pod is put back though a larger, more important one goes",
     "node a1; pod x on=a1 cpu=3 priority=2; pod y on=a1 cpu=1 priority=1" NEEDS("3"), "a1: x"},
    {"nobody of equal priority", "node a1; pod x on=a1 cpu=4 priority=100" NEEDS("1"), "none"},
    {"nobody, if the pod never preempts",
     "node a1; pod x on=a1 cpu=4" NEEDS("1") " | preemptionPolicy: Never", "none"},
    {"Never does not protect a victim",
     "node a1; pod x on=a1 cpu=4 | preemptionPolicy: Never" NEEDS("1"), "a1: x"},
    {"not where it would not help", "node a1 cordoned; pod x on=a1 cpu=4" NEEDS("1"), "none"},
    {"for a port", "node a1; pod x on=a1 | containers: [{name: c, ports: [{hostPort: 80}]}];"
     "pod y on=a1; pod new priority=1 | containers: [{name: c, ports: [{hostPort: 80}]}]", "a1: x"},
    {"for anti-affinity, but never across nodes",
     "nodes a1 a2 b1; pod db-0 on=a1; pod db-1 on=a2; pod db-2 on=b1 priority=5"
     NEEDS("1") " |" APART(TERM(ZONE, "db", "")), "b1: db-2"},
    {"not if the pod needs one of those that could go",
     "node a1; pod db on=a1 cpu=1; pod x on=a1 cpu=3" NEEDS("1") " |" NEAR(TERM(HOST, "db", "")),
     "none"},
    {"for spread, the scheduler takes a terminating pod's going to lower the count",
     "node a1; node b1 cordoned; pod web-0 on=a1 priority=2; pod web-1 on=a1 terminating"
     NEEDS("1") " app=web |" SPREAD(HARD(ZONE, "web", "")), "a1: web-1"},

    {"a pod under a spent budget is spared first",
     "node a1; pod x on=a1 cpu=2 priority=2; pod y on=a1 cpu=2 priority=1; budget y allowed=0"
     NEEDS("2"), "a1: x"},
    {"but goes if it must", "node a1; pod x on=a1 cpu=4; budget x allowed=0" NEEDS("2"),
     "a1: x, 1 against a budget"},
    {"a budget with an empty selector is ignored",
     "node a1; pod x on=a1 cpu=4; budget all allowed=0 | selector: {}" NEEDS("2"), "a1: x"},

    {"the node that breaks fewest budgets",
     "nodes a1 a2; pod x on=a1 cpu=4; pod y on=a2 cpu=4 priority=50; budget x allowed=0" NEEDS("2"),
     "a2: y"},
    {"then that with the lowest top priority",
     "nodes a1 a2; pod x on=a1 cpu=4 priority=2; pods y z on=a2 cpu=2 priority=1" NEEDS("4"),
     "a2: y z"},
    {"then the lowest sum, in which each victim weighs 2^31",
     "nodes a1 a2; pod x on=a1 cpu=2 priority=2; pod y on=a1 cpu=2 priority=-9;"
     "pod z on=a2 cpu=4 priority=2" NEEDS("4"), "a2: z"},
    {"then the latest start",
     "nodes a1 a2; pod x on=a1 cpu=4; pod y on=a2 cpu=4 " LATER NEEDS("4"), "a2: y"},
};
// clang-format on

START_TEST(preempts)
{
    struct view *view = view_new(rows[_i].cluster, NULL);
    const struct pod_info *pod = view_pod(view, "new");
    const char *before = view_verdicts(view, pod);
    ck_assert_int_eq(sched_pick(view->sched, pod), NO_NODE);

    struct preemption preemption = sched_preempt(view->sched, pod);
    struct buffer text = {0};
    if (preemption.node == NO_NODE)
        buffer_add_text(&text, "none");
    else
        buffer_printf(&text, "%s:", sched_node(view->sched, preemption.node)->meta.name);
    EACH_POINTER (victim, preemption.victims)
        buffer_printf(&text, " %s", victim->pod->meta.name);
    if (preemption.budgets_broken)
        buffer_printf(&text, ", %zu against a budget", preemption.budgets_broken);
    const char *got = buffer_finish(&text, &view->arena);
    ck_assert_row(rows[_i], got);
    ck_assert_str_eq(view_verdicts(view, pod), before);
    view_free(view);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, preempts, rows);
}
