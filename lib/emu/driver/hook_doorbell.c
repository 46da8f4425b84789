/* HIP rings a queue's doorbell through this call into ROCr, which is passed on unchanged. Queues
 * are polled and run without the hook; submission.h says what it adds. */
#include "emu/driver/kfd.h"
#include "emu/driver/libc.h"
#include "emu/driver/queues.h"
#include "emu/driver/report.h"

#include <dlfcn.h>

enum { SIGNAL_KIND_DOORBELL = -1 };

/** The start of the runtime's amd_signal_t, when it is a doorbell. */
struct doorbell_signal {
    int64_t kind;
    uint64_t address;
};

typedef void store_function(const struct doorbell_signal *signal, int64_t value);

EXPORTED store_function hsa_signal_store_screlease;

/** A runtime that came through dlopen() is visible only among its caller's dependencies. */
static store_function *find_store(const void *caller)
{
    static const char name[] = "hsa_signal_store_screlease";
    store_function *store;
    Dl_info library;
    libc_find(RTLD_NEXT, name, &store);
    if (!store && dladdr(caller, &library))
        libc_find(dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD), name, &store);
    if (!store || store == hsa_signal_store_screlease)
        report_stop("cannot find ROCr's %s", name);
    return store;
}

void hsa_signal_store_screlease(const struct doorbell_signal *signal, int64_t value)
{
    static store_function *_Atomic store;
    if (!store)
        store = find_store(__builtin_return_address(0));
    if (signal->kind == SIGNAL_KIND_DOORBELL)
        queues_announce(signal->address % KFD_PAGE_BYTES / sizeof signal->address, (uint64_t)value);
    store(signal, value);
}
