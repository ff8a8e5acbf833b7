#include "credentials.h"

#include "base64.h"
#include "exec_plugin.h"
#include "respread/clock.h"
#include "respread/document.h"
#include "respread/log.h"

#define FILE_LIMIT_BYTES (4 << 20)
#define REREAD_MS (30 * SECOND_MS)
/* So that a request does not outlive its token on the way. */
#define EXPIRY_MARGIN_MS (5 * SECOND_MS)
/* Twenty lists start together; a plugin that fails, or prints what has expired, runs once. */
#define LEAST_LIFE_MS SECOND_MS

static const char *trim(struct arena *arena, const char *text)
{
    static const char spaces[] = " \t\r\n", byte_order_mark[] = "\xef\xbb\xbf";
    if (text_starts(text, byte_order_mark))
        text += strlen(byte_order_mark);
    text += strspn(text, spaces);
    size_t length = strlen(text);
    while (length && strchr(spaces, text[length - 1]))
        length--;
    return arena_text_n(arena, text, length);
}

const char *credentials_read_file(struct arena *arena, const char *path, struct error *error)
{
    struct buffer content = {0};
    const char *text = NULL;
    if (document_read_file(path, FILE_LIMIT_BYTES, &content, error)) {
        bool plain = strlen(buffer_text(&content)) == content.length;
        text = trim(arena, buffer_text(&content));
        if (!plain || !*text) {
            error_format(error, ERROR_INPUT, "%s is %s", path, plain ? "empty" : "not UTF-8 text");
            text = NULL;
        }
    }
    buffer_free(&content);
    return text;
}

const char *credentials_bearer(struct arena *arena, const char *token, struct error *error)
{
    token = trim(arena, token);
    for (const unsigned char *at = (const unsigned char *)token; *at; at++) {
        if (*at < ' ' || *at == 0x7f) {
            error_format(error, ERROR_INPUT, "the token holds a line break or a control character");
            return NULL;
        }
    }
    return arena_printf(arena, "Authorization: Bearer %s", token);
}

/* Replaces `*text`, which is the value in use. A file that is being rotated may be missing for a
 * moment, so that value outlasts it. */
static bool read_material(struct arena *arena, const char *what, struct material material,
                          const char **text, struct error *error)
{
    const char *previous = *text;
    *text = material.path ? credentials_read_file(arena, material.path, error) : material.text;
    if (*text || !material.path)
        return true;
    *text = previous ? arena_text(arena, previous) : material.text;
    if (!*text)
        return error_wrap(error, "read the %s", what);
    log_debug("keeping the %s in use: %s", what, error->text);
    return true;
}

static bool run_plugin(struct credentials *next, struct cancel cancel, struct error *error)
{
    struct exec_call call = {next->config, next->authority, next->plugin_timeout_ms,
                             next->unattended, cancel};
    struct exec_credential printed;
    if (!exec_plugin_run(&call, &next->arena, &printed, error))
        return false;
    next->token = printed.token;
    next->certificate = printed.certificate;
    next->key = printed.key;
    next->expires_ms = printed.expires_ms ? printed.expires_ms - EXPIRY_MARGIN_MS : INT64_MAX;
    return true;
}

static bool load(struct credentials *next, struct cancel cancel, struct error *error)
{
    const struct kubeconfig *config = next->config;
    struct arena *arena = &next->arena;
    if (!read_material(arena, "certificate authority", config->authority, &next->authority,
                       error) ||
        !read_material(arena, "client certificate", config->certificate, &next->certificate,
                       error) ||
        !read_material(arena, "client key", config->key, &next->key, error) ||
        !read_material(arena, "token", config->token, &next->token, error) ||
        (config->exec && !run_plugin(next, cancel, error)))
        return false;

    next->authorization = NULL;
    if (next->token) {
        next->authorization = credentials_bearer(arena, next->token, error);
        return next->authorization != NULL;
    }
    if (config->username || config->password) {
        const char *pair = arena_printf(arena, "%s:%s", config->username ? config->username : "",
                                        config->password ? config->password : "");
        next->authorization =
            arena_printf(arena, "Authorization: Basic %s", base64_encode(arena, pair));
    }
    return true;
}

static bool is_current(const struct credentials *credentials)
{
    int64_t age_ms = clock_steady_ms() - credentials->loaded_ms;
    if (!credentials->loaded)
        return false;
    if (credentials->config->exec)
        return age_ms < LEAST_LIFE_MS || clock_wall_ms() < credentials->expires_ms;
    return age_ms < REREAD_MS;
}

bool credentials_refresh(struct credentials *credentials, struct cancel cancel, struct error *error)
{
    if (is_current(credentials))
        return true;
    if (clock_steady_ms() < credentials->failed_until_ms) {
        *error = credentials->failure;
        return false;
    }

    struct credentials next = *credentials;
    next.arena = (struct arena){0};
    if (!load(&next, cancel, error)) {
        arena_free(&next.arena);
        credentials->failure = *error;
        if (error->kind != ERROR_CANCELLED)
            credentials->failed_until_ms = clock_steady_ms() + LEAST_LIFE_MS;
        return false;
    }
    arena_free(&credentials->arena);
    *credentials = next;
    credentials->loaded = true;
    credentials->loaded_ms = clock_steady_ms();
    return true;
}

bool credentials_rejected(struct credentials *credentials, int64_t started_ms)
{
    const struct kubeconfig *config = credentials->config;
    if (started_ms >= credentials->loaded_ms)
        credentials->loaded = false;
    return config->exec || config->token.path || config->certificate.path;
}

void credentials_free(struct credentials *credentials)
{
    arena_free(&credentials->arena);
}
