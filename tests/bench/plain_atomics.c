/* The peer of the atomics probe on NVIDIA. It prints, as JSON, the best rate of a plain kernel over
 * 16 MiB, whether launched many times or repeating inside one launch. */
#include "base/util.h"
#include "harness/gpu.h"

#include <umx.h>

#include <cuda_runtime_api.h>
#include <stdlib.h>

enum { ADDS = 256, ROUNDS = 5 };
#define BYTES (16 * UMX_MIB)

void plain_add(void *cells, unsigned count, int cell_bytes, int repeats);

static double rate(void *cells, int cell_bytes, int repeats)
{
    unsigned count = BYTES / cell_bytes;
    double seconds;
    union {
        float f32;
        double f64;
    } first;
    if (cudaMemset(cells, 0, BYTES) || gpu_timer_start())
        exit(2);
    for (int i = 0; i < ADDS / repeats; i++)
        plain_add(cells, count, cell_bytes, repeats);
    if (gpu_timer_stop(&seconds) || cudaMemcpy(&first, cells, cell_bytes, cudaMemcpyDeviceToHost) ||
        (cell_bytes == 4 ? first.f32 : first.f64) != ADDS)
        exit(2);
    return (double)count * ADDS / seconds;
}

static double best_rate(void *cells, int cell_bytes)
{
    double best = 0;
    for (int round = 0; round < 2 * ROUNDS; round++) {
        double found = rate(cells, cell_bytes, round % 2 ? 1 : 16);
        best = found > best ? found : best;
    }
    return best;
}

int main(void)
{
    void *cells;
    if (umx_alloc(&cells, BYTES, UMX_KIND_DEVICE, "cells") || gpu_open(0, false)) {
        fprintf(stderr, "cannot use the GPU: %s\n", umx_last_error());
        return 2;
    }
    printf("{\"f32\": %.6g, \"f64\": %.6g}\n", best_rate(cells, 4), best_rate(cells, 8));
    return umx_free(cells) != UMX_OK;
}
