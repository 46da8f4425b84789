/* The program stays whole: system calls, threads, children and signals behave as without a GPU. */
#include "gpu.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void *resident_block(struct counters *last)
{
    void *block = allocate(MANAGED, 2 * GRANULE);
    increment_and_wait(block, 2 * GRANULE);
    *last = read_counters();
    return block;
}

static int status_of(pid_t child)
{
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    return status;
}

START_TEST(read_and_write_work_on_migrated_pages_and_bring_them_back)
{
    struct counters last;
    int ends[2];
    start_gpu(true);
    char *block = resident_block(&last);
    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_int_eq(write(ends[1], block, PAGE), PAGE);
    assert_paging(&last, 0, 0, GRANULE);
    ck_assert_int_eq(read(ends[0], block + GRANULE, PAGE), PAGE);
    assert_paging(&last, 0, 0, GRANULE);
    assert_words(block, 2 * GRANULE, 1);
}
END_TEST

START_TEST(realloc_and_mremap_keep_migrated_data)
{
    start_gpu(true);
    void *block = calloc(3, GRANULE);
    increment_and_wait(block, 3 * GRANULE);
    void *larger = realloc(block, 8 * GRANULE);
    increment_and_wait(larger, 3 * GRANULE);
    assert_words(larger, 3 * GRANULE, 2);
    free(larger);

    block = map_granules(3 * GRANULE);
    increment_and_wait(block, 3 * GRANULE);
    larger = mremap(block, 3 * GRANULE, 8 * GRANULE, MREMAP_MAYMOVE);
    ck_assert_ptr_ne(larger, MAP_FAILED);
    increment_and_wait(larger, 3 * GRANULE);
    assert_words(larger, 3 * GRANULE, 2);
}
END_TEST

enum { THREADS = 4, ROUNDS = 20 };

static void *ping_pong(void *block)
{
    hipStream_t stream;
    bool good = hipStreamCreate(&stream) == hipSuccess;
    for (unsigned round = 1; good && round <= ROUNDS; round++) {
        launch_increment(block, PAGE, stream);
        good = hipStreamSynchronize(stream) == hipSuccess && *(volatile unsigned *)block == round;
    }
    return good ? block : NULL;
}

START_TEST(threads_migrate_their_own_pages)
{
    pthread_t threads[THREADS];
    start_gpu(true);
    char *block = allocate(MANAGED, THREADS * GRANULE);
    struct counters last = read_counters();
    for (size_t i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, ping_pong, block + i * GRANULE), 0);
    for (size_t i = 0; i < THREADS; i++) {
        void *result;
        pthread_join(threads[i], &result);
        ck_assert_ptr_nonnull(result);
    }
    size_t moves = THREADS * ROUNDS;
    assert_paging(&last, moves, moves * GRANULE, moves * GRANULE);
}
END_TEST

START_TEST(a_child_sees_the_data_and_disturbs_no_count)
{
    struct counters last;
    int ends[2];
    char byte;
    start_gpu(true);
    unsigned *block = resident_block(&last);
    ck_assert_int_eq(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0) {
        bool released = read(ends[0], &byte, 1) == 1;
        unsigned value = *block;
        _exit(released && munmap(block, GRANULE) == 0 ? (int)value : 99);
    }
    launch_read(block, 2 * GRANULE);
    increment_and_wait(block, PAGE);
    assert_paging(&last, 0, 0, 0);
    ck_assert_int_eq(write(ends[1], "", 1), 1);
    ck_assert_int_eq(status_of(child), W_EXITCODE(1, 0));
    assert_words(block, PAGE, 2);
    assert_paging(&last, 0, 0, GRANULE);
}
END_TEST

START_TEST(exec_works_and_inherits_no_device)
{
    start_gpu(true);
    pid_t child = fork();
    if (child == 0) {
        execl("/bin/sh", "sh", "-c", "ls -l /proc/$$/fd | grep -q umx-emu || exit 7", NULL);
        _exit(1);
    }
    ck_assert_int_eq(status_of(child), W_EXITCODE(7, 0));
    ck_assert_int_eq(system("ls -l /proc/$$/fd | grep -q umx-emu || exit 3"), W_EXITCODE(3, 0));
    increment_and_wait(allocate(DEVICE, PAGE), PAGE);
}
END_TEST

START_TEST(children_that_fork_before_hip_starts_have_a_gpu_each)
{
    pid_t children[2];
    close(open_event_stream());
    for (unsigned i = 0; i < 2; i++) {
        if ((children[i] = fork()) == 0) {
            start_gpu(i);
            unsigned *block = allocate(DEVICE, PAGE);
            for (int round = 0; round < 100; round++)
                increment_and_wait(block, PAGE);
            _exit((int)*block);
        }
    }
    for (unsigned i = 0; i < 2; i++)
        ck_assert_int_eq(status_of(children[i]), W_EXITCODE(100, 0));
}
END_TEST

static volatile unsigned *handlers_block;
static volatile sig_atomic_t handlers_value;
static sigjmp_buf recovery;

static void read_block(int number)
{
    (void)number;
    handlers_value = (sig_atomic_t)*handlers_block;
}

static void recover(int number)
{
    siglongjmp(recovery, number);
}

static void touch_forbidden_page(void)
{
    *(volatile char *)mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
}

START_TEST(signal_handlers_are_the_programs)
{
    struct counters last;
    signal(SIGSEGV, recover);
    signal(SIGUSR1, read_block);
    start_gpu(true);
    handlers_block = resident_block(&last);
    raise(SIGUSR1);
    ck_assert_int_eq(handlers_value, 1);
    assert_paging(&last, 0, 0, GRANULE);
    if (sigsetjmp(recovery, 1) == 0) {
        touch_forbidden_page();
        ck_abort_msg("the store did not fault");
    }
}
END_TEST

START_TEST(a_crash_or_a_kill_of_the_programs_own_keeps_its_signal)
{
    for (int sent = 0; sent < 2; sent++) {
        pid_t child = fork();
        if (child == 0) {
            start_gpu(true);
            if (sent)
                raise(SIGSEGV);
            else
                touch_forbidden_page();
            _exit(0);
        }
        ck_assert_int_eq(WTERMSIG(status_of(child)), SIGSEGV);
    }
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {
        read_and_write_work_on_migrated_pages_and_bring_them_back,
        realloc_and_mremap_keep_migrated_data,
        threads_migrate_their_own_pages,
        a_child_sees_the_data_and_disturbs_no_count,
        exec_works_and_inherits_no_device,
        children_that_fork_before_hip_starts_have_a_gpu_each,
        signal_handlers_are_the_programs,
        a_crash_or_a_kill_of_the_programs_own_keeps_its_signal,
        NULL,
    };
    return suite_of("process", tests);
}
