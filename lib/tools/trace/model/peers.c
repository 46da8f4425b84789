/* HIP requires hipDeviceEnablePeerAccess() before a kernel uses another GPU's memory, but does not
 * enforce it. After one such call, HIP maps the holder's memory for every GPU. After a peer copy,
 * it does the same for both blocks. So we judge access by the program's calls, and not by what
 * faults. */
#include "tools/trace/model/peers.h"

#include "tools/trace/model/blocks.h"

void apply_gpu(const struct step *step)
{
    struct process *process = step->process;
    size_t number = step->record->gpu.number;
    if (number >= MOST_GPUS)
        return;
    if (!process->gpus)
        process->gpus = model_new(MOST_GPUS * sizeof *process->gpus);
    process->gpus[number] =
        (struct gpu){.id = step->record->gpu_id, .device = step->record->device};
    process->gpus[number].device.pci[sizeof step->record->device.pci - 1] = '\0';
    if (number >= process->gpu_count)
        process->gpu_count = number + 1;
}

struct gpu *peers_gpu(const struct process *process, struct record_gpu gpu)
{
    if (process->gpu_count == 1)
        return process->gpus;
    return process_among_several(process, gpu).is_known ? &process->gpus[gpu.number] : NULL;
}

static void keep_first(struct gpu_call *first, const struct step *step)
{
    if (!first->call)
        *first = (struct gpu_call){model_name(step->model, step->record->call),
                                   model_name(step->model, step->record->site), step->gpu};
}

void apply_peer(const struct step *step)
{
    const struct record_peer *peer = &step->record->peer;
    struct gpu *user = peers_gpu(step->process, step->gpu);
    struct gpu *holder = peers_gpu(step->process, peer->holder);
    if (user && peer->is_for_pool) {
        user->may_use_pools = true;
    } else if (user && holder && peer->is_enabled) {
        user->peers |= gpu_bit(peer->holder);
        user->peers_ever |= user->peers;
        keep_first(&holder->first_enabled, step);
    } else if (user) {
        user->peers &= ~gpu_bit(peer->holder);
    }
}

void apply_share(const struct step *step)
{
    const struct record_share *share = &step->record->share;
    struct block *block = blocks_in(step->process, LAYER_HIP, range_of(share->address, 1));
    if (!block)
        return;
    block->is_open |= !share->is_exported;
    block_allocation(step->process, block)->is_exported |= share->is_exported;
}

bool peers_is_remote(const struct block *block, struct record_gpu user)
{
    return block && block_family(block) == UMX_FAMILY_DEVICE &&
           record_gpus_differ(block->holder, user);
}

bool peers_may_be_closed(const struct process *process, const struct block *block,
                         struct record_gpu user)
{
    return peers_is_remote(block, user) &&
           (block->source != BLOCK_ALLOCATED ||
            !(process->gpus[user.number].peers & gpu_bit(block->holder)));
}

void note_peer_copy(const struct step *step)
{
    const struct record_copy *copy = &step->record->copy;
    struct block *ends[] = {blocks_live(step->process, range_of(copy->to.address, 1)),
                            blocks_live(step->process, range_of(copy->from.address, 1))};
    if (record_failed(step->record) || !ends[0] || !ends[1] ||
        !peers_is_remote(ends[0], ends[1]->holder) || !peers_is_remote(ends[1], ends[0]->holder))
        return;
    for (size_t i = 0; i < 2; i++) {
        keep_first(&ends[i]->first_peer_copy, step);
        keep_first(&step->process->gpus[ends[i]->holder.number].first_peer_copy, step);
    }
}

/* Imported and mapped memory always passes. The calls that map it also give the access, and a
 * mistake there causes a fault. */
static bool has_access(const struct process *process, const struct block *block,
                       struct kernel *kernel)
{
    const struct gpu *user = &process->gpus[kernel->gpu.number];
    const struct launch *launch = model_launch(kernel);
    return (user->peers | (launch ? launch->peers : user->peers_ever)) & gpu_bit(block->holder) ||
           block->is_open || record_is_borrowed(block->source) ||
           (block->source == BLOCK_POOLED && user->may_use_pools);
}

static struct gpu_call what_opened(const struct process *process, const struct block *block)
{
    const struct gpu *holder = &process->gpus[block->holder.number];
    if (holder->first_enabled.call)
        return holder->first_enabled;
    return block->first_peer_copy.call ? block->first_peer_copy : holder->first_peer_copy;
}

void peers_check(const struct step *step, struct block *block, struct kernel *kernel,
                 enum cause cause, uint64_t address)
{
    if (!kernel || !peers_is_remote(block, kernel->gpu) || has_access(step->process, block, kernel))
        return;
    hazards_add(step->process, block,
                (struct hazard){.cause = cause,
                                .kernel = kernel,
                                .address = address,
                                .sides = {hazards_kernel_side(step->model, kernel, 0)},
                                .opened_by = what_opened(step->process, block)});
}
