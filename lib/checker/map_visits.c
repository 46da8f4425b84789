#include "checker/map_visits.h"

#include "checker/maps.h"
#include "checker/mirrors.h"
#include "checker/stale.h"
#include "checker/store.h"

enum { MAP_BYTES = PAGE_WORDS * sizeof(bit_word), JUDGED_BYTES = 4, ADDRESS_BITS = 47 };

/** The part of a visited page that corresponds to one page of the host. */
struct overlap {
    struct mirror *mirror;
    struct extent part; /**< Counted from the start of the host's page. */
    /** Add it to an offset in the host's page to get the offset in the visited page. */
    int64_t shift;
};

/** The GPU's copy is aligned differently from the host's data, so a page can have two overlaps. */
struct overlaps {
    unsigned count;
    struct overlap items[2];
};

#define OVERLAPS_FOREACH(overlap, overlaps)             \
    for (struct overlap * (overlap) = (overlaps).items; \
         (overlap) < (overlaps).items + (overlaps).count; (overlap)++)

static struct overlaps overlaps_of(const struct checker_visit *visit)
{
    const struct block *block = visit->block;
    struct overlaps overlaps = {0};
    struct extent at = extent_page(visit->page);
    uint64_t to_host = 0;
    if (!mirrors_exist() || !maps_are_followed() || !visit->job->operation)
        return overlaps;
    if (block && block->mirrors) {
        to_host = block->mirrors - block->at.start;
        at = extent_common(at, block->at);
        at = extent_of(at.start + to_host, extent_bytes(at));
    }
    EXTENT_PAGES (page, at) {
        struct mirror *mirror = mirrors_find(visit->job->operation->party.gpu.number, page);
        if (mirror && (to_host || mirror->is_zero_copy))
            overlaps.items[overlaps.count++] = (struct overlap){
                mirror, mirror_part(mirror, at), (int64_t)(page - to_host - visit->page)};
    }
    return overlaps;
}

static bool is_in_place(const struct checker_visit *visit)
{
    return !visit->block || !visit->block->mirrors;
}

/** The bits of word @p index of the visited page that have @p mark. */
static uint64_t marked(const struct overlap *overlap, enum mark mark, uint64_t index)
{
    struct extent part =
        extent_of(overlap->part.start + (uint64_t)overlap->shift, extent_bytes(overlap->part));
    if (!extents_meet(part, extent_of(index * WORD_BITS, WORD_BITS)))
        return 0;
    return bits_within(part, index) &
           bits_window(overlap->mirror->marks[mark], (int64_t)(index * WORD_BITS) - overlap->shift);
}

/* The bytes of a word that the GPU's copy has not received. A read counts as unset only if all 4
 * bytes of a word are, so stale bytes are widened to that size. */
static uint64_t lacking(const struct checker_visit *visit, const struct overlap *overlap,
                        uint64_t index)
{
    uint64_t unset = is_in_place(visit) ? marked(overlap, MARK_UNSET, index) : 0;
    return unset | bits_widened(marked(overlap, MARK_STALE_ON_GPU, index), JUDGED_BYTES);
}

static bool lacks_any(const struct checker_visit *visit, const struct overlap *overlap)
{
    const struct mirror *mirror = overlap->mirror;
    return bits_in_both(mirror->marks[MARK_STALE_ON_GPU], NULL, overlap->part).count ||
           (is_in_place(visit) &&
            bits_in_both(mirror->marks[MARK_UNSET], NULL, overlap->part).count);
}

static void hide_lacking(struct checker_visit *visit, const struct overlap *overlap)
{
    if (!visit->has_own_set) {
        bit_word *own = store_new(MAP_BYTES);
        for (uint64_t i = 0; i < PAGE_WORDS; i++)
            atomic_init(&own[i], visit->set ? bits_word(&visit->set[i]) : UINT64_MAX);
        visit->shared_set = visit->set;
        visit->set = own;
        visit->has_own_set = true;
    }
    for (uint64_t i = 0; i < PAGE_WORDS; i++)
        atomic_init(&visit->set[i], bits_word(&visit->set[i]) & ~lacking(visit, overlap, i));
}

static bool has_written(const struct checker_visit *visit)
{
    return visit->uses[USE_WRITE] || visit->uses[USE_ATOMIC] || visit->uses[USE_RELEASE];
}

/* Programs attach pointers by hand. So a pointer to an array's copy on the GPU counts as equal to
 * the host's pointer to that array. */
static bool are_twin_pointers(const unsigned char *on_gpu, const unsigned char *on_host)
{
    uint64_t copy, original;
    memcpy(&copy, on_gpu, sizeof copy);
    memcpy(&original, on_host, sizeof original);
    const struct block *block = copy >> (ADDRESS_BITS - 1) == 1 ? blocks_holding(copy) : NULL;
    return block && block->mirrors && original - block->mirrors == copy - block->at.start;
}

/** Whether the host's bytes at @p at equal those on the GPU. @p at is an aligned word, or a part of
 *  one. */
static bool are_alike(const struct checker_visit *visit, const struct overlap *overlap,
                      struct extent at)
{
    const unsigned char *on_host = overlap->mirror->seen + at.start;
    const unsigned char *on_gpu = visit->bytes + ((int64_t)at.start + overlap->shift);
    if (extent_bytes(at) < sizeof(uint64_t))
        return memcmp(on_host, on_gpu, extent_bytes(at)) == 0;
    return memcmp(on_host, on_gpu, sizeof(uint64_t)) == 0 || are_twin_pointers(on_gpu, on_host);
}

/* Marks the bytes that are equal on both sides. If a kernel writes the value that the host already
 * has, the host's byte is not stale. */
static void note_harmless(const struct checker_visit *visit, const struct overlap *overlap)
{
    struct mirror *mirror = overlap->mirror;
    mirror_unmark_all(mirror, MARK(HARMLESS), overlap->part);
    for (uint64_t word = umx_round_down(overlap->part.start, sizeof word);
         mirror->seen && word < overlap->part.end; word += sizeof word) {
        struct extent at = extent_common(extent_of(word, sizeof word), overlap->part);
        uint64_t index = word / WORD_BITS;
        if (are_alike(visit, overlap, at))
            mirror_put(mirror, MARK_HARMLESS, index,
                       mirror_word(mirror, MARK_HARMLESS, index) | bits_within(at, index));
    }
}

/* A byte is not stale if the CPU and the GPU have both made the same change to it. */
static void excuse_alike(const struct checker_visit *visit, const struct overlap *overlap)
{
    struct mirror *mirror = overlap->mirror;
    if (is_in_place(visit) || mirror->on_gpu.kind != MISUSE_NOT_UPDATED ||
        !lacks_any(visit, overlap))
        return;
    note_harmless(visit, overlap);
    BITS_FOREACH (i, overlap->part)
        mirror_unmark(mirror, MARK(STALE_ON_GPU), i,
                      mirror_word(mirror, MARK_HARMLESS, i) & bits_within(overlap->part, i));
}

void map_visits_open(struct checker_visit *visit)
{
    struct overlaps overlaps = overlaps_of(visit);
    OVERLAPS_FOREACH (overlap, overlaps) {
        mirror_look(overlap->mirror, overlap->part, is_in_place(visit) ? visit->bytes : NULL);
        excuse_alike(visit, overlap);
        if (state.checks & CHECK_UNSET && lacks_any(visit, overlap))
            hide_lacking(visit, overlap);
    }
}

void map_visits_ran(struct checker_visit *visit)
{
    if (!has_written(visit) || visit->has_run)
        return;
    visit->has_run = true;
    struct overlaps overlaps = overlaps_of(visit);
    OVERLAPS_FOREACH (overlap, overlaps) {
        note_harmless(visit, overlap);
        if (is_in_place(visit))
            mirror_accept(overlap->mirror, overlap->part, visit->bytes);
    }
}

static void count(struct bits_found *found, uint64_t page, uint64_t index, uint64_t bits)
{
    if (bits && !found->count)
        found->first = page + index * WORD_BITS + (uint64_t)__builtin_ctzll(bits);
    found->count += (uint64_t)__builtin_popcountll(bits);
}

/* Several arrays can share a page of the heap, so look up the block by the first byte found. */
static void report(struct tally *tally, const struct checker_visit *visit, struct use *use,
                   struct blame blame, struct bits_found found)
{
    const struct block *block = found.count ? blocks_holding(found.first) : NULL;
    uint64_t own = use->block;
    use->block = block ? block->at.start : 0;
    tally_add_beside(tally, blame.kind, use, visit->job->operation, blame.party, found);
    use->block = own;
}

static void report_reads(struct checker_visit *visit, const struct overlap *overlap,
                         struct tally *tally)
{
    struct use *use = visit->uses[USE_UNSET];
    const struct mirror *mirror = overlap->mirror;
    struct bits_found stale = {0}, unset = {0};
    for (uint64_t i = 0; i < PAGE_WORDS; i++) {
        uint64_t read = bits_word(&use->bytes[i]);
        count(&stale, use->page, i, read & marked(overlap, MARK_STALE_ON_GPU, i));
        count(&unset, use->page, i, is_in_place(visit) ? read & marked(overlap, MARK_UNSET, i) : 0);
        atomic_init(&use->bytes[i], read & ~lacking(visit, overlap, i));
    }
    report(tally, visit, use, mirror->on_gpu, stale);
    report(tally, visit, use, (struct blame){MISUSE_NOT_MAPPED_TO, mirror->mapper}, unset);
}

static void note_writes(const struct checker_visit *visit, const struct overlap *overlap,
                        const struct use *use)
{
    struct mirror *mirror = overlap->mirror;
    struct bits_found stale = {0};
    BITS_FOREACH (i, overlap->part) {
        uint64_t bits = bits_window(use->bytes, (int64_t)(i * WORD_BITS) + overlap->shift) &
                        bits_within(overlap->part, i);
        mirror_unmark(mirror, MARK(UNSET) | MARK(STALE_ON_GPU) | MARK(ALIKE), i, bits);
        bits &= mirror_word(mirror, MARK_CHECKED, i) & ~mirror_word(mirror, MARK_HARMLESS, i);
        mirror_put(mirror, MARK_STALE_ON_CPU, i, mirror_word(mirror, MARK_STALE_ON_CPU, i) | bits);
        count(&stale, use->page + (uint64_t)overlap->shift, i, bits);
    }
    if (stale.count)
        mirror->on_cpu =
            (struct blame){MISUSE_NOT_RETURNED, use_party(use, visit->job->operation, stale.first)};
}

static void follow_writes(const struct checker_visit *visit, const struct overlap *overlap)
{
    stale_drop_unless_guarded(overlap->mirror, overlap->part);
    for (enum use_kind kind = 0; kind < USE_KINDS; kind++)
        if (visit->uses[kind] && use_writes(visit->uses[kind]))
            note_writes(visit, overlap, visit->uses[kind]);
    stale_watch(overlap->mirror, overlap->part);
}

static bool needs_map(const struct checker_visit *visit)
{
    const struct operation *operation = visit->job->operation;
    return operation && operation->is_openmp && maps_are_followed() && !maps_are_optional() &&
           state.checks & CHECK_UNSET && !visit->is_device &&
           (!visit->block || visit->block->kind == UMX_KIND_SYSTEM);
}

static void report_unmapped(const struct checker_visit *visit, const struct overlaps *overlaps,
                            struct tally *tally)
{
    for (enum use_kind kind = 0; kind < USE_UNSET; kind++) {
        struct use *use = visit->uses[kind];
        struct bits_found found = {0};
        if (!use)
            continue;
        for (uint64_t i = 0; i < PAGE_WORDS; i++)
            count(&found, use->page, i,
                  bits_word(&use->bytes[i]) &
                      ~(overlaps->count ? marked(overlaps->items, MARK_MAPPED, i) : 0));
        report(tally, visit, use, (struct blame){.kind = MISUSE_UNMAPPED}, found);
    }
}

static void give_back_set(struct checker_visit *visit)
{
    for (enum use_kind kind = 0; visit->shared_set && kind < USE_KINDS; kind++)
        for (uint64_t i = 0; visit->uses[kind] && use_writes(visit->uses[kind]) && i < PAGE_WORDS;
             i++)
            bits_gain(&visit->shared_set[i], bits_word(&visit->uses[kind]->bytes[i]));
    store_free((void *)visit->set, MAP_BYTES);
    visit->set = visit->shared_set;
}

void map_visits_close(struct checker_visit *visit, struct tally *tally)
{
    struct overlaps overlaps = overlaps_of(visit);
    if (tally && needs_map(visit))
        report_unmapped(visit, &overlaps, tally);
    OVERLAPS_FOREACH (overlap, overlaps) {
        if (tally && visit->has_own_set && visit->uses[USE_UNSET])
            report_reads(visit, overlap, tally);
        if (has_written(visit))
            follow_writes(visit, overlap);
    }
    if (visit->has_own_set)
        give_back_set(visit);
}
