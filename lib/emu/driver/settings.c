#include "emu/driver/settings.h"

#include "emu/driver/kfd.h"
#include "emu/driver/report.h"
#include "emu/emulator.h"

#include <ctype.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* The runtime needs a few MiB for itself, and ROCr reserves addresses in proportion. */
#define LEAST_MEMORY (UINT64_C(16) << 20)
#define MOST_MEMORY (UINT64_C(1) << 40)

static struct settings current;

bool settings_parse_size(const char *text, uint64_t *bytes)
{
    static const char units[] = "KMGT";
    char *rest;
    errno = 0;
    uint64_t number = strtoull(text, &rest, 10);
    if (!isdigit((unsigned char)*text) || errno)
        return false;

    const char *unit = *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
    unsigned shift = unit ? 10 * (unsigned)(unit - units + 1) : 0;
    if (unit)
        rest += strcasecmp(rest + 1, "iB") == 0 ? 3 : 1;
    *bytes = number << shift;
    return !*rest && *bytes >> shift == number;
}

static bool parse_platform(const char *text)
{
    for (current.platform = platforms; current.platform->name; current.platform++)
        if (strcmp(text, current.platform->name) == 0)
            return true;
    return false;
}

static bool parse_switch(const char *text, const char *on, const char *off, bool *value)
{
    *value = strcmp(text, on) == 0;
    return *value || strcmp(text, off) == 0;
}

static bool parse_cpu_touch(const char *text)
{
    return parse_switch(text, "migrate", "stay", &current.touch_migrates);
}

static bool parse_hmm(const char *text)
{
    return parse_switch(text, "1", "0", &current.hmm);
}

static bool parse_stats(const char *text)
{
    return parse_switch(text, "1", "0", &current.stats);
}

static bool parse_memory(const char *text)
{
    uint64_t bytes;
    if (!settings_parse_size(text, &bytes) || bytes < LEAST_MEMORY || bytes > MOST_MEMORY)
        return false;
    current.memory_bytes = bytes - bytes % KFD_PAGE_BYTES;
    return true;
}

static const struct {
    const char *name;
    bool (*parse)(const char *text);
    const char *expected;
} variables[] = {
    {UMX_EMULATOR_PLATFORM, parse_platform, "mi250x or mi210"},
    {UMX_EMULATOR_CPU_TOUCH, parse_cpu_touch, "migrate or stay"},
    {UMX_EMULATOR_MEMORY, parse_memory, "a size from 16M to 1T"},
    {UMX_EMULATOR_HMM, parse_hmm, "0 or 1"},
    {UMX_EMULATOR_STATS, parse_stats, "0 or 1"},
};

static void read_environment(void)
{
    current = (struct settings){.platform = platforms, .touch_migrates = true, .hmm = true};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *text = getenv(variables[i].name);
        if (text && *text && !variables[i].parse(text)) {
            report("%s is '%s'; expected %s", variables[i].name, text, variables[i].expected);
            _exit(2);
        }
    }
    if (!current.memory_bytes)
        current.memory_bytes = current.platform->memory_bytes;
}

const struct settings *settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_environment);
    return &current;
}
