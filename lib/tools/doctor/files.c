#include "tools/doctor/files.h"

#include "base/util.h"
#include "tools/doctor/advice.h"
#include "tools/doctor/archives.h"
#include "tools/doctor/openmp.h"
#include "tools/doctor/packages.h"
#include "tools/doctor/walk.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>

#define HIP_RUNTIME "libamdhip64"

struct reading {
    struct umx_case *matter;
    struct umx_holding loose; /* The separate code object files of the current folder. */
    struct umx_text folder;
    /* Two strings for each library that uses kpack: its path, and its archives' search paths. */
    struct umx_strings split;
    struct umx_text cuda;   /* The first file that is only for NVIDIA. */
    struct umx_text spaced; /* The first file with linked code and a space in its path. */
    struct umx_openmp openmp;
    bool has_linked_code;
};

static void doubt(struct umx_case *matter, const char *why)
{
    umx_case_conclude(matter, UMX_UNSETTLED, UMX_CAUSE_UNKNOWN,
                      "No mismatch was found, but not everything could be read.");
    umx_case_note(matter, "%s.", umx_text_escape(why).text);
}

static umx_status offer_bundle(struct umx_holding *holding, const umx_binary *binary,
                               const umx_bundle *bundle)
{
    for (size_t i = 0; i < bundle->count; i++) {
        const umx_code_object *code = umx_binary_code_object(binary, bundle->first + i);
        struct umx_offer offer = {.format = code->format, .version = code->version};
        umx_target_parse(code->target, &offer.target);
        umx_target_parse(code->built_for, &offer.built_for);
        UMX_TRY(umx_holding_offer(holding, &offer));
    }
    return UMX_OK;
}

static umx_status hold_bundles(struct umx_case *matter, const struct umx_file *file)
{
    size_t count = 0, number;
    bool unified = umx_binary_traits(file->binary) & UMX_BINARY_UNIFIED_MEMORY;
    while (umx_binary_bundle(file->binary, count))
        count++;
    for (size_t i = 0; i < count; i++) {
        const umx_bundle *bundle = umx_binary_bundle(file->binary, i);
        struct umx_holding holding = {.file = file->path,
                                      .member = bundle->member,
                                      .needed_by = file->needed_by,
                                      .container = bundle->container,
                                      .packing = bundle->version,
                                      .needs_xnack =
                                          unified && bundle->container == UMX_CONTAINER_OFFLOAD,
                                      .bundles = 1,
                                      .bundles_in_file = count};
        umx_status status = offer_bundle(&holding, file->binary, bundle);
        if (!status)
            status = umx_case_hold(matter, &holding, &number);
        free(holding.offers);
        UMX_TRY(status);
    }
    return UMX_OK;
}

static umx_status end_folder(struct reading *reading)
{
    struct umx_holding *loose = &reading->loose;
    size_t number;
    loose->file = reading->folder.text;
    loose->kind =
        fnmatch("*rocblas/library", loose->file, 0) == 0 ? UMX_HOLDS_DATA : UMX_HOLDS_MODULES;
    umx_status status = loose->count ? umx_case_hold(reading->matter, loose, &number) : UMX_OK;
    free(loose->offers);
    *loose = (struct umx_holding){0};
    return status;
}

/* Libraries keep a file for each processor, so the loose files of a folder count together. */
static umx_status hold_loose(struct reading *reading, const struct umx_file *file)
{
    struct umx_text folder = umx_text_folder(file->path);
    const umx_bundle *bundle;
    if (strcmp(folder.text, reading->folder.text) != 0)
        UMX_TRY(end_folder(reading));
    reading->folder = folder;
    for (size_t i = 0; (bundle = umx_binary_bundle(file->binary, i)); i++, reading->loose.bundles++)
        UMX_TRY(offer_bundle(&reading->loose, file->binary, bundle));
    return UMX_OK;
}

static umx_status remember_split(struct reading *reading, const struct umx_file *file)
{
    struct umx_text list = umx_archives_of(file->binary, file->path);
    UMX_TRY(umx_strings_add(&reading->split, file->path, PATH_MAX));
    return umx_strings_add(&reading->split, list.text, sizeof list.text);
}

static umx_status read_traits(struct reading *reading, const struct umx_file *file)
{
    unsigned traits = umx_binary_traits(file->binary);
    size_t number;
    const umx_bundle *first = umx_binary_bundle(file->binary, 0);
    if (first && first->container == UMX_CONTAINER_OFFLOAD && traits & UMX_BINARY_LOADABLE &&
        !(traits & UMX_BINARY_OPENMP))
        reading->openmp.unlisted = true;
    if (traits & UMX_BINARY_CUDA && !reading->cuda.text[0])
        reading->cuda = umx_text("%s", file->path);
    if (traits & UMX_BINARY_DEBUG_ONLY && file->origin != UMX_IN_FOLDER)
        doubt(reading->matter,
              umx_text("%s is a debug file, which keeps no device code; name the program itself",
                       file->path)
                  .text);
    if (traits & UMX_BINARY_HOST_ONLY && !first &&
        (file->origin != UMX_IN_FOLDER || traits & UMX_BINARY_LOADABLE))
        UMX_TRY(umx_case_hold(
            reading->matter,
            &(struct umx_holding){.file = file->path, .needed_by = file->needed_by}, &number));
    return traits & UMX_BINARY_KPACK ? remember_split(reading, file) : UMX_OK;
}

static umx_status read_file(const struct umx_file *file, void *context)
{
    struct reading *reading = context;
    struct umx_case *matter = reading->matter;
    if (!file->binary) {
        doubt(matter, umx_last_error());
        umx_advice_add(matter->requests, NULL,
                       "Restore or reinstall the files that could not be read");
        return UMX_OK;
    }
    matter->files_read++;
    if (!matter->release.number && umx_starts_with(basename(file->path), HIP_RUNTIME))
        matter->release = umx_release_of_runtime(basename(file->path), file->path);
    umx_openmp_read_name(&reading->openmp, basename(file->path));
    UMX_TRY(read_traits(reading, file));
    if (!umx_binary_bundle(file->binary, 0))
        return UMX_OK;
    if (file->origin == UMX_IN_FOLDER && !(umx_binary_traits(file->binary) & UMX_BINARY_LOADABLE))
        return hold_loose(reading, file);
    reading->has_linked_code = true;
    matter->packages |= umx_packages_of_path(file->path);
    char real[PATH_MAX];
    if (!reading->spaced.text[0] && umx_binary_traits(file->binary) & UMX_BINARY_LOADABLE &&
        realpath(file->path, real) && strchr(real, ' '))
        reading->spaced = umx_text_escape(real);
    return hold_bundles(matter, file);
}

/* A login node may lack these libraries. They contain no bundles, so the verdict is not
 * affected. */
static bool is_runtime(const char *name)
{
    static const char *const runtimes[] = {HIP_RUNTIME, "libhsa-runtime64", "libamd_comgr",
                                           "libhiprtc", "libomptarget",     "libomp.",
                                           "libroctx",  "libroctracer"};
    for (size_t i = 0; i < UMX_COUNT(runtimes); i++)
        if (umx_starts_with(name, runtimes[i]))
            return true;
    return false;
}

static umx_status read_odd_need(const struct umx_need *need, void *context)
{
    struct reading *reading = context;
    struct umx_case *matter = reading->matter;
    const char *by = basename(need->needed_by);
    if (need->cycle) {
        umx_case_note(matter, "%s",
                      umx_text_escape(umx_text("%s and %s need each other in a cycle. The loader "
                                               "allows that, and each was read once.",
                                               need->name, by)
                                          .text)
                          .text);
    } else if (is_runtime(need->name)) {
        umx_case_note(matter, "%s is not found here; it has to be where the program runs.",
                      umx_text_escape(need->name).text);
        umx_openmp_read_name(&reading->openmp, need->name);
        if (!matter->release.number && umx_starts_with(need->name, HIP_RUNTIME))
            matter->release = umx_release_of_runtime(need->name, NULL);
    } else {
        doubt(matter, umx_text("%s, which %s needs, is not found", need->name, by).text);
        umx_advice_add(matter->requests, NULL,
                       "Load the job's modules, or set LD_LIBRARY_PATH as the job does, and run "
                       "the doctor again");
    }
    return UMX_OK;
}

static umx_status offer_archives(struct umx_case *matter, struct umx_holding *holding,
                                 const char *list, const struct umx_target *device, bool *readable)
{
    struct umx_text patterns = umx_text("%s", list), path;
    for (char *rest = patterns.text, *pattern; (pattern = strsep(&rest, ":"));) {
        umx_binary *archive;
        if (!umx_archives_find(pattern, device, &path))
            continue;
        if (umx_binary_open(path.text, &archive)) {
            doubt(matter, umx_last_error());
            *readable = false;
        }
        const umx_bundle *index = umx_binary_bundle(archive, 0);
        umx_status status = index ? offer_bundle(holding, archive, index) : UMX_OK;
        umx_binary_close(archive);
        UMX_TRY(status);
    }
    return UMX_OK;
}

static umx_status hold_split(struct umx_case *matter, const char *library, const char *list)
{
    struct umx_holding holding = {.kind = UMX_HOLDS_DATA,
                                  .library = UMX_KPACK,
                                  .file = library,
                                  .container = UMX_CONTAINER_KPACK,
                                  .bundles = 1};
    umx_status status = UMX_OK;
    bool readable = true;
    size_t number;
    if (matter->devices.count == 0) {
        umx_case_note(
            matter, "%s keeps its code in kpack archives, which are looked for only with --device.",
            umx_text_escape(library).text);
        return UMX_OK;
    }
    for (size_t i = 0; i < matter->devices.count && !status; i++)
        status =
            offer_archives(matter, &holding, list, &matter->devices.kinds[i].target, &readable);
    if (!status && readable)
        status = umx_case_hold(matter, &holding, &number);
    free(holding.offers);
    return status;
}

/* If there is also linked GPU code, separate code object files may be meant for other machines. So
 * a mismatch in them gives only a note. */
static void set_modules_aside(struct umx_case *matter)
{
    size_t kept = 0;
    for (size_t i = 0; i < matter->holding_count; i++) {
        struct umx_holding *holding = &matter->holdings[i];
        if (holding->kind != UMX_HOLDS_MODULES) {
            matter->holdings[kept++] = *holding;
            continue;
        }
        for (size_t j = 0; j < matter->devices.count; j++) {
            const struct umx_target *device = &matter->devices.kinds[j].target;
            if (umx_judge(holding, device, umx_release_assumed(&matter->release)).verdict ==
                UMX_FAILS)
                umx_case_note(matter,
                              "None of the separate code object files in %s loads on %s. That "
                              "matters only if the program uses those files.",
                              umx_holding_name(holding).text, device->processor);
        }
        free(holding->offers);
    }
    matter->holding_count = kept;
}

static umx_device_set pass_over_unused(const struct reading *reading)
{
    struct umx_case *matter = reading->matter;
    umx_device_set unused = 0;
    for (size_t i = 0; i < matter->devices.count; i++) {
        if (!umx_openmp_passes_over(&reading->openmp, matter, i))
            continue;
        unused |= UMX_DEVICE_BIT(i);
        umx_case_note(matter, "There is no code for the %s, so OpenMP uses only the other GPUs.",
                      matter->devices.kinds[i].target.processor);
    }
    return unused;
}

static umx_status judge_all(struct umx_case *matter, umx_device_set unused)
{
    unsigned release = umx_release_assumed(&matter->release), needs = 0;
    for (size_t i = 0; i < matter->holding_count; i++)
        for (size_t j = 0; j < matter->devices.count; j++) {
            if (unused & UMX_DEVICE_BIT(j))
                continue;
            struct umx_ruling ruling =
                umx_judge(&matter->holdings[i], &matter->devices.kinds[j].target, release);
            needs = ruling.needs > needs ? ruling.needs : needs;
            UMX_TRY(umx_case_find(matter, i, UMX_DEVICE_BIT(j), ruling));
        }
    bool guessed =
        release == UMX_NEWEST_RELEASE || (release % 100 == 99 && needs / 100 == release / 100);
    if (needs && guessed)
        umx_case_note(matter,
                      "It needs ROCm %s or later. The release in use is not known; you can give it "
                      "with --rocm.",
                      umx_release_name(needs).text);
    return UMX_OK;
}

static void judge_machine(struct umx_case *matter)
{
    const struct umx_devices *devices = &matter->devices;
    if (devices->xnack_surprise[0])
        umx_case_note(matter, "%s", devices->xnack_surprise);
    if (devices->all_hidden)
        umx_case_note(
            matter,
            "This machine has AMD GPUs, but the *_VISIBLE_DEVICES variables hide them all.");
    if (!devices->bad_override)
        return;
    umx_case_conclude(matter, UMX_FAILS, UMX_CAUSE_OVERRIDE,
                      umx_text("%s is not of the form major.minor.stepping, such as 10.3.0, so the "
                               "runtime finds no GPU.",
                               devices->override)
                          .text);
    umx_advice_add(matter->requests, umx_text("unset %s", devices->override).text,
                   "Remove the override, or correct it");
}

/* The runtime reads the file's name from /proc/self/maps, up to the first space. */
static void judge_path(const struct reading *reading)
{
    if (reading->spaced.text[0] && !umx_openmp_is_alone(reading->matter) &&
        umx_release_assumed(&reading->matter->release) >= 600)
        umx_case_note(reading->matter,
                      "The path of %s has a space. ROCm 6.2 and 6.3, and perhaps others, then find "
                      "none of its kernels: run it from a path without one.",
                      reading->spaced.text);
}

static umx_status judge_codeless(struct reading *reading)
{
    struct umx_case *matter = reading->matter;
    size_t number;
    if (matter->holding_count == 0 && reading->split.count == 0 && reading->cuda.text[0])
        UMX_TRY(umx_case_hold(
            matter, &(struct umx_holding){.kind = UMX_HOLDS_CUDA, .file = reading->cuda.text},
            &number));
    for (size_t i = 0; i < matter->holding_count && matter->devices.count == 0; i++)
        if (matter->holdings[i].count == 0) /* Without GPU code it fails on any GPU. */
            UMX_TRY(umx_case_find(
                matter, i, 0,
                (struct umx_ruling){.verdict = UMX_FAILS, .cause = UMX_CAUSE_NO_DEVICE_CODE}));
    if (matter->holding_count > 0 || reading->split.count > 0 || matter->verdict != UMX_RUNS)
        return UMX_OK;
    umx_case_conclude(matter, UMX_UNSETTLED, UMX_CAUSE_NO_DEVICE_CODE,
                      "There is no AMD device code here. That need not be a problem: the kernels "
                      "may be in a library or a file that is loaded at run time.");
    umx_advice_add(
        matter->requests, "umx doctor FOLDER",
        "Name the plugin, or the folder of the Python environment, that holds the kernels");
    return UMX_OK;
}

static umx_status examine(struct reading *reading, char *const *paths, size_t count,
                          const char *root)
{
    struct umx_case *matter = reading->matter;
    UMX_TRY(umx_walk(paths, count, &(struct umx_visitor){read_file, read_odd_need, reading}));
    UMX_TRY(end_folder(reading));
    if (!matter->release.number)
        matter->release = umx_release_installed();
    if (matter->devices.count == 0)
        umx_devices_of_machine(&matter->devices, root, umx_release_assumed(&matter->release),
                               !umx_openmp_is_alone(matter));
    if (reading->has_linked_code || reading->split.count)
        set_modules_aside(matter);
    for (size_t i = 0; i < reading->split.count; i += 2)
        UMX_TRY(hold_split(matter, reading->split.items[i], reading->split.items[i + 1]));
    judge_machine(matter);
    UMX_TRY(judge_codeless(reading));
    umx_openmp_prepare(&reading->openmp, matter);
    UMX_TRY(judge_all(matter, pass_over_unused(reading)));
    judge_path(reading);
    return UMX_OK;
}

umx_status umx_case_of_files(struct umx_case *matter, char *const *paths, size_t count,
                             const char *root)
{
    struct reading reading = {.matter = matter};
    matter->subject = paths[0];
    umx_status status = examine(&reading, paths, count, root);
    free(reading.loose.offers);
    umx_strings_free(&reading.split);
    if (matter->devices.count > 0) {
        umx_case_conclude(matter, UMX_RUNS, UMX_CAUSE_NONE,
                          "Each bundle has a code object for each GPU.");
    } else if (matter->holding_count > 0 || matter->verdict == UMX_RUNS) {
        umx_case_conclude(matter, UMX_UNSETTLED, UMX_CAUSE_UNKNOWN,
                          "No GPU is known, so the doctor can only list the GPUs on which the "
                          "program would run.");
        umx_advice_add(
            matter->requests,
            umx_text("umx doctor --device mi250x %s", umx_text_quote(paths[0]).text).text,
            "Name the GPU, or run the doctor on a compute node");
    }
    return status;
}
