#include "reflector.h"

#include <inttypes.h>
#include <stdlib.h>

#include "respread/log.h"
#include "url.h"
#include "wait.h"

#define MOST_PAGES 10000
#define MOST_OBJECTS 5000000
#define LIST_LIMIT_BYTES (UINT64_C(16) << 30)
#define LIST_TIMEOUT_MS (15 * MINUTE_MS)

/* The API server ends a list after a minute, however much is left to send. Each time that happens,
 * the rest is asked for in pages of the next size. The second is kubectl's. */
static const int page_sizes[] = {5000, 500, 100, 20};

#define SHORTEST_WATCH_MS (5 * MINUTE_MS)
#define LONGEST_WATCH_MS (10 * MINUTE_MS)
#define BRIEF_WATCH_MS SECOND_MS
#define BRIEF_SILENCE_MS (4 * SECOND_MS)
#define WATCH_OPEN_TIMEOUT_MS (10 * SECOND_MS)
/* Bookmarks come about once a minute. */
#define WATCH_SILENCE_MS (75 * SECOND_MS)

/* Less than any restore of etcd takes. */
#define BRIEF_ABSENCE_MS (2 * SECOND_MS)

#define WINDOW_MS INT64_C(50)
#define WINDOW_AFTER_FAILURE_MS INT64_C(300)
/* A busy cluster is never silent, so each window allows more than the one before. */
#define ALLOWANCE_STEP_BYTES (UINT64_C(16) << 10)
#define MOST_ALLOWANCE_BYTES (UINT64_C(256) << 10)

static enum encoding encoding_of(const struct http_exchange *exchange)
{
    return exchange->protobuf ? ENCODING_PROTOBUF : ENCODING_JSON;
}

static struct call call_of(const struct reflector *reflector)
{
    const struct kind_info *info = kind_info(reflector->kind);
    return (struct call){.verb = reflector->phase == PHASE_LIST ? VERB_LIST : VERB_WATCH,
                         .api_version = info->api_version,
                         .resource = info->resource,
                         .name = info->only_name,
                         .protobuf = true};
}

static void set_text(struct buffer *buffer, const char *text)
{
    buffer_clear(buffer);
    buffer_add_text(buffer, text);
}

static void end_exchange(struct reflector *reflector)
{
    http_end(reflector->exchange);
    reflector->exchange = NULL;
    if (reflector->reader)
        list_reader_free(reflector->reader);
    reflector->reader = NULL;
    buffer_free(&reflector->partial_event);
}

static void forget_pages(struct reflector *reflector)
{
    free(reflector->listed.items);
    reflector->listed.items = NULL;
    reflector->listed.count = reflector->listed.capacity = 0;
    buffer_free(&reflector->continue_token);
    reflector->pages = 0;
}

/* `error` is already set. A page is asked for again by itself, unless its list has expired. */
static void fail(struct reflector *reflector, enum prospect prospect)
{
    int64_t now_ms = clock_steady_ms();
    if (!reflector->failures++)
        reflector->failing_since_ms = now_ms;
    reflector->faults += prospect != PROSPECT_THROTTLED;
    /* A server that is coming back says no until it has read its RBAC rules, so after a fault it
     * takes two refusals. It also takes two if there were new credentials to try. */
    bool no = prospect == PROSPECT_REFUSED || prospect == PROSPECT_RENEWED;
    reflector->refused =
        no && (reflector->rejected || (prospect == PROSPECT_REFUSED && reflector->failures == 1));
    reflector->rejected = no;
    reflector->current_ms = 0;
    reflector->following = false;
    reflector->retry_ms = now_ms + wait_backoff_ms(reflector->failures);
    log_debug("%s", reflector->error.text);

    end_exchange(reflector);
    if (reflector->expired) {
        reflector->restarted = reflector->restarted || reflector->pages;
        forget_pages(reflector);
        reflector->phase = PHASE_LIST;
        reflector->expired = false;
    }
}

/* Call it before `fail`. A smaller page is worth a try, however long the last one took to fail. */
static void shrink_pages(struct reflector *reflector)
{
    if (reflector->page_size_index + 1 == COUNT_OF(page_sizes))
        return;
    reflector->page_size_index++;
    reflector->failing_since_ms = clock_steady_ms();
    log_debug("listing %s in pages of %d", kind_info(reflector->kind)->resource,
              page_sizes[reflector->page_size_index]);
}

static void confirm(struct reflector *reflector, int64_t as_of_ms)
{
    if (reflector->brief) /* whatever arrives later than its end was held up on the way */
        as_of_ms = MIN(as_of_ms, reflector->exchange->started_ms + BRIEF_WATCH_MS);
    reflector->current_ms = MAX(reflector->current_ms, as_of_ms);
    reflector->following = reflector->current_ms != 0;
    if (as_of_ms > 0) {
        reflector->failures = reflector->faults = 0;
        reflector->refused = reflector->rejected = false;
    }
}

/* What a decoder refuses is the server's fault here, not the user's. */
static bool blame_server(struct error *error)
{
    error->kind = ERROR_SERVER;
    return false;
}

static bool take_list_bytes(void *context, const struct http_exchange *exchange, const char *bytes,
                            size_t length, struct error *error)
{
    struct reflector *reflector = context;
    if (!reflector->reader && length && *bytes == '<')
        return error_set(error, ERROR_SERVER, "the answer is a web page, not the API server's");
    if (!reflector->reader)
        reflector->reader =
            list_reader_new(store_pool(reflector->store), reflector->kind, encoding_of(exchange));
    return list_reader_feed(reflector->reader, bytes, length, error) || blame_server(error);
}

/* A long list may meet many faults, and is worth going on with while its pages keep coming. But
 * one that outlasts its continue token would begin again for ever. */
static void forgive_faults(struct reflector *reflector)
{
    reflector->faults = 0;
    if (!reflector->restarted)
        reflector->failing_since_ms = clock_steady_ms();
}

static bool take_page(struct reflector *reflector, struct error *error)
{
    struct list_page page;
    if (!reflector->reader)
        return error_set(error, ERROR_SERVER, "the answer is empty");
    if (!list_reader_finish(reflector->reader, &page, error)) {
        shrink_pages(reflector); /* a proxy may hide that the answer was cut off */
        return blame_server(error);
    }
    if (reflector->follows && text_empty(page.resource_version))
        return error_set(error, ERROR_SERVER, "the list has no resourceVersion to watch from");
    if (!reflector->pages)
        reflector->list_began_ms = reflector->exchange->started_ms;
    else
        forgive_faults(reflector);
    if (++reflector->pages > MOST_PAGES || reflector->listed.count > MOST_OBJECTS) {
        reflector->expired = true;
        reflector->page_size_index = 0;
        return error_set(error, ERROR_SERVER, "the list does not end");
    }

    EACH (object, page.objects)
        VEC_PUSH(NULL, &reflector->listed, *object);
    set_text(&reflector->continue_token, page.continue_token);
    if (reflector->continue_token.length)
        return true;

    store_replace(reflector->store, reflector->kind,
                  (struct objects){reflector->listed.items, reflector->listed.count});
    set_text(&reflector->version, page.resource_version);
    forget_pages(reflector);
    reflector->page_size_index = 0;
    reflector->restarted = false;
    reflector->current_ms = reflector->list_began_ms;
    reflector->phase = reflector->follows ? PHASE_WATCH : PHASE_OVER;
    return true;
}

static bool apply(struct reflector *reflector, const struct watch_event *event, struct error *error)
{
    if (event->type == WATCH_ERROR) {
        reflector->expired = event->status.code != 429;
        return error_set(error, ERROR_SERVER, "%d: %s", event->status.code, event->status.message);
    }
    const struct meta *meta = event->object;
    if (event->type == WATCH_PUT)
        store_put(reflector->store, event->object);
    else if (event->type == WATCH_DELETE)
        store_delete(reflector->store, reflector->kind, meta->namespace, meta->name);
    if (*event->resource_version)
        set_text(&reflector->version, event->resource_version);
    return true;
}

static bool take_watch_bytes(void *context, const struct http_exchange *exchange, const char *bytes,
                             size_t length, struct error *error)
{
    struct reflector *reflector = context;
    struct buffer *partial = &reflector->partial_event;
    buffer_add(partial, bytes, length);
    size_t at = 0;
    for (size_t used = 1; used && at < partial->length; at += used) {
        struct watch_event event;
        if (!decode_watch_event(store_pool(reflector->store), reflector->kind,
                                encoding_of(exchange), partial->bytes + at, partial->length - at,
                                &used, &event, error)) {
            reflector->expired = true; /* the same event would come again */
            return blame_server(error);
        }
        if (used && !apply(reflector, &event, error))
            return false;
    }
    if (!exchange->protobuf) /* the line break after an event is not the start of another */
        at += strspn(partial->bytes + at, " \t\r\n");
    buffer_consume(partial, at);
    return true;
}

static void prepare_list(const struct reflector *reflector, struct arena *arena, struct call *call)
{
    /* Whoever only looks is best served by one stream from the server's cache, which knows no
     * pages. Whoever acts must not go back in time, as a lagging server's cache could make it. */
    const char *token = buffer_text(&reflector->continue_token);
    int limit = page_sizes[reflector->page_size_index];
    if (*token)
        call->query = arena_printf(arena, "limit=%d&continue=%s", limit, url_escape(arena, token));
    else if (reflector->follows || reflector->page_size_index)
        call->query = arena_printf(arena, "limit=%d", limit);
    else
        call->query = "resourceVersion=0";
    call->timeout_ms = LIST_TIMEOUT_MS;
    call->limit_bytes = LIST_LIMIT_BYTES;
    call->sink = take_list_bytes;
}

static void prepare_watch(const struct reflector *reflector, struct arena *arena, struct call *call)
{
    int64_t length_ms =
        reflector->brief ? BRIEF_WATCH_MS : wait_jitter_ms(SHORTEST_WATCH_MS, LONGEST_WATCH_MS);
    call->query = arena_printf(
        arena, "watch=1&resourceVersion=%s&allowWatchBookmarks=true&timeoutSeconds=%" PRId64,
        url_escape(arena, buffer_text(&reflector->version)), length_ms / SECOND_MS);
    call->timeout_ms = length_ms + LONGEST_WATCH_MS;
    call->limit_bytes = UINT64_MAX;
    call->sink = take_watch_bytes;
}

void reflector_start(struct reflector *reflector)
{
    if (reflector->exchange || reflector->phase == PHASE_OVER)
        return;
    struct call call = call_of(reflector);
    int64_t turn_ms = client_next_turn_ms(reflector->kube, call.verb);
    if (clock_steady_ms() < MAX(turn_ms, reflector->retry_ms))
        return;

    struct arena arena = {0};
    struct error error;
    reflector->brief = reflector->failures || clock_steady_ms() < reflector->brief_until_ms;
    (reflector->phase == PHASE_LIST ? prepare_list : prepare_watch)(reflector, &arena, &call);
    if (reflector->field_selector)
        call.query =
            arena_printf(&arena, "%s&fieldSelector=%s", call.query, reflector->field_selector);
    call.context = reflector;
    reflector->exchange = client_start(reflector->kube, reflector->http, &call, &error);
    arena_free(&arena);
    if (reflector->exchange) {
        reflector->dry_ms = reflector->exchange->started_ms;
        reflector->alive_ms = 0;
        reflector->reviewed_bytes = 0;
        reflector->catch_up = (struct catch_up){.behind = true};
    } else if (error.kind != ERROR_CANCELLED) {
        reflector->error = error;
        fail(reflector, PROSPECT_REFUSED);
    }
}

/* Whether the backlog is over. The watch had nothing to read just now. */
static bool has_caught_up(struct reflector *reflector, int64_t run_ms)
{
    struct catch_up *catch_up = &reflector->catch_up;
    uint64_t bytes = reflector->exchange->received_bytes;
    if (run_ms - catch_up->began_ms < catch_up->window_ms)
        return false;
    if (bytes - catch_up->bytes <= catch_up->allowance_bytes)
        return true;
    catch_up->began_ms = run_ms;
    catch_up->bytes = bytes;
    catch_up->allowance_bytes =
        MIN(catch_up->allowance_bytes + ALLOWANCE_STEP_BYTES, MOST_ALLOWANCE_BYTES);
    return false;
}

static void review_open_watch(struct reflector *reflector, int64_t run_ms)
{
    const struct http_exchange *exchange = reflector->exchange;
    struct catch_up *catch_up = &reflector->catch_up;
    if (!catch_up->began_ms) {
        /* A far or busy server took long to answer, and will pause as long within a backlog. */
        catch_up->began_ms = clock_steady_ms();
        catch_up->window_ms = (reflector->failures ? WINDOW_AFTER_FAILURE_MS : WINDOW_MS) +
                              MIN(exchange->heard_ms - exchange->started_ms, SECOND_MS);
    }

    /* Bytes prove no more than that the stream flowed after it was last found dry. */
    if (exchange->received_bytes != reflector->reviewed_bytes) {
        reflector->reviewed_bytes = exchange->received_bytes;
        reflector->alive_ms = reflector->dry_ms;
        return;
    }
    reflector->dry_ms = run_ms;
    if (catch_up->behind && !has_caught_up(reflector, run_ms))
        return;
    catch_up->behind = false;
    if (!reflector->partial_event.length)
        confirm(reflector, reflector->alive_ms);
}

/* Gives up the watch for a brief one. */
static void ask_for_proof(struct reflector *reflector)
{
    end_exchange(reflector);
    reflector->brief_until_ms = MAX(reflector->brief_until_ms, clock_steady_ms() + BRIEF_WATCH_MS);
}

static void review_failure(struct reflector *reflector)
{
    int code = reflector->exchange->status;
    bool optional = reflector->kind == KIND_CSI_DRIVER || reflector->kind == KIND_CSI_CAPACITY ||
                    reflector->kind == KIND_LIMIT_RANGE;
    struct call call = call_of(reflector);
    enum prospect prospect =
        client_diagnose(reflector->kube, &call, reflector->exchange, &reflector->error);
    if (code == 404 && optional && !store_knows(reflector->store, reflector->kind)) {
        log_debug("the server has no %s", call.resource);
        end_exchange(reflector);
        reflector->phase = PHASE_OVER;
        return;
    }
    bool cut_off = code / 100 == 2 && reflector->error.kind == ERROR_NETWORK;
    if (reflector->phase == PHASE_LIST && (cut_off || code == 504))
        shrink_pages(reflector);
    /* 504 is how a server refuses a version that it has not reached. */
    reflector->expired =
        reflector->expired || code == 410 || (code == 504 && reflector->phase == PHASE_WATCH);
    fail(reflector, code == 410 ? PROSPECT_FAULT : prospect);
}

static bool take_end_of_watch(struct reflector *reflector, struct error *error)
{
    const struct http_exchange *exchange = reflector->exchange;
    if (reflector->partial_event.length ||
        clock_steady_ms() - exchange->started_ms < BRIEF_WATCH_MS / 2)
        return error_set(error, ERROR_NETWORK, "the watch was cut off");
    /* The server keeps to the time even in the middle of a long backlog. */
    if (!reflector->catch_up.behind || exchange->received_bytes <= MOST_ALLOWANCE_BYTES)
        confirm(reflector, reflector->dry_ms);
    return true;
}

static void review_end(struct reflector *reflector)
{
    struct call call = call_of(reflector);
    struct error error;
    bool ok = (reflector->phase == PHASE_LIST ? take_page : take_end_of_watch)(reflector, &error);
    if (ok) {
        end_exchange(reflector);
    } else {
        (void)client_blame(&call, &error);
        reflector->error = error;
        fail(reflector, PROSPECT_FAULT);
    }
}

/* A server that was away may be back with restored data. It would let the watch wait in silence for
 * a version that it has yet to reach. */
static bool is_back_after_absence(const struct reflector *reflector)
{
    return reflector->faults && !reflector->catch_up.began_ms &&
           reflector->list_began_ms <= reflector->failing_since_ms &&
           clock_steady_ms() - reflector->failing_since_ms > BRIEF_ABSENCE_MS;
}

void reflector_review(struct reflector *reflector, int64_t run_ms)
{
    struct http_exchange *exchange = reflector->exchange;
    if (!exchange)
        return;
    reflector->answered = reflector->answered || exchange->status;
    int64_t timeout_ms = reflector->kube->options.timeout_ms;
    bool watching = reflector->phase == PHASE_WATCH;
    bool accepted = watching && exchange->status / 100 == 2;
    if (accepted && is_back_after_absence(reflector)) {
        end_exchange(reflector);
        reflector->phase = PHASE_LIST;
        return;
    }
    if (accepted && !exchange->done) {
        review_open_watch(reflector, run_ms);
        if (reflector->brief) {
            http_check_stall(exchange, BRIEF_SILENCE_MS);
        } else if (run_ms - exchange->heard_ms > WATCH_SILENCE_MS) {
            ask_for_proof(reflector);
            return;
        }
    } else {
        http_check_stall(exchange, watching
                                       ? MIN(timeout_ms + BRIEF_WATCH_MS, WATCH_OPEN_TIMEOUT_MS)
                                       : timeout_ms);
    }
    if (exchange->done)
        (http_succeeded(exchange) ? review_end : review_failure)(reflector);
}

void reflector_resume(struct reflector *reflector)
{
    struct catch_up *catch_up = &reflector->catch_up;
    reflector->following = false;
    if (!reflector->exchange)
        return;
    if (!reflector->exchange->status)
        reflector->exchange->heard_ms = clock_steady_ms(); /* the handshake was waiting for us */
    if (!catch_up->began_ms)
        return;
    catch_up->behind = true;
    catch_up->began_ms = clock_steady_ms();
    catch_up->bytes = reflector->exchange->received_bytes;
    catch_up->allowance_bytes = 0;
}

void reflector_probe(struct reflector *reflector, int64_t since_ms)
{
    if (reflector->phase != PHASE_WATCH || reflector->current_ms >= since_ms ||
        (reflector->exchange && reflector->brief))
        return;
    bool flowing = reflector->exchange && reflector->alive_ms >= since_ms &&
                   clock_steady_ms() - reflector->exchange->heard_ms < SECOND_MS;
    if (!flowing)
        ask_for_proof(reflector);
}

bool reflector_current(const struct reflector *reflector, int64_t since_ms)
{
    return reflector->phase == PHASE_OVER ||
           (reflector->following && reflector->current_ms >= since_ms);
}

bool reflector_borrows(const struct reflector *reflector)
{
    return reflector->reader || reflector->listed.count;
}

void reflector_free(struct reflector *reflector)
{
    end_exchange(reflector);
    forget_pages(reflector);
    buffer_free(&reflector->version);
}
