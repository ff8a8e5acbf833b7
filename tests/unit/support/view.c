#include "view.h"

#include <check.h>
#include <stdlib.h>

#include "respread/policy.h"

struct view *view_new(const char *cluster, const char *profile)
{
    struct view *view = memory_alloc(1, sizeof *view);
    if (profile) {
        const char *text = arena_printf(&view->arena,
                                        "{apiVersion: kubescheduler.config.k8s.io/v1, kind: "
                                        "KubeSchedulerConfiguration, profiles: [{%s}]}",
                                        profile);
        struct problems problems = {.strict = true};
        bool read = scheduler_config_parse(&view->arena, "profile", text, strlen(text),
                                           &view->config, &problems);
        ck_assert_msg(read, "%s", problems.list.items[0].message);
        problems_free(&problems);
    }
    view->store = cluster_new(cluster);
    view->sched = sched_new(view->store, &view->config);
    return view;
}

void view_free(struct view *view)
{
    sched_free(view->sched);
    store_free(view->store);
    arena_free(&view->arena);
    free(view);
}

struct pod_info *view_pod(struct view *view, const char *name)
{
    const char *slash = strchr(name, '/');
    const char *namespace =
        slash ? arena_text_n(&view->arena, name, (size_t)(slash - name)) : "default";
    struct pod_info *pod = sched_find_pod(view->sched, namespace, slash ? slash + 1 : name);
    ck_assert_msg(pod != NULL, "no pod %s", name);
    return pod;
}

int view_node(struct view *view, const char *name)
{
    int node = sched_node_index(view->sched, name);
    ck_assert_msg(node != NO_NODE, "no node %s", name);
    return node;
}

const char *view_verdicts(struct view *view, const struct pod_info *pod)
{
    int count = sched_node_count(view->sched);
    enum filter *verdicts = ARENA_ARRAY(&view->arena, enum filter, (size_t)count);
    size_t feasible = sched_filter(view->sched, pod, verdicts).count;
    struct buffer text = {0};
    for (int node = 0; node < count; node++) {
        buffer_printf(&text, "%s%s%s", node ? "; " : "", sched_node(view->sched, node)->meta.name,
                      verdicts[node] ? ": " : "");
        sched_why(view->sched, pod, node, verdicts[node], &text);
        ck_assert_int_eq(sched_check(view->sched, pod, node, 0), verdicts[node]);
        feasible -= verdicts[node] == FILTER_NONE;
    }
    ck_assert_uint_eq(feasible, 0);
    return buffer_finish(&text, &view->arena);
}

const char *view_scores(struct view *view, const struct pod_info *pod, enum score score)
{
    struct nodes nodes = sched_filter(view->sched, pod, NULL);
    int64_t *totals = ARENA_ARRAY(&view->arena, int64_t, nodes.count);
    int64_t(*parts)[SCORE_COUNT] = arena_alloc(&view->arena, nodes.count, sizeof *parts);
    sched_score(view->sched, pod, nodes, totals, parts);
    struct buffer text = {0};
    for (int node = 0; node < sched_node_count(view->sched); node++)
        for (size_t i = 0; i < nodes.count; i++)
            if (nodes.items[i] == node)
                buffer_printf(&text, "%s%s=%lld", text.length ? " " : "",
                              sched_node(view->sched, node)->meta.name, (long long)parts[i][score]);
    return buffer_finish(&text, &view->arena);
}
