// Overruns, unset reads, needless copies and refused pointers.

struct Padded {
    char tag;
    double value;
};

struct Particle {
    float x, y, z, speed;
};

__global__ void store_bytes(char *to, int first, int last)
{
    for (int i = first; i <= last; i++)
        to[i] = 1; // line: store_bytes
}

__global__ void set_fields(Padded *padded, Particle *particles)
{
    padded[threadIdx.x].tag = 1;
    padded[threadIdx.x].value = 2;
    particles[threadIdx.x].x = particles[threadIdx.x].y = particles[threadIdx.x].z = 1;
}

template <class T> __global__ void duplicate(T *to, const T *from)
{
    to[threadIdx.x] = from[threadIdx.x];
}

__global__ void add_up(float *sums, const Particle *particles)
{
    Particle p = particles[threadIdx.x];
    sums[threadIdx.x] = p.x + p.y + p.z + p.speed;
}

__global__ void scratch_then_read(int *scratch, int *out)
{
    scratch[threadIdx.x] = 1;
    __syncthreads();
    out[threadIdx.x] = scratch[blockDim.x - 1 - threadIdx.x];
}

CASE(memory, one_byte_past, "out-of-bounds")
{
    Block a(DEVICE, 25);
    store_bytes<<<1, 1>>>((char *)a.at, 0, 100);
}

CASE(memory, up_to_the_last_byte, "")
{
    for (Kind kind : {DEVICE, PINNED, MANAGED}) {
        Block a(kind, 25);
        store_bytes<<<1, 1>>>((char *)a.at, 0, 99);
    }
}

CASE(memory, past_whole_pages, "out-of-bounds")
{
    Block a(DEVICE, 1024), b(DEVICE, 1024);
    LOAD(a, 1025, 0);
}

CASE(memory, before_the_start, "out-of-bounds")
{
    Block a(DEVICE, 1024), b(DEVICE, 1024);
    LOAD(std::max(a.at, b.at) - 1, 2, 0);
}

CASE(memory, past_managed, "out-of-bounds")
{
    Block a(MANAGED, 1000);
    STORE(a, 1001, 0);
}

CASE(memory, past_pinned, "out-of-bounds")
{
    Block a(PINNED, 1000);
    LOAD(a, 1024, 0);
}

CASE(xnack, past_heap, "out-of-bounds")
{
    int *a = from_malloc(2048);
    LOAD(a, 2049, 0);
    SYNC();
    free(a);
}

CASE(memory, copies_past_heap, "out-of-bounds")
{
    Block device(DEVICE);
    int *a = from_malloc(2048);
    OK(hipMemcpy(device, a, 2049 * sizeof *a, hipMemcpyHostToDevice));
    free(a);
}

CASE(memory, reads_fresh, "uninitialised-read")
{
    Block a(DEVICE, N, false);
    LOAD(a, N, 0);
}

CASE(memory, counts_from_nothing, "uninitialised-read")
{
    Block sum(DEVICE, 1, false);
    count<<<1, 64>>>(sum);
}

CASE(memory, uploads_too_little, "uninitialised-read")
{
    Block a(DEVICE, 64, false);
    int host[64] = {};
    OK(hipMemcpy(a, host, 64, hipMemcpyHostToDevice));
    LOAD(a, 64, 0);
}

CASE(memory, reads_copy_of_unset, "uninitialised-read")
{
    Block a(DEVICE, N, false), b(DEVICE);
    STORE(a, 1001, 0);
    OK(hipMemcpy(b + 3, a, BYTES / 2, hipMemcpyDeviceToDevice));
    LOAD(b, 1005, 0);
}

CASE(memory, copies_unset, "")
{
    Block a(DEVICE, N, false), b(DEVICE, N, false), host(PINNED);
    STORE(a, 1001, 0);
    OK(hipMemcpy(b + 3, a, BYTES / 2, hipMemcpyDeviceToDevice));
    OK(hipMemcpy(host, a, BYTES, hipMemcpyDeviceToHost));
    LOAD(b + 3, 1001, 0);
}

CASE(memory, sets_in_every_way, "")
{
    Block by_cpu(DEVICE, N, false), by_rows(DEVICE, N, false), own(DEVICE, N, false);
    Block host(PINNED), managed(MANAGED, N, false);
    memset(by_cpu, 0, BYTES);
    LOAD(by_cpu, N, 0);
    OK(hipMemcpy2D(by_rows, 256, host, 128, 128, 16, hipMemcpyHostToDevice));
    OK(hipMemset2D(by_rows + 32, 256, 0, 128, 16));
    LOAD(by_rows, 64 * 16, 0);
    scratch_then_read<<<1, 256>>>(own, own + 256);
    LOAD(managed, N, 0);
}

CASE(memory, copies_padding, "")
{
    Block a(DEVICE, N, false), b(DEVICE, N, false), c(DEVICE, N, false);
    set_fields<<<1, 64>>>((Padded *)a.at, (Particle *)b.at);
    duplicate<<<1, 64>>>((Padded *)c.at, (Padded *)a.at);
    duplicate<<<1, 64>>>((Particle *)c.at, (Particle *)b.at);
}

__global__ void peek(const volatile int *maybe_set, int *out)
{
    out[threadIdx.x] = maybe_set[threadIdx.x];
}

CASE(memory, peeks, "")
{
    Block a(DEVICE, N, false), out(DEVICE);
    peek<<<1, 64>>>(a, out);
}

CASE(memory, uploads_pageable, "")
{
    Block a(DEVICE, 4 * N, false);
    std::vector<int> host(4 * N);
    OK(hipMemcpyAsync(a, host.data(), 4 * BYTES, hipMemcpyHostToDevice, 0));
    LOAD(a, 4 * N, 0);
}

CASE(memory, adds_unset_field, "uninitialised-read")
{
    Block a(DEVICE, N, false), b(DEVICE, N, false), sums(DEVICE);
    set_fields<<<1, 64>>>((Padded *)a.at, (Particle *)b.at);
    add_up<<<1, 64>>>((float *)sums.at, (Particle *)b.at);
}

static void upload_in_steps(bool changes_on_cpu, bool changes_on_gpu)
{
    Block device(DEVICE), host(PINNED);
    for (int step = 0; step < 4; step++) {
        host[N - 1] += changes_on_cpu;
        OK(hipMemcpy(device, host, BYTES, hipMemcpyHostToDevice));
        LOAD(device, N, 0);
        if (changes_on_gpu)
            STORE(device, 1, 0);
    }
}

CASE(memory, uploads_again, "redundant-copy")
{
    upload_in_steps(false, false);
}

CASE(memory, uploads_changes, "")
{
    upload_in_steps(true, false);
    upload_in_steps(false, true);
}

CASE(memory, downloads_its_upload, "redundant-copy")
{
    Block device(DEVICE, 4 * N), host(PINNED, 4 * N);
    OK(hipMemcpy(device, host, 4 * BYTES, hipMemcpyHostToDevice));
    LOAD(device, N, 0);
    OK(hipMemcpy(host, device, 4 * BYTES, hipMemcpyDeviceToHost));
}

CASE(memory, uploads_output, "redundant-copy")
{
    Block device(DEVICE, 4 * N), host(PINNED, 4 * N);
    OK(hipMemcpy(device, host, 4 * BYTES, hipMemcpyHostToDevice));
    STORE(device, 4 * N, 0);
}

CASE(memory, uploads_border, "")
{
    Block device(DEVICE, 4 * N), host(PINNED, 4 * N);
    OK(hipMemcpy(device, host, 4 * BYTES, hipMemcpyHostToDevice));
    STORE(device + 1, 4 * N - 1, 0);
}

CASE(no_xnack, copies_within_heap, "call-refused-pointer")
{
    int *a = from_malloc(N);
    REQUIRE(hipMemcpy(a, a + 64, 64, hipMemcpyDeviceToDevice) != hipSuccess);
    free(a);
}

CASE(memory, advises_device, "call-refused-pointer")
{
    Block a(DEVICE);
    REQUIRE(hipMemAdvise(a, BYTES, hipMemAdviseSetReadMostly, 0) != hipSuccess);
}

CASE(no_xnack, fills_heap, "call-refused-pointer")
{
    int *a = from_malloc(N);
    REQUIRE(hipMemsetAsync(a, 0, BYTES, 0) != hipSuccess);
    free(a);
}

CASE(no_xnack, prefetches_heap, "call-refused-pointer")
{
    int *a = from_malloc(N);
    REQUIRE(hipMemPrefetchAsync(a, BYTES, 0, 0) != hipSuccess);
    free(a);
}

CASE(no_xnack, stays_on_host_thrice, "")
{
    for (volatile int round = 0; round < 3; round = round + 1) {
        Block a(MANAGED);
        for (int i = 0; i < 6; i++)
            STORE(a, N, 0);
    }
}

CASE(memory, fails_for_other_reasons, "")
{
    Block a(DEVICE), b(MANAGED);
    REQUIRE(hipMemset(a, 0, 2 * BYTES) != hipSuccess && hipMemset(nullptr, 0, 4) != hipSuccess);
    REQUIRE(hipMemPrefetchAsync(b, BYTES, 7, 0) != hipSuccess);
}
