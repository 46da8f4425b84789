#include "tools/results/rules.h"

#include "gpus/catalogue.h"
#include "tools/results/stability.h"

#include <math.h>
#include <string.h>

static const struct umx_text nothing;

static struct umx_text on_faults(const struct umx_survey *survey)
{
    struct umx_rows fatal = WHERE(survey->main, .xnack = UMX_NO, .gpu_access = UMX_ACCESS_FAULT);
    struct umx_text kinds = umx_rows_kinds(fatal);
    const char *lead = survey->has_xnack ? "With XNACK off, a" : "A";
    const char *error = umx_rows_last(fatal)->error;
    if (!kinds.text[0])
        return nothing;
    if (!error[0])
        return umx_text("%s GPU access to these kinds kills the process: %s.", lead, kinds.text);
    return umx_text("%s GPU access to these kinds is a fatal fault: %s. The process goes on, and "
                    "its later GPU calls return %s, so a program that does not check them can exit "
                    "with status 0.",
                    lead, kinds.text, error);
}

static bool prefetch_moved_nothing(const struct umx_survey *survey)
{
    const struct umx_row *prefetch =
        umx_rows_last(WHERE(survey->main, .name = "prefetch-to-device", .kind = "managed",
                            .xnack = UMX_NO, .status = UMX_ROW_OK));
    return !survey->has_one_memory && prefetch->pages_on == UMX_PLACE_HOST;
}

static struct umx_text on_managed_staying(const struct umx_survey *survey)
{
    const struct umx_row *read =
        umx_rows_last(WHERE(survey->main, .name = "read", .kind = "managed", .xnack = UMX_NO,
                            .pages_on = UMX_PLACE_HOST));
    if (read->gb_per_s == 0 || survey->has_one_memory)
        return nothing;
    return umx_text("%s memory stays on the host %s prefetched, and every pass crosses the link at "
                    "%s GB/s.",
                    survey->has_xnack ? "With XNACK off, managed" : "Managed",
                    prefetch_moved_nothing(survey) ? "even if" : "unless",
                    umx_marked_rate(read).text);
}

static struct umx_text on_ignored_prefetch(const struct umx_survey *survey)
{
    if (!prefetch_moved_nothing(survey))
        return nothing;
    return umx_text("A prefetch of managed memory succeeded and moved nothing. %s",
                    umx_trap_advice(survey->machine.gpu.svm == UMX_NO ? UMX_TRAP_NO_SVM
                                                                      : UMX_TRAP_PREFETCH_IGNORED));
}

static struct umx_text on_migration(const struct umx_survey *survey)
{
    struct umx_rows managed = WHERE(survey->main, .kind = "managed", .xnack = UMX_YES);
    const struct umx_row *first = umx_rows_last(WHERE(managed, .name = "gpu-first-touch"));
    const struct umx_row *steady = umx_rows_last(WHERE(managed, .name = "steady-state"));
    const struct umx_row *back = umx_rows_last(WHERE(managed, .name = "cpu-touch-back"));
    if (first->gb_per_s == 0 || steady->gb_per_s == 0 || !back->known ||
        first->pages_moved.value == 0)
        return nothing;
    return umx_text("With XNACK on, managed memory migrates at %s GB/s on the GPU's first touch "
                    "and is then read at %s GB/s. A CPU touch %s.",
                    umx_marked_rate(first).text, umx_marked_rate(steady).text,
                    back->pages_moved.value > 0
                        ? "moves it back, so taking turns pays for both moves each time"
                        : "leaves it on the GPU");
}

static struct umx_text on_untimed_migration(const struct umx_survey *survey)
{
    const struct umx_row *first = umx_rows_last(
        WHERE(survey->main, .kind = "managed", .xnack = UMX_YES, .name = "gpu-first-touch"));
    if (first->gb_per_s > 0 || first->pages_moved.value == 0 || survey->machine.emulated != UMX_YES)
        return nothing;
    return umx_text("With XNACK on, managed memory migrates on the GPU's first touch. No rate is "
                    "published for that on this GPU, so the emulator gives none.");
}

static struct umx_text on_oversubscription(const struct umx_survey *survey)
{
    const struct umx_row *row = umx_rows_last(
        WHERE(survey->main, .name = "oversubscribed", .xnack = UMX_YES, .status = UMX_ROW_OK));
    if (row->gb_per_s == 0)
        return nothing;
    return umx_text("With XNACK on, a second pass over %s, which does not fit on the GPU, moves "
                    "%.0f pages and runs at %s GB/s.",
                    umx_text_bytes(row->bytes).text, row->pages_moved.value,
                    umx_marked_rate(row).text);
}

static struct umx_text on_coherence(const struct umx_survey *survey)
{
    struct umx_rows stale = WHERE(survey->main, .coherent = UMX_NO);
    struct umx_text kinds = umx_rows_kinds(stale);
    bool promised = umx_rows_count(stale) > umx_rows_count(WHERE(stale, .grain = UMX_GRAIN_COARSE));
    if (!kinds.text[0])
        return nothing;
    return umx_text("A running kernel and the CPU did not see each other's flags in: %s.%s",
                    kinds.text, promised ? "" : " Keep flags in fine-grained memory.");
}

static struct umx_text on_lost_atomics(const struct umx_survey *survey)
{
    struct umx_rows wrong = WHERE(survey->all, .correct = UMX_NO, .peer_pci = "");
    struct umx_text lost = umx_rows_kinds(WHERE(wrong, .form = "cas-loop"));
    if (!lost.text[0])
        lost = umx_rows_kinds(WHERE(wrong, .method = "cas"));
    if (!lost.text[0])
        lost = umx_rows_kinds(WHERE(wrong, .type = "u32"));
    if (lost.text[0])
        return umx_text("Even integer atomics or CAS loops are silently lost on: %s. The host link "
                        "may lack atomics; keep such data in device memory.",
                        lost.text);
    lost = umx_rows_kinds(wrong);
    if (!lost.text[0])
        return nothing;
    return umx_text("Hardware FP atomics (%s) are silently lost on: %s. Use coarse-grained memory "
                    "or a CAS loop there.",
                    umx_rows_count(WHERE(wrong, .form = "default"))
                        ? "which this compiler emits with no flag"
                        : "-munsafe-fp-atomics",
                    lost.text);
}

static struct umx_text on_kept_atomics(const struct umx_survey *survey)
{
    if (umx_rows_count(WHERE(survey->all, .correct = UMX_NO)) ||
        !umx_rows_count(WHERE(survey->all, .probe = "atomics", .correct = UMX_YES)))
        return nothing;
    const struct umx_platform *platform = umx_platform_named(survey->machine.gpu.platform);
    bool downgrades = platform && platform->model == UMX_MODEL_DISCRETE &&
                      platform->fine_fp_atomics == UMX_ATOMICS_SAFE;
    return umx_text("No atomic update was lost on any kind surveyed.%s",
                    downgrades
                        ? " The CPU made none of them: this GPU's FP atomics on host memory are "
                          "not atomic with the CPU's [documented]."
                        : "");
}

/* The probe cannot show this. It calls atomicAdd, which HIP 7's headers keep as a CAS loop. */
static struct umx_text on_builtin_atomics(const struct umx_survey *survey)
{
    if (umx_machine_hip_major(&survey->machine) < 7 ||
        !umx_rows_count(
            WHERE(survey->main, .probe = "atomics", .method = "hardware", .correct = UMX_NO)))
        return nothing;
    return umx_text("With clang 22, __hip_atomic_fetch_add and safeAtomicAdd can become hardware "
                    "FP atomics with no flag [documented]. -fatomic-fine-grained-memory makes them "
                    "CAS loops.");
}

static struct umx_text on_atomic_speed(const struct umx_survey *survey)
{
    struct umx_rows adds =
        WHERE(survey->main, .probe = "atomics", .kind = "device", .space = "global", .type = "f64",
              .addresses = 4, .correct = UMX_YES);
    const struct umx_row *hardware = umx_rows_last(WHERE(adds, .method = "hardware"));
    const struct umx_row *cas = umx_rows_last(WHERE(adds, .method = "cas"));
    if (hardware->updates_per_s == 0 || cas->updates_per_s == 0)
        return nothing;
    double ratio = hardware->updates_per_s / cas->updates_per_s;
    double doubt = umx_ratio_doubt(hardware, cas);
    if (fmax(ratio, 1 / ratio) < doubt)
        return umx_not_concluded("whether the hardware f64 add is faster than a CAS loop");
    return umx_text(
        "Onto 4 addresses of device memory, the hardware f64 add runs at %s%s times the "
        "rate of a CAS loop.",
        doubt > 1 ? "~" : "", umx_text_number(ratio).text);
}

static bool some_build_did_not_load(const struct umx_survey *survey)
{
    return umx_rows_count(WHERE(survey->all, .status = UMX_ROW_NO_BINARY)) > 0;
}

static struct umx_text on_builds(const struct umx_survey *survey)
{
    for (int mode = 0; mode < 2; mode++) {
        const struct umx_build *build = umx_survey_build(survey, "xnack-any", mode);
        if (!build || build->outcome != UMX_RAN)
            return nothing;
    }
    if (!some_build_did_not_load(survey))
        return nothing;
    return umx_text("A build for one XNACK mode finds no binary in the other. With no xnack suffix "
                    "on --offload-arch, it runs in both.");
}

static struct umx_text on_no_binary(const struct umx_survey *survey)
{
    const char *target = survey->machine.gpu.target;
    if (!umx_survey_lacks_binary(survey))
        return nothing;
    if (strstr(target, "sm_") == target)
        return umx_text("NO BINARY suits this GPU. Build again after `cmake -B build "
                        "-DUMX_CUDA_ARCHITECTURES=%s`.",
                        target + strlen("sm_"));
    if (!umx_rows_count(WHERE(survey->main, .build = "xnack-any")))
        return umx_text("NO BINARY: the builds chosen do not load in the modes chosen.");
    return umx_text("NO BINARY suits this GPU. Build again after `cmake -B build "
                    "-DUMX_GPU_TARGETS=%s`.",
                    umx_gpu_processor(&survey->machine.gpu).text);
}

static struct umx_text on_crashing_launch(const struct umx_survey *survey)
{
    if (umx_machine_hip_major(&survey->machine) < 7 || !some_build_did_not_load(survey))
        return nothing;
    return umx_text("On ROCm 7.2, a launch that finds no binary ends in a segmentation fault "
                    "[documented]. hipFuncGetAttributes returns an error instead, so the probes "
                    "call it first.");
}

static struct umx_text on_cuda(const struct umx_survey *survey)
{
    if (!umx_machine_is_cuda(&survey->machine))
        return nothing;
    return umx_text("NVIDIA GPUs have no XNACK mode, no XNACK builds and no grain, so those parts "
                    "of the survey do not apply.");
}

static struct umx_text on_modes(const struct umx_survey *survey)
{
    const json_t *modes = json_object_get(survey->document, "modes");
    for (size_t i = json_array_size(modes); i-- > 0;) {
        const json_t *mode = json_array_get(modes, i);
        if (json_is_false(json_object_get(mode, "surveyed")))
            return umx_text("XNACK %s was not surveyed: %s.", umx_json_get_text(mode, "requested"),
                            umx_json_get_text(mode, "why"));
    }
    return nothing;
}

const struct umx_rule umx_rules[] = {
    {on_faults, UMX_SEVERITY_ERROR},
    {umx_on_one_memory, UMX_SEVERITY_NOTE},
    {umx_on_mapping, UMX_SEVERITY_NOTE},
    {umx_on_allocator_rates, UMX_SEVERITY_NOTE},
    {umx_on_needless_copy, UMX_SEVERITY_NOTE},
    {on_managed_staying, UMX_SEVERITY_NOTE},
    {on_ignored_prefetch, UMX_SEVERITY_NOTE},
    {on_migration, UMX_SEVERITY_NOTE},
    {on_untimed_migration, UMX_SEVERITY_NOTE},
    {on_oversubscription, UMX_SEVERITY_NOTE},
    {on_coherence, UMX_SEVERITY_NOTE},
    {umx_on_coarse_flags, UMX_SEVERITY_NOTE},
    {umx_on_break_even, UMX_SEVERITY_NOTE},
    {umx_on_levels, UMX_SEVERITY_NOTE},
    {on_lost_atomics, UMX_SEVERITY_ERROR},
    {on_kept_atomics, UMX_SEVERITY_NOTE},
    {on_builtin_atomics, UMX_SEVERITY_NOTE},
    {on_atomic_speed, UMX_SEVERITY_NOTE},
    {umx_on_peer_rates, UMX_SEVERITY_NOTE},
    {umx_on_peer_access, UMX_SEVERITY_NOTE},
    {umx_on_peer_migration, UMX_SEVERITY_NOTE},
    {umx_on_lost_peer_atomics, UMX_SEVERITY_ERROR},
    {umx_on_shared_atomics, UMX_SEVERITY_NOTE},
    {umx_on_skipped_peers, UMX_SEVERITY_NOTE},
    {umx_on_unstable, UMX_SEVERITY_NOTE},
    {on_builds, UMX_SEVERITY_NOTE},
    {on_no_binary, UMX_SEVERITY_ERROR},
    {on_crashing_launch, UMX_SEVERITY_NOTE},
    {on_cuda, UMX_SEVERITY_NOTE},
    {on_modes, UMX_SEVERITY_NOTE},
    {0},
};
