#include "emu/isa/observe.h"

#include "emu/isa/core/access.h"
#include "emu/isa/liveness.h"

struct load {
    struct isa_wave *wave;
    const struct isa_instruction *instruction;
};

static unsigned used_words(const struct checker_access *access)
{
    const struct load *load = access->context;
    return isa_used_words(load->wave->core, load->instruction);
}

static bool is_uniform(const struct isa_lane_addresses *at)
{
    uint64_t first = at->address[__builtin_ctzll(at->lanes)];
    for (uint64_t lanes = at->lanes; !at->is_run && lanes; lanes &= lanes - 1)
        if (at->address[__builtin_ctzll(lanes)] != first)
            return false;
    return !at->is_run;
}

/** @return false if the page is refused. */
static bool tell(struct isa_tlb *tlb, uint64_t address, const struct checker_access *access)
{
    const struct isa_page *page = isa_tlb_find(tlb, address, access->way >= CHECKER_STORE);
    if (page && page->visit)
        tlb->memory->observe(page->visit, access);
    return page;
}

/* A lane that lies in two pages comes in two parts, each of which is shorter than a lane. */
static bool tell_run(struct isa_tlb *tlb, uint64_t address, unsigned bytes,
                     struct checker_access *access)
{
    access->addresses = NULL;
    for (unsigned done = 0; done < bytes; done += access->bytes) {
        unsigned into_lane = done ? done % access->lane_bytes : 0;
        access->offset = (unsigned)((address + done) % ISA_PAGE_BYTES);
        access->bytes = isa_within_page(address + done,
                                        into_lane ? access->lane_bytes - into_lane : bytes - done);
        if (!tell(tlb, address + done, access))
            return false;
    }
    return true;
}

/** If the lanes seem to lie in many pages, gives a hint for each whose page is already known. */
static void warn_of_lanes(struct isa_tlb *tlb, const struct isa_lane_addresses *at, bool write)
{
    uint64_t others = at->lanes & (at->lanes - 1);
    if (!tlb->memory->expect || !others ||
        at->address[__builtin_ctzll(at->lanes)] / ISA_PAGE_BYTES ==
            at->address[__builtin_ctzll(others)] / ISA_PAGE_BYTES)
        return;
    for (uint64_t left = at->lanes; left; left &= left - 1) {
        uint64_t address = at->address[__builtin_ctzll(left)];
        const struct isa_page *page = isa_tlb_peek(tlb, address, write);
        if (page && page->visit)
            tlb->memory->expect(page->visit, address % ISA_PAGE_BYTES, write);
    }
}

static void tell_lanes(struct isa_tlb *tlb, const struct isa_lane_addresses *at,
                       struct checker_access *access)
{
    warn_of_lanes(tlb, at, access->way >= CHECKER_STORE);
    for (uint64_t left = at->lanes; left;) {
        uint64_t first = at->address[__builtin_ctzll(left)], start = first - first % ISA_PAGE_BYTES;
        uint64_t before = left;
        while (left &&
               at->address[__builtin_ctzll(left)] - start <= ISA_PAGE_BYTES - access->lane_bytes)
            left &= left - 1;
        access->addresses = at->address;
        access->lanes = before ^ left;
        if (access->lanes ? !tell(tlb, first, access)
                          : !tell_run(tlb, first, access->lane_bytes, access))
            return;
        if (!access->lanes)
            left &= left - 1;
    }
}

void isa_observe(struct isa_wave *wave, const struct isa_instruction *instruction,
                 enum checker_way way, const struct isa_lane_addresses *at)
{
    static const enum checker_scope scopes[] = {
        [ISA_SCOPE_DEVICE] = CHECKER_SCOPE_DEVICE, [ISA_SCOPE_SYSTEM] = CHECKER_SCOPE_SYSTEM};
    const struct isa_addressing *addressing = &instruction->addressing;
    struct isa_tlb *tlb = &wave->core->tlb;
    bool is_atomic_load = way == CHECKER_LOAD && addressing->coherent && !addressing->streaming;
    struct checker_access access = {
        .way = is_atomic_load ? CHECKER_ATOMIC_LOAD : way,
        .instruction = instruction->pc,
        .lane_bytes = instruction->opcode->bytes,
        .is_uniform = is_uniform(at),
        .is_release = wave->is_releasing,
        .has_fenced = wave->has_fenced,
        .scope = way >= CHECKER_EXCHANGE ? scopes[addressing->scope] : CHECKER_SCOPE_UNSAID,
        .exceeds_pcie = way == CHECKER_UPDATE && isa_exceeds_pcie(instruction->opcode->atomic),
        .used_words = used_words,
        .context = &(struct load){wave, instruction},
    };
    wave->is_releasing &= way == CHECKER_LOAD;
    isa_tlb_refresh(tlb);
    if (at->is_run)
        tell_run(tlb, at->address[0], ISA_LANES * access.lane_bytes, &access);
    else if (access.is_uniform)
        tell_run(tlb, at->address[__builtin_ctzll(at->lanes)], access.lane_bytes, &access);
    else
        tell_lanes(tlb, at, &access);
}
