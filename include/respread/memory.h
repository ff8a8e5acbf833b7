/* Heap and arena allocation. Running out of memory is fatal here, so no caller checks for NULL.
 * An arena belongs to one thread, and frees everything it gave out at once. */
#ifndef RESPREAD_MEMORY_H
#define RESPREAD_MEMORY_H

#include <stdarg.h>
#include <stddef.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define MUST_CHECK __attribute__((warn_unused_result))
#define NEVER_NULL __attribute__((returns_nonnull))

/* Under AddressSanitizer each allocation is its own block, so that overruns show. */
#if defined(__SANITIZE_ADDRESS__)
#define SEPARATE_BLOCKS 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SEPARATE_BLOCKS 1
#endif
#endif
#ifndef SEPARATE_BLOCKS
#define SEPARATE_BLOCKS 0
#endif

/* Zeroed; release with free(). */
NEVER_NULL void *memory_alloc(size_t count, size_t size);
/* The added part is not zeroed. */
NEVER_NULL void *memory_resize(void *old, size_t count, size_t size);
NEVER_NULL char *memory_text(const char *text);
/* glibc keeps freed pages that lie between live ones, and so would stay at its highest mark. */
void memory_return_free_pages(void);

/* A zeroed arena is empty and ready. */
struct arena {
    struct arena_block *blocks;
    char *next;
    size_t left;
    size_t block_size;
    size_t bytes; /* that it has given out */
};

/* Zeroed, and aligned for pointers and 64-bit numbers. */
NEVER_NULL void *arena_alloc(struct arena *arena, size_t count, size_t size);
NEVER_NULL void *arena_copy(struct arena *arena, const void *bytes, size_t size);
NEVER_NULL char *arena_text(struct arena *arena, const char *text);
NEVER_NULL char *arena_text_n(struct arena *arena, const char *text, size_t length);
NEVER_NULL char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
NEVER_NULL char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
    PRINTF_LIKE(2, 0);
/* Leaves the arena empty and ready. */
void arena_free(struct arena *arena);

#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

#endif
