/* Finds possible races and unset reads in a trace from hardware, where only calls and arguments are
 * known.
 *
 * A kernel may use any part of a block that it is given. So a kernel is compared only with work
 * that covers the whole block, or that was given exactly the same address. */
#include "order/blocking.h"
#include "tools/trace/model/blocks.h"
#include "tools/trace/model/hazards.h"

#include <sys/param.h>

enum { SUSPECTS = 4 };

/** Some work that has used a block. */
struct suspect {
    struct order_stamp stamp;
    struct party party;
    /** It is a copy or a fill without Async, for which HIP delays a free of the block. */
    bool keeps_block;
};

static struct range bytes_of(const struct party *party)
{
    return range_of(party->address, party->bytes);
}

static bool may_meet(const struct block *block, const struct party *a, const struct party *b)
{
    if (a->kernel && b->kernel)
        return a->address == b->address;
    if (a->kernel || b->kernel)
        return (a->kernel ? b : a)->bytes >= block->bytes;
    return range_bytes(range_common(bytes_of(a), bytes_of(b))) &&
           (a->way != PARTY_READS || b->way != PARTY_READS);
}

static enum cause cause_of(const struct party *later)
{
    if (later->kind == PARTY_CPU)
        return CAUSE_MAYBE_CPU_RACE;
    return later->kind == PARTY_FREE ? CAUSE_MAYBE_FREE_RACE : CAUSE_MAYBE_STREAM_RACE;
}

static void find_races(struct process *process, struct block *block, const struct party *party,
                       const struct order_clock *after)
{
    for (size_t i = 0; block->suspects && i < SUSPECTS; i++) {
        const struct suspect *earlier = &block->suspects[i];
        if (order_precedes(earlier->stamp, after) || !may_meet(block, party, &earlier->party))
            continue;
        if (earlier->keeps_block && party_is_waiting_free(party))
            continue;
        struct hazard hazard = {.cause = cause_of(party),
                                .kernel = party->kernel ? party->kernel : earlier->party.kernel,
                                .address = MAX(party->address, earlier->party.address),
                                .sides = {*party, earlier->party}};
        hazard.call = party->kernel ? NULL : party->call;
        hazard.site = party->kernel ? NULL : party->site;
        hazards_add(process, block, hazard);
    }
}

/* The new use replaces an earlier use by the same stream and site, or else the oldest use. */
static void remember(struct block *block, struct suspect fresh)
{
    if (!block->suspects)
        block->suspects = model_new(SUSPECTS * sizeof *block->suspects);
    struct suspect *place = block->suspects;
    for (struct suspect *old = block->suspects; old < block->suspects + SUSPECTS; old++) {
        if (old->stamp.slot == fresh.stamp.slot && old->party.site == fresh.party.site) {
            place = old;
            break;
        }
        place = old->stamp.number < place->stamp.number ? old : place;
    }
    *place = fresh;
}

static void use(const struct step *step, const struct order_work *work, struct party party)
{
    struct block *block = blocks_live(step->process, range_of(party.address, 1));
    if (!block || work->is_gated || !(step->model->checks & CHECK_RACES))
        return;
    find_races(step->process, block, &party, &work->after);
    bool keeps_block = step->record->type == RECORD_COPIED && !step->record->copy.is_asynchronous;
    remember(block, (struct suspect){work->stamp, party, keeps_block});
}

static struct party party_of(const struct step *step, enum party_kind kind, enum party_way way,
                             struct range at)
{
    struct party party = hazards_call_side(step, kind);
    party.way = way;
    party.address = at.start;
    party.bytes = range_bytes(at);
    return party;
}

/* Nothing is reported if the trace has a gap, or a launch with unknown arguments. That work may
 * have written the block. */
static void check_unset(const struct step *step, struct block *block, const struct party *kernel)
{
    const struct process *process = step->process;
    if (block_family(block) == UMX_FAMILY_DEVICE && !block->may_be_set && !process->gaps &&
        !process->opaque_launches && step->model->checks & CHECK_UNSET)
        hazards_add(step->process, block,
                    (struct hazard){.cause = CAUSE_MAYBE_UNSET_READ,
                                    .kernel = kernel->kernel,
                                    .address = kernel->address,
                                    .sides = {*kernel}});
}

static void launch(const struct step *step)
{
    const struct record_argument *arguments = step->payload;
    size_t count = step->record->payload_bytes / sizeof *arguments;
    struct party kernel = party_of(step, PARTY_KERNEL, PARTY_READS, (struct range){0});
    struct order_work work;
    order_submit(step->process->order, step->record, &work);
    kernel.kernel = model_kernel(step->model, step->process, step->record->launch.kernel);
    for (size_t i = 0; kernel.kernel && i < count; i++) {
        struct block *block = blocks_live(step->process, range_of(arguments[i].address, 1));
        kernel.address = arguments[i].address;
        kernel.argument = UINT64_C(1) << MIN(arguments[i].index, 63);
        if (block && arguments[i].is_pointer) {
            check_unset(step, block, &kernel);
            use(step, &work, kernel);
        }
        if (block)
            block->may_be_set = true;
    }
}

static struct copy_end end_at(const struct process *process, uint64_t address)
{
    const struct block *block = blocks_live(process, range_of(address, 1));
    if (block)
        return (struct copy_end){blocking_memory(block->kind), block->home, block->base == address};
    return (struct copy_end){.memory = address ? END_PAGEABLE : END_DEVICE};
}

static void copy(const struct step *step)
{
    const struct record_copy *copy = &step->record->copy;
    struct process *process = step->process;
    struct block *target = blocks_live(process, range_of(copy->to.address, 1));
    enum party_kind kind = copy->is_fill ? PARTY_FILL : PARTY_COPY;
    struct order_work work;
    if (record_failed(step->record) || !copy->bytes)
        return;
    struct copy_ends ends = {end_at(process, copy->to.address),
                             end_at(process, copy->from.address)};
    blocking_submit(process->order, step->record, ends, &work);
    enum blocking blocking = blocking_of(process->order, copy, ends);
    if (target)
        target->may_be_set = true;
    if (!copy->has_rows)
        use(step, &work,
            party_of(step, kind, PARTY_WRITES, range_of(copy->to.address, copy->bytes)));
    if (!copy->has_rows && blocking != BLOCKS_FOR_SOURCE)
        use(step, &work,
            party_of(step, kind, PARTY_READS, range_of(copy->from.address, copy->bytes)));
    if (blocking == BLOCKS_TO_THE_END)
        order_finish(process->order, &work);
}

static void release(const struct step *step)
{
    const struct record_release *what = &step->record->release;
    struct process *process = step->process;
    struct block *block = blocks_live(process, range_of(what->address, 1));
    struct order_work work;
    if (block && what->way == RELEASE_IN_STREAM) {
        order_submit(process->order, step->record, &work);
        use(step, &work, party_of(step, PARTY_FREE, PARTY_WRITES, block->at));
    } else if (block && what->way == RELEASE_FREE && block->layer == LAYER_SYSTEM) {
        struct party cpu = party_of(step, PARTY_CPU, PARTY_WRITES, block->at);
        find_races(process, block, &cpu, &process->order->host);
    }
}

static void released(const struct step *step)
{
    const struct record *record = step->record;
    struct process *process = step->process;
    struct copy_end end = end_at(process, record->release.address);
    struct block *block = blocks_live(process, range_of(record->release.address, 1));
    order_release(process->order, record, end.gpu, end.memory != END_DEVICE);
    if (!block || block->releasing != record->operation || record_failed(record) ||
        record->release.way == RELEASE_IN_STREAM)
        return;
    struct party side = party_of(step, PARTY_FREE, PARTY_WRITES, block->at);
    side.gpu = process_among_several(process, end.gpu);
    find_races(process, block, &side, &process->order->host);
}

/* A copy enters the order when its call returns, and other threads may have submitted more work by
 * then. At worst, that puts the copy after work that it really came before. */
void follow_order(const struct step *step)
{
    static void (*const actions[RECORD_TYPES])(const struct step *) = {[RECORD_LAUNCH] = launch,
                                                                       [RECORD_COPIED] = copy,
                                                                       [RECORD_RELEASE] = release,
                                                                       [RECORD_RELEASED] =
                                                                           released};
    const struct record *record = step->record;
    struct process *process = step->process;
    if (step->model->witnessed || !(step->model->checks & (CHECK_RACES | CHECK_UNSET)))
        return;
    if (!process->order && record->type == RECORD_RUNTIME)
        process->order = model_new(sizeof *process->order);
    if (!process->order)
        return;
    order_apply(process->order, record);
    if (actions[record->type] && !record->stream.is_captured)
        actions[record->type](step);
}
