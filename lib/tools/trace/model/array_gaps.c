/* Judges the gap between two kernels that use an array. Did the CPU use the array in between? Which
 * copies would a `target data` region around both kernels save? */
#include "tools/trace/model/arrays.h"

#include <stdlib.h>
#include <sys/param.h>

/** A gap, with everything that is needed to judge it. */
struct judged {
    const struct offload *offload;
    const struct array_block *block;
    struct gap gap;
    bool is_dirty;
    bool is_inner; /**< Kernels use the block both before and after the gap. */
};

/* Whether the copies are so small that they probably hold a flag or a sum. The checker does not
 * look for repeats among such copies. */
static bool is_flag(struct tally copies)
{
    return copies.bytes < copies.count * LEAST_STAGED_BYTES;
}

static bool can_be_joined(struct judged at)
{
    return at.is_inner && at.gap.is_remapped && !at.block->is_exposed &&
           !at.block->array->has_several_gpus;
}

/** Whether the copies to the GPU are known to bring data that the GPU did not have. */
static bool brings_news(struct judged at)
{
    return at.gap.in.count > at.gap.repeated.count &&
           ((at.offload->tells_repeats && !at.gap.was_on_gpu) || is_flag(at.gap.in));
}

/* The copied bytes that the CPU did not touch. They count only if the CPU touched less than half,
 * since `target update` could then copy that part alone. */
static struct tally beyond_touched(struct tally copies, uint64_t touched)
{
    if (!touched)
        return copies;
    return (struct tally){0, 2 * touched < copies.bytes ? copies.bytes - touched : 0};
}

/* A copy in that follows no copy out may be needed, to undo what a kernel wrote. */
static void judge_copies_in(struct judged at, struct map_copies *in)
{
    bool may_reset = at.is_dirty && !at.gap.out.count;
    tally_add(&in->all, at.gap.in);
    if (at.gap.repeated.count)
        tally_add(&in->needless, at.gap.repeated);
    else if (!can_be_joined(at) || (may_reset && at.offload->is_witnessed))
        return;
    else if (at.gap.is_watched)
        tally_add(&in->needless, beyond_touched(at.gap.in, at.gap.cpu_bytes));
    else if (!brings_news(at))
        tally_add(&in->doubtful, at.gap.in);
}

static void judge_copies_out(struct judged at, struct map_copies *out)
{
    tally_add(&out->all, at.gap.out);
    if (!at.is_dirty && !at.block->is_exposed && at.block->run)
        tally_add(&out->needless, at.gap.out);
    else if (!can_be_joined(at))
        return;
    else if (at.gap.is_watched)
        tally_add(&out->needless, beyond_touched(at.gap.out, at.gap.cpu_bytes));
    else if (!brings_news(at) && !is_flag(at.gap.out))
        tally_add(&out->doubtful, at.gap.out);
}

/* Counts the CPU's turn in a gap. If the block was neither mapped nor watched, nothing is known
 * about the CPU. If the block stayed mapped, the CPU can only have used it through a copy. */
static void count_turn(struct judged at, struct cpu_turns *turns)
{
    struct tally copied = {1, MAX(at.gap.in.bytes, at.gap.out.bytes)};
    if (at.gap.is_watched)
        tally_add(&turns->sure, (struct tally){at.gap.cpu_bytes > 0, at.gap.cpu_bytes});
    else if (!at.block->ever_mapped)
        tally_add(&turns->possible, (struct tally){1, at.gap.maybe_bytes ? at.gap.maybe_bytes
                                                                         : at.block->array->bytes});
    else if (!copied.bytes)
        return;
    else if (!at.gap.is_remapped)
        tally_add(&turns->sure, copied);
    else
        tally_add(brings_news(at) ? &turns->unsized : &turns->possible, copied);
}

static void judge(struct judged at)
{
    at.gap.is_watched &= at.gap.cpu_bytes || !at.gap.maybe_bytes;
    at.gap.cpu_bytes += at.gap.maybe_bytes;
    judge_copies_in(at, &at.block->array->in);
    judge_copies_out(at, &at.block->array->out);
    if (at.is_inner)
        count_turn(at, &at.block->next->turns);
}

static void judge_ended(const struct offload *offload, const struct array_block *block)
{
    if (block->next)
        judge(
            (struct judged){offload, block, block->ended, block->ended_dirty, !block->ended_first});
}

static void take_late(struct array_block *block)
{
    tally_add(&block->open.out, block->late);
    block->late = (struct tally){0};
}

void array_copy_out(struct array_block *block, uint64_t bytes, uint64_t launch)
{
    if (launch != block->late_launch)
        take_late(block);
    block->late_launch = launch;
    tally_add(&block->late, (struct tally){1, bytes});
}

/* Only a `target update` of the whole block makes it clean. A copy out at the end of a map does
 * not, because it may be judged needless. A later copy then has to fetch the results. */
void array_begin_use(const struct offload *offload, struct array_block *block,
                     struct array_use *use, uint64_t run)
{
    judge_ended(offload, block);
    if (block->late_launch < run)
        take_late(block);
    block->ended = block->open;
    block->ended_dirty = block->is_dirty;
    block->ended_first = !block->run;
    block->is_dirty &= block->open.is_remapped || block->open.out.bytes < block->array->bytes;
    block->open = (struct gap){0};
    block->next = use;
    block->run = run;
}

/* Whether kernels reached more bytes than were mapped. Touches are rounded to pages and to slices,
 * so each end of each map is allowed some extra bytes. */
static bool exceeds_maps(const struct array_block *block, uint64_t reached)
{
    uint64_t slack = 2 * (UMX_PAGE_BYTES + block->array->bytes / SLICES + 1);
    return reached > block->ever_mapped + slack * block->array->maps;
}

void array_end_block(struct process *process, struct block *block)
{
    struct array_block *state = block->in_array;
    if (!state)
        return;
    struct array *array = state->array;
    uint64_t reached = MIN(state->reached.count * (block->bytes / SLICES + 1), block->bytes);
    judge_ended(process->offload, state);
    take_late(state);
    judge((struct judged){process->offload, state, state->open, state->is_dirty, false});
    tally_add(&array->first_uses, (struct tally){state->run > 0, reached});
    tally_add(&array->results, (struct tally){state->was_written, state->was_written * reached});
    array->is_unmapped |= process->offload->is_witnessed && exceeds_maps(state, reached);
    array->live--;
    process->offload->mapped -= state->mapped;
    free(state);
    block->in_array = NULL;
}
