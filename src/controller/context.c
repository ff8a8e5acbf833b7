#include "context.h"

bool controller_stopping(struct controller *controller)
{
    int64_t now_ms = clock_steady_ms();
    controller->health.beat_ms = now_ms;
    if (controller->signals.stop && !controller->stopped_ms)
        controller->stopped_ms = now_ms;
    return controller->stopped_ms != 0;
}

bool controller_leads(struct controller *controller)
{
    return !controller->lease ||
           (lease_held(controller->lease) && lease_terms(controller->lease) == controller->term);
}

static bool out_of_patience(void *context)
{
    struct controller *controller = context;
    const struct patience *patience = &controller->patience;
    bool stopping = controller_stopping(controller);
    int64_t now_ms = clock_steady_ms();
    return (stopping && now_ms >= controller->stopped_ms + patience->after_stop_ms) ||
           (patience->until_ms && now_ms >= patience->until_ms) ||
           (patience->as_leader && !controller_leads(controller));
}

struct cancel controller_cancel(struct controller *controller)
{
    return (struct cancel){out_of_patience, controller};
}

int64_t controller_now_ms(const struct controller *controller)
{
    return controller->options->now_ms == UNSET ? clock_wall_ms() : controller->options->now_ms;
}

void controller_set_ready(struct controller *controller, bool ready)
{
    if (atomic_exchange(&controller->health.ready, ready) != ready)
        metrics_set(controller->metrics, METRIC_CACHE_FRESH, NULL, ready);
}

bool controller_pump(struct controller *controller, int64_t wait_ms)
{
    bool changed = informer_pump(controller->informer, MAX(0, MIN(wait_ms, POLL_MS)));
    struct error ignored;
    controller_set_ready(controller, informer_fresh(controller->informer, &ignored));
    return changed;
}

bool controller_follow(struct controller *controller, enum kind kind, bool wanted,
                       struct error *error)
{
    struct store *store = controller->cluster.store;
    if (!controller->informer)
        return !wanted || informer_load_kind_once(controller->kube, store, kind, error);
    bool known = store_knows(store, kind);
    informer_want(controller->informer, kind, wanted);
    if (!wanted || known || informer_load(controller->informer, error))
        return true;
    informer_want(controller->informer, kind, false);
    return false;
}
