"""--scheduler-config: a KubeSchedulerConfiguration is read as kube-scheduler reads it."""

from support import program
from support.objects import ZONE
from support.validation import assert_problems, validate

HEAD = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"}
DEFAULT = {
    "scores": "TaintToleration 3, NodeAffinity 2, NodeResourcesFit 1, "
    "NodeResourcesBalancedAllocation 1, PodTopologySpread 2, InterPodAffinity 2, ImageLocality 1, "
    "VolumeBinding 1",
    "scoringStrategy": "LeastAllocated",
    "resources": "cpu 1, memory 1",
    "defaultingType": "System",
}
LIKELY = {"certainty": "no better than likely"}
EVERY = [{"name": "*"}]
CONSTRAINT = {"topologyKey": ZONE, "maxSkew": 2, "whenUnsatisfiable": "ScheduleAnyway"}
TERM = {"matchExpressions": [{"key": "cores", "operator": "Gt", "values": ["4"]}]}
REQUIRED = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [TERM]}}


def profile(**fields):
    return {"profiles": [fields]}


def plugins(**points):
    return profile(plugins=points)


def args(name, **values):
    return profile(pluginConfig=[{"name": name, "args": values}])


def scoring(**strategy):
    return args("NodeResourcesFit", scoringStrategy=strategy)


def shape(*points):
    ratio = {"shape": [{"utilization": used, "score": score} for used, score in points]}
    return scoring(type="RequestedToCapacityRatio", requestedToCapacityRatio=ratio)


def scores(old, new):
    return {"scores": DEFAULT["scores"].replace(old, new)}


# name: (configuration, how its profile differs from the default, problems)
READ = {
    "empty": ({"leaderElection": {"leaderElect": False}}, {}, []),
    "weight at multiPoint": (
        plugins(multiPoint={"enabled": [{"name": "NodeAffinity", "weight": 7}]}),
        scores("NodeAffinity 2", "NodeAffinity 7"),
        [],
    ),
    "score wins over multiPoint": (
        plugins(
            multiPoint={"enabled": [{"name": "NodeAffinity", "weight": 7}]},
            score={"enabled": [{"name": "NodeAffinity", "weight": 4}]},
        ),
        scores("NodeAffinity 2", "NodeAffinity 4"),
        [],
    ),
    "named without a weight": (
        plugins(score={"enabled": [{"name": "TaintToleration"}]}),
        scores("TaintToleration 3", "TaintToleration 1"),
        [],
    ),
    "disabled everywhere": (
        plugins(multiPoint={"disabled": [{"name": "TaintToleration"}]}),
        {**scores("TaintToleration 3, ", ""), "disabledFilters": "TaintToleration"},
        [],
    ),
    "one filter disabled": (
        plugins(filter={"disabled": [{"name": "NodeAffinity"}]}),
        {"disabledFilters": "NodeAffinity"},
        [],
    ),
    "all scores but one": (
        plugins(score={"disabled": EVERY, "enabled": [{"name": "ImageLocality", "weight": 2}]}),
        {"scores": "ImageLocality 2"},
        [],
    ),
    "no preemption": (plugins(postFilter={"disabled": EVERY}), {"preemption": "off"}, []),
    "most allocated": (
        scoring(type="MostAllocated", resources=[{"name": "cpu", "weight": 3}, {"name": "x/gpu"}]),
        {"scoringStrategy": "MostAllocated", "resources": "cpu 3, x/gpu 1"},
        [],
    ),
    "ratio": (shape((0, 0), (100, 10)), {"scoringStrategy": "RequestedToCapacityRatio"}, []),
    "default constraints": (
        args("PodTopologySpread", defaultingType="List", defaultConstraints=[CONSTRAINT]),
        {"defaultingType": "List", "defaultConstraints": f"{ZONE} maxSkew 2 (ScheduleAnyway)"},
        [],
    ),
    "added affinity": (args("NodeAffinity", addedAffinity=REQUIRED), {"addedAffinity": "true"}, []),
    "sampling is inherited": (
        {"percentageOfNodesToScore": 30, **profile()},
        {"percentageOfNodesToScore": "30"},
        [],
    ),
    "sampling is overridden": (
        {"percentageOfNodesToScore": 30, **profile(percentageOfNodesToScore=0)},
        {},
        [],
    ),
    "scores unknown": (
        profile(respread={"scoresUnknown": True}),
        {"scores": "unknown", "scoringStrategy": None, "resources": None},
        [],
    ),
    "unknown plugin": (
        plugins(permit={"enabled": [{"name": "Coscheduling"}]}),
        LIKELY,
        'warning: unknown plugin "Coscheduling", so',
    ),
    "points and plugins of other releases": (
        plugins(
            multiPoint={"enabled": [{"name": "NodeDeclaredFeatures"}, {"name": "EBSLimits"}]},
            placementScore={"enabled": [{"name": "PodGroupPodsCount"}]},
            placementGenerate={},
        ),
        {},
        [],
    ),
    "misspelt plugin disabled": (
        plugins(score={"disabled": [{"name": "ImageLocalty"}]}),
        {},
        "warning: did you mean ImageLocality?",
    ),
    "half a plugin": (
        plugins(preScore={"disabled": [{"name": "PodTopologySpread"}]}),
        LIKELY,
        "warning: without its preScore",
    ),
    "extender": (
        {"extenders": [{"managedResources": [{"name": "x/gpu", "ignoredByScheduler": True}]}]},
        {**LIKELY, "ignoredResources": "x/gpu"},
        "warning: cannot ask an extender",
    ),
}

REFUSED = [
    (
        {"apiVersion": "kubescheduler.config.k8s.io/v1beta3"},
        "must be kubescheduler.config.k8s.io/v1",
    ),
    ({"kind": "DeschedulerPolicy"}, "kind must be KubeSchedulerConfiguration"),
    ({"profile": []}, "did you mean profiles?"),
    ({"profiles": [{"schedulerName": "a"}, {}]}, "needs a schedulerName"),
    ({"profiles": [{"schedulerName": "a"}] * 2}, "two profiles are named a"),
    ({"percentageOfNodesToScore": 101}, "from 0 to 100"),
    (plugins(scores={}), "did you mean score?"),
    (scoring(type="MostAlocated"), "did you mean MostAllocated?"),
    (shape(), "needs requestedToCapacityRatio.shape"),
    (shape((50, 0), (50, 10)), "must rise"),
    (shape((0, 11)), "from 0 to 10"),
    (args("PodTopologySpread", defaultConstraints=[CONSTRAINT]), "needs defaultingType: List"),
    (args("InterPodAffinity", hardPodAffinityWeight=101), "from 0 to 100"),
]


def read(config):
    return validate("--scheduler-config", program.write("scheduler.yaml", {**HEAD, **config}))


class SchedulerConfig(program.TestCase):
    def test_read(self):
        for name, (config, changes, problems) in READ.items():
            with self.subTest(name):
                result = read(config)
                assert_problems(self, result["problems"], problems)
                expected = {key: value for key, value in {**DEFAULT, **changes}.items() if value}
                self.assertEqual(result["schedulers"], {"default-scheduler": expected})

    def test_refused(self):
        for config, message in REFUSED:
            with self.subTest(message):
                assert_problems(self, read(config)["problems"], f"error: {message}")

    def test_profiles_are_apart(self):
        packer = {"schedulerName": "packer", **scoring(type="MostAllocated")["profiles"][0]}
        result = read({"profiles": [packer, {"schedulerName": "plain"}]})
        self.assertEqual(
            result["schedulers"],
            {"packer": {**DEFAULT, "scoringStrategy": "MostAllocated"}, "plain": DEFAULT},
        )
