/* Which nodes the pod "new" may go to, and why not to the others. */
#include "support/harness.h"
#include "support/view.h"

struct row {
    const char *name;
    const char *cluster;
    const char *expected;
    const char *profile;
};

#define ROW(name, cluster, expected)                                                               \
    {                                                                                              \
        name, cluster, expected, NULL                                                              \
    }
#define TOLERATES(toleration) "tolerations: [{" toleration "}]"
#define ASKS(name, requests) "{name: " name ", resources: {requests: {" requests "}}}"
#define SIDECAR(requests)                                                                          \
    "{name: side, restartPolicy: Always, resources: {requests: {" requests "}}}"
#define PORT(fields) "containers: [{name: c, ports: [{hostPort: 80, " fields "}]}]"
#define NAMED(op, node)                                                                            \
    "{matchFields: [{key: metadata.name, operator: " op ", values: [" node "]}]}"
#define RESIZED(cpu) "containerStatuses: [{name: main, resources: {requests: {cpu: " cpu "}}}]"
#define NOT_AFFINE ": not selected by required node affinity"
#define SKEWED ": would exceed maxSkew 1 over " ZONE
#define NO_CPU ": not enough cpu"
#define NOT_NEAR(what) ": fails pod affinity to " what
#define NOT_APART(what) ": fails pod anti-affinity to " what

// clang-format off
static const struct row rows[] = {
    /* NodeUnschedulable and TaintToleration */
    ROW("a cordon", "node a1; node a2 cordoned; pod new", "a1; a2: cordoned"),
    ROW("a tolerated cordon",
        "node a1 cordoned; pod new |" TOLERATES("key: " TAINT_UNSCHEDULABLE ", operator: Exists"), "a1"),
    ROW("a node that is not Ready matters only through its taints", "node a1 unready; pod new", "a1"),
    ROW("only NoSchedule and NoExecute repel",
        "node a1 taints=k=v:NoSchedule; node a2 taints=k:NoExecute;"
        "node a3 taints=k:PreferNoSchedule; pod new",
        "a1: tainted k=v:NoSchedule; a2: tainted k:NoExecute; a3"),
    ROW("a toleration without an operator compares values",
        "node a1 taints=k=v:NoSchedule; node a2 taints=k=w:NoSchedule;"
        "pod new |" TOLERATES("key: k, value: v"),
        "a1; a2: tainted k=w:NoSchedule"),
    ROW("an empty key tolerates every taint of its effect",
        "node a1 taints=k:NoSchedule,l:NoSchedule; node a2 taints=k:NoExecute;"
        "pod new |" TOLERATES("operator: Exists, effect: NoSchedule"),
        "a1; a2: tainted k:NoExecute"),

    /* NodeAffinity */
    ROW("nodeSelector and affinity must both hold",
        "nodes a1 b1 labels=disk=ssd; node a2; pod new | nodeSelector: {disk: ssd},"
        ON_NODES(MATCH(ZONE, "In", "a")),
        "a1; a2: not selected by nodeSelector disk=ssd; b1" NOT_AFFINE " " ZONE " in (a)"),
    ROW("terms are alternatives, and an empty one matches nothing",
        "nodes a1 b1 c1; pod new |" ON_NODES(MATCH(ZONE, "In", "a") ", {}, " NAMED("In", "c1")),
        "a1; b1" NOT_AFFINE "; c1"),
    ROW("NotIn passes a node without the label",
        "node a1; node a2 labels=k=v; pod new |" ON_NODES(MATCH("k", "NotIn", "v") ", {}"),
        "a1; a2" NOT_AFFINE),
    ROW("Gt compares numbers, strictly",
        "node a1 labels=n=10; node a2 labels=n=9; node a3 labels=n=x; node a4;"
        "pod new |" ON_NODES(MATCH("n", "Gt", "'9'") ", {}"),
        "a1; a2" NOT_AFFINE "; a3" NOT_AFFINE "; a4" NOT_AFFINE),
    {"a profile's addedAffinity", "nodes a1 b1; pod new",
     "a1; b1: not selected by the scheduler profile's addedAffinity",
     ARGS("NodeAffinity", "addedAffinity: {" REQUIRED ": {nodeSelectorTerms: [" MATCH(ZONE, "In", "a") "]}}")},
    {"a filter that the profile disables", "node a1 taints=k:NoSchedule; pod new", "a1",
     "plugins: {filter: {disabled: [{name: TaintToleration}]}}"},

    /* NodePorts */
    ROW("a port clashes within its protocol",
        "nodes a1 a2; pod x on=a1 |" PORT("protocol: TCP") "; pod y on=a2 |" PORT("protocol: UDP")
        "; pod new |" PORT(""),
        "a1: host port 80/TCP is in use; a2"),
    ROW("0.0.0.0 is every address, and :: is not",
        "nodes a1 a2 a3; pod x on=a1 |" PORT("hostIP: 0.0.0.0") "; pod y on=a2 |" PORT("hostIP: '::'")
        "; pod z on=a3 |" PORT("hostIP: 127.0.0.2") "; pod new |" PORT("hostIP: 127.0.0.1"),
        "a1: host port 80/TCP is in use; a2; a3"),
    ROW("a sidecar holds its port, and a plain init container does not",
        "nodes a1 a2; pod x on=a1 | initContainers: [{name: i, restartPolicy: Always, ports: [{hostPort: 80}]}];"
        "pod y on=a2 | initContainers: [{name: i, ports: [{hostPort: 80}]}]; pod new |" PORT(""),
        "a1: host port 80/TCP is in use; a2"),

    /* NodeResourcesFit */
    ROW("an exact fit passes",
        "nodes a1 a2; pod x on=a1 cpu=3; pod y on=a2 cpu=3001m; pod new cpu=1", "a1; a2" NO_CPU),
    ROW("terminating pods hold room, and finished ones do not",
        "nodes a1 a2; pod x on=a1 cpu=4 terminating; pod y on=a2 cpu=4 phase=Succeeded; pod new cpu=1",
        "a1" NO_CPU "; a2"),
    ROW("asking for nothing fits an overcommitted node, but needs a slot",
        "node a1; node a2 pods=1; pod x on=a1 cpu=9; pod y on=a2; pod new cpu=0",
        "a1; a2: not enough pod slots"),
    ROW("an extended resource that is not advertised is not there",
        "node a1 has=example.com/gpu=1; node a2; pod new | containers: [" ASKS("c", "example.com/gpu: 1") "]",
        "a1; a2: not enough example.com/gpu"),
    {"an ignored resource group",
     "node a1; pod new | containers: [" ASKS("c", "example.com/gpu: 1") "]", "a1",
     ARGS("NodeResourcesFit", "ignoredResourceGroups: [example.com]")},
    ROW("an init container runs beside the sidecars before it",
        "node a1 cpu=4; node a2 cpu=3999m;"
        "pod new cpu=1 | initContainers: [" SIDECAR("cpu: 1") "," ASKS("init", "cpu: 3") "]",
        "a1; a2" NO_CPU),
    ROW("but not beside those after it",
        "node a1 cpu=3; pod new cpu=1 | initContainers: [" ASKS("init", "cpu: 3") "," SIDECAR("cpu: 1") "]",
        "a1"),
    ROW("pod-level requests replace the containers', and overhead adds to them",
        "node a1 cpu=2100m; node a2 cpu=2099m;"
        "pod new cpu=1 | resources: {requests: {cpu: 2}}, overhead: {cpu: 100m}",
        "a1; a2" NO_CPU),
    ROW("a pod that is shrinking still holds what it had",
        "node a1; pod x on=a1 cpu=1 | |" RESIZED("4") "; pod new cpu=1", "a1" NO_CPU),
    ROW("an infeasible resize holds only what it has",
        "node a1; pod x on=a1 cpu=8 | |" RESIZED("1")
        ", conditions: [{type: PodResizePending, status: 'True', reason: Infeasible}]; pod new cpu=1",
        "a1"),

    /* PodTopologySpread */
    ROW("skew is against the emptiest domain",
        "nodes a1 b1 c1; pods web-0 web-1 on=a1; pod web-2 on=b1; pod web-3 on=c1;"
        "pod new app=web |" SPREAD(HARD(ZONE, "web", "")),
        "a1" SKEWED "; b1; c1"),
    ROW("a pod that its selector does not match adds nothing",
        "nodes a1 b1; pod web-0 on=a1; pod new |" SPREAD(HARD(ZONE, "web", "")), "a1; b1"),
    ROW("terminating pods and other namespaces' do not count",
        "nodes a1 b1; pod web-0 on=a1 terminating; pod other/web-0 on=a1;"
        "pod new app=web |" SPREAD(HARD(ZONE, "web", "")),
        "a1; b1"),
    ROW("an empty selector counts nobody",
        "nodes a1 b1; pods x y on=a1; pod new |"
        SPREAD(CONSTRAINT(ZONE, "DoNotSchedule", ", labelSelector: {}")),
        "a1; b1"),
    ROW("a node without the key fails, and is no domain",
        "node a1; node x1 zone=-; pod web-0 on=a1; pod new app=web |" SPREAD(HARD(ZONE, "web", "")),
        "a1; x1: no label " ZONE),
    ROW("a cordoned domain still counts as empty",
        "node a1; node b1 cordoned; pod web-0 on=a1; pod new app=web |" SPREAD(HARD(ZONE, "web", "")),
        "a1" SKEWED "; b1: cordoned"),
    ROW("unless taints are honoured",
        "node a1; node b1 cordoned; pod web-0 on=a1;"
        "pod new app=web |" SPREAD(HARD(ZONE, "web", ", nodeTaintsPolicy: Honor")),
        "a1; b1: cordoned"),
    ROW("a domain that the pod does not select does not count",
        "node a1 labels=k=v; node b1; pod web-0 on=a1;"
        "pod new app=web | nodeSelector: {k: v}," SPREAD(HARD(ZONE, "web", "")),
        "a1; b1: not selected by nodeSelector k=v"),
    ROW("unless affinity is ignored",
        "node a1 labels=k=v; node b1; pod web-0 on=a1; pod new app=web | nodeSelector: {k: v},"
        SPREAD(HARD(ZONE, "web", ", nodeAffinityPolicy: Ignore")),
        "a1" SKEWED "; b1: not selected by nodeSelector k=v"),
    ROW("below minDomains the minimum is 0",
        "node a1; pod web-0 on=a1; pod new app=web |" SPREAD(HARD(ZONE, "web", ", minDomains: 2")),
        "a1" SKEWED " (minDomains is 2, but there is 1)"),
    ROW("matchLabelKeys leaves other revisions out",
        "nodes a1 b1; pod web-0 on=a1 labels=rev=1; pod web-1 on=b1 labels=rev=2;"
        "pod new app=web labels=rev=2 |" SPREAD(HARD(ZONE, "web", ", matchLabelKeys: [rev]")),
        "a1; b1" SKEWED),
    ROW("a node counts only if it has the keys of all hard constraints",
        "node a1 labels=rack=r; node b1; pod web-0 on=a1;"
        "pod new app=web |" SPREAD(HARD(ZONE, "web", "") "," HARD("rack", "web", "")),
        "a1; b1: no label rack"),
    {"a profile's default constraints select by the owner",
     "nodes a1 b1; replicaset web on=a1; pod new app=web owner=ReplicaSet/web", "a1" SKEWED "; b1",
     ARGS("PodTopologySpread", "defaultingType: List, defaultConstraints: ["
          CONSTRAINT(ZONE, "DoNotSchedule", "") "]")},

    /* InterPodAffinity */
    ROW("affinity opens the other pod's domain",
        "nodes a1 a2 b1; pod db on=a1; pod new |" NEAR(TERM(ZONE, "db", "")),
        "a1; a2; b1" NOT_NEAR("app=db over " ZONE)),
    ROW("one pod must match all the terms",
        "node a1; pods db web on=a1; pod new |" NEAR(TERM(HOST, "db", "") "," TERM(HOST, "web", "")),
        "a1" NOT_NEAR("app=db over " HOST)),
    ROW("the first pod of a set goes anywhere that has the key",
        "node a1; node x1 zone=-; pod new |" NEAR(TERM(ZONE, "new", "")),
        "a1; x1" NOT_NEAR("app=new over " ZONE)),
    ROW("anti-affinity counts terminating pods, and passes a node without the key",
        "nodes a1 b1; node x1 zone=-; pod db-0 on=a1 terminating; pod db-1 on=x1;"
        "pod new |" APART(TERM(ZONE, "db", "")),
        "a1" NOT_APART("app=db over " ZONE) "; b1; x1"),
    ROW("another pod's anti-affinity closes its domain, and its affinity binds nobody",
        "nodes a1 b1 c1; pod x on=a1 |" APART(TERM(ZONE, "new", "")) "; pod y on=b1 |"
        NEAR(TERM(ZONE, "new", "")) "; pod new",
        "a1: fails another pod's anti-affinity to app=new over " ZONE "; b1; c1"),
    ROW("a term covers the namespaces that it lists and those that it selects, not its own",
        "nodes a1 a2 a3; namespace red; namespace blue labels=team=x; pod red/db on=a1;"
        "pod blue/db on=a2; pod db on=a3; pod new |"
        APART(TERM(HOST, "db", ", namespaces: [red], namespaceSelector: {matchLabels: {team: x}}")),
        "a1" NOT_APART("app=db over " HOST) "; a2" NOT_APART("app=db over " HOST) "; a3"),
    ROW("an incoming pod's NotIn covers even the namespace that it excludes",
        "node a1; namespace red labels=team=x; pod red/db on=a1;"
        "pod new |" APART(TERM(HOST, "db", ", namespaceSelector: " MATCH("team", "NotIn", "x"))),
        "a1" NOT_APART("app=db over " HOST)),
    ROW("a placed pod's does not",
        "node a1; namespace default labels=team=x; pod new; pod red/db on=a1 |"
        APART(TERM(HOST, "new", ", namespaceSelector: " MATCH("team", "NotIn", "x"))),
        "a1"),

    /* Nominated pods */
    ROW("a nominee holds room against pods of its priority or less",
        "nodes a1 a2; pod x cpu=4 priority=5 nominated=a1; pod y cpu=4 priority=4 nominated=a2;"
        "pod new cpu=1 priority=5",
        "a1" NO_CPU ", once the pods nominated for it arrive; a2"),
    ROW("an empty spread selector counts nominees, though it counts nobody else",
        "nodes a1 b1; pod x nominated=a1; pod new |"
        SPREAD(CONSTRAINT(ZONE, "DoNotSchedule", ", labelSelector: {}")),
        "a1" SKEWED ", once the pods nominated for it arrive; b1"),
    ROW("a nominee's anti-affinity goes unheeded",
        "nodes a1 a2; pod x nominated=a1 |" APART(TERM(HOST, "new", "")) "; pod new", "a1; a2"),
    ROW("unless a placed pod's has woken the plugin",
        "nodes a1 a2; pod x nominated=a1 |" APART(TERM(HOST, "new", "")) "; pod y on=a2 |"
        APART(TERM(HOST, "new", "")) "; pod new",
        "a1: fails another pod's anti-affinity to app=new over " HOST ", once the pods nominated for it "
        "arrive; a2: fails another pod's anti-affinity to app=new over " HOST),
    ROW("a nominee satisfies no affinity",
        "node a1; pod db nominated=a1; pod new |" NEAR(TERM(HOST, "db", "")),
        "a1" NOT_NEAR("app=db over " HOST)),
    ROW("a nominee counts on its own node only",
        "nodes a1 a2; pod db nominated=a1; pod new |" APART(TERM(ZONE, "db", "")),
        "a1" NOT_APART("app=db over " ZONE) ", once the pods nominated for it arrive; a2"),
};
// clang-format on

START_TEST(filters)
{
    struct view *view = view_new(rows[_i].cluster, rows[_i].profile);
    const char *got = view_verdicts(view, view_pod(view, "new"));
    ck_assert_row(rows[_i], got);
    view_free(view);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, filters, rows);
}
