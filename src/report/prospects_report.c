#include "prospects_report.h"

#include <inttypes.h>

#define MOST_GROUPS 12
#define MOST_DOMAINS 12
#define MOST_COUNTS 6

void node_groups_write_text(struct node_groups groups, int indent, struct arena *arena,
                            struct terminal *terminal)
{
    size_t others = 0;
    for (size_t i = 0; i < groups.count; i++) {
        if (i >= MOST_GROUPS) {
            others += groups.items[i].nodes.count;
            continue;
        }
        terminal_begin(terminal, indent, indent + 2);
        terminal_add(terminal, STYLE_FAINT,
                     "%s:", names_brief(groups.items[i].nodes, "and", arena));
        terminal_add(terminal, STYLE_PLAIN, " %s", groups.items[i].text);
        terminal_end(terminal);
    }
    if (others)
        terminal_line(terminal, indent, STYLE_FAINT, "and %zu more node%s; -o json lists them all",
                      others, text_plural(others));
}

void node_groups_write_json(struct node_groups groups, const char *key, const char *text_key,
                            struct json_writer *json)
{
    json_open_array(json, key);
    EACH (group, groups) {
        json_open_object(json, NULL);
        json_put_text(json, text_key, group->text);
        names_write_json(group->nodes, "nodes", json);
        json_close(json);
    }
    json_close(json);
}

/* The domains with the most pods below `ceiling`, which it lowers to their count. */
static struct names fullest_below(struct domain_tallies domains, int *ceiling, struct arena *arena)
{
    int most = -1;
    EACH (domain, domains)
        most = domain->pods < *ceiling ? MAX(most, domain->pods) : most;
    struct names names = {0};
    EACH (domain, domains)
        if (domain->pods == most)
            VEC_PUSH(arena, &names, domain->name);
    *ceiling = most;
    return names;
}

const char *domains_describe(struct domain_tallies domains, struct arena *arena)
{
    struct buffer text = {0};
    if (domains.count <= MOST_DOMAINS) {
        EACH (domain, domains)
            buffer_printf(&text, "%s%s=%d", text.length ? " " : "", domain->name, domain->pods);
        return buffer_finish(&text, arena);
    }
    size_t left = domains.count;
    for (int shown = 0, pods = INT32_MAX; left && shown < MOST_COUNTS; shown++) {
        struct names names = fullest_below(domains, &pods, arena);
        buffer_printf(&text, "%s%d in %s", shown ? "; " : "", pods,
                      names_brief(names, "and", arena));
        left -= names.count;
    }
    if (left)
        buffer_printf(&text, "; fewer in %zu more", left);
    return buffer_finish(&text, arena);
}

void domains_write_json(struct domain_tallies domains, const char *key, struct json_writer *json)
{
    json_open_object(json, key);
    EACH (domain, domains)
        json_put_int(json, domain->name, domain->pods);
    json_close(json);
}

const char *victims_describe(struct victims victims, struct arena *arena)
{
    struct buffer text = {0};
    EACH_POINTER (victim, victims)
        buffer_printf(&text, "%s%s/%s (priority %" PRId64 ")", text.length ? ", " : "",
                      victim->meta.namespace, victim->meta.name, pod_priority(victim->spec));
    return buffer_finish(&text, arena);
}

void victims_write_json(struct victims victims, struct arena *arena, struct json_writer *json)
{
    json_open_array(json, "victims");
    EACH_POINTER (victim, victims) {
        json_open_object(json, NULL);
        json_put_text(json, "pod",
                      arena_printf(arena, "%s/%s", victim->meta.namespace, victim->meta.name));
        json_put_int(json, "priority", pod_priority(victim->spec));
        json_close(json);
    }
    json_close(json);
}

void names_write_json(struct names names, const char *key, struct json_writer *json)
{
    json_put_texts(json, key, (struct texts){names.items, names.count});
}
