/* Whether a strategy gives the right results at all. */
#ifndef UMX_CHOOSE_RULES_H
#define UMX_CHOOSE_RULES_H

#include "core/choose/route.h"

struct umx_rejection {
    const char *cause; /**< A word for scripts, such as "lost-atomics"; NULL if it is valid. */
    const char *reason;
    umx_basis basis;
};

struct umx_rejection umx_rules_apply(const struct umx_route *route);

#endif
