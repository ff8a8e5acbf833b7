/* Each check, on a cluster that fails it and on those that only just pass. */
#include "support/harness.h"

#include "respread/audit.h"
#include "respread/policy.h"
#include "support/cluster.h"

#define NODES "nodes a1 a2 b1 c1; "
#define WEB "deployment web on=a1,b1,c1 "
#define BY_REVISION ", matchLabelKeys: [pod-template-hash]"
#define HONOR ", nodeTaintsPolicy: Honor"
#define SOUND(key, more) "| " SPREAD(HARD(key, "web", BY_REVISION more))
#define LOOSE(more) "| " SPREAD(CONSTRAINT(ZONE, "ScheduleAnyway", more))
#define OLD_NODES(more)                                                                            \
    "node a1 " more " labels=" LABEL_BETA_ZONE "=a; node b1 " more " labels=" LABEL_BETA_ZONE "=b" \
    "; "
#define SKEW(skew, key, when, more)                                                                \
    "{maxSkew: " #skew ", topologyKey: " key ", whenUnsatisfiable: " when ", " OF_APP("web") more  \
        "}"
#define SOFT_AND_HARD(more)                                                                        \
    "| " SPREAD(SOFT(ZONE, "web", "") "," SKEW(3, ZONE, "DoNotSchedule", BY_REVISION more))
#define DATABASE                                                                                   \
    "statefulset db on=a1,b1,c1; pod db-1 on=b1 owner=StatefulSet/db labels=role=primary; "        \
    "pod db-0 on=a1 owner=StatefulSet/db labels=role=standby; "                                    \
    "pod db-2 on=c1 owner=StatefulSet/db labels=role=standby; "
#define VIP "pod vip on=a1 priority=1000; "
#define TWO_ZONES "nodes a1 b1; deployment web on=a1,a1,b1,b1 "

struct row {
    const char *name;
    const char *cluster;
    const char *findings; /* "severity check workload", joined by "; " */
    const char *cause;    /* parts of the first finding */
    const char *fix;
};

/* Nearly every hard constraint that ignores taints has this finding, so it has its own rows. */
#define STRANDS "spread-strands-replacements"

static const struct row rows[] = {
    {"a healthy cluster",
     NODES "node master zone=- taints=node-role.kubernetes.io/control-plane:NoSchedule; "
           "budget web | maxUnavailable: 1; deployment solo on=a1; job batch on=a1,a1; "
           "daemonset agent on=a1,a2,b1,c1 priority=2000001000; " WEB SOUND(ZONE, ""),
     "", NULL, NULL},

    {"no selector", NODES WEB LOOSE(""), "warning selector-empty web", "has no labelSelector",
     "path: /spec/template/spec/topologySpreadConstraints/0/labelSelector\n  value:\n"
     "    matchLabels:\n      app: web'"},
    {"an empty selector", NODES WEB LOOSE(", labelSelector: {}"), "warning selector-empty web",
     "an empty labelSelector", "kubectl -n default patch deployment web"},
    {"an empty selector that label keys fill",
     NODES WEB LOOSE(", labelSelector: {}, matchLabelKeys: [app]"), "", NULL, NULL},
    {"a selector of other labels", NODES WEB LOOSE(", " OF_APP("wbe")),
     "warning selector-mismatch web", "selects app=wbe", "app: web"},
    {"a label key that the new selector has",
     NODES WEB LOOSE(", " OF_APP("wbe") ", matchLabelKeys: [app, pod-template-hash]"),
     "warning selector-mismatch web", "selects app=wbe",
     "0/matchLabelKeys\n  value: [pod-template-hash]'"},
    {"a label key that it does not have", NODES WEB LOOSE(", " OF_APP("wbe") BY_REVISION),
     "warning selector-mismatch web", "selects app=wbe", "matchLabels:\n      app: web'"},
    {"a selector that matches by expression",
     NODES WEB LOOSE(", labelSelector: " MATCH("app", "In", "web, gone")), "", NULL, NULL},
    {"a selector that catches another workload",
     NODES "deployment api on=a1; " WEB LOOSE(", labelSelector: " MATCH("app", "In", "web, api")),
     "warning selector-too-wide web", "also catches Deployment/api", "app: web"},
    {"two workloads with the same labels",
     NODES "deployment twin app=web on=a1 hash=v2; " WEB LOOSE(", " OF_APP("web")),
     "warning selector-too-wide web", "Deployment/twin",
     "metadata/labels/spread-group\n  value: web"},
    {"the same labels in another namespace",
     NODES "deployment other/web on=a1; " WEB LOOSE(", " OF_APP("web")), "", NULL, NULL},

    {"a key that no node has", NODES WEB SOUND("zone", ""), "critical topology-key-unknown web",
     "no new pod of it can be scheduled", "topologyKey\n  value: " ZONE},
    {"a soft constraint on such a key", NODES WEB "| " SPREAD(SOFT("rack", "web", "")),
     "warning topology-key-unknown web", "does nothing", "kubectl label node -- a1 rack=VALUE"},
    {"beside a constraint on the key that is meant",
     NODES WEB "| " SPREAD(SOFT(ZONE, "web", "") "," SOFT("zone", "web", "")),
     "warning topology-key-unknown web", "label zone,",
     "- op: remove\n  path: /spec/template/spec/topologySpreadConstraints/1'"},
    {"beside a hard one on that key",
     NODES WEB "| " SPREAD(HARD(ZONE, "web", BY_REVISION) "," SOFT("zone", "web", "")),
     "warning topology-key-unknown web", "label zone,", "1/topologyKey\n  value: " ZONE},
    {"two keys that mean the same",
     NODES WEB "| " SPREAD(SOFT("zone", "web", "") "," SOFT("az-zone", "web", "")),
     "warning topology-key-unknown web; warning topology-key-unknown web", "label az-zone,",
     "op: remove"},
    {"a key that some nodes lack", NODES "node x1 zone=-; " WEB SOUND(ZONE, ""),
     "warning topology-key-partial web", "1 node that it could use (x1)", "x1 " ZONE "=VALUE"},
    {"but only nodes that it cannot use",
     NODES "node x1 zone=- taints=gpu:NoSchedule; " WEB SOUND(ZONE, ""), "", NULL, NULL},
    {"a key in its deprecated form only",
     OLD_NODES("zone=-") "deployment web on=a1,b1 " SOUND(ZONE, ""),
     "critical topology-key-deprecated web", LABEL_BETA_ZONE, "-l " LABEL_BETA_ZONE "=b"},
    {"a key in both forms", OLD_NODES("") "deployment web on=a1,b1 " SOUND(ZONE, ""), "", NULL,
     NULL},

    {"a cordoned zone counted as empty",
     "nodes a1 b1; node c1 cordoned; deployment web on=a1,b1,-,- " SOUND(ZONE, ""),
     "critical unusable-domain-counted web", "c is cordoned", "nodeTaintsPolicy\n  value: Honor"},
    {"a tainted node counted as empty",
     "nodes a1 b1; node m1 taints=master:NoSchedule; deployment web on=a1,b1 " SOUND(HOST, ""),
     "warning unusable-domain-counted web", "m1 is tainted", "Honor"},
    {"with room to spare", NODES "node m1 taints=master:NoSchedule; " WEB SOUND(HOST, ""),
     "info unusable-domain-counted web", "At most 4 replicas", "Honor"},
    {"a cordoned zone that holds a pod",
     "nodes a1 b1; node c1 cordoned; deployment web on=a1,a1,b1,b1,c1,-,- " SOUND(ZONE, ""),
     "critical unusable-domain-counted web", "with 1 pod. At most 5 replicas", "Honor"},
    {"and caps nothing",
     "nodes a1 b1; node c1 cordoned; deployment web on=a1,a1,b1,b1,c1 " SOUND(ZONE, ""), "", NULL,
     NULL},
    {"the emptier of two sets the cap",
     "nodes a1; nodes b1 c1 cordoned; deployment web on=a1,a1,b1,b1,c1,- " SOUND(ZONE, ""),
     "critical unusable-domain-counted web", "c is cordoned", "Honor"},
    {"taints are honoured",
     "nodes a1 b1; node c1 cordoned; deployment web on=a1,b1,a1,b1 " SOUND(ZONE, HONOR), "", NULL,
     NULL},
    {"the zone has another node",
     "nodes a1 b1 c2; node c1 cordoned; deployment web on=a1,b1 " SOUND(ZONE, ""), "", NULL, NULL},
    {"the taint is tolerated",
     "nodes a1 b1; node c1 taints=k:NoSchedule; deployment web on=a1,b1 " SOUND(
         ZONE, "") ", tolerations: [{key: k, operator: Exists}]",
     "", NULL, NULL},

    {"minDomains above the domains",
     NODES "deployment web on=a1,b1,c1,- " SOUND(ZONE, ", minDomains: 4"),
     "critical min-domains-unmet web", "At most 3 replicas", "minDomains\n  value: 3"},
    {"minDomains just met", NODES WEB SOUND(ZONE, ", minDomains: 3"), "", NULL, NULL},
    {"anti-affinity that caps the replicas",
     NODES "deployment web on=a1,b1,c1,- | " APART(TERM(ZONE, "web", "")),
     "critical anti-affinity-caps-replicas web", "makes 3, and it wants 4", "op: remove"},
    {"anti-affinity with just enough domains", NODES WEB "| " APART(TERM(ZONE, "web", "")), "",
     NULL, NULL},
    {"anti-affinity to others",
     NODES "deployment web on=a1,b1,c1,c1 | " APART(TERM(ZONE, "db", "")), "", NULL, NULL},

    {"a hard constraint across revisions",
     NODES WEB "| " SPREAD(HARD(ZONE, "web", ", matchLabelKeys: [app]")),
     "warning match-label-keys-missing web", "during a rollout", "value: [app, pod-template-hash]"},
    {"a soft one", NODES WEB "| " SPREAD(SOFT(ZONE, "web", "")), "", NULL, NULL},
    {"a StatefulSet's", NODES "statefulset web on=a1,b1,c1 | " SPREAD(HARD(ZONE, "web", "")), "",
     NULL, NULL},

    {"all in one zone", NODES "deployment web on=a1,a2,a2", "critical single-zone web",
     "All 3 replicas are in a", "topologyKey: " ZONE},
    {"all on one node", NODES "deployment web on=b1,b1", "critical single-node web", "on node b1",
     "topologyKey: " HOST},
    {"all but one", NODES "deployment web on=a1,a1,a1,b1", "", NULL, NULL},
    {"in the only zone there is", "nodes a1 a2; deployment web on=a1,a2", "", NULL, NULL},
    {"in the zone that it selects", NODES "deployment web on=a1,a2 | nodeSelector: {" ZONE ": a}",
     "info single-zone web", "keep it from any other", "maxSkew: 1"},
    {"an operator's pods", NODES "pod db-0 on=a1 owner=Cluster/db; pod db-1 on=a2 owner=Cluster/db",
     "critical single-zone db", "All 2", "# Where the pod template of Cluster/db is kept"},
    {"in one zone against its constraint", NODES "deployment web on=a1,a2 " SOUND(ZONE, ""),
     "critical spread-not-met web", "although it asks for spread", "respread --dry-run -n default"},
    {"in one zone as its maxSkew allows",
     NODES "deployment web on=a1,a2 | " SPREAD(SKEW(2, ZONE, "ScheduleAnyway", "")),
     "critical spread-not-met web", "which maxSkew 2 over " ZONE " allows",
     "0/maxSkew\n  value: 1'"},
    {"one more than it allows",
     NODES "deployment web on=a1,a2,a2 | " SPREAD(SKEW(2, ZONE, "ScheduleAnyway", "")),
     "critical spread-not-met web", "although it asks for spread", "respread --dry-run"},
    {"in one zone against a preference",
     NODES "deployment web on=a1,a2 | " RATHER_APART(WEIGHED(100, TERM(ZONE, "web", ""))),
     "critical spread-not-met web", "nothing but preferred anti-affinity",
     "- maxSkew: 1\n      topologyKey: " ZONE},
    {"in one zone against required anti-affinity",
     NODES "deployment web on=a1,a2 | " APART(TERM(ZONE, "web", "")), "critical spread-not-met web",
     "although it asks for spread", "respread --dry-run"},
    {"in one zone under a constraint on other pods",
     NODES "deployment web on=a1,a2 " LOOSE(", " OF_APP("wbe")),
     "critical spread-not-met web; warning selector-mismatch web", "counts the wrong pods",
     "app: web"},
    {"in the only zone that its constraint counts",
     NODES "deployment web on=a1,a2 " SOUND(ZONE, "") ", nodeSelector: {" ZONE ": a}",
     "info spread-not-met web", "counts no other domain", "respread explain -n default web-0"},
    {"on one node against its constraint", NODES "deployment web on=a1,a1 " SOUND(HOST, ""),
     "critical single-zone web; critical spread-not-met web", "in a,",
     "topologySpreadConstraints/-"},

    {"a zone that only a volume remembers", "volume old zones=c; " TWO_ZONES SOUND(ZONE, ""),
     "warning zone-without-nodes web", "because c has no nodes", "minDomains\n  value: 3"},
    {"a zone that only a class names", "class disk zones=a,b,c; " TWO_ZONES SOUND(ZONE, ""),
     "warning zone-without-nodes web", "because c has no nodes", "value: 3"},
    {"a zone that only its affinity names",
     TWO_ZONES SOUND(ZONE, "") ", " ON_NODES(MATCH(ZONE, "In", "a, b, c")),
     "warning zone-without-nodes web", "because c has no nodes", "value: 3"},
    {"a zone constraint with one zone", "nodes a1 a2; deployment web on=a1,a2 " SOUND(ZONE, ""),
     "warning zone-without-nodes web", "every other zone", "value: 2"},
    {"two zones and no sign of a third", "volume v zones=b; " TWO_ZONES SOUND(ZONE, ""), "", NULL,
     NULL},
    {"a third that it would not use",
     "volume old zones=c; " TWO_ZONES SOUND(ZONE, "") ", " ON_NODES(MATCH(ZONE, "In", "a, b")), "",
     NULL, NULL},
    {"a soft constraint is made hard",
     "volume old zones=c; " TWO_ZONES "| " SPREAD(SOFT(ZONE, "web", "")),
     "info zone-without-nodes web", "because c has no nodes", "value: DoNotSchedule"},
    {"unless there is a hard one", "volume old zones=c; " TWO_ZONES SOFT_AND_HARD(""),
     "info zone-without-nodes web", "because c has no nodes",
     "'\n- op: add\n  path: /spec/template/spec/topologySpreadConstraints/1/minDomains\n  value: "
     "3'"},
    {"which may wait already", "volume old zones=c; " TWO_ZONES SOFT_AND_HARD(", minDomains: 3"),
     "info min-domains-unmet web", "finds only 2", "value: 2"},
    {"a third that minDomains waits for",
     "volume old zones=c; " TWO_ZONES SOUND(ZONE, ", minDomains: 3"), "info min-domains-unmet web",
     "finds only 2", "value: 2"},

    {"a budget of every replica", NODES WEB "; budget web | minAvailable: 3",
     "warning budget-blocks-eviction web", "minAvailable 3 with 3 replicas", "patch pdb web"},
    {"a budget of none", NODES WEB "; budget web | maxUnavailable: 0",
     "warning budget-blocks-eviction web", "maxUnavailable 0", "maxUnavailable: 1"},
    {"a share that rounds up to all", NODES WEB "; budget web | minAvailable: 67%",
     "warning budget-blocks-eviction web", "67%", "minAvailable: null"},
    {"a share that does not", NODES WEB "; budget web | minAvailable: 66%", "", NULL, NULL},
    {"a small share rounds up to one", NODES WEB "; budget web | maxUnavailable: 1%", "", NULL,
     NULL},
    {"a budget that is only spent",
     NODES "deployment web on=a1,b1,-; budget web allowed=0 | minAvailable: 2", "", NULL, NULL},
    {"a budget of the one primary",
     NODES DATABASE "budget db selector=role=primary | minAvailable: 1",
     "warning budget-blocks-eviction db", "minAvailable 1 but selects only 1 of 3 replicas",
     "minAvailable: 0, maxUnavailable: null"},
    {"a budget of one standby in two",
     NODES DATABASE "budget db selector=role=standby | minAvailable: 1", "", NULL, NULL},
    {"a relative budget on the standbys",
     NODES DATABASE "budget db selector=role=standby | maxUnavailable: 1",
     "warning budget-blocks-eviction db", "selects only 2 of 3",
     "minAvailable: 1, maxUnavailable: null"},
    {"a budget of the pods that a rollout brings",
     NODES WEB "; deployment web on=a1 replicas=3 hash=v2 labels=track=new; "
               "budget web selector=track=new | minAvailable: 2",
     "", NULL, NULL},
    {"a relative budget on a DaemonSet",
     NODES "daemonset web on=a1,b1,c1; budget web | maxUnavailable: 1",
     "warning budget-blocks-eviction web", "DaemonSet/web lacks", "minAvailable: 2"},
    {"two budgets",
     NODES WEB "; budget web | maxUnavailable: 1; budget also selector=app=web | minAvailable: 1",
     "warning several-budgets web", "both select pod web-0", "delete pdb"},
    {"two budgets for two workloads",
     NODES WEB "; budget web | maxUnavailable: 1; budget api | maxUnavailable: 1", "", NULL, NULL},

    {"no budget under a higher priority", NODES WEB "; pod vip on=a1 priority=1000",
     "warning preemptible-without-budget web", "Pod/vip in default (priority 1000)",
     "create pdb web --max-unavailable=1 --selector=app=web"},
    {"under a class that no pod has", NODES WEB "; priorityclass high value=1000",
     "info preemptible-without-budget web", "PriorityClass high", "create pdb"},
    {"with a budget", NODES WEB "; pod vip on=a1 priority=1000; budget web | maxUnavailable: 1", "",
     NULL, NULL},
    {"with a budget of some of its pods",
     NODES VIP DATABASE "budget db selector=role=primary | minAvailable: 0", "", NULL, NULL},
    {"a budget of other pods has its name",
     NODES VIP WEB "; budget web selector=app=old | maxUnavailable: 1",
     "warning preemptible-without-budget web", "Pod/vip",
     "create pdb web-2 --max-unavailable=1 --selector=app=web"},
    {"its selector catches other pods",
     NODES VIP WEB "; deployment worker app=web labels=part=worker on=a1,b1 hash=v2; "
                   "budget worker selector=part=worker | maxUnavailable: 1",
     "warning preemptible-without-budget web", "Pod/vip",
     "'--selector=app=web,part notin (worker)'"},
    {"which no label sets apart", NODES VIP WEB "; deployment twin app=web on=a1 hash=v2",
     "warning preemptible-without-budget web", "Pod/vip",
     "spread-group\n  value: web'\nkubectl -n default create pdb web --max-unavailable=1 "
     "--selector=spread-group=web"},
    {"under one that never preempts",
     NODES WEB "; pod vip on=a1 priority=1000 | preemptionPolicy: Never", "", NULL, NULL},
    {"under an equal priority", NODES WEB "priority=1000; pod vip on=a1 priority=1000", "", NULL,
     NULL},
};

#define STATEFUL "statefulset db on="
#define ZONAL_DISKS                                                                                \
    " class=disk; volume v0 zones=a claim=data-db-0; volume v1 zones=a claim=data-db-1; "          \
    "volume v2 zones=b claim=data-db-2"

static const struct row outage_rows[] = {
    {"a lost zone would still count", NODES "deployment web on=a1,a2,b1,b1,c1,c1 " SOUND(ZONE, ""),
     "warning " STRANDS " web", "2 replacements stay Pending", "nodeTaintsPolicy\n  value: Honor"},
    {"unless taints are honoured", NODES WEB SOUND(ZONE, HONOR), "", NULL, NULL},
    {"an empty zone has room", NODES "deployment web on=a1,b1 " SOUND(ZONE, ""), "", NULL, NULL},
    {"so has a wide skew", NODES WEB "| " SPREAD(SKEW(2, ZONE, "DoNotSchedule", BY_REVISION)), "",
     NULL, NULL},
    {"a replica on every node", "nodes a1 b1 c1; " WEB SOUND(HOST, ""), "warning " STRANDS " web",
     "If a1 is lost", "Honor"},
    {"minDomains would strand it anyway", NODES WEB SOUND(ZONE, ", minDomains: 3"), "", NULL, NULL},
    {"and so would anti-affinity", NODES WEB SOUND(ZONE, "") ", " APART(TERM(ZONE, "web", "")), "",
     NULL, NULL},
    {"a cordoned zone has its own finding",
     "nodes a1 b1; node c1 cordoned; deployment web on=a1,b1,-,- " SOUND(ZONE, ""),
     "critical unusable-domain-counted web", "cordoned", "Honor"},

    {"two members of three in a zone", NODES STATEFUL "a1,a2,b1", "warning majority-in-one-zone db",
     "Losing a leaves 1 of its 3 members", "topologyKey: " ZONE},
    {"one in each", NODES STATEFUL "a1,b1,c1", "", NULL, NULL},
    {"two of five", NODES STATEFUL "a1,a2,b1,b1,c1", "", NULL, NULL},
    {"two members have no majority to keep", NODES STATEFUL "a1,b1", "", NULL, NULL},
    {"nor has a Deployment", NODES "deployment web on=a1,a2,b1", "", NULL, NULL},
    {"half is no majority", NODES STATEFUL "a1,a2,b1,c1", "info majority-in-one-zone db",
     "leaves 2 of its 4", "respread explain"},
    {"two zones cannot do better", "nodes a1 a2 b1; " STATEFUL "a1,a2,b1",
     "info majority-in-one-zone db", "leaves 1 of its 3", "respread explain"},
    {"volumes hold them there", NODES STATEFUL "a1,a2,b1" ZONAL_DISKS,
     "warning majority-in-one-zone db", "leaves 1 of its 3", "respread explain -n default db-1"},
};

#define HUDDLED "deployment web on=a1,a2 "
#define ASSUMED "respread.assumedConstraints on " ZONE
#define SPREAD_STRATEGY "RemovePodsViolatingTopologySpreadConstraint"
#define EMPTY_DIR "| volumes: [{name: tmp, emptyDir: {}}]"

static const struct {
    const char *name;
    const char *cluster;
    const char *policy;
} cures[] = {
    {"no constraint", NODES HUDDLED, ASSUMED},
    {"a majority", NODES STATEFUL "a1,a2,b1", ASSUMED},
    {"a hard constraint", NODES HUDDLED SOUND(ZONE, HONOR), SPREAD_STRATEGY},
    {"a soft one", NODES HUDDLED LOOSE(", " OF_APP("web")), SPREAD_STRATEGY " for ScheduleAnyway"},
    {"anti-affinity", NODES HUDDLED "| " APART(TERM(ZONE, "web", "")),
     "RemovePodsViolatingInterPodAntiAffinity"},
    {"an emptyDir", NODES HUDDLED EMPTY_DIR, ASSUMED " and respread.scratchStorage"},
    {"a StatefulSet's emptyDir", NODES STATEFUL "a1,a2,b1 " EMPTY_DIR, ""},
    {"zonal volumes", NODES STATEFUL "a1,a2,b1" ZONAL_DISKS, ""},
    {"no room elsewhere", "nodes a1 a2; node b1 cpu=1; " HUDDLED "cpu=2", ""},
    {"the scheduler would put it back",
     NODES HUDDLED "| " RATHER_ON(PREFER(100, MATCH(ZONE, "In", "a"))), ""},
    {"a budget that never allows it",
     NODES HUDDLED "; budget web allowed=0 healthy=2 desired=2 | minAvailable: 2", ""},
    {"a constraint on another key", NODES HUDDLED "| " SPREAD(SOFT(HOST, "web", "")), ""},
};

static void assert_contains(const char *name, const char *text, const char *part)
{
    ck_assert_msg(strstr(text, part), "%s: no \"%s\" in \"%s\"", name, part, text);
}

static void check_row(const struct row *row, const char *ignored_check)
{
    struct store *store = cluster_new(row->cluster);
    struct audit *audit = audit_new(&(struct audit_options){.store = store});
    audit_constraints(audit);
    struct buffer found = {0};
    const struct finding *first = NULL;
    EACH (finding, audit->findings) {
        if (text_eq(finding->check, ignored_check))
            continue;
        first = first ? first : finding;
        buffer_printf(&found, "%s%s %s %s", found.length ? "; " : "",
                      finding_severity_name(finding->severity), finding->check,
                      finding->workload->name);
    }
    ck_assert_msg(text_eq(buffer_text(&found), row->findings), "%s: found \"%s\"", row->name,
                  buffer_text(&found));
    if (first) {
        assert_contains(row->name, first->cause, row->cause);
        assert_contains(row->name, first->fix, row->fix);
    }
    buffer_free(&found);
    audit_free(audit);
    store_free(store);
}

START_TEST(finds_what_cannot_work)
{
    check_row(&rows[_i], STRANDS);
}

START_TEST(finds_what_an_outage_would_break)
{
    check_row(&outage_rows[_i], "");
}

START_TEST(names_a_policy_only_where_it_would_cure)
{
    struct store *store = cluster_new(cures[_i].cluster);
    struct problems problems = {0};
    struct policy_set *policies = policy_set_load((struct policy_paths){0}, &problems);
    struct audit *audit = audit_new(
        &(struct audit_options){.store = store, .policies = policies, .now_ms = CLUSTER_NOW_MS});
    audit_constraints(audit);
    ck_assert_msg(audit->findings.count, "%s: no finding", cures[_i].name);
    const struct finding *first = audit->findings.items;
    const char *policy = first->policy ? first->policy : "";
    ck_assert_msg(text_eq(policy, cures[_i].policy), "%s: found \"%s\"", cures[_i].name, policy);
    assert_contains(cures[_i].name, first->cause, policy);
    audit_free(audit);
    policy_set_free(policies);
    problems_free(&problems);
    store_free(store);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, finds_what_cannot_work, rows);
    ADD_ROWS(tests, finds_what_an_outage_would_break, outage_rows);
    ADD_ROWS(tests, names_a_policy_only_where_it_would_cure, cures);
}
