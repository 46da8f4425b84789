/* The releases' abilities are from the sources of clr and ROCr; docs/reference/doctor.md has the
 * table. */
#include "tools/doctor/judge.h"

#include "base/util.h"
#include "gpus/processors.h"

#include <limits.h>
#include <string.h>

/* Which releases support a form of code. Those before `doubtful` fail, those from `sure` on work,
 * and for those in between it is not known. */
struct support {
    unsigned doubtful, sure;
};

/* The HSA loader of ROCm 5.2 loads version 5. HIP also asks comgr, which refuses that version.
 * OpenMP does not ask comgr, so its code loads. */
static const struct support openmp_version_5 = {500, 502};
static const struct support code_versions[] = {[5] = {503, 503}, [6] = {602, 603}};
static const struct support packings[] = {
    [1] = {604, UINT_MAX}, [2] = {602, 602}, [3] = {604, 700}};
static const struct support newer_than_umx = {700, UINT_MAX};
enum { GENERIC_RELEASE = 604, COMPRESSED_GENERIC_RELEASE = 700 };

const struct umx_library_words umx_libraries[] = {
    [UMX_ROCBLAS] = {"rocBLAS", "rocblas", "ROCBLAS_TENSILE_LIBPATH"},
    [UMX_HIPBLASLT] = {"hipBLASLt", "hipblaslt", "HIPBLASLT_TENSILE_LIBPATH"},
    [UMX_KPACK] = {"kpack", NULL, NULL},
};

unsigned umx_newest_code_version(unsigned release)
{
    unsigned version = UMX_COUNT(code_versions) - 1;
    while (code_versions[version].sure > release)
        version--;
    return version;
}

unsigned umx_first_release_for(unsigned version)
{
    return version < UMX_COUNT(code_versions) ? code_versions[version].sure : 0;
}

/* Applies one more requirement. If the release does not meet it, the ruling gets worse. */
static void require(struct umx_ruling *ruling, struct support support, unsigned release,
                    enum umx_cause cause)
{
    enum umx_verdict verdict = release >= support.sure       ? UMX_RUNS
                               : release >= support.doubtful ? UMX_UNSETTLED
                                                             : UMX_FAILS;
    if (support.sure > ruling->needs)
        ruling->needs = support.sure;
    if (verdict > ruling->verdict) {
        ruling->verdict = verdict;
        ruling->cause = cause;
    }
}

static struct umx_ruling miss(const struct umx_holding *holding, umx_match nearest)
{
    enum umx_cause cause = holding->kind == UMX_HOLDS_DATA      ? UMX_CAUSE_LIBRARY_DATA
                           : holding->count == 0                ? UMX_CAUSE_NO_DEVICE_CODE
                           : nearest == UMX_MATCH_WRONG_XNACK   ? UMX_CAUSE_XNACK
                           : nearest == UMX_MATCH_WRONG_SRAMECC ? UMX_CAUSE_SRAMECC
                                                                : UMX_CAUSE_PROCESSOR;
    return (struct umx_ruling){.verdict = UMX_FAILS, .cause = cause};
}

/* Whether umx cannot judge the holding because it does not know the GPU's processor. The processor
 * could belong to a generic target, or be one that a code object names only by number. */
static bool is_beyond_umx(const struct umx_holding *holding, const struct umx_target *device)
{
    for (size_t i = 0; i < holding->count && !umx_processor_named(device->processor); i++)
        if (strchr(holding->offers[i].target.processor, '-'))
            return true;
    return false;
}

static struct support support_for_version(const struct umx_holding *holding, unsigned version)
{
    if (holding->newest_version && version > holding->newest_version)
        return (struct support){UINT_MAX, UINT_MAX};
    if (holding->container == UMX_CONTAINER_OFFLOAD && version == 5)
        return openmp_version_5;
    return version < UMX_COUNT(code_versions) ? code_versions[version] : newer_than_umx;
}

/* HIP chooses a code object by the bundle's labels, and takes the first of the best matches. It
 * checks the code object's own header only afterwards. OpenMP looks only at the header. */
static struct umx_ruling choose(const struct umx_holding *holding, const struct umx_target *device,
                                unsigned release)
{
    const struct umx_offer *chosen = NULL;
    unsigned wide = holding->packing ? COMPRESSED_GENERIC_RELEASE : GENERIC_RELEASE;
    umx_match best = UMX_MATCH_WRONG_PROCESSOR, nearest_specific = best;
    for (size_t i = 0; i < holding->count; i++) {
        const struct umx_offer *offer = &holding->offers[i];
        const struct umx_target *target =
            holding->container == UMX_CONTAINER_OFFLOAD ? &offer->built_for : &offer->target;
        umx_match match = umx_target_compare(target, device);
        if (strcmp(target->processor, device->processor) == 0 && match > nearest_specific)
            nearest_specific = match;
        if (match > best) {
            best = match;
            chosen = offer;
        }
    }
    if (best == UMX_MATCH_WRONG_PROCESSOR && is_beyond_umx(holding, device))
        return (struct umx_ruling){.verdict = UMX_UNSETTLED, .cause = UMX_CAUSE_UNKNOWN};
    if (best < 0 || !chosen)
        return miss(holding, release < wide ? nearest_specific : best);
    if (umx_target_compare(&chosen->built_for, device) < 0)
        return miss(holding, umx_target_compare(&chosen->built_for, device));

    struct umx_ruling ruling = {.version = chosen->version};
    if (best != UMX_MATCH_PROCESSOR)
        require(&ruling, (struct support){wide, wide}, release,
                miss(holding, nearest_specific).cause);
    require(&ruling, support_for_version(holding, chosen->version), release,
            UMX_CAUSE_CODE_VERSION);
    if (chosen->format == UMX_CODE_BITCODE && best != UMX_MATCH_SPIRV && ruling.verdict == UMX_RUNS)
        return (struct umx_ruling){.verdict = UMX_UNSETTLED, .cause = UMX_CAUSE_UNKNOWN};
    return ruling;
}

struct umx_ruling umx_judge(const struct umx_holding *holding, const struct umx_target *device,
                            unsigned release)
{
    struct umx_ruling contents = choose(holding, device, release), container = {0};
    /* Code for XNACK on would fault if it were rebuilt to load with XNACK off. */
    if (holding->needs_xnack && device->xnack != '+' &&
        (contents.verdict != UMX_FAILS || contents.cause == UMX_CAUSE_XNACK))
        return (struct umx_ruling){.verdict = UMX_FAILS, .cause = UMX_CAUSE_NEEDS_XNACK};
    bool never = contents.verdict == UMX_FAILS && !contents.needs;
    require(&container, packings[holding->packing], release, UMX_CAUSE_BUNDLE_FORMAT);
    struct umx_ruling ruling =
        container.verdict >= contents.verdict && container.verdict ? container : contents;
    ruling.needs = container.needs > contents.needs ? container.needs : contents.needs;
    if (never || ruling.needs == UINT_MAX)
        ruling.needs = 0;
    return ruling;
}

const char *umx_verdict_name(enum umx_verdict verdict)
{
    static const char *const names[] = {"runs", "unknown", "fails"};
    return names[verdict];
}

const char *umx_cause_name(enum umx_cause cause)
{
    static const char *const names[] = {
        [UMX_CAUSE_NONE] = "none",
        [UMX_CAUSE_BUNDLE_FORMAT] = "bundle-format-too-new",
        [UMX_CAUSE_CODE_VERSION] = "code-object-too-new",
        [UMX_CAUSE_LIBRARY_DATA] = "library-data-missing",
        [UMX_CAUSE_OVERRIDE] = "override-mismatch",
        [UMX_CAUSE_NO_DEVICE_CODE] = "no-device-code",
        [UMX_CAUSE_NEEDS_XNACK] = "needs-xnack",
        [UMX_CAUSE_XNACK] = "xnack-mismatch",
        [UMX_CAUSE_SRAMECC] = "sramecc-mismatch",
        [UMX_CAUSE_PROCESSOR] = "processor-missing",
        [UMX_CAUSE_SYMBOL] = "kernel-symbol-missing",
        [UMX_CAUSE_UNKNOWN] = "not-enough-information",
    };
    return names[cause];
}
