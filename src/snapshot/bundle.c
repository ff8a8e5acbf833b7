#include "bundle.h"

#include <stdio.h>
#include <sys/stat.h>

#include "respread/meta.h"

#define RESOURCES_FOLDER "cluster-resources"

bool bundle_is_folder(const char *path)
{
    struct stat status;
    return !text_eq(path, "-") && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool has_resources_folder(const char *path)
{
    struct buffer inner = {0};
    buffer_printf(&inner, "%s/" RESOURCES_FOLDER, path);
    bool has = bundle_is_folder(inner.bytes);
    buffer_free(&inner);
    return has;
}

/* The last name in the path, without its extension and its hyphens: poddisruptionbudgets. */
static const char *stem_of(const char *path, struct arena *arena)
{
    size_t end = strlen(path);
    while (end && path[end - 1] == '/')
        end--;
    size_t start = end;
    while (start && path[start - 1] != '/')
        start--;
    struct buffer stem = {0};
    for (const char *at = path + start; at < path + end && *at != '.'; at++)
        if (*at != '-')
            buffer_add(&stem, at, 1);
    return buffer_finish(&stem, arena);
}

static bool names_kind_that_is_read(const char *stem)
{
    static const char *const abbreviations[] = {"pvs", "pvcs", "pdbs", "resourcequota"};
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        if (text_eq(stem, kind_info(kind)->resource) && !kind_info(kind)->only_name)
            return true;
    return texts_have((struct texts){abbreviations, COUNT_OF(abbreviations)}, stem);
}

static enum bundle_part part_of_folder(enum bundle_part outer, const char *path, const char *stem)
{
    if (outer == PART_NEEDED)
        return text_eq(stem, "logs") ? PART_OTHER : PART_NEEDED;
    if (text_eq(stem, "clusterresources"))
        return PART_RESOURCES;
    if (has_resources_folder(path))
        return PART_TOP;
    return outer == PART_TOP ? PART_OTHER : PART_UNKNOWN;
}

static enum bundle_part part_of_file(enum bundle_part outer, const char *path, const char *stem)
{
    static const char *const others[] = {"analysis", "configmaps", "endpoints", "endpointslices",
                                         "events",   "secrets",    "version"};
    if (text_ends(path, "-errors.json"))
        return PART_OTHER;
    if (outer == PART_NEEDED || names_kind_that_is_read(stem))
        return PART_NEEDED;
    return texts_have((struct texts){others, COUNT_OF(others)}, stem) ? PART_OTHER : PART_UNKNOWN;
}

enum bundle_part bundle_part_of(enum bundle_part outer, const char *path)
{
    if (outer == PART_OTHER)
        return PART_OTHER;
    struct arena scratch = {0};
    const char *stem = stem_of(path, &scratch);
    enum bundle_part part;
    if (outer == PART_RESOURCES)
        part = names_kind_that_is_read(stem) ? PART_NEEDED : PART_OTHER;
    else
        part = (bundle_is_folder(path) ? part_of_folder : part_of_file)(outer, path, stem);
    arena_free(&scratch);
    return part;
}

/* An object or a list has one of these words near its start. So may a file that cannot be opened,
 * or one in UTF-16. */
static bool may_hold_objects(const char *path)
{
    static const char *const words[] = {"apiVersion", "kind", "items", "metadata"};
    char head[4096];
    FILE *file = fopen(path, "rbe");
    if (!file)
        return true;
    size_t length = fread(head, 1, sizeof head - 1, file);
    (void)fclose(file);
    head[length] = '\0';
    bool may = strlen(head) < length;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        may |= strstr(head, words[i]) != NULL;
    return may;
}

bool bundle_may_need(enum bundle_part part, const char *path)
{
    return part == PART_NEEDED || (part != PART_OTHER && may_hold_objects(path));
}
