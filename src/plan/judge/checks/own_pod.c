#include "own_pod.h"

#include <stdlib.h>

bool is_own_pod(const struct view *view, const struct pod *pod)
{
    const struct plan_options *options = view->options;
    return options->own_pod && text_eq(pod->meta.name, options->own_pod) &&
           text_eq(pod->meta.namespace, options->own_namespace);
}

bool own_pod_is_wanted(const struct view *view)
{
    if (!view->options->own_pod)
        return false;
    struct pod_infos pods = {0};
    bool found = false;
    EACH_POINTER (goal, view->goals) {
        pods.count = 0;
        goal_list(view, goal, &pods);
        EACH_POINTER (pod, pods)
            found |= is_own_pod(view, pod->pod);
    }
    free(pods.items);
    return found;
}

struct hold check_own_pod(const struct view *view, const struct ledger *ledger,
                          struct intent intent)
{
    if (!is_own_pod(view, intent.pod->pod))
        return NO_HOLD;
    if (!ledger->own_pods_turn)
        return HOLD(OWN_POD);
    return ledger_unsettled(ledger, NULL, NULL) ? hold_passing_if(HOLD(OWN_POD), true) : NO_HOLD;
}
