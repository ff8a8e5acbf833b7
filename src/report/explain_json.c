#include "prospects_report.h"
#include "respread/inspect_report.h"
#include "respread/policy.h"
#include "source.h"

static const char *const origins[] = {[SPREAD_DECLARED] = "declared",
                                      [SPREAD_CONFIGURED] = "configured",
                                      [SPREAD_BUILT_IN] = "built-in",
                                      [SPREAD_ASSUMED] = "assumed"};

static const char *unless_empty(const char *text)
{
    return text_empty(text) ? NULL : text;
}

static void write_landing(const struct move *move, struct json_writer *json)
{
    json_put_texts(json, "to", move->to);
    json_put_text(json, "method", method_name(move->step.method));
    json_put_texts(json, "steeredFrom", move->step.steered_from);
    json_put_text(json, "steeredTo", move->step.steered_to);
    json_put_bool(json, "goesDark", move->step.goes_dark);
    json_put_text(json, "certainty", certainty_name(move->certainty));
}

static void write_room(const struct explanation *explanation, struct json_writer *json)
{
    const struct pod_verdict *plan = &explanation->plan;
    json_open_object(json, "room");
    json_put_bool(json, "enabled", !explanation->room_is_off);
    json_open_array(json, "moves");
    EACH_POINTER (move, plan->room) {
        json_open_object(json, NULL);
        json_put_text(json, "namespace", move->namespace);
        json_put_text(json, "pod", move->pod->meta.name);
        json_put_text(json, "from", move->from);
        write_landing(move, json);
        json_close(json);
    }
    json_close(json);
    json_put_text(json, "reason", plan->reason ? hold_reason_name(plan->reason) : NULL);
    json_put_text(json, "message", plan->message);
    json_close(json);
}

static void write_verdict(const struct explanation *explanation, struct json_writer *json)
{
    const struct move *move = explanation->plan.move;
    json_open_object(json, "verdict");
    json_put_text(json, "outcome", verdict_name(explanation->verdict));
    json_put_text(json, "message", explanation->message);
    if (explanation->verdict == VERDICT_HELD)
        json_put_text(json, "reason", hold_reason_name(explanation->plan.reason));
    if (explanation->verdict == VERDICT_MOVES) {
        json_put_text(json, "strategy", strategy_name(move->violation->strategy));
        write_landing(move, json);
    }
    json_close(json);
}

static void write_policy(const struct explanation *explanation, struct json_writer *json)
{
    const struct pod_verdict *plan = &explanation->plan;
    json_open_object(json, "policy");
    json_put_text(json, "file", explanation->policy->file);
    json_put_text(json, "mode", mode_name(explanation->mode));
    json_put_text(json, "offReason", explanation->policy->off_reason);
    json_close(json);
    json_put_texts(json, "protections",
                   (struct texts){plan->protections.items, plan->protections.count});
    json_open_array(json, "violations");
    EACH_POINTER (violation, plan->violations) {
        json_open_object(json, NULL);
        json_put_text(json, "strategy", strategy_name(violation->strategy));
        json_put_text(json, "rule", violation->rule);
        json_put_text(json, "detail", violation->detail);
        json_close(json);
    }
    json_close(json);
}

static void write_spread(const struct explained_spread *spread, struct json_writer *json)
{
    const struct spread_constraint *constraint = &spread->constraint;
    bool hard = constraint->when_unsatisfiable == SPREAD_DO_NOT_SCHEDULE;
    json_open_object(json, NULL);
    json_put_text(json, "topologyKey", constraint->topology_key);
    json_put_int(json, "maxSkew", constraint->max_skew);
    json_put_text(json, "whenUnsatisfiable", hard ? "DoNotSchedule" : "ScheduleAnyway");
    json_put_text(json, "selector", spread->selector);
    json_put_text(json, "origin", origins[spread->origin]);
    json_put_int(json, "minimum", spread->minimum);
    json_put_int(json, "skew", spread->skew);
    json_put_text(json, "domain", spread->own_domain);
    domains_write_json(spread->domains, "counts", json);
    json_close(json);
}

static void write_node(const struct node_verdict *node, bool scored, struct json_writer *json)
{
    json_open_object(json, NULL);
    json_put_text(json, "name", node->name);
    json_put_text(json, "zone", node->zone);
    json_put_bool(json, "feasible", !node->why);
    json_put_text(json, "unfit", node->unfit);
    if (node->why) {
        json_put_text(json, "filter", filter_name(node->filter));
        json_put_text(json, "why", node->why);
    } else if (scored) {
        json_put_int(json, "total", node->total);
        json_open_object(json, "scores");
        for (enum score score = 0; score < SCORE_COUNT; score++)
            json_put_int(json, score_name(score), node->scores[score]);
        json_close(json);
    }
    json_close(json);
}

static void write_prospects(const struct prospects *prospects, struct json_writer *json)
{
    names_write_json(prospects->best, "best", json);
    if (prospects->sample_size)
        json_put_int(json, "sampleSize", (int64_t)prospects->sample_size);
    if (prospects->preempts_on) {
        struct arena arena = {0};
        json_open_object(json, "preemption");
        json_put_text(json, "node", prospects->preempts_on);
        victims_write_json(prospects->victims, &arena, json);
        json_put_int(json, "budgetsBroken", (int64_t)prospects->budgets_broken);
        json_close(json);
        arena_free(&arena);
    }
    node_groups_write_json(prospects->remedies, "remedies", "remedy", json);
    json_open_array(json, "nodes");
    EACH (node, prospects->nodes)
        write_node(node, !prospects->scores_unknown, json);
    json_close(json);
}

bool explanation_write_json(const struct explanation *explanation,
                            const struct report_source *source, FILE *out, struct error *error)
{
    const struct pod *pod = explanation->pod;
    struct json_writer json = {.out = out};
    json_open_object(&json, NULL);
    source_write_json(source, "Explanation", &json);
    json_put_text(&json, "namespace", pod->meta.namespace);
    json_put_text(&json, "pod", pod->meta.name);
    json_put_text(&json, "workload", explanation->workload);
    json_put_text(&json, "phase", pod_phase_name(pod->phase));
    json_put_text(&json, "node", unless_empty(pod->node_name));
    json_put_text(&json, "nominatedNode", unless_empty(pod->nominated_node));
    json_put_text(&json, "unpredictable", explanation->unpredictable);
    write_verdict(explanation, &json);
    if (explanation->verdict == VERDICT_UNSCHEDULABLE)
        write_room(explanation, &json);
    write_policy(explanation, &json);
    json_open_array(&json, "constraints");
    EACH (spread, explanation->spreads)
        write_spread(spread, &json);
    json_close(&json);
    write_prospects(&explanation->prospects, &json);
    json_close(&json);
    return json_finish(&json, error);
}
