/* Turns the checker's misuses into hazards. Also finds the mistakes that a single call shows: a
 * copy that is too long, and a pointer that the runtime refuses. */
#include "tools/trace/model/blocks.h"
#include "tools/trace/model/hazards.h"

static struct party party_of(const struct step *step, const struct record_party *given)
{
    struct kernel *kernel = model_kernel(step->model, step->process, given->kernel);
    return (struct party){.kind = given->kind,
                          .way = given->way,
                          .address = given->address,
                          .bytes = given->bytes,
                          .call = model_name(step->model, given->call),
                          .site = model_name(step->model, given->site),
                          .range = model_name(step->model, given->range),
                          .kernel = kernel,
                          .line = model_line(step->model, kernel, given->offset),
                          .stream = given->stream,
                          .gpu = process_among_several(step->process, given->gpu)};
}

static enum cause cause_of(enum misuse_kind kind, const struct party *sides)
{
    static const enum cause causes[MISUSE_KINDS] = {
        [MISUSE_RACE] = CAUSE_STREAM_RACE,
        [MISUSE_OUT_OF_BOUNDS] = CAUSE_OUT_OF_BOUNDS,
        [MISUSE_UNSET_READ] = CAUSE_UNSET_READ,
        [MISUSE_FALSE_SHARING] = CAUSE_FALSE_SHARING,
        [MISUSE_REPEATED_COPY] = CAUSE_REPEATED_COPY,
        [MISUSE_UNREAD_COPY] = CAUSE_UNREAD_COPY,
        [MISUSE_COARSE_ATOMICS] = CAUSE_COARSE_ATOMICS,
        [MISUSE_DEVICE_ATOMICS] = CAUSE_DEVICE_ATOMICS,
        [MISUSE_PCIE_ATOMICS] = CAUSE_PCIE_ATOMICS,
        [MISUSE_UNMAPPED] = CAUSE_UNMAPPED,
        [MISUSE_NOT_MAPPED_TO] = CAUSE_NOT_MAPPED_TO,
        [MISUSE_NOT_UPDATED] = CAUSE_NOT_UPDATED,
        [MISUSE_NOT_RETURNED] = CAUSE_NOT_RETURNED,
        [MISUSE_OVERWRITTEN] = CAUSE_OVERWRITTEN,
        [MISUSE_REPEATED_MAP] = CAUSE_REPEATED_MAP,
    };
    if (kind == MISUSE_RACE && sides[0].kind == PARTY_CPU)
        return CAUSE_CPU_RACE;
    if (kind == MISUSE_RACE && (sides[0].kind == PARTY_FREE || sides[1].kind == PARTY_FREE))
        return CAUSE_FREE_RACE;
    return causes[kind];
}

/* A block that was freed in a stream counts too, since it can still be in use. */
static struct block *block_at(const struct process *process, uint64_t address)
{
    struct block *block = blocks_live(process, range_of(address, 1));
    if (!block)
        block = blocks_in(process, LAYER_FREED, range_of(address, 1));
    return block && (block->layer != LAYER_FREED || block->freed_in_stream) ? block : NULL;
}

void apply_misuse(const struct step *step)
{
    const struct record_misuse *misuse = &step->record->misuse;
    const struct record_party *given = step->payload;
    if (step->record->payload_bytes != 2 * sizeof *given || misuse->kind >= MISUSE_KINDS ||
        misuse->is_avoided)
        return;
    struct hazard hazard = {.sides = {party_of(step, &given[0]), party_of(step, &given[1])},
                            .address = given[0].address,
                            .amount = misuse->bytes,
                            .part = misuse->bytes,
                            .nanoseconds = misuse->modelled_ns};
    const struct party *sides = hazard.sides;
    hazard.cause = cause_of(misuse->kind, sides);
    hazard.kernel = sides[0].kernel ? sides[0].kernel : sides[1].kernel;
    bool is_kernels = hazard.cause == CAUSE_FREE_RACE || hazard.cause == CAUSE_PCIE_ATOMICS;
    if (sides[0].kind != PARTY_KERNEL && !(is_kernels && hazard.kernel)) {
        hazard.call = sides[0].call;
        hazard.site = sides[0].site;
    }
    if (misuse->is_retracted)
        hazards_retract(step->process, block_at(step->process, misuse->block), hazard);
    else
        hazards_add(step->process, block_at(step->process, misuse->block), hazard);
}

static struct hazard of_call(const struct step *step, enum cause cause, enum party_kind kind,
                             uint64_t address)
{
    const struct record *record = step->record;
    struct party side = hazards_call_side(step, kind);
    side.address = address;
    return (struct hazard){.cause = cause,
                           .call = side.call,
                           .site = side.site,
                           .address = address,
                           .sides = {side},
                           .most = (uint64_t)record->outcome.code};
}

static enum party_kind kind_of(const struct record_copy *copy)
{
    return copy->is_fill ? PARTY_FILL : PARTY_COPY;
}

/** The bytes of a call's range that lie past the end of @p block, which can be NULL. */
static uint64_t excess(const struct block *block, uint64_t address, uint64_t bytes)
{
    uint64_t end = range_of(address, bytes).end;
    return block && end > block->at.end ? end - block->at.end : 0;
}

/* Some blocks are not checked. A registration or a mapped variable can be just a part of an array.
 * Mappings from mmap or hipMemMap can be joined into one larger array. */
static void check_length(const struct step *step, enum party_kind kind, enum party_way way,
                         uint64_t address, uint64_t bytes)
{
    struct block *block = blocks_live(step->process, range_of(address, 1));
    if (!excess(block, address, bytes) || block_family(block) == UMX_FAMILY_REGISTERED ||
        block->source == BLOCK_MAPPED || block->role == ROLE_VARIABLE ||
        strcmp(block->call->text, "mmap") == 0)
        return;
    struct hazard hazard = of_call(
        step, step->model->witnessed ? CAUSE_LONG_COPY : CAUSE_MAYBE_LONG_COPY, kind, address);
    hazard.part = excess(block, address, bytes);
    hazard.sides[0].way = way;
    hazards_add(step->process, block, hazard);
}

static bool is_refusal(const struct record *record)
{
    return record->outcome.kind == OUTCOME_BAD_ARGUMENT ||
           record->outcome.kind == OUTCOME_UNSUPPORTED;
}

/** Whether the range is valid, so that only the kind of memory can be why a call refused it. */
static bool is_sound(const struct process *process, uint64_t address, uint64_t bytes,
                     bool is_unmapped)
{
    const struct block *block = blocks_live(process, range_of(address, 1));
    const struct block *freed = blocks_in(process, LAYER_FREED, range_of(address, 1));
    return address && bytes && !is_unmapped && !excess(block, address, bytes) &&
           (block || !freed || freed->kind == UMX_KIND_SYSTEM);
}

/* Memory in no known block can also be a device variable, or imported. So it counts as system
 * memory only if the runtime does not know it. */
static bool is_system(const struct process *process, uint64_t address, bool is_foreign)
{
    const struct block *block = blocks_live(process, range_of(address, 1));
    return block ? block_family(block) == UMX_FAMILY_SYSTEM : is_foreign;
}

static void check_refused_copy(const struct step *step)
{
    const struct record_copy *copy = &step->record->copy;
    const struct record_copy_end *ends[] = {&copy->to, &copy->from};
    for (size_t i = 0; i < (copy->is_fill ? 1 : 2); i++)
        if (!is_sound(step->process, ends[i]->address, copy->bytes, ends[i]->is_unmapped) ||
            !is_system(step->process, ends[i]->address, ends[i]->is_foreign))
            return;
    const struct record_copy_end *end = copy->to.said_on_device ? &copy->to : &copy->from;
    if (end->said_on_device)
        hazards_add(step->process, blocks_live(step->process, range_of(end->address, 1)),
                    of_call(step, CAUSE_REFUSED_COPY, kind_of(copy), end->address));
}

void check_copied(const struct step *step)
{
    const struct record_copy *copy = &step->record->copy;
    if (is_refusal(step->record))
        check_refused_copy(step);
    if (record_failed(step->record) || !(step->model->checks & CHECK_BOUNDS))
        return;
    if (model_is_directive(model_name(step->model, step->record->call)))
        return;
    check_length(step, kind_of(copy), PARTY_WRITES, copy->to.address, copy->bytes);
    check_length(step, kind_of(copy), PARTY_READS, copy->from.address, copy->bytes);
}

void check_map(const struct step *step)
{
    const struct record_map *map = &step->record->map;
    if (map->action == MAP_ENTER && step->model->checks & CHECK_BOUNDS)
        check_length(step, PARTY_COPY, PARTY_USES, map->address, map->bytes);
}

void check_hint(const struct step *step)
{
    const struct record *record = step->record;
    bool is_advice = record->type == RECORD_ADVISE;
    struct record_span span = is_advice ? record->advise.span : record->prefetch.span;
    struct block *block = blocks_live(step->process, range_of(span.address, 1));
    if (!is_refusal(record) || (is_advice && record->advise.advice == ADVICE_UNKNOWN) ||
        !is_sound(step->process, span.address, span.bytes, span.is_unmapped))
        return;
    bool is_ordinary = !block || block_family(block) == UMX_FAMILY_SYSTEM;
    if (is_ordinary ? step->process->runtime.xnack == UMX_XNACK_OFF
                    : block->is_fixed && block_family(block) != UMX_FAMILY_MANAGED)
        hazards_add(step->process, block,
                    of_call(step, CAUSE_REFUSED_HINT, PARTY_NOBODY, span.address));
}
