#include "emu/isa/engines.h"

#ifdef ISA_HAVE_AVX2

static bool has_avx2(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
}

static bool has_avx512(void)
{
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
           __builtin_cpu_supports("avx512cd");
}

isa_executor *isa_best_executor(const char *limit)
{
    if (!has_avx2() || (limit && strcmp(limit, "baseline") == 0))
        return isa_execute;
    if (!has_avx512() || (limit && strcmp(limit, "avx2") == 0))
        return isa_execute_avx2;
    return isa_execute_avx512;
}

#else

isa_executor *isa_best_executor(const char *limit)
{
    (void)limit;
    return isa_execute;
}

#endif
