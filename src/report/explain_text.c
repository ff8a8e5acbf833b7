#include <inttypes.h>

#include "prospects_report.h"
#include "respread/inspect_report.h"
#include "respread/policy.h"

#define MOST_NODES 10

struct page {
    const struct explanation *explanation;
    struct terminal terminal;
    struct arena arena;
};

static const enum style verdict_styles[] = {
    [VERDICT_STAYS] = STYLE_GOOD,       [VERDICT_MOVES] = STYLE_WARNING,
    [VERDICT_HELD] = STYLE_WARNING,     [VERDICT_TERMINATING] = STYLE_BOLD,
    [VERDICT_FITS] = STYLE_GOOD,        [VERDICT_GATED] = STYLE_WARNING,
    [VERDICT_PREEMPTS] = STYLE_WARNING, [VERDICT_UNSCHEDULABLE] = STYLE_BAD,
};

static const char *const origins[] = {
    [SPREAD_DECLARED] = "",
    [SPREAD_CONFIGURED] = ", a default of its scheduler profile",
    [SPREAD_BUILT_IN] = ", built into the scheduler",
    [SPREAD_ASSUMED] = ", assumed by the policy",
};

/* The plugins' own names would not fit side by side. */
static const char *const score_headings[SCORE_COUNT] = {
    [SCORE_TAINTS] = "taints", [SCORE_NODE_AFFINITY] = "node-aff",
    [SCORE_RESOURCES] = "fit", [SCORE_BALANCE] = "balance",
    [SCORE_SPREAD] = "spread", [SCORE_POD_AFFINITY] = "pod-aff",
    [SCORE_IMAGES] = "images",
};

static void heading(struct page *page, const char *text)
{
    terminal_gap(&page->terminal);
    terminal_line(&page->terminal, 0, STYLE_BOLD, "%s", text);
}

static void write_pod(struct page *page)
{
    const struct explanation *explanation = page->explanation;
    const struct pod *pod = explanation->pod;
    struct terminal *terminal = &page->terminal;
    terminal_begin(terminal, 0, 2);
    terminal_add(terminal, STYLE_BOLD, "%s/%s", pod->meta.namespace, pod->meta.name);
    if (!text_starts(explanation->workload, "Pod/"))
        terminal_add(terminal, STYLE_PLAIN, " of %s", explanation->workload);
    terminal_add(terminal, STYLE_PLAIN, " is %s", pod_phase_name(pod->phase));
    if (!text_empty(pod->node_name))
        terminal_add(terminal, STYLE_PLAIN, " on %s", pod->node_name);
    else if (!text_empty(pod->nominated_node))
        terminal_add(terminal, STYLE_PLAIN, ", nominated for %s", pod->nominated_node);
    terminal_end(terminal);

    struct buffer requests = {0};
    EACH (request, explanation->requests) {
        buffer_printf(&requests, "%s%s ", requests.length ? ", " : "", request->name);
        quantity_format(request->milli, &requests);
    }
    terminal_line(terminal, 2, STYLE_FAINT, "requests %s; priority %" PRId64,
                  buffer_finish(&requests, &page->arena), pod_priority(pod->spec));

    terminal_gap(terminal);
    terminal_begin(terminal, 0, 2);
    terminal_add(terminal, verdict_styles[explanation->verdict], "Verdict: %s",
                 verdict_name(explanation->verdict));
    if (explanation->verdict == VERDICT_HELD)
        terminal_add(terminal, STYLE_WARNING, " (%s)", hold_reason_name(explanation->plan.reason));
    terminal_end(terminal);
    terminal_line(terminal, 2, STYLE_PLAIN, "%s", explanation->message);
}

static void write_way_out(struct page *page)
{
    const struct prospects *prospects = &page->explanation->prospects;
    bool bound = !text_empty(page->explanation->pod->node_name);
    if (prospects->preempts_on) {
        heading(page, arena_printf(&page->arena, "%s would preempt, on %s",
                                   bound ? "A replacement" : "It", prospects->preempts_on));
        terminal_line(&page->terminal, 2, STYLE_PLAIN, "%s",
                      victims_describe(prospects->victims, &page->arena));
        if (prospects->budgets_broken)
            terminal_line(&page->terminal, 2, STYLE_BAD, "%zu of them against a disruption budget",
                          prospects->budgets_broken);
    }
    if (!prospects->remedies.count)
        return;
    heading(page, bound ? "Any one of these would let a replacement schedule"
                        : "Any one of these would let it schedule");
    node_groups_write_text(prospects->remedies, 2, &page->arena, &page->terminal);
}

static void write_room(struct page *page)
{
    const struct explanation *explanation = page->explanation;
    struct texts steps = explanation->room_steps;
    if (explanation->verdict != VERDICT_UNSCHEDULABLE ||
        (!steps.count && !explanation->plan.message))
        return;
    if (!steps.count) {
        heading(page, "respread would move nothing for it");
        terminal_line(&page->terminal, 2, STYLE_PLAIN, "%s", explanation->plan.message);
        return;
    }
    heading(page, arena_printf(&page->arena, "%zu move%s would make room for it", steps.count,
                               text_plural(steps.count)));
    for (size_t i = 0; i < steps.count; i++)
        terminal_line(&page->terminal, 2, STYLE_PLAIN, "%zu. %s", i + 1, steps.items[i]);
    if (explanation->room_is_off)
        terminal_line(&page->terminal, 2, STYLE_FAINT,
                      "respread does that under respread.makeRoomFor: [PendingPods].");
}

static void write_policy(struct page *page)
{
    const struct explanation *explanation = page->explanation;
    struct terminal *terminal = &page->terminal;
    terminal_gap(terminal);
    terminal_begin(terminal, 0, 2);
    terminal_add(terminal, STYLE_BOLD, "Policy:");
    terminal_add(terminal, STYLE_PLAIN, " %s, mode %s", explanation->policy->file,
                 mode_name(explanation->mode));
    if (explanation->mode == MODE_REPORT)
        terminal_add(terminal, STYLE_PLAIN, ", so nothing is evicted");
    if (explanation->policy->off_reason)
        terminal_add(terminal, STYLE_WARNING, ": %s", explanation->policy->off_reason);
    terminal_end(terminal);
    if (text_empty(explanation->pod->node_name))
        return;
    EACH_POINTER (violation, explanation->plan.violations)
        terminal_line(terminal, 2, STYLE_PLAIN, "violated: %s%s%s [%s]", violation->rule,
                      text_empty(violation->detail) ? "" : ": ",
                      text_empty(violation->detail) ? "" : violation->detail,
                      strategy_name(violation->strategy));
    EACH_POINTER (protection, explanation->plan.protections)
        terminal_line(terminal, 2, STYLE_PLAIN, "protected: %s", protection);
    if (!explanation->plan.protections.count)
        terminal_line(terminal, 2, STYLE_PLAIN, "no protection covers the pod");
}

static void write_spread(struct page *page, const struct explained_spread *spread)
{
    const struct spread_constraint *constraint = &spread->constraint;
    struct terminal *terminal = &page->terminal;
    bool hard = constraint->when_unsatisfiable == SPREAD_DO_NOT_SCHEDULE;
    terminal_begin(terminal, 2, 6);
    terminal_add(terminal, STYLE_PLAIN, "%s maxSkew %" PRId64, constraint->topology_key,
                 constraint->max_skew);
    if (constraint->min_domains > 1)
        terminal_add(terminal, STYLE_PLAIN, " minDomains %" PRId64, constraint->min_domains);
    terminal_add(terminal, STYLE_PLAIN, " (%s)", hard ? "DoNotSchedule" : "ScheduleAnyway");
    terminal_add(terminal, STYLE_FAINT, " over %s%s", spread->selector, origins[spread->origin]);
    terminal_end(terminal);
    if (!spread->domains.count) {
        terminal_line(terminal, 4, STYLE_WARNING, "no eligible node has this label");
        return;
    }
    terminal_begin(terminal, 4, 6);
    terminal_add(terminal, STYLE_PLAIN, "%s ", domains_describe(spread->domains, &page->arena));
    terminal_add(terminal, spread->skew > constraint->max_skew ? STYLE_WARNING : STYLE_FAINT,
                 "(skew %d%s%s)", spread->skew, spread->own_domain ? "; the pod is in " : "",
                 spread->own_domain ? spread->own_domain : "");
    terminal_end(terminal);
}

static void add_scores(struct table *table, const struct node_verdict *node, const bool *shown,
                       bool best)
{
    enum style style = best ? STYLE_GOOD : STYLE_PLAIN;
    table_add(table, style, "%s %s", best ? "*" : " ", node->name);
    table_add(table, style, "%s", node->zone ? node->zone : "-");
    table_add(table, style, "%" PRId64, node->total);
    for (int score = 0; score < SCORE_COUNT; score++)
        if (shown[score])
            table_add(table, STYLE_PLAIN, "%" PRId64, node->scores[score]);
}

/* The best few nodes, and the pod's own wherever it ranks. */
static void write_scores(struct page *page)
{
    const struct prospects *prospects = &page->explanation->prospects;
    const struct pod *pod = page->explanation->pod;
    const char *headings[3 + SCORE_COUNT] = {"  node", "zone", "total"};
    struct table table = {.columns = 3, .right_aligned = ~3U};
    bool shown[SCORE_COUNT] = {0};
    for (int score = 0; score < SCORE_COUNT; score++) {
        for (size_t i = 0; i < prospects->feasible; i++)
            shown[score] |= prospects->nodes.items[i].scores[score] != 0;
        if (shown[score])
            headings[table.columns++] = score_headings[score];
    }
    table_head(&table, headings);
    struct texts best = {prospects->best.items, prospects->best.count};
    size_t rows = 0;
    for (size_t i = 0; i < prospects->feasible; i++) {
        const struct node_verdict *node = &prospects->nodes.items[i];
        if (i < MOST_NODES || text_eq(node->name, pod->node_name) ||
            text_eq(node->name, pod->nominated_node)) {
            add_scores(&table, node, shown, texts_have(best, node->name));
            rows++;
        }
    }
    terminal_table(&page->terminal, 2, &table);
    if (prospects->feasible > rows)
        terminal_line(&page->terminal, 4, STYLE_FAINT, "and %zu more, down to a total of %" PRId64,
                      prospects->feasible - rows,
                      prospects->nodes.items[prospects->feasible - 1].total);
    if (prospects->sample_size)
        terminal_line(&page->terminal, 2, STYLE_FAINT,
                      "The scheduler scores a sample of %zu, and takes the best node in that.",
                      prospects->sample_size);
}

static void write_nodes(struct page *page)
{
    const struct explanation *explanation = page->explanation;
    const struct prospects *prospects = &explanation->prospects;
    struct terminal *terminal = &page->terminal;
    const char *whom = text_empty(explanation->pod->node_name) ? "it"
                       : explanation->leaves_first ? "a replacement, once the pod is gone"
                                                   : "a replacement, while the pod terminates";
    heading(page, arena_printf(&page->arena, "%zu of %zu node%s can take %s", prospects->feasible,
                               prospects->nodes.count, text_plural(prospects->nodes.count), whom));
    if (explanation->unpredictable)
        terminal_line(terminal, 2, STYLE_WARNING, "This may be wrong: %s.",
                      explanation->unpredictable);
    if (prospects->feasible && prospects->scores_unknown)
        terminal_line(terminal, 2, STYLE_PLAIN, "its scheduler's scores are unknown, so any of %s",
                      names_brief(prospects->best, "or", &page->arena));
    else if (prospects->feasible)
        write_scores(page);
    if (prospects->unfit.count)
        heading(page, "Of those, these are not fit for it");
    node_groups_write_text(prospects->unfit, 2, &page->arena, terminal);
    if (prospects->feasible && prospects->obstacles.count)
        heading(page, "The others cannot");
    node_groups_write_text(prospects->obstacles, 2, &page->arena, terminal);
}

bool explanation_write_text(const struct explanation *explanation, FILE *out, struct error *error)
{
    struct page page = {.explanation = explanation, .terminal = terminal_open(out)};
    write_pod(&page);
    write_policy(&page);
    if (explanation->spreads.count)
        heading(&page, "Topology spread");
    EACH (spread, explanation->spreads)
        write_spread(&page, spread);
    write_nodes(&page);
    write_way_out(&page);
    write_room(&page);
    arena_free(&page.arena);
    return terminal_finish(&page.terminal, error);
}
