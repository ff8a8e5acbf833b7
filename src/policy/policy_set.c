/* The cluster's policy together with the folder of namespaces' policies. */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "policy_file.h"
#include "respread/map.h"
#include "selector_syntax.h"

static const unsigned char built_in[] = {
#include "policies/cluster.yaml.inc"
};

struct names VEC(const char *);

struct policy_set *policy_set_parse(const char *name, const char *bytes, size_t length,
                                    struct problems *problems)
{
    struct policy_set *set = memory_alloc(1, sizeof *set);
    struct reader reader = {&set->arena, problems, .file = name};
    struct draft draft = draft_default();
    (void)draft_read(&reader, bytes, length, &draft);
    set->cluster = draft.policy;
    set->cluster_text.items = arena_copy(&set->arena, bytes, length);
    set->cluster_text.count = length;
    if (reader_finish(&reader))
        return set;
    policy_set_free(set);
    return NULL;
}

struct policy_set *policy_set_borrow(const struct policy_set *set)
{
    struct policy_set *copy = memory_alloc(1, sizeof *copy);
    copy->cluster = set->cluster;
    copy->cluster_text = set->cluster_text;
    EACH (policy, set->namespaces)
        VEC_PUSH(&copy->arena, &copy->namespaces, *policy);
    return copy;
}

struct policy_set *policy_set_for_orders(void)
{
    enum {
        MOST_IN_FLIGHT = 250 /* all the pods of a large node */
    };
    struct policy_set *set = memory_alloc(1, sizeof *set);
    struct policy *policy = &set->cluster;
    *policy = draft_default().policy;
    policy->file = "(the command line)";
    policy->max_in_flight = MOST_IN_FLIGHT;
    policy->node_settle_ms = policy->quiet_ms = 0;
    policy->surge = SURGE_WHEN_NEEDED;
    policy->keeps_last_replica = true;
    policy->steering = STEERING_TAINTS;
    return set;
}

void policy_set_free(struct policy_set *set)
{
    if (set)
        arena_free(&set->arena);
    free(set);
}

void policy_set_evict_in_background(struct policy_set *set)
{
    set->cluster.evictions_in_background = true;
    EACH (policy, set->namespaces)
        policy->evictions_in_background = true;
}

static int compare_namespaces(const void *a, const void *b)
{
    return strcmp(((const struct policy *)a)->namespace, ((const struct policy *)b)->namespace);
}

void policy_set_put(struct policy_set *set, struct policy policy)
{
    const struct policy *known = policy_for(set, policy.namespace);
    if (known->namespace) {
        set->namespaces.items[known - set->namespaces.items] = policy;
        return;
    }
    VEC_PUSH(&set->arena, &set->namespaces, policy);
    struct policy *added = &set->namespaces.items[set->namespaces.count - 1];
    for (; added > set->namespaces.items && compare_namespaces(added - 1, &policy) > 0; added--)
        added[0] = added[-1];
    *added = policy;
}

static void turn_off(struct policy_set *set, const char *namespace, const char *file)
{
    struct policy policy = set->cluster;
    policy.file = arena_text(&set->arena, file);
    policy.namespace = arena_text(&set->arena, namespace);
    policy.profiles = (struct profiles){0};
    policy.mode = MODE_OFF;
    policy.broken = true;
    policy.off_reason = arena_printf(&set->arena, "its policy file %s has errors", file);
    policy_set_put(set, policy);
}

void policy_set_parse_namespace(struct policy_set *set, const char *namespace, const char *name,
                                const char *bytes, size_t length, struct problems *problems)
{
    struct reader reader = {&set->arena, problems, .file = name};
    struct draft draft = draft_inheriting(set, &set->cluster, arena_text(&set->arena, namespace));
    struct value top = draft_read(&reader, bytes, length, &draft);
    if (top.doc)
        policy_tighten(top, &draft.policy, set);
    if (reader_finish(&reader))
        policy_set_put(set, draft.policy);
    else
        turn_off(set, namespace, name);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Sorted, and without hidden entries such as a mounted ConfigMap's ..data. Sets errno on failure.
 */
static bool list_folder(struct arena *arena, const char *path, struct names *names)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (!entry)
            break;
        if (entry->d_name[0] != '.')
            VEC_PUSH(arena, names, arena_text(arena, entry->d_name));
    }
    int failure = errno;
    (void)closedir(folder);
    VEC_SORT(names, compare_names);
    errno = failure;
    return !failure;
}

static const char *path_in(struct arena *arena, const char *folder, const char *name)
{
    return arena_printf(arena, "%s%s%s", folder, text_ends(folder, "/") ? "" : "/", name);
}

/* The file's name in lower case and without its ending, or NULL if that is no policy's. */
static const char *stem_of(struct arena *arena, const char *name)
{
    char *stem = arena_text(arena, name);
    for (char *at = stem; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    if (!text_ends(stem, ".yaml") && !text_ends(stem, ".yml") && !text_ends(stem, ".json"))
        return NULL;
    *strrchr(stem, '.') = '\0';
    return stem;
}

/* Reading a pipe or a device could block for ever. */
static bool is_special(const char *path)
{
    struct stat status;
    return !stat(path, &status) && !S_ISREG(status.st_mode);
}

static void note(struct problems *problems, enum severity severity, const char *file,
                 const char *message)
{
    problems_add(problems, (struct file_problem){severity, file, .message = message});
}

static void load_namespace(struct policy_set *set, const char *namespace, const char *path,
                           struct problems *problems)
{
    const struct policy *known = policy_for(set, namespace);
    struct buffer bytes = {0};
    bool readable = false;
    if (known->namespace)
        note(problems, SEVERITY_ERROR, path,
             arena_printf(&set->arena, "%s is for the same namespace; keep one", known->file));
    else if (is_special(path))
        note(problems, SEVERITY_ERROR, path, "this is not a regular file");
    else
        readable = reader_load(path, &bytes, problems);

    if (readable)
        policy_set_parse_namespace(set, namespace, path, buffer_text(&bytes), bytes.length,
                                   problems);
    else
        turn_off(set, namespace, path);
    buffer_free(&bytes);
    if (policy_for(set, namespace)->broken)
        note(problems, SEVERITY_ERROR, path,
             arena_printf(&set->arena, "nothing is moved in namespace %s until this is mended",
                          namespace));
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return a && !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool load_folder(struct policy_set *set, struct policy_paths paths,
                        struct problems *problems)
{
    struct arena *arena = &set->arena;
    struct names names = {0};
    if (!list_folder(arena, paths.namespace_dir, &names)) {
        note(problems, SEVERITY_ERROR, paths.namespace_dir,
             arena_printf(arena, "cannot read this folder: %s", strerror(errno)));
        return false;
    }
    EACH_POINTER (name, names) {
        const char *path = path_in(arena, paths.namespace_dir, name);
        const char *stem = stem_of(arena, name);
        if (is_same_file(paths.file, path) || text_ends(name, ".md"))
            continue;
        if (stem && namespace_name_is_valid(stem))
            load_namespace(set, stem, path, problems);
        else
            note(problems, SEVERITY_WARNING, path,
                 "ignored: a namespace's policy must be named NAMESPACE.yaml");
    }
    return true;
}

/* With no cluster's policy to hold them against, only the files' errors mean anything. */
static void check_folder(struct policy_paths paths, struct problems *problems)
{
    struct policy_set stand_in = {.cluster = draft_default().policy};
    struct problems found = {0};
    (void)load_folder(&stand_in, paths, &found);
    EACH (problem, found.list)
        if (problem->severity == SEVERITY_ERROR)
            problems_add(problems, *problem);
    problems_free(&found);
    arena_free(&stand_in.arena);
}

static struct policy_set *load_built_in(struct problems *problems)
{
    return policy_set_parse(POLICY_BUILT_IN, (const char *)built_in, sizeof built_in, problems);
}

/* Takes the set, which may be NULL, and frees it if the folder cannot be read. */
static struct policy_set *with_folder(struct policy_set *set, struct policy_paths paths,
                                      struct problems *problems)
{
    if (!set || !paths.namespace_dir || load_folder(set, paths, problems))
        return set;
    policy_set_free(set);
    return NULL;
}

struct policy_set *policy_set_load(struct policy_paths paths, struct problems *problems)
{
    struct policy_set *set = NULL;
    struct buffer bytes = {0};
    if (!paths.file)
        set = load_built_in(problems);
    else if (reader_load(paths.file, &bytes, problems))
        set = policy_set_parse(paths.file, buffer_text(&bytes), bytes.length, problems);
    buffer_free(&bytes);
    if (!set && paths.namespace_dir)
        check_folder(paths, problems);
    return with_folder(set, paths, problems);
}

struct policy_set *policy_set_refresh_namespaces(const struct policy_set *old,
                                                 struct policy_paths paths)
{
    struct problems told = {0};
    struct policy_set *set =
        policy_set_parse(paths.file ? paths.file : POLICY_BUILT_IN, old->cluster_text.items,
                         old->cluster_text.count, &told);
    set = with_folder(set, paths, &told);
    problems_free(&told);
    return set;
}

static void add_fingerprint(struct buffer *all, const char *path)
{
    struct buffer bytes = {0};
    struct error error = {0};
    bool readable = !text_eq(path, "-") && !is_special(path) &&
                    document_read_file(path, READER_MOST_BYTES, &bytes, &error);
    uint64_t hash = map_hash(buffer_text(&bytes), bytes.length);
    buffer_printf(all, "%s %d ", path, readable);
    buffer_add(all, &hash, sizeof hash);
    buffer_free(&bytes);
}

uint64_t policy_fingerprint(struct policy_paths paths)
{
    struct arena arena = {0};
    struct buffer all = {0};
    struct names names = {0};
    if (paths.file)
        add_fingerprint(&all, paths.file);
    if (paths.namespace_dir && !list_folder(&arena, paths.namespace_dir, &names))
        buffer_add_text(&all, "unreadable");
    EACH_POINTER (name, names)
        if (stem_of(&arena, name))
            add_fingerprint(&all, path_in(&arena, paths.namespace_dir, name));
    uint64_t hash = map_hash(buffer_text(&all), all.length);
    buffer_free(&all);
    arena_free(&arena);
    return hash;
}
