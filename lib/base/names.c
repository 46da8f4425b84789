/* The words for umx.h's enums. They appear in JSON, so they never change. */
#include <umx.h>

#include "base/util.h"

#include <strings.h>

#define NAME_IN(names, value) name_in(names, UMX_COUNT(names), (size_t)(value))

static const char *name_in(const char *const *names, size_t count, size_t value)
{
    return value < count && names[value] ? names[value] : "unknown";
}

const char *umx_version(void)
{
    return UMX_VERSION;
}

const char *umx_status_name(umx_status status)
{
    static const char *const names[] = {
        [UMX_OK] = "ok",
        [UMX_ERR_INVALID] = "invalid",
        [UMX_ERR_OVERFLOW] = "overflow",
        [UMX_ERR_NO_MEMORY] = "no-memory",
        [UMX_ERR_UNSUPPORTED] = "unsupported",
        [UMX_ERR_NOT_ALLOWED] = "not-allowed",
        [UMX_ERR_NO_DEVICE] = "no-device",
        [UMX_ERR_NOT_FOUND] = "not-found",
        [UMX_ERR_INTERIOR] = "interior",
        [UMX_ERR_DOUBLE_FREE] = "double-free",
        [UMX_ERR_OVERLAP] = "overlap",
        [UMX_ERR_RUNTIME] = "runtime",
        [UMX_ERR_IO] = "io",
        [UMX_ERR_CONFLICT] = "conflict",
    };
    return NAME_IN(names, status);
}

const char *umx_grain_name(umx_grain grain)
{
    static const char *const names[] = {
        [UMX_GRAIN_FINE] = "fine", [UMX_GRAIN_COARSE] = "coarse", [UMX_GRAIN_MIXED] = "mixed"};
    return NAME_IN(names, grain);
}

const char *umx_access_name(umx_access access)
{
    static const char *const names[] = {
        [UMX_ACCESS_LOCAL] = "local",
        [UMX_ACCESS_ZERO_COPY] = "zero-copy",
        [UMX_ACCESS_MIGRATE] = "migrate",
        [UMX_ACCESS_FAULT] = "fault",
    };
    return NAME_IN(names, access);
}

const char *umx_place_name(umx_place place)
{
    static const char *const names[] = {[UMX_PLACE_HOST] = "host", [UMX_PLACE_DEVICE] = "device"};
    return NAME_IN(names, place);
}

const char *umx_xnack_name(umx_xnack xnack)
{
    static const char *const names[] = {
        [UMX_XNACK_OFF] = "off", [UMX_XNACK_ON] = "on", [UMX_XNACK_UNSUPPORTED] = "unsupported"};
    return NAME_IN(names, xnack);
}

const char *umx_basis_name(umx_basis basis)
{
    static const char *const names[] = {
        [UMX_BASIS_MEASURED] = "measured",
        [UMX_BASIS_MODELLED] = "modelled",
        [UMX_BASIS_DOCUMENTED] = "documented",
    };
    return NAME_IN(names, basis);
}

const char *umx_events_name(umx_events events)
{
    static const char *const names[] = {
        [UMX_EVENTS_UNAVAILABLE] = "unavailable",
        [UMX_EVENTS_COMPLETE] = "complete",
        [UMX_EVENTS_DROPPED] = "dropped",
        [UMX_EVENTS_UNVERIFIED] = "unverified",
    };
    return NAME_IN(names, events);
}

const char *umx_atomics_name(umx_atomics verdict)
{
    static const char *const names[] = {
        [UMX_ATOMICS_SAFE] = "safe",
        [UMX_ATOMICS_LOST] = "lost",
        [UMX_ATOMICS_UNREACHABLE] = "unreachable",
    };
    return NAME_IN(names, verdict);
}

/* The trap tables are in the order of the bits. */
static int trap_index(umx_trap trap)
{
    return ffs((int)trap) - 1;
}

const char *umx_trap_name(umx_trap trap)
{
    static const char *const names[] = {"grain-differs", "in-heap", "xnack-refused", "no-svm",
                                        "prefetch-ignored"};
    return NAME_IN(names, trap_index(trap));
}

const char *umx_trap_advice(umx_trap trap)
{
    static const char *const advice[] = {
        "The runtime gave a different grain from the one requested. Fine-grained device memory "
        "needs an xGMI hive or HSA_FORCE_FINE_GRAIN_PCIE=1; hipHostMallocPortable alone is coarse.",
        "The block lies in the brk heap or the main stack, which a GPU fault never migrates. Use "
        "managed memory, or call mallopt(M_MMAP_THRESHOLD) at the start of main.",
        "HSA_XNACK=1 is set but XNACK is off, so no page migrates on a fault. `umx info` says why.",
        "The driver has no shared virtual memory, so managed memory is pinned on the host, and "
        "advice and prefetch do nothing.",
        "With XNACK off, a prefetch moves nothing while the process sees GPUs that xGMI does not "
        "join. Make only one GPU visible with ROCR_VISIBLE_DEVICES, or set HSA_XNACK=1.",
    };
    return NAME_IN(advice, trap_index(trap));
}
