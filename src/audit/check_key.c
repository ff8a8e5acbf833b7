/* Checks of whether nodes carry a constraint's topologyKey. */
#include "fix.h"

/* The label commands that one fix lists. */
#define MOST_COMMANDS 10

static const struct {
    const char *key;
    const char *deprecated; /* or NULL */
    const char *hint;       /* a part of the keys that people write when they mean this one */
} well_known[] = {
    {LABEL_ZONE, LABEL_BETA_ZONE, "zon"},
    {LABEL_REGION, LABEL_BETA_REGION, "region"},
    {LABEL_HOSTNAME, NULL, "host"},
};

static const struct coverage *coverage_of(const struct subject *subject)
{
    return subject_coverage(subject, subject->spread->topology, NULL);
}

/* The topology of the key's deprecated form, if a node that lacks the key has that. */
static const struct topology *deprecated_form(const struct subject *subject)
{
    for (size_t i = 0; i < COUNT_OF(well_known); i++) {
        if (!well_known[i].deprecated ||
            !text_eq(well_known[i].key, subject->spread->topology->key))
            continue;
        const struct topology *old =
            sched_topology(subject->survey->sched, well_known[i].deprecated);
        const struct coverage *coverage = coverage_of(subject);
        for (size_t n = 0; old->names.count && n < coverage->unlabelled.count; n++)
            if (old->domain_of[coverage->unlabelled.items[n]] >= 0)
                return old;
    }
    return NULL;
}

static const char *likely_meant(const struct subject *subject, const char *key)
{
    for (size_t i = 0; i < COUNT_OF(well_known); i++)
        if (strstr(key, well_known[i].hint) &&
            sched_topology(subject->survey->sched, well_known[i].key)->names.count)
            return well_known[i].key;
    return NULL;
}

/* Whether another constraint with the same action has the key, or is told to take it before this
 * one. The API server refuses two such. */
static bool is_taken(const struct subject *subject, const char *key)
{
    const struct spreads *spreads = sched_spreads(subject->survey->sched, subject->next);
    EACH (each, *spreads) {
        const struct topology *topology = (*each)->topology;
        bool takes_it = each - spreads->items < subject->place && !topology->names.count &&
                        text_eq(likely_meant(subject, topology->key), key);
        if (spread_is_hard(*each) == spread_is_hard(subject->spread) &&
            (text_eq(topology->key, key) || takes_it))
            return true;
    }
    return false;
}

static void add_label_command(struct buffer *out, const char *selector, const char *label)
{
    const char *words[] = {"kubectl", "label", "nodes", "-l", selector, label};
    buffer_add_text(out, out->length ? "\n" : "");
    for (size_t i = 0; i < COUNT_OF(words); i++)
        fix_add_word(out, words[i]);
}

static void label_nodes(const struct subject *subject, struct finding *finding)
{
    const char *key = subject->spread->topology->key;
    const struct coverage *coverage = coverage_of(subject);
    struct buffer out = {0};
    for (size_t i = 0; i < MAX(1, MIN(coverage->unlabelled.count, MOST_COMMANDS)); i++) {
        const char *node =
            i < coverage->unlabelled.count
                ? sched_node(subject->survey->sched, coverage->unlabelled.items[i])->meta.name
                : "NODE";
        const char *words[] = {"kubectl", "label", "node",
                               "--",      node,    SAY(subject, "%s=VALUE", key)};
        buffer_add_text(&out, i ? "\n" : "");
        for (size_t w = 0; w < COUNT_OF(words); w++)
            fix_add_word(&out, words[w]);
    }
    finding->advice = "Label each node, with the domain that it is in as VALUE.";
    finding->fix = buffer_finish(&out, subject->survey->arena);
}

/* `all` is whether no node has the key. */
static const char *consequence(const struct subject *subject, bool all, struct finding *finding)
{
    if (!spread_is_hard(subject->spread))
        return all ? "its soft constraint does nothing" : "its pods shun those nodes";
    if (all)
        finding->severity = FINDING_CRITICAL;
    return all ? "no new pod of it can be scheduled" : "its pods can never run there";
}

bool check_key_unknown(const struct subject *subject, struct finding *finding)
{
    const struct topology *topology = subject->spread->topology;
    if (topology->names.count || !sched_node_count(subject->survey->sched) ||
        deprecated_form(subject))
        return false;
    finding->cause = SAY(subject, "No node has the label %s, so %s.", topology->key,
                         consequence(subject, true, finding));
    const char *meant = likely_meant(subject, topology->key);
    if (meant && is_taken(subject, meant)) {
        bool is_last = (size_t)subject->place + 1 == subject->next->pod->spec->spread.count;
        finding->advice =
            SAY(subject, "Remove it, since another constraint serves for %s.%s", meant,
                is_last ? ""
                        : " Later constraints move up, so audit again before pasting another fix "
                          "for them.");
        finding->fix = fix_remove_constraint(subject);
    } else if (meant) {
        finding->advice = "Use the key that the nodes have.";
        finding->fix = fix_constraint(subject, "topologyKey", meant);
    } else {
        label_nodes(subject, finding);
    }
    return true;
}

bool check_key_deprecated(const struct subject *subject, struct finding *finding)
{
    const struct topology *topology = subject->spread->topology, *old = deprecated_form(subject);
    if (!old)
        return false;
    bool all = !coverage_of(subject)->usable_domains;
    finding->cause = SAY(subject, "%s carry only the deprecated %s, not %s, so %s.",
                         all ? "Its nodes" : "Some nodes", old->key, topology->key,
                         consequence(subject, all, finding));
    struct buffer out = {0};
    for (size_t i = 0; i < MIN(old->names.count, MOST_COMMANDS); i++)
        add_label_command(&out, SAY(subject, "%s=%s", old->key, old->names.items[i]),
                          SAY(subject, "%s=%s", topology->key, old->names.items[i]));
    finding->advice = "Give the nodes the current label too.";
    finding->fix = buffer_finish(&out, subject->survey->arena);
    return true;
}

bool check_key_partial(const struct subject *subject, struct finding *finding)
{
    const struct topology *topology = subject->spread->topology;
    const struct coverage *coverage = coverage_of(subject);
    size_t count = coverage->unlabelled.count;
    if (!topology->names.count || !count || deprecated_form(subject))
        return false;
    finding->cause =
        SAY(subject, "The label %s is missing on %zu node%s that it could use (%s%s), so %s.",
            topology->key, count, text_plural(count),
            sched_node(subject->survey->sched, coverage->unlabelled.items[0])->meta.name,
            count > 1 ? ", ..." : "", consequence(subject, !coverage->usable_domains, finding));
    label_nodes(subject, finding);
    return true;
}
