/* What to write, build and run in order to follow a strategy. */
#ifndef UMX_ADVISE_RECIPE_H
#define UMX_ADVISE_RECIPE_H

#include "core/choose/route.h"

#include <jansson.h>

/** The groups of calls in the order in which a program makes them, up to one with no key. */
extern const struct umx_stage {
    const char *key, *title;
} umx_stages[];

/** An object with `calls`, `compiler_flags`, `environment`, `confirm` and `caveats`. The calls are
 *  C++ statements that use `bytes`, and declare `host` for the CPU and `device` for kernels. */
json_t *umx_recipe(const struct umx_route *route);

#endif
