#include "checker/lifetimes.h"

#include "checker/copies.h"
#include "checker/cpu.h"
#include "checker/guards.h"
#include "checker/sharing.h"
#include "checker/stale.h"
#include "checker/state.h"
#include "checker/unset.h"
#include "checker/waste.h"
#include "tracer/loader.h"

static void forget(struct extent at)
{
    guards_open(at);
    uses_forget(at);
    waste_forget(at);
    sharing_forget(at);
    mirrors_forget(at);
    stale_forget(at);
}

static void remove_block(struct block *block)
{
    forget(block->room);
    guards_forgive(blocks_guardable(block));
    blocks_remove(block);
}

static void remove_blocks(struct extent at)
{
    for (struct block *block; (block = blocks_first(at));)
        remove_block(block);
}

void lifetimes_allocate(const struct record *record)
{
    const struct record_allocate *made = &record->allocate;
    if (!made->address || !made->bytes || made->kind >= UMX_KIND_COUNT || made->is_signal)
        return;
    if (made->kind != UMX_KIND_REGISTERED)
        remove_blocks(extent_of(made->address, MAX(made->bytes, made->room)));
    if (made->is_captured) /* The graph decides when the block exists. */
        return;
    unset_start(blocks_add(record, (uintptr_t)__builtin_frame_address(0)));
}

/* A free() or munmap() counts as a write of the whole block by the CPU. */
static void release_system(const struct record *record)
{
    const struct record_release *what = &record->release;
    struct extent at = extent_of(what->address, what->unmapped_bytes);
    const struct block *block = blocks_first(extent_of(what->address, 1));
    if (what->way == RELEASE_FREE && block)
        at = block->at;
    cpu_check(&(struct cpu_access){
        .at = at, .kind = USE_WRITE, .is_call = true, .call = record->call, .site = record->site});
    forget(at);
    remove_blocks(at);
}

static struct block *block_to_release(const struct record *record)
{
    struct extent at = extent_of(record->release.address, 1);
    struct block *block = blocks_first(at);
    if (record->release.way == RELEASE_REGISTRATION || !block || block->kind == UMX_KIND_SYSTEM)
        block = blocks_first_registered(at);
    return block;
}

void lifetimes_release(const struct record *record)
{
    if (record->release.way >= RELEASE_FREE) {
        release_system(record);
        return;
    }
    struct block *block = block_to_release(record);
    if (block)
        block->releasing = record->operation;
}

void lifetimes_released(const struct record *record)
{
    bool is_borrowed = record->release.way == RELEASE_BORROWED;
    struct block *block = block_to_release(record);
    if (block && !is_borrowed && block->releasing != record->operation)
        block = NULL; /* Another thread has allocated these addresses meanwhile. */
    order_release(&state.order, record, block ? block->gpu : (struct record_gpu){0},
                  !block_is_device(block));
    if (is_borrowed) {
        remove_blocks(extent_of(record->release.address, record->release.unmapped_bytes));
        return;
    }
    if (!block || record_failed(record))
        return;
    if (record->release.way != RELEASE_IN_STREAM || record->stream.is_captured) {
        if (!record->stream.is_captured)
            cpu_check_free(record, block);
        remove_block(block);
        return;
    }
    /* The pool may give the addresses back to the system. */
    block->can_be_guarded = false;
    guards_spare(block->at);
    waste_forget(block->at);
    copies_free_in_stream(record, block);
}

void lifetimes_reuse(const struct record *record)
{
    if (record->reuse.bytes)
        remove_blocks(extent_of(record->reuse.address, record->reuse.bytes));
}

void lifetimes_share(const struct record *record)
{
    struct block *block = blocks_first(extent_of(record->share.address, 1));
    if (!block || !record->share.is_exported)
        return;
    block->is_shared = true;
    unset_excuse(block);
    waste_forget(block->at);
}

void lifetimes_reset(const struct record *record)
{
    struct extent left = {0, UINT64_MAX};
    for (struct block *block; !record_failed(record) && (block = blocks_first(left));) {
        left.start = block->room.end;
        if (block->kind != UMX_KIND_SYSTEM && !block->shift &&
            !record_gpus_differ(block->gpu, record->gpu))
            remove_block(block);
    }
}

/* Pages that the program protects or remaps itself are never guarded. Lifting a guard would undo
 * the program's own protection. */
static void leave_to_program(const void *address, size_t bytes)
{
    struct extent at = extent_of((uintptr_t)address, bytes);
    if (!state_keeps_uses() || state_is_locked_here())
        return;
    state_lock();
    if (blocks_first(at) || guards_on(at))
        guards_spare(at);
    state_unlock();
}

EXPORTED int mprotect(void *address, size_t bytes, int protection);
EXPORTED void *mremap(void *address, size_t bytes, size_t new_bytes, int flags, void *target);

int mprotect(void *address, size_t bytes, int protection)
{
    static any_function *_Atomic next;
    leave_to_program(address, bytes);
    return ((int (*)(void *, size_t, int))loader_next(&next, __func__))(address, bytes, protection);
}

void *mremap(void *address, size_t bytes, size_t new_bytes, int flags, void *target)
{
    typedef void *remap(void *, size_t, size_t, int, ...);
    static any_function *_Atomic next;
    leave_to_program(address, bytes);
    return ((remap *)loader_next(&next, __func__))(address, bytes, new_bytes, flags, target);
}
