#include "in_effect.h"
#include "plan_digest.h"
#include "source.h"

/* How much of a long plan the text shows. The other formats have it all. */
#define MOST_SECTIONS 50
#define MOST_VIOLATIONS 10
#define MOST_DOMAINS 12
#define MOST_MOVES 20
#define MOST_HELD 10
#define MOST_NAMES 3
#define MOST_POLICIES 20

/* "a, b, c and 4 more" */
static void add_names(struct buffer *out, const char *const *names, size_t count, size_t total,
                      const char *conjunction)
{
    size_t shown = MIN(count, MOST_NAMES);
    for (size_t i = 0; i < shown; i++) {
        if (i && i + 1 == total)
            buffer_printf(out, " %s ", conjunction);
        else if (i)
            buffer_add_text(out, ", ");
        buffer_add_text(out, names[i]);
    }
    if (total > shown)
        buffer_printf(out, " %s %zu more", conjunction, total - shown);
}

static void write_rest(struct terminal *terminal, int indent, size_t total, size_t shown,
                       const char *noun)
{
    if (total > shown)
        terminal_line(terminal, indent, STYLE_FAINT, "and %zu more %s%s", total - shown, noun,
                      text_plural(total - shown));
}

/* Of many domains, those that change come first, and then the fullest and the emptiest. */
static bool *choose_domains(const struct violation *violation, struct arena *arena)
{
    const struct domain_count *domains = violation->domains.items;
    size_t count = violation->domains.count, fullest = 0, emptiest = 0, room = MOST_DOMAINS - 2;
    bool *chosen = ARENA_ARRAY(arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        fullest = domains[i].before > domains[fullest].before ? i : fullest;
        emptiest = domains[i].before < domains[emptiest].before ? i : emptiest;
        if (count <= MOST_DOMAINS) {
            chosen[i] = true;
        } else if (room && domains[i].before != domains[i].after) {
            chosen[i] = true;
            room--;
        }
    }
    chosen[fullest] = chosen[emptiest] = true;
    return chosen;
}

static void write_domains(const struct violation *violation, struct arena *arena,
                          struct terminal *terminal)
{
    const bool *chosen = choose_domains(violation, arena);
    const char *slash = strrchr(violation->topology_key, '/');
    struct table table = {.columns = 3, .right_aligned = 1 << 1 | 1 << 2};
    table_head(&table,
               (const char *[]){slash ? slash + 1 : violation->topology_key, "before", "after"});
    size_t shown = 0;
    EACH (domain, violation->domains) {
        if (!chosen[domain - violation->domains.items])
            continue;
        table_add(&table, STYLE_PLAIN, "%s", domain->name);
        table_add(&table, STYLE_PLAIN, "%d", domain->before);
        table_add(&table, domain->before == domain->after ? STYLE_PLAIN : STYLE_BOLD, "%d",
                  domain->after);
        shown++;
    }
    terminal_table(terminal, 4, &table);
    write_rest(terminal, 4, violation->domains.count + violation->domains_omitted, shown, "domain");
}

static void write_violation(struct plan_digest *digest, const struct violation *violation,
                            struct terminal *terminal)
{
    terminal_begin(terminal, 2, 4);
    terminal_add(terminal, STYLE_PLAIN, "%s", violation->rule);
    if (!text_empty(violation->detail))
        terminal_add(terminal, STYLE_PLAIN, ": %s", violation->detail);
    if (violation->cured)
        terminal_add(terminal, STYLE_GOOD, " [%s]", digest->started ? "cured" : "would be cured");
    else
        terminal_add(terminal, STYLE_WARNING, " [remains]");
    terminal_end(terminal);
    if (violation->topology_key && violation->domains.count)
        write_domains(violation, &digest->arena, terminal);
}

static void describe_landing(const struct move *move, struct buffer *out)
{
    if (move->outcome != OUTCOME_PLANNED && move->landed_on) {
        buffer_add_text(out, move->landed_on);
        if (move->replacement)
            buffer_printf(out, " as %s", move->replacement);
    } else if (move->step.for_autoscaler) {
        buffer_add_text(out, "a node that the autoscaler is to add");
    } else if (!move->to.count) {
        buffer_add_text(out, "(no landing predicted)");
    } else {
        add_names(out, move->to.items, move->to.count, MAX(move->to_count, move->to.count), "or");
        if (move->to_domain && !texts_have(move->to, move->to_domain))
            buffer_printf(out, " in %s", move->to_domain);
        if (move->certainty != CERTAINTY_CERTAIN)
            buffer_printf(out, " (%s)", certainty_name(move->certainty));
    }
}

static enum style outcome_style(enum outcome outcome)
{
    if (outcome_is_miss(outcome))
        return STYLE_BAD;
    if (outcome == OUTCOME_LANDED || outcome == OUTCOME_REMOVED)
        return STYLE_GOOD;
    return outcome == OUTCOME_PLANNED ? STYLE_PLAIN : STYLE_WARNING;
}

void move_describe(const struct move *move, struct buffer *out)
{
    buffer_printf(out, "%s -> ", text_empty(move->from) ? "(no node)" : move->from);
    describe_landing(move, out);
    if (move->step.method == METHOD_SURGE)
        buffer_add_text(out, ", by surge");
    if (move->step.steered_to)
        buffer_add_text(out, ", by nomination");
    if (move->step.steered_from.count) {
        buffer_add_text(out, ", steered away from ");
        add_names(out, move->step.steered_from.items, move->step.steered_from.count,
                  move->step.steered_from.count, "and");
    }
    if (move->makes_room_for)
        buffer_printf(out, ", to make room for %s", move->makes_room_for);
    else if (move->violation->strategy != STRATEGY_DRAIN &&
             !text_eq(move->violation->workload, move->workload))
        buffer_printf(out, ", for %s", move->violation->workload);
    if (move->step.goes_dark)
        buffer_add_text(out, " [goes dark]");
    if (move->risk)
        buffer_printf(out, " [risk: %s]", move->risk);
    if (move->note)
        buffer_printf(out, ": %s", move->note);
}

static void add_move(const struct move *move, bool detailed, struct table *table)
{
    struct buffer route = {0};
    move_describe(move, &route);
    if (detailed)
        table_add(table, STYLE_FAINT, "wave %d", move->wave);
    table_add(table, outcome_style(move->outcome), "%s", outcome_name(move->outcome));
    table_add(table, STYLE_PLAIN, "%s", move->pod->meta.name);
    table_add(table, STYLE_PLAIN, "%s", buffer_text(&route));
    buffer_free(&route);
}

/* A miss is shown however many moves came before it. */
static void write_moves(const struct section *section, bool detailed, struct terminal *terminal)
{
    struct table table = {.columns = detailed ? 4 : 3};
    size_t shown = 0;
    EACH_POINTER (move, section->moves) {
        if (shown < MOST_MOVES || outcome_is_miss(move->outcome)) {
            add_move(move, detailed, &table);
            shown++;
        }
    }
    terminal_table(terminal, 2, &table);
    write_rest(terminal, 2, section->moves.count, shown, "move");
}

static void write_held(const struct held_group *held, struct terminal *terminal)
{
    for (size_t i = 0; i < held->blocks.count; i++) {
        const struct block *block = held->blocks.items[i];
        terminal_begin(terminal, 2, 4);
        terminal_add(terminal, STYLE_WARNING, "%s (%s):", i ? "also" : "held",
                     hold_reason_name(block->reason));
        terminal_add(terminal, STYLE_PLAIN, " %s", block->message);
        terminal_end(terminal);
    }
    EACH_POINTER (step, held->steps) {
        terminal_begin(terminal, 2, 4);
        terminal_add(terminal, STYLE_BOLD, "next:");
        terminal_add(terminal, STYLE_PLAIN, " %s", step);
        terminal_end(terminal);
    }
    struct buffer names = {0};
    add_names(&names, held->pods.items, held->pods.count, held->pods.count, "and");
    if (names.length)
        terminal_line(terminal, 4, STYLE_FAINT, "%s", buffer_text(&names));
    buffer_free(&names);
}

static void write_section(struct plan_digest *digest, const struct section *section,
                          struct terminal *terminal)
{
    const struct policy *policy = policy_for(digest->report->policies, section->namespace);
    terminal_gap(terminal);
    terminal_begin(terminal, 0, 4);
    terminal_add(terminal, STYLE_BOLD, "%s", section->workload);
    if (!text_empty(section->namespace))
        terminal_add(terminal, STYLE_PLAIN, " in %s", section->namespace);
    if (policy->namespace)
        terminal_add(terminal, STYLE_FAINT, " (policy %s)", policy->file);
    terminal_end(terminal);
    for (size_t i = 0; i < MIN(section->violations.count, MOST_VIOLATIONS); i++)
        write_violation(digest, section->violations.items[i], terminal);
    write_rest(terminal, 2, section->violations.count, MOST_VIOLATIONS, "violation");
    write_moves(section, digest->report->detailed, terminal);
    struct held_groups held = section_group_held(section, &digest->arena);
    for (size_t i = 0; i < MIN(held.count, MOST_HELD); i++)
        write_held(held.items[i], terminal);
    write_rest(terminal, 2, held.count, MOST_HELD, "reason");
}

static void write_held_totals(const struct plan_digest *digest, struct terminal *terminal)
{
    struct table table = {.columns = 2, .right_aligned = 1 << 0};
    for (enum hold_reason reason = 0; reason < HOLD_REASON_COUNT; reason++) {
        if (digest->held_by_reason[reason]) {
            table_add(&table, STYLE_PLAIN, "%zu", digest->held_by_reason[reason]);
            table_add(&table, STYLE_PLAIN, "%s", hold_reason_name(reason));
        }
    }
    terminal_gap(terminal);
    terminal_line(terminal, 0, STYLE_BOLD, "Pods held, by reason");
    terminal_table(terminal, 2, &table);
}

/* For a namespace's policy, only the settings that differ from the cluster's. */
static void write_policy(const struct policy *policy, struct labels inherited,
                         struct plan_digest *digest, struct terminal *terminal)
{
    terminal_begin(terminal, 0, 2);
    if (policy->namespace)
        terminal_add(terminal, STYLE_BOLD, "Policy for namespace %s:", policy->namespace);
    else
        terminal_add(terminal, STYLE_BOLD, "Policy:");
    terminal_add(terminal, STYLE_PLAIN, " %s", policy->file);
    terminal_end(terminal);
    if (policy->off_reason)
        terminal_line(terminal, 2, policy->broken ? STYLE_BAD : STYLE_WARNING, "off: %s",
                      policy->off_reason);
    if (policy->broken || !digest->report->detailed)
        return;
    struct table table = {.columns = 2};
    struct labels settings = policy_in_effect(policy, &digest->arena);
    EACH (setting, settings) {
        bool same = false;
        EACH (other, inherited)
            same |= text_eq(other->key, setting->key) && text_eq(other->value, setting->value);
        if (!same) {
            table_add(&table, STYLE_FAINT, "%s", setting->key);
            table_add(&table, STYLE_FAINT, "%s", setting->value);
        }
    }
    if (policy->namespace) {
        table_add(&table, STYLE_FAINT, "%s", table.cells.count ? "the rest" : "all settings");
        table_add(&table, STYLE_FAINT, "as %s",
                  policy->platform && policy->platform->namespace ? policy->platform->file
                                                                  : "the cluster's");
    }
    terminal_table(terminal, 2, &table);
}

/* A broken file is shown however many came before it. */
static void write_policies(struct plan_digest *digest, struct terminal *terminal)
{
    const struct policy_set *policies = digest->report->policies;
    struct labels inherited = policy_in_effect(&policies->cluster, &digest->arena);
    terminal_gap(terminal);
    write_policy(&policies->cluster, (struct labels){0}, digest, terminal);
    size_t shown = 0;
    EACH (policy, policies->namespaces) {
        if (shown < MOST_POLICIES || policy->broken) {
            write_policy(policy, inherited, digest, terminal);
            shown++;
        }
    }
    write_rest(terminal, 0, policies->namespaces.count, shown, "policy file");
}

static void write_freed(const struct plan_digest *digest, struct terminal *terminal)
{
    struct buffer names = {0};
    EACH (name, digest->report->plan->freed.names)
        buffer_printf(&names, "%s%s", names.length ? ", " : "", *name);
    if (names.length)
        terminal_line(terminal, 0, STYLE_PLAIN, "%s: %s",
                      digest->evictions ? "Freed" : "To be freed", buffer_text(&names));
    buffer_free(&names);
}

static bool any_only_reported(const struct plan_report *report)
{
    EACH_POINTER (move, report->plan->moves)
        if (policy_mode(report->policies, move->namespace) != MODE_ENFORCE)
            return true;
    return false;
}

/* The one thing most worth doing about the whole report, or NULL. */
static const char *next_step(const struct plan_digest *digest)
{
    const struct plan_report *report = digest->report;
    if (digest->misses)
        return "find out why the replacements that missed did, with kubectl describe pod.";
    if (digest->outcomes[OUTCOME_RELEASED])
        return "run respread again, or respread cleanup, to end the surges that are left.";
    if (digest->outcomes[OUTCOME_PLANNED] && !report->dry_run)
        return "to make these moves, set respread.mode: enforce.";
    if (digest->outcomes[OUTCOME_PLANNED])
        return any_only_reported(report)
                   ? "to make all these moves, set respread.mode: enforce wherever it is report, "
                     "and "
                     "run this on the cluster without --dry-run."
                   : "to make these moves, run this on the cluster without --dry-run.";
    if (report->plan->freed.names.count)
        return "let your autoscaler remove the freed nodes, or drain and remove them yourself.";
    if (report->unlocks.list.count)
        return "see \"What would unlock more\" at the end.";
    return digest->held_pods ? "see why the held pods stay, and the step under each." : NULL;
}

static void write_summary(struct plan_digest *digest, struct terminal *terminal)
{
    const struct plan_report *report = digest->report;
    const struct plan *plan = report->plan;
    const char *next = next_step(digest);
    terminal_line(terminal, 0, digest->misses ? STYLE_BAD : STYLE_BOLD, "%s", digest->summary);
    write_freed(digest, terminal);
    if (plan->ended)
        terminal_line(terminal, 0, STYLE_WARNING, "Ended early: %s", plan->ended);
    EACH (warning, plan->warnings)
        terminal_line(terminal, 0, STYLE_WARNING, "Warning: %s", *warning);
    if (next)
        terminal_line(terminal, 0, STYLE_PLAIN, "Next: %s", next);
    terminal_line(
        terminal, 0, STYLE_FAINT, "%s %s", report->dry_run ? "Dry run on" : "Cycle on",
        source_describe(&report->source, plan->node_count, plan->pod_count, &digest->arena));
}

static void write_unlocks(const struct unlocks *unlocks, struct terminal *terminal)
{
    if (!unlocks->list.count && !unlocks->left_out)
        return;
    terminal_gap(terminal);
    terminal_line(terminal, 0, STYLE_BOLD, "What would unlock more");
    EACH (unlock, unlocks->list)
        terminal_line(terminal, 2, STYLE_PLAIN, "%s", unlock->message);
    if (unlocks->left_out)
        terminal_line(terminal, 2, STYLE_FAINT, "%s", unlocks->left_out);
}

void plan_write_text(struct plan_digest *digest, struct terminal *terminal)
{
    size_t count = digest->sections.count;
    write_summary(digest, terminal);
    if (digest->held_pods && digest->report->plan->held.count > MOST_HELD)
        write_held_totals(digest, terminal);
    for (size_t i = 0; i < MIN(count, MOST_SECTIONS); i++)
        write_section(digest, digest->sections.items[i], terminal);
    if (count > MOST_SECTIONS) {
        terminal_gap(terminal);
        terminal_line(terminal, 0, STYLE_BOLD,
                      "And %zu more workload%s. Narrow the report with -n, or see all of it with "
                      "-o html or -o json.",
                      count - MOST_SECTIONS, text_plural(count - MOST_SECTIONS));
    }
    write_policies(digest, terminal);
    if (count > MOST_HELD) {
        terminal_gap(terminal);
        terminal_line(terminal, 0, STYLE_BOLD, "%s", digest->summary);
    }
    write_unlocks(&digest->report->unlocks, terminal);
}
