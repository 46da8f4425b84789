/* The allocator over a back end that fails on cue, and from several threads. */
#include "alloc/fake.h"
#include "support/checks.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

START_TEST(any_failing_call_leaks_nothing)
{
    for (umx_kind kind = 1; kind < UMX_KIND_COUNT; kind++) {
        void *pointer;
        int failures = 0;
        for (; fake.fail_in = failures + 1, umx_alloc(&pointer, 5000, kind, "x"); failures++) {
            ck_assert_ptr_null(pointer);
            ck_assert_ptr_nonnull(strstr(umx_last_error(), "was made to fail"));
            ck_assert_int_eq(umx_last_runtime_error(), FAKE_ERROR);
            ck_assert_int_eq(fake.outstanding, 0);
            ck_assert_uint_eq(live_blocks(), 0);
        }
        fake.fail_in = 0;
        ck_assert_int_ge(failures, 4);
        ck_assert_int_eq(queried(pointer).grain, umx_kinds[kind].grain);
        ck_assert_uint_eq(queried(pointer).traps & UMX_TRAP_GRAIN_DIFFERS, 0);
        assert_ok(umx_free(pointer));
        ck_assert_int_eq(fake.outstanding, 0);
    }
}
END_TEST

START_TEST(a_refused_release_keeps_the_block)
{
    char *block = allocated(100, UMX_KIND_REGISTERED, "a tag too long to be kept inline");
    fake.fail_in = 1;
    assert_fails(umx_free(block), UMX_ERR_RUNTIME, "cannot free 'a tag too long");
    block[99] = 1;
    ck_assert_uint_eq(queried(block).bytes, 100);
    assert_ok(umx_free(block));
    ck_assert_int_eq(fake.outstanding, 0);
}
END_TEST

START_TEST(names_out_of_memory)
{
    void *p;
    fake.failure = UMX_ERR_NO_MEMORY;
    fake.fail_in = 4;
    assert_fails(umx_alloc(&p, 64, UMX_KIND_DEVICE, "u"), UMX_ERR_NO_MEMORY,
                 "64 bytes of device for 'u': out of memory");
    assert_fails(umx_alloc(&p, (size_t)1 << 50, UMX_KIND_PINNED, ""), UMX_ERR_NO_MEMORY,
                 "more than the node has");
}
END_TEST

START_TEST(plain_blocks_cost_no_call)
{
    setenv("UMX_REPORT", "/dev/null", 1);
    char *block = allocated(UMX_MIB, UMX_KIND_SYSTEM, "");
    ck_assert(!umx_runtime_is_started());
    ck_assert_int_eq(queried(block).grain_basis, UMX_BASIS_DOCUMENTED);
    ck_assert_int_eq(fake.calls, 0);
    ck_assert_int_eq(observed(block).grain_basis, UMX_BASIS_MEASURED);
    assert_ok(umx_free(block));
}
END_TEST

START_TEST(passes_options_on)
{
    void *p;
    umx_options options = UMX_OPTIONS_INIT;
    options.device = 1;
    options.alignment = UMX_MIB;
    options.use_flags = true;
    options.flags = 2;
    assert_ok(umx_alloc_with(&p, 100, UMX_KIND_REGISTERED, &options));
    ck_assert_int_eq(fake_request_device, 1);
    ck_assert_int_eq(fake_current_device, 0);
    ck_assert_uint_eq(fake_request.flags, 2);
    ck_assert_int_eq(queried(p).device, 1);
    ck_assert_uint_eq((uintptr_t)p % UMX_MIB, 0);
    ck_assert_uint_eq((uintptr_t)queried(p).device_pointer, (uintptr_t)p ^ (uintptr_t)1 << 50);
    assert_ok(umx_free(p));

    options.device = 2;
    assert_fails(umx_alloc_with(&p, 8, UMX_KIND_DEVICE, &options), UMX_ERR_NO_DEVICE, "no GPU 2");
    options.numa_node = 0;
    assert_fails(umx_alloc_with(&p, 8, UMX_KIND_DEVICE, &options), UMX_ERR_INVALID, "no NUMA node");
}
END_TEST

START_TEST(records_a_fine_request_that_came_back_coarse)
{
    fake.no_fine_pool = true;
    char *block = allocated(64, UMX_KIND_DEVICE_FINE, "");
    umx_info info = queried(block);
    ck_assert_int_eq(info.grain_requested, UMX_GRAIN_FINE);
    ck_assert_int_eq(info.grain, UMX_GRAIN_COARSE);
    ck_assert(info.traps & UMX_TRAP_GRAIN_DIFFERS);
    ck_assert_int_eq(info.cpu_access, UMX_ACCESS_FAULT);
    assert_ok(umx_free(block));
}
END_TEST

START_TEST(records_a_refused_mode_and_missing_svm)
{
    setenv("HSA_XNACK", "1", 1);
    fake.target = "gfx908:sramecc+:xnack-";
    fake.svm = false;
    char *block = allocated(64, UMX_KIND_MANAGED, "");
    umx_info info = queried(block);
    ck_assert_int_eq(info.xnack, UMX_XNACK_OFF);
    ck_assert(info.traps & UMX_TRAP_XNACK_REFUSED);
    ck_assert(info.traps & UMX_TRAP_NO_SVM);
    ck_assert_int_eq(info.gpu_access, UMX_ACCESS_ZERO_COPY);
    assert_ok(umx_free(block));
}
END_TEST

/* Gives the fake's two GPUs a place in the driver's topology. */
static void list_gpus(const char *processor, uint64_t first_hive, uint64_t second_hive)
{
    struct umx_topology *topology = (struct umx_topology *)umx_topology();
    topology->count = 2;
    topology->gpus[0] = (struct umx_gpu){.pci = "ffff:00:00.0", .hive = first_hive};
    topology->gpus[1] = (struct umx_gpu){.pci = "ffff:01:00.0", .hive = second_hive};
    for (int i = 0; i < topology->count; i++)
        snprintf(topology->gpus[i].processor, sizeof topology->gpus[i].processor, "%s", processor);
}

static const struct {
    const char *target;
    uint64_t hives[2];
    bool ignored;
} prefetch_cases[] = {
    {"gfx90a:sramecc+:xnack-", {0, 0}, true},
    {"gfx90a:sramecc+:xnack-", {5, 6}, true},
    {"gfx90a:sramecc+:xnack-", {5, 5}, false},
    {"gfx90a:sramecc+:xnack+", {0, 0}, false},
};

static void check_prefetch_case(size_t which)
{
    fake.target = prefetch_cases[which].target;
    list_gpus("gfx90a", prefetch_cases[which].hives[0], prefetch_cases[which].hives[1]);
    unsigned traps = queried(allocated(64, UMX_KIND_MANAGED, "")).traps;
    _exit(!(traps & UMX_TRAP_PREFETCH_IGNORED) == prefetch_cases[which].ignored);
}

/* A process starts its runtime once, so each case has its own. */
START_TEST(knows_when_the_driver_ignores_a_prefetch)
{
    for (size_t i = 0; i < UMX_COUNT(prefetch_cases); i++) {
        int status;
        if (fork() == 0)
            check_prefetch_case(i);
        wait(&status);
        ck_assert_msg(status == 0, "case %zu", i);
    }
}
END_TEST

START_TEST(knows_the_peak_and_the_cache_of_an_mi300x)
{
    umx_device device = UMX_DEVICE_INIT;
    fake.target = "gfx942:sramecc+:xnack-";
    assert_ok(umx_device_query(0, &device));
    ck_assert_double_eq_tol(device.peak_gb_per_s, 5325, 1);
    ck_assert_uint_eq(umx_largest_cache(&device), 256 * UMX_MIB);
}
END_TEST

START_TEST(checks_steering)
{
    char *managed = allocated(8192, UMX_KIND_MANAGED, "m");
    char *pinned = allocated(8, UMX_KIND_PINNED, "");
    assert_fails(umx_prefetch(managed + 1, 8192, 0), UMX_ERR_INVALID, "8191 left");
    assert_fails(umx_prefetch(managed, SIZE_MAX, 0), UMX_ERR_INVALID, "past the end of 'm'");
    assert_fails(umx_prefetch(managed, 0, 7), UMX_ERR_NO_DEVICE, "no GPU 7");
    assert_fails(umx_prefetch(pinned, 0, 0), UMX_ERR_UNSUPPORTED, "fixed place");
    assert_fails(umx_advise(managed, 0, (umx_advice)99, 0), UMX_ERR_INVALID, "umx_advice");
    fake.fail_in = 1;
    assert_fails(umx_advise(managed, 0, UMX_ADVISE_ACCESSED_BY, 0), UMX_ERR_RUNTIME, "advise");
    ck_assert_int_eq(queried(managed).gpu_access, UMX_ACCESS_MIGRATE);
    assert_ok(umx_advise(managed, 0, UMX_ADVISE_ACCESSED_BY, 0));
    ck_assert_int_eq(queried(managed).gpu_access, UMX_ACCESS_ZERO_COPY);
    assert_ok(umx_advise(managed, 0, UMX_ADVISE_NOT_ACCESSED_BY, 0));
    ck_assert_int_eq(queried(managed).gpu_access, UMX_ACCESS_MIGRATE);
    assert_ok(umx_advise(managed, 4096, UMX_ADVISE_PREFERRED_LOCATION, UMX_HOST));
    ck_assert_int_eq(queried(managed).gpu_access, UMX_ACCESS_UNKNOWN);
    assert_ok(umx_advise(managed, 0, UMX_ADVISE_PREFERRED_LOCATION, UMX_HOST));
    assert_ok(umx_advise(managed, 4096, UMX_ADVISE_PREFERRED_LOCATION, UMX_HOST));
    ck_assert_int_eq(queried(managed).gpu_access, UMX_ACCESS_ZERO_COPY);
    assert_ok(umx_advise(managed, 0, UMX_ADVISE_ACCESSED_BY, 0));
    assert_ok(umx_advise(managed, 0, UMX_ADVISE_PREFERRED_LOCATION, 0));
    ck_assert_int_eq(queried(managed).gpu_access, UMX_ACCESS_MIGRATE);
    assert_ok(umx_free(managed));
    assert_ok(umx_free(pinned));
}
END_TEST

enum { THREADS = 4, SLOTS = 64, STEPS = 5000 };
static void *_Atomic handed_over[SLOTS];

static bool go_on(const umx_info *info, void *unused)
{
    (void)unused;
    return info->bytes > 0;
}

/* Each block passes through a shared slot, so most are freed by another thread. */
static void *churn(void *seed)
{
    uint64_t random = (uintptr_t)seed;
    uintptr_t errors = 0;
    for (int step = 0; step < STEPS; step++) {
        size_t bytes = 1 + random_below(&random, 3000);
        umx_kind kind = step % 4 ? UMX_KIND_SYSTEM : random_below(&random, UMX_KIND_COUNT);
        void *block = NULL;
        umx_info info = UMX_INFO_INIT;
        errors += umx_alloc(&block, bytes, kind, step % 3 ? "short" : "a tag of some length") != 0;
        errors += (step % 50 ? umx_query : umx_observe)((char *)block + bytes - 1, &info) != 0;
        errors += info.base != block || info.kind != kind;
        errors += umx_free(atomic_exchange(&handed_over[random_below(&random, SLOTS)], block)) != 0;
        errors += step % 500 == 0 && umx_list(go_on, NULL) != UMX_OK;
    }
    return (void *)errors;
}

START_TEST(threads_share_the_registry)
{
    pthread_t threads[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, churn, (void *)(i + 1));
    for (int i = 0; i < THREADS; i++) {
        void *errors;
        pthread_join(threads[i], &errors);
        ck_assert_ptr_null(errors);
    }
    for (int i = 0; i < SLOTS; i++)
        assert_ok(umx_free(handed_over[i]));
    ck_assert_uint_eq(live_blocks(), 0);
    ck_assert_int_eq(fake.outstanding, 0);
}
END_TEST

Suite *test_suite(void)
{
    unsetenv("UMX_KINDS");
    fake_install();
    return suite_of(
        "failures",
        (const TTest *[]){
            any_failing_call_leaks_nothing, a_refused_release_keeps_the_block, names_out_of_memory,
            plain_blocks_cost_no_call, passes_options_on,
            records_a_fine_request_that_came_back_coarse, records_a_refused_mode_and_missing_svm,
            checks_steering, knows_when_the_driver_ignores_a_prefetch,
            knows_the_peak_and_the_cache_of_an_mi300x, threads_share_the_registry, NULL});
}
