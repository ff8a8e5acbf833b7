/* Counting pods by node, and by domain. */
#include "core.h"

/* A tally is sorted by node. This is where the node's entry is, or belongs. */
static size_t position(const struct tally *tally, int node)
{
    size_t low = 0, high = tally->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (tally->items[middle].node < node)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void tally_add(struct arena *arena, struct tally *tally, int node, enum presence presence,
               int count)
{
    size_t at = position(tally, node);
    if (at == tally->count || tally->items[at].node != node)
        VEC_INSERT(arena, tally, at, (struct tally_entry){.node = node});
    *(presence == PRESENCE_LIVE ? &tally->items[at].live : &tally->items[at].terminating) += count;
}

void sums_clear(struct sums *sums)
{
    EACH (domain, sums->touched)
        sums->of[*domain] = 0;
    sums->touched.count = 0;
}

void sums_add(struct sums *sums, int domain, int amount)
{
    if (domain < 0 || !amount)
        return;
    if (!sums->of[domain])
        sums->touched.items[sums->touched.count++] = domain;
    sums->of[domain] += amount;
}

void sums_add_tally(struct sums *sums, const struct tally *tally, const struct topology *topology)
{
    EACH (entry, *tally)
        sums_add(sums, topology->domain_of[entry->node], entry->live + entry->terminating);
}
