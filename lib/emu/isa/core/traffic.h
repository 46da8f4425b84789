/* Counts an access by how far it has to go, and a wave's waits for its accesses. */
#ifndef UMX_EMU_ISA_TRAFFIC_H
#define UMX_EMU_ISA_TRAFFIC_H

#include "emu/isa/core/lanes.h"

enum { HOST_LINE_BYTES = 64, LOOK_AHEAD = 1024, LDS_BANKS = 32 };

/** Waves follow each other too slowly for the host to see that they walk an array. The data are
 *  fetched only into its L2, which can wait for more lines at once than L1.
 *
 *  A prefetch from another page could set its accessed bit, which the driver takes for a CPU touch.
 *  So where the next page is not known, this takes the access's own bytes, which needs no branch.
 */
ALWAYS_INLINE void read_ahead(const struct isa_page *page, size_t offset, size_t bytes)
{
    enum { FOR_READING = 0, INTO_L2 = 2 };
    size_t distance = (size_t)LOOK_AHEAD << page->has_next;
    bool is_known = offset + distance + bytes <= (size_t)ISA_PAGE_BYTES << page->has_next;
    const unsigned char *ahead = page->host + offset + (is_known ? distance : 0);
    for (size_t done = 0; done + HOST_LINE_BYTES <= bytes; done += HOST_LINE_BYTES)
        __builtin_prefetch(ahead + done, FOR_READING, INTO_L2);
}

/** Gathers the counts of one instruction. It starts with the first two fields, and zeros. */
struct tally {
    struct isa_wave *wave;
    uint32_t time;   /**< The wave's cycles. */
    unsigned places; /**< A bit for each place that the instruction has reached. */
    /** The latest visits, which are not yet counted. All went to one source in one place. */
    enum isa_place place;
    unsigned source, bytes, fresh_sectors;
};

/** The sectors of a page in which @p bytes from @p offset lie. There must be some. */
ALWAYS_INLINE uint64_t sectors_of(size_t offset, size_t bytes)
{
    size_t first = offset / ISA_SECTOR_BYTES, last = (offset + bytes - 1) / ISA_SECTOR_BYTES;
    return UINT64_MAX << first & UINT64_MAX >> (63 - last);
}

/** @return Those of @p sectors that the workgroup has not used in this stretch. */
ALWAYS_INLINE uint64_t note_use(struct isa_core *core, uint32_t time, const struct isa_page *page,
                                uint64_t sectors, bool write)
{
    struct isa_page_use *use = isa_tlb_use(page);
    if (use->stretch != core->stretch) {
        use->stretch = core->stretch;
        use->recent[0] = use->recent[1] = 0;
        use->on_host |= page->place == ISA_HOST;
        isa_extend(&use->groups, core->group, core->group);
    }
    isa_extend(&use->cycles, time, time);
    uint64_t fresh = sectors & ~use->recent[write];
    use->recent[write] |= sectors;
    use->ever[write] |= sectors;
    return fresh;
}

/** @return How many of @p sectors are new to the stretch. */
ALWAYS_INLINE unsigned use_sectors(struct isa_core *core, uint32_t time,
                                   const struct isa_page *page, uint64_t sectors, bool write)
{
    unsigned fresh = count_lanes(note_use(core, time, page, sectors, write));
    core->stretch_sectors += fresh;
    if (__builtin_expect(core->stretch_sectors > ISA_STRETCH_SECTORS, 0))
        isa_begin_stretch(core);
    return fresh;
}

ALWAYS_INLINE void count_requests(struct isa_wave *wave, enum isa_place place, unsigned fresh,
                                  bool write)
{
    _Static_assert(ISA_REACH_DEVICE + ISA_HOST == ISA_REACH_HOST, "a place gives its reach");
    wave->core->result.counts.sectors[place][write].requested += fresh;
    wave->awaited[write] |= fresh ? 1u << ISA_REACH_DEVICE << place : 1u << ISA_REACH_RECENT;
}

/** Without a cache, an access moves its own @p bytes, and those that lanes share only once. */
ALWAYS_INLINE void count_uncached(struct isa_wave *wave, uint64_t sectors, unsigned bytes,
                                  bool write)
{
    unsigned most = count_lanes(sectors) * ISA_SECTOR_BYTES;
    wave->core->result.counts.uncached[write] += bytes < most ? bytes : most;
    wave->awaited[write] |= 1u << ISA_REACH_HOST;
}

/** Counts the visits that are not yet counted. Call it after an instruction's last. */
ALWAYS_INLINE void settle(struct tally *tally, bool write)
{
    struct isa_counts *counts = &tally->wave->core->result.counts;
    if (!tally->bytes)
        return;
    (write ? counts->written : counts->read)[tally->place] += tally->bytes;
    counts->by_source[tally->source][write] += tally->bytes;
    if (!write)
        counts->loads[tally->place] += !isa_bit(tally->places, tally->place);
    count_requests(tally->wave, tally->place, tally->fresh_sectors, write);
    tally->places |= 1u << tally->place;
    tally->bytes = tally->fresh_sectors = 0;
}

/** Notes the @p bytes of lanes that follow each other in one page. */
ALWAYS_INLINE void count_visit(struct tally *tally, const struct isa_page *page, uint64_t sectors,
                               unsigned bytes, bool write)
{
    if (__builtin_expect(page->place != tally->place || page->source != tally->source, 0)) {
        settle(tally, write);
        tally->place = page->place;
        tally->source = page->source;
    }
    tally->bytes += bytes;
    if (__builtin_expect(page->atomics != NULL, 0))
        atomic_fetch_add_explicit(&page->atomics->bytes[write], bytes, memory_order_relaxed);
    if (__builtin_expect(page->uncached, 0))
        count_uncached(tally->wave, sectors, bytes, write);
    else
        tally->fresh_sectors += use_sectors(tally->wave->core, tally->time, page, sectors, write);
}

/** For an instruction that visits only one page. */
ALWAYS_INLINE void count_only_visit(struct isa_wave *wave, uint32_t time,
                                    const struct isa_page *page, uint64_t sectors, unsigned bytes,
                                    bool write)
{
    struct tally tally = {.wave = wave, .time = time, .place = page->place, .source = page->source};
    count_visit(&tally, page, sectors, bytes, write);
    settle(&tally, write);
}

ALWAYS_INLINE bool describes_dispatch(const struct isa_dispatch *dispatch, uint64_t address)
{
    enum { MOST_ARGUMENT_BYTES = 4096, PACKET_BYTES = 64 };
    return address - dispatch->arguments < MOST_ARGUMENT_BYTES ||
           address - dispatch->packet < PACKET_BYTES;
}

ALWAYS_INLINE void count_argument_load(struct isa_wave *wave, enum isa_place place)
{
    wave->core->result.counts.loads[place]++;
    wave->awaited[0] |= 1u << ISA_REACH_RECENT;
}

/** The scalar cache is taken to hold the arguments, and whatever the other caches may not. */
ALWAYS_INLINE void count_scalar_load(struct isa_wave *wave, uint32_t time,
                                     const struct isa_page *page, uint64_t address)
{
    if (page->uncached || describes_dispatch(wave->core->dispatch, address)) {
        count_argument_load(wave, page->place);
        return;
    }
    wave->core->result.counts.loads[page->place]++;
    uint64_t sector = sectors_of(address % ISA_PAGE_BYTES, 1);
    count_requests(wave, page->place, use_sectors(wave->core, time, page, sector, false), false);
}

/** The bytes that LDS could have moved while it served @p lanes. Each bank serves a word at a time.
 *  Conflicts are judged from the @p distance between the first two lanes' addresses, as if the
 *  others went on at the same stride. */
ALWAYS_INLINE size_t lds_cost(uint64_t lanes, uint32_t distance, size_t bytes)
{
    size_t words = (bytes + 3) / 4, stride = distance / 4;
    size_t spacing = stride ? (size_t)1 << first_lane(stride | LDS_BANKS) : 1;
    size_t slots = count_lanes(lanes) * (spacing > words ? spacing : words);
    return (slots > LDS_BANKS ? slots : LDS_BANKS) * 4;
}

ALWAYS_INLINE void count_lds(struct isa_wave *wave, uint64_t lanes, uint32_t distance, size_t bytes)
{
    wave->core->result.counts.lds_bytes += lds_cost(lanes, distance, bytes);
}

/** Accesses that are under way together cost one wait, which is that of the farthest. */
ALWAYS_INLINE void count_wait(struct isa_wave *wave, bool write)
{
    if (wave->awaited[write])
        wave->core->result.counts.waits[31 - __builtin_clz(wave->awaited[write])]++;
    wave->awaited[write] = 0;
}

#endif
