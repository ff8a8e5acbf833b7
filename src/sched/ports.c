/* NodePorts. */
#include <inttypes.h>

#include "plugins.h"

static const char *protocol_of(const struct port *port)
{
    return text_empty(port->protocol) ? "TCP" : port->protocol;
}

static bool on_every_address(const struct port *port)
{
    return text_empty(port->host_ip) || text_eq(port->host_ip, "0.0.0.0");
}

static bool conflict(const struct port *a, const struct port *b)
{
    return a->host_port == b->host_port && text_eq(protocol_of(a), protocol_of(b)) &&
           (on_every_address(a) || on_every_address(b) || text_eq(a->host_ip, b->host_ip));
}

static const struct port *port_in_use(const struct node_info *node_info, const struct shape *shape)
{
    if (!node_info->port_count)
        return NULL;
    EACH_POINTER (other, node_info->pods)
        EACH (used, other->shape->host_ports)
            EACH (wanted, shape->host_ports)
                if (conflict(used, wanted))
                    return wanted;
    return NULL;
}

void ports_filter(struct sched *sched, const struct pod_info *info, struct nodes *nodes)
{
    if (info->shape->host_ports.count)
        KEEP_IF(nodes, node, !port_in_use(&sched->node_infos[node], info->shape));
}

void ports_why(struct sched *sched, const struct pod_info *info, int node, struct buffer *out)
{
    const struct port *port = port_in_use(&sched->node_infos[node], info->shape);
    if (port)
        buffer_printf(out, "host port %" PRId64 "/%s is in use", port->host_port,
                      protocol_of(port));
}
