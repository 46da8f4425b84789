/* One thread's cache of the driver's translations.
 *
 * Instructions look pages up in @c entries. A page that is not there is made from a page nearby, if
 * the driver has said that the two are alike. So an array costs one translation for each region. */
#ifndef UMX_EMU_ISA_TLB_H
#define UMX_EMU_ISA_TLB_H

#include "emu/isa/reuse.h"

#include <stdatomic.h>
#include <stddef.h>

/** Few entries stay in the host's caches. All are used only if the driver follows each page, since
 * a miss then costs a question. */
enum { ISA_TLB_FEW_ENTRIES = 4096, ISA_TLB_ENTRIES = 1 << 16, ISA_TLB_SAMPLES = 1024 };

struct isa_tlb_entry {
    uint64_t number;
    uint64_t stamp; /**< Valid while it equals the TLB's. */
    struct isa_page page;
    struct isa_page_use *use;
};

/** The driver's latest answer for a page of some region. */
struct isa_tlb_sample {
    uint64_t number;
    uint64_t stamp;
    struct isa_page page;
    struct isa_region *region; /**< NULL if accesses are not noted. */
};

struct isa_tlb {
    const struct isa_memory *memory;
    struct isa_reuse *reuse;       /**< Where accesses are noted, or NULL. */
    struct isa_page_use uncounted; /**< For the pages that have no entry there. */
    uint64_t last_entry;           /**< One less than a power of two. */
    uint64_t epoch;
    uint64_t stamp;
    alignas(64) struct isa_tlb_entry entries[ISA_TLB_ENTRIES];
    struct isa_tlb_sample samples[ISA_TLB_SAMPLES];
};

/** Forgets everything and translates through @p memory from now on. */
void isa_tlb_reset(struct isa_tlb *tlb, const struct isa_memory *memory);

/** Puts the page that holds @p address into @p entry. NULL if the driver refuses it. */
const struct isa_page *isa_tlb_fill(struct isa_tlb *tlb, struct isa_tlb_entry *entry,
                                    uint64_t address, bool write);

/** Copies from GPU memory. On failure, @p address is left at the first byte refused. */
bool isa_tlb_read(struct isa_tlb *tlb, uint64_t *address, void *to, unsigned bytes);

/** Forgets everything if the driver has raised its epoch. Call it before each instruction's
 *  look-ups. */
static inline void isa_tlb_refresh(struct isa_tlb *tlb)
{
    const _Atomic uint64_t *epoch = tlb->memory->epoch;
    uint64_t now = epoch ? atomic_load_explicit(epoch, memory_order_acquire) : 0;
    if (now != tlb->epoch) {
        tlb->epoch = now;
        tlb->stamp++;
    }
}

static inline struct isa_tlb_entry *isa_tlb_entry_for(struct isa_tlb *tlb, uint64_t address)
{
    uint64_t number = address / ISA_PAGE_BYTES;
    /* Arrays often lie a power of two apart, so the higher bits take part. */
    return &tlb->entries[(number + (number >> 12) * 4709) & tlb->last_entry];
}

/** The page that holds @p address, if it is in the TLB. Otherwise NULL. */
static inline const struct isa_page *isa_tlb_peek(struct isa_tlb *tlb, uint64_t address, bool write)
{
    const struct isa_tlb_entry *entry = isa_tlb_entry_for(tlb, address);
    bool is_there = entry->number == address / ISA_PAGE_BYTES && entry->stamp == tlb->stamp;
    return is_there && (!write || entry->page.writable) ? &entry->page : NULL;
}

/** The page that holds @p address, valid until the next look-up, or NULL for a fatal fault. */
static inline const struct isa_page *isa_tlb_find(struct isa_tlb *tlb, uint64_t address, bool write)
{
    const struct isa_page *page = isa_tlb_peek(tlb, address, write);
    return page ? page : isa_tlb_fill(tlb, isa_tlb_entry_for(tlb, address), address, write);
}

/** Where to note the use of a @p page that isa_tlb_find() has just returned. */
static inline struct isa_page_use *isa_tlb_use(const struct isa_page *page)
{
    const char *entry = (const char *)page - offsetof(struct isa_tlb_entry, page);
    return ((const struct isa_tlb_entry *)entry)->use;
}

/** How many of @p bytes from @p address lie in its page. */
static inline unsigned isa_within_page(uint64_t address, unsigned bytes)
{
    unsigned room = ISA_PAGE_BYTES - (unsigned)(address % ISA_PAGE_BYTES);
    return bytes < room ? bytes : room;
}

#endif
