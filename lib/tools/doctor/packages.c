#include "tools/doctor/packages.h"

#include "base/util.h"
#include "tools/doctor/advice.h"

#include <fnmatch.h>

enum { FIRST_WITH_DEVICE_WHEELS = 713 };

unsigned umx_packages_of_path(const char *path)
{
    if (strstr(path, "/torch/lib/"))
        return UMX_FROM_WHEEL | UMX_FROM_TORCH;
    if (strstr(path, "/ollama/"))
        return UMX_FROM_OLLAMA;
    return strstr(path, "-packages/") ? UMX_FROM_WHEEL : 0;
}

bool umx_has_device_wheels(const struct umx_case *matter)
{
    unsigned release = matter->release.number;
    return matter->packages & UMX_FROM_TORCH && release >= FIRST_WITH_DEVICE_WHEELS &&
           release % 100 != 99;
}

void umx_advise_package(json_t *advice, const struct umx_case *matter, const char *processor)
{
    unsigned packages = matter->packages;
    if (umx_has_device_wheels(matter))
        umx_advice_add(advice, umx_text("pip install 'torch[device-%s]'", processor).text,
                       "This PyTorch has a separate package of kernels for each GPU. Install the "
                       "one for %s, with the same version and from the same index as torch",
                       processor);
    else if (packages & UMX_FROM_TORCH)
        umx_advice_add(advice, "python -c 'import torch; print(torch.cuda.get_arch_list())'",
                       "Install a PyTorch wheel or container image that has code for %s, and "
                       "extensions that are built for it too. For a new GPU, try a build for a "
                       "newer ROCm. This command lists the processors for which a build has code",
                       processor);
    else if (packages & UMX_FROM_WHEEL)
        umx_advice_add(
            advice, NULL,
            "Install a wheel that has code for %s; for a new GPU, try a build for a newer ROCm",
            processor);
    else if (packages & UMX_FROM_OLLAMA)
        umx_advice_add(
            advice, NULL,
            "Install a release or image of Ollama that lists %s among its supported GPUs",
            processor);
    else if (packages & (UMX_FROM_CONTAINER | UMX_FROM_GGML))
        umx_advice_add(
            advice, NULL,
            "If this is a ready-made build or container image, get one that was made for %s",
            processor);
}

#define NO_SUPPORT "AMD does not support this. "
#define SAME_INSTRUCTIONS \
    NO_SUPPORT            \
    "The two processors have the same instructions, so it usually works; check your results"
#define DIFFERENT_CHIPS                                                                   \
    NO_SUPPORT                                                                            \
    "The two processors have different hardware bugs that the compiler works around, so " \
    "kernels can hang or give wrong results"
#define FEWER_REGISTERS \
    NO_SUPPORT "This GPU has fewer registers, so large kernels can hang or give wrong results"

/* Lists the related processors whose code a GPU can run. The first row that applies is offered. A
 * GPU never runs code for another family, and an Instinct GPU never runs code for another
 * processor. */
static const struct relative {
    const char *gpus; /* A pattern for fnmatch(). */
    const char *processor, *version, *risk;
    bool is_common; /* Nearly every package has it. */
} relatives[] = {
    {"gfx90[29c]", "gfx900", "9.0.0", DIFFERENT_CHIPS, true},
    {"gfx101[1-3]", "gfx1010", "10.1.0", DIFFERENT_CHIPS, false},
    {"gfx103[1-6]", "gfx1030", "10.3.0", SAME_INSTRUCTIONS, true},
    {"gfx1103", "gfx1102", "11.0.2", DIFFERENT_CHIPS, false},
    {"gfx115[23]", "gfx1150", "11.5.0", DIFFERENT_CHIPS, false},
    {"gfx115[023]", "gfx1102", "11.0.2", DIFFERENT_CHIPS, false},
    {"gfx11[05]1", "gfx1100", "11.0.0", DIFFERENT_CHIPS, true},
    {"gfx110[23]", "gfx1100", "11.0.0", FEWER_REGISTERS, true},
    {"gfx115[023]", "gfx1100", "11.0.0", FEWER_REGISTERS, true},
    {"gfx1200", "gfx1201", "12.0.1", SAME_INSTRUCTIONS, false},
    {"gfx1201", "gfx1200", "12.0.0", SAME_INSTRUCTIONS, false},
};

void umx_advise_override(json_t *advice, const struct umx_case *matter, bool has_contents)
{
    const struct umx_device_kind *gpu = &matter->devices.kinds[0];
    if (matter->devices.count != 1 || gpu->overridden)
        return;
    for (const struct relative *row = relatives; row < relatives + UMX_COUNT(relatives); row++) {
        struct umx_target posed = gpu->target;
        snprintf(posed.processor, sizeof posed.processor, "%s", row->processor);
        if (fnmatch(row->gpus, gpu->target.processor, 0) != 0 || !umx_case_fits(matter, &posed) ||
            (!has_contents && !row->is_common))
            continue;
        umx_advice_add(advice, umx_text("export HSA_OVERRIDE_GFX_VERSION=%s", row->version).text,
                       "Let the %s run the code for %s%s. %s", gpu->target.processor,
                       row->processor, has_contents ? "" : ", which most packages have", row->risk);
        return;
    }
}

void umx_advise_package_build(json_t *advice, const struct umx_case *matter, const char *processors)
{
    if (matter->packages & UMX_FROM_TORCH)
        umx_advice_add(advice, umx_text("export PYTORCH_ROCM_ARCH='%s'", processors).text,
                       "To rebuild PyTorch or an extension of it from source, first set this. It "
                       "has no effect on what is already built");
    else if (matter->packages & (UMX_FROM_GGML | UMX_FROM_OLLAMA))
        umx_advice_add(
            advice,
            umx_text("cmake -B build -DGPU_TARGETS='%s' -DAMDGPU_TARGETS='%s' ...", processors,
                     processors)
                .text,
            "For llama.cpp and programs that are built on it, name the GPUs in a new build folder");
}
