/* What the suites that run HIP on the emulator share. Check gives each test a process of its own,
 * so each starts the runtime in the mode that it wants. */
#ifndef UMX_TESTS_EMU_GPU_H
#define UMX_TESTS_EMU_GPU_H

#include "emu/emulator.h"
#include "emu/observer.h"
#include "kernels.h"
#include "support/suite.h"

#include <stdbool.h>

#define HIP(call) ck_assert_int_eq(call, hipSuccess)

enum kind { SYSTEM, MANAGED, MANAGED_COARSE, PINNED, PINNED_COARSE, DEVICE, DEVICE_FINE };

/** Starts the runtime, and runs a first kernel so that its own set-up is over. */
void start_gpu(bool xnack);

/** The two halves of start_gpu(). Until the second, the program has no HIP event. */
void start_gpu_without_timer(bool xnack);
void create_timer(void);

/** A block that the CPU has zeroed. `system` and managed blocks start on a granule. */
void *allocate(enum kind kind, size_t bytes);

/** The same on another GPU. GPU 0 is the current one afterwards. */
void *allocate_on(int gpu, enum kind kind, size_t bytes);

/** An attribute of GPU 0. */
int attribute(hipDeviceAttribute_t which);

void increment_and_wait(void *block, size_t bytes);
void increment_on(int gpu, void *block, size_t bytes);
void prefetch_and_wait(void *block, size_t bytes, int device);

/** Reads the whole block with the CPU. */
void assert_words(const void *block, size_t bytes, unsigned expected);

/** A hipMemRangeCoherencyMode. */
uint32_t grain_of(const void *block, size_t bytes);

/** Time between two events on the null stream. */
void start_timer(void);
double stop_timer_us(void);

struct umx_emulator_counts emulator_counts(void);

#endif
