#include "in_effect.h"

#include "plan_digest.h"
#include "respread/clock.h"
#include "saved_plan_write.h"
#include "source.h"

static void write_summary(const struct plan_digest *digest, struct json_writer *json)
{
    const struct plan *plan = digest->report->plan;
    json_open_object(json, "summary");
    json_put_text(json, "text", digest->summary);
    json_put_int(json, "nodes", (int64_t)plan->node_count);
    json_put_int(json, "pods", (int64_t)plan->pod_count);
    json_put_int(json, "violations", (int64_t)plan->violations.count);
    json_put_int(json, "cured", (int64_t)digest->cured);
    json_put_int(json, "moves", (int64_t)plan->moves.count);
    json_put_int(json, "waves", plan->wave_count);
    json_put_int(json, "evictions", (int64_t)digest->evictions);
    json_put_int(json, "misses", (int64_t)digest->misses);
    json_put_int(json, "dark", (int64_t)digest->dark);
    json_put_int(json, "heldPods", (int64_t)digest->held_pods);
    json_put_int(json, "nodesFreed", (int64_t)plan->freed.nodes);
    json_put_text(json, "cpuFreed", digest->cpu_freed);
    json_put_text(json, "memoryFreed", digest->memory_freed);
    json_put_texts(json, "freedNodes",
                   (struct texts){plan->freed.names.items, plan->freed.names.count});
    if (digest->has_saving) {
        json_put_number(json, "hourlySaving", digest->hourly_saving);
        json_put_number(json, "monthlySaving", digest->hourly_saving * HOURS_A_MONTH);
    }
    json_close(json);
}

static void write_violation(const struct violation *violation, struct json_writer *json)
{
    json_open_object(json, NULL);
    json_put_text(json, "namespace", violation->namespace);
    json_put_text(json, "workload", violation->workload);
    json_put_text(json, "strategy", strategy_name(violation->strategy));
    json_put_text(json, "profile", violation->profile);
    json_put_text(json, "policyFile", violation->policy_file);
    json_put_text(json, "rule", violation->rule);
    json_put_text(json, "detail", violation->detail);
    json_put_bool(json, "cured", violation->cured);
    if (violation->topology_key) {
        json_put_text(json, "topologyKey", violation->topology_key);
        json_open_array(json, "domains");
        EACH (domain, violation->domains) {
            json_open_object(json, NULL);
            json_put_text(json, "name", domain->name);
            json_put_int(json, "before", domain->before);
            json_put_int(json, "after", domain->after);
            json_close(json);
        }
        json_close(json);
        json_put_int(json, "domainsOmitted", (int64_t)violation->domains_omitted);
    }
    json_close(json);
}

/* `saver` may be NULL. */
static void write_move(const struct move *move, struct plan_saver *saver, struct json_writer *json)
{
    json_open_object(json, NULL);
    json_put_text(json, "namespace", move->namespace);
    json_put_text(json, "pod", move->pod->meta.name);
    json_put_text(json, "uid", move->step.uid ? move->step.uid : "");
    json_put_text(json, "workload", move->workload);
    json_put_text(json, "strategy", strategy_name(move->violation->strategy));
    json_put_text(json, "from", move->from ? move->from : "");
    json_put_texts(json, "to", (struct texts){move->to.items, MIN(move->to.count, MOVE_MAX_TO)});
    json_put_text(json, "certainty", certainty_name(move->certainty));
    json_put_int(json, "wave", move->wave);
    json_put_text(json, "outcome", outcome_name(move->outcome));
    json_put_text(json, "rule", move->violation->rule);
    json_put_text(json, "policyFile", move->policy ? move->policy->file : NULL);
    json_put_int(json, "toCount", (int64_t)move->to_count);
    json_put_text(json, "expectedNode", move->step.expected_node);
    json_put_text(json, "toDomain", move->to_domain);
    json_put_text(json, "countsBefore", move->counts_before);
    json_put_text(json, "countsAfter", move->counts_after);
    if (move->step.for_autoscaler)
        json_put_bool(json, "forAutoscaler", true);
    json_put_text(json, "note", move->note);
    json_put_text(json, "method", method_name(move->step.method));
    json_put_texts(json, "steeredFrom", move->step.steered_from);
    json_put_text(json, "steeredTo", move->step.steered_to);
    json_put_text(json, "makesRoomFor", move->makes_room_for);
    json_put_bool(json, "goesDark", move->step.goes_dark);
    json_put_text(json, "risk", move->risk);
    json_put_bool(json, "miss", outcome_is_miss(move->outcome));
    if (move->outcome != OUTCOME_PLANNED) {
        json_put_text(json, "replacement", move->replacement);
        json_put_text(json, "landedOn", move->landed_on);
        if (move->evicted_ms)
            json_put_text(json, "evictedAt", clock_time(move->evicted_ms).text);
        if (move->settled_ms)
            json_put_text(json, "settledAt", clock_time(move->settled_ms).text);
    }
    if (saver)
        plan_saver_add_to_move(saver, move, json);
    json_close(json);
}

static void write_held(const struct held *held, struct json_writer *json)
{
    json_open_object(json, NULL);
    json_put_text(json, "namespace", held->namespace);
    json_put_text(json, "workload", held->workload);
    json_put_texts(json, "pods", (struct texts){held->pods.items, held->pods.count});
    json_put_text(json, "reason", hold_reason_name(held->reason));
    json_put_text(json, "message", held->message ? held->message : "");
    json_put_text(json, "strategy", strategy_name(held->strategy));
    json_open_array(json, "also");
    EACH (block, held->also) {
        json_open_object(json, NULL);
        json_put_text(json, "reason", hold_reason_name(block->reason));
        json_put_text(json, "message", block->message);
        json_close(json);
    }
    json_close(json);
    json_put_text(json, "next", held->next);
    json_close(json);
}

static void write_policy(const struct policy *policy, struct arena *arena, struct json_writer *json)
{
    json_open_object(json, NULL);
    json_put_text(json, "namespace", policy->namespace);
    json_put_text(json, "file", policy->file);
    json_put_bool(json, "broken", policy->broken);
    json_put_text(json, "offReason", policy->off_reason);
    json_open_object(json, "settings");
    struct labels settings = policy_in_effect(policy, arena);
    EACH (setting, settings)
        json_put_text(json, setting->key, setting->value);
    json_close(json);
    json_close(json);
}

static void write_unlocks(const struct unlocks *unlocks, struct json_writer *json)
{
    json_open_array(json, "unlocks");
    EACH (unlock, unlocks->list) {
        json_open_object(json, NULL);
        json_put_text(json, "setting", unlock->setting);
        json_put_int(json, "cures", (int64_t)unlock->cures);
        json_put_text(json, "message", unlock->message);
        json_close(json);
    }
    json_close(json);
    json_put_text(json, "unlocksLeftOut", unlocks->left_out);
}

void plan_write_json(struct plan_digest *digest, struct json_writer *json)
{
    const struct plan_report *report = digest->report;
    const struct plan *plan = report->plan;
    source_write_json(&report->source, "Plan", json);
    json_put_bool(json, "dryRun", report->dry_run);
    json_put_text(json, "namespace", report->only_namespace);
    json_put_text(json, "ended", plan->ended);
    json_put_texts(json, "warnings", (struct texts){plan->warnings.items, plan->warnings.count});
    write_summary(digest, json);

    json_open_array(json, "violations");
    EACH_POINTER (violation, plan->violations)
        write_violation(violation, json);
    json_close(json);

    struct plan_saver saver = {report, .numbers.arena = &digest->arena};
    bool saves = report->dry_run && !json->in_script;
    json_open_array(json, "moves");
    EACH_POINTER (move, plan->moves)
        write_move(move, saves ? &saver : NULL, json);
    json_close(json);
    if (saves)
        plan_saver_add_to_report(&saver, json);

    json_open_array(json, "held");
    EACH (held, plan->held)
        write_held(held, json);
    json_close(json);

    json_open_array(json, "policies");
    write_policy(&report->policies->cluster, &digest->arena, json);
    EACH (policy, report->policies->namespaces)
        write_policy(policy, &digest->arena, json);
    json_close(json);
    write_unlocks(&report->unlocks, json);
}
