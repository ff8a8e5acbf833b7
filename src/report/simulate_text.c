#include "prospects_report.h"
#include "respread/inspect_report.h"

#define MOST_PLACED 20
#define MOST_PREEMPTING 20
#define MOST_REASONS 10
#define MOST_DISPLACED 20 /* of each outcome */

static const struct {
    const char *words;
    enum style style;
} fates[FATE_COUNT] = {
    [FATE_RUNNING] = {"running", STYLE_PLAIN},
    [FATE_PLACED] = {"placed", STYLE_GOOD},
    [FATE_PREEMPTS] = {"placed by preemption", STYLE_WARNING},
    [FATE_PENDING] = {"Pending", STYLE_BAD},
    [FATE_NOT_CREATED] = {"not created", STYLE_BAD},
};

static void write_cluster(const struct simulation *simulation, struct arena *arena,
                          struct terminal *terminal)
{
    terminal_begin(terminal, 0, 2);
    terminal_add(terminal, STYLE_PLAIN, "On %zu node%s", simulation->node_count,
                 text_plural(simulation->node_count));
    if (simulation->cordoned.count)
        terminal_add(terminal, STYLE_PLAIN, ", with %s cordoned",
                     names_brief(simulation->cordoned, "and", arena));
    if (simulation->drained.count)
        terminal_add(terminal, STYLE_PLAIN, ", with %s drained",
                     names_brief(simulation->drained, "and", arena));
    if (simulation->removed.count)
        terminal_add(terminal, STYLE_PLAIN, ", without %s",
                     names_brief(simulation->removed, "and", arena));
    terminal_end(terminal);
    if (simulation->served_first)
        terminal_line(terminal, 2, STYLE_FAINT,
                      "%zu other pod%s that had no node would be placed first",
                      simulation->served_first, text_plural(simulation->served_first));
    if (simulation->still_pending)
        terminal_line(terminal, 2, STYLE_FAINT, "%zu pod%s waiting already would find no node",
                      simulation->still_pending,
                      simulation->still_pending == 1 ? " that is" : "s that are");
    EACH_POINTER (note, simulation->notes)
        terminal_line(terminal, 2, STYLE_FAINT, "%s", note);
}

/* In brief, where the manifests are the subject. */
static void write_harms(const struct simulation *simulation, struct arena *arena,
                        struct terminal *terminal)
{
    const struct {
        const char *words;
        struct names names;
    } harms[] = {
        {"no other node would take", simulation->stranded},
        {"the scheduler would find only an unfit node for", simulation->unfit},
        {"respread cannot judge", simulation->unknown},
        {"no controller would replace", simulation->gone},
        {"pods that had no node would preempt", simulation->preempted},
    };
    for (size_t i = 0; i < COUNT_OF(harms); i++)
        if (harms[i].names.count)
            terminal_line(terminal, 2, STYLE_WARNING, "%s %s", harms[i].words,
                          names_brief(harms[i].names, "and", arena));
}

static void write_dark(const struct simulation *simulation, struct terminal *terminal)
{
    size_t shown = MIN(simulation->dark.count, MOST_DISPLACED);
    for (size_t i = 0; i < shown; i++) {
        terminal_begin(terminal, 2, 11);
        terminal_add(terminal, STYLE_WARNING, "%-9s", "dark");
        terminal_add(terminal, STYLE_PLAIN, "%s in %s loses its last Ready pod",
                     simulation->dark.items[i].title, simulation->dark.items[i].namespace);
        terminal_end(terminal);
    }
    if (shown < simulation->dark.count)
        terminal_line(terminal, 2, STYLE_FAINT, "and %zu more go dark",
                      simulation->dark.count - shown);
}

static void write_verdict(const struct simulation *simulation, struct terminal *terminal)
{
    size_t lost = simulation->stranded.count + simulation->unfit.count + simulation->gone.count;
    const char *subject = simulation->drained.count ? "The drain" : "The removal";
    terminal_gap(terminal);
    if (simulation->blocked.count)
        terminal_line(terminal, 0, STYLE_BAD, "The drain would hang on %zu pod%s",
                      simulation->blocked.count, text_plural(simulation->blocked.count));
    else if (simulation->returned.count)
        terminal_line(terminal, 0, STYLE_BAD, "The drain would leave %zu pod%s on a drained node",
                      simulation->returned.count, text_plural(simulation->returned.count));
    else if (lost)
        terminal_line(terminal, 0, STYLE_BAD, "%s would strand %zu pod%s", subject, lost,
                      text_plural(lost));
    else if (simulation->unknown.count)
        terminal_line(terminal, 0, STYLE_WARNING,
                      "%s would move %zu pod%s that respread cannot judge", subject,
                      simulation->unknown.count, text_plural(simulation->unknown.count));
    else
        terminal_line(terminal, 0, STYLE_GOOD, "%s would %s", subject,
                      simulation->displaced.count ? "find every pod a node" : "move no pod");
}

static void write_displaced(const struct simulation *simulation, struct terminal *terminal)
{
    static const enum style styles[] = {
        [DISPLACED_BLOCKED] = STYLE_BAD,     [DISPLACED_PENDING] = STYLE_BAD,
        [DISPLACED_RETURNS] = STYLE_BAD,     [DISPLACED_UNFIT] = STYLE_BAD,
        [DISPLACED_UNKNOWN] = STYLE_WARNING, [DISPLACED_GONE] = STYLE_WARNING,
        [DISPLACED_MOVES] = STYLE_GOOD};
    size_t shown[COUNT_OF(styles)] = {0}, omitted = 0;
    EACH (pod, simulation->displaced) {
        if (shown[pod->outcome]++ >= MOST_DISPLACED) {
            omitted++;
            continue;
        }
        terminal_begin(terminal, 2, 11);
        terminal_add(terminal, styles[pod->outcome], "%-9s", displacement_name(pod->outcome));
        terminal_add(terminal, STYLE_PLAIN, "%s %s %s", pod->pod, pod->to ? "from" : "on",
                     pod->from);
        if (pod->to)
            terminal_add(terminal, STYLE_PLAIN, " to %s", pod->to);
        if (pod->preempted_by)
            terminal_add(terminal, STYLE_WARNING, ", preempted for %s", pod->preempted_by);
        terminal_end(terminal);
        if (pod->reason) {
            terminal_begin(terminal, 11, 11);
            terminal_add(terminal, STYLE_FAINT, "%s", pod->reason);
            terminal_end(terminal);
        }
    }
    if (omitted)
        terminal_line(terminal, 2, STYLE_FAINT, "and %zu more; -o json lists them all", omitted);
}

static void write_headline(const struct simulated_workload *workload, struct arena *arena,
                           struct terminal *terminal)
{
    terminal_gap(terminal);
    terminal_begin(terminal, 0, 2);
    terminal_add(terminal, STYLE_BOLD, "%s", workload->title);
    terminal_add(terminal, STYLE_PLAIN, " in %s:", workload->namespace);
    const char *comma = "";
    for (enum fate fate = 0; fate < FATE_COUNT; fate++) {
        if (!workload->fates[fate])
            continue;
        terminal_add(terminal, STYLE_PLAIN, "%s", comma);
        terminal_add(terminal, fates[fate].style, " %zu %s", workload->fates[fate],
                     fates[fate].words);
        comma = ",";
    }
    if (workload->unfit)
        terminal_add(terminal, STYLE_BAD, ", %zu of them on an unfit node", workload->unfit);
    if (!workload->placements.count)
        terminal_add(terminal, STYLE_PLAIN, " no replicas");
    terminal_end(terminal);
    struct table table = {.columns = 2};
    EACH (distribution, workload->distributions) {
        table_add(&table, STYLE_FAINT, "%s", distribution->key);
        table_add(&table, STYLE_PLAIN, "%s", domains_describe(distribution->domains, arena));
    }
    terminal_table(terminal, 2, &table);
}

static void add_placement(const struct placement *placement, struct arena *arena,
                          struct table *table)
{
    table_add(table, STYLE_PLAIN, "%s", placement->pod);
    table_add(table, fates[placement->fate].style, "%s", placement->node->meta.name);
    if (placement->unfit)
        table_add(table, STYLE_BAD, "cannot work there: %s", placement->unfit);
    else if (placement->fate == FATE_PREEMPTS)
        table_add(table, STYLE_WARNING, "preempts %s", victims_describe(placement->victims, arena));
    else if (placement->ties.count > 3)
        table_add(table, STYLE_FAINT, "or one of several others");
    else if (placement->ties.count)
        table_add(table, STYLE_FAINT, "or %s", names_brief(placement->ties, "or", arena));
    else
        table_add(table, STYLE_FAINT, "%s",
                  placement->fate == FATE_RUNNING ? "runs there now" : "");
}

/* Of many pods, those that preempt matter most, and those that only stay least. */
static void write_placed(const struct simulated_workload *workload, struct arena *arena,
                         struct terminal *terminal)
{
    size_t room[FATE_COUNT] = {[FATE_PLACED] = MOST_PLACED, [FATE_PREEMPTS] = MOST_PREEMPTING};
    room[FATE_RUNNING] = workload->placements.count <= MOST_PLACED ? MOST_PLACED : 0;
    struct table table = {.columns = 3};
    size_t omitted = 0;
    EACH (placement, workload->placements) {
        if (room[placement->fate]) {
            room[placement->fate]--;
            add_placement(placement, arena, &table);
        } else {
            omitted += placement->node != NULL;
        }
    }
    terminal_gap(terminal);
    terminal_table(terminal, 2, &table);
    if (omitted)
        terminal_line(terminal, 2, STYLE_FAINT, "and %zu more; -o json lists them all", omitted);
}

static bool fare_alike(const struct placement *a, const struct placement *b)
{
    bool alike = a->reasons.count == b->reasons.count;
    for (size_t i = 0; alike && i < a->reasons.count; i++)
        alike = text_eq(a->reasons.items[i], b->reasons.items[i]);
    return alike;
}

/* Neighbours that have one reason share a paragraph. */
static void write_unplaced(const struct simulated_workload *workload, struct arena *arena,
                           struct terminal *terminal)
{
    const struct placement *at = workload->placements.items;
    size_t count = workload->placements.count, shown = 0, omitted = 0;
    for (size_t i = 0; i < count;) {
        const struct placement *first = &at[i];
        struct names pods = {0};
        for (; i < count && fare_alike(&at[i], first); i++)
            VEC_PUSH(arena, &pods, at[i].pod);
        if (first->node)
            continue;
        if (shown++ >= MOST_REASONS) {
            omitted += pods.count;
            continue;
        }
        terminal_line(terminal, 2, fates[first->fate].style, "%s: %s",
                      names_brief(pods, "and", arena), fates[first->fate].words);
        EACH_POINTER (reason, first->reasons)
            terminal_line(terminal, 4, STYLE_PLAIN, "%s", reason);
    }
    if (omitted)
        terminal_line(terminal, 2, STYLE_FAINT, "and %zu more without a node", omitted);
    if (workload->remedies.count) {
        terminal_gap(terminal);
        terminal_line(terminal, 2, STYLE_BOLD, "Any one of these would let the next pod schedule");
        node_groups_write_text(workload->remedies, 4, arena, terminal);
    }
}

static void write_skipped(const struct simulation *simulation, struct terminal *terminal)
{
    EACH (skipped, simulation->skipped) {
        terminal_gap(terminal);
        terminal_begin(terminal, 0, 2);
        terminal_add(terminal, STYLE_BOLD, "%s", skipped->title);
        terminal_add(terminal, STYLE_PLAIN, " in %s:", skipped->namespace);
        terminal_add(terminal, STYLE_WARNING, " skipped, though it would make pods");
        terminal_end(terminal);
    }
    if (simulation->skipped.count)
        terminal_line(terminal, 2, STYLE_FAINT, "To accept that, annotate it with %s: %s",
                      ANNOTATION_AUDIT_IGNORE, FINDING_NOT_SIMULATED);
}

bool simulation_write_text(const struct simulation *simulation, FILE *out, struct error *error)
{
    struct terminal terminal = terminal_open(out);
    struct arena arena = {0};
    bool has_ties = false;
    write_cluster(simulation, &arena, &terminal);
    if (simulation->drained.count || (simulation->removed.count && !simulation->workloads.count)) {
        write_verdict(simulation, &terminal);
        write_displaced(simulation, &terminal);
        EACH (pod, simulation->displaced)
            has_ties |= pod->to != NULL;
    } else {
        write_harms(simulation, &arena, &terminal);
    }
    write_dark(simulation, &terminal);
    EACH (workload, simulation->workloads) {
        write_headline(workload, &arena, &terminal);
        EACH_POINTER (note, workload->notes)
            terminal_line(&terminal, 2, STYLE_WARNING, "%s", note);
        write_placed(workload, &arena, &terminal);
        write_unplaced(workload, &arena, &terminal);
        has_ties |= workload->has_ties;
    }
    write_skipped(simulation, &terminal);
    if (has_ties) {
        terminal_gap(&terminal);
        terminal_line(
            &terminal, 0, STYLE_FAINT,
            "The scheduler chooses at random among equal nodes; this is one way it can go.");
    }
    arena_free(&arena);
    return terminal_finish(&terminal, error);
}
