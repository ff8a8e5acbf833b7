#include "source.h"

#include "respread/clock.h"

const char *source_describe(const struct report_source *source, size_t nodes, size_t pods,
                            struct arena *arena)
{
    return arena_printf(arena, "%s: %zu node%s, %zu pod%s",
                        text_empty(source->name) ? "the cluster" : source->name, nodes,
                        text_plural(nodes), pods, text_plural(pods));
}

void source_write_json(const struct report_source *source, const char *kind,
                       struct json_writer *json)
{
    json_put_text(json, "apiVersion", "respread/v1");
    json_put_text(json, "kind", kind);
    json_put_text(json, "source", source->name);
    if (source->now_ms > 0)
        json_put_text(json, "time", clock_time(source->now_ms).text);
    json_put_texts(json, "assumptions", source->assumptions);
}
