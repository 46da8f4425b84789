#include "tools/trace/cuda_document.h"

#include "base/json.h"
#include "base/text.h"
#include "base/util.h"
#include "tools/trace/coverage.h"
#include "tools/trace/cuda_code.h"
#include "tools/trace/model/hazards.h"
#include "tools/trace/unobserved.h"

/* ---- Allocations ----------------------------------------------------------------------------- */

/** What the kernels that were given an allocation could do with it. */
struct reach {
    struct map_entry entry;
    bool is_pointed_to;
    unsigned atomics; /**< CUDA_HOLDS_ bits. */
};

static bool is_pageable(const struct allocation *allocation)
{
    return allocation->kind == UMX_KIND_SYSTEM;
}

static void add_reach(struct map *reaches, const struct hazard *hazard, struct code *code)
{
    struct reach *reach =
        map_get(reaches, (struct key){.a = (uintptr_t)hazard->allocation}, sizeof *reach);
    if (!code_could_be_address(hazard->kernel, hazard->arguments))
        return;
    reach->is_pointed_to = true;
    if (!code_could_write_to(hazard->kernel, hazard->arguments))
        return;
    unsigned holds = cuda_code_holds(code, hazard->kernel);
    bool could_add = code_could_add_to(hazard->kernel, hazard->arguments);
    reach->atomics |= could_add ? holds : holds & (CUDA_HOLDS_INT | CUDA_HOLDS_UNKNOWN);
}

static void describe_atomics(json_t *use, unsigned atomics)
{
    static const char *const names[] = {"f32", "f64", "int", "unknown"};
    json_t *list = json_array();
    for (unsigned bit = 0; bit < UMX_COUNT(names); bit++)
        if (atomics >> bit & 1)
            json_array_append_new(list, json_string(names[bit]));
    json_object_set_new(use, "possible_atomics", list);
}

static void describe_hints(json_t *entry, const struct allocation *allocation)
{
    static const struct {
        enum advice advice;
        bool for_gpu, for_host;
        const char *name;
    } names[] = {
        {ADVICE_READ_MOSTLY, true, true, "read-mostly"},
        {ADVICE_PREFER, true, false, "prefer-gpu"},
        {ADVICE_PREFER, false, true, "prefer-host"},
        {ADVICE_ACCESSED_BY, true, false, "accessed-by-gpu"},
        {ADVICE_ACCESSED_BY, false, true, "accessed-by-host"},
    };
    json_t *list = json_array();
    for (size_t i = 0; i < UMX_COUNT(names); i++) {
        unsigned given = (names[i].for_gpu ? allocation->advice[false] : 0) |
                         (names[i].for_host ? allocation->advice[true] : 0);
        if (given >> names[i].advice & 1)
            json_array_append_new(list, json_string(names[i].name));
    }
    if (allocation->was_prefetched)
        json_array_append_new(list, json_string("prefetch"));
    if (json_array_size(list))
        json_object_set(entry, "hints", list);
    json_decref(list);
}

/* If this GPU cannot reach pageable memory, a kernel that got such a pointer did not use it.
 * Otherwise the kernel would have faulted.
 * @return the CUDA_HOLDS_ bits of all the allocations together. */
static unsigned amend_allocations(json_t *list, const struct process *process, struct code *code)
{
    struct map reaches = {0};
    unsigned atomics = 0;
    MAP_FOREACH (struct hazard, hazard, &process->hazards)
        if (hazard->cause == CAUSE_GIVEN_FINE && hazard->allocation &&
            (process->runtime.reaches_pageable || !is_pageable(hazard->allocation)))
            add_reach(&reaches, hazard, code);
    MAP_FOREACH (struct allocation, allocation, &process->allocations) {
        json_t *entry = json_array_get(list, allocation->number - 1);
        const struct reach *reach = map_find(&reaches, (struct key){.a = (uintptr_t)allocation});
        umx_json_set_text(entry, "grain", umx_grain_name(UMX_GRAIN_UNKNOWN));
        describe_hints(entry, allocation);
        if (reach && reach->is_pointed_to)
            describe_atomics(json_object_get(entry, "use"), reach->atomics);
        else if (is_pageable(allocation))
            json_object_del(entry, "use");
        atomics |= reach ? reach->atomics : 0;
    }
    map_free(&reaches);
    return atomics;
}

/* ---- What was not seen ----------------------------------------------------------------------- */

static void add_gaps(json_t *document, unsigned gaps)
{
    static const char *const own[GAPS] = {
        [GAP_ARRAYS] = "The CUDA arrays that the program made: their use and leaks.",
        [GAP_VIRTUAL] = "In memory from cuMemMap: leaks, unset bytes, and races between mappings.",
        [GAP_IMPORTED] = "The memory that the program imported from another API.",
        [GAP_STREAM_VALUES] = "The values that the program's streams wrote or waited for.",
        [GAP_GRAPHS] = "The kernels, copies and allocations in the graphs that were launched.",
    };
    for (unsigned gap = 0; gap < GAPS; gap++) {
        if (gaps >> gap & 1 && own[gap])
            unobserved(document, own[gap]);
        else
            unobserved_gaps(document, gaps & 1u << gap);
    }
}

static void add_failed_work(json_t *document, const struct process *process)
{
    if (process->gpu_error)
        coverage_add_reason(document,
                            umx_text("A kernel failed with CUDA error %d, and no later work could "
                                     "run on the GPU. compute-sanitizer tells where.",
                                     process->gpu_error)
                                .text);
    if (process->failed_launches)
        coverage_add_reason(document,
                            umx_text("CUDA refused to launch a kernel %s, first with error %d.%s",
                                     umx_text_count(process->failed_launches, "time").text,
                                     process->launch_error,
                                     process->lacks_code ? " Build with nvcc -arch=native." : "")
                                .text);
    if (!process->exited)
        unobserved(document, UNOBSERVED_NO_EXIT);
    else if (process->gpu_error)
        unobserved(document, "Leaks: CUDA frees nothing after a kernel has failed.");
}

static bool has_memory_that_moves(const struct process *process)
{
    MAP_FOREACH (struct allocation, allocation, &process->allocations)
        if (allocation->kind == UMX_KIND_MANAGED ||
            (is_pageable(allocation) && process->runtime.reaches_pageable))
            return true;
    return process->gaps >> GAP_MANAGED_VARIABLES & 1;
}

static void add_kernel_limits(json_t *document, const struct process *process, unsigned atomics)
{
    if (process->kernels.first)
        unobserved(document, "What kernels touch. umx sees only their arguments, and not memory "
                             "that they reach through pointers stored in memory.");
    if (process->kernels.first && process->runtime.reaches_pageable)
        unobserved(
            document,
            "The stack, static data and blocks under 4 KiB, where a kernel gets their address "
            "inside a struct or a lambda. This GPU can use such memory, and an AMD GPU may not.");
    if (has_memory_that_moves(process))
        unobserved(document, "Page faults and migrations. Nsight Systems shows those.");
    if (atomics & CUDA_HOLDS_UNKNOWN)
        unobserved(document, "Which kernels contain atomics: nvdisasm could not read their code. "
                             "It comes with the CUDA toolkit; put it on PATH.");
    if (process->opaque_launches)
        coverage_add_reason(
            document,
            "Some launches were not checked, because umx cannot read their arguments. That applies "
            "to graphs, and to every launch with a driver before CUDA 12.4.");
}

static void add_check_limits(json_t *document, const struct run *run)
{
    unobserved_checks(document, run);
    unobserved(document, "Races, overruns and reads of unset memory, beyond what calls and "
                         "arguments suggest. umx checks every access of a program that is "
                         "converted to HIP, with --emulate.");
}

void cuda_document_add(json_t *document, const struct run *run, const struct process *process,
                       struct code *code)
{
    unsigned atomics = amend_allocations(json_object_get(document, "allocations"), process, code);
    json_object_set_new(json_object_get(document, "machine"), "pageable_access",
                        json_boolean(process->runtime.reaches_pageable));
    if (process->gaps >> GAP_MANAGED_VARIABLES & 1)
        json_object_set_new(json_object_get(document, "program"), "managed_variables", json_true());
    add_gaps(document, process->gaps);
    add_failed_work(document, process);
    add_kernel_limits(document, process, atomics);
    add_check_limits(document, run);
}
