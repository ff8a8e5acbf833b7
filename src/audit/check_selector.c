/* Checks of which pods a constraint counts. */
#include <stdlib.h>

#include "fix.h"

static const char *describe_selector(const struct subject *subject)
{
    struct buffer out = {0};
    selector_describe(subject->spread->constraint.selector, &out);
    return buffer_finish(&out, &subject->survey->scratch);
}

/* The subject's constraint as written: the core shares one spread among those that come to the
 * same. */
static const struct spread_constraint *as_written(const struct subject *subject)
{
    return &subject->next->pod->spec->spread.items[subject->place];
}

/* The API server refuses a pod that has a key in both matchLabelKeys and the selector. */
static void drop_selected_keys(struct patch *patch, struct labels selected)
{
    const struct subject *subject = patch->subject;
    struct buffer kept = {0};
    bool any_dropped = false;
    EACH (key, as_written(subject)->match_label_keys) {
        if (labels_get(selected, *key))
            any_dropped = true;
        else
            buffer_printf(&kept, "%s%s", kept.length ? ", " : "", fix_scalar(subject, *key));
    }
    if (any_dropped)
        patch_constraint(patch, "matchLabelKeys", SAY(subject, "[%s]", buffer_text(&kept)));
    buffer_free(&kept);
}

static void select_own_pods(const struct subject *subject, const struct pod_info *stranger,
                            struct finding *finding)
{
    const char *label;
    struct patch patch = patch_begin(subject);
    patch_constraint(&patch, "labelSelector", fix_own_selector(subject, stranger, &label));
    drop_selected_keys(&patch,
                       label ? (struct labels){&(struct label){LABEL_OF_LAST_RESORT, label}, 1}
                             : fix_own_labels(subject, stranger));
    patch_label(&patch, label);
    finding->advice = "Select the workload's own pods.";
    finding->fix = patch_finish(&patch);
}

bool check_selector_empty(const struct subject *subject, struct finding *finding)
{
    const struct spread_constraint *constraint = &subject->spread->constraint;
    if (constraint->selector && !selector_is_empty(constraint->selector))
        return false;
    finding->cause =
        SAY(subject,
            "Its constraint on %s has %s labelSelector, so it counts no pod and spreads nothing.",
            constraint->topology_key, constraint->selector ? "an empty" : "no");
    select_own_pods(subject, NULL, finding);
    return true;
}

bool check_selector_mismatch(const struct subject *subject, struct finding *finding)
{
    const struct spread_constraint *constraint = &subject->spread->constraint;
    if (!constraint->selector || selector_is_empty(constraint->selector) ||
        spread_counts_subject(subject))
        return false;
    finding->cause = SAY(subject,
                         "Its constraint on %s selects %s, which its own pods do not match, so it "
                         "does not spread them.",
                         constraint->topology_key, describe_selector(subject));
    select_own_pods(subject, NULL, finding);
    return true;
}

/* A pod each of the first two workloads that a selector catches: one of them is a stranger to any
 * workload. Many workloads may share a selector, so it is answered once. */
static const struct pod_info *const *first_two_caught(struct survey *survey,
                                                      const struct spread *spread)
{
    const struct selector *selector = spread->constraint.selector;
    void **slot = map_slot(&survey->selections, MAP_KEY(spread->namespace, selector));
    if (*slot)
        return *slot;
    const struct pod_info **two = *slot = ARENA_ARRAY(&survey->scratch, const struct pod_info *, 2);
    struct pod_infos caught = {0};
    sched_select(survey->sched, spread->namespace, selector, &caught);
    EACH_POINTER (info, caught) {
        if (!two[0])
            two[0] = info;
        else if (!two[1] && info->workload != two[0]->workload)
            two[1] = info;
    }
    free(caught.items);
    return two;
}

bool check_selector_too_wide(const struct subject *subject, struct finding *finding)
{
    /* Ownerless pods can be spread only by selecting one another. */
    if (!spread_counts_subject(subject) || subject->workload->ownerless)
        return false;
    const struct pod_info *const *two = first_two_caught(subject->survey, subject->spread);
    const struct pod_info *stranger = two[two[0] && two[0]->workload == subject->workload];
    if (!stranger)
        return false;
    finding->cause = SAY(subject,
                         "Its constraint on %s selects %s, which also catches %s. Their sum can be "
                         "even while each sits in one domain.",
                         subject->spread->constraint.topology_key, describe_selector(subject),
                         stranger->workload->title);
    select_own_pods(subject, stranger, finding);
    return true;
}

static bool tells_revisions_apart(const struct spread_constraint *constraint)
{
    EACH (requirement, constraint->selector->match_expressions)
        if (text_eq(requirement->key, LABEL_TEMPLATE_HASH))
            return true;
    return texts_have(constraint->match_label_keys, LABEL_TEMPLATE_HASH) ||
           labels_get(constraint->selector->match_labels, LABEL_TEMPLATE_HASH);
}

bool check_match_label_keys(const struct subject *subject, struct finding *finding)
{
    if (!spread_is_hard(subject->spread) || !text_eq(subject->workload->kind, "Deployment") ||
        subject->workload->desired < 2 || !spread_counts_subject(subject))
        return false;
    const struct spread_constraint *constraint = as_written(subject);
    if (tells_revisions_apart(constraint))
        return false;
    struct buffer keys = {0};
    EACH (key, constraint->match_label_keys)
        buffer_printf(&keys, "%s, ", fix_scalar(subject, *key));
    finding->cause = SAY(subject,
                         "Its hard constraint on %s counts old and new pods together during a "
                         "rollout, so the new ones can be left uneven when the old ones go.",
                         constraint->topology_key);
    finding->advice = "Count each revision by itself.";
    finding->fix = fix_constraint(subject, "matchLabelKeys",
                                  SAY(subject, "[%s%s]", buffer_text(&keys), LABEL_TEMPLATE_HASH));
    buffer_free(&keys);
    return true;
}
