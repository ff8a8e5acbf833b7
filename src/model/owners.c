#include "respread/owners.h"

#define GROUPS_API "leaderworkerset.x-k8s.io"
#define LABEL_GROUP_OWNER "leaderworkerset.sigs.k8s.io/name"
#define LABEL_GROUP_INDEX "leaderworkerset.sigs.k8s.io/group-index"

/* An object written by hand has no status, and so says nothing either way. */
static bool is_behind(const struct owner *owner)
{
    return owner->observed_generation && owner->observed_generation < owner->meta.generation;
}

static bool has_nodes_to_update(const struct owner *owner)
{
    return is_behind(owner) ||
           (owner->observed_generation && owner->updated_replicas < owner->replicas);
}

/* The first row that matches counts. */
// clang-format off
static const struct owner_kind kinds[] = {
    {"ReplicaSet", "apps", ROLE_REPLICA, REPLACED_BESIDE, SCALE_PRESENT,
     .makes_pods = true, .is_revision = true},
    {"Deployment", "apps", ROLE_REPLICA, 0, SCALE_PRESENT,
     .fixed_template = true, .surges = true, .is_rolling_out = is_behind},
    {"StatefulSet", "apps", ROLE_MEMBER, REPLACED_AFTER, SCALE_PRESENT,
     .makes_pods = true, .is_rolling_out = is_behind},
    {"DaemonSet", "apps", ROLE_AGENT, REPLACED_AFTER, SCALE_ABSENT,
     .makes_pods = true, .is_rolling_out = has_nodes_to_update},
    {"Job", "batch", ROLE_TASK, 0, SCALE_ABSENT,
     .makes_pods = true, .fixed_template = true},
    {"ReplicationController", "", ROLE_REPLICA, REPLACED_BESIDE, SCALE_PRESENT,
     .makes_pods = true, .is_revision = true},
    {"Node", NULL, ROLE_AGENT, .scale = SCALE_ABSENT},

    {"Rollout", "argoproj.io", ROLE_REPLICA, .scale = SCALE_PRESENT},
    {"CloneSet", "apps.kruise.io", ROLE_REPLICA, .scale = SCALE_PRESENT},
    {"LeaderWorkerSet", GROUPS_API, ROLE_MEMBER, REPLACED_AFTER, .scale = SCALE_PRESENT},
    {"StrimziPodSet", "core.strimzi.io", ROLE_MEMBER, REPLACED_AFTER, .scale = SCALE_ABSENT},
    {"Cluster", "postgresql.cnpg.io", ROLE_MEMBER, .moments = REPLACED_AFTER},

    /* Other projects' versions of Kubernetes' kinds, such as OpenKruise's and Volcano's. */
    {"StatefulSet", NULL, ROLE_MEMBER, .moments = REPLACED_AFTER},
    {"DaemonSet", NULL, .role = ROLE_AGENT},
    {"Job", NULL, .role = ROLE_TASK},
};
// clang-format on

/* A reference that was written by hand may have no API version. The core group has no name. */
static bool is_of_group(const char *api_version, const char *group)
{
    if (!group || text_empty(api_version))
        return true;
    return *group ? text_starts(api_version, group) && api_version[strlen(group)] == '/'
                  : !strchr(api_version, '/');
}

const struct owner_kind *owner_kind_of(const struct owner_reference *reference)
{
    static const struct owner_kind unknown = {.name = ""};
    for (size_t i = 0; reference && i < COUNT_OF(kinds); i++)
        if (text_eq(kinds[i].name, reference->kind) &&
            is_of_group(reference->api_version, kinds[i].group))
            return &kinds[i];
    return &unknown;
}

static struct owner_reference reference_to(const struct owner *owner)
{
    const struct kind_info *info = kind_info(owner->meta.kind);
    return (struct owner_reference){info->api_version, info->name, .name = owner->meta.name};
}

const struct owner_kind *owner_kind(const struct owner *owner)
{
    struct owner_reference reference = reference_to(owner);
    return owner_kind_of(&reference);
}

struct owner_reference owner_top(const struct owner *owner)
{
    const struct owner_reference *above = meta_controller(&owner->meta);
    if (above && owner_kind(owner)->is_revision)
        return *above;
    struct owner_reference groups = labels_group_owner(owner->template_labels);
    return groups.name && owner->meta.kind == KIND_STATEFUL_SET ? groups : reference_to(owner);
}

const struct owner_reference *meta_operator(const struct meta *meta)
{
    const struct owner_reference *controller = meta_controller(meta);
    return controller || !meta->owners.count ? controller : &meta->owners.items[0];
}

const struct owner_reference *pod_direct_deployment(const struct pod *pod)
{
    const struct owner_reference *controller = meta_controller(&pod->meta);
    return owner_kind_of(controller)->surges ? controller : NULL;
}

const struct owner_reference *pod_controller(const struct pod *pod)
{
    bool released = pod_direct_deployment(pod) && labels_get(pod->meta.labels, LABEL_RELEASED);
    return released ? NULL : meta_controller(&pod->meta);
}

const struct owner_reference *pod_operator(const struct pod *pod, const struct owner *top)
{
    const struct owner_reference *above = top ? meta_operator(&top->meta) : pod_controller(pod);
    const struct owner_kind *kind = owner_kind_of(above);
    return kind->makes_pods || kind->surges ? NULL : above;
}

const char *owner_runs_alone(const struct owner *deployment)
{
    if (text_eq(deployment->strategy_type, "Recreate"))
        return "strategy Recreate";
    return text_eq(deployment->max_surge, "0") || text_eq(deployment->max_surge, "0%")
               ? "maxSurge of 0"
               : NULL;
}

bool pod_belongs_to_node(const struct pod *pod)
{
    return owner_kind_of(meta_controller(&pod->meta))->role == ROLE_AGENT ||
           labels_get(pod->meta.annotations, ANNOTATION_MIRROR);
}

struct owner_reference labels_group_owner(struct labels labels)
{
    return (struct owner_reference){GROUPS_API "/v1", "LeaderWorkerSet",
                                    .name = labels_get(labels, LABEL_GROUP_OWNER)};
}

bool pod_is_in_group(const struct pod *pod)
{
    return labels_get(pod->meta.labels, LABEL_GROUP_OWNER) &&
           !text_eq(labels_get(pod->meta.annotations, ANNOTATION_GROUP_SIZE), "1");
}

bool pods_share_group(const struct pod *a, const struct pod *b)
{
    return pod_is_in_group(a) && labels_get(a->meta.labels, LABEL_GROUP_INDEX) ==
                                     labels_get(b->meta.labels, LABEL_GROUP_INDEX);
}

bool owner_is_rolling_out(const struct owner *owner)
{
    const struct owner_kind *kind = owner_kind(owner);
    return kind->is_rolling_out && kind->is_rolling_out(owner);
}

enum revision owner_revision_of(const struct owner *owner, const struct pod *pod)
{
    const char *own = text_empty(owner->update_revision)
                          ? NULL
                          : labels_get(pod->meta.labels, "controller-revision-hash");
    if (!own)
        return REVISION_UNKNOWN;
    return text_eq(own, owner->update_revision) ? REVISION_CURRENT : REVISION_OUTDATED;
}

bool owner_fails_to_create(const struct owner *owner)
{
    const struct condition *failure =
        owner ? conditions_find(owner->conditions, "ReplicaFailure") : NULL;
    return failure && text_eq(failure->status, "True") && text_eq(failure->reason, "FailedCreate");
}

bool owner_has_emptied_queue(const struct owner *owner)
{
    return owner && owner->meta.kind == KIND_JOB && owner->completions == UNSET && owner->succeeded;
}

bool owner_is_ordered(const struct owner *owner)
{
    return owner && owner->meta.kind == KIND_STATEFUL_SET &&
           !text_eq(owner->management_policy, "Parallel");
}

int64_t owner_place_of(const struct owner *owner, const struct pod *pod)
{
    const char *dash = strrchr(pod->meta.name, '-');
    int64_t ordinal;
    bool wanted = owner && owner->meta.kind == KIND_STATEFUL_SET && dash &&
                  text_to_int(dash + 1, &ordinal) && ordinal >= owner->first_ordinal &&
                  ordinal - owner->first_ordinal < owner->replicas;
    return wanted ? ordinal - owner->first_ordinal : -1;
}

bool owner_puts_before(const struct owner *owner, const struct pod *a, const struct pod *b)
{
    int64_t place = owner_place_of(owner, a);
    return place >= 0 && place < owner_place_of(owner, b);
}
