#include "core/observe/travels.h"

#include <stdlib.h>
#include <string.h>

struct umx_guest *umx_travels_find(const struct umx_travels *travels, uint32_t gpu_id)
{
    for (size_t i = 0; i < travels->guest_count; i++)
        if (travels->guests[i].gpu_id == gpu_id)
            return &travels->guests[i];
    return NULL;
}

struct umx_guest *umx_travels_guest(struct umx_travels *travels, uint32_t gpu_id)
{
    struct umx_guest *found = umx_travels_find(travels, gpu_id);
    if (found)
        return found;
    struct umx_guest *all = reallocarray(travels->guests, travels->guest_count + 1, sizeof *all);
    if (!all)
        return NULL;
    travels->guests = all;
    all[travels->guest_count] = (struct umx_guest){.gpu_id = gpu_id};
    return &all[travels->guest_count++];
}

/* Makes room for @p added stays in place of those from @p first up to @p end. */
static void splice_stays(struct umx_travels *travels, size_t first, size_t end, size_t added)
{
    struct umx_stay *stays = travels->stays;
    memmove(stays + first + added, stays + end, (travels->stay_count - end) * sizeof *stays);
    travels->stay_count += added - (end - first);
}

/* If a stay spans @p address, splits the stay there.
 * @return How many stays lie before the address. */
static size_t cut_at(struct umx_travels *travels, uintptr_t address)
{
    struct umx_stay *stays = travels->stays;
    size_t at = 0;
    while (at < travels->stay_count && stays[at].end <= address)
        at++;
    if (at == travels->stay_count || stays[at].start >= address)
        return at;
    splice_stays(travels, at, at, 1);
    stays[at].end = stays[at + 1].start = address;
    return at + 1;
}

static bool continues(const struct umx_stay *stay, const struct umx_stay *before)
{
    return before->end == stay->start && before->gpu_id == stay->gpu_id &&
           before->has_left == stay->has_left && before->left_by == stay->left_by;
}

static void join_neighbours(struct umx_travels *travels)
{
    size_t kept = 0;
    for (size_t i = 0; i < travels->stay_count; i++) {
        if (kept > 0 && continues(&travels->stays[i], &travels->stays[kept - 1]))
            travels->stays[kept - 1].end = travels->stays[i].end;
        else
            travels->stays[kept++] = travels->stays[i];
    }
    travels->stay_count = kept;
}

/* The driver moves pages between GPUs by way of the host, and gives both halves the same cause. */
static bool comes_from_another_gpu(const struct umx_stay *before, const struct umx_event *arrival)
{
    return before->gpu_id != arrival->gpu_id &&
           (!before->has_left || before->left_by == arrival->cause);
}

static void arrive(struct umx_travels *travels, const struct umx_event *event, size_t first,
                   size_t end)
{
    for (const struct umx_stay *stay = travels->stays + first; stay < travels->stays + end; stay++)
        if (comes_from_another_gpu(stay, event))
            travels->bytes_between += stay->end - stay->start;
    splice_stays(travels, first, end, 1);
    travels->stays[first] =
        (struct umx_stay){.start = event->start, .end = event->end, .gpu_id = event->gpu_id};
}

/* The event can also name pages that were not on its GPU. */
static void leave(struct umx_travels *travels, const struct umx_event *event, size_t first,
                  size_t end)
{
    for (struct umx_stay *stay = travels->stays + first; stay < travels->stays + end; stay++) {
        if (stay->gpu_id == event->gpu_id && !stay->has_left) {
            stay->has_left = true;
            stay->left_by = event->cause;
        }
    }
}

static bool follow_move(struct umx_travels *travels, const struct umx_event *event)
{
    enum { MOST_ADDED = 2 };
    struct umx_stay *stays =
        reallocarray(travels->stays, travels->stay_count + MOST_ADDED, sizeof *stays);
    if (!stays)
        return false;
    travels->stays = stays;
    size_t first = cut_at(travels, event->start), end = cut_at(travels, event->end);
    if (event->type == UMX_EVENT_TO_DEVICE)
        arrive(travels, event, first, end);
    else
        leave(travels, event, first, end);
    join_neighbours(travels);
    return true;
}

void umx_travels_add(struct umx_travels *travels, const struct umx_event *event)
{
    bool is_fault = event->type == UMX_EVENT_FAULT;
    struct umx_guest *guest = umx_travels_guest(travels, event->gpu_id);
    if (guest)
        guest->events[event->type] += is_fault ? 1 : event->end - event->start;
    if (!guest || (!is_fault && !follow_move(travels, event)))
        travels->has_gaps = true;
}

void umx_travels_free(struct umx_travels *travels)
{
    free(travels->stays);
    free(travels->guests);
}
