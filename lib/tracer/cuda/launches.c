/* The driver's functions that start kernels. A launch is recorded after the call, while its kernel
 * runs. By then the driver has checked the handle and the arguments, and has loaded the module. */
#include "tracer/cuda/call.h"
#include "tracer/cuda/driver.h"
#include "tracer/cuda/memory.h"
#include "tracer/cuda/modules.h"

#include <pthread.h>

enum { KERNELS_KEPT = 1024, MOST_ADDRESSES = 256, LOWEST_ADDRESS = 1 << 16, ADDRESS_BITS = 47 };

struct cuda_kernel {
    uint64_t handle, unloads, id;
    bool is_opaque;
    struct kernel_metadata listed;
};

/* A cache of kernels, and the buffer for a launch's addresses. If two kernels share a slot, the
 * driver is merely asked about them more often. */
static struct {
    pthread_mutex_t lock;
    struct cuda_kernel *kernels;
    size_t count;
    struct record_argument addresses[MOST_ADDRESSES];
} desk = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void learn(struct cuda_kernel *kernel, uint64_t handle, const char *symbol)
{
    kernel->handle = handle;
    kernel->unloads = cuda_modules_unloads();
    kernel->id = record_hash(symbol);
    kernel->is_opaque = !cuda_driver_list_arguments((void *)handle, &kernel->listed);
    journal_write(&(struct record){.type = RECORD_KERNEL,
                                   .kernel = {kernel->id, cuda_modules_code_of(kernel->id)}},
                  symbol, strlen(symbol));
}

static const struct cuda_kernel *kernel_of(const struct cuda_call *call)
{
    uint64_t handle = call->given[HANDLE];
    if (!desk.kernels)
        desk.kernels = hook_map(KERNELS_KEPT * sizeof *desk.kernels);
    if (!desk.kernels || !call->cupti->kernel)
        return NULL;
    struct cuda_kernel *kernel =
        &desk.kernels[(handle * UINT64_C(0x9e3779b97f4a7c15) >> 32) % KERNELS_KEPT];
    if (kernel->handle != handle || kernel->unloads != cuda_modules_unloads())
        learn(kernel, handle, call->cupti->kernel);
    return kernel;
}

/* The driver gives an argument's size but not its type. So any argument of 8 bytes counts as a
 * pointer. */
static void add_word(const struct argument *argument, uint64_t word)
{
    if (word < LOWEST_ADDRESS || word >> ADDRESS_BITS || desk.count == MOST_ADDRESSES)
        return;
    bool is_pageable = argument->is_pointer && cuda_memory_is_pageable(word);
    desk.addresses[desk.count++] =
        (struct record_argument){word, argument->index, argument->is_pointer, is_pageable};
}

static const void *extra_value(void *const *extra, uintptr_t key)
{
    while (extra && *extra && (uintptr_t)*extra != key)
        extra += 2;
    return extra && *extra ? extra[1] : NULL;
}

/** The bytes of an argument, or NULL. */
static const char *value_of(const struct cuda_call *call, const struct argument *argument)
{
    const char *const *values = (const char *const *)call->given[VALUES];
    if (values)
        return values[argument->index];
    const char *packed = extra_value((void *const *)call->given[EXTRA], CUDA_EXTRA_BUFFER);
    const size_t *bytes = extra_value((void *const *)call->given[EXTRA], CUDA_EXTRA_SIZE);
    return packed && bytes && (size_t)argument->offset + argument->bytes <= *bytes
               ? packed + argument->offset
               : NULL;
}

/** @return false if some could not be read. */
static bool read_arguments(const struct cuda_call *call, const struct cuda_kernel *kernel)
{
    for (size_t i = 0; i < kernel->listed.count; i++) {
        const struct argument *argument = &kernel->listed.arguments[i];
        const char *value = value_of(call, argument);
        uint64_t word;
        if (!value)
            return false;
        for (size_t at = 0; at + sizeof word <= argument->bytes; at += sizeof word) {
            memcpy(&word, value + at, sizeof word);
            add_word(argument, word);
        }
    }
    return !kernel->is_opaque;
}

/** Records a launch that has failed.
 *  @return false if it succeeded, and so has not been recorded. */
static bool write_failure(struct cuda_call *call)
{
    struct record_outcome outcome = call->record.outcome;
    if (!record_failed(&call->record))
        return false;
    call->record.outcome = (struct record_outcome){OUTCOME_DONE, 0};
    call->record.stream.kind = STREAM_UNKNOWN;
    call->record.launch.has_no_code = outcome.kind == OUTCOME_NO_CODE;
    cuda_call_write(call, RECORD_LAUNCH, NULL, 0);
    call->record.outcome = outcome;
    cuda_call_write(call, RECORD_NOT_LAUNCHED, NULL, 0);
    return true;
}

static void launched(struct cuda_call *call)
{
    const struct cuda_launch *configuration = (const struct cuda_launch *)call->given[DETAILS];
    if (write_failure(call))
        return;
    if (configuration)
        call->given[STREAM] = (uintptr_t)configuration->stream;
    cuda_call_submit(call);
    pthread_mutex_lock(&desk.lock);
    const struct cuda_kernel *kernel = kernel_of(call);
    desk.count = 0;
    call->record.launch.kernel = kernel ? kernel->id : 0;
    call->record.launch.is_opaque = !kernel || !read_arguments(call, kernel);
    cuda_call_write(call, RECORD_LAUNCH, desk.addresses, desk.count * sizeof *desk.addresses);
    pthread_mutex_unlock(&desk.lock);
}

static void launched_graph(struct cuda_call *call)
{
    if (write_failure(call))
        return;
    cuda_call_submit(call);
    call->record.launch = (struct record_launch){.graph = call->given[HANDLE], .is_opaque = true};
    cuda_call_write(call, RECORD_LAUNCH, NULL, 0);
    hook_write(&(struct record){.type = RECORD_GAP, .gap = GAP_GRAPHS}, NULL, 0);
}

/* The grid, the block and the shared memory. */
#define SIZES OTHER_INT, OTHER_INT, OTHER_INT, OTHER_INT, OTHER_INT, OTHER_INT, OTHER_INT

/* clang-format off */
const struct cuda_function cuda_launch_functions[] = {
    {"cuLaunchKernel", launched, TAKES(HANDLE, SIZES, STREAM, VALUES, EXTRA)},
    {"cuLaunchCooperativeKernel", launched, TAKES(HANDLE, SIZES, STREAM, VALUES)},
    {"cuLaunchKernelEx", launched, TAKES(DETAILS, HANDLE, VALUES, EXTRA)},
    {"cuGraphLaunch", launched_graph, TAKES(HANDLE, STREAM)},
    {0},
};
/* clang-format on */
