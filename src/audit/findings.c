#include "findings.h"

#include "order.h"
#include "respread/acceptance.h"

/* A ReplicaSet keeps its copy of an annotation that its Deployment has dropped, so it is not asked.
 */
struct texts findings_accepted_for(const struct pod_info *pod, struct arena *arena)
{
    const struct owner *top = sched_top_owner(pod);
    const struct labels places[] = {pod->pod->meta.annotations,
                                    top ? top->meta.annotations : (struct labels){0},
                                    top ? top->template_annotations : (struct labels){0}};
    struct VEC(const char *) all = {0};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        struct texts names =
            acceptance_names(labels_get(places[i], ANNOTATION_AUDIT_IGNORE), arena);
        EACH (name, names)
            if (!texts_have((struct texts){all.items, all.count}, *name))
                VEC_PUSH(arena, &all, *name);
    }
    return (struct texts){all.items, all.count};
}

void findings_add(struct audit *audit, struct finding finding, struct texts accepted)
{
    if (texts_have(accepted, finding.check)) {
        VEC_PUSH(&audit->arena, &audit->accepted, finding);
        return;
    }
    VEC_PUSH(&audit->arena, &audit->findings, finding);
    audit->severities[finding.severity]++;
}

static int compare_findings(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    int order = descending(a->severity, b->severity);
    order = order ? order : text_compare(a->check, b->check);
    order = order ? order : compare_workloads(a->workload, b->workload);
    return order ? order : text_compare(a->cause, b->cause);
}

void findings_sort(struct audit *audit)
{
    VEC_SORT(&audit->findings, compare_findings);
    VEC_SORT(&audit->accepted, compare_findings);
}
