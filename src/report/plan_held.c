/* A plan has a pod under each strategy that wanted it moved. People want it once. */
#include "plan_digest.h"
#include "respread/map.h"

static void add_block(struct held_group *group, struct block block, struct arena *arena)
{
    EACH_POINTER (known, group->blocks)
        if (known->reason == block.reason && text_eq(known->message, block.message))
            return;
    VEC_PUSH(arena, &group->blocks, arena_copy(arena, &block, sizeof block));
}

static void add_entry(struct held_group *group, const struct held *held, struct arena *arena)
{
    add_block(group, (struct block){held->reason, held->message ? held->message : ""}, arena);
    EACH (block, held->also)
        add_block(group, *block, arena);
    if (held->next &&
        !texts_have((struct texts){group->steps.items, group->steps.count}, held->next))
        VEC_PUSH(arena, &group->steps, held->next);
}

static void describe(const struct held_group *group, struct buffer *out)
{
    buffer_clear(out);
    EACH_POINTER (block, group->blocks)
        buffer_printf(out, "%s %s\n", hold_reason_name(block->reason), block->message);
    EACH_POINTER (step, group->steps)
        buffer_printf(out, "%s\n", step);
}

/* One group for each pod. An entry that names none is about pods that a dry run only imagines. */
static struct held_groups gather(const struct section *section, struct arena *arena)
{
    struct held_groups groups = {0};
    struct map by_pod = {.arena = arena};
    EACH_POINTER (held, section->held) {
        for (size_t i = 0; i < MAX(1, held->pods.count); i++) {
            const char *pod =
                held->pods.count ? held->pods.items[i] : "the plan's own replacements";
            void **slot = map_slot_text(&by_pod, pod);
            if (!*slot) {
                struct held_group *group = *slot = ARENA_NEW(arena, struct held_group);
                VEC_PUSH(arena, &group->pods, pod);
                VEC_PUSH(arena, &groups, group);
            }
            add_entry(*slot, held, arena);
        }
    }
    return groups;
}

struct held_groups section_group_held(const struct section *section, struct arena *arena)
{
    struct held_groups pods = gather(section, arena), groups = {0};
    struct map by_words = {.arena = arena};
    struct buffer words = {0};
    EACH_POINTER (own, pods) {
        describe(own, &words);
        void **slot = map_slot_text(&by_words, buffer_text(&words));
        struct held_group *like = *slot;
        if (like)
            VEC_PUSH(arena, &like->pods, own->pods.items[0]);
        else
            VEC_PUSH(arena, &groups, *slot = own);
    }
    buffer_free(&words);
    return groups;
}
