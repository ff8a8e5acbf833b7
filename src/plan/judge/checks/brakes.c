#include "brakes.h"

#include "respread/runner.h"
#include "respread/youngest.h"

/* A drain asks a budget again this often, as kubectl's does. */
#define RETRY_MS (5 * SECOND_MS)

struct hold check_refusals(const struct view *view, const struct ledger *ledger,
                           struct intent intent)
{
    struct hold hold = ledger_refusal(ledger, intent.pod);
    if (intent.goal->aim != AIM_DRAIN)
        return hold;
    if (hold.cause == CAUSE_REFUSED_BY_BUDGET)
        return view->now_ms - hold.facts.numbers[0] < RETRY_MS
                   ? HOLD_WITH(AWAITS_RETRY, .texts = {hold.facts.texts[0]})
                   : NO_HOLD;
    return hold.cause == CAUSE_EVACUATING ? HOLD(AWAITS_EVACUATION) : hold;
}

static bool is_paused(const struct store *store, const char *namespace)
{
    return namespace && namespace_is_paused(store_find(store, KIND_NAMESPACE, "", namespace));
}

struct hold brakes_stop(const struct view *view, const char *namespace, bool for_drain)
{
    const struct plan_options *options = view->options;
    const char *namespaces[] = {options->own_namespace, namespace};
    for (size_t i = 0; i < COUNT_OF(namespaces); i++)
        if (is_paused(options->store, namespaces[i]))
            return HOLD_WITH(PAUSED, .texts = {namespaces[i]});
    if (options->installations)
        EACH (other, *options->installations)
            if (is_paused(options->store, *other))
                return HOLD_WITH(PAUSED, .texts = {*other});
    return !for_drain && policy_for(view->options->policies, namespace)->outside_window
               ? HOLD(OUTSIDE_WINDOW)
               : NO_HOLD;
}

struct hold check_pause(const struct view *view, const struct ledger *ledger, struct intent intent)
{
    (void)ledger;
    return brakes_stop(view, intent.pod->pod->meta.namespace, intent.goal->for_drain);
}

struct hold check_outage(const struct view *view, const struct ledger *ledger, struct intent intent)
{
    (void)ledger, (void)intent;
    struct share most = view_cluster_policy(view)->max_not_ready_nodes;
    if (view->not_ready_count <= share_of(most, view->nodes->count))
        return NO_HOLD;
    return HOLD_WITH(OUTAGE, .texts = {most.percent ? "%" : ""},
                     .numbers = {view->not_ready_count, view->nodes->count, most.value});
}

struct hold brakes_stuck(const struct ledger *ledger)
{
    if (ledger->stuck.count < STUCK_LIMIT)
        return NO_HOLD;
    size_t given_up = 0;
    EACH (stuck, ledger->stuck)
        given_up += !stuck->in_flight;
    const struct stuck *first = ledger->stuck.items;
    return hold_passing_if(
        HOLD_WITH(REPLACEMENTS_STUCK, .numbers = {(int64_t)ledger->stuck.count},
                  .texts = {first->name ? first->namespace : "one in namespace ",
                            first->name ? "/" : "", first->name ? first->name : first->namespace}),
        given_up < STUCK_LIMIT);
}

struct hold check_stuck_replacements(const struct view *view, const struct ledger *ledger,
                                     struct intent intent)
{
    (void)view;
    return intent.pod->ready ? brakes_stuck(ledger) : NO_HOLD;
}

/* One that serves its node, or shares its network, starts where no other can. */
static bool has_started_a_pod_since(const struct store *store, const struct stuck *stuck)
{
    struct objects pods = store_list(store, KIND_POD);
    EACH (object, pods) {
        const struct pod *pod = *object;
        if (pod->node_name == stuck->node && pod->meta.created_ms > stuck->created_ms &&
            pod_is_ready(pod) && !pod_belongs_to_node(pod) && !pod->spec->host_network)
            return true;
    }
    return false;
}

/* One replacement that is merely slow says nothing about its node. */
static bool blames_its_node(const struct ledger *ledger, const struct stuck *stuck)
{
    EACH (other, ledger->stuck)
        if (other->node == stuck->node && (other->failed || other != stuck))
            return !text_empty(stuck->node);
    return false;
}

struct texts brakes_stuck_nodes(const struct view *view, const struct ledger *ledger,
                                struct arena *arena)
{
    struct VEC(const char *) nodes = {0};
    EACH (stuck, ledger->stuck)
        if (blames_its_node(ledger, stuck) &&
            !texts_have((struct texts){nodes.items, nodes.count}, stuck->node) &&
            !has_started_a_pod_since(view->options->store, stuck))
            VEC_PUSH(arena, &nodes, stuck->node);
    return (struct texts){nodes.items, nodes.count};
}

struct hold check_history(const struct view *view, const struct ledger *ledger,
                          struct intent intent)
{
    (void)ledger;
    const struct workload *workload = intent.pod->workload;
    int64_t until_ms;
    enum hold_reason reason =
        history_holds(view->options->history, workload->namespace, workload->title,
                      workload->desired, view->now_ms, &until_ms);
    if (reason == HOLD_KEEPS_DRIFTING)
        return intent.goal->for_drain ? NO_HOLD : HOLD_WITH(KEEPS_DRIFTING, .numbers = {until_ms});
    return reason ? HOLD_WITH(BACKED_OFF, .numbers = {until_ms}) : NO_HOLD;
}

struct hold check_misses(const struct view *view, const struct ledger *ledger, struct intent intent)
{
    (void)view;
    return ledger_has_missed(ledger, intent.pod->workload) ? HOLD(MISSED_IN_CYCLE) : NO_HOLD;
}

static bool lacks_pods(const struct view *view, const char *namespace, const char *title)
{
    EACH_POINTER (workload, *sched_workloads(view->sched)) {
        if (workload->namespace != namespace || !text_eq(workload->title, title))
            continue;
        int64_t active = 0;
        EACH_POINTER (pod, workload->pods)
            active += sched_is_active(pod);
        return active < workload->desired ||
               !workload->owners.count; /* an operator may want more */
    }
    return true;
}

/* Where the run that made the move ended before it could tell, the workload does. */
static bool still_creates_none(const struct view *view, const char *namespace,
                               const struct history_namespace *known)
{
    enum {
        UNKNOWN,
        CREATES,
        CREATES_NONE
    };
    int64_t *answer = map_counter(&view->cache->creations, MAP_KEY(namespace));
    if (*answer == UNKNOWN) {
        bool none = youngest_pod_ms(view->options->store, namespace) <= known->youngest_ms &&
                    (!*known->awaited || lacks_pods(view, namespace, known->awaited));
        *answer = none ? CREATES_NONE : CREATES;
    }
    return *answer == CREATES_NONE;
}

struct hold check_creation(const struct view *view, const struct ledger *ledger,
                           struct intent intent)
{
    const char *namespace = intent.pod->workload->namespace;
    if (ledger_creation(ledger, namespace) == CREATION_FAILS)
        return HOLD(CREATION_FAILED_IN_CYCLE);
    const struct history_namespace *known =
        history_find_namespace(view->options->history, namespace);
    /* What this cycle has begun there, it follows itself. */
    if (!known || known->since_ms + DAY_MS <= view->now_ms ||
        (*known->awaited && ledger_has_disturbed(ledger, namespace)) ||
        !still_creates_none(view, namespace, known))
        return NO_HOLD;
    return HOLD_WITH(CREATION_FAILED, .numbers = {known->since_ms + DAY_MS});
}

/* What can wait keeps out of an upgrade's way, and does not move one pod again and again. */
struct hold check_quiet_time(const struct view *view, const struct ledger *ledger,
                             struct intent intent)
{
    const struct history *history = view->options->history;
    const struct workload *workload = intent.pod->workload;
    if (intent.goal->necessity != NECESSITY_SOFT)
        return NO_HOLD;
    int64_t until_ms = history_quiet_until(history, view_policy(view, intent.pod)->quiet_ms);
    if (until_ms > view->now_ms)
        return HOLD_WITH(QUIET_TIME, .numbers = {until_ms});
    until_ms = history_noted_until(history, workload->title, &intent.pod->pod->meta, NOTE_CREATED,
                                   !ledger_evictions_of(ledger, workload));
    return until_ms > view->now_ms ? HOLD_WITH(RESTING, .numbers = {until_ms}) : NO_HOLD;
}

/* A cycle may end before its replacement's time is up, and so never see it miss. */
struct hold check_overdue_replacement(const struct view *view, const struct ledger *ledger,
                                      struct intent intent)
{
    const struct workload *workload = intent.pod->workload;
    int64_t earliest_ms = view->now_ms - DAY_MS,
            latest_ms = view->now_ms - view_cluster_policy(view)->replacement_timeout_ms;
    if (workload->ready >= workload->desired || ledger_evictions_of(ledger, workload) ||
        !history_moved_since(view->options->history, workload->namespace, workload->title,
                             earliest_ms))
        return NO_HOLD;
    EACH_POINTER (info, workload->pods) {
        const struct pod *pod = info->pod;
        if (!info->simulated && !pod_is_ready(pod) && !pod_is_finished(pod) &&
            !pod->meta.deleted_ms && pod->meta.created_ms >= earliest_ms &&
            pod->meta.created_ms <= latest_ms)
            return HOLD_WITH(OVERDUE_REPLACEMENT, .texts = {pod->meta.name});
    }
    return NO_HOLD;
}
