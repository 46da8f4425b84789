#include "tools/trace/causes.h"

#include "base/json.h"
#include "base/text.h"
#include "tools/trace/map_words.h"
#include "tools/trace/misuse_words.h"
#include "tools/trace/node_words.h"
#include "tools/trace/openmp_words.h"
#include "tools/trace/sites.h"
#include "tools/trace/words.h"

/* Up to this release, clang uses hardware FP atomics only if asked to. It also does not know the
 * flag -fatomic-fine-grained-memory. */
enum { LAST_CLANG_WITH_SAFE_DEFAULT = 19 };

static const char *const releases[UMX_FAMILIES] = {[UMX_FAMILY_SYSTEM] = "free",
                                                   [UMX_FAMILY_REGISTERED] = "hipHostUnregister",
                                                   [UMX_FAMILY_PINNED] = "hipHostFree",
                                                   [UMX_FAMILY_DEVICE] = "hipFree",
                                                   [UMX_FAMILY_MANAGED] = "hipFree"};

static struct umx_text call_of(const struct hazard *hazard)
{
    return hazard->site ? umx_text("%s at %s", hazard->call->text, site_text(hazard->site))
                        : umx_text("%s", hazard->call->text);
}

static struct umx_text freeing_of(const struct hazard *hazard)
{
    if (!hazard->freed_by)
        return umx_text("It had been freed.");
    if (!hazard->freed_at)
        return umx_text("It had been released by %s.", hazard->freed_by->text);
    return umx_text("It had been released by %s at %s.", hazard->freed_by->text,
                    site_text(hazard->freed_at));
}

static const char advise[] = "Call hipMemAdvise(p, bytes, hipMemAdviseSetCoarseGrain, device) "
                             "on all that the atomics reach";
static const char *const coarse_fixes[UMX_FAMILIES + 1] = {
    [UMX_FAMILY_SYSTEM] = advise,
    [UMX_FAMILY_MANAGED] = advise,
    [UMX_FAMILY_REGISTERED] = "Do the atomics in memory from hipMalloc and copy the result back",
    [UMX_FAMILY_PINNED] = "Allocate it with hipHostMalloc(&p, bytes, hipHostMallocNonCoherent)",
    [UMX_FAMILY_DEVICE] = "Allocate it with plain hipMalloc(&p, bytes)",
    [UMX_FAMILIES] = "Do the atomics in memory from hipMalloc",
};

/* Coarse-grained memory is no cure if several GPUs share the block. Their atomics would then not be
 * atomic with each other. */
static const char *coarse_fix(const struct words *words)
{
    bool is_shared = record_gpus_differ(words->hazard->holder, words->hazard->sides[0].gpu) ||
                     hazard_has_several_users(words->hazard);
    return is_shared ? "Give each GPU a sum of its own from hipMalloc and add those up afterwards"
                     : coarse_fixes[words->family];
}

static void make_coarse(struct words *words)
{
    words->fix = umx_text("%s, or build without -munsafe-fp-atomics and use no unsafeAtomicAdd.",
                          coarse_fix(words));
    int clang = code_clang(words->code, words->hazard->kernel);
    if (!clang || clang > LAST_CLANG_WITH_SAFE_DEFAULT)
        umx_text_add(&words->fix, " With clang 22 or ROCm 7, that build also needs "
                                  "-fatomic-fine-grained-memory, or __hip_atomic_fetch_add and "
                                  "safeAtomicAdd still become hardware atomics.");
    if (words->hazard->allocation && words->hazard->allocation->grain == UMX_GRAIN_MIXED)
        umx_text_add(&words->evidence, " Coarse-grain advice covers only a part of this memory.");
}

static void lost_atomics(struct words *words)
{
    words->summary = umx_text("Hardware FP atomics on fine-grained memory were silently lost.");
    words->evidence = umx_text("The emulator saw %s dropped, one at %s.",
                               umx_text_count(words->hazard->amount, "update").text,
                               words_place(words->hazard).text);
    make_coarse(words);
}

static void lost_integers(struct words *words)
{
    words->summary = umx_text("Integer atomics on fine-grained host memory were silently lost.");
    words->evidence = umx_text(
        "The emulator saw %s dropped, one at %s. PCIe carries only add, exchange and "
        "compare-and-swap.",
        umx_text_count(words->hazard->amount, "update").text, words_place(words->hazard).text);
    words->fix =
        umx_text("%s, or use only atomicAdd, atomicExch and atomicCAS on it.", coarse_fix(words));
}

static void given_fine(struct words *words)
{
    words->summary = umx_text("Hardware FP atomics may be silently lost on fine-grained memory.");
    words->evidence =
        umx_text("The kernel contains hardware FP atomics, which %s drops on fine-grained memory. "
                 "It was given %s. Only --emulate shows which addresses the atomics update.",
                 words->process->platform->name, words_place(words->hazard).text);
    make_coarse(words);
}

static void fine_variable(struct words *words)
{
    words->summary = umx_text("Hardware FP atomics may be silently lost on fine-grained memory.");
    words->evidence =
        umx_text("The kernel contains hardware FP atomics, which %s drops on fine-grained memory. "
                 "None of its arguments points to memory that they could update. So they may "
                 "update %s, or another such variable.",
                 words->process->platform->name, words_block(words->hazard).text);
    make_coarse(words);
}

enum loop_origin { LOOP_OF_ANYONE, LOOP_OF_COMPILER, LOOP_BY_HAND };

/* A hand-written CAS loop compiles to the same instructions as the compiler's own. So only the
 * debug information tells them apart. */
static enum loop_origin origin_of_loop(const struct hazard *hazard)
{
    enum loop_origin origin = LOOP_OF_ANYONE;
    json_t *place;
    size_t i;
    json_array_foreach (json_object_get(site_json(hazard->sides[0].line), "stack"), i, place) {
        const char *function = umx_json_get_text(place, "function");
        if (strstr(function, "atomicCAS") || strstr(function, "compare_exchange"))
            return LOOP_BY_HAND;
        if (strstr(function, "atomicAdd") && strstr(umx_json_get_text(place, "file"), "/hip/"))
            origin = LOOP_OF_COMPILER;
    }
    return origin;
}

/* For a GPU whose hardware FP atomics need no compiler flag, and are safe on any memory. */
static void slow_safe_atomics(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    if (hazard->arguments)
        words->evidence = umx_text("The kernel contains such a loop, and was given %s.",
                                   words_place(hazard).text);
    else
        words->evidence = umx_text("The emulator saw %s, one at %s.",
                                   umx_text_count(hazard->amount, "compare-and-swap").text,
                                   words_place(hazard).text);
    words->fix =
        umx_text("Call atomicAdd. On %s it is a hardware atomic, and is safe on both fine-grained "
                 "and coarse-grained memory. From ROCm 7 on, atomicAdd_system is a CAS loop, so "
                 "keep it only where the CPU adds to the same value at the same time.",
                 words->process->platform->name);
}

static void slow_atomics(struct words *words)
{
    static const char *const fixes[] = {
        [LOOP_OF_COMPILER] =
            "Build with -munsafe-fp-atomics, or call unsafeAtomicAdd in this kernel.",
        [LOOP_BY_HAND] = "The loop is written by hand, so no compiler flag changes it. Call "
                         "unsafeAtomicAdd in its place.",
        [LOOP_OF_ANYONE] =
            "Call unsafeAtomicAdd in this kernel. If the loop comes from atomicAdd, "
            "and not from your own atomicCAS, building with -munsafe-fp-atomics does the same.",
    };
    const struct hazard *hazard = words->hazard;
    words->summary = umx_text("FP adds run as CAS loops, where hardware atomics would be safe.");
    if (process_adds_in_hardware(words->process)) {
        slow_safe_atomics(words);
        return;
    }
    if (hazard->cause == CAUSE_SWAPS_ON_COARSE)
        words->evidence = umx_text("The emulator saw %s on coarse-grained memory, one at %s. No "
                                   "such loop of this run reached fine-grained memory.",
                                   umx_text_count(hazard->amount, "compare-and-swap").text,
                                   words_place(hazard).text);
    else
        words->evidence = umx_text("The kernel contains such a loop, and was given %s. No kernel "
                                   "with such a loop was given fine-grained memory to write to.",
                                   words_place(hazard).text);
    words->fix = umx_text("%s", fixes[origin_of_loop(hazard)]);
}

static void pageable(struct words *words)
{
    static const char *const places[] = {
        [HOST_NOTHING_READABLE] = "in ordinary host memory",
        [HOST_HEAP] = "in the malloc heap",
        [HOST_STACK] = "on the host's stack",
        [HOST_FILE] = "in static data or a mapped file",
        [HOST_OTHER_MAPPING] = "in ordinary host memory",
    };
    const struct hazard *hazard = words->hazard;
    const char *where = places[hazard->host_memory];
    words->summary = umx_text("The GPU touched unregistered system memory with XNACK off.");
    if (hazard->cause == CAUSE_PAGEABLE_TOUCH)
        words->evidence =
            umx_text("The emulator saw the kernel use the page at %s. It did not fault "
                     "only because an earlier copy or registration left it mapped.",
                     words_place(hazard).text);
    else
        words->evidence =
            words_fault(hazard, hazard->allocation->call
                                    ? words_place(hazard).text
                                    : umx_text(ADDRESS ", %s", hazard->address, where).text);
    words->fix = umx_text(
        "Allocate it with %s, or call hipHostRegister(p, bytes, hipHostRegisterDefault) and give "
        "the GPU the address from hipHostGetDevicePointer. Or run with HSA_XNACK=1. That needs a "
        "GPU that has XNACK, and a build whose --offload-arch does not say xnack-.",
        process_has_one_memory(words->process) ? "hipMalloc, whose memory the CPU can use too"
                                               : "hipMallocManaged or hipHostMalloc");
}

static void use_after_free(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    struct umx_text place = words_place(hazard);
    words->summary = umx_text("Memory was used after it had been freed.");
    if (hazard->cause == CAUSE_FREED_FAULT)
        words->evidence = words_fault(hazard, place.text);
    else if (hazard->cause == CAUSE_FREED_CRASH)
        words->evidence = umx_text("The CPU faulted at %s, in the code at %s.", place.text,
                                   site_text(hazard->site));
    else if (hazard->cause == CAUSE_FREED_TOUCH)
        words->evidence = umx_text("The emulator saw the kernel %s the page at %s.",
                                   hazard->was_written ? "write to" : "read", place.text);
    else if (hazard->cause == CAUSE_FREED_ARGUMENT)
        words->evidence = umx_text("The kernel was given %s.", place.text);
    else
        words->evidence = umx_text("%s was given %s.", call_of(hazard).text, place.text);
    umx_text_add(&words->evidence, " %s", freeing_of(hazard).text);
    words->fix = umx_text("Call %s only after the last use.",
                          hazard->freed_by ? hazard->freed_by->text : releases[words->family]);
}

static void overrun(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    uint64_t end = hazard->base + hazard->bytes;
    words->summary = umx_text("The GPU faulted just past the end of an allocation.");
    struct umx_text distance =
        hazard->address > end ? umx_text_count(hazard->address - end, "byte") : umx_text("just");
    words->evidence =
        words_fault(hazard, umx_text(ADDRESS ", %s past the end of %s", hazard->address,
                                     distance.text, words_block(hazard).text)
                                .text);
    words->fix =
        umx_text("Check the kernel's bounds, and that the size is in bytes: n * sizeof *p.");
}

static void other_fault(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    bool is_null = hazard->address < UMX_PAGE_BYTES;
    words->summary = umx_text("The GPU faulted at an address that it cannot use.");
    words->evidence = words_fault(
        hazard, hazard->allocation ? words_place(hazard).text
                                   : umx_text(ADDRESS ", %s", hazard->address,
                                              is_null ? "through a null pointer"
                                                      : "which is in no traced allocation")
                                         .text);
    words->fix = umx_text(
        "%s", words->family == UMX_FAMILY_REGISTERED
                  ? "Give the GPU the address from hipHostGetDevicePointer(&d, p, 0)."
              : hazard->source == BLOCK_MAPPED ? "Call hipMemSetAccess on it for this GPU."
              : hazard->allocation ? "Check that the memory is mapped for this GPU, and writable."
                                   : "Check the kernel's pointers and indices, and the status of "
                                     "each allocation.");
}

static void wrong_free(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    bool at_start = hazard->allocation &&
                    (hazard->address == hazard->base || hazard->cause == CAUSE_STILL_REGISTERED);
    words->evidence = umx_text("%s was given %s.", call_of(hazard).text,
                               at_start ? words_block(hazard).text : words_place(hazard).text);
    if (hazard->cause == CAUSE_WRONG_CALL || hazard->cause == CAUSE_TOLERATED_CALL) {
        words->summary = umx_text("Memory was released by the wrong call.");
        if (hazard->cause == CAUSE_TOLERATED_CALL)
            umx_text_add(&words->evidence,
                         " This runtime accepts that, but HIP does not promise it.");
        words->fix = umx_text("Release it with %s.", releases[words->family]);
    } else if (hazard->cause == CAUSE_INTERIOR_FREE) {
        words->summary = umx_text("A pointer into the middle of a block was freed.");
        words->fix = umx_text("Give %s the block's first address.", hazard->call->text);
    } else if (hazard->cause == CAUSE_STILL_REGISTERED) {
        words->summary = umx_text("Memory was freed while it was still registered.");
        words->fix = umx_text("Call hipHostUnregister(p) first.");
    } else if (hazard->cause == CAUSE_SECOND_FREE) {
        words->summary = umx_text("A block was freed twice.");
        umx_text_add(&words->evidence, " %s", freeing_of(hazard).text);
        words->fix = umx_text("Remove one of the two calls.");
    } else {
        words->summary = umx_text("HIP was asked to release a pointer that is not its own.");
        words->fix = umx_text("Give %s only a pointer from the matching allocator. Release memory "
                              "from malloc with free.",
                              hazard->call->text);
    }
}

static void thrashing(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    bool evicted = hazard->cause == CAUSE_EVICTIONS;
    words->summary = umx_text("The same pages move back and forth between the CPU and the GPU.");
    words->evidence = umx_text(
        "The driver's events show pages of %s going to the GPU and %s up to " COUNT " times.",
        words_block(hazard).text, evicted ? "being evicted" : "back", hazard->most);
    if (evicted)
        words->fix = umx_text("The GPU's memory is full. Work on a part of the data at a time, or "
                              "keep some data on the host with hipMemAdvise(p, bytes, "
                              "hipMemAdviseSetPreferredLocation, hipCpuDeviceId).");
    else
        words->fix = umx_text(
            "Move the CPU's work on this memory into a kernel, or put the part that the CPU uses "
            "in a separate allocation. If the CPU and the GPU both need it in each step, keep it "
            "on the host with hipMemAdvise(p, bytes, hipMemAdviseSetPreferredLocation, "
            "hipCpuDeviceId), or move it each way with hipMemPrefetchAsync.");
}

static void over_link(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    words->summary =
        umx_text("Managed memory stays on the host with XNACK off, and each use crosses "
                 "the link.");
    if (hazard->cause == CAUSE_OVER_LINK)
        words->evidence =
            umx_text("The emulator saw up to " COUNT " launches use %s of %s in place.",
                     hazard->most, words_size(hazard->part).text, words_block(hazard).text);
    else
        words->evidence = umx_text(COUNT " launches were given %s, which had not been prefetched.",
                                   hazard->most, words_block(hazard).text);
    words->fix = umx_text(
        "%s", hazard->is_fixed
                  ? "This driver cannot migrate managed memory. Use hipMalloc and hipMemcpy."
                  : "Call hipMemPrefetchAsync(p, bytes, device, stream) before "
                    "the kernels, and with hipCpuDeviceId before the CPU uses it "
                    "again. Or run with HSA_XNACK=1.");
    if (!hazard->is_fixed && hazard_has_several_users(hazard))
        words->fix = umx_text("Several GPUs use this memory. Prefetch each part to the GPU that "
                              "uses it, with hipMemPrefetchAsync(part, bytes, device, stream). Or "
                              "give each GPU a block of its own from hipMalloc.");
}

static void leak(struct words *words)
{
    const struct hazard *hazard = words->hazard;
    words->summary = umx_text("Memory was never released.");
    words->evidence = umx_text(
        "At exit, %s in %s from %s had not been released.", words_size(hazard->amount).text,
        umx_text_count(hazard->count, "block").text, hazard->allocation->call->text);
    words->fix = umx_text("Call %s after the last use.", releases[words->family]);
}

/* clang-format off */
#define CAUSED_BY(...) ((const struct cause_rule[]){__VA_ARGS__, {0}})

#define CONFIRMS(cause_, words) {.cause = (cause_), .certainty = CONFIRMED, .write = (words)}
#define SUGGESTS(cause_, words) {.cause = (cause_), .certainty = POSSIBLE, .write = (words)}
#define MISMAPS(cause_, words) \
    {.cause = (cause_), .certainty = CONFIRMED, .write = (words), .is_about_maps = true}

const struct finding_kind finding_kinds[] = {
    {"fp-atomic-on-fine-grain", UMX_SEVERITY_ERROR, BY_KERNEL, .causes = CAUSED_BY(
        CONFIRMS(CAUSE_LOST_ATOMICS, lost_atomics),
        {CAUSE_GIVEN_FINE, POSSIBLE, given_fine, .needs = CODE_FP_ATOMICS},
        {CAUSE_FINE_VARIABLE, POSSIBLE, fine_variable, .needs = CODE_FP_ATOMICS})},
    {"atomic-lost-on-pcie", UMX_SEVERITY_ERROR, BY_USER, .causes = CAUSED_BY(
        CONFIRMS(CAUSE_LOST_INTEGERS, lost_integers),
        CONFIRMS(CAUSE_PCIE_ATOMICS, words_narrowed_atomics),
        {CAUSE_NARROWED_ATOMICS, POSSIBLE, words_narrowed_atomics, .is_warning = true})},
    {"atomic-shared-by-gpus", UMX_SEVERITY_ERROR, BY_SIDES, .causes = CAUSED_BY(
        CONFIRMS(CAUSE_COARSE_ATOMICS, words_shared_atomics),
        CONFIRMS(CAUSE_DEVICE_ATOMICS, words_shared_atomics))},
    {"peer-access-not-enabled", UMX_SEVERITY_ERROR, BY_USER, .causes = CAUSED_BY(
        CONFIRMS(CAUSE_PEER_FAULT, words_peer_access),
        CONFIRMS(CAUSE_PEER_TOUCH, words_peer_access),
        SUGGESTS(CAUSE_PEER_ARGUMENT, words_peer_access))},
    {"gpu-access-to-pageable", UMX_SEVERITY_ERROR, BY_MEMORY, .causes = CAUSED_BY(
        CONFIRMS(CAUSE_PAGEABLE, pageable),
        CONFIRMS(CAUSE_PAGEABLE_TOUCH, pageable))},
    {"use-after-free", UMX_SEVERITY_ERROR, BY_USER, .causes = CAUSED_BY(
        CONFIRMS(CAUSE_FREED_FAULT, use_after_free),
        CONFIRMS(CAUSE_FREED_CRASH, use_after_free),
        CONFIRMS(CAUSE_FREED_TOUCH, use_after_free),
        CONFIRMS(CAUSE_FREED_COPY, use_after_free),
        CONFIRMS(CAUSE_FREE_RACE, words_free_race),
        SUGGESTS(CAUSE_FREED_MAYBE_COPY, use_after_free),
        SUGGESTS(CAUSE_FREED_ARGUMENT, use_after_free),
        SUGGESTS(CAUSE_MAYBE_FREE_RACE, words_free_race))},
    {"gpu-fault", UMX_SEVERITY_ERROR, BY_CALL, .causes = CAUSED_BY(
        CONFIRMS(CAUSE_OVERRUN, overrun),
        CONFIRMS(CAUSE_FAULT, other_fault))},
    {"missing-sync", UMX_SEVERITY_ERROR, BY_SIDES, .causes = CAUSED_BY(
        CONFIRMS(CAUSE_CPU_RACE, words_cpu_race),
        SUGGESTS(CAUSE_MAYBE_CPU_RACE, words_cpu_race))},
    {"stream-race", UMX_SEVERITY_ERROR, BY_SIDES, .causes = CAUSED_BY(
        CONFIRMS(CAUSE_STREAM_RACE, words_stream_race),
        SUGGESTS(CAUSE_MAYBE_STREAM_RACE, words_stream_race))},
    {"out-of-bounds", UMX_SEVERITY_ERROR, BY_LINE, .causes = CAUSED_BY(
        CONFIRMS(CAUSE_OUT_OF_BOUNDS, words_out_of_bounds),
        CONFIRMS(CAUSE_LONG_COPY, words_long_copy),
        SUGGESTS(CAUSE_MAYBE_LONG_COPY, words_long_copy))},
    {"uninitialised-read", UMX_SEVERITY_ERROR, BY_KERNEL, .causes = CAUSED_BY(
        CONFIRMS(CAUSE_UNSET_READ, words_unset_read),
        MISMAPS(CAUSE_NOT_MAPPED_TO, words_not_mapped_to),
        SUGGESTS(CAUSE_MAYBE_UNSET_READ, words_unset_read))},
    {"wrong-map", UMX_SEVERITY_ERROR, BY_KERNEL, .causes = CAUSED_BY(
        MISMAPS(CAUSE_UNMAPPED, words_unmapped),
        MISMAPS(CAUSE_NOT_UPDATED, words_not_updated),
        MISMAPS(CAUSE_NOT_RETURNED, words_not_returned),
        MISMAPS(CAUSE_OVERWRITTEN, words_overwritten))},
    {"call-refused-pointer", UMX_SEVERITY_ERROR, BY_CALL, .causes = CAUSED_BY(
        CONFIRMS(CAUSE_REFUSED_COPY, words_refused),
        {CAUSE_REFUSED_HINT, CONFIRMED, words_refused, .is_warning = true})},
    {"wrong-free", UMX_SEVERITY_ERROR, BY_CALL, .causes = CAUSED_BY(
        CONFIRMS(CAUSE_WRONG_CALL, wrong_free),
        CONFIRMS(CAUSE_INTERIOR_FREE, wrong_free),
        CONFIRMS(CAUSE_SECOND_FREE, wrong_free),
        CONFIRMS(CAUSE_STILL_REGISTERED, wrong_free),
        CONFIRMS(CAUSE_UNKNOWN_FREE, wrong_free),
        {CAUSE_TOLERATED_CALL, CONFIRMED, wrong_free, .is_warning = true})},
    {"page-thrashing", UMX_SEVERITY_WARNING, BY_CALL, .causes = CAUSED_BY(
        CONFIRMS(CAUSE_THRASHING, thrashing),
        CONFIRMS(CAUSE_EVICTIONS, thrashing),
        CONFIRMS(CAUSE_BOUNCING, words_bouncing))},
    {"false-sharing", UMX_SEVERITY_WARNING, BY_MEMORY, .causes = CAUSED_BY(
        CONFIRMS(CAUSE_FALSE_SHARING, words_false_sharing))},
    {"redundant-copy", UMX_SEVERITY_WARNING, BY_MEMORY, .causes = CAUSED_BY(
        CONFIRMS(CAUSE_REPEATED_COPY, words_redundant_copy),
        CONFIRMS(CAUSE_UNREAD_COPY, words_redundant_copy),
        CONFIRMS(CAUSE_REPEATED_MAP, words_repeated_map),
        CONFIRMS(CAUSE_STAGING_COPY, words_staging_copy))},
    {"managed-never-migrates", UMX_SEVERITY_WARNING, BY_CALL, .causes = CAUSED_BY(
        CONFIRMS(CAUSE_OVER_LINK, over_link),
        SUGGESTS(CAUSE_MAYBE_OVER_LINK, over_link))},
    {"leak", UMX_SEVERITY_WARNING, BY_CALL, .causes = CAUSED_BY(
        CONFIRMS(CAUSE_LEAK, leak))},
    {"slow-fp-atomics", UMX_SEVERITY_NOTE, BY_KERNEL_ALONE, .advises_flag = true,
     .causes = CAUSED_BY(
        {CAUSE_SWAPS_ON_COARSE, CONFIRMED, slow_atomics, .needs = CODE_FP_LOOPS},
        {CAUSE_SWAPS_ON_FINE, CONFIRMED, slow_atomics, .needs = CODE_FP_LOOPS},
        {CAUSE_GIVEN_COARSE, POSSIBLE, slow_atomics, .needs = CODE_FP_LOOPS},
        {CAUSE_GIVEN_FINE, POSSIBLE, slow_atomics, .needs = CODE_FP_LOOPS})},
    {0},
};
/* clang-format on */

static void add_lines(struct words *words)
{
    const struct party *kernel = &words->hazard->sides[0];
    if (*words_where(kernel).text)
        umx_text_add(&words->evidence, " The instruction is%s.", words_where(kernel).text);
    if (kernel->site && !words_is_openmp(kernel))
        umx_text_add(&words->evidence, " The kernel was launched at %s%s%s.",
                     site_text(kernel->site),
                     kernel->range ? umx_text(" (\"%s\")", kernel->range->text).text : "",
                     words_on_gpu(kernel->gpu).text);
}

enum umx_severity cause_severity(const struct finding_kind *kind, const struct cause_rule *rule,
                                 const struct process *process)
{
    bool is_excused = rule->is_about_maps && process->runtime.requires_unified;
    return rule->is_warning || is_excused ? UMX_SEVERITY_WARNING : kind->severity;
}

void cause_describe(json_t *finding, const struct cause_rule *rule, const struct hazard *hazard,
                    const struct process *process, const struct code *code)
{
    struct words words = {
        .hazard = hazard, .process = process, .family = UMX_FAMILIES, .code = code};
    if (hazard->allocation)
        words.family = umx_kinds[hazard->allocation->kind].family;
    rule->write(&words);
    openmp_reword(&words);
    if (!words.names_sides)
        add_lines(&words);
    if (hazard->just_past)
        umx_text_add(&words.evidence, " The address is also just past the end of a block from %s.",
                     site_text(hazard->just_past->site));
    umx_json_set_text(finding, "summary", words.summary.text);
    umx_json_set_text(finding, "evidence", words.evidence.text);
    umx_json_set_text(finding, "fix", words.fix.text);
}
