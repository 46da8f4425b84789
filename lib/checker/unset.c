#include "checker/unset.h"

#include "checker/state.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* A read by the CPU also maps the pages around it. */
enum { FAULT_AROUND_BYTES = 64 << 10, PAGES_PER_READ = 256, PRESENT_BIT = 63 };

static struct extent bits_of(const struct block *block, struct extent at)
{
    at = extent_common(at, block->at);
    return extent_of(at.start - extent_page(block->at.start).start, extent_bytes(at));
}

bit_word *unset_map_of(const struct block *block, uint64_t page)
{
    if (!block || !block->set || bits_are_all(block->set, bits_of(block, extent_page(page))))
        return NULL;
    return block->set + (page - extent_page(block->at.start).start) / WORD_BITS;
}

/* The file is not kept open, since a program may close all descriptors. */
static void read_page_tables(uint64_t page, uint64_t *entries, size_t count)
{
    long file = state_system_call(
        SYS_openat, (long[6]){AT_FDCWD, (long)"/proc/thread-self/pagemap", O_RDONLY | O_CLOEXEC});
    long bytes = (long)(count * sizeof *entries);
    long offset = (long)(page / UMX_PAGE_BYTES * sizeof *entries);
    if (state_system_call(SYS_pread64, (long[6]){file, (long)entries, bytes, offset}) != bytes)
        memset(entries, 0, count * sizeof *entries);
    state_system_call(SYS_close, (long[6]){file});
}

bool unset_cpu_has_touched(uint64_t page)
{
    uint64_t entry = 0;
    read_page_tables(page, &entry, 1);
    return entry >> PRESENT_BIT;
}

static void note_cpu_in(struct block *block, struct extent part)
{
    uint64_t entries[PAGES_PER_READ] = {0};
    if (!block->set)
        return;
    for (uint64_t page = part.start; page < part.end; page += sizeof entries / 8 * UMX_PAGE_BYTES) {
        struct extent batch = extent_common(part, extent_of(page, PAGES_PER_READ * UMX_PAGE_BYTES));
        if (bits_are_all(block->set, bits_of(block, batch)))
            continue;
        read_page_tables(page, entries, extent_bytes(batch) / UMX_PAGE_BYTES);
        EXTENT_PAGES (each, batch)
            if (entries[(each - page) / UMX_PAGE_BYTES] >> PRESENT_BIT)
                bits_set(block->set, bits_of(block, extent_page(each)));
    }
}

/* The mapping is a shared one, so its data stay. */
static void forget_cpu_in(struct block *block, struct extent part)
{
    (void)block;
    state_system_call(SYS_madvise,
                      (long[6]){(long)part.start, (long)extent_bytes(part), MADV_DONTNEED});
}

static void visit_around(struct extent at, void (*visit)(struct block *block, struct extent part))
{
    if (!block_is_device(blocks_first(extent_of(at.start, 1))))
        return;
    struct extent left = {umx_round_down(at.start, FAULT_AROUND_BYTES),
                          umx_round_up(at.end, FAULT_AROUND_BYTES)};
    for (struct block *block; (block = blocks_first(left)); left.start = block->room.end)
        if (block_is_device(block))
            visit(block, extent_pages(extent_common(block->at, left)));
}

void unset_note_cpu(struct extent at)
{
    visit_around(at, note_cpu_in);
}

void unset_forget_cpu(struct extent at)
{
    visit_around(at, forget_cpu_in);
}

void unset_copy(uint64_t to, uint64_t from, uint64_t bytes)
{
    struct block *target = blocks_first(extent_of(to, 1));
    const struct block *source = from ? blocks_first(extent_of(from, 1)) : NULL;
    if (!target || !target->set)
        return;
    struct extent goal = bits_of(target, extent_of(to, bytes));
    struct extent origin = extent_of(from, extent_bytes(goal));
    if (!source || !source->set || bits_are_all(source->set, bits_of(source, origin))) {
        bits_set(target->set, goal);
        return;
    }
    unset_note_cpu(origin);
    bits_copy(target->set, goal.start, source->set, bits_of(source, origin));
}
