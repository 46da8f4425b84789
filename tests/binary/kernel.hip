// One kernel, called NAME, that compiles in a moment because it needs no ROCm header.
struct dim3 {
    unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);

extern "C" __attribute__((global)) void NAME(int *counter)
{
    *counter += 1;
}
