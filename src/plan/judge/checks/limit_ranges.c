#include "limit_ranges.h"

/* What a container, or a whole pod, states of one resource; 0 where it states nothing. */
struct stated {
    int64_t request_milli;
    int64_t limit_milli;
};

static bool is_under(struct stated stated, int64_t min_milli)
{
    return stated.request_milli < min_milli ||
           (stated.limit_milli && stated.limit_milli < min_milli);
}

static bool is_over(struct stated stated, int64_t max_milli)
{
    return !stated.limit_milli || MAX(stated.limit_milli, stated.request_milli) > max_milli;
}

static bool bursts_too_far(struct stated stated, int64_t ratio_milli)
{
    return !stated.request_milli || !stated.limit_milli ||
           (double)stated.limit_milli / (double)stated.request_milli * 1000 > (double)ratio_milli;
}

/* A default limit is given whatever the request, and may make the pod invalid. */
static bool asks_beyond_default(struct stated stated, int64_t default_milli)
{
    return stated.limit_milli == default_milli && stated.request_milli > default_milli;
}

struct breach {
    const char *key; /* of the LimitRange; NULL if none is broken */
    const struct amount *bound;
};

/* `part` is the pod's containers, or just one of them. */
static struct breach find_breach(const struct limit_item *item, const struct pod_spec *part)
{
    const struct pod pod = {.spec = part};
    const struct {
        const char *key;
        struct amounts bounds;
        bool (*breaks)(struct stated stated, int64_t bound_milli);
    } checks[] = {
        {"min", item->min, is_under},
        {"max", item->max, is_over},
        {"maxLimitRequestRatio", item->max_ratio, bursts_too_far},
        {"default", item->default_limits, asks_beyond_default},
    };
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        EACH (bound, checks[i].bounds) {
            struct stated stated = {pod_request(&pod, bound->name, REQUEST_PLAIN),
                                    pod_request(&pod, bound->name, REQUEST_LIMITS)};
            if (checks[i].breaks(stated, bound->milli))
                return (struct breach){checks[i].key, bound};
        }
    }
    return (struct breach){0};
}

static struct hold check_each(const struct limit_range *range, const struct limit_item *item,
                              struct containers containers)
{
    EACH (container, containers) {
        struct breach breach = find_breach(item, &(struct pod_spec){.containers = {container, 1}});
        if (breach.key)
            return HOLD_WITH(
                CONTAINER_OUT_OF_RANGE,
                .texts = {range->meta.name, container->name, breach.key, breach.bound->name},
                .numbers = {breach.bound->milli});
    }
    return NO_HOLD;
}

static struct hold check_item(const struct limit_range *range, const struct limit_item *item,
                              const struct pod_spec *spec)
{
    if (text_eq(item->type, "Container")) {
        struct hold hold = check_each(range, item, spec->containers);
        return hold.cause ? hold : check_each(range, item, spec->init_containers);
    }
    if (!text_eq(item->type, "Pod"))
        return NO_HOLD;
    struct pod_spec without_overhead = *spec;
    without_overhead.overhead = (struct amounts){0};
    struct breach breach = find_breach(item, &without_overhead);
    if (!breach.key)
        return NO_HOLD;
    return HOLD_WITH(POD_OUT_OF_RANGE, .texts = {range->meta.name, breach.key, breach.bound->name},
                     .numbers = {breach.bound->milli});
}

struct hold check_limit_ranges(const struct view *view, const struct ledger *ledger,
                               struct intent intent)
{
    (void)ledger;
    const struct pod *replacement = sched_replacement(view->sched, intent.pod)->pod;
    struct objects ranges =
        store_list_in(view->options->store, KIND_LIMIT_RANGE, replacement->meta.namespace);
    EACH (object, ranges) {
        const struct limit_range *range = *object;
        EACH (item, range->limits) {
            struct hold hold = check_item(range, item, replacement->spec);
            if (hold.cause)
                return hold;
        }
    }
    return NO_HOLD;
}
