#include "emu/isa/tlb.h"

#include <string.h>

void isa_tlb_reset(struct isa_tlb *tlb, const struct isa_memory *memory)
{
    tlb->memory = memory;
    tlb->reuse = NULL;
    tlb->last_entry = (memory->follows_each_page ? ISA_TLB_ENTRIES : ISA_TLB_FEW_ENTRIES) - 1;
    tlb->stamp++;
}

static bool covers(const struct isa_tlb *tlb, const struct isa_tlb_sample *sample, uint64_t number,
                   bool write)
{
    const struct isa_page *page = &sample->page;
    uint64_t first = sample->number - page->alike_before;
    return sample->stamp == tlb->stamp && (page->writable || !write) &&
           sample->number / ISA_REGION_PAGES == number / ISA_REGION_PAGES &&
           number - first <= (uint64_t)page->alike_before + page->alike_after;
}

__attribute__((noinline)) static bool ask_driver(struct isa_tlb *tlb, struct isa_tlb_sample *sample,
                                                 uint64_t address, bool write)
{
    struct isa_page page = {0};
    if (!tlb->memory->translate(tlb->memory->context, address, write, &page))
        return false;
    *sample = (struct isa_tlb_sample){address / ISA_PAGE_BYTES, tlb->stamp, page,
                                      isa_reuse_region(tlb->reuse, address)};
    return true;
}

const struct isa_page *isa_tlb_fill(struct isa_tlb *tlb, struct isa_tlb_entry *entry,
                                    uint64_t address, bool write)
{
    uint64_t number = address / ISA_PAGE_BYTES, region = number / ISA_REGION_PAGES;
    struct isa_tlb_sample *sample =
        &tlb->samples[(region + region / ISA_TLB_SAMPLES * 157) % ISA_TLB_SAMPLES];
    if (!covers(tlb, sample, number, write) && !ask_driver(tlb, sample, address, write))
        return NULL;
    entry->number = number;
    entry->stamp = tlb->stamp;
    entry->page = sample->page;
    entry->page.host = sample->page.host + (int64_t)(number - sample->number) * ISA_PAGE_BYTES;
    entry->use = sample->region ? isa_region_page(sample->region, number) : &tlb->uncounted;
    /* The data that a kernel streams through push these tables out of the host's caches. */
    __builtin_prefetch(entry + 1, 1);
    __builtin_prefetch(entry->use + 1, 1);
    return &entry->page;
}

bool isa_tlb_read(struct isa_tlb *tlb, uint64_t *address, void *to, unsigned bytes)
{
    isa_tlb_refresh(tlb);
    for (unsigned done = 0; done < bytes;) {
        const struct isa_page *page = isa_tlb_find(tlb, *address, false);
        if (!page)
            return false;
        unsigned part = isa_within_page(*address, bytes - done);
        memcpy((unsigned char *)to + done, page->host + *address % ISA_PAGE_BYTES, part);
        *address += part;
        done += part;
    }
    return true;
}
