#include "clean_up.h"

static bool any_is_down(struct container_statuses statuses)
{
    EACH (status, statuses)
        if (!text_empty(status->waiting_reason) || (status->terminated && status->exit_code))
            return true;
    return false;
}

/* A pod that runs and is merely not Ready may be at work, like a database that replays its log. */
static bool serves_no_one(const struct pod *pod)
{
    return !pod_is_ready(pod) &&
           (pod_is_finished(pod) || pod->phase == PHASE_PENDING || any_is_down(pod->containers) ||
            any_is_down(pod->init_containers));
}

bool is_clean_up(const struct goal *goal, const struct pod_info *pod)
{
    return goal && goal->necessity == NECESSITY_RESTART && serves_no_one(pod->pod);
}
