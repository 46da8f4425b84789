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

/** The entries of the page tables for some pages, which are read when they are first needed. */
struct entries {
    struct extent pages;
    uint64_t words[PAGES_PER_READ];
};

static bool is_present(struct entries *entries, uint64_t page, uint64_t end)
{
    if (!extents_meet(entries->pages, extent_page(page))) {
        entries->pages = (struct extent){page, MIN(end, page + PAGES_PER_READ * UMX_PAGE_BYTES)};
        read_page_tables(page, entries->words, extent_bytes(entries->pages) / UMX_PAGE_BYTES);
    }
    return entries->words[(page - entries->pages.start) / UMX_PAGE_BYTES] >> PRESENT_BIT;
}

/** The pages that a CPU access in @p at can have mapped. Empty unless @p at is in device memory. */
static struct extent around(struct extent at)
{
    if (!(state.checks & (CHECK_UNSET | CHECK_TRAFFIC)) ||
        !block_is_device(blocks_first(extent_of(at.start, 1))))
        return (struct extent){0};
    return (struct extent){umx_round_down(at.start, FAULT_AROUND_BYTES),
                           umx_round_up(at.end, FAULT_AROUND_BYTES)};
}

void unset_note_cpu(struct extent at)
{
    struct entries entries = {0};
    struct extent left = around(at);
    for (struct block *block; (block = blocks_first(left)); left.start = block->room.end) {
        struct extent part = extent_common(block->at, left);
        EXTENT_PAGES (page, part)
            if (unset_map_of(block, page) && is_present(&entries, page, left.end))
                bits_set(block->set, bits_of(block, extent_page(page)));
    }
}

/* The mapping is shared, so MADV_DONTNEED keeps its data. */
static void drop_page_tables(struct extent at)
{
    struct extent pages = extent_pages(at);
    if (extent_bytes(pages))
        state_system_call(SYS_madvise,
                          (long[6]){(long)pages.start, (long)extent_bytes(pages), MADV_DONTNEED});
}

void unset_forget_cpu(struct extent at)
{
    struct extent left = around(at), run = {0};
    for (struct block *block; (block = blocks_first(left)); left.start = block->room.end) {
        struct extent part = extent_common(block->room, left);
        if (!block_is_device(block))
            continue;
        if (part.start != run.end) {
            drop_page_tables(run);
            run.start = part.start;
        }
        run.end = part.end;
    }
    drop_page_tables(run);
}

/* Only whole pages are dropped, since a pool can put several blocks in one page. */
void unset_start(const struct block *block)
{
    if (block->set)
        drop_page_tables((struct extent){umx_round_up(block->room.start, UMX_PAGE_BYTES),
                                         umx_round_down(block->room.end, UMX_PAGE_BYTES)});
}

void unset_excuse(const struct block *block)
{
    if (block->set)
        bits_set(block->set, bits_of(block, block->at));
}

void unset_copy(uint64_t to, uint64_t from, uint64_t bytes)
{
    struct block *target = blocks_first(extent_of(to, 1));
    const struct block *source = from ? blocks_first(extent_of(from, 1)) : NULL;
    if (!target || !target->set || target->is_shared)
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
