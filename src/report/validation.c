#include "respread/validation.h"

#include "in_effect.h"
#include "respread/json_writer.h"
#include "respread/log.h"
#include "respread/terminal.h"

struct policies VEC(struct policy);

/* The policies to show. One that is the cluster's but has a namespace governs it by default. */
static struct policies shown_policies(const struct validation *validation,
                                      const struct policy_set *set, struct arena *arena)
{
    struct policies shown = {0};
    if (validation->namespace) {
        struct policy policy = *policy_for(set, validation->namespace);
        policy.namespace = validation->namespace;
        policy.mode = policy_mode(set, validation->namespace);
        VEC_PUSH(arena, &shown, policy);
        return shown;
    }
    VEC_PUSH(arena, &shown, set->cluster);
    EACH (policy, set->namespaces)
        VEC_PUSH(arena, &shown, *policy);
    return shown;
}

/* A report's settings, with the details in place of its summaries. */
static struct labels settings_of(const struct policy *policy, struct arena *arena)
{
    struct VEC(struct label) all = {0};
    struct labels brief = policy_in_effect(policy, arena);
    struct labels details = policy_details(policy, arena);
    EACH (row, brief)
        if (!text_eq(row->key, "strategies") && !text_eq(row->key, "windows"))
            VEC_PUSH(arena, &all, *row);
    EACH (row, details)
        VEC_PUSH(arena, &all, *row);
    return (struct labels){all.items, all.count};
}

/* Rows that `inherited` has too are left out. */
static void write_rows(struct terminal *terminal, int indent, struct labels rows,
                       struct labels inherited)
{
    struct table table = {.columns = 2};
    EACH (row, rows) {
        if (text_eq(labels_get(inherited, row->key), row->value))
            continue;
        table_add(&table, STYLE_FAINT, "%s", row->key);
        table_add(&table, STYLE_PLAIN, "%s", row->value);
    }
    EACH (row, inherited) {
        if (labels_get(rows, row->key))
            continue;
        table_add(&table, STYLE_FAINT, "%s", row->key);
        table_add(&table, STYLE_PLAIN, "none");
    }
    terminal_table(terminal, indent, &table);
}

/* `beneath` is whose DefaultEvictors apply too, or NULL. */
static void write_profiles(struct terminal *terminal, struct profiles profiles, const char *beneath,
                           struct arena *arena)
{
    EACH (profile, profiles) {
        terminal_line(terminal, 2, STYLE_PLAIN, "profile %s%s", profile->name,
                      profile->strategies.count ? "" : ": enables nothing");
        if (!profile->strategies.count)
            continue;
        terminal_line(terminal, 4, STYLE_PLAIN, "DefaultEvictor%s%s",
                      beneath ? ", on top of the " : "", beneath ? beneath : "");
        write_rows(terminal, 6, evictor_details(&profile->evictor, arena), (struct labels){0});
        EACH (strategy, profile->strategies) {
            terminal_line(terminal, 4, STYLE_PLAIN, "%s", strategy_name(strategy->id));
            write_rows(terminal, 6, strategy_details(strategy, arena), (struct labels){0});
        }
    }
}

static bool same_strategies(const struct policy *policy, const struct policy *cluster)
{
    for (size_t i = 0; !policy->own_profiles && i < policy->profiles.count; i++) {
        if (i >= cluster->profiles.count)
            return false;
        const struct profile *a = &policy->profiles.items[i];
        const struct profile *b = &cluster->profiles.items[i];
        if (a->strategies.count != b->strategies.count)
            return false;
        for (size_t j = 0; j < a->strategies.count; j++)
            if (a->strategies.items[j].id != b->strategies.items[j].id)
                return false;
    }
    return !policy->own_profiles;
}

/* With `cluster`, which is shown above it, only what differs from that. */
static void write_policy(struct terminal *terminal, const struct policy *policy,
                         const struct policy *cluster, struct arena *arena)
{
    terminal_gap(terminal);
    terminal_line(terminal, 0, STYLE_BOLD, "%s%s: %s", policy->namespace ? "Namespace " : "Cluster",
                  policy->namespace ? policy->namespace : "", policy->file);
    if (policy->off_reason) {
        terminal_line(terminal, 2, STYLE_BAD, "off: %s", policy->off_reason);
        return;
    }
    write_rows(terminal, 2, settings_of(policy, arena),
               cluster ? settings_of(cluster, arena) : (struct labels){0});
    if (!cluster || !same_strategies(policy, cluster))
        write_profiles(terminal, policy->profiles, policy->own_profiles ? "cluster's" : NULL,
                       arena);
    if (policy->tenant_profiles) {
        terminal_line(terminal, 2, STYLE_BOLD, "of what those would move, the tenant allows%s",
                      policy->tenant_profiles->count ? ":" : " nothing");
        write_profiles(terminal, *policy->tenant_profiles, "platform's", arena);
    }
    if (cluster)
        terminal_line(terminal, 2, STYLE_FAINT,
                      "the rest as for the cluster, whose limits%s apply too",
                      cluster->windows.count ? " and windows" : "");
}

/* Of what a sound policy may well mean to do. These are no problems, so --strict passes them. */
static struct problems cautions_of(const struct validation *validation)
{
    struct problems cautions = {0};
    EACH_POINTER (set, validation->sets) {
        struct policies shown = shown_policies(validation, set, &cautions.arena);
        EACH (policy, shown) {
            if (!policy_allows_going_dark(set, policy))
                continue;
            VEC_PUSH(&cautions.arena, &cautions.list,
                     (struct file_problem){
                         SEVERITY_WARNING, policy->file,
                         .message = arena_printf(
                             &cautions.arena,
                             "a workload's only Ready replica may be evicted, which takes it "
                             "down; set respread.surge to whenNeeded%s, or the DefaultEvictor's "
                             "minReplicas above what maxUnavailablePerWorkload lets be down",
                             policy->namespace ? " in the cluster's policy" : "")});
            if (!policy->namespace)
                break; /* the namespaces that inherit it need not say so again */
        }
    }
    return cautions;
}

static void log_problems(const struct problems *problems, struct terminal *terminal)
{
    EACH (problem, problems->list) {
        problem_log(problem, problem->fix ? "; rewritten, it reads:" : "");
        if (!problem->fix)
            continue;
        terminal_verbatim(terminal, 0, problem->fix);
        (void)fflush(terminal->out);
    }
}

bool validation_text(const struct validation *validation, FILE *out, struct error *error)
{
    struct arena arena = {0};
    struct terminal terminal = terminal_open(out);
    EACH_POINTER (set, validation->sets) {
        struct policies shown = shown_policies(validation, set, &arena);
        EACH (policy, shown)
            write_policy(&terminal, policy, policy == shown.items ? NULL : &set->cluster, &arena);
    }
    EACH (profile, validation->scheduler.profiles) {
        terminal_gap(&terminal);
        terminal_line(&terminal, 0, STYLE_BOLD, "Scheduler %s: %s", profile->name,
                      validation->scheduler_file);
        write_rows(&terminal, 2, scheduler_details(profile, &arena), (struct labels){0});
    }
    arena_free(&arena);
    /* The problems come last, where a terminal leaves them in sight. */
    terminal_gap(&terminal);
    (void)fflush(out);

    const struct problems *problems = validation->problems;
    struct problems cautions = cautions_of(validation);
    size_t warnings = problems->warnings + cautions.list.count;
    log_problems(&cautions, &terminal);
    log_problems(problems, &terminal);
    problems_free(&cautions);
    log_info("%s: %zu error%s, %zu warning%s", problems->errors ? "not valid" : "valid",
             problems->errors, text_plural(problems->errors), warnings, text_plural(warnings));
    return terminal_finish(&terminal, error);
}

static void put_rows(struct json_writer *json, const char *key, struct labels rows)
{
    json_open_object(json, key);
    EACH (row, rows)
        json_put_text(json, row->key, row->value);
    json_close(json);
}

static void put_profiles(struct json_writer *json, const char *key, struct profiles profiles,
                         struct arena *arena)
{
    json_open_array(json, key);
    EACH (profile, profiles) {
        json_open_object(json, NULL);
        json_put_text(json, "name", profile->name);
        put_rows(json, "evictor", evictor_details(&profile->evictor, arena));
        json_open_object(json, "strategies");
        EACH (strategy, profile->strategies)
            put_rows(json, strategy_name(strategy->id), strategy_details(strategy, arena));
        json_close(json);
        json_close(json);
    }
    json_close(json);
}

static void put_policy(struct json_writer *json, const struct policy *policy, struct arena *arena)
{
    json_open_object(json, NULL);
    json_put_text(json, "namespace", policy->namespace);
    json_put_text(json, "file", policy->file);
    json_put_text(json, "offReason", policy->off_reason);
    put_rows(json, "settings", settings_of(policy, arena));
    put_profiles(json, "profiles", policy->profiles, arena);
    if (policy->tenant_profiles)
        put_profiles(json, "tenantProfiles", *policy->tenant_profiles, arena);
    json_close(json);
}

static void put_problem(struct json_writer *json, const struct file_problem *problem)
{
    json_open_object(json, NULL);
    json_put_text(json, "severity", problem->severity == SEVERITY_ERROR ? "error" : "warning");
    json_put_text(json, "file", problem->file);
    if (problem->line) {
        json_put_int(json, "line", problem->line);
        json_put_int(json, "column", problem->column);
    }
    json_put_text(json, "message", problem->message);
    json_put_text(json, "fix", problem->fix);
    json_close(json);
}

bool validation_json(const struct validation *validation, FILE *out, struct error *error)
{
    struct arena arena = {0};
    struct json_writer json = {.out = out};
    json_open_object(&json, NULL);
    json_put_text(&json, "apiVersion", "respread/v1");
    json_put_text(&json, "kind", "Validation");
    json_put_bool(&json, "valid", !validation->problems->errors);
    json_open_array(&json, "problems");
    EACH (problem, validation->problems->list)
        put_problem(&json, problem);
    json_close(&json);

    struct problems cautions = cautions_of(validation);
    json_open_array(&json, "cautions");
    EACH (caution, cautions.list)
        put_problem(&json, caution);
    json_close(&json);
    problems_free(&cautions);

    json_open_array(&json, "policies");
    EACH_POINTER (set, validation->sets) {
        struct policies shown = shown_policies(validation, set, &arena);
        EACH (policy, shown)
            put_policy(&json, policy, &arena);
    }
    json_close(&json);

    json_open_object(&json, "schedulers");
    EACH (profile, validation->scheduler.profiles)
        put_rows(&json, profile->name, scheduler_details(profile, &arena));
    json_close(&json);
    json_close(&json);
    arena_free(&arena);
    return json_finish(&json, error);
}
