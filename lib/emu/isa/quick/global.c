/* The moves that load from global memory and store to it.
 *
 * They take the accesses in which no lane's data lie in two pages. As in core/transfer.c, lanes
 * that follow each other in one page are counted together, as one visit. */
#include "emu/isa/core/traffic.h"
#include "emu/isa/observe.h"
#include "emu/isa/quick/data.h"

/** A lane's address is @c base plus its words of the two rows. */
struct addresses {
    uint64_t base;
    const uint32_t *low, *high;
};

/** The high words, once they are known to be the same in all lanes and are part of the base. */
static const uint32_t no_words[ISA_LANES];

ALWAYS_INLINE uint64_t address_in(const struct addresses *at, size_t lane)
{
    return at->base + (at->low[lane] | (uint64_t)at->high[lane] << 32);
}

static void observe(struct isa_wave *wave, const struct isa_move *move, const struct addresses *at,
                    bool is_run, bool write)
{
    uint64_t address[ISA_LANES];
    for (size_t lane = 0; lane < (is_run ? 1 : ISA_LANES); lane++)
        address[lane] = address_in(at, lane);
    isa_observe(wave, move->instruction, write ? CHECKER_STORE : CHECKER_LOAD,
                (struct isa_lane_addresses){address, isa_exec(wave), is_run});
}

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

/** Counts the visits of @p lanes, and finds where the data of each lane are. They are moved later,
 *  so that the host can wait for all of them together.
 *  @return The lanes from the first that faults, if any. */
ALWAYS_INLINE uint64_t find_lanes(struct tally *tally, struct addresses at, uint64_t lanes,
                                  unsigned char *hosts[ISA_LANES], uint32_t bytes, bool write)
{
    struct isa_core *core = tally->wave->core;
    uint64_t address = address_in(&at, first_lane(lanes));
    do {
        const struct isa_page *page = isa_tlb_find(&core->tlb, address, write);
        if (!page) {
            isa_fault(&core->result, address, write);
            break;
        }
        uint64_t start = address - address % ISA_PAGE_BYTES, sectors = 0;
        unsigned char *host = page->host;
        unsigned moved = 0;
        __builtin_prefetch(host + (address - start));
        do {
            hosts[first_lane(lanes)] = host + (address - start);
            sectors |= UINT64_C(1) << (address - start) / ISA_SECTOR_BYTES;
            moved += bytes;
            lanes &= lanes - 1;
        } while (lanes && (address = address_in(&at, first_lane(lanes))) - start < ISA_PAGE_BYTES);
        count_visit(tally, page, sectors, moved, write);
    } while (lanes);
    return lanes;
}

/* One copy for each direction serves all sizes. */
__attribute__((noinline)) static uint64_t find_each_lane(struct tally *tally,
                                                         const struct addresses *at, uint64_t lanes,
                                                         unsigned char *hosts[ISA_LANES],
                                                         uint32_t bytes, bool write)
{
    struct tally own = *tally;
    return write ? find_lanes(&own, *at, lanes, hosts, bytes, true)
                 : find_lanes(&own, *at, lanes, hosts, bytes, false);
}

/** These two return false for a fault. */
ALWAYS_INLINE bool visit_by_lane(struct tally *tally, const struct addresses *at, uint64_t lanes,
                                 struct registers data)
{
    unsigned char *hosts[ISA_LANES];
    uint64_t refused = find_each_lane(tally, at, lanes, hosts, data.bytes, data.write);
    for (uint64_t left = lanes ^ refused; left; left &= left - 1)
        move_lane(from_lane(data, first_lane(left)), hosts[first_lane(left)]);
    return !refused;
}

ALWAYS_INLINE uint64_t sectors_in(struct area page, uint64_t lanes)
{
    part low = {0}, high = {0};
    UNROLLED EACH_PART(first)
    {
        part sector = choose(bits_of_part(lanes, first),
                             (load_part(page.offsets + first) + page.shift) / ISA_SECTOR_BYTES,
                             same_in_all(2 * ISA_LANES));
        low |= one_shifted(sector);
        high |= one_shifted(sector - 32);
    }
    return or_of_pairs(widen(low, high, 0) | widen(low, high, 1));
}

/** Takes whole visits while they have many lanes. All lanes have the same high word. */
ALWAYS_INLINE bool visit_by_page(struct tally *tally, const struct addresses *at, uint64_t *left,
                                 bool is_run, struct registers data)
{
    struct isa_core *core = tally->wave->core;
    while (*left) {
        uint64_t address = at->base + at->low[first_lane(*left)], offset = address % ISA_PAGE_BYTES;
        struct area area = {NULL, ISA_PAGE_BYTES, at->low, (uint32_t)(at->base - address + offset)};
        uint64_t others = lanes_beyond(at->low, area.shift, UINT32_MAX, ISA_PAGE_BYTES - 1) & *left;
        uint64_t lanes = *left & ((others & -others) - 1);
        if (!is_run && others && count_lanes(lanes) <= FEW_LANES)
            break;
        const struct isa_page *page = isa_tlb_find(&core->tlb, address, data.write);
        if (!page) {
            isa_fault(&core->result, address, data.write);
            return false;
        }
        unsigned moved = count_lanes(lanes) * data.bytes;
        if (is_run)
            read_ahead(page, offset, moved);
        count_visit(tally, page, is_run ? sectors_of(offset, moved) : sectors_in(area, lanes),
                    moved, data.write);
        area.start = page->host;
        move_parts(data, area, lanes);
        *left ^= lanes;
    }
    return true;
}

enum space { GLOBAL_MEMORY, ONLY_LDS, ONLY_PRIVATE, UNUSUAL };

/** Finds the addresses of the active lanes, of which there must be some. */
ALWAYS_INLINE enum space locate(struct isa_wave *wave, const struct isa_move *move,
                                struct addresses *at)
{
    const uint32_t last_global = (uint32_t)(ISA_LDS_APERTURE >> 32) - 2;
    uint64_t exec = isa_exec(wave), immediate = scalar_pair(wave, move->scalars[1]);
    *at = (struct addresses){immediate, word_at(wave, move->rows[0]), no_words};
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

ALWAYS_INLINE isa_mover *mover_for(enum space space, struct registers data)
{
    const struct isa_access_movers *movers =
        space == ONLY_LDS ? &FOR_THIS_WIDTH(isa_lds_movers) : &FOR_THIS_WIDTH(isa_private_movers);
    return space == UNUSUAL ? isa_move_plainly
                            : movers->by_size[data.write][isa_access_size(data.bytes)];
}

ALWAYS_INLINE bool walks_array(const uint32_t *low, uint32_t bytes)
{
    return is_zero(strays_from_run(low, bytes)) && low[ISA_LANES - 1] > low[0];
}

/** @return false for a fault. */
ALWAYS_INLINE bool visit_pages(struct isa_wave *wave, const struct isa_move *move,
                               struct addresses at, struct registers data)
{
    uint64_t left = isa_exec(wave);
    bool is_run = left == ISA_ALL_LANES && at.high == no_words && walks_array(at.low, data.bytes);
    if (wave->core->tlb.memory->observe)
        observe(wave, move, &at, is_run, data.write);
    isa_tlb_refresh(&wave->core->tlb);
    struct tally tally = {wave, time_of(wave, move), 0};
    /* Within a page of 2^32, the low word alone could take a far lane for a near one. */
    bool by_page =
        is_run || (at.high == no_words && count_lanes(left) > FEW_LANES &&
                   !(lanes_beyond(at.low, 0, UINT32_MAX, UINT32_MAX - ISA_PAGE_BYTES) & left));
    if (by_page && !visit_by_page(&tally, &at, &left, is_run, data))
        return false;
    return !left || visit_by_lane(&tally, &at, left, data);
}

ALWAYS_INLINE const struct isa_move *
move_scattered(struct isa_wave *wave, const struct isa_move *move, struct registers data)
{
    struct addresses at;
    uint64_t exec = isa_exec(wave);
    enum space space = exec ? locate(wave, move, &at) : UNUSUAL;
    if (space != GLOBAL_MEMORY)
        return mover_for(space, data)(wave, move);
    if (lanes_beyond(at.low, (uint32_t)at.base, ISA_PAGE_BYTES - 1, ISA_PAGE_BYTES - data.bytes) &
        exec)
        return isa_move_plainly(wave, move);
    uint64_t first = address_in(&at, first_lane(exec));
    if (!visit_pages(wave, move, at, data))
        return leave(wave, move, ISA_STOPPED);
    return end(wave, move, first, data.write);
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
    if (offset > ISA_PAGE_BYTES - bytes || core->tlb.memory->observe)
        return scattered(wave, move);
    isa_tlb_refresh(&core->tlb);
    const struct isa_page *page = isa_tlb_find(&core->tlb, address, data.write);
    if (!page)
        return leave(wave, move, isa_fault(&core->result, address, data.write));
    read_ahead(page, offset, bytes);
    move_whole_run(data, page->host + offset);
    count_visit(&(struct tally){wave, time_of(wave, move), 0}, page, sectors_of(offset, bytes),
                bytes, data.write);
    return end(wave, move, address, data.write);
}

ACCESS_MOVERS(global)
