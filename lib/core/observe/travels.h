/* Which GPU each page of one block last went to, and what each GPU has done to the block.
 *
 * The CPU's page tables say that a page is on some GPU. Only the driver's events say on which. */
#ifndef UMX_OBSERVE_TRAVELS_H
#define UMX_OBSERVE_TRAVELS_H

#include "core/observe/smi.h"

/** A "stay" is a range of the block that moved to one GPU. It may have left that GPU again. */
struct umx_stay {
    uintptr_t start, end;
    uint32_t gpu_id;
    bool has_left;
    enum umx_event_cause left_by;
};

/** The counts of one GPU for one block. */
struct umx_guest {
    uint32_t gpu_id;
    uint64_t events[UMX_EVENT_TYPES]; /**< Faults, and bytes moved each way. */
    size_t pages; /**< The pages on this GPU when the block was last observed. */
};

/** The history of one block's pages. Start with all fields zero. */
struct umx_travels {
    struct umx_stay *stays; /**< Disjoint, and in address order. */
    struct umx_guest *guests;
    size_t stay_count, guest_count;
    uint64_t bytes_between; /**< Bytes that moved from one GPU to another. */
    bool has_gaps;          /**< Memory ran out, so an event is missing. */
};

/** Records an event. Its range must be inside the block. */
void umx_travels_add(struct umx_travels *travels, const struct umx_event *event);

/** The entry of a GPU, or NULL if it has none. */
struct umx_guest *umx_travels_find(const struct umx_travels *travels, uint32_t gpu_id);

/** Returns the entry of a GPU, and makes it if there is none. Returns NULL if memory runs out. */
struct umx_guest *umx_travels_guest(struct umx_travels *travels, uint32_t gpu_id);

void umx_travels_free(struct umx_travels *travels);

#endif
