/* Checks of PodDisruptionBudgets, and of the lack of one. */
#include <inttypes.h>
#include <stdlib.h>

#include "fix.h"
#include "proposal.h"
#include "respread/budgets.h"
#include "respread/settings.h"

/* The highest priorities that may preempt. Kubernetes' own are left out: every cluster has them. */
struct preemptors {
    const struct pod_info *pod;         /* or NULL */
    const struct priority_class *class; /* whether or not a pod has it; or NULL */
};

static const struct budget_tally *tally_of(const struct subject *subject,
                                           const struct budget *budget)
{
    return budget_index_find(subject->survey->audit->budgets, budget);
}

/* NULL if it would allow an eviction once every replica is Ready. */
static const char *why_it_blocks(const struct subject *subject, const struct budget_tally *tally)
{
    const struct budget *budget = tally->budget;
    bool by_maximum = !text_empty(budget->max_unavailable);
    if (!by_maximum && text_empty(budget->min_available))
        return "sets neither minAvailable nor maxUnavailable";
    if (!tally->unscalable && (!tally->most || tally->needs < tally->most))
        return NULL;
    const char *setting = SAY(subject, "%s %s", by_maximum ? "maxUnavailable" : "minAvailable",
                              by_maximum ? budget->max_unavailable : budget->min_available);
    if (tally->unscalable)
        return SAY(subject, "has %s, which needs a replica count that %s lacks", setting,
                   tally->unscalable->title);
    if (tally->partial)
        return SAY(subject, "has %s but selects only %" PRId64 " of %" PRId64 " replicas", setting,
                   tally->most, tally->expected);
    return SAY(subject, "has %s with %" PRId64 " replica%s", setting, tally->most,
               text_plural((size_t)tally->most));
}

static const char *in_manifest(const struct subject *subject, const struct meta *budget,
                               const char *change)
{
    struct buffer fix = {0};
    buffer_add_text(&fix, "# In the manifest of PodDisruptionBudget/");
    buffer_add_printable(&fix, budget->name);
    buffer_printf(&fix, ":\n%s", change);
    return buffer_finish(&fix, subject->survey->arena);
}

/* maxUnavailable is taken from the scale of each pod's controller. An operator's may have none. */
static bool all_can_be_scaled(const struct subject *subject, const struct budget *budget)
{
    struct pod_infos pods = {0};
    sched_select(subject->survey->sched, budget->meta.namespace, budget->selector, &pods);
    bool can = true;
    EACH_POINTER (pod, pods)
        can &= owner_kind_of(pod_controller(pod->pod))->scale == SCALE_PRESENT;
    free(pods.items);
    return can;
}

static const char *loosen_budget(const struct subject *subject, const struct budget_tally *tally)
{
    const struct meta *meta = &tally->budget->meta;
    /* maxUnavailable is taken from all the replicas, and so needs them all to be selected. */
    bool by_minimum =
        tally->unscalable || tally->partial || !all_can_be_scaled(subject, tally->budget);
    int64_t pods = tally->partial ? MIN(tally->pods, tally->most) : tally->pods;
    const char *spec = by_minimum
                           ? SAY(subject, "spec: {minAvailable: %" PRId64 ", maxUnavailable: null}",
                                 MAX(0, pods - 1))
                           : "spec: {minAvailable: null, maxUnavailable: 1}";
    if (proposal_has(subject->survey->audit, meta))
        return in_manifest(subject, meta, spec);
    struct buffer fix = {0};
    fix_add_kubectl(&fix, meta->namespace, "patch", "pdb", meta->name);
    fix_add_word(&fix, "--type=merge");
    fix_add_word(&fix, "-p");
    fix_add_word(&fix, spec);
    return buffer_finish(&fix, subject->survey->arena);
}

/* An operator that guards a primary so hands it over when its node is cordoned. */
static void report_operators_budget(const struct subject *subject, const struct budget *budget,
                                    const char *why, struct finding *finding)
{
    const struct owner_reference *owner = meta_operator(&budget->meta);
    finding->severity = FINDING_INFO;
    finding->cause = SAY(subject,
                         "Budget %s %s, so it allows no eviction. %s/%s owns it, and may mean to. "
                         "A node drain waits until that operator makes way.",
                         budget->meta.name, why, owner->kind, owner->name);
    finding->advice = SAY(subject, "Leave the budget alone. Any change belongs in %s/%s.",
                          owner->kind, owner->name);
    finding->fix = fix_show_operator(subject, &budget->meta);
}

/* With one pod more than its replicas, such a budget has one to spare. */
static bool may_surge_past(const struct subject *subject, const struct budget_tally *tally)
{
    const struct owner *deployment = subject->workload->deployment;
    return deployment && subject->workload->traits->surges && !owner_runs_alone(deployment) &&
           !tally->unscalable && tally->needs <= tally->most;
}

/* One that is the user's to mend is reported before one that is an operator's. */
bool check_budget_blocks(const struct subject *subject, struct finding *finding)
{
    EACH_POINTER (info, subject->workload->pods) {
        if (!sched_is_active(info))
            continue;
        const struct budgets *budgets = sched_budgets(subject->survey->sched, info);
        EACH (budget, *budgets) {
            const struct budget_tally *tally = tally_of(subject, *budget);
            const char *why = why_it_blocks(subject, tally);
            if (!why)
                continue;
            if (meta_operator(&(*budget)->meta)) {
                report_operators_budget(subject, *budget, why, finding);
                continue;
            }
            finding->severity = FINDING_WARNING;
            finding->cause = SAY(subject,
                                 "Budget %s %s, so it can never allow an eviction. Node drains "
                                 "hang, and %s.",
                                 (*budget)->meta.name, why,
                                 may_surge_past(subject, tally)
                                     ? "only a surge can move it, such as respread drain makes"
                                     : "nothing can rebalance it");
            finding->advice = tally->pods == 1 && may_surge_past(subject, tally)
                                  ? "Keep the budget and turn on assistDrains, or let the pod go "
                                    "and accept its downtime."
                                  : "Let one pod go at a time.";
            finding->fix = loosen_budget(subject, tally);
            return true;
        }
    }
    return finding->cause != NULL;
}

/* Whether `a` is the one of two budgets to keep: an operator's, or else that of more pods. */
static bool outlasts(const struct subject *subject, const struct budget *a, const struct budget *b)
{
    bool owned = meta_operator(&a->meta) != NULL;
    if (owned != (meta_operator(&b->meta) != NULL))
        return owned;
    return tally_of(subject, a)->pods > tally_of(subject, b)->pods;
}

bool check_several_budgets(const struct subject *subject, struct finding *finding)
{
    EACH_POINTER (info, subject->workload->pods) {
        if (!sched_is_active(info))
            continue;
        const struct budgets *budgets = sched_budgets(subject->survey->sched, info);
        if (budgets->count < 2)
            continue;
        const struct budget *kept = budgets->items[0], *spare = budgets->items[1];
        if (outlasts(subject, spare, kept)) {
            kept = budgets->items[1];
            spare = budgets->items[0];
        }
        finding->cause = SAY(subject,
                             "Budgets %s and %s both select pod %s. The API server refuses to "
                             "evict such a pod, so node drains hang.",
                             kept->meta.name, spare->meta.name, info->pod->meta.name);
        const struct owner_reference *owner = meta_operator(&spare->meta);
        if (owner) {
            finding->advice = SAY(subject, "Operators own both. Have %s/%s leave out budget %s.",
                                  owner->kind, owner->name, spare->meta.name);
            finding->fix = fix_show_operator(subject, &spare->meta);
            return true;
        }
        finding->advice = SAY(subject, "Keep one, such as %s, or narrow the selector of the other.",
                              kept->meta.name);
        if (proposal_has(subject->survey->audit, &spare->meta)) {
            finding->fix = in_manifest(subject, &spare->meta, "# remove it");
            return true;
        }
        struct buffer fix = {0};
        fix_add_kubectl(&fix, spare->meta.namespace, "delete", "pdb", spare->meta.name);
        finding->fix = buffer_finish(&fix, subject->survey->arena);
        return true;
    }
    return false;
}

static bool may_preempt(int64_t priority, const char *policy)
{
    return priority < SYSTEM_CRITICAL_PRIORITY && !text_eq(policy, "Never");
}

static const struct preemptors *find_preemptors(struct survey *survey)
{
    if (survey->preemptors)
        return survey->preemptors;
    struct preemptors *found = ARENA_NEW(&survey->scratch, struct preemptors);
    const struct pod_infos *pods = sched_pods(survey->sched);
    EACH_POINTER (info, *pods) {
        const struct pod_spec *spec = info->pod->spec;
        if (sched_is_active(info) && may_preempt(pod_priority(spec), spec->preemption_policy) &&
            (!found->pod || pod_priority(spec) > pod_priority(found->pod->pod->spec)))
            found->pod = info;
    }
    struct objects classes = store_list(sched_store(survey->sched), KIND_PRIORITY_CLASS);
    EACH (object, classes) {
        const struct priority_class *class = *object;
        if (may_preempt(class->value, class->preemption_policy) &&
            (!found->class || class->value > found->class->value))
            found->class = class;
    }
    return survey->preemptors = found;
}

/* A label of the stranger's that no pod of the workload has, or NULL. */
static const struct label *distinguishing_label(const struct subject *subject,
                                                const struct pod_info *stranger)
{
    struct labels labels = fix_lasting_labels(subject, stranger);
    EACH (label, labels) {
        struct labels one = {label, 1};
        bool shared = labels_contain(subject->next->pod->meta.labels, one);
        EACH_POINTER (info, subject->workload->pods)
            shared |= sched_is_active(info) && labels_contain(info->pod->meta.labels, one);
        if (!shared)
            return label;
    }
    return NULL;
}

/* Writes a selector of the workload's pods and no others, which have budgets of their own or may
 * get them. False if their labels do not allow one. */
static bool select_alone(const struct subject *subject, struct buffer *selector)
{
    struct labels own = fix_own_labels(subject, NULL);
    if (!own.count)
        return false;
    EACH (label, own)
        buffer_printf(selector, "%s%s=%s", selector->length ? "," : "", label->key, label->value);
    struct pod_infos caught = {0};
    struct VEC(const struct label *) excluded = {0};
    /* The view keeps the selector, so its labels must outlive the survey. */
    struct sched *sched = subject->survey->sched;
    own = labels_merge(store_pool(sched_store(sched)), (struct labels){0}, own);
    sched_select(sched, subject->workload->namespace, &(struct selector){.match_labels = own},
                 &caught);
    bool alone = true;
    for (size_t i = 0; alone && i < caught.count; i++) {
        const struct pod_info *info = caught.items[i];
        bool settled = info->workload == subject->workload;
        EACH_POINTER (label, excluded)
            settled |= labels_contain(info->pod->meta.labels, (struct labels){label, 1});
        if (settled)
            continue;
        const struct label *label = distinguishing_label(subject, info);
        alone = label != NULL;
        if (label) {
            VEC_PUSH(&subject->survey->scratch, &excluded, label);
            buffer_printf(selector, ",%s notin (%s)", label->key, label->value);
        }
    }
    free(caught.items);
    return alone;
}

/* The workload's name, numbered if a budget has it or another fix gives it to one. */
static const char *free_budget_name(const struct subject *subject)
{
    struct survey *survey = subject->survey;
    struct store *store = sched_store(survey->sched);
    const char *namespace = pool_text(store_pool(store), subject->workload->namespace);
    const char *name = pool_text(store_pool(store), subject->workload->name);
    for (int number = 2; store_find(store, KIND_BUDGET, namespace, name) ||
                         ++*map_counter(&survey->budget_names, MAP_KEY(namespace, name)) > 1;
         number++)
        name = pool_text(store_pool(store), SAY(subject, "%s-%d", subject->workload->name, number));
    return name;
}

static const char *create_budget(const struct subject *subject)
{
    struct buffer selector = {0}, fix = {0};
    if (!select_alone(subject, &selector)) {
        struct patch patch = patch_begin(subject);
        const char *label = fix_invented_label(subject);
        patch_label(&patch, label);
        buffer_printf(&fix, "%s\n", patch_finish(&patch));
        buffer_clear(&selector);
        buffer_printf(&selector, LABEL_OF_LAST_RESORT "=%s", label);
    }
    fix_add_kubectl(&fix, subject->workload->namespace, "create", "pdb", free_budget_name(subject));
    /* maxUnavailable needs a controller that can be scaled, which an operator's may not be. */
    fix_add_word(&fix, sched_owner(subject->newest) ? "--max-unavailable=1"
                                                    : SAY(subject, "--min-available=%" PRId64,
                                                          subject->workload->desired - 1));
    fix_add_word(&fix, SAY(subject, "--selector=%s", buffer_text(&selector)));
    buffer_free(&selector);
    return buffer_finish(&fix, subject->survey->arena);
}

/* A budget of some of its pods counts too: one of them all would be the second on those. */
static bool has_budget(const struct subject *subject)
{
    EACH_POINTER (info, subject->workload->pods)
        if (sched_is_active(info) && sched_budgets(subject->survey->sched, info)->count)
            return true;
    return sched_budgets(subject->survey->sched, subject->next)->count > 0;
}

bool check_preemptible(const struct subject *subject, struct finding *finding)
{
    if (subject->workload->desired < 2 || has_budget(subject))
        return false;
    const struct preemptors *preemptors = find_preemptors(subject->survey);
    int64_t priority = pod_priority(subject->newest->pod->spec);
    const char *who;
    if (preemptors->pod && pod_priority(preemptors->pod->pod->spec) > priority) {
        who = SAY(subject, "%s in %s (priority %" PRId64 ")", preemptors->pod->workload->title,
                  preemptors->pod->workload->namespace, pod_priority(preemptors->pod->pod->spec));
    } else if (preemptors->class && preemptors->class->value > priority) {
        who = SAY(subject, "pods of PriorityClass %s, should there be any,",
                  preemptors->class->meta.name);
        finding->severity = FINDING_INFO;
    } else {
        return false;
    }
    finding->cause = SAY(subject,
                         "It has priority %" PRId64 " and no budget, so %s could preempt all "
                         "%" PRId64 " replicas at once.",
                         priority, who, subject->workload->desired);
    finding->advice = "Give it a budget, which the scheduler honours where it has a choice.";
    finding->fix = create_budget(subject);
    return true;
}
