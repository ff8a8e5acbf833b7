/* Releases of Kubernetes, by name. sched.h says what is modelled of each. */
#ifndef RESPREAD_RELEASE_H
#define RESPREAD_RELEASE_H

#include "respread/text.h"

/* In place of the version of an API server that would not tell it. */
#define RELEASE_UNKNOWN "unknown"

struct release {
    int major;
    int minor;
};

/* Takes "1.36", or a whole gitVersion such as "v1.30.14-eks-3abbec1". */
MUST_CHECK bool release_parse(const char *text, struct release *release);

#endif
