#include "core/alloc/holders.h"

#include "core/alloc/registry.h"
#include "core/observe/events.h"
#include "core/platform/topology.h"

#include <stdlib.h>

struct census {
    const umx_info *block;

    /* Copied from the record, since no lock is held while the page tables are read. */
    struct umx_stay *stays;
    size_t stay_count;
    uint32_t drops;
    bool has_gaps;

    struct umx_occupied_gpu gpus[UMX_MAX_GPUS];
    size_t pages[UMX_MAX_GPUS];
    size_t count;
};

static struct umx_travels *travels_of(const struct census *census, uintptr_t base,
                                      struct umx_record *record)
{
    bool same = base == (uintptr_t)census->block->base && record->bytes == census->block->bytes;
    return same && record->detail ? &record->detail->travels : NULL;
}

static void copy_stays(uintptr_t base, struct umx_record *record, void *context)
{
    struct census *census = context;
    const struct umx_travels *travels = travels_of(census, base, record);
    census->drops = record->drops;
    if (!travels)
        return;
    census->stays = calloc(travels->stay_count + 1, sizeof *census->stays);
    census->has_gaps = travels->has_gaps || !census->stays;
    for (size_t i = 0; census->stays && i < travels->stay_count; i++)
        if (!travels->stays[i].has_left)
            census->stays[census->stay_count++] = travels->stays[i];
}

/* An event names the pages that the driver tried to move, so the page tables confirm each. */
static size_t pages_sent_to(const struct census *census, uint32_t gpu_id)
{
    size_t pages = 0;
    for (size_t i = 0; i < census->stay_count; i++) {
        const struct umx_stay *stay = &census->stays[i];
        if (stay->gpu_id == gpu_id)
            pages += umx_residency_of(stay->start, stay->end - stay->start, true).device;
    }
    return pages;
}

/* Gives each GPU the pages that its events account for. The other pages must be on a GPU whose
 * events are incomplete. If there is only one such GPU, it gets them. The events of an adopted
 * block or a pool's block can be incomplete too, since its pages may have moved before it had a
 * record. */
static void share_out(struct census *census, size_t pages)
{
    size_t doubtful = 0, latest = 0;
    for (size_t i = 0; i < census->count; i++) {
        if (census->count == 1 || census->gpus[i].dropped || census->has_gaps) {
            doubtful++;
            latest = i;
            continue;
        }
        size_t sent = pages_sent_to(census, census->gpus[i].gpu_id);
        census->pages[i] = sent < pages ? sent : pages;
        pages -= census->pages[i];
    }
    bool has_past = census->block->adopted || census->block->pool_bytes;
    if (doubtful == 1 && (census->count == 1 || !has_past))
        census->pages[latest] = pages;
}

static void store_shares(uintptr_t base, struct umx_record *record, void *context)
{
    const struct census *census = context;
    struct umx_travels *travels = travels_of(census, base, record);
    for (size_t i = 0; travels && i < travels->guest_count; i++)
        travels->guests[i].pages = 0;
    for (size_t i = 0; travels && i < census->count; i++) {
        struct umx_guest *guest =
            census->pages[i] ? umx_travels_guest(travels, census->gpus[i].gpu_id) : NULL;
        if (guest)
            guest->pages = census->pages[i];
    }
}

void umx_holders_update(const umx_info *block, size_t pages)
{
    struct census census = {.block = block};
    if (pages > 0) {
        umx_registry_with((uintptr_t)block->base, copy_stays, &census);
        census.count = umx_events_occupied(census.drops, census.gpus);
        share_out(&census, pages);
        free(census.stays);
    }
    umx_registry_with((uintptr_t)block->base, store_shares, &census);
}
