#include "support/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../src/kube/base64.h"
#include "support/stub_server.h"

#define CONFIG(cluster, user)                                                                      \
    "current-context: one\n"                                                                       \
    "contexts: [{name: one, context: {cluster: c, user: u}}]\n"                                    \
    "clusters: [{name: c, cluster: {" cluster "}}]\n"                                              \
    "users: [{name: u, user: {" user "}}]\n"
#define SERVER "server: 'https://api.test', "
#define EXEC(fields) "exec: {command: login, " fields "}"
#define V1 "apiVersion: client.authentication.k8s.io/v1"

static bool parse(struct arena *arena, const char *text, struct kubeconfig *config,
                  struct error *error)
{
    return kubeconfig_parse(arena, "dir/k", text, strlen(text), NULL, config, error);
}

static const struct {
    const char *text;
    const char *message;
} refusals[] = {
    {"", "dir/k: no current-context is set; there are no contexts"},
    {"- 1", "dir/k:1:1: this is not a kubeconfig"},
    {"kind: Pod", "this is not a kubeconfig"},
    {"contexts: [{name: a}, {name: b}]", "pass --context with one of: a, b"},
    {"current-context: b\ncontexts: [{name: a}]", "no context is named \"b\""},
    {"current-context: a\ncontexts: [{name: a}, {name: a}]", "two contexts named \"a\""},
    {"current-context: a\ncontexts: [{name: a}]", "context \"a\" names no cluster"},
    {"current-context: a\ncontexts: [{name: a, context: {cluster: c}}]", "no cluster is named"},
    {"current-context: a\ncontexts: {a: b}", "dir/k:2:11: contexts must be a list"},
    {CONFIG("", ""), "dir/k:3:31: server is missing"},
    {CONFIG("server: 'ftp://api.test'", ""), "server must be a URL"},
    {CONFIG("server: 'https://ann:hush@api.test'", ""), "server must be a URL"},
    {CONFIG(SERVER "proxy-url: 'gopher://ann:hush@proxy.test'", ""), "proxy-url must be an http"},
    {CONFIG(SERVER "tls-server-name: a/b", ""), "tls-server-name must be a host name"},
    {CONFIG(SERVER "insecure-skip-tls-verify: maybe", ""), "must be true or false"},
    {CONFIG(SERVER "insecure-skip-tls-verify: true, certificate-authority: a", ""), "together"},
    {CONFIG(SERVER "certificate-authority: a, certificate-authority-data: b", ""), "both set"},
    {CONFIG(SERVER, "client-key-data: hush!"), "client-key-data must be PEM, encoded as base64"},
    {CONFIG(SERVER, "client-key: '-----BEGIN hush'"), "client-key takes a path"},
    {CONFIG(SERVER, "client-certificate: a"), "client-key or client-key-data is needed"},
    {CONFIG(SERVER, "token: hush, username: ann"), "cannot be set together with a token"},
    {CONFIG(SERVER, "token: [hush]"), "token must be a single value"},
    {CONFIG(SERVER, "as-groups: [a]"), "as is needed"},
    {CONFIG(SERVER, "as: \"ann\\nX: y\""), "as must not hold a line break"},
    {CONFIG(SERVER, "auth-provider: {name: gcp}"), "use an exec plugin"},
    {CONFIG(SERVER, "auth-provider: {}, " EXEC(V1 "beta1")), "auth-provider and exec are both"},
    {CONFIG(SERVER, EXEC(V1 "alpha1")), "apiVersion must be"},
    {CONFIG(SERVER, EXEC(V1)), "interactiveMode must be"},
    {CONFIG(SERVER, EXEC(V1 "beta1, env: [hush]")), "each of env needs a name"},
    {CONFIG(SERVER, "exec: {" V1 "}"), "command is missing"},
};

START_TEST(a_bad_kubeconfig_is_refused_without_quoting_a_secret)
{
    struct arena arena = {0};
    struct kubeconfig config;
    struct error error;
    ck_assert(!parse(&arena, refusals[_i].text, &config, &error));
    ck_assert_int_eq(error.kind, ERROR_INPUT);
    ck_assert_contains(error.text, refusals[_i].message);
    ck_assert_ptr_null(strstr(error.text, "hush"));
    arena_free(&arena);
}

#define AT(field) offsetof(struct kubeconfig, field)

static const struct {
    const char *text;
    size_t field;
    const char *value;
} readings[] = {
    {CONFIG("server: 'api.test:6443'", ""), AT(server), "https://api.test:6443"},
    {CONFIG("server: 'HTTPS://[::1]:6443/k8s/'", ""), AT(server), "https://[::1]:6443/k8s"},
    {CONFIG(SERVER, ""), AT(namespace), "default"},
    {CONFIG(SERVER "certificate-authority: ca.crt", ""), AT(authority.path), "dir/ca.crt"},
    {CONFIG(SERVER "certificate-authority-data: LS0tLS1C RUdJTg==", ""), AT(authority.text),
     "-----BEGIN"},
    {CONFIG(SERVER, "tokenFile: /run/token"), AT(token.path), "/run/token"},
    {CONFIG(SERVER, "token: 0012"), AT(token.text), "0012"},
    {CONFIG(SERVER, "auth-provider: {config: {id-token: abc}}"), AT(token.text), "abc"},
    {CONFIG("server: 'http://api.test'", "token: abc"), AT(token.text), NULL},
};

START_TEST(fields_are_read_as_kubectl_reads_them)
{
    struct arena arena = {0};
    struct kubeconfig config;
    struct error error;
    ck_assert_msg(parse(&arena, readings[_i].text, &config, &error), "%s", error.text);
    const char *value;
    memcpy(&value, (const char *)&config + readings[_i].field, sizeof value);
    ck_assert_pstr_eq(value, readings[_i].value);
    arena_free(&arena);
}

static const struct {
    const char *text;
    const char *command;
} commands[] = {{CONFIG(SERVER, EXEC(V1 "beta1")), "login"},
                {CONFIG(SERVER, "exec: {command: bin/login, " V1 "beta1}"), "dir/bin/login"}};

START_TEST(only_a_command_with_a_slash_starts_from_the_file)
{
    struct arena arena = {0};
    struct kubeconfig config;
    struct error error;
    ck_assert(parse(&arena, commands[_i].text, &config, &error));
    ck_assert_str_eq(config.exec->arguments.items[0], commands[_i].command);
    ck_assert_int_eq(config.exec->interaction, EXEC_IF_AVAILABLE);
    arena_free(&arena);
}

static const struct {
    const char *path;
    const char *text; /* NULL for a folder */
} files[] = {
    {".kube", NULL},
    {".kube/config", CONFIG("server: home.test", "")},
    {"account", NULL},
    {"account/token", "abc"},
    {"account/namespace", "pods-own\n"},
    {"empty", ""},
    {"full", CONFIG("server: full.test", "token: full")},
    {"part", "current-context: two\n"
             "contexts: [{name: two, context: {cluster: c, user: u, namespace: shop}}]\n"
             "users: [{name: u, user: {tokenFile: t}}]\n"},
};

static const struct {
    const char *path, *context, *list, *host;
    const char *server; /* or the error */
    const char *namespace, *token, *token_path;
} sources[] = {
    {"full", NULL, "part", NULL, "https://full.test", "default", "full", NULL},
    {"gone", NULL, "full", NULL, "gone: No such file", NULL, NULL, NULL},
    {NULL, NULL, "gone::empty:./part:full", NULL, "https://full.test", "shop", NULL, "./t"},
    {NULL, NULL, "full:part", NULL, "https://full.test", "default", "full", NULL},
    {NULL, "two", "full:part", "::1", "https://full.test", "shop", "full", NULL},
    {NULL, NULL, "gone", "::1", "no file of $KUBECONFIG exists", NULL, NULL, NULL},
    {NULL, NULL, NULL, "::1", "https://[::1]:6443", "pods-own", NULL, "account/token"},
    {NULL, NULL, "", "127.0.0.1", "https://127.0.0.1:6443", "pods-own", NULL, "account/token"},
    {NULL, "one", NULL, "::1", "https://home.test", "pods-own", NULL, NULL},
    {NULL, NULL, NULL, NULL, "https://home.test", "default", NULL, NULL},
};

static void set_variable(const char *name, const char *value)
{
    ck_assert_int_eq(value ? setenv(name, value, 1) : unsetenv(name), 0);
}

START_TEST(the_first_source_there_is_wins)
{
    char folder[] = "/tmp/respread-kubeconfig-XXXXXX";
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        FILE *file = files[i].text ? fopen(files[i].path, "w") : NULL;
        ck_assert(file ? fputs(files[i].text, file) >= 0 && fclose(file) == 0
                       : mkdir(files[i].path, 0700) == 0);
    }
    set_variable("HOME", folder);
    set_variable("KUBECONFIG", sources[_i].list);
    set_variable("KUBERNETES_SERVICE_HOST", sources[_i].host);
    set_variable("KUBERNETES_SERVICE_PORT", "6443");
    struct arena arena = {0};
    struct kubeconfig config;
    struct error error;
    struct kubeconfig_choice choice = {sources[_i].path, sources[_i].context, "account"};
    bool loaded = kubeconfig_load(&arena, choice, &config, &error);
    for (size_t i = COUNT_OF(files); i-- > 0;)
        ck_assert_int_eq(remove(files[i].path), 0);
    ck_assert_int_eq(rmdir(folder), 0);

    if (loaded) {
        ck_assert_str_eq(config.server, sources[_i].server);
        ck_assert_pstr_eq(config.namespace, sources[_i].namespace);
        ck_assert_pstr_eq(config.token.text, sources[_i].token);
        ck_assert_pstr_eq(config.token.path, sources[_i].token_path);
    } else {
        ck_assert_contains(error.text, sources[_i].server);
    }
    arena_free(&arena);
}

static const struct {
    const char *text; /* NULL: refused */
    const char *encoded;
} encodings[] = {
    {"", ""},     {"f", "Zg=="},    {"fo", "Zm8="}, {"foo", "Zm9v"},     {NULL, "Z"},
    {NULL, "Z*"}, {NULL, "Zg==Zg"}, {NULL, "AA=="}, {NULL, "Zm9v!Zm9v"}, {"\xff\xfe", "//4="}};

START_TEST(base64_goes_both_ways)
{
    struct arena arena = {0};
    ck_assert_pstr_eq(base64_decode(&arena, encodings[_i].encoded), encodings[_i].text);
    if (encodings[_i].text)
        ck_assert_str_eq(base64_encode(&arena, encodings[_i].text), encodings[_i].encoded);
    arena_free(&arena);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, a_bad_kubeconfig_is_refused_without_quoting_a_secret, refusals);
    ADD_ROWS(tests, fields_are_read_as_kubectl_reads_them, readings);
    ADD_ROWS(tests, only_a_command_with_a_slash_starts_from_the_file, commands);
    ADD_ROWS(tests, the_first_source_there_is_wins, sources);
    ADD_ROWS(tests, base64_goes_both_ways, encodings);
}
