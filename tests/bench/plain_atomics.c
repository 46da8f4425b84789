/* The peer of the atomics probe on NVIDIA. It prints, as JSON, the best rate of a plain kernel over
 * 16 MiB, over several grid sizes and numbers of passes in a launch. */
#include "base/util.h"
#include "harness/gpu.h"

#include <umx.h>

#include <cuda_runtime_api.h>
#include <stdlib.h>

enum { ADDS = 256 };
#define BYTES (16 * UMX_MIB)

void plain_add(void *cells, unsigned count, int cell_bytes, int passes, unsigned groups);

static double rate(void *cells, int cell_bytes, int passes, unsigned groups)
{
    unsigned count = BYTES / cell_bytes;
    double seconds;
    union {
        float f32;
        double f64;
    } first;
    if (cudaMemset(cells, 0, BYTES) || gpu_timer_start())
        exit(2);
    for (int i = 0; i < ADDS / passes; i++)
        plain_add(cells, count, cell_bytes, passes, groups);
    if (gpu_timer_stop(&seconds) || cudaMemcpy(&first, cells, cell_bytes, cudaMemcpyDeviceToHost) ||
        (cell_bytes == 4 ? first.f32 : first.f64) != ADDS)
        exit(2);
    return (double)count * ADDS / seconds;
}

static double best_rate(void *cells, int cell_bytes)
{
    double best = 0;
    for (int passes = 1; passes <= ADDS; passes *= 16) {
        for (unsigned groups = 512; groups <= 16384; groups *= 2) {
            double found = rate(cells, cell_bytes, passes, groups);
            best = found > best ? found : best;
        }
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
