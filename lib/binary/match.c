/* Whether code for one target id loads on a GPU with another. */
#include "base/error.h"
#include "gpus/processors.h"
#include "gpus/target.h"

#include <string.h>

static bool is_family_of(const char *generic, const char *processor)
{
    const struct umx_processor *known = umx_processor_named(processor);
    return known && known->generic && strcmp(known->generic, generic) == 0;
}

umx_match umx_target_compare(const struct umx_target *code, const struct umx_target *device)
{
    if (strcmp(code->processor, UMX_SPIRV_TARGET) == 0)
        return UMX_MATCH_SPIRV;
    bool same = strcmp(code->processor, device->processor) == 0;
    if (!same && !is_family_of(code->processor, device->processor))
        return UMX_MATCH_WRONG_PROCESSOR;
    if (code->sramecc && code->sramecc != device->sramecc)
        return UMX_MATCH_WRONG_SRAMECC;
    if (code->xnack && code->xnack != device->xnack)
        return UMX_MATCH_WRONG_XNACK;
    return same ? UMX_MATCH_PROCESSOR : UMX_MATCH_GENERIC;
}

umx_status umx_target_match(const char *code, const char *device, umx_match *match)
{
    struct umx_target built, present;
    if (!code || !device || !match)
        return umx_fail(UMX_ERR_INVALID, "umx_target_match() was given NULL");
    bool code_is_good = umx_target_parse(code, &built);
    if (!code_is_good || !umx_target_parse(device, &present))
        return umx_fail(UMX_ERR_INVALID, "'%.100s' is not a target id such as gfx90a:xnack+",
                        code_is_good ? device : code);
    *match = umx_target_compare(&built, &present);
    return UMX_OK;
}
