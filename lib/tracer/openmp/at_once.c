/* Hooks of libomp that make each target task run to its end as soon as it can. tasks.h says why.
 * libomp has its own setting for this, but that also stops it from reporting a taskwait. */
#include "tracer/hook.h"
#include "tracer/openmp/tasks.h"

typedef void *make_target_task(void *place, int32_t thread, int32_t flags, size_t bytes,
                               size_t shared_bytes, any_function *entry, int64_t device);
typedef bool has_task_team(int32_t thread);

EXPORTED make_target_task __kmpc_omp_target_task_alloc;
EXPORTED has_task_team __kmpc_omp_has_task_team;

void *__kmpc_omp_target_task_alloc(void *place, int32_t thread, int32_t flags, size_t bytes,
                                   size_t shared_bytes, any_function *entry, int64_t device)
{
    static any_function *_Atomic next;
    if (tasks_run_at_once())
        flags |= KMP_TASK_IS_MERGED;
    return ((make_target_task *)loader_next(&next, __func__))(place, thread, flags, bytes,
                                                              shared_bytes, entry, device);
}

/* If the thread had a task team, libomptarget would leave a directive's work running and queue the
 * task again. */
bool __kmpc_omp_has_task_team(int32_t thread)
{
    static any_function *_Atomic next;
    return !tasks_run_at_once() && ((has_task_team *)loader_next(&next, __func__))(thread);
}
