#include "tools/options/memory.h"

#include "base/util.h"
#include "tools/options/options.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define HELD_BACK_BYTES (4 * UMX_MIB)
#define STACK_BYTES (512 * UMX_KIB)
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

/* If the stack cannot grow later, the process dies of SIGSEGV with no message. So the stack is
 * grown now, while there is memory. */
__attribute__((noinline)) static void grow_stack(void)
{
    volatile char depth[STACK_BYTES];
    depth[0] = 0;
    (void)depth[0];
}

void memory_guard(void)
{
    struct rlimit stack;
    static char held_back[HELD_BACK_BYTES];
    setvbuf(stdout, held_back, _IOFBF, sizeof held_back);
    json_set_alloc_funcs(allocate, free);
    void *room = mmap(NULL, STACK_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        exit_out_of_memory();
    munmap(room, STACK_BYTES);
    if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur >= 8 * STACK_BYTES)
        grow_stack();
}

void memory_check_room(size_t bytes)
{
    /* Without volatile, the compiler would remove this allocation. */
    void *volatile spare = allocate(bytes + SPARE_BYTES);
    free(spare);
}
