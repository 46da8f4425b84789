/* How users name a GPU, in options and in variables alike. This uses no heap, and the emulator
 * compiles it too. */
#ifndef UMX_GPUS_GPU_NAME_H
#define UMX_GPUS_GPU_NAME_H

#include "gpus/target.h"

#define UMX_GPU_NAME_FORMS "a product such as MI250X, or a target id such as gfx90a:sramecc+:xnack-"

struct umx_gpu_name {
    struct umx_target target; /**< With only the features that the name has. */
    char model[32];           /**< Such as "mi250x", or "" for a target id. */
    /** The name is a series, such as "mi300". The target is that of its main product. */
    bool is_series;
};

/** Reads one GPU's name: a product, a series, a target id or an ISA name, each with or without
 *  features. Letter case, spaces and words such as "AMD Instinct" are ignored. A processor that umx
 *  does not know is accepted if its name has the usual form. */
bool umx_gpu_name_parse(const char *text, struct umx_gpu_name *name);

/** Chooses the known GPU that best matches a user's name. Set only @c wanted, and then call
 *  umx_gpu_choice_offer() for each known GPU. */
struct umx_gpu_choice {
    struct umx_gpu_name wanted;
    const char *chosen; /**< NULL until a GPU with the wanted processor has been offered. */
    bool exact; /**< The model itself was found. If false, tell the user which GPU was chosen. */
};

/** Offers a known name, such as "mi250x". The wanted model itself is chosen if it is offered.
 *  Otherwise the highest model with the same processor is chosen.
 *  @return Whether @p known is now the chosen GPU. */
bool umx_gpu_choice_offer(struct umx_gpu_choice *choice, const char *known);

#endif
