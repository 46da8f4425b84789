/* The emulator's options, and starting programs on it. */
#ifndef UMX_LAUNCH_EMULATION_H
#define UMX_LAUNCH_EMULATION_H

#include "gpus/specs.h"

#include <umx.h>

#include <stdbool.h>
#include <stddef.h>

/** The emulator's settings. If a field is zero, the setting comes from the environment. */
struct emulation {
    const char *platform;
    const char *cpu_touch;
    const char *host_clock;
    int gpus;
    size_t memory_bytes;
    bool no_hmm;
    bool stats;
    /** Warn if the program times the GPU with a real clock, unless the user chose a clock. */
    bool warns;
    bool alone; /**< Drop the variables that were meant for this machine's real GPUs. */
};

/** The emulated GPUs, with | between them. */
const char *platform_words(void);

#define CPU_TOUCH_WORDS "migrate|stay"
#define HOST_CLOCK_WORDS "real|modelled"

/* clang-format off */
#define EMULATION_OPTIONS(emulation)                                                               \
    {"platform", platform_words(), parse_platform, &(emulation)->platform,                         \
     "the GPU to emulate, by any of its names (default: " UMX_DEFAULT_EMULATED_GPU ")"},           \
    {"gpus", "N", parse_gpu_count, &(emulation)->gpus,                                             \
     "emulate a node: up to 8 MI250X dies, 4 MI300A or 8 MI300X (default: 1)"},                    \
    {"cpu-touch", CPU_TOUCH_WORDS, parse_choice, &(emulation)->cpu_touch,                          \
     "whether a page on the GPU moves to the host when the CPU touches it (default: migrate)"},    \
    {"device-memory", "BYTES", parse_device_memory, &(emulation)->memory_bytes,                    \
     "each emulated GPU's memory, such as 256MiB (default: the real GPU's)"},                      \
    {"host-clock", HOST_CLOCK_WORDS, parse_choice, &(emulation)->host_clock,                       \
     "the clock that the program's own timers read (default: real)"},                              \
    {"no-hmm", NULL, parse_flag, &(emulation)->no_hmm,                                             \
     "emulate a Linux kernel without HMM: no XNACK and no migration"}

/* For the commands that run one program. */
#define EMULATION_STATS_OPTION(emulation)                                                          \
    {"stats", NULL, parse_flag, &(emulation)->stats,                                               \
     "at exit, print each kernel's modelled time, faults, traffic and lost atomics"}
/* clang-format on */

struct option_spec;
umx_status parse_platform(const struct option_spec *option, const char *text);
umx_status parse_gpu_count(const struct option_spec *option, const char *text);
umx_status parse_device_memory(const struct option_spec *option, const char *text);

/** Whether any of those options was given. */
bool emulation_is_customised(const struct emulation *emulation);

/** Saves umx's own arguments. If the program's ROCm is too old for the platform, the emulator uses
 *  them to print a command that works. */
void emulation_note_command(int argc, char **argv);

/** Changes this process's environment, so that the programs that it starts run on the emulator. It
 *  fails if the emulator is missing, or if the platform's node has fewer GPUs than were asked for.
 *  With @c alone, it also fails if `ulimit -v` is too low for ROCm. */
umx_status emulation_enter(const struct emulation *emulation);

#endif
