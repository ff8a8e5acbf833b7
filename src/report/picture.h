/* The cluster as the page draws it. To keep the page small, nodes, zones and workloads are named
 * once and known by their place in a list after that. */
#ifndef REPORT_PICTURE_H
#define REPORT_PICTURE_H

#include "respread/json_writer.h"
#include "respread/map.h"
#include "respread/plan.h"
#include "respread/sched.h"

/* Writes "zones", "nodes" as [name, zone, state] and "workloads" as [namespace, kind/name, [node of
 * each Ready pod], [node of each other pod]], in the order of sched_workloads. A Pending pod's node
 * is -1, as is a missing zone.
 *
 * The zones are the domains of `key`, or real zones if that is NULL or the hostname. Pods that are
 * keys of `left_out`, which may be NULL, are not listed. */
void picture_write(struct sched *sched, const char *key, const struct map *left_out,
                   struct json_writer *json);

/* The same, without the pods that move. Those are in "ends", which has for each move the node
 * "from" if a pod leaves, and the node "to" and "ready" if one arrives. "loads" has for each
 * resource and node [before, after]: requests, in percent of what it can allocate. "heldOn" has
 * [namespace/name, node] for each held pod. */
void picture_write_plan(struct store *store, const struct plan *plan, struct json_writer *json);

#endif
