/* Small helpers that C lacks. */
#ifndef UMX_BASE_UTIL_H
#define UMX_BASE_UTIL_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define UMX_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define UMX_KIB ((size_t)1 << 10)
#define UMX_MIB ((size_t)1 << 20)
#define UMX_GIB ((size_t)1 << 30)

/** Whether a file's name is "-", which stands for standard input or standard output. */
static inline bool umx_is_standard(const char *path)
{
    return path[0] == '-' && !path[1];
}

/** @p unit is a power of two. */
static inline uintptr_t umx_round_down(uintptr_t value, uintptr_t unit)
{
    return value & ~(unit - 1);
}

static inline uintptr_t umx_round_up(uintptr_t value, uintptr_t unit)
{
    return umx_round_down(value + unit - 1, unit);
}

/** Orders doubles, for qsort(). */
static inline int umx_ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/** The monotonic clock. */
static inline double umx_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#endif
