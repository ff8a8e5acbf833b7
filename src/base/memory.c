#include "respread/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "respread/buffer.h"
#include "respread/list.h"

enum {
    FIRST_BLOCK = 4096,
    LARGEST_BLOCK = 64 * 1024,
    OWN_BLOCK_FROM = 2048,
    ALIGNMENT = 8
};

struct arena_block {
    struct arena_block *next;
    size_t size;
    int64_t data[];
};

static _Noreturn void out_of_memory(void)
{
    (void)fputs("respread: out of memory\n", stderr);
    _Exit(EXIT_FAILURE);
}

static size_t product(size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 2)
        out_of_memory();
    return total ? total : 1;
}

void *memory_alloc(size_t count, size_t size)
{
    void *memory = calloc(1, product(count, size));
    if (!memory)
        out_of_memory();
    return memory;
}

void *memory_resize(void *old, size_t count, size_t size)
{
    void *memory = realloc(old, product(count, size));
    if (!memory)
        out_of_memory();
    return memory;
}

void memory_return_free_pages(void)
{
#ifdef __GLIBC__
    (void)malloc_trim(0);
#endif
}

char *memory_text(const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(memory_alloc(size, 1), text, size);
}

static void *add_block(struct arena *arena, size_t size)
{
    struct arena_block *block = memory_alloc(1, sizeof *block + size);
    block->next = arena->blocks;
    block->size = size;
    arena->blocks = block;
    return block->data;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t total = product(count, size);
    arena->bytes += total;
    if (SEPARATE_BLOCKS || total >= OWN_BLOCK_FROM)
        return add_block(arena, total);

    total = (total + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->next || total > arena->left) {
        arena->block_size = MIN(MAX(arena->block_size * 2, FIRST_BLOCK), LARGEST_BLOCK);
        arena->next = add_block(arena, arena->block_size);
        arena->left = arena->block_size;
    }
    void *memory = arena->next;
    arena->next += total;
    arena->left -= total;
    return memory;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_alloc(arena, 1, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_text(struct arena *arena, const char *text)
{
    return arena_text_n(arena, text, strlen(text));
}

char *arena_text_n(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, 1, length + 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
    struct buffer buffer = {0};
    buffer_vprintf(&buffer, format, arguments);
    char *text = arena_text_n(arena, buffer.bytes, buffer.length);
    buffer_free(&buffer);
    return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_free(struct arena *arena)
{
    for (struct arena_block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *arena = (struct arena){0};
}

/* ThreadSanitizer cannot see GLib's locks, which are bare futexes, and would take the memory that
 * they guard for a race. It asks the program for this list. */
#ifdef __SANITIZE_THREAD__
const char *__tsan_default_suppressions(void);
const char *__tsan_default_suppressions(void)
{
    return "called_from_lib:libglib-2.0.so\n";
}
#endif
