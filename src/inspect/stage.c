#include "stage.h"

#include "respread/acceptance.h"
#include "respread/map.h"

bool stage_is_workload(enum kind kind)
{
    return kind == KIND_POD || kind_is_owner(kind);
}

bool stage_is_rollout(const struct meta *manifest)
{
    const struct owner_reference *controller = meta_controller(manifest);
    return manifest->kind == KIND_REPLICA_SET && controller &&
           text_eq(controller->kind, ROLLOUT_KIND) && text_eq(controller->name, manifest->name);
}

const char *stage_kind_name(const struct meta *manifest)
{
    return stage_is_rollout(manifest) ? ROLLOUT_KIND : kind_info(manifest->kind)->name;
}

/* Applying a manifest leaves an object's status alone, and a new volume soon becomes Available. */
static void apply(struct store *store, const struct meta *object, struct arena *arena)
{
    bool exists = store_find(store, object->kind, object->namespace, object->name) != NULL;
    if (object->kind == KIND_VOLUME && !exists) {
        struct volume *volume = arena_copy(arena, object, sizeof *volume);
        volume->phase = pool_text(store_pool(store), "Available");
        store_put(store, pool_intern(store_pool(store), volume, sizeof *volume));
    } else if (!exists || (object->kind != KIND_VOLUME && object->kind != KIND_BUDGET)) {
        store_put(store, object);
    }
}

static bool check_workload(const struct store *store, const struct meta *object,
                           bool knows_priorities, struct error *error)
{
    const char *kind = stage_kind_name(object);
    const struct pod_spec *spec = object->kind == KIND_POD
                                      ? ((const struct pod *)object)->spec
                                      : ((const struct owner *)object)->template_spec;
    if (!spec || !spec->containers.count)
        return error_set(error, ERROR_INPUT, "%s %s has no containers", kind, object->name);
    if (knows_priorities && !text_empty(spec->priority_class) &&
        !text_starts(spec->priority_class, "system-") &&
        !store_find(store, KIND_PRIORITY_CLASS, "", spec->priority_class))
        return error_set(error, ERROR_INPUT,
                         "%s %s names PriorityClass %s, which neither the cluster nor the "
                         "manifests have",
                         kind, object->name, spec->priority_class);
    return true;
}

static bool check_workloads(const struct what_if *what_if, bool knows_priorities,
                            struct arena *arena, struct error *error)
{
    struct map seen = {.arena = arena};
    EACH_POINTER (object, what_if->manifests.objects) {
        const char *kind = stage_kind_name(object);
        if (!stage_is_workload(object->kind))
            continue;
        if (++*map_counter(&seen, MAP_KEY(kind, object->namespace, object->name)) > 1)
            return error_set(error, ERROR_INPUT, "the manifests have %s %s/%s twice", kind,
                             object->namespace, object->name);
        if (!check_workload(what_if->store, object, knows_priorities, error))
            return false;
    }
    return true;
}

bool stage_cluster(const struct what_if *what_if, struct simulation *simulation,
                   struct error *error)
{
    struct arena *arena = &simulation->arena;
    bool knows_priorities = store_knows(what_if->store, KIND_PRIORITY_CLASS);
    EACH_POINTER (object, what_if->manifests.objects)
        if (!stage_is_workload(object->kind) && object->kind != KIND_CLAIM)
            apply(what_if->store, object, arena);
    EACH (skipped, what_if->manifests.skipped)
        if (texts_have(acceptance_names(skipped->accepted, arena), FINDING_NOT_SIMULATED))
            VEC_PUSH(arena, &simulation->notes,
                     arena_printf(arena, "%s in %s is left out, which it accepts", skipped->title,
                                  skipped->namespace));
        else
            VEC_PUSH(arena, &simulation->skipped, *skipped);
    EACH_POINTER (name, what_if->cordoned)
        store_assume_cordon(what_if->store, name);
    EACH_POINTER (name, what_if->drained) {
        if (texts_have((struct texts){what_if->removed.items, what_if->removed.count}, name))
            return error_set(error, ERROR_INPUT, "node %s cannot be both drained and removed",
                             name);
        store_assume_cordon(what_if->store, name);
    }
    EACH_POINTER (name, what_if->removed)
        store_delete(what_if->store, KIND_NODE, "", name);
    return check_workloads(what_if, knows_priorities, arena, error);
}

/* The API server fills in what a manifest leaves out. Probes and pull policies go altogether, since
 * like a container's environment they have no bearing on where a pod runs. */
static struct containers without_defaults(struct pool *pool, struct containers containers,
                                          struct arena *arena)
{
    struct container *copies = ARENA_ARRAY(arena, struct container, containers.count);
    for (size_t i = 0; i < containers.count; i++) {
        struct ports written = containers.items[i].ports;
        struct port *ports = ARENA_ARRAY(arena, struct port, written.count);
        for (size_t p = 0; p < written.count; p++) {
            ports[p] = written.items[p];
            ports[p].name = NULL;
            ports[p].protocol =
                text_eq(ports[p].protocol, "TCP") ? pool_text(pool, "") : ports[p].protocol;
        }
        copies[i] = containers.items[i];
        copies[i].pull_policy = NULL;
        copies[i].liveness_probe = copies[i].startup_probe = NULL;
        copies[i].has_readiness_probe = false;
        copies[i].ports.items = pool_array(pool, ports, written.count, sizeof *ports);
    }
    containers.items = pool_array(pool, copies, containers.count, sizeof *copies);
    return containers;
}

static const void *essence(struct pool *pool, const struct pod_spec *template, struct arena *arena)
{
    struct pod_spec *spec = arena_copy(arena, template, sizeof *template);
    spec->containers = without_defaults(pool, spec->containers, arena);
    spec->init_containers = without_defaults(pool, spec->init_containers, arena);
    spec->grace_seconds = UNSET;
    if (text_eq(spec->scheduler_name, scheduler_default_profile()->name))
        spec->scheduler_name = pool_text(pool, "");
    return pool_intern(pool, spec, sizeof *spec);
}

bool stage_same_template(struct pool *pool, const struct owner *a, const struct owner *b)
{
    struct arena scratch = {0};
    bool same =
        a->template_spec && b->template_spec &&
        a->template_labels.items == b->template_labels.items &&
        essence(pool, a->template_spec, &scratch) == essence(pool, b->template_spec, &scratch);
    arena_free(&scratch);
    return same;
}
