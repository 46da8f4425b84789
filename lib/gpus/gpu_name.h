/* How users name a GPU, in options and in variables alike. This uses no heap, and the emulator
 * compiles it too. */
#ifndef UMX_GPUS_GPU_NAME_H
#define UMX_GPUS_GPU_NAME_H

#include "gpus/target.h"

#define UMX_GPU_NAME_FORMS "a product such as MI250X, or a target id such as gfx90a:sramecc+:xnack-"

struct umx_gpu_name {
    struct umx_target target; /**< With only the features that the name has. */
    char model[32];           /**< Such as "mi250x", or "" for a target id. */
    bool is_series;           /**< Such as "mi300": the target is that of its chief product. */
};

/** Reads one GPU's name: a product, a series, a target id or an ISA name, each with or without
 *  features. Letter case, blanks and words such as "AMD Instinct" do not count. A processor that
 * umx has not heard of is taken if it has the form of one. */
bool umx_gpu_name_parse(const char *text, struct umx_gpu_name *name);

/** Goes through a list of known names, to find the one that is meant. Start with only @c wanted. */
struct umx_gpu_choice {
    struct umx_gpu_name wanted;
    const char *chosen; /**< NULL while none has the wanted processor. */
    bool exact;         /**< If not, tell the user which was taken. */
};

/** Offers a known name, such as "mi250x". The very model wins, and otherwise the highest model with
 *  the same processor. @return Whether it is now the chosen one. */
bool umx_gpu_choice_offer(struct umx_gpu_choice *choice, const char *known);

#endif
