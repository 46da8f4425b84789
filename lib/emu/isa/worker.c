#include "emu/isa/worker.h"

#include "emu/isa/sparse.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct isa_worker *idle;

/* Another thread may have been in the middle of changing the list. */
static void forget_workers(void)
{
    pthread_mutex_init(&lock, NULL);
    idle = NULL;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_workers);
}

struct isa_worker *isa_worker_take(const struct isa_memory *memory)
{
    pthread_mutex_lock(&lock);
    struct isa_worker *worker = idle;
    if (worker)
        idle = worker->next;
    pthread_mutex_unlock(&lock);
    if (!worker)
        worker = isa_map_sparse(sizeof *worker);
    if (!worker)
        return NULL;
    worker->core.result = (struct isa_result){.end = ISA_DONE};
    worker->core.stamp++;
    if (worker->spare)
        worker->spare->is_prepared = false;
    isa_tlb_reset(&worker->core.tlb, memory);
    return worker;
}

static void unmap_spare(struct isa_worker *worker)
{
    struct isa_group *group = worker->spare;
    worker->spare = group->next;
    munmap(group, group->mapped_bytes);
}

void isa_worker_return(struct isa_worker *worker)
{
    while (worker->spare && worker->spare->next)
        unmap_spare(worker);
    pthread_mutex_lock(&lock);
    worker->next = idle;
    idle = worker;
    pthread_mutex_unlock(&lock);
}

struct isa_group *isa_worker_take_group(struct isa_worker *worker, const struct isa_job *job)
{
    size_t bytes = isa_group_bytes(job);
    while (worker->spare && worker->spare->mapped_bytes < bytes)
        unmap_spare(worker);
    struct isa_group *group = worker->spare;
    if (group) {
        worker->spare = group->next;
        return group;
    }
    group = isa_map_sparse(bytes);
    if (group)
        group->mapped_bytes = bytes;
    return group;
}

void isa_worker_return_group(struct isa_worker *worker, struct isa_group *group)
{
    group->next = worker->spare;
    worker->spare = group;
}
