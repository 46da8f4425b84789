/* The kernels of the interpreter's benchmark. Each launcher waits for its kernel, and like the
 * other calls returns a HIP status, which is 0 for success. */
#ifndef UMX_TESTS_BENCH_EMU_KERNELS_H
#define UMX_TESTS_BENCH_EMU_KERNELS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { BENCH_GROUP = 256, BENCH_DEGREE = 32 };

int bench_allocate(double **array, size_t count);
int bench_copy(double *to, const double *from, size_t count);

/** a[i] = b[i] + 3 c[i]. As for the others, @p count is a multiple of BENCH_GROUP. */
int bench_triad(double *a, const double *b, const double *c, size_t count);
/** a[i] = a polynomial in b[i] whose coefficients are all c[i]. */
int bench_polynomial(double *a, const double *b, const double *c, size_t count);
/** a[i] = b[i] / c[i]. */
int bench_divide(double *a, const double *b, const double *c, size_t count);
/** a[g] = the dot product of workgroup g's parts of b and c, summed in LDS. */
int bench_dot(double *a, const double *b, const double *c, size_t count);

#ifdef __cplusplus
}
#endif

#endif
