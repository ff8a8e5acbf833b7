#include "hold.h"

#include <inttypes.h>

#include "respread/buffer.h"
#include "respread/clock.h"
#include "respread/quantity.h"

#define CAUSE_ROW(name, reason, words) [CAUSE_##name] = {HOLD_##reason, words},
static const struct {
    enum hold_reason reason;
    const char *words;
} causes[] = {[CAUSE_NONE] = {HOLD_NONE, ""}, HOLD_CAUSES(CAUSE_ROW)};

#define ADVICE_ROW(name, words) [ADVICE_##name] = (words),
static const char *const advice[] = {[ADVICE_NONE] = "", HOLD_ADVICE(ADVICE_ROW)};

#define CAUSE_REMEDY_ROW(name, words) [CAUSE_##name] = (words),
static const char *const cause_remedies[COUNT_OF(causes)] = {CAUSE_REMEDIES(CAUSE_REMEDY_ROW)};

#define REMEDY_ROW(name, words) [REMEDY_##name] = (words),
static const char *const remedies[] = {REMEDIES(REMEDY_ROW)};

enum hold_reason hold_reason(struct hold hold)
{
    return causes[hold.cause].reason;
}

bool hold_is_by_landing(struct hold hold)
{
    return hold_reason(hold) >= HOLD_NO_ROOM && hold_reason(hold) <= HOLD_UNCERTAIN;
}

unsigned hold_settings(struct hold hold, const struct policy *policy)
{
    const bool suggested[SETTING_COUNT] = {
        [SETTING_SCRATCH_STORAGE] = hold.cause == CAUSE_LOCAL_STORAGE && !policy->scratch_storage,
        [SETTING_SURGE] = hold.cause == CAUSE_BUDGET_SPENT && policy->surge == SURGE_NEVER,
        [SETTING_STEERING] =
            hold.advice == ADVICE_STEERING || hold.advice == ADVICE_STEERING_OR_CONSTRAINT,
        [SETTING_CAPS] = hold.cause == CAUSE_CAP,
    };
    unsigned settings = hold.settings;
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        settings |= (unsigned)suggested[setting] << setting;
    return settings;
}

static void fill_in(const char *words, const struct facts *facts, struct buffer *out)
{
    const char *const *text = facts->texts;
    const int64_t *number = facts->numbers;
    int64_t last = 0;
    for (const char *mark; (mark = strchr(words, '%')); words = mark + 2) {
        buffer_add(out, words, (size_t)(mark - words));
        switch (mark[1]) {
        case 's':
            buffer_add_text(out, *text++);
            break;
        case 'd':
            buffer_printf(out, "%" PRId64, last = *number++);
            break;
        case 't':
            buffer_add_text(out, clock_time(*number++).text);
            break;
        case 'u':
            buffer_add_text(out, clock_duration(*number++).text);
            break;
        case 'q':
            quantity_format(*number++, out);
            break;
        case 'v':
            buffer_add_text(out, *number++ == 1 ? "is" : "are");
            break;
        default:
            buffer_add_text(out, text_plural((size_t)last));
            break;
        }
    }
    buffer_add_text(out, words);
}

const char *hold_words(struct hold hold, struct pool *pool)
{
    struct buffer text = {0};
    fill_in(causes[hold.cause].words, &hold.facts, &text);
    if (hold.advice) {
        buffer_add_text(&text, "; ");
        fill_in(advice[hold.advice], &(struct facts){.texts = {hold.advice_text}}, &text);
    }
    const char *words = pool_text(pool, buffer_text(&text));
    buffer_free(&text);
    return words;
}

const char *hold_remedy_words(struct hold hold, enum remedy remedy, struct pool *pool)
{
    const char *words = remedy == REMEDY_BY_CAUSE ? cause_remedies[hold.cause] : remedies[remedy];
    if (!words)
        return NULL;
    struct buffer text = {0};
    fill_in(words, &hold.facts, &text);
    words = pool_text(pool, buffer_text(&text));
    buffer_free(&text);
    return words;
}
