#include "tools/launch/emulation.h"

#include "base/text.h"
#include "base/util.h"
#include "emu/emulator.h"
#include "gpus/gpu_name.h"
#include "tools/launch/preload.h"
#include "tools/options/options.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static struct umx_text command;

const char *platform_words(void)
{
    static struct umx_gpu_list words;
    words = umx_list_emulated("|", "|");
    return words.text;
}

umx_status parse_platform(const struct option_spec *option, const char *text)
{
    struct umx_gpu_choice choice = {0};
    struct umx_text known = umx_text("%s", option->value);
    bool is_name = umx_gpu_name_parse(text, &choice.wanted);
    for (char *rest = known.text, *name; is_name && (name = strsep(&rest, "|"));)
        umx_gpu_choice_offer(&choice, name);
    if (choice.chosen && (!choice.exact || choice.wanted.target.xnack))
        warn_that("the GPU '%.100s' is taken as %s%s", text, choice.chosen,
                  choice.wanted.target.xnack
                      ? "; the name does not choose the XNACK mode, HSA_XNACK does"
                      : "");
    return parse_choice(option, choice.chosen ? choice.chosen : text);
}

umx_status parse_gpu_count(const struct option_spec *option, const char *text)
{
    const int *gpus = option->target;
    return parse_expect(parse_index(option, text) == UMX_OK && *gpus >= 1, "a number from 1 up");
}

umx_status parse_device_memory(const struct option_spec *option, const char *text)
{
    UMX_TRY(parse_size(option, text));
    size_t bytes = *(size_t *)option->target;
    return parse_expect(bytes >= 16 * UMX_MIB && bytes <= 1024 * UMX_GIB, "16MiB to 1TiB");
}

bool emulation_is_customised(const struct emulation *emulation)
{
    return emulation->platform || emulation->gpus || emulation->cpu_touch ||
           emulation->memory_bytes || emulation->host_clock || emulation->no_hmm ||
           emulation->stats;
}

/* Sets one of the emulator's variables to @p word. Without a word, the user's own value is
 * rewritten in its standard spelling. A survey can then record it, and the processes that follow
 * need not each warn about how they read it. A bad value is left for the emulator to refuse. */
static void pass_word(const char *variable, const char *word, struct option_spec option)
{
    option.target = &word;
    if (!word && getenv(variable))
        option.parse(&option, getenv(variable));
    if (word)
        setenv(variable, word, 1);
}

/* When ROCr starts, it reserves 4 GiB of address space for each GPU's scratch memory, and aborts if
 * it cannot. Its libraries take almost 1 GiB more. A user's own program may never start ROCr, so in
 * that case this only warns. */
static umx_status check_address_space(int gpus, bool needs_runtime)
{
    struct rlimit limit;
    size_t least_gib = 4 * (size_t)(gpus ? gpus : 1) + 1;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur >= least_gib * UMX_GIB)
        return UMX_OK;
    umx_set_error(0,
                  "ROCm needs at least %zu GiB of address space, and `ulimit -v` allows %s. Run "
                  "`ulimit -v unlimited`, or use a shell or a job without that limit",
                  least_gib, umx_text_bytes((double)limit.rlim_cur).text);
    if (needs_runtime)
        return UMX_ERR_NO_MEMORY;
    warn_that("%s", umx_last_error());
    return UMX_OK;
}

/* Call this after the platform's variable is set. An unknown platform is left for the emulator to
 * refuse. */
static umx_status pass_gpus(int gpus)
{
    const char *chosen = getenv(UMX_EMULATOR_PLATFORM);
    const char *platform = chosen && *chosen ? chosen : UMX_DEFAULT_EMULATED_GPU;
    const struct umx_specs *specs = umx_specs_of(platform);
    if (specs && specs->is_emulated && (unsigned)gpus > specs->node_gpus)
        return umx_fail(UMX_ERR_INVALID, "--gpus %d: the emulated %s node has at most %s", gpus,
                        platform, umx_text_count(specs->node_gpus, "GPU").text);
    if (gpus)
        setenv(UMX_EMULATOR_GPUS, umx_text("%d", gpus).text, 1);
    return UMX_OK;
}

/* The *_VISIBLE_DEVICES variables are kept for a node of several GPUs, where they choose among the
 * emulated GPUs. */
static void drop_real_gpus(void)
{
    static const char *const choices[] = {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                                          "CUDA_VISIBLE_DEVICES"};
    const char *gpus = getenv(UMX_EMULATOR_GPUS);
    bool is_node = gpus && strtol(gpus, NULL, 10) > 1;
    setenv("UMX_BACKEND", "hip", 1);
    unsetenv("HSA_OVERRIDE_GFX_VERSION");
    for (size_t i = 0; i < UMX_COUNT(choices) && !is_node; i++)
        unsetenv(choices[i]);
}

void emulation_note_command(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        /* umx_text_quote() would put ./ before a leading dash, so an option's name is not
         * quoted. */
        int name = argv[i][0] == '-' ? (int)strspn(argv[i], "-=abcdefghijklmnopqrstuvwxyz") : 0;
        const char *rest = argv[i] + name;
        umx_text_add(&command, "%s%.*s%s", i > 1 ? " " : "", name, argv[i],
                     name && !*rest ? "" : umx_text_quote(rest).text);
    }
}

umx_status emulation_enter(const struct emulation *emulation)
{
    UMX_TRY(check_address_space(emulation->gpus, emulation->alone));
    UMX_TRY(preload("libumx-emu.so"));
    pass_word(UMX_EMULATOR_PLATFORM, emulation->platform,
              (struct option_spec){.value = platform_words(), .parse = parse_platform});
    UMX_TRY(pass_gpus(emulation->gpus));
    pass_word(UMX_EMULATOR_CPU_TOUCH, emulation->cpu_touch,
              (struct option_spec){.value = CPU_TOUCH_WORDS, .parse = parse_choice});
    pass_word(UMX_EMULATOR_HOST_CLOCK, emulation->host_clock,
              (struct option_spec){.value = HOST_CLOCK_WORDS, .parse = parse_choice});
    if (emulation->warns && !getenv(UMX_EMULATOR_HOST_CLOCK))
        setenv(UMX_EMULATOR_TIMER_WARNING, "1", 0);
    if (emulation->memory_bytes)
        setenv(UMX_EMULATOR_MEMORY, umx_text("%zu", emulation->memory_bytes).text, 1);
    if (emulation->no_hmm)
        setenv(UMX_EMULATOR_HMM, "0", 1);
    if (emulation->stats)
        setenv(UMX_EMULATOR_STATS, "1", 1);
    if (command.text[0]) /* If one umx starts another, the user's original command is kept. */
        setenv(UMX_EMULATOR_COMMAND, command.text, 0);
    if (emulation->alone)
        drop_real_gpus();
    return UMX_OK;
}
