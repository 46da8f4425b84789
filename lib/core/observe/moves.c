#include "core/observe/moves.h"

#include <umx.h>

#include <string.h>
#include <sys/param.h>

static void remove_at(struct umx_moves *moves, size_t index)
{
    struct umx_moved_range *range = &moves->on_gpu[index];
    memmove(range, range + 1, (--moves->count - index) * sizeof *range);
}

static void append(struct umx_moves *moves, struct umx_moved_range range)
{
    if (range.start >= range.end)
        return;
    if (moves->count == UMX_MOVES_RANGES)
        remove_at(moves, 0);
    moves->on_gpu[moves->count++] = range;
}

/* Updates the list of ranges on the GPU. It removes every range that touches the event's range, and
 * adds back the parts that are on the GPU after the event. */
static void remember(struct umx_moves *moves, const struct umx_event *event)
{
    struct umx_moved_range whole = {event->start, event->end};
    for (size_t i = moves->count; i-- > 0;) {
        struct umx_moved_range range = moves->on_gpu[i];
        if (range.end < event->start || range.start > event->end)
            continue;
        whole = (struct umx_moved_range){MIN(whole.start, range.start), MAX(whole.end, range.end)};
        remove_at(moves, i);
    }
    if (event->type == UMX_EVENT_TO_DEVICE) {
        append(moves, whole);
    } else {
        append(moves, (struct umx_moved_range){whole.start, event->start});
        append(moves, (struct umx_moved_range){event->end, whole.end});
    }
}

/* Shortens @p part until its pages are either all on the GPU or all off it.
 * @return Whether they are on the GPU. */
static bool cut_at_border(const struct umx_moves *moves, struct umx_event *part)
{
    for (size_t i = 0; i < moves->count; i++) {
        struct umx_moved_range range = moves->on_gpu[i];
        if (range.start <= part->start && part->start < range.end) {
            part->end = MIN(part->end, range.end);
            return true;
        }
        if (range.start > part->start)
            part->end = MIN(part->end, range.start);
    }
    return false;
}

static void pass_moved_parts(const struct umx_moves *moves, const struct umx_event *event,
                             struct umx_move_budget *budget, umx_event_sink *sink, void *context)
{
    for (uintptr_t next = event->start; next < event->end;) {
        struct umx_event part = *event;
        part.start = next;
        bool in_place = budget->unmoved > 0 &&
                        cut_at_border(moves, &part) == (event->type == UMX_EVENT_TO_DEVICE);
        uint64_t pages = (part.end - part.start) / UMX_PAGE_BYTES;
        uint64_t moved = MIN(in_place ? pages - MIN(pages, budget->unmoved) : pages, budget->moved);
        budget->moved -= moved;
        budget->unmoved -= MIN(pages - moved, budget->unmoved);
        next = part.end;
        part.end = part.start + moved * UMX_PAGE_BYTES;
        if (moved > 0)
            sink(&part, context);
    }
}

void umx_moves_pass(struct umx_moves *moves, const struct umx_event *event,
                    struct umx_move_budget *budget, umx_event_sink *sink, void *context)
{
    if (event->cause == UMX_BY_PREFETCH)
        pass_moved_parts(moves, event, budget, sink, context);
    else
        sink(event, context);
    if (event->type != UMX_EVENT_FAULT)
        remember(moves, event);
}
