#include "checker/stale.h"

#include "checker/guards.h"
#include "checker/state.h"
#include "checker/traps.h"
#include "checker/watchpoints.h"

#include <sys/syscall.h>

enum { TRIPWIRES = 2, WIDEST = 8, NARROWEST = 4, MOST_WISHES = 64, STEPS_IN_ALL = 1 << 14 };

/** A stale word that is to be watched. */
struct wish {
    struct extent at;
    struct blame blame;
    /** The word's value on the host. A system call can change it without a trap. */
    unsigned char value[WIDEST];
};

/** A debug register cannot tell a read from a write, so a second one counts the writes. */
static struct tripwire {
    struct wish wish;
    void *accesses, *writes;
} tripwires[TRIPWIRES]; /**< The latest is first. */

static unsigned steps;

static void disarm(struct tripwire *tripwire)
{
    watchpoints_close(tripwire->accesses);
    watchpoints_close(tripwire->writes);
    memmove(tripwire, tripwire + 1,
            (size_t)(tripwires + TRIPWIRES - 1 - tripwire) * sizeof *tripwire);
    tripwires[TRIPWIRES - 1] = (struct tripwire){0};
}

static void disarm_in(struct extent at)
{
    for (struct tripwire *tripwire = tripwires + TRIPWIRES; tripwire-- > tripwires;)
        if (extents_meet(tripwire->wish.at, at))
            disarm(tripwire);
}

/** The words that the current directive would like to watch, with the most important last. They are
 *  collected first, because opening a debug register is slow. Most stale data are copied back
 *  before the directive ends. */
static struct wish wishes[MOST_WISHES];
static unsigned wish_count;

static void drop_wishes(struct extent at)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < wish_count; i++)
        if (!extents_meet(wishes[i].at, at))
            wishes[kept++] = wishes[i];
    wish_count = kept;
}

static struct extent widest_at(const struct mirror *mirror, uint64_t offset)
{
    uint64_t bytes = WIDEST;
    while (offset % bytes ||
           !bits_are_all(mirror->marks[MARK_STALE_ON_CPU], extent_of(offset, bytes)))
        bytes /= 2;
    return extent_of(mirror->page + offset, bytes);
}

static bool continues_page_before(const struct mirror *mirror)
{
    const struct mirror *before = mirrors_find(mirror->gpu, mirror->page - 1);
    return before && mirror_word(before, MARK_CHECKED, PAGE_WORDS - 1) >> (WORD_BITS - 1);
}

/** @param is_minor Watch this word only if no other needs the register. */
static void wish_for(const struct mirror *mirror, uint64_t offset, bool is_minor)
{
    struct wish wish = {.at = widest_at(mirror, offset), .blame = mirror->on_cpu};
    if (!mirror->seen || (is_minor && wish_count == MOST_WISHES))
        return;
    memcpy(wish.value, mirror->seen + offset, extent_bytes(wish.at));
    drop_wishes(wish.at);
    if (wish_count == MOST_WISHES)
        memmove(wishes, wishes + 1, --wish_count * sizeof *wishes);
    if (is_minor)
        memmove(wishes + 1, wishes, wish_count * sizeof *wishes);
    wishes[is_minor ? 0 : wish_count] = wish;
    wish_count++;
}

/* The last element of an array is a minor wish. Programs read the first element more often. */
static void wish_for_last(const struct mirror *mirror)
{
    uint64_t end = 0;
    while (end < UMX_PAGE_BYTES &&
           bits_are_all(mirror->marks[MARK_STALE_ON_CPU], extent_of(end, NARROWEST)))
        end += NARROWEST;
    if (end && end < UMX_PAGE_BYTES)
        wish_for(mirror, end - NARROWEST, true);
}

void stale_watch(struct mirror *mirror, struct extent part)
{
    struct bits_found found = bits_in_both(mirror->marks[MARK_STALE_ON_CPU], NULL, part);
    if (!found.count || !(state.checks & CHECK_RACES))
        return;
    if (mirror->can_be_guarded)
        guards_add(GUARD_STALE, extent_page(mirror->page), false);
    else if (part.start || !continues_page_before(mirror))
        wish_for(mirror, found.first, false);
    else
        wish_for_last(mirror);
}

static void arm(const struct wish *wish)
{
    int32_t thread = (int32_t)state_system_call(SYS_gettid, (long[6]){0});
    disarm_in(wish->at);
    if (tripwires[TRIPWIRES - 1].accesses)
        disarm(&tripwires[TRIPWIRES - 1]);
    traps_install();
    struct tripwire fresh = {*wish, watchpoints_open(wish->at, WATCH_ALL, thread),
                             watchpoints_open(wish->at, COUNT_WRITES, thread)};
    memmove(tripwires + 1, tripwires, (TRIPWIRES - 1) * sizeof *tripwires);
    tripwires[0] = fresh;
    if (!fresh.accesses || !fresh.writes)
        disarm(tripwires);
}

void stale_arm(void)
{
    if (wish_count)
        state_report_gap(GAP_STALE_DATA);
    for (unsigned i = wish_count > TRIPWIRES ? wish_count - TRIPWIRES : 0; i < wish_count; i++)
        arm(&wishes[i]);
    wish_count = 0;
}

void stale_review(struct mirror *mirror, struct extent part)
{
    stale_forget(extent_of(mirror->page + part.start, extent_bytes(part)));
    guards_remove(GUARD_STALE, extent_page(mirror->page));
}

void stale_forget(struct extent at)
{
    drop_wishes(at);
    disarm_in(at);
}

bool stale_is_guarded(const struct mirror *mirror)
{
    return guards_on(extent_page(mirror->page)) >> GUARD_STALE & 1;
}

void stale_drop_unless_guarded(struct mirror *mirror, struct extent part)
{
    if (!stale_is_guarded(mirror))
        mirror_unmark_all(mirror, MARK(STALE_ON_CPU), part);
}

static void report(struct blame blame, uint64_t address, uint64_t site)
{
    state_report((struct record_misuse){.kind = blame.kind, .block = address, .bytes = 1},
                 (struct record_party){.kind = PARTY_CPU,
                                       .way = PARTY_READS,
                                       .address = address,
                                       .bytes = 1,
                                       .site = site,
                                       .range = state.tracer->range()},
                 blame.party);
}

/* Stops watching the whole array. Its other pages would only repeat the same report. */
static void open_array(uint64_t address)
{
    struct extent pages = blocks_guardable(blocks_holding(address));
    stale_forget(blocks_holding(address) ? blocks_holding(address)->at : extent_page(address));
    guards_remove(GUARD_STALE, extent_bytes(pages) ? pages : guards_run(GUARD_STALE, address));
}

/** @return whether the access reads stale bytes of the page. */
static bool judge_page(const struct cpu_access *access, uint64_t page)
{
    for (const struct mirror *mirror = uses_page(page)->mirrors; mirror; mirror = mirror->next) {
        struct bits_found found =
            bits_in_both(mirror->marks[MARK_STALE_ON_CPU], NULL, mirror_part(mirror, access->at));
        if (found.count) {
            report(mirror->on_cpu, page + found.first, cpu_site_of(access));
            open_array(page + found.first);
            return true;
        }
    }
    return false;
}

bool stale_judge(const struct cpu_access *access)
{
    bool writes = access->kind != USE_READ;
    if (writes)
        stale_forget(access->at);
    if (!(guards_on(access->at) >> GUARD_STALE & 1))
        return false;
    EXTENT_PAGES (page, access->at) {
        if (!(guards_on(extent_page(page)) >> GUARD_STALE & 1))
            continue;
        if ((!writes || access->also_reads) && judge_page(access, page))
            return false;
        if (writes)
            mirrors_note_write(extent_common(access->at, extent_page(page)));
    }
    if (writes) {
        guards_remove(GUARD_STALE, extent_pages(access->at));
        return false;
    }
    if (++steps <= STEPS_IN_ALL)
        return true;
    state_report_gap(GAP_STALE_DATA);
    guards_remove(GUARD_STALE, extent_pages(access->at));
    return false;
}

/* This reads with a system call, because a plain load would trigger the debug registers. */
static bool has_changed(const struct wish *wish)
{
    unsigned char value[WIDEST];
    return !mirrors_read(wish->at, value) ||
           memcmp(value, wish->value, extent_bytes(wish->at)) != 0;
}

void stale_take_trap(uint64_t address, const void *next_instruction, bool is_judged)
{
    struct tripwire *tripwire = tripwires;
    while (tripwire < tripwires + TRIPWIRES && tripwire->wish.at.start != address)
        tripwire++;
    if (tripwire == tripwires + TRIPWIRES || !tripwire->accesses)
        return;
    bool was_written = watchpoints_have_counted(tripwire->writes) || has_changed(&tripwire->wish);
    if (was_written)
        mirrors_note_write(tripwire->wish.at);
    else if (is_judged)
        report(tripwire->wish.blame, address,
               cpu_site_of(&(struct cpu_access){.instruction = next_instruction, .is_call = true}));
    if (is_judged || was_written)
        disarm(tripwire);
}

void stale_give_up(void)
{
    stale_forget((struct extent){0, UINT64_MAX});
    guards_remove(GUARD_STALE, (struct extent){0, UINT64_MAX});
}
