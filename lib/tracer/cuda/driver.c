#include "tracer/cuda/driver.h"

#include "base/util.h"
#include "tracer/cuda/abi.h"
#include "tracer/hook.h"

#include <ctype.h>
#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

typedef int ask_parameter(void *handle, size_t index, size_t *offset, size_t *bytes);

/* The last two can be NULL. */
static struct {
    int (*gpu_of_context)(void *context, uint32_t *number);
    int (*version)(int *version);
    int (*count)(int *count);
    int (*attribute)(int *value, int which, int device);
    int (*memory)(size_t *bytes, int device);
    int (*pci)(char *text, int room, int device);
    int (*is_capturing)(void *stream, int *status);
    int (*pointer)(unsigned count, const int *which, void *const *values, uint64_t address);
    ask_parameter *function_parameter, *kernel_parameter;
} ask;

bool cuda_bind(void *function, void *library, const char *name)
{
    void *found = loader_find(library, name, NULL);
    memcpy(function, &found, sizeof found);
    return found;
}

bool cuda_driver_bind(void *cupti)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    cuda_bind(&ask.function_parameter, driver, "cuFuncGetParamInfo");
    cuda_bind(&ask.kernel_parameter, driver, "cuKernelGetParamInfo");
    return cuda_bind(&ask.gpu_of_context, cupti, "cuptiGetDeviceId") &&
           cuda_bind(&ask.version, driver, "cuDriverGetVersion") &&
           cuda_bind(&ask.count, driver, "cuDeviceGetCount") &&
           cuda_bind(&ask.attribute, driver, "cuDeviceGetAttribute") &&
           cuda_bind(&ask.memory, driver, "cuDeviceTotalMem_v2") &&
           cuda_bind(&ask.pci, driver, "cuDeviceGetPCIBusId") &&
           cuda_bind(&ask.is_capturing, driver, "cuStreamIsCapturing") &&
           cuda_bind(&ask.pointer, driver, "cuPointerGetAttributes");
}

static int attribute_of_first(int which)
{
    int value = 0;
    ask.attribute(&value, which, 0);
    return value;
}

/* The node's GPUs are numbered in the order of their PCI addresses, as nvidia-smi lists them. */
static void place_in_node(struct record_device *device)
{
    struct record_device found = {0};
    DIR *gpus = opendir("/proc/driver/nvidia/gpus");
    bool is_listed = false;
    for (const struct dirent *gpu; gpus && (gpu = readdir(gpus));) {
        if (*gpu->d_name == '.')
            continue;
        found.node_count++;
        if (strcmp(gpu->d_name, device->pci) < 0)
            found.index++;
        is_listed |= strcmp(gpu->d_name, device->pci) == 0;
    }
    if (gpus)
        closedir(gpus);
    if (is_listed) {
        device->index = found.index;
        device->node_count = found.node_count;
    }
}

static void announce(uint16_t number, uint16_t count)
{
    struct record record = {.type = RECORD_GPU,
                            .gpu = {true, number},
                            .gpu_id = number + 1u,
                            .device = {.index = number, .node_count = count}};
    ask.pci(record.device.pci, sizeof record.device.pci, number);
    for (char *letter = record.device.pci; *letter; letter++)
        *letter = (char)tolower(*letter);
    place_in_node(&record.device);
    journal_write(&record, NULL, 0);
}

static void describe(void)
{
    struct record_runtime runtime = {.xnack = UMX_XNACK_UNSUPPORTED};
    int version = 0, count = 0;
    ask.version(&version);
    runtime.major = (uint8_t)(version / 1000);
    runtime.minor = (uint8_t)(version % 1000 / 10);
    if (ask.count(&count) != 0 || !count)
        return;
    snprintf(runtime.processor, sizeof runtime.processor, "sm_%hhu%hhu",
             (uint8_t)attribute_of_first(CUDA_ASK_MAJOR),
             (uint8_t)attribute_of_first(CUDA_ASK_MINOR));
    ask.memory(&runtime.memory_bytes, 0);
    runtime.reaches_pageable = attribute_of_first(CUDA_ASK_PAGEABLE_ACCESS);
    journal_write(&(struct record){.type = RECORD_FOLLOWED, .gap = GAP_CUDA}, NULL, 0);
    hook_write(&(struct record){.type = RECORD_RUNTIME, .api = API_CUDA, .runtime = runtime}, NULL,
               0);
    for (int number = 0; number < count; number++)
        announce((uint16_t)number, (uint16_t)count);
}

void cuda_driver_describe(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe);
}

struct record_gpu cuda_driver_gpu_of(void *context)
{
    uint32_t number = 0;
    bool is_known = context && ask.gpu_of_context(context, &number) == 0;
    return (struct record_gpu){is_known, (uint16_t)number};
}

/* The default stream cannot be captured, and to ask about it during a capture is an error. */
bool cuda_driver_is_capturing(const struct record_stream *stream)
{
    uint64_t handle = stream->kind == STREAM_PER_THREAD ? CUDA_STREAM_PER_THREAD : stream->handle;
    int status = 0;
    return handle && ask.is_capturing((void *)handle, &status) == 0 && status;
}

struct cuda_memory cuda_driver_memory_at(uint64_t address)
{
    static const int which[] = {CUDA_ASK_MEMORY_TYPE, CUDA_ASK_IS_MANAGED, CUDA_ASK_RANGE_BYTES};
    unsigned type = 0, is_managed = 0;
    size_t bytes = 0;
    ask.pointer(UMX_COUNT(which), which, (void *[]){&type, &is_managed, &bytes}, address);
    return (struct cuda_memory){type != 0, type == CUDA_MEMORY_HOST, is_managed != 0, bytes};
}

/* The list ends at the first index that the driver calls invalid. Any other error means that the
 * handle is of the wrong type. */
static bool list_with(ask_parameter *parameter, void *handle, struct kernel_metadata *kernel)
{
    kernel->count = 0;
    for (uint16_t index = 0; parameter && kernel->count < METADATA_MOST_ARGUMENTS; index++) {
        size_t offset = 0, bytes = 0;
        int status = parameter(handle, index, &offset, &bytes);
        if (status)
            return status == CUDA_STATUS_INVALID_VALUE;
        if (bytes >= sizeof(uint64_t))
            kernel->arguments[kernel->count++] = (struct argument){
                (uint32_t)offset, (uint32_t)bytes, index, .is_pointer = bytes == sizeof(uint64_t)};
    }
    return false;
}

bool cuda_driver_list_arguments(void *handle, struct kernel_metadata *kernel)
{
    bool is_function = list_with(ask.function_parameter, handle, kernel);
    return kernel->count ? is_function
                         : list_with(ask.kernel_parameter, handle, kernel) || is_function;
}
