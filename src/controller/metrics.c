#include "metrics.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "respread/clock.h"

static const double bounds[] = {0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1,  2.5,
                                5,    10,    25,   50,  100,  250, 500};

static const struct metric_info {
    const char *name;
    const char *type;
    const char *help;
    const char *labels[METRIC_MAX_LABELS];
    size_t bucket_count; /* how many of the bounds a histogram uses */
} infos[METRIC_COUNT] = {
    [METRIC_PODS_EVICTED] = {"descheduler_pods_evicted_total",
                             "counter",
                             "Evictions asked for, or planned in a dry run.",
                             {"result", "strategy", "profile", "namespace", "node"},
                             0},
    [METRIC_LOOP_DURATION] = {"descheduler_loop_duration_seconds",
                              "histogram",
                              "Length of a cycle, waiting for replacements included.",
                              {0},
                              15},
    [METRIC_STRATEGY_DURATION] = {"descheduler_strategy_duration_seconds",
                                  "histogram",
                                  "Time that a cycle spent on the strategy's violations.",
                                  {"strategy", "profile"},
                                  13},
    [METRIC_BUILD_INFO] = {"descheduler_build_info",
                           "gauge",
                           "Always 0; the label names the release.",
                           {"app_version"},
                           0},
    [METRIC_VIOLATIONS] = {"respread_violations",
                           "gauge",
                           "Violations left by the last cycle.",
                           {"strategy", "namespace"},
                           0},
    [METRIC_HELD_PODS] =
        {"respread_held_pods", "gauge", "Pods that the last cycle held.", {"reason"}, 0},
    [METRIC_NAMESPACE_HELD_PODS] = {"respread_namespace_held_pods",
                                    "gauge",
                                    "Pods that the last cycle held, each counted once.",
                                    {"namespace", "reason"},
                                    0},
    [METRIC_OUTAGE_DARK] = {"respread_outage_dark_workloads",
                            "gauge",
                            "Workloads that would have no Ready replica if the zone were lost.",
                            {"zone"},
                            0},
    [METRIC_OUTAGE_PENDING] = {"respread_outage_pending_pods",
                               "gauge",
                               "Replacements that would find no node if the zone were lost.",
                               {"zone"},
                               0},
    [METRIC_OUTAGE_BELOW_BUDGET] =
        {"respread_outage_below_budget_workloads",
         "gauge",
         "Workloads that would fall below their budget if the zone were lost.",
         {"zone"},
         0},
    [METRIC_PREDICTIONS] = {"respread_predictions_total",
                            "counter",
                            "Replacements that did as predicted, and those that did not.",
                            {"result"},
                            0},
    [METRIC_MOVES] =
        {"respread_moves_total", "counter", "Moves, by what became of them.", {"outcome"}, 0},
    [METRIC_IN_FLIGHT] =
        {"respread_moves_in_flight", "gauge", "Evicted pods whose replacement is awaited.", {0}, 0},
    [METRIC_METHODS] = {"respread_moves_started_total",
                        "counter",
                        "Moves, by how they were made.",
                        {"method", "steered"},
                        0},
    [METRIC_RELEASED] = {"respread_released_pods",
                         "gauge",
                         "Pods that a surge has taken from their ReplicaSet.",
                         {0},
                         0},
    [METRIC_GATED] = {"respread_gated_pods",
                      "gauge",
                      "Pods that have stayed at respread's scheduling gate.",
                      {"namespace", "pod"},
                      0},
    [METRIC_STUCK] = {"respread_stuck_replacements",
                      "gauge",
                      "Replacements that have failed or are overdue, and are still not Ready.",
                      {0},
                      0},
    [METRIC_CYCLES] =
        {"respread_cycles_total", "counter", "Cycles that ended well, or failed.", {"result"}, 0},
    [METRIC_LAST_SUCCESS] = {"respread_last_successful_cycle_timestamp_seconds",
                             "gauge",
                             "When the last good cycle ended.",
                             {0},
                             0},
    [METRIC_POLICY_FAILED] = {"respread_policy_reload_failed",
                              "gauge",
                              "1 while the cluster policy is broken and an older one is in use.",
                              {0},
                              0},
    [METRIC_BROKEN_POLICIES] = {"respread_broken_namespace_policies",
                                "gauge",
                                "Namespaces that are turned off by a broken policy file.",
                                {0},
                                0},
    [METRIC_BROKEN_TENANTS] = {"respread_broken_tenant_policies",
                               "gauge",
                               "Namespaces that are turned off by their own team's broken policy.",
                               {0},
                               0},
    [METRIC_LEADER] = {"respread_leader", "gauge", "1 if this process runs the cycles.", {0}, 0},
    [METRIC_CACHE_FRESH] = {"respread_cache_fresh",
                            "gauge",
                            "1 while the copy of the cluster is complete and current.",
                            {0},
                            0},
    [METRIC_STATE_FAILURES] = {"respread_state_write_failures_total",
                               "counter",
                               "Failures to save the back-offs and daily move counts.",
                               {0},
                               0},
    [METRIC_PROCESS_START] =
        {"process_start_time_seconds", "gauge", "When the process began.", {0}, 0},
    [METRIC_PROCESS_CPU] =
        {"process_cpu_seconds_total", "counter", "User and system CPU time.", {0}, 0},
    [METRIC_PROCESS_MEMORY] =
        {"process_resident_memory_bytes", "gauge", "Resident memory.", {0}, 0},
};

struct series {
    const char *labels; /* as written: a="b",c="d" */
    double value;       /* a histogram's sum */
    int64_t *buckets;   /* a histogram's counts, cumulative; the last is +Inf */
};

struct family {
    struct arena arena;
    struct map by_labels;
    struct VEC(struct series *) series;
};

struct metrics {
    pthread_mutex_t lock; /* guards the rest */
    struct family families[METRIC_COUNT];
    struct exposure_mark exposure_mark;
};

static void clear_family(struct family *family)
{
    arena_free(&family->arena);
    *family = (struct family){.by_labels.arena = &family->arena};
}

static void write_label(struct buffer *out, const char *name, const char *value)
{
    /* The format has no escape for most control characters, and demands good UTF-8. */
    struct buffer printable = {0};
    buffer_add_printable(&printable, value);
    buffer_printf(out, "%s%s=\"", out->length ? "," : "", name);
    for (const char *at = buffer_text(&printable); *at; at++) {
        if (*at == '"' || *at == '\\')
            buffer_add_text(out, "\\");
        buffer_add(out, at, 1);
    }
    buffer_add_text(out, "\"");
    buffer_free(&printable);
}

static void write_labels(struct buffer *out, const struct metric_info *info,
                         const char *const *values, bool crowded)
{
    buffer_clear(out);
    for (size_t i = 0; values && i < METRIC_MAX_LABELS && info->labels[i]; i++) {
        const char *name = info->labels[i];
        if (!crowded || !(text_eq(name, "node") || text_eq(name, "namespace")))
            write_label(out, name, values[i]);
    }
}

/* The caller holds the lock. */
static struct series *find_series(struct metrics *metrics, enum metric metric,
                                  const char *const *values)
{
    const struct metric_info *info = &infos[metric];
    struct family *family = &metrics->families[metric];
    struct buffer labels = {0};
    write_labels(&labels, info, values, false);
    if (family->series.count >= METRIC_MAX_SERIES &&
        !map_get_text(&family->by_labels, buffer_text(&labels)))
        write_labels(&labels, info, values, true);

    void **slot = map_slot_text(&family->by_labels, buffer_text(&labels));
    if (!*slot) {
        struct series *series = *slot = ARENA_NEW(&family->arena, struct series);
        series->labels = arena_text(&family->arena, buffer_text(&labels));
        if (info->bucket_count)
            series->buckets = ARENA_ARRAY(&family->arena, int64_t, info->bucket_count + 1);
        VEC_PUSH(&family->arena, &family->series, series);
    }
    buffer_free(&labels);
    return *slot;
}

void metrics_set(struct metrics *metrics, enum metric metric, const char *const *labels,
                 double value)
{
    pthread_mutex_lock(&metrics->lock);
    find_series(metrics, metric, labels)->value = value;
    pthread_mutex_unlock(&metrics->lock);
}

void metrics_add(struct metrics *metrics, enum metric metric, const char *const *labels,
                 double value)
{
    size_t bucket_count = infos[metric].bucket_count;
    pthread_mutex_lock(&metrics->lock);
    struct series *series = find_series(metrics, metric, labels);
    series->value += value;
    for (size_t i = 0; series->buckets && i <= bucket_count; i++)
        series->buckets[i] += i == bucket_count || value <= bounds[i];
    pthread_mutex_unlock(&metrics->lock);
}

double metrics_get(struct metrics *metrics, enum metric metric, const char *const *labels)
{
    pthread_mutex_lock(&metrics->lock);
    double value = find_series(metrics, metric, labels)->value;
    pthread_mutex_unlock(&metrics->lock);
    return value;
}

/* The caller holds the lock. */
static void replace_exposure(struct metrics *metrics, struct exposures exposures,
                             struct exposure_mark mark)
{
    clear_family(&metrics->families[METRIC_OUTAGE_DARK]);
    clear_family(&metrics->families[METRIC_OUTAGE_PENDING]);
    clear_family(&metrics->families[METRIC_OUTAGE_BELOW_BUDGET]);
    EACH (exposure, exposures) {
        const char *const *zone = LABELS(exposure->domain);
        find_series(metrics, METRIC_OUTAGE_DARK, zone)->value = (double)exposure->dark;
        find_series(metrics, METRIC_OUTAGE_PENDING, zone)->value = (double)exposure->pending;
        find_series(metrics, METRIC_OUTAGE_BELOW_BUDGET, zone)->value =
            (double)exposure->below_budget;
    }
    metrics->exposure_mark = mark;
}

void metrics_set_exposure(struct metrics *metrics, struct exposures exposures,
                          struct exposure_mark mark)
{
    pthread_mutex_lock(&metrics->lock);
    replace_exposure(metrics, exposures, mark);
    pthread_mutex_unlock(&metrics->lock);
}

struct exposure_mark metrics_exposure_mark(struct metrics *metrics)
{
    pthread_mutex_lock(&metrics->lock);
    struct exposure_mark mark = metrics->exposure_mark;
    pthread_mutex_unlock(&metrics->lock);
    return mark;
}

/* A pod that several strategies hold goes under the first one's reason. */
static void add_held_by_namespace(struct metrics *metrics, const struct plan *plan)
{
    struct arena arena = {0};
    struct map counted = {.arena = &arena};
    EACH (held, plan->held) {
        int fresh = 0;
        EACH_POINTER (pod, held->pods) {
            void **slot =
                map_slot_text(&counted, arena_printf(&arena, "%s/%s", held->namespace, pod));
            fresh += !*slot;
            *slot = &counted;
        }
        if (fresh)
            find_series(metrics, METRIC_NAMESPACE_HELD_PODS,
                        LABELS(held->namespace, hold_reason_name(held->reason)))
                ->value += fresh;
    }
    arena_free(&arena);
}

static size_t add_findings(struct metrics *metrics, const struct plan *plan, bool simulated)
{
    if (!plan)
        return 0;
    size_t total = 0;
    EACH_POINTER (violation, plan->violations) {
        bool remains = simulated || !violation->cured;
        const char *strategy = strategy_name(violation->strategy);
        find_series(metrics, METRIC_VIOLATIONS, LABELS(strategy, violation->namespace))->value +=
            remains;
        total += remains;
    }
    EACH (held, plan->held) {
        const char *reason = hold_reason_name(held->reason);
        find_series(metrics, METRIC_HELD_PODS, LABELS(reason))->value += (double)held->pods.count;
    }
    add_held_by_namespace(metrics, plan);
    return total;
}

size_t metrics_set_findings(struct metrics *metrics, const struct plan *made,
                            const struct plan *simulated)
{
    pthread_mutex_lock(&metrics->lock);
    clear_family(&metrics->families[METRIC_VIOLATIONS]);
    clear_family(&metrics->families[METRIC_NAMESPACE_HELD_PODS]);
    if (!made && !simulated) {
        replace_exposure(metrics, (struct exposures){0}, (struct exposure_mark){0});
        clear_family(&metrics->families[METRIC_GATED]);
    }
    for (enum hold_reason reason = HOLD_NONE + 1; reason < HOLD_REASON_COUNT; reason++)
        find_series(metrics, METRIC_HELD_PODS, LABELS(hold_reason_name(reason)))->value = 0;
    size_t total = add_findings(metrics, made, false);
    total += add_findings(metrics, simulated, true);
    pthread_mutex_unlock(&metrics->lock);
    return total;
}

void metrics_set_gated(struct metrics *metrics, const struct store *store, int64_t now_ms)
{
    enum {
        MOST_NAMED = 100,
        PASSING_MS = 10 * 1000
    };
    struct objects pods = store_list(store, KIND_POD);
    pthread_mutex_lock(&metrics->lock);
    struct family *family = &metrics->families[METRIC_GATED];
    clear_family(family);
    EACH (object, pods) {
        const struct pod *pod = *object;
        if (pod_awaits_nomination(pod) && pod->meta.created_ms < now_ms - PASSING_MS &&
            family->series.count < MOST_NAMED)
            find_series(metrics, METRIC_GATED, LABELS(pod->meta.namespace, pod->meta.name))->value =
                1;
    }
    pthread_mutex_unlock(&metrics->lock);
}

struct metrics *metrics_new(void)
{
    struct metrics *metrics = memory_alloc(1, sizeof *metrics);
    pthread_mutex_init(&metrics->lock, NULL);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        clear_family(&metrics->families[metric]);
        if (!infos[metric].labels[0] && metric != METRIC_LAST_SUCCESS)
            find_series(metrics, metric, NULL);
    }
    /* A counter that starts at zero shows its first increase to rate(). */
    find_series(metrics, METRIC_PREDICTIONS, LABELS("hit"));
    find_series(metrics, METRIC_PREDICTIONS, LABELS("miss"));
    find_series(metrics, METRIC_CYCLES, LABELS("ok"));
    find_series(metrics, METRIC_CYCLES, LABELS("failed"));
    for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        find_series(metrics, METRIC_MOVES, LABELS(outcome_name(outcome)));
    metrics_set(metrics, METRIC_BUILD_INFO, LABELS(RESPREAD_VERSION), 0);
    metrics_set(metrics, METRIC_PROCESS_START, NULL, (double)clock_wall_ms() / 1e3);
    metrics_set_findings(metrics, NULL, NULL);
    return metrics;
}

void metrics_free(struct metrics *metrics)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        arena_free(&metrics->families[metric].arena);
    pthread_mutex_destroy(&metrics->lock);
    free(metrics);
}

static void measure_process(struct metrics *metrics)
{
    struct timespec cpu;
    if (clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu) == 0)
        metrics_set(metrics, METRIC_PROCESS_CPU, NULL,
                    (double)cpu.tv_sec + (double)cpu.tv_nsec / 1e9);

    FILE *file = fopen("/proc/self/statm", "re");
    if (!file)
        return;
    char line[256];
    const char *resident_pages = fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    if (resident_pages)
        metrics_set(metrics, METRIC_PROCESS_MEMORY, NULL,
                    strtod(resident_pages, NULL) * (double)sysconf(_SC_PAGESIZE));
    (void)fclose(file);
}

static void write_sample(struct buffer *out, const char *name, const char *suffix,
                         const char *labels, double value)
{
    if (*labels)
        buffer_printf(out, "%s%s{%s} %.15g\n", name, suffix, labels, value);
    else
        buffer_printf(out, "%s%s %.15g\n", name, suffix, value);
}

static void write_histogram(struct buffer *out, const struct metric_info *info,
                            const struct series *series)
{
    for (size_t i = 0; i <= info->bucket_count; i++) {
        buffer_printf(out, "%s_bucket{%s%sle=\"", info->name, series->labels,
                      *series->labels ? "," : "");
        if (i < info->bucket_count)
            buffer_printf(out, "%g", bounds[i]);
        else
            buffer_add_text(out, "+Inf");
        buffer_printf(out, "\"} %lld\n", (long long)series->buckets[i]);
    }
    write_sample(out, info->name, "_sum", series->labels, series->value);
    write_sample(out, info->name, "_count", series->labels,
                 (double)series->buckets[info->bucket_count]);
}

void metrics_write(struct metrics *metrics, struct buffer *out)
{
    measure_process(metrics);
    pthread_mutex_lock(&metrics->lock);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct metric_info *info = &infos[metric];
        buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", info->name, info->help, info->name,
                      info->type);
        EACH_POINTER (series, metrics->families[metric].series) {
            if (series->buckets)
                write_histogram(out, info, series);
            else
                write_sample(out, info->name, "", series->labels, series->value);
        }
    }
    pthread_mutex_unlock(&metrics->lock);
}
