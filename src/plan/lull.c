#include "respread/lull.h"

#include "ledger.h"

/* For this long after a step's news, any status in its namespace may be catching up with it. */
#define STATUS_NEWS_MS (10 * SECOND_MS)

static uint64_t fold(uint64_t digest, uint64_t value)
{
    return map_hash((const uint64_t[]){digest, value}, 2 * sizeof value);
}

/* Objects are interned, so an address stands for a version. */
static uint64_t fold_budget(uint64_t digest, const struct store *store, const struct budget *then)
{
    const void *now =
        then ? store_find(store, KIND_BUDGET, then->meta.namespace, then->meta.name) : NULL;
    return fold(digest, (uintptr_t)now);
}

static uint64_t digest_steps(const struct ledger *ledger, const struct store *store, int64_t now_ms)
{
    uint64_t digest = fold(ledger->relocations.count, (uint64_t)ledger->last_event_ms);
    digest = fold(digest, ledger->stuck.count);
    EACH_POINTER (step, ledger->in_flight) {
        const bool state[] = {step->leaving, step->steering, step->failing, step->on_probation,
                              step_is_slow(step, now_ms)};
        digest = fold(fold(digest, step->phase), map_hash(state, sizeof state));
        digest = fold_budget(digest, store, step->budget);
    }
    return digest;
}

static uint64_t digest_statuses(const struct ledger *ledger, const struct store *store)
{
    static const enum kind kinds[] = {KIND_BUDGET, KIND_QUOTA};
    uint64_t digest = 0;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct objects objects = store_list(store, kinds[i]);
        EACH (object, objects)
            if (ledger_has_disturbed(ledger, ((const struct meta *)*object)->namespace))
                digest = fold(digest, (uintptr_t)*object);
    }
    return digest;
}

struct lull lull_begin(const struct planner *planner, const struct store *store, int64_t now_ms)
{
    const struct ledger *ledger = planner_ledger(planner);
    return (struct lull){now_ms, store_version(store), digest_steps(ledger, store, now_ms),
                         digest_statuses(ledger, store)};
}

/* While the store is as it was, a wave needs no new view, and costs little. */
bool lull_lasts(const struct lull *lull, const struct planner *planner, const struct store *store,
                int64_t now_ms)
{
    const struct ledger *ledger = planner_ledger(planner);
    int64_t age_ms = now_ms - lull->began_ms;
    return ledger->in_flight.count && age_ms >= 0 && age_ms <= LONGEST_LULL_MS &&
           lull->store_version != store_version(store) &&
           lull->steps == digest_steps(ledger, store, now_ms) &&
           (now_ms - ledger->last_event_ms > STATUS_NEWS_MS ||
            lull->statuses == digest_statuses(ledger, store));
}
