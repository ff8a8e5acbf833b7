#include "quota.h"

#include "respread/quota.h"

/* What replacements that are yet to be created will add. */
static int64_t promised(const struct ledger *ledger, const struct quota *quota, const char *entry)
{
    int64_t total = 0;
    EACH_POINTER (attempt, ledger->in_flight)
        if (attempt->predicted && attempt->phase == ATTEMPT_STARTED &&
            attempt->namespace == quota->meta.namespace)
            total = quantity_add(total, quota_charge(quota, &attempt->expected, entry));
    return total;
}

static struct hold check_entry(const struct view *view, const struct ledger *ledger,
                               struct intent intent, const struct quota *quota,
                               const struct amount *hard)
{
    const struct pod *replacement = sched_replacement(view->sched, intent.pod)->pod;
    if (!quota_is_stated(replacement->spec, hard->name))
        return HOLD_WITH(QUOTA_UNSTATED, .texts = {quota->meta.name, hard->name});
    int64_t wanted = quota_charge(quota, replacement, hard->name);
    if (!wanted)
        return NO_HOLD;
    int64_t used = quantity_add(amounts_get(quota->used, hard->name),
                                ledger_unshown(ledger, quota, hard->name));
    int64_t needed = quantity_add(used, wanted);
    if (view_replacement_moments(view, intent.pod) == REPLACED_AFTER)
        needed = quantity_add(needed, -quota_charge(quota, intent.pod->pod, hard->name));
    if (quantity_add(needed, promised(ledger, quota, hard->name)) <= hard->milli)
        return NO_HOLD;
    /* The quota controller gives back what evicted pods used only some time after they are gone. */
    return hold_passing_if(HOLD_WITH(QUOTA_FULL, .texts = {quota->meta.name, hard->name},
                                     .numbers = {used, hard->milli}),
                           ledger_has_disturbed(ledger, quota->meta.namespace));
}

struct hold check_quotas(const struct view *view, const struct ledger *ledger, struct intent intent)
{
    struct objects quotas =
        store_list_in(view->options->store, KIND_QUOTA, intent.pod->pod->meta.namespace);
    EACH (object, quotas) {
        const struct quota *quota = *object;
        if (!quota_applies_to(quota, sched_replacement(view->sched, intent.pod)->pod->spec))
            continue;
        /* Admission goes by the status, which follows the spec; either may be the tighter. */
        const struct amounts limits[] = {quota->hard, quota->enforced};
        for (size_t i = 0; i < COUNT_OF(limits); i++) {
            EACH (hard, limits[i]) {
                struct hold hold = check_entry(view, ledger, intent, quota, hard);
                if (hold.cause)
                    return hold;
            }
        }
    }
    return NO_HOLD;
}
