/* Says why a replacement would not land on a better node, in a sentence that names the cause. */
#include <inttypes.h>
#include <stdlib.h>

#include "trial.h"

enum {
    MOST_NAMED = 3
};

/* The word for a domain: "zone" for topology.kubernetes.io/zone. */
static const char *domain_noun(const struct topology *topology)
{
    const char *slash = strrchr(topology->key, '/');
    return text_eq(topology->key, LABEL_HOSTNAME) ? "node" : slash ? slash + 1 : topology->key;
}

/* Writes "zone c", "nodes a1 and a2" or "12 nodes". Returns whether that is a plural. */
static bool name_places(const struct trial *trial, struct nodes nodes, struct buffer *out)
{
    const struct topology *topology =
        trial->problem->spread ? trial->problem->spread->topology : NULL;
    EACH (node, nodes)
        if (topology && topology->domain_of[*node] < 0)
            topology = NULL;

    const char *names[MOST_NAMED + 1];
    size_t count = 0;
    for (size_t i = 0; i < nodes.count && count <= MOST_NAMED; i++) {
        const char *name = topology ? topology->names.items[topology->domain_of[nodes.items[i]]]
                                    : node_name(trial->planner, nodes.items[i]);
        bool known = false;
        for (size_t j = 0; j < count; j++)
            known |= names[j] == name;
        if (!known)
            names[count++] = name;
    }
    if (count > MOST_NAMED) {
        buffer_printf(out, "%zu nodes", nodes.count);
        return true;
    }
    const char *noun = topology ? domain_noun(topology) : "node";
    if (count && !text_starts(names[0], noun)) /* or it would be "zone zone-c" */
        buffer_printf(out, "%s%s ", noun, text_plural(count));
    for (size_t i = 0; i < count; i++)
        buffer_printf(out, "%s%s", !i ? "" : i + 1 < count ? ", " : " and ", names[i]);
    return count > 1;
}

/* Of the better nodes, open or not, those that would do the most good. */
static struct nodes best_places(const struct trial *trial)
{
    struct scratch *scratch = trial->planner->scratch;
    struct nodes all = sched_order(trial->planner->sched), best = {scratch->sample, 0};
    enum rank rank = trial->problem->rank;
    int64_t least = INT64_MAX;
    trial_compare(trial, all);
    for (size_t i = 0; i < all.count; i++) {
        int64_t cost = rank == RANK_RESTART ? 0 : scratch->costs[rank * all.count + i];
        if (!bitset_has(scratch->better, all.items[i]) || cost > least)
            continue;
        best.count = cost < least ? 0 : best.count;
        least = cost;
        best.items[best.count++] = all.items[i];
    }
    return best;
}

static bool lacks_only_room(const struct trial *trial, int node)
{
    return trial->planner->scratch->verdicts[node] == FILTER_RESOURCES &&
           !trial_objection(trial, node) &&
           sched_check(trial->planner->sched, trial->heir, node, 1U << FILTER_RESOURCES) ==
               FILTER_NONE;
}

bool excuse_is_room(const struct trial *trial)
{
    struct scratch *scratch = trial->planner->scratch;
    struct nodes all = sched_order(trial->planner->sched);
    trial_compare(trial, all);
    sched_filter(trial->planner->sched, trial->heir, scratch->verdicts);
    EACH (node, all)
        if (bitset_has(scratch->better, *node) && lacks_only_room(trial, *node))
            return true;
    return false;
}

/* One node stands for all that fail the same filter. FILTER_NONE is for those objected to. */
struct obstacles {
    size_t counts[FILTER_COUNT];
    int examples[FILTER_COUNT];
    size_t kinds;
};

static struct obstacles find_obstacles(const struct trial *trial, struct nodes places)
{
    struct obstacles obstacles = {.kinds = 0};
    const enum filter *verdicts = trial->planner->scratch->verdicts;
    EACH (node, places) {
        if (obstacles.counts[verdicts[*node]]++ == 0) {
            obstacles.examples[verdicts[*node]] = *node;
            obstacles.kinds++;
        }
    }
    return obstacles;
}

static void describe_obstacle(const struct trial *trial, enum filter filter, int node,
                              struct buffer *out)
{
    if (filter)
        sched_why(trial->planner->sched, trial->heir, node, filter, out);
    else
        buffer_add_text(out, trial_objection(trial, node));
}

static void describe_obstacles(const struct trial *trial, struct nodes places,
                               const struct obstacles *obstacles, struct buffer *out)
{
    bool plural = name_places(trial, places, out);
    const char *is = plural ? "are" : "is", *separator = " (";
    if (obstacles->kinds > 1)
        buffer_printf(out, " %s closed to it", is);
    for (enum filter filter = 0; filter < FILTER_COUNT; filter++) {
        size_t count = obstacles->counts[filter];
        if (!count)
            continue;
        bool is_adjective =
            filter == FILTER_NONE || filter == FILTER_UNSCHEDULABLE || filter == FILTER_TAINTS;
        if (obstacles->kinds > 1)
            buffer_printf(out, "%s%zu node%s: ", separator, count, text_plural(count));
        else
            buffer_printf(out, " %s %s", is,
                          is_adjective                 ? ""
                          : filter == FILTER_RESOURCES ? "full ("
                                                       : "closed to it (");
        describe_obstacle(trial, filter, obstacles->examples[filter], out);
        separator = "; ";
        if (obstacles->kinds == 1 && is_adjective)
            return;
    }
    buffer_add_text(out, ")");
}

/* What would happen instead. Returns the reason that goes with it. */
static enum hold_reason describe_fate(const struct trial *trial, struct buffer *out)
{
    struct sched *sched = trial->planner->sched;
    if (trial->feasible.count) {
        buffer_add_text(out, ", so a replacement could only go to ");
        name_places(trial, trial->feasible, out);
        return HOLD_NO_BETTER;
    }
    struct preemption preemption = sched_preempt(sched, trial->heir);
    if (preemption.node == NO_NODE) {
        buffer_add_text(out, ", so a replacement would stay Pending");
        return HOLD_UNSCHEDULABLE;
    }
    const struct meta *victim = &preemption.victims.items[0]->pod->meta;
    buffer_printf(out, ", so a replacement would preempt %s/%s", victim->namespace, victim->name);
    if (preemption.victims.count > 1)
        buffer_printf(out, " and %zu more", preemption.victims.count - 1);
    return HOLD_WOULD_PREEMPT;
}

/* A hard constraint is safe only if a better node is open; otherwise it would strand a pod. */
static void suggest_constraint(const struct trial *trial, const struct spread *spread,
                               struct buffer *out)
{
    bool open = false;
    EACH (node, trial->feasible)
        open |= bitset_has(trial->flight->landing.good, *node);
    bool hard = open && spread->constraint.when_unsatisfiable == SPREAD_DO_NOT_SCHEDULE;
    const struct owner *deployment = trial->old->workload->deployment,
                       *owner = deployment ? deployment : sched_owner(trial->old);
    struct labels labels = owner && owner->selector ? owner->selector->match_labels
                                                    : spread->constraint.selector->match_labels;
    buffer_printf(out,
                  "; the scheduler does not know this constraint, so add it to the pods: "
                  "topologySpreadConstraints: [{maxSkew: %" PRId64
                  ", topologyKey: %s, whenUnsatisfiable: %s, %slabelSelector: {matchLabels: {",
                  spread->constraint.max_skew, spread->topology->key,
                  hard ? "DoNotSchedule" : "ScheduleAnyway",
                  hard && deployment ? "matchLabelKeys: [pod-template-hash], " : "");
    EACH (label, labels)
        buffer_printf(out, "%s%s: \"%s\"", label == labels.items ? "" : ", ", label->key,
                      label->value);
    buffer_add_text(out, "}}}]");
}

/* What the owner of the policy or of the workload could do about it. */
static void advise(const struct trial *trial, enum hold_reason reason, struct buffer *out)
{
    const struct rule *rule = trial->problem->rule;
    const struct spread *spread = trial->problem->spread;
    bool declined = rule->profile->evictor.node_fit_declined ||
                    (spread && rule->config->spread.node_fit_declined);
    if (reason == HOLD_NO_ROOM && policy_of(trial->planner, trial->old)->evict_for_autoscaler)
        buffer_add_text(out, "; evictForAutoscaler covers only required rules and hard "
                             "constraints, one pod of a workload and three of the cluster");
    else if (reason == HOLD_NO_ROOM && declined)
        buffer_add_text(out, "; turning nodeFit off does not change that, but "
                             "respread.evictForAutoscaler lets a pod wait for a new node");
    if (spread && spread->origin == SPREAD_ASSUMED &&
        (reason == HOLD_NO_BETTER || reason == HOLD_UNCERTAIN))
        suggest_constraint(trial, spread, out);
}

static struct hold conclude(const struct trial *trial, enum hold_reason reason, struct buffer *text)
{
    advise(trial, reason, text);
    struct hold hold = hold_because(trial->planner, reason, "%s", buffer_text(text));
    buffer_free(text);
    return hold;
}

static struct hold explain_no_place(const struct trial *trial)
{
    struct buffer text = {0};
    if (!text_empty(trial->heir->pod->node_name)) {
        buffer_printf(&text, "its owner's template puts every pod on %s",
                      trial->heir->pod->node_name);
        return conclude(trial, HOLD_NO_BETTER, &text);
    }
    struct nodes places = best_places(trial);
    if (!places.count) {
        buffer_add_text(
            &text,
            trial->problem->rank == RANK_UTILIZATION
                ? "no node could take it and stay within the target"
            : trial->problem->rank == RANK_REQUIRED
                ? "no node would be better"
                : "no node would be better without breaking a rule that matters as much or more");
        return conclude(trial, HOLD_NO_BETTER, &text);
    }
    sched_filter(trial->planner->sched, trial->heir, trial->planner->scratch->verdicts);
    struct obstacles obstacles = find_obstacles(trial, places);
    describe_obstacles(trial, places, &obstacles, &text);
    if (obstacles.counts[FILTER_NONE]) {
        int64_t since_ms = trial->planner->ready_since_ms[obstacles.examples[FILTER_NONE]];
        bool settling = since_ms != INT64_MAX &&
                        since_ms > trial->planner->now_ms -
                                       policy_of(trial->planner, trial->old)->node_settle_ms;
        return conclude(trial, settling ? HOLD_NODE_SETTLING : HOLD_UNSCHEDULABLE, &text);
    }
    enum hold_reason reason = describe_fate(trial, &text);
    return conclude(
        trial,
        obstacles.counts[FILTER_RESOURCES] && reason != HOLD_WOULD_PREEMPT ? HOLD_NO_ROOM : reason,
        &text);
}

struct hold excuse_no_place(const struct trial *trial)
{
    struct hold hold = trial->planner->explaining ? explain_no_place(trial)
                                                  : (struct hold){.reason = HOLD_NO_BETTER};
    hold.anywhere = true;
    return hold;
}

/* The plugin that does most to put `winner` ahead, or SCORE_COUNT if none does. */
static enum score deciding_score(const struct trial *trial, int winner, int runner_up)
{
    int64_t(*parts)[SCORE_COUNT] = memory_alloc(trial->feasible.count, sizeof *parts),
    lead[SCORE_COUNT] = {0};
    sched_score(trial->planner->sched, trial->heir, trial->feasible,
                trial->planner->scratch->totals, parts);
    for (size_t i = 0; i < trial->feasible.count; i++)
        for (enum score score = 0; score < SCORE_COUNT; score++)
            lead[score] += parts[i][score] * ((trial->feasible.items[i] == winner) -
                                              (trial->feasible.items[i] == runner_up));
    free(parts);
    enum score most = 0;
    for (enum score score = 0; score < SCORE_COUNT; score++)
        most = lead[score] > lead[most] ? score : most;
    return lead[most] > 0 ? most : SCORE_COUNT;
}

struct hold excuse_outscored(const struct trial *trial, const struct contest *contest)
{
    struct planner *planner = trial->planner;
    if (!planner->explaining)
        return (struct hold){.reason = HOLD_NO_BETTER};

    struct buffer text = {0};
    const char *winner = node_name(planner, contest->winner),
               *objection = trial_objection(trial, contest->winner);
    if (objection && bitset_has(planner->scratch->better, contest->winner)) {
        buffer_printf(&text, "the scheduler may pick %s, which is %s", winner, objection);
        return conclude(trial,
                        planner->ready_since_ms[contest->winner] == INT64_MAX ? HOLD_UNSCHEDULABLE
                                                                              : HOLD_NODE_SETTLING,
                        &text);
    }
    if (sched_profile(trial->heir)->scores_unknown) {
        buffer_printf(&text,
                      "the scores of %s are unknown, and it could pick %s, which is no better",
                      sched_profile(trial->heir)->name, winner);
        return conclude(trial, HOLD_UNCERTAIN, &text);
    }
    if (contest->runner_up == NO_NODE || contest->sometimes_won) {
        buffer_printf(&text,
                      "the scheduler scores only %zu nodes at a time, and more than one sample in "
                      "ten would give a node that is no better",
                      sched_sample_size(planner->sched, trial->heir));
        return conclude(trial, HOLD_UNCERTAIN, &text);
    }
    enum score score = deciding_score(trial, contest->winner, contest->runner_up);
    if (score == SCORE_COUNT)
        buffer_printf(&text, "the scheduler scores %s, which is no better, as high as %s", winner,
                      node_name(planner, contest->runner_up));
    else
        buffer_printf(&text,
                      "the scheduler may pick %s, which is no better: %s puts it ahead of %s",
                      winner, score_name(score), node_name(planner, contest->runner_up));
    return conclude(trial, HOLD_NO_BETTER, &text);
}
