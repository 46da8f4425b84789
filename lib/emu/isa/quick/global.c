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

ALWAYS_INLINE uint64_t address_in(struct addresses at, size_t lane)
{
    return at.base + (at.low[lane] | (uint64_t)at.high[lane] << 32);
}

__attribute__((noinline)) static void observe(struct isa_wave *wave, const struct isa_move *move,
                                              struct addresses at, bool is_run, bool write)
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

/** An instruction's way through its pages. The latest visit is not yet counted. */
struct tour {
    struct tally tally;
    const struct isa_page *page; /**< NULL before the first visit, and after a fault. */
    uint64_t start, sectors;
    unsigned bytes;
};

ALWAYS_INLINE void end_visit(struct tour *tour, bool write)
{
    if (tour->page)
        count_visit(&tour->tally, tour->page, tour->sectors, tour->bytes, write);
}

/** @return false for a fault. */
ALWAYS_INLINE bool begin_visit(struct tour *tour, uint64_t address, bool write)
{
    struct isa_core *core = tour->tally.wave->core;
    end_visit(tour, write);
    tour->page = isa_tlb_find(&core->tlb, address, write);
    tour->start = address - address % ISA_PAGE_BYTES;
    tour->sectors = tour->bytes = 0;
    if (!tour->page)
        isa_fault(&core->result, address, write);
    return tour->page;
}

ALWAYS_INLINE bool is_visiting(const struct tour *tour, uint64_t address)
{
    return address - tour->start < ISA_PAGE_BYTES && tour->page;
}

ALWAYS_INLINE uint64_t sector_of(uint64_t address)
{
    return UINT64_C(1) << address % ISA_PAGE_BYTES / ISA_SECTOR_BYTES;
}

/** Visits @p lanes, and finds where the data of each are. They are moved later, so that the host
 *  can wait for all of them together.
 *  @return The lanes from the first that faults, if any. */
ALWAYS_INLINE uint64_t find_lanes(struct tour *shared, struct addresses at, uint64_t lanes,
                                  unsigned char *hosts[ISA_LANES], uint32_t bytes, bool write)
{
    struct tour tour = *shared;
    for (; lanes; lanes &= lanes - 1) {
        uint64_t address = address_in(at, first_lane(lanes));
        if (!is_visiting(&tour, address)) {
            if (!begin_visit(&tour, address, write))
                break;
            __builtin_prefetch(tour.page->host + address % ISA_PAGE_BYTES);
        }
        hosts[first_lane(lanes)] = tour.page->host + address % ISA_PAGE_BYTES;
        tour.sectors |= sector_of(address);
        tour.bytes += bytes;
    }
    *shared = tour;
    return lanes;
}

/* One copy for each direction serves all sizes. */
__attribute__((noinline)) static uint64_t find_each_lane(struct tour *tour,
                                                         const struct addresses *at, uint64_t lanes,
                                                         unsigned char *hosts[ISA_LANES],
                                                         uint32_t bytes, bool write)
{
    return write ? find_lanes(tour, *at, lanes, hosts, bytes, true)
                 : find_lanes(tour, *at, lanes, hosts, bytes, false);
}

ALWAYS_INLINE void visit_by_lane(struct tour *tour, struct addresses at, uint64_t lanes,
                                 struct registers data)
{
    unsigned char *hosts[ISA_LANES];
    struct tour copy = *tour; /* So that the original can stay in the host's registers. */
    lanes ^= find_each_lane(&copy, &at, lanes, hosts, data.bytes, data.write);
    *tour = copy;
    for (; lanes; lanes &= lanes - 1)
        move_lane(from_lane(data, first_lane(lanes)), hosts[first_lane(lanes)]);
}

ALWAYS_INLINE uint64_t sectors_at(part places, unsigned active)
{
    part sector = choose(active, places / ISA_SECTOR_BYTES, same_in_all(2 * ISA_LANES));
    part low = one_shifted(sector), high = one_shifted(sector - 32);
    return or_of_pairs(widen(low, high, 0) | widen(low, high, 1));
}

/** Moves a part whose first active lane is in the tour's @p page, unless another lane is not.
 *  Within a page of 2^32, the low word alone could take a far lane for a near one. */
ALWAYS_INLINE bool visit_part(struct tour *tour, struct area page, unsigned active,
                              struct registers data)
{
    const uint32_t last_low = UINT32_MAX - ISA_PAGE_BYTES;
    uint32_t leading = leading_place(page, active), count = count_lanes(active);
    bool has_gaps = last_lane(active) - first_lane(active) >= count;
    part lows = load_part(page.offsets), places = lows + page.shift;
    if (!has_gaps && page.offsets[first_lane(active)] <= last_low &&
        move_if_run(data, page, active)) {
        tour->sectors |= sectors_of(leading, (count - 1) * data.bytes + 1);
    } else if (move_if_shared(data, page, active)) {
        tour->sectors |= sector_of(leading);
    } else if ((exceeding(places, same_in_all(ISA_PAGE_BYTES - 1)) |
                exceeding(lows, same_in_all(last_low))) &
               active) {
        return false;
    } else {
        tour->sectors |= sectors_at(places, active);
        move_irregular(data, page, active);
    }
    tour->bytes += count * data.bytes;
    return true;
}

/** Goes part by part, while each lies in one page. All lanes must have the same high word.
 *  @return The lanes that are left, which is none after a fault. */
ALWAYS_INLINE uint64_t visit_by_part(struct tour *tour, struct addresses at, uint64_t lanes,
                                     struct registers data)
{
    EACH_PART_WITH(first, lanes) {
        unsigned active = bits_of_part(lanes, first);
        uint64_t address = at.base + at.low[first + first_lane(active)];
        if (!is_visiting(tour, address) && !begin_visit(tour, address, data.write))
            return 0;
        struct area page = {tour->page->host, ISA_PAGE_BYTES, at.low + first,
                            (uint32_t)(at.base - tour->start)};
        if (!visit_part(tour, page, active, from_lane(data, first)))
            return lanes >> first << first;
    }
    return 0;
}

enum space { GLOBAL_MEMORY, ONLY_LDS, ONLY_PRIVATE, UNUSUAL };

/** Finds the addresses of the active lanes, of which there must be some. */
ALWAYS_INLINE enum space locate(struct isa_wave *wave, const struct isa_move *move,
                                struct addresses *at)
{
    const uint32_t last_global = (uint32_t)(ISA_LDS_APERTURE >> 32) - 2;
    uint64_t exec = isa_exec(wave), immediate = (uint64_t)(int32_t)move->scalars[1][0].constant;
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

ALWAYS_INLINE isa_mover *mover_for(enum space space, uint32_t bytes, bool write)
{
    const struct isa_access_movers *movers =
        space == ONLY_LDS ? &FOR_THIS_WIDTH(isa_lds_movers) : &FOR_THIS_WIDTH(isa_private_movers);
    return space == UNUSUAL ? isa_move_plainly : movers->by_size[write][isa_access_size(bytes)];
}

ALWAYS_INLINE bool walks_array(struct addresses at, uint64_t exec, uint32_t bytes)
{
    return exec == ISA_ALL_LANES && at.high == no_words &&
           (uint64_t)at.low[0] + (ISA_LANES - 1) * bytes == at.low[ISA_LANES - 1] &&
           is_zero(strays_from_run(at.low, bytes));
}

/** A lane counts for the sector in which it begins, but a run for all that it covers.
 *  @return false for a fault. */
ALWAYS_INLINE bool visit_pages(struct isa_wave *wave, const struct isa_move *move,
                               struct addresses at, struct registers data)
{
    uint64_t left = isa_exec(wave), last = at.base + at.low[ISA_LANES - 1] + data.bytes - 1;
    bool is_run = walks_array(at, left, data.bytes);
    if (wave->core->tlb.memory->observe)
        observe(wave, move, at, is_run, data.write);
    isa_tlb_refresh(&wave->core->tlb);
    struct tour tour = {.tally = {.wave = wave, .time = time_of(wave, move)}};
    if (at.high == no_words)
        left = visit_by_part(&tour, at, left, data);
    if (left)
        visit_by_lane(&tour, at, left, data);
    if (is_run && tour.page) {
        tour.sectors |= sector_of(last);
        read_ahead(tour.page, (last + 1 - tour.bytes) % ISA_PAGE_BYTES, tour.bytes);
    }
    end_visit(&tour, data.write);
    settle(&tour.tally, data.write);
    return tour.page;
}

/** @p page holds the first active lane's @p address, but is not yet translated. */
ALWAYS_INLINE bool visit_one_page(struct isa_wave *wave, const struct isa_move *move,
                                  struct area page, uint64_t address, enum pattern pattern,
                                  struct registers data)
{
    uint64_t exec = isa_exec(wave);
    isa_tlb_refresh(&wave->core->tlb);
    const struct isa_page *found = isa_tlb_find(&wave->core->tlb, address, data.write);
    if (!found) {
        isa_fault(&wave->core->result, address, data.write);
        return false;
    }
    unsigned bytes = count_lanes(exec) * data.bytes;
    page.start = found->host;
    move_regular(data, page, exec, pattern);
    count_only_visit(
        wave, time_of(wave, move), found,
        sectors_of(address % ISA_PAGE_BYTES, pattern == RUN ? bytes - data.bytes + 1 : 1), bytes,
        data.write);
    return true;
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
    enum pattern pattern = at.high == no_words && !wave->core->tlb.memory->observe
                               ? pattern_of(data, page, exec)
                               : IRREGULAR;
    if (pattern == IRREGULAR &&
        lanes_beyond(at.low, (uint32_t)at.base, ISA_PAGE_BYTES - 1, ISA_PAGE_BYTES - data.bytes) &
            exec)
        return isa_move_plainly(wave, move);
    bool is_done = pattern == IRREGULAR ? visit_pages(wave, move, at, data)
                                        : visit_one_page(wave, move, page, first, pattern, data);
    return is_done ? end(wave, move, first, data.write) : leave(wave, move, ISA_STOPPED);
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
    count_only_visit(wave, time_of(wave, move), page, sectors_of(offset, bytes), bytes, data.write);
    return end(wave, move, address, data.write);
}

ACCESS_MOVERS(global)
