#include "respread/logbook_report.h"

#include <inttypes.h>

#include "respread/clock.h"
#include "respread/terminal.h"

/* To the second, or from a minute up to the minute. */
static struct clock_text roughly(int64_t duration_ms)
{
    int64_t unit_ms = duration_ms < MINUTE_MS ? SECOND_MS : MINUTE_MS;
    return clock_duration(MAX(duration_ms, 0) / unit_ms * unit_ms);
}

static void write_last_run(const struct logbook_report *report, const struct last_run *run,
                           struct terminal *terminal)
{
    terminal_begin(terminal, 2, 4);
    terminal_add(terminal, STYLE_PLAIN, "Last ran at %s, %s ago", clock_time(run->at_ms).text,
                 roughly(report->source.now_ms - run->at_ms).text);
    if (run->failure)
        terminal_add(terminal, STYLE_BAD, ", and failed: %s", run->failure);
    else
        terminal_add(terminal, STYLE_PLAIN, ": %" PRId64 " move%s, %" PRId64 " violation%s left.%s",
                     run->moves, text_plural((size_t)run->moves), run->violations_left,
                     text_plural((size_t)run->violations_left),
                     run->enforces ? "" : " No namespace is in mode enforce.");
    terminal_end(terminal);
}

static void write_standing(const struct logbook_report *report,
                           const struct installation_story *story, struct terminal *terminal)
{
    const struct last_run *run = &story->book.last_run;
    if (story->paused)
        terminal_line(terminal, 2, STYLE_WARNING,
                      "Paused: namespace %s is annotated " ANNOTATION_PAUSED "=true.",
                      story->namespace);
    if (story->suspended)
        terminal_line(terminal, 2, STYLE_WARNING, "Stopped: it is suspended or has no replicas.");
    EACH (brake, run->brakes)
        terminal_line(terminal, 2, STYLE_WARNING, "Braked in its last run: %s.", *brake);
    bool unpaused = report->knows_pauses && !story->paused,
         unbraked = run->at_ms && !run->brakes.count;
    if (unpaused || unbraked)
        terminal_line(terminal, 2, STYLE_GOOD, "Not %s.",
                      !unbraked  ? "paused"
                      : unpaused ? "paused, and not braked"
                                 : "braked");
    if (run->at_ms)
        write_last_run(report, run, terminal);
    else if (story->unreadable)
        terminal_line(terminal, 2, STYLE_BAD, "Its history cannot be read: %s", story->unreadable);
    else if (story->namespace && !story->name)
        terminal_line(terminal, 2, STYLE_PLAIN, "It keeps no history: --state-configmap is empty.");
    else
        terminal_line(terminal, 2, STYLE_PLAIN, "No run is recorded.");
    EACH (namespace, report->paused_namespaces)
        if (!text_eq(*namespace, story->namespace))
            terminal_line(terminal, 2, STYLE_WARNING, "Namespace %s is paused.", *namespace);
    EACH (back_off, story->back_offs)
        terminal_line(terminal, 2, STYLE_WARNING, "%s in %s is left alone until %s.",
                      back_off->workload ? back_off->workload : "Every workload",
                      back_off->namespace, clock_time(back_off->until_ms).text);
}

static void write_move(const struct logged_move *move, struct terminal *terminal)
{
    bool landed = text_eq(move->outcome, outcome_name(OUTCOME_LANDED));
    terminal_begin(terminal, 2, 14);
    terminal_add(terminal, STYLE_FAINT, "%.8s", strchr(clock_time(move->at_ms).text, 'T') + 1);
    terminal_add(terminal, landed ? STYLE_GOOD : STYLE_WARNING, "  %s", move->outcome);
    terminal_add(terminal, STYLE_PLAIN, "  %s/%s  %s", move->namespace, move->pod, move->from);
    if (move->to)
        terminal_add(terminal, STYLE_PLAIN, " -> %s", move->to);
    if (text_eq(move->method, method_name(METHOD_SURGE)))
        terminal_add(terminal, STYLE_PLAIN, " by surge");
    if (landed && move->settled_ms)
        terminal_add(terminal, STYLE_PLAIN, " in %s", roughly(move->settled_ms - move->at_ms).text);
    terminal_end(terminal);
    terminal_line(terminal, 12, STYLE_FAINT, "why: %s%s%s",
                  move->rule ? move->rule : move->strategy, move->violation ? ": " : "",
                  move->violation ? move->violation : "");
    if (move->note)
        terminal_line(terminal, 12, STYLE_WARNING, "%s", move->note);
}

static void write_cycle(const struct logged_cycle *cycle, struct terminal *terminal)
{
    const struct violation_count *count = cycle->violations.count ? cycle->violations.items : NULL;
    terminal_gap(terminal);
    terminal_begin(terminal, 0, 2);
    terminal_add(terminal, STYLE_BOLD, "%s %s:", clock_time(cycle->started_ms).text,
                 cycle->command);
    terminal_add(terminal, STYLE_PLAIN, " %zu move%s", cycle->moves.count,
                 text_plural(cycle->moves.count));
    if (count)
        terminal_add(terminal, STYLE_PLAIN, "; %" PRId64 " violation%s before, %" PRId64 " after",
                     count->before, text_plural((size_t)count->before), count->after);
    terminal_end(terminal);
    EACH (move, cycle->moves)
        write_move(move, terminal);
    if (!cycle->finished_ms)
        terminal_line(terminal, 2, STYLE_WARNING,
                      "It is still under way, or it died. Outcomes are as it last stored them.");
    else if (cycle->ended)
        terminal_line(terminal, 2, STYLE_WARNING, "It ended early: %s.", cycle->ended);
}

static void write_moves(const struct logbook_report *report, const struct logbook *book,
                        struct terminal *terminal)
{
    terminal_gap(terminal);
    if (book->dropped_until_ms)
        terminal_line(terminal, 0, STYLE_WARNING, "Moves up to %s were dropped, to make room.",
                      clock_time(book->dropped_until_ms).text);
    EACH (cycle, book->cycles)
        write_cycle(cycle, terminal);
    if (!book->cycles.count)
        terminal_line(terminal, 0, STYLE_PLAIN, "No move is recorded%s%s%s%s.",
                      report->only_namespace ? " in " : "",
                      report->only_namespace ? report->only_namespace : "",
                      report->since_ms ? " since " : "",
                      report->since_ms ? clock_time(report->since_ms).text : "");
}

bool logbook_report_text(const struct logbook_report *report, FILE *out, struct error *error)
{
    struct terminal terminal = terminal_open(out);
    EACH (story, report->stories) {
        terminal_gap(&terminal);
        if (story->workload)
            terminal_line(&terminal, 0, STYLE_BOLD, "History of %s", story->workload);
        else if (story->namespace)
            terminal_line(&terminal, 0, STYLE_BOLD, "History kept in namespace %s",
                          story->namespace);
        else
            terminal_line(&terminal, 0, STYLE_BOLD, "History in %s", report->source.name);
        write_standing(report, story, &terminal);
        if (!story->unreadable)
            write_moves(report, &story->book, &terminal);
    }
    return terminal_finish(&terminal, error);
}
