#include "exec_plugin.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base64.h"
#include "respread/document.h"
#include "respread/json_value.h"
#include "wait.h"

#define OUTPUT_LIMIT_BYTES (1 << 20)
#define ATTENDED_TIMEOUT_MS (5 * MINUTE_MS)

extern char **environ;

struct child {
    pid_t pid;
    bool interactive;
    bool own_group;
    int output; /* -1 at its end */
};

static json_t *describe_cluster(const struct exec_call *call, struct arena *arena)
{
    const struct kubeconfig *config = call->config;
    const char *extension = config->exec->cluster_config;
    // clang-format off
    return json_pack("{so? ss ss* ss* ss* so* so*}",
        "config", extension ? json_loads(extension, JSON_DECODE_ANY, NULL) : NULL,
        "server", config->server,
        "tls-server-name", config->tls_server_name,
        "proxy-url", config->proxy_url,
        "certificate-authority-data", call->authority ? base64_encode(arena, call->authority) : NULL,
        "insecure-skip-tls-verify", config->insecure ? json_true() : NULL,
        "disable-compression", config->disable_compression ? json_true() : NULL);
    // clang-format on
}

static const char *exec_info(const struct exec_call *call, bool interactive, struct arena *arena)
{
    const struct exec_plugin *plugin = call->config->exec;
    json_t *request = json_pack("{ss ss s{sb so*}}", "kind", "ExecCredential", "apiVersion",
                                plugin->api_version, "spec", "interactive", interactive, "cluster",
                                plugin->wants_cluster ? describe_cluster(call, arena) : NULL);
    struct buffer variable = {0};
    buffer_add_text(&variable, "KUBERNETES_EXEC_INFO=");
    json_value_write(request, 0, &variable);
    return buffer_finish(&variable, arena);
}

/* Ours, then the kubeconfig's, then the request; of two with one name, the later. */
static char **environment(const struct exec_call *call, bool interactive, struct arena *arena)
{
    struct VEC(const char *) all = {0};
    for (char **variable = environ; variable && *variable; variable++)
        VEC_PUSH(arena, &all, *variable);
    EACH (variable, call->config->exec->environment)
        VEC_PUSH(arena, &all, *variable);
    VEC_PUSH(arena, &all, exec_info(call, interactive, arena));

    char **kept = ARENA_ARRAY(arena, char *, all.count + 1), **next = kept;
    struct map seen = {.arena = arena};
    for (size_t i = all.count; i-- > 0;)
        if (!(*map_counter(&seen, all.items[i], strcspn(all.items[i], "=")))++)
            *next++ = arena_text(arena, all.items[i]);
    return kept;
}

/* Gives an errno value. The child gets none of our signal settings. */
static int spawn(struct child *child, char **arguments, char **variables, int output)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    if (!child->interactive)
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);

    posix_spawnattr_t attributes;
    sigset_t signals;
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, (short)(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                                  (child->own_group ? POSIX_SPAWN_SETPGROUP : 0)));

    int failure =
        posix_spawnp(&child->pid, arguments[0], &files, &attributes, arguments, variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

static bool start(const struct exec_call *call, struct arena *arena, struct child *child,
                  struct error *error)
{
    const struct exec_plugin *plugin = call->config->exec;
    bool terminal = isatty(STDIN_FILENO);
    child->interactive = terminal && !call->unattended && plugin->interaction != EXEC_NEVER;
    /* A group lets us end whatever the plugin starts, but would cut it off from a terminal. */
    child->own_group = !terminal;
    if (plugin->interaction == EXEC_ALWAYS && !child->interactive)
        return error_set(error, ERROR_INPUT, "interactiveMode is Always, and there is no terminal");

    char **arguments = ARENA_ARRAY(arena, char *, plugin->arguments.count + 1);
    for (size_t i = 0; i < plugin->arguments.count; i++)
        arguments[i] = arena_text(arena, plugin->arguments.items[i]);
    int ends[2];
    if (pipe(ends) != 0)
        return error_set(error, ERROR_SYSTEM, "%s", strerror(errno));
    (void)fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    (void)fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    int failure = spawn(child, arguments, environment(call, child->interactive, arena), ends[1]);
    close(ends[1]);
    child->output = ends[0];
    if (!failure)
        return true;

    /* The hint is often a paragraph, and an error is one line. */
    char *hint = arena_text(arena, plugin->install_hint ? plugin->install_hint : "");
    for (char *at = hint; (at = strpbrk(at, "\r\n"));)
        *at = ' ';
    return error_set(error, ERROR_INPUT, "%s%s%s", strerror(failure), *hint ? ". " : "", hint);
}

/* True if it read something. */
static bool read_some(struct child *child, int64_t wait_ms, struct buffer *output)
{
    struct pollfd ready = {.fd = child->output, .events = POLLIN};
    if (poll(&ready, 1, (int)wait_ms) <= 0)
        return false;
    char bytes[4096];
    ssize_t length = read(child->output, bytes, sizeof bytes);
    if (length > 0) {
        buffer_add(output, bytes, (size_t)length);
    } else if (length == 0 || errno != EINTR) {
        close(child->output);
        child->output = -1;
    }
    return length > 0;
}

/* Waits for the process rather than for the end of its output, which a helper that it leaves
 * running may keep open. */
static bool collect(const struct exec_call *call, struct child *child, struct buffer *output,
                    struct error *error)
{
    int64_t limit_ms = child->interactive ? ATTENDED_TIMEOUT_MS : call->timeout_ms;
    int64_t deadline_ms = clock_steady_ms() + limit_ms;
    int status = 0;
    for (bool going = true; waitpid(child->pid, &status, WNOHANG) == 0;) {
        if (clock_steady_ms() > deadline_ms)
            going = error_set(error, ERROR_SYSTEM, "did not finish within %s",
                              clock_duration(limit_ms).text);
        if (output->length > OUTPUT_LIMIT_BYTES)
            going = error_set(error, ERROR_SYSTEM, "printed more than 1 MiB");
        if (!going || !wait_allowed(call->cancel, error)) {
            (void)kill(child->own_group ? -child->pid : child->pid, SIGKILL);
            while (waitpid(child->pid, NULL, 0) < 0 && errno == EINTR)
                continue;
            return false;
        }
        (void)read_some(child, child->output < 0 ? 2 : WAIT_SLICE_MS, output);
    }
    while (output->length <= OUTPUT_LIMIT_BYTES && read_some(child, 0, output))
        continue;

    if (WIFSIGNALED(status))
        return error_set(error, ERROR_SYSTEM, "ended by signal %d", WTERMSIG(status));
    if (WEXITSTATUS(status))
        return error_set(error, ERROR_SYSTEM, "failed with exit code %d", WEXITSTATUS(status));
    return true;
}

static const char *status_text(const struct doc *printed, const char *key)
{
    const char *text = doc_get_text(doc_get(printed, "status"), key);
    return *text ? text : NULL;
}

static bool understand(const struct buffer *output, const char *api_version, struct arena *arena,
                       struct exec_credential *credential, struct error *error)
{
    struct docs docs;
    struct error unshown; /* it might quote a secret */
    bool parsed = document_parse(arena, "stdout", output->bytes, output->length, &docs, &unshown);
    const struct doc *printed = parsed && docs.count == 1 ? docs.items[0] : NULL;
    if (!text_eq(doc_get_text(printed, "kind"), "ExecCredential"))
        return error_set(error, ERROR_SYSTEM, "did not print an ExecCredential as JSON or YAML");
    if (!text_eq(doc_get_text(printed, "apiVersion"), api_version))
        return error_set(error, ERROR_INPUT, "answered in another version than the kubeconfig's %s",
                         api_version);
    *credential = (struct exec_credential){
        .token = status_text(printed, "token"),
        .certificate = status_text(printed, "clientCertificateData"),
        .key = status_text(printed, "clientKeyData"),
    };
    if (!credential->certificate != !credential->key || (!credential->token && !credential->key))
        return error_set(error, ERROR_SYSTEM, "printed neither a token nor a certificate and key");
    const char *expiry = status_text(printed, "expirationTimestamp");
    if (expiry && !clock_parse_time(expiry, &credential->expires_ms))
        return error_set(error, ERROR_SYSTEM, "printed an expirationTimestamp that is no time");
    return true;
}

bool exec_plugin_run(const struct exec_call *call, struct arena *arena,
                     struct exec_credential *credential, struct error *error)
{
    const struct exec_plugin *plugin = call->config->exec;
    struct child child = {.output = -1};
    struct buffer output = {0};
    bool ok = start(call, arena, &child, error) && collect(call, &child, &output, error) &&
              understand(&output, plugin->api_version, arena, credential, error);
    if (child.output >= 0)
        close(child.output);
    buffer_free(&output);
    return ok || error_wrap(error, "credential plugin %s", plugin->arguments.items[0]);
}
