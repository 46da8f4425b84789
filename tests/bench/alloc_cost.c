/* What libumx adds to malloc, as ratios within one run. It exits with 1 if a target is missed.
 * Times are the threads' own CPU time, best of several rounds, so a busy machine matters little. */
#include "base/util.h"

#include <umx.h>

#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

enum { ROUNDS = 9, BLOCK = 64, OTHERS = 1000, PAIRS = 1000000, MANY = 1000000, LOOKUPS = 500000 };

#define NO_TARGET INFINITY

static bool missed;

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void *get(bool tagged)
{
    void *block = NULL;
    if (!tagged)
        block = malloc(BLOCK);
    else if (umx_alloc(&block, BLOCK, UMX_KIND_SYSTEM, "bench") != UMX_OK)
        fprintf(stderr, "%s\n", umx_last_error());
    if (!block)
        exit(2);
    __asm__ volatile("" : : "r"(block) : "memory"); /* Or the compiler drops the pair. */
    return block;
}

static void put(bool tagged, void *block)
{
    if (!tagged)
        free(block);
    else if (umx_free(block) != UMX_OK)
        exit(2);
}

struct churn {
    bool tagged;
    double nanoseconds;
};

static void *churn(void *argument)
{
    struct churn *job = argument;
    const bool tagged = job->tagged;
    void *others[OTHERS];
    for (int i = 0; i < OTHERS; i++)
        others[i] = get(tagged);
    double start = cpu_seconds();
    for (int i = 0; i < PAIRS; i++)
        put(tagged, get(tagged));
    job->nanoseconds = (cpu_seconds() - start) / PAIRS * 1e9;
    for (int i = 0; i < OTHERS; i++)
        put(tagged, others[i]);
    return NULL;
}

static double one_thread(bool tagged)
{
    struct churn job = {tagged, 0};
    churn(&job);
    return job.nanoseconds;
}

/* No block here is the one that was allocated last, so each call has to search the registry. */
static double in_batches(bool tagged)
{
    void *blocks[OTHERS];
    double start = cpu_seconds();
    for (int batch = 0; batch < PAIRS / OTHERS; batch++) {
        for (int i = 0; i < OTHERS; i++)
            blocks[i] = get(tagged);
        for (int i = 0; i < OTHERS; i++)
            put(tagged, blocks[i]);
    }
    return (cpu_seconds() - start) / PAIRS * 1e9;
}

static double two_threads(bool tagged)
{
    struct churn jobs[2] = {{tagged, 0}, {tagged, 0}};
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, churn, &jobs[i]);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    return (jobs[0].nanoseconds + jobs[1].nanoseconds) / 2;
}

static uintptr_t bases[MANY], wanted[LOOKUPS];

static uintptr_t search_sorted(uintptr_t address)
{
    size_t low = 0, high = MANY;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (bases[middle] <= address)
            low = middle;
        else
            high = middle;
    }
    return bases[low];
}

static double lookups(bool tagged)
{
    umx_info info = UMX_INFO_INIT;
    size_t right = 0;
    double start = cpu_seconds();
    for (size_t i = 0; i < LOOKUPS; i++) {
        if (tagged)
            umx_query((void *)wanted[i], &info);
        right += wanted[i] - (tagged ? (uintptr_t)info.base : search_sorted(wanted[i])) < BLOCK;
    }
    double seconds = cpu_seconds() - start;
    if (right != LOOKUPS)
        exit(2);
    return seconds / LOOKUPS * 1e9;
}

static void judge(const char *what, double value, double target)
{
    if (target == NO_TARGET) {
        printf("%-58s %7.2f\n", what, value);
        return;
    }
    printf("%-58s %7.2f  (at most %g)%s\n", what, value, target, value > target ? "  MISSED" : "");
    missed |= value > target;
}

static void compare(const char *what, double (*work)(bool tagged), double target)
{
    double plain = INFINITY, tagged = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        plain = fmin(plain, work(false));
        tagged = fmin(tagged, work(true));
    }
    char label[128];
    snprintf(label, sizeof label, "%s: %.1f ns against %.1f", what, tagged, plain);
    judge(label, tagged / plain, target);
}

static double heap_in_use(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

static int ascending(const void *left, const void *right)
{
    uintptr_t a = *(const uintptr_t *)left, b = *(const uintptr_t *)right;
    return (a > b) - (a < b);
}

int main(void)
{
    puts("Measured on this machine's CPU.");
    compare("allocate and free, to malloc", one_thread, 4);
    compare("the same on two threads", two_threads, 4);
    compare("1000, and then free them", in_batches, NO_TARGET);

    double before = heap_in_use();
    for (int i = 0; i < 10 * PAIRS; i++)
        put(true, get(true));
    judge("bytes of growth over 10^7 pairs", heap_in_use() - before, 0);

    for (size_t i = 0; i < MANY; i++)
        bases[i] = (uintptr_t)get(true);
    size_t own = malloc_usable_size((void *)bases[0]) + sizeof(size_t);
    judge("bytes of bookkeeping a block", (heap_in_use() - before) / MANY - (double)own, 128);

    qsort(bases, MANY, sizeof *bases, ascending);
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < LOOKUPS; i++)
        wanted[i] = bases[nrand48(seed) % MANY] + (uintptr_t)nrand48(seed) % BLOCK;
    compare("interior pointer, to a binary search", lookups, 1.5);
    return missed;
}
