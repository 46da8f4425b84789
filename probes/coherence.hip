#include "coherence.h"
#include "harness/kernel.hpp"

// A poll over the link takes about a microsecond.
constexpr unsigned POLLS_FOR_THE_CPU = 1u << 25, POLLS_OF_THE_FLAG = 10000;

__device__ inline bool becomes_set(const volatile unsigned *flag, unsigned polls)
{
    while (polls-- > 0)
        if (*flag)
            return true;
    return false;
}

KERNEL handshake_kernel(volatile flags *flags, volatile referee *referee)
{
    flags->from_gpu = 1 + flags->from_cpu;
    __threadfence_system();
    referee->gpu_has_written = 1;
    referee->gpu_was_released = becomes_set(&referee->cpu_has_written, POLLS_FOR_THE_CPU);
    referee->gpu_saw_cpu = becomes_set(&flags->from_cpu, POLLS_OF_THE_FLAG);
}

void handshake_launch(flags *flags, referee *referee)
{
    handshake_kernel<<<1, 1>>>(flags, referee);
}
