/* The moves that load from global memory and store to it.
 *
 * They take the accesses in which all lanes' addresses have the same high word, and no lane's data
 * lie in two pages. As in core/transfer.c, lanes that follow each other in one page are counted
 * together. */
#include "emu/isa/core/traffic.h"
#include "emu/isa/observe.h"
#include "emu/isa/quick/data.h"

/** A lane's address is @c base plus its word of @c offsets. */
struct addresses {
    uint64_t base;
    const uint32_t *offsets;
};

/** The lanes so far that have followed each other in one page. */
struct visit {
    const struct isa_page *page;
    uint64_t start, sectors;
    unsigned bytes, places;
};

__attribute__((noinline)) static void observe(struct isa_wave *wave, const struct isa_move *move,
                                              struct addresses at, bool is_run, bool write)
{
    uint64_t address[ISA_LANES];
    for (size_t lane = 0; lane < (is_run ? 1 : ISA_LANES); lane++)
        address[lane] = at.base + at.offsets[lane];
    isa_observe(wave, move->instruction, write ? CHECKER_STORE : CHECKER_LOAD,
                (struct isa_lane_addresses){address, isa_exec(wave), is_run});
}

ALWAYS_INLINE void begin(struct isa_wave *wave, const struct isa_move *move, struct addresses at,
                         bool is_run, bool write)
{
    if (wave->core->tlb.memory->observe)
        observe(wave, move, at, is_run, write);
    wave->clock_pc = 0;
    isa_tlb_refresh(&wave->core->tlb);
    advance_clock(wave, move);
}

ALWAYS_INLINE const struct isa_move *end(struct isa_wave *wave, const struct isa_move *move,
                                         bool faulted)
{
    restore_clock(wave, move);
    return faulted ? leave(wave, move, ISA_STOPPED) : go_on(wave, move);
}

ALWAYS_INLINE void count_visit(struct isa_wave *wave, struct visit *visit, bool write)
{
    count_traffic(wave, visit->page, visit->sectors, visit->bytes, write);
    count_bytes(wave->core, visit->page, visit->bytes, write, &visit->places);
}

/** @return false for a fault. */
ALWAYS_INLINE bool reach(struct isa_wave *wave, struct visit *visit, uint64_t address, bool write)
{
    if (visit->page && address - visit->start < ISA_PAGE_BYTES)
        return true;
    if (visit->page)
        count_visit(wave, visit, write);
    *visit = (struct visit){.page = isa_tlb_find(&wave->core->tlb, address, write),
                            .start = address - address % ISA_PAGE_BYTES,
                            .places = visit->places};
    if (!visit->page)
        isa_fault(&wave->core->result, address, write);
    return visit->page;
}

ALWAYS_INLINE bool walk_array(struct isa_wave *wave, uint32_t *rows, uint64_t address, size_t words,
                              bool write)
{
    struct visit visit = {0};
    if (!reach(wave, &visit, address, write))
        return false;
    size_t offset = address % ISA_PAGE_BYTES;
    visit.bytes = ISA_LANES * 4 * (unsigned)words;
    visit.sectors = sectors_of(offset, visit.bytes);
    read_ahead(visit.page, offset, visit.bytes);
    move_whole_run(rows, visit.page->host + offset, words, write);
    count_visit(wave, &visit, write);
    return true;
}

ALWAYS_INLINE uint64_t sectors_at(part offsets, unsigned active)
{
    part sector = choose(active, offsets / ISA_SECTOR_BYTES, same_in_all(2 * ISA_LANES));
    return or_of_lanes(one_shifted(sector)) | (uint64_t)or_of_lanes(one_shifted(sector - 32)) << 32;
}

/** @p at and @p rows begin at the part's first lane. */
ALWAYS_INLINE bool visit_part(struct isa_wave *wave, struct visit *visit, uint32_t *rows,
                              struct addresses at, unsigned active, size_t words, bool write)
{
    if (!reach(wave, visit, at.base + at.offsets[first_lane(active)], write))
        return false;
    uint64_t page_offset = visit->start - at.base;
    part in_page = load_part(at.offsets) - (uint32_t)page_offset;
    if (page_offset <= UINT32_MAX - ISA_PAGE_BYTES &&
        !(exceeding(in_page, same_in_all(ISA_PAGE_BYTES - 1)) & active)) {
        visit->sectors |= sectors_at(in_page, active);
        visit->bytes += count_lanes(active) * 4 * (unsigned)words;
        move_part(rows, visit->page->host, ISA_PAGE_BYTES, at.offsets, 0 - (uint32_t)page_offset,
                  active, words, write);
        return true;
    }
    for (unsigned left = active; left; left &= left - 1) {
        uint64_t address = at.base + at.offsets[first_lane(left)];
        if (!reach(wave, visit, address, write))
            return false;
        move_lane(rows + first_lane(left), visit->page->host + address % ISA_PAGE_BYTES, words,
                  write);
        visit->sectors |= UINT64_C(1) << address % ISA_PAGE_BYTES / ISA_SECTOR_BYTES;
        visit->bytes += 4 * (unsigned)words;
    }
    return true;
}

ALWAYS_INLINE bool visit_pages(struct isa_wave *wave, uint32_t *rows, struct addresses at,
                               size_t words, bool write)
{
    struct visit visit = {0};
    uint64_t exec = isa_exec(wave);
    EACH_PART(first)
        if (bits_of_part(exec, first) &&
            !visit_part(wave, &visit, rows + first, (struct addresses){at.base, at.offsets + first},
                        bits_of_part(exec, first), words, write))
            return false;
    count_visit(wave, &visit, write);
    return true;
}

ALWAYS_INLINE bool any_lane_spans_pages(struct addresses at, uint64_t exec, uint32_t bytes)
{
    uint64_t spanning = 0;
    UNROLLED EACH_PART(first) spanning |=
        (uint64_t)exceeding((load_part(at.offsets + first) + (uint32_t)at.base) % ISA_PAGE_BYTES,
                            same_in_all(ISA_PAGE_BYTES - bytes))
        << first;
    return spanning & exec;
}

ALWAYS_INLINE bool are_all_equal(const uint32_t *row, uint64_t exec)
{
    if (exec == ISA_ALL_LANES)
        return is_zero(strays_from_run(row, 0));
    bool equal = true;
    UNROLLED EACH_PART(first) equal &= agree(
        load_part(row + first), same_in_all(row[first_lane(exec)]), bits_of_part(exec, first));
    return equal;
}

/** @return false if the addresses are not for these moves: they may then be in LDS or private. */
ALWAYS_INLINE bool locate(struct isa_wave *wave, const struct isa_move *move, struct addresses *at)
{
    uint64_t exec = isa_exec(wave);
    if (!exec)
        return false;
    at->offsets = word_at(wave, move->rows[0]);
    at->base = scalar_pair(wave, move->scalars[0]);
    if (move->rows[1]) {
        const uint32_t *high_words = word_at(wave, move->rows[1]);
        if (!are_all_equal(high_words, exec))
            return false;
        at->base = (uint64_t)high_words[first_lane(exec)] << 32;
    }
    bool is_global = at->base < ISA_LDS_APERTURE - ISA_APERTURE_BYTES;
    at->base += scalar_pair(wave, move->scalars[1]);
    return is_global;
}

ALWAYS_INLINE const struct isa_move *
move_scattered(struct isa_wave *wave, const struct isa_move *move, size_t words, bool write)
{
    struct addresses at;
    if (!locate(wave, move, &at) || any_lane_spans_pages(at, isa_exec(wave), 4 * (uint32_t)words))
        return isa_move_plainly(wave, move);
    begin(wave, move, at, false, write);
    return end(wave, move, !visit_pages(wave, word_at(wave, move->to), at, words, write));
}

ALWAYS_INLINE const struct isa_move *move_data(struct isa_wave *wave, const struct isa_move *move,
                                               size_t words, bool write, isa_mover *scattered)
{
    struct addresses at;
    uint32_t bytes = 4 * (uint32_t)words;
    if (isa_exec(wave) != ISA_ALL_LANES || !locate(wave, move, &at) ||
        !is_zero(strays_from_run(at.offsets, bytes)))
        return scattered(wave, move);
    uint64_t address = at.base + at.offsets[0];
    if (isa_within_page(address, ISA_LANES * bytes) < ISA_LANES * bytes ||
        at.offsets[ISA_LANES - 1] < at.offsets[0])
        return isa_move_plainly(wave, move);
    begin(wave, move, at, true, write);
    return end(wave, move, !walk_array(wave, word_at(wave, move->to), address, words, write));
}

ACCESS_MOVERS(isa_global_movers)
