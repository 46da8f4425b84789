#include "checker/mirrors.h"

#include "checker/state.h"
#include "checker/store.h"

#include <sys/syscall.h>
#include <sys/uio.h>

static bool any;
static struct extent_set migrated;
static bool has_lost_count; /**< More pages have migrated than `migrated` can hold. */

bool mirrors_exist(void)
{
    return any;
}

struct mirror *mirrors_find(uint16_t gpu, uint64_t address)
{
    const struct page *page = any ? uses_find_page(address) : NULL;
    struct mirror *mirror = page ? page->mirrors : NULL;
    while (mirror && mirror->gpu != gpu)
        mirror = mirror->next;
    return mirror;
}

struct mirror *mirrors_get(uint16_t gpu, uint64_t address)
{
    struct mirror *mirror = mirrors_find(gpu, address);
    if (mirror)
        return mirror;
    struct page *page = uses_page(address);
    mirror = store_new(sizeof *mirror);
    mirror->next = page->mirrors;
    mirror->page = extent_page(address).start;
    mirror->gpu = gpu;
    any = true;
    return page->mirrors = mirror;
}

struct extent mirror_part(const struct mirror *mirror, struct extent at)
{
    at = extent_common(at, extent_page(mirror->page));
    return extent_of(at.start - mirror->page, extent_bytes(at));
}

void mirror_unmark(struct mirror *mirror, unsigned marks, uint64_t index, uint64_t bits)
{
    for (; marks; marks &= marks - 1) {
        enum mark mark = (enum mark)__builtin_ctz(marks);
        mirror_put(mirror, mark, index, mirror_word(mirror, mark, index) & ~bits);
    }
}

void mirror_unmark_all(struct mirror *mirror, unsigned marks, struct extent part)
{
    BITS_FOREACH (index, part)
        mirror_unmark(mirror, marks, index, bits_within(part, index));
}

bool mirrors_read(struct extent at, void *bytes)
{
    struct iovec to = {bytes, extent_bytes(at)}, from = {(void *)at.start, extent_bytes(at)};
    long process = state_system_call(SYS_getpid, (long[6]){0});
    return state_system_call(SYS_process_vm_readv, (long[6]){process, (long)&to, 1, (long)&from,
                                                             1}) == (long)extent_bytes(at);
}

static const unsigned char *read_page(uint64_t page)
{
    static unsigned char copy[UMX_PAGE_BYTES];
    if (has_lost_count || extents_first(&migrated, extent_page(page)))
        return NULL;
    return mirrors_read(extent_page(page), copy) ? copy : NULL;
}

static uint64_t differences(const unsigned char *a, const unsigned char *b)
{
    uint64_t bits = 0;
    if (memcmp(a, b, WORD_BITS) != 0)
        for (unsigned i = 0; i < WORD_BITS; i++)
            bits |= (uint64_t)(a[i] != b[i]) << i;
    return bits;
}

/* A write of a number may change only some of its bytes. So the whole 8-byte word stops being stale
 * on the host. */
static void note_changes(struct mirror *mirror, struct extent part, const unsigned char *bytes)
{
    BITS_FOREACH (i, part) {
        uint64_t changed =
            bits_within(part, i) & differences(mirror->seen + i * WORD_BITS, bytes + i * WORD_BITS);
        uint64_t stale =
            changed & mirror_word(mirror, MARK_CHECKED, i) & ~mirror_word(mirror, MARK_UNSET, i);
        mirror_unmark(mirror, MARK(ALIKE), i, changed);
        mirror_unmark(mirror, MARK(STALE_ON_CPU), i, bits_widened(changed, sizeof(uint64_t)));
        if (!stale)
            continue;
        bits_gain(&mirror->marks[MARK_STALE_ON_GPU][i], stale);
        mirror->on_gpu = (struct blame){MISUSE_NOT_UPDATED, mirror->copier};
    }
}

bool mirror_look(struct mirror *mirror, struct extent part, const unsigned char *bytes)
{
    bytes = bytes ? bytes : read_page(mirror->page);
    if (!bytes || (mirror->seen &&
                   memcmp(mirror->seen + part.start, bytes + part.start, extent_bytes(part)) == 0))
        return bytes;
    if (mirror->seen)
        note_changes(mirror, part, bytes);
    mirror_accept(mirror, part, bytes);
    return true;
}

void mirror_accept(struct mirror *mirror, struct extent part, const unsigned char *bytes)
{
    bytes = bytes ? bytes : read_page(mirror->page);
    if (!bytes) {
        mirror_unmark_all(mirror, MARK(ALIKE), WHOLE_PAGE);
        store_free(mirror->seen, UMX_PAGE_BYTES);
        mirror->seen = NULL;
        return;
    }
    if (!mirror->seen) {
        mirror->seen = store_new(UMX_PAGE_BYTES);
        part = WHOLE_PAGE;
    }
    memcpy(mirror->seen + part.start, bytes + part.start, extent_bytes(part));
}

/** Marks bytes of @p part as stale on the GPU: those that have @p mark, are checked, and are
 *  set. */
static void outdate(struct mirror *mirror, struct extent part, enum mark mark)
{
    BITS_FOREACH (i, part) {
        uint64_t bits = bits_within(part, i) & mirror_word(mirror, mark, i) &
                        mirror_word(mirror, MARK_CHECKED, i) & ~mirror_word(mirror, MARK_UNSET, i);
        if (bits_gain(&mirror->marks[MARK_STALE_ON_GPU][i], bits))
            mirror->on_gpu = (struct blame){MISUSE_NOT_UPDATED, mirror->copier};
    }
}

/* Under zero-copy this is not needed. The host has the kernel's results there, so a later
 * comparison sees the write. */
void mirrors_note_write(struct extent at)
{
    for (struct mirror *mirror = uses_page(at.start)->mirrors; mirror; mirror = mirror->next)
        if (!mirror->is_zero_copy)
            outdate(mirror, mirror_part(mirror, at), MARK_STALE_ON_CPU);
}

void mirrors_note_migration(struct extent at)
{
    has_lost_count |= !extents_add(&migrated, at);
    if (has_lost_count && any)
        state_report_gap(GAP_STALE_DATA);
}

void mirrors_note_returns(struct extent at)
{
    bool is_first = true;
    EXTENT_PAGES (page, at) {
        if (!extents_first(&migrated, extent_page(page)) || migrated.count == MOST_EXTENTS)
            continue;
        state_unlock();
        bool is_on_gpu = state.emulator->is_on_gpu(page, is_first);
        state_lock();
        is_first = false;
        if (!is_on_gpu)
            extents_remove(&migrated, extent_page(page));
    }
}

static void forget_page(struct page *page, struct extent at)
{
    for (struct mirror **link = &page->mirrors, *mirror; (mirror = *link);) {
        struct extent part = mirror_part(mirror, at);
        if (extent_bytes(part) < UMX_PAGE_BYTES ||
            bits_in_both(mirror->marks[MARK_MAPPED], NULL, part).count) {
            mirror_unmark_all(mirror, MARK(STALE_ON_CPU) | MARK(ALIKE), part);
            outdate(mirror, part, MARK_CHECKED);
            mirror->can_be_guarded = false;
            link = &mirror->next;
            continue;
        }
        *link = mirror->next;
        store_free(mirror->seen, UMX_PAGE_BYTES);
        store_free(mirror, sizeof *mirror);
    }
}

void mirrors_forget(struct extent at)
{
    if (any)
        uses_visit_pages(at, forget_page);
}
