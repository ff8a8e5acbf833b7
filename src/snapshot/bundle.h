/* Which files of a folder matter. A support bundle or a dump keeps much else beside the objects
 * that respread reads, and redaction or a size limit may have broken any of it. */
#ifndef SNAPSHOT_BUNDLE_H
#define SNAPSHOT_BUNDLE_H

#include <stdbool.h>

/* What the path of a file or folder says of its content. */
enum bundle_part {
    PART_UNKNOWN,
    PART_TOP,       /* the folder that holds cluster-resources */
    PART_RESOURCES, /* that one, which has an entry for each kind */
    PART_NEEDED,
    PART_OTHER,
};

bool bundle_is_folder(const char *path);
/* `outer` is the part of the folder that holds `path`, or PART_UNKNOWN. */
enum bundle_part bundle_part_of(enum bundle_part outer, const char *path);
/* Whether a file that could not be read may have held objects that respread reads. */
bool bundle_may_need(enum bundle_part part, const char *path);

#endif
