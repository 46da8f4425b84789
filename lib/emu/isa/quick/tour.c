/* As in core/transfer.c, lanes that follow each other in one page are counted together, as one
 * visit. Only the steps that move data are compiled for each size, which keeps the code small. */
#include "emu/isa/quick/tour.h"

#include "emu/isa/core/traffic.h"
#include "emu/isa/observe.h"
#include "emu/isa/quick/strides.h"

/** An instruction's way through its pages. The latest visit is not yet counted. */
struct tour {
    struct tally tally;
    const struct isa_page *page; /**< NULL before the first visit, and after a fault. */
    uint64_t start, sectors;
    unsigned bytes;
};

/** What is moved. @c write is a constant wherever this is inlined, but @c bytes is not. */
struct cargo {
    const struct isa_move *move;
    uint32_t bytes;
    bool write;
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

ALWAYS_INLINE struct registers sized(const struct tour *tour, struct cargo cargo, uint32_t bytes)
{
    return registers_of(tour->tally.wave, cargo.move, bytes, cargo.write);
}

ALWAYS_INLINE void move_lanes(struct registers data, unsigned char *hosts[ISA_LANES],
                              uint64_t lanes)
{
    for (; lanes; lanes &= lanes - 1)
        move_lane(from_lane(data, first_lane(lanes)), hosts[first_lane(lanes)]);
}

/** Finds where the data of each lane are. @return The lanes from the first that faults, if any. */
ALWAYS_INLINE uint64_t find_lanes(struct tour *tour, struct addresses at, uint64_t lanes,
                                  unsigned char *hosts[ISA_LANES], struct cargo cargo)
{
    for (; lanes; lanes &= lanes - 1) {
        uint64_t address = address_in(at, first_lane(lanes));
        if (!is_visiting(tour, address)) {
            if (!begin_visit(tour, address, cargo.write))
                break;
            __builtin_prefetch(tour->page->host + address % ISA_PAGE_BYTES);
        }
        hosts[first_lane(lanes)] = tour->page->host + address % ISA_PAGE_BYTES;
        tour->sectors |= sector_of(address);
        tour->bytes += cargo.bytes;
    }
    return lanes;
}

/* The data are moved last, so that the host can wait for all of them together. */
ALWAYS_INLINE void visit_by_lane(struct tour *tour, struct addresses at, uint64_t lanes,
                                 struct cargo cargo)
{
    unsigned char *hosts[ISA_LANES];
    lanes ^= find_lanes(tour, at, lanes, hosts, cargo);
    if (cargo.bytes == 4)
        move_lanes(sized(tour, cargo, 4), hosts, lanes);
    else if (cargo.bytes == 8)
        move_lanes(sized(tour, cargo, 8), hosts, lanes);
    else if (cargo.bytes == 16)
        move_lanes(sized(tour, cargo, 16), hosts, lanes);
    else if (cargo.bytes == 12)
        move_lanes(sized(tour, cargo, 12), hosts, lanes);
    else if (cargo.bytes == 2)
        move_lanes(sized(tour, cargo, 2), hosts, lanes);
    else
        move_lanes(sized(tour, cargo, 1), hosts, lanes);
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

ALWAYS_INLINE bool visit_sized_part(struct tour *tour, struct area page, size_t first,
                                    unsigned active, struct cargo cargo)
{
    if (cargo.bytes == 4)
        return visit_part(tour, page, active, from_lane(sized(tour, cargo, 4), first));
    if (cargo.bytes == 8)
        return visit_part(tour, page, active, from_lane(sized(tour, cargo, 8), first));
    if (cargo.bytes == 16)
        return visit_part(tour, page, active, from_lane(sized(tour, cargo, 16), first));
    if (cargo.bytes == 12)
        return visit_part(tour, page, active, from_lane(sized(tour, cargo, 12), first));
    if (cargo.bytes == 2)
        return visit_part(tour, page, active, from_lane(sized(tour, cargo, 2), first));
    return visit_part(tour, page, active, from_lane(sized(tour, cargo, 1), first));
}

/** Goes part by part, while each lies in one page. All lanes must have the same high word.
 *  @return The lanes that are left, which is none after a fault. */
ALWAYS_INLINE uint64_t visit_by_part(struct tour *tour, struct addresses at, uint64_t lanes,
                                     struct cargo cargo)
{
    EACH_PART_WITH(first, lanes) {
        unsigned active = bits_of_part(lanes, first);
        uint64_t address = at.base + at.low[first + first_lane(active)];
        if (!is_visiting(tour, address) && !begin_visit(tour, address, cargo.write))
            return 0;
        struct area page = {tour->page->host, ISA_PAGE_BYTES, at.low + first,
                            (uint32_t)(at.base - tour->start)};
        if (!visit_sized_part(tour, page, first, active, cargo))
            return lanes >> first << first;
    }
    return 0;
}

__attribute__((noinline)) static void observe(struct isa_wave *wave, const struct isa_move *move,
                                              struct addresses at, bool is_run, bool write)
{
    uint64_t address[ISA_LANES];
    for (size_t lane = 0; lane < (is_run ? 1 : ISA_LANES); lane++)
        address[lane] = address_in(at, lane);
    isa_observe(wave, move->instruction, write ? CHECKER_STORE : CHECKER_LOAD,
                &(struct isa_lane_addresses){address, isa_exec(wave), is_run});
}

ALWAYS_INLINE bool walks_array(struct addresses at, uint64_t exec, uint32_t bytes)
{
    return exec == ISA_ALL_LANES && !at.high &&
           (uint64_t)at.low[0] + (ISA_LANES - 1) * bytes == at.low[ISA_LANES - 1] &&
           is_zero(strays_from_run(at.low, bytes));
}

/** A lane counts for the sector in which it begins, but a run for all that it covers. */
ALWAYS_INLINE bool visit_pages(struct isa_wave *wave, struct addresses at, struct cargo cargo)
{
    uint64_t left = isa_exec(wave), last = at.base + at.low[ISA_LANES - 1] + cargo.bytes - 1;
    bool is_run = walks_array(at, left, cargo.bytes);
    if (wave->core->tlb.memory->observe)
        observe(wave, cargo.move, at, is_run, cargo.write);
    isa_tlb_refresh(&wave->core->tlb);
    struct tour tour = {.tally = {.wave = wave, .time = time_of(wave, cargo.move)}};
    if (!at.high)
        left = visit_by_part(&tour, at, left, cargo);
    if (left)
        visit_by_lane(&tour, at, left, cargo);
    if (is_run && tour.page) {
        tour.sectors |= sector_of(last);
        read_ahead(tour.page, (last + 1 - tour.bytes) % ISA_PAGE_BYTES, tour.bytes);
    }
    end_visit(&tour, cargo.write);
    settle(&tour.tally, cargo.write);
    return tour.page;
}

bool FOR_THIS_WIDTH(isa_tour_pages)(struct isa_wave *wave, const struct isa_move *move,
                                    const struct addresses *at, uint32_t bytes, bool write)
{
    return write ? visit_pages(wave, *at, (struct cargo){move, bytes, true})
                 : visit_pages(wave, *at, (struct cargo){move, bytes, false});
}
