#include "emu/device/platforms.h"

const struct platform platforms[] = {
    {
        .name = "mi250x",
        .product = "AMD Instinct MI250X (emulated)",
        .device_id = 0x7408,
        .memory_bytes = UINT64_C(65520) << 20,
        .hive_id = 0x1234,
        .coherent_link = true,
        .link_mb_per_s = 36000,
        .rates = &rates_mi250x,
    },
    {
        .name = "mi210",
        .product = "AMD Instinct MI210 (emulated)",
        .device_id = 0x740f,
        .memory_bytes = UINT64_C(65520) << 20,
        .link_mb_per_s = 32000,
        .rates = &rates_mi210,
    },
    {0},
};
