#include "tools/launch/locate.h"

#include "base/util.h"
#include "emu/emulator.h"
#include "gpus/gpu_name.h"
#include "tools/options/memory.h"
#include "tools/options/options.h"
#include "tools/render/table.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

struct location locate(const char *format, ...)
{
    struct location found = {"", false};
    if (!realpath("/proc/self/exe", found.path))
        exit_with(EXIT_CANNOT_TELL, "cannot find my own folder; is /proc mounted?");
    char *name = strrchr(found.path, '/') + 1;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof found.path - (size_t)(name - found.path), format, arguments);
    va_end(arguments);
    found.exists = access(found.path, F_OK) == 0;
    return found;
}

/* Ours goes last, since a sanitizer's runtime has to come first. Only the emulator stays behind it,
 * since its mmap() passes nothing on. */
static void append_to(const char *variable, const char *item)
{
    const char *set = getenv(variable), *old = set ? set : "", *rest = strstr(old, "libumx-emu.so");
    char *all;
    while (rest && rest > old && !strchr(": ", rest[-1]))
        rest--;
    if ((rest ? asprintf(&all, "%.*s%s:%s", (int)(rest - old), old, item, rest)
              : asprintf(&all, "%s%s%s", old, *old ? ":" : "", item)) < 0)
        exit_out_of_memory();
    setenv(variable, all, 1);
    free(all);
}

/* An installed tree has its libraries in CMAKE_INSTALL_LIBDIR, and the build tree in lib. */
static const char *folder_of(const char *library_name)
{
    static const char *const folders[] = {UMX_BIN_TO_LIB, "../lib"};
    for (size_t i = 0; i < UMX_COUNT(folders); i++)
        if (locate("%s/%s", folders[i], library_name).exists)
            return folders[i];
    return folders[0];
}

/* The loader splits LD_PRELOAD at spaces too, but its search path only at : and ;. */
void preload(const char *library_name)
{
    const char *folder = folder_of(library_name);
    struct location library = locate("%s/%s", folder, library_name);
    if (!library.exists)
        exit_with(EXIT_CANNOT_TELL, "a part of umx is missing: %s", library.path);
    if (strpbrk(library.path, ":;"))
        exit_with(EXIT_CANNOT_TELL, "cannot preload from a path with : or ; in it: %s",
                  library.path);
    const char *preloaded = getenv("LD_PRELOAD");
    if (preloaded && strstr(preloaded, library_name))
        return;
    if (strchr(library.path, ' ')) {
        append_to("LD_LIBRARY_PATH", locate("%s", folder).path);
        append_to("LD_PRELOAD", library_name);
    } else {
        append_to("LD_PRELOAD", library.path);
    }
}

const char *parse_platform(const struct option_spec *option, const char *text)
{
    struct umx_gpu_choice choice = {0};
    struct umx_words known = umx_words("%s", option->value);
    bool is_name = umx_gpu_name_parse(text, &choice.wanted);
    for (char *rest = known.text, *name; is_name && (name = strsep(&rest, "|"));)
        umx_gpu_choice_offer(&choice, name);
    if (choice.chosen && (!choice.exact || choice.wanted.target.xnack))
        warn_that("the GPU '%.100s' is taken as %s%s", text, choice.chosen,
                  choice.wanted.target.xnack ? "; the name does not choose the XNACK mode" : "");
    return parse_choice(option, choice.chosen ? choice.chosen : text);
}

const char *parse_device_memory(const struct option_spec *option, const char *text)
{
    const char *expected = parse_size(option, text);
    size_t bytes = *(size_t *)option->target;
    return expected || (bytes >= 16 * UMX_MIB && bytes <= 1024 * UMX_GIB)
               ? expected
               : "expected 16MiB to 1TiB";
}

bool emulation_is_customised(const struct emulation *emulation)
{
    return emulation->platform || emulation->cpu_touch || emulation->memory_bytes ||
           emulation->no_hmm || emulation->stats;
}

/* A variable gets its usual spelling, so that a survey can record it and each process need not say
 * how it was taken. A bad value is left for the emulator to refuse. */
static void pass_word(const char *variable, const char *word, struct option_spec option)
{
    option.target = &word;
    if (!word && getenv(variable))
        option.parse(&option, getenv(variable));
    if (word)
        setenv(variable, word, 1);
}

/* ROCr reserves 4 GiB of addresses for scratch memory as it starts, and aborts if it cannot. A
 * user's own program may never start it, so that gets only a warning. */
static void check_address_space(bool needs_runtime)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur > 4 * UMX_GIB)
        return;
    warn_that("ROCm needs more than 4 GiB of address space, and `ulimit -v` allows %s",
              umx_words_bytes((double)limit.rlim_cur).text);
    if (needs_runtime)
        exit_out_of_memory();
}

void emulation_enter(const struct emulation *emulation)
{
    static const char *const for_real_gpus[] = {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                                                "CUDA_VISIBLE_DEVICES", "HSA_OVERRIDE_GFX_VERSION"};
    check_address_space(emulation->alone);
    preload("libumx-emu.so");
    pass_word(UMX_EMULATOR_PLATFORM, emulation->platform,
              (struct option_spec){.value = PLATFORM_WORDS, .parse = parse_platform});
    pass_word(UMX_EMULATOR_CPU_TOUCH, emulation->cpu_touch,
              (struct option_spec){.value = CPU_TOUCH_WORDS, .parse = parse_choice});
    if (emulation->memory_bytes)
        setenv(UMX_EMULATOR_MEMORY, umx_words("%zu", emulation->memory_bytes).text, 1);
    if (emulation->no_hmm)
        setenv(UMX_EMULATOR_HMM, "0", 1);
    if (emulation->stats)
        setenv(UMX_EMULATOR_STATS, "1", 1);
    if (!emulation->alone)
        return;
    setenv("UMX_BACKEND", "hip", 1);
    for (size_t i = 0; i < UMX_COUNT(for_real_gpus); i++)
        unsetenv(for_real_gpus[i]);
}
