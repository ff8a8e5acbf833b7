#include "order_advice.h"

#include "../judge/checks/consent.h"
#include "../judge/checks/surge.h"

#define FORCE_OUT                                                                                  \
    "pass --force and --allow-downtime to evict it whatever becomes of its replacement"

enum advice order_advice(struct hold hold)
{
    switch (hold.advice) {
    case ADVICE_SURGE:
        return ADVICE_RIGHT_TO_SURGE;
    case ADVICE_STEERING:
        return ADVICE_RIGHT_TO_STEER;
    case ADVICE_BESIDE:
        return ADVICE_BESIDE;
    default:
        return ADVICE_NONE;
    }
}

static const char *for_lack_of_room(const struct view *view, struct intent intent)
{
    if (labels_get(intent.pod->pod->spec->node_selector, LABEL_HOSTNAME))
        return "take the node's name out of " ITS_TEMPLATE "'s nodeSelector";
    bool could_wait = !intent.goal->waits_for_nodes && intent.pod->ready &&
                      view_policy(view, intent.pod)->surge != SURGE_NEVER &&
                      !check_surge(view, NULL, intent).cause;
    return could_wait ? "add a node that it fits on, or pass --wait-for-nodes if an autoscaler will"
                      : "add a node that it fits on";
}

static const char *for_landing(const struct view *view, struct intent intent, struct hold hold,
                               enum remedy remedy)
{
    if (intent.goal->command)
        return "make a new plan";
    if (remedy == REMEDY_UNCORDON)
        return "uncordon a node that it may use";
    if (remedy == REMEDY_UNTAINT)
        return "lift that taint, or have it tolerated";
    if (remedy == REMEDY_STEERING)
        return "ask for the right to patch nodes";
    if (hold.cause == CAUSE_STEERING_ENDS_FIRST)
        return "pass a shorter --grace-period";
    if (remedy == REMEDY_STEERING_LIMIT || hold.cause == CAUSE_TIE || hold.cause == CAUSE_BEHIND ||
        hold.cause == CAUSE_SAMPLES_DIFFER)
        return "install steering by nomination, which can send a pod to any node";
    bool has_own_step = remedy ? remedy != REMEDY_CAPACITY
                               : hold_remedy_words(hold, remedy, view_pool(view)) != NULL;
    if (has_own_step)
        return NULL;
    return intent.goal->strategy == STRATEGY_MOVE && intent.goal->destinations
               ? "name another node with --to"
               : for_lack_of_room(view, intent);
}

const char *order_next_step(const struct view *view, struct intent intent, struct hold hold,
                            enum remedy remedy)
{
    if (hold.advice == ADVICE_BESIDE && !intent.goal->command)
        return "make room for a second pod, or pass --allow-downtime";
    if (hold_is_by_landing(hold))
        return for_landing(view, intent, hold, remedy);
    if (remedy == REMEDY_SURGE)
        return "ask for the right to patch pods";
    if (intent.goal->aim == AIM_DRAIN && consent_lifts(hold))
        return hold_reason(hold) == HOLD_ROLLOUT ? "let the rollout finish, or " FORCE_OUT
                                                 : FORCE_OUT;
    switch (hold_reason(hold)) {
    case HOLD_LAST_REPLICA:
        return "pass --allow-downtime";
    case HOLD_NODE_UNAVAILABLE:
        return "bring the node back, or delete it";
    case HOLD_CAP:
        return "make a new plan";
    case HOLD_BACKED_OFF:
        return "find out why that replacement missed, and then run this again";
    case HOLD_AWAITED:
        return NOTHING "a drain waits for that, until --timeout";
    case HOLD_JUST_MOVED:
    case HOLD_CYCLE_ENDED:
        return "run this again, and it goes on from here";
    default:
        return NULL;
    }
}
