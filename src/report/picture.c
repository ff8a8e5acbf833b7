#include "picture.h"

static const struct topology *zones_of(struct sched *sched, const char *key)
{
    if (key && !text_eq(key, LABEL_HOSTNAME))
        return sched_topology(sched, key);
    const struct topology *zones = sched_topology(sched, LABEL_ZONE);
    return zones->names.count ? zones : sched_topology(sched, LABEL_BETA_ZONE);
}

static const char *node_state(const struct node *node)
{
    if (!node_is_ready(node))
        return "not Ready";
    if (node->unschedulable)
        return "cordoned";
    return taints_repel(node->taints, (struct tolerations){0}) ? "tainted" : "";
}

static void write_workload(const struct workload *workload, const struct map *left_out,
                           struct json_writer *json)
{
    json_open_array(json, NULL);
    json_put_text(json, NULL, workload->namespace);
    json_put_text(json, NULL, workload->title);
    json_open_array(json, NULL);
    EACH_POINTER (info, workload->pods)
        if (!info->simulated && !pod_is_finished(info->pod) && !info->pod->meta.deleted_ms &&
            !(left_out && map_get(left_out, MAP_KEY(info))))
            json_put_int(json, NULL, info->node);
    json_close(json);
    json_close(json);
}

void picture_write(struct sched *sched, const char *key, const struct map *left_out,
                   struct json_writer *json)
{
    const struct topology *zones = zones_of(sched, key);
    json_put_texts(json, "zones", (struct texts){zones->names.items, zones->names.count});
    json_open_array(json, "nodes");
    for (int node = 0; node < sched_node_count(sched); node++) {
        json_open_array(json, NULL);
        json_put_text(json, NULL, sched_node(sched, node)->meta.name);
        json_put_int(json, NULL, zones->domain_of[node]);
        json_put_text(json, NULL, node_state(sched_node(sched, node)));
        json_close(json);
    }
    json_close(json);
    json_open_array(json, "workloads");
    const struct workloads *workloads = sched_workloads(sched);
    EACH_POINTER (workload, *workloads)
        write_workload(workload, left_out, json);
    json_close(json);
}
