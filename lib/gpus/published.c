/* Where the sources are:
 *   PEARSON  https://github.com/cwpearson/frontier-gpu-bandwidth, October 2023
 *   SIEFERT  Latency and Bandwidth Microbenchmarks of US Department of Energy Systems in the
 *            June 2023 Top 500 List
 *   PETSC    src/sys/objects/device/tests/ex1hip.hip.cpp
 *   WAHLGREN https://github.com/HussamAlBasha/mi300a-benchmarks-fork, a fork of their data
 *   PYTORCH  https://github.com/pytorch/pytorch/pull/151724
 *   ERNST    https://github.com/te42kyfo/gpu-benches
 *   LAPLACIAN and JACOBI  https://github.com/amd/amd-lab-notes
 *   TUNING   https://github.com/ROCm/ROCm, docs/how-to/system-optimization
 *   ROOFLINE https://github.com/ROCm/rocm-systems, projects/rocprofiler-compute/tests/workloads/
 *            vcopy/MI200/roofline.csv */
#include "gpus/published.h"

#include "base/util.h"

#include <stdbool.h>
#include <string.h>

#define PEARSON "C. Pearson, Comm|Scope results on Frontier, ROCm 5.3, 2023"
#define SIEFERT "Siefert et al., PMBS 2023, BabelStream on Frontier"
#define SIEFERT_COPIES "Siefert et al., PMBS 2023, copies on Frontier"
#define PETSC "PETSc's launch benchmark ex1hip, sample output on Crusher"
#define DERIVED "Derived from the results of C. Pearson and of Wahlgren et al."
#define PYTORCH "PyTorch pull request 151724"
#define WAHLGREN "Wahlgren et al., IISWC 2025, benchmark data"
#define WAHLGREN_QUOTED "Wahlgren et al., IISWC 2025, as quoted by others"
#define ERNST "D. Ernst, gpu-benches result files"
#define ROOFLINE "rocprofiler-compute's test data, roofline benchmarks, ROCm 6.0.2"
#define LAPLACIAN "AMD lab notes, Finite difference method: Laplacian, parts 1 to 4"
#define JACOBI "AMD lab notes, Jacobi solver, on one die of an MI250"
#define TUNING "ROCm documentation, system optimization, rocm-bandwidth-test"
#define ACCEPTANCE "AMD Instinct MI300X Customer Acceptance Test Guide, TransferBench"
#define SCHIEFFER "Schieffer et al., arXiv 2508.11298, as quoted by others"
#define HIP_ISSUE "A user's report, ROCm/hip issue 3809"
#define HECBENCH "HeCBench pull request 326, on an MI300X"

/* The shortest kernel on an MI250X, in seconds: the mean of a series of copies of 4 KiB. */
#define LAUNCH 2.14e-6

/* Pearson's zero-copy figures are for hipHostMalloc NonCoherent, and all of his have XNACK on. His
 * faults cost the same within 3% for reads and writes, and for either grain. */
const struct umx_published umx_published_figures[] = {
    {"mi250x", "hbm", 1000000000, 1336.35, 0, SIEFERT},
    {"mi250x", "launch", 0, 0, LAUNCH, WAHLGREN},
    /* An empty kernel with a wait for it, less one without. */
    {"mi250x", "wait", 0, 0, 6.66e-6 - 3.74e-6, PETSC},
    /* The shortest kernel that was timed between two events, a copy of 4 KiB, less a launch. */
    {"mi250x", "event", 0, 0, 9.606e-6 - LAUNCH, DERIVED},
    /* A launch, plus how much longer a kernel takes on 4 KiB of host memory than of its own. */
    {"mi250x", "zero-copy-read-start", 0, 0, LAUNCH + 13.34e-6 - 12.27e-6, DERIVED},
    {"mi250x", "zero-copy-read", 4 * UMX_KIB, 0, 13.34e-6, PEARSON},
    {"mi250x", "zero-copy-read", UMX_MIB, 0, 49.89e-6, PEARSON},
    {"mi250x", "zero-copy-read", 16 * UMX_MIB, 25.11, 0, PEARSON},
    {"mi250x", "zero-copy-read", UMX_GIB, 25.21, 0, PEARSON},
    {"mi250x", "zero-copy-write", 4 * UMX_KIB, 0, 13.3e-6, PEARSON},
    {"mi250x", "zero-copy-write", UMX_MIB, 0, 52.77e-6, PEARSON},
    {"mi250x", "zero-copy-write", 16 * UMX_MIB, 26.21, 0, PEARSON},
    {"mi250x", "zero-copy-write", UMX_GIB, 26.51, 0, PEARSON},
    {"mi250x", "pinned-copy-in", 4 * UMX_KIB, 0, 12.94e-6, PEARSON},
    {"mi250x", "pinned-copy-in", UMX_MIB, 0, 54.87e-6, PEARSON},
    {"mi250x", "pinned-copy-in", 16 * UMX_MIB, 24.61, 0, PEARSON},
    {"mi250x", "pinned-copy-in", UMX_GIB, 28.26, 0, PEARSON},
    {"mi250x", "pinned-copy-out", 4 * UMX_KIB, 0, 13.47e-6, PEARSON},
    {"mi250x", "pinned-copy-out", UMX_MIB, 0, 55.15e-6, PEARSON},
    {"mi250x", "pinned-copy-out", 16 * UMX_MIB, 24.52, 0, PEARSON},
    {"mi250x", "pinned-copy-out", UMX_GIB, 25.17, 0, PEARSON},
    {"mi250x", "pageable-copy-in", 4 * UMX_KIB, 0, 7.267e-6, PEARSON},
    {"mi250x", "pageable-copy-in", UMX_MIB, 0, 52.82e-6, PEARSON},
    {"mi250x", "pageable-copy-in", 16 * UMX_MIB, 23.48, 0, PEARSON},
    {"mi250x", "pageable-copy-in", 64 * UMX_MIB, 3.549, 0, PEARSON},
    {"mi250x", "pageable-copy-in", UMX_GIB, 3.767, 0, PEARSON},
    {"mi250x", "pageable-copy-out", 4 * UMX_KIB, 0, 10.15e-6, PEARSON},
    {"mi250x", "pageable-copy-out", UMX_MIB, 0, 57.36e-6, PEARSON},
    {"mi250x", "pageable-copy-out", 16 * UMX_MIB, 18.88, 0, PEARSON},
    {"mi250x", "pageable-copy-out", 64 * UMX_MIB, 3.591, 0, PEARSON},
    {"mi250x", "pageable-copy-out", UMX_GIB, 3.776, 0, PEARSON},
    {"mi250x", "gpu-first-touch", 4 * UMX_KIB, 0, 1864e-6, PEARSON},
    {"mi250x", "gpu-first-touch", UMX_MIB, 0, 1913e-6, PEARSON},
    {"mi250x", "gpu-first-touch", 4 * UMX_MIB, 2.007, 0, PEARSON},
    {"mi250x", "gpu-first-touch", 16 * UMX_MIB, 5.036, 0, PEARSON},
    {"mi250x", "gpu-first-touch", 64 * UMX_MIB, 4.947, 0, PEARSON},
    {"mi250x", "gpu-first-touch", 256 * UMX_MIB, 5.238, 0, PEARSON},
    {"mi250x", "gpu-first-touch", UMX_GIB, 5.732, 0, PEARSON},
    {"mi250x", "prefetch-to-device", 4 * UMX_KIB, 0, 76.6e-6, PEARSON},
    {"mi250x", "prefetch-to-device", UMX_MIB, 0, 250.5e-6, PEARSON},
    {"mi250x", "prefetch-to-device", 16 * UMX_MIB, 5.287, 0, PEARSON},
    {"mi250x", "prefetch-to-device", 64 * UMX_MIB, 4.787, 0, PEARSON},
    {"mi250x", "prefetch-to-device", UMX_GIB, 6.094, 0, PEARSON},
    {"mi250x", "prefetch-to-host", 4 * UMX_KIB, 0, 200e-6, PEARSON},
    {"mi250x", "prefetch-to-host", UMX_MIB, 0, 311.3e-6, PEARSON},
    {"mi250x", "prefetch-to-host", 16 * UMX_MIB, 7.715, 0, PEARSON},
    {"mi250x", "prefetch-to-host", 64 * UMX_MIB, 7.466, 0, PEARSON},
    {"mi250x", "prefetch-to-host", UMX_GIB, 7.582, 0, PEARSON},
    {"mi250x", "cpu-write-after-prefetch", 4 * UMX_KIB, 0, 2.983e-6, PEARSON},
    {"mi250x", "cpu-write-after-prefetch", 16 * UMX_MIB, 32.64, 0, PEARSON},
    {"mi250x", "cpu-write-after-prefetch", UMX_GIB, 21.33, 0, PEARSON},
    {"mi250x", "copy-in-die", 4 * UMX_KIB, 0, 9.606e-6, PEARSON},
    {"mi250x", "copy-in-die", UMX_MIB, 0, 13.63e-6, PEARSON},
    {"mi250x", "copy-in-die", 16 * UMX_MIB, 448.7, 0, PEARSON},
    {"mi250x", "write-in-die", 4 * UMX_KIB, 0, 12.27e-6, PEARSON},
    {"mi250x", "write-in-die", UMX_MIB, 0, 12.62e-6, PEARSON},
    {"mi250x", "write-in-die", 16 * UMX_MIB, 807.9, 0, PEARSON},
    {"mi250x", "write-in-die", UMX_GIB, 1111, 0, PEARSON},
    /* Between dies. The number is that of the links on the narrowest part of the route. */
    {"mi250x", "peer-copy-1", 4 * UMX_KIB, 0, 13.1e-6, PEARSON},
    {"mi250x", "peer-copy-1", UMX_MIB, 0, 41.32e-6, PEARSON},
    {"mi250x", "peer-copy-1", 4 * UMX_MIB, 33.22, 0, PEARSON},
    {"mi250x", "peer-copy-1", 16 * UMX_MIB, 35.93, 0, PEARSON},
    {"mi250x", "peer-copy-1", UMX_GIB, 36.95, 0, PEARSON},
    {"mi250x", "peer-copy-2", 4 * UMX_KIB, 0, 13.01e-6, PEARSON},
    {"mi250x", "peer-copy-2", UMX_MIB, 0, 33.69e-6, PEARSON},
    {"mi250x", "peer-copy-2", 4 * UMX_MIB, 43.88, 0, PEARSON},
    {"mi250x", "peer-copy-2", 16 * UMX_MIB, 48.96, 0, PEARSON},
    {"mi250x", "peer-copy-2", UMX_GIB, 50.94, 0, PEARSON},
    {"mi250x", "peer-copy-4", 4 * UMX_KIB, 0, 12.4e-6, PEARSON},
    {"mi250x", "peer-copy-4", UMX_MIB, 0, 32.06e-6, PEARSON},
    {"mi250x", "peer-copy-4", 4 * UMX_MIB, 44.65, 0, PEARSON},
    {"mi250x", "peer-copy-4", 16 * UMX_MIB, 49.16, 0, PEARSON},
    {"mi250x", "peer-copy-4", UMX_GIB, 50.88, 0, PEARSON},
    {"mi250x", "peer-write-1", 4 * UMX_KIB, 0, 12.29e-6, PEARSON},
    {"mi250x", "peer-write-1", UMX_MIB, 0, 38.67e-6, PEARSON},
    {"mi250x", "peer-write-1", 4 * UMX_MIB, 36.88, 0, PEARSON},
    {"mi250x", "peer-write-1", 16 * UMX_MIB, 38.63, 0, PEARSON},
    {"mi250x", "peer-write-1", UMX_GIB, 38.84, 0, PEARSON},
    {"mi250x", "peer-write-2", 4 * UMX_KIB, 0, 12.26e-6, PEARSON},
    {"mi250x", "peer-write-2", UMX_MIB, 0, 25.61e-6, PEARSON},
    {"mi250x", "peer-write-2", 4 * UMX_MIB, 67.87, 0, PEARSON},
    {"mi250x", "peer-write-2", 16 * UMX_MIB, 75.4, 0, PEARSON},
    {"mi250x", "peer-write-2", UMX_GIB, 77.18, 0, PEARSON},
    {"mi250x", "peer-write-4", 4 * UMX_KIB, 0, 12.28e-6, PEARSON},
    {"mi250x", "peer-write-4", UMX_MIB, 0, 19.28e-6, PEARSON},
    {"mi250x", "peer-write-4", 4 * UMX_MIB, 114.0, 0, PEARSON},
    {"mi250x", "peer-write-4", 16 * UMX_MIB, 139.2, 0, PEARSON},
    {"mi250x", "peer-write-4", UMX_GIB, 152.1, 0, PEARSON},
    {"mi250x", "peer-fault", 4 * UMX_KIB, 0, 2273e-6, PEARSON},
    {"mi250x", "peer-fault", UMX_MIB, 0, 2753e-6, PEARSON},
    {"mi250x", "peer-fault", 4 * UMX_MIB, 1.163, 0, PEARSON},
    {"mi250x", "peer-fault", 16 * UMX_MIB, 2.112, 0, PEARSON},
    {"mi250x", "peer-fault", UMX_GIB, 3.369, 0, PEARSON},
    {"mi250x", "peer-prefetch", 4 * UMX_KIB, 0, 260.5e-6, PEARSON},
    {"mi250x", "peer-prefetch", UMX_MIB, 0, 527.8e-6, PEARSON},
    {"mi250x", "peer-prefetch", 4 * UMX_MIB, 3.154, 0, PEARSON},
    {"mi250x", "peer-prefetch", 16 * UMX_MIB, 3.384, 0, PEARSON},
    {"mi250x", "peer-prefetch", UMX_GIB, 3.654, 0, PEARSON},
    /* Seven points on 512^3 and 1024^3 doubles. The tiled kernel does 8 rows in a work-item. */
    {"mi250x", "laplacian", 2 * UMX_GIB, 0, 2.64172e-3, LAPLACIAN},
    {"mi250x", "laplacian-tiled", 2 * UMX_GIB, 0, 2.64172e-3 / 1.44, LAPLACIAN},
    {"mi250x", "laplacian-tiled", 16 * UMX_GIB, 555.389, 0, LAPLACIAN},
    /* On 4096^2 doubles. */
    {"mi250x", "jacobi-update", 640 * UMX_MIB, 0, 0.51e-3, JACOBI},
    {"mi250x", "jacobi-stencil", 256 * UMX_MIB, 0, 0.22e-3, JACOBI},
    {"mi250x", "jacobi-norm", 128 * UMX_MIB, 0, 0.10e-3, JACOBI},
    /* Means of both directions. */
    {"mi250x", "pinned-copy-latency", 128, 0, 12.91e-6, SIEFERT_COPIES},
    {"mi250x", "pinned-copy", 0, 24.87, 0, SIEFERT_COPIES},
    /* 10^7 FP64 adds onto four addresses. */
    {"mi250x", "hardware-adds", 0, 0, 0.003139, PYTORCH},
    {"mi250x", "cas-adds", 0, 0, 3.578, PYTORCH},

    /* A range is entered as its middle. Mapping is by 1.1 million faults a second. */
    {"mi300a", "hbm", 0, 3550, 0, WAHLGREN_QUOTED},
    {"mi300a", "zero-copy-read", 0, 2150, 0, WAHLGREN_QUOTED},
    {"mi300a", "paged-stream", 0, 1850, 0, WAHLGREN_QUOTED},
    {"mi300a", "cpu-stream", 0, 208, 0, WAHLGREN_QUOTED},
    {"mi300a", "map-on-demand", 0, 4.506, 0, WAHLGREN_QUOTED},
    {"mi300a", "copy-in-gpu", 1024, 0.509351, 0, WAHLGREN},
    {"mi300a", "fault-latency", 0, 0, 17e-6, WAHLGREN_QUOTED},
    {"mi300a", "peer-copy-2", 0, 93.2, 0, TUNING},
    {"mi300a", "peer-write-2", 0, 103.5, 0, SCHIEFFER},
    /* One add, of many that all threads make onto one address. */
    {"mi300a", "contended-add", 0, 0, 1 / 1.12828e8, WAHLGREN},
    {"mi300a", "allocate-device", UMX_GIB, 0, 0.037, WAHLGREN_QUOTED},
    {"mi300a", "allocate-pinned", UMX_GIB, 0, 0.3, WAHLGREN_QUOTED},
    {"mi300a", "pinned-copy-in", 1024, 0.1298, 0, WAHLGREN},
    {"mi300a", "pinned-copy-in", 1024000, 38.6711, 0, WAHLGREN},
    {"mi300a", "pinned-copy-in", 67186688, 57.9886, 0, WAHLGREN},
    {"mi300a", "pinned-copy-out", 67186688, 58.0142, 0, WAHLGREN},
    {"mi300a", "pageable-copy-in", 1024, 0.182206, 0, WAHLGREN},
    {"mi300a", "pageable-copy-in", 1024000, 21.6674, 0, WAHLGREN},
    {"mi300a", "pageable-copy-in", 67186688, 57.5562, 0, WAHLGREN},
    {"mi300a", "pageable-copy-out", 67186688, 57.5709, 0, WAHLGREN},

    {"mi210", "hbm", 0, 1345, 0, ERNST},
    {"mi210", "hbm-write", 0, 1526, 0, ERNST},
    {"mi210", "l1", 0, 9226.7, 0, ROOFLINE},
    {"mi210", "l2", 0, 5018.3, 0, ROOFLINE},
    {"mi210", "lds", 0, 17717.8, 0, ROOFLINE},
    {"mi210", "reread-from-l2", 2 * UMX_MIB, 4827.7, 0, ERNST},
    /* 10^12 operations, in multiply-adds. */
    {"mi210", "fp64-operations", 0, 0, 1 / 20.2725, ROOFLINE},
    {"mi210", "fp32-operations", 0, 0, 1 / 20.942, ROOFLINE},
    /* One dependent load, at 1700 MHz. */
    {"mi210", "chase", 9 * UMX_KIB, 0, 125 / 1.7e9, ERNST},
    {"mi210", "chase", 933 * UMX_KIB, 0, 258 / 1.7e9, ERNST},
    {"mi210", "chase", 26613 * UMX_KIB, 0, 588.7 / 1.7e9, ERNST},
    /* Kernels back to back, in workgroups of 256. The first is the shortest, of 64 KiB. */
    {"mi210", "shortest-kernel", 0, 0, 64 * UMX_KIB / 31e9, ERNST},
    {"mi210", "short-scale", 192304, 91, 0, ERNST},
    {"mi210", "short-scale", 4870912, 1071, 0, ERNST},
    {"mi210", "short-scale", 42021232, 1243, 0, ERNST},
    /* Over 2^27 doubles, with two workgroups of the named size on each compute unit. */
    {"mi210", "write-by-64", UMX_GIB, 254, 0, ERNST},
    {"mi210", "write-by-256", UMX_GIB, 908, 0, ERNST},
    {"mi210", "write-by-1024", UMX_GIB, 1526, 0, ERNST},
    {"mi210", "read-by-64", UMX_GIB, 182, 0, ERNST},
    {"mi210", "read-by-256", UMX_GIB, 608, 0, ERNST},
    {"mi210", "read-by-512", UMX_GIB, 1055, 0, ERNST},
    {"mi210", "scale-by-64", 2 * UMX_GIB, 253, 0, ERNST},
    {"mi210", "scale-by-1024", 2 * UMX_GIB, 1358, 0, ERNST},
    {"mi210", "triad-by-64", 3 * UMX_GIB, 367, 0, ERNST},
    {"mi210", "triad-by-256", 3 * UMX_GIB, 1104, 0, ERNST},
    {"mi210", "triad-by-1024", 3 * UMX_GIB, 1248, 0, ERNST},
    {"mi210", "three-points-by-256", 2 * UMX_GIB, 800, 0, ERNST},
    {"mi210", "three-points-by-1024", 2 * UMX_GIB, 1236, 0, ERNST},
    {"mi210", "five-points-by-256", 2 * UMX_GIB, 717, 0, ERNST},
    {"mi210", "five-points-by-1024", 2 * UMX_GIB, 1066, 0, ERNST},
    {"mi100", "hbm", 0, 1180, 0, ERNST},
    {"mi100", "hbm-write", 0, 1058, 0, ERNST},

    {"mi300x", "hbm", 0, 3997, 0, ERNST},
    {"mi300x", "l1", 0, 38806.5, 0, ERNST},
    {"mi300x", "l2", 0, 27613.2, 0, ERNST},
    {"mi300x", "pinned-copy-latency", 4 * UMX_KIB, 0, 6e-6, HIP_ISSUE},
    {"mi300x", "pinned-copy-in", 0, 57.3, 0, TUNING},
    {"mi300x", "pinned-copy-out", 0, 48.4, 0, TUNING},
    {"mi300x", "zero-copy-write", 64 * UMX_MIB, 55.23, 0, ACCEPTANCE},
    {"mi300x", "peer-copy-1", 0, 48.5, 0, TUNING},
    {"mi300x", "peer-write-1", 64 * UMX_MIB, 48.2, 0, ACCEPTANCE},
    /* One benchmark of atomics, on managed and on device memory. */
    {"mi300x", "managed-atomics", 0, 0, 700, HECBENCH},
    {"mi300x", "device-atomics", 0, 0, 7, HECBENCH},
    {0},
};

const struct umx_published *umx_published_next(const char *platform, const char *quantity,
                                               const struct umx_published *previous)
{
    const struct umx_published *f = previous ? previous + 1 : umx_published_figures;
    for (; f->platform; f++)
        if (strcmp(f->platform, platform) == 0 && strcmp(f->quantity, quantity) == 0)
            return f;
    return NULL;
}

const struct umx_published *umx_published_at(const char *platform, const char *quantity,
                                             size_t bytes)
{
    const struct umx_published *f = umx_published_next(platform, quantity, NULL);
    while (f && f->bytes != bytes)
        f = umx_published_next(platform, quantity, f);
    return f;
}

/* Comm|Scope puts the GPU's work between two events, and times the CPU's work by the host's clock.
 * Siefert's latency of a copy agrees with Pearson's, so it is taken to include an event too. */
static bool includes_event(const struct umx_published *figure)
{
    if (strcmp(figure->source, PEARSON) == 0)
        return strcmp(figure->quantity, "cpu-write-after-prefetch") != 0;
    return strcmp(figure->source, SIEFERT_COPIES) == 0;
}

double umx_published_work_seconds(const struct umx_published *figure)
{
    double seconds =
        figure->gb_per_s > 0 ? (double)figure->bytes / figure->gb_per_s / 1e9 : figure->seconds;
    if (seconds == 0 || !includes_event(figure))
        return seconds;
    seconds -= umx_published_next(figure->platform, "event", NULL)->seconds;
    return seconds > LAUNCH ? seconds : LAUNCH;
}

const struct umx_published *umx_published_near(const char *platform, const char *quantity,
                                               size_t bytes)
{
    const struct umx_published *nearest = NULL;
    double least = 4;
    for (const struct umx_published *f = NULL; (f = umx_published_next(platform, quantity, f));) {
        if (!f->bytes || f->gb_per_s == 0)
            continue;
        double ratio = (double)bytes / (double)f->bytes;
        double distance = ratio < 1 ? 1 / ratio : ratio;
        if (distance <= least) {
            nearest = f;
            least = distance;
        }
    }
    return nearest;
}
