#include "checker/copies.h"

#include "checker/races.h"
#include "checker/state.h"
#include "checker/unset.h"
#include "checker/waste.h"

/** The uses of an operation while they are being collected. The latest comes first. */
struct footprint {
    struct use_list uses;
    const struct operation *operation;
};

static uint64_t row_at(struct record_shape_end end, const struct record_shape *shape, uint64_t row)
{
    return end.first
               ? end.first + row / shape->rows * end.slice_pitch + row % shape->rows * end.pitch
               : 0;
}

static struct record_shape shape_of(const struct record_copy *copy,
                                    const struct record_shape *given)
{
    struct record_shape shape = given ? *given
                                      : (struct record_shape){.to.first = copy->to.address,
                                                              .from.first = copy->from.address,
                                                              .width = copy->bytes,
                                                              .rows = 1,
                                                              .slices = 1};
    shape.to.first = blocks_for_cpu(shape.to.first);
    shape.from.first = blocks_for_cpu(shape.from.first);
    return shape;
}

/* A symbol, an array and a fill's value have no address in the record. */
static struct copy_end end_at(uint64_t address)
{
    const struct block *block = blocks_holding(address);
    if (block)
        return (struct copy_end){blocking_memory(block->kind), block->gpu,
                                 block->at.start == address};
    return (struct copy_end){.memory = address ? END_PAGEABLE : END_DEVICE};
}

static struct copy_ends ends_of(const struct record_copy *copy)
{
    return (struct copy_ends){end_at(copy->to.address), end_at(copy->from.address)};
}

struct operation *copies_begin(const struct record *record, const struct record_shape *shape)
{
    struct copy_ends ends = ends_of(&record->copy);
    struct operation *copy =
        operations_add(record, record->copy.is_fill ? PARTY_FILL : PARTY_COPY, &ends);
    copy->copy = record->copy;
    copy->shape = shape_of(&record->copy, shape);
    unset_note_cpu(shape_reach(&copy->shape, copy->shape.to));
    unset_note_cpu(shape_reach(&copy->shape, copy->shape.from));
    waste_compare(copy);
    operations_start_waiting(copy);
    return copy;
}

void copies_follow_unset(const struct operation *copy)
{
    const struct record_shape *shape = &copy->shape;
    for (uint64_t row = 0; shape->to.first && row < shape->rows * shape->slices; row++)
        unset_copy(row_at(shape->to, shape, row), row_at(shape->from, shape, row), shape->width);
}

static void add_row(struct footprint *footprint, enum use_kind kind, const struct block *block,
                    struct extent row)
{
    EXTENT_PAGES (page, row) {
        struct extent part = extent_common(row, extent_page(page));
        struct use *use = LIST_FIRST(&footprint->uses);
        if (!use || use->page != page || use->kind != kind) {
            use = use_new(kind, page, extent_bytes(part) == UMX_PAGE_BYTES);
            use->block = block ? block->at.start : 0;
            use->is_device = block_is_device(block);
            use->can_be_guarded = extents_meet(blocks_guardable(block), part);
            LIST_INSERT_HEAD(&footprint->uses, use, in_operation);
        }
        if (use->bytes)
            bits_set(use->bytes, extent_of(part.start - page, extent_bytes(part)));
    }
}

static void add_end(struct footprint *footprint, enum use_kind kind, struct record_shape_end end)
{
    const struct record_shape *shape = &footprint->operation->shape;
    const struct block *block = blocks_holding(end.first);
    for (uint64_t row = 0; end.first && row < shape->rows * shape->slices; row++)
        add_row(footprint, kind, block, extent_of(row_at(end, shape, row), shape->width));
}

static bool is_alone(const struct operation *operation)
{
    return TAILQ_FIRST(&operations) == operation && !TAILQ_NEXT(operation, among_all);
}

static void check_races(struct operation *copy, enum blocking blocking)
{
    struct footprint footprint = {.operation = copy};
    if (!(state.checks & CHECK_RACES) || (blocking == BLOCKS_TO_THE_END && is_alone(copy)))
        return;
    if (blocking != BLOCKS_FOR_SOURCE)
        add_end(&footprint, USE_READ, copy->shape.from);
    add_end(&footprint, USE_WRITE, copy->shape.to);
    races_check(copy, &footprint.uses);
}

/* For a copy within the device, unset bytes are carried over only when the copy runs, since its
 * source may be written until then. Any other copy is handled here, because the CPU may have done
 * it already. */
void copies_end(struct operation *copy, bool has_failed)
{
    const struct record_shape *shape = &copy->shape;
    if (has_failed || !copy->copy.bytes) {
        operations_stop_waiting(copy);
        return;
    }
    copy->has_returned = true;
    if (!block_is_device(blocks_holding(shape->from.first)) ||
        !block_is_device(blocks_holding(shape->to.first))) {
        copies_follow_unset(copy);
        unset_forget_cpu(shape_reach(shape, shape->to));
        unset_forget_cpu(shape_reach(shape, shape->from));
    }
    enum blocking blocking = blocking_of(&state.order, &copy->copy, ends_of(&copy->copy));
    if (blocking == BLOCKS_TO_THE_END)
        order_finish(&state.order, &copy->work);
    check_races(copy, blocking);
}

static bool is_part_of(const struct operation *copy, struct extent to, struct extent from)
{
    return (copy->party.kind == PARTY_COPY || copy->party.kind == PARTY_FILL) &&
           (extents_meet(shape_reach(&copy->shape, copy->shape.to), to) ||
            extents_meet(shape_reach(&copy->shape, copy->shape.from), from));
}

/** Finds the launched graph that a copy engine's work must belong to. NULL if that is not
 *  certain. */
static struct operation *graph_of(struct extent to, struct extent from)
{
    struct operation *operation, *graph = NULL;
    if (!operations_kernel_waits())
        return NULL;
    TAILQ_FOREACH (operation, &operations, among_all) {
        if (order_has_ended(&state.order, operation->work.stamp))
            continue;
        if (is_part_of(operation, to, from) ||
            (graph && operation->is_graph && operation->is_waiting))
            return NULL;
        graph = operation->is_graph && operation->is_waiting ? operation : graph;
    }
    return graph;
}

/* Only known blocks count. The runtime copies pageable memory through a buffer of its own. */
static void add_known(struct footprint *footprint, enum use_kind kind, struct extent at)
{
    const struct block *block = blocks_holding(at.start);
    if (block && block->kind != UMX_KIND_SYSTEM)
        add_row(footprint, kind, block, at);
}

void copies_by_engine(uint64_t to, uint64_t from, uint64_t bytes)
{
    struct extent target = extent_of(blocks_for_cpu(to), bytes);
    struct extent source = extent_of(blocks_for_cpu(from), bytes);
    struct operation *graph = state.checks & CHECK_RACES ? graph_of(target, source) : NULL;
    struct footprint footprint = {.operation = graph};
    unset_copy(to, from, bytes);
    if (!graph)
        return;
    add_known(&footprint, USE_READ, source);
    add_known(&footprint, USE_WRITE, target);
    races_check(graph, &footprint.uses);
}

void copies_free_in_stream(const struct record *record, struct block *block)
{
    struct operation *free = operations_add(record, PARTY_FREE, NULL);
    struct footprint footprint = {.operation = free};
    free->freed = block;
    blocks_keep(block);
    if (state.checks & CHECK_RACES) {
        add_row(&footprint, USE_WRITE, block, block->at);
        races_check(free, &footprint.uses);
    }
    operations_drop(free);
}
