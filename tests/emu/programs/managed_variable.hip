// A __managed__ variable, which the runtime allocates before main, goes back and forth.
#include <hip/hip_runtime.h>
#include <cstdio>

__managed__ int counter = 40;

__global__ void bump() { counter++; }

int main() {
  for (int round = 0; round < 2; round++) {
    bump<<<1, 1>>>();
    if (hipDeviceSynchronize() != hipSuccess) return 2;
    counter *= 2;
  }
  printf("result=%d\n", counter);
  return 0;
}
