#include "core/alloc/advice.h"

#include "base/error.h"
#include "core/runtime/runtime.h"

static void set_extent(enum umx_extent *extent, bool holds, bool whole)
{
    enum umx_extent given = holds ? UMX_THROUGHOUT : UMX_NOWHERE;
    *extent = whole || *extent == given ? given : UMX_IN_PART;
}

static void set_advised(struct umx_advised *advised, uint64_t gpus, bool holds, bool whole)
{
    if (holds) {
        advised->in_part |= gpus;
        advised->throughout |= whole ? gpus : 0;
    } else {
        advised->in_part &= ~(whole ? gpus : 0);
        advised->throughout &= ~gpus;
    }
}

void umx_advice_note(struct umx_detail *detail, umx_advice advice, int device, bool whole)
{
    bool for_host = device == UMX_HOST;
    bool prefers = advice == UMX_ADVISE_PREFERRED_LOCATION;
    bool accessed = advice == UMX_ADVISE_ACCESSED_BY;
    uint64_t gpu = for_host ? 0 : umx_device_bit(device);
    detail->advice_given |= (uint8_t)(1u << advice);
    detail->has_lasting_advice |=
        accessed || advice == UMX_ADVISE_NOT_ACCESSED_BY || (prefers && for_host);
    if (prefers || advice == UMX_ADVISE_NO_PREFERRED_LOCATION) {
        set_extent(&detail->prefers_host, prefers && for_host, whole);
        set_advised(&detail->prefers, ~(prefers ? gpu : 0), false, whole);
        set_advised(&detail->prefers, prefers ? gpu : 0, true, whole);
    } else if (accessed || advice == UMX_ADVISE_NOT_ACCESSED_BY) {
        set_advised(&detail->accessed_by, gpu, accessed, whole);
        set_advised(&detail->mapped, accessed ? gpu : 0, true, whole);
    }
}

/* If the program changes the grain with the runtime's own call, the record knows of it only after
 * the block has been observed. */
static bool grain_may_differ(const struct umx_detail *detail, const struct umx_detail *fresh)
{
    umx_grain usual = fresh->grain_reported ? fresh->grain : fresh->grain_requested;
    return umx_detail_was_given(detail, UMX_ADVISE_COARSE_GRAIN) ||
           umx_detail_was_given(detail, UMX_ADVISE_FINE_GRAIN) ||
           (detail->grain_reported && detail->grain != usual);
}

static umx_status advise(void *block, const struct umx_detail *detail, umx_advice advice)
{
    int gpu = detail->device < 0 ? 0 : detail->device;
    return umx_runtime()->backend->advise(block, detail->pool_bytes, advice, gpu);
}

umx_status umx_advice_undo(void *block, const struct umx_detail *detail,
                           const struct umx_detail *fresh)
{
    if (!umx_kind_can_move(detail->kind) || detail->has_lasting_advice)
        return UMX_OK;
    umx_advice grain =
        umx_kinds[detail->kind].advised ? UMX_ADVISE_COARSE_GRAIN : UMX_ADVISE_FINE_GRAIN;
    if (grain_may_differ(detail, fresh))
        UMX_TRY(advise(block, detail, grain));
    if (umx_detail_was_given(detail, UMX_ADVISE_PREFERRED_LOCATION))
        UMX_TRY(advise(block, detail, UMX_ADVISE_NO_PREFERRED_LOCATION));
    if (umx_detail_was_given(detail, UMX_ADVISE_READ_MOSTLY))
        UMX_TRY(advise(block, detail, UMX_ADVISE_NOT_READ_MOSTLY));
    return UMX_OK;
}
