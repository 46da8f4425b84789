#include "checker/watchpoints.h"

#include "checker/state.h"
#include "checker/traps.h"

#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>

enum { REGISTERS = 4, WIDEST = 8, RUNS_PER_USE = 2, EVENT_BYTES = 2 * UMX_PAGE_BYTES };

static struct watchpoint watchpoints[REGISTERS];
static bool are_forbidden;

/* The file descriptor is closed at once, so that the program never sees it. The mapping keeps the
 * event alive. The mapping's second page receives the samples. */
void *watchpoints_open(struct extent at, enum watch_purpose purpose, int32_t thread)
{
#ifdef PERF_ATTR_SIZE_VER7 /* Linux 5.13 and later can raise the signal. */
    struct perf_event_attr event = {
        .type = PERF_TYPE_BREAKPOINT,
        .size = PERF_ATTR_SIZE_VER7,
        .sample_period = 1,
        .bp_type = purpose == WATCH_ALL ? HW_BREAKPOINT_RW : HW_BREAKPOINT_W,
        .bp_addr = at.start,
        .bp_len = extent_bytes(at),
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .remove_on_exec = 1,
        .sigtrap = purpose != COUNT_WRITES,
    };
    if (are_forbidden)
        return NULL;
    long file = state_system_call(SYS_perf_event_open,
                                  (long[6]){(long)&event, thread, -1, -1, PERF_FLAG_FD_CLOEXEC});
    are_forbidden = file == -EACCES || file == -EPERM || file == -ENOSYS;
    long mapping =
        state_system_call(SYS_mmap, (long[6]){0, EVENT_BYTES, PROT_READ, MAP_SHARED, file});
    state_system_call(SYS_close, (long[6]){file});
    return mapping < 0 ? NULL : (void *)mapping;
#else
    (void)at, (void)purpose, (void)thread;
    return NULL;
#endif
}

bool watchpoints_have_counted(const void *event)
{
    return ((const volatile struct perf_event_mmap_page *)event)->data_head;
}

void watchpoints_close(void *event)
{
    if (event)
        state_system_call(SYS_munmap, (long[6]){(long)event, EVENT_BYTES});
}

static void drop(struct watchpoint *watchpoint)
{
    watchpoints_close(watchpoint->event);
    *watchpoint = (struct watchpoint){0};
}

/** Finds a register: one that overlaps, a free one, or one that matters less. Bytes that a kernel
 *  writes matter more than bytes that it only reads. */
static struct watchpoint *place_for(const struct watchpoint *wanted)
{
    struct watchpoint *place = NULL;
    for (struct watchpoint *old = watchpoints; old < watchpoints + REGISTERS; old++) {
        if (extents_meet(old->at, wanted->at))
            return old;
        if (!old->event || (!place && wanted->sees_reads && !old->sees_reads))
            place = old;
    }
    return place;
}

static void watch(const struct use *use, struct extent at)
{
    struct watchpoint wanted = {at, use_writes(use), use->before, use->operation->work.stamp, NULL};
    struct watchpoint *place = place_for(&wanted);
    if (place && extents_meet(place->at, at) && place->sees_reads >= wanted.sees_reads) {
        place->stamp = wanted.stamp;
        place->may_be_flag |= wanted.may_be_flag;
    } else if (place && !are_forbidden) {
        drop(place);
        traps_install();
        wanted.event = watchpoints_open(at, wanted.sees_reads ? WATCH_ALL : WATCH_WRITES,
                                        use->operation->thread);
        *place = wanted.event ? wanted : (struct watchpoint){0};
    }
}

static struct extent widest_at(const struct use *use, uint64_t address)
{
    uint64_t bytes = WIDEST;
    while (address % bytes || use_bytes_in(use, extent_of(address, bytes)).count < bytes)
        bytes /= 2;
    return extent_of(address, bytes);
}

static bool continues_page_before(const struct use *use)
{
    const struct page *before = uses_find_page(use->page - 1);
    for (const struct use *other = before ? LIST_FIRST(&before->uses) : NULL; other;
         other = LIST_NEXT(other, in_page))
        if (other->operation == use->operation &&
            use_bytes_in(other, extent_of(use->page - 1, 1)).count)
            return true;
    return false;
}

/* A run of bytes that continues from the page before is the tail of an array. It is skipped,
 * because the CPU is more likely to access the array's start. */
void watchpoints_add(const struct use *use)
{
    struct extent left = extent_page(use->page);
    for (unsigned runs = 0; runs < RUNS_PER_USE && use->bytes;) {
        struct bits_found found = use_bytes_in(use, left);
        if (!found.count)
            return;
        if (found.first != use->page || !continues_page_before(use)) {
            watch(use, widest_at(use, found.first));
            runs++;
        }
        left.start = found.first;
        while (use_bytes_in(use, extent_of(left.start, 1)).count)
            left.start++;
    }
}

bool watchpoints_take(uint64_t address, struct watchpoint *taken)
{
    for (struct watchpoint *each = watchpoints; each < watchpoints + REGISTERS; each++) {
        if (each->event && each->at.start == address) {
            *taken = *each;
            drop(each);
            return true;
        }
    }
    return false;
}

void watchpoints_retire(void)
{
    for (struct watchpoint *each = watchpoints; each < watchpoints + REGISTERS; each++)
        if (order_has_ended(&state.order, each->stamp))
            drop(each);
}
