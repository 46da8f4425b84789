#include "scenario.h"

#include <algorithm>
#include <csetjmp>
#include <csignal>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

struct View {
    long n;
    int *used, *unused;
};

__global__ void fill(int *v)
{
    v[blockIdx.x * blockDim.x + threadIdx.x] = 1;
}
__global__ void fill_view(View view)
{
    view.used[threadIdx.x] = 1;
}
__global__ void fill_through(int **slot)
{
    (*slot)[threadIdx.x] = 1;
}
__managed__ int variable[64];
__global__ void fill_variable()
{
    variable[threadIdx.x] = 1;
}

SCENARIO(tidy)
{
    int *device, *pinned, *managed;
    std::vector<int> host(MIB);
    for (int round = 0; round < 40; round++) {
        OK(hipMalloc(&device, 4 * MIB));
        OK(hipHostMalloc(&pinned, MIB));
        OK(hipMallocManaged(&managed, MIB));
        OK(hipMemcpy(device + 8192, host.data(), 4096, hipMemcpyHostToDevice));
        for (int *v : {device, pinned, managed})
            fill<<<16, 256>>>(v);
        OK(hipFree(device));
        OK(hipHostFree(pinned));
        OK(hipFree(managed));
    }
    OK(hipFree(nullptr));
    fill_variable<<<1, 64>>>();
    SYNC();
}

// The first launch loads code and makes a queue, which may take the freed addresses.
SCENARIO(freed_before_first_launch)
{
    int *kept, *scrap[8];
    OK(hipMalloc(&kept, PAGE));
    for (int i = 0; i < 8; i++)
        OK(i % 2 ? hipMalloc(&scrap[i], PAGE << i) : hipHostMalloc(&scrap[i], PAGE << i));
    for (int i = 0; i < 8; i++)
        OK(i % 2 ? hipFree(scrap[i]) : hipHostFree(scrap[i]));
    fill<<<1, 64>>>(kept);
    OK(hipFree(kept));
}

SCENARIO(hip_free_of_pinned)
{
    int *v;
    OK(hipHostMalloc(&v, PAGE));
    OK(hipFree(v));
}

__attribute__((noinline)) static void leak_from_stacks(int depth)
{
    int *v;
    OK(hipMalloc(&v, PAGE));
    if (depth > 1)
        leak_from_stacks(depth - 1);
    SYNC();
}

SCENARIO(many_leaks)
{
    int *v;
    leak_from_stacks(8);
    OK(hipHostMalloc(&v, MIB));
}

SCENARIO(stale_but_unused)
{
    int *used, *unused;
    OK(hipMalloc(&used, PAGE));
    OK(hipMalloc(&unused, PAGE));
    fill<<<1, 64>>>(used);
    OK(hipFree(unused));
    fill_view<<<1, 64>>>(View{64, used, unused});
    OK(hipFree(used));
}

SCENARIO(address_mapped_again)
{
    int *old, *device;
    OK(hipMalloc(&device, MIB));
    OK(hipMallocManaged(&old, MIB));
    fill<<<1, 64>>>(old);
    OK(hipFree(old));
    int *again = (int *)mmap(old, MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    fill<<<1, 64>>>(again);
    OK(hipMemcpy(device, again, PAGE, hipMemcpyDefault));
    OK(hipFree(device));
}

SCENARIO(stream_ordered)
{
    hipStream_t stream;
    OK(hipStreamCreate(&stream));
    for (int i = 0; i < 10; i++) {
        int *v;
        OK(hipMallocAsync((void **)&v, MIB, stream));
        fill<<<1024, 256, 0, stream>>>(v);
        OK(hipFreeAsync(v, stream));
    }
    OK(hipStreamSynchronize(stream));
}

// It waits by an event, since ROCm 5.2's other waits can return early when threads share a stream.
SCENARIO(threads)
{
    std::vector<std::thread> threads;
    for (int t = 0; t < 4; t++)
        threads.emplace_back([] {
            hipEvent_t done;
            OK(hipEventCreate(&done));
            for (int i = 0; i < 50; i++) {
                int *v;
                OK(hipMalloc(&v, PAGE));
                fill<<<1, 64>>>(v);
                OK(hipEventRecord(done));
                OK(hipEventSynchronize(done));
                OK(hipFree(v));
            }
        });
    for (auto &thread : threads)
        thread.join();
}

SCENARIO(reset)
{
    int *v;
    OK(hipMalloc(&v, PAGE));
    OK(hipDeviceReset());
}

SCENARIO(freed_at_exit)
{
    static struct Owner {
        int *v;
        ~Owner()
        {
            (void)hipFree(v);
        }
    } owner;
    OK(hipMalloc(&owner.v, PAGE));
}

SCENARIO(leak)
{
    int *v;
    for (int i = 0; i < 20; i++)
        OK(hipMalloc(&v, 1000)); // site: leak
}

__attribute__((noinline)) static int *pool_allocate()
{
    int *v;
    OK(hipMalloc(&v, PAGE));
    return v;
}

// Two callers of one pool, at the same depth of the stack.
SCENARIO(two_callers)
{
    for (int i = 0; i < 4; i++) {
        int *returned = pool_allocate();
        int *kept = pool_allocate(); // site: two_callers
        OK(hipFree(returned));
        (void)kept;
    }
}

SCENARIO(host_free_of_device)
{
    int *v;
    OK(hipMalloc(&v, PAGE)); // site: host_free_of_device
    (void)hipHostFree(v);
}

SCENARIO(hip_free_of_malloc)
{
    void *v = malloc(MIB); // site: hip_free_of_malloc
    (void)hipFree(v);
}

SCENARIO(hip_free_of_small_malloc)
{
    (void)hipFree(malloc(64));
}

SCENARIO(free_of_pinned)
{
    int *v;
    OK(hipHostMalloc(&v, MIB)); // site: free_of_pinned
    free(v);
}

SCENARIO(hip_free_of_registered)
{
    void *v = aligned_alloc(PAGE, MIB);
    OK(hipHostRegister(v, MIB, 0)); // site: hip_free_of_registered
    (void)hipFree(v);
}

SCENARIO(interior_free)
{
    int *v;
    OK(hipMalloc(&v, MIB)); // site: interior_free
    (void)hipFree(v + 64);
}

SCENARIO(second_free)
{
    int *v;
    OK(hipMalloc(&v, MIB)); // site: second_free
    OK(hipFree(v));
    (void)hipFree(v);
}

// A small block shares its driver buffer with others, so no fault gives the use away.
SCENARIO(freed_small_device)
{
    int *kept, *v;
    OK(hipMalloc(&kept, PAGE));
    fill<<<1, 64>>>(kept);
    OK(hipMalloc(&v, PAGE)); // site: freed_small_device
    OK(hipFree(v));
    fill<<<1, 64>>>(v + 16);
    OK(hipFree(kept));
}

SCENARIO(freed_through_buffer)
{
    int **slot, *v;
    OK(hipMalloc(&slot, PAGE));
    OK(hipMalloc(&v, PAGE)); // site: freed_through_buffer
    OK(hipMemcpy(slot, &v, sizeof v, hipMemcpyHostToDevice));
    fill_through<<<1, 64>>>(slot);
    OK(hipFree(v));
    fill_through<<<1, 64>>>(slot);
    OK(hipFree(slot));
}

SCENARIO(freed_managed_in_struct)
{
    int *v;
    OK(hipMallocManaged(&v, 4 * MIB)); // site: freed_managed_in_struct
    fill_view<<<1, 64>>>(View{64, v, nullptr});
    OK(hipFree(v));
    fill_view<<<1, 64>>>(View{64, v + 9000, nullptr});
    SYNC();
}

SCENARIO(freed_copy)
{
    int *kept, *v, value = 0;
    OK(hipMalloc(&kept, PAGE));
    OK(hipMalloc(&v, PAGE)); // site: freed_copy
    OK(hipFree(v));
    (void)hipMemcpy(&value, v + 1, sizeof value, hipMemcpyDeviceToHost);
    OK(hipFree(kept));
}

SCENARIO(pageable_in_struct)
{
    std::vector<int> v(MIB); // site: pageable_in_struct
    fill_view<<<1, 64>>>(View{64, &v[70000], nullptr});
    SYNC();
}

SCENARIO(pageable_through_buffer)
{
    int **slot, *v = new int[5000]; // site: pageable_through_buffer
    OK(hipHostMalloc(&slot, PAGE));
    *slot = v + 2000;
    fill_through<<<1, 64>>>(slot);
    SYNC();
}

// A block too small to be recorded, in the last page of one that is.
SCENARIO(small_neighbour)
{
    void *volatile bystander = malloc(5 * PAGE + 200);
    int *v = (int *)malloc(PAGE / 2 - 64);
    fill<<<1, 1>>>(v);
    SYNC();
    free(bystander);
}

SCENARIO(fault_while_polling)
{
    std::vector<int> v(MIB); // site: fault_while_polling
    fill<<<1, 64>>>(v.data());
    // HIP 7 survives the fault, and if the stream was polled it can then hang at exit.
    while (HIP_VERSION_MAJOR < 7 && hipStreamQuery(nullptr) == hipErrorNotReady)
        continue;
    if (HIP_VERSION_MAJOR >= 7)
        (void)hipStreamSynchronize(nullptr);
}

SCENARIO(pageable_stack)
{
    int v[64];
    fill<<<1, 64>>>(v);
    SYNC();
}

SCENARIO(overrun)
{
    int *v;
    OK(hipMalloc(&v, 4 * MIB)); // site: overrun
    fill<<<2, 256>>>(v + MIB - 256);
    SYNC();
}

SCENARIO(null_pointer)
{
    fill<<<1, 64>>>(nullptr);
    SYNC();
}

// With XNACK on, ROCm 5 returns success.
SCENARIO(hip_free_of_stack)
{
    alignas(64) int v[64];
    (void)hipFree(v + 1);
}

SCENARIO(free_of_registered)
{
    void *v = malloc(MIB);
    OK(hipHostRegister(v, MIB, 0)); // site: free_of_registered
    free(v);
}

// The runtime's threads get no heaps of their own, which would fit in the hole that this leaves.
SCENARIO(freed_advice)
{
    mallopt(M_ARENA_MAX, 1);
    int *v;
    OK(hipMallocManaged(&v, 64 * MIB)); // site: freed_advice
    OK(hipFree(v));
    (void)hipMemAdvise(v + MIB, PAGE, hipMemAdviseSetCoarseGrain, 0);
}

// A thread's heap can take some freed addresses at any time, and no traced call shows that.
SCENARIO(freed_and_reserved)
{
    mallopt(M_ARENA_MAX, 1);
    int *v;
    OK(hipMallocManaged(&v, 64 * MIB)); // site: freed_and_reserved
    OK(hipFree(v));
    syscall(SYS_mmap, v + MIB, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE,
            -1, 0);
    (void)hipMemAdvise(v + MIB, 2 * PAGE, hipMemAdviseSetCoarseGrain, 0);
}

SCENARIO(freed_on_cpu)
{
    int *v;
    OK(hipMallocManaged(&v, MIB)); // site: freed_on_cpu
    fill<<<1, 64>>>(v);
    OK(hipFree(v));
    printf("%d\n", v[5]); // site: crash
}

SCENARIO(own_crash_handler)
{
    static sigjmp_buf back;
    int *v;
    signal(SIGSEGV, [](int) { siglongjmp(back, 1); });
    OK(hipMalloc(&v, PAGE));
    OK(hipFree(v));
    void *locked = mmap(nullptr, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!sigsetjmp(back, 1))
        exit(7 + *(volatile char *)locked);
}

// Blocks of one size come to lie side by side, and then a table ends where its target starts.
SCENARIO(freed_next_to_table)
{
    int *blocks[32];
    for (int *&block : blocks)
        OK(hipMallocManaged(&block, MIB / 4));
    fill<<<1, 64>>>(blocks[0]);
    std::sort(blocks, blocks + 32);
    int **table =
        std::adjacent_find(blocks, blocks + 31, [](int *a, int *b) { return a + MIB / 16 == b; });
    table -= table == blocks + 31;
    *(int **)table[0] = table[1];
    fill_through<<<1, 64>>>((int **)table[0]);
    OK(hipFree(table[1]));
    fill_through<<<1, 64>>>((int **)table[0]);
    SYNC();
}

// ROCm 6 leaves the pages mapped in these two.
SCENARIO(pageable_after_copy)
{
    std::vector<int> v(MIB); // site: pageable_after_copy
    int *device;
    OK(hipMalloc(&device, 4 * MIB));
    OK(hipMemcpy(device, v.data(), 4 * MIB, hipMemcpyHostToDevice));
    fill<<<1, 64>>>(v.data());
    OK(hipFree(device));
}

SCENARIO(pageable_after_registration)
{
    std::vector<int> v(MIB); // site: pageable_after_registration
    OK(hipHostRegister(v.data(), 4 * MIB, 0));
    OK(hipHostUnregister(v.data()));
    fill<<<1, 64>>>(v.data());
    SYNC();
}

SCENARIO(registered_after_copy)
{
    std::vector<int> v(MIB);
    int *device, *mapped;
    OK(hipMalloc(&device, 4 * MIB));
    OK(hipMemcpy(device, v.data(), 4 * MIB, hipMemcpyHostToDevice));
    OK(hipHostRegister(&v[5000], 256, 0));
    OK(hipHostGetDevicePointer((void **)&mapped, &v[5000], 0));
    fill<<<1, 64>>>(mapped);
    OK(hipFree(device));
    OK(hipHostUnregister(&v[5000]));
}

SCENARIO(pageable_trimmed)
{
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS, access = PROT_READ | PROT_WRITE;
    char *v = (char *)mmap(nullptr, 3 * MIB, access, flags, -1, 0); // site: pageable_trimmed
    munmap(v, MIB);
    munmap(v + 2 * MIB, MIB);
    fill<<<1, 64>>>((int *)(v + MIB));
    SYNC();
}

// Misbehaves, says so, and waits to be killed.
SCENARIO(wait_for_kill)
{
    host_free_of_device();
    printf("%d\n", getpid());
    fflush(stdout);
    for (;;)
        pause();
}
