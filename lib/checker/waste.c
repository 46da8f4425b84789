#include "checker/waste.h"

#include "checker/state.h"
#include "checker/unset.h"

#include <string.h>

enum { MOST_NOTES = 256 };

/* A smaller copy usually holds a flag or a sum. The program needs such a copy even when the value
 * has not changed. */
enum { LEAST_BYTES = 1024 };

/** Some device memory, and the copy that last went to or from it. */
struct note {
    struct extent at;
    uint64_t other; /**< The address of the copy's host end. */
    struct record_party copy;
    uint64_t nanoseconds;
    bool is_unchanged;    /**< The GPU has not written the memory since the copy. */
    bool is_unread;       /**< The copy wrote it, and nothing has read it. */
    uint64_t overwritten; /**< The number of bytes that the current operation has overwritten. */
    struct record_party overwriter;
};

static struct note notes[MOST_NOTES];
static unsigned count;

static bool is_on_device(uint64_t address)
{
    return block_is_device(blocks_holding(address));
}

static bool is_shared(uint64_t address)
{
    const struct block *block = blocks_holding(address);
    return block && block->is_shared;
}

/** Whether the copy is one large enough row between the device and the host, in memory whose uses
 *  are all seen. */
static bool is_plain(const struct operation *copy)
{
    const struct record_shape *shape = &copy->shape;
    return !copy->copy.is_fill && !copy->work.is_gated && shape->rows * shape->slices == 1 &&
           shape->width >= LEAST_BYTES && copy->copy.to.address && copy->copy.from.address &&
           is_on_device(shape->to.first) != is_on_device(shape->from.first) &&
           !is_shared(shape->to.first) && !is_shared(shape->from.first);
}

static struct note note_of(const struct operation *copy)
{
    bool is_inward = is_on_device(copy->shape.to.first);
    uint64_t to = copy->shape.to.first, from = copy->shape.from.first;
    return (struct note){.at = extent_of(is_inward ? to : from, copy->shape.width),
                         .other = is_inward ? from : to,
                         .copy = copy->party,
                         .is_unchanged = true,
                         .is_unread = is_inward};
}

static struct note *find_same(const struct note *wanted)
{
    for (struct note *note = notes; note < notes + count; note++)
        if (note->is_unchanged && note->at.start == wanted->at.start &&
            note->at.end == wanted->at.end && note->other == wanted->other)
            return note;
    return NULL;
}

/** What the work that has not ended does to the host's end of a copy. */
struct pending {
    const struct record_shape *shape;
    bool is_changing;
    /** A copy the other way may still be reading it, so the CPU cannot have changed it. */
    bool is_being_sent;
};

static void find_pending(struct use *use, struct extent at, void *found)
{
    struct pending *pending = found;
    const struct record_shape *shape = pending->shape, *earlier = &use->operation->shape;
    if (!use_bytes_in(use, at).count || order_has_ended(&state.order, use->operation->work.stamp))
        return;
    pending->is_changing |= use_writes(use);
    pending->is_being_sent |= earlier->from.first == shape->to.first &&
                              earlier->to.first == shape->from.first &&
                              earlier->width == shape->width;
}

/* Host memory that kernels use is not compared. Reading it would count as a touch by the CPU, and
 * could migrate it. Data that are still being sent are not compared either, since they may not be
 * on the device yet. */
void waste_compare(struct operation *copy)
{
    if (!(state.checks & CHECK_TRAFFIC) || !is_plain(copy) || copy->copy.to.is_unmapped ||
        copy->copy.from.is_unmapped)
        return;
    struct note wanted = note_of(copy);
    const struct block *host = blocks_holding(wanted.other);
    struct pending pending = {.shape = &copy->shape};
    if (host && (host->is_used || host->kind == UMX_KIND_MANAGED))
        return;
    /* A copy to the GPU can repeat only a copy that has a note. Without one, skip the walk. */
    const struct note *same = find_same(&wanted);
    if (!same && is_on_device(copy->shape.to.first))
        return;
    uses_visit(extent_of(wanted.other, extent_bytes(wanted.at)), find_pending, &pending);
    if (pending.is_changing || pending.is_being_sent)
        copy->changes_nothing = !pending.is_changing;
    else if (same)
        copy->changes_nothing = memcmp((const void *)wanted.at.start, (const void *)wanted.other,
                                       copy->shape.width) == 0;
}

static void report(enum misuse_kind kind, const struct note *note, struct record_party other)
{
    struct record_party copy = note->copy;
    copy.address = note->at.start;
    copy.bytes = extent_bytes(note->at);
    copy.way = note->is_unread ? PARTY_WRITES : PARTY_READS;
    state_report((struct record_misuse){.kind = kind,
                                        .block = copy.address,
                                        .bytes = copy.bytes,
                                        .modelled_ns = note->nanoseconds},
                 copy, other);
}

static void touch(struct note *note, bool reads, bool writes, uint64_t bytes)
{
    note->is_unread &= !reads;
    note->is_unchanged &= !writes;
    note->overwritten += writes ? bytes : 0;
}

static void conclude(void)
{
    for (struct note *note = notes + count; note-- > notes;) {
        if (note->is_unread && note->overwritten == extent_bytes(note->at) &&
            !unset_cpu_has_touched(extent_page(note->at.start).start))
            report(MISUSE_UNREAD_COPY, note, note->overwriter);
        if (!note->is_unchanged)
            *note = notes[--count];
    }
}

static void follow_rows(const struct operation *copy)
{
    const struct record_shape *shape = &copy->shape;
    struct extent to = shape_reach(shape, shape->to), from = shape_reach(shape, shape->from);
    for (struct note *note = notes; note < notes + count; note++) {
        uint64_t written = extent_bytes(extent_common(note->at, to));
        bool has_gaps = shape->rows * shape->slices > 1;
        touch(note, extents_meet(note->at, from), written, has_gaps ? 0 : written);
        note->overwriter = copy->party;
        note->overwriter.way = PARTY_WRITES;
    }
    conclude();
}

void waste_follow_copy(const struct operation *copy)
{
    if (!(state.checks & CHECK_TRAFFIC))
        return;
    if (!is_plain(copy)) {
        follow_rows(copy);
        return;
    }
    struct note fresh = note_of(copy), *same = find_same(&fresh);
    fresh.nanoseconds =
        state.emulator->copy_ns(copy->shape.width, fresh.is_unread, !fresh.is_unread);
    if (same && copy->changes_nothing) {
        report(MISUSE_REPEATED_COPY, &fresh, same->copy);
        same->is_unread &= fresh.is_unread;
        return;
    }
    if (same && !fresh.is_unread)
        *same = notes[--count];
    follow_rows(copy);
    if (count == MOST_NOTES)
        memmove(notes, notes + 1, --count * sizeof *notes);
    notes[count++] = fresh;
}

void waste_follow_kernel(const struct operation *operation, const struct use_list *footprint)
{
    const struct use *use;
    if (!count)
        return;
    LIST_FOREACH (use, footprint, in_operation) {
        for (struct note *note = notes; use->is_device && note < notes + count; note++) {
            if (!extents_meet(note->at, extent_page(use->page)))
                continue;
            struct bits_found found = use_bytes_in(use, note->at);
            if (found.count && use->kind == USE_WRITE && !note->overwritten)
                note->overwriter = use_party(use, operation, found.first);
            if (found.count)
                touch(note, use->kind != USE_WRITE, use_writes(use), found.count);
        }
    }
    conclude();
}

void waste_forget(struct extent at)
{
    for (struct note *note = notes + count; note-- > notes;)
        if (extents_meet(note->at, at) ||
            extents_meet(extent_of(note->other, extent_bytes(note->at)), at))
            *note = notes[--count];
}
