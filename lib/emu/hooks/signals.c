/* The calls by which HIP submits work and waits for it, of which a driver would see nothing. They
 * are passed on unchanged, and queues work without these hooks. */
#include "emu/device/kfd.h"
#include "emu/host/libc.h"
#include "emu/host/report.h"
#include "emu/queues/queues.h"

#include <dlfcn.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SIGNAL_KIND_DOORBELL = -1 };
enum { CONDITION_UNEQUAL = 1 };

/* A timeout is in ticks of the system's clock, which here are nanoseconds. ROCm 7 waits 4 ms at a
 * time, and earlier releases without a limit. */
enum { LONG_WAIT_NS = 1000000 };

/* How often this thread has looked for room in a queue since it last submitted a packet. */
enum { LOOKS_IN_A_WAIT = 16 };
static _Thread_local unsigned looks_at_queue;

/** The start of the runtime's amd_signal_t, when it is a doorbell. */
struct doorbell_signal {
    int64_t kind;
    uint64_t address;
};

typedef void any_function(void);
typedef void store_function(const struct doorbell_signal *signal, int64_t value);
typedef int64_t wait_function(uint64_t signal, uint32_t condition, int64_t value, uint64_t timeout,
                              uint32_t hint);
typedef int64_t load_function(uint64_t signal);
typedef uint64_t index_function(const void *queue);
typedef int prefetch_function(void *address, size_t bytes, uint64_t agent, uint32_t count,
                              const uint64_t *dependencies, uint64_t completion);

EXPORTED index_function hsa_queue_load_read_index_scacquire;
EXPORTED load_function hsa_signal_load_relaxed;
EXPORTED prefetch_function hsa_amd_svm_prefetch_async;
EXPORTED store_function hsa_signal_store_screlease;
EXPORTED wait_function hsa_signal_wait_scacquire;

/** A runtime that came through dlopen() is visible only among its caller's dependencies. */
static any_function *find_in_rocr(const char *name, any_function *hook, const void *caller)
{
    any_function *found;
    Dl_info library;
    libc_find(RTLD_NEXT, name, &found);
    if (!found && dladdr(caller, &library))
        libc_find(dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD), name, &found);
    if (!found || found == hook)
        report_stop("cannot find ROCr's %s", name);
    return found;
}

/** This rings doorbells. submission.h says why that is worth seeing. */
void hsa_signal_store_screlease(const struct doorbell_signal *signal, int64_t value)
{
    static store_function *_Atomic next;
    if (!next)
        next = (store_function *)find_in_rocr(__func__, (any_function *)hsa_signal_store_screlease,
                                              __builtin_return_address(0));
    looks_at_queue = 0;
    if (signal->kind == SIGNAL_KIND_DOORBELL)
        queues_announce(signal->address % KFD_PAGE_BYTES / sizeof signal->address, (uint64_t)value);
    next(signal, value);
}

int hsa_amd_svm_prefetch_async(void *address, size_t bytes, uint64_t agent, uint32_t count,
                               const uint64_t *dependencies, uint64_t completion)
{
    static prefetch_function *_Atomic next;
    if (!next)
        next = (prefetch_function *)find_in_rocr(
            __func__, (any_function *)hsa_amd_svm_prefetch_async, __builtin_return_address(0));
    submission_move_on();
    queues_poke();
    pace_note_prefetch(dependencies, count, completion);
    return next(address, bytes, agent, count, dependencies, completion);
}

/** HIP spins here until a kernel ends, on a core that the interpreter needs. */
int64_t hsa_signal_wait_scacquire(uint64_t signal, uint32_t condition, int64_t value,
                                  uint64_t timeout, uint32_t hint)
{
    static wait_function *_Atomic next;
    if (!next)
        next = (wait_function *)find_in_rocr(__func__, (any_function *)hsa_signal_wait_scacquire,
                                             __builtin_return_address(0));
    submission_move_on();
    struct goal goal = {.test = {signal, value, ~INT64_C(0), condition}};
    queues_poke();
    /* In HIP, only the thread that serves a kernel's printf and malloc waits for just any change.
     * That lasts as long as the program, and it is a wave's interrupt that must wake it. */
    if (condition == CONDITION_UNEQUAL)
        return next(signal, condition, value, timeout, hint);
    pace_begin_wait(&goal);
    uint64_t slept = timeout >= LONG_WAIT_NS ? queues_sleep_until(&goal.test, timeout) : 0;
    int64_t seen =
        next(signal, condition, value, timeout == UINT64_MAX ? timeout : timeout - slept, hint);
    pace_end_wait(&goal);
    return seen;
}

/** A program that polls a stream or an event comes here. */
int64_t hsa_signal_load_relaxed(uint64_t signal)
{
    static load_function *_Atomic next;
    if (!next)
        next = (load_function *)find_in_rocr(__func__, (any_function *)hsa_signal_load_relaxed,
                                             __builtin_return_address(0));
    int64_t value = next(signal);
    if (value > 0)
        pace_note_poll();
    return value;
}

static void wait_for_room(const void *queue, uint64_t read_index)
{
    struct goal goal = {
        .test = events_test_for_change((uint64_t)queue + AQL_READ_INDEX_OFFSET, read_index)};
    submission_move_on();
    queues_poke();
    pace_begin_wait(&goal);
    pace_end_wait(&goal);
}

/** HIP spins here while a queue is full. */
uint64_t hsa_queue_load_read_index_scacquire(const void *queue)
{
    static index_function *_Atomic next;
    if (!next)
        next = (index_function *)find_in_rocr(__func__,
                                              (any_function *)hsa_queue_load_read_index_scacquire,
                                              __builtin_return_address(0));
    uint64_t index = next(queue);
    if (++looks_at_queue > LOOKS_IN_A_WAIT)
        wait_for_room(queue, index);
    return index;
}

/** HIP's other way to wait. */
EXPORTED int sched_yield(void)
{
    submission_move_on();
    pace_note_yield();
    return (int)syscall(SYS_sched_yield);
}
