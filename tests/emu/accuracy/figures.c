/* Runs the work behind each published figure of the GPU or node that the argument names. It prints
 * a line for each: the role, the quantity, the bytes, and the modelled and the published seconds.
 *
 * The role is "seen" if a parameter is taken from that figure or the model's form was chosen with
 * it in view, and otherwise "held-out". A figure that has guided a change must become "seen".
 *
 * A time in the tables below is from the source that the catalogue names for its quantity. It is
 * kept out of the catalogue so that no model can draw on it. */
#include "base/util.h"
#include "gpus/published.h"
#include "workloads.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define SEEN "seen"
#define HELD_OUT "held-out"

struct figure {
    const char *role;
    const char *quantity;
    size_t bytes;
    double (*model)(const struct figure *figure);
    int first, second; /**< What the model makes of these, it says. */
    double us;         /**< The published time, or 0 if the catalogue has it. */
};

/** Work that is too large to run is taken to grow as it does from @p some to twice as much. */
static double extended(double once, double twice, double some, double all)
{
    return twice + (twice - once) * (all / some - 2);
}

/** To the first memory from the second. */
static double copy(const struct figure *f)
{
    return time_copy((enum memory)f->first, (enum memory)f->second, f->bytes);
}

/** To the host if the first is 1. */
static double prefetch(const struct figure *f)
{
    return time_prefetch(f->bytes, f->first);
}

/** Likewise. From 32 MiB the pages migrate, which is slow to emulate, so two sizes serve all. */
static double pageable_copy(const struct figure *f)
{
    const size_t some = 32 * UMX_MIB;
    static double once[2], twice[2];
    if (f->bytes < some)
        return time_pageable_copy(f->bytes, f->first);
    if (once[f->first] == 0) {
        once[f->first] = time_pageable_copy(some, f->first);
        twice[f->first] = time_pageable_copy(2 * some, f->first);
    }
    return extended(once[f->first], twice[f->first], (double)some, (double)f->bytes);
}

static size_t doubles_of(const struct figure *f)
{
    static const size_t arrays[] = {
        [WRITE] = 1,      [READ] = 1,         [SCALE] = 2,       [TRIAD] = 3,
        [LONG_TRIAD] = 4, [THREE_POINTS] = 2, [FIVE_POINTS] = 2, [UPDATE] = 5};
    return f->bytes / sizeof(double) / arrays[f->first];
}

/** The first is the sweep, and the second its memory. */
static double sweep(const struct figure *f)
{
    return time_sweep((enum sweep)f->first, (enum memory)f->second, doubles_of(f), 256, 0);
}

/** The first is the sweep. The second is the size of the two workgroups on each unit, or 0. */
static double sweep_from(const struct figure *f, size_t some)
{
    unsigned workgroup = f->second ? (unsigned)f->second : 256;
    return extended(time_sweep((enum sweep)f->first, DEVICE, some, workgroup, f->second),
                    time_sweep((enum sweep)f->first, DEVICE, 2 * some, workgroup, f->second),
                    (double)some, (double)doubles_of(f));
}

static double long_sweep(const struct figure *f)
{
    return sweep_from(f, (size_t)1 << 20);
}

/** For a GPU on which the kernel's start would hide the latency of the loads in a shorter run. */
static double longer_sweep(const struct figure *f)
{
    return sweep_from(f, (size_t)1 << 22);
}

static double norm(const struct figure *f)
{
    return extended(time_norm(2 * UMX_MIB), time_norm(4 * UMX_MIB), 16 * UMX_MIB, (double)f->bytes);
}

static double plane(const struct figure *f)
{
    (void)f;
    return extended(time_plane(256), time_plane(512), 256, 4096);
}

/** The first is the side of a cube, and the second the rows for each work-item. */
static double volume(const struct figure *f)
{
    unsigned side = (unsigned)f->first, rows = (unsigned)f->second;
    return extended(time_volume(side, 6, rows), time_volume(side, 12, rows), 6, side - 2);
}

/** In doubles if the first is 1. */
static double arithmetic(const struct figure *f)
{
    const size_t some = (size_t)1 << 28;
    return extended(time_arithmetic(f->first, some), time_arithmetic(f->first, 2 * some),
                    (double)some, 1e12);
}

/** For one link, round the power of two nearest to the published size. */
static double chase(const struct figure *f)
{
    size_t bytes = 4096;
    while (bytes + bytes / 2 < f->bytes)
        bytes *= 2;
    size_t steps = bytes / 64 < 16384 ? 16384 : bytes / 64;
    return (time_chase(bytes, 3 * steps) - time_chase(bytes, 2 * steps)) / (double)steps;
}

static double rereading(const struct figure *f)
{
    const size_t some = 32 * UMX_MIB;
    double each = time_rereading(2 * UMX_MIB, 2 * some) - time_rereading(2 * UMX_MIB, some);
    return each * (double)f->bytes / (double)some;
}

/** The first is the work, and the second the peer. */
static double between(const struct figure *f)
{
    const size_t some = 8 * UMX_MIB;
    enum between work = (enum between)f->first;
    if (f->bytes <= 2 * some)
        return time_between(work, f->second, f->bytes);
    return extended(time_between(work, f->second, some), time_between(work, f->second, 2 * some),
                    (double)some, (double)f->bytes);
}

/** As copy(), for sizes that are too large to run. */
static double long_copy(const struct figure *f)
{
    const size_t some = 16 * UMX_MIB;
    enum memory to = (enum memory)f->first, from = (enum memory)f->second;
    return extended(time_copy(to, from, some), time_copy(to, from, 2 * some), (double)some,
                    (double)f->bytes);
}

/* Pearson's figures for one die. */
static const struct figure mi250x[] = {
    {HELD_OUT, "pinned-copy-in", UMX_KIB, copy, DEVICE, PINNED, 12.82},
    {SEEN, "pinned-copy-in", 4 * UMX_KIB, copy, DEVICE, PINNED, 0},
    {HELD_OUT, "pinned-copy-in", 16 * UMX_KIB, copy, DEVICE, PINNED, 13.44},
    {SEEN, "pinned-copy-in", 128 * UMX_KIB, copy, DEVICE, PINNED, 19.97},
    {HELD_OUT, "pinned-copy-in", 256 * UMX_KIB, copy, DEVICE, PINNED, 23.07},
    {HELD_OUT, "pinned-copy-in", 512 * UMX_KIB, copy, DEVICE, PINNED, 34.02},
    {HELD_OUT, "pinned-copy-in", UMX_MIB, copy, DEVICE, PINNED, 0},
    {HELD_OUT, "pinned-copy-in", 4 * UMX_MIB, copy, DEVICE, PINNED, 181.3},
    {HELD_OUT, "pinned-copy-in", 8 * UMX_MIB, copy, DEVICE, PINNED, 349.3},
    {HELD_OUT, "pinned-copy-in", 16 * UMX_MIB, copy, DEVICE, PINNED, 0},
    {HELD_OUT, "pinned-copy-out", UMX_KIB, copy, PINNED, DEVICE, 13.09},
    {SEEN, "pinned-copy-out", 4 * UMX_KIB, copy, PINNED, DEVICE, 0},
    {HELD_OUT, "pinned-copy-out", 16 * UMX_KIB, copy, PINNED, DEVICE, 13.93},
    {HELD_OUT, "pinned-copy-out", 128 * UMX_KIB, copy, PINNED, DEVICE, 19.85},
    {HELD_OUT, "pinned-copy-out", 256 * UMX_KIB, copy, PINNED, DEVICE, 23.72},
    {HELD_OUT, "pinned-copy-out", 512 * UMX_KIB, copy, PINNED, DEVICE, 34.27},
    {HELD_OUT, "pinned-copy-out", UMX_MIB, copy, PINNED, DEVICE, 0},
    {HELD_OUT, "pinned-copy-out", 4 * UMX_MIB, copy, PINNED, DEVICE, 183.9},
    {HELD_OUT, "pinned-copy-out", 8 * UMX_MIB, copy, PINNED, DEVICE, 350.9},
    {HELD_OUT, "pinned-copy-out", 16 * UMX_MIB, copy, PINNED, DEVICE, 0},
    {HELD_OUT, "pageable-copy-in", UMX_KIB, pageable_copy, 0, 0, 6.942},
    {SEEN, "pageable-copy-in", 4 * UMX_KIB, pageable_copy, 0, 0, 0},
    {HELD_OUT, "pageable-copy-in", 16 * UMX_KIB, pageable_copy, 0, 0, 9.803},
    {SEEN, "pageable-copy-in", 128 * UMX_KIB, pageable_copy, 0, 0, 15.46},
    {HELD_OUT, "pageable-copy-in", 256 * UMX_KIB, pageable_copy, 0, 0, 19.1},
    {SEEN, "pageable-copy-in", 512 * UMX_KIB, pageable_copy, 0, 0, 30.77},
    {HELD_OUT, "pageable-copy-in", UMX_MIB, pageable_copy, 0, 0, 0},
    {HELD_OUT, "pageable-copy-in", 4 * UMX_MIB, pageable_copy, 0, 0, 185},
    {HELD_OUT, "pageable-copy-in", 8 * UMX_MIB, pageable_copy, 0, 0, 361.8},
    {HELD_OUT, "pageable-copy-in", 16 * UMX_MIB, pageable_copy, 0, 0, 0},
    {SEEN, "pageable-copy-in", 32 * UMX_MIB, pageable_copy, 0, 0, 9774},
    {SEEN, "pageable-copy-in", 64 * UMX_MIB, pageable_copy, 0, 0, 0},
    {SEEN, "pageable-copy-in", 128 * UMX_MIB, pageable_copy, 0, 0, 37320},
    {HELD_OUT, "pageable-copy-in", 256 * UMX_MIB, pageable_copy, 0, 0, 74400},
    {HELD_OUT, "pageable-copy-out", UMX_KIB, pageable_copy, 1, 0, 9.005},
    {SEEN, "pageable-copy-out", 4 * UMX_KIB, pageable_copy, 1, 0, 0},
    {HELD_OUT, "pageable-copy-out", 16 * UMX_KIB, pageable_copy, 1, 0, 11.23},
    {SEEN, "pageable-copy-out", 128 * UMX_KIB, pageable_copy, 1, 0, 14.54},
    {HELD_OUT, "pageable-copy-out", 256 * UMX_KIB, pageable_copy, 1, 0, 19.53},
    {SEEN, "pageable-copy-out", 512 * UMX_KIB, pageable_copy, 1, 0, 33.82},
    {HELD_OUT, "pageable-copy-out", UMX_MIB, pageable_copy, 1, 0, 0},
    {HELD_OUT, "pageable-copy-out", 4 * UMX_MIB, pageable_copy, 1, 0, 230},
    {HELD_OUT, "pageable-copy-out", 8 * UMX_MIB, pageable_copy, 1, 0, 452.4},
    {HELD_OUT, "pageable-copy-out", 16 * UMX_MIB, pageable_copy, 1, 0, 0},
    {SEEN, "pageable-copy-out", 32 * UMX_MIB, pageable_copy, 1, 0, 9636},
    {SEEN, "pageable-copy-out", 64 * UMX_MIB, pageable_copy, 1, 0, 0},
    {SEEN, "pageable-copy-out", 128 * UMX_MIB, pageable_copy, 1, 0, 36870},
    {HELD_OUT, "pageable-copy-out", 256 * UMX_MIB, pageable_copy, 1, 0, 73420},
    {HELD_OUT, "copy-in-die", UMX_KIB, copy, DEVICE, DEVICE, 7.242},
    {SEEN, "copy-in-die", 4 * UMX_KIB, copy, DEVICE, DEVICE, 0},
    {HELD_OUT, "copy-in-die", 16 * UMX_KIB, copy, DEVICE, DEVICE, 10.82},
    {SEEN, "copy-in-die", 128 * UMX_KIB, copy, DEVICE, DEVICE, 12.88},
    {HELD_OUT, "copy-in-die", 256 * UMX_KIB, copy, DEVICE, DEVICE, 13.04},
    {SEEN, "copy-in-die", 512 * UMX_KIB, copy, DEVICE, DEVICE, 13.2},
    {SEEN, "copy-in-die", UMX_MIB, copy, DEVICE, DEVICE, 0},
    {HELD_OUT, "copy-in-die", 4 * UMX_MIB, copy, DEVICE, DEVICE, 18.42},
    {SEEN, "copy-in-die", 8 * UMX_MIB, copy, DEVICE, DEVICE, 25},
    {SEEN, "copy-in-die", 16 * UMX_MIB, copy, DEVICE, DEVICE, 0},
    {HELD_OUT, "prefetch-to-device", UMX_KIB, prefetch, 0, 0, 76.53},
    {HELD_OUT, "prefetch-to-device", 16 * UMX_KIB, prefetch, 0, 0, 78.84},
    {HELD_OUT, "prefetch-to-device", 128 * UMX_KIB, prefetch, 0, 0, 94.47},
    {HELD_OUT, "prefetch-to-device", 256 * UMX_KIB, prefetch, 0, 0, 115.1},
    {HELD_OUT, "prefetch-to-device", 512 * UMX_KIB, prefetch, 0, 0, 159.4},
    {HELD_OUT, "prefetch-to-device", UMX_MIB, prefetch, 0, 0, 0},
    {HELD_OUT, "prefetch-to-device", 4 * UMX_MIB, prefetch, 0, 0, 807.2},
    {HELD_OUT, "prefetch-to-device", 8 * UMX_MIB, prefetch, 0, 0, 1578},
    {HELD_OUT, "prefetch-to-host", UMX_KIB, prefetch, 1, 0, 200.1},
    {HELD_OUT, "prefetch-to-host", 16 * UMX_KIB, prefetch, 1, 0, 202.1},
    {HELD_OUT, "prefetch-to-host", 128 * UMX_KIB, prefetch, 1, 0, 212.7},
    {HELD_OUT, "prefetch-to-host", 256 * UMX_KIB, prefetch, 1, 0, 228.6},
    {HELD_OUT, "prefetch-to-host", 512 * UMX_KIB, prefetch, 1, 0, 256.8},
    {HELD_OUT, "prefetch-to-host", UMX_MIB, prefetch, 1, 0, 0},
    {HELD_OUT, "prefetch-to-host", 4 * UMX_MIB, prefetch, 1, 0, 667.1},
    {HELD_OUT, "prefetch-to-host", 8 * UMX_MIB, prefetch, 1, 0, 1155},
    {HELD_OUT, "zero-copy-read", 16 * UMX_KIB, sweep, READ, PINNED, 13.42},
    {SEEN, "zero-copy-read", 128 * UMX_KIB, sweep, READ, PINNED, 15.26},
    {HELD_OUT, "zero-copy-read", 256 * UMX_KIB, sweep, READ, PINNED, 18.89},
    {SEEN, "zero-copy-read", 512 * UMX_KIB, sweep, READ, PINNED, 29.31},
    {SEEN, "zero-copy-read", UMX_MIB, sweep, READ, PINNED, 0},
    {HELD_OUT, "zero-copy-read", 4 * UMX_MIB, sweep, READ, PINNED, 173.2},
    {SEEN, "zero-copy-read", 8 * UMX_MIB, sweep, READ, PINNED, 337.2},
    {HELD_OUT, "zero-copy-read", 16 * UMX_MIB, sweep, READ, PINNED, 0},
    {HELD_OUT, "zero-copy-write", 16 * UMX_KIB, sweep, WRITE, PINNED, 13.3},
    {SEEN, "zero-copy-write", 128 * UMX_KIB, sweep, WRITE, PINNED, 17.97},
    {HELD_OUT, "zero-copy-write", 256 * UMX_KIB, sweep, WRITE, PINNED, 23.1},
    {SEEN, "zero-copy-write", 512 * UMX_KIB, sweep, WRITE, PINNED, 32.96},
    {SEEN, "zero-copy-write", UMX_MIB, sweep, WRITE, PINNED, 0},
    {HELD_OUT, "zero-copy-write", 4 * UMX_MIB, sweep, WRITE, PINNED, 167},
    {HELD_OUT, "zero-copy-write", 8 * UMX_MIB, sweep, WRITE, PINNED, 323.9},
    {HELD_OUT, "zero-copy-write", 16 * UMX_MIB, sweep, WRITE, PINNED, 0},
    {SEEN, "write-in-die", 4 * UMX_KIB, sweep, WRITE, DEVICE, 0},
    {HELD_OUT, "write-in-die", 16 * UMX_KIB, sweep, WRITE, DEVICE, 12.26},
    {SEEN, "write-in-die", 128 * UMX_KIB, sweep, WRITE, DEVICE, 12.28},
    {HELD_OUT, "write-in-die", 256 * UMX_KIB, sweep, WRITE, DEVICE, 12.5},
    {SEEN, "write-in-die", 512 * UMX_KIB, sweep, WRITE, DEVICE, 12.55},
    {SEEN, "write-in-die", UMX_MIB, sweep, WRITE, DEVICE, 0},
    {HELD_OUT, "write-in-die", 4 * UMX_MIB, sweep, WRITE, DEVICE, 13.37},
    {SEEN, "write-in-die", 8 * UMX_MIB, sweep, WRITE, DEVICE, 14.44},
    {SEEN, "write-in-die", 16 * UMX_MIB, sweep, WRITE, DEVICE, 0},
    {HELD_OUT, "write-in-die", UMX_GIB, long_sweep, WRITE, 0, 0},
    {0},
};

/* AMD's lab notes give the times of the kernels alone. */
static const struct figure lab_notes[] = {
    {HELD_OUT, "jacobi-update", 640 * UMX_MIB, long_sweep, UPDATE, 0, 0},
    {HELD_OUT, "jacobi-norm", 128 * UMX_MIB, norm, 0, 0, 0},
    {SEEN, "jacobi-stencil", 256 * UMX_MIB, plane, 0, 0, 0},
    {SEEN, "laplacian", 2 * UMX_GIB, volume, 512, 1, 0},
    {HELD_OUT, "laplacian-tiled", 2 * UMX_GIB, volume, 512, 8, 0},
    {HELD_OUT, "laplacian-tiled", 16 * UMX_GIB, volume, 1024, 8, 0},
    {0},
};

static const struct figure mi210[] = {
    {SEEN, "write-by-64", UMX_GIB, long_sweep, WRITE, 64, 0},
    {HELD_OUT, "write-by-256", UMX_GIB, long_sweep, WRITE, 256, 0},
    {HELD_OUT, "write-by-1024", UMX_GIB, long_sweep, WRITE, 1024, 0},
    {SEEN, "read-by-64", UMX_GIB, long_sweep, READ, 64, 0},
    {HELD_OUT, "read-by-256", UMX_GIB, long_sweep, READ, 256, 0},
    {HELD_OUT, "read-by-512", UMX_GIB, long_sweep, READ, 512, 0},
    {SEEN, "scale-by-64", 2 * UMX_GIB, long_sweep, SCALE, 64, 0},
    {HELD_OUT, "scale-by-1024", 2 * UMX_GIB, long_sweep, SCALE, 1024, 0},
    {HELD_OUT, "triad-by-64", 3 * UMX_GIB, long_sweep, TRIAD, 64, 0},
    {HELD_OUT, "triad-by-256", 3 * UMX_GIB, long_sweep, TRIAD, 256, 0},
    {HELD_OUT, "triad-by-1024", 3 * UMX_GIB, long_sweep, TRIAD, 1024, 0},
    {HELD_OUT, "three-points-by-256", 2 * UMX_GIB, long_sweep, THREE_POINTS, 256, 0},
    {SEEN, "three-points-by-1024", 2 * UMX_GIB, long_sweep, THREE_POINTS, 1024, 0},
    {HELD_OUT, "five-points-by-256", 2 * UMX_GIB, long_sweep, FIVE_POINTS, 256, 0},
    {SEEN, "five-points-by-1024", 2 * UMX_GIB, long_sweep, FIVE_POINTS, 1024, 0},
    {SEEN, "short-scale", 192304, sweep, SCALE, DEVICE, 0},
    {HELD_OUT, "short-scale", 305120, sweep, SCALE, DEVICE, 2.134},
    {SEEN, "short-scale", 522848, sweep, SCALE, DEVICE, 2.244},
    {HELD_OUT, "short-scale", 1045120, sweep, SCALE, DEVICE, 2.408},
    {SEEN, "short-scale", 2089104, sweep, SCALE, DEVICE, 2.831},
    {HELD_OUT, "short-scale", 3069536, sweep, SCALE, DEVICE, 3.234},
    {SEEN, "short-scale", 4870912, sweep, SCALE, DEVICE, 0},
    {HELD_OUT, "short-scale", 7156912, sweep, SCALE, DEVICE, 6.229},
    {HELD_OUT, "short-scale", 12265648, sweep, SCALE, DEVICE, 11.32},
    {HELD_OUT, "short-scale", 42021232, sweep, SCALE, DEVICE, 0},
    {HELD_OUT, "fp64-operations", 0, arithmetic, 1, 0, 0},
    {HELD_OUT, "fp32-operations", 0, arithmetic, 0, 0, 0},
    {HELD_OUT, "reread-from-l2", 2 * UMX_MIB, rereading, 0, 0, 0},
    {SEEN, "chase", 9 * UMX_KIB, chase, 0, 0, 0},
    {SEEN, "chase", 933 * UMX_KIB, chase, 0, 0, 0},
    {HELD_OUT, "chase", 26613 * UMX_KIB, chase, 0, 0, 0},
    {0},
};

/* Pearson's figures between dies. */
static const struct figure frontier[] = {
    {HELD_OUT, "copy-0-1", 4 * UMX_KIB, between, PEER_COPY, 1, 12.4},
    {HELD_OUT, "copy-0-1", UMX_MIB, between, PEER_COPY, 1, 32.06},
    {SEEN, "copy-0-1", UMX_GIB, between, PEER_COPY, 1, 21100},
    {HELD_OUT, "copy-0-6", 4 * UMX_KIB, between, PEER_COPY, 6, 13.01},
    {HELD_OUT, "copy-0-6", UMX_MIB, between, PEER_COPY, 6, 33.69},
    {HELD_OUT, "copy-0-6", UMX_GIB, between, PEER_COPY, 6, 21080},
    {SEEN, "copy-0-2", 4 * UMX_KIB, between, PEER_COPY, 2, 13.1},
    {HELD_OUT, "copy-0-2", UMX_MIB, between, PEER_COPY, 2, 41.32},
    {SEEN, "copy-0-2", UMX_GIB, between, PEER_COPY, 2, 29060},
    {HELD_OUT, "copy-0-3", 4 * UMX_KIB, between, PEER_COPY, 3, 12.62},
    {HELD_OUT, "copy-0-3", UMX_MIB, between, PEER_COPY, 3, 39.22},
    {HELD_OUT, "copy-0-3", UMX_GIB, between, PEER_COPY, 3, 28590},
    {HELD_OUT, "copy-0-4", 4 * UMX_KIB, between, PEER_COPY, 4, 13.07},
    {HELD_OUT, "copy-0-4", UMX_MIB, between, PEER_COPY, 4, 40.86},
    {HELD_OUT, "copy-0-4", UMX_GIB, between, PEER_COPY, 4, 28600},
    {HELD_OUT, "copy-0-5", 4 * UMX_KIB, between, PEER_COPY, 5, 12.64},
    {HELD_OUT, "copy-0-5", UMX_MIB, between, PEER_COPY, 5, 39.77},
    {HELD_OUT, "copy-0-5", UMX_GIB, between, PEER_COPY, 5, 29030},
    {HELD_OUT, "copy-0-7", 4 * UMX_KIB, between, PEER_COPY, 7, 12.58},
    {HELD_OUT, "copy-0-7", UMX_MIB, between, PEER_COPY, 7, 32.12},
    {HELD_OUT, "copy-0-7", UMX_GIB, between, PEER_COPY, 7, 21100},
    {HELD_OUT, "write-0-1", 4 * UMX_KIB, between, PEER_WRITE, 1, 12.28},
    {SEEN, "write-0-1", UMX_MIB, between, PEER_WRITE, 1, 19.28},
    {HELD_OUT, "write-0-1", UMX_GIB, between, PEER_WRITE, 1, 7060},
    {HELD_OUT, "write-0-6", 4 * UMX_KIB, between, PEER_WRITE, 6, 12.26},
    {HELD_OUT, "write-0-6", UMX_MIB, between, PEER_WRITE, 6, 25.61},
    {HELD_OUT, "write-0-6", UMX_GIB, between, PEER_WRITE, 6, 13910},
    {SEEN, "write-0-2", 4 * UMX_KIB, between, PEER_WRITE, 2, 12.29},
    {SEEN, "write-0-2", UMX_MIB, between, PEER_WRITE, 2, 38.67},
    {SEEN, "write-0-2", UMX_GIB, between, PEER_WRITE, 2, 27650},
    {HELD_OUT, "write-0-3", 4 * UMX_KIB, between, PEER_WRITE, 3, 12.25},
    {HELD_OUT, "write-0-3", UMX_MIB, between, PEER_WRITE, 3, 40.52},
    {HELD_OUT, "write-0-3", UMX_GIB, between, PEER_WRITE, 3, 28590},
    {HELD_OUT, "write-0-4", 4 * UMX_KIB, between, PEER_WRITE, 4, 12.26},
    {HELD_OUT, "write-0-4", UMX_MIB, between, PEER_WRITE, 4, 40.5},
    {HELD_OUT, "write-0-4", UMX_GIB, between, PEER_WRITE, 4, 28590},
    {HELD_OUT, "write-0-5", 4 * UMX_KIB, between, PEER_WRITE, 5, 12.26},
    {HELD_OUT, "write-0-5", UMX_MIB, between, PEER_WRITE, 5, 42.08},
    {HELD_OUT, "write-0-5", UMX_GIB, between, PEER_WRITE, 5, 29850},
    {HELD_OUT, "write-0-7", 4 * UMX_KIB, between, PEER_WRITE, 7, 12.26},
    {HELD_OUT, "write-0-7", UMX_MIB, between, PEER_WRITE, 7, 27.34},
    {HELD_OUT, "write-0-7", UMX_GIB, between, PEER_WRITE, 7, 15010},
    {HELD_OUT, "fault-0-4", 4 * UMX_KIB, between, PEER_FAULT, 4, 2256},
    {HELD_OUT, "fault-0-4", UMX_MIB, between, PEER_FAULT, 4, 2779},
    {HELD_OUT, "fault-0-4", 16 * UMX_MIB, between, PEER_FAULT, 4, 8387},
    {HELD_OUT, "fault-0-4", UMX_GIB, between, PEER_FAULT, 4, 360800},
    {HELD_OUT, "prefetch-0-4", 4 * UMX_KIB, between, PEER_PREFETCH, 4, 262.5},
    {HELD_OUT, "prefetch-0-4", UMX_MIB, between, PEER_PREFETCH, 4, 533.7},
    {HELD_OUT, "prefetch-0-4", 16 * UMX_MIB, between, PEER_PREFETCH, 4, 4889},
    {HELD_OUT, "prefetch-0-4", UMX_GIB, between, PEER_PREFETCH, 4, 288800},
    {0},
};

/** Microseconds, for a figure that is published as a rate in GB/s. */
#define AT_RATE(bytes, rate) ((double)(bytes) / (rate) / 1e3)

/* The sweeps are Ernst's, and the copies Wahlgren's or from ROCm's documentation. His
 * lowest occupancy is one workgroup of 32 on each unit, which two of 16 stand for. */
static const struct figure mi300a[] = {
    {HELD_OUT, "write-by-1024", UMX_GIB, long_sweep, WRITE, 1024, AT_RATE(UMX_GIB, 3069)},
    {HELD_OUT, "read-by-1024", UMX_GIB, long_sweep, READ, 1024, AT_RATE(UMX_GIB, 2677)},
    {HELD_OUT, "scale-by-1024", 2 * UMX_GIB, long_sweep, SCALE, 1024, AT_RATE(2 * UMX_GIB, 2956)},
    {SEEN, "triad-by-16", 4 * UMX_GIB, long_sweep, LONG_TRIAD, 16, AT_RATE(4 * UMX_GIB, 335)},
    {SEEN, "read-by-288", UMX_GIB, longer_sweep, READ, 288, AT_RATE(UMX_GIB, 1614)},
    {HELD_OUT, "triad-by-288", 4 * UMX_GIB, longer_sweep, LONG_TRIAD, 288,
     AT_RATE(4 * UMX_GIB, 2620)},
    {HELD_OUT, "triad-by-1024", 4 * UMX_GIB, long_sweep, LONG_TRIAD, 1024,
     AT_RATE(4 * UMX_GIB, 3034)},
    {HELD_OUT, "copy-in", 4096, copy, DEVICE, PINNED, AT_RATE(4096, 0.488303)},
    {SEEN, "copy-in", 102400, copy, DEVICE, PINNED, AT_RATE(102400, 9.49743)},
    {SEEN, "copy-in", 1024000, copy, DEVICE, PINNED, AT_RATE(1024000, 38.6711)},
    {HELD_OUT, "copy-in", 16855040, copy, DEVICE, PINNED, AT_RATE(16855040, 56.5121)},
    {HELD_OUT, "copy-out", 4096, copy, PINNED, DEVICE, AT_RATE(4096, 0.499691)},
    {HELD_OUT, "copy-out", 102400, copy, PINNED, DEVICE, AT_RATE(102400, 10.1851)},
    {HELD_OUT, "copy-out", 1024000, copy, PINNED, DEVICE, AT_RATE(1024000, 40.1371)},
    {HELD_OUT, "copy-out", 16855040, copy, PINNED, DEVICE, AT_RATE(16855040, 56.562)},
    {HELD_OUT, "copy-in-gpu", 4096, copy, DEVICE, DEVICE, AT_RATE(4096, 2.18897)},
    {HELD_OUT, "copy-in-gpu", 102400, copy, DEVICE, DEVICE, AT_RATE(102400, 50.8133)},
    {SEEN, "copy-in-gpu", 1024000, copy, DEVICE, DEVICE, AT_RATE(1024000, 474.861)},
    {HELD_OUT, "copy-in-gpu", 16855040, copy, DEVICE, DEVICE, AT_RATE(16855040, 1911.12)},
    {HELD_OUT, "copy-in-gpu", 67186688, long_copy, DEVICE, DEVICE, AT_RATE(67186688, 1933.43)},
    {SEEN, "copy-0-1", UMX_GIB, between, PEER_COPY, 1, AT_RATE(UMX_GIB, 93.2)},
    {SEEN, "write-0-1", UMX_GIB, between, PEER_WRITE, 1, AT_RATE(UMX_GIB, 103.5)},
    {0},
};

/* Wahlgren timed each pageable copy alone, by the host's clock. */
static const struct figure mi300a_pageable[] = {
    {SEEN, "pageable-copy-in", 1024, pageable_copy, 0, 0, 0},
    {SEEN, "pageable-copy-in", 1024000, pageable_copy, 0, 0, 0},
    {HELD_OUT, "pageable-copy-out", 4096, pageable_copy, 1, 0, AT_RATE(4096, 0.642828)},
    {HELD_OUT, "pageable-copy-out", 102400, pageable_copy, 1, 0, AT_RATE(102400, 6.384)},
    {HELD_OUT, "pageable-copy-out", 1024000, pageable_copy, 1, 0, AT_RATE(1024000, 13.8898)},
    {HELD_OUT, "pageable-copy-out", 16855040, pageable_copy, 1, 0, AT_RATE(16855040, 55.9181)},
    {0},
};

/* Wahlgren ran the same benchmark on an MI250X. It uses no events. */
static const struct figure mi250x_series[] = {
    {SEEN, "copy-in", 4096, copy, DEVICE, PINNED, AT_RATE(4096, 0.724192)},
    {SEEN, "copy-in", 102400, copy, DEVICE, PINNED, AT_RATE(102400, 8.65631)},
    {SEEN, "copy-in", 1024000, copy, DEVICE, PINNED, AT_RATE(1024000, 21.0813)},
    {SEEN, "copy-in", 16855040, copy, DEVICE, PINNED, AT_RATE(16855040, 24.8708)},
    {SEEN, "copy-out", 4096, copy, PINNED, DEVICE, AT_RATE(4096, 0.732234)},
    {SEEN, "copy-out", 102400, copy, PINNED, DEVICE, AT_RATE(102400, 8.79819)},
    {SEEN, "copy-out", 1024000, copy, PINNED, DEVICE, AT_RATE(1024000, 21.202)},
    {SEEN, "copy-out", 16855040, copy, PINNED, DEVICE, AT_RATE(16855040, 24.7239)},
    {SEEN, "copy-in-gpu", 4096, copy, DEVICE, DEVICE, AT_RATE(4096, 1.91245)},
    {SEEN, "copy-in-gpu", 102400, copy, DEVICE, DEVICE, AT_RATE(102400, 47.9639)},
    {SEEN, "copy-in-gpu", 1024000, copy, DEVICE, DEVICE, AT_RATE(1024000, 406.207)},
    {SEEN, "copy-in-gpu", 16855040, copy, DEVICE, DEVICE, AT_RATE(16855040, 605.448)},
    {0},
};

static const struct figure mi250x_pageable[] = {
    {SEEN, "pageable-copy-in", 4096, pageable_copy, 0, 0, AT_RATE(4096, 0.692212)},
    {SEEN, "pageable-copy-in", 102400, pageable_copy, 0, 0, AT_RATE(102400, 8.58306)},
    {SEEN, "pageable-copy-in", 1024000, pageable_copy, 0, 0, AT_RATE(1024000, 12.7658)},
    {SEEN, "pageable-copy-in", 16855040, pageable_copy, 0, 0, AT_RATE(16855040, 24.7203)},
    {SEEN, "pageable-copy-out", 4096, pageable_copy, 1, 0, AT_RATE(4096, 0.623007)},
    {SEEN, "pageable-copy-out", 102400, pageable_copy, 1, 0, AT_RATE(102400, 7.48028)},
    {SEEN, "pageable-copy-out", 1024000, pageable_copy, 1, 0, AT_RATE(1024000, 11.4173)},
    {SEEN, "pageable-copy-out", 16855040, pageable_copy, 1, 0, AT_RATE(16855040, 24.593)},
    {0},
};

static const struct figure mi300x[] = {
    {HELD_OUT, "write-by-1024", UMX_GIB, long_sweep, WRITE, 1024, AT_RATE(UMX_GIB, 4801)},
    {HELD_OUT, "read-by-1024", UMX_GIB, long_sweep, READ, 1024, AT_RATE(UMX_GIB, 4199)},
    {SEEN, "triad-by-16", 4 * UMX_GIB, long_sweep, LONG_TRIAD, 16, AT_RATE(4 * UMX_GIB, 454)},
    {SEEN, "read-by-288", UMX_GIB, longer_sweep, READ, 288, AT_RATE(UMX_GIB, 2153)},
    {HELD_OUT, "triad-by-288", 4 * UMX_GIB, longer_sweep, LONG_TRIAD, 288,
     AT_RATE(4 * UMX_GIB, 3735)},
    {HELD_OUT, "triad-by-1024", 4 * UMX_GIB, long_sweep, LONG_TRIAD, 1024,
     AT_RATE(4 * UMX_GIB, 3866)},
    {HELD_OUT, "copy-in-gpu", 64 * UMX_MIB, long_copy, DEVICE, DEVICE,
     AT_RATE(64 * UMX_MIB, 1689.85)},
    {SEEN, "copy-out", UMX_GIB, long_copy, PINNED, DEVICE, AT_RATE(UMX_GIB, 48.4)},
    {SEEN, "copy-0-1", UMX_GIB, between, PEER_COPY, 1, AT_RATE(UMX_GIB, 48.5)},
    {SEEN, "write-0-1", 64 * UMX_MIB, between, PEER_WRITE, 1, AT_RATE(64 * UMX_MIB, 48.2)},
    {0},
};

/** Figures of one machine that were timed in one way. */
static const struct {
    const char *machine;
    enum stopwatch stopwatch;
    const struct figure *figures;
} tables[] = {
    {"mi250x", BETWEEN_EVENTS, mi250x},
    {"mi250x", WORK_ALONE, lab_notes},
    {"mi210", WORK_ALONE, mi210},
    {"frontier", BETWEEN_EVENTS, frontier},
    {"mi250x-no-events", WORK_ALONE, mi250x_series},
    {"mi250x-no-events", HOST_CLOCK, mi250x_pageable},
    {"mi300a", WORK_ALONE, mi300a},
    {"mi300a", HOST_CLOCK, mi300a_pageable},
    {"mi300x", WORK_ALONE, mi300x},
};

/** @return 0 if neither the figure nor the catalogue has a time. */
static double published_seconds(const char *gpu, const struct figure *f)
{
    const struct umx_published *listed = umx_published_at(gpu, f->quantity, f->bytes);
    if (!listed)
        return f->us / 1e6;
    return listed->seconds > 0 ? listed->seconds : (double)f->bytes / listed->gb_per_s / 1e9;
}

static bool print_figures(const char *machine, const struct figure *figures)
{
    for (const struct figure *f = figures; f->role; f++) {
        double seconds = published_seconds(machine, f);
        if (seconds == 0) {
            fprintf(stderr, "the catalogue has no %s of %zu bytes\n", f->quantity, f->bytes);
            return false;
        }
        printf("%s %s %zu %.6g %.6g\n", f->role, f->quantity, f->bytes, f->model(f), seconds);
    }
    return true;
}

int main(int argc, char **argv)
{
    const char *machine = argc > 1 ? argv[1] : "mi250x";
    for (size_t i = 0; i < UMX_COUNT(tables); i++) {
        if (strcmp(tables[i].machine, machine) != 0)
            continue;
        use_stopwatch(tables[i].stopwatch);
        if (!print_figures(machine, tables[i].figures))
            return 2;
    }
    return 0;
}
