#include "respread/storage.h"

const char *claim_class(const struct claim *claim)
{
    const char *annotated = labels_get(claim->meta.annotations, ANNOTATION_BETA_STORAGE_CLASS);
    return annotated ? annotated : claim->spec.storage_class ? claim->spec.storage_class : "";
}

bool claim_is_bound(const struct claim *claim)
{
    return !text_empty(claim->spec.volume_name) &&
           labels_get(claim->meta.annotations, ANNOTATION_BIND_COMPLETED);
}
