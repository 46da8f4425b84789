#include "checker/guards.h"

#include "checker/state.h"
#include "checker/traps.h"

#include <sys/mman.h>
#include <sys/syscall.h>

/* The unit of effort is one page of host memory, which takes about 10 ns to protect and unprotect.
 * Device pages are not counted, because they are seldom in the CPU's page tables. */
enum {
    FIRST_ALLOWANCE = 64 << 20,
    EFFORT_PER_EXTENT = 256,
    EARNED_PER_TURN = 4096,
    EARNED_PER_PAGE = 64,
    MOST_LOANS = 64,
};

static struct extent_set sets[GUARDS][2]; /* For each guard: host memory, then device memory. */
static struct extent_set spared;
static struct loan {
    const void *thread;
    struct extent at;
} loans[MOST_LOANS];
static struct showing {
    unsigned char *at;
    unsigned which;
    unsigned char shown[GUARD_SHOWN_BYTES], hidden[GUARD_SHOWN_BYTES];
} showing;
static unsigned holds;
static bool stand;
static uint64_t allowance = FIRST_ALLOWANCE;
static _Atomic uint64_t generation;

#define ALL_SETS (&sets[0][0])
enum { SET_COUNT = 2 * GUARDS };

static enum guard guard_of(unsigned set)
{
    return (enum guard)(set / 2);
}

static bool protect(struct extent pages, int protection)
{
    return state_system_call(SYS_mprotect, (long[6]){(long)pages.start, (long)extent_bytes(pages),
                                                     protection}) == 0;
}

void guards_show(uint64_t address, const unsigned char bytes[GUARD_SHOWN_BYTES], unsigned which)
{
    showing = (struct showing){.at = (unsigned char *)address, .which = which};
    for (unsigned i = 0; i < GUARD_SHOWN_BYTES; i++)
        if (which >> i & 1)
            showing.hidden[i] =
                __atomic_exchange_n(&showing.at[i], showing.shown[i] = bytes[i], __ATOMIC_SEQ_CST);
}

bool guards_are_showing(void)
{
    return showing.at;
}

/* If another thread has written a byte meanwhile, that byte keeps its new value. */
void guards_stop_showing(void)
{
    if (!showing.at)
        return;
    guards_let_in((uintptr_t)showing.at);
    for (unsigned i = 0; i < GUARD_SHOWN_BYTES; i++)
        if (showing.which >> i & 1)
            __sync_bool_compare_and_swap(&showing.at[i], showing.shown[i], showing.hidden[i]);
    showing.at = NULL;
}

static void lift(void)
{
    guards_stop_showing();
    for (const struct extent_set *set = ALL_SETS; set < ALL_SETS + SET_COUNT; set++)
        for (unsigned i = 0; i < set->count; i++)
            protect(set->items[i], PROT_READ | PROT_WRITE);
    stand = false;
    generation++;
}

static uint64_t effort(void)
{
    uint64_t sum = 0;
    for (unsigned set = 0; set < SET_COUNT; set++)
        for (unsigned i = 0; i < ALL_SETS[set].count; i++)
            sum += EFFORT_PER_EXTENT +
                   (set % 2 ? 0 : extent_bytes(ALL_SETS[set].items[i]) / UMX_PAGE_BYTES);
    return sum;
}

static void keep_clear_of_system_calls(void)
{
    for (unsigned i = 0; i < spared.count; i++)
        guards_open(spared.items[i]);
    for (const struct loan *loan = loans; loan < loans + MOST_LOANS; loan++)
        if (loan->thread)
            guards_open(loan->at);
}

static void put_up(void)
{
    uint64_t needed = effort();
    if (!needed || !state.checks)
        return;
    allowance += EARNED_PER_TURN;
    if (needed > allowance && sets[GUARD_STALE][false].count) {
        guards_clear(GUARD_STALE);
        state_report_gap(GAP_STALE_DATA);
        needed = effort();
    }
    if (needed > allowance) {
        guards_give_up();
        return;
    }
    allowance -= needed;
    keep_clear_of_system_calls();
    traps_install();
    stand = true;
    for (unsigned set = 0; set < SET_COUNT; set++)
        for (unsigned i = 0; i < ALL_SETS[set].count; i++)
            protect(ALL_SETS[set].items[i], guard_of(set) == GUARD_READ ? PROT_READ : PROT_NONE);
}

void guards_hold(void)
{
    if (!holds++ && stand)
        lift();
}

void guards_release(void)
{
    if (!--holds)
        put_up();
}

void guards_add(enum guard guard, struct extent pages, bool is_device)
{
    if (extents_add(&sets[guard][is_device], pages))
        return;
    if (guard == GUARD_STALE)
        state_report_gap(GAP_STALE_DATA);
    else
        guards_give_up();
}

void guards_clear(enum guard guard)
{
    sets[guard][false].count = sets[guard][true].count = 0;
}

static void open_in(struct extent_set *set, struct extent pages)
{
    for (const struct extent *found; (found = extents_first(set, pages));) {
        struct extent gone = extents_remove(set, extent_common(*found, pages));
        if (stand)
            protect(gone, PROT_READ | PROT_WRITE);
    }
}

void guards_open(struct extent at)
{
    if (!guards_on(at))
        return;
    guards_stop_showing();
    for (struct extent_set *set = ALL_SETS; set < ALL_SETS + SET_COUNT; set++)
        open_in(set, extent_pages(at));
    generation++;
}

void guards_remove(enum guard guard, struct extent pages)
{
    struct extent_set *set = &sets[guard][false];
    for (const struct extent *found; (found = extents_first(set, pages));) {
        struct extent gone = extents_remove(set, extent_common(*found, pages));
        if (!stand)
            continue;
        protect(gone, PROT_READ | PROT_WRITE);
        if (guards_on(gone))
            EXTENT_PAGES (page, gone)
                guards_restore(page);
        generation++;
    }
}

struct extent guards_run(enum guard guard, uint64_t address)
{
    const struct extent *found = extents_first(&sets[guard][false], extent_page(address));
    return found ? *found : (struct extent){0};
}

unsigned guards_on(struct extent at)
{
    unsigned guards = 0;
    for (unsigned set = 0; set < SET_COUNT; set++)
        if (extents_first(&ALL_SETS[set], at))
            guards |= 1u << guard_of(set);
    return guards;
}

bool guards_stand(void)
{
    return stand;
}

uint64_t guards_generation(void)
{
    return generation;
}

void guards_let_in(uint64_t address)
{
    protect(extent_page(address), PROT_READ | PROT_WRITE);
}

void guards_restore(uint64_t address)
{
    unsigned guards = guards_on(extent_page(address));
    if (stand && guards)
        protect(extent_page(address), guards == 1u << GUARD_READ ? PROT_READ : PROT_NONE);
}

void guards_spare(struct extent at)
{
    extents_add(&spared, extent_pages(at));
    guards_open(at);
}

void guards_forgive(struct extent at)
{
    extents_remove(&spared, extent_pages(at));
}

bool guards_are_spared(struct extent at)
{
    return extents_first(&spared, at);
}

/* A thread that is cancelled in its system call never returns its loan. The only effect is that
 * those pages stay unguarded. */
bool guards_lend(struct extent at)
{
    static THREAD_LOCAL struct loan *own;
    for (struct loan *loan = loans; !own && loan < loans + MOST_LOANS; loan++)
        own = loan->thread ? NULL : loan;
    if (!own)
        return false;
    *own = (struct loan){extent_bytes(at) ? &own : NULL, at};
    if (!own->thread)
        own = NULL;
    return true;
}

void guards_earn(uint64_t pages)
{
    allowance += pages * EARNED_PER_PAGE;
}

void guards_give_up(void)
{
    if (stand)
        lift();
    for (enum guard guard = 0; guard < GUARDS; guard++)
        guards_clear(guard);
    state.blind_up_to = state.order.count;
    if (state.checks & CHECK_RACES)
        state_report_gap(GAP_CPU_EFFORT);
}
