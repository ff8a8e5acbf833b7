/* How every writer ends. Single writes go unchecked, since a stream remembers that one failed. */
#ifndef REPORT_STREAM_H
#define REPORT_STREAM_H

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "respread/error.h"

MUST_CHECK static inline bool stream_flush(FILE *out, struct error *error)
{
    if (fflush(out) != 0 || ferror(out))
        return error_set(error, ERROR_SYSTEM, "write the report: %s", strerror(errno));
    return true;
}

#endif
