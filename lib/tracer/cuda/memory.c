/* The driver's functions that allocate, free, share, advise and prefetch memory. */
#include "tracer/cuda/memory.h"

#include "base/util.h"
#include "tracer/cuda/call.h"
#include "tracer/cuda/driver.h"
#include "tracer/translate.h"

#include <stdatomic.h>

/** How often a call has changed which addresses are CUDA's. */
static _Atomic uint64_t changes;

/* The answers are cached. Each entry holds the address, the low bits of `changes`, and the answer
 * in its lowest bit. */
bool cuda_memory_is_pageable(uint64_t address)
{
    static _Atomic uint64_t answers[4096];
    uint64_t question = address << 17 | (changes & UINT16_MAX) << 1;
    _Atomic uint64_t *kept =
        &answers[(address * UINT64_C(0x9e3779b97f4a7c15) >> 32) % UMX_COUNT(answers)];
    uint64_t answer = *kept;
    if (answer >> 1 != question >> 1)
        *kept = answer = question | (!cuda_driver_memory_at(address).is_known &&
                                     !hook_is_unmapped((const void *)address));
    return answer & 1;
}

/* CUDA has no grain. Memory that the CPU can use too is recorded as fine-grained, as it will be on
 * an AMD GPU. The model then remembers which kernels are given that memory. */
static void write_block(struct cuda_call *call, struct record_allocate block)
{
    block.gpu_address = block.address;
    block.grain = block.kind == UMX_KIND_DEVICE ? UMX_GRAIN_UNKNOWN : UMX_GRAIN_FINE;
    block.holder = block.source == BLOCK_IMPORTED ? (struct record_gpu){0} : call->record.gpu;
    block.is_fixed = block.kind != UMX_KIND_MANAGED;
    block.is_captured = call->record.stream.is_captured;
    call->record.allocate = block;
    changes++;
    cuda_call_write(call, RECORD_ALLOCATE, NULL, 0);
}

static uint64_t address_made(const struct cuda_call *call)
{
    if (cuda_call_has(call, RESULT))
        return cuda_call_result(call, RESULT);
    return record_failed(&call->record) ? 0 : call->given[ADDRESS];
}

static void allocated(struct cuda_call *call)
{
    uint64_t bytes = cuda_call_has(call, ROWS)
                         ? cuda_call_result(call, BYTES_OUT) * call->given[ROWS]
                         : call->given[BYTES];
    struct record_allocate block = {address_made(call), bytes,
                                    .kind = (umx_kind)call->function->variant};
    write_block(call, block);
}

/* A pool can also hold pinned or managed memory. */
static void took_from_pool(struct cuda_call *call)
{
    struct record_allocate block = {address_made(call), call->given[BYTES], .kind = UMX_KIND_DEVICE,
                                    .source = BLOCK_POOLED};
    cuda_call_submit(call);
    struct cuda_memory memory = cuda_driver_memory_at(block.address);
    if (memory.is_managed || memory.is_on_host)
        block.kind = memory.is_managed ? UMX_KIND_MANAGED : UMX_KIND_PINNED;
    write_block(call, block);
}

static void borrowed(struct cuda_call *call)
{
    struct record_allocate block = {address_made(call), call->given[BYTES], .kind = UMX_KIND_DEVICE,
                                    .source = (enum block_source)call->function->variant};
    if (block.source == BLOCK_IMPORTED)
        block.bytes = cuda_driver_memory_at(block.address).bytes;
    write_block(call, block);
    call->record.continues_call = true;
    cuda_call_write_gap(call, block.source == BLOCK_IMPORTED ? GAP_SHARED : GAP_VIRTUAL);
}

/* A variable can lie where a freed block was. */
static void found_variable(struct cuda_call *call)
{
    uint64_t address = cuda_call_result(call, RESULT);
    struct record_reuse reuse = {address, cuda_call_result(call, BYTES_OUT), false};
    if (address)
        hook_write(&(struct record){.type = RECORD_REUSE, .reuse = reuse}, NULL, 0);
}

static void exported(struct cuda_call *call)
{
    call->record.share = (struct record_share){call->given[ADDRESS], .is_exported = true};
    if (!record_failed(&call->record))
        cuda_call_write(call, RECORD_SHARE, NULL, 0);
    cuda_call_write_gap(call, GAP_SHARED);
}

static void write_release(struct cuda_call *call, enum record_type type)
{
    if (cuda_call_has(call, STREAM))
        cuda_call_submit(call);
    call->record.release = (struct record_release){
        .address = call->given[ADDRESS], .way = (enum release_way)call->function->variant};
    changes++;
    cuda_call_write(call, type, NULL, 0);
}

static void releases(struct cuda_call *call)
{
    write_release(call, RECORD_RELEASE);
}

static void released(struct cuda_call *call)
{
    write_release(call, RECORD_RELEASED);
}

static void gave_back(struct cuda_call *call)
{
    call->record.release = (struct record_release){
        .address = record_failed(&call->record) ? 0 : call->given[ADDRESS],
        .unmapped_bytes = cuda_call_has(call, BYTES) ? call->given[BYTES] : 1,
        .way = RELEASE_BORROWED};
    changes++;
    cuda_call_write(call, RECORD_RELEASED, NULL, 0);
}

/* Before the call, while the context can still be asked for its GPU. */
static void resets(struct cuda_call *call)
{
    call->record.gpu = cuda_call_has(call, DEVICE)
                           ? (struct record_gpu){true, (uint16_t)call->given[DEVICE]}
                           : cuda_driver_gpu_of((void *)call->given[CONTEXT]);
    cuda_call_write(call, RECORD_RESET, NULL, 0);
}

static void was_reset(struct cuda_call *call)
{
    (void)call;
    changes++;
}

static struct record_span span_of(const struct cuda_call *call)
{
    uint64_t address = call->given[ADDRESS], bytes = call->given[BYTES];
    return (struct record_span){address, bytes,
                                .is_unmapped = bytes && record_failed(&call->record) &&
                                               hook_is_unmapped((const void *)address)};
}

static struct record_place place_of(const struct cuda_call *call)
{
    int32_t device = (int32_t)call->given[DEVICE];
    bool is_host = cuda_call_has(call, PLACE_TYPE) ? call->given[PLACE_TYPE] != CUDA_LOCATION_DEVICE
                                                   : device < 0;
    return (struct record_place){is_host, is_host ? 0 : (uint16_t)device};
}

/* HIP uses the same numbers for advice as CUDA, so HIP's table serves here. */
static void advised(struct cuda_call *call)
{
    call->record.advise = (struct record_advise){
        span_of(call), translate_advice((int)call->given[FLAGS]), place_of(call)};
    cuda_call_write(call, RECORD_ADVISE, NULL, 0);
}

static void prefetched(struct cuda_call *call)
{
    cuda_call_submit(call);
    call->record.prefetch = (struct record_prefetch){span_of(call), place_of(call)};
    cuda_call_write(call, RECORD_PREFETCH, NULL, 0);
}

static void changed_peer(struct cuda_call *call)
{
    call->record.peer = (struct record_peer){cuda_driver_gpu_of((void *)call->given[CONTEXT]),
                                             .is_enabled = call->function->variant};
    if (!record_failed(&call->record))
        cuda_call_write(call, RECORD_PEER, NULL, 0);
}

static void opened_pool(struct cuda_call *call)
{
    const struct access {
        struct cuda_location location;
        int flags;
    } *list = (const struct access *)call->given[DETAILS];
    call->record.peer = (struct record_peer){.is_enabled = true, .is_for_pool = true};
    for (size_t i = 0; !record_failed(&call->record) && i < call->given[ITEMS]; i++) {
        call->record.gpu = (struct record_gpu){true, (uint16_t)list[i].location.number};
        if (list[i].location.type == CUDA_LOCATION_DEVICE && list[i].flags)
            cuda_call_write(call, RECORD_PEER, NULL, 0);
    }
}

/* clang-format off */
const struct cuda_function cuda_memory_functions[] = {
    {"cuMemAlloc_v2", allocated, TAKES(RESULT, BYTES), UMX_KIND_DEVICE},
    {"cuMemAllocPitch_v2", allocated, TAKES(RESULT, BYTES_OUT, OTHER, ROWS), UMX_KIND_DEVICE},
    {"cuMemAllocHost_v2", allocated, TAKES(RESULT, BYTES), UMX_KIND_PINNED},
    {"cuMemHostAlloc", allocated, TAKES(RESULT, BYTES), UMX_KIND_PINNED},
    {"cuMemAllocManaged", allocated, TAKES(RESULT, BYTES), UMX_KIND_MANAGED},
    {"cuMemHostRegister", allocated, TAKES(ADDRESS, BYTES), UMX_KIND_REGISTERED},
    {"cuMemHostRegister_v2", allocated, TAKES(ADDRESS, BYTES), UMX_KIND_REGISTERED},
    {"cuMemAllocAsync", took_from_pool, TAKES(RESULT, BYTES, STREAM)},
    {"cuMemAllocFromPoolAsync", took_from_pool, TAKES(RESULT, BYTES, OTHER, STREAM)},
    {"cuMemMap", borrowed, TAKES(ADDRESS, BYTES), BLOCK_MAPPED},
    {"cuIpcOpenMemHandle", borrowed, TAKES(RESULT), BLOCK_IMPORTED},
    {"cuIpcOpenMemHandle_v2", borrowed, TAKES(RESULT), BLOCK_IMPORTED},
    {"cuMemPoolImportPointer", borrowed, TAKES(RESULT), BLOCK_IMPORTED},
    {"cuIpcGetMemHandle", exported, TAKES(OTHER, ADDRESS)},
    {"cuMemPoolExportPointer", exported, TAKES(OTHER, ADDRESS)},
    {"cuModuleGetGlobal_v2", found_variable, TAKES(RESULT, BYTES_OUT)},
    {"cuLibraryGetGlobal", found_variable, TAKES(RESULT, BYTES_OUT)},
    {"cuLibraryGetManaged", found_variable, TAKES(RESULT, BYTES_OUT)},

    {"cuMemFree_v2", released, TAKES(ADDRESS), RELEASE_DEVICE, releases},
    {"cuMemFreeAsync", released, TAKES(ADDRESS, STREAM), RELEASE_IN_STREAM, releases},
    {"cuMemFreeHost", released, TAKES(ADDRESS), RELEASE_HOST, releases},
    {"cuMemHostUnregister", released, TAKES(ADDRESS), RELEASE_REGISTRATION, releases},
    {"cuMemUnmap", gave_back, TAKES(ADDRESS, BYTES)},
    {"cuIpcCloseMemHandle", gave_back, TAKES(ADDRESS)},
    {"cuCtxDestroy", was_reset, TAKES(CONTEXT), .before = resets},
    {"cuCtxDestroy_v2", was_reset, TAKES(CONTEXT), .before = resets},
    {"cuDevicePrimaryCtxReset", was_reset, TAKES(DEVICE), .before = resets},
    {"cuDevicePrimaryCtxReset_v2", was_reset, TAKES(DEVICE), .before = resets},

    {"cuMemAdvise", advised, TAKES(ADDRESS, BYTES, FLAGS, DEVICE)},
    {"cuMemAdvise_v2", advised, TAKES(ADDRESS, BYTES, FLAGS, PLACE_TYPE, DEVICE)},
    {"cuMemPrefetchAsync", prefetched, TAKES(ADDRESS, BYTES, DEVICE, STREAM)},
    {"cuMemPrefetchAsync_v2", prefetched, TAKES(ADDRESS, BYTES, PLACE_TYPE, DEVICE, FLAGS, STREAM)},

    {"cuCtxEnablePeerAccess", changed_peer, TAKES(CONTEXT), true},
    {"cuCtxDisablePeerAccess", changed_peer, TAKES(CONTEXT), false},
    {"cuMemPoolSetAccess", opened_pool, TAKES(OTHER, DETAILS, ITEMS)},
    {0},
};
/* clang-format on */
