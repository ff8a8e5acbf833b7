#include "respread/youngest.h"

int64_t youngest_pod_ms(const struct store *store, const char *namespace)
{
    struct objects pods = store_list_in(store, KIND_POD, namespace);
    int64_t youngest_ms = 0;
    EACH (object, pods) {
        const struct meta *meta = *object;
        const struct owner_reference *owner = meta_controller(meta);
        if (owner && !text_eq(owner->kind, "Node"))
            youngest_ms = MAX(youngest_ms, meta->created_ms);
    }
    return youngest_ms;
}
