/* ImageLocality. */
#include "plugins.h"

#define MIB (INT64_C(1024) * 1024)
#define LEAST_BYTES (23 * MIB)
#define MOST_BYTES_EACH (1000 * MIB)

struct image_state {
    int64_t size_bytes;
    int node_count;
    uint64_t *nodes;
};

static void index_image(struct sched *sched, const char *name, int64_t size_bytes, int node)
{
    void **slot = map_slot_text(&sched->images, name);
    struct image_state *state = *slot;
    if (!state) {
        state = *slot = ARENA_NEW(&sched->arena, struct image_state);
        state->size_bytes = MAX(0, MIN(size_bytes, INT64_C(1) << 50));
        state->nodes = bitset_new(&sched->arena, (size_t)sched->node_count);
    }
    state->node_count += !bitset_has(state->nodes, node);
    bitset_add(state->nodes, node);
}

/* The scheduler takes an image's size from the first node that it saw it on. A name with a digest
 * is indexed too, since a pod may ask for one. */
static void index_images(struct sched *sched)
{
    sched->images_indexed = true;
    EACH (node, sched->order)
        EACH (image, sched->node_infos[*node].node->images)
            EACH (name, image->names)
                index_image(sched, *name, image->size_bytes, *node);
}

static const struct image_state *find_image(const struct sched *sched, const char *name)
{
    const char *slash = strrchr(name, '/');
    if (strchr(slash ? slash : name, ':'))
        return map_get_text(&sched->images, name);
    struct buffer tagged = {0};
    buffer_printf(&tagged, "%s:latest", name);
    const struct image_state *state = map_get_text(&sched->images, tagged.bytes);
    buffer_free(&tagged);
    return state;
}

static bool add_image(const struct sched *sched, const char *name, struct nodes nodes,
                      int64_t *sums)
{
    const struct image_state *state = find_image(sched, name);
    if (!state)
        return false;
    double spread = (double)state->node_count / sched->node_count;
    int64_t worth = (int64_t)((double)state->size_bytes * spread);
    for (size_t i = 0; i < nodes.count; i++)
        sums[i] = quantity_add(sums[i], bitset_has(state->nodes, nodes.items[i]) ? worth : 0);
    return true;
}

bool images_score(struct sched *sched, const struct pod_info *info, struct nodes nodes,
                  int64_t *scores)
{
    const struct pod_spec *spec = info->pod->spec;
    if (!sched->images_indexed)
        index_images(sched);
    bool any = false;
    size_t count = spec->containers.count + spec->init_containers.count;
    EACH (container, spec->containers)
        any |= add_image(sched, container->image, nodes, scores);
    EACH (container, spec->init_containers)
        any |= add_image(sched, container->image, nodes, scores);
    EACH (volume, spec->volumes) {
        if (text_empty(volume->image) || !sched->release.has[TRAIT_IMAGE_VOLUMES])
            continue;
        any |= add_image(sched, volume->image, nodes, scores);
        count += sched->release.has[TRAIT_IMAGE_VOLUMES_IN_CLAMP];
    }
    int64_t most = MOST_BYTES_EACH * (int64_t)count;
    for (size_t i = 0; any && i < nodes.count; i++)
        scores[i] = MAX_SCORE * (MAX(LEAST_BYTES, MIN(scores[i], most)) - LEAST_BYTES) /
                    (most - LEAST_BYTES);
    return any;
}
