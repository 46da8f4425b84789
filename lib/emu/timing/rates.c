/* Sources:
 *   [Pearson]  Comm|Scope results on Frontier, ROCm 5.3, October 2023:
 *              https://github.com/cwpearson/frontier-gpu-bandwidth
 *   [Siefert]  Latency and Bandwidth Microbenchmarks of US Department of Energy Systems in the
 *              June 2023 Top 500 List, PMBS 2023
 *   [PETSc]    Sample output on Crusher in src/sys/objects/device/tests/ex1hip.hip.cpp
 *   [PyTorch]  https://github.com/pytorch/pytorch/pull/151724: 10^7 FP64 adds onto 4 addresses
 *   [Ernst]    https://github.com/te42kyfo/gpu-benches, on an MI210
 *   [OLCF]     Crusher Quick-Start Guide */
#include "emu/timing/rates.h"

#define ADDS_PER_ADDRESS (1e7 / 4)

static const struct die_rates cdna2 = {
    .hertz = 1.7e9,                              /* [Ernst] */
    .launch = 3.74e-6,                           /* [PETSc] back to back */
    .hardware_add = 3.139e-3 / ADDS_PER_ADDRESS, /* [PyTorch] */
    .cas_add = 3.578 / ADDS_PER_ADDRESS,         /* [PyTorch] */
    .load_cycles = 665,                          /* [Ernst] */
};

/* Latencies are the times for 4 KiB, except the copy's, which is for 128 bytes. */
static const struct link_rates infinity_fabric = {
    .copy = {12.91e-6, 24.87e9},   /* [Siefert] pinned, mean of both directions */
    .read = {13.34e-6, 25.21e9},   /* [Pearson] 1 GiB */
    .write = {13.30e-6, 26.51e9},  /* [Pearson] 1 GiB */
    .fault = {1864e-6, 5.4e9},     /* [Pearson] fitted: 4.9 to 5.8 GB/s from 16 MiB up */
    .to_device = {76.6e-6, 5.4e9}, /* [Pearson] fitted: 4.8 to 6.1 GB/s from 16 MiB up */
    .to_host = {200e-6, 7.715e9},  /* [Pearson] 16 MiB */
};

const struct rates rates_mi250x = {
    .compute_units = 110, /* [OLCF] */
    .hbm = 1336.35e9,     /* [Siefert] BabelStream */
    .die = &cdna2,
    .link = &infinity_fabric,
};

const struct rates rates_mi210 = {
    .compute_units = 104,
    .hbm = 1345e9, /* [Ernst] read */
    .die = &cdna2,
    .link = &infinity_fabric,
    .link_borrowed = true,
};
