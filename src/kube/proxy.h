/* Which proxy the environment names for a server. The rules are Go's, so that respread takes the
 * way that kubectl takes. libcurl's own differ: it obeys ALL_PROXY and ignores HTTP_PROXY, and
 * knows neither ports nor "*.domain" in NO_PROXY. */
#ifndef KUBE_PROXY_H
#define KUBE_PROXY_H

#include "url.h"

/* As it is written in the variable, or NULL to connect directly. */
const char *proxy_from_environment(const struct url *server);

#endif
