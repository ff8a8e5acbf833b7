/* Checks of what the outages have shown of a workload's replacements. */
#include <inttypes.h>

#include "fix.h"

static int64_t lacking_room(const struct impact *impact)
{
    return impact->lacking_room;
}

static int64_t on_unfit_nodes(const struct impact *impact)
{
    return (int64_t)impact->unfit.count;
}

/* The outages that harm a workload in one way. */
struct worst {
    const struct casualty *casualty; /* NULL if none does */
    int64_t pods;
    const char *others; /* a sentence on the rest, after a space; or "" */
};

static struct worst find_worst(const struct subject *subject,
                               int64_t (*pods_harmed)(const struct impact *impact))
{
    struct worst worst = {0};
    size_t count = 0;
    const struct casualties *all =
        map_get(&subject->survey->casualties, MAP_KEY(subject->workload));
    if (!all)
        return worst;
    EACH (casualty, *all) {
        int64_t pods = pods_harmed(casualty->impact);
        count += pods > 0;
        if (pods > worst.pods)
            worst = (struct worst){casualty, pods, ""};
    }
    if (count > 1)
        worst.others = SAY(subject, " That is the worst of %zu such outages.", count);
    return worst;
}

bool check_no_room(const struct subject *subject, struct finding *finding)
{
    struct worst worst = find_worst(subject, lacking_room);
    if (!worst.casualty)
        return false;
    struct buffer nodes = {0};
    outage_describe_new_nodes(worst.casualty->outage, &nodes);
    finding->severity = FINDING_CRITICAL;
    finding->cause = SAY(subject, "If %s is lost, %" PRId64 " replacement%s no node with room.%s",
                         worst.casualty->outage->domain, worst.pods,
                         worst.pods == 1 ? " finds" : "s find", worst.others);
    finding->advice =
        SAY(subject, "Add %s, or see to it that an autoscaler would.", buffer_text(&nodes));
    finding->fix = fix_simulate_loss(subject, worst.casualty->outage);
    buffer_free(&nodes);
    return true;
}

bool check_unfit_landing(const struct subject *subject, struct finding *finding)
{
    struct worst worst = find_worst(subject, on_unfit_nodes);
    if (!worst.casualty)
        return false;
    finding->cause =
        SAY(subject,
            "If %s is lost, the scheduler may put %" PRId64 " replacement%s where %s "
            "cannot work: %s.%s",
            worst.casualty->outage->domain, worst.pods, text_plural((size_t)worst.pods),
            worst.pods == 1 ? "it" : "they", worst.casualty->impact->why_unfit, worst.others);
    finding->advice = "Keep it off such nodes, by a nodeSelector, node affinity or a taint.";
    finding->fix = fix_explain(subject, subject->newest);
    return true;
}
