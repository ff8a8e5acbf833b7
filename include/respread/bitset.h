/* Sets of small numbers, as arrays of words. The caller knows how many bits a set has. */
#ifndef RESPREAD_BITSET_H
#define RESPREAD_BITSET_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "respread/memory.h"

static inline size_t bitset_words(size_t bits)
{
    return (bits + 63) / 64;
}

static inline uint64_t *bitset_new(struct arena *arena, size_t bits)
{
    return ARENA_ARRAY(arena, uint64_t, bitset_words(bits));
}

/* NULL stands for the empty set. */
static inline uint64_t *bitset_copy(struct arena *arena, const uint64_t *set, size_t bits)
{
    return set ? arena_copy(arena, set, bitset_words(bits) * sizeof *set) : bitset_new(arena, bits);
}

static inline void bitset_clear(uint64_t *set, size_t bits)
{
    memset(set, 0, bitset_words(bits) * sizeof *set);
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

static inline void bitset_unite(uint64_t *set, const uint64_t *other, size_t bits)
{
    for (size_t i = 0; i < bitset_words(bits); i++)
        set[i] |= other[i];
}

static inline void bitset_subtract(uint64_t *set, const uint64_t *other, size_t bits)
{
    for (size_t i = 0; i < bitset_words(bits); i++)
        set[i] &= ~other[i];
}

static inline bool bitset_overlaps(const uint64_t *set, const uint64_t *other, size_t bits)
{
    for (size_t i = 0; i < bitset_words(bits); i++)
        if (set[i] & other[i])
            return true;
    return false;
}

static inline bool bitset_is_within(const uint64_t *set, const uint64_t *other, size_t bits)
{
    for (size_t i = 0; i < bitset_words(bits); i++)
        if (set[i] & ~other[i])
            return false;
    return true;
}

static inline size_t bitset_count(const uint64_t *set, size_t bits)
{
    size_t count = 0;
    for (size_t i = 0; i < bitset_words(bits); i++)
        count += (size_t)__builtin_popcountll(set[i]);
    return count;
}

/* The least member that is not below `bit`, or -1. */
static inline int bitset_next(const uint64_t *set, int bit, size_t bits)
{
    uint64_t from = ~UINT64_C(0) << ((unsigned)bit % 64);
    for (size_t i = (unsigned)bit / 64; i < bitset_words(bits); i++, from = ~UINT64_C(0))
        if (set[i] & from)
            return (int)(64 * i) + __builtin_ctzll(set[i] & from);
    return -1;
}

/* Writes the members to `out`, from the least up, and returns how many there are. */
static inline size_t bitset_list(const uint64_t *set, size_t bits, int *out)
{
    size_t count = 0;
    for (size_t i = 0; i < bitset_words(bits); i++)
        for (uint64_t word = set[i]; word; word &= word - 1)
            out[count++] = (int)(64 * i) + __builtin_ctzll(word);
    return count;
}

/* Neighbours in a list mostly share a word, which is then written once for all of them. */
static inline void bitset_add_all(uint64_t *set, const int *members, size_t count)
{
    for (size_t i = 0; i < count;) {
        unsigned at = (unsigned)members[i] / 64;
        uint64_t word = 0;
        for (; i < count && (unsigned)members[i] / 64 == at; i++)
            word |= UINT64_C(1) << ((unsigned)members[i] % 64);
        set[at] |= word;
    }
}

/* Visits each member, from the least up. */
#define EACH_BIT(bit, set, bits)                                                                   \
    for (int bit = bitset_next(set, 0, bits); (bit) >= 0; (bit) = bitset_next(set, (bit) + 1, bits))

#endif
