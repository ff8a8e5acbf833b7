/* Base64, as kubeconfigs and Secrets hold text in it. */
#ifndef KUBE_BASE64_H
#define KUBE_BASE64_H

#include "respread/memory.h"

NEVER_NULL const char *base64_encode(struct arena *arena, const char *text);
/* Skips white space. NULL if `encoded` is not base64, or what it holds is not text. */
const char *base64_decode(struct arena *arena, const char *encoded);

#endif
