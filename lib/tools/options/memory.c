#include "tools/options/memory.h"

#include "base/util.h"
#include "tools/options/options.h"

#include <stdlib.h>
#include <string.h>

#define HELD_BACK_BYTES (4 * UMX_MIB)
#define SPARE_BYTES (2 * UMX_MIB)

void exit_out_of_memory(void)
{
    static const char message[] =
        "umx: out of memory; raise the limit (ulimit -v, or the job's), or give less input\n";
    fwrite(message, 1, strlen(message), stderr);
    quick_exit(EXIT_CANNOT_TELL);
}

void *or_out_of_memory(void *block)
{
    if (!block)
        exit_out_of_memory();
    return block;
}

static void *allocate(size_t bytes)
{
    return or_out_of_memory(malloc(bytes));
}

void memory_guard(void)
{
    static char held_back[HELD_BACK_BYTES];
    setvbuf(stdout, held_back, _IOFBF, sizeof held_back);
    json_set_alloc_funcs(allocate, free);
}

void memory_check_room(size_t bytes)
{
    void *volatile spare = allocate(bytes + SPARE_BYTES); /* Or the compiler would drop it. */
    free(spare);
}
