// The CPU builds a table of 4 KiB rows. In each pass the GPU searches every STRIDE-th row for a
// key. In a linked table, the GPU reaches each row's values through a pointer.
// Usage: search compare|choose plain|linked MiB STRIDE PASSES [SEED]
#include "../kit/lab.h"

enum Strategy { ZERO_COPY, PREFETCH, COPY };

struct Job {
    bool linked;
    size_t bytes;
    int stride, passes, seed;
};

// Times are in microseconds, and rates in bytes per microsecond, for one MI250X die.
static Strategy choose(const Job &job)
{
    double bytes = job.bytes, read = bytes / job.stride;
    double in_place = job.passes * (3 + read / 25e3);
    double in_hbm = job.passes * (2 + read / 1340e3);
    if (job.linked)
        return 69 + bytes / 5.4e3 + in_hbm < in_place ? PREFETCH : ZERO_COPY;
    return 5 + bytes / 25e3 + in_hbm < in_place ? COPY : ZERO_COPY;
}

constexpr int WIDTH = 1022;
struct Row {
    const int *link;
    int values[WIDTH];
};

__global__ void search(const Row *table, int stride, int key, int *found)
{
    const Row &row = table[blockIdx.x * stride];
    const int *values = row.link ? row.link : row.values;
    for (int i = threadIdx.x; i < WIDTH; i += blockDim.x)
        if (values[i] == key)
            *found = blockIdx.x * stride + i;
}

// Returns the microseconds from a filled table to the end of the last pass.
static double run(const Job &job, Strategy strategy, long *result)
{
    int rows = job.bytes / sizeof(Row), searched = (rows + job.stride - 1) / job.stride, *found;
    Row *table, *copy = nullptr;
    OK(strategy == PREFETCH ? hipMallocManaged(&table, job.bytes)
                            : hipHostMalloc(&table, job.bytes));
    if (strategy == COPY)
        OK(hipMalloc(&copy, job.bytes));
    OK(hipMalloc(&found, job.passes * sizeof *found));
    for (int r = 0; r < rows; r++) {
        table[r].link = job.linked ? table[r].values : nullptr;
        for (int i = 0; i < WIDTH; i++)
            table[r].values[i] = r * WIDTH + i;
    }

    double time = microseconds([&] {
        if (strategy == PREFETCH)
            OK(hipMemPrefetchAsync(table, job.bytes, 0));
        if (strategy == COPY)
            OK(hipMemcpy(copy, table, job.bytes, hipMemcpyHostToDevice));
        for (int pass = 0; pass < job.passes; pass++) {
            int key = (job.seed + pass) % searched * job.stride * WIDTH + pass % WIDTH;
            search<<<searched, 256>>>(copy ? copy : table, job.stride, key, found + pass);
        }
    });

    *result = 0;
    for (int pass = 0; pass < job.passes; pass++)
        *result += found[pass]; // on Instinct GPUs the CPU can read device memory
    OK(strategy == PREFETCH ? hipFree(table) : hipHostFree(table));
    OK(hipFree(copy));
    OK(hipFree(found));
    return time;
}

// Times each strategy for 1, 2, 4, ... passes.
static void compare(Job job)
{
    long result;
    for (Strategy strategy : {ZERO_COPY, PREFETCH, COPY})
        run({false, MiB, 1, 1, 1}, strategy, &result); // first uses are slow
    printf("%6s %13s %13s %13s\n", "passes", "zero-copy/us", "prefetch/us", "copy/us");
    int most = job.passes;
    for (job.passes = 1; job.passes <= most; job.passes *= 2) {
        printf("%6d", job.passes);
        for (Strategy strategy : {ZERO_COPY, PREFETCH, COPY})
            printf(" %13s", figure(run(job, strategy, &result)).c_str());
        printf("\n");
    }
}

int main(int argc, char **argv)
{
    std::string mode = argc > 5 ? argv[1] : "", shape = argc > 5 ? argv[2] : "";
    if ((mode != "compare" && mode != "choose") || (shape != "plain" && shape != "linked")) {
        fprintf(stderr, "Usage: search compare|choose plain|linked MiB STRIDE PASSES [SEED]\n");
        return 2;
    }
    lab_start();
    Job job = {shape == "linked", argument(argc, argv, 3, 0) * MiB, argument(argc, argv, 4, 0),
               argument(argc, argv, 5, 0), argument(argc, argv, 6, 1)};
    if (mode == "compare") {
        compare(job);
        return 0;
    }
    const char *names[] = {"zero-copy", "prefetch", "copy"};
    long result;
    Strategy strategy = choose(job);
    double time = run(job, strategy, &result);
    printf("%s took %s us\nresult=%ld\n", names[strategy], figure(time).c_str(), result);
}
