#include "why_not.h"

#include <inttypes.h>
#include <stdlib.h>

#include "declaring.h"
#include "respread/obstacles.h"
#include "steering.h"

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
    const struct topology *topology = trial->goal->spread ? trial->goal->spread->topology : NULL;
    EACH (node, nodes)
        if (topology && topology->domain_of[*node] < 0)
            topology = NULL;

    const char *names[MOST_NAMED + 1];
    size_t count = 0;
    for (size_t i = 0; i < nodes.count && count <= MOST_NAMED; i++) {
        const char *name = topology ? topology->names.items[topology->domain_of[nodes.items[i]]]
                                    : view_node_name(trial->view, nodes.items[i]);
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
    const struct scratch *scratch = &trial->view->scratch;
    struct nodes all = sched_order(trial->view->sched), best = {scratch->sample, 0};
    trial_compare(trial, all);
    EACH (node, all)
        if (bitset_has(scratch->better, *node))
            best.items[best.count++] = *node;
    goal_keep_best(trial->view, trial->goal, &best);
    return best;
}

/* Under FILTER_NONE are the nodes that are open, but objected to. */
static void describe_obstacle(const struct trial *trial, enum filter filter, int node,
                              struct buffer *out)
{
    if (filter)
        sched_why(trial->view->sched, trial->replacement, node, filter, out);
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

static const char *intern(const struct trial *trial, struct buffer *text)
{
    const char *interned = pool_text(view_pool(trial->view), buffer_text(text));
    buffer_free(text);
    return interned;
}

/* What would happen instead, when `closed` says what is wrong with the better nodes. */
static struct hold find_fate(const struct trial *trial, const char *closed, bool full)
{
    struct hold hold = {.facts.texts = {closed}};
    if (trial->feasible.count) {
        struct buffer places = {0};
        name_places(trial, trial->feasible, &places);
        hold.cause = full ? CAUSE_FULL_SO_ELSEWHERE : CAUSE_CLOSED_SO_ELSEWHERE;
        hold.facts.texts[1] = intern(trial, &places);
        return hold;
    }
    struct preemption preemption = sched_preempt(trial->view->sched, trial->replacement);
    if (preemption.node == NO_NODE) {
        hold.cause = full ? CAUSE_FULL_SO_PENDING : CAUSE_CLOSED_SO_PENDING;
        return hold;
    }
    const struct meta *victim = &preemption.victims.items[0]->pod->meta;
    hold.cause = preemption.victims.count > 1 ? CAUSE_PREEMPTS_SEVERAL : CAUSE_PREEMPTS_ONE;
    hold.facts = (struct facts){{closed, victim->namespace, victim->name},
                                {(int64_t)preemption.victims.count - 1}};
    return hold;
}

static const char *constraint_to_declare(const struct trial *trial, const struct spread *spread)
{
    struct buffer text = {0}, *out = &text;
    bool hard = spread->constraint.when_unsatisfiable == SPREAD_DO_NOT_SCHEDULE;
    const struct owner *deployment = trial->old->workload->deployment,
                       *owner = sched_top_owner(trial->old);
    struct labels labels = owner && owner->selector ? owner->selector->match_labels
                                                    : spread->constraint.selector->match_labels;
    buffer_printf(out,

                  "topologySpreadConstraints: [{maxSkew: %" PRId64
                  ", topologyKey: %s, whenUnsatisfiable: %s, %slabelSelector: {matchLabels: {",
                  spread->constraint.max_skew, spread->topology->key,
                  hard ? "DoNotSchedule" : "ScheduleAnyway",
                  hard && deployment ? "matchLabelKeys: [pod-template-hash], " : "");
    EACH (label, labels)
        buffer_printf(out, "%s%s: \"%s\"", label == labels.items ? "" : ", ", label->key,
                      label->value);
    buffer_add_text(out, "}}}]");
    return intern(trial, out);
}

static struct hold with_advice(const struct trial *trial, struct hold hold)
{
    enum hold_reason reason = hold_reason(hold);
    if (reason == HOLD_NO_ROOM && view_policy(trial->view, trial->old)->evict_for_autoscaler)
        hold.advice = ADVICE_AUTOSCALER_LIMITS;
    else if (reason == HOLD_NO_ROOM && trial->goal->declines_node_fit)
        hold.advice = ADVICE_AUTOSCALER;
    return hold;
}

/* A node may be full and out of a volume's reach too, and then room is no use. This is a filter
 * that alone closes one of the places, the easiest to lift first; or else one that would remain. */
static enum filter filter_to_lift(const struct trial *trial, struct nodes places)
{
    /* A cordon comes with a taint. */
    const unsigned taints = 1U << FILTER_TAINTS, cordon = 1U << FILTER_UNSCHEDULABLE | taints,
                   room = 1U << FILTER_RESOURCES, lifted[] = {room, taints, cordon, cordon | room};
    struct sched *sched = trial->view->sched;
    struct nodes opened = {memory_alloc(places.count, sizeof *opened.items), 0};
    for (size_t i = 0; !opened.count && i < COUNT_OF(lifted); i++) {
        memcpy(opened.items, places.items, places.count * sizeof *opened.items);
        opened.count = places.count;
        sched_keep_passing(sched, trial->replacement, &opened, lifted[i]);
    }
    enum filter found =
        opened.count ? sched_check(sched, trial->replacement, opened.items[0], 0)
                     : sched_check(sched, trial->replacement, places.items[0], cordon | room);
    free(opened.items);
    return found;
}

static struct hold for_unfit(const struct trial *trial, int node, struct hold hold)
{
    const struct fitness_query query = trial_fitness(trial);
    hold.unfitness = fitness_of(&query, node);
    return hold;
}

static struct hold why_no_place(const struct trial *trial)
{
    if (!text_empty(trial->replacement->pod->node_name))
        return HOLD_WITH(PINNED_BY_TEMPLATE, .texts = {trial->replacement->pod->node_name});
    struct nodes places = best_places(trial);
    /* No node is better, nor even open: what matters is what closes them. */
    if (!places.count && !trial->feasible.count && trial->goal->necessity == NECESSITY_HARD &&
        !trial->goal->spread)
        places = sched_order(trial->view->sched);
    if (!places.count)
        return trial_why_none_better(trial);
    struct obstacles obstacles = obstacles_find(trial->view->sched, trial->replacement, places);
    struct buffer text = {0};
    describe_obstacles(trial, places, &obstacles, &text);
    const char *closed = intern(trial, &text);
    if (!obstacles.counts[FILTER_NONE]) {
        enum filter closed_by = filter_to_lift(trial, places);
        struct hold hold = find_fate(trial, closed, obstacles.counts[FILTER_RESOURCES] > 0);
        hold.closed_by = closed_by;
        return hold;
    }
    int example = obstacles.examples[FILTER_NONE];
    if (!bitset_has(trial->fit, example))
        return for_unfit(trial, example, HOLD_WITH(BETTER_ARE_UNFIT, .texts = {closed}));
    return trial_is_settling(trial, example) ? HOLD_WITH(BETTER_ARE_SETTLING, .texts = {closed})
                                             : HOLD_WITH(BETTER_ARE_LEFT_OUT, .texts = {closed});
}

/* The plugin that does most to put `winner` ahead, or SCORE_COUNT if none does. */
static enum score deciding_score(const struct trial *trial, int winner, int runner_up)
{
    int64_t(*parts)[SCORE_COUNT] = memory_alloc(trial->feasible.count, sizeof *parts),
    lead[SCORE_COUNT] = {0};
    sched_score(trial->view->sched, trial->replacement, trial->feasible,
                trial->view->scratch.totals, parts);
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

static struct hold why_outscored(const struct trial *trial, const struct contest *contest)
{
    const struct view *view = trial->view;
    const struct scheduler_profile *profile = sched_profile(trial->replacement);
    const char *winner = view_node_name(view, contest->winner),
               *objection = trial_objection(trial, contest->winner),
               *flaw = trial->goal->necessity == NECESSITY_ORDER ? "not where it is to go"
                                                                 : "no better";
    if (!bitset_has(trial->fit, contest->winner) &&
        (bitset_has(view->scratch.better, contest->winner) || contest_is_won(contest)))
        return for_unfit(trial, contest->winner,
                         HOLD_WITH(WINNER_IS_UNFIT, .texts = {winner, objection}));
    if (objection && bitset_has(view->scratch.better, contest->winner))
        return HOLD_WITH(WINNER_IS_SETTLING, .texts = {winner, objection});
    if (profile->scores_unknown)
        return HOLD_WITH(SCORES_UNKNOWN, .texts = {profile->name, winner, flaw});
    if (contest->runner_up == NO_NODE || contest->sometimes_won)
        return HOLD_WITH(SAMPLES_DIFFER,
                         .numbers = {(int64_t)sched_sample_size(view->sched, trial->replacement)});
    const char *runner_up = view_node_name(view, contest->runner_up);
    enum score score = deciding_score(trial, contest->winner, contest->runner_up);
    return score == SCORE_COUNT
               ? HOLD_WITH(TIE, .texts = {winner, flaw, runner_up})
               : HOLD_WITH(BEHIND, .texts = {winner, flaw, score_name(score), runner_up});
}

/* Whether taints would do if they were turned on; or, where they are on, if they had no limit.
 * They have then been tried already, which may have left other scores than the contest's. */
static bool could_steer(const struct trial *trial, const struct contest *contest,
                        enum steering steering)
{
    if (steering == STEERING_NOMINATION)
        return false;
    struct contest again = steering ? sampling_contest(trial) : *contest;
    struct prediction steered;
    return steering_find(trial, steering ? trial->view->nodes->count : steering_limit(trial),
                         &again, &steered);
}

struct hold why_not(const struct trial *trial, const struct contest *contest)
{
    if (!contest)
        return with_advice(trial, why_no_place(trial));
    enum steering steering = view_policy(trial->view, trial->old)->steering;
    bool steerable = could_steer(trial, contest, steering);
    struct hold hold = why_outscored(trial, contest);
    const struct spread *spread = trial->goal->spread;
    if (spread && spread->origin == SPREAD_ASSUMED && declaring_would_help(trial)) {
        hold.advice = ADVICE_DECLARE_CONSTRAINT;
        hold.advice_text = constraint_to_declare(trial, spread);
    }
    if (steerable && !steering)
        hold.advice = hold.advice ? ADVICE_STEERING_OR_CONSTRAINT : ADVICE_STEERING;
    else if (steerable && !hold.advice)
        hold.advice = ADVICE_STEERING_LIMIT;
    return hold;
}
