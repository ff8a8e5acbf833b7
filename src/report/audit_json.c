#include "audit_report.h"
#include "picture.h"
#include "source.h"

static void write_head(const struct audit *audit, const struct report_source *source,
                       struct json_writer *json)
{
    struct arena arena = {0};
    source_write_json(source, "Audit", json);
    json_put_text(json, "topologyKey", audit->topology->key);
    json_put_text(json, "namespace", audit->only_namespace);
    if (audit->proposal)
        json_put_texts(json, "manifests",
                       (struct texts){audit->proposal->manifests.paths.items,
                                      audit->proposal->manifests.paths.count});
    json_put_texts(json, "notes", (struct texts){audit->notes.items, audit->notes.count});
    json_open_object(json, "summary");
    json_put_text(json, "text", audit_summarize(audit, &arena));
    json_put_int(json, "nodes", sched_node_count(audit->sched));
    json_put_int(json, "pods", (int64_t)sched_pods(audit->sched)->count);
    json_put_int(json, "workloads", (int64_t)audit->workload_count);
    for (enum finding_severity severity = 0; severity < FINDING_SEVERITY_COUNT; severity++)
        json_put_int(json, finding_severity_name(severity), (int64_t)audit->severities[severity]);
    json_close(json);
    arena_free(&arena);
}

static void write_finding(const struct finding *finding, struct json_writer *json)
{
    json_open_object(json, NULL);
    json_put_text(json, "name", finding->check);
    json_put_text(json, "severity", finding_severity_name(finding->severity));
    json_put_text(json, "namespace", finding->workload->namespace);
    json_put_text(json, "workload", finding->workload->title);
    json_put_text(json, "cause", finding->cause);
    json_put_text(json, "advice", finding->advice);
    json_put_text(json, "fix", finding->fix);
    json_put_text(json, "policy", finding->policy);
    json_close(json);
}

static void write_findings(const struct audit *audit, struct json_writer *json)
{
    json_open_array(json, "findings");
    EACH (finding, audit->findings)
        write_finding(finding, json);
    json_close(json);
    json_open_array(json, "accepted");
    EACH (finding, audit->accepted)
        write_finding(finding, json);
    json_close(json);
}

static void write_nodes_to_add(const struct outage *outage, struct json_writer *json)
{
    json_put_int(json, "nodesLacking", outage->nodes_lacking);
    json_open_array(json, "nodesToAdd");
    EACH (nodes, outage->nodes_to_add) {
        json_open_object(json, NULL);
        json_put_int(json, "count", nodes->count);
        json_put_text(json, "like", nodes->like);
        json_put_text(json, "domain", nodes->domain);
        json_close(json);
    }
    json_close(json);
}

static void write_totals(const struct outage *outage, struct json_writer *json)
{
    struct buffer message = {0};
    outage_describe(outage, &message);
    json_put_text(json, "domain", outage->domain);
    json_put_text(json, "verdict", outage_verdict_name(outage->verdict));
    json_put_text(json, "message", buffer_text(&message));
    buffer_free(&message);
    json_put_int(json, "nodes", (int64_t)outage->nodes.count);
    json_put_int(json, "podsLost", outage->pods_lost);
    json_put_int(json, "dark", outage->dark);
    json_put_int(json, "darkSingles", outage->dark_singles);
    json_put_int(json, "gone", outage->gone);
    json_put_int(json, "pending", outage->pending);
    json_put_int(json, "lackingRoom", outage->lacking_room);
    json_put_int(json, "unfit", outage->unfit);
    json_put_int(json, "unknown", outage->unknown);
    json_put_int(json, "stillPending", outage->still_pending);
    json_put_int(json, "belowBudget", outage->below_budget);
    json_put_int(json, "preempted", outage->preempted);
    write_nodes_to_add(outage, json);
}

static void write_victims(const struct audit *audit, const struct impact *impact,
                          struct json_writer *json)
{
    json_open_array(json, "preempts");
    EACH (victim, impact->victims) {
        json_open_object(json, NULL);
        json_put_text(json, "namespace", victim->pod->pod->meta.namespace);
        json_put_text(json, "pod", victim->pod->pod->meta.name);
        json_put_text(json, "workload", victim->pod->workload->title);
        json_put_text(json, "node", sched_node(audit->sched, victim->node)->meta.name);
        json_close(json);
    }
    json_close(json);
}

static void write_impact(const struct audit *audit, const struct impact *impact,
                         struct json_writer *json)
{
    struct buffer message = {0};
    impact_describe(impact, &message);
    json_open_object(json, NULL);
    json_put_text(json, "namespace", impact->workload->namespace);
    json_put_text(json, "workload", impact->workload->title);
    json_put_text(json, "harm", harm_name(impact->harm));
    json_put_text(json, "message", buffer_text(&message));
    json_put_bool(json, "dark", impact->dark);
    json_put_int(json, "ready", impact->ready);
    json_put_int(json, "readyLeft", impact->ready_left);
    json_put_int(json, "lost", impact->lost);
    json_put_int(json, "preempted", (int64_t)impact->preempted.count);
    json_put_int(json, "replaced", (int64_t)impact->landings.count);
    json_put_int(json, "pending", impact->pending);
    json_put_int(json, "lackingRoom", impact->lacking_room);
    json_put_int(json, "unfit", (int64_t)impact->unfit.count);
    json_put_int(json, "unknown", impact->unknown);
    json_put_int(json, "gone", impact->gone);
    json_put_int(json, "tolerating", impact->tolerating);
    json_put_int(json, "awaitingDeletion", impact->awaiting_deletion);
    json_put_text(json, "pendingReason", impact->pending ? blocker_name(impact->blocker) : NULL);
    if (impact->budget) {
        json_open_object(json, "budget");
        json_put_text(json, "name", impact->budget->meta.name);
        json_put_int(json, "needs", impact->budget_needs);
        json_put_int(json, "left", impact->budget_left);
        json_close(json);
    }
    if (impact->victims.count)
        write_victims(audit, impact, json);
    json_close(json);
    buffer_free(&message);
}

void audit_write_json(const struct audit *audit, const struct report_source *source,
                      struct json_writer *json)
{
    write_head(audit, source, json);
    json_open_array(json, "outages");
    EACH (outage, audit->outages) {
        json_open_object(json, NULL);
        write_totals(outage, json);
        json_open_array(json, "workloads");
        EACH_POINTER (impact, outage->impacts)
            if (impact->harm != HARM_NONE)
                write_impact(audit, impact, json);
        json_close(json);
        json_close(json);
    }
    json_close(json);
    write_findings(audit, json);
}

struct packer {
    struct json_writer *json;
    struct arena arena;
    struct map workloads; /* to their places in the picture */
    struct map places;    /* of the texts, plus one */
    struct VEC(const char *) texts;
};

static void pack_text(struct packer *packer, const char *text)
{
    int64_t *place = map_counter(&packer->places, text, strlen(text));
    if (!*place) {
        VEC_PUSH(&packer->arena, &packer->texts, arena_text(&packer->arena, text));
        *place = (int64_t)packer->texts.count;
    }
    json_put_int(packer->json, NULL, *place - 1);
}

static void pack_nodes(struct json_writer *json, const char *key, const int *nodes, size_t count)
{
    json_open_array(json, key);
    for (size_t i = 0; i < count; i++)
        json_put_int(json, NULL, nodes[i]);
    json_close(json);
}

/* [workload, harm, message, Ready before, Ready left, Pending, [landings], [preempted], [unfit]] */
static void pack_impact(struct packer *packer, const struct impact *impact)
{
    struct json_writer *json = packer->json;
    struct buffer message = {0};
    impact_describe(impact, &message);
    json_open_array(json, NULL);
    json_put_int(json, NULL, *map_counter(&packer->workloads, MAP_KEY(impact->workload)));
    pack_text(packer, harm_name(impact->harm));
    pack_text(packer, buffer_text(&message));
    json_put_int(json, NULL, impact->ready);
    json_put_int(json, NULL, impact->ready_left);
    json_put_int(json, NULL, impact->pending);
    pack_nodes(json, NULL, impact->landings.items, impact->landings.count);
    pack_nodes(json, NULL, impact->preempted.items, impact->preempted.count);
    pack_nodes(json, NULL, impact->unfit.items, impact->unfit.count);
    json_close(json);
    buffer_free(&message);
}

static void pack_outage(struct packer *packer, const struct outage *outage)
{
    struct json_writer *json = packer->json;
    json_open_object(json, NULL);
    write_totals(outage, json);
    pack_nodes(json, "deadNodes", outage->nodes.items, outage->nodes.count);
    json_open_array(json, "impacts");
    EACH_POINTER (impact, outage->impacts)
        pack_impact(packer, impact);
    json_close(json);
    json_close(json);
}

static void pack_covered(const struct audit *audit, struct json_writer *json)
{
    const struct workloads *workloads = sched_workloads(audit->sched);
    json_open_array(json, "covered");
    for (size_t i = 0; i < workloads->count; i++)
        if (audit_covers(audit, workloads->items[i]))
            json_put_int(json, NULL, (int64_t)i);
    json_close(json);
}

void audit_write_page_data(const struct audit *audit, const struct report_source *source,
                           struct json_writer *json)
{
    struct packer packer = {.json = json};
    packer.workloads.arena = packer.places.arena = &packer.arena;
    const struct workloads *workloads = sched_workloads(audit->sched);
    for (size_t i = 0; i < workloads->count; i++)
        *map_counter(&packer.workloads, MAP_KEY(workloads->items[i])) = (int64_t)i;

    write_head(audit, source, json);
    write_findings(audit, json);
    json_open_array(json, "outages");
    EACH (outage, audit->outages)
        pack_outage(&packer, outage);
    json_close(json);
    json_put_texts(json, "texts", (struct texts){packer.texts.items, packer.texts.count});
    if (audit->proposal)
        pack_covered(audit, json);
    picture_write(audit->sched, audit->topology->key, NULL, json);
    arena_free(&packer.arena);
}
