// Streams against each other, and the ways in which a program orders them.

__constant__ int table[64];

__global__ void look_up(int *out)
{
    out[threadIdx.x] = table[threadIdx.x];
}

__global__ void add_floats(float *sum)
{
    atomicAdd(sum, 1.f);
}

CASE(streams, two_streams, "stream-race")
{
    Block a(DEVICE);
    STORE(a, N, stream(0)); // line: two_streams
    LOAD(a, N, stream(1));
}

CASE(streams, deep_in_two_streams, "stream-race")
{
    Block a(DEVICE), b(DEVICE);
    for (int i = 0; i < 3; i++)
        STORE(b, N, stream(0));
    STORE(a, N, stream(0));
    LOAD(a + N - 1, 1, stream(1));
    OK(hipStreamSynchronize(stream(1)));
}

CASE(streams, default_and_non_blocking, "stream-race")
{
    Block a(DEVICE), host(PINNED);
    STORE(a, N, stream(2));
    OK(hipMemcpy(host, a, BYTES, hipMemcpyDeviceToHost));
}

CASE(streams, records_too_early, "stream-race")
{
    Block a(DEVICE);
    hipEvent_t event = recorded(stream(2));
    STORE(a, N, stream(2));
    OK(hipStreamWaitEvent(stream(3), event, 0));
    LOAD(a, N, stream(3));
}

CASE(streams, changes_constants, "stream-race")
{
    Block out(DEVICE), host(PINNED);
    look_up<<<1, 64, 0, stream(2)>>>(out);
    OK(hipMemcpyToSymbolAsync(table, host, sizeof table, 0, hipMemcpyHostToDevice, stream(3)));
}

CASE(streams, waits_for_wrong_stream, "missing-sync")
{
    Block a(PINNED), b(DEVICE);
    STORE(b, N, stream(0));
    STORE(b, N, stream(0));
    STORE(a, N, stream(0));
    OK(hipStreamSynchronize(stream(1)));
    cpu_load(a, N);
}

CASE(streams, ordered_streams, "")
{
    Block a(DEVICE);
    STORE(a, N, stream(0));
    LOAD(a, N, 0);
    STORE(a, N, stream(1));
    OK(hipStreamWaitEvent(stream(2), recorded(stream(1)), 0));
    STORE(a, N, stream(2));
    OK(hipStreamSynchronize(stream(2)));
    STORE(a, N, stream(3));
}

CASE(streams, share_without_racing, "")
{
    Block a(DEVICE), counters(DEVICE, 2);
    for (int i = 0; i < 2; i++) {
        STORE(a + 100 * i, 100, stream(i));
        LOAD(a + 200, 100, stream(i));
        count<<<1, 64, 0, stream(i)>>>(counters);
        add_floats<<<1, 64, 0, stream(i)>>>((float *)(counters + 1));
    }
}

CASE(streams, kernels_pass_flag, "")
{
    for (bool reader_is_first : {false, true}) {
        Block data(DEVICE), flag(DEVICE, 1), out(DEVICE);
        if (reader_is_first)
            consume<<<1, 64, 0, stream(1)>>>(data, flag, out);
        publish<<<1, 64, 0, stream(0)>>>(data, flag, RELEASE);
        if (!reader_is_first)
            consume<<<1, 64, 0, stream(1)>>>(data, flag, out);
        LOAD(data, 64, stream(1));
    }
}

CASE(streams, frees_in_other_stream, "use-after-free")
{
    int *a;
    OK(hipMallocAsync((void **)&a, BYTES, stream(0)));
    label(a, current);
    OK(hipStreamSynchronize(stream(0)));
    STORE(a, N, stream(1));
    OK(hipFreeAsync(a, stream(0)));
}

CASE(streams, frees_in_order, "")
{
    for (int count : {4096, 2048, 4096}) {
        int *a;
        OK(hipMallocAsync((void **)&a, count * sizeof *a, stream(0)));
        OK(hipStreamWaitEvent(stream(1), recorded(stream(0)), 0));
        STORE(a, count, stream(1));
        LOAD(a, count, stream(1));
        OK(hipStreamWaitEvent(stream(0), recorded(stream(1)), 0));
        OK(hipFreeAsync(a, stream(0)));
    }
}

CASE(streams, waits_for_value, "")
{
    Block a(DEVICE);
    uint64_t *signal;
    OK(hipExtMallocWithFlags((void **)&signal, sizeof *signal, hipMallocSignalMemory));
    *signal = 0;
    STORE(a, N, stream(2));
    OK(hipStreamWriteValue64(stream(2), signal, 1, 0));
    OK(hipStreamWaitValue64(stream(3), signal, 1, hipStreamWaitValueEq));
    LOAD(a, N, stream(3));
    SYNC();
    OK(hipFree(signal));
}

struct Handover {
    int *block;
    std::atomic<bool> is_done;
};

CASE(streams, calls_back, "")
{
    Block host(PINNED), device(DEVICE), other(PINNED);
    Handover first = {host, {false}}, second = {other, {false}};
    auto refill = [](hipStream_t, hipError_t, void *context) {
        cpu_store(((Handover *)context)->block, N);
        ((Handover *)context)->is_done = true;
    };
    STORE(host, N, stream(0));
    OK(hipStreamAddCallback(stream(0), refill, &first, 0));
    OK(hipMemcpyAsync(device, host, BYTES, hipMemcpyHostToDevice, stream(0)));
    STORE(other, N, stream(0));
    OK(hipStreamAddCallback(stream(0), refill, &second, 0));
    while (!second.is_done)
        usleep(100);
    REQUIRE(cpu_load(other, N) == 3 * N);
}

CASE(streams, other_thread_waits, "")
{
    Block a(MANAGED);
    STORE(a, N, stream(0));
    std::thread([] { OK(hipStreamSynchronize(stream(0))); }).join();
    cpu_load(a, N);
    std::thread([&] { STORE(a, N, hipStreamPerThread); }).join();
    cpu_load(a, N);
}

CASE(streams, threads_keep_to_their_own, "")
{
    Block a(PINNED);
    std::vector<std::thread> threads;
    for (int i = 0; i < 4; i++)
        threads.emplace_back([&, i, own = stream(i)] {
            for (int step = 0; step < 10; step++) {
                cpu_store(a + 10 * i, 10);
                STORE(a + 10 * i, 10, own);
                OK(hipStreamSynchronize(own));
                REQUIRE(cpu_load(a + 10 * i, 10) == 70);
            }
        });
    for (std::thread &thread : threads)
        thread.join();
}

// These come last, since after them ROCm 5.2 can fail to launch a kernel from another thread.
template <class Work> static hipGraphExec_t captured(Work work)
{
    hipGraph_t graph;
    hipGraphExec_t instance;
    OK(hipStreamBeginCapture(stream(0), hipStreamCaptureModeGlobal));
    work();
    OK(hipStreamEndCapture(stream(0), &graph));
    OK(hipGraphInstantiate(&instance, graph, nullptr, nullptr, 0));
    return instance;
}

static hipGraphExec_t store_and_load(int *a, bool has_edge)
{
    int count = N, value = 7;
    void *arguments[] = {&a, &count, &value};
    hipKernelNodeParams kernel = {};
    hipGraph_t graph;
    hipGraphNode_t first, second;
    hipGraphExec_t instance;
    kernel.gridDim = dim3(N / 256);
    kernel.blockDim = dim3(256);
    kernel.kernelParams = arguments;
    OK(hipGraphCreate(&graph, 0));
    kernel.func = (void *)store;
    OK(hipGraphAddKernelNode(&first, graph, nullptr, 0, &kernel));
    kernel.func = (void *)load;
    OK(hipGraphAddKernelNode(&second, graph, has_edge ? &first : nullptr, has_edge, &kernel));
    OK(hipGraphInstantiate(&instance, graph, nullptr, nullptr, 0));
    return instance;
}

CASE(streams, graph_in_order, "")
{
    Block a(PINNED);
    hipGraphExec_t graph = store_and_load(a, true);
    cpu_store(a, N);
    for (int i = 0; i < 2; i++)
        OK(hipGraphLaunch(graph, stream(2)));
    OK(hipStreamSynchronize(stream(2)));
    REQUIRE(cpu_load(a, N) == 7 * N);
}

CASE(streams, captures_a_fork, "")
{
    Block a(PINNED);
    hipGraphExec_t graph = captured([&] {
        STORE(a, N, stream(0));
        OK(hipStreamWaitEvent(stream(1), recorded(stream(0)), 0));
        LOAD(a, N, stream(1));
        OK(hipStreamWaitEvent(stream(0), recorded(stream(1)), 0));
    });
    cpu_store(a, N);
    OK(hipGraphLaunch(graph, stream(2)));
}

CASE(streams, graph_lacks_edge, "stream-race")
{
    Block a(DEVICE);
    OK(hipGraphLaunch(store_and_load(a, false), stream(2)));
}

CASE(streams, reads_download_of_graph, "missing-sync")
{
    Block device(DEVICE, 64 * N), host(PINNED, 64 * N);
    OK(hipGraphLaunch(captured([&] {
                          STORE(device, N, stream(0));
                          OK(hipMemcpyAsync(host, device, 64 * BYTES, hipMemcpyDeviceToHost,
                                            stream(0)));
                      }),
                      stream(2)));
    cpu_load(host, N);
}

// Streams overlap from here on, for the cases that follow it.
CASE(overlap, starts_streams, "")
{
    Block a(DEVICE);
    for (int i = 0; i < 2; i++)
        LOAD(a, N, stream(i));
}
