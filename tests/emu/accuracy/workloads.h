/* Work of the kinds for which times are published. Each function runs it, and returns its seconds
 * by the chosen stopwatch. A failed call ends the program. */
#ifndef UMX_TESTS_EMU_WORKLOADS_H
#define UMX_TESTS_EMU_WORKLOADS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/** How a source timed its work. */
enum stopwatch {
    BETWEEN_EVENTS, /**< One piece of work between two HIP events. */
    WORK_ALONE,     /**< By a profiler, or as the mean of a long series. */
    HOST_CLOCK,     /**< One piece of work and the wait for it. Needs the modelled host clock. */
};

void use_stopwatch(enum stopwatch chosen);

enum memory { DEVICE, PINNED };
enum sweep { WRITE, READ, SCALE, TRIAD, LONG_TRIAD, THREE_POINTS, FIVE_POINTS, UPDATE };

enum between { PEER_COPY, PEER_WRITE, PEER_FAULT, PEER_PREFETCH };

/** GPU 0 copies or writes to another, or takes managed pages from it. */
double time_between(enum between work, int peer, size_t bytes);

double time_copy(enum memory to, enum memory from, size_t bytes);
double time_prefetch(size_t bytes, int to_host);

/** As Comm|Scope does it: in a loop, in which the CPU fills the malloc block before each copy. */
double time_pageable_copy(size_t bytes, int to_host);

/** A work-item for each of @p count doubles. With @p two_per_unit, so much LDS is reserved that
 *  only two workgroups fit on a compute unit. */
double time_sweep(enum sweep sweep, enum memory memory, size_t count, unsigned workgroup,
                  int two_per_unit);

/** The sum of squares of @p count doubles, by 256 workgroups of 512. */
double time_norm(size_t count);

/** The five-point stencil on @p rows rows of 4096 doubles. */
double time_plane(size_t rows);

/** The seven-point stencil on @p planes squares of doubles. A work-item does 1 row, or 8. */
double time_volume(unsigned side, size_t planes, unsigned rows);

/** Multiply-adds that come to @p operations, a multiple of 2^28, in doubles or in floats. */
double time_arithmetic(int doubles, size_t operations);

/** One work-item follows @p steps links round @p bytes, a power of two, 64 bytes to a link. */
double time_chase(size_t bytes, size_t steps);

/** Workgroups read the same @p bytes over and over, until they have read @p total. */
double time_rereading(size_t bytes, size_t total);

#ifdef __cplusplus
}
#endif

#endif
