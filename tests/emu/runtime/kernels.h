/* Launchers for the kernels of the emulator's tests. None waits for its kernel. */
#ifndef UMX_TESTS_EMU_KERNELS_H
#define UMX_TESTS_EMU_KERNELS_H

#include <hip/hip_runtime_api.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum atomic_method { ADD_HARDWARE, ADD_CAS };

/** Adds 1 to every word, 16 bytes to a lane. */
void launch_increment(unsigned *words, size_t bytes, hipStream_t stream);

/** The same by a grid-stride loop, in which each workgroup passes over the whole buffer. */
void launch_increment_strided(unsigned *words, size_t bytes, unsigned workgroups);

/** Reads every word, and writes nothing unless one has all its bits set. */
void launch_read(unsigned *words, size_t bytes);

/** Each of @p workgroups reads every word. */
void launch_reread(unsigned *words, size_t bytes, unsigned workgroups);

/** Lanes write and read LDS over and over, @p stride words apart, up to 32. */
void launch_lds(unsigned *result, unsigned stride);

void launch_fill(unsigned *words, size_t bytes, unsigned value);

/** Lane i of @p lanes adds 1 to element i modulo @p addresses. */
void launch_add(enum atomic_method method, double *sums, unsigned addresses, unsigned lanes);
void launch_add_integer(unsigned *sum, unsigned lanes, hipStream_t stream);
void launch_or_integer(unsigned *word, unsigned bits);

/** One lane follows @p steps links from element 0 and stores the last index in element 1. */
void launch_chase(unsigned *links, unsigned steps);

/** Reads flags[1], sets flags[0] and control[0], waits for control[1], and then copies flags[1] to
 *  control[2]. */
void launch_handshake(unsigned *flags, unsigned *control);

/** Recurses @p depth calls deep, with a local array in each, and stores a sum in @p result. */
void launch_recursion(unsigned *result, unsigned depth);

/** One wave runs for @p cycles of its clock. */
void launch_delay(unsigned cycles, hipStream_t stream);

/** One work-item calls printf @p count times, and prints nothing. */
void launch_empty_prints(unsigned count);

/** Each of @p waves runs for @p cycles, all at the same time. */
void launch_delay_in_waves(unsigned cycles, unsigned waves);

void launch_trap(void);

/** Runs an instruction on the global data share, which the emulator lacks. */
void launch_unsupported(void);

#ifdef __cplusplus
}
#endif

#endif
