// HIP's less common entry points, each with the headers that declare it. The names say what the
// trace has to show: see test_calls.py.
#include "scenario.h"

#include <hip/hip_ext.h>
#include <sys/mman.h>

#define SINCE(major, minor) (HIP_VERSION_MAJOR * 100 + HIP_VERSION_MINOR >= (major)*100 + (minor))

__global__ void add(float *total)
{
    unsafeAtomicAdd(total, 1.0f);
}
__global__ void bump(int *values)
{
    values[blockIdx.x * blockDim.x + threadIdx.x]++;
}
__global__ void trap()
{
    __builtin_trap();
}

// Launches add() on fine-grained memory in some way, which loses every update.
template <class Launch> static void lose(Launch launch)
{
    float *total;
    void *values[] = {&total};
    OK(hipMallocManaged(&total, PAGE));
    *total = 0;
    OK(launch(values));
    SYNC();
    printf("%g\n", *total);
    OK(hipFree(total));
}

SCENARIO(lost_plainly)
{
    lose([](void **values) { return hipLaunchKernel((void *)add, 1, 64, values, 0, nullptr); });
}

SCENARIO(lost_in_a_list)
{
    lose([](void **values) {
        hipLaunchParams launch = {(void *)add, 1, 64, values, 0, nullptr};
        OK(hipStreamCreate(&launch.stream));
        return hipExtLaunchMultiKernelMultiDevice(&launch, 1, 0);
    });
}

SCENARIO(clean_advised)
{
    lose([](void **values) {
        OK(hipMemAdvise(*(void **)values[0], PAGE, hipMemAdviseSetCoarseGrain, 0));
        return hipLaunchKernel((void *)add, 1, 64, values, 0, nullptr);
    });
}

// A block of 256 bytes with a host buffer of that size, for one copy of 64 bytes between them.
template <class Copy> static void copy_with(Copy copy)
{
    char *device, host[256] = "";
    OK(hipMalloc(&device, sizeof host));
    OK(copy(device, host));
    SYNC();
    OK(hipFree(device));
}

SCENARIO(copied_hipDrvMemcpy2DUnaligned)
{
    copy_with([](char *device, char *host) {
        hip_Memcpy2D copy = {};
        copy.srcMemoryType = hipMemoryTypeHost;
        copy.dstMemoryType = hipMemoryTypeDevice;
        copy.srcHost = host;
        copy.dstDevice = device;
        copy.srcPitch = copy.dstPitch = 64;
        copy.WidthInBytes = 32;
        copy.Height = 2;
        return hipDrvMemcpy2DUnaligned(&copy);
    });
}

SCENARIO(copied_hipDrvMemcpy3D)
{
    copy_with([](char *device, char *host) {
        HIP_MEMCPY3D copy = {};
        copy.srcMemoryType = hipMemoryTypeHost;
        copy.dstMemoryType = hipMemoryTypeDevice;
        copy.srcHost = host;
        copy.dstDevice = device;
        copy.srcPitch = copy.dstPitch = copy.WidthInBytes = 16;
        copy.srcHeight = copy.dstHeight = copy.Height = copy.Depth = 2;
        return hipDrvMemcpy3D(&copy);
    });
}

SCENARIO(gap_stream_value)
{
    void *flag;
    OK(hipHostMalloc(&flag, PAGE));
    OK(hipStreamWriteValue32(nullptr, flag, 1, 0));
    SYNC();
    OK(hipHostFree(flag));
}

// What is printed has to be the same with and without the tracer.
static void print_last_error()
{
    puts(hipGetErrorName(hipGetLastError()));
}

SCENARIO(error_before_the_first_traced_call)
{
    void *block;
    (void)hipSetDevice(99);
    OK(hipMalloc(&block, PAGE));
    print_last_error();
    OK(hipFree(block));
}

SCENARIO(error_before_a_first_launch)
{
    int *values;
    OK(hipMalloc(&values, PAGE));
    (void)hipSetDevice(99);
    bump<<<1, 64>>>(values);
    print_last_error();
    OK(hipFree(values));
}

SCENARIO(error_before_a_captured_launch)
{
    hipStream_t stream;
    hipGraph_t graph;
    int *values;
    void *arguments[] = {&values};
    OK(hipStreamCreate(&stream));
    OK(hipMalloc(&values, PAGE));
    OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    (void)hipSetDevice(99);
    OK(hipLaunchKernel((void *)bump, 1, 64, arguments, 0, stream));
    print_last_error();
    OK(hipStreamEndCapture(stream, &graph));
    OK(hipFree(values));
}

SCENARIO(refused_launch)
{
    int *values;
    OK(hipMalloc(&values, PAGE));
    bump<<<1, 4096>>>(values);
    OK(hipFree(values));
}

// Each of these mappings takes memory in the recorder, and none in the program.
SCENARIO(hoard)
{
    char *pages =
        (char *)mmap(nullptr, 200000 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t i = 0; i < 200000; i++)
        if (mmap(pages + i * PAGE, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
                 0) == MAP_FAILED)
            exit(9);
    puts("done");
}

// These two ignore every status, so on HIP 7 they run to their end.
SCENARIO(careless_after_a_fault)
{
    int *device, *pageable = (int *)malloc(MIB), *registered = (int *)aligned_alloc(PAGE, PAGE);
    OK(hipMalloc(&device, PAGE));
    OK(hipHostRegister(registered, PAGE, hipHostRegisterDefault));
    bump<<<1, 64>>>(pageable + MIB / 8);
    (void)hipDeviceSynchronize();
    (void)hipHostUnregister(registered);
    (void)hipFree(device);
    free(registered);
}

SCENARIO(careless_after_a_trap)
{
    int *device;
    OK(hipMalloc(&device, PAGE));
    trap<<<1, 64>>>();
    (void)hipDeviceSynchronize();
}

// The launch itself can fail, if the kernel is quick. The other calls give the trace some contents.
SCENARIO(unseen_trap)
{
    void *block;
    OK(hipMalloc(&block, PAGE));
    OK(hipFree(block));
    trap<<<1, 64>>>();
}

SCENARIO(foreign_module)
{
    void *block;
    hipModule_t module;
    OK(hipMalloc(&block, PAGE));
    (void)hipModuleLoad(&module, getenv("MODULE"));
    OK(hipFree(block));
}

#if SINCE(6, 2)
SCENARIO(clean_captured_allocation)
{
    void *block;
    hipStream_t stream;
    hipGraph_t graph;
    OK(hipStreamCreate(&stream));
    OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    OK(hipMallocAsync(&block, MIB, stream));
    OK(hipStreamEndCapture(stream, &graph));
    OK(hipGraphDestroy(graph));
}
#endif

SCENARIO(refused_allocation)
{
    void *block;
    (void)hipMalloc(&block, size_t{1} << 50);
}

#if SINCE(6, 2)
static hipFunction_t handle_of_add()
{
    hipFunction_t handle;
    OK(hipGetFuncBySymbol(&handle, (void *)add));
    return handle;
}

SCENARIO(lost_by_hcc_launch)
{
    lose([](void **values) {
        return hipHccModuleLaunchKernel(handle_of_add(), 64, 1, 1, 64, 1, 1, 0, nullptr, values,
                                        nullptr);
    });
}

SCENARIO(lost_by_address)
{
    lose([](void **values) {
        hipError_t (*launch)(const void *, dim3, dim3, void **, size_t, hipStream_t);
        OK(hipGetProcAddress("hipLaunchKernel", (void **)&launch, HIP_VERSION_MAJOR * 100, 0,
                             nullptr));
        return launch((void *)add, 1, 64, values, 0, nullptr);
    });
}
#endif

#if SINCE(7, 1)
static const hipMemLocation gpu = {hipMemLocationTypeDevice, 0};

SCENARIO(lost_by_entry_point)
{
    lose([](void **values) {
        hipError_t (*launch)(const void *, dim3, dim3, void **, size_t, hipStream_t);
        OK(hipGetDriverEntryPoint("hipLaunchKernel", (void **)&launch, hipEnableDefault, nullptr));
        return launch((void *)add, 1, 64, values, 0, nullptr);
    });
}

SCENARIO(lost_with_settings)
{
    lose([](void **values) {
        hipLaunchConfig_t settings = {1, 64};
        return hipLaunchKernelExC(&settings, (void *)add, values);
    });
}

SCENARIO(lost_with_driver_settings)
{
    lose([](void **values) {
        HIP_LAUNCH_CONFIG settings = {1, 1, 1, 64, 1, 1};
        return hipDrvLaunchKernelEx(&settings, handle_of_add(), values, nullptr);
    });
}

SCENARIO(lost_with_handle_for_stub)
{
    lose([](void **values) { return hipLaunchKernel(handle_of_add(), 1, 64, values, 0, nullptr); });
}

SCENARIO(error_after_handle_for_stub)
{
    lose([](void **values) {
        OK(hipLaunchKernel(handle_of_add(), 1, 64, values, 0, nullptr));
        print_last_error();
        return hipSuccess;
    });
}

SCENARIO(clean_advised_at_a_location)
{
    lose([](void **values) {
        OK(hipMemAdvise_v2(*(void **)values[0], PAGE, hipMemAdviseSetCoarseGrain, gpu));
        return hipLaunchKernel((void *)add, 1, 64, values, 0, nullptr);
    });
}

template <class Steer> static void sweep(Steer steer)
{
    int *values;
    OK(hipMallocManaged(&values, MIB));
    memset(values, 0, MIB);
    OK(steer(values));
    for (int i = 0; i < 8; i++)
        bump<<<16, 256>>>(values);
    SYNC();
    OK(hipFree(values));
}

SCENARIO(clean_prefetched)
{
    sweep([](int *values) { return hipMemPrefetchAsync_v2(values, MIB, gpu, 0, nullptr); });
}

SCENARIO(clean_kept_on_host)
{
    sweep([](int *values) {
        return hipMemAdvise_v2(values, MIB, hipMemAdviseSetPreferredLocation,
                               {hipMemLocationTypeHost, 0});
    });
}

SCENARIO(copied_hipMemcpyBatchAsync)
{
    copy_with([](char *device, char *host) {
        void *to[] = {device, device + 128}, *from[] = {host, host + 128};
        size_t bytes[] = {24, 40}, failed;
        hipStream_t stream;
        OK(hipStreamCreate(&stream));
        return hipMemcpyBatchAsync(to, from, bytes, 2, nullptr, nullptr, 0, &failed, stream);
    });
}

SCENARIO(copied_hipMemcpy3DBatchAsync)
{
    copy_with([](char *device, char *host) {
        hipMemcpy3DBatchOp copies[2] = {};
        size_t failed;
        hipStream_t stream;
        for (int i = 0; i < 2; i++) {
            copies[i].src.type = copies[i].dst.type = hipMemcpyOperandTypePointer;
            copies[i].src.op.ptr.ptr = host + 128 * i;
            copies[i].dst.op.ptr.ptr = device + 128 * i;
            copies[i].extent = {8, 2, 2};
            copies[i].srcAccessOrder = hipMemcpySrcAccessOrderStream;
        }
        OK(hipStreamCreate(&stream));
        return hipMemcpy3DBatchAsync(2, copies, &failed, 0, stream);
    });
}

SCENARIO(copied_hipMemcpy3DPeer)
{
    copy_with([](char *device, char *) {
        hipMemcpy3DPeerParms copy = {};
        copy.srcPtr = make_hipPitchedPtr(device, 16, 16, 2);
        copy.dstPtr = make_hipPitchedPtr(device + 128, 16, 16, 2);
        copy.extent = {16, 2, 2};
        return hipMemcpy3DPeer(&copy);
    });
}

SCENARIO(copied_hipMemsetD2D32)
{
    copy_with([](char *device, char *) { return hipMemsetD2D32(device, 128, 7, 8, 2); });
}

SCENARIO(gap_virtual_memory)
{
    hipMemAllocationProp properties = {};
    hipMemGenericAllocationHandle_t handle;
    properties.type = hipMemAllocationTypePinned;
    properties.location = gpu;
    OK(hipMemCreate(&handle, 2 * MIB, &properties, 0));
    OK(hipMemRelease(handle));
}
#endif
