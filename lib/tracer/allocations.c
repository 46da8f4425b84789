/* Hooks of the HIP calls that allocate, free, advise and prefetch memory. */
#include "tracer/allocations.h"

#include "base/util.h"
#include "core/runtime/hip_abi.h"
#include "tracer/abi.h"
#include "tracer/call.h"
#include "tracer/crash.h"
#include "tracer/emulated.h"
#include "tracer/gpus.h"
#include "tracer/stack.h"
#include "tracer/translate.h"
#include "tracer/watch.h"

#include <umx.h>

#include <string.h>

static _Thread_local bool pads __attribute__((tls_model("initial-exec")));

void allocations_pad(bool is_wanted)
{
    pads = is_wanted;
}

/* This asks ROCr and not HIP, because a HIP call would change what hipGetLastError() returns. */
static struct hsa_pointer look_up(const void *pointer)
{
    typedef int query(const void *, struct hsa_pointer *, void *, void *, void *);
    static struct hook hook = {.name = "hsa_amd_pointer_info"};
    query *ask = (query *)hook_next(&hook);
    struct hsa_pointer answer = {.size = sizeof answer};
    return ask && ask(pointer, &answer, NULL, NULL, NULL) == 0 ? answer : (struct hsa_pointer){0};
}

/* The grain comes from ROCr, because a call's flags do not settle it. Environment variables and the
 * GPU's memory pools matter too. */
static umx_grain grain_of(const struct hsa_pointer *known, umx_kind kind)
{
    if (known->type != HSA_POINTER_POOL)
        return kind == UMX_KIND_MANAGED || kind == UMX_KIND_REGISTERED ? UMX_GRAIN_FINE
                                                                       : UMX_GRAIN_UNKNOWN;
    if (known->pool_flags & HSA_POOL_FINE)
        return UMX_GRAIN_FINE;
    return known->pool_flags & HSA_POOL_COARSE ? UMX_GRAIN_COARSE : UMX_GRAIN_UNKNOWN;
}

/* The size of a block with its slack. A block from ROCr, and a managed block, have their last page
 * to themselves. */
static uint64_t room_of(const struct hsa_pointer *known, const void *pointer, size_t bytes,
                        umx_kind kind)
{
    if (known->type == HSA_POINTER_POOL)
        return known->device_base == pointer ? umx_round_up(known->bytes, UMX_PAGE_BYTES) : 0;
    return kind == UMX_KIND_MANAGED && (uintptr_t)pointer % UMX_PAGE_BYTES == 0
               ? umx_round_up(bytes, UMX_PAGE_BYTES)
               : 0;
}

void allocations_describe(struct record_allocate *block, void *pointer, umx_kind kind)
{
    struct hsa_pointer known = look_up(pointer);
    bool is_locked = known.type == HSA_POINTER_LOCKED && known.device_base && known.host_base;
    block->address = block->gpu_address = (uintptr_t)pointer;
    if (is_locked)
        block->gpu_address += (uintptr_t)known.device_base - (uintptr_t)known.host_base;
    block->is_fixed = is_locked || known.type == HSA_POINTER_POOL;
    if (kind != UMX_KIND_REGISTERED)
        block->room = room_of(&known, pointer, block->bytes, kind);
    block->grain = grain_of(&known, kind);
    block->kind =
        kind == UMX_KIND_PINNED && block->grain == UMX_GRAIN_COARSE ? UMX_KIND_PINNED_COARSE : kind;
}

/* A pool need not be on the same GPU as the stream that allocates from it. */
static struct record_gpu holder_of(const struct record *record, const void *pointer)
{
    if (!pointer || record->allocate.source != BLOCK_POOLED || !gpus_are_several())
        return record->gpu;
    struct record_gpu owner = gpus_of_agent(look_up(pointer).owner);
    return owner.is_known ? owner : record->gpu;
}

static void allocated(struct call *call, void *pointer, size_t bytes, umx_kind kind)
{
    pads = false;
    call->record.allocate.bytes = bytes;
    call->record.allocate.is_captured = call->record.stream.is_captured;
    call->record.allocate.source = call->record.stream.kind ? BLOCK_POOLED : BLOCK_ALLOCATED;
    call->record.allocate.holder = holder_of(&call->record, pointer);
    if (pointer)
        allocations_describe(&call->record.allocate, pointer, kind);
    call_write(call, RECORD_ALLOCATE);
}

/* Another process's memory can be on a GPU that this one does not see. */
void allocations_borrow(struct call *call, void *pointer, size_t bytes, enum block_source source)
{
    struct hsa_pointer known = look_up(pointer);
    call->record.allocate = (struct record_allocate){
        .address = (uintptr_t)pointer,
        .bytes = bytes,
        .gpu_address = (uintptr_t)pointer,
        .kind = UMX_KIND_DEVICE,
        .holder = source == BLOCK_IMPORTED ? gpus_of_agent(known.owner) : call->record.gpu,
        .source = source,
        .is_fixed = true,
    };
    call_write(call, RECORD_ALLOCATE);
}

static bool is_on_device(umx_kind kind)
{
    return kind >= UMX_KIND_DEVICE && kind <= UMX_KIND_DEVICE_UNCACHED;
}

/** @p pointer and @p bytes are evaluated only after a success. */
#define ALLOCATES(function, parameters, arguments, pointer, bytes, kind) \
    HIP_HOOK(function, parameters, arguments, pads = is_on_device(kind), \
             call.status ? allocated(&call, NULL, 0, kind)               \
                         : allocated(&call, pointer, bytes, kind))

#define ALLOCATES_IN_STREAM(function, parameters, arguments)                                \
    HIP_HOOK(function, parameters, arguments, (call_submit_to(&call, stream), pads = true), \
             allocated(&call, call.status ? NULL : *to, call.status ? 0 : bytes, UMX_KIND_DEVICE))

static umx_kind device_kind(unsigned flags)
{
    static const umx_kind kinds[] = {[0] = UMX_KIND_DEVICE_COARSE,
                                     [HIP_DEVICE_FINE] = UMX_KIND_DEVICE_FINE,
                                     [HIP_DEVICE_SIGNAL] = UMX_KIND_DEVICE_FINE,
                                     [HIP_DEVICE_UNCACHED] = UMX_KIND_DEVICE_UNCACHED};
    return flags <= HIP_DEVICE_UNCACHED ? kinds[flags] : UMX_KIND_DEVICE_FINE;
}

/* Whether HIP cannot have allocated this pointer. ROCr knows all of HIP's memory except managed
 * memory, and managed memory starts at a page boundary. */
static bool is_foreign(const void *pointer)
{
    return (uintptr_t)pointer % UMX_PAGE_BYTES && !look_up(pointer).type;
}

static void starts_releasing(struct call *call, const void *pointer, enum release_way way)
{
    call->record.release =
        (struct record_release){.address = (uintptr_t)pointer,
                                .way = way,
                                .is_foreign = way != RELEASE_REGISTRATION && is_foreign(pointer)};
    call_write(call, RECORD_RELEASE);
    if (pointer)
        crash_watch();
    if (pointer && look_up(pointer).type != HSA_POINTER_POOL)
        watch_catch_up((uintptr_t)pointer, UINT64_MAX);
}

#define RELEASES(function, parameters, arguments, way)                               \
    HIP_HOOK(function, parameters, arguments, starts_releasing(&call, pointer, way), \
             call_write(&call, RECORD_RELEASED))

static struct record_span span_of(const void *pointer, size_t bytes)
{
    return (struct record_span){(uintptr_t)pointer, bytes,
                                .is_unmapped = bytes && hook_is_unmapped(pointer)};
}

static void advised(struct call *call, struct record_span span, int advice,
                    struct record_place place)
{
    call->record.advise = (struct record_advise){span, translate_advice(advice), place};
    call_write(call, RECORD_ADVISE);
}

/* For a prefetch, the null stream means the default stream of the GPU that the pages go to. */
static void prefetched(struct call *call, struct record_span span, struct record_place to)
{
    if (call->record.stream.kind == STREAM_DEFAULT && !to.is_host && !call->status)
        call->record.gpu.number = to.gpu;
    call->record.prefetch = (struct record_prefetch){span, to};
    call_write(call, RECORD_PREFETCH);
}

static void handed_out(const void *pointer, size_t bytes, bool may_be_internal)
{
    struct record_reuse reuse = {(uintptr_t)pointer, bytes, may_be_internal};
    hook_write(&(struct record){.type = RECORD_REUSE, .reuse = reuse}, NULL, 0);
}

void allocations_note_untraced(const void *pointer)
{
    handed_out(pointer, 0, false);
}

size_t allocations_bytes_from(const void *pointer)
{
    struct hsa_pointer known = look_up(pointer);
    size_t offset = (uintptr_t)pointer - (uintptr_t)known.device_base;
    return offset < known.bytes ? known.bytes - offset : 0;
}

size_t allocations_size_of(const void *pointer)
{
    return look_up(pointer).bytes;
}

#define HANDS_OUT(function, parameters, arguments, pointer) \
    HIP_HOOK(function, parameters, arguments, NOTHING,      \
             call.status ? NOTHING : handed_out(pointer, 0, false))

/* clang-format off */
ALLOCATES(hipMalloc, (void **to, size_t bytes), (to, bytes), *to, bytes, UMX_KIND_DEVICE)
HIP_HOOK(hipExtMallocWithFlags, (void **to, size_t bytes, unsigned flags), (to, bytes, flags),
         pads = !(call.record.allocate.is_signal = flags == HIP_DEVICE_SIGNAL),
         allocated(&call, call.status ? NULL : *to, call.status ? 0 : bytes, device_kind(flags)))
ALLOCATES_IN_STREAM(hipMallocAsync, (void **to, size_t bytes, void *stream), (to, bytes, stream))
ALLOCATES_IN_STREAM(hipMallocFromPoolAsync, (void **to, size_t bytes, void *pool, void *stream),
                    (to, bytes, pool, stream))
ALLOCATES(hipMallocPitch, (void **to, size_t *pitch, size_t width, size_t rows),
          (to, pitch, width, rows), *to, *pitch * rows, UMX_KIND_DEVICE)
ALLOCATES(hipMemAllocPitch, (void **to, size_t *pitch, size_t width, size_t rows, unsigned unit),
          (to, pitch, width, rows, unit), *to, *pitch * rows, UMX_KIND_DEVICE)
ALLOCATES(hipMalloc3D, (struct hip_pitched *to, struct hip_extent extent), (to, extent),
          to->pointer, to->pitch * extent.height * extent.depth, UMX_KIND_DEVICE)
ALLOCATES(hipMallocManaged, (void **to, size_t bytes, unsigned flags), (to, bytes, flags),
          *to, bytes, UMX_KIND_MANAGED)
ALLOCATES(hipHostMalloc, (void **to, size_t bytes, unsigned flags), (to, bytes, flags),
          *to, bytes, UMX_KIND_PINNED)
ALLOCATES(hipHostAlloc, (void **to, size_t bytes, unsigned flags), (to, bytes, flags),
          *to, bytes, UMX_KIND_PINNED)
ALLOCATES(hipMallocHost, (void **to, size_t bytes), (to, bytes), *to, bytes, UMX_KIND_PINNED)
ALLOCATES(hipMemAllocHost, (void **to, size_t bytes), (to, bytes), *to, bytes, UMX_KIND_PINNED)
ALLOCATES(hipHostRegister, (void *pointer, size_t bytes, unsigned flags), (pointer, bytes, flags),
          pointer, bytes, UMX_KIND_REGISTERED)

RELEASES(hipFree, (void *pointer), (pointer), RELEASE_DEVICE)
HIP_HOOK(hipFreeAsync, (void *pointer, void *stream), (pointer, stream),
         (call_submit_to(&call, stream), starts_releasing(&call, pointer, RELEASE_IN_STREAM)),
         call_write(&call, RECORD_RELEASED))
RELEASES(hipHostFree, (void *pointer), (pointer), RELEASE_HOST)
RELEASES(hipFreeHost, (void *pointer), (pointer), RELEASE_HOST)
RELEASES(hipHostUnregister, (void *pointer), (pointer), RELEASE_REGISTRATION)
HIP_HOOK(hipDeviceReset, (void), (), NOTHING, call_write(&call, RECORD_RESET))

/* `device` is passed on as 64 bits, since late releases of HIP 7 pass a pair of numbers there. */
HIP_HOOK(hipMemAdvise, (const void *pointer, size_t bytes, int advice, int64_t device),
         (pointer, bytes, advice, device), NOTHING,
         advised(&call, span_of(pointer, bytes), advice, translate_device((int32_t)device)))
HIP_HOOK(hipMemPrefetchAsync, (const void *pointer, size_t bytes, int device, void *stream),
         (pointer, bytes, device, stream), call_submit_to(&call, stream),
         prefetched(&call, span_of(pointer, bytes), translate_device(device)))
HIP_HOOK(hipMemAdvise_v2,
         (const void *pointer, size_t bytes, int advice, struct hip_location location),
         (pointer, bytes, advice, location), NOTHING,
         advised(&call, span_of(pointer, bytes), advice, translate_location(location)))
HIP_HOOK(hipMemPrefetchAsync_v2,
         (const void *pointer, size_t bytes, struct hip_location location, unsigned flags,
          void *stream),
         (pointer, bytes, location, flags, stream), call_submit_to(&call, stream),
         prefetched(&call, span_of(pointer, bytes), translate_location(location)))

HANDS_OUT(hipGetSymbolAddress, (void **to, const void *symbol), (to, symbol), *to)
HANDS_OUT(hipModuleGetGlobal, (void **to, size_t *bytes, void *module, const char *name),
          (to, bytes, module, name), to ? *to : NULL)
/* clang-format on */

typedef void register_variable(void *module, void **pointer, void *value, const char *name,
                               size_t bytes, unsigned alignment);
EXPORTED register_variable __hipRegisterManagedVar;

/* This can be called before the program has chosen its GPUs, so it must not start the runtime. */
void __hipRegisterManagedVar(void *module, void **pointer, void *value, const char *name,
                             size_t bytes, unsigned alignment)
{
    LISTED_HOOK(__hipRegisterManagedVar);
    hook_attach();
    bool traced = hook_enter();
    ((register_variable *)hook_next(&hook))(module, pointer, value, name, bytes, alignment);
    if (!traced)
        return;
    if (*pointer) {
        struct record record = {.type = RECORD_ALLOCATE,
                                .allocate = {.bytes = bytes, .is_unowned = true}};
        record.call = hook_id(&hook);
        record.site = stack_note(CALLER);
        allocations_describe(&record.allocate, *pointer, UMX_KIND_MANAGED);
        hook_write(&record, name, strlen(name));
    }
    hook_leave();
}

typedef int allocate_from_pool(uint64_t pool, size_t bytes, uint32_t flags, void **to);
EXPORTED allocate_from_pool hsa_amd_memory_pool_allocate;

int hsa_amd_memory_pool_allocate(uint64_t pool, size_t bytes, uint32_t flags, void **to)
{
    LISTED_HOOK(hsa_amd_memory_pool_allocate);
    allocate_from_pool *next = (allocate_from_pool *)hook_next(&hook);
    if (pads && &umx_checker)
        bytes = umx_checker.padded(bytes);
    int status = next ? next(pool, bytes, flags, to) : HSA_ERROR;
    if (status == 0)
        handed_out(*to, bytes, hook_is_inside());
    else if (&umx_emulator)
        umx_emulator.after_failed_allocation();
    return status;
}
