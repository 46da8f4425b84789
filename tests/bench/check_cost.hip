// The work that check_cost.py times. The argument names one kind.
#include <hip/hip_runtime.h>

#include <cstring>

enum { N = 1 << 23, SIDE = 2048, THREADS = 256 };

struct Particle {
    float x, y, z, mass, charge;
};

__device__ unsigned own_index()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void triad(float *a, const float *b, const float *c)
{
    a[own_index()] = b[own_index()] + 3 * c[own_index()];
}

__global__ void stencil(float *a, const float *b)
{
    unsigned i = own_index(), x = i % SIDE, y = i / SIDE;
    if (x > 0 && x < SIDE - 1 && y > 0 && y < N / SIDE - 1)
        a[i] = b[i - 1] + b[i + 1] + b[i - SIDE] + b[i + SIDE];
}

__global__ void gather(float *a, const float *b)
{
    a[own_index()] = b[own_index() * 2654435761u % N];
}

__global__ void fields(Particle *particles)
{
    particles[own_index()].x += particles[own_index()].charge;
}

__global__ void histogram(int *bins)
{
    atomicAdd(&bins[own_index() * 2654435761u % 4096], 1);
}

static void step(const char *kind, float *a, float *b, float *c)
{
    if (strstr(kind, "triad"))
        triad<<<N / THREADS, THREADS>>>(a, b, c);
    else if (strstr(kind, "stencil"))
        stencil<<<N / THREADS, THREADS>>>(a, b);
    else if (strstr(kind, "gather"))
        gather<<<N / THREADS / 4, THREADS>>>(a, b);
    else if (strstr(kind, "fields"))
        fields<<<N / 5 / THREADS, THREADS>>>((Particle *)a);
    else if (strstr(kind, "histogram"))
        histogram<<<N / THREADS / 4, THREADS>>>((int *)a);
    for (int i = 0; strstr(kind, "launches") && i < 500; i++)
        triad<<<1, THREADS>>>(a + i * THREADS, b, c);
}

int main(int argc, char **argv)
{
    const char *kind = argc > 1 ? argv[1] : "triad";
    float *arrays[3];
    for (float *&array : arrays)
        if (strstr(kind, "managed") ? hipMallocManaged(&array, N * sizeof *array)
                                    : hipMalloc(&array, N * sizeof *array))
            return 1;
    for (float *array : arrays)
        if (hipMemset(array, 0, N * sizeof *array) != hipSuccess)
            return 1;
    for (int i = 0; i < 20; i++)
        step(kind, arrays[0], arrays[1], arrays[2]);
    return hipDeviceSynchronize() != hipSuccess;
}
