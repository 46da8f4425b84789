/* One lock guards the list of jobs and their seats. No kernel code runs under it. */
#include "emu/isa/pool.h"

#include <signal.h>
#include <time.h>

/* Kernels often follow each other closely, and their threads end at about the same time. So a
 * thread first watches for what it needs, for about as long as it would take to sleep and be woken.
 */
enum { WATCH_NS = 30000 };

/* Its lock is held only briefly, so a thread that finds it taken tries again before it sleeps. */
static struct pool {
    pthread_mutex_t lock;
    pthread_cond_t offered;
    pthread_cond_t left;
    struct isa_job *jobs;
    unsigned threads;
} pool = {PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER,
          NULL, 0};

static _Atomic unsigned offers;

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/** Lets go of the lock for a moment, or until @p word has changed. */
static void watch(const _Atomic unsigned *word)
{
    unsigned before = *word;
    pthread_mutex_unlock(&pool.lock);
    for (uint64_t until = now_ns() + WATCH_NS; *word == before && now_ns() < until;)
        continue;
    pthread_mutex_lock(&pool.lock);
}

static struct isa_job *await_seat(void)
{
    for (;; pthread_cond_wait(&pool.offered, &pool.lock))
        for (struct isa_job *job = pool.jobs; job; job = job->next)
            if (job->seats)
                return job;
}

static void *serve(void *unused)
{
    pthread_setname_np(pthread_self(), "umx-isa");
    pthread_mutex_lock(&pool.lock);
    for (;;) {
        struct isa_job *job = await_seat();
        job->seats--;
        job->joined++;
        pthread_mutex_unlock(&pool.lock);
        isa_schedule(job, false);
        pthread_mutex_lock(&pool.lock);
        job->seats = 0;
        if (--job->joined == 0)
            pthread_cond_broadcast(&pool.left);
        watch(&offers);
    }
    return unused;
}

static void grow(unsigned threads)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    while (pool.threads < threads && pthread_create(&thread, NULL, serve, NULL) == 0) {
        pthread_detach(thread);
        pool.threads++;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void forget_threads(void)
{
    pool = (struct pool){PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP, PTHREAD_COND_INITIALIZER,
                         PTHREAD_COND_INITIALIZER, NULL, 0};
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_threads);
}

void isa_pool_offer(struct isa_job *job)
{
    pthread_mutex_lock(&pool.lock);
    if (pool.threads < job->seats)
        grow(job->seats);
    job->next = pool.jobs;
    pool.jobs = job;
    for (unsigned seat = 0; seat < job->seats; seat++)
        pthread_cond_signal(&pool.offered);
    pthread_mutex_unlock(&pool.lock);
    offers++;
}

void isa_pool_withdraw(struct isa_job *job)
{
    pthread_mutex_lock(&pool.lock);
    struct isa_job **link = &pool.jobs;
    while (*link && *link != job)
        link = &(*link)->next;
    if (*link)
        *link = job->next;
    if (job->joined)
        watch(&job->joined);
    while (job->joined)
        pthread_cond_wait(&pool.left, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}
