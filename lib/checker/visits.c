#include "checker/visits.h"

#include "checker/map_visits.h"
#include "checker/mirrors.h"
#include "checker/store.h"
#include "checker/unset.h"

#include <string.h>

enum { MOST_PAGES_SAVED = 64, LARGEST_FLAG = 8, WORD_BYTES = 4 };

/** One access, as its bytes are being noted. */
struct noting {
    struct checker_visit *visit;
    const struct checker_access *access;
    struct use *use;
    struct origin *origin; /**< NULL until it is first needed. */
    bool reads;
    bool has_unset;
};

static bool holds_code(const struct checker_job *job, uint64_t page)
{
    return extents_meet((struct extent){job->dispatch.code, job->dispatch.code_end},
                        extent_page(page));
}

/* Whether a page is the program's memory. A driver buffer that is not a known block belongs to the
 * runtime, even if it lies in a mapping that the tracer has seen. A block that was allocated after
 * the launch has replaced the block that the kernel was meant to use. */
static bool is_programs(const struct checker_job *job, const struct checker_page *page,
                        const struct block *block)
{
    if (block && block->kind != UMX_KIND_SYSTEM)
        return !job->operation || block->born < job->operation->work.stamp.number;
    return !page->is_buffer || holds_code(job, page->address);
}

static bool is_wanted(const struct block *block, uint64_t page)
{
    bool has_slack = block && block->at.end < extent_page(page).end;
    return state_keeps_uses() || (state.checks & CHECK_BOUNDS && has_slack) ||
           (block && block->set) || (mirrors_exist() && state.checks & CHECK_UNSET);
}

static void list_leaf(struct checker_job *job, uint64_t page)
{
    enum { LOOKED_AT = 8 };
    uint64_t address = umx_round_down(page, (uint64_t)LEAF_PAGES * UMX_PAGE_BYTES);
    unsigned looked = 0;
    for (const struct leaf *leaf = job->leaves; leaf && looked++ < LOOKED_AT; leaf = leaf->next)
        if (leaf->address == address)
            return;
    struct leaf *leaf = store_new(sizeof *leaf);
    *leaf = (struct leaf){address, job->leaves};
    job->leaves = leaf;
}

struct checker_visit *visits_open(struct checker_job *job, const struct checker_page *page)
{
    struct block *block = blocks_first(extent_page(page->address));
    uint64_t shift = block ? block->shift : 0, address = page->address + shift;
    if (!block || block->kind == UMX_KIND_SYSTEM || shift) {
        struct block *registration = blocks_first_registered(extent_page(address));
        block = registration ? registration : block;
    }
    if (!is_programs(job, page, block) || !is_wanted(block, address))
        return NULL;
    struct checker_visit **first = &uses_page(address)->visits, *visit = *first;
    while (visit && visit->job != job)
        visit = visit->next;
    if (visit)
        return visit;
    visit = store_new(sizeof *visit);
    *visit = (struct checker_visit){.job = job,
                                    .next = *first,
                                    .page = address,
                                    .bytes = page->bytes,
                                    .block = block,
                                    .shift = shift,
                                    .is_writable = page->is_writable,
                                    .is_coarse = page->is_coarse,
                                    .is_remote = page->is_remote,
                                    .is_over_pcie = page->is_over_pcie,
                                    .is_device = block ? block_is_device(block) : page->is_buffer,
                                    .set = unset_map_of(block, address)};
    blocks_keep(block);
    list_leaf(job, address);
    map_visits_open(visit);
    return *first = visit;
}

/** @param may_be_flag The CPU may be waiting for this access. The page's old contents are then
 *  saved, so that doubts.c can show them. */
static struct use *use_of(struct checker_visit *visit, enum use_kind kind, bool may_be_flag)
{
    struct use *use = atomic_load_explicit(&visit->uses[kind], memory_order_acquire);
    if (use)
        return use;
    state_lock();
    use = visit->uses[kind];
    if (!use) {
        use = use_new(kind, visit->page, false);
        if (may_be_flag && state.checks & CHECK_RACES &&
            visit->job->pages_saved < MOST_PAGES_SAVED) {
            visit->job->pages_saved++;
            use->before = memcpy(store_new(UMX_PAGE_BYTES), visit->bytes, UMX_PAGE_BYTES);
        }
        if (kind == USE_ATOMIC_READ && visit->block)
            visit->block->polled_by = visit->job->number;
        visit->uses[kind] = use;
    }
    state_unlock();
    return use;
}

static struct origin *origin_for(struct use *use, const struct noting *noting)
{
    const struct checker_dispatch *dispatch = &noting->visit->job->dispatch;
    uint32_t offset = (uint32_t)(noting->access->instruction - dispatch->code);
    for (struct origin *origin = use->origins; origin < use->origins + USE_ORIGINS; origin++) {
        uint32_t found = atomic_load_explicit(&origin->offset, memory_order_relaxed);
        if (!found && atomic_compare_exchange_strong(&origin->offset, &found, offset)) {
            origin->low = UINT16_MAX;
            return origin;
        }
        if (found == offset)
            return origin;
    }
    return NULL;
}

static void widen(struct origin *origin, uint64_t index, uint64_t fresh)
{
    uint16_t low = (uint16_t)(index * WORD_BITS + (unsigned)__builtin_ctzll(fresh));
    uint16_t high = (uint16_t)((index + 1) * WORD_BITS - 1 - (unsigned)__builtin_clzll(fresh));
    if (low < atomic_load_explicit(&origin->low, memory_order_relaxed))
        atomic_store_explicit(&origin->low, low, memory_order_relaxed);
    if (high > atomic_load_explicit(&origin->high, memory_order_relaxed))
        atomic_store_explicit(&origin->high, high, memory_order_relaxed);
    bits_gain(&origin->pattern, fresh);
}

static inline void note_word(struct noting *noting, uint64_t index, uint64_t bits)
{
    bit_word *set = noting->visit->set;
    if (set && noting->reads)
        noting->has_unset |= (bits & ~bits_word(&set[index])) != 0;
    else if (set)
        bits_gain(&set[index], bits);
    uint64_t fresh = bits_gain(&noting->use->bytes[index], bits);
    if (fresh && !noting->origin)
        noting->origin = origin_for(noting->use, noting);
    if (fresh && noting->origin)
        widen(noting->origin, index, fresh);
}

static void note_run(struct noting *noting, struct extent at)
{
    for (uint64_t i = at.start / WORD_BITS; i * WORD_BITS < at.end; i++)
        note_word(noting, i, bits_within(at, i));
}

static struct extent lane_at(const struct checker_access *access, uint64_t lanes)
{
    return extent_of(access->addresses[__builtin_ctzll(lanes)] % UMX_PAGE_BYTES,
                     access->lane_bytes);
}

/* Neighbouring lanes mostly share a word of the map, which is then updated once. */
static void note_lanes(struct noting *noting)
{
    const struct checker_access *access = noting->access;
    uint64_t lane_bits = UINT64_MAX >> (WORD_BITS - access->lane_bytes), index = 0, bits = 0;
    for (uint64_t lanes = access->lanes; lanes; lanes &= lanes - 1) {
        struct extent at = lane_at(access, lanes);
        if (at.start % WORD_BITS + access->lane_bytes > WORD_BITS) {
            note_run(noting, at);
            continue;
        }
        if (bits && at.start / WORD_BITS != index) {
            note_word(noting, index, bits);
            bits = 0;
        }
        index = at.start / WORD_BITS;
        bits |= lane_bits << at.start % WORD_BITS;
    }
    if (bits)
        note_word(noting, index, bits);
}

static bool is_unset(const struct noting *noting, struct extent at)
{
    return !bits_in_both(noting->visit->set, NULL, at).count;
}

static void note_unset(const struct noting *noting, struct extent at)
{
    struct use *use = use_of(noting->visit, USE_UNSET, false);
    struct origin *origin = origin_for(use, noting);
    for (uint64_t i = at.start / WORD_BITS; i * WORD_BITS < at.end; i++) {
        uint64_t fresh = bits_gain(&use->bytes[i], bits_within(at, i));
        if (fresh && origin)
            widen(origin, i, fresh);
    }
}

/* One load can fetch a struct with its padding, or more fields than the kernel needs. So if only
 * some of a lane's bytes are unset, a word counts only if the kernel computes with it. */
static void judge_lane(const struct noting *noting, struct extent lane)
{
    if (extent_bytes(lane) == noting->access->lane_bytes && is_unset(noting, lane)) {
        note_unset(noting, lane);
        return;
    }
    for (unsigned word = 0; extent_bytes(lane) == noting->access->lane_bytes &&
                            word < noting->access->lane_bytes / WORD_BYTES;
         word++) {
        struct extent at = extent_of(lane.start + (uint64_t)word * WORD_BYTES, WORD_BYTES);
        if (is_unset(noting, at) && noting->access->used_words(noting->access) >> word & 1)
            note_unset(noting, at);
    }
}

static void judge_lanes(const struct noting *noting)
{
    const struct checker_access *access = noting->access;
    struct extent run = extent_of(access->offset, access->bytes);
    for (uint64_t lanes = access->addresses ? access->lanes : 0; lanes; lanes &= lanes - 1)
        judge_lane(noting, lane_at(access, lanes));
    for (uint64_t at = run.start; !access->addresses && at < run.end; at += access->lane_bytes)
        judge_lane(noting, extent_common(run, extent_of(at, access->lane_bytes)));
}

static enum use_kind kind_of(const struct checker_access *access)
{
    static const enum use_kind kinds[] = {
        [CHECKER_LOAD] = USE_READ,     [CHECKER_ATOMIC_LOAD] = USE_ATOMIC_READ,
        [CHECKER_STORE] = USE_WRITE,   [CHECKER_EXCHANGE] = USE_ATOMIC,
        [CHECKER_UPDATE] = USE_ATOMIC,
    };
    bool is_flag =
        access->way >= CHECKER_EXCHANGE ||
        (access->way == CHECKER_STORE && access->is_uniform && access->lane_bytes <= LARGEST_FLAG);
    return access->is_release && is_flag ? USE_RELEASE : kinds[access->way];
}

static void note_all(struct noting *noting)
{
    if (noting->access->addresses)
        note_lanes(noting);
    else
        note_run(noting, extent_of(noting->access->offset, noting->access->bytes));
}

static void raise_once(atomic_bool *flag)
{
    if (!atomic_load_explicit(flag, memory_order_relaxed))
        *flag = true;
}

static void note_update(struct use *use, const struct checker_visit *visit,
                        const struct checker_access *access)
{
    bool is_narrowed =
        access->scope == CHECKER_SCOPE_SYSTEM && access->exceeds_pcie && visit->is_over_pcie;
    unsigned traits = UPDATE_MADE | (visit->is_remote ? UPDATE_REMOTE : 0) |
                      (visit->is_coarse ? UPDATE_COARSE : 0) |
                      (access->scope == CHECKER_SCOPE_DEVICE ? UPDATE_DEVICE_SCOPE : 0) |
                      (is_narrowed ? UPDATE_NARROWED : 0);
    if (traits & ~(unsigned)atomic_load_explicit(&use->updates, memory_order_relaxed))
        atomic_fetch_or(&use->updates, (uint8_t)traits);
}

void visits_observe(struct checker_visit *visit, const struct checker_access *access)
{
    struct checker_job *job = visit->job;
    enum use_kind kind = kind_of(access);
    bool may_be_flag = kind == USE_ATOMIC || (kind == USE_WRITE && access->is_uniform);
    struct noting noting = {.visit = visit,
                            .access = access,
                            .use = use_of(visit, kind, may_be_flag),
                            .reads =
                                access->way != CHECKER_STORE && access->way != CHECKER_EXCHANGE};
    if (access->has_fenced)
        raise_once(&job->has_fenced);
    if (access->way != CHECKER_LOAD && access->way != CHECKER_STORE)
        raise_once(visit->is_device ? &job->polls_device : &job->polls_host);
    if (access->way >= CHECKER_EXCHANGE)
        note_update(noting.use, visit, access);
    note_all(&noting);
    if (!noting.has_unset)
        return;
    if (!job->dispatch.is_runtimes)
        judge_lanes(&noting);
    if (access->way == CHECKER_UPDATE) {
        noting.reads = false;
        note_all(&noting);
    }
}

/* An atomic update of a bitmap makes the host wait for its memory. In scattered accesses, these
 * fetches let it wait for many lanes at once. The second argument 1 means "for writing". */
__attribute__((target("prfchw"))) void visits_expect(const struct checker_visit *visit,
                                                     unsigned offset, bool write)
{
    const struct use *use =
        atomic_load_explicit(&visit->uses[write ? USE_WRITE : USE_READ], memory_order_acquire);
    if (use)
        __builtin_prefetch((const void *)&use->bytes[offset / WORD_BITS], 1);
    if (visit->set)
        __builtin_prefetch((const void *)&visit->set[offset / WORD_BITS]);
}

static struct checker_visit *take_visit(struct page *page, const struct checker_job *job)
{
    struct checker_visit **link = &page->visits;
    while (*link && (*link)->job != job)
        link = &(*link)->next;
    struct checker_visit *visit = *link;
    if (visit)
        *link = visit->next;
    return visit;
}

void visits_look(struct checker_job *job, void (*look)(struct checker_visit *visit))
{
    for (const struct leaf *leaf = job->leaves; leaf; leaf = leaf->next) {
        const struct page *pages = uses_page(leaf->address);
        for (const struct page *page = pages; page < pages + LEAF_PAGES; page++)
            for (struct checker_visit *visit = page->visits; visit; visit = visit->next)
                if (visit->job == job)
                    look(visit);
    }
}

void visits_close(struct checker_job *job,
                  void (*close)(struct checker_visit *visit, void *context), void *context)
{
    for (struct leaf *leaf; (leaf = job->leaves); store_free(leaf, sizeof *leaf)) {
        job->leaves = leaf->next;
        struct page *pages = uses_page(leaf->address);
        for (struct page *page = pages; page < pages + LEAF_PAGES; page++) {
            struct checker_visit *visit = take_visit(page, job);
            if (!visit)
                continue;
            close(visit, context);
            blocks_drop(visit->block);
            store_free(visit, sizeof *visit);
        }
    }
}
