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

/* A timeout is in ticks of the system's clock, which here are nanoseconds. ROCm 7 waits 4 ms at a
 * time, and earlier releases without a limit. */
enum { LONG_WAIT_NS = 1000000 };

/** The start of the runtime's amd_signal_t, when it is a doorbell. */
struct doorbell_signal {
    int64_t kind;
    uint64_t address;
};

typedef void any_function(void);
typedef void store_function(const struct doorbell_signal *signal, int64_t value);
typedef int64_t wait_function(uint64_t signal, uint32_t condition, int64_t value, uint64_t timeout,
                              uint32_t hint);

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
    if (signal->kind == SIGNAL_KIND_DOORBELL)
        queues_announce(signal->address % KFD_PAGE_BYTES / sizeof signal->address, (uint64_t)value);
    next(signal, value);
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
    struct signal_test test = {signal, value, ~INT64_C(0), condition};
    uint64_t slept = timeout >= LONG_WAIT_NS ? queues_sleep_until(&test, timeout) : 0;
    return next(signal, condition, value, timeout == UINT64_MAX ? timeout : timeout - slept, hint);
}

/** HIP's other way to wait. */
EXPORTED int sched_yield(void)
{
    submission_move_on();
    return (int)syscall(SYS_sched_yield);
}
