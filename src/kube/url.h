/* The parts of a URL. */
#ifndef KUBE_URL_H
#define KUBE_URL_H

#include <stdbool.h>

#include "respread/memory.h"

struct url {
    const char *scheme;    /* in lower case */
    const char *host;      /* an IPv6 address keeps its brackets */
    const char *port;      /* the scheme's, if none is written */
    const char *authority; /* the host, and the port if one is written */
    const char *path;      /* with no final slash, so "" for the root */
    const char *shown;     /* without user, password and query: safe to log */
    const char *login;     /* "user:password@", or "" */
    const char *query;     /* "?a=b", or "" */
};

/* `scheme` stands in where `text` has none. */
MUST_CHECK bool url_parse(struct arena *arena, const char *text, const char *scheme,
                          struct url *url);
/* The URL with `suffix` added to its path. */
NEVER_NULL const char *url_extend(struct arena *arena, const struct url *url, const char *suffix);
bool url_is_loopback(const struct url *url);
/* Percent-encodes all but letters, digits and "-._~". */
NEVER_NULL const char *url_escape(struct arena *arena, const char *text);

#endif
