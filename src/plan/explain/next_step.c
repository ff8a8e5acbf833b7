#include "next_step.h"

#include <ctype.h>
#include <stdlib.h>

#include "../judge/checks/allowed.h"
#include "order_advice.h"

static bool scratch_storage_would_help(const struct view *view, struct intent intent)
{
    struct policy policy = *view_policy(view, intent.pod);
    struct holds left = {0};
    policy.scratch_storage = true;
    protections_find(view, &policy, intent.goal, intent.pod, &left);
    bool helps = true;
    EACH (hold, left)
        helps &= hold->cause != CAUSE_LOCAL_STORAGE;
    free(left.items);
    return helps;
}

/* Never ignoreLocalVolumes, which would cover every pod in the cluster with a volume so named. */
static enum remedy remedy_for_storage(const struct view *view, struct intent intent)
{
    const struct policy *policy = view_policy(view, intent.pod);
    if (scratch_storage_would_help(view, intent))
        return REMEDY_SCRATCH_STORAGE;
    EACH (volume, intent.pod->pod->spec->volumes)
        if (volume->host_path && !texts_have(policy->ignore_local_volumes, volume->name))
            return REMEDY_BY_CAUSE;
    return policy->scratch_storage ? REMEDY_SAFE_VOLUMES : REMEDY_SCRATCH_AND_SAFE_VOLUMES;
}

static bool is_system_pod(const struct pod *pod)
{
    return pod_priority(pod->spec) >= SYSTEM_CRITICAL_PRIORITY ||
           text_eq(pod->meta.namespace, "kube-system");
}

/* Whoever maintains the namespaced object that the hold names first, or NULL. */
static const struct owner_reference *operator_of_named(const struct view *view, enum kind kind,
                                                       struct intent intent, struct hold hold)
{
    const struct meta *object = store_find(view->options->store, kind,
                                           intent.pod->pod->meta.namespace, hold.facts.texts[0]);
    return object ? meta_operator(object) : NULL;
}

static enum remedy remedy_for_landing(struct hold hold)
{
    static const enum remedy by_unfitness[UNFIT_COUNT] = {
        [UNFIT_NOT_READY] = REMEDY_MEND_NODE, [UNFIT_LEAVING] = REMEDY_CAPACITY,
        [UNFIT_CORDONED] = REMEDY_UNCORDON,   [UNFIT_NO_DATA] = REMEDY_MOVE_DATA,
        [UNFIT_OS] = REMEDY_NAME_OS,          [UNFIT_VIRTUAL] = REMEDY_CAPACITY,
        [UNFIT_PRESSURE] = REMEDY_MEND_NODE,  [UNFIT_NO_DRIVER] = REMEDY_DRIVER,
        [UNFIT_NO_IMAGE] = REMEDY_IMAGE,      [UNFIT_STUCK] = REMEDY_MEND_NODE,
        [UNFIT_SPOT] = REMEDY_NAME_SPOT,      [UNFIT_ARCHITECTURE] = REMEDY_NAME_ARCHITECTURE,
        [UNFIT_AVOIDED] = REMEDY_AVOIDED,     [UNFIT_TAINTED] = REMEDY_MEND_NODE,
    };
    static const enum remedy by_filter[FILTER_COUNT] = {
        [FILTER_UNSCHEDULABLE] = REMEDY_UNCORDON, [FILTER_TAINTS] = REMEDY_UNTAINT,
        [FILTER_RESOURCES] = REMEDY_CAPACITY,     [FILTER_VOLUME_BINDING] = REMEDY_MOVE_DATA,
        [FILTER_VOLUME_ZONE] = REMEDY_MOVE_DATA,
    };
    return hold.unfitness ? by_unfitness[hold.unfitness] : by_filter[hold.closed_by];
}

static enum remedy remedy_for(const struct view *view, struct intent intent, struct hold hold)
{
    if (hold.cause == CAUSE_LOCAL_STORAGE)
        return remedy_for_storage(view, intent);
    if (hold.cause == CAUSE_CRITICAL && is_system_pod(intent.pod->pod))
        return REMEDY_SYSTEM_POD;
    if (hold.cause == CAUSE_BUDGET_SPENT && operator_of_named(view, KIND_BUDGET, intent, hold))
        return REMEDY_OPERATORS_BUDGET;
    if (hold.advice == ADVICE_SURGE)
        return REMEDY_SURGE;
    if (hold_settings(hold, view_policy(view, intent.pod)) & 1U << SETTING_STEERING)
        return REMEDY_STEERING;
    if (hold.advice == ADVICE_STEERING_LIMIT)
        return REMEDY_STEERING_LIMIT;
    return hold.advice == ADVICE_DECLARE_CONSTRAINT ? REMEDY_CONSTRAINT : remedy_for_landing(hold);
}

#define REASON_ROW(reason, words) [HOLD_##reason] = (words),

static const char *words_for(const struct view *view, struct intent intent, struct hold hold,
                             enum remedy remedy)
{
    static const char *const by_reason[HOLD_REASON_COUNT] = {REASON_REMEDIES(REASON_ROW)};
    const char *words = intent.goal->necessity == NECESSITY_ORDER
                            ? order_next_step(view, intent, hold, remedy)
                            : NULL;
    words = words ? words : hold_remedy_words(hold, remedy, view_pool(view));
    words = words ? words : by_reason[hold_reason(hold)];
    return words ? words : "wait for the next cycle";
}

/* Whoever would undo the edit that the words ask for, or NULL. */
static const struct owner_reference *operator_of_edited(const struct view *view,
                                                        struct intent intent, struct hold hold,
                                                        const char *words)
{
    if (hold.cause == CAUSE_QUOTA_FULL)
        return operator_of_named(view, KIND_QUOTA, intent, hold);
    if (!strstr(words, ITS_TEMPLATE) && !strstr(words, A_REPLICA) && !strstr(words, ITS_DEPLOYMENT))
        return NULL;
    return operator_of(intent.pod);
}

static bool lacks_room(struct hold hold)
{
    return hold_reason(hold) == HOLD_NO_ROOM || hold_reason(hold) == HOLD_WOULD_PREEMPT;
}

/* Of its own pod more is known than of one that is in another's way. */
static unsigned settings_for(const struct policy *policy, struct hold hold, enum remedy remedy)
{
    unsigned settings = hold_settings(hold, policy);
    if (hold.cause == CAUSE_LOCAL_STORAGE && remedy != REMEDY_SCRATCH_STORAGE)
        settings &= ~(1U << SETTING_SCRATCH_STORAGE);
    if (lacks_room(hold))
        settings |= (unsigned)!policy->room_for_cures << SETTING_ROOM |
                    (unsigned)!policy->evict_for_autoscaler << SETTING_AUTOSCALER;
    return settings;
}

static void add_clause(struct buffer *clauses, const char *words,
                       const struct owner_reference *maintainer)
{
    if (strstr(buffer_text(clauses), words))
        return;
    buffer_printf(clauses, "%s%s", clauses->length ? "; and " : "", words);
    if (maintainer)
        buffer_printf(clauses, " (through %s %s, which would undo a direct edit)", maintainer->kind,
                      maintainer->name);
}

/* Where the data would have to move, the rest is beside the point. Nobody is told how to lift the
 * other protections of a system pod. */
void next_step_find(const struct view *view, struct intent intent, struct holds holds,
                    struct blocks *blocks)
{
    struct buffer clauses = {0}, sentence = {0};
    const char *nothing = NULL;
    EACH (hold, holds) {
        enum remedy remedy = remedy_for(view, intent, *hold);
        const char *words = words_for(view, intent, *hold, remedy);
        if (remedy == REMEDY_MOVE_DATA || remedy == REMEDY_SYSTEM_POD) {
            buffer_clear(&clauses);
            blocks->settings = 0;
            nothing = NULL;
        }
        blocks->settings |= settings_for(view_policy(view, intent.pod), *hold, remedy);
        if (!text_starts(words, NOTHING))
            add_clause(&clauses, words, operator_of_edited(view, intent, *hold, words));
        else if (!nothing)
            nothing = words;
        if (remedy == REMEDY_SYSTEM_POD)
            break;
    }
    if (nothing && clauses.length)
        buffer_printf(&clauses, "; but that is not enough, because %s", nothing + strlen(NOTHING));
    const char *text = nothing && !clauses.length ? nothing : buffer_text(&clauses);
    buffer_printf(&sentence, "%c%s.", toupper((unsigned char)*text), text + 1);
    blocks->next = pool_text(view_pool(view), buffer_text(&sentence));
    buffer_free(&sentence);
    buffer_free(&clauses);
}
