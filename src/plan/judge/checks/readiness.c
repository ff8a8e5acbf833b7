#include "readiness.h"

static bool is_target(const struct service_port *wanted, const struct port *port)
{
    int64_t number = wanted->port;
    return text_empty(wanted->target) || text_to_int(wanted->target, &number)
               ? number == port->container_port
               : text_eq(wanted->target, port->name);
}

static bool serves(const struct container *container, const struct service *service)
{
    EACH (port, container->ports)
        EACH (wanted, service->ports)
            if (is_target(wanted, port))
                return true;
    return false;
}

/* By the template, since the probe of a proxy that a webhook adds says nothing of the server. Nor
 * does an exporter's, where the ports show which container the server is. A container is not Ready
 * before its startup probe has passed, either. */
static bool says_when_ready(const struct pod_info *pod, const struct service *service)
{
    const struct owner *owner = sched_owner(pod);
    const struct pod_spec *spec =
        owner && owner->template_spec ? owner->template_spec : pod->pod->spec;
    bool server_is_known = false;
    EACH (container, spec->containers)
        server_is_known |= serves(container, service);
    EACH (container, spec->containers)
        if ((container->has_readiness_probe || container->startup_probe) &&
            (!server_is_known || serves(container, service)))
            return true;
    return spec->readiness_gates.count || pod->pod->spec->readiness_gates.count;
}

/* A Service that would send requests to the pod's replacement too early, or NULL. */
static const struct service *service_at_risk(const struct view *view, const struct pod_info *pod)
{
    if (!is_last_ready_replica(pod))
        return NULL;
    const struct meta *meta = &pod->pod->meta;
    struct objects services = store_list_in(view->options->store, KIND_SERVICE, meta->namespace);
    const struct service *at_risk = NULL;
    EACH (object, services) {
        const struct service *service = *object;
        if (!service->selector.count || !labels_contain(meta->labels, service->selector))
            continue;
        /* A pod is Ready as a whole, so one Service's probe speaks for its metrics port too. */
        if (says_when_ready(pod, service))
            return NULL;
        at_risk = at_risk ? at_risk : service;
    }
    return at_risk;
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
