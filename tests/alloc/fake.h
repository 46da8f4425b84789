/* A back end of two pretend GPUs, whose calls can be made to fail. */
#ifndef UMX_TESTS_FAKE_H
#define UMX_TESTS_FAKE_H

#include "core/runtime/runtime.h"

#include <stdatomic.h>

enum { FAKE_ERROR = 999 };

extern struct fake {
    const char *target; /**< Of both GPUs. */
    bool svm;
    bool no_fine_pool;  /**< Fine-grained device memory comes back coarse, as on HIP 6.3. */
    atomic_int fail_in; /**< If above 0, the fallible call with that number, from now, fails. */
    umx_status failure;
    atomic_int calls;       /**< Of every operation but start and describe. */
    atomic_int outstanding; /**< Allocations and registrations not yet released. */
} fake;

/** What the latest allocation or registration on this thread was given. */
extern _Thread_local struct umx_request fake_request;
extern _Thread_local int fake_current_device, fake_request_device;

void fake_install(void);

#endif
