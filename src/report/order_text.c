#include "plan_digest.h"

/* "node a1", or "3 nodes". */
static const char *cordoned_nodes(struct plan_digest *digest)
{
    struct texts nodes = digest->report->assignment->cordons;
    return nodes.count == 1 ? arena_printf(&digest->arena, "node %s", nodes.items[0])
                            : arena_printf(&digest->arena, "%zu nodes", nodes.count);
}

static void write_count(const struct plan_digest *digest, struct terminal *terminal)
{
    const struct plan_report *report = digest->report;
    size_t moved = 0, surged = 0;
    EACH_POINTER (move, report->plan->moves) {
        bool counts = report->dry_run || move_evicted(move);
        moved += counts;
        surged += counts && move->step.method == METHOD_SURGE;
    }
    if (!moved) {
        terminal_add(terminal, STYLE_PLAIN, " No pod %s.",
                     report->dry_run ? "would move" : "moved");
        return;
    }
    terminal_add(terminal, STYLE_PLAIN, " %zu pod%s %s, %zu by surge.", moved, text_plural(moved),
                 report->dry_run ? "would move" : "moved", surged);
}

static void write_verdict(struct plan_digest *digest, struct terminal *terminal)
{
    const struct plan_report *report = digest->report;
    const struct plan *plan = report->plan;
    bool done = plan_is_carried_out(plan, report->dry_run);
    terminal_begin(terminal, 0, 0);
    if (report->refused) {
        terminal_add(terminal, STYLE_BAD, "Refused: %s.", plan->ended);
        terminal_add(terminal, STYLE_PLAIN, " Nothing was changed.");
    } else {
        terminal_add(terminal, done ? STYLE_GOOD : STYLE_BAD, "%s%s%s.",
                     report->dry_run ? "Dry run"
                     : done          ? "Done"
                                     : "Not done",
                     plan->ended ? ": " : "", plan->ended ? plan->ended : "");
        write_count(digest, terminal);
        if (report->assignment->cordons.count)
            terminal_add(terminal, STYLE_PLAIN, " That %s %s cordoned.",
                         report->dry_run ? "would leave" : "leaves", cordoned_nodes(digest));
    }
    terminal_end(terminal);
}

/* After a real run, only those that need a second look. */
static void write_moves(const struct plan_report *report, struct terminal *terminal)
{
    struct table table = {.columns = 3};
    struct buffer route = {0};
    EACH_POINTER (move, report->plan->moves) {
        bool went_well = (move->outcome == OUTCOME_LANDED || move->outcome == OUTCOME_REMOVED) &&
                         !move->step.goes_dark && !move->risk;
        if ((went_well && report->plan->moves.count > 1) || move->outcome == OUTCOME_REFUSED)
            continue;
        buffer_clear(&route);
        move_describe(move, &route);
        table_add(&table, outcome_is_miss(move->outcome) ? STYLE_BAD : STYLE_PLAIN, "%s",
                  outcome_name(move->outcome));
        table_add(&table, STYLE_PLAIN, "%s/%s", move->namespace, move->step.name);
        table_add(&table, STYLE_PLAIN, "%s", buffer_text(&route));
    }
    buffer_free(&route);
    terminal_table(terminal, 2, &table);
}

static void write_held(const struct held *held, struct terminal *terminal)
{
    terminal_gap(terminal);
    terminal_begin(terminal, 0, 4);
    EACH (pod, held->pods)
        terminal_add(terminal, STYLE_BOLD, "%s%s/%s", pod == held->pods.items ? "" : ", ",
                     held->namespace, *pod);
    terminal_end(terminal);
    terminal_line(terminal, 2, STYLE_PLAIN, "%s: %s",
                  held->reason == HOLD_AWAITED ? "awaited" : "stays", held->message);
    EACH (block, held->also)
        terminal_line(terminal, 2, STYLE_PLAIN, "also: %s", block->message);
    if (held->next)
        terminal_line(terminal, 2, STYLE_WARNING, "next: %s", held->next);
}

void order_write_text(struct plan_digest *digest, struct terminal *terminal)
{
    const struct plan_report *report = digest->report;
    write_verdict(digest, terminal);
    write_moves(report, terminal);
    EACH (held, report->plan->held)
        if (!report->refused || held->reason != HOLD_AWAITED)
            write_held(held, terminal);
}
