/* A policy's settings as reports show them. */
#ifndef REPORT_IN_EFFECT_H
#define REPORT_IN_EFFECT_H

#include "respread/settings.h"

/* Keyed as a policy file spells them, without those that are unset. The list is in `arena`. */
struct labels policy_in_effect(const struct policy *policy, struct arena *arena);

#endif
