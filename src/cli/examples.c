/* The examples that open each command's help. A test parses every one. */
#include "flags.h"

// clang-format off
static const struct example examples[] = {
    {COMMAND_RUN, "see what would move, and change nothing",
     "respread --dry-run"},
    {COMMAND_RUN, "try a policy on one namespace",
     "respread --dry-run --policy-config-file policy.yaml -n shop"},
    {COMMAND_RUN, "rebalance once",
     "respread --policy-config-file policy.yaml"},
    {COMMAND_RUN, "keep running, and rebalance every ten minutes and whenever a node joins",
     "respread --policy-config-file policy.yaml --descheduling-interval 10m"},

    {COMMAND_DRAIN, "see whether a node can be drained, and where its pods would go",
     "respread drain node-7 --dry-run"},
    {COMMAND_DRAIN, "drain it",
     "respread drain node-7"},
    {COMMAND_DRAIN, "drain a pool, while an autoscaler adds the nodes that take its pods",
     "respread drain -l pool=old --wait-for-nodes --timeout 2h"},

    {COMMAND_MOVE, "move a pod to any other node that is fit for it",
     "respread move shop/web-5d8f7c-x2x9z"},
    {COMMAND_MOVE, "see whether it could move to a certain pool",
     "respread move shop/web-5d8f7c-x2x9z --to pool=large --dry-run"},

    {COMMAND_APPLY, "save a plan for review",
     "respread --dry-run --policy-config-file policy.yaml -o json > plan.json"},
    {COMMAND_APPLY, "see which of its moves still hold",
     "respread apply plan.json --dry-run"},
    {COMMAND_APPLY, "make those moves, and no others",
     "respread apply plan.json"},

    {COMMAND_AUDIT, "see whether the cluster would survive the loss of a zone",
     "respread audit"},
    {COMMAND_AUDIT, "ask the same about each node, and save the answer as a page",
     "respread audit --topology-key kubernetes.io/hostname -o html > audit.html"},
    {COMMAND_AUDIT, "fail a pipeline if a release would be unsafe",
     "helm template shop ./chart | respread audit -n shop -f - --fail-on warning"},

    {COMMAND_EXPLAIN, "see why a pod stays, or why it is Pending",
     "respread explain shop/web-5d8f7c-x2x9z"},
    {COMMAND_EXPLAIN, "see what your own policy makes of it",
     "respread explain shop/web-5d8f7c-x2x9z --policy-config-file policy.yaml"},

    {COMMAND_HISTORY, "list the moves of the last 24 hours",
     "respread history"},
    {COMMAND_HISTORY, "list one namespace's moves of the last three days",
     "respread history -n shop --since 72h"},

    {COMMAND_SIMULATE, "see where ten replicas of a Deployment would land",
     "respread simulate -f deployment.yaml --replicas 10"},
    {COMMAND_SIMULATE, "see whether kubectl drain would hang",
     "respread simulate --drain node-7"},
    {COMMAND_SIMULATE, "see whether the cluster could do without a pool",
     "respread simulate --remove pool=old"},

    {COMMAND_SNAPSHOT, "save the cluster",
     "respread snapshot > cluster.json"},
    {COMMAND_SNAPSHOT, "plan for the saved cluster, on any machine",
     "respread --snapshot cluster.json"},

    {COMMAND_VALIDATE, "check a policy, and fail even on a warning",
     "respread validate policy.yaml --strict"},
    {COMMAND_VALIDATE, "see what a team's own policy would change in its namespace",
     "respread validate policy.yaml -n shop --tenant-policy shop.yaml"},

    {COMMAND_CLEANUP, "undo what the installation in the namespace respread left behind",
     "respread cleanup --own-namespace respread"},
    {COMMAND_CLEANUP, "undo what any run left behind, once none is running",
     "respread cleanup --all"},

    {COMMAND_VERSION, "show the version in a form for scripts",
     "respread version -o json"},

    {COMMAND_COMPLETION, "install completion for bash",
     "respread completion bash > ~/.local/share/bash-completion/completions/respread"},

    {COMMAND_HELP, "show the examples and flags of one command",
     "respread help drain"},
};
// clang-format on

struct examples examples_all(void)
{
    return (struct examples){examples, COUNT_OF(examples)};
}
