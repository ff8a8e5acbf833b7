/* NodeDeclaredFeatures: a kubelet that is too old for a pod does not get it. */
#include "plugins.h"

#define RESTART_ALL "RestartAllContainersOnContainerExits"

static bool restarts_all(struct containers containers)
{
    EACH (container, containers)
        if (texts_have(container->restart_actions, "RestartAllContainers"))
            return true;
    return false;
}

void declared_features_filter(struct sched *sched, const struct pod_info *info, struct nodes *nodes)
{
    const struct pod_spec *spec = info->pod->spec;
    if (sched->release.has[TRAIT_DECLARED_FEATURES] &&
        (restarts_all(spec->containers) || restarts_all(spec->init_containers)))
        KEEP_IF(nodes, node, texts_have(sched_node(sched, node)->declared_features, RESTART_ALL));
}

void declared_features_why(struct sched *sched, const struct pod_info *info, int node,
                           struct buffer *out)
{
    (void)sched, (void)info, (void)node;
    buffer_add_text(out, "its kubelet lacks the feature " RESTART_ALL);
}
