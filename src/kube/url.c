#include "url.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <glib.h>
#include <strings.h>

#include "respread/text.h"

static char *part(struct arena *arena, CURLU *parsed, CURLUPart which, unsigned flags)
{
    char *text = NULL;
    (void)curl_url_get(parsed, which, &text, flags);
    char *copy = arena_text(arena, text ? text : "");
    curl_free(text);
    return copy;
}

static void take_parts(struct arena *arena, CURLU *parsed, struct url *url)
{
    char *path = part(arena, parsed, CURLUPART_PATH, 0);
    for (size_t length = strlen(path); length && path[length - 1] == '/';)
        path[--length] = '\0';
    const char *port = part(arena, parsed, CURLUPART_PORT, 0);
    const char *user = part(arena, parsed, CURLUPART_USER, 0);
    const char *password = part(arena, parsed, CURLUPART_PASSWORD, 0);
    const char *query = part(arena, parsed, CURLUPART_QUERY, 0);

    url->scheme = part(arena, parsed, CURLUPART_SCHEME, 0);
    url->host = part(arena, parsed, CURLUPART_HOST, 0);
    url->port = part(arena, parsed, CURLUPART_PORT, CURLU_DEFAULT_PORT);
    url->authority = *port ? arena_printf(arena, "%s:%s", url->host, port) : url->host;
    url->path = path;
    url->shown = arena_printf(arena, "%s://%s%s", url->scheme, url->authority, path);
    url->login = *user || *password ? arena_printf(arena, "%s:%s@", user, password) : "";
    url->query = *query ? arena_printf(arena, "?%s", query) : "";
}

bool url_parse(struct arena *arena, const char *text, const char *scheme, struct url *url)
{
    if (!strstr(text, "://"))
        text = arena_printf(arena, "%s://%s", scheme, text);
    CURLU *parsed = curl_url();
    bool valid =
        parsed && curl_url_set(parsed, CURLUPART_URL, text, CURLU_NON_SUPPORT_SCHEME) == CURLUE_OK;
    if (valid)
        take_parts(arena, parsed, url);
    curl_url_cleanup(parsed);
    return valid && *url->host;
}

const char *url_extend(struct arena *arena, const struct url *url, const char *suffix)
{
    return arena_printf(arena, "%s://%s%s%s%s%s", url->scheme, url->login, url->authority,
                        url->path, suffix, url->query);
}

bool url_is_loopback(const struct url *url)
{
    unsigned char address[4];
    return strcasecmp(url->host, "localhost") == 0 || text_eq(url->host, "[::1]") ||
           (inet_pton(AF_INET, url->host, address) == 1 && address[0] == 127);
}

const char *url_escape(struct arena *arena, const char *text)
{
    g_autofree char *escaped = g_uri_escape_string(text, NULL, FALSE);
    return arena_text(arena, escaped);
}
