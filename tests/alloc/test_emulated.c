/* libumx on the real HIP runtime over the emulator. Each test is a process, with its own mode. */
#include "harness/stream.h"
#include "support/checks.h"

#include <hip/hip_runtime_api.h>
#include <malloc.h>
#include <stdlib.h>

#define BLOCK (8 * UMX_MIB)
#define PAGES (BLOCK / UMX_PAGE_BYTES)

static void gpu_writes(const void *block, size_t bytes)
{
    stream_write(queried(block).device_pointer, bytes, 7, 16);
    ck_assert_int_eq(hipGetLastError(), hipSuccess);
    ck_assert_int_eq(hipDeviceSynchronize(), hipSuccess);
}

static bool is_hip_6(void)
{
    umx_machine machine = UMX_MACHINE_INIT;
    assert_ok(umx_machine_query(&machine));
    ck_assert(machine.emulated);
    return machine.runtime_major >= 6;
}

START_TEST(makes_every_kind)
{
    static const char *const grains[UMX_KIND_COUNT] = {
        "fine",   "coarse", "fine", "fine", "coarse", "coarse",
        "coarse", "fine",   "fine", "fine", "coarse",
    };
    setenv("HSA_XNACK", "1", 1);
    for (umx_kind kind = 0; kind < UMX_KIND_COUNT; kind++) {
        if (kind == UMX_KIND_DEVICE_UNCACHED && !is_hip_6()) {
            assert_fails(umx_kind_check(kind), UMX_ERR_UNSUPPORTED, "needs HIP 5.5");
            continue;
        }
        uint64_t *block = (uint64_t *)allocated(UMX_MIB, kind, "every");
        gpu_writes(block, UMX_MIB);
        ck_assert_uint_eq(block[1000], 1007);
        umx_info info = observed(block);
        ck_assert_str_eq(umx_grain_name(info.grain), grains[kind]);
        ck_assert_int_eq(info.grain_basis, UMX_BASIS_MODELLED);
        ck_assert_int_eq(info.xnack, UMX_XNACK_ON);
        ck_assert_int_eq(atomics_at((char *)info.device_pointer + 9),
                         info.grain == UMX_GRAIN_FINE ? UMX_ATOMICS_LOST : UMX_ATOMICS_SAFE);
        if (info.device_pointer != block)
            ck_assert_int_eq(atomics_at(block), UMX_ATOMICS_UNREACHABLE);
        assert_ok(umx_free(block));
    }
}
END_TEST

static void follow_a_round_trip(umx_kind kind)
{
    char *block = allocated(BLOCK, kind, "moves"),
         *bystander = allocated(BLOCK, UMX_KIND_MANAGED, "");
    memset(block, 1, BLOCK);
    gpu_writes(block, BLOCK);
    umx_info info = observed(block);
    ck_assert_int_eq(info.events, UMX_EVENTS_COMPLETE);
    ck_assert_uint_ge(info.faults, 4);
    ck_assert_uint_le(info.faults, 5);
    ck_assert_uint_eq(info.bytes_to_device, BLOCK);
    ck_assert_uint_ge(info.pages_device, PAGES - 512); /* A neighbour may share the last granule. */

    memset(block, 2, BLOCK);
    info = observed(block);
    ck_assert_uint_eq(info.bytes_to_host, BLOCK);
    ck_assert_uint_eq(info.pages_device, 0);
    ck_assert_uint_eq(observed(bystander).faults + observed(bystander).bytes_to_device, 0);
    assert_ok(umx_free(block));
    assert_ok(umx_free(bystander));
}

START_TEST(counts_migrations_of_each_block_from_zero)
{
    setenv("HSA_XNACK", "1", 1);
    mallopt(M_MMAP_THRESHOLD, 128 * 1024);
    for (int again = 0; again < 2; again++) {
        follow_a_round_trip(UMX_KIND_SYSTEM);
        follow_a_round_trip(UMX_KIND_MANAGED);
    }
}
END_TEST

START_TEST(a_heap_block_stays_on_the_host)
{
    setenv("HSA_XNACK", "1", 1);
    char *block = allocated(64 * UMX_KIB, UMX_KIND_SYSTEM, "small");
    gpu_writes(block, 64 * UMX_KIB);
    umx_info info = observed(block);
    ck_assert(info.traps & UMX_TRAP_IN_HEAP);
    ck_assert_int_eq(info.gpu_access, UMX_ACCESS_ZERO_COPY);
    ck_assert_uint_eq(info.pages_device + info.bytes_to_device, 0);
}
END_TEST

START_TEST(counts_moves_that_others_cause)
{
    char *block = allocated(BLOCK, UMX_KIND_MANAGED, "");
    memset(block, 1, BLOCK);
    ck_assert_int_eq(hipMemPrefetchAsync(block, BLOCK / 2, 0, NULL), hipSuccess);
    ck_assert_int_eq(hipDeviceSynchronize(), hipSuccess);
    umx_info info = observed(block);
    ck_assert_uint_eq(info.pages_device, PAGES / 2);
    ck_assert_uint_eq(info.pages_host, PAGES / 2);
    assert_ok(umx_prefetch(block, 0, UMX_HOST));
    info = observed(block);
    ck_assert_uint_eq(info.bytes_to_device, BLOCK / 2);
    ck_assert_uint_eq(info.bytes_to_host, BLOCK / 2);
    ck_assert_uint_eq(info.faults, 0);
}
END_TEST

START_TEST(a_repeated_prefetch_moves_nothing)
{
    char *block = allocated(BLOCK, UMX_KIND_MANAGED, "");
    memset(block, 1, BLOCK);
    assert_ok(umx_prefetch(block, BLOCK / 2, 0));
    for (int i = 0; i < 3; i++)
        assert_ok(umx_prefetch(block, 0, 0));
    assert_ok(umx_advise(block, 0, UMX_ADVISE_COARSE_GRAIN, 0)); /* This repeats the prefetch. */
    umx_info info = observed(block);
    ck_assert_int_eq(info.events, UMX_EVENTS_COMPLETE);
    ck_assert_uint_eq(info.bytes_to_device, BLOCK);
}
END_TEST

START_TEST(knows_the_grain_of_a_stream_ordered_block)
{
    void *block;
    hipStream_t stream; /* HIP 5.2 crashes here on a null stream that has not been used yet. */
    ck_assert_int_eq(hipStreamCreate(&stream), hipSuccess);
    ck_assert_int_eq(hipMallocAsync(&block, BLOCK, stream), hipSuccess);
    assert_ok(umx_adopt(block, BLOCK, ""));
    ck_assert_int_eq(observed(block).kind, UMX_KIND_DEVICE);
    ck_assert_int_eq(observed(block).grain, UMX_GRAIN_COARSE);
    bool reported = observed(block).grain_basis != UMX_BASIS_DOCUMENTED;
    ck_assert_int_eq(atomics_at(block), reported ? UMX_ATOMICS_SAFE : UMX_ATOMICS_UNKNOWN);
}
END_TEST

START_TEST(partial_advice_mixes_the_grain)
{
    char *block = allocated(BLOCK, UMX_KIND_MANAGED, "");
    assert_ok(umx_advise(block + BLOCK / 2, 0, UMX_ADVISE_COARSE_GRAIN, UMX_CURRENT_DEVICE));
    ck_assert_int_eq(queried(block).grain, UMX_GRAIN_MIXED);
    ck_assert_int_eq(atomics_at(block + BLOCK / 2 - 1), UMX_ATOMICS_LOST);
    ck_assert_int_eq(atomics_at(block + BLOCK / 2), UMX_ATOMICS_SAFE);
    ck_assert_int_eq(hipMemAdvise(block, BLOCK, hipMemAdviseSetCoarseGrain, 0), hipSuccess);
    ck_assert_int_eq(queried(block).grain, UMX_GRAIN_MIXED);
    ck_assert_int_eq(observed(block).grain, UMX_GRAIN_COARSE);
}
END_TEST

START_TEST(knows_what_xnack_off_forbids)
{
    char *block = allocated(BLOCK, UMX_KIND_SYSTEM, ""), unrecorded;
    ck_assert_int_eq(queried(block).gpu_access, UMX_ACCESS_FAULT);
    ck_assert_int_eq(atomics_at(block), UMX_ATOMICS_UNREACHABLE);
    ck_assert_int_eq(atomics_at(&unrecorded), UMX_ATOMICS_UNREACHABLE);
    assert_fails(umx_prefetch(block, 0, 0), UMX_ERR_UNSUPPORTED, "with XNACK off");
    assert_ok(umx_advise(block, 4096, UMX_ADVISE_ACCESSED_BY, 0));
    ck_assert_int_eq(atomics_at(block), UMX_ATOMICS_UNKNOWN);
    assert_ok(umx_advise(block, 0, UMX_ADVISE_ACCESSED_BY, 0));
    assert_ok(umx_advise(block, 0, UMX_ADVISE_NOT_ACCESSED_BY, 0));
    ck_assert_int_eq(atomics_at(block), UMX_ATOMICS_LOST);
    ck_assert_int_eq(queried(block).gpu_access, UMX_ACCESS_ZERO_COPY);
    gpu_writes(block, BLOCK);
}
END_TEST

START_TEST(records_what_raw_flags_do)
{
    void *block;
    umx_options options = UMX_OPTIONS_INIT;
    options.use_flags = true;
    options.flags = hipHostMallocPortable;
    assert_ok(umx_alloc_with(&block, 4096, UMX_KIND_PINNED, &options));
    ck_assert_int_eq(queried(block).grain, UMX_GRAIN_COARSE);
    ck_assert(queried(block).traps & UMX_TRAP_GRAIN_DIFFERS);
    options.flags = hipExtHostRegisterCoarseGrained;
    assert_ok(umx_alloc_with(&block, 4096, UMX_KIND_REGISTERED, &options));
    ck_assert_int_eq(queried(block).grain_requested, UMX_GRAIN_COARSE);
    ck_assert_int_eq(queried(block).grain, UMX_GRAIN_FINE);
    options.flags = hipHostMallocCoherent | hipHostMallocNonCoherent;
    assert_fails(umx_alloc_with(&block, 4096, UMX_KIND_PINNED, &options), UMX_ERR_INVALID,
                 "hipHostMalloc returned hipErrorInvalidValue");
}
END_TEST

START_TEST(names_a_full_device)
{
    void *block;
    assert_fails(umx_alloc(&block, 100 * UMX_GIB, UMX_KIND_DEVICE, ""), UMX_ERR_NO_MEMORY,
                 "hipErrorOutOfMemory");
    ck_assert_int_eq(umx_last_runtime_error(), hipErrorOutOfMemory);
    ck_assert_int_eq(hipGetLastError(), hipSuccess);
    assert_fails(umx_alloc(&block, 100 * UMX_GIB, UMX_KIND_DEVICE_FINE, ""), UMX_ERR_NO_MEMORY,
                 "out of memory");
    for (umx_kind kind = 0; kind < UMX_KIND_COUNT; kind++)
        ck_assert_int_ne(umx_alloc(&block, PTRDIFF_MAX, kind, ""), UMX_OK);
    ck_assert_uint_eq(live_blocks(), 0);
}
END_TEST

static umx_kind adopted_as(void *pointer)
{
    assert_ok(umx_adopt((char *)pointer + 16, 4000, "theirs"));
    return queried((char *)pointer + 16).kind;
}

START_TEST(adopts_what_the_runtime_made)
{
    static char plain[4096];
    void *device, *fine, *pinned, *managed;
    setenv("HSA_XNACK", "1", 1);
    ck_assert(!hipMalloc(&device, 4096) && !hipMallocManaged(&managed, 4096, hipMemAttachGlobal) &&
              !hipExtMallocWithFlags(&fine, 4096, hipDeviceMallocFinegrained) &&
              !hipHostMalloc(&pinned, 4096, hipHostMallocNonCoherent));
    assert_fails(umx_adopt(device, 64 * UMX_GIB, ""), UMX_ERR_INVALID, "one allocation");
    ck_assert_int_eq(adopted_as(device), UMX_KIND_DEVICE);
    ck_assert_int_eq(adopted_as(fine), UMX_KIND_DEVICE_FINE);
    ck_assert_int_eq(adopted_as(pinned), UMX_KIND_PINNED_COARSE);
    ck_assert_int_eq(adopted_as(managed), UMX_KIND_MANAGED);
    ck_assert_int_eq(adopted_as(plain), UMX_KIND_SYSTEM);
    ck_assert_ptr_eq(queried((char *)device + 16).device_pointer, (char *)device + 16);
    assert_ok(umx_free((char *)device + 16));
    ck_assert_int_eq(hipFree(device), hipSuccess);
}
END_TEST

START_TEST(records_a_refused_mode)
{
    setenv("HSA_XNACK", "1", 1);
    umx_info info = queried(allocated(4096, UMX_KIND_MANAGED, ""));
    ck_assert_int_eq(info.xnack, UMX_XNACK_OFF);
    ck_assert_int_eq(info.grain, UMX_GRAIN_COARSE);
    ck_assert_uint_eq(info.traps,
                      UMX_TRAP_XNACK_REFUSED | UMX_TRAP_NO_SVM | UMX_TRAP_GRAIN_DIFFERS);
}
END_TEST

START_TEST(tells_of_a_missing_fine_pool)
{
    void *block;
    if (is_hip_6())
        ck_assert(queried(allocated(64, UMX_KIND_DEVICE_FINE, "")).traps & UMX_TRAP_GRAIN_DIFFERS);
    else
        assert_fails(umx_alloc(&block, 64, UMX_KIND_DEVICE_FINE, ""), UMX_ERR_UNSUPPORTED,
                     "no fine-grained device pool");
}
END_TEST

Suite *test_suite(void)
{
    setenv("HSA_XNACK", "0", 1);
    unsetenv("UMX_KINDS");
    unsetenv("UMX_BACKEND");
    /* The emulator reads its settings as it loads, so each machine is a run of this program. */
    if (getenv("UMX_EMU_HMM"))
        return suite_of("no-hmm", (const TTest *[]){records_a_refused_mode, NULL});
    if (getenv("UMX_EMU_PLATFORM"))
        return suite_of("mi210", (const TTest *[]){tells_of_a_missing_fine_pool, NULL});
    return suite_of("emulated", (const TTest *[]){
                                    makes_every_kind, counts_migrations_of_each_block_from_zero,
                                    a_heap_block_stays_on_the_host, counts_moves_that_others_cause,
                                    partial_advice_mixes_the_grain, knows_what_xnack_off_forbids,
                                    records_what_raw_flags_do, names_a_full_device,
                                    adopts_what_the_runtime_made, a_repeated_prefetch_moves_nothing,
                                    knows_the_grain_of_a_stream_ordered_block, NULL});
}
