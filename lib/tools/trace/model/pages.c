#include "tools/trace/model/pages.h"

#include "base/util.h"

#include <stdlib.h>

enum { CHUNK_PAGES = 512, CHUNK_BYTES = CHUNK_PAGES * UMX_PAGE_BYTES };

struct chunk {
    struct range at;
    struct page pages[CHUNK_PAGES];
};

static struct page *page_in(struct chunk *chunk, uint64_t address)
{
    return &chunk->pages[address / UMX_PAGE_BYTES % CHUNK_PAGES];
}

/* The latest chunk is cached. Pages are visited in order, millions at a time, and the traced
 * program has to wait if the model falls behind. */
static struct chunk *chunk_at(const struct process *process, uint64_t address)
{
    struct chunk *recent = process->recent_pages;
    return recent && address - recent->at.start < CHUNK_BYTES
               ? recent
               : ranges_first(&process->pages, range_of(address, 1));
}

struct page *pages_get(struct process *process, uint64_t address)
{
    struct chunk *chunk = chunk_at(process, address);
    if (!chunk) {
        chunk = model_new(sizeof *chunk);
        chunk->at = range_of(umx_round_down(address, CHUNK_BYTES), CHUNK_BYTES);
        ranges_add(&process->pages, &chunk->at);
    }
    process->recent_pages = chunk;
    return page_in(chunk, address);
}

struct page pages_peek(const struct process *process, uint64_t address)
{
    struct chunk *chunk = chunk_at(process, address);
    return chunk ? *page_in(chunk, address) : (struct page){0};
}

umx_grain pages_grain(const struct process *process, struct range range)
{
    uint64_t coarse = 0;
    struct range left = range_pages(range);
    for (struct chunk *chunk; (chunk = ranges_first(&process->pages, left));) {
        struct range part = range_common(chunk->at, left);
        PAGES_FOREACH (address, part)
            coarse += page_in(chunk, address)->coarse ? UMX_PAGE_BYTES : 0;
        left.start = chunk->at.end;
    }
    return !coarse                                     ? UMX_GRAIN_FINE
           : coarse == range_bytes(range_pages(range)) ? UMX_GRAIN_COARSE
                                                       : UMX_GRAIN_MIXED;
}

static bool is_blank(const struct chunk *chunk)
{
    const unsigned char *bytes = (const unsigned char *)chunk->pages;
    return !bytes[0] && memcmp(bytes, bytes + 1, sizeof chunk->pages - 1) == 0;
}

void pages_forget(struct process *process, struct range range)
{
    for (struct chunk *chunk; (chunk = ranges_first(&process->pages, range));) {
        struct range part = range_common(chunk->at, range);
        PAGES_FOREACH (address, part)
            memset(page_in(chunk, address), 0, sizeof(struct page));
        range.start = chunk->at.end;
        if (is_blank(chunk)) {
            ranges_remove(&process->pages, &chunk->at);
            process->recent_pages = NULL;
            free(chunk);
        }
    }
}
