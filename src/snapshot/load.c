/* Finds the objects in files and folders. */
#include "respread/snapshot.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#include "bundle.h"
#include "manifest.h"
#include "respread/clock.h"
#include "respread/cluster_dump.h"
#include "respread/decode.h"
#include "respread/log.h"
#include "respread/release.h"

enum {
    MAX_FOLDER_DEPTH = 8
};

struct loader {
    struct pool *pool;
    const char *namespace;
    const struct manifest_reader *manifests; /* takes the objects; NULL for a snapshot */
    const char *name;                        /* of the file at hand */
    struct VEC(const void *) objects;
    bool known[KIND_COUNT];
    int64_t taken_ms;
    char *release;

    /* A support bundle keeps other JSON and YAML beside its objects. */
    bool skips_other_files;
    struct error stray; /* about the file's first value that is no object, if it has one */
    struct VEC(char *) skipped;
    size_t broken_count; /* of the files that are not needed */
    struct error first_broken;

    /* Items that name no kind and came before their list named its own. */
    struct arena waiting_arena;
    struct VEC(const struct doc *) waiting;
};

static bool blame(const struct loader *loader, const struct doc *doc, struct error *error)
{
    return error_wrap(error, "%s:%d:%d", loader->name, doc->line, doc->column);
}

static bool refuse(const struct loader *loader, const struct doc *doc, const char *problem,
                   struct error *error)
{
    error_format(error, ERROR_INPUT, "%s", problem);
    return blame(loader, doc, error);
}

/* Refuses what is no object. One that does not even resemble an object may be all that its file
 * holds, so that verdict waits for the end of the file. */
static bool refuse_stray(struct loader *loader, const struct doc *list, const struct doc *doc,
                         const char *problem, struct error *error)
{
    if (!loader->skips_other_files || doc_get(list, "kind") || doc_get(doc, "apiVersion") ||
        doc_get(doc_get(doc, "metadata"), "name"))
        return refuse(loader, doc, problem, error);
    if (!loader->stray.kind)
        (void)refuse(loader, doc, problem, &loader->stray);
    return true;
}

/* What a typed list, such as a PodList, holds. */
static enum kind element_kind(const struct doc *list)
{
    char name[64];
    const char *kind = doc_get_text(list, "kind");
    if (!text_ends(kind, "List") || strlen(kind) >= sizeof name)
        return KIND_COUNT;
    (void)snprintf(name, strlen(kind) - strlen("List") + 1, "%s", kind);
    return kind_find(doc_get_text(list, "apiVersion"), name);
}

static bool add_object(struct loader *loader, enum kind kind, const struct doc *doc,
                       struct error *error)
{
    const void *object;
    const struct doc *culprit;
    const char *only_name = kind == KIND_COUNT ? NULL : kind_info(kind)->only_name;
    if (only_name &&
        (loader->manifests || !text_eq(doc_get_text(doc_get(doc, "metadata"), "name"), only_name)))
        return true;
    if (loader->manifests)
        return manifest_add(loader->manifests, kind, doc, &culprit, error) ||
               blame(loader, culprit, error);
    if (kind == KIND_COUNT)
        return true;
    if (!decode_document(loader->pool, kind, doc, loader->namespace, &object, &culprit, error))
        return blame(loader, culprit, error);
    VEC_PUSH(NULL, &loader->objects, object);
    loader->known[kind] = true;
    return true;
}

static bool read_release(struct loader *loader, const struct doc *name, struct error *error)
{
    if (!text_eq(name->text, RELEASE_UNKNOWN) && !release_parse(name->text, &(struct release){0}))
        return refuse(loader, name, "expected a version of Kubernetes, such as v1.34.1", error);
    free(loader->release);
    loader->release = memory_text(name->text);
    return true;
}

/* From `kubectl version -o json`, or a support bundle's cluster_version.json. NULL for the rest. */
static const struct doc *server_version(const struct doc *document)
{
    const struct doc *server = doc_get(document, "serverVersion");
    return doc_get(server ? server : doc_get(document, "info"), "gitVersion");
}

/* Reads what snapshot_write says about its file. */
static bool read_header(struct loader *loader, const struct doc *list, struct error *error)
{
    const struct doc *header = doc_get(list, "respread"), *kinds = doc_get(header, "kinds");
    const struct doc *taken = doc_get(header, "taken"), *release = doc_get(header, "kubernetes");
    int64_t format = 0, taken_ms = 0;
    if (!header)
        return true;
    if (!doc_to_int(doc_get(header, "format"), &format) || format != SNAPSHOT_FORMAT) {
        error_format(error, ERROR_INPUT,
                     "this respread reads snapshot format %d, not \"%.20s\"; use the version that "
                     "wrote the file",
                     SNAPSHOT_FORMAT, doc_get_text(header, "format"));
        return blame(loader, header, error);
    }
    if (taken && !clock_parse_time(taken->text, &taken_ms))
        return refuse(loader, taken, "respread.taken: expected a time such as 2025-01-31T12:00:00Z",
                      error);
    loader->taken_ms = MAX(loader->taken_ms, taken_ms);
    for (size_t i = 0; kinds && i < kinds->entries.count; i++) {
        enum kind kind = kind_find("", kinds->entries.items[i].value->text);
        if (kind != KIND_COUNT)
            loader->known[kind] = true;
    }
    return !release || read_release(loader, release, error);
}

static bool check_kind_spelling(struct loader *loader, const struct doc *name, struct error *error)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        const char *right = kind_info(kind)->name;
        if (strcasecmp(name->text, right) == 0 && !text_eq(name->text, right)) {
            error_format(error, ERROR_INPUT, "kind: write %s, not %s", right, name->text);
            return blame(loader, name, error);
        }
    }
    return true;
}

static bool add_any(struct loader *loader, const struct doc *list, const struct doc *doc,
                    struct error *error);

static bool add_list(struct loader *loader, const struct doc *list, struct error *error)
{
    const struct doc *items = doc_get(list, "items");
    const struct doc *more = doc_get(doc_get(list, "metadata"), "continue");
    if (items && items->type != DOC_LIST)
        return refuse(loader, items, "items: expected a list", error);
    if (more && *more->text)
        log_warning("%s:%d: this is one page of a longer list", loader->name, more->line);
    if (element_kind(list) != KIND_COUNT)
        loader->known[element_kind(list)] = true;
    for (size_t i = 0; items && i < items->entries.count; i++)
        if (!add_any(loader, list, items->entries.items[i].value, error))
            return false;
    return read_header(loader, list, error);
}

static bool is_typed_list(const struct doc *list)
{
    const char *kind = doc_get_text(list, "kind");
    return text_ends(kind, "List") && !text_eq(kind, "List");
}

/* `list` is the one that holds `doc`, or NULL. */
static bool add_any(struct loader *loader, const struct doc *list, const struct doc *doc,
                    struct error *error)
{
    const struct doc *name = doc_get(doc, "kind");
    if (doc->type != DOC_MAP)
        return refuse_stray(
            loader, list, doc,
            "expected a Kubernetes object, as kubectl get writes with -o json or -o yaml", error);
    if (!name && is_typed_list(list))
        return add_object(loader, element_kind(list), doc, error);
    if (!name && doc_get(doc, "items"))
        return refuse_stray(loader, list, doc, "this list has no kind; is the file cut off?",
                            error);
    if (!name || !*name->text)
        return refuse_stray(loader, list, doc, "this object has no kind", error);
    if (text_ends(name->text, "List"))
        return add_list(loader, doc, error);
    enum kind kind = kind_find(doc_get_text(doc, "apiVersion"), name->text);
    return (kind != KIND_COUNT || check_kind_spelling(loader, name, error)) &&
           add_object(loader, kind, doc, error);
}

static bool take_item(void *context, const struct doc *head, const struct doc *item,
                      struct error *error)
{
    struct loader *loader = context;
    bool may_get_kind = head->type == DOC_MAP && !doc_get(head, "kind");
    if (may_get_kind && !doc_get(item, "kind")) {
        VEC_PUSH(&loader->waiting_arena, &loader->waiting, doc_copy(&loader->waiting_arena, item));
        return true;
    }
    return read_header(loader, head, error) && add_any(loader, head, item, error);
}

static void forget_waiting(struct loader *loader)
{
    arena_free(&loader->waiting_arena);
    memset(&loader->waiting, 0, sizeof loader->waiting);
}

static bool take_document(void *context, const struct doc *document, struct error *error)
{
    struct loader *loader = context;
    if (server_version(document))
        return read_release(loader, server_version(document), error);
    bool all_taken = document->type == DOC_LIST && document->entries.count == 0;
    bool ok = all_taken || add_any(loader, NULL, document, error);
    EACH_POINTER (item, loader->waiting)
        ok = ok && add_any(loader, document, item, error);
    forget_waiting(loader);
    return ok;
}

static bool read_file(struct loader *loader, const char *path, struct error *error)
{
    bool is_stdin = text_eq(path, "-");
    FILE *file = is_stdin ? stdin : fopen(path, "rbe");
    if (!file)
        return error_set(error, ERROR_INPUT, "%s: %s", path, strerror(errno));
    loader->name = is_stdin ? "stdin" : path;
    bool ok = cluster_dump_stream(file, loader->name,
                                  &(struct doc_visitor){take_item, take_document, loader}, error);
    if (!is_stdin)
        (void)fclose(file);
    return ok;
}

/* A broken file is passed over unless it gave objects, or may have held some. */
static bool read_file_of_folder(struct loader *loader, const char *path, enum bundle_part part,
                                struct error *error)
{
    size_t objects_before = loader->objects.count;
    loader->stray.kind = ERROR_NONE;
    bool whole = read_file(loader, path, error), gave = loader->objects.count > objects_before;
    forget_waiting(loader);
    if (!whole && (gave || !loader->skips_other_files || bundle_may_need(part, path)))
        return false;
    if (whole && !loader->stray.kind)
        return true;
    if (gave) {
        *error = loader->stray;
        return false;
    }
    if (text_ends(path, "-errors.json"))
        log_warning("the bundle may be incomplete: see %s", path);
    else if (whole)
        VEC_PUSH(NULL, &loader->skipped, memory_text(path));
    else if (!loader->broken_count++)
        loader->first_broken = *error;
    return true;
}

static bool has_snapshot_extension(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && (strcasecmp(dot, ".json") == 0 || strcasecmp(dot, ".yaml") == 0 ||
                   strcasecmp(dot, ".yml") == 0);
}

/* Leaves out editors' files, and the ..data folders of a mounted ConfigMap. */
static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static bool read_folder(struct loader *loader, const char *path, enum bundle_part part, int depth,
                        struct error *error)
{
    if (depth > MAX_FOLDER_DEPTH && part == PART_OTHER && loader->skips_other_files)
        return true;
    if (depth > MAX_FOLDER_DEPTH)
        return error_set(error, ERROR_INPUT, "%s: folders nested deeper than the limit of %d", path,
                         MAX_FOLDER_DEPTH);
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, alphasort);
    if (count < 0)
        return error_set(error, ERROR_INPUT, "%s: %s", path, strerror(errno));
    bool ok = true;
    for (int i = 0; i < count; i++) {
        struct buffer inner = {0};
        buffer_printf(&inner, "%s%s%s", path, text_ends(path, "/") ? "" : "/", entries[i]->d_name);
        enum bundle_part inner_part = bundle_part_of(part, inner.bytes);
        if (ok && bundle_is_folder(inner.bytes))
            ok = read_folder(loader, inner.bytes, inner_part, depth + 1, error);
        else if (ok && has_snapshot_extension(entries[i]->d_name))
            ok = read_file_of_folder(loader, inner.bytes, inner_part, error);
        buffer_free(&inner);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

static bool read_path(struct loader *loader, const char *path, struct error *error)
{
    if (!bundle_is_folder(path))
        return read_file(loader, path, error);
    return read_folder(loader, path, bundle_part_of(PART_UNKNOWN, path), 0, error);
}

static void warn_of_repeats(const struct loader *loader, const struct store *store)
{
    const struct meta *first = NULL;
    size_t count = 0;
    EACH_POINTER (object, loader->objects) {
        const struct meta *meta = object;
        if (store_find(store, meta->kind, meta->namespace, meta->name) != object && count++ == 0)
            first = meta;
    }
    if (first)
        log_warning("the snapshot holds %zu object%s again with other content, such as %s %s%s%s; "
                    "the last of each is used",
                    count, text_plural(count), kind_info(first->kind)->name, first->namespace,
                    *first->namespace ? "/" : "", first->name);
}

/* Returns whether there was anything to add. */
static bool add_to_store(const struct loader *loader, struct store *store)
{
    bool any = false;
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        if (!loader->known[kind])
            continue;
        struct VEC(const void *) all = {0};
        struct objects present = store_list(store, kind);
        EACH (object, present)
            VEC_PUSH(NULL, &all, *object);
        EACH_POINTER (object, loader->objects)
            if (((const struct meta *)object)->kind == kind)
                VEC_PUSH(NULL, &all, object);
        store_replace(store, kind, (struct objects){all.items, all.count});
        free(all.items);
        any = true;
    }
    if (loader->release)
        store_set_release(store, loader->release);
    warn_of_repeats(loader, store);
    return any;
}

static void free_loader(struct loader *loader)
{
    forget_waiting(loader);
    free(loader->release);
    free(loader->objects.items);
    EACH (path, loader->skipped)
        free(*path);
    free(loader->skipped.items);
}

bool snapshot_load(struct store *store, const char *path, int64_t *taken_ms, struct error *error)
{
    struct loader loader = {.pool = store_pool(store),
                            .namespace = "default",
                            .skips_other_files = bundle_is_folder(path)};
    bool ok = read_path(&loader, path, error);
    if (ok && loader.skipped.count)
        log_info("skipped %zu file%s without Kubernetes objects, such as %s", loader.skipped.count,
                 text_plural(loader.skipped.count), loader.skipped.items[0]);
    if (ok && loader.broken_count)
        log_warning("skipped %zu broken file%s that respread does not need, such as %s",
                    loader.broken_count, text_plural(loader.broken_count),
                    loader.first_broken.text);
    if (ok && !add_to_store(&loader, store))
        ok = error_set(error, ERROR_INPUT,
                       "%s: holds no nodes, pods or other objects that respread reads",
                       text_eq(path, "-") ? "stdin" : path);
    if (ok && loader.taken_ms && taken_ms)
        *taken_ms = loader.taken_ms;
    free_loader(&loader);
    return ok;
}

bool snapshot_parse(struct store *store, const char *name, const char *bytes, size_t length,
                    struct error *error)
{
    struct loader loader = {.pool = store_pool(store), .namespace = "default", .name = name};
    bool ok = document_stream_bytes(
        bytes, length, name, &(struct doc_visitor){take_item, take_document, &loader}, error);
    if (ok)
        (void)add_to_store(&loader, store);
    free_loader(&loader);
    return ok;
}

bool snapshot_read_manifests(struct store *store, const char *path, const char *namespace,
                             struct arena *arena, struct manifests *manifests, struct error *error)
{
    const struct manifest_reader reader = {
        store_pool(store), text_empty(namespace) ? "default" : namespace, arena, manifests};
    struct loader loader = {.manifests = &reader};
    VEC_PUSH(arena, &manifests->paths, path);
    bool ok = read_path(&loader, path, error);
    free_loader(&loader);
    return ok;
}
