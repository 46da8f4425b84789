/* Launches the kernels `first` and `second`, and exits with 0 only if both ran. It declares what it
 * uses of HIP, so that a test can build it with one short command. */
#include <stddef.h>

struct dim3 {
    unsigned x, y, z;
};

int hipHostMalloc(void **pointer, size_t bytes, unsigned flags);
int hipLaunchKernel(const void *kernel, struct dim3 blocks, struct dim3 threads, void **arguments,
                    size_t shared, void *stream);
int hipDeviceSynchronize(void);

extern const char first[], second[];

int main(void)
{
    const struct dim3 one = {1, 1, 1};
    int *counter;
    void *arguments[] = {&counter};
    if (hipHostMalloc((void **)&counter, sizeof *counter, 0) != 0)
        return 2;
    *counter = 0;
    return hipLaunchKernel(first, one, one, arguments, 0, NULL) ||
           hipLaunchKernel(second, one, one, arguments, 0, NULL) || hipDeviceSynchronize() ||
           *counter != 2;
}
