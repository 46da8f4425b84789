// Prints from the device, and fails an assertion there if it is given an argument.
#include "harness.h"

#include <cassert>

__global__ void speak(bool fail)
{
    unsigned item = blockIdx.x * blockDim.x + threadIdx.x;
    if (item % 50 == 0)
        printf("%s %u of %.1f\n", "item", item, 0.5 * gridDim.x);
    assert(!fail || item != 70);
}

int main(int argc, char **)
{
    speak<<<3, 100>>>(argc > 1);
    MUST(hipDeviceSynchronize());
}
