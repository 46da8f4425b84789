#include "emu/device/settings.h"

#include "base/spelling.h"
#include "emu/device/kfd.h"
#include "emu/emulator.h"
#include "emu/host/report.h"
#include "gpus/gpu_name.h"
#include "gpus/specs.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The runtime needs a few MiB for itself, and ROCr reserves addresses in proportion. */
#define LEAST_MEMORY (UINT64_C(16) << 20)
#define MOST_MEMORY (UINT64_C(1) << 40)

/* After the usual number of runs, a block has taken about as long as its translation will. */
enum { USUAL_RUNS_BEFORE_TRANSLATION = 500, MOST_RUNS_BEFORE_TRANSLATION = 1000000 };

static struct settings current;

static bool parse_platform(const char *text)
{
    struct umx_gpu_choice choice = {0};
    if (!umx_gpu_name_parse(text, &choice.wanted))
        return false;
    for (const struct platform *platform = platforms; platform->name; platform++)
        if (umx_gpu_choice_offer(&choice, platform->name))
            current.platform = platform;
    if (choice.chosen && (!choice.exact || choice.wanted.target.xnack))
        report("%s '%s' is taken as %s%s", UMX_EMULATOR_PLATFORM, text, choice.chosen,
               choice.wanted.target.xnack ? "; only HSA_XNACK chooses the mode" : "");
    return choice.chosen;
}

static bool parse_number(const char *text, long least, long most, unsigned *number)
{
    char *end;
    long value = strtol(text, &end, 10);
    *number = (unsigned)value;
    return end != text && !end[strspn(end, UMX_BLANKS)] && value >= least && value <= most;
}

static bool parse_gpus(const char *text)
{
    return parse_number(text, 1, umx_specs_of(current.platform->name)->node_gpus, &current.gpus);
}

static bool parse_translate_after(const char *text)
{
    return parse_number(text, 0, MOST_RUNS_BEFORE_TRANSLATION, &current.translate_after);
}

static bool parse_cpu_touch(const char *text)
{
    current.touch_migrates = umx_text_spells(text, "migrate");
    return current.touch_migrates || umx_text_spells(text, "stay");
}

static bool parse_host_clock(const char *text)
{
    current.models_host_clock = umx_text_spells(text, "modelled");
    return current.models_host_clock || umx_text_spells(text, "real");
}

static bool parse_timer_warning(const char *text)
{
    return umx_switch_parse(text, &current.warns_of_timers);
}

static bool parse_hmm(const char *text)
{
    return umx_switch_parse(text, &current.hmm);
}

static bool parse_stats(const char *text)
{
    return umx_switch_parse(text, &current.stats);
}

static bool parse_memory(const char *text)
{
    uint64_t bytes;
    if (!umx_size_parse(text, &bytes) || bytes < LEAST_MEMORY || bytes > MOST_MEMORY)
        return false;
    current.memory_bytes = bytes - bytes % KFD_PAGE_BYTES;
    return true;
}

static void read_environment(void)
{
    struct umx_gpu_list emulated = umx_list_emulated(", ", " or ");
    const struct {
        const char *name;
        bool (*parse)(const char *text);
        const char *expected;
    } variables[] = {
        {UMX_EMULATOR_PLATFORM, parse_platform, emulated.text},
        {UMX_EMULATOR_GPUS, parse_gpus, "a number from 1 to that of the platform's whole node"},
        {UMX_EMULATOR_CPU_TOUCH, parse_cpu_touch, "migrate or stay"},
        {UMX_EMULATOR_MEMORY, parse_memory, "a size from 16M to 1T"},
        {UMX_EMULATOR_HMM, parse_hmm, "0 or 1, or off or on"},
        {UMX_EMULATOR_HOST_CLOCK, parse_host_clock, "real or modelled"},
        {UMX_EMULATOR_TIMER_WARNING, parse_timer_warning, "0 or 1, or off or on"},
        {UMX_EMULATOR_TRANSLATE_AFTER, parse_translate_after, "a number from 0 to 1000000"},
        {UMX_EMULATOR_STATS, parse_stats, "0 or 1, or off or on"},
    };
    current = (struct settings){.platform = platform_named(UMX_DEFAULT_EMULATED_GPU),
                                .gpus = 1,
                                .translate_after = USUAL_RUNS_BEFORE_TRANSLATION,
                                .touch_migrates = true,
                                .hmm = true};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *text = getenv(variables[i].name);
        if (text && *text && !variables[i].parse(text)) {
            report("%s is '%s'; expected %s", variables[i].name, text, variables[i].expected);
            _exit(2);
        }
    }
    if (!current.memory_bytes)
        current.memory_bytes = platform_memory_bytes(current.platform);
}

const struct settings *settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_environment);
    return &current;
}
