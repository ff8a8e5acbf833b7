/* Small clusters, and changes to them, that a seed decides. */
#ifndef TESTS_RANDOM_CLUSTER_H
#define TESTS_RANDOM_CLUSTER_H

#include "respread/buffer.h"
#include "stage.h"

#define PICK(dice, ...)                                                                            \
    ((const char *[]){                                                                             \
        __VA_ARGS__})[stage_roll(dice, (int)COUNT_OF(((const char *[]){__VA_ARGS__})))]

/* For a profile: every strategy that cares where a pod is. */
#define PLACEMENT_PLUGINS                                                                          \
    "DefaultEvictor: {priorityThreshold: {value: 5000}}, "                                         \
    "RemovePodsViolatingTopologySpreadConstraint: {constraints: [DoNotSchedule, "                  \
    "ScheduleAnyway]}, "                                                                           \
    "RemovePodsViolatingNodeTaints: {includePreferNoSchedule: true}, "                             \
    "RemovePodsViolatingInterPodAntiAffinity: {}, "                                                \
    "RemovePodsViolatingNodeAffinity: {nodeAffinityType: [" REQUIRED ", " PREFERRED                \
    "]}, RemoveDuplicates: {}, "                                                                   \
    "LowNodeUtilization: {thresholds: {cpu: 30}, targetThresholds: {cpu: 60}}, "                   \
    "HighNodeUtilization: {thresholds: {cpu: 15}}"

/* PROPERTY_SEEDS from the environment, or the usual number, or a quarter of that under ASan. */
int random_seeds(int usual);

/* Each appends lines for cluster_new. The workload is `app` of so many, on so many nodes. */
void random_cluster(uint64_t *dice, struct buffer *out);
void random_workload(uint64_t *dice, int app, int apps, int nodes, struct buffer *out);

/* NULL if the stage has none of that kind. */
const void *random_object(struct stage *stage, enum kind kind);
/* Deletes a pod, cordons or uncordons a node, or scales a Deployment. */
void random_change(struct stage *stage);

#endif
