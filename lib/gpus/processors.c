/* The numbers, features and families are from LLVM's AMDGPU user guide. The rules for retrying
 * faults are from Linux 6.12 (kfd_process.c, amdgpu_gmc.c). */
#include "gpus/processors.h"

#include "base/util.h"

#include <fnmatch.h>
#include <string.h>

enum {
    XNACK = UMX_HAS_XNACK,
    SRAMECC = UMX_HAS_SRAMECC,
    APU = UMX_IS_INTEGRATED,
    NO_FP_ADD = UMX_HAS_NO_FP_ADD,
    OPT_IN = UMX_RETRIES_IF_ENABLED,
    OPT_OUT = UMX_RETRIES_UNLESS_DISABLED,
    PER_PROCESS = UMX_RETRIES_PER_PROCESS,
};

const struct umx_processor umx_processors[] = {
    {"gfx600", 0x20, 0, NULL, NULL},
    {"gfx601", 0x21, 0, NULL, NULL},
    {"gfx602", 0x3a, 0, NULL, NULL},
    {"gfx700", 0x22, APU, NULL, NULL},
    {"gfx701", 0x23, 0, NULL, "FirePro W9100"},
    {"gfx702", 0x24, 0, NULL, "R9 290"},
    {"gfx703", 0x25, APU, NULL, NULL},
    {"gfx704", 0x26, 0, NULL, NULL},
    {"gfx705", 0x3b, APU, NULL, NULL},
    {"gfx801", 0x28, XNACK | APU, NULL, NULL},
    {"gfx802", 0x29, 0, NULL, "R9 285, R9 380"},
    {"gfx803", 0x2a, 0, NULL, "MI6, MI8, R9 Fury, RX 470, RX 480, RX 570, RX 580, RX 590"},
    {"gfx805", 0x3c, 0, NULL, "FirePro S7150"},
    {"gfx810", 0x2b, XNACK | APU, NULL, NULL},
    {"gfx900", 0x2c, XNACK | OPT_IN, "gfx9-generic", "MI25, Vega 56, Vega 64"},
    {"gfx902", 0x2d, XNACK | APU | OPT_OUT, "gfx9-generic", "Ryzen 2200G, Ryzen 2400G"},
    {"gfx904", 0x2e, XNACK | OPT_OUT, "gfx9-generic", NULL},
    {"gfx906", 0x2f, XNACK | SRAMECC | OPT_IN, "gfx9-generic", "MI50, MI60, Radeon VII"},
    {"gfx908", 0x30, XNACK | SRAMECC | OPT_IN, NULL, "MI100"},
    {"gfx909", 0x31, XNACK | APU | OPT_OUT, "gfx9-generic", NULL},
    {"gfx90a", 0x3f, XNACK | SRAMECC | PER_PROCESS, NULL, "MI210, MI250, MI250X"},
    {"gfx90c", 0x32, XNACK | APU | OPT_OUT, "gfx9-generic", "Renoir, Cezanne"},
    {"gfx940", 0x40, XNACK | SRAMECC | PER_PROCESS, NULL, NULL},
    {"gfx941", 0x4b, XNACK | SRAMECC | PER_PROCESS, NULL, NULL},
    {"gfx942", 0x4c, XNACK | SRAMECC | PER_PROCESS, "gfx9-4-generic", "MI300A, MI300X, MI325X"},
    {"gfx950", 0x4f, XNACK | SRAMECC | PER_PROCESS, "gfx9-4-generic", "MI350X, MI355X"},
    {"gfx1010", 0x33, XNACK | NO_FP_ADD, "gfx10-1-generic", "RX 5700, RX 5700 XT"},
    {"gfx1011", 0x34, XNACK | NO_FP_ADD, "gfx10-1-generic", "V520"},
    {"gfx1012", 0x35, XNACK | NO_FP_ADD, "gfx10-1-generic", "RX 5500, W5500"},
    {"gfx1013", 0x42, XNACK | NO_FP_ADD, "gfx10-1-generic", NULL},
    {"gfx1030", 0x36, NO_FP_ADD, "gfx10-3-generic",
     "RX 6800, RX 6800 XT, RX 6900 XT, RX 6950 XT, W6800, V620"},
    {"gfx1031", 0x37, NO_FP_ADD, "gfx10-3-generic", "RX 6700, RX 6700 XT, RX 6750 XT"},
    {"gfx1032", 0x38, NO_FP_ADD, "gfx10-3-generic", "RX 6600, RX 6600 XT, RX 6650 XT, W6600"},
    {"gfx1033", 0x39, APU | NO_FP_ADD, "gfx10-3-generic", NULL},
    {"gfx1034", 0x3e, NO_FP_ADD, "gfx10-3-generic", NULL},
    {"gfx1035", 0x3d, APU | NO_FP_ADD, "gfx10-3-generic", "Radeon 680M"},
    {"gfx1036", 0x45, APU | NO_FP_ADD, "gfx10-3-generic", "Raphael"},
    {"gfx1100", 0x41, 0, "gfx11-generic", "RX 7900 GRE, RX 7900 XT, RX 7900 XTX, W7800, W7900"},
    {"gfx1101", 0x46, 0, "gfx11-generic", "RX 7700 XT, RX 7800 XT, W7700, V710"},
    {"gfx1102", 0x47, 0, "gfx11-generic", "RX 7600, RX 7600 XT, RX 7700S"},
    {"gfx1103", 0x44, APU, "gfx11-generic", "Radeon 740M, Radeon 780M"},
    {"gfx1150", 0x43, APU, "gfx11-generic", "Strix Point"},
    {"gfx1151", 0x4a, APU, "gfx11-generic", "Strix Halo, Radeon 8060S"},
    {"gfx1152", 0x55, APU, "gfx11-generic", "Krackan"},
    {"gfx1153", 0x58, APU, "gfx11-generic", "Radeon 820M"},
    {"gfx1200", 0x48, 0, "gfx12-generic", "RX 9060, RX 9060 XT"},
    {"gfx1201", 0x4e, 0, "gfx12-generic", "RX 9070, RX 9070 XT, R9700"},
    {"gfx1250", 0x49, 0, "gfx12-5-generic", "MI450"},
    {"gfx1251", 0x5a, 0, "gfx12-5-generic", NULL},
    {"gfx9-generic", 0x51, XNACK, NULL, NULL},
    {"gfx9-4-generic", 0x5f, XNACK | SRAMECC, NULL, NULL},
    {"gfx10-1-generic", 0x52, XNACK, NULL, NULL},
    {"gfx10-3-generic", 0x53, 0, NULL, NULL},
    {"gfx11-generic", 0x54, 0, NULL, NULL},
    {"gfx12-generic", 0x59, 0, NULL, NULL},
    {0},
};

/* A processor that is not listed above is assumed to be like the relative in the first row that
 * matches. */
static const struct {
    const char *pattern, *relative;
} families[] = {
    {"gfx9[45]?", "gfx942"},
    {"gfx9??", "gfx904"},
    {"gfx101?", "gfx1010"},
    {"gfx10*", "gfx1030"},
};

const struct umx_processor *umx_processor_named(const char *name)
{
    for (const struct umx_processor *row = umx_processors; row->name; row++)
        if (strcmp(row->name, name) == 0)
            return row;
    return NULL;
}

const struct umx_processor *umx_processor_of_mach(unsigned mach)
{
    for (const struct umx_processor *row = umx_processors; row->name; row++)
        if (row->mach == mach)
            return row;
    return NULL;
}

bool umx_processor_has(const char *name, unsigned trait)
{
    const struct umx_processor *row = umx_processor_named(name);
    return row && row->traits & trait;
}

bool umx_processor_likely_has(const char *name, unsigned trait)
{
    if (umx_processor_named(name))
        return umx_processor_has(name, trait);
    for (size_t i = 0; i < UMX_COUNT(families); i++)
        if (fnmatch(families[i].pattern, name, 0) == 0)
            return umx_processor_has(families[i].relative, trait);
    return false;
}
