#include "emu/memory/moves.h"

#include "emu/memory/lock.h"
#include "emu/memory/touch.h"

static void place_on_gpu(struct span *span, struct gpu *gpu, struct paging *account)
{
    account->to_device += interval_bytes(span->at);
    gpu->use.totals.to_device += interval_bytes(span->at);
    touch_prepare(span->at);
    span->may_be_huge = true;
    if (span->users)
        memory_invalidate();
    spans_place(span, gpu);
    span->mapped = gpu->bit | spans_accessed_in_place(span);
}

void moves_to_host(struct span *span, struct paging *account)
{
    account->to_host += interval_bytes(span->at);
    span->holder->use.totals.to_host += interval_bytes(span->at);
    if (span->users)
        memory_invalidate();
    spans_place(span, NULL);
    span->mapped = 0;
}

void moves_bring_back(struct span *span, enum smi_trigger trigger, struct paging *account)
{
    const struct gpu *holder = span->holder;
    moves_to_host(span, account);
    smi_migration(holder, span->at, false, &span->attributes, trigger);
}

static struct span *oldest_on(const struct gpu *gpu)
{
    struct span *oldest = NULL;
    for (struct span *span = spans_first(EVERYWHERE); span; span = spans_next(span, EVERYWHERE))
        if (span->holder == gpu && (!oldest || span->arrival < oldest->arrival))
            oldest = span;
    return oldest;
}

void moves_evict(struct span *span, enum smi_trigger trigger, struct paging *account)
{
    span->former_users |= span->users;
    moves_bring_back(span, trigger, account);
}

bool moves_make_room(const struct gpu *gpu, uint64_t bytes, struct paging *account)
{
    uint64_t room = gpu_available_bytes(gpu);
    if (bytes > room)
        return false;
    while (gpu->use.resident_bytes > room - bytes)
        moves_evict(oldest_on(gpu), SMI_EVICTION, account);
    return true;
}

/* Only private anonymous memory moves. The runtime's save areas are never used, and stay. */
bool moves_can_go_to(const struct span *span, const struct gpu *gpu)
{
    return !gpu->platform->rules.has_one_memory && span->holder != gpu && span->writable &&
           (span->kind == VMA_ANONYMOUS || span->kind == VMA_HEAP) &&
           !(span->attributes.flags & KFD_SVM_ALWAYS_MAPPED);
}

/** The driver keeps a range on one GPU at a time. Before any of it moves to @p gpu, all that
 *  another holds goes back to the host. */
static void take_from_peers(const struct span *span, const struct gpu *gpu,
                            enum smi_trigger trigger, struct paging *account)
{
    if (!spans_any_resident_beside(gpu))
        return;
    struct interval range = spans_range_of(span);
    for (struct span *part = spans_first(range); part; part = spans_next(part, range)) {
        if (part->holder && part->holder != gpu) {
            account->from_peers += interval_bytes(part->at);
            moves_evict(part, trigger, account);
        }
    }
}

bool moves_to_gpu(struct span *span, struct gpu *gpu, enum smi_trigger trigger,
                  struct paging *account)
{
    if (!moves_can_go_to(span, gpu) || !moves_make_room(gpu, interval_bytes(span->at), account))
        return false;
    take_from_peers(span, gpu, trigger, account);
    place_on_gpu(span, gpu, account);
    return true;
}

bool moves_may_displace(uint64_t bytes)
{
    const struct gpu *first = &machine()->gpus[0];
    if (first->platform->rules.has_one_memory)
        return false;
    return machine()->gpu_count > 1 ||
           first->use.resident_bytes + bytes > gpu_available_bytes(first);
}
