#include "respread/explain.h"

#include "respread/queue.h"
#include "respread/spelling.h"

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {
        [VERDICT_STAYS] = "stays",       [VERDICT_MOVES] = "moves",
        [VERDICT_HELD] = "held",         [VERDICT_TERMINATING] = "terminating",
        [VERDICT_FITS] = "fits",         [VERDICT_GATED] = "gated",
        [VERDICT_PREEMPTS] = "preempts", [VERDICT_UNSCHEDULABLE] = "unschedulable",
    };
    return names[verdict];
}

/* People often have the workload's name at hand, or the pod's without its namespace. */
static bool refuse_name(const struct store *store, const char *namespace, const char *name,
                        struct error *error)
{
    struct spelling spelling = {.typed = name};
    const struct meta *meant = NULL;
    struct objects pods = store_list(store, KIND_POD);
    EACH (item, pods) {
        const struct meta *pod = *item;
        bool here = text_eq(pod->namespace, namespace);
        if (here)
            spelling_offer(&spelling, pod->name);
        if (text_eq(pod->name, name) || (!meant && here && text_starts(pod->name, name)))
            meant = pod;
    }
    if (!meant && spelling.meant)
        meant = store_find(store, KIND_POD, namespace, spelling.meant);
    if (meant)
        return error_set(error, ERROR_INPUT, "there is no pod %s/%s; did you mean %s/%s?",
                         namespace, name, meant->namespace, meant->name);
    return error_set(error, ERROR_INPUT, "there is no pod %s/%s", namespace, name);
}

static void add_spread(struct sched *sched, const struct pod_info *pod, const struct spread *spread,
                       struct explanation *out)
{
    const struct census *census = sched_census(sched, spread);
    const struct topology *topology = spread->topology;
    struct buffer selector = {0};
    selector_describe(spread->constraint.selector, &selector);
    struct explained_spread explained = {
        .constraint = spread->constraint,
        .origin = spread->origin,
        .selector = buffer_finish(&selector, &out->arena),
        .domains = domains_tally(topology, census->counts, census->domains, &out->arena),
        .minimum = census->minimum,
        .skew = census->maximum - census->minimum,
    };
    if (pod->node != NO_NODE && topology->domain_of[pod->node] >= 0)
        explained.own_domain = topology->names.items[topology->domain_of[pod->node]];
    VEC_PUSH(&out->arena, &out->spreads, explained);
}

static void find_spreads(struct sched *sched, const struct pod_info *pod, struct explanation *out)
{
    EACH_POINTER (spread, *sched_spreads(sched, pod))
        add_spread(sched, pod, spread, out);
    if (pod->pod->spec->spread.count)
        return;
    struct spreads assumed = sched_assumed_spreads(sched, pod, out->policy->assumed_constraints);
    EACH_POINTER (spread, assumed)
        add_spread(sched, pod, spread, out);
}

static struct amounts find_requests(const struct pod *pod, struct arena *arena)
{
    struct VEC(struct amount) requests = {0};
    VEC_PUSH(arena, &requests, (struct amount){.name = "cpu"});
    VEC_PUSH(arena, &requests, (struct amount){.name = "memory"});
    EACH (container, pod->spec->containers)
        EACH (request, container->requests)
            if (!amounts_find((struct amounts){requests.items, requests.count}, request->name))
                VEC_PUSH(arena, &requests, *request);
    EACH (request, requests)
        request->milli = pod_request(pod, request->name, REQUEST_PLAIN);
    return (struct amounts){requests.items, requests.count};
}

static void conclude(struct explanation *out, enum verdict verdict, const char *message)
{
    out->verdict = verdict;
    out->message = message;
}

static void judge_unbound(struct explanation *out)
{
    const struct prospects *prospects = &out->prospects;
    struct arena *arena = &out->arena;
    struct texts gates = out->pod->spec->scheduling_gates;
    if (gates.count) {
        conclude(out, VERDICT_GATED,
                 arena_printf(arena, "the scheduler leaves it alone until its gate %s is removed",
                              gates.items[0]));
    } else if (prospects->feasible) {
        conclude(out, VERDICT_FITS,
                 arena_printf(arena, "the scheduler %s put it on %s",
                              prospects->sample_size ? "may" : "would",
                              names_brief(prospects->best, "or", arena)));
    } else if (prospects->preempts_on) {
        conclude(out, VERDICT_PREEMPTS,
                 arena_printf(arena, "it fits on %s once the scheduler has preempted %zu pod%s",
                              prospects->preempts_on, prospects->victims.count,
                              text_plural(prospects->victims.count)));
    } else {
        conclude(out, VERDICT_UNSCHEDULABLE,
                 arena_printf(arena, "no node can take it (%s)",
                              clauses_join(prospects_clauses(prospects, arena), arena)));
    }
}

static const char *describe_move(const struct move *move, struct arena *arena)
{
    if (move->step.for_autoscaler)
        return "its replacement is to wait for the autoscaler to add a node";
    if (!move->to.count)
        return "no landing has to be predicted for it";
    struct names to = {0};
    EACH (node, move->to)
        VEC_PUSH(arena, &to, *node);
    to.count = MAX(to.count, move->to_count);
    struct names steered = {0};
    EACH (node, move->step.steered_from)
        VEC_PUSH(arena, &steered, *node);
    return arena_printf(arena, "its replacement would %sland on %s (%s)%s%s%s",
                        move->step.method == METHOD_SURGE ? "start first, by surge, and " : "",
                        names_brief(to, "or", arena), certainty_name(move->certainty),
                        move->step.steered_to ? ", by nomination"
                        : steered.count       ? ", steered away from "
                                              : "",
                        steered.count ? names_brief(steered, "and", arena) : "",
                        move->step.goes_dark
                            ? "; it is the only Ready replica, so its workload goes dark meanwhile"
                            : "");
}

static void judge_bound(struct explanation *out)
{
    const struct pod_verdict *plan = &out->plan;
    if (plan->move)
        conclude(out, VERDICT_MOVES, describe_move(plan->move, &out->arena));
    else if (plan->reason != HOLD_NONE)
        conclude(out, VERDICT_HELD, plan->message);
    else
        conclude(out, VERDICT_STAYS,
                 text_empty(plan->message) ? "no enabled rule asks it to move" : plan->message);
}

static void describe_room(struct explanation *out)
{
    struct VEC(const char *) steps = {0};
    EACH_POINTER (move, out->plan.room)
        VEC_PUSH(&out->arena, &steps,
                 arena_printf(&out->arena, "%s/%s leaves %s: %s", move->namespace,
                              move->pod->meta.name, move->from, describe_move(move, &out->arena)));
    out->room_steps = (struct texts){steps.items, steps.count};
}

/* The same policies, but that room is made for the namespace's Pending pods, and at once. Another
 * namespace that has turned it off where the cluster has it on still gives none. */
static const struct policy_set *with_room_made(const struct policy_set *policies,
                                               const char *namespace, struct arena *arena)
{
    struct policy_set *copy = arena_copy(arena, policies, sizeof *policies);
    copy->cluster.room_for_pending = true;
    copy->cluster.min_pending_ms = 0;
    memset(&copy->namespaces, 0, sizeof copy->namespaces);
    EACH (policy, policies->namespaces) {
        struct policy own = *policy;
        own.room_for_pending |=
            !policies->cluster.room_for_pending || text_eq(own.namespace, namespace);
        own.min_pending_ms = 0;
        VEC_PUSH(arena, &copy->namespaces, own);
    }
    return copy;
}

/* A pod that its owner replaces at once still holds its room while the replacement is placed. */
static const struct pod_info *replace(struct sched *sched, struct pod_info *old,
                                      struct explanation *out)
{
    out->leaves_first = !sched_owner(old) || old->presence == PRESENCE_ABSENT ||
                        queue_replacement_moments(old, UNSET) == REPLACED_AFTER;
    const struct pod_info *replacement = sched_replacement(sched, old);
    if (old->presence != PRESENCE_ABSENT)
        sched_set(sched, old, out->leaves_first ? NO_NODE : old->node,
                  out->leaves_first ? PRESENCE_ABSENT : PRESENCE_TERMINATING);
    return replacement;
}

bool explain_pod(const struct plan_options *options, const char *namespace, const char *name,
                 int64_t now_ms, struct explanation *explanation, struct error *error)
{
    const struct pod *pod = store_find(options->store, KIND_POD, namespace, name);
    *explanation = (struct explanation){.pod = pod,
                                        .policy = policy_for(options->policies, namespace),
                                        .mode = policy_mode(options->policies, namespace)};
    if (!pod)
        return refuse_name(options->store, namespace, name, error);
    bool bound = !text_empty(pod->node_name);
    struct arena *arena = &explanation->arena;
    struct plan_options asked = *options;
    if (!bound)
        asked.policies = with_room_made(options->policies, namespace, arena);
    if (!planner_new(&asked, &explanation->planner, error))
        return false;
    explanation->plan = planner_explain(explanation->planner, pod, now_ms);
    explanation->room_is_off = !explanation->policy->room_for_pending;
    describe_room(explanation);

    struct sched *sched = sched_new(options->store, options->scheduler);
    struct pod_info *info = sched_find_pod(sched, namespace, name);
    explanation->workload = arena_text(arena, info->workload->title);
    explanation->requests = find_requests(pod, arena);
    find_spreads(sched, info, explanation);
    const struct pod_info *unplaced = bound ? replace(sched, info, explanation) : info;
    const char *unpredictable = sched_unpredictable(sched, unplaced);
    explanation->unpredictable = unpredictable ? arena_text(arena, unpredictable) : NULL;
    explanation->prospects = prospects_find(sched, unplaced, arena);
    prospects_add_fitness(
        &explanation->prospects,
        &(struct fitness_query){sched, unplaced,
                                store_find(options->store, KIND_NODE, "", pod->node_name), now_ms,
                                .waived = bound ? 0 : UNFIT_ONLY_UNWANTED},
        arena);
    sched_free(sched);

    if (pod->meta.deleted_ms)
        conclude(explanation, VERDICT_TERMINATING, "it is being deleted already");
    else if (bound)
        judge_bound(explanation);
    else if (pod_is_finished(pod))
        conclude(explanation, VERDICT_STAYS, "it ended without ever being placed");
    else
        judge_unbound(explanation);
    return true;
}

void explanation_free(struct explanation *explanation)
{
    if (explanation->planner)
        planner_free(explanation->planner);
    arena_free(&explanation->arena);
    *explanation = (struct explanation){0};
}
