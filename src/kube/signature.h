/* How this process signs and dates what it writes. */
#ifndef KUBE_SIGNATURE_H
#define KUBE_SIGNATURE_H

#include "respread/memory.h"

/* In a pod, the pod's name. */
NEVER_NULL const char *signature_host(struct arena *arena);
/* Now, as a MicroTime: the server insists on six fractional digits. */
NEVER_NULL const char *signature_time(struct arena *arena);

#endif
