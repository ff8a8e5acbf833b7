#include "random_cluster.h"

#include <stdlib.h>

#include "respread/text.h"

int random_seeds(int usual)
{
    int64_t seeds;
    return text_to_int(getenv("PROPERTY_SEEDS"), &seeds) ? (int)seeds
           : SEPARATE_BLOCKS                             ? usual / 4
                                                         : usual;
}

static void write_placement(uint64_t *dice, int app, int other, struct buffer *out)
{
    const char *key = PICK(dice, ZONE, HOST), *when = PICK(dice, "DoNotSchedule", "ScheduleAnyway");
    int shared = stage_roll(dice, 8) ? app : other;
    buffer_add_text(out, "topologySpreadConstraints: [");
    if (stage_roll(dice, 3))
        buffer_printf(out,
                      "{maxSkew: %d, topologyKey: " ZONE
                      ", whenUnsatisfiable: %s, nodeTaintsPolicy: %s, " OF_APP("w%d") "}, ",
                      1 + !stage_roll(dice, 4), when, PICK(dice, "Honor", "Ignore"), shared);
    if (!stage_roll(dice, 3))
        buffer_printf(out, SOFT(HOST, "w%d", ""), app);
    buffer_add_text(out, "]");
    switch (stage_roll(dice, 12)) {
    case 0:
        buffer_printf(out, ", " APART(TERM(HOST, "w%d", "")), stage_roll(dice, 2) ? app : other);
        break;
    case 1:
        buffer_printf(out, ", " NEAR(TERM(ZONE, "w%d", "")), stage_roll(dice, 4) ? other : app);
        break;
    case 2:
        buffer_printf(out, ", " RATHER_APART(WEIGHED(50, TERM("%s", "w%d", ""))), key, app);
        break;
    case 3:
        buffer_printf(out, ", " RATHER_NEAR(WEIGHED(30, TERM("%s", "w%d", ""))), key, other);
        break;
    case 4:
        buffer_add_text(out, ", " ON_NODES(MATCH("pool", "In", "fast")));
        break;
    case 5:
        buffer_add_text(out, ", " RATHER_ON(PREFER(80, MATCH("pool", "In", "fast"))));
        break;
    default:
        break;
    }
}

/* Pods crowd onto the first nodes, as they do when the others were away. */
void random_workload(uint64_t *dice, int app, int apps, int nodes, struct buffer *out)
{
    int replicas = 1 + stage_roll(dice, 9), reach = 1 + stage_roll(dice, nodes);
    buffer_printf(out, "%s %s/w%d cpu=%s priority=%s %s on=",
                  PICK(dice, "deployment", "deployment", "deployment", "statefulset"),
                  app % 3 ? "one" : "two", app, PICK(dice, "100m", "250m", "500m", "1"),
                  PICK(dice, "0", "0", "0", "0", "100", "100", "5000"),
                  stage_roll(dice, 12) ? "" : "annotations=" ANNOTATION_DO_NOT_DISRUPT "=true");
    for (int i = 0; i < replicas; i++) {
        int node = stage_roll(dice, reach);
        buffer_printf(out, "%s%c%d", i ? "," : "", 'a' + node * 3 / nodes, node);
    }
    buffer_add_text(out, " | ");
    write_placement(dice, app, stage_roll(dice, apps), out);
    int allowed = stage_roll(dice, 3);
    if (!stage_roll(dice, 3) && allowed < replicas)
        buffer_printf(out, "\nbudget %s/w%d allowed=%d healthy=%d desired=%d",
                      app % 3 ? "one" : "two", app, allowed, replicas, replicas - allowed);
    buffer_add_text(out, "\n");
}

void random_cluster(uint64_t *dice, struct buffer *out)
{
    int nodes = 4 + stage_roll(dice, 9), apps = 3 + stage_roll(dice, 9);
    for (int node = 0; node < nodes; node++)
        buffer_printf(out, "node %c%d cpu=%s labels=pool=%s %s\n", 'a' + node * 3 / nodes, node,
                      PICK(dice, "2", "4", "8", "8"), PICK(dice, "fast", "plain"),
                      PICK(dice, "", "", "", "", "", "", "",
                           "cordoned taints=node.kubernetes.io/unschedulable:NoSchedule",
                           "taints=old:NoSchedule", "taints=spot:PreferNoSchedule"));
    for (int app = 0; app < apps; app++)
        random_workload(dice, app, apps, nodes, out);
}

const void *random_object(struct stage *stage, enum kind kind)
{
    struct objects objects = store_list(stage->store, kind);
    return objects.count ? objects.items[stage_roll(&stage->dice, (int)objects.count)] : NULL;
}

void random_change(struct stage *stage)
{
    const struct pod *pod = random_object(stage, KIND_POD);
    const struct node *node = random_object(stage, KIND_NODE);
    const struct owner *set = random_object(stage, KIND_REPLICA_SET);
    int what = stage_roll(&stage->dice, 3);
    if (what == 0 && !pod->meta.deleted_ms)
        stage_delete_pod(stage, pod);
    else if (what == 1)
        stage_cordon(stage, node->meta.name, !node->unschedulable);
    else if (set)
        stage_scale(stage, set->meta.namespace, set->meta.name,
                    set->replicas + (set->replicas > 1 && stage_roll(&stage->dice, 2) ? -1 : 1));
}
