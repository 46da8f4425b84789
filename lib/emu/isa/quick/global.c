/* The moves that load from global memory and store to it.
 *
 * They take the accesses in which no lane's data lie in two pages. Those that are even steps within
 * one page are made here, and the others in tour.c. */
#include "emu/isa/core/traffic.h"
#include "emu/isa/observe.h"
#include "emu/isa/quick/strides.h"
#include "emu/isa/quick/tour.h"

__attribute__((noinline)) static const struct isa_move *
poll(struct isa_wave *wave, const struct isa_move *move, uint64_t address)
{
    wave->pc = address_after(move);
    enum isa_step step =
        isa_poll(wave, address, word_at(wave, move->to)[first_lane(isa_exec(wave))]);
    return step == ISA_NEXT ? go_on(wave, move) : leave(wave, move, step);
}

/** @p address is that of the first active lane. */
ALWAYS_INLINE const struct isa_move *end(struct isa_wave *wave, const struct isa_move *move,
                                         uint64_t address, bool write)
{
    wave->clock_pc = 0;
    if (!write && move->instruction->addressing.coherent)
        return poll(wave, move, address);
    return go_on(wave, move);
}

enum space { GLOBAL_MEMORY, ONLY_LDS, ONLY_PRIVATE, UNUSUAL };

/** Finds the addresses of the active lanes, of which there must be some. */
ALWAYS_INLINE enum space locate(struct isa_wave *wave, const struct isa_move *move,
                                struct addresses *at)
{
    const uint32_t last_global = (uint32_t)(ISA_LDS_APERTURE >> 32) - 2;
    uint64_t exec = isa_exec(wave), immediate = (uint64_t)(int32_t)move->scalars[1][0].constant;
    *at = (struct addresses){immediate, word_at(wave, move->rows[0]), NULL};
    const uint32_t *high = word_at(wave, move->rows[1]);
    if (move->rows[1] && !rises_by(high, 0, exec)) {
        at->high = high;
        return lanes_beyond(high, 0, UINT32_MAX, last_global) & exec ? UNUSUAL : GLOBAL_MEMORY;
    }
    uint64_t base = move->rows[1] ? (uint64_t)high[first_lane(exec)] << 32
                                  : scalar_pair(wave, move->scalars[0]);
    at->base += base;
    if (base >> 32 <= last_global)
        return GLOBAL_MEMORY;
    if (move->instruction->addressing.segment != ISA_FLAT)
        return UNUSUAL;
    return base == ISA_LDS_APERTURE       ? ONLY_LDS
           : base == ISA_SCRATCH_APERTURE ? ONLY_PRIVATE
                                          : UNUSUAL;
}

ALWAYS_INLINE isa_mover *mover_for(enum space space, uint32_t bytes, bool write)
{
    const struct isa_access_movers *movers =
        space == ONLY_LDS ? &FOR_THIS_WIDTH(isa_lds_movers) : &FOR_THIS_WIDTH(isa_private_movers);
    return space == UNUSUAL ? isa_move_plainly : movers->by_size[write][isa_access_size(bytes)];
}

/** @p page holds the first active lane's @p address, but is not yet translated. The @p stride skips
 *  no sector. @return false for a fault. */
ALWAYS_INLINE bool visit_one_page(struct isa_wave *wave, const struct isa_move *move,
                                  struct area page, uint64_t address, uint32_t stride,
                                  struct registers data)
{
    unsigned count = count_lanes(isa_exec(wave));
    isa_tlb_refresh(&wave->core->tlb);
    const struct isa_page *found = isa_tlb_find(&wave->core->tlb, address, data.write);
    if (!found) {
        isa_fault(&wave->core->result, address, data.write);
        return false;
    }
    page.start = found->host;
    move_strided(data, page, isa_exec(wave), stride);
    count_only_visit(wave, time_of(wave, move), found,
                     sectors_of(address % ISA_PAGE_BYTES, (count - 1) * stride + 1),
                     count * data.bytes, data.write);
    return true;
}

ALWAYS_INLINE bool spans_pages(struct addresses at, uint64_t lanes, uint32_t bytes)
{
    return lanes_beyond(at.low, (uint32_t)at.base, ISA_PAGE_BYTES - 1, ISA_PAGE_BYTES - bytes) &
           lanes;
}

ALWAYS_INLINE const struct isa_move *
move_scattered(struct isa_wave *wave, const struct isa_move *move, struct registers data)
{
    struct addresses at;
    uint64_t exec = isa_exec(wave);
    enum space space = exec ? locate(wave, move, &at) : UNUSUAL;
    if (space != GLOBAL_MEMORY)
        return mover_for(space, data.bytes, data.write)(wave, move);
    uint64_t first = address_in(at, first_lane(exec));
    struct area page = {NULL, ISA_PAGE_BYTES, at.low,
                        (uint32_t)first % ISA_PAGE_BYTES - at.low[first_lane(exec)]};
    bool is_simple = !at.high && !wave->core->tlb.memory->observe;
    uint32_t stride = is_simple ? stride_of(page, exec, data.bytes) : IRREGULAR;
    if (stride > ISA_SECTOR_BYTES && spans_pages(at, exec, data.bytes))
        return isa_move_plainly(wave, move);
    bool is_done = stride > ISA_SECTOR_BYTES
                       ? FOR_THIS_WIDTH(isa_tour_pages)(wave, move, &at, data.bytes, data.write)
                       : visit_one_page(wave, move, page, first, stride, data);
    return is_done ? end(wave, move, first, data.write) : leave(wave, move, ISA_STOPPED);
}

__attribute__((noinline)) static void
observe_run(struct isa_wave *wave, const struct isa_move *move, uint64_t address, bool write)
{
    isa_observe(wave, move->instruction, write ? CHECKER_STORE : CHECKER_LOAD,
                &(struct isa_lane_addresses){&address, ISA_ALL_LANES, true});
}

/* All lanes walk an array, within one page. */
ALWAYS_INLINE const struct isa_move *move_data(struct isa_wave *wave, const struct isa_move *move,
                                               struct registers data, isa_mover *scattered)
{
    struct isa_core *core = wave->core;
    const uint32_t *low = word_at(wave, move->rows[0]), *high = word_at(wave, move->rows[1]);
    const uint32_t bytes = ISA_LANES * data.bytes;
    if (isa_exec(wave) != ISA_ALL_LANES)
        return scattered(wave, move);
    part strays = strays_from_run(low, data.bytes);
    uint64_t address = low[0];
    if (move->rows[1]) {
        strays |= strays_from_run(high, 0);
        address |= (uint64_t)high[0] << 32;
    } else {
        address += scalar_pair(wave, move->scalars[0]);
    }
    if (!is_zero(strays) || low[0] > 0 - bytes || address >= ISA_LDS_APERTURE)
        return scattered(wave, move);
    address += (uint64_t)(int32_t)move->scalars[1][0].constant;
    size_t offset = address % ISA_PAGE_BYTES;
    if (offset > ISA_PAGE_BYTES - bytes)
        return scattered(wave, move);
    if (__builtin_expect(core->tlb.memory->observe != NULL, 0))
        observe_run(wave, move, address, data.write);
    isa_tlb_refresh(&core->tlb);
    const struct isa_page *page = isa_tlb_find(&core->tlb, address, data.write);
    if (!page)
        return leave(wave, move, isa_fault(&core->result, address, data.write));
    read_ahead(page, offset, bytes);
    move_whole_run(data, page->host + offset);
    count_only_visit(wave, time_of(wave, move), page, sectors_of(offset, bytes), bytes, data.write);
    return end(wave, move, address, data.write);
}

ACCESS_MOVERS(global)

const struct isa_access_movers FOR_THIS_WIDTH(isa_global_movers) = {.by_size = ALL_SIZES(global)};
