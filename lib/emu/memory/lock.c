#include "emu/memory/lock.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
_Atomic uint64_t memory_epoch;

void memory_lock(void)
{
    pthread_mutex_lock(&lock);
}

void memory_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

void memory_abandon(void)
{
    while (pthread_mutex_unlock(&lock) == 0) /* A recursive mutex refuses any but its owner. */
        continue;
}

void memory_invalidate(void)
{
    memory_epoch++;
}

void memory_after_fork(void)
{
    lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}
