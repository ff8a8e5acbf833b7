/* What the two halves of the KubeSchedulerConfiguration reader share. */
#ifndef RESPREAD_POLICY_SCHEDULER_FILE_H
#define RESPREAD_POLICY_SCHEDULER_FILE_H

#include "reader.h"

/* Reads a profile's pluginConfig into a struct scheduler_profile. */
value_reader read_scheduler_args;
/* Reads a profile's plugins likewise. */
value_reader read_scheduler_plugins;

/* Whether kube-scheduler has a plugin of this name. */
bool scheduler_plugin_is_known(const char *name);

#endif
