#include <inttypes.h>

#include "audit_report.h"

/* The workloads whose pods a sentence names as victims. */
#define MOST_VICTIMS 3

static const char *plural(int64_t count)
{
    return text_plural((size_t)count);
}

/* As clauses with commas between them. Gives how many. */
static size_t list_harms(const struct outage *outage, struct buffer *out)
{
    const struct {
        int64_t count;
        const char *one, *many;
    } harms[] = {
        {outage->dark, "workload goes dark", "workloads go dark"},
        {outage->gone, "pod is gone for good", "pods are gone for good"},
        {outage->pending, "replacement stays Pending", "replacements stay Pending"},
        {outage->unfit, "replacement lands on an unfit node", "replacements land on unfit nodes"},
        {outage->below_budget, "workload falls below its budget",
         "workloads fall below their budgets"},
        {outage->preempted, "pod is preempted", "pods are preempted"},
        {outage->unknown, "replacement cannot be judged", "replacements cannot be judged"},
    };
    size_t shown = 0;
    for (size_t i = 0; i < COUNT_OF(harms); i++) {
        if (!harms[i].count)
            continue;
        buffer_printf(out, "%s%" PRId64 " %s", shown++ ? ", " : "", harms[i].count,
                      harms[i].count == 1 ? harms[i].one : harms[i].many);
        if (i == 0 && outage->dark_singles && outage->dark > 1)
            buffer_printf(out, " (%" PRId64 " with a single replica)", outage->dark_singles);
    }
    return shown;
}

void outage_describe(const struct outage *outage, struct buffer *out)
{
    if (list_harms(outage, out))
        buffer_add_text(out, ".");
    else if (outage->verdict != OUTAGE_SURVIVED)
        buffer_add_text(out, "Every workload stays up, but some pods are not replaced unaided.");
    else
        buffer_add_text(out, outage->pods_lost ? "Every pod is replaced, and nothing goes dark."
                                               : "No pod is lost.");
    if (!outage->nodes_lacking)
        return;
    if (outage->lacking_room == outage->pending)
        buffer_add_text(out, " The room that is lacking is ");
    else
        buffer_printf(out, " For %" PRId64 " of those Pending, the room that is lacking is ",
                      outage->lacking_room);
    outage_describe_new_nodes(outage, out);
    buffer_add_text(out, ".");
}

static void describe_worst(const struct outage *outage, struct buffer *out)
{
    struct buffer harms = {0};
    if (list_harms(outage, &harms))
        buffer_printf(out, "Losing %s would be worst: %s. ", outage->domain, buffer_text(&harms));
    else
        buffer_add_text(out, "No outage takes a workload down or leaves a pod Pending. ");
    buffer_free(&harms);
}

const char *audit_summarize(const struct audit *audit, struct arena *arena)
{
    struct buffer out = {0};
    if (audit->outages.count)
        describe_worst(&audit->outages.items[0], &out);
    const char *separator = "Findings: ";
    for (int severity = FINDING_CRITICAL; severity >= FINDING_INFO; severity--) {
        size_t count = audit->severities[severity];
        if (!count)
            continue;
        buffer_printf(&out, "%s%zu %s%s", separator, count,
                      finding_severity_name((enum finding_severity)severity),
                      severity == FINDING_WARNING ? text_plural(count) : "");
        separator = ", ";
    }
    buffer_add_text(&out, audit->findings.count ? "." : "No findings.");
    if (audit->accepted.count)
        buffer_printf(&out, " %zu %s accepted by annotation.", audit->accepted.count,
                      audit->accepted.count == 1 ? "is" : "are");
    return buffer_finish(&out, arena);
}

const char *audit_scope(const struct audit *audit, struct arena *arena)
{
    if (!audit->proposal)
        return audit->only_namespace
                   ? arena_printf(arena, "only namespace %s", audit->only_namespace)
                   : NULL;
    struct names paths = {0};
    EACH_POINTER (path, audit->proposal->manifests.paths)
        VEC_PUSH(arena, &paths, text_eq(path, "-") ? "stdin" : path);
    return arena_printf(arena, "only the workloads of %s, once applied",
                        names_brief(paths, "and", arena));
}

static void describe_loss(const struct impact *impact, struct buffer *out)
{
    if (impact->ready == 1 && !impact->ready_left)
        buffer_add_text(out, "Loses its only Ready replica");
    else if (impact->ready && !impact->ready_left)
        buffer_printf(out, "Loses all %" PRId64 " Ready replicas", impact->ready);
    else
        buffer_printf(out, "Keeps %" PRId64 " of %" PRId64 " Ready replica%s", impact->ready_left,
                      impact->ready, plural(impact->ready));
    if (impact->budget)
        buffer_printf(out, "; budget %s needs %" PRId64, impact->budget->meta.name,
                      impact->budget_needs);
    if (impact->budget && impact->budget_left != impact->ready_left)
        buffer_printf(out, " and has %" PRId64, impact->budget_left);
    buffer_add_text(out, ".");
    if (impact->preempted.count)
        buffer_printf(out, " %zu pod%s preempted.", impact->preempted.count,
                      impact->preempted.count == 1 ? " is" : "s are");
}

static void describe_victims(const struct impact *impact, struct buffer *out)
{
    const struct workload *named[MOST_VICTIMS];
    size_t count = 0;
    buffer_printf(out, " That takes preempting %zu pod%s of", impact->victims.count,
                  text_plural(impact->victims.count));
    EACH (victim, impact->victims) {
        const struct workload *workload = victim->pod->workload;
        bool known = false;
        for (size_t i = 0; i < count; i++)
            known |= named[i] == workload;
        if (known)
            continue;
        if (count == MOST_VICTIMS) {
            buffer_add_text(out, " and others");
            break;
        }
        buffer_printf(out, "%s %s in %s", count ? "," : "", workload->title, workload->namespace);
        named[count++] = workload;
    }
    buffer_add_text(out, ".");
}

void impact_describe(const struct impact *impact, struct buffer *out)
{
    if (impact->gone) {
        buffer_add_text(out, "Gone for good: no controller owns it.");
        return;
    }
    describe_loss(impact, out);
    if (impact->tolerating)
        buffer_printf(out, " %" PRId64 " %s an unreachable node for ever, and %s there.",
                      impact->tolerating,
                      impact->tolerating == 1 ? "pod tolerates" : "pods tolerate",
                      impact->tolerating == 1 ? "stays" : "stay");
    if (impact->awaiting_deletion)
        buffer_printf(out, " Nothing replaces %" PRId64 " pod%s until someone force-deletes %s.",
                      impact->awaiting_deletion, plural(impact->awaiting_deletion),
                      impact->awaiting_deletion == 1 ? "it" : "them");
    if (impact->landings.count)
        buffer_printf(out, " %zu replacement%s a node%s.", impact->landings.count,
                      impact->landings.count == 1 ? " finds" : "s find",
                      impact->dark ? ", but it is down until one is Ready" : "");
    if (impact->victims.count)
        describe_victims(impact, out);
    if (impact->unfit.count)
        buffer_printf(out, " %zu replacement%s cannot work: %s.", impact->unfit.count,
                      impact->unfit.count == 1 ? " lands where it" : "s land where they",
                      impact->why_unfit);
    if (impact->blocker == BLOCKER_NOT_CREATED)
        buffer_printf(out, " %" PRId64 " replacement%s cannot start: %s.", impact->pending,
                      plural(impact->pending), impact->why_pending);
    else if (impact->pending)
        buffer_printf(out, " %" PRId64 " replacement%s Pending: %s.", impact->pending,
                      impact->pending == 1 ? " stays" : "s stay", impact->why_pending);
    if (impact->unknown)
        buffer_printf(out, " %" PRId64 " replacement%s cannot be judged: %s.", impact->unknown,
                      plural(impact->unknown), impact->doubt);
    else if (impact->doubt)
        buffer_printf(out, " This may be wrong: %s.", impact->doubt);
}
