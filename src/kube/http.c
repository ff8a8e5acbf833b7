#include "http.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "proxy.h"
#include "wait.h"

/* The first that takes a certificate authority from memory. scripts/packages names it too. */
#define OLDEST_CURL "7.77.0"
#define OLDEST_CURL_NUMBER 0x074d00
#if LIBCURL_VERSION_NUM < OLDEST_CURL_NUMBER
#error "respread needs libcurl 7.77.0 or later"
#endif

#define CONNECT_TIMEOUT_MS (10 * SECOND_MS)
#define LONGEST_RETRY_AFTER_S 60
#define BODY_LIMIT_BYTES (UINT64_C(8) << 20)
#define IDLE_CONNECTIONS 32L
/* Load balancers commonly forget a connection after a minute, and some without a word. */
#define LONGEST_IDLE_S 30L

#define LARGE_BODY_BYTES (UINT64_C(1) << 20)
#define MOST_STEPS 256
#define PILE_UP_NS 2000000L

struct http {
    CURLM *multi;
    bool downloading; /* a large body grew in the last step */
};

struct http *http_new(void)
{
    struct http *http = memory_alloc(1, sizeof *http);
    /* If either fails, so does every exchange, with a message. */
    (void)curl_global_init(CURL_GLOBAL_DEFAULT);
    http->multi = curl_multi_init();
    curl_multi_setopt(http->multi, CURLMOPT_MAXCONNECTS, IDLE_CONNECTIONS);
    return http;
}

void http_free(struct http *http)
{
    curl_multi_cleanup(http->multi);
    curl_global_cleanup();
    free(http);
}

static void read_headers(struct http_exchange *exchange)
{
    long status = 0;
    const char *type = NULL;
    curl_off_t seconds = 0;
    curl_easy_getinfo(exchange->easy, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(exchange->easy, CURLINFO_CONTENT_TYPE, &type);
    curl_easy_getinfo(exchange->easy, CURLINFO_RETRY_AFTER, &seconds);
    exchange->status = status >= 200 ? (int)status : 0;
    exchange->protobuf = type && strstr(type, "protobuf");
    exchange->retry_after_ms = MIN(MAX(seconds, 0), LONGEST_RETRY_AFTER_S) * SECOND_MS;
}

static void read_date(struct http_exchange *exchange, const char *value, size_t length)
{
    struct buffer text = {0};
    buffer_add(&text, value, length);
    exchange->date_ms = MAX(0, curl_getdate(buffer_text(&text), NULL)) * SECOND_MS;
    buffer_free(&text);
}

static size_t on_header(char *line, size_t size, size_t count, void *context)
{
    struct http_exchange *exchange = context;
    exchange->heard_ms = clock_steady_ms();
    *exchange->detail = '\0'; /* what libcurl has noted so far was about other connections */
    if (count && (*line == '\r' || *line == '\n'))
        read_headers(exchange);
    if (count > strlen("date:") && curl_strnequal(line, "date:", strlen("date:")))
        read_date(exchange, line + strlen("date:"), count - strlen("date:"));
    return size * count;
}

static bool take_body(struct http_exchange *exchange, const char *bytes, size_t length)
{
    bool streamed = exchange->sink && exchange->status / 100 == 2;
    uint64_t limit = streamed ? exchange->limit_bytes : BODY_LIMIT_BYTES;
    exchange->received_bytes += length;
    if (exchange->received_bytes > limit)
        return error_set(&exchange->error, ERROR_SERVER,
                         "the answer is larger than the limit of %" PRIu64 " MiB", limit >> 20);
    if (streamed)
        return exchange->sink(exchange->context, exchange, bytes, length, &exchange->error);
    buffer_add(&exchange->body, bytes, length);
    return true;
}

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    struct http_exchange *exchange = context;
    exchange->heard_ms = clock_steady_ms();
    exchange->http->downloading |= exchange->received_bytes > LARGE_BODY_BYTES;
    exchange->failed = exchange->failed || !take_body(exchange, bytes, size * count);
    return exchange->failed ? 0 : size * count;
}

/* A credential plugin must not inherit a connection. */
static int on_socket(void *context, curl_socket_t socket, curlsocktype purpose)
{
    (void)context;
    (void)purpose;
    (void)fcntl(socket, F_SETFD, FD_CLOEXEC);
    return CURL_SOCKOPT_OK;
}

static bool set_pem(CURL *easy, CURLoption option, const char *pem)
{
    struct curl_blob blob = {(void *)pem, pem ? strlen(pem) : 0, CURL_BLOB_COPY};
    return !pem || curl_easy_setopt(easy, option, &blob) == CURLE_OK;
}

/* Given a folder of authorities as well as the bundle of them, libcurl parses the bundle for each
 * connection; given the bundle alone, once. */
static void prefer_bundle(CURL *easy)
{
#if LIBCURL_VERSION_NUM >= 0x075700
    const char *bundle = NULL;
    curl_easy_getinfo(easy, CURLINFO_CAINFO, &bundle);
    if (bundle && access(bundle, R_OK) == 0)
        curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
#else
    (void)easy;
#endif
}

static bool set_tls(CURL *easy, const struct http_tls *tls)
{
    curl_easy_setopt(easy, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, tls->insecure ? 0L : 1L);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, tls->insecure ? 0L : 2L);
    curl_easy_setopt(easy, CURLOPT_KEYPASSWD, ""); /* or OpenSSL would prompt for one */
    if (tls->authority || tls->insecure) {
        curl_easy_setopt(easy, CURLOPT_CAINFO, NULL);
        curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    } else {
        prefer_bundle(easy);
    }
    return set_pem(easy, CURLOPT_CAINFO_BLOB, tls->authority) &&
           set_pem(easy, CURLOPT_PROXY_CAINFO_BLOB, tls->authority) &&
           set_pem(easy, CURLOPT_SSLCERT_BLOB, tls->certificate) &&
           set_pem(easy, CURLOPT_SSLKEY_BLOB, tls->key);
}

static void add_header(struct http_exchange *exchange, const char *line)
{
    if (line)
        exchange->headers = curl_slist_append(exchange->headers, line);
}

static bool set_proxy(struct http_exchange *exchange, const char *written, const struct url *server,
                      struct arena *arena)
{
    struct url proxy;
    if (written && !url_parse(arena, written, "http", &proxy))
        return error_set(&exchange->error, ERROR_INPUT, "the proxy in $%s_PROXY is not a URL",
                         text_eq(server->scheme, "https") ? "HTTPS" : "HTTP");
    (void)snprintf(exchange->peer, sizeof exchange->peer, "%s://%s%s%s", server->scheme,
                   server->authority, written ? " through " : "", written ? proxy.shown : "");

    /* To Go, socks5 means that the proxy resolves names, and an http proxy is on port 80. To
     * libcurl, the first is socks5h and the second on 1080. */
    const char *address =
        written ? arena_printf(arena, "%s://%s%s%s%s",
                               text_eq(proxy.scheme, "socks5") ? "socks5h" : proxy.scheme,
                               proxy.login, proxy.host, *proxy.port ? ":" : "", proxy.port)
                : "";
    /* With both set, libcurl does not look at the environment. */
    curl_easy_setopt(exchange->easy, CURLOPT_PROXY, address);
    curl_easy_setopt(exchange->easy, CURLOPT_NOPROXY, "");
    return true;
}

static bool set_destination(struct http_exchange *exchange, const struct http_request *request,
                            struct arena *arena)
{
    struct url url;
    if (!url_parse(arena, request->url, "http", &url) ||
        (!text_eq(url.scheme, "http") && !text_eq(url.scheme, "https")))
        return error_set(&exchange->error, ERROR_INPUT, "not an http or https URL");
    const char *proxy = request->proxy_url ? request->proxy_url : proxy_from_environment(&url);
    if (!set_proxy(exchange, proxy, &url, arena))
        return false;

    /* libcurl verifies the URL's host. So the name goes there, and the connection elsewhere. */
    const char *name = request->tls.server_name;
    if (name && text_eq(url.scheme, "https")) {
        exchange->connect_to =
            curl_slist_append(NULL, arena_printf(arena, "::%s:%s", url.host, url.port));
        curl_easy_setopt(exchange->easy, CURLOPT_CONNECT_TO, exchange->connect_to);
        add_header(exchange, arena_printf(arena, "Host: %s", url.authority));
        url.authority = strchr(name, ':') ? arena_printf(arena, "[%s]", name) : name;
    }
    curl_easy_setopt(exchange->easy, CURLOPT_URL, url_extend(arena, &url, *url.path ? "" : "/"));
    return true;
}

static void set_message(struct http_exchange *exchange, const struct http_request *request)
{
    CURL *easy = exchange->easy;
    for (size_t i = 0; i < COUNT_OF(request->headers); i++)
        add_header(exchange, request->headers[i]);
    EACH (line, request->more_headers)
        add_header(exchange, *line);
    add_header(exchange, "Expect:");
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, exchange->headers);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "respread/" RESPREAD_VERSION);
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method);
    if (request->body)
        curl_easy_setopt(easy, CURLOPT_COPYPOSTFIELDS, request->body);
    if (request->compress)
        curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "gzip");
}

static void set_transfer(struct http_exchange *exchange, const struct http_request *request)
{
    CURL *easy = exchange->easy;
    curl_easy_setopt(easy, CURLOPT_PRIVATE, exchange);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, exchange->detail);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, exchange);
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, exchange);
    curl_easy_setopt(easy, CURLOPT_SOCKOPTFUNCTION, on_socket);
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_MAXAGE_CONN, LONGEST_IDLE_S);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_TIMEOUT_MS);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)request->timeout_ms);
    curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, (long)request->at_most_once);
    curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, (long)request->at_most_once);
#if LIBCURL_VERSION_NUM >= 0x075700
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L); /* a cancellation does not wait for DNS */
#endif
}

/* The library at hand may be older than the headers were. */
static bool check_library(struct error *error)
{
    const curl_version_info_data *library = curl_version_info(CURLVERSION_NOW);
    return library->version_num >= OLDEST_CURL_NUMBER ||
           error_set(error, ERROR_SYSTEM, "libcurl %s is too old; respread needs %s or later",
                     library->version, OLDEST_CURL);
}

struct http_exchange *http_start(struct http *http, const struct http_request *request)
{
    struct http_exchange *exchange = memory_alloc(1, sizeof *exchange);
    exchange->started_ms = exchange->heard_ms = clock_steady_ms();
    exchange->http = http;
    exchange->easy = curl_easy_init();
    exchange->limit_bytes = request->limit_bytes ? request->limit_bytes : BODY_LIMIT_BYTES;
    exchange->sink = request->sink;
    exchange->context = request->context;
    exchange->may_reuse = !request->at_most_once;

    struct arena arena = {0};
    bool ready = check_library(&exchange->error) && set_destination(exchange, request, &arena);
    arena_free(&arena);
    set_message(exchange, request);
    set_transfer(exchange, request);
    if (ready && (!set_tls(exchange->easy, &request->tls) ||
                  curl_multi_add_handle(http->multi, exchange->easy) != CURLM_OK))
        ready = error_set(&exchange->error, ERROR_SYSTEM,
                          "libcurl cannot make the request; it must be built with OpenSSL");
    exchange->done = exchange->failed = exchange->permanent = !ready;
    return exchange;
}

static void finish(struct http_exchange *exchange)
{
    long request_bytes = 0;
    curl_easy_getinfo(exchange->easy, CURLINFO_REQUEST_SIZE, &request_bytes);
    exchange->sent = exchange->sent || request_bytes > 0;
    exchange->done = true;
    curl_multi_remove_handle(exchange->http->multi, exchange->easy);
}

/* Connections go stale together, such as those of twenty short lists during a long one. libcurl
 * tries a few of them and gives up, which says nothing about the server. */
static bool met_stale_connections(const struct http_exchange *exchange, CURLcode code)
{
    long opened = 0, heard_bytes = 0;
    curl_easy_getinfo(exchange->easy, CURLINFO_HEADER_SIZE, &heard_bytes);
    curl_easy_getinfo(exchange->easy, CURLINFO_NUM_CONNECTS, &opened);
    return exchange->may_reuse && !opened && !heard_bytes &&
           (code == CURLE_SEND_ERROR || code == CURLE_RECV_ERROR || code == CURLE_GOT_NOTHING);
}

static bool restart_on_new_connection(struct http_exchange *exchange)
{
    exchange->may_reuse = false;
    curl_easy_setopt(exchange->easy, CURLOPT_FRESH_CONNECT, 1L);
    exchange->done = curl_multi_add_handle(exchange->http->multi, exchange->easy) != CURLM_OK;
    return !exchange->done;
}

static void describe_failure(struct http_exchange *exchange, CURLcode code)
{
    static const struct {
        CURLcode code;
        enum error_kind kind;
        const char *words;
    } permanent[] = {
        {CURLE_PEER_FAILED_VERIFICATION, ERROR_NETWORK, "cannot verify the certificate of"},
        {CURLE_SSL_CACERT_BADFILE, ERROR_INPUT, "cannot use the certificate authority for"},
        {CURLE_SSL_CERTPROBLEM, ERROR_INPUT, "cannot use the client certificate and key for"},
    };

    enum error_kind kind = ERROR_NETWORK;
    const char *words = exchange->status ? "the answer was cut off from"
                        : exchange->sent ? "no answer from"
                                         : "cannot reach";
    for (size_t i = 0; i < COUNT_OF(permanent); i++) {
        if (permanent[i].code == code) {
            kind = permanent[i].kind;
            words = permanent[i].words;
            exchange->permanent = true;
        }
    }
    /* For these libcurl's detail repeats the address, and leaves out the cause. */
    long system_error = 0;
    if (code == CURLE_COULDNT_CONNECT)
        curl_easy_getinfo(exchange->easy, CURLINFO_OS_ERRNO, &system_error);
    if (system_error)
        (void)strerror_r((int)system_error, exchange->detail, sizeof exchange->detail);
    error_format(&exchange->error, kind, "%s %s: %s", words, exchange->peer,
                 *exchange->detail ? exchange->detail : curl_easy_strerror(code));
    exchange->failed = true;
}

/* libcurl takes one TLS record a step, and waking for each costs more than decoding it. So a large
 * download is drained, and then left to pile up for a moment. */
static void transfer(struct http *http, int64_t wait_ms)
{
    int count, steps = 0;
    if (wait_ms > 0)
        curl_multi_poll(http->multi, NULL, 0, (int)wait_ms, NULL);
    do {
        http->downloading = false;
        curl_multi_perform(http->multi, &count);
    } while (http->downloading && ++steps < MOST_STEPS);
    if (steps && !http->downloading && wait_ms > 0)
        (void)nanosleep(&(struct timespec){.tv_nsec = PILE_UP_NS}, NULL);
}

void http_run(struct http *http, int64_t wait_ms)
{
    int count;
    transfer(http, wait_ms);
    for (CURLMsg *message; (message = curl_multi_info_read(http->multi, &count));) {
        CURLcode code = message->data.result;
        char *private = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &private);
        struct http_exchange *exchange = (void *)private;
        finish(exchange);
        if (code == CURLE_OK && !exchange->status)
            code = CURLE_GOT_NOTHING;
        if (met_stale_connections(exchange, code) && restart_on_new_connection(exchange))
            continue;
        if (code != CURLE_OK && !exchange->failed)
            describe_failure(exchange, code);
    }
}

void http_await(struct http *http, struct http_exchange *exchange, struct cancel cancel)
{
    while (!exchange->done) {
        if (wait_allowed(cancel, &exchange->error)) {
            http_run(http, WAIT_SLICE_MS);
        } else {
            finish(exchange);
            exchange->failed = exchange->permanent = true;
        }
    }
}

void http_check_stall(struct http_exchange *exchange, int64_t limit_ms)
{
    if (exchange->done || clock_steady_ms() - exchange->heard_ms <= limit_ms)
        return;
    finish(exchange);
    exchange->failed = true;
    error_format(&exchange->error, ERROR_NETWORK, "%s sent nothing for %s", exchange->peer,
                 clock_duration(limit_ms).text);
}

void http_end(struct http_exchange *exchange)
{
    if (!exchange)
        return;
    if (!exchange->done)
        curl_multi_remove_handle(exchange->http->multi, exchange->easy);
    curl_easy_cleanup(exchange->easy);
    curl_slist_free_all(exchange->headers);
    curl_slist_free_all(exchange->connect_to);
    buffer_free(&exchange->body);
    free(exchange);
}

void http_explain(const struct http_exchange *exchange, const char *message, struct error *error)
{
    if (exchange->failed && exchange->status < 300) {
        *error = exchange->error;
        return;
    }
    size_t length = message ? strlen(message) : 0;
    if (!length) {
        /* A gateway's page of HTML says no more than its status. */
        message = buffer_text(&exchange->body);
        length = exchange->protobuf || *message == '<' ? 0 : MIN(strcspn(message, "\r\n"), 200);
    }
    if (length)
        error_format(error, ERROR_SERVER, "%d: %.*s", exchange->status, (int)length, message);
    else
        error_format(error, ERROR_SERVER, "%d from %s", exchange->status, exchange->peer);
    error->status = exchange->status;
}
