/* Hooks of the calls that give other GPUs and other processes access to memory. Also of the calls
 * that import or map memory without allocating it. */
#include "base/util.h"
#include "tracer/abi.h"
#include "tracer/allocations.h"
#include "tracer/call.h"
#include "tracer/questions.h"
#include "tracer/watch.h"

static void set_peer(struct call *call, int holder, bool is_enabled)
{
    call->record.peer = (struct record_peer){{true, (uint16_t)holder}, is_enabled, false};
    call_write(call, RECORD_PEER);
}

/* Pools are not told apart. So access to one pool counts for all, and is never withdrawn. */
static void open_pool(struct call *call, const struct hip_access *list, size_t count)
{
    call->record.peer = (struct record_peer){.is_enabled = true, .is_for_pool = true};
    for (size_t i = 0; i < count; i++) {
        call->record.gpu = (struct record_gpu){true, (uint16_t)list[i].location.id};
        if (list[i].flags && list[i].location.type == HIP_LOCATION_DEVICE)
            call_write(call, RECORD_PEER);
    }
}

static void note_gap(enum record_gap gap)
{
    hook_write(&(struct record){.type = RECORD_GAP, .gap = gap}, NULL, 0);
}

static void imported(struct call *call, void *pointer)
{
    note_gap(GAP_SHARED);
    allocations_borrow(call, pointer, allocations_bytes_from(pointer), BLOCK_IMPORTED);
}

struct physical_memory {
    void *handle;
    struct record_gpu gpu;
};

static void ask_about_memory(void *context)
{
    static struct hook hook = {.name = "hipMemGetAllocationPropertiesFromHandle"};
    struct physical_memory *memory = context;
    struct hip_memory_properties answer = {0};
    if (watch_hip_release() >= 6 && hook_next(&hook) &&
        ((int (*)(void *, void *))hook.next)(&answer, memory->handle) == 0 &&
        answer.location.type == HIP_LOCATION_DEVICE)
        memory->gpu = (struct record_gpu){true, (uint16_t)answer.location.id};
}

static void mapped(struct call *call, void *pointer, size_t bytes, void *handle)
{
    struct physical_memory memory = {handle, call->record.gpu};
    questions_ask(ask_about_memory, &memory);
    call->record.gpu = memory.gpu;
    note_gap(GAP_VIRTUAL);
    allocations_borrow(call, pointer, bytes, BLOCK_MAPPED);
}

static void gave_back(struct call *call, const void *pointer, size_t bytes)
{
    call->record.release = (struct record_release){
        .address = (uintptr_t)pointer, .unmapped_bytes = bytes, .way = RELEASE_BORROWED};
    call_write(call, RECORD_RELEASED);
}

/* A handle that was opened twice stays mapped until it has been closed twice. */
static void closed(struct call *call, const void *pointer)
{
    gave_back(call, pointer, !allocations_size_of(pointer));
}

#define ON_SUCCESS(function, parameters, arguments, after) \
    HIP_HOOK(function, parameters, arguments, NOTHING, call.status ? NOTHING : (after))

/* clang-format off */
ON_SUCCESS(hipDeviceEnablePeerAccess, (int peer, unsigned flags), (peer, flags),
           set_peer(&call, peer, true))
ON_SUCCESS(hipDeviceDisablePeerAccess, (int peer), (peer), set_peer(&call, peer, false))
ON_SUCCESS(hipMemPoolSetAccess, (void *pool, const struct hip_access *list, size_t count),
           (pool, list, count), open_pool(&call, list, count))

ON_SUCCESS(hipIpcOpenMemHandle, (void **to, struct hip_ipc_handle handle, unsigned flags),
           (to, handle, flags), imported(&call, *to))
ON_SUCCESS(hipMemPoolImportPointer, (void **to, void *pool, void *data), (to, pool, data),
           imported(&call, *to))
ON_SUCCESS(hipIpcCloseMemHandle, (void *pointer), (pointer), closed(&call, pointer))

ON_SUCCESS(hipMemMap, (void *pointer, size_t bytes, size_t offset, void *handle, uint64_t flags),
           (pointer, bytes, offset, handle, flags), mapped(&call, pointer, bytes, handle))
ON_SUCCESS(hipMemUnmap, (void *pointer, size_t bytes), (pointer, bytes),
           gave_back(&call, pointer, bytes))
/* ROCr can map the addresses again in this call. The empty hook keeps that from being recorded as a
 * new block. */
HIP_HOOK(hipMemSetAccess, (void *pointer, size_t bytes, const void *list, size_t count),
         (pointer, bytes, list, count), NOTHING, NOTHING)
ON_SUCCESS(hipMemExportToShareableHandle, (void *to, void *handle, int type, uint64_t flags),
           (to, handle, type, flags), note_gap(GAP_SHARED))
ON_SUCCESS(hipMemImportFromShareableHandle, (void **to, void *shared, int type),
           (to, shared, type), note_gap(GAP_SHARED))
/* clang-format on */

static int note_sharing(int status, const void *pointer, bool is_exported)
{
    if (status != 0 || !hook_is_active())
        return status;
    hook_write(&(struct record){.type = RECORD_SHARE, .share = {(uintptr_t)pointer, is_exported}},
               NULL, 0);
    if (is_exported)
        note_gap(GAP_SHARED);
    return status;
}

typedef int export_memory(void *pointer, size_t bytes, void *handle);
EXPORTED export_memory hsa_amd_ipc_memory_create;

/* ROCr exports only whole blocks, and the checker may have added slack to this one. */
static size_t with_slack(const void *pointer, size_t bytes)
{
    size_t padded = &umx_checker ? umx_checker.padded(bytes) : bytes;
    size_t whole = allocations_bytes_from(pointer);
    bool fits = umx_round_up(whole, UMX_PAGE_BYTES) == umx_round_up(padded, UMX_PAGE_BYTES);
    return padded != bytes && fits ? whole : bytes;
}

/* hipIpcGetMemHandle() calls this, and MPI libraries call it directly. */
int hsa_amd_ipc_memory_create(void *pointer, size_t bytes, void *handle)
{
    LISTED_HOOK(hsa_amd_ipc_memory_create);
    export_memory *next = (export_memory *)hook_next(&hook);
    int status = next ? next(pointer, with_slack(pointer, bytes), handle) : HSA_ERROR;
    return note_sharing(status, pointer, true);
}

typedef int allow_access(uint32_t count, const void *agents, const void *flags,
                         const void *pointer);
EXPORTED allow_access hsa_amd_agents_allow_access;

/* Only the program's own calls are recorded. Access that HIP grants for its own needs does not
 * entitle the program. */
int hsa_amd_agents_allow_access(uint32_t count, const void *agents, const void *flags,
                                const void *pointer)
{
    LISTED_HOOK(hsa_amd_agents_allow_access);
    allow_access *next = (allow_access *)hook_next(&hook);
    int status = next ? next(count, agents, flags, pointer) : HSA_ERROR;
    if (hook_is_inside() || loader_starts_with(basename(loader_library_at(CALLER)), "libamdhip64"))
        return status;
    return note_sharing(status, pointer, false);
}
