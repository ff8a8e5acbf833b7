/* What a dry run plans: which pod, where to, and why the rest stay. */
#include "support/harness.h"
#include "support/stage.h"

#define BY_SPREAD                                                                                  \
    "RemovePodsViolatingTopologySpreadConstraint: {constraints: [DoNotSchedule, ScheduleAnyway]}"
#define BY_TAINTS "{RemovePodsViolatingNodeTaints: {}}"
#define ZONAL " | " SPREAD(HARD(ZONE, "web", ""))
#define LOOSELY_ZONAL " | " SPREAD(SOFT(ZONE, "web", ""))
#define QUOTA(hard, used)                                                                          \
    "\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: q, namespace: default}, spec: "      \
    "{hard: {" hard "}}, status: {used: {" used "}}}"
#define RANGE(item)                                                                                \
    "\n{apiVersion: v1, kind: LimitRange, metadata: {name: r, namespace: default}, spec: "         \
    "{limits: [{" item "}]}}"
#define AUTOSCALING "respread: {evictForAutoscaler: true}"

static const struct row {
    const char *name;
    const char *cluster;
    const char *plan;
    const char *says;    /* part of the first hold's message */
    const char *profile; /* spread, unless given */
    const char *settings;
} rows[] = {
    {"a zone returns", "nodes a1 b1 c1; deployment web on=a1,a1,a1,b1,b1,b1" ZONAL,
     "web-0:a1>c1 web-3:b1>c1 /", .says = NULL},
    {"within the skew", "nodes a1 b1 c1; deployment web on=a1,a1,a1,b1,b1,c1,c1" ZONAL, "/",
     .says = NULL},
    {"a cordoned zone", "nodes a1 b1; node c1 cordoned; deployment web on=a1,a1,b1,b1" ZONAL,
     "/ web-0,web-1,web-2,web-3:unschedulable",
     .says = "zone c is cordoned, so a replacement would stay Pending"},
    {"room for one", "node a1; node b1 cpu=1; deployment web on=a1,a1,a1,a1 cpu=800m" ZONAL,
     "web-0:a1>b1 / web-1,web-2,web-3:no-room", .says = "zone b is full (not enough cpu)"},
    {"no preemption",
     "node a1; node b1 cpu=1; pod batch on=b1 cpu=900m; deployment web on=a1,a1 cpu=900m "
     "priority=9" ZONAL,
     "/ web-0,web-1:would-preempt", .says = "would preempt default/batch"},
    {"a pending pod is served first",
     "node a1 cpu=2; node b1 cpu=1; pod first cpu=800m; deployment web on=a1,a1 cpu=800m" ZONAL,
     "/ web-0,web-1:no-room", .says = "full"},
    {"so is a replacement that is owed",
     "node a1 cpu=2; node b1 cpu=1; deployment api on=a1 replicas=2 cpu=400m; deployment web "
     "on=a1,a1 cpu=800m" ZONAL,
     "/ web-0,web-1:no-room", .says = "full"},
    {"a pending sibling would take the place",
     "node a1; node b1 cpu=1; deployment web on=a1,a1,b1,b1,-,a1,a1,a1 cpu=400m" ZONAL,
     "/ web-0,web-1,web-5,web-6,web-7:no-room", .says = "full"},
    {"a terminating pod holds its room",
     "node a1; node b1 cpu=1; pod old on=b1 cpu=900m terminating; deployment web on=a1,a1 "
     "cpu=500m" ZONAL,
     "/ web-0,web-1:no-room", .says = "full"},
    {"a preference outscores the constraint",
     "nodes a1 b1; deployment web on=a1,a1,a1,a1,b1" LOOSELY_ZONAL
     ", " RATHER_ON(PREFER(100, MATCH(ZONE, "In", "a"))),
     "/ web-0,web-1,web-2,web-3:no-better", .says = "NodeAffinity puts it ahead of b1"},
    {"a soft rule yields to a hard one",
     "nodes a1 a2 a3 a4 b1 c1; deployment web on=a1,a2,b1,b1,c1,c1 | " SPREAD(
         HARD(ZONE, "web", "") "," SOFT(HOST, "web", "")),
     "/ web-2,web-3,web-4,web-5:no-better", .says = "without breaking a rule"},
    {"one eviction serves two rules",
     "nodes a1 a2 b1; deployment web on=a1,a2,a2,a2,b1 | " SPREAD(
         HARD(ZONE, "web", "") "," SOFT(HOST, "web", "")),
     "web-1:a2>b1 /", .says = NULL},
    {"a node without the key is no cure",
     "node a1; node b1 cordoned; node x1 zone=-; deployment web on=a1,a1" LOOSELY_ZONAL,
     "/ web-0,web-1:no-better", .says = "zone b is cordoned"},
    {"a new node must settle",
     "node a1; node b1 since=2024-12-31T23:59:00Z; deployment web on=a1,a1" ZONAL,
     "/ web-0,web-1:node-settling", .says = "nodeSettleTime"},
    {"the lowest priority goes",
     "nodes a1 b1; deployment vip app=web on=a1,a1 priority=9" ZONAL
     "; deployment zed app=web on=a1,a1 priority=1" ZONAL,
     "zed-0:a1>b1 zed-1:a1>b1 /", .says = NULL},
    {"then the lowest QoS class",
     "nodes a1 b1; deployment api app=web on=a1 cpu=1" ZONAL "; deployment zed app=web on=a1" ZONAL,
     "zed-0:a1>b1 /", .says = NULL},
    {"then the lowest deletion cost",
     "nodes a1 b1; deployment api app=web on=a1" ZONAL
     "; deployment zed app=web on=a1 annotations=" ANNOTATION_DELETION_COST "=-5" ZONAL,
     "zed-0:a1>b1 /", .says = NULL},
    {"scarce room goes to the pods that cure most for it",
     "node a1 cpu=8; node b1 cpu=1; deployment api on=a1,a1 cpu=1 | " SPREAD(
         HARD(ZONE, "api", "")) "; deployment web on=a1,a1 cpu=200m" ZONAL,
     "web-0:a1>b1 / api-0,api-1:no-room", .says = "full"},
    {"the smallest zone's hosts are evened out too",
     "nodes a1 a2 a3 b1 b2; deployment web on=a1,a2,a3,b1,b1 | " SPREAD(
         HARD(ZONE, "web", "") "," HARD(HOST, "web", "")),
     "web-3:b1>b2 /", .says = NULL},
    {"of two pods the one goes whose landing cures both rules",
     "nodes a1 b1 b2; deployment web on=a1,a1,b1,b1 | " SPREAD(
         SOFT(ZONE, "web", "") "," SOFT(HOST, "web", "")),
     "web-2:b1>b2 /", .says = NULL},
    {"raising the minimum is a cure",
     "nodes a1 b1 c1; pods web-x web-y web-z on=a1; deployment web on=b1,b1 | "
     "topologySpreadConstraints: [{maxSkew: 2, topologyKey: " ZONE
     ", whenUnsatisfiable: ScheduleAnyway, " OF_APP("web") "}]",
     "web-0:b1>c1 /", .says = NULL},
    {"two small pods go where one large would fit",
     "node a1; node b1 cpu=1; deployment big app=web on=a1,a1 cpu=900m" ZONAL
     "; deployment small app=web on=a1,a1 cpu=400m" ZONAL,
     "small-0:a1>b1 small-1:a1>b1 /", .says = NULL},
    {"an owner with no pod yet is owed room",
     "node a1 cpu=2; node b1 cpu=1; deployment api replicas=1 cpu=800m; deployment web on=a1,a1 "
     "cpu=800m" ZONAL,
     "/ web-0,web-1:no-room", .says = "full"},
    {"a pending pod may take any node that ties",
     "node a1 cpu=2; nodes a2 b1 cpu=1; pod first cpu=800m; deployment web on=a1,a1 cpu=800m" ZONAL,
     "/ web-0,web-1:no-room", .says = "a Pending pod may take the room on b1"},
    {"one large pod relieves a node where many small ones would",
     "nodes a1 a2; deployment api on=a1,a1,a1,a1,a1,a1 cpu=100m; deployment zed on=a1,a1 cpu=1",
     "zed-0:a1>a2 /", NULL,
     "{LowNodeUtilization: {thresholds: {cpu: 20}, targetThresholds: {cpu: 50}}}", NULL},
    {"spread takes from the node that is over its target",
     "nodes a1 a2 b1; pod fill on=a2 cpu=2; deployment web on=a1,a2 cpu=500m" ZONAL,
     "web-1:a2>b1 /", NULL,
     "{LowNodeUtilization: {thresholds: {cpu: 20}, targetThresholds: {cpu: 55}}, " BY_SPREAD "}",
     NULL},
    {"and the pod that is due for a restart",
     "nodes a1 b1; deployment api app=web on=a1" ZONAL
     "; deployment zed app=web on=a1 labels=old=yes" ZONAL,
     "zed-0:a1>b1 /", NULL,
     "{PodLifeTime: {maxPodLifeTimeSeconds: 1, labelSelector: {matchLabels: {old: "
     "'yes'}}}, " BY_SPREAD "}",
     NULL},
    {"a pod that can land goes before one that would wait for a node",
     "node a1; node b1 cpu=500m; deployment big app=web on=a1 cpu=1 priority=1" ZONAL
     "; deployment small app=web on=a1 cpu=100m priority=2" ZONAL,
     "small-0:a1>b1 /", NULL, NULL, AUTOSCALING},
    {"a node that spread has filled is no longer underused",
     "nodes a1 b1; deployment web on=a1,a1 cpu=1" ZONAL, "web-0:a1>b1 /", NULL,
     "{HighNodeUtilization: {thresholds: {cpu: 10}}, " BY_SPREAD "}", NULL},
    {"pods that cannot move still count",
     "nodes a1 b1; pods web-x web-y on=a1; deployment web on=b1,b1" ZONAL, "/", .says = NULL},
    {"a quota needs room beside the old pod",
     "nodes a1 b1; deployment web on=a1,a1" ZONAL QUOTA("pods: '2'", "pods: '2'"),
     "/ web-0,web-1:quota", .says = "2 of 2 pods"},
    {"but not for a StatefulSet",
     "nodes a1 b1; statefulset web on=a1,a1" ZONAL QUOTA("pods: '2'", "pods: '2'"), "web-0:a1>b1 /",
     .says = NULL},
    {"a quota wants requests stated",
     "nodes a1 b1; deployment web on=a1,a1" ZONAL QUOTA("requests.cpu: '9'", ""),
     "/ web-0,web-1:quota", .says = "requires requests.cpu"},
    {"a LimitRange that is newer than the pods refuses their like",
     "nodes a1 b1; deployment web on=a1,a1 cpu=1" ZONAL RANGE("type: Container, min: {cpu: 2}"),
     "/ web-0,web-1:no-replacement", .says = "does not keep to its min of 2 for cpu"},
    {"or gives them requests, which need room",
     "node a1; node b1 cpu=1; deployment web on=a1,a1,a1,a1" ZONAL RANGE(
         "type: Container, defaultRequest: {cpu: 800m}"),
     "web-0:a1>b1 / web-1,web-2,web-3:no-room", .says = "not enough cpu"},
    {"as does its default limit",
     "node a1; node b1 cpu=1; deployment web on=a1,a1,a1,a1" ZONAL RANGE(
         "type: Container, default: {cpu: 800m}"),
     "web-0:a1>b1 / web-1,web-2,web-3:no-room", .says = "not enough cpu"},
    {"but leaves a stated request alone",
     "node a1; node b1 cpu=1; deployment web on=a1,a1,a1,a1 cpu=100m" ZONAL RANGE(
         "type: Container, defaultRequest: {cpu: 800m}"),
     "web-0:a1>b1 web-1:a1>b1 /", .says = NULL},
    {"a surplus pod is not replaced", "nodes a1 b1; deployment web on=a1,a1,a1 replicas=2" ZONAL,
     "/ web-0,web-1,web-2:no-replacement", .says = "more pods than the 2"},
    {"a replica is down already",
     "nodes a1 b1; deployment web on=a1,a1,a1,a1 replicas=5 | nodeSelector: {}, " SPREAD(
         HARD(ZONE, "web", "")),
     "/ web-0,web-1,web-2,web-3:unavailable", .says = "1 of 5 replicas is down already"},
    {"a budget forbids",
     "nodes a1 b1; budget web allowed=0 healthy=2 desired=2; deployment web on=a1,a1" ZONAL,
     "/ web-0,web-1:budget", .says = "allows no disruption"},
    {"two budgets",
     "nodes a1 b1; budget web; budget more selector=app=web; deployment web on=a1,a1" ZONAL,
     "/ web-0,web-1:budget", .says = "both select it"},
    {"an outage", "nodes a1 b1; node b2 unready; deployment web on=a1,a1" ZONAL,
     "/ web-0,web-1:outage", .says = "1 of 3 nodes"},
    {"a pause",
     "nodes a1 b1; namespace respread annotations=respread/paused=true; deployment web "
     "on=a1,a1" ZONAL,
     "/ web-0,web-1:paused", .says = "namespace respread"},
    {"a shared claim",
     "nodes a1 b1; volume pv claim=data; deployment web on=a1,a1 claims=data" ZONAL,
     "/ web-0,web-1:shared-claim", .says = "ReadWriteOnce claim data"},
    {"namespaces take turns at a cap",
     "nodes a1 b1; deployment one/web on=a1,a1,a1,a1,a1,a1" ZONAL
     "; deployment two/web on=b1,b1" ZONAL,
     "web-0:a1>b1 web-0:b1>a1 / web-1,web-2,web-3,web-4,web-5:cap", "maxNoOfPodsToEvictTotal is 2",
     NULL, "maxNoOfPodsToEvictTotal: 2"},
    {"a ReplicaSet's replacement meets the old pod's anti-affinity",
     "node a1 taints=x:NoSchedule; node a2; deployment web on=a1 | " APART(TERM(ZONE, "web", "")),
     "/ web-0:unschedulable", "anti-affinity", BY_TAINTS, NULL},
    {"a StatefulSet's does not",
     "node a1 taints=x:NoSchedule; node a2; statefulset web on=a1 | " APART(TERM(ZONE, "web", "")),
     "web-0:a1>a2 /", NULL, BY_TAINTS, NULL},
    {"unknown scores need every feasible node to be better",
     "nodes a1 b1; deployment web on=a1,a1,a1" LOOSELY_ZONAL
     ", schedulerName: gke.io/optimize-utilization-scheduler",
     "/ web-0,web-1,web-2:uncertain", .says = "are unknown"},
    {"which a hard constraint sees to",
     "nodes a1 b1; deployment web on=a1,a1,a1" ZONAL
     ", schedulerName: gke.io/optimize-utilization-scheduler",
     "web-0:a1>b1 /", .says = NULL},
    {"one pod of a workload may wait for an autoscaler",
     "node a1 cpu=8; node b1 cpu=500m; deployment web on=a1,a1,a1,a1,a1,a1,a1,a1 cpu=1" ZONAL,
     "web-0:a1> / web-1,web-2,web-3,web-4,web-5,web-6,web-7:no-room", "one pod of a workload", NULL,
     AUTOSCALING},
    {"but not for a cordoned zone",
     "node a1; node b1 cpu=500m cordoned; deployment web on=a1,a1 cpu=1" ZONAL,
     "/ web-0,web-1:unschedulable", "cordoned", NULL, AUTOSCALING},
    {"nor for a soft constraint",
     "node a1; node b1 cpu=500m; deployment web on=a1,a1 cpu=1" LOOSELY_ZONAL,
     "/ web-0,web-1:no-room", "only required rules", NULL, AUTOSCALING},
    {"nodeFit: false points to the autoscaler",
     "node a1; node b1 cpu=500m; deployment web on=a1,a1 cpu=1" ZONAL, "/ web-0,web-1:no-room",
     "respread.evictForAutoscaler", "{DefaultEvictor: {nodeFit: false}, " BY_SPREAD "}", NULL},
    {"an assumed constraint moves what the scheduler would place better",
     "nodes a1 b1; deployment web on=a1,a1,a1", "web-0:a1>b1 /", NULL, NULL,
     "respread: {assumedConstraints: [{maxSkew: 1, topologyKey: " ZONE
     ", whenUnsatisfiable: ScheduleAnyway}]}"},
    {"and otherwise suggests itself",
     "nodes a1 b1; deployment web on=a1,a1,a1 | " RATHER_ON(PREFER(100, MATCH(ZONE, "In", "a"))),
     "/ web-0,web-1,web-2:no-better", "topologySpreadConstraints: [{maxSkew: 1, topologyKey: " ZONE,
     NULL,
     "respread: {assumedConstraints: [{maxSkew: 1, topologyKey: " ZONE
     ", whenUnsatisfiable: ScheduleAnyway}]}"},
    {"but not where no better node is open",
     "node a1; node b1 cordoned; deployment web on=a1,a1,a1", "/ web-0,web-1,web-2:no-better",
     "zone b is cordoned", NULL,
     "respread: {assumedConstraints: [{maxSkew: 1, topologyKey: " ZONE
     ", whenUnsatisfiable: DoNotSchedule}]}"},
    {"a duplicate stays if moving it would break a spread",
     "nodes a1 b1 b2 b3; deployment web on=a1,a1,b1,b2" LOOSELY_ZONAL, "/ web-0,web-1:no-better",
     "without breaking a rule", "{RemoveDuplicates: {}, " BY_SPREAD "}", NULL},
};

START_TEST(plans)
{
    const struct row *row = &rows[_i];
    struct stage stage =
        stage_new(row->cluster, row->profile ? row->profile : "{" BY_SPREAD "}", row->settings);
    struct arena arena = {0};
    const struct plan *plan;
    struct planner *planner = stage_dry_run(&stage, &plan);
    const char *summary = stage_summary(plan, &arena),
               *said = plan->held.count ? plan->held.items[0].message : "";
    ck_assert_msg(text_eq(summary, row->plan), "%s: %s (%s)", row->name, summary, said);
    ck_assert_msg(row->says ? strstr(said, row->says) != NULL : !*said, "%s: %s", row->name, said);
    planner_free(planner);
    arena_free(&arena);
    stage_free(&stage);
}

/* 300 nodes, of which the scheduler scores 144. Zones a and b share those that c does not have. */
static const struct {
    const char *name;
    const char *spread;
    int in_c;
    int open_in_c; /* not cordoned */
    size_t moves;
    enum certainty certainty;
} sampled[] = {
    {"a hard constraint leaves no bad node", ZONAL, 100, 1, 1, CERTAINTY_CERTAIN},
    {"every sample reaches into a whole zone", LOOSELY_ZONAL, 100, 100, 1, CERTAINTY_CERTAIN},
    {"most of a zone is in a sample, if the order is as assumed", LOOSELY_ZONAL, 100, 50, 1,
     CERTAINTY_LIKELY},
    {"one node is in too few samples", LOOSELY_ZONAL, 100, 1, 0, CERTAINTY_LIKELY},
    {"a few samples miss a small zone", LOOSELY_ZONAL, 46, 46, 1, CERTAINTY_LIKELY},
    {"and too many a smaller one", LOOSELY_ZONAL, 40, 40, 0, CERTAINTY_LIKELY},
};

START_TEST(allows_for_sampling)
{
    struct buffer cluster = {0};
    for (int i = 0; i < (300 - sampled[_i].in_c) / 2; i++)
        buffer_printf(&cluster, "nodes a%d b%d\n", i, i);
    for (int i = 0; i < sampled[_i].in_c; i++)
        buffer_printf(&cluster, "node c%d %s\n", i, i < sampled[_i].open_in_c ? "" : "cordoned");
    buffer_printf(&cluster, "deployment web on=a1,a2,b1,b2%s", sampled[_i].spread);
    struct stage stage = stage_new(cluster.bytes, "{" BY_SPREAD "}", NULL);
    const struct plan *plan;
    struct planner *planner = stage_dry_run(&stage, &plan);
    ck_assert_msg(plan->moves.count == sampled[_i].moves, "%s: %zu moves", sampled[_i].name,
                  plan->moves.count);
    EACH_POINTER (move, plan->moves) {
        ck_assert_msg(move->certainty == sampled[_i].certainty, "%s", sampled[_i].name);
        ck_assert_str_eq(move->to_domain, "c");
    }
    ck_assert(plan->moves.count ||
              (plan->held.count == 1 && plan->held.items[0].reason == HOLD_UNCERTAIN));
    planner_free(planner);
    stage_free(&stage);
    buffer_free(&cluster);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, plans, rows);
    ADD_ROWS(tests, allows_for_sampling, sampled);
}
