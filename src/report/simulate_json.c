#include "prospects_report.h"
#include "respread/inspect_report.h"
#include "source.h"

static void write_placement(const struct placement *placement, struct arena *arena,
                            struct json_writer *json)
{
    json_open_object(json, NULL);
    json_put_text(json, "pod", placement->pod);
    json_put_text(json, "outcome", fate_name(placement->fate));
    if (placement->node) {
        json_put_text(json, "node", placement->node->meta.name);
        json_put_text(json, "zone", labels_get(placement->node->meta.labels, LABEL_ZONE));
    }
    json_put_text(json, "unfit", placement->unfit);
    if (placement->ties.count)
        names_write_json(placement->ties, "ties", json);
    if (placement->victims.count)
        victims_write_json(placement->victims, arena, json);
    if (!placement->node)
        json_put_text(json, "reason", clauses_join(placement->reasons, arena));
    json_close(json);
}

static void write_workload(const struct simulated_workload *workload, struct arena *arena,
                           struct json_writer *json)
{
    size_t pending = workload->fates[FATE_PENDING], unmade = workload->fates[FATE_NOT_CREATED];
    json_open_object(json, NULL);
    json_put_text(json, "namespace", workload->namespace);
    json_put_text(json, "workload", workload->title);
    json_put_int(json, "replicas", (int64_t)workload->placements.count);
    json_put_int(json, "placed", (int64_t)(workload->placements.count - pending - unmade));
    json_put_int(json, "pending", (int64_t)pending);
    json_put_int(json, "notCreated", (int64_t)unmade);
    json_put_bool(json, "leftToChance", workload->has_ties);
    json_open_object(json, "counts");
    EACH (distribution, workload->distributions)
        domains_write_json(distribution->domains, distribution->key, json);
    json_close(json);
    names_write_json(workload->notes, "notes", json);
    node_groups_write_json(workload->remedies, "remedies", "remedy", json);
    json_open_array(json, "pods");
    EACH (placement, workload->placements)
        write_placement(placement, arena, json);
    json_close(json);
    json_close(json);
}

static void write_displaced(const struct simulation *simulation, struct json_writer *json)
{
    json_open_array(json, "dark");
    EACH (workload, simulation->dark) {
        json_open_object(json, NULL);
        json_put_text(json, "namespace", workload->namespace);
        json_put_text(json, "workload", workload->title);
        json_close(json);
    }
    json_close(json);
    json_open_array(json, "displaced");
    EACH (pod, simulation->displaced) {
        json_open_object(json, NULL);
        json_put_text(json, "pod", pod->pod);
        json_put_text(json, "workload", pod->workload);
        json_put_text(json, "from", pod->from);
        json_put_text(json, "outcome", displacement_name(pod->outcome));
        json_put_text(json, "to", pod->to);
        json_put_text(json, "preemptedBy", pod->preempted_by);
        json_put_text(json, "budget", pod->budget);
        json_put_text(json, "reason", pod->reason);
        json_close(json);
    }
    json_close(json);
}

bool simulation_write_json(const struct simulation *simulation, const struct report_source *source,
                           FILE *out, struct error *error)
{
    struct json_writer json = {.out = out};
    struct arena arena = {0};
    json_open_object(&json, NULL);
    source_write_json(source, "Simulation", &json);
    names_write_json(simulation->cordoned, "cordoned", &json);
    names_write_json(simulation->drained, "drained", &json);
    names_write_json(simulation->removed, "removed", &json);
    json_put_int(&json, "servedFirst", (int64_t)simulation->served_first);
    json_put_int(&json, "stillPending", (int64_t)simulation->still_pending);
    names_write_json(simulation->blocked, "blocked", &json);
    names_write_json(simulation->stranded, "stranded", &json);
    names_write_json(simulation->returned, "returned", &json);
    names_write_json(simulation->unfit, "unfit", &json);
    names_write_json(simulation->unknown, "unknown", &json);
    names_write_json(simulation->preempted, "preempted", &json);
    names_write_json(simulation->gone, "gone", &json);
    write_displaced(simulation, &json);
    names_write_json(simulation->notes, "notes", &json);
    json_open_array(&json, "skipped");
    EACH (skipped, simulation->skipped) {
        json_open_object(&json, NULL);
        json_put_text(&json, "namespace", skipped->namespace);
        json_put_text(&json, "workload", skipped->title);
        json_close(&json);
    }
    json_close(&json);
    json_open_array(&json, "workloads");
    EACH (workload, simulation->workloads)
        write_workload(workload, &arena, &json);
    json_close(&json);
    json_close(&json);
    arena_free(&arena);
    return json_finish(&json, error);
}
