#include "plan_digest.h"

#include "respread/map.h"
#include "respread/quantity.h"

struct grouping {
    struct plan_digest *digest;
    struct map sections;
    struct map held_pods;
    struct buffer key;
};

static void **slot_for(struct grouping *grouping, struct map *map, const char *namespace,
                       const char *name)
{
    buffer_clear(&grouping->key);
    buffer_printf(&grouping->key, "%s/%s", namespace, name);
    return map_slot_text(map, buffer_text(&grouping->key));
}

static struct section *section_for(struct grouping *grouping, const char *namespace,
                                   const char *workload)
{
    struct plan_digest *digest = grouping->digest;
    void **slot = slot_for(grouping, &grouping->sections, namespace, workload);
    if (!*slot) {
        struct section *section = *slot = ARENA_NEW(&digest->arena, struct section);
        *section = (struct section){.namespace = namespace, .workload = workload};
        VEC_PUSH(&digest->arena, &digest->sections, section);
    }
    return *slot;
}

static void add_move(struct grouping *grouping, const struct move *move)
{
    struct plan_digest *digest = grouping->digest;
    struct section *section = section_for(grouping, move->namespace, move->workload);
    VEC_PUSH(&digest->arena, &section->moves, move);
    section->misses += outcome_is_miss(move->outcome);
    digest->misses += outcome_is_miss(move->outcome);
    digest->outcomes[move->outcome]++;
    digest->dark += move->step.goes_dark && move->outcome != OUTCOME_REFUSED;
    digest->evictions += move_evicted(move);
    digest->started += move->outcome != OUTCOME_PLANNED && move->outcome != OUTCOME_REFUSED;
}

static void add_held(struct grouping *grouping, const struct held *held)
{
    struct plan_digest *digest = grouping->digest;
    struct section *section = section_for(grouping, held->namespace, held->workload);
    VEC_PUSH(&digest->arena, &section->held, held);
    EACH (pod, held->pods) {
        void **seen = slot_for(grouping, &grouping->held_pods, held->namespace, *pod);
        digest->held_pods += !*seen;
        digest->held_by_reason[held->reason] += !*seen;
        *seen = section;
    }
}

static int urgency(const struct section *section)
{
    return section->misses ? 2 : section->moves.count > 0;
}

static int compare_sections(const void *left, const void *right)
{
    const struct section *a = *(struct section *const *)left, *b = *(struct section *const *)right;
    int order = urgency(b) - urgency(a);
    order = order ? order : text_compare(a->namespace, b->namespace);
    return order ? order : text_compare(a->workload, b->workload);
}

static void summarize_moves(const struct plan_digest *digest, struct buffer *out)
{
    const struct plan *plan = digest->report->plan;
    size_t planned = digest->outcomes[OUTCOME_PLANNED], refused = digest->outcomes[OUTCOME_REFUSED];
    if (digest->started) {
        if (digest->started == digest->evictions)
            buffer_printf(out, " Evicted %zu pod%s: ", digest->evictions,
                          text_plural(digest->evictions));
        else
            buffer_printf(out, " Began %zu move%s, with %zu eviction%s: ", digest->started,
                          text_plural(digest->started), digest->evictions,
                          text_plural(digest->evictions));
        const struct {
            size_t count;
            const char *fate;
        } fates[] = {{digest->outcomes[OUTCOME_LANDED], "landed as predicted"},
                     {digest->outcomes[OUTCOME_REMOVED], "with no replacement to wait for"},
                     {digest->outcomes[OUTCOME_EVICTED], "still awaited"},
                     {digest->outcomes[OUTCOME_EVACUATING], "migrating"},
                     {digest->outcomes[OUTCOME_SUPERSEDED], "superseded by other changes"},
                     {digest->outcomes[OUTCOME_UNDONE], "undone"},
                     {digest->outcomes[OUTCOME_RELEASED], "left released"},
                     {digest->misses, "missed"}};
        for (size_t i = 0, shown = 0; i < COUNT_OF(fates); i++)
            if (fates[i].count)
                buffer_printf(out, "%s%zu %s", shown++ ? ", " : "", fates[i].count, fates[i].fate);
        buffer_add_text(out, ".");
    }
    if (refused)
        buffer_printf(out, " %zu eviction%s refused.", refused, refused == 1 ? " was" : "s were");
    if (planned && digest->report->dry_run)
        buffer_printf(out, " Would move %zu pod%s.", planned, text_plural(planned));
    else if (planned)
        buffer_printf(out, " Would move %zu pod%s where the mode is report.", planned,
                      text_plural(planned));
    if (!plan->moves.count)
        buffer_add_text(out, " No pod can be moved.");
}

static const char *dark_verb(const struct plan_digest *digest)
{
    if (!digest->started)
        return "would take";
    return digest->dark == 1 ? "takes" : "take";
}

static void summarize_freed(const struct plan_digest *digest, struct buffer *out)
{
    const struct freed *freed = &digest->report->plan->freed;
    size_t filled = freed->names.count - freed->nodes;
    if (!freed->nodes)
        return;
    buffer_printf(out, " It %s %zu node%s, with %s cpu and %s of memory",
                  digest->evictions ? "frees" : "would free", freed->nodes,
                  text_plural(freed->nodes), digest->cpu_freed, digest->memory_freed);
    if (filled)
        buffer_printf(out, ", net of %zu empty node%s that other moves fill", filled,
                      text_plural(filled));
    buffer_add_text(out, ".");
    if (!digest->has_saving)
        return;
    buffer_printf(out, " That %s %.*f an hour, or %.2f a month",
                  digest->evictions ? "saves" : "would save", digest->hourly_saving < 1 ? 3 : 2,
                  digest->hourly_saving, digest->hourly_saving * HOURS_A_MONTH);
    if (freed->unpriced)
        buffer_printf(out, ", not counting %zu node%s without a price", freed->unpriced,
                      text_plural(freed->unpriced));
    buffer_add_text(out, ".");
}

static const char *summarize(struct plan_digest *digest)
{
    const struct plan *plan = digest->report->plan;
    size_t violations = plan->violations.count;
    if (!digest->sections.count)
        return plan->ended ? "The cycle ended before it found anything to do."
                           : "No violations: nothing to move.";
    struct buffer out = {0};
    buffer_printf(&out, "%zu violation%s.", violations, text_plural(violations));
    summarize_moves(digest, &out);
    const char *cures = digest->started ? "cures" : "would cure";
    size_t cured = plan->moves.count ? digest->cured : 0;
    if (cured && cured == violations)
        buffer_printf(&out, " That %s %s.", cures, violations == 1 ? "it" : "them all");
    else if (cured)
        buffer_printf(&out, " That %s %zu of the violations.", cures, cured);
    if (digest->dark)
        buffer_printf(&out, " %zu move%s %s a workload dark, by evicting its only Ready replica.",
                      digest->dark, text_plural(digest->dark), dark_verb(digest));
    summarize_freed(digest, &out);
    if (digest->held_pods)
        buffer_printf(&out, " %zu pod%s held.", digest->held_pods,
                      digest->held_pods == 1 ? " is" : "s are");
    return buffer_finish(&out, &digest->arena);
}

static const char *as_quantity(int64_t milli, struct arena *arena)
{
    struct buffer text = {0};
    quantity_format(milli, &text);
    return buffer_finish(&text, arena);
}

void plan_digest_init(struct plan_digest *digest, const struct plan_report *report)
{
    *digest = (struct plan_digest){.report = report};
    struct arena scratch = {0};
    struct grouping grouping = {
        .digest = digest, .sections = {.arena = &scratch}, .held_pods = {.arena = &scratch}};
    EACH_POINTER (violation, report->plan->violations) {
        struct section *section = section_for(&grouping, violation->namespace, violation->workload);
        VEC_PUSH(&digest->arena, &section->violations, violation);
        digest->cured += violation->cured;
    }
    EACH_POINTER (move, report->plan->moves)
        add_move(&grouping, move);
    EACH (held, report->plan->held)
        add_held(&grouping, held);
    VEC_SORT(&digest->sections, compare_sections);
    const struct freed *freed = &report->plan->freed;
    digest->cpu_freed = as_quantity(freed->cpu_milli, &digest->arena);
    digest->memory_freed =
        as_quantity(MIN(freed->memory_bytes, INT64_MAX / 1000) * 1000, &digest->arena);
    digest->has_saving = freed->names.count > freed->unpriced;
    digest->hourly_saving = (double)freed->hourly_micros / 1e6;
    digest->summary = summarize(digest);
    buffer_free(&grouping.key);
    arena_free(&scratch);
}

void plan_digest_free(struct plan_digest *digest)
{
    arena_free(&digest->arena);
}
