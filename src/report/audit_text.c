#include <inttypes.h>

#include "audit_report.h"
#include "respread/prospects.h"
#include "source.h"

/* How much of a long audit the text shows. The other formats have it all. */
#define MOST_OUTAGE_ROWS 12
#define MOST_OUTAGES 5
#define MOST_IMPACTS 15
#define MOST_OF_ONE_CHECK 5
#define MOST_UNGROUPED 25

static const enum style severity_styles[] = {[FINDING_INFO] = STYLE_FAINT,
                                             [FINDING_WARNING] = STYLE_WARNING,
                                             [FINDING_CRITICAL] = STYLE_BAD};

static void add_count(struct table *table, int64_t count, enum style style)
{
    table_add(table, count ? style : STYLE_FAINT, "%" PRId64, count);
}

/* These give whether they left something out. */

static bool write_verdicts(const struct audit *audit, struct terminal *terminal)
{
    static const enum style styles[] = {[OUTAGE_SURVIVED] = STYLE_GOOD,
                                        [OUTAGE_UNKNOWN] = STYLE_WARNING,
                                        [OUTAGE_DEGRADES] = STYLE_WARNING,
                                        [OUTAGE_FAILS] = STYLE_BAD};
    terminal_gap(terminal);
    terminal_line(terminal, 0, STYLE_BOLD, "If one %s is lost", audit->topology->key);
    struct table table = {.columns = 3};
    size_t shown = MIN(audit->outages.count, MOST_OUTAGE_ROWS), failing = 0;
    EACH (outage, audit->outages) {
        if ((size_t)(outage - audit->outages.items) >= shown) {
            failing += outage->verdict == OUTAGE_FAILS;
            continue;
        }
        struct buffer message = {0};
        outage_describe(outage, &message);
        table_add(&table, STYLE_PLAIN, "%s", outage->domain);
        table_add(&table, styles[outage->verdict], "%s", outage_verdict_name(outage->verdict));
        table_add(&table, STYLE_PLAIN, "%s", buffer_text(&message));
        buffer_free(&message);
    }
    terminal_table(terminal, 2, &table);
    if (shown < audit->outages.count)
        terminal_line(terminal, 2, STYLE_FAINT, "and %zu more, of which %zu fail%s",
                      audit->outages.count - shown, failing, failing == 1 ? "s" : "");
    return shown < audit->outages.count;
}

static bool write_outage_table(const struct audit *audit, struct terminal *terminal)
{
    terminal_gap(terminal);
    terminal_line(terminal, 0, STYLE_BOLD, "Outages by %s, worst first", audit->topology->key);
    struct table table = {.columns = 8, .right_aligned = ~1U};
    table_head(&table, (const char *[]){"lost", "nodes", "pods", "dark", "gone", "pending",
                                        "below-budget", "preempted"});
    size_t shown = MIN(audit->outages.count, MOST_OUTAGE_ROWS);
    for (const struct outage *outage = audit->outages.items; outage < audit->outages.items + shown;
         outage++) {
        table_add(&table, STYLE_PLAIN, "%s", outage->domain);
        add_count(&table, (int64_t)outage->nodes.count, STYLE_PLAIN);
        add_count(&table, outage->pods_lost, STYLE_PLAIN);
        add_count(&table, outage->dark, STYLE_BAD);
        add_count(&table, outage->gone, STYLE_BAD);
        add_count(&table, outage->pending, STYLE_WARNING);
        add_count(&table, outage->below_budget, STYLE_WARNING);
        add_count(&table, outage->preempted, STYLE_WARNING);
    }
    terminal_table(terminal, 2, &table);
    if (shown < audit->outages.count)
        terminal_line(terminal, 2, STYLE_FAINT, "and %zu more", audit->outages.count - shown);
    return shown < audit->outages.count;
}

static void write_impact(const struct impact *impact, struct terminal *terminal)
{
    struct buffer sentences = {0};
    impact_describe(impact, &sentences);
    terminal_begin(terminal, 2, 4);
    terminal_add(terminal, impact->harm >= HARM_GONE ? STYLE_BAD : STYLE_WARNING, "%-12s ",
                 harm_name(impact->harm));
    terminal_add(terminal, STYLE_BOLD, " %s", impact->workload->title);
    terminal_add(terminal, STYLE_PLAIN, " in %s", impact->workload->namespace);
    terminal_end(terminal);
    terminal_begin(terminal, 16, 16);
    terminal_add(terminal, STYLE_PLAIN, "%s", buffer_text(&sentences));
    terminal_end(terminal);
    buffer_free(&sentences);
}

/* Only more replicas would help them, so they must not crowd out what can be mended. */
static void write_singles(const struct outage *outage, struct terminal *terminal)
{
    struct arena arena = {0};
    struct names names = {0};
    int64_t pending = 0;
    EACH_POINTER (impact, outage->impacts) {
        if (impact_is_single(impact)) {
            VEC_PUSH(
                &arena, &names,
                arena_printf(&arena, "%s/%s", impact->workload->namespace, impact->workload->name));
            pending += impact->pending > 0;
        }
    }
    terminal_begin(terminal, 2, 16);
    terminal_add(terminal, STYLE_WARNING, "%-12s ", harm_name(HARM_DARK));
    terminal_add(terminal, STYLE_PLAIN, " %zu single replicas", names.count);
    if (pending)
        terminal_add(terminal, STYLE_PLAIN, ", %" PRId64 " left Pending", pending);
    terminal_add(terminal, STYLE_PLAIN, ": %s", names_brief(names, "and", &arena));
    terminal_end(terminal);
    arena_free(&arena);
}

static bool write_outage(const struct outage *outage, struct terminal *terminal)
{
    bool folds = outage->dark_singles > 1;
    size_t harmed = 0;
    terminal_gap(terminal);
    terminal_line(terminal, 0, STYLE_BOLD, "If %s is lost", outage->domain);
    EACH_POINTER (impact, outage->impacts)
        if (impact->harm != HARM_NONE && !(folds && impact_is_single(impact)) &&
            harmed++ < MOST_IMPACTS)
            write_impact(impact, terminal);
    if (harmed > MOST_IMPACTS)
        terminal_line(terminal, 2, STYLE_FAINT, "and %zu more", harmed - MOST_IMPACTS);
    if (folds)
        write_singles(outage, terminal);
    return harmed > MOST_IMPACTS;
}

static bool write_outages(const struct audit *audit, struct terminal *terminal)
{
    bool shortened = write_outage_table(audit, terminal);
    size_t shown = 0;
    EACH (outage, audit->outages) {
        if (!outage->impacts.count || outage->impacts.items[0]->harm == HARM_NONE)
            continue;
        if (shown++ == MOST_OUTAGES)
            return true;
        shortened |= write_outage(outage, terminal);
    }
    return shortened;
}

static void write_finding(const struct finding *finding, struct terminal *terminal)
{
    terminal_gap(terminal);
    terminal_begin(terminal, 0, 4);
    terminal_add(terminal, severity_styles[finding->severity],
                 "%s %s:", finding_severity_name(finding->severity), finding->check);
    terminal_add(terminal, STYLE_BOLD, " %s", finding->workload->title);
    terminal_add(terminal, STYLE_PLAIN, " in %s", finding->workload->namespace);
    terminal_end(terminal);
    terminal_begin(terminal, 2, 2);
    terminal_add(terminal, STYLE_PLAIN, "%s", finding->cause);
    terminal_end(terminal);
    terminal_line(terminal, 2, STYLE_GOOD, "Fix: %s", finding->advice);
    terminal_verbatim(terminal, 4, finding->fix);
}

static bool write_findings(const struct audit *audit, struct terminal *terminal)
{
    const struct finding *first = audit->findings.items;
    size_t left = audit->findings.count;
    size_t most = left > MOST_UNGROUPED ? MOST_OF_ONE_CHECK : left;
    bool shortened = false;
    for (size_t alike = 0; left; first += alike, left -= alike) {
        for (alike = 0; alike < left && first[alike].severity == first->severity &&
                        first[alike].check == first->check;
             alike++)
            if (alike < most)
                write_finding(&first[alike], terminal);
        if (alike > most) {
            terminal_gap(terminal);
            terminal_line(terminal, 0, severity_styles[first->severity], "%s %s: and %zu more",
                          finding_severity_name(first->severity), first->check, alike - most);
            shortened = true;
        }
    }
    return shortened;
}

void audit_write_text(const struct audit *audit, const struct report_source *source,
                      struct terminal *terminal)
{
    struct arena arena = {0};
    const char *summary = audit_summarize(audit, &arena), *scope = audit_scope(audit, &arena);
    terminal_line(terminal, 0, STYLE_PLAIN, "Audit of %s%s%s",
                  source_describe(source, (size_t)sched_node_count(audit->sched),
                                  sched_pods(audit->sched)->count, &arena),
                  scope ? "; " : "", scope ? scope : "");
    terminal_line(terminal, 0, STYLE_BOLD, "%s", summary);
    EACH (note, audit->notes)
        terminal_line(terminal, 0, STYLE_PLAIN, "Note: %s", *note);

    bool shortened = audit->outages.count && write_verdicts(audit, terminal);
    shortened |= write_findings(audit, terminal);
    shortened |= audit->outages.count && write_outages(audit, terminal);
    if (shortened) {
        terminal_gap(terminal);
        terminal_line(terminal, 0, STYLE_PLAIN,
                      "This is the worst of it. Narrow the report with -n, or see all of it with "
                      "-o html or -o json.");
        terminal_line(terminal, 0, STYLE_BOLD, "%s", summary);
    }
    arena_free(&arena);
}
