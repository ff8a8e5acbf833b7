#include "proxy.h"

#include <arpa/inet.h>
#include <glib.h>
#include <stdlib.h>

#include "respread/text.h"

struct address {
    int bits; /* 32 or 128; 0 for a name */
    unsigned char bytes[16];
};

static struct address address_of(const char *host)
{
    struct address address = {0};
    size_t length = strlen(host);
    g_autofree char *bare =
        *host == '[' && host[length - 1] == ']' ? g_strndup(host + 1, length - 2) : g_strdup(host);
    if (inet_pton(AF_INET, bare, address.bytes) == 1)
        address.bits = 32;
    else if (inet_pton(AF_INET6, bare, address.bytes) == 1)
        address.bits = 128;
    return address;
}

static bool in_network(struct address address, struct address network, int64_t prefix_bits)
{
    if (!address.bits || address.bits != network.bits || prefix_bits < 0 ||
        prefix_bits > address.bits)
        return false;
    for (int64_t bit = 0; bit < prefix_bits; bit++)
        if ((address.bytes[bit / 8] ^ network.bytes[bit / 8]) & 0x80 >> bit % 8)
            return false;
    return true;
}

/* "example.com" covers itself and what is under it; ".example.com" and "*.example.com" only that.
 */
static bool in_domain(const char *host, const char *domain)
{
    domain += text_starts(domain, "*.");
    if (!*domain || !text_ends(host, domain))
        return false;
    size_t before = strlen(host) - strlen(domain);
    return *domain == '.' || before == 0 || host[before - 1] == '.';
}

/* `entry` is "*", a network, or an address or a domain with or without a port. It is cut up. */
static bool covers(char *entry, const char *host, const char *port)
{
    if (text_eq(entry, "*"))
        return true;
    struct address address = address_of(host);
    char *slash = strchr(entry, '/'), *colon = strrchr(entry, ':');
    if (slash) {
        int64_t prefix_bits;
        *slash = '\0';
        return text_to_int(slash + 1, &prefix_bits) &&
               in_network(address, address_of(entry), prefix_bits);
    }
    if (colon && !address_of(entry).bits) {
        if (colon[1] && !text_eq(colon + 1, port))
            return false;
        *colon = '\0';
    }
    return address.bits ? in_network(address, address_of(entry), address.bits)
                        : in_domain(host, entry);
}

static const char *variable(const char *name, const char *other_name)
{
    const char *value = getenv(name);
    value = text_empty(value) ? getenv(other_name) : value;
    return value ? value : "";
}

static bool is_exempt(const struct url *server)
{
    g_autofree char *host = g_ascii_strdown(server->host, -1);
    g_autofree char *list = g_ascii_strdown(variable("NO_PROXY", "no_proxy"), -1);
    g_auto(GStrv) entries = g_strsplit(list, ",", -1);
    for (char **entry = entries; *entry; entry++)
        if (covers(g_strstrip(*entry), host, server->port))
            return true;
    return url_is_loopback(server);
}

const char *proxy_from_environment(const struct url *server)
{
    const char *proxy = text_eq(server->scheme, "https") ? variable("HTTPS_PROXY", "https_proxy")
                                                         : variable("HTTP_PROXY", "http_proxy");
    return *proxy && !is_exempt(server) ? proxy : NULL;
}
