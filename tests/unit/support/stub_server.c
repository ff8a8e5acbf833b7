#include "stub_server.h"

#include <check.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "respread/buffer.h"

struct connection {
    struct stub *stub;
    int socket;
    pthread_t thread;
};

struct stub {
    stub_handler *handler;
    void *context;
    int listener;
    pthread_t acceptor;
    struct kubeconfig config;
    struct kube *client;

    pthread_mutex_t lock; /* guards the rest, and the handler's context */
    struct arena arena;
    struct VEC(struct connection *) connections;
    struct VEC(struct stub_request) requests;
};

/* Reads until `input` holds a whole request, and gives the length of its head; 0 at the end. */
static size_t read_request(int socket, struct buffer *input)
{
    static const char length_header[] = "Content-Length: ";
    for (char bytes[4096];;) {
        const char *text = buffer_text(input), *end = strstr(text, "\r\n\r\n");
        const char *length = strstr(text, length_header);
        size_t head = end ? (size_t)(end - text) + 4 : 0;
        size_t body = length ? strtoul(length + strlen(length_header), NULL, 10) : 0;
        if (head && input->length >= head + body)
            return head;
        ssize_t count = read(socket, bytes, sizeof bytes);
        if (count <= 0)
            return 0;
        buffer_add(input, bytes, (size_t)count);
    }
}

/* False if the connection is to close. */
static bool send_reply(int socket, struct stub_reply reply)
{
    struct buffer out = {0};
    if (reply.code)
        buffer_printf(&out, "HTTP/1.1 %d X\r\n%s%sTransfer-Encoding: chunked\r\n\r\n", reply.code,
                      reply.header ? reply.header : "", reply.header ? "\r\n" : "");
    if (!text_empty(reply.body))
        buffer_printf(&out, "%zx\r\n%s\r\n", strlen(reply.body), reply.body);
    bool open = send(socket, buffer_text(&out), out.length, 0) >= 0;
    buffer_free(&out);
    struct pollfd hang_up = {.fd = socket, .events = POLLIN};
    return open && poll(&hang_up, 1, reply.stalls ? -1 : (int)reply.linger_ms) == 0 && reply.code &&
           send(socket, "0\r\n\r\n", 5, 0) > 0;
}

static void *serve(void *context)
{
    struct connection *connection = context;
    struct stub *stub = connection->stub;
    struct buffer input = {0};
    for (size_t head; (head = read_request(connection->socket, &input)); buffer_clear(&input)) {
        stub_lock(stub);
        const char *text = buffer_text(&input);
        struct stub_request request = {arena_text_n(&stub->arena, text, strcspn(text, "\r")),
                                       arena_text_n(&stub->arena, text, head),
                                       arena_text(&stub->arena, text + head)};
        VEC_PUSH(&stub->arena, &stub->requests, request);
        struct stub_reply reply = stub->handler(stub->context, &request, &stub->arena);
        stub_unlock(stub);
        if (!send_reply(connection->socket, reply))
            break;
    }
    shutdown(connection->socket, SHUT_RDWR);
    buffer_free(&input);
    return NULL;
}

static void *accept_all(void *context)
{
    struct stub *stub = context;
    for (int socket; (socket = accept(stub->listener, NULL, NULL)) >= 0;) {
        setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        stub_lock(stub);
        struct connection *connection = ARENA_NEW(&stub->arena, struct connection);
        *connection = (struct connection){.stub = stub, .socket = socket};
        VEC_PUSH(&stub->arena, &stub->connections, connection);
        pthread_create(&connection->thread, NULL, serve, connection);
        stub_unlock(stub);
    }
    return NULL;
}

struct stub *stub_start(stub_handler *handler, void *context)
{
    (void)signal(SIGPIPE, SIG_IGN);
    struct stub *stub = memory_alloc(1, sizeof *stub);
    stub->handler = handler;
    stub->context = context;
    pthread_mutex_init(&stub->lock, NULL);

    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    stub->listener = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert(bind(stub->listener, (struct sockaddr *)&address, size) == 0 &&
              listen(stub->listener, 128) == 0 &&
              getsockname(stub->listener, (struct sockaddr *)&address, &size) == 0);
    stub->config.server =
        arena_printf(&stub->arena, "http://127.0.0.1:%d", ntohs(address.sin_port));
    stub->client = kube_new(&stub->config, (struct kube_options){0});
    pthread_create(&stub->acceptor, NULL, accept_all, stub);
    return stub;
}

void stub_stop(struct stub *stub)
{
    shutdown(stub->listener, SHUT_RDWR);
    pthread_join(stub->acceptor, NULL);
    close(stub->listener);
    EACH_POINTER (connection, stub->connections) {
        shutdown(connection->socket, SHUT_RDWR);
        pthread_join(connection->thread, NULL);
        close(connection->socket);
    }
    kube_free(stub->client);
    pthread_mutex_destroy(&stub->lock);
    arena_free(&stub->arena);
    free(stub);
}

const struct kubeconfig *stub_config(const struct stub *stub)
{
    return &stub->config;
}

struct kube *stub_client(const struct stub *stub)
{
    return stub->client;
}

static int search(struct stub *stub, const char *text, struct stub_request *last)
{
    int count = 0;
    *last = (struct stub_request){"", "", ""};
    stub_lock(stub);
    EACH (request, stub->requests) {
        if (strstr(request->line, text)) {
            *last = *request;
            count++;
        }
    }
    stub_unlock(stub);
    return count;
}

int stub_count(struct stub *stub, const char *text)
{
    struct stub_request last;
    return search(stub, text, &last);
}

struct stub_request stub_last(struct stub *stub, const char *text)
{
    struct stub_request last;
    (void)search(stub, text, &last);
    return last;
}

void stub_lock(struct stub *stub)
{
    pthread_mutex_lock(&stub->lock);
}

void stub_unlock(struct stub *stub)
{
    pthread_mutex_unlock(&stub->lock);
}

struct stub_reply stub_script(void *context, const struct stub_request *request,
                              struct arena *arena)
{
    (void)request;
    (void)arena;
    const struct stub_reply **next = context;
    return *(*next)++;
}
