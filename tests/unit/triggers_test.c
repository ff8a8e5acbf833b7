#include "support/harness.h"

#include "../../src/controller/triggers.h"
#include "support/cluster.h"

#define NOW CLUSTER_NOW_MS
#define SETTLE_MS (2 * MINUTE_MS)

struct watched {
    struct store *store;
    struct triggers triggers;
};

static struct watched watch(const char *lines)
{
    struct watched watched = {.store = cluster_new(lines)};
    triggers_observe(&watched.triggers, watched.store, NOW);
    triggers_reset(&watched.triggers, NOW);
    return watched;
}

static void change(struct watched *watched, const char *lines, int64_t after_ms)
{
    cluster_add(watched->store, lines);
    triggers_observe(&watched->triggers, watched->store, NOW + after_ms);
}

static const char *due(struct watched *watched, int64_t after_ms)
{
    const char *cause = triggers_due(&watched->triggers, watched->store, SETTLE_MS, NOW + after_ms);
    return cause ? cause : "";
}

static void finish(struct watched *watched)
{
    triggers_free(&watched->triggers);
    store_free(watched->store);
}

static const struct {
    const char *before;
    const char *after;
    const char *cause;
} changes[] = {
    {"node a1", "node b1", "node b1 joined"},
    {"node a1 cordoned", "node a1", "node a1 takes pods again"},
    {"node a1 unready", "node a1", "node a1 takes pods again"},
    {"node a1", "node a1 labels=disk=ssd", "node a1 has other labels or taints"},
    {"node a1", "node a1 taints=k=v:NoSchedule", "node a1 has other labels or taints"},
    {"node a1 taints=k=v:NoSchedule", "node a1 taints=k=v:NoExecute",
     "node a1 has other labels or taints"},
    {"node a1", "node a1 images=app=100", ""},
    {"node a1", "pod web-0 on=a1", ""},
};

START_TEST(changes_that_call_for_a_cycle)
{
    struct watched watched = watch(changes[_i].before);
    change(&watched, changes[_i].after, 0);
    ck_assert_str_eq(due(&watched, TRIGGER_QUIET_MS - 1), "");
    ck_assert_str_eq(due(&watched, TRIGGER_QUIET_MS), changes[_i].cause);
    triggers_reset(&watched.triggers, NOW + TRIGGER_QUIET_MS);
    ck_assert_str_eq(due(&watched, HOUR_MS), "");
    finish(&watched);
}

START_TEST(a_drain_that_is_to_be_helped_calls_for_a_cycle_at_once)
{
    struct watched watched = watch("nodes a1 b1");
    watched.triggers.assists_drains = _i;
    change(&watched, "node a1 cordoned", 0);
    ck_assert_str_eq(due(&watched, 0), _i ? "node a1 is being drained" : "");
    triggers_reset(&watched.triggers, NOW);
    change(&watched, "node b1 labels=disk=ssd", 0);
    ck_assert_str_eq(due(&watched, 0), "");
    finish(&watched);
}

START_TEST(restless_nodes_put_a_cycle_off_only_so_long)
{
    struct watched watched = watch("node a1");
    for (int64_t ms = 0; ms < TRIGGER_LATEST_MS; ms += SECOND_MS) {
        change(&watched, ms / SECOND_MS % 2 ? "node a1" : "node a1 labels=busy=yes", ms);
        ck_assert_str_eq(due(&watched, ms), "");
    }
    ck_assert_str_eq(due(&watched, TRIGGER_LATEST_MS), "node a1 has other labels or taints");
    finish(&watched);
}

START_TEST(a_node_that_has_settled_calls_for_one_cycle)
{
    struct watched watched = watch("node a1; node c1 since=2025-01-01T00:00:00Z\n"
                                   "node c2 since=2025-01-01T00:00:01Z\n"
                                   "node d1 cordoned since=2025-01-01T00:05:00Z");
    int64_t both_ms = SETTLE_MS + SECOND_MS + TRIGGER_QUIET_MS;
    ck_assert_str_eq(due(&watched, both_ms - 1), "");
    ck_assert_str_eq(due(&watched, both_ms), "node c1 has settled");
    triggers_reset(&watched.triggers, NOW + both_ms);
    ck_assert_str_eq(due(&watched, HOUR_MS), "");
    finish(&watched);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, changes_that_call_for_a_cycle, changes);
    tcase_add_loop_test(tests, a_drain_that_is_to_be_helped_calls_for_a_cycle_at_once, 0, 2);
    tcase_add_test(tests, restless_nodes_put_a_cycle_off_only_so_long);
    tcase_add_test(tests, a_node_that_has_settled_calls_for_one_cycle);
}
