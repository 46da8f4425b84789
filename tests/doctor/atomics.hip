// Kernels that each hold one kind of atomic, or none. They need no ROCm header.
struct dim3 {
    unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);

#define KERNEL __attribute__((global)) void
#define ADD(pointer) __hip_atomic_fetch_add(pointer, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)

namespace solver
{
template <class T> KERNEL sum(T *total)
{
    ADD(total);
}
template KERNEL sum<float>(float *);
template KERNEL sum<double>(double *);
template KERNEL sum<int>(int *);
} // namespace solver

KERNEL swap_once(int *word)
{
    int expected = 0;
    __hip_atomic_compare_exchange_strong(word, &expected, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                         __HIP_MEMORY_SCOPE_AGENT);
}

// Its constant is the first word of global_atomic_add_f32 on gfx9.
KERNEL decoy(unsigned *word)
{
    *word ^= 0xdd348000;
}

extern "C" KERNEL in_lds(float *total)
{
    __attribute__((shared)) float partial;
    *total = ADD(&partial);
}

__attribute__((device, noinline)) void out_of_line(double *total)
{
    __hip_atomic_fetch_add(total, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM);
}

KERNEL caller(double *total)
{
    out_of_line(total);
}
