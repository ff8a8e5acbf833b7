#include "triggers.h"

#include <stdio.h>
#include <stdlib.h>

#include "respread/map.h"

static uint64_t fold(uint64_t digest, const char *text)
{
    return digest * 31 + (text ? map_hash(text, strlen(text)) : 0);
}

static struct node_print print_of(const struct node *node)
{
    struct node_print print = {.identity = fold(fold(0, node->meta.name), node->meta.uid),
                               .usable = node_is_ready(node) && !node->unschedulable,
                               .draining = node_is_being_drained(node)};
    EACH (label, node->meta.labels)
        print.shape = fold(fold(print.shape, label->key), label->value);
    EACH (taint, node->taints)
        if (!taint_steers_for(taint, NULL))
            print.shape = fold(fold(print.shape + taint->effect, taint->key), taint->value);
    return print;
}

static int compare_prints(const void *a, const void *b)
{
    const struct node_print *left = a, *right = b;
    return (left->identity > right->identity) - (left->identity < right->identity);
}

static const char is_drained[] = "is being drained";

static const char *change_of(const struct triggers *triggers, const struct node_print *now)
{
    const struct node_print *before =
        triggers->nodes.count ? bsearch(now, triggers->nodes.items, triggers->nodes.count,
                                        sizeof *now, compare_prints)
                              : NULL;
    if (!before)
        return "joined";
    if (triggers->assists_drains && now->draining && !before->draining)
        return is_drained;
    if (now->usable && !before->usable)
        return "takes pods again";
    return now->shape != before->shape ? "has other labels or taints" : NULL;
}

void triggers_observe(struct triggers *triggers, const struct store *store, int64_t now_ms)
{
    uint64_t version = store_kind_version(store, KIND_NODE);
    if (triggers->primed && version == triggers->version)
        return;
    __typeof__(triggers->nodes) prints = {0};
    struct objects nodes = store_list(store, KIND_NODE);
    EACH (item, nodes) {
        const struct node *node = *item;
        struct node_print print = print_of(node);
        VEC_PUSH(NULL, &prints, print);
        const char *change = triggers->primed ? change_of(triggers, &print) : NULL;
        if (!change)
            continue;
        triggers->last_ms = now_ms;
        triggers->urgent |= change == is_drained;
        if (!triggers->first_ms || change == is_drained) {
            triggers->first_ms = now_ms;
            (void)snprintf(triggers->cause, sizeof triggers->cause, "node %s %s", node->meta.name,
                           change);
        }
    }
    VEC_SORT(&prints, compare_prints);
    free(triggers->nodes.items);
    triggers->nodes = prints;
    triggers->version = version;
    triggers->primed = true;
}

/* When the node will have been Ready for `settle_ms`, or 0 if it takes no pods. */
static int64_t settles_at(const struct node *node, int64_t settle_ms)
{
    const struct condition *ready = conditions_find(node->conditions, "Ready");
    if (!ready || !node_is_ready(node) || node->unschedulable)
        return 0;
    return (ready->changed_ms ? ready->changed_ms : node->meta.created_ms) + settle_ms;
}

static bool is_due(int64_t first_ms, int64_t last_ms, int64_t now_ms)
{
    return now_ms >= MIN(last_ms + TRIGGER_QUIET_MS, first_ms + TRIGGER_LATEST_MS);
}

const char *triggers_due(struct triggers *triggers, const struct store *store, int64_t settle_ms,
                         int64_t now_ms)
{
    if (triggers->first_ms)
        return triggers->urgent || is_due(triggers->first_ms, triggers->last_ms, now_ms)
                   ? triggers->cause
                   : NULL;

    /* Settling changes no object, so it is worked out from the times. */
    const struct node *settled = NULL;
    int64_t first_ms = now_ms, last_ms = 0;
    struct objects nodes = store_list(store, KIND_NODE);
    EACH (node, nodes) {
        int64_t at_ms = settles_at(*node, settle_ms);
        if (at_ms <= triggers->cycle_ms || at_ms > now_ms)
            continue;
        settled = settled ? settled : *node;
        first_ms = MIN(first_ms, at_ms);
        last_ms = MAX(last_ms, at_ms);
    }
    if (!settled || !is_due(first_ms, last_ms, now_ms))
        return NULL;
    (void)snprintf(triggers->cause, sizeof triggers->cause, "node %s has settled",
                   settled->meta.name);
    return triggers->cause;
}

void triggers_reset(struct triggers *triggers, int64_t now_ms)
{
    triggers->first_ms = 0;
    triggers->urgent = false;
    triggers->cycle_ms = now_ms;
}

void triggers_free(struct triggers *triggers)
{
    free(triggers->nodes.items);
}
