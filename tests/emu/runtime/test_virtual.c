/* The virtual memory API, and the stream-ordered allocator that ROCm 7 builds on it. */
#include "gpu.h"

#include <dirent.h>

static const hipMemAllocationProp on_gpu = {.type = hipMemAllocationTypePinned,
                                            .location.type = hipMemLocationTypeDevice};

static hipMemGenericAllocationHandle_t create(size_t bytes)
{
    hipMemGenericAllocationHandle_t handle;
    HIP(hipMemCreate(&handle, bytes, &on_gpu, 0));
    return handle;
}

static char *reserve(size_t bytes)
{
    void *addresses;
    HIP(hipMemAddressReserve(&addresses, bytes, 0, NULL, 0));
    return addresses;
}

static void map(char *at, size_t bytes, hipMemGenericAllocationHandle_t handle)
{
    const hipMemAccessDesc access = {on_gpu.location, hipMemAccessFlagsProtReadWrite};
    HIP(hipMemMap(at, bytes, 0, handle, 0));
    HIP(hipMemSetAccess(at, bytes, &access, 1));
}

static void assert_device_words(const void *block, size_t bytes, unsigned expected)
{
    void *copy = allocate(PINNED, bytes);
    HIP(hipMemcpy(copy, block, bytes, hipMemcpyDeviceToHost));
    assert_words(copy, bytes, expected);
    HIP(hipHostFree(copy));
}

static size_t free_bytes(void)
{
    size_t unused, total;
    HIP(hipMemGetInfo(&unused, &total));
    return unused;
}

static int open_descriptors(void)
{
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

START_TEST(a_kernel_sweeps_two_objects_as_one_array)
{
    start_gpu(false);
    char *array = reserve(2 * GRANULE);
    map(array, GRANULE, create(GRANULE));
    map(array + GRANULE, GRANULE, create(GRANULE));
    launch_fill((unsigned *)array, 2 * GRANULE, 6);
    increment_and_wait(array, 2 * GRANULE);
    assert_device_words(array, GRANULE, 7);
    assert_device_words(array + GRANULE, GRANULE, 7);
}
END_TEST

START_TEST(an_object_keeps_its_data_at_a_new_address)
{
    start_gpu(false);
    hipMemGenericAllocationHandle_t handle = create(GRANULE);
    char *first = reserve(GRANULE), *second = reserve(GRANULE);
    map(first, GRANULE, handle);
    launch_fill((unsigned *)first, GRANULE, 41);
    HIP(hipDeviceSynchronize());
    HIP(hipMemUnmap(first, GRANULE));
    map(second, GRANULE, handle);
    increment_and_wait(second, GRANULE);
    assert_device_words(second, GRANULE, 42);
}
END_TEST

START_TEST(released_objects_leave_no_memory_or_descriptor_behind)
{
    enum { ROUNDS = 20, BYTES = 64 * MIB };
    start_gpu(false);
    char *addresses = reserve(BYTES);
    size_t bytes_before = free_bytes();
    int descriptors_before = open_descriptors();
    for (int round = 0; round < ROUNDS; round++) {
        hipMemGenericAllocationHandle_t handle = create(BYTES);
        map(addresses, BYTES, handle);
        ck_assert_uint_le(free_bytes(), bytes_before - BYTES);
        HIP(hipMemUnmap(addresses, BYTES));
        HIP(hipMemRelease(handle));
    }
    ck_assert_uint_gt(free_bytes(), bytes_before - BYTES);
    ck_assert_int_eq(open_descriptors(), descriptors_before);
}
END_TEST

START_TEST(stream_ordered_blocks_work)
{
    start_gpu(false);
    for (unsigned round = 1; round < 4; round++) {
        void *block;
        HIP(hipMallocAsync(&block, round * GRANULE, NULL));
        launch_fill(block, round * GRANULE, round);
        assert_device_words(block, round * GRANULE, round);
        HIP(hipFreeAsync(block, NULL));
    }
    HIP(hipDeviceSynchronize());
}
END_TEST

Suite *test_suite(void)
{
    return suite_of("virtual",
                    (const TTest *[]){a_kernel_sweeps_two_objects_as_one_array,
                                      an_object_keeps_its_data_at_a_new_address,
                                      released_objects_leave_no_memory_or_descriptor_behind,
                                      stream_ordered_blocks_work, NULL});
}
