/* Every cause for which a pod is held: its name, the reason that reports file it under, and its
 * words. A hold carries the facts, and each placeholder takes the next of its kind:
 *
 *   %s a text      %d a number    %t a time    %u a duration    %q a quantity
 *   %p "s" unless the last number was 1        %v "is" or "are", by the next number */
#ifndef PLAN_CAUSES_CAUSES_H
#define PLAN_CAUSES_CAUSES_H

#include "advice.h"
#include "allowed.h"
#include "command.h"
#include "landing.h"
#include "limits.h"
#include "replaced.h"
#include "surge.h"

// clang-format off
#define HOLD_CAUSES(X) \
    ALLOWED_CAUSES(X) REPLACED_CAUSES(X) LANDING_CAUSES(X) COMMAND_CAUSES(X) LIMITS_CAUSES(X) \
    SURGE_CAUSES(X)
// clang-format on

#endif
