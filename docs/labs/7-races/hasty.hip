// feed.hip with managed memory and no copies, as a port often first looks.
// Usage: hasty [KiB] [STEPS] [SEED]
#include "../kit/lab.h"

__global__ void accumulate(int *totals, const int *batch)
{
    size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    totals[i] += batch[i];
}

static void prepare(int *batch, size_t n, int amount)
{
    for (size_t i = 0; i < n; i++)
        batch[i] = amount + i % 2;
}

int main(int argc, char **argv)
{
    lab_start();
    size_t bytes = argument(argc, argv, 1, 256) * KiB, n = bytes / sizeof(int);
    int steps = argument(argc, argv, 2, 4), seed = argument(argc, argv, 3, 5);

    int *batch, *totals;
    OK(hipMallocManaged(&batch, bytes));
    OK(hipMallocManaged(&totals, bytes));
    memset(totals, 0, bytes);

    for (int step = 0; step < steps; step++) {
        prepare(batch, n, seed + step);
        accumulate<<<n / 256, 256>>>(totals, batch);
    }

    long sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += totals[i];
    printf("result=%ld\n", sum);
    OK(hipFree(batch));
    OK(hipFree(totals));
}
