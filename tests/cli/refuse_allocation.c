/* Preloaded, it refuses the allocation whose number is in REFUSED_ALLOCATION, counting from 1 at
 * the start of the program. With 0 it refuses none, and prints how many there were. */
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);
void *__libc_realloc(void *block, size_t bytes);

static long made, refused = -1;

__attribute__((constructor)) static void start(void)
{
    const char *number = getenv("REFUSED_ALLOCATION");
    refused = number ? strtol(number, NULL, 10) : 0;
}

__attribute__((destructor)) static void finish(void)
{
    if (refused == 0)
        fprintf(stderr, "allocations: %ld\n", made);
}

static bool refuses(void)
{
    if (refused < 0 || ++made != refused)
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t bytes)
{
    return refuses() ? NULL : __libc_malloc(bytes);
}

void *calloc(size_t count, size_t bytes)
{
    return refuses() ? NULL : __libc_calloc(count, bytes);
}

void *realloc(void *block, size_t bytes)
{
    return refuses() ? NULL : __libc_realloc(block, bytes);
}
