#include "checker/store.h"

#include "checker/state.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STEP = 32, LARGEST_PIECE = 8192, CHUNK_BYTES = 16 << 20 };

struct piece {
    struct piece *next;
};

static struct piece *idle[LARGEST_PIECE / STEP + 1];
static char *unused;
static size_t unused_bytes;

/* MAP_NORESERVE also keeps the mapping from merging with the program's. */
static void *map(size_t bytes)
{
    static const char message[] = "umx: the checks have run out of memory; try --check none\n";
    long memory =
        state_system_call(SYS_mmap, (long[6]){0, (long)bytes, PROT_READ | PROT_WRITE,
                                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1});
    if (memory < 0) {
        state_system_call(SYS_write, (long[6]){STDERR_FILENO, (long)message, sizeof message - 1});
        abort();
    }
    state_system_call(SYS_madvise, (long[6]){memory, (long)bytes, MADV_NOHUGEPAGE});
    return (void *)memory;
}

void *store_new(size_t bytes)
{
    size_t steps = (bytes + STEP - 1) / STEP;
    if (bytes > LARGEST_PIECE)
        return map(bytes);
    struct piece *piece = idle[steps];
    if (piece) {
        idle[steps] = piece->next;
        __builtin_prefetch(piece->next);
        return memset(piece, 0, bytes);
    }
    if (unused_bytes < steps * STEP) {
        unused = map(CHUNK_BYTES);
        unused_bytes = CHUNK_BYTES;
    }
    unused_bytes -= steps * STEP;
    return unused + unused_bytes;
}

void store_free(void *memory, size_t bytes)
{
    struct piece *piece = memory;
    if (!memory)
        return;
    if (bytes > LARGEST_PIECE) {
        state_system_call(SYS_munmap, (long[6]){(long)memory, (long)bytes});
        return;
    }
    piece->next = idle[(bytes + STEP - 1) / STEP];
    idle[(bytes + STEP - 1) / STEP] = piece;
}
