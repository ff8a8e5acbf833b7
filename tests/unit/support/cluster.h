/* Clusters for unit tests, an object or a workload to a line. Lines end at a newline or a ';'.
 *
 *     KIND NAME... [flag] [key=value] [| more spec, as flow YAML [| more status]]
 *
 *     nodes a1 a2 b1 cpu=2; node c1 cordoned
 *     deployment web on=a1,a1,b1,- cpu=500m | topologySpreadConstraints: [...]
 *     pod other/db-0 on=b1 claims=data-0; volume pv-0 zones=b claim=other/data-0
 *
 * A NAME may be NAMESPACE/NAME. Every kind takes labels=k=v,k=v, annotations=k=v and `terminating`.
 * A line that starts with '{' is a whole object. A word that its kind does not know fails the test.
 *
 * node, nodes  Ready, with a hostname label; its zone is the first letter of its name.
 *              cpu=4 memory=8Gi pods=110 has=example.com/gpu=2 zone=x|- taints=k=v:NoSchedule
 *              images=NAME=MIB since=TIME cordoned unready
 * pod, pods    Labelled app=NAME, less any "-suffix". Running and Ready if bound, else Pending
 *              and Unschedulable, unless its status has "conditions:".
 *              on=NODE app=x cpu= memory= (none by default) image= priority= claims=a,b
 *              owner=Kind/name phase= nominated=NODE since=TIME unready
 *              A spec that has "containers:" replaces the one container.
 * deployment, replicaset, replicationcontroller, statefulset, daemonset, job
 *              The owner, and a pod NAME-0, NAME-1... for each of on=a1,a1,- ("-" is unbound).
 *              Takes a pod's words, and replicas=. A Deployment's ReplicaSet is NAME-HASH
 *              (hash=v1). A StatefulSet's class=x gives it the claim template "data".
 *              min-ready=SECONDS; a Deployment's strategy=Recreate max-surge= paused
 * autoscaler   Of the Deployment NAME, or target=Kind/name: follows=cpu,memory
 * service      Selects app=NAME, or selector=k=v.
 * budget       The same, with allowed=1 healthy= desired= expected=; put minAvailable after '|'.
 * volume       size=1Gi class= modes=ReadWriteOnce driver=disk.example.com zones=a,b (node
 *              affinity); claim=NAME also makes that claim, bound to it.
 * claim        Unbound: size= class= modes= phase=
 * class        Waits for its first consumer: provisioner= zones=a,b immediate
 * csinode      driver= limit=
 * priorityclass  value= never default
 * namespace */
#ifndef TESTS_CLUSTER_H
#define TESTS_CLUSTER_H

#include "respread/store.h"

/* The tests' clock: 2025-01-01T00:00:00Z. Objects date from a year earlier. */
#define CLUSTER_NOW_MS INT64_C(1735689600000)

/* Pieces of a pod's spec. Join them with ",". `more` is "" or begins with ",". */
#define ZONE LABEL_ZONE
#define HOST LABEL_HOSTNAME
#define OF_APP(app) "labelSelector: {matchLabels: {app: " app "}}"
#define SPREAD(constraints) "topologySpreadConstraints: [" constraints "]"
#define CONSTRAINT(key, when, more)                                                                \
    "{maxSkew: 1, topologyKey: " key ", whenUnsatisfiable: " when more "}"
#define HARD(key, app, more) CONSTRAINT(key, "DoNotSchedule", ", " OF_APP(app) more)
#define SOFT(key, app, more) CONSTRAINT(key, "ScheduleAnyway", ", " OF_APP(app) more)
#define REQUIRED "requiredDuringSchedulingIgnoredDuringExecution"
#define PREFERRED "preferredDuringSchedulingIgnoredDuringExecution"
#define TERM(key, app, more) "{topologyKey: " key ", " OF_APP(app) more "}"
#define WEIGHED(weight, term) "{weight: " #weight ", podAffinityTerm: " term "}"
#define NEAR(terms) "affinity: {podAffinity: {" REQUIRED ": [" terms "]}}"
#define APART(terms) "affinity: {podAntiAffinity: {" REQUIRED ": [" terms "]}}"
#define RATHER_NEAR(weighed) "affinity: {podAffinity: {" PREFERRED ": [" weighed "]}}"
#define RATHER_APART(weighed) "affinity: {podAntiAffinity: {" PREFERRED ": [" weighed "]}}"
#define MATCH(key, op, values)                                                                     \
    "{matchExpressions: [{key: " key ", operator: " op ", values: [" values "]}]}"
#define ON_NODES(terms) "affinity: {nodeAffinity: {" REQUIRED ": {nodeSelectorTerms: [" terms "]}}}"
#define PREFER(weight, term) "{weight: " #weight ", preference: " term "}"
#define RATHER_ON(preferences) "affinity: {nodeAffinity: {" PREFERRED ": [" preferences "]}}"

/* A store that knows every kind. The caller frees it. */
NEVER_NULL struct store *cluster_new(const char *lines);
/* Adds objects, or replaces those of the same names. */
void cluster_add(struct store *store, const char *lines);

#endif
