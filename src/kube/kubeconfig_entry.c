#include "kubeconfig_entry.h"

#include "base64.h"
#include "respread/json_value.h"
#include "url.h"

#define EXEC_GROUP "client.authentication.k8s.io"

struct text_vec VEC(const char *);

void entry_error(const struct entry *entry, const struct doc *where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(entry->arena, format, arguments);
    va_end(arguments);
    error_format(entry->error, ERROR_INPUT, "%s:%d:%d: %s", entry->file, where->line, where->column,
                 text);
}

bool entry_get(const struct entry *entry, const char *key, enum doc_type type,
               const struct doc **value)
{
    static const char *const names[] = {
        [DOC_SCALAR] = "a single value", [DOC_LIST] = "a list", [DOC_MAP] = "a map"};
    *value = doc_get(entry->map, key);
    if (*value && (*value)->type != type)
        return entry_fail(entry, *value, "%s must be %s", key, names[type]);
    return true;
}

bool entry_text(const struct entry *entry, const char *key, const char **text)
{
    const struct doc *value;
    if (!entry_get(entry, key, DOC_SCALAR, &value))
        return false;
    /* A block scalar ends in a line break that nobody means. */
    size_t length = value ? strlen(value->text) : 0;
    while (length && strchr("\r\n", value->text[length - 1]))
        length--;
    *text = length ? arena_text_n(entry->arena, value->text, length) : NULL;
    return true;
}

static bool fail_at(const struct entry *entry, const char *key, const char *words)
{
    const struct doc *value = doc_get(entry->map, key);
    return entry_fail(entry, value ? value : entry->map, "%s %s", key, words);
}

static bool read_flag(const struct entry *entry, const char *key, bool *flag)
{
    const struct doc *value = doc_get(entry->map, key);
    return !value || doc_to_bool(value, flag) || fail_at(entry, key, "must be true or false");
}

static bool read_texts(const struct entry *entry, const char *key, struct text_vec *texts)
{
    const struct doc *list;
    if (!entry_get(entry, key, DOC_LIST, &list))
        return false;
    for (size_t i = 0; list && i < list->entries.count; i++) {
        const struct doc *item = list->entries.items[i].value;
        if (item->type != DOC_SCALAR)
            return entry_fail(entry, item, "%s must be a list of strings", key);
        VEC_PUSH(entry->arena, texts, item->text);
    }
    return true;
}

/* A relative path starts from the file that it is written in. */
static const char *resolve(const struct entry *entry, const char *path)
{
    const char *slash = strrchr(entry->file, '/');
    if (!path || *path == '/' || !slash)
        return path;
    return arena_printf(entry->arena, "%.*s/%s", (int)(slash - entry->file), entry->file, path);
}

static bool read_pem(const struct entry *entry, const char *key, struct material *material)
{
    const char *data_key = arena_printf(entry->arena, "%s-data", key), *path, *data;
    if (!entry_text(entry, key, &path) || !entry_text(entry, data_key, &data))
        return false;
    if (path && data)
        return fail_at(entry, key, arena_printf(entry->arena, "and %s are both set", data_key));
    /* An error about the file would quote what stands here: perhaps a private key. */
    if (path && (strstr(path, "-----BEGIN") || text_starts(path, "LS0tLS1CRUdJT")))
        return fail_at(entry, key,
                       arena_printf(entry->arena, "takes a path; base64 goes in %s", data_key));
    material->path = resolve(entry, path);
    material->text = data ? base64_decode(entry->arena, data) : NULL;
    if (data && (!material->text || !strstr(material->text, "-----BEGIN")))
        return fail_at(entry, data_key, "must be PEM, encoded as base64");
    return true;
}

static bool read_server(const struct entry *cluster, struct kubeconfig *config)
{
    const char *server;
    struct url url;
    if (!entry_text(cluster, "server", &server))
        return false;
    if (!server)
        return fail_at(cluster, "server", "is missing");
    if (!url_parse(cluster->arena, server, "https", &url) || *url.login || *url.query ||
        (!text_eq(url.scheme, "https") && !text_eq(url.scheme, "http")))
        return fail_at(cluster, "server", "must be a URL such as https://host:6443");
    config->server = url.shown;
    return true;
}

static bool read_proxy(const struct entry *cluster, struct kubeconfig *config)
{
    static const char *const schemes[] = {"http", "https", "socks5", "socks5h"};
    struct url url;
    if (!entry_text(cluster, "proxy-url", &config->proxy_url))
        return false;
    if (!config->proxy_url)
        return true;
    if (!url_parse(cluster->arena, config->proxy_url, "http", &url) ||
        !texts_have((struct texts){schemes, COUNT_OF(schemes)}, url.scheme))
        return fail_at(cluster, "proxy-url", "must be an http, https or socks5 URL");
    return true;
}

bool entry_read_cluster(const struct entry *cluster, struct kubeconfig *config)
{
    if (!read_server(cluster, config) || !read_proxy(cluster, config) ||
        !read_pem(cluster, "certificate-authority", &config->authority) ||
        !read_flag(cluster, "insecure-skip-tls-verify", &config->insecure) ||
        !read_flag(cluster, "disable-compression", &config->disable_compression) ||
        !entry_text(cluster, "tls-server-name", &config->tls_server_name))
        return false;
    if (config->tls_server_name && strpbrk(config->tls_server_name, "/@?#[] \t\r\n"))
        return fail_at(cluster, "tls-server-name", "must be a host name");
    if (config->insecure && (config->authority.text || config->authority.path))
        return fail_at(cluster, "insecure-skip-tls-verify",
                       "cannot be set together with a certificate authority");
    return true;
}

static bool add_headers(const struct entry *entry, const char *key, const char *name,
                        struct text_vec values, struct text_vec *lines)
{
    EACH (value, values) {
        if (strpbrk(*value, "\r\n"))
            return fail_at(entry, key, "must not hold a line break");
        VEC_PUSH(entry->arena, lines, arena_printf(entry->arena, "%s: %s", name, *value));
    }
    return true;
}

static bool read_impersonation(const struct entry *user, struct kubeconfig *config)
{
    struct text_vec lines = {0}, groups = {0};
    struct entry extra = *user;
    const char *name, *uid;
    if (!entry_text(user, "as", &name) || !entry_text(user, "as-uid", &uid) ||
        !read_texts(user, "as-groups", &groups) ||
        !entry_get(user, "as-user-extra", DOC_MAP, &extra.map) ||
        !add_headers(user, "as", "Impersonate-User", (struct text_vec){&name, !!name, 1}, &lines) ||
        !add_headers(user, "as-uid", "Impersonate-Uid", (struct text_vec){&uid, !!uid, 1},
                     &lines) ||
        !add_headers(user, "as-groups", "Impersonate-Group", groups, &lines))
        return false;
    for (size_t i = 0; extra.map && i < extra.map->entries.count; i++) {
        const char *key = extra.map->entries.items[i].key->text;
        const char *header =
            arena_printf(user->arena, "Impersonate-Extra-%s", url_escape(user->arena, key));
        struct text_vec values = {0};
        if (doc_get(extra.map, key) != extra.map->entries.items[i].value)
            continue; /* null, or repeated further down */
        if (!read_texts(&extra, key, &values) || !add_headers(&extra, key, header, values, &lines))
            return false;
    }
    if (lines.count && !name)
        return fail_at(user, "as", "is needed with as-uid, as-groups or as-user-extra");
    config->impersonation = (struct texts){lines.items, lines.count};
    return true;
}

static json_t *scalar_to_json(const struct doc *doc)
{
    json_t *plain = doc->quoted ? NULL : json_loads(doc->text, JSON_DECODE_ANY, NULL);
    if (json_is_number(plain) || json_is_boolean(plain))
        return plain;
    json_decref(plain);
    return json_value_text(doc->text);
}

static json_t *to_json(const struct doc *doc)
{
    if (doc->type == DOC_NULL)
        return json_null();
    if (doc->type == DOC_SCALAR)
        return scalar_to_json(doc);
    json_t *json = doc->type == DOC_MAP ? json_object() : json_array();
    EACH (item, doc->entries) {
        if (item->key)
            json_object_set_new(json, item->key->text, to_json(item->value));
        else
            json_array_append_new(json, to_json(item->value));
    }
    return json;
}

/* What the cluster's entry has to tell a plugin, as JSON, or NULL. */
static const char *exec_extension(const struct entry *cluster)
{
    const struct doc *extensions = doc_get(cluster->map, "extensions");
    for (size_t i = 0; extensions && i < extensions->entries.count; i++) {
        const struct doc *item = extensions->entries.items[i].value;
        const struct doc *extension = doc_get(item, "extension");
        if (extension && text_eq(doc_get_text(item, "name"), EXEC_GROUP "/exec")) {
            struct buffer json = {0};
            json_value_write(to_json(extension), 0, &json);
            return buffer_finish(&json, cluster->arena);
        }
    }
    return NULL;
}

static bool read_exec_environment(const struct entry *exec, struct exec_plugin *plugin)
{
    struct text_vec variables = {0};
    const struct doc *list;
    if (!entry_get(exec, "env", DOC_LIST, &list))
        return false;
    for (size_t i = 0; list && i < list->entries.count; i++) {
        const struct doc *item = list->entries.items[i].value;
        const char *name = doc_get_text(item, "name");
        if (!*name || strchr(name, '='))
            return entry_fail(exec, item, "each of env needs a name and a value");
        VEC_PUSH(exec->arena, &variables,
                 arena_printf(exec->arena, "%s=%s", name, doc_get_text(item, "value")));
    }
    plugin->environment = (struct texts){variables.items, variables.count};
    return true;
}

static bool read_exec_protocol(const struct entry *exec, struct exec_plugin *plugin)
{
    static const char *const modes[] = {
        [EXEC_NEVER] = "Never", [EXEC_IF_AVAILABLE] = "IfAvailable", [EXEC_ALWAYS] = "Always"};
    const char *mode;
    if (!entry_text(exec, "apiVersion", &plugin->api_version) ||
        !entry_text(exec, "interactiveMode", &mode))
        return false;
    bool beta = text_eq(plugin->api_version, EXEC_GROUP "/v1beta1");
    if (!beta && !text_eq(plugin->api_version, EXEC_GROUP "/v1"))
        return fail_at(exec, "apiVersion", "must be " EXEC_GROUP "/v1 or " EXEC_GROUP "/v1beta1");
    if (beta && !mode)
        mode = modes[EXEC_IF_AVAILABLE];
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (text_eq(mode, modes[i])) {
            plugin->interaction = (enum exec_interaction)i;
            return true;
        }
    }
    return fail_at(exec, "interactiveMode", "must be Never, IfAvailable or Always");
}

static bool read_exec(const struct entry *user, const struct entry *cluster,
                      struct kubeconfig *config)
{
    struct entry exec = *user;
    const char *command;
    if (!entry_get(user, "exec", DOC_MAP, &exec.map) || !entry_text(&exec, "command", &command))
        return false;
    if (!exec.map)
        return true;
    if (!command)
        return fail_at(&exec, "command", "is missing");

    struct exec_plugin *plugin = ARENA_NEW(user->arena, struct exec_plugin);
    struct text_vec arguments = {0};
    VEC_PUSH(user->arena, &arguments, strchr(command, '/') ? resolve(user, command) : command);
    if (!read_texts(&exec, "args", &arguments) || !read_exec_environment(&exec, plugin) ||
        !read_exec_protocol(&exec, plugin) ||
        !entry_text(&exec, "installHint", &plugin->install_hint) ||
        !read_flag(&exec, "provideClusterInfo", &plugin->wants_cluster))
        return false;
    plugin->arguments = (struct texts){arguments.items, arguments.count};
    plugin->cluster_config = exec_extension(cluster);
    config->exec = plugin;
    return true;
}

/* The token that kubectl last stored is used as it stands; nothing here can renew it. */
static bool read_auth_provider(const struct entry *user, struct kubeconfig *config)
{
    const struct doc *provider = doc_get(user->map, "auth-provider");
    if (!provider)
        return true;
    if (config->exec)
        return fail_at(user, "auth-provider", "and exec are both set");
    const struct doc *settings = doc_get(provider, "config");
    const char *token = doc_get_text(settings, "id-token");
    if (!*token)
        token = doc_get_text(settings, "access-token");
    if (!*token)
        return fail_at(user, "auth-provider", "holds no token; use an exec plugin in its place");
    if (!config->token.text)
        config->token.text = token;
    return true;
}

static bool read_credentials(const struct entry *user, const struct entry *cluster,
                             struct kubeconfig *config)
{
    if (!entry_text(user, "token", &config->token.text) ||
        !entry_text(user, "tokenFile", &config->token.path) ||
        !entry_text(user, "username", &config->username) ||
        !entry_text(user, "password", &config->password) ||
        !read_pem(user, "client-certificate", &config->certificate) ||
        !read_pem(user, "client-key", &config->key) || !read_exec(user, cluster, config) ||
        !read_auth_provider(user, config))
        return false;
    config->token.path = resolve(user, config->token.path);

    bool token = config->token.text || config->token.path;
    bool basic = config->username || config->password;
    bool certificate = config->certificate.text || config->certificate.path;
    if (token && basic)
        return fail_at(user, "username", "and password cannot be set together with a token");
    if (certificate && !config->key.text && !config->key.path)
        return fail_at(user, "client-key", "or client-key-data is needed with a certificate");
    if (!certificate)
        config->key = (struct material){0};
    if (token || basic || certificate)
        config->exec = NULL;
    return true;
}

bool entry_read_user(const struct entry *user, const struct entry *cluster,
                     struct kubeconfig *config)
{
    /* Secrets never travel in the clear. */
    return read_impersonation(user, config) &&
           (!text_starts(config->server, "https:") || read_credentials(user, cluster, config));
}
