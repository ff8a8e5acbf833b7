#include "prospects_report.h"
#include "respread/inspect_report.h"

#define MOST_PLACED 20
#define MOST_PREEMPTING 20
#define MOST_REASONS 10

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
    if (simulation->removed.count)
        terminal_add(terminal, STYLE_PLAIN, ", without %s",
                     names_brief(simulation->removed, "and", arena));
    terminal_end(terminal);
    if (simulation->served_first)
        terminal_line(terminal, 2, STYLE_FAINT,
                      "%zu other pod%s that had no node would be placed first",
                      simulation->served_first, text_plural(simulation->served_first));
    if (simulation->preempted.count)
        terminal_line(terminal, 2, STYLE_WARNING, "pods that had no node would preempt %s",
                      names_brief(simulation->preempted, "and", arena));
    if (simulation->gone.count)
        terminal_line(terminal, 2, STYLE_WARNING, "no controller would replace %s",
                      names_brief(simulation->gone, "and", arena));
    if (simulation->stranded.count)
        terminal_line(terminal, 2, STYLE_WARNING, "no other node has room for %s",
                      names_brief(simulation->stranded, "and", arena));
    EACH_POINTER (note, simulation->notes)
        terminal_line(terminal, 2, STYLE_FAINT, "%s", note);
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
    if (placement->fate == FATE_PREEMPTS)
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

bool simulation_write_text(const struct simulation *simulation, FILE *out, struct error *error)
{
    struct terminal terminal = terminal_open(out);
    struct arena arena = {0};
    bool has_ties = false;
    write_cluster(simulation, &arena, &terminal);
    EACH (workload, simulation->workloads) {
        write_headline(workload, &arena, &terminal);
        EACH_POINTER (note, workload->notes)
            terminal_line(&terminal, 2, STYLE_WARNING, "%s", note);
        write_placed(workload, &arena, &terminal);
        write_unplaced(workload, &arena, &terminal);
        has_ties |= workload->has_ties;
    }
    if (has_ties) {
        terminal_gap(&terminal);
        terminal_line(
            &terminal, 0, STYLE_FAINT,
            "The scheduler chooses at random among equal nodes; this is one way it can go.");
    }
    arena_free(&arena);
    return terminal_finish(&terminal, error);
}
