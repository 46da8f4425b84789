#include "tools/doctor/fixes.h"

#include "base/util.h"
#include "gpus/processors.h"
#include "tools/doctor/advice.h"
#include "tools/doctor/log_devices.h"
#include "tools/doctor/openmp.h"
#include "tools/doctor/packages.h"

#define CAUSE(name) (1u << UMX_CAUSE_##name)
#define MISMATCHES \
    (CAUSE(OVERRIDE) | CAUSE(NO_DEVICE_CODE) | CAUSE(XNACK) | CAUSE(SRAMECC) | CAUSE(PROCESSOR))

/* A summary of all the findings that one remedy applies to. */
struct trouble {
    const struct umx_case *matter;
    const struct umx_devices *all; /* The GPUs that the bits of `devices` refer to. */
    const struct umx_holding *first;
    umx_device_set devices;
    bool several_files;
    bool is_likely;   /* From the ruling of the first finding. */
    unsigned needs;   /* The ROCm release that cures all the findings, or 0. */
    unsigned version; /* The code object version in the first finding. */
    bool spellings;
};

static bool gather(struct trouble *trouble, unsigned causes)
{
    const struct umx_case *matter = trouble->matter;
    bool curable = true;
    for (size_t i = 0; i < matter->finding_count; i++) {
        const struct umx_finding *finding = &matter->findings[i];
        const struct umx_holding *holding = &matter->holdings[finding->holding];
        if (!(causes & 1u << finding->ruling.cause))
            continue;
        if (!trouble->first) {
            trouble->first = holding;
            trouble->is_likely = finding->ruling.is_likely;
            trouble->version = finding->ruling.version;
        }
        trouble->several_files |= holding->file && trouble->first->file &&
                                  strcmp(holding->file, trouble->first->file) != 0;
        trouble->devices |= finding->devices;
        curable &= finding->ruling.needs > 0;
        trouble->needs =
            finding->ruling.needs > trouble->needs ? finding->ruling.needs : trouble->needs;
    }
    trouble->needs = curable ? trouble->needs : 0;
    return trouble->first;
}

/* Returns the first affected GPU. If the evidence names no GPU, its processor is "". */
static const struct umx_device_kind *first_device(const struct trouble *trouble)
{
    static const struct umx_device_kind none;
    return trouble->devices ? &trouble->all->kinds[__builtin_ctzll(trouble->devices)] : &none;
}

static struct umx_text culprit(const struct trouble *trouble)
{
    return trouble->several_files ? umx_text("these files") : umx_holding_name(trouble->first);
}

static const char *compiler(const struct trouble *trouble)
{
    return trouble->first->container == UMX_CONTAINER_OFFLOAD ? "amdclang -fopenmp" : "hipcc";
}

static struct umx_text processors(const struct trouble *trouble, const char *separator)
{
    return trouble->devices ? umx_devices_list(trouble->all, trouble->devices, separator, true)
                            : umx_text("gfxNNN");
}

static void turn_xnack(const struct trouble *trouble, json_t *advice, bool on, struct umx_text what)
{
    const struct umx_devices *devices = trouble->all;
    if (on && umx_processor_has(first_device(trouble)->target.processor, UMX_RETRIES_IF_ENABLED))
        umx_text_add(
            &what, "; on this GPU that works only if the driver was loaded with amdgpu.noretry=0");
    if (!on || !devices->xnack_refusal[0])
        umx_advice_add(advice, on ? "export HSA_XNACK=1" : "export HSA_XNACK=0", "%s", what.text);
    else if (strcmp(devices->source, "log") == 0)
        umx_advice_add(advice, "HSA_XNACK=1 umx info",
                       "See on the compute node why XNACK stays off");
}

/* One mode holds for the whole process, so it has to suit every bundle. */
static void switch_xnack(const struct trouble *trouble, json_t *advice)
{
    struct umx_target switched = first_device(trouble)->target;
    bool on = switched.xnack == '-';
    if (!switched.xnack)
        return;
    switched.xnack = on ? '+' : '-';
    if (umx_case_fits(trouble->matter, &switched))
        turn_xnack(trouble, advice, on,
                   umx_text("Run with XNACK %s, as the code was built for", on ? "on" : "off"));
}

static void provide_xnack(const struct trouble *trouble, json_t *advice)
{
    struct umx_target with = first_device(trouble)->target;
    with.xnack = '+';
    if (!trouble->devices || umx_processor_likely_has(with.processor, UMX_CAN_RETRY)) {
        bool loads = !trouble->devices || umx_case_fits(trouble->matter, &with);
        if (!loads)
            umx_advice_add(
                advice, umx_text("amdclang -fopenmp --offload-arch=%s ...", with.processor).text,
                "First rebuild the code that was built for XNACK off, with no :xnack suffix");
        turn_xnack(trouble, advice, true, umx_text("%s with XNACK on", loads ? "Run" : "Then run"));
    }
    umx_advice_add(advice, NULL,
                   "To run without XNACK, remove the `requires` directive, and name each array in "
                   "a map clause");
}

static void drop_override(const struct trouble *trouble, json_t *advice)
{
    const struct umx_device_kind *device = first_device(trouble);
    bool known = device->real.processor[0] && trouble->first->kind != UMX_HOLDS_UNKNOWN;
    const char *what = !known ? "Remove the override, or set it to a processor that the code has"
                       : umx_case_fits(trouble->matter, &device->real)
                           ? "Remove the override: there is code for the real GPU"
                           : "Remove the override, and build for the real GPU";
    const char *variable = trouble->all->override;
    umx_advice_add(advice,
                   umx_text("unset %s", variable[0] ? variable : "HSA_OVERRIDE_GFX_VERSION").text,
                   "%s", what);
}

static void hide_gpus(const struct trouble *trouble, json_t *advice)
{
    const struct umx_devices *devices = trouble->all;
    struct umx_text numbers = {""};
    bool others = false, integrated = true;
    for (size_t i = 0; i < devices->count; i++) {
        bool bad = trouble->devices & UMX_DEVICE_BIT(i);
        others |= !bad && strcmp(devices->kinds[i].target.processor,
                                 first_device(trouble)->target.processor) != 0;
        integrated &=
            !bad || umx_processor_has(devices->kinds[i].target.processor, UMX_IS_INTEGRATED);
    }
    for (size_t i = 0; i < devices->gpu_count; i++)
        if (!(trouble->devices & UMX_DEVICE_BIT(devices->gpus[i].kind)))
            umx_text_list(&numbers, ",", umx_text("%d", devices->gpus[i].number).text);
    struct umx_text bad = processors(trouble, " and ");
    if (numbers.text[0])
        umx_advice_add(advice,
                       umx_text("export %s_VISIBLE_DEVICES=%s",
                                umx_openmp_is_alone(trouble->matter) ? "ROCR" : "HIP", numbers.text)
                           .text,
                       "Hide the %s, since the program needs code for every GPU that it can see",
                       bad.text);
    else if (trouble->devices &&
             (others ||
              (integrated && trouble->first->kind == UMX_HOLDS_UNKNOWN && !trouble->is_likely)))
        umx_advice_add(advice, "export ROCR_VISIBLE_DEVICES=0",
                       "%s the %s by giving the other GPU's number, counted from 0 in rocminfo",
                       others ? "Hide" : "If there is a discrete GPU too, hide", bad.text);
}

/* A bundle that lacks one visible GPU can be lost on the others too. So where the log shows no
 * contents, an integrated GPU is the one to hide, whichever GPU the error came from. */
static void hide_suspects(const struct trouble *trouble, json_t *advice)
{
    const struct umx_devices *devices = trouble->all;
    struct trouble integrated = *trouble;
    integrated.devices = 0;
    for (size_t i = 0; i < devices->count; i++)
        if (umx_processor_has(devices->kinds[i].target.processor, UMX_IS_INTEGRATED))
            integrated.devices |= UMX_DEVICE_BIT(i);
    bool is_guess = trouble->first->kind == UMX_HOLDS_UNKNOWN && trouble->is_likely;
    hide_gpus(is_guess && integrated.devices && devices->count > 1 ? &integrated : trouble, advice);
    if (devices->is_guess && !integrated.devices)
        umx_advice_add(advice, "export ROCR_VISIBLE_DEVICES=0",
                       "If the CPU has an integrated GPU, hide that GPU by giving the graphics "
                       "card's number, counted from 0 in rocminfo");
}

static void load_newer(const struct trouble *trouble, json_t *advice)
{
    if (trouble->needs)
        umx_advice_add(advice, NULL, "Run with ROCm %s or later",
                       umx_release_name(trouble->needs).text);
}

static void load_compilers_release(const struct trouble *trouble, json_t *advice)
{
    if (trouble->first->newest_version)
        umx_advice_add(advice, NULL, "Run with the libomptarget of the compiler that built it");
    else if (!trouble->needs)
        umx_advice_add(advice, NULL, "Run with the ROCm release that built it, or a later one");
}

/* ROCm 5 also links to the library from rocblas/lib, and rocBLAS looks beside the link. */
static struct umx_text likely_folder(const char *folder)
{
    const char *link = folder ? strstr(folder, "/rocblas/lib/rocblas/library") : NULL;
    if (!link)
        return umx_text("FOLDER");
    return umx_text_quote(umx_text("%.*s/lib/rocblas/library", (int)(link - folder), folder).text);
}

/* Unless the library lists files for other GPUs, it may simply be looking in the wrong place. */
static void point_to_data(const struct trouble *trouble, json_t *advice)
{
    const struct umx_holding *data = trouble->first;
    const struct umx_library_words *library = &umx_libraries[data->library];
    if (!library->variable ||
        (data->count && !umx_case_fits(trouble->matter, &first_device(trouble)->target)))
        return;
    umx_advice_add(advice,
                   umx_text("export %s=%s", library->variable, likely_folder(data->file).text).text,
                   "Point %s at the folder that has its TensileLibrary files%s%s. That is usually "
                   "lib/%s/library, under the ROCm or the Python package that the program uses",
                   library->name, trouble->devices ? " for " : "",
                   trouble->devices ? processors(trouble, " and ").text : "", library->folder);
}

static void install_data(const struct trouble *trouble, json_t *advice)
{
    const struct umx_holding *data = trouble->first;
    const char *library = umx_libraries[data->library].name;
    struct umx_text gpu = trouble->devices ? processors(trouble, " and ") : umx_text("this GPU");
    if (data->library == UMX_KPACK)
        umx_advice_add(
            advice, NULL,
            "Install the library's device package for %s, or point ROCM_KPACK_PATH at its archive",
            gpu.text);
    else if (!data->count)
        umx_advice_add(advice, NULL, "If no folder has them, install a %s that has kernels for %s",
                       library, gpu.text);
    else if (!(trouble->matter->packages & (UMX_FROM_WHEEL | UMX_FROM_OLLAMA)))
        umx_advice_add(
            advice,
            umx_text("./install.sh --architecture '%s'", processors(trouble, ";").text).text,
            "Install a %s that has kernels for %s, or build one", library, gpu.text);
    if (data->library == UMX_HIPBLASLT)
        umx_advice_add(advice, "export TORCH_BLAS_PREFER_HIPBLASLT=0 ROCBLAS_USE_HIPBLASLT=0",
                       "hipBLASLt supports fewer GPUs than rocBLAS. Tell PyTorch and rocBLAS to "
                       "avoid it where they can");
}

static void repack(const struct trouble *trouble, json_t *advice)
{
    if (umx_release_assumed(&trouble->matter->release) >= 602 ||
        trouble->first->kind == UMX_HOLDS_UNKNOWN)
        umx_advice_add(advice, "export COMPRESSED_BUNDLE_FORMAT_VERSION=2",
                       "Rebuild %s in the compressed format that ROCm 6.2 and later read",
                       culprit(trouble).text);
    umx_advice_add(advice, "hipcc --no-offload-compress ...", "Rebuild %s without compression",
                   culprit(trouble).text);
}

static void lower_version(const struct trouble *trouble, json_t *advice)
{
    unsigned version = umx_newest_code_version(umx_release_assumed(&trouble->matter->release));
    if (trouble->first->container == UMX_CONTAINER_OFFLOAD && version < 5)
        version = 5;
    version = version < trouble->version ? version : trouble->version - 1;
    umx_advice_add(
        advice, umx_text("%s -mcode-object-version=%u ...", compiler(trouble), version).text,
        "Rebuild %s with a code object version that this runtime loads", culprit(trouble).text);
}

static void spell_otherwise(const struct trouble *trouble, json_t *advice)
{
    static const struct {
        const char *what, *before, *between, *after;
    } spellings[] = {
        {"with CMake's HIP language", "cmake -DCMAKE_HIP_ARCHITECTURES='", ";", "' ..."},
        {"with CMake and find_package(hip)", "cmake -DGPU_TARGETS='", ";", "' ..."},
        {"with Cray's wrapper", "CC -x hip --offload-arch=", " --offload-arch=", " ..."},
        {"with an older hipcc", "hipcc --amdgpu-target=", ",", " ..."},
        {"for OpenMP", "amdclang -fopenmp --offload-arch=", ",", " ..."},
        {"for PyTorch and its extensions", "export PYTORCH_ROCM_ARCH='", ";", "'"},
    };
    for (size_t i = 0; i < UMX_COUNT(spellings); i++)
        umx_advice_add(advice,
                       umx_text("%s%s%s", spellings[i].before,
                                processors(trouble, spellings[i].between).text, spellings[i].after)
                           .text,
                       "The same %s", spellings[i].what);
}

/* Under an override, the build has to be for the real GPU, so this puts the real targets into
 * @p real. It returns false if the program already has code for the real GPU. */
static bool aim_at_real_gpus(const struct trouble *trouble, struct umx_devices *real)
{
    for (size_t i = 0; trouble->first->kind != UMX_HOLDS_UNKNOWN && i < real->count; i++) {
        struct umx_device_kind *kind = &real->kinds[i];
        if (trouble->devices & UMX_DEVICE_BIT(i) && kind->overridden && kind->real.processor[0]) {
            if (umx_case_fits(trouble->matter, &kind->real))
                return false;
            kind->target = kind->real;
        }
    }
    return true;
}

/* Says which ROCm a build for an MI300 or MI350 needs, unless the release is known to be enough. */
static void add_release_needed(const struct trouble *trouble, struct umx_text *what)
{
    static const struct {
        const char *processor;
        unsigned release;
    } newest_first[] = {{"gfx950", 700}, {"gfx942", 600}};
    for (size_t i = 0; i < UMX_COUNT(newest_first); i++) {
        const char *processor = newest_first[i].processor;
        unsigned release = newest_first[i].release;
        if (umx_device_of_processor(trouble->all, processor) >= 0 &&
            trouble->matter->release.number < release) {
            umx_text_add(what, ". ROCm supports %s from release %s on, so use that or a later one",
                         processor, umx_release_name(release).text);
            return;
        }
    }
}

/* The command names every GPU. Otherwise the new build would not run on the GPUs that work now. */
static void rebuild(const struct trouble *given, json_t *advice)
{
    struct umx_devices real = *given->all;
    struct trouble trouble = *given;
    if (!aim_at_real_gpus(given, &real))
        return;
    trouble.all = &real;
    const struct umx_holding *first = trouble.first;
    struct umx_text what =
        umx_text("Rebuild %s%s for %s", culprit(&trouble).text,
                 first->kind == UMX_HOLDS_BUNDLE && !first->count ? " as HIP" : "",
                 trouble.devices ? processors(&trouble, " and ").text : "your GPU");
    if (first_device(&trouble)->target.xnack ||
        umx_processor_has(first_device(&trouble)->target.processor, UMX_HAS_SRAMECC))
        umx_text_add(&what, " with no :xnack or :sramecc suffix, so that it loads in every mode");
    if (first->kind == UMX_HOLDS_CUDA)
        what = umx_text("Get the ROCm build of %s, or port it with hipify", culprit(&trouble).text);
    if (trouble.devices)
        add_release_needed(&trouble, &what);
    trouble.devices = trouble.devices ? ~(umx_device_set)0 : 0;
    umx_advice_add(advice,
                   umx_text("%s --offload-arch=%s ...", compiler(&trouble),
                            processors(&trouble, " --offload-arch=").text)
                       .text,
                   "%s", what.text);
    umx_advise_package_build(advice, trouble.matter, processors(&trouble, ";").text);
    if (trouble.spellings)
        spell_otherwise(&trouble, advice);
}

static void get_package(const struct trouble *trouble, json_t *advice)
{
    const struct umx_device_kind *gpu = first_device(trouble);
    const char *processor = gpu->real.processor[0] ? gpu->real.processor : gpu->target.processor;
    bool lacks_folder = trouble->first->kind == UMX_HOLDS_DATA && !trouble->devices;
    if (!lacks_folder && (!gpu->overridden || gpu->real.processor[0]))
        umx_advise_package(advice, trouble->matter, processor[0] ? processor : "gfxNNN");
}

static void pose_as_relative(const struct trouble *trouble, json_t *advice)
{
    const struct umx_holding *first = trouble->first;
    bool is_unlisted_library = first->kind == UMX_HOLDS_DATA && !first->count;
    if (trouble->devices && !is_unlisted_library)
        umx_advise_override(advice, trouble->matter, first->kind != UMX_HOLDS_UNKNOWN);
    else if (trouble->devices && first->library == UMX_ROCBLAS)
        umx_advise_override(advice, trouble->matter, false);
}

/* Rebuilding a package takes hours, so there the override is the cheaper fix. */
static void pose_if_ready_made(const struct trouble *trouble, json_t *advice)
{
    if (trouble->matter->packages & (UMX_FROM_WHEEL | UMX_FROM_CONTAINER | UMX_FROM_OLLAMA))
        pose_as_relative(trouble, advice);
}

static void find_symbol(const struct trouble *trouble, json_t *advice)
{
    (void)trouble;
    umx_advice_add(advice, NULL,
                   "Delete the old build and rebuild everything, with one compiler and the same "
                   "flags for each file");
    umx_advice_add(
        advice, NULL,
        "Check that the kernel is also compiled for the GPU: an #if on __HIP_DEVICE_COMPILE__ or "
        "on the architecture must not hide the kernel, or the line that instantiates its template");
    umx_advice_add(advice, "hipcc -fgpu-rdc --hip-link ...",
                   "If GPU code uses names from another file, give -fgpu-rdc to every compile and "
                   "to the link");
    umx_advice_add(advice, NULL,
                   "If the name belongs to one of ROCm's libraries, take the library and the "
                   "runtime from the same, newer release");
}

json_t *umx_advice_for(const struct umx_case *matter, bool spellings)
{
    static const struct {
        unsigned causes;
        void (*advise)(const struct trouble *trouble, json_t *advice);
    } remedies[] = {
        {CAUSE(NEEDS_XNACK), provide_xnack},
        {CAUSE(XNACK), switch_xnack},
        {CAUSE(OVERRIDE), drop_override},
        {CAUSE(LIBRARY_DATA), point_to_data},
        {MISMATCHES | CAUSE(LIBRARY_DATA), hide_suspects},
        {MISMATCHES | CAUSE(BUNDLE_FORMAT) | CAUSE(CODE_VERSION), load_newer},
        {CAUSE(BUNDLE_FORMAT) | CAUSE(CODE_VERSION), load_compilers_release},
        {CAUSE(PROCESSOR) | CAUSE(OVERRIDE) | CAUSE(LIBRARY_DATA), get_package},
        {CAUSE(LIBRARY_DATA), install_data},
        {CAUSE(BUNDLE_FORMAT), repack},
        {CAUSE(CODE_VERSION), lower_version},
        {CAUSE(PROCESSOR), pose_if_ready_made},
        {MISMATCHES, rebuild},
        {CAUSE(PROCESSOR) | CAUSE(LIBRARY_DATA), pose_as_relative},
        {CAUSE(SYMBOL), find_symbol},
    };
    json_t *advice = matter->verdict == UMX_FAILS ? json_copy(matter->requests) : json_array();
    for (size_t i = 0; i < UMX_COUNT(remedies); i++) {
        struct trouble trouble = {
            .matter = matter, .all = &matter->devices, .spellings = spellings};
        if (gather(&trouble, remedies[i].causes))
            remedies[i].advise(&trouble, advice);
    }
    if (matter->verdict != UMX_FAILS)
        json_array_extend(advice, matter->requests);
    return advice;
}
