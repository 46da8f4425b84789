#include "emu/isa/translate/store.h"

#include "emu/isa/quick/plan.h"
#include "emu/isa/sparse.h"
#include "emu/isa/translate/translate.h"

enum { CODE_BYTES = 8 << 20 };

/** What one translation may take. One that would need more code or constants is given up. */
enum {
    MOST_CODE_BYTES = 256 << 10,
    MOST_CONSTANTS = 4096,
    MOST_MOVES = ISA_LONGEST_TRANSLATION * (ISA_MOST_MOVES + 2) + 2,
    MOST_INSTRUCTIONS = ISA_LONGEST_TRANSLATION * ISA_MOST_COPIES + 1,
};

static atomic_bool is_code_forbidden;

static struct isa_store *map_store(void)
{
    struct isa_store *store = is_code_forbidden ? NULL : isa_map_sparse(sizeof *store + CODE_BYTES);
    if (!store)
        return NULL;
    for (uint32_t lane = 0; lane < ISA_LANES; lane++)
        store->lane_numbers[lane] = lane;
    uintptr_t end = (uintptr_t)(store + 1) + CODE_BYTES;
    store->code.end = (unsigned char *)(end - end % ISA_PAGE_BYTES);
    store->code.at = store->code_start = store->code.end - (CODE_BYTES - ISA_PAGE_BYTES);
    if (mprotect(store->code_start, CODE_BYTES - ISA_PAGE_BYTES,
                 PROT_READ | PROT_WRITE | PROT_EXEC) == 0)
        return store;
    is_code_forbidden = true;
    munmap(store, sizeof *store + CODE_BYTES);
    return NULL;
}

static bool has_room(const struct isa_store *store)
{
    return store->code.end - store->code.at >= MOST_CODE_BYTES &&
           store->slots_used + ISA_LONGEST_TRANSLATION < ISA_TRANSLATION_SLOTS * 3 / 4 &&
           store->moves_used + MOST_MOVES < ISA_MOVES &&
           store->instructions_used + MOST_INSTRUCTIONS < ISA_DECODED &&
           store->constants_used + MOST_CONSTANTS < ISA_CONSTANTS &&
           store->lds_uses_used + ISA_LONGEST_TRANSLATION < ISA_LDS_USES &&
           store->words_used + ISA_MOST_WORDS < ISA_KEPT_WORDS;
}

struct isa_store *isa_store_with_room(struct isa_core *core)
{
    if (!core->blocks.store)
        core->blocks.store = map_store();
    struct isa_store *store = core->blocks.store;
    if (!store || has_room(store))
        return store;
    core->stamp++;
    core->blocks.times_full++;
    store->code.at = store->code_start;
    store->slots_used = store->moves_used = store->instructions_used = 0;
    store->constants_used = store->words_used = store->lds_uses_used = 0;
    memset(store->slots, 0, sizeof store->slots);
    return store;
}

/** The slot that has the block, or else the free one that it would take. */
static struct isa_translation *look_up(struct isa_store *store, const struct isa_wave *wave,
                                       uint64_t pc)
{
    for (uint64_t index = pc * UINT64_C(0x9e3779b97f4a7c15) >> 32;; index++) {
        struct isa_translation *slot = &store->slots[index % ISA_TRANSLATION_SLOTS];
        if (!slot->pc || (slot->pc == pc && slot->mode == wave->mode &&
                          slot->target == wave->core->dispatch->target))
            return slot;
    }
}

struct isa_translation *isa_store_slot(struct isa_store *store, const struct isa_wave *wave,
                                       uint64_t pc)
{
    struct isa_translation *slot = look_up(store, wave, pc);
    if (!slot->pc) {
        *slot = (struct isa_translation){
            .pc = pc, .mode = wave->mode, .target = wave->core->dispatch->target};
        store->slots_used++;
    }
    return slot;
}

void isa_store_keep(struct isa_store *store, struct isa_core *core,
                    struct isa_translation *translation, size_t bytes)
{
    uint32_t *words = &store->words[store->words_used];
    uint64_t address = translation->pc;
    store->words_used += (unsigned)(bytes / sizeof *words);
    translation->words = words;
    translation->bytes = bytes;
    translation->stamp = core->stamp;
    isa_tlb_read(&core->tlb, &address, words, (unsigned)bytes);
}

size_t isa_store_constant(struct isa_store *store, uint64_t bits)
{
    enum { LATEST_SHARED = 64 };
    unsigned used = store->constants_used;
    for (unsigned back = 1; back <= used && back <= LATEST_SHARED; back++)
        if (store->constants[used - back] == bits)
            return isa_offset_in(store, &store->constants[used - back]);
    if (used == ISA_CONSTANTS) {
        store->code.failed = true;
        return 0;
    }
    store->constants[store->constants_used++] = bits;
    return isa_offset_in(store, &store->constants[used]);
}

const struct isa_move *isa_find_translation(struct isa_wave *wave)
{
    struct isa_core *core = wave->core;
    if (!core->blocks.store)
        return NULL;
    struct isa_translation *translation = look_up(core->blocks.store, wave, wave->pc);
    uint32_t words[ISA_MOST_WORDS];
    uint64_t address = wave->pc;
    if (!translation->entry ||
        !isa_tlb_read(&core->tlb, &address, words, (unsigned)translation->bytes) ||
        memcmp(words, translation->words, translation->bytes) != 0)
        return NULL;
    translation->stamp = core->stamp;
    return translation->entry;
}
