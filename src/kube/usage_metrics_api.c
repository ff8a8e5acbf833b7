#include "client.h"
#include "json_path.h"
#include "usage_source.h"

#define METRICS_LIMIT_BYTES (UINT64_C(1) << 30)
#define ITEM_LIMIT_BYTES (1 << 20)

/* Cuts the items out of a list as it arrives. The server sends all pods' metrics in one answer,
 * which as one JSON tree would be several times the size of the whole store. */
struct splitter {
    struct map *samples;
    struct buffer item;
    int depth;
    bool in_string;
    bool escaped;
    bool in_items; /* the only array at the top of a list */
    bool closed;
};

static bool add_quantity(const json_t *usage, const char *resource, int64_t *total_milli)
{
    const char *text = json_path_text(usage, resource);
    int64_t milli;
    if (!quantity_parse(text, strlen(text), &milli) || milli < 0)
        return false;
    *total_milli = quantity_add(*total_milli, milli);
    return true;
}

/* A node has a usage, and a pod one for each container. What lacks a figure gets no sample, so that
 * it is not taken for idle. */
static void add_sample(struct map *samples, const json_t *item)
{
    const json_t *containers = json_path(item, "containers");
    int64_t cpu_milli = 0, memory_milli = 0;
    for (size_t i = 0; i < MAX(json_array_size(containers), 1); i++) {
        const json_t *usage = json_path(containers ? json_array_get(containers, i) : item, "usage");
        if (!add_quantity(usage, "cpu", &cpu_milli) ||
            !add_quantity(usage, "memory", &memory_milli))
            return;
    }
    struct usage_sample *sample = ARENA_NEW(samples->arena, struct usage_sample);
    sample->cpu_milli = cpu_milli;
    sample->memory_bytes = quantity_units(memory_milli);

    const char *namespace = json_path_text(item, "metadata", "namespace");
    struct buffer key = {0};
    buffer_printf(&key, "%s%s%s", namespace, *namespace ? "/" : "",
                  json_path_text(item, "metadata", "name"));
    *map_slot_text(samples, buffer_text(&key)) = sample;
    buffer_free(&key);
}

/* True when `c` closes an item. */
static bool advance(struct splitter *splitter, char c)
{
    if (splitter->in_string) {
        splitter->in_string = splitter->escaped || c != '"';
        splitter->escaped = !splitter->escaped && c == '\\';
    } else if (c == '"') {
        splitter->in_string = true;
    } else if (c == '{' || c == '[') {
        if (++splitter->depth == 2)
            splitter->in_items = c == '[';
    } else if (c == '}' || c == ']') {
        splitter->closed = --splitter->depth == 0;
        return splitter->in_items && splitter->depth == 2;
    }
    return false;
}

static bool take_bytes(void *context, const struct http_exchange *exchange, const char *bytes,
                       size_t length, struct error *error)
{
    struct splitter *splitter = context;
    if (exchange->received_bytes == length) { /* the first piece, perhaps of a second try */
        buffer_free(&splitter->item);
        *splitter = (struct splitter){.samples = splitter->samples};
    }
    for (size_t i = 0; i < length; i++) {
        bool closes = advance(splitter, bytes[i]);
        if (closes || (splitter->in_items && splitter->depth > 2))
            buffer_add(&splitter->item, bytes + i, 1);
        if (!closes && splitter->item.length <= ITEM_LIMIT_BYTES)
            continue;
        json_t *item = json_loads(buffer_text(&splitter->item), 0, NULL);
        if (!item)
            return error_set(error, ERROR_SERVER, "an item is not JSON");
        add_sample(splitter->samples, item);
        json_decref(item);
        buffer_clear(&splitter->item);
    }
    return true;
}

static bool list_samples(struct kube *kube, const char *resource, struct map *samples,
                         struct error *error)
{
    struct splitter splitter = {.samples = samples};
    struct call call = {.verb = VERB_LIST,
                        .api_version = "metrics.k8s.io/v1beta1",
                        .resource = resource,
                        .limit_bytes = METRICS_LIMIT_BYTES,
                        .sink = take_bytes,
                        .context = &splitter};
    struct http_exchange *exchange = client_call(kube, &call, error);
    bool ok = exchange && http_succeeded(exchange);
    if (ok && !splitter.closed)
        ok = error_set(error, ERROR_SERVER, "the list of %s is cut off, or not JSON", resource);
    else if (!ok && error->status == 404)
        error_format(error, ERROR_SERVER, "the cluster does not serve it; install metrics-server");
    http_end(exchange);
    buffer_free(&splitter.item);
    return ok || error_wrap(error, "metrics.k8s.io");
}

bool usage_from_metrics_api(struct kube *kube, struct usage *usage, struct error *error)
{
    return list_samples(kube, "nodes", &usage->nodes, error) &&
           list_samples(kube, "pods", &usage->pods, error);
}
