#include "mounts.h"

#include <stdlib.h>

const struct pod_infos *sched_claim_users(const struct sched *sched, const char *namespace,
                                          const char *claim)
{
    static const struct pod_infos none;
    const struct pod_infos *users = map_get(&sched->claim_users, MAP_KEY(namespace, claim));
    return users ? users : &none;
}

static const char *default_class(const struct sched *sched)
{
    const struct meta *newest = NULL;
    struct objects classes = store_list(sched->store, KIND_STORAGE_CLASS);
    EACH (object, classes) {
        const struct meta *class = *object;
        if (text_eq(labels_get(class->annotations, ANNOTATION_DEFAULT_CLASS), "true") &&
            (!newest || class->created_ms > newest->created_ms))
            newest = class;
    }
    return newest ? newest->name : "";
}

/* An ephemeral volume's claim belongs to one pod, so a new pod always starts from the template. */
static const struct claim *existing_claim(struct sched *sched, const struct pod_info *info,
                                          const struct pod_volume *volume, struct mount *mount)
{
    const struct meta *pod = &info->pod->meta;
    if (!volume->ephemeral)
        return store_find(sched->store, KIND_CLAIM, pod->namespace, mount->claim_name);

    struct buffer name = {0};
    buffer_printf(&name, "%s-%s", pod->name, volume->name);
    mount->claim_name = pool_text(sched->pool, name.bytes);
    buffer_free(&name);
    const struct claim *claim =
        info->simulated ? NULL
                        : store_find(sched->store, KIND_CLAIM, pod->namespace, mount->claim_name);
    const struct owner_reference *owner = claim ? meta_controller(&claim->meta) : NULL;
    if (claim && (!owner || !text_eq(owner->uid, pod->uid)))
        mount->fault = "belongs to another pod";
    return claim;
}

static const struct volume *volume_bound_by(const struct pod_info *info, const struct claim *claim)
{
    if (info->presence != PRESENCE_ABSENT)
        for (const struct binding *binding = info->bindings; binding; binding = binding->next)
            if (binding->claim == claim)
                return binding->volume;
    return NULL;
}

/* A claim that another pod of this view has just bound is no longer free to go anywhere. */
static void follow_other_users(struct sched *sched, const struct pod_info *info,
                               struct mount *mount)
{
    const struct pod_infos *users =
        sched_claim_users(sched, info->pod->meta.namespace, mount->claim_name);
    EACH_POINTER (user, *users) {
        if (user == info || user->presence == PRESENCE_ABSENT || !text_empty(user->pod->node_name))
            continue;
        mount->selected_node = sched->node_infos[user->node].node->meta.name;
        if (!mount->volume)
            mount->volume = volume_bound_by(user, mount->claim);
    }
}

void sched_expect_claim(struct sched *sched, const struct claim *claim)
{
    *map_slot(&sched->new_claims, MAP_KEY(claim->meta.namespace, claim->meta.name)) = (void *)claim;
}

bool class_provisions(const struct storage_class *class)
{
    return class && !text_empty(class->provisioner) &&
           !text_eq(class->provisioner, "kubernetes.io/no-provisioner");
}

/* A new claim that does not wait for its pod is bound as soon as it is made: to the volume that it
 * names, to a free one wherever that is, or to one made in a place of the provisioner's choosing.
 */
static void bind_at_once(struct sched *sched, struct mount *mount, const struct binding *chosen)
{
    const char *named = mount->claim->spec.volume_name;
    mount->volume = text_empty(named) ? mounts_free_volume(sched, mount, NO_NODE, chosen)
                                      : store_find(sched->store, KIND_VOLUME, "", named);
    mount->takes_volume = mount->volume != NULL;
    mount->provisioned_blind =
        !mount->volume && text_empty(named) && class_provisions(mount->class);
    if (!mount->volume && !mount->provisioned_blind)
        mount->fault = store_knows(sched->store, KIND_STORAGE_CLASS)
                           ? "would find no volume, and no StorageClass to make one"
                           : "would find no volume, and the snapshot lacks StorageClasses";
}

static void resolve_binding(struct sched *sched, const struct pod_info *info, struct mount *mount,
                            bool is_new, const struct binding *chosen)
{
    const struct claim *claim = mount->claim;
    if (text_eq(claim->phase, "Lost")) {
        mount->fault = "has lost its volume";
    } else if (claim->meta.deleted_ms) {
        mount->fault = "is being deleted";
    } else if (claim_is_bound(claim)) {
        mount->volume = store_find(sched->store, KIND_VOLUME, "", claim->spec.volume_name);
        if (!mount->volume)
            mount->fault = "is bound to a volume that does not exist";
    } else {
        mount->selected_node = labels_get(claim->meta.annotations, ANNOTATION_SELECTED_NODE);
        mount->volume = volume_bound_by(info, claim);
        follow_other_users(sched, info, mount);
        bool waits = mount->class && text_eq(mount->class->binding_mode, "WaitForFirstConsumer") &&
                     text_empty(claim->spec.volume_name);
        if (!waits && !is_new)
            mount->fault = "is unbound, and does not wait for its pod to be placed";
        else if (!waits && !mount->volume)
            bind_at_once(sched, mount, chosen);
    }
}

static struct mount resolve(struct sched *sched, const struct pod_info *info,
                            const struct pod_volume *volume, const struct binding *chosen)
{
    struct mount mount = {.namespace = info->pod->meta.namespace,
                          .claim_name = volume->claim_name,
                          .ephemeral = volume->ephemeral != NULL};
    const struct claim *existing = existing_claim(sched, info, volume, &mount);
    mount.claim = existing ? existing
                  : volume->ephemeral
                      ? volume->ephemeral
                      : map_get(&sched->new_claims, MAP_KEY(mount.namespace, mount.claim_name));
    if (!mount.claim) {
        mount.fault = "does not exist";
        return mount;
    }
    mount.class_name = claim_class(mount.claim);
    if (!existing && !mount.claim->spec.storage_class && text_empty(mount.class_name))
        mount.class_name = default_class(sched);
    mount.class = store_find(sched->store, KIND_STORAGE_CLASS, "", mount.class_name);
    if (!mount.fault)
        resolve_binding(sched, info, &mount, !existing, chosen);
    return mount;
}

static int64_t size_of(const struct mount *mount)
{
    return mount->claim ? amounts_get(mount->claim->spec.requests, "storage") : 0;
}

static int by_size(const void *left, const void *right)
{
    const struct mount *a = left, *b = right;
    if (size_of(a) != size_of(b))
        return size_of(a) < size_of(b) ? -1 : 1;
    return text_compare(a->claim_name, b->claim_name);
}

void mounts_resolve(struct sched *sched, const struct pod_info *info, struct mounts *out)
{
    struct arena scratch = {0};
    struct binding *chosen = NULL;
    EACH (volume, info->pod->spec->volumes) {
        if (!volume->ephemeral && text_empty(volume->claim_name))
            continue;
        struct mount mount = resolve(sched, info, volume, chosen);
        if (mount.takes_volume)
            chosen = arena_copy(&scratch, &(struct binding){mount.claim, mount.volume, chosen},
                                sizeof *chosen);
        VEC_PUSH(NULL, out, mount);
    }
    arena_free(&scratch);
    VEC_SORT(out, by_size);
}

static bool binds(const struct binding *bindings, const struct volume *volume)
{
    for (; bindings; bindings = bindings->next)
        if (bindings->volume == volume)
            return true;
    return false;
}

static bool is_taken(const struct sched *sched, const struct volume *volume)
{
    const struct pod_infos *takers = map_get(&sched->volume_takers, MAP_KEY(volume));
    if (takers)
        EACH_POINTER (taker, *takers)
            if (taker->presence != PRESENCE_ABSENT && binds(taker->bindings, volume))
                return true;
    return false;
}

static const char *mode_of(const char *mode)
{
    return text_empty(mode) ? "Filesystem" : mode;
}

static bool could_hold(const struct volume *volume, const struct mount *mount)
{
    const struct claim_spec *spec = &mount->claim->spec;
    const char *class = labels_get(volume->meta.annotations, ANNOTATION_BETA_STORAGE_CLASS);
    return text_eq(class ? class : volume->storage_class, mount->class_name) &&
           !volume->meta.deleted_ms && amounts_get(volume->capacity, "storage") >= size_of(mount) &&
           text_eq(mode_of(volume->volume_mode), mode_of(spec->volume_mode)) &&
           text_eq(volume->attributes_class, spec->attributes_class);
}

static bool is_reserved_for(const struct volume *volume, const struct mount *mount)
{
    return text_eq(volume->claim_name, mount->claim_name) &&
           text_eq(volume->claim_namespace, mount->namespace) &&
           (text_empty(volume->claim_uid) || text_eq(volume->claim_uid, mount->claim->meta.uid));
}

static bool suits(const struct volume *volume, const struct claim_spec *spec)
{
    EACH (mode, spec->access_modes)
        if (!texts_have(volume->access_modes, *mode))
            return false;
    return text_empty(volume->claim_name) && text_eq(volume->phase, "Available") &&
           (!spec->selector || selector_matches(spec->selector, volume->meta.labels));
}

/* Nearly every volume is bound, and need not be looked at for each node. */
static void find_unbound_volumes(struct sched *sched)
{
    struct objects volumes = store_list(sched->store, KIND_VOLUME);
    sched->volumes_indexed = true;
    EACH (object, volumes) {
        const struct volume *volume = *object;
        if (!text_eq(volume->phase, "Bound"))
            VEC_PUSH(&sched->arena, &sched->unbound_volumes, volume);
    }
}

const struct volume *mounts_free_volume(struct sched *sched, const struct mount *mount, int node,
                                        const struct binding *chosen)
{
    if (!sched->volumes_indexed)
        find_unbound_volumes(sched);
    const struct volume *smallest = NULL;
    EACH_POINTER (volume, sched->unbound_volumes) {
        if (!could_hold(volume, mount) || binds(chosen, volume) || is_taken(sched, volume))
            continue;
        bool in_reach = node == NO_NODE ||
                        node_selector_matches(volume->node_affinity, labels_of(sched, node), NULL);
        if (is_reserved_for(volume, mount))
            return in_reach ? volume : NULL;
        if (in_reach && suits(volume, &mount->claim->spec) &&
            (!smallest ||
             amounts_get(volume->capacity, "storage") < amounts_get(smallest->capacity, "storage")))
            smallest = volume;
    }
    return smallest;
}

void mounts_assume_bindings(struct sched *sched, struct pod_info *info, int node)
{
    struct mounts mounts = {0};
    mounts_resolve(sched, info, &mounts);
    info->bindings = NULL;
    EACH (mount, mounts) {
        struct binding binding = {mount->claim, NULL, info->bindings};
        if (mount->takes_volume)
            binding.volume = mount->volume;
        else if (!mount->fault && !mount->volume && !mount->selected_node)
            binding.volume = mounts_free_volume(sched, mount, node, info->bindings);
        if (!binding.volume)
            continue;
        info->bindings = arena_copy(&sched->arena, &binding, sizeof binding);
        void **takers = map_slot(&sched->volume_takers, MAP_KEY(binding.volume));
        if (!*takers)
            *takers = ARENA_NEW(&sched->arena, struct pod_infos);
        VEC_PUSH(&sched->arena, (struct pod_infos *)*takers, info);
    }
    free(mounts.items);
}

/* An ephemeral volume's claim is always new to the pod's replacement, so that is what is asked of.
 */
const char *mounts_blind_claim(struct sched *sched, const struct pod_info *info)
{
    struct pod_info successor = *info;
    successor.simulated |= !text_empty(info->pod->node_name);
    struct mounts mounts = {0};
    mounts_resolve(sched, &successor, &mounts);
    const char *name = NULL;
    EACH (mount, mounts)
        name = mount->provisioned_blind ? mount->claim_name : name;
    free(mounts.items);
    return name;
}

static bool reach_alike(const struct mount *a, const struct mount *b)
{
    return a->volume && b->volume && !a->fault && !b->fault &&
           a->volume->node_affinity == b->volume->node_affinity &&
           a->volume->meta.labels.items == b->volume->meta.labels.items &&
           a->volume->csi_driver == b->volume->csi_driver &&
           a->claim->spec.access_modes.items == b->claim->spec.access_modes.items;
}

bool sched_volumes_alike(struct sched *sched, const struct pod_info *a, const struct pod_info *b)
{
    if (a->pod->spec->volumes.items == b->pod->spec->volumes.items)
        return true;
    struct mounts ours = {0}, theirs = {0};
    mounts_resolve(sched, a, &ours);
    mounts_resolve(sched, b, &theirs);
    bool alike = ours.count && ours.count == theirs.count;
    for (size_t i = 0; alike && i < ours.count; i++)
        alike = reach_alike(&ours.items[i], &theirs.items[i]);
    free(ours.items);
    free(theirs.items);
    return alike;
}
