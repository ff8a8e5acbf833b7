#include "saved_plan_write.h"

#include <glib.h>
#include <stdlib.h>

#include "respread/bitset.h"
#include "saved_limits.h"

const char *cluster_uid(const struct store *store)
{
    const struct meta *system = store_find(store, KIND_NAMESPACE, "", "kube-system");
    return system && system->uid ? system->uid : "";
}

static void put_if(struct json_writer *json, const char *key, bool value)
{
    if (value)
        json_put_bool(json, key, true);
}

/* Sets are interned, so moves that may land on the same nodes share one. */
static int64_t number_of(struct plan_saver *saver, struct node_set set)
{
    int64_t *number = map_counter(&saver->numbers, MAP_KEY(set.members));
    if (!*number) {
        VEC_PUSH(saver->numbers.arena, &saver->sets, set);
        *number = (int64_t)saver->sets.count;
    }
    return *number - 1;
}

void plan_saver_add_to_move(struct plan_saver *saver, const struct move *move,
                            struct json_writer *json)
{
    const struct violation *violation = move->violation;
    json_put_int(json, "command", move->command);
    put_if(json, "aside", move->step.aside);
    put_if(json, "pressing", move->is_pressing);
    json_put_bool(json, "reportOnly",
                  policy_mode(saver->report->policies, move->namespace) != MODE_ENFORCE);
    if (!text_eq(violation->namespace, move->namespace) ||
        !text_eq(violation->workload, move->workload)) {
        json_put_text(json, "forNamespace", violation->namespace);
        json_put_text(json, "forWorkload", violation->workload);
    }
    if (move->to_count > MOVE_MAX_TO)
        json_put_int(json, "toSet", number_of(saver, move->step.may_land));
    json_open_array(json, "consents");
    for (enum consent consent = 1; consent < CONSENT_END; consent <<= 1)
        if (move->step.consents & consent)
            json_put_text(json, NULL, consent_name(consent));
    json_close(json);
}

/* The first node is the lowest bit of the first byte. */
static void write_set(struct node_set set, struct json_writer *json)
{
    size_t count = (size_t)set.names->count, size = (count + 7) / 8;
    guchar *bytes = memory_alloc(size, 1);
    EACH_BIT (node, set.members, count)
        bytes[node / 8] |= (guchar)(1U << node % 8);
    g_autofree char *encoded = g_base64_encode(bytes, size);
    json_put_text(json, NULL, encoded);
    free(bytes);
}

/* The nodes do not change during a dry run, so all of its sets go by the same names. */
void plan_saver_add_to_report(const struct plan_saver *saver, struct json_writer *json)
{
    const struct plan_report *report = saver->report;
    json_put_text(json, "clusterUID", cluster_uid(report->source.store));
    json_put_texts(json, "cordons",
                   report->assignment ? report->assignment->cordons : (struct texts){0});
    saved_limits_write(report->policies, json);
    if (!saver->sets.count)
        return;
    const struct node_names *names = saver->sets.items[0].names;
    json_put_texts(json, "nodeNames", (struct texts){names->of, (size_t)names->count});
    json_open_array(json, "nodeSets");
    EACH (set, saver->sets)
        write_set(*set, json);
    json_close(json);
}
