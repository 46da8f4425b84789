// Programs that are easy to misadvise. A comment that starts with "site:" marks a line.
#include "trace/programs/scenario.h"

enum { GROUP = 256 };

__global__ void raise_all(double *values)
{
    values[blockIdx.x * GROUP + threadIdx.x]++;
}

static void raise(double *values, size_t count)
{
    raise_all<<<count / GROUP, GROUP>>>(values);
}

__global__ void look_up(const double *table, unsigned count, double *negative)
{
    unsigned own = blockIdx.x * GROUP + threadIdx.x;
    double sum = 0;
    for (unsigned i = 0; i < 64; i++)
        sum += table[(own + i * 8191) % count];
    if (sum < 0)
        *negative = sum;
}

// One launch reads a table 64 times over, as a Monte Carlo code does.
SCENARIO(reuse)
{
    enum { COUNT = 1 << 17 };
    double *table, *negative;
    OK(hipMallocManaged(&table, COUNT * sizeof *table)); // site: table
    OK(hipMalloc(&negative, sizeof *negative));          // site: untouched
    for (int i = 0; i < COUNT; i++)
        table[i] = 1;
    look_up<<<COUNT / GROUP, GROUP>>>(table, COUNT, negative);
    SYNC();
    OK(hipFree(table));
    OK(hipFree(negative));
}

// This is right as it is: of a field on the device, only 4 KiB comes back in each step.
SCENARIO(halo)
{
    enum { COUNT = 1 << 19, HALO_BYTES = 4096 };
    double *field, *halo, *first = (double *)calloc(COUNT, sizeof *first);
    OK(hipMalloc(&field, COUNT * sizeof *field)); // site: field
    OK(hipHostMalloc(&halo, HALO_BYTES));
    OK(hipMemcpy(field, first, COUNT * sizeof *field, hipMemcpyHostToDevice));
    for (int step = 0; step < 20; step++) {
        raise(field, COUNT);
        OK(hipMemcpy(halo, field, HALO_BYTES, hipMemcpyDeviceToHost));
    }
    OK(hipFree(field));
    OK(hipHostFree(halo));
    free(first);
}

__global__ void add_up(double *total)
{
    unsafeAtomicAdd(total, 1.0);
}

// As Kokkos::SharedSpace does: coarse after the allocation, and fine again just before the free.
SCENARIO(unset)
{
    double *total;
    OK(hipMallocManaged(&total, 4096)); // site: total
    OK(hipMemAdvise(total, 4096, hipMemAdviseSetCoarseGrain, 0));
    *total = 0;
    add_up<<<16, GROUP>>>(total);
    SYNC();
    OK(hipMemAdvise(total, 4096, hipMemAdviseUnsetCoarseGrain, 0));
    OK(hipFree(total));
}

__attribute__((noinline)) static double *new_array(size_t count)
{
    double *values;
    OK(hipMallocManaged(&values, count * sizeof *values));
    return values;
}

// Two arrays from one function. The CPU reads the small one in each step, and never the large one.
SCENARIO(wrapper)
{
    enum { LARGE = 1 << 18, SMALL = 1 << 12 };
    double *large = new_array(LARGE); // site: large
    double *small = new_array(SMALL); // site: small
    double seen = 0;
    for (int step = 0; step < 20; step++) {
        raise(large, LARGE);
        raise(small, SMALL);
        SYNC();
        seen += small[0];
    }
    printf("%g\n", seen);
    OK(hipFree(large));
    OK(hipFree(small));
}

struct pair {
    double *first, *second;
};

__attribute__((noinline)) static pair new_pair(size_t count)
{
    double *first = new_array(count);
    double *second = new_array(2 * count);
    return {first, second};
}

// No one line tells these arrays apart: four come from two wrappers, and two share a line.
SCENARIO(nested)
{
    pair a = new_pair(1024);
    pair b = new_pair(4096);
    double *c = new_array(256), *d = new_array(512);
    for (double *values : {a.first, a.second, b.first, b.second, c, d}) {
        raise(values, GROUP);
        SYNC();
        OK(hipFree(values));
    }
}

// For a GPU with 32 MiB. The CPU writes before the loop and reads after it, and not in between.
SCENARIO(evict)
{
    enum { COUNT = 5 << 20 };
    double *values = (double *)aligned_alloc(2 << 20, COUNT * sizeof *values); // site: evicted
    memset(values, 0, COUNT * sizeof *values);
    for (int step = 0; step < 4; step++) {
        raise(values, COUNT);
        SYNC();
    }
    printf("%g\n", values[COUNT - 1]);
    SYNC();
    free(values);
}

SCENARIO(in_a_loop)
{
    enum { COUNT = 1 << 14 };
    double *kept[8];
    for (double *&values : kept)
        OK(hipMalloc(&values, COUNT * sizeof *values)); // site: kept
    for (int step = 0; step < 40; step++) {
        double *scratch;
        OK(hipMalloc(&scratch, COUNT * sizeof *scratch)); // site: scratch
        raise(scratch, COUNT);
        raise(kept[step % 8], COUNT);
        OK(hipFree(scratch));
    }
    for (double *values : kept)
        OK(hipFree(values));
}

// The CPU joins in only after many kernels.
static void start_late(int warm_ups)
{
    enum { COUNT = 1 << 14 };
    double *field;
    OK(hipMallocManaged(&field, COUNT * sizeof *field)); // site: late
    for (int i = 0; i < warm_ups; i++)
        raise(field, GROUP);
    for (int step = 0; step < 30; step++) {
        SYNC();
        field[0]++;
        raise(field, COUNT);
    }
    SYNC();
    OK(hipFree(field));
}

SCENARIO(late)
{
    start_late(40);
}

SCENARIO(too_late_to_see)
{
    start_late(300);
}

// Each kernel works on a small tile, and between them they cover the block.
SCENARIO(tiles)
{
    enum { TILE = 1 << 15, TILES = 16 };
    double *field;
    OK(hipHostMalloc(&field, TILES * TILE * sizeof *field)); // site: tiles
    for (int i = 0; i < 2 * TILES; i++)
        raise(field + i / 2 * TILE, TILE);
    SYNC();
    OK(hipFree(field));
}

__global__ void count_bytes(const volatile unsigned char *bytes, unsigned each, unsigned *total)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < each; i++)
        sum += bytes[(blockIdx.x * GROUP + threadIdx.x) * each + i] == 1;
    if (sum)
        *total = sum;
}

// A few waves wait for one byte after another.
SCENARIO(latency)
{
    enum { BYTES = 1 << 20, EACH = 1024 };
    std::vector<unsigned char> input(BYTES);
    unsigned char *bytes;
    OK(hipMalloc(&bytes, BYTES)); // site: latency
    OK(hipMemcpy(bytes, input.data(), BYTES, hipMemcpyHostToDevice));
    count_bytes<<<BYTES / EACH / GROUP, GROUP>>>(bytes, EACH, nullptr);
    SYNC();
    OK(hipFree(bytes));
}

__global__ void double_all(double *to, const double *from)
{
    unsigned own = blockIdx.x * GROUP + threadIdx.x;
    to[own] = 2 * from[own];
}

// The link carries the reads and the writes side by side, so moving one array gains nothing.
SCENARIO(in_and_out)
{
    enum { COUNT = 1 << 17 };
    double *input, *output;
    OK(hipMallocManaged(&input, COUNT * sizeof *input));   // site: input
    OK(hipMallocManaged(&output, COUNT * sizeof *output)); // site: output
    memset(input, 0, COUNT * sizeof *input);
    for (int i = 0; i < 8; i++)
        double_all<<<COUNT / GROUP, GROUP>>>(output, input);
    SYNC();
    printf("%g\n", output[0]);
    OK(hipFree(input));
    OK(hipFree(output));
}

__global__ void relax(double *field, int *changes)
{
    field[blockIdx.x * GROUP + threadIdx.x]++;
    if (threadIdx.x == 0)
        atomicAdd(changes, 1);
}

// A port that changed hipMalloc to hipMallocManaged and kept its copies. It has a counter too.
SCENARIO(ported)
{
    enum { COUNT = 1 << 15, BYTES = COUNT * sizeof(double) };
    double *field, *host = (double *)calloc(1, BYTES); // site: host
    int *changes;
    OK(hipMallocManaged(&field, BYTES));             // site: ported
    OK(hipMallocManaged(&changes, sizeof *changes)); // site: changes
    OK(hipMemcpy(field, host, BYTES, hipMemcpyDefault));
    for (int step = 0; step < 12; step++) {
        *changes = 0;
        relax<<<COUNT / GROUP, GROUP>>>(field, changes);
        SYNC();
    }
    OK(hipMemcpy(host, field, BYTES, hipMemcpyDefault));
    printf("%g %d\n", host[0], *changes);
    OK(hipFree(field));
    OK(hipFree(changes));
    free(host);
}
