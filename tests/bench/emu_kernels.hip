#include "emu_kernels.h"

#include <hip/hip_runtime.h>

static __device__ size_t item()
{
    return size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

static __global__ void triad(double *a, const double *b, const double *c, size_t count)
{
    if (item() < count)
        a[item()] = b[item()] + 3 * c[item()];
}

static __global__ void polynomial(double *a, const double *b, const double *c, size_t)
{
    double sum = 0;
    for (int power = 0; power < BENCH_DEGREE; power++)
        sum = sum * b[item()] + c[item()];
    a[item()] = sum;
}

static __global__ void divide(double *a, const double *b, const double *c, size_t)
{
    a[item()] = b[item()] / c[item()];
}

static __global__ void dot(double *a, const double *b, const double *c, size_t)
{
    __shared__ double partial[BENCH_GROUP];
    partial[threadIdx.x] = b[item()] * c[item()];
    for (unsigned half = BENCH_GROUP / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        a[blockIdx.x] = partial[0];
}

static int launch(decltype(triad) kernel, double *a, const double *b, const double *c, size_t count)
{
    hipLaunchKernelGGL(kernel, dim3(count / BENCH_GROUP), dim3(BENCH_GROUP), 0, 0, a, b, c, count);
    hipError_t status = hipGetLastError();
    return status ? status : hipDeviceSynchronize();
}

int bench_allocate(double **array, size_t count)
{
    return hipMalloc(array, count * sizeof **array);
}

int bench_copy(double *to, const double *from, size_t count)
{
    return hipMemcpy(to, from, count * sizeof *to, hipMemcpyDefault);
}

int bench_triad(double *a, const double *b, const double *c, size_t count)
{
    return launch(triad, a, b, c, count);
}

int bench_polynomial(double *a, const double *b, const double *c, size_t count)
{
    return launch(polynomial, a, b, c, count);
}

int bench_divide(double *a, const double *b, const double *c, size_t count)
{
    return launch(divide, a, b, c, count);
}

int bench_dot(double *a, const double *b, const double *c, size_t count)
{
    return launch(dot, a, b, c, count);
}
