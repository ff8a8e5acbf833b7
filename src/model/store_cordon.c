#include "respread/store.h"

/* The node controller follows a cordon with a taint, which is what nodeTaintsPolicy looks at. */
const struct node *store_assume_cordon(struct store *store, const char *name)
{
    struct pool *pool = store_pool(store);
    struct arena arena = {0};
    const struct node *before = store_find(store, KIND_NODE, "", name);
    struct node *node = arena_copy(&arena, before, sizeof *node);
    struct taint *taints = ARENA_ARRAY(&arena, struct taint, node->taints.count + 1);
    size_t count = 0;
    EACH (taint, node->taints)
        if (!text_eq(taint->key, TAINT_UNSCHEDULABLE))
            memcpy(&taints[count++], taint, sizeof *taint);
    taints[count].key = pool_text(pool, TAINT_UNSCHEDULABLE);
    taints[count].value = pool_text(pool, "");
    taints[count++].effect = EFFECT_NO_SCHEDULE;
    node->taints = (struct taints){pool_array(pool, taints, count, sizeof *taints), count};
    node->unschedulable = true;
    store_put(store, pool_intern(pool, node, sizeof *node));
    arena_free(&arena);
    return before;
}
