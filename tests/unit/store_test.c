/* The store, and the field tables by which it is filled, written and collected. */
#include "support/harness.h"

#include <stdlib.h>

#include "respread/document.h"
#include "respread/fields.h"
#include "respread/map.h"
#include "respread/snapshot.h"
#include "support/cluster.h"

#define EVERY_FIELD "tests/data/every-field.yaml"
#define NEWER_FIELDS "tests/data/newer-fields.yaml"

static void add(struct store *store, const char *text)
{
    struct error error;
    ck_assert_msg(snapshot_parse(store, "f", text, strlen(text), &error), "%s", error.text);
}

static struct store *load_every_field(void)
{
    struct store *store = store_new();
    struct error error;
    ck_assert_msg(snapshot_load(store, EVERY_FIELD, NULL, &error), "%s", error.text);
    ck_assert_msg(snapshot_load(store, NEWER_FIELDS, NULL, &error), "%s", error.text);
    /* Its message is read, but is not written. */
    const struct pod *rejected = store_find(store, KIND_POD, "fields", "rejected");
    ck_assert_str_eq(rejected->message, "PRIVATE");
    store_delete(store, KIND_POD, "fields", "rejected");
    return store;
}

static char *written(const struct store *store)
{
    char *text = NULL;
    size_t length;
    struct error error;
    FILE *out = open_memstream(&text, &length);
    ck_assert(snapshot_write(store, 0, out, &error));
    ck_assert_int_eq(fclose(out), 0);
    return text;
}

static void assert_names(struct objects objects, const char *wanted)
{
    struct buffer names = {0};
    EACH (object, objects) {
        const struct meta *meta = *object;
        buffer_printf(&names, "%s/%s ", meta->namespace, meta->name);
    }
    ck_assert_str_eq(buffer_text(&names), wanted);
    buffer_free(&names);
}

START_TEST(keeps_objects_in_order)
{
    struct store *store = store_new();
    add(store, "[{kind: Pod, metadata: {namespace: b, name: z}},"
               " {kind: Pod, metadata: {namespace: b, name: x}},"
               " {kind: Pod, metadata: {namespace: ab, name: x}},"
               " {kind: Pod, metadata: {namespace: a, name: y}}]");
    const void *pod = store_find(store, KIND_POD, "b", "x");
    store_delete(store, KIND_POD, "b", "x");
    ck_assert_ptr_null(store_find(store, KIND_POD, "b", "x"));
    assert_names(store_list(store, KIND_POD), "a/y ab/x b/z ");
    store_put(store, pod);
    assert_names(store_list(store, KIND_POD), "a/y ab/x b/x b/z ");
    assert_names(store_list_in(store, KIND_POD, "a"), "a/y ");
    assert_names(store_list_in(store, KIND_POD, "b"), "b/x b/z ");
    assert_names(store_list_in(store, KIND_POD, "aa"), "");
    ck_assert(store_knows(store, KIND_POD) && !store_knows(store, KIND_NODE));
    store_free(store);
}

START_TEST(only_a_change_that_is_read_makes_a_new_version)
{
    struct store *store = store_new();
    add(store, "{kind: Node, metadata: {name: a, labels: {x: 1, y: 2}, resourceVersion: 1}}");
    uint64_t version = store_version(store);
    add(store, "{kind: Node, metadata: {name: a, labels: {y: 2, x: 1}, resourceVersion: 2}}");
    store_put(store, store_find(store, KIND_NODE, "", "a"));
    store_delete(store, KIND_NODE, "", "b");
    ck_assert_uint_eq(store_version(store), version);

    add(store, "{kind: Pod, metadata: {name: p}}");
    ck_assert_uint_gt(store_version(store), version);
    ck_assert_uint_eq(store_kind_version(store, KIND_NODE), version);
    add(store, "{kind: Node, metadata: {name: a}}");
    ck_assert_uint_gt(store_kind_version(store, KIND_NODE), version);
    store_free(store);
}

START_TEST(replicas_share_their_spec_and_labels)
{
    struct store *store = store_new();
    add(store,
        "- kind: Pod\n  metadata: {name: a, labels: {app: web}}\n"
        "  spec: {nodeName: n1, containers: [{name: c}], volumes: [{name: t1, projected: {}}]}\n"
        "- kind: Pod\n  metadata: {name: b, labels: {app: web}}\n"
        "  spec: {nodeName: n2, containers: [{name: c}], volumes: [{name: t2, projected: {}}]}");
    const struct pod *a = store_find(store, KIND_POD, "default", "a");
    const struct pod *b = store_find(store, KIND_POD, "default", "b");
    ck_assert_ptr_eq(a->spec, b->spec);
    ck_assert_ptr_eq(a->meta.labels.items, b->meta.labels.items);
    ck_assert_str_eq(b->node_name, "n2");
    store_free(store);
}

START_TEST(absent_fields_are_what_the_headers_say)
{
    struct store *store = store_new();
    add(store, "[{kind: Pod, metadata: &m {name: x}}, {kind: Job, metadata: *m},"
               " {kind: PersistentVolumeClaim, metadata: *m}, {kind: ReplicationController,"
               " metadata: *m, spec: {template: {metadata: {labels: {app: x}}}}}]");
    const struct pod *pod = store_find(store, KIND_POD, "default", "x");
    ck_assert(pod->spec->priority == UNSET && !*pod->node_name && !*pod->spec->scheduler_name);
    const struct owner *job = store_find(store, KIND_JOB, "default", "x");
    ck_assert(job->replicas == 1 && job->backoff_limit == 6 && job->completions == UNSET);
    ck_assert(!job->selector && !job->template_spec && !*job->management_policy);
    const struct claim *claim = store_find(store, KIND_CLAIM, "default", "x");
    ck_assert_ptr_null(claim->spec.storage_class);
    const struct owner *controller = store_find(store, KIND_REPLICATION_CONTROLLER, "default", "x");
    ck_assert_str_eq(labels_get(controller->selector->match_labels, "app"), "x");
    store_free(store);
}

START_TEST(what_is_written_reads_back_as_the_same_objects)
{
    struct store *store = load_every_field();
    uint64_t version = store_version(store);
    char *text = written(store);
    add(store, text);
    ck_assert_uint_eq(store_version(store), version);
    free(text);
    store_free(store);
}

START_TEST(collecting_frees_all_garbage_and_nothing_else)
{
    struct store *store = load_every_field();
    struct pool *pool = store_pool(store);
    char *before = written(store);
    size_t loaded_bytes = pool_bytes(pool);
    for (int64_t i = 0; i < 10000; i++)
        (void)pool_intern(pool, (int64_t[]){i, -i}, 2 * sizeof i);
    store_collect(store);
    ck_assert_uint_le(pool_bytes(pool), loaded_bytes);

    /* A part that was freed too early would be interned anew, and its object with it. */
    uint64_t version = store_version(store);
    size_t collected_bytes = pool_bytes(pool);
    add(store, before);
    ck_assert_uint_eq(store_version(store), version);
    ck_assert_uint_eq(pool_bytes(pool), collected_bytes);
    free(before);
    store_free(store);
}

static void note_rows(const struct message *message, const struct doc *doc, struct map *seen)
{
    EACH (field, message->fields) {
        if (field->type == FIELD_SKIPPED)
            continue;
        const struct doc *value = *field->name ? doc_get(doc, field->name) : doc;
        *map_counter(seen, MAP_KEY(field)) += value != NULL;
        if (value && field->type == FIELD_LIST)
            EACH (entry, value->entries)
                note_rows(field->message, entry->value, seen);
        else if (value && field->message)
            note_rows(field->message, value, seen);
    }
}

static void assert_rows_seen(const struct message *message, struct map *seen)
{
    ck_assert_uint_le(message->fields.count, 64);
    EACH (field, message->fields) {
        if (field->type == FIELD_SKIPPED || field->is_private)
            continue;
        ck_assert_msg(*map_counter(seen, MAP_KEY(field)), "give %s a value in " EVERY_FIELD,
                      field->name);
        if (field->message)
            assert_rows_seen(field->message, seen);
    }
}

START_TEST(every_row_has_a_value_that_survives_writing)
{
    struct store *store = load_every_field();
    struct arena arena = {0};
    struct map seen = {.arena = &arena};
    struct error error;
    struct docs docs;
    char *text = written(store);
    ck_assert(document_parse(&arena, "f", text, strlen(text), &docs, &error));
    EACH (item, doc_get(docs.items[0], "items")->entries)
        note_rows(fields_of(kind_find("", doc_get_text(item->value, "kind"))), item->value, &seen);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        ck_assert_int_eq(fields_of(kind)->kind, kind);
        assert_rows_seen(fields_of(kind), &seen);
    }
    free(text);
    arena_free(&arena);
    store_free(store);
}

START_TEST(tells_which_autoscalers_follow_memory)
{
    struct store *store = load_every_field();
    cluster_add(store, "autoscaler by-cpu; autoscaler by-both follows=cpu,memory");
    ck_assert(autoscaler_follows_memory(store_find(store, KIND_AUTOSCALER, "fields", "web")));
    ck_assert(autoscaler_follows_memory(store_find(store, KIND_AUTOSCALER, "default", "by-both")));
    ck_assert(!autoscaler_follows_memory(store_find(store, KIND_AUTOSCALER, "default", "by-cpu")));
    store_free(store);
}

START_TEST(tells_how_long_a_liveness_probe_takes_to_fail)
{
    static const struct {
        const char *spec;
        int64_t ms;
    } rows[] = {
        {"containers: [{readinessProbe: {}}]", 0},
        {"containers: [{livenessProbe: {}}]", 31000},
        {"containers: [{livenessProbe: {}}, {livenessProbe: {initialDelaySeconds: 60, "
         "periodSeconds: 5, failureThreshold: 2, timeoutSeconds: 3}}]",
         73000},
        {"initContainers: [{restartPolicy: Always, livenessProbe: {periodSeconds: 1}}]", 4000},
    };
    struct store *store = store_new();
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        buffer_clear(&text);
        buffer_printf(&text, "{kind: Pod, metadata: {name: p}, spec: {%s}}", rows[i].spec);
        add(store, text.bytes);
        const struct pod *pod = store_find(store, KIND_POD, "default", "p");
        ck_assert_int_eq(pod_liveness_failure_ms(pod->spec), rows[i].ms);
    }
    buffer_free(&text);
    store_free(store);
}

START_TEST(tells_a_leader_by_its_labels)
{
    struct store *store = store_new();
    add(store, "[{kind: Pod, metadata: {name: yes-1, labels: {cnpg.io/instanceRole: primary}}},"
               " {kind: Pod, metadata: {name: yes-2, labels: {spilo-role: master}}},"
               " {kind: Pod, metadata: {name: yes-3, labels: {vault-active: 'true'}}},"
               " {kind: Pod, metadata: {name: no-1, labels: {role: replica, tier: primary}}},"
               " {kind: Pod, metadata: {name: no-2, labels: {vault-active: 'false'}}}]");
    struct objects pods = store_list(store, KIND_POD);
    ck_assert_uint_eq(pods.count, 5);
    EACH (object, pods) {
        const struct pod *pod = *object;
        ck_assert_msg(pod_is_leader(pod) == text_starts(pod->meta.name, "yes"), "%s",
                      pod->meta.name);
    }
    store_free(store);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, keeps_objects_in_order);
    tcase_add_test(tests, only_a_change_that_is_read_makes_a_new_version);
    tcase_add_test(tests, replicas_share_their_spec_and_labels);
    tcase_add_test(tests, absent_fields_are_what_the_headers_say);
    tcase_add_test(tests, what_is_written_reads_back_as_the_same_objects);
    tcase_add_test(tests, collecting_frees_all_garbage_and_nothing_else);
    tcase_add_test(tests, tells_which_autoscalers_follow_memory);
    tcase_add_test(tests, tells_how_long_a_liveness_probe_takes_to_fail);
    tcase_add_test(tests, tells_a_leader_by_its_labels);
    tcase_add_test(tests, every_row_has_a_value_that_survives_writing);
}
