/* One plugin's weighted scores for the pod "new". */
#include "support/harness.h"
#include "support/view.h"

struct row {
    const char *name;
    enum score score;
    const char *cluster;
    const char *expected;
    const char *profile;
};

#define ROW(name, score, cluster, expected)                                                        \
    {                                                                                              \
        name, score, cluster, expected, NULL                                                       \
    }
#define FIT(strategy) ARGS("NodeResourcesFit", "scoringStrategy: {" strategy "}")
/* kube-scheduler 1.34 logs the scores of the first four rows for this cluster. */
#define OBSERVED                                                                                   \
    "nodes a1 a2 b1; service web; pods web-0 web-1 on=a1 cpu=1 memory=1Gi;"                        \
    "pod new app=web cpu=1 memory=1Gi"
#define ONE_BUSY "nodes a1 a2; pod x on=a1 cpu=2 memory=4Gi; pod new cpu=1 memory=2Gi"

// clang-format off
static const struct row rows[] = {
    ROW("observed fit", SCORE_RESOURCES, OBSERVED, "a1=43 a2=81 b1=81"),
    ROW("observed balance", SCORE_BALANCE, OBSERVED, "a1=81 a2=93 b1=93"),
    ROW("observed spread", SCORE_SPREAD, OBSERVED, "a1=100 a2=150 b1=200"),
    ROW("observed taints", SCORE_TAINTS, OBSERVED, "a1=300 a2=300 b1=300"),

    ROW("untolerated soft taints, against the node with most", SCORE_TAINTS,
        "node a1 taints=k:PreferNoSchedule,l:PreferNoSchedule; node a2 taints=k:PreferNoSchedule;"
        "node a3 taints=m:PreferNoSchedule; pod new | tolerations: [{key: m, operator: Exists}]",
        "a1=0 a2=150 a3=300"),
    {"a profile's weight", SCORE_TAINTS, "node a1; pod new", "a1=700",
     "plugins: {score: {enabled: [{name: TaintToleration, weight: 7}]}}"},

    ROW("preferences add up, and an empty one is skipped", SCORE_NODE_AFFINITY,
        "node a1 labels=k=v; nodes a2 b1; pod new |" RATHER_ON(PREFER(10, MATCH(ZONE, "In", "a")) ","
        PREFER(20, MATCH("k", "In", "v")) "," PREFER(50, "{}")),
        "a1=200 a2=66 b1=0"),
    ROW("only feasible nodes set the scale", SCORE_NODE_AFFINITY,
        "node a1 labels=k=v cordoned; node a2; pod new |"
        RATHER_ON(PREFER(10, MATCH(ZONE, "In", "a")) "," PREFER(20, MATCH("k", "In", "v"))),
        "a2=200"),

    ROW("a missing request counts as 100m and 200Mi", SCORE_RESOURCES,
        "nodes a1 a2 cpu=1 memory=2000Mi; pod x on=a1; pod new", "a1=80 a2=90"),
    ROW("an explicit zero stays zero", SCORE_RESOURCES,
        "node a1 cpu=1 memory=2000Mi; pod new cpu=0 memory=0", "a1=100"),
    ROW("fit overlooks the incoming pod's pod-level requests", SCORE_RESOURCES,
        "node a1 cpu=1 memory=2000Mi; pod new | resources: {requests: {cpu: 1, memory: 2000Mi}}",
        "a1=90"),
    ROW("but not a placed pod's", SCORE_RESOURCES,
        "node a1 cpu=1 memory=2000Mi; pod x on=a1 | resources: {requests: {cpu: 500m}}; pod new",
        "a1=60"),
    {"MostAllocated", SCORE_RESOURCES, ONE_BUSY, "a1=75 a2=25", FIT("type: MostAllocated")},
    {"RequestedToCapacityRatio", SCORE_RESOURCES, ONE_BUSY, "a1=75 a2=50",
     FIT("type: RequestedToCapacityRatio, requestedToCapacityRatio: {shape: [{utilization: 0, "
         "score: 0}, {utilization: 50, score: 10}, {utilization: 100, score: 5}]}")},
    {"resources have weights, and an extended one that is not asked for has none", SCORE_RESOURCES,
     "node a1 has=example.com/gpu=1; pod new cpu=2 memory=0", "a1=62",
     FIT("type: LeastAllocated, resources: [{name: cpu, weight: 3}, {name: memory, weight: 1}, "
         "{name: example.com/gpu, weight: 5}]")},

    ROW("balance sees pod-level requests", SCORE_BALANCE,
        "node a1; pod new | resources: {requests: {cpu: 2}}", "a1=75"),
    ROW("and skips a pod that asks for nothing", SCORE_BALANCE, "node a1; pod new", "a1=0"),
    {"three resources balance by their standard deviation", SCORE_BALANCE,
     "node a1 has=ephemeral-storage=1Gi; pod new cpu=4 memory=4Gi", "a1=59",
     ARGS("NodeResourcesBalancedAllocation",
          "resources: [{name: cpu}, {name: memory}, {name: ephemeral-storage}]")},

    ROW("a soft constraint, where a node without the key gets nothing", SCORE_SPREAD,
        "nodes a1 b1 c1; node x1 zone=-; pods web-0 web-1 on=a1; pod web-2 on=b1;"
        "pod new app=web |" SPREAD(SOFT(ZONE, "web", "")),
        "a1=0 b1=66 c1=200 x1=0"),
    ROW("pods on nodes that are not feasible count", SCORE_SPREAD,
        "nodes a1 b1; node a2 cordoned; pod web-0 on=a2; pod new app=web |" SPREAD(SOFT(ZONE, "web", "")),
        "a1=0 b1=200"),
    ROW("the built-in constraints favour a node without a zone", SCORE_SPREAD,
        "node a1; node x1 zone=-; service new; pod new", "a1=66 x1=200"),
    ROW("they select by the ReplicaSet", SCORE_SPREAD,
        "nodes a1 b1; replicaset web on=a1; pod new app=web owner=ReplicaSet/web", "a1=132 b1=200"),
    ROW("but not by a Job", SCORE_SPREAD,
        "nodes a1 b1; job web on=a1; pod new app=web owner=Job/web", "a1=0 b1=0"),
    ROW("and any constraint of the pod's own switches them off", SCORE_SPREAD,
        "nodes a1 b1; service new; pod new |" SPREAD(HARD(ZONE, "new", "")), "a1=0 b1=0"),

    ROW("preferred affinity counts each pod", SCORE_POD_AFFINITY,
        "nodes a1 b1 c1; pods db-0 db-1 on=a1; pod db-2 on=b1;"
        "pod new |" RATHER_NEAR(WEIGHED(5, TERM(ZONE, "db", ""))),
        "a1=200 b1=100 c1=0"),
    ROW("preferred anti-affinity", SCORE_POD_AFFINITY,
        "nodes a1 a2; pod db on=a1; pod new |" RATHER_APART(WEIGHED(5, TERM(HOST, "db", ""))),
        "a1=0 a2=200"),
    ROW("other pods' terms count, a required one as 1", SCORE_POD_AFFINITY,
        "nodes a1 a2 a3; pod x on=a1 |" RATHER_NEAR(WEIGHED(4, TERM(HOST, "new", "")))
        "; pod y on=a2 |" NEAR(TERM(HOST, "new", "")) "; pod new",
        "a1=200 a2=50 a3=0"),
    {"unless the profile ignores them", SCORE_POD_AFFINITY,
     "nodes a1 a2; pod x on=a1 |" RATHER_NEAR(WEIGHED(4, TERM(HOST, "new", ""))) "; pod new",
     "a1=0 a2=0", ARGS("InterPodAffinity", "ignorePreferredTermsOfExistingPods: true")},

    ROW("an image is worth its size times the share of nodes that have it", SCORE_IMAGES,
        "node a1 images=app:latest=1000; node a2 images=app:2=1000; pod new image=app", "a1=48 a2=0"),
    ROW("a registry's port is no tag, and the worth has a ceiling", SCORE_IMAGES,
        "node a1 images=host:5000/app:latest=3000; pod new image=host:5000/app", "a1=100"),
};
// clang-format on

START_TEST(scores)
{
    struct view *view = view_new(rows[_i].cluster, rows[_i].profile);
    const char *got = view_scores(view, view_pod(view, "new"), rows[_i].score);
    ck_assert_row(rows[_i], got);
    view_free(view);
}

static const struct {
    int nodes;
    const char *profile;
    size_t expected;
} samples[] = {{99, NULL, 99},
               {150, NULL, 100},
               {300, NULL, 144},
               {1000, NULL, 420},
               {300, "percentageOfNodesToScore: 10", 100},
               {300, "percentageOfNodesToScore: 100", 300}};

static struct view *view_of_nodes(int count, const char *rest, const char *profile)
{
    struct buffer lines = {0};
    buffer_add_text(&lines, "nodes");
    for (int i = 0; i < count; i++)
        buffer_printf(&lines, " a%03d", i);
    buffer_printf(&lines, "; %s", rest);
    struct view *view = view_new(buffer_text(&lines), profile);
    buffer_free(&lines);
    return view;
}

START_TEST(sample_sizes)
{
    struct view *view = view_of_nodes(samples[_i].nodes, "pod new", samples[_i].profile);
    ck_assert_uint_eq(sched_sample_size(view->sched, view_pod(view, "new")), samples[_i].expected);
    view_free(view);
}

START_TEST(each_sample_starts_where_the_last_one_ended)
{
    struct view *view = view_of_nodes(149, "node a149 cpu=64 memory=128Gi; pod new", NULL);
    ck_assert_int_eq(sched_pick(view->sched, view_pod(view, "new")), view_node(view, "a000"));
    ck_assert_int_eq(sched_pick(view->sched, view_pod(view, "new")), view_node(view, "a149"));
    view_free(view);
}

START_TEST(nodes_are_walked_a_zone_at_a_time)
{
    struct view *view = view_new("nodes a1 a2 a3 b1 c1 c2; pod new", NULL);
    struct buffer order = {0};
    struct nodes nodes = sched_filter(view->sched, view_pod(view, "new"), NULL);
    EACH (node, nodes)
        buffer_printf(&order, "%s ", sched_node(view->sched, *node)->meta.name);
    ck_assert_str_eq(buffer_finish(&order, &view->arena), "a1 b1 c1 a2 c2 a3 ");
    view_free(view);
}

START_TEST(a_nominated_node_is_taken_unscored)
{
    struct view *view = view_new("nodes a1 a2; pod x on=a2 cpu=3; pod new nominated=a2", NULL);
    ck_assert_int_eq(sched_pick(view->sched, view_pod(view, "new")), view_node(view, "a2"));
    view_free(view);
}

START_TEST(a_preference_that_cannot_be_parsed_cannot_be_predicted)
{
    struct view *view = view_new(
        "pod good |" RATHER_ON(PREFER(1, MATCH("k", "Gt", "'1'"))) ";"
                                                                   "pod bad |" RATHER_ON(PREFER(
                                                                       1, MATCH("k", "Gt", "x"))),
        NULL);
    ck_assert_ptr_null(sched_unpredictable(view->sched, view_pod(view, "good")));
    ck_assert_ptr_nonnull(sched_unpredictable(view->sched, view_pod(view, "bad")));
    view_free(view);
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, scores, rows);
    ADD_ROWS(tests, sample_sizes, samples);
    tcase_add_test(tests, each_sample_starts_where_the_last_one_ended);
    tcase_add_test(tests, nodes_are_walked_a_zone_at_a_time);
    tcase_add_test(tests, a_preference_that_cannot_be_parsed_cannot_be_predicted);
    tcase_add_test(tests, a_nominated_node_is_taken_unscored);
}
