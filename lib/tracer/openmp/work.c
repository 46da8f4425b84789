#include "tracer/openmp/work.h"

#include "base/util.h"
#include "tracer/allocations.h"
#include "tracer/crash.h"
#include "tracer/kernels.h"
#include "tracer/openmp/libraries.h"
#include "tracer/openmp/maps.h"

enum { MOST_ARGUMENTS = 256 };

/** The arguments of a callback for an operation on data. */
struct operation {
    void *from, *to;
    int from_device, to_device;
    size_t bytes;
};

void work_on_target(int kind, int endpoint, int device)
{
    struct directive *directive = directive_current();
    (void)kind;
    if (!directive || endpoint != OMPT_BEGIN)
        return;
    directive->has_device = true;
    directive_proceed(directive, device);
    maps_prepare(directive);
}

static void begin_allocating(struct directive *directive, struct operation operation)
{
    (void)operation;
    allocations_pad(directive->kind == UMX_KIND_DEVICE);
}

/* The block for some members of a struct starts with padding, which keeps their alignment. */
static void end_allocating(struct directive *directive, struct operation operation)
{
    struct record *record = directive_proceed(directive, operation.to_device);
    uint64_t host = (uintptr_t)operation.from, block = (uintptr_t)operation.to;
    struct purpose purpose = maps_purpose(directive, host, operation.bytes);
    uint64_t padding = operation.bytes - purpose.mapped_bytes;
    allocations_pad(false);
    record->allocate =
        (struct record_allocate){.bytes = block ? operation.bytes : 0,
                                 .mirrors = purpose.mapped_bytes ? host - padding : 0,
                                 .holder = record->gpu};
    if (block)
        allocations_describe(&record->allocate, operation.to, directive->kind);
    else
        record->outcome.kind = OUTCOME_OTHER_ERROR;
    directive_write(directive, RECORD_ALLOCATE, purpose.name.text, purpose.name.length);
    if (block && purpose.mapped_bytes)
        maps_note_entry(directive, host, block + padding, block, purpose);
}

/* The runtime does not wait before it frees. So the free is recorded as one more piece of work in
 * the directive's stream. */
static void begin_freeing(struct directive *directive, struct operation operation)
{
    struct record *record = directive_proceed(directive, operation.from_device);
    maps_note_exit(directive, (uintptr_t)operation.from);
    record->release = (struct record_release){
        .address = (uintptr_t)operation.from,
        .way = directive->kind == UMX_KIND_DEVICE ? RELEASE_IN_STREAM : RELEASE_HOST,
        .is_foreign = operation.from && !allocations_size_of(operation.from)};
    directive_write(directive, RECORD_RELEASE, NULL, 0);
    crash_watch();
}

/* The runtime keeps small freed blocks, and reuses them for itself without telling OMPT. */
static void end_freeing(struct directive *directive, struct operation operation)
{
    struct record_reuse kept = {(uintptr_t)operation.from, allocations_bytes_from(operation.from),
                                .may_be_internal = true};
    directive_write(directive, RECORD_RELEASED, NULL, 0);
    if (kept.bytes)
        journal_write(&(struct record){.type = RECORD_REUSE, .reuse = kept}, NULL, 0);
}

static void begin_copying(struct directive *directive, struct operation operation, int device)
{
    struct record *record = directive_proceed(directive, device);
    record->copy = (struct record_copy){
        .to = {.address = (uintptr_t)operation.to, .is_unmapped = hook_is_unmapped(operation.to)},
        .from = {.address = (uintptr_t)operation.from,
                 .is_unmapped = hook_is_unmapped(operation.from)},
        .bytes = operation.bytes,
        .is_asynchronous = true,
        .waits_for_nothing = true};
    record->copy.to.said_on_device = device == operation.to_device;
    record->copy.from.said_on_device = device == operation.from_device;
    directive_write(directive, RECORD_COPY, NULL, 0);
    record->began = journal_now();
}

static void begin_copying_to(struct directive *directive, struct operation operation)
{
    begin_copying(directive, operation, operation.to_device);
}

static void begin_copying_from(struct directive *directive, struct operation operation)
{
    begin_copying(directive, operation, operation.from_device);
}

static void end_copying_to(struct directive *directive, struct operation operation)
{
    directive_write(directive, RECORD_COPIED, NULL, 0);
    maps_note_copy(directive, MAP_TO, (uintptr_t)operation.from, (uintptr_t)operation.to,
                   operation.bytes);
}

static void end_copying_from(struct directive *directive, struct operation operation)
{
    directive_write(directive, RECORD_COPIED, NULL, 0);
    maps_note_copy(directive, MAP_FROM, (uintptr_t)operation.to, (uintptr_t)operation.from,
                   operation.bytes);
}

static void associate(struct directive *directive, struct operation operation)
{
    directive_proceed(directive, operation.to_device);
    maps_note_entry(directive, (uintptr_t)operation.from, (uintptr_t)operation.to, 0,
                    (struct purpose){.mapped_bytes = operation.bytes});
    maps_expose(directive, (uintptr_t)operation.from, false);
}

static void disassociate(struct directive *directive, struct operation operation)
{
    directive_proceed(directive, operation.to_device);
    maps_expose(directive, (uintptr_t)operation.from, true);
}

static const struct steps {
    void (*begin)(struct directive *directive, struct operation operation);
    void (*end)(struct directive *directive, struct operation operation);
} steps[] = {
    [OMPT_DATA_ALLOCATE] = {begin_allocating, end_allocating},
    [OMPT_DATA_TO] = {begin_copying_to, end_copying_to},
    [OMPT_DATA_FROM] = {begin_copying_from, end_copying_from},
    [OMPT_DATA_DELETE] = {begin_freeing, end_freeing},
    [OMPT_DATA_ASSOCIATE] = {NULL, associate},
    [OMPT_DATA_DISASSOCIATE] = {NULL, disassociate},
};

/* Records an operation that arrives outside any hook. Without the checks, work with nowait goes on
 * after its hook has returned. */
static void take_stray(const struct steps *step, struct operation operation, const void *caller)
{
    static struct hook name = {.name = "omp target", .api = API_OPENMP};
    struct directive directive = {.call.caller = caller, .kind = UMX_KIND_DEVICE};
    directive_begin(&directive, &name);
    if (!directive.call.traced)
        return;
    directive.call.record.continues_call = true;
    if (step->begin)
        step->begin(&directive, operation);
    step->end(&directive, operation);
    directive_end(&directive);
}

void work_on_data(int endpoint, ompt_word *task, ompt_word *target, uint64_t *id, int operation,
                  void *from, int from_device, void *to, int to_device, size_t bytes,
                  const void *caller)
{
    struct directive *directive = directive_current();
    struct operation given = {from, to, from_device, to_device, bytes};
    size_t index = (size_t)operation % OMPT_DATA_ASYNCHRONOUS;
    (void)task, (void)target, (void)id, (void)caller;
    if (index >= UMX_COUNT(steps) || !steps[index].end)
        return;
    if (!directive) {
        if (endpoint == (index == OMPT_DATA_DELETE ? OMPT_BEGIN : OMPT_END))
            take_stray(&steps[index], given, CALLER);
    } else if (endpoint == OMPT_END) {
        steps[index].end(directive, given);
    } else if (steps[index].begin) {
        steps[index].begin(directive, given);
    }
}

/* This is not inlined, so that its large list has left the stack before the runtime goes on. */
__attribute__((noinline)) static void launch(struct directive *directive)
{
    struct record_argument arguments[MOST_ARGUMENTS];
    maps_enter(directive);
    const struct kernel *kernel = kernel_of_symbol(libraries_symbol(directive->region));
    size_t count = maps_arguments(directive, arguments, MOST_ARGUMENTS);
    directive_proceed(directive, directive->call.record.gpu.number)->launch =
        (struct record_launch){.kernel = kernel ? kernel->id : 0, .is_opaque = !kernel};
    directive_write(directive, RECORD_LAUNCH, arguments, count * sizeof *arguments);
}

/* A launch outside any hook comes from a compiler before LLVM 15, whose calls are not hooked. */
void work_on_submit(int endpoint)
{
    struct directive *directive = directive_current();
    if (!directive)
        directive_note_gap(GAP_OPENMP);
    else if (endpoint == OMPT_BEGIN)
        launch(directive);
    else if (&umx_checker)
        umx_checker.proceed();
}

typedef uint64_t reserve_packets(const void *queue, uint64_t count);
EXPORTED reserve_packets hsa_queue_add_write_index_relaxed;

/* OMPT does not say which packet is a kernel's, and the checker has to know. */
uint64_t hsa_queue_add_write_index_relaxed(const void *queue, uint64_t count)
{
    LISTED_HOOK(hsa_queue_add_write_index_relaxed);
    uint64_t first = ((reserve_packets *)hook_next(&hook))(queue, count);
    if (&umx_checker && directive_current())
        umx_checker.claim((uintptr_t)queue, first, count);
    return first;
}
