/* Sets of small numbers, as arrays of words. The caller knows how many bits a set has. */
#ifndef RESPREAD_BITSET_H
#define RESPREAD_BITSET_H

#include <stdbool.h>
#include <stdint.h>

#include "respread/memory.h"

static inline size_t bitset_words(size_t bits)
{
    return (bits + 63) / 64;
}

static inline uint64_t *bitset_new(struct arena *arena, size_t bits)
{
    return ARENA_ARRAY(arena, uint64_t, bitset_words(bits));
}

static inline bool bitset_has(const uint64_t *set, int bit)
{
    return set[(unsigned)bit / 64] >> ((unsigned)bit % 64) & 1;
}

static inline void bitset_add(uint64_t *set, int bit)
{
    set[(unsigned)bit / 64] |= UINT64_C(1) << ((unsigned)bit % 64);
}

static inline void bitset_remove(uint64_t *set, int bit)
{
    set[(unsigned)bit / 64] &= ~(UINT64_C(1) << ((unsigned)bit % 64));
}

static inline bool bitset_is_empty(const uint64_t *set, size_t bits)
{
    for (size_t i = 0; i < bitset_words(bits); i++)
        if (set[i])
            return false;
    return true;
}

static inline void bitset_intersect(uint64_t *set, const uint64_t *other, size_t bits)
{
    for (size_t i = 0; i < bitset_words(bits); i++)
        set[i] &= other[i];
}

#endif
