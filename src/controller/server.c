#include "server.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent_ssl.h>
#include <event2/event.h>
#include <event2/http.h>
#include <netdb.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "respread/log.h"
#include "tls.h"

#define MAX_CONNECTIONS 128
#define MAX_HEADER_BYTES 16384
#define IDLE_SECONDS 30

struct server {
    const struct serving *serving;
    struct health *health;
    struct metrics *metrics;
    pthread_t thread;
    int wake[2]; /* closing the second ends the thread */

    /* The thread's own while it runs */
    struct tls tls;
    struct event_base *events;
    struct event *woken;
    struct evhttp *http;
    SSL *sessions[MAX_CONNECTIONS]; /* oldest first */
    size_t session_count;
    int session_index; /* of the data through which OpenSSL says that a session is over */
};

static int answer_health(struct server *server, struct buffer *body)
{
    int64_t silent_ms = clock_steady_ms() - server->health->beat_ms;
    if (silent_ms <= HEALTH_STUCK_MS)
        return HTTP_OK;
    buffer_printf(body, "the main loop has been stuck for %s\n", clock_duration(silent_ms).text);
    return HTTP_INTERNAL;
}

static int answer_readiness(struct server *server, struct buffer *body)
{
    if (server->health->ready)
        return HTTP_OK;
    buffer_add_text(body, "the copy of the cluster is incomplete or stale\n");
    return HTTP_SERVUNAVAIL;
}

static int answer_metrics(struct server *server, struct buffer *body)
{
    if (server->serving->without_metrics) {
        buffer_add_text(body, "metrics are turned off by --disable-metrics\n");
        return HTTP_NOTFOUND;
    }
    metrics_write(server->metrics, body);
    return HTTP_OK;
}

static const struct {
    const char *path;
    int (*answer)(struct server *server, struct buffer *body);
} routes[] = {
    {"/healthz", answer_health}, {"/readyz", answer_readiness}, {"/metrics", answer_metrics}};

static void on_request(struct evhttp_request *request, void *context)
{
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    struct buffer body = {0};
    int status = HTTP_NOTFOUND;
    for (size_t i = 0; i < COUNT_OF(routes); i++)
        if (text_eq(path, routes[i].path))
            status = routes[i].answer(context, &body);
    if (!body.length)
        buffer_add_text(&body, status == HTTP_OK ? "ok" : "try /healthz, /readyz or /metrics\n");

    evhttp_add_header(evhttp_request_get_output_headers(request), "Content-Type",
                      "text/plain; version=0.0.4; charset=utf-8");
    if (evhttp_request_get_command(request) != EVHTTP_REQ_HEAD)
        evbuffer_add(evhttp_request_get_output_buffer(request), body.bytes, body.length);
    evhttp_send_reply(request, status, NULL, NULL);
    buffer_free(&body);
}

static void forget_session(struct server *server, const void *session)
{
    size_t kept = 0;
    for (size_t i = 0; i < server->session_count; i++)
        if (server->sessions[i] != session)
            server->sessions[kept++] = server->sessions[i];
    server->session_count = kept;
}

static void on_session_freed(void *session, void *server, CRYPTO_EX_DATA *data, int index,
                             long number, void *pointer)
{
    (void)data, (void)index, (void)number, (void)pointer;
    if (server)
        forget_session(server, session);
}

/* The oldest connection makes way for a new one, so that clients who dawdle can neither keep a
 * probe out nor use up the descriptors that the cycle needs. */
static struct bufferevent *on_connection(struct event_base *events, void *context)
{
    struct server *server = context;
    if (server->session_count == MAX_CONNECTIONS) {
        (void)shutdown(SSL_get_fd(server->sessions[0]), SHUT_RDWR);
        forget_session(server, server->sessions[0]);
    }
    SSL *session = tls_session(&server->tls);
    if (SSL_set_ex_data(session, server->session_index, server))
        server->sessions[server->session_count++] = session;
    return bufferevent_openssl_socket_new(events, -1, session, BUFFEREVENT_SSL_ACCEPTING,
                                          BEV_OPT_CLOSE_ON_FREE);
}

static void on_wake(evutil_socket_t descriptor, short what, void *events)
{
    (void)descriptor, (void)what;
    event_base_loopbreak(events);
}

static void *serve(void *events)
{
    if (event_base_dispatch(events) != 0)
        log_error("the health and metrics server has failed");
    return NULL;
}

/* A listening socket, or -1 with errno set. */
static int listen_on(const char *host, int port)
{
    char service[16];
    (void)snprintf(service, sizeof service, "%d", port);
    struct addrinfo *address, hints = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
    if (getaddrinfo(host, service, &hints, &address) != 0) {
        errno = EADDRNOTAVAIL;
        return -1;
    }
    const int off = 0;
    int listener = socket(address->ai_family, SOCK_STREAM, 0);
    bool listening = listener >= 0 && evutil_make_socket_nonblocking(listener) == 0 &&
                     evutil_make_socket_closeonexec(listener) == 0 &&
                     evutil_make_listen_socket_reuseable(listener) == 0 &&
                     (address->ai_family != AF_INET6 ||
                      setsockopt(listener, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off) == 0) &&
                     bind(listener, address->ai_addr, address->ai_addrlen) == 0 &&
                     listen(listener, MAX_CONNECTIONS) == 0;
    int failure = errno;
    freeaddrinfo(address);
    if (!listening && listener >= 0)
        (void)close(listener);
    errno = failure;
    return listening ? listener : -1;
}

static bool open_port(struct server *server, struct error *error)
{
    const struct serving *serving = server->serving;
    /* As in Kubernetes' own servers, 0.0.0.0 means both families where there are two. */
    int listener = text_eq(serving->address, "0.0.0.0") ? listen_on("::", serving->port) : -1;
    if (listener < 0)
        listener = listen_on(serving->address, serving->port);
    if (listener < 0)
        return error_set(error, ERROR_SYSTEM,
                         "listen on %s port %d: %s (--secure-port=0 serves nothing)",
                         serving->address, serving->port, strerror(errno));
    return evhttp_accept_socket(server->http, listener) == 0 ||
           error_set(error, ERROR_SYSTEM, "accept connections: %s", strerror(errno));
}

static bool set_up(struct server *server, struct error *error)
{
    server->session_index = SSL_get_ex_new_index(0, NULL, NULL, NULL, on_session_freed);
    server->events = event_base_new();
    server->http = server->events ? evhttp_new(server->events) : NULL;
    if (server->http && pipe(server->wake) == 0 &&
        evutil_make_socket_closeonexec(server->wake[0]) == 0 &&
        evutil_make_socket_closeonexec(server->wake[1]) == 0)
        server->woken =
            event_new(server->events, server->wake[0], EV_READ, on_wake, server->events);
    if (!server->woken || event_add(server->woken, NULL) != 0)
        return error_set(error, ERROR_SYSTEM, "set up the HTTPS server: %s", strerror(errno));

    evhttp_set_allowed_methods(server->http, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);
    evhttp_set_max_headers_size(server->http, MAX_HEADER_BYTES);
    evhttp_set_max_body_size(server->http, 0);
    evhttp_set_timeout(server->http, IDLE_SECONDS);
    evhttp_set_bevcb(server->http, on_connection, server);
    evhttp_set_gencb(server->http, on_request, server);
    return true;
}

static void free_server(struct server *server)
{
    if (server->http)
        evhttp_free(server->http);
    if (server->woken)
        event_free(server->woken);
    if (server->events)
        event_base_free(server->events);
    for (size_t i = 0; i < COUNT_OF(server->wake); i++)
        if (server->wake[i] >= 0)
            (void)close(server->wake[i]);
    tls_free(&server->tls);
    free(server);
}

bool server_start(const struct serving *serving, struct health *health, struct metrics *metrics,
                  struct server **server, struct error *error)
{
    *server = NULL;
    if (!serving->port)
        return true;
    struct server *made = memory_alloc(1, sizeof *made);
    *made =
        (struct server){.serving = serving, .health = health, .metrics = metrics, .wake = {-1, -1}};
    if (tls_init(&made->tls, serving, error) && set_up(made, error) && open_port(made, error)) {
        int failure = pthread_create(&made->thread, NULL, serve, made->events);
        if (!failure) {
            *server = made;
            return true;
        }
        error_format(error, ERROR_SYSTEM, "start the HTTPS server: %s", strerror(failure));
    }
    free_server(made);
    return false;
}

void server_stop(struct server *server)
{
    if (!server)
        return;
    (void)close(server->wake[1]);
    server->wake[1] = -1;
    (void)pthread_join(server->thread, NULL);
    free_server(server);
}
