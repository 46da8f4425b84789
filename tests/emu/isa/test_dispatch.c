/* Compiled kernels: what they compute, what is counted, and how they are scheduled. */
#include "emu/isa/machine.h"
#include "support/suite.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#define AT(pointer) ((uintptr_t)(pointer))

static const struct isa_page host_page = {.place = ISA_HOST, .writable = true};

static struct isa_counts finish(struct isa_dispatch dispatch)
{
    struct isa_result result = machine_run(dispatch);
    ck_assert_msg(result.end == ISA_DONE, "ended as %d: %s", result.end, result.message);
    return result.counts;
}

static void check_atomics(struct isa_atomics counted, struct isa_atomics expected)
{
    ck_assert_uint_eq(counted.lanes, expected.lanes);
    ck_assert_uint_eq(counted.instructions, expected.instructions);
    ck_assert_uint_eq(counted.serial, expected.serial);
    ck_assert_uint_eq(counted.failed, expected.failed);
}

/* The arrays start off a page boundary, and one of them lies on the host. */
static struct isa_counts checked_triad(uint32_t count, uint32_t threads)
{
    size_t bytes = (count + 2) * sizeof(double);
    double *a = (double *)machine_alloc(bytes) + 1, *b = machine_alloc(bytes);
    double *c = (double *)machine_map(bytes, host_page) + 2;
    for (uint32_t i = 0; i < count; i++) {
        b[i] = i;
        c[i] = i % 7;
    }
    struct isa_dispatch dispatch =
        MACHINE_KERNEL("triad", (count + 255) / 256 * 256, AT(a), AT(b), AT(c), count);
    dispatch.threads = threads;
    struct isa_counts counts = finish(dispatch);
    uint32_t right = 0;
    while (right < count && a[right] == right + 3 * (right % 7))
        right++;
    ck_assert_uint_eq(right, count);
    ck_assert(a[-1] == 0 && a[count] == 0);
    return counts;
}

START_TEST(bytes_are_counted_by_place)
{
    struct isa_counts counts = checked_triad(1000, 1);
    ck_assert_uint_eq(counts.waves, 16);
    ck_assert_uint_eq(counts.read[ISA_DEVICE], 8000);
    ck_assert_uint_eq(counts.read[ISA_HOST], 8000);
    ck_assert_uint_eq(counts.written[ISA_DEVICE], 8000);
    ck_assert_uint_eq(counts.written[ISA_HOST], 0);
    ck_assert_uint_eq(counts.loads[ISA_HOST], 16);
    ck_assert_uint_lt(counts.lane_instructions, 64 * counts.instructions);
    ck_assert_uint_gt(counts.lane_instructions, 60 * counts.instructions);
}
END_TEST

START_TEST(counts_do_not_depend_on_threads)
{
    struct isa_counts alone = checked_triad(300001, 1);
    for (uint32_t threads = 2; threads < 8; threads += 2) {
        struct isa_counts shared = checked_triad(300001, threads);
        ck_assert_mem_eq(&alone, &shared, sizeof alone);
    }
}
END_TEST

/* Translated code passes from one wave to the next at a barrier, opens it, and counts their turns.
 */
static void sum_in_every_way(const char *kernel)
{
    enum { GROUPS = 40, ITEMS = GROUPS * 256 };
    static const uint32_t runs[] = {0, 1, 7};
    double *values = machine_alloc(ITEMS * sizeof *values), *sums = machine_alloc(GROUPS * 8);
    struct isa_counts counts[3];
    for (unsigned i = 0; i < ITEMS; i++)
        values[i] = i % 256;
    for (unsigned way = 0; way < 3; way++) {
        struct isa_dispatch dispatch = MACHINE_KERNEL(kernel, ITEMS, AT(sums), AT(values));
        dispatch.translate_after = runs[way];
        memset(sums, 0, GROUPS * sizeof *sums);
        counts[way] = finish(dispatch);
        ck_assert_mem_eq(&counts[0], &counts[way], sizeof *counts);
        for (unsigned group = 0; group < GROUPS; group++)
            ck_assert_double_eq(sums[group], 128 * 255);
    }
}

START_TEST(sums_and_counts_do_not_depend_on_translation)
{
    sum_in_every_way("sum_groups");
    sum_in_every_way("sum_between_barriers");
}
END_TEST

typedef uint32_t four_words __attribute__((vector_size(16)));

static atomic_bool is_reading;

static void *write_equal_words(void *place)
{
    for (uint32_t i = 0; is_reading; i++)
        *(volatile four_words *)place = (four_words){i, i, i, i};
    return NULL;
}

/* rocPRIM's scans pass a flag and a double between workgroups in one such access. */
START_TEST(an_atomic_load_of_16_bytes_is_whole)
{
    static const uint32_t words[] = {
        0xbefe0181,             /* s_mov_b64 exec, 1 */
        0x7e080280, 0x7e0a0280, /* v_mov_b32 v4, 0, and v5 likewise */
        0xbe820080,             /* s_mov_b32 s2, 0 */
        0xdc5d8000, 0x00000004, /* global_load_dwordx4 v[0:3], v4, s[0:1] glc */
        0x2a000700,             /* v_xor_b32 v0, v0, v3 */
        0x280a0b00,             /* v_or_b32 v5, v0, v5 */
        0x2a080890,             /* v_xor_b32 v4, 16, v4, so that the loop is not taken for a wait */
        0x80028102,             /* s_add_u32 s2, s2, 1 */
        0xb602ea60,             /* s_cmpk_lt_u32 s2, 60000 */
        0xbf85fff8,             /* s_cbranch_scc1 -8 */
        0xdc708040, 0x00000504, /* global_store_dword v4, v5, s[0:1] offset:64 */
        0xbf810000,             /* s_endpgm */
    };
    uint32_t *data = machine_alloc(ISA_PAGE_BYTES), *differences = &data[16];
    const uint32_t *code = memcpy(machine_alloc(sizeof words), words, sizeof words);
    pthread_t writer;
    is_reading = true;
    ck_assert_int_eq(pthread_create(&writer, NULL, write_equal_words, data), 0);
    for (unsigned round = 0; round < 20; round++) {
        *differences = 1;
        finish(machine_code(code, data));
        ck_assert_uint_eq(*differences, 0);
    }
    is_reading = false;
    pthread_join(writer, NULL);
}
END_TEST

START_TEST(unaligned_reads_cross_pages)
{
    enum { ITEMS = 2048, PAGES = 4 };
    unsigned char *from = machine_alloc(PAGES * ISA_PAGE_BYTES), *to = machine_alloc(ITEMS * 16);
    uint64_t *offsets = machine_alloc(ITEMS * sizeof *offsets), seed = 1;
    for (size_t i = 0; i < PAGES * ISA_PAGE_BYTES; i++)
        from[i] = (unsigned char)machine_random(&seed);
    for (size_t i = 0; i < ITEMS; i++)
        offsets[i] =
            (1 + machine_random(&seed) % (PAGES - 1)) * ISA_PAGE_BYTES - machine_random(&seed) % 40;
    finish(MACHINE_KERNEL("gather", ITEMS, AT(to), AT(from), AT(offsets)));
    for (size_t i = 0; i < ITEMS; i++)
        ck_assert_mem_eq(to + 16 * i, from + offsets[i], 16);
}
END_TEST

START_TEST(workgroups_are_clipped_to_the_grid)
{
    enum { X = 19, Y = 9, Z = 7 };
    unsigned *out = machine_alloc(sizeof *out * X * Y * Z);
    struct isa_dispatch dispatch = MACHINE_KERNEL("coordinates", X, AT(out), X, Y);
    memcpy(dispatch.grid, (uint32_t[]){X, Y, Z}, sizeof dispatch.grid);
    memcpy(dispatch.workgroup, (uint16_t[]){8, 4, 3}, sizeof dispatch.workgroup);
    finish(dispatch);
    for (unsigned i = 0; i < X * Y * Z; i++)
        ck_assert_uint_eq(out[i], 1 + i % X + 100 * (i / X % Y) + 10000 * (i / X / Y));
    ck_assert_uint_eq(out[X * Y * Z], 0);
}
END_TEST

START_TEST(barriers_order_a_reduction)
{
    double *values = machine_alloc(sizeof *values * 256 * 40), *sums = machine_alloc(320);
    for (unsigned i = 0; i < 256 * 40; i++)
        values[i] = i;
    finish(MACHINE_KERNEL("sum_groups", 256 * 40, AT(sums), AT(values)));
    for (unsigned i = 0; i < 40; i++)
        ck_assert_double_eq(sums[i], 65536.0 * i + 32640);
}
END_TEST

START_TEST(atomics_lose_nothing_across_threads)
{
    enum { ITEMS = 1 << 17 };
    double *sums = machine_alloc(32), *found = machine_alloc(ITEMS * sizeof *found), total = 0;
    struct isa_dispatch dispatch = MACHINE_KERNEL("add_hardware", ITEMS, AT(sums), AT(found), 3);
    dispatch.threads = 4;
    struct isa_atomics counted = finish(dispatch).global[ISA_DEVICE][ISA_ATOMIC_FP];
    for (unsigned i = 0; i < ITEMS; i++)
        total += found[i];
    double each = ITEMS / 4.0;
    ck_assert(sums[0] == each && sums[3] == each);
    ck_assert_double_eq(total, 4 * each * (each - 1) / 2);
    check_atomics(counted, (struct isa_atomics){ITEMS, ITEMS / 64, ITEMS / 4, 0});
}
END_TEST

START_TEST(a_page_can_drop_fp_atomics)
{
    double *sum = machine_map(8, host_page), *found = machine_alloc(256 * sizeof *found);
    machine_kind(sum)->drops_fp_atomics = true;
    *sum = found[255] = 5;
    struct isa_counts counts = finish(MACHINE_KERNEL("add_hardware", 256, AT(sum), AT(found), 0));
    ck_assert(*sum == 5 && found[255] == 0);
    ck_assert_uint_eq(counts.global[ISA_HOST][ISA_ATOMIC_FP].failed, 256);
}
END_TEST

START_TEST(a_page_that_drops_integer_atomics_still_adds)
{
    unsigned *words = machine_map(16, host_page);
    machine_kind(words)->drops_int_atomics = true;
    struct isa_counts counts = finish(MACHINE_KERNEL("add_and_or", 256, AT(words)));
    ck_assert(words[0] == 128 && words[2] == 0);
    ck_assert_uint_eq(counts.global[ISA_HOST][ISA_ATOMIC_INT].failed, 256);
}
END_TEST

START_TEST(cas_retries_are_counted)
{
    unsigned *sum = machine_alloc(4);
    struct isa_counts counts = finish(MACHINE_KERNEL("add_with_cas", 64, AT(sum)));
    ck_assert_uint_eq(*sum, 64);
    ck_assert_uint_eq(counts.global[ISA_DEVICE][ISA_ATOMIC_CAS].lanes, 64 * 65 / 2);
    ck_assert_uint_eq(counts.global[ISA_DEVICE][ISA_ATOMIC_CAS].failed, 64 * 63 / 2);
}
END_TEST

START_TEST(lds_atomics_are_counted)
{
    float *sums = machine_alloc(512 * sizeof *sums);
    struct isa_counts counts = finish(MACHINE_KERNEL("add_in_lds", 512, AT(sums)));
    ck_assert(sums[0] == 64 && sums[511] == 64);
    check_atomics(counts.lds[ISA_ATOMIC_FP], (struct isa_atomics){512, 8, 8 * 16, 0});
}
END_TEST

START_TEST(as_many_workgroups_as_fill_the_gpu_can_meet)
{
    enum { GROUPS = 110 * 8 };
    for (uint32_t threads = 1; threads <= 3; threads += 2) {
        unsigned *arrived = machine_alloc(4), *seen = machine_alloc(GROUPS * 256 * sizeof *seen);
        struct isa_dispatch dispatch =
            MACHINE_KERNEL("meet", GROUPS * 256, AT(arrived), AT(seen), GROUPS);
        dispatch.threads = threads;
        finish(dispatch);
        for (unsigned i = 0; i < GROUPS; i++)
            ck_assert_uint_eq(seen[i * 256 + 255], GROUPS);
    }
}
END_TEST

START_TEST(a_disguised_wait_ends_too)
{
    unsigned *flags = machine_alloc(16);
    struct isa_dispatch dispatch = MACHINE_KERNEL("relay", 3 * 256, AT(flags), 3);
    dispatch.threads = 1;
    finish(dispatch);
    ck_assert_uint_eq(flags[0], 3);
}
END_TEST

static void *run_in_thread(void *dispatch)
{
    return machine_run(*(struct isa_dispatch *)dispatch).end == ISA_DONE ? dispatch : NULL;
}

START_TEST(a_running_kernel_follows_a_page_that_moves)
{
    _Atomic unsigned *started = machine_alloc(4);
    unsigned *flag = machine_alloc(4), *moved = machine_alloc(4), *answer = machine_alloc(4);
    struct isa_dispatch dispatch =
        MACHINE_KERNEL("await_host", 1, AT(started), AT(flag), AT(answer));
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, run_in_thread, &dispatch), 0);
    while (!*started)
        sched_yield();
    checked_triad(100000, 2);
    *moved = 42;
    machine_kind(flag)->host = (unsigned char *)moved;
    machine_epoch++;
    void *done;
    pthread_join(thread, &done);
    ck_assert(done && *answer == 42);
}
END_TEST

START_TEST(a_fault_ends_those_that_wait)
{
    unsigned *flag = machine_alloc(4);
    struct isa_result result = machine_run(MACHINE_KERNEL("abandon", 20 * 256, AT(flag), 20));
    ck_assert(result.end == ISA_FAULT && result.write);
    ck_assert_uint_eq(result.address, AT(flag + 1024));
}
END_TEST

START_TEST(the_first_fault_is_reported_whatever_the_threads)
{
    enum { HELD = 1 << 16 };
    double *small = machine_alloc(HELD * 8), *large = machine_alloc(HELD * 32);
    for (uint32_t threads = 1; threads < 6; threads++) {
        struct isa_dispatch dispatch =
            MACHINE_KERNEL("triad", 4 * HELD, AT(large), AT(small), AT(large), 4 * HELD);
        dispatch.threads = threads;
        struct isa_result result = machine_run(dispatch);
        ck_assert(result.end == ISA_FAULT && !result.write);
        ck_assert_uint_eq(result.address, AT(small + HELD));
    }
}
END_TEST

START_TEST(a_page_that_was_read_may_refuse_a_write)
{
    double *array = machine_map(8, (struct isa_page){.place = ISA_HOST});
    struct isa_result result =
        machine_run(MACHINE_KERNEL("triad", 1, AT(array), AT(array), AT(array), 1));
    ck_assert(result.end == ISA_FAULT && result.write && result.address == AT(array));
}
END_TEST

START_TEST(private_memory_is_private_and_bounded)
{
    unsigned *out = machine_alloc(1024);
    finish(MACHINE_KERNEL("index_private", 256, AT(out), 37));
    for (unsigned i = 0; i < 256; i++)
        ck_assert_uint_eq(out[i], 37 * i);
    struct isa_result result = machine_run(MACHINE_KERNEL("index_private", 256, AT(out), 5000));
    ck_assert(result.end == ISA_FAULT && result.address >> 48 == ISA_SCRATCH_APERTURE >> 48);
}
END_TEST

START_TEST(the_programs_rounding_mode_stays_its_own)
{
    double *values = machine_alloc(24);
    values[1] = 1;
    values[2] = 0x1p-80;
    fesetround(FE_UPWARD);
    finish(MACHINE_KERNEL("triad", 1, AT(values), AT(values + 1), AT(values + 2), 1));
    ck_assert(values[0] == 1 && fegetround() == FE_UPWARD);
}
END_TEST

START_TEST(a_forked_child_runs_kernels)
{
    checked_triad(200000, 3);
    pid_t child = fork();
    if (child == 0)
        _exit(checked_triad(200000, 3).waves == 0);
    int status;
    ck_assert(waitpid(child, &status, 0) == child && status == 0);
    checked_triad(200000, 3);
}
END_TEST

START_TEST(signals_are_left_to_the_program)
{
    checked_triad(200000, 3);
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &fatal, NULL);
    kill(getpid(), SIGUSR1);
    checked_triad(200000, 3);
    ck_assert_int_eq(sigtimedwait(&fatal, NULL, &(struct timespec){0}), SIGUSR1);
}
END_TEST

Suite *test_suite(void)
{
    if (access(MACHINE_KERNELS, R_OK))
        suite_skip("needs hipcc to compile the kernels");
    return suite_of("dispatch", (const TTest *[]){bytes_are_counted_by_place,
                                                  counts_do_not_depend_on_threads,
                                                  sums_and_counts_do_not_depend_on_translation,
                                                  an_atomic_load_of_16_bytes_is_whole,
                                                  unaligned_reads_cross_pages,
                                                  workgroups_are_clipped_to_the_grid,
                                                  barriers_order_a_reduction,
                                                  atomics_lose_nothing_across_threads,
                                                  a_page_can_drop_fp_atomics,
                                                  a_page_that_drops_integer_atomics_still_adds,
                                                  cas_retries_are_counted,
                                                  lds_atomics_are_counted,
                                                  as_many_workgroups_as_fill_the_gpu_can_meet,
                                                  a_disguised_wait_ends_too,
                                                  a_running_kernel_follows_a_page_that_moves,
                                                  a_fault_ends_those_that_wait,
                                                  the_first_fault_is_reported_whatever_the_threads,
                                                  a_page_that_was_read_may_refuse_a_write,
                                                  private_memory_is_private_and_bounded,
                                                  the_programs_rounding_mode_stays_its_own,
                                                  a_forked_child_runs_kernels,
                                                  signals_are_left_to_the_program,
                                                  NULL});
}
