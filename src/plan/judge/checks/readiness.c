#include "readiness.h"

/* By the template, since the probe of a proxy that a webhook adds says nothing of the server. A
 * container is not Ready before its startup probe has passed, either. */
static bool says_when_ready(const struct pod_info *pod)
{
    const struct owner *owner = sched_owner(pod);
    const struct pod_spec *spec =
        owner && owner->template_spec ? owner->template_spec : pod->pod->spec;
    EACH (container, spec->containers)
        if (container->has_readiness_probe || container->startup_probe)
            return true;
    return spec->readiness_gates.count || pod->pod->spec->readiness_gates.count;
}

/* A Service that would send requests to the pod's replacement too early, or NULL. */
static const struct service *service_at_risk(const struct view *view, const struct pod_info *pod)
{
    if (!is_last_ready_replica(pod) || says_when_ready(pod))
        return NULL;
    const struct meta *meta = &pod->pod->meta;
    struct objects services = store_list_in(view->options->store, KIND_SERVICE, meta->namespace);
    EACH (object, services) {
        const struct service *service = *object;
        if (service->selector.count && labels_contain(meta->labels, service->selector))
            return service;
    }
    return NULL;
}

struct hold check_readiness(const struct view *view, const struct ledger *ledger,
                            struct intent intent)
{
    (void)ledger;
    bool must_move = !intent.aside && intent.goal->necessity != NECESSITY_SOFT;
    const struct service *service = must_move ? NULL : service_at_risk(view, intent.pod);
    return service ? HOLD_WITH(NO_READINESS_PROBE, .texts = {service->meta.name}) : NO_HOLD;
}

const char *readiness_risk(const struct view *view, const struct pod_info *pod)
{
    const struct service *service = service_at_risk(view, pod);
    if (!service)
        return NULL;
    struct buffer text = {0};
    buffer_printf(&text, EARLY_REQUESTS, service->meta.name);
    const char *risk = pool_text(view_pool(view), buffer_text(&text));
    buffer_free(&text);
    return risk;
}
