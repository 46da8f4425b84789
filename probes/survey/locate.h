/* Finding the files that are installed with umx, and putting the emulator under new processes. */
#ifndef UMX_SURVEY_LOCATE_H
#define UMX_SURVEY_LOCATE_H

#include <limits.h>
#include <stdbool.h>

struct location {
    char path[PATH_MAX];
    bool exists;
};

/** A file's path, given relative to the folder of this program. */
struct location locate(const char *format, ...) __attribute__((format(printf, 1, 2)));

/** NULL leaves a setting as the environment has it. */
struct emulation {
    const char *platform;
    const char *cpu_touch;
    bool alone; /**< Drop the variables that were meant for this machine's real GPUs. */
};

#define EMULATION_OPTIONS(emulation)                                                    \
    {"platform", "mi250x", parse_choice, &(emulation)->platform, "the GPU to emulate"}, \
    {                                                                                   \
        "cpu-touch", "migrate|stay", parse_choice, &(emulation)->cpu_touch,             \
            "what a CPU touch does to a page on the emulated GPU (default: migrate)"    \
    }

/** Changes this process's environment so that the programs it starts run on the emulator. It exits
 *  if the emulator is missing. */
void emulation_enter(const struct emulation *emulation);

#endif
